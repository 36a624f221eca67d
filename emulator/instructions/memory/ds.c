/* LDS instructions. */
#include "instructions/lanes/lanes.h"
#include "instructions/memory/spaces.h"
#include "machine/grid.h"
#include "machine/vgpr.h"

typedef struct ds_plan {
    emu_memory_plan memory;
    uint16_t address;
    unsigned address_count; /* ds_read2 and ds_write2 have two offsets */
    uint32_t offsets[2];
} ds_plan;

EMU_INLINE void run_ds(emu_wave *wave, const emu_op *op) {
    const ds_plan *plan = op->plan;
    const uint32_t *base = wave->v[plan->address];
    emu_vgpr addresses[2];
    for (unsigned i = 0; i < plan->address_count; i++) {
        const uint32_t offset = plan->offsets[i];
        EMU_FOR_LANES(lane, wave->lanes)
            addresses[i][lane] = base[lane] + offset;
    }
    emu_access access = emu_access_begin(wave, op, &plan->memory);
    emu_access_lds(&access, addresses[0], emu_exec(wave));
    if (plan->address_count == 2) {
        access.vgprs.result += emu_transfer_registers(access.transfer);
        access.vgprs.data = access.vgprs.second;
        emu_access_lds(&access, addresses[1], emu_exec(wave));
    }
}
EMU_HANDLER_VARIANTS(run_ds)

static void lower_offsets(emu_lowering *lowering, ds_plan *plan) {
    plan->address_count = emu_is(lowering, "ds_read2* ds_write2*") ? 2 : 1;
    if (plan->address_count == 1) {
        plan->offsets[0] = (uint32_t)emu_take_number(lowering, "offset", 0);
        return;
    }
    const uint32_t unit = plan->memory.transfer.bytes * (emu_is(lowering, "*st64*") ? 64 : 1);
    plan->offsets[0] = (uint32_t)emu_take_number(lowering, "offset0", 0) * unit;
    plan->offsets[1] = (uint32_t)emu_take_number(lowering, "offset1", 0) * unit;
}

/* [result,] address [, data [, second data]] */
static bool lower_operands(emu_lowering *lowering, ds_plan *plan) {
    emu_memory_plan *memory = &plan->memory;
    const wc_access access = memory->transfer.access;
    const unsigned registers = emu_transfer_registers(&memory->transfer);
    unsigned next = 0;
    if ((access == WC_ACCESS_LOAD || access == WC_ACCESS_ATOMIC_RETURN) &&
        !emu_lower_vgprs(lowering, next++, registers * plan->address_count, &memory->result))
        return false;
    if (!emu_lower_vgprs(lowering, next++, 1, &plan->address))
        return false;
    if (access == WC_ACCESS_LOAD)
        return true;
    /* gfx11 renamed ds_cmpst to ds_cmpstore, as it put the value to compare second, where other atomics have
     * it. */
    const bool compares_first = emu_is(lowering, "ds_cmpst_*");
    const bool has_second = plan->address_count == 2 || emu_atomic_has_second(memory->transfer.atomic);
    return emu_lower_vgprs(lowering, next + compares_first, registers, &memory->data) &&
           (!has_second || emu_lower_vgprs(lowering, next + !compares_first, registers, &memory->second));
}

/* The grid-wide barrier of the targets with GWS. One wave of each workgroup arrives, naming their number less
 * one; it then runs this instruction again and again until all have. */
static void run_grid_barrier(emu_wave *wave, const emu_op *op) {
    const ds_plan *plan = op->plan;
    emu_grid *grid = wave->group->worker->grid;
    const uint64_t exec = emu_exec(wave);
    pthread_mutex_lock(&grid->lock);
    if (!wave->awaited_grid_barrier) {
        wave->awaited_grid_barrier = grid->grid_barriers_completed + 1;
        wave->group->wrote_memory = true;
        if (grid->grid_barrier_arrivals++ >= wave->v[plan->address][exec ? emu_first_lane(exec) : 0]) {
            grid->grid_barrier_arrivals = 0;
            grid->grid_barriers_completed++;
        }
    }
    const bool is_complete = grid->grid_barriers_completed >= wave->awaited_grid_barrier;
    pthread_mutex_unlock(&grid->lock);
    wave->next = is_complete ? op + 1 : op;
    if (is_complete) {
        wave->awaited_grid_barrier = 0;
    } else {
        wave->state = EMU_WAVE_YIELDED;
        wave->group->slept = true;
    }
}

bool emu_lower_ds(emu_lowering *lowering) {
    if (emu_is_lane_instruction(lowering))
        return emu_lower_lanes(lowering);
    ds_plan *plan = EMU_NEW_PLAN(lowering, ds_plan);
    if (emu_is(lowering, "ds_gws_barrier")) {
        emu_take(lowering, "gds");
        lowering->op->run = run_grid_barrier;
        lowering->op->transfers_control = true;
        return emu_lower_vgprs(lowering, 0, 1, &plan->address);
    }
    if (!emu_lower_memory(lowering, &plan->memory))
        return false;
    lower_offsets(lowering, plan);
    lowering->op->run = EMU_PICK(run_ds);
    return lower_operands(lowering, plan);
}
