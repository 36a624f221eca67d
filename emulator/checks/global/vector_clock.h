/* What is known of every wave of a launch.
 *
 * A clock is a tree over the workgroups that is never changed, so a hand-over passes a pointer, and clocks
 * share all that they agree on. A scan in which each of N workgroups learns of all before it thus costs
 * N log N. A null clock knows nothing. Any thread may call these. */
#ifndef EMULATOR_CHECKS_GLOBAL_VECTOR_CLOCK_H
#define EMULATOR_CHECKS_GLOBAL_VECTOR_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#include "support/memory.h"

/* The wait queues that reach global memory, grouped so that a slow one hides nothing of another. */
typedef enum emu_track {
    EMU_TRACK_LOADS,
    EMU_TRACK_STORES,
    EMU_TRACK_SCALAR,
    EMU_TRACK_COPIES, /* asynchronous ones, and tensors */
    EMU_TRACKS,
} emu_track;

/* How far one wave had got. Its accesses to global memory have ticks, from 1; each member covers all up to
 * it. */
typedef struct emu_reach {
    uint32_t issued, written_back, done[EMU_TRACKS];
} emu_reach;

/* Returns whether it has moved. */
static inline bool emu_reach_raise(emu_reach *reach, const emu_reach *other) {
    bool has_moved = other->issued > reach->issued || other->written_back > reach->written_back;
    reach->issued = WC_MAX(reach->issued, other->issued);
    reach->written_back = WC_MAX(reach->written_back, other->written_back);
#pragma GCC unroll 4
    for (emu_track track = 0; track < EMU_TRACKS; track++) {
        has_moved |= other->done[track] > reach->done[track];
        reach->done[track] = WC_MAX(reach->done[track], other->done[track]);
    }
    return has_moved;
}

/* Raises each of `reaches` to the other's. Returns whether any moved. */
bool emu_reaches_raise(emu_reach *reaches, const emu_reach *others, unsigned count);

typedef struct emu_vector_clock emu_vector_clock;

/* That of all the clocks of one launch. */
typedef struct emu_clock_shape {
    unsigned height, waves;
} emu_clock_shape;

emu_clock_shape emu_clock_shape_of(uint64_t workgroups, unsigned waves);

/* Clocks are counted references. */
emu_vector_clock *emu_clock_keep(emu_vector_clock *clock);
void emu_clock_drop(emu_vector_clock *clock);

/* These two replace the reference in `clock`. */
void emu_clock_join(emu_vector_clock **clock, emu_vector_clock *other);
void emu_clock_raise(emu_vector_clock **clock, emu_clock_shape shape, uint32_t workgroup, unsigned first_wave,
                     const emu_reach *reaches, unsigned count);

/* One for each wave of the workgroup, or null. */
const emu_reach *emu_clock_at(const emu_vector_clock *clock, uint32_t workgroup);

#endif
