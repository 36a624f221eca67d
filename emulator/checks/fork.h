/* A copy of a running workgroup, which goes on from one wave's present instruction on a stage of its own. */
#ifndef EMULATOR_CHECKS_FORK_H
#define EMULATOR_CHECKS_FORK_H

#include "checks/stage.h"

typedef struct emu_fork {
    emu_stage stage;
    emu_group group;
    const emu_wave *original;
    emu_listener listeners[3];
    uint64_t instructions, limit; /* the watcher may move the limit */
} emu_fork;

/* The wave is about to run `op`, or has announced its access. */
void emu_fork_create(emu_fork *fork, const emu_wave *wave, const emu_op *op, emu_listener watcher);
void emu_fork_free(emu_fork *fork);

/* Runs that wave until it must wait; and then, unless it is to be `alone`, all of them in turn. It stops at
 * the limit, or when a wave faults or none can run. */
void emu_fork_run(emu_fork *fork, bool alone);

#endif
