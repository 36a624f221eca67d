/* Global, scratch and flat instructions. */
#include "instructions/memory/spaces.h"
#include "instructions/scalar_operand.h"
#include "machine/vgpr.h"

/* The address is the scalar, plus the vector times `scale`, plus the offset. Either may be absent. */
typedef struct emu_vmem_plan {
    emu_memory_plan memory;
    emu_scalar scalar;
    uint16_t vector;
    unsigned vector_registers;
    bool vector_is_signed;
    unsigned scale;
    int32_t offset;
    uint16_t lds_address; /* of an asynchronous copy */
    bool is_asynchronous;
} emu_vmem_plan;

EMU_INLINE void find_addresses(const emu_wave *wave, const emu_vmem_plan *plan, emu_addresses *addresses) {
    const uint64_t base = emu_scalar64(wave, &plan->scalar) + (uint64_t)(int64_t)plan->offset;
    const uint32_t base_low = (uint32_t)base, base_high = (uint32_t)(base >> 32);
    const uint32_t *low = wave->v[plan->vector], *high = low + EMU_MAX_LANES;
    const unsigned lanes = wave->lanes;
    emu_addresses widened;
    if (plan->vector_registers == 1) {
        const int64_t sign = plan->vector_is_signed ? 1LL << 31 : 0, scale = plan->scale;
        if (scale == 1)
            EMU_FOR_LANES(lane, lanes)
                widened.high[lane] = low[lane] & (uint32_t)sign ? UINT32_MAX : 0;
        else
            EMU_FOR_LANES(lane, lanes) {
                const uint64_t scaled = (uint64_t)(((low[lane] ^ sign) - sign) * scale);
                widened.low[lane] = (uint32_t)scaled;
                widened.high[lane] = (uint32_t)(scaled >> 32);
            }
        low = scale == 1 ? low : widened.low;
        high = widened.high;
    }
    EMU_FOR_LANES(lane, lanes) {
        addresses->low[lane] = low[lane] + base_low;
        addresses->high[lane] = high[lane] + base_high + (addresses->low[lane] < base_low);
    }
}

EMU_INLINE void run_global(emu_wave *wave, const emu_op *op) {
    const emu_vmem_plan *plan = op->plan.vmem;
    const emu_access access = emu_access_begin(wave, op, &plan->memory);
    emu_addresses addresses;
    find_addresses(wave, plan, &addresses);
    emu_access_global(&access, &addresses, emu_exec(wave));
}
EMU_HANDLER_VARIANTS(run_global)

static void run_transposing(emu_wave *wave, const emu_op *op) {
    const emu_vmem_plan *plan = op->plan.vmem;
    const uint64_t readers = emu_transposition_readers(wave, op, plan->memory.transposition);
    emu_vgpr loaded[4];
    emu_access access = emu_access_begin(wave, op, &plan->memory);
    access.vgprs.result = loaded;
    emu_addresses addresses;
    find_addresses(wave, plan, &addresses);
    emu_access_global(&access, &addresses, readers);
    if (readers)
        emu_transpose(plan->memory.transposition, (const emu_vgpr *)loaded, &wave->v[plan->memory.result],
                      wave->lanes);
}

static void run_by_lane(emu_wave *wave, const emu_op *op) {
    const emu_vmem_plan *plan = op->plan.vmem;
    const emu_access access = emu_access_begin(wave, op, &plan->memory);
    const uint64_t base = emu_scalar64(wave, &plan->scalar) + (uint64_t)(int64_t)plan->offset;
    emu_addresses addresses;
    for (unsigned lane = 0; lane < EMU_MAX_LANES; lane++)
        emu_set_address(&addresses, lane, base + 4 * (uint64_t)lane);
    emu_access_global(&access, &addresses, emu_exec(wave));
}

static void find_lds_addresses(const emu_wave *wave, const emu_vmem_plan *plan, uint32_t *addresses) {
    EMU_FOR_LANES(lane, wave->lanes)
        addresses[lane] = wave->v[plan->lds_address][lane] + (uint32_t)plan->offset;
}

static void run_global_to_lds(emu_wave *wave, const emu_op *op) {
    const emu_vmem_plan *plan = op->plan.vmem;
    emu_vgpr loaded[4] = {{0}}, lds_addresses;
    emu_access access = emu_access_begin(wave, op, &plan->memory);
    access.vgprs.result = loaded;
    emu_addresses addresses;
    find_addresses(wave, plan, &addresses);
    emu_access_global(&access, &addresses, emu_exec(wave));
    if (!plan->is_asynchronous) {
        emu_deposit_at_m0(&access, (uint32_t)plan->offset);
        return;
    }
    find_lds_addresses(wave, plan, lds_addresses);
    emu_deposit_in_lds(&access, lds_addresses, access.transfer->bytes, emu_exec(wave));
}

static void run_global_from_lds(emu_wave *wave, const emu_op *op) {
    const emu_vmem_plan *plan = op->plan.vmem;
    emu_vgpr staging[4] = {{0}}, lds_addresses;
    emu_access access = emu_access_begin(wave, op, &plan->memory);
    access.vgprs.data = (const emu_vgpr *)staging;
    find_lds_addresses(wave, plan, lds_addresses);
    emu_collect_from_lds(&access, staging, lds_addresses, emu_exec(wave));
    emu_addresses addresses;
    find_addresses(wave, plan, &addresses);
    emu_access_global(&access, &addresses, emu_exec(wave));
}

EMU_INLINE void find_scratch_offsets(const emu_wave *wave, const emu_vmem_plan *plan, uint32_t *offsets) {
    const uint32_t base = emu_scalar32(wave, &plan->scalar) + (uint32_t)plan->offset;
    const uint32_t scale = plan->vector_registers ? plan->scale : 0, *vector = wave->v[plan->vector];
    EMU_FOR_LANES(lane, wave->lanes)
        offsets[lane] = base + vector[lane] * scale;
}

EMU_INLINE void run_scratch(emu_wave *wave, const emu_op *op) {
    const emu_vmem_plan *plan = op->plan.vmem;
    const emu_access access = emu_access_begin(wave, op, &plan->memory);
    emu_vgpr offsets;
    find_scratch_offsets(wave, plan, offsets);
    emu_access_scratch(&access, offsets, emu_exec(wave));
}
EMU_HANDLER_VARIANTS(run_scratch)

/* A dword that M0 leaves out is a hole both in memory and in the registers. */
static void run_block(emu_wave *wave, const emu_op *op) {
    const emu_vmem_plan *plan = op->plan.vmem;
    const bool is_scratch = op->instruction->unit == WC_UNIT_SCRATCH;
    emu_access access = emu_access_begin(wave, op, &plan->memory);
    emu_addresses addresses = {0};
    if (is_scratch)
        find_scratch_offsets(wave, plan, addresses.low);
    else
        find_addresses(wave, plan, &addresses);
    for (uint32_t chosen = wave->s[WC_SGPR_M0]; chosen;
         chosen >>= 1, access.vgprs.result++, access.vgprs.data++) {
        if (chosen & 1 && is_scratch)
            emu_access_scratch(&access, addresses.low, emu_exec(wave));
        else if (chosen & 1)
            emu_access_global(&access, &addresses, emu_exec(wave));
        emu_advance_addresses(&addresses, NULL, 4, wave->lanes);
    }
}

static void require_own_scratch(const emu_wave *wave, const emu_op *op, const uint32_t *high,
                                uint64_t active) {
    EMU_FOR_ACTIVE(lane, active) {
        if (high[lane] != EMU_PRIVATE_APERTURE &&
            high[lane] != (EMU_SCRATCH_WINDOW | lane << EMU_SCRATCH_WINDOW_LANE_SHIFT))
            emu_fault(wave, op, EMU_NOT_MODELLED, (int)lane,
                      "an access to another lane's scratch is not modelled");
    }
}

EMU_INLINE void run_flat(emu_wave *wave, const emu_op *op) {
    const emu_vmem_plan *plan = op->plan.vmem;
    const emu_access access = emu_access_begin(wave, op, &plan->memory);
    const uint64_t exec = emu_exec(wave);
    emu_addresses addresses;
    emu_vgpr is_shared, is_private;
    find_addresses(wave, plan, &addresses);
    EMU_FOR_LANES(lane, wave->lanes) {
        const uint32_t high = addresses.high[lane];
        is_shared[lane] = high == EMU_SHARED_APERTURE ? UINT32_MAX : 0;
        is_private[lane] =
            ((high == EMU_PRIVATE_APERTURE) | (high / EMU_SCRATCH_WINDOW == 1)) ? UINT32_MAX : 0;
    }
    const uint64_t shared = emu_vgpr_to_mask(is_shared, wave->lanes) & exec;
    const uint64_t private = emu_vgpr_to_mask(is_private, wave->lanes) & exec;
    if (shared)
        emu_access_lds(&access, addresses.low, shared);
    if (private) {
        require_own_scratch(wave, op, addresses.high, private);
        emu_access_scratch(&access, addresses.low, private);
    }
    emu_access_global(&access, &addresses, exec & ~shared & ~private);
}
EMU_HANDLER_VARIANTS(run_flat)

static bool lower_address(emu_lowering *lowering, unsigned vector, unsigned scalar, emu_vmem_plan *plan) {
    const wc_instruction *instruction = lowering->instruction;
    const bool is_scratch = instruction->unit == WC_UNIT_SCRATCH;
    const bool has_scalar =
        scalar < instruction->explicit_count && instruction->operands[scalar].kind != WC_OPERAND_NULL;
    plan->offset = (int32_t)emu_take_number(lowering, "offset", 0);
    plan->scale =
        !lowering->opcode->is_block && emu_take(lowering, "scale_offset") ? plan->memory.transfer.bytes : 1;
    plan->vector_is_signed = wc_arch_has(lowering->arch, "HasSignedVectorOffset");
    if (has_scalar &&
        !emu_lower_scalar(lowering, scalar, is_scratch ? WC_TYPE_u32 : WC_TYPE_u64, &plan->scalar))
        return false;
    if (lowering->opcode->adds_lane)
        return has_scalar || emu_refuse_operands(lowering);
    if (is_scratch && instruction->operands[vector].kind == WC_OPERAND_NULL)
        return true;
    plan->vector_registers = is_scratch || has_scalar ? 1 : 2;
    return emu_lower_vgprs(lowering, vector, plan->vector_registers, &plan->vector);
}

static emu_handler *handler_of(const wc_opcode *opcode) {
    if (opcode->element_bits)
        return run_transposing;
    if (opcode->adds_lane)
        return run_by_lane;
    if (opcode->is_block)
        return run_block;
    if (opcode->unit == WC_UNIT_GLOBAL)
        return EMU_PICK(run_global);
    return opcode->unit == WC_UNIT_FLAT ? EMU_PICK(run_flat) : EMU_PICK(run_scratch);
}

/* [result or LDS address,] vector address [, data or LDS address] [, scalar address] */
bool emu_lower_vmem(emu_lowering *lowering) {
    const wc_instruction *instruction = lowering->instruction;
    emu_vmem_plan *plan = EMU_NEW_PLAN(lowering, vmem);
    emu_lower_memory(lowering, &plan->memory);

    if (instruction->access == WC_ACCESS_LOAD_TO_LDS) {
        if (instruction->unit != WC_UNIT_GLOBAL)
            return emu_refuse(lowering, "a load from scratch to LDS is not modelled");
        emu_take(lowering, "lds");
        plan->is_asynchronous = lowering->opcode->is_asynchronous;
        lowering->op->run = run_global_to_lds;
        return (!plan->is_asynchronous || emu_lower_vgprs(lowering, 0, 1, &plan->lds_address)) &&
               lower_address(lowering, plan->is_asynchronous, plan->is_asynchronous + 1U, plan);
    }
    if (instruction->access == WC_ACCESS_STORE_FROM_LDS) {
        lowering->op->run = run_global_from_lds;
        return emu_lower_vgprs(lowering, 1, 1, &plan->lds_address) && lower_address(lowering, 0, 2, plan);
    }
    lowering->op->run = handler_of(lowering->opcode);
    if (lowering->opcode->adds_lane)
        return emu_lower_memory_operands(lowering, 0, &plan->memory) && lower_address(lowering, 0, 1, plan);
    const unsigned vector =
        instruction->access == WC_ACCESS_LOAD || instruction->access == WC_ACCESS_ATOMIC_RETURN;
    return emu_lower_memory_operands(lowering, vector + 1, &plan->memory) &&
           lower_address(lowering, vector, vector + (instruction->access == WC_ACCESS_LOAD ? 1 : 2), plan);
}
