/* What a wave knew when it made a signal.
 *
 * Where any store may be a flag, each store has a signal, and a clock for each would take many times the
 * memory that they store. But a wave's knowledge seldom changes, and after a barrier its whole workgroup has
 * the same. So they share one snapshot, and only a wave that reads a signal makes a clock of that. */
#ifndef EMULATOR_CHECKS_GLOBAL_SNAPSHOT_H
#define EMULATOR_CHECKS_GLOBAL_SNAPSHOT_H

#include "checks/global/knowledge.h"

typedef struct emu_snapshot {
    atomic_uint references;
    unsigned waves;
    emu_vector_clock *far;
    emu_invalidations invalidations; /* for its own workgroup */
    emu_reach near[];
} emu_snapshot;

/* With a reference. Null if the wave has learnt nothing. */
emu_snapshot *emu_snapshot_of(const emu_wave *wave);
void emu_snapshot_drop(emu_snapshot *snapshot); /* or null */

#endif
