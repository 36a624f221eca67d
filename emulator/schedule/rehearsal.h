/* Runs part of a launch in other orders.
 *
 * Where waves meet at flags, counters or locks, their order decides what each of them learns and does, and so
 * whether two accesses race. One run shows one order. A rehearsal is a run that the program cannot see: it
 * has waves and LDS of its own, and keeps its stores to itself. Each is a run that hardware could make, so
 * what it finds is true. */
#ifndef EMULATOR_SCHEDULE_REHEARSAL_H
#define EMULATOR_SCHEDULE_REHEARSAL_H

#include "checks/stage.h"
#include "schedule/resident.h"

/* The first workgroup, for races in LDS, before the launch. Also decides the grid's `has_fixed_wave_order`.
 */
void emu_rehearse_group(emu_grid *grid);

/* Several workgroups, for races and missing fences in global memory. The launch shows whether its waves meet,
 * and which do, so these come in turn: before it, after each turn of a workgroup, when all have finished but
 * those that are held back, and after it. The last warns of a meeting that no rehearsal has had. */
void emu_plan_rehearsals(emu_grid *grid);
void emu_hold_back_last_groups(emu_grid *grid, emu_turn turn);
void emu_rehearse_last_groups(emu_grid *grid);
void emu_rehearse_grid(emu_grid *grid);

/* The rest is for those. */
typedef struct emu_rehearsal {
    emu_stage stage;
    emu_listener listeners[4];
    uint64_t instructions, limit;
    bool step_is_over; /* the watcher sets it, at an access after which another wave may have a turn */
} emu_rehearsal;

bool emu_waves_meet_in_lds(const emu_grid *grid);

void emu_rehearsal_set(emu_rehearsal *rehearsal, const emu_grid *grid, emu_listener watcher);
/* Null if the host has no room. */
emu_resident *emu_rehearsal_create_resident(emu_rehearsal *rehearsal);
/* Back to the start of the launch, with `most` instructions to run. */
void emu_rehearsal_restart(emu_rehearsal *rehearsal, uint64_t most);

/* Runs a wave until the watcher ends its step, it must wait, or it has made many branches. False if it has
 * faulted, which stops only that wave: it may come of a race whose other half is still to run. */
bool emu_rehearsal_step(emu_rehearsal *rehearsal, emu_wave *wave);

#endif
