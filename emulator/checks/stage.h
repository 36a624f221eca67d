/* A stand-in for a launch, on which waves run that the program is not to notice. Its grid has stopped and it
 * has no checks, so nothing is reported, and a fault only leaves by the worker's `escape`. printf prints
 * nothing, and a wave that asks the host for anything else waits for ever. */
#ifndef EMULATOR_CHECKS_STAGE_H
#define EMULATOR_CHECKS_STAGE_H

#include "checks/overlay.h"
#include "machine/grid.h"

typedef struct emu_stage {
    emu_launch launch;
    emu_grid grid;
    emu_worker worker;
    emu_overlay overlay;
    emu_memory_event event; /* of the running transfer */
    bool has_replied;       /* to that, for the host */
} emu_stage;

void emu_stage_set(emu_stage *stage, const emu_grid *grid);

/* Keeps the wave's changes to global memory in the overlay. Its listeners must include this observer, with
 * the stage as its context. A thread has one such stage at a time. */
void emu_stage_admit(emu_stage *stage, emu_wave *wave);
extern const emu_observer emu_stage_observer;

#endif
