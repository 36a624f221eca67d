/* What the modifiers of a matrix instruction mean. The few fields of the encoding serve many ends: an MFMA's
 * cbsz is a broadcast, a format, or the choice of a set of indices. */
#include "arch/formats.h"
#include "instructions/matrix/plan.h"
#include "support/memory.h"

enum { OF_A = 1, OF_B = 2, OF_C = 4 }; /* in a list such as neg_lo:[1,0,0] */

typedef struct choice {
    const char *name;
    unsigned value;
} choice;

/* LLVM prints a WMMA's choice by name, and an MFMA's by number. The first is the default. */
static bool take_choice(emu_lowering *lowering, const char *name, const choice *choices, size_t count,
                        unsigned *value) {
    const wc_modifier *modifier = emu_take(lowering, name);
    int64_t number = modifier ? -1 : 0;
    if (modifier)
        wc_span_integer(modifier->value, &number);
    for (size_t i = 0; i < count; i++) {
        if (number == (int64_t)i || (modifier && wc_span_equals(modifier->value, choices[i].name))) {
            *value = choices[i].value;
            return true;
        }
    }
    return emu_refuse(lowering, "%s:%.*s has no known meaning", name, (int)modifier->value.length,
                      modifier->value.start);
}

static bool take_format(emu_lowering *lowering, const wc_matrix_instruction *matrix, const char *name,
                        emu_matrix_operand *input) {
    static const choice formats[] = {{"MATRIX_FMT_FP8", WC_NUMBER_E4M3},
                                     {"MATRIX_FMT_BF8", WC_NUMBER_E5M2},
                                     {"MATRIX_FMT_FP6", WC_NUMBER_E2M3},
                                     {"MATRIX_FMT_BF6", WC_NUMBER_E3M2},
                                     {"MATRIX_FMT_FP4", WC_NUMBER_E2M1}};
    unsigned type = 0;
    if (!take_choice(lowering, name, formats, WC_COUNT(formats), &type))
        return false;
    wc_matrix_retype(matrix, &input->layout, wc_number_flavour(lowering->arch, (wc_number_type)type));
    return true;
}

static bool take_formats(emu_lowering *lowering, const wc_matrix_instruction *matrix, emu_matrix_plan *plan) {
    return !matrix->takes_formats ||
           (take_format(lowering, matrix, matrix->is_mfma ? "cbsz" : "matrix_a_fmt", &plan->a) &&
            take_format(lowering, matrix, matrix->is_mfma ? "blgp" : "matrix_b_fmt", &plan->b));
}

/* A WMMA has scales for two products in a register, the second in the upper lanes. */
static bool take_wmma_scale(emu_lowering *lowering, const char *row_name, const char *format_name,
                            emu_matrix_scale *scale) {
    static const choice rows[] = {{"MATRIX_SCALE_ROW0", 0}, {"MATRIX_SCALE_ROW1", 16}};
    static const choice formats[] = {{"MATRIX_SCALE_FMT_E8", WC_NUMBER_E8M0},
                                     {"MATRIX_SCALE_FMT_E5M3", WC_NUMBER_E5M3},
                                     {"MATRIX_SCALE_FMT_E4M3", WC_NUMBER_E4M3}};
    unsigned type = 0;
    if (!take_choice(lowering, row_name, rows, WC_COUNT(rows), &scale->first_lane) ||
        !take_choice(lowering, format_name, formats, WC_COUNT(formats), &type))
        return false;
    scale->operand.layout.type = (wc_number_type)type;
    return !scale->first_lane || scale->operand.layout.blocks == 1 ||
           emu_refuse(lowering, "%s has no known meaning where the scales of 32 rows fill every lane",
                      row_name);
}

static bool take_scale_selectors(emu_lowering *lowering, const wc_matrix_instruction *matrix,
                                 emu_matrix_plan *plan) {
    if (!matrix->is_scaled)
        return true;
    if (!matrix->is_mfma)
        return take_wmma_scale(lowering, "matrix_a_scale", "matrix_a_scale_fmt", &plan->a_scale) &&
               take_wmma_scale(lowering, "matrix_b_scale", "matrix_b_scale_fmt", &plan->b_scale);
    /* An MFMA has scales for four, and these are the two bits of the byte's number. */
    const uint32_t low = emu_take_list(lowering, "op_sel", 1, 0),
                   high = emu_take_list(lowering, "op_sel_hi", 1, 0);
    plan->a_scale.operand.first_bit = (low & OF_A ? 8 : 0) + (high & OF_A ? 16 : 0);
    plan->b_scale.operand.first_bit = (low & OF_B ? 8 : 0) + (high & OF_B ? 16 : 0);
    return true;
}

/* A register may hold the indices of several products. */
static bool take_index_set(emu_lowering *lowering, const wc_matrix_instruction *matrix,
                           emu_matrix_operand *index) {
    if (!matrix->is_sparse)
        return true;
    const unsigned bits = index->layout.elements * index->layout.pitch_bits,
                   sets = index->layout.registers * 32 / bits;
    uint64_t set = (uint64_t)emu_take_number(lowering, matrix->is_mfma ? "abid" : "index_key", 0);
    if (matrix->is_mfma)
        set = emu_take_number(lowering, "cbsz", 0) % 4 == 0 ? set % sets : 0;
    index->first_bit = (unsigned)set * bits;
    return set < sets ||
           emu_refuse(lowering, "index_key has no known meaning where one set of indices fills the operand");
}

static void take_integer_signs(const wc_matrix_instruction *matrix, uint32_t signs, emu_matrix_plan *plan) {
    const wc_number_type unsigned_type = matrix->a.type == WC_NUMBER_I8 ? WC_NUMBER_U8 : WC_NUMBER_U4;
    wc_matrix_retype(matrix, &plan->a.layout, signs & OF_A ? matrix->a.type : unsigned_type);
    wc_matrix_retype(matrix, &plan->b.layout, signs & OF_B ? matrix->b.type : unsigned_type);
}

/* neg_lo and neg_hi go by the halves of a 16-bit factor's registers. For C they are negation and absolute
 * value. */
static bool take_signs(emu_lowering *lowering, const wc_matrix_instruction *matrix, emu_matrix_plan *plan) {
    const unsigned bits = wc_number_bits(matrix->a.type);
    if (matrix->is_mfma && bits != 64)
        return true;
    const uint32_t low = emu_take_list(lowering, matrix->is_mfma ? "neg" : "neg_lo", 1, 0);
    const uint32_t high = emu_take_list(lowering, "neg_hi", 1, 0);
    const uint32_t of_sums = matrix->takes_signs || matrix->is_sparse ? 0 : OF_C;
    if (low & ~(of_sums | (bits >= 16 || matrix->takes_signs ? OF_A | OF_B : 0)) ||
        high & ~(of_sums | (bits == 16 ? OF_A | OF_B : 0)))
        return emu_refuse(lowering, "this neg_lo or neg_hi has no known meaning for %s", matrix->mnemonic);
    if (matrix->takes_signs) {
        take_integer_signs(matrix, low, plan);
        plan->clamps = emu_take(lowering, "clamp");
        return true;
    }
    const uint32_t odd = bits == 16 ? high : low;
    plan->a.negated = (low & OF_A ? 1 : 0) | (odd & OF_A ? 2 : 0);
    plan->b.negated = (low & OF_B ? 1 : 0) | (odd & OF_B ? 2 : 0);
    plan->c.negated = low & OF_C ? 3 : 0;
    plan->c.is_absolute = high & OF_C;
    return true;
}

/* Where a 16-bit result has a register to itself, op_sel says which half of it. */
static bool take_result_half(emu_lowering *lowering, emu_matrix_plan *plan) {
    if (plan->d.layout.pitch_bits == wc_number_bits(plan->d.layout.type))
        return true;
    const uint32_t selection = emu_take_list(lowering, "op_sel", 1, 0);
    plan->c.first_bit = plan->d.first_bit = selection ? 16 : 0;
    return !(selection & ~OF_C) || emu_refuse(lowering, "op_sel is modelled only for C and D");
}

/* Whether cbsz, abid and blgp have their first meaning, of moving A and B between lanes. */
static bool moves_factors(const wc_matrix_instruction *matrix) {
    return matrix->is_mfma && !matrix->takes_formats && !matrix->is_sparse && matrix->a.type != WC_NUMBER_F64;
}

static bool take_lane_pattern(emu_lowering *lowering, const wc_matrix_instruction *matrix,
                              emu_matrix_plan *plan) {
    static const uint8_t patterns[][4] = {{0, 1, 2, 3}, {0, 1, 0, 1}, {2, 3, 2, 3}, {1, 2, 3, 0},
                                          {0, 0, 0, 0}, {1, 1, 1, 1}, {2, 2, 2, 2}, {3, 3, 3, 3}};
    const uint64_t pattern = moves_factors(matrix) ? (uint64_t)emu_take_number(lowering, "blgp", 0) : 0;
    if (pattern == 0)
        return true;
    const bool takes_pattern = matrix->blocks > 1 || (matrix->a.type == WC_NUMBER_F32 && !matrix->is_xf32) ||
                               wc_arch_has(lowering->arch, "HasMFMALanePatternOnAllShapes");
    if (!takes_pattern || pattern >= WC_COUNT(patterns))
        return emu_refuse(lowering, "%s does not support this blgp on %s", matrix->mnemonic,
                          wc_arch_name(lowering->arch));
    plan->lane_pattern = patterns[pattern];
    return true;
}

bool emu_matrix_take_broadcast(emu_lowering *lowering, const wc_matrix_instruction *matrix, uint16_t *runs) {
    if (!moves_factors(matrix))
        return true;
    const uint64_t width = (uint64_t)emu_take_number(lowering, "cbsz", 0),
                   chosen = (uint64_t)emu_take_number(lowering, "abid", 0);
    if (width > (unsigned)__builtin_ctz(matrix->blocks) || chosen >> width)
        return emu_refuse(lowering,
                          "cbsz and abid must name a block within a group of 2^cbsz, and %s has %u in all",
                          matrix->mnemonic, matrix->blocks);
    for (size_t block = 0; block < matrix->blocks; block++)
        memmove(&runs[block * matrix->k], &runs[((block >> width << width) + chosen) * matrix->k],
                matrix->k * sizeof *runs);
    return true;
}

bool emu_matrix_take_modifiers(emu_lowering *lowering, const wc_matrix_instruction *matrix,
                               emu_matrix_plan *plan) {
    /* Hints that the next instruction has the same operand. */
    emu_take(lowering, "matrix_a_reuse");
    emu_take(lowering, "matrix_b_reuse");
    return take_formats(lowering, matrix, plan) && take_scale_selectors(lowering, matrix, plan) &&
           take_index_set(lowering, matrix, &plan->index) && take_signs(lowering, matrix, plan) &&
           take_result_half(lowering, plan) && take_lane_pattern(lowering, matrix, plan);
}
