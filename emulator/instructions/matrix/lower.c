#include "arch/formats.h"
#include "instructions/lowering.h"
#include "instructions/matrix/plan.h"

enum { OPERAND_D, OPERAND_A, OPERAND_B, OPERAND_C, OPERAND_COUNT };

static bool bind_registers(emu_lowering *lowering, unsigned index, const wc_matrix_operand *layout,
                           emu_matrix_operand *bound) {
    static const char names[] = "DABC";
    const wc_operand *operand = &lowering->instruction->operands[index];
    bool is_vector = operand->kind == WC_OPERAND_VGPR || operand->kind == WC_OPERAND_AGPR;
    if (!is_vector || operand->count != layout->registers || operand->negate || operand->absolute ||
        operand->half != WC_HALF_NONE)
        return emu_refuse(lowering, "its %c must be %u plain vector registers", names[index],
                          layout->registers);
    *bound = (emu_matrix_operand){.layout = *layout, .vgpr = emu_vgpr_index(operand)};
    return true;
}

/* An inline constant stands for every element. */
static bool bind_c(emu_lowering *lowering, const wc_matrix_operand *layout, emu_matrix_plan *plan) {
    const wc_operand *operand = &lowering->instruction->operands[OPERAND_C];
    if (operand->kind != WC_OPERAND_INTEGER && operand->kind != WC_OPERAND_REAL)
        return bind_registers(lowering, OPERAND_C, layout, &plan->c);
    bool is_half = wc_number_bits(layout->type) == 16;
    if (operand->negate || operand->absolute ||
        (is_half && operand->kind == WC_OPERAND_INTEGER && operand->integer))
        return emu_refuse(lowering, "this form of a constant C is not modelled");
    plan->c_is_constant = true;
    if (operand->kind == WC_OPERAND_INTEGER)
        plan->constant = (uint64_t)operand->integer;
    else
        plan->constant =
            wc_number_encode(layout->type == WC_NUMBER_F64 ? WC_NUMBER_F64 : WC_NUMBER_F32, operand->real);
    return true;
}

static bool take_format(emu_lowering *lowering, const char *name, wc_matrix_operand *operand) {
    const wc_modifier *format = emu_take(lowering, name);
    if (!format || wc_span_equals(format->value, "0") || wc_span_equals(format->value, "MATRIX_FMT_FP8"))
        return true;
    if (!wc_span_equals(format->value, "1") && !wc_span_equals(format->value, "MATRIX_FMT_BF8"))
        return emu_refuse(lowering,
                          "%s:%.*s asks for a 6- or 4-bit format, and only fp8 and bf8 are modelled", name,
                          (int)format->value.length, format->value.start);
    operand->type = wc_number_flavour(lowering->arch, WC_NUMBER_E5M2);
    return true;
}

static bool take_input_types(emu_lowering *lowering, wc_matrix_instruction *matrix) {
    if (matrix->takes_formats)
        return take_format(lowering, matrix->is_mfma ? "cbsz" : "matrix_a_fmt", &matrix->a) &&
               take_format(lowering, matrix->is_mfma ? "blgp" : "matrix_b_fmt", &matrix->b);
    if (!matrix->takes_signs)
        return true;
    uint32_t signs = emu_take_list(lowering, "neg_lo", 1, 0);
    wc_number_type unsigned_type = matrix->a.type == WC_NUMBER_I8 ? WC_NUMBER_U8 : WC_NUMBER_U4;
    matrix->a.type = signs & 1 ? matrix->a.type : unsigned_type;
    matrix->b.type = signs & 2 ? matrix->b.type : unsigned_type;
    return signs < 4 || emu_refuse(lowering, "neg_lo on an integer C is not modelled");
}

/* Where a 16-bit result has a register to itself, op_sel says which half of it. */
static bool take_result_half(emu_lowering *lowering, emu_matrix_plan *plan) {
    enum { HIGH_HALVES_OF_C = 4 };
    if (plan->d.layout.pitch_bits == wc_number_bits(plan->d.layout.type))
        return true;
    uint32_t selection = emu_take_list(lowering, "op_sel", 1, 0);
    if (selection != 0 && selection != HIGH_HALVES_OF_C)
        return emu_refuse(lowering, "op_sel is modelled only for C and D");
    plan->c.first_bit = plan->d.first_bit = selection ? 16 : 0;
    return true;
}

static void tabulate_codes(emu_lowering *lowering, emu_matrix_operand *operand) {
    wc_number_type type = operand->layout.type;
    if (wc_number_bits(type) > 8)
        return;
    unsigned count = 1U << wc_number_bits(type);
    uint32_t *codes = emu_routine_alloc(lowering->routine, count * sizeof *codes);
    for (unsigned code = 0; code < count; code++) {
        double value = wc_number_decode(type, code);
        codes[code] = wc_number_is_integer(type) ? (uint32_t)(int32_t)value : wc_f32_bits((float)value);
    }
    operand->codes = codes;
}

static void tabulate_runs(const wc_matrix_operand *layout, uint16_t *runs) {
    for (unsigned run = 0; run < layout->blocks * layout->along; run++) {
        wc_matrix_place place = wc_matrix_locate(layout, run / layout->along, 0, run % layout->along);
        runs[run] = (uint16_t)((place.element * EMU_MAX_LANES) + place.lane);
    }
}

static bool works_in_place(const emu_matrix_plan *plan) {
    unsigned distance =
        plan->c.vgpr > plan->d.vgpr ? plan->c.vgpr - plan->d.vgpr : plan->d.vgpr - plan->c.vgpr;
    return !plan->c_is_constant && wc_number_bits(plan->d.layout.type) == 32 &&
           (distance == 0 || distance >= plan->d.layout.registers);
}

bool emu_lower_matrix(emu_lowering *lowering) {
    const wc_instruction *instruction = lowering->instruction;
    wc_matrix_instruction matrix;
    if (!wc_matrix_describe(lowering->arch, lowering->routine->wave_size, lowering->opcode, &matrix))
        return emu_refuse(
            lowering, "it is not one of the dense, unscaled matrix instructions that %s has in waves of %u",
            wc_arch_name(lowering->arch), lowering->routine->wave_size);
    if (instruction->explicit_count != OPERAND_COUNT)
        return emu_refuse(lowering, "it takes %d operands, not %u", OPERAND_COUNT,
                          instruction->explicit_count);
    /* Hints that the next instruction has the same operand. */
    emu_take(lowering, "matrix_a_reuse");
    emu_take(lowering, "matrix_b_reuse");

    emu_matrix_plan *plan = EMU_NEW_PLAN(lowering, matrix);
    if (!take_input_types(lowering, &matrix) || !bind_registers(lowering, OPERAND_A, &matrix.a, &plan->a) ||
        !bind_registers(lowering, OPERAND_B, &matrix.b, &plan->b) || !bind_c(lowering, &matrix.d, plan) ||
        !bind_registers(lowering, OPERAND_D, &matrix.d, &plan->d) || !take_result_half(lowering, plan))
        return false;
    plan->size = matrix.size;
    plan->k = matrix.k;
    plan->blocks = matrix.blocks;
    plan->kept_bits = matrix.is_xf32 ? 0xffffe000U : 0xffffffffU;
    plan->follows_denormal_mode = matrix.is_mfma && matrix.a.type == WC_NUMBER_F32 && !matrix.is_xf32;
    plan->in_place = works_in_place(plan);
    plan->use_avx2 = emu_host_has_avx2() && matrix.size >= 16;
    tabulate_codes(lowering, &plan->a);
    tabulate_codes(lowering, &plan->b);
    tabulate_runs(&matrix.a, plan->input_runs);
    tabulate_runs(&matrix.d, plan->output_runs);
    lowering->op->run = emu_matrix_handler();
    return true;
}
