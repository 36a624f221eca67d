/* From pairs of accesses that look wrong to findings. */
#ifndef EMULATOR_CHECKS_GLOBAL_VERDICT_H
#define EMULATOR_CHECKS_GLOBAL_VERDICT_H

#include "checks/global/state.h"

typedef struct emu_suspicion {
    emu_site *earlier, *later;
    uint32_t earlier_wave, later_wave; /* as in emu_touch; the same for lanes of one store */
    int earlier_lane, later_lane;
    uint64_t address;
    wc_memory_scope scope;
    /* If this run had the two in order: the read that did that, and a value with which it would not have. */
    const emu_site *early_read;
    uint64_t early_value;
    bool is_of_rehearsal;
    bool is_lost_update;        /* see lost_updates.h */
    bool is_with_hidden_access; /* the earlier is a store that `hides_access` */
    /* With none of these it is a race. */
    bool was_unfinished;
    unsigned held_in, stale_in; /* WC_CACHE_BITs */
} emu_suspicion;

static inline bool emu_lacks_fence(const emu_suspicion *suspicion) {
    return suspicion->was_unfinished || suspicion->held_in || suspicion->stale_in;
}

/* Keeps the first of each kind for each pair of sites. */
void emu_suspect(emu_launch_global *launch, const emu_suspicion *suspicion);
/* Those of rehearsals count at the end, unless the launch itself has shown the same. */
void emu_pass_on_suspicions(emu_launch_global *rehearsals, emu_launch_global *launch);
/* Reports those that the rest of the launch has not explained, and frees them. */
void emu_give_verdicts(emu_launch_global *launch);

/* Ends both checks for this launch, with a finding that gives the reason. */
void emu_global_stop(emu_launch_global *launch, const char *format, ...) WC_PRINTF(2);

#endif
