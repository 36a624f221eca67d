/* LDS instructions. */
#include "instructions/memory/spaces.h"
#include "machine/vgpr.h"

typedef struct emu_ds_plan {
    emu_memory_plan memory;
    uint16_t address;
    unsigned address_count; /* ds_read2 and ds_write2 have two offsets */
    uint32_t offsets[2];
} emu_ds_plan;

EMU_INLINE void run_ds(emu_wave *wave, const emu_op *op) {
    const emu_ds_plan *plan = op->plan.ds;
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

static void lower_offsets(emu_lowering *lowering, emu_ds_plan *plan) {
    plan->address_count = lowering->opcode->has_two_addresses ? 2 : 1;
    if (plan->address_count == 1) {
        plan->offsets[0] = (uint32_t)emu_take_number(lowering, "offset", 0);
        return;
    }
    const uint32_t unit = plan->memory.transfer.bytes * (lowering->opcode->strides_by_64 ? 64 : 1);
    plan->offsets[0] = (uint32_t)emu_take_number(lowering, "offset0", 0) * unit;
    plan->offsets[1] = (uint32_t)emu_take_number(lowering, "offset1", 0) * unit;
}

/* [result,] address [, data [, second data]] */
static bool lower_operands(emu_lowering *lowering, emu_ds_plan *plan) {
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
    const bool compares_first = lowering->opcode->compares_first;
    const bool has_second = plan->address_count == 2 || wc_atomic_has_second(memory->transfer.atomic);
    return emu_lower_vgprs(lowering, next + compares_first, registers, &memory->data) &&
           (!has_second || emu_lower_vgprs(lowering, next + !compares_first, registers, &memory->second));
}

bool emu_lower_ds(emu_lowering *lowering) {
    emu_ds_plan *plan = EMU_NEW_PLAN(lowering, ds);
    emu_lower_memory(lowering, &plan->memory);
    lower_offsets(lowering, plan);
    lowering->op->run = EMU_PICK(run_ds);
    return lower_operands(lowering, plan);
}
