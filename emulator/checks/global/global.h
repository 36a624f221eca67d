/* Races and missing fences in global memory, within one launch.
 *
 * Each wave knows how far the others had got when they last told it, through a barrier, a flag or an atomic
 * (order.h). Each byte knows who touched it (shadow.h, archive.h). Two accesses that conflict are a
 * `global-race` if the second's wave does not know of the first, and a `missing-fence` if it does, but the
 * first had not finished or a cache stands between them (conflicts.c). Since a later use can show that a
 * plain-looking access was an atomic one (sites.h), the findings wait for the end of the launch (verdict.c).
 */
#ifndef EMULATOR_CHECKS_GLOBAL_GLOBAL_H
#define EMULATOR_CHECKS_GLOBAL_GLOBAL_H

#include "arch/waits.h"
#include "machine/grid.h"

/* Leaves `grid->global_check` null if neither check is asked for; the rest may then not be called. */
void emu_global_start_launch(emu_grid *grid);
void emu_global_end_launch(emu_grid *grid);

void emu_global_create_group(emu_group *group);
void emu_global_start_group(emu_group *group);
void emu_global_free_group(emu_group *group);

/* Before an access, and after it. In between, no other thread touches those bytes. */
void emu_global_begin_access(emu_wave *wave, const emu_op *op, const emu_memory_event *event);
void emu_global_end_access(emu_wave *wave);

void emu_global_fence(emu_wave *wave, const emu_op *op);
void emu_global_barrier(emu_wave *wave, emu_barrier_step step);
void emu_global_named_barrier(emu_wave *wave, unsigned barrier, emu_named_step step);
void emu_global_grid_barrier(emu_wave *wave, emu_barrier_step step);

/* Flags and locks in LDS order global memory too: a wave changes LDS, and another comes after the change
 * that has a certain ticket in that queue. */
void emu_global_offer_through_lds(emu_wave *wave, wc_wait_class queue);
void emu_global_accept_through_lds(emu_wave *wave, unsigned giver, wc_wait_class queue, uint64_t ticket);

#endif
