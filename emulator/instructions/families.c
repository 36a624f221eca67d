#include "instructions/families.h"

#include "instructions/lowering.h"

static bool lower_memory(emu_lowering *lowering) {
    switch (lowering->opcode->unit) {
    case WC_UNIT_DS: return emu_lower_ds(lowering);
    case WC_UNIT_SMEM: return emu_lower_smem(lowering);
    case WC_UNIT_BUFFER: return emu_lower_buffer(lowering);
    default: return emu_lower_vmem(lowering);
    }
}

/* What these wait for, or keep apart, is the business of the checks. */
static bool lower_timing(emu_lowering *lowering) {
    lowering->taken_modifiers = UINT32_MAX;
    lowering->op->run = emu_run_nothing;
    return true;
}

static emu_family *const families[WC_FORM_COUNT] = {
    [WC_FORM_SALU] = emu_lower_salu,
    [WC_FORM_SCALAR_FLOAT] = emu_lower_valu,
    [WC_FORM_GET_PC] = emu_lower_get_pc,
    [WC_FORM_CLOCK] = emu_lower_clock,
    [WC_FORM_GETREG] = emu_lower_getreg,
    [WC_FORM_SETREG] = emu_lower_setreg,
    [WC_FORM_SCALAR_MOVREL] = emu_lower_scalar_movrel,
    [WC_FORM_INDEX_ON] = emu_lower_indexing,
    [WC_FORM_INDEX_SET] = emu_lower_indexing,
    [WC_FORM_INDEX_MODE] = emu_lower_indexing,
    [WC_FORM_INDEX_OFF] = emu_lower_indexing,
    [WC_FORM_ROUND_MODE] = emu_lower_float_mode,
    [WC_FORM_DENORM_MODE] = emu_lower_float_mode,
    [WC_FORM_VGPR_BANKS] = emu_lower_vgpr_banks,
    [WC_FORM_VECTOR_SKIP] = emu_lower_vector_skip,

    [WC_FORM_HINT] = lower_timing,
    [WC_FORM_S_NOP] = lower_timing,
    [WC_FORM_V_NOP] = lower_timing,
    [WC_FORM_WAIT] = lower_timing,
    [WC_FORM_COMBINED_WAIT] = lower_timing,
    [WC_FORM_IDLE_WAIT] = lower_timing,
    [WC_FORM_DEPENDENCY_WAIT] = lower_timing,
    [WC_FORM_PREFETCH] = lower_timing,

    [WC_FORM_BRANCH] = emu_lower_branch,
    [WC_FORM_CALL] = emu_lower_call,
    [WC_FORM_JUMP] = emu_lower_jump,
    [WC_FORM_RELATIVE_JUMP] = emu_lower_jump,
    [WC_FORM_TRAP] = emu_lower_trap,
    [WC_FORM_SLEEP] = emu_lower_sleep,
    [WC_FORM_MESSAGE] = emu_lower_message,
    [WC_FORM_END] = emu_lower_end,
    [WC_FORM_BARRIER] = emu_lower_barrier,
    [WC_FORM_BARRIER_SIGNAL] = emu_lower_barrier,
    [WC_FORM_BARRIER_WAIT] = emu_lower_barrier,
    [WC_FORM_BARRIER_INIT] = emu_lower_named_barrier,
    [WC_FORM_BARRIER_JOIN] = emu_lower_named_barrier,
    [WC_FORM_BARRIER_LEAVE] = emu_lower_named_barrier,
    [WC_FORM_BARRIER_STATE] = emu_lower_named_barrier,
    [WC_FORM_GRID_BARRIER] = emu_lower_grid_barrier,

    [WC_FORM_VALU] = emu_lower_valu,
    [WC_FORM_PACKED_MOVE] = emu_lower_packed_move,
    [WC_FORM_SCALED_CONVERSION] = emu_lower_scaled_conversion,
    [WC_FORM_LOOKUP] = emu_lower_lookup,
    [WC_FORM_MATRIX] = emu_lower_matrix,

    [WC_FORM_SWAP] = emu_lower_lanes,
    [WC_FORM_READLANE] = emu_lower_lanes,
    [WC_FORM_READFIRSTLANE] = emu_lower_lanes,
    [WC_FORM_WRITELANE] = emu_lower_lanes,
    [WC_FORM_PERMLANE16] = emu_lower_lanes,
    [WC_FORM_PERMLANE16_VAR] = emu_lower_lanes,
    [WC_FORM_PERMLANE64] = emu_lower_lanes,
    [WC_FORM_PERMLANE_SWAP] = emu_lower_lanes,
    [WC_FORM_PERMLANE_GROUPS] = emu_lower_lanes,
    [WC_FORM_PERMUTE] = emu_lower_lanes,
    [WC_FORM_BPERMUTE] = emu_lower_lanes,
    [WC_FORM_SWIZZLE] = emu_lower_lanes,

    [WC_FORM_MEMORY] = lower_memory,
    [WC_FORM_APPEND] = emu_lower_append,
    [WC_FORM_TENSOR] = emu_lower_tensor,
    [WC_FORM_CACHE] = emu_lower_cache_operation,
};

static bool lower(emu_lowering *lowering) {
    const wc_instruction *instruction = lowering->instruction;
    const wc_opcode *opcode = lowering->opcode = instruction->opcode;
    if (opcode->is_not_modelled || !families[opcode->form])
        return emu_refuse_mnemonic(lowering);
    if (instruction->dual_opcode && opcode->form != WC_FORM_VALU)
        return emu_refuse_operands(lowering);
    if (!families[opcode->form](lowering))
        return false;
    for (unsigned i = 0; i < instruction->modifier_count; i++) {
        const wc_span name = instruction->modifiers[i].name;
        if (!(lowering->taken_modifiers >> i & 1))
            return emu_refuse(lowering, "the modifier %.*s of %s is not modelled", (int)name.length,
                              name.start, instruction->mnemonic);
    }
    return true;
}

static void run_refusal(emu_wave *wave, const emu_op *op) {
    emu_fault(wave, op, EMU_NOT_MODELLED, EMU_NO_LANE, "%s", op->plan.refusal);
}

void emu_lower_text(emu_routine *routine, emu_op *op, const char *text) {
    wc_instruction *instruction = emu_routine_alloc(routine, sizeof *instruction);
    emu_lowering lowering = {
        .routine = routine, .arch = routine->module->arch, .instruction = instruction, .op = op};
    text = emu_routine_keep(routine, text);
    op->instruction = instruction;
    op->kind = EMU_OP_without_plan;
    op->caveat = NULL;
    op->transfers_control = false;
    if (wc_instruction_parse(text, routine->wave_size, instruction, &lowering.refusal)) {
        if (lower(&lowering))
            return;
    } else {
        *instruction = (wc_instruction){.text = text, .opcode = &wc_no_opcode, .unit = WC_UNIT_OTHER};
        if (text[0] == '.' || text[0] == '<')
            emu_refuse(&lowering,
                       "LLVM decodes these bytes as no instruction of %s: they are data, or another "
                       "assembler or another LLVM encoded them in a way that this one rejects",
                       wc_arch_processor(lowering.arch));
    }
    op->run = run_refusal;
    op->kind = EMU_OP_refusal;
    op->plan.refusal = emu_routine_keep(routine, lowering.refusal.message);
}
