/* The bytes that the lanes of one access touch, as a few ranges. */
#ifndef EMULATOR_CHECKS_GLOBAL_RUNS_H
#define EMULATOR_CHECKS_GLOBAL_RUNS_H

#include "machine/observer.h"

/* In a store's run, the lanes follow one another as their bytes do. */
typedef struct emu_run {
    uint32_t start, end; /* offsets */
    uint64_t lanes;
} emu_run;

static inline bool emu_lanes_are_consecutive(uint64_t lanes) {
    return !((lanes + (lanes & -lanes)) & lanes);
}

/* Returns how many. A lane that stores just what the one before it does is in none. */
unsigned emu_find_runs(const emu_memory_event *event, unsigned wave_lanes, emu_run runs[EMU_MAX_LANES]);

#endif
