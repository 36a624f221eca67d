#include "instructions/scalar_operand.h"

#include "arch/formats.h"
#include "support/memory.h"
#include "support/text.h"

static const struct {
    const char *name;
    uint64_t value;
} named_constants[] = {
    {"src_shared_base", (uint64_t)EMU_SHARED_APERTURE << 32},
    {"src_shared_limit", (uint64_t)EMU_SHARED_APERTURE << 32 | UINT32_MAX},
    {"src_private_base", (uint64_t)EMU_PRIVATE_APERTURE << 32},
    {"src_private_limit", (uint64_t)EMU_PRIVATE_APERTURE << 32 | UINT32_MAX},
    {"src_flat_scratch_base_lo", (uint64_t)EMU_SCRATCH_WINDOW << 32},
    {"src_flat_scratch_base_hi", EMU_SCRATCH_WINDOW},
};

/* An inline constant such as 0.5 takes the operand's format; for an integer operand, that of f32 or f64. */
static uint64_t real_bits(double value, wc_type type) {
    /* Hardware's 1/(2 pi) is one place below the nearest double, and prints with too few digits to say so. */
    const bool is_inverse_two_pi = value > 0.159 && value < 0.16;
    switch (type) {
    case WC_TYPE_f16:
    case WC_TYPE_h16:
    case WC_TYPE_f16x2: return wc_f64_to_f16(value);
    case WC_TYPE_bf16:
    case WC_TYPE_bf16x2: return wc_f32_bits((float)value) >> 16;
    case WC_TYPE_u64:
    case WC_TYPE_i64:
    case WC_TYPE_f64: return is_inverse_two_pi ? 0x3fc45f306dc9c882U : wc_f64_bits(value);
    default: return wc_f32_bits((float)value);
    }
}

/* A 32-bit literal is the high half of an f64, and is sign-extended for a signed operand. Inline integers
 * print in decimal, and literals in hexadecimal. */
static uint64_t integer_bits(const wc_operand *operand, wc_type type) {
    const uint64_t bits = (uint64_t)operand->integer;
    const char *text = operand->text.start;
    while (*text == '-' || *text == '|')
        text++;
    text += wc_starts_with(text, "neg(") ? 4 : 0;
    const bool is_short_literal =
        bits <= UINT32_MAX && (wc_starts_with(text, "0x") || wc_starts_with(text, "lit("));
    if (is_short_literal && type == WC_TYPE_f64)
        return bits << 32;
    return is_short_literal && type == WC_TYPE_i64 ? (uint64_t)(int64_t)(int32_t)bits : bits;
}

bool emu_lower_scalar_operand(emu_lowering *lowering, const wc_operand *operand, wc_type type,
                              emu_scalar *scalar) {
    const unsigned registers = wc_type_registers(type);
    *scalar = (emu_scalar){0};
    switch (operand->kind) {
    case WC_OPERAND_SGPR:
        if (operand->count != registers && operand->first != WC_SGPR_SCC)
            return emu_refuse_operands(lowering);
        scalar->first = operand->first;
        scalar->mask = operand->count == 2 ? UINT64_MAX : UINT32_MAX;
        return true;
    case WC_OPERAND_INTEGER: scalar->constant = integer_bits(operand, type); break;
    case WC_OPERAND_REAL: scalar->constant = real_bits(operand->real, type); break;
    case WC_OPERAND_NULL: break;
    case WC_OPERAND_NAME: {
        size_t row = 0;
        while (row < WC_COUNT(named_constants) && !wc_span_equals(operand->text, named_constants[row].name))
            row++;
        if (row == WC_COUNT(named_constants))
            return emu_refuse(lowering, "the operand %.*s is not modelled", (int)operand->text.length,
                              operand->text.start);
        scalar->constant = named_constants[row].value;
        break;
    }
    default: return emu_refuse_operands(lowering);
    }
    if (registers < 2)
        scalar->constant &= UINT32_MAX;
    return true;
}

bool emu_lower_scalar(emu_lowering *lowering, unsigned operand, wc_type type, emu_scalar *scalar) {
    if (operand >= lowering->instruction->explicit_count)
        return emu_refuse_operands(lowering);
    const wc_operand *source = &lowering->instruction->operands[operand];
    if (source->negate || source->absolute || source->sign_extend)
        return emu_refuse_operands(lowering);
    return emu_lower_scalar_operand(lowering, source, type, scalar);
}

bool emu_lower_sgprs(emu_lowering *lowering, unsigned operand, unsigned count, uint16_t *first) {
    if (operand >= lowering->instruction->explicit_count)
        return emu_refuse_operands(lowering);
    const wc_operand *registers = &lowering->instruction->operands[operand];
    if (registers->kind == WC_OPERAND_NULL && count <= 2)
        *first = EMU_SGPR_SINK;
    else if (registers->kind == WC_OPERAND_SGPR && registers->count == count)
        *first = registers->first;
    else
        return emu_refuse_operands(lowering);
    return true;
}
