/* From a VALU instruction's operands and modifiers to its plan. */
#include <string.h>

#include "instructions/vector/valu.h"
#include "machine/vgpr.h"
#include "support/memory.h"

static const emu_field whole = {0, 32, false}, low_half = {0, 16, false}, high_half = {16, 16, false};

/* One operation's share of an instruction. */
typedef struct part {
    emu_lowering *lowering;
    const wc_opcode *opcode;
    const wc_operation *operation; /* the opcode's, or its clamped form */
    unsigned first, end;           /* its explicit operands */
    unsigned half;                 /* of a packed instruction */
    bool is_scalar;
    emu_valu_plan *plan;
} part;

static bool modifier_bit(emu_lowering *lowering, const char *name, unsigned index, bool absent) {
    return emu_take_list(lowering, name, 1, absent ? UINT32_MAX : 0) >> index & 1;
}

/* SDWA's BYTE_n, WORD_n or DWORD. */
static emu_field take_selection(emu_lowering *lowering, const char *name) {
    const wc_modifier *selection = emu_take(lowering, name);
    if (!selection || selection->value.length != strlen("BYTE_0"))
        return whole;
    const uint8_t bits = selection->value.start[0] == 'B' ? 8 : 16;
    return (emu_field){(uint8_t)((unsigned)(selection->value.start[5] - '0') * bits % 32), bits, false};
}

/* `registers` is the width of the operand; `word` picks one of them, for the halves of v_pk_*_f32. */
static bool locate_source(const part *of, const wc_operand *operand, unsigned registers, unsigned word,
                          emu_source *source) {
    emu_lowering *lowering = of->lowering;
    if (operand->kind == WC_OPERAND_VGPR || operand->kind == WC_OPERAND_AGPR) {
        source->vgpr = (uint16_t)(emu_vgpr_index(operand) + word);
        source->unmodified = emu_place_in_wave(offsetof(emu_wave, v) + source->vgpr * sizeof(emu_vgpr));
        return (operand->count == registers && !of->is_scalar) || emu_refuse_operands(lowering);
    }
    wc_operand single = *operand;
    if (operand->kind == WC_OPERAND_SGPR && operand->count == 2 &&
        registers > wc_type_registers(source->type)) {
        single.first += word;
        single.count = 1;
    }
    if (!emu_lower_scalar_operand(
            lowering, &single, source->widened_from ? source->widened_from : source->type, &source->scalar))
        return false;
    source->kind = operand->kind == WC_OPERAND_SGPR ? EMU_SOURCE_SCALAR : EMU_SOURCE_CONSTANT;
    source->unmodified =
        emu_place_in_wave(offsetof(emu_wave, broadcast) + source->scalar.first * sizeof(emu_vgpr));
    if (source->kind == EMU_SOURCE_CONSTANT) {
        const unsigned vgprs = wc_type_registers(source->type);
        uint32_t *constant = emu_routine_alloc(lowering->routine, vgprs * sizeof(emu_vgpr));
        for (unsigned vgpr = 0; vgpr < vgprs; vgpr++)
            emu_vgpr_fill(constant + (size_t)vgpr * EMU_MAX_LANES,
                          (uint32_t)(source->scalar.constant >> 32 * (vgpr + word)), EMU_MAX_LANES);
        source->unmodified = emu_place_at(constant);
    }
    return true;
}

/* Which bits of the register a source takes. Returns whether op_sel asks for the high half. */
static bool select_field(const part *of, const wc_operand *operand, unsigned index, emu_source *source) {
    emu_lowering *lowering = of->lowering;
    const bool is_narrow = wc_type_is_narrow(source->type);
    bool high = false;
    if (of->opcode->is_packed) {
        const bool high_by_low = modifier_bit(lowering, "op_sel", index, false);
        const bool high_by_high = modifier_bit(lowering, "op_sel_hi", index, true);
        high = of->half ? high_by_high : high_by_low;
    } else if (is_narrow || of->opcode->mixed_with || operand->half) {
        high = modifier_bit(lowering, "op_sel", index, false) || operand->half == WC_HALF_HIGH;
    }
    if (of->opcode->mixed_with && modifier_bit(lowering, "op_sel_hi", index, false))
        source->widened_from = of->opcode->mixed_with;
    if (lowering->instruction->is_sdwa && index < 2) {
        source->field = take_selection(lowering, index ? "src1_sel" : "src0_sel");
        source->field.sign_extends = operand->sign_extend;
    } else if (of->opcode->selects_byte) {
        source->field = (emu_field){(uint8_t)(emu_take_number(lowering, "byte_sel", 0) & 3) * 8, 8, false};
    } else if ((high && (is_narrow || source->widened_from)) || operand->half == WC_HALF_HIGH) {
        source->field = high_half;
    }
    return high;
}

static void select_signs(const part *of, const wc_operand *operand, unsigned index, emu_source *source) {
    emu_lowering *lowering = of->lowering;
    const bool is_pair = wc_type_is_pair(source->type);
    const uint32_t sign = is_pair ? 0x80008000 : wc_type_is_narrow(source->type) ? 0x8000 : 0x80000000;
    source->cleared = operand->absolute ? sign : 0;
    source->flipped = operand->negate ? sign : 0;
    const bool is_addend = of->opcode->kind == WC_VALU_DOT && source->type == WC_TYPE_f32;
    if (!is_pair && !is_addend && !(of->opcode->is_packed && wc_type_is_real(source->type)))
        return;
    const bool negates[2] = {modifier_bit(lowering, "neg_lo", index, false),
                             modifier_bit(lowering, "neg_hi", index, false)};
    if (is_pair)
        source->flipped ^= (negates[0] ? 0x8000 : 0) | (negates[1] ? 0x80000000 : 0);
    else
        source->flipped ^= negates[of->half] ? sign : 0;
    /* For the addend of 8-bit floats neg_hi means abs. LLVM sets both bits to negate that of v_dot2. */
    if (is_addend && negates[1] && !wc_type_is_pair(of->operation->sources[0]))
        source->cleared = sign;
}

static bool lower_source(const part *of, const wc_operand *operand, unsigned index, emu_source *source) {
    *source = (emu_source){.type = of->operation->sources[index], .field = whole};
    const bool high = select_field(of, operand, index, source);
    select_signs(of, operand, index, source);
    source->is_modified =
        source->field.bits < 32 || source->widened_from || source->cleared || source->flipped;
    const bool is_register_pair = of->opcode->is_packed && !wc_type_is_narrow(source->type);
    return locate_source(of, operand, is_register_pair ? 2 : wc_type_registers(source->type),
                         is_register_pair && high, source);
}

/* On gfx9 a 16-bit result clears the other half, except from the instructions that have op_sel. */
static bool keeps_other_half(const part *of) {
    const wc_other_half rule = of->opcode->other_half;
    return wc_arch_has(of->lowering->arch, "NarrowResultsKeepOtherHalf") || rule == WC_OTHER_HALF_KEPT ||
           (rule == WC_OTHER_HALF_BY_SOURCES && of->operation->sources[2] != WC_TYPE_none);
}

static void select_result_field(const part *of, const wc_operand *operand, emu_result *result) {
    emu_lowering *lowering = of->lowering;
    result->field = whole;
    if (lowering->instruction->is_sdwa) {
        const wc_modifier *unused = emu_take(lowering, "dst_unused");
        result->field = take_selection(lowering, "dst_sel");
        result->field.sign_extends = unused && wc_span_equals(unused->value, "UNUSED_SEXT");
        result->keeps_rest = !unused || wc_span_equals(unused->value, "UNUSED_PRESERVE");
    } else if (of->opcode->writes_byte) {
        const int64_t byte =
            emu_take_number(lowering, "byte_sel", emu_take_list(lowering, "op_sel", 1, 0) >> 2);
        result->field = (emu_field){(uint8_t)((byte & 3) * 8), 8, false};
        result->keeps_rest = true;
    } else if (of->opcode->is_packed || of->opcode->half) {
        if (wc_type_is_narrow(result->type))
            result->field = of->half || of->opcode->half == WC_HALF_HIGH ? high_half : low_half;
        result->keeps_rest = true;
    } else if (wc_type_is_narrow(result->type) && !of->is_scalar) {
        const bool high = modifier_bit(lowering, "op_sel", wc_operation_source_count(of->operation), false) ||
                          operand->half == WC_HALF_HIGH;
        result->keeps_rest = keeps_other_half(of);
        if (high || result->keeps_rest)
            result->field = high ? high_half : low_half;
    }
}

static bool lower_result(const part *of, unsigned operand) {
    emu_lowering *lowering = of->lowering;
    emu_result *result = &of->plan->result;
    const bool is_register_pair = of->opcode->is_packed && !wc_type_is_narrow(result->type);
    if (of->is_scalar
            ? !emu_lower_sgprs(lowering, operand, 1, &result->vgpr)
            : !emu_lower_vgprs(lowering, operand, is_register_pair ? 2 : wc_type_registers(result->type),
                               &result->vgpr))
        return false;
    result->vgpr += is_register_pair ? of->half : 0;
    select_result_field(of, &lowering->instruction->operands[operand], result);
    if (of->operation != of->opcode->operation || of->opcode->ignores_clamp)
        emu_take(lowering, "clamp");
    else if (wc_type_is_real(result->type) || wc_type_is_pair(result->type))
        result->clamps = emu_take(lowering, "clamp");
    if (wc_type_is_real(result->type)) {
        const float multiplier =
            (float)emu_take_number(lowering, "mul", 1) / (emu_take(lowering, "div") ? 2.0F : 1.0F);
        result->multiplier = multiplier == 1 ? 0 : multiplier;
    }
    return true;
}

/* A mask that the text does not name is VCC. */
static bool lower_flag_in(const part *of, unsigned *next) {
    emu_lowering *lowering = of->lowering;
    emu_valu_plan *plan = of->plan;
    if (plan->flags & WC_FLAG_IMMEDIATE)
        plan->flag_in.constant = of->opcode->kind == WC_VALU_DOT
                                     ? emu_take_list(lowering, "neg_lo", 1, 0)
                                     : (uint64_t)emu_take_number(lowering, "bitop3", 0);
    else if (plan->flags & WC_FLAG_IN)
        plan->flag_in = (emu_scalar){.first = WC_SGPR_VCC, .mask = UINT64_MAX};
    return !(plan->flags & WC_FLAG_IN) || *next >= of->end ||
           emu_lower_scalar(lowering, (*next)++, emu_mask_type(lowering), &plan->flag_in);
}

static bool lower_operands(const part *of) {
    emu_lowering *lowering = of->lowering;
    emu_valu_plan *plan = of->plan;
    const wc_operand *operands = lowering->instruction->operands;
    const unsigned sources = wc_operation_source_count(of->operation);
    unsigned next = of->first;
    if (plan->result.type != WC_TYPE_none && !lower_result(of, next++))
        return false;
    if (plan->result.type == WC_TYPE_none) /* it only makes a comparison signal an exception on a NaN */
        emu_take(lowering, "clamp");
    if (plan->flags & WC_FLAG_OUT && !of->is_scalar && operands[next].written &&
        !emu_lower_sgprs(lowering, next++, lowering->routine->wave_size / 32, &plan->flag_out))
        return false;
    for (unsigned i = 0; i < sources; i++) {
        const unsigned operand = of->opcode->reads_results && i + 1 == sources ? of->first : next++;
        if (operand >= of->end)
            return emu_refuse_operands(lowering);
        if (!lower_source(of, &operands[operand], i, &plan->sources[i]))
            return false;
        plan->sources[i].indexed_as = operand == of->first && plan->result.type != WC_TYPE_none
                                          ? WC_INDEXED_RESULT
                                          : WC_INDEXED_SOURCE0 << i;
    }
    return lower_flag_in(of, &next) && (next == of->end || emu_refuse_operands(lowering));
}

static uint32_t rounding_field(const wc_opcode *opcode) {
    const wc_type result = opcode->operation->result;
    if (opcode->rounding == WC_ROUNDS_NEVER || opcode->kind == WC_VALU_TRANSCENDENTAL ||
        opcode->kind == WC_VALU_DOT)
        return 0;
    if (opcode->rounding == WC_ROUNDS_AS_F32 || result == WC_TYPE_f32)
        return EMU_MODE_F32_ROUNDING;
    const bool is_other =
        opcode->rounding == WC_ROUNDS_AS_F16 || result == WC_TYPE_f16 || result == WC_TYPE_f64;
    return is_other ? EMU_MODE_OTHER_ROUNDING : 0;
}

static uint32_t watched_modes(const wc_opcode *opcode) {
    const wc_operation *op = opcode->operation;
    uint32_t modes = EMU_MODE_GPR_INDEXING | rounding_field(opcode);
    if (opcode->rounding != WC_ROUNDS_NEVER &&
        (op->result == WC_TYPE_f16 || op->result == WC_TYPE_bf16 || wc_type_is_pair(op->result)))
        modes |= EMU_MODE_FP16_OVFL;
    for (unsigned i = 0; i <= 3; i++) {
        const wc_type type = i < 3 ? op->sources[i] : op->result;
        if (type == WC_TYPE_f32)
            modes |= EMU_MODE_KEEP_F32_INPUTS | EMU_MODE_KEEP_F32_RESULTS;
        else if (wc_type_is_real(type) || type == WC_TYPE_h16 || (type == WC_TYPE_f16x2 && i == 3))
            modes |= EMU_MODE_KEEP_OTHER_INPUTS | EMU_MODE_KEEP_OTHER_RESULTS;
    }
    return modes;
}

static emu_handler *loop_of(const wc_operation *op) {
    static const emu_lane_loop *const files[WC_OPERATION_FILES] = {
        [WC_INTEGER_OPERATIONS] = emu_integer_loops,
        [WC_FLOAT_OPERATIONS] = emu_float_loops,
        [WC_CONVERSION_OPERATIONS] = emu_conversion_loops};
    const emu_lane_loop *loop = &files[op->file][op->index];
    return emu_host_has_avx2() ? loop->avx2 : loop->baseline;
}

static bool lower_part(part *of, emu_op *op) {
    emu_lowering *lowering = of->lowering;
    const wc_operation *operation = of->operation;
    emu_valu_plan *plan = of->plan = emu_routine_alloc(lowering->routine, sizeof *plan);
    *plan = (emu_valu_plan){
        .operation = operation,
        .calls_out = of->opcode->calls_out,
        .is_scalar = of->is_scalar,
        .loop.watched_modes = watched_modes(of->opcode),
        .result = {.type = operation->result, .rounding = rounding_field(of->opcode), .field = whole},
        .flags = operation->flags,
        .flag_out = EMU_SGPR_SINK,
        .inverts_flag = of->opcode->inverts_flag,
        .writes_exec = of->opcode->implicit_writes & WC_IMPLICIT_EXEC,
        .keeps_denormals = of->opcode->ignores_denormal_mode,
        .relative = of->opcode->indexed};
    if (!lower_operands(of) || (lowering->instruction->is_dpp && !emu_lower_dpp(lowering, &plan->dpp)))
        return false;
    if (plan->dpp && plan->sources[0].kind != EMU_SOURCE_VECTOR)
        return emu_refuse_operands(lowering);
    if (of->opcode->swaps_sources) {
        const emu_source first = plan->sources[0];
        plan->sources[0] = plan->sources[1];
        plan->sources[1] = first;
        plan->dpp_source = 1;
    }
    op->kind = EMU_OP_valu;
    op->plan.valu = plan;
    op->run = loop_of(operation);
    emu_valu_complete(plan, lowering->routine->wave_size);
    return true;
}

static bool lower_pair(emu_lowering *lowering, part parts[2]) {
    emu_valu_pair_plan *pair = EMU_NEW_PLAN(lowering, valu_pair);
    for (unsigned i = 0; i < 2; i++) {
        pair->halves[i] = *lowering->op;
        if (!lower_part(&parts[i], &pair->halves[i]))
            return false;
        pair->plans[i] = parts[i].plan;
    }
    lowering->op->run = emu_valu_pair_handler(pair);
    return true;
}

static part part_of(emu_lowering *lowering, const wc_opcode *opcode, unsigned first, unsigned end) {
    const bool clamps = opcode->operation->clamped &&
                        wc_instruction_modifier(lowering->instruction, "clamp") &&
                        (!opcode->clamp_means_e5m3 || wc_arch_has(lowering->arch, "HasFp8E5m3"));
    return (part){.lowering = lowering,
                  .opcode = opcode,
                  .operation = clamps ? opcode->operation->clamped : opcode->operation,
                  .first = first,
                  .end = end,
                  .is_scalar = opcode->form == WC_FORM_SCALAR_FLOAT};
}

static bool lower_dual(emu_lowering *lowering) {
    const wc_instruction *instruction = lowering->instruction;
    if (instruction->dual_opcode->form != WC_FORM_VALU)
        return emu_refuse(lowering, "%s is not modelled", instruction->dual_opcode->name);
    part parts[2] = {
        part_of(lowering, instruction->opcode, 0, instruction->dual_operand),
        part_of(lowering, instruction->dual_opcode, instruction->dual_operand, instruction->explicit_count)};
    return lower_pair(lowering, parts);
}

/* v_pk_mov_b32 d, a, b takes one register of `a` and one of `b`, each chosen by its own bit of op_sel. */
bool emu_lower_packed_move(emu_lowering *lowering) {
    const wc_instruction *instruction = lowering->instruction;
    const part of = part_of(lowering, lowering->opcode, 0, instruction->explicit_count);
    emu_valu_pair_plan *pair = EMU_NEW_PLAN(lowering, valu_pair);
    uint16_t vgpr = 0;
    if (instruction->explicit_count != 3 || !emu_lower_vgprs(lowering, 0, 2, &vgpr))
        return emu_refuse_operands(lowering);
    emu_take(lowering, "op_sel_hi");
    for (unsigned i = 0; i < 2; i++) {
        emu_valu_plan *plan = emu_routine_alloc(lowering->routine, sizeof *plan);
        *plan = (emu_valu_plan){
            .loop.watched_modes = watched_modes(of.opcode),
            .operation = of.operation,
            .sources[0] = {.type = WC_TYPE_u32, .indexed_as = WC_INDEXED_SOURCE0 << i, .field = whole},
            .result = {.type = WC_TYPE_u32, .vgpr = (uint16_t)(vgpr + i), .field = whole}};
        if (!locate_source(&of, &instruction->operands[1 + i], 2, modifier_bit(lowering, "op_sel", i, false),
                           &plan->sources[0]))
            return false;
        emu_valu_complete(plan, lowering->routine->wave_size);
        pair->halves[i] = *lowering->op;
        pair->halves[i].run = loop_of(of.operation);
        pair->halves[i].kind = EMU_OP_valu;
        pair->halves[i].plan.valu = pair->plans[i] = plan;
    }
    lowering->op->run = emu_valu_pair_handler(pair);
    return true;
}

bool emu_lower_valu(emu_lowering *lowering) {
    if (lowering->instruction->dual_opcode)
        return lower_dual(lowering);
    part of = part_of(lowering, lowering->opcode, 0, lowering->instruction->explicit_count);
    if (!of.opcode->is_packed)
        return lower_part(&of, lowering->op);
    part halves[2] = {of, of};
    halves[1].half = 1;
    return lower_pair(lowering, halves);
}
