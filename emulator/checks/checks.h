/* Where the checks attach to the engine. They watch; they never change what a kernel computes. */
#ifndef EMULATOR_CHECKS_CHECKS_H
#define EMULATOR_CHECKS_CHECKS_H

#include "machine/wave.h"

/* Once for each routine, before its first checked launch: fills in op->check. */
void emu_check_prepare(emu_routine *routine);

/* A group's storage, `check` fields included, serves one workgroup after another within a launch. */
void emu_check_group_create(emu_group *group);
void emu_check_group_start(emu_group *group);
void emu_check_group_free(emu_group *group);

/* Before each operation runs. */
void emu_check_issue(emu_wave *wave, const emu_op *op);

/* What a store puts in LDS. */
typedef struct emu_lds_data {
    const emu_vgpr *vgprs;
    wc_half half;
} emu_lds_data;

/* Before each active lane touches `bytes` bytes at its address, known to be inside the group's LDS. An
 * instruction with two addresses calls it twice. `kind` tells a load, a store, an atomic or a load to LDS.
 */
void emu_check_lds(emu_wave *wave, const emu_op *op, const uint32_t *addresses, uint64_t active,
                   unsigned bytes, wc_access kind, const emu_lds_data *data);

/* s_barrier is both of these. A wave that ends takes part in no later barrier. */
void emu_check_barrier_signal(emu_wave *wave, const emu_op *op);
/* The wave goes on, now that group->barriers_completed has reached its own barriers_signalled. */
void emu_check_barrier_pass(emu_wave *wave);
void emu_check_wave_end(emu_wave *wave);

/* For the wait instruction that has just issued: a bit for each wc_cnt on which it had something to wait for.
 */
unsigned emu_check_stalled_on(const emu_wave *wave);

/* Under a launch with a mutation: once for each routine, after lowering and before emu_check_prepare(). */
void emu_mutation_visit(struct emu_mutation *mutation, emu_routine *routine);

#endif
