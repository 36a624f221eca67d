/* The rounding modes. Each reference is a product and a sum, held exactly, and picks between the two
 * neighbours of that. The field of MODE that does not apply holds another mode. */
#include "numbers.h"
#include "trial.h"

#if defined(__SIZEOF_FLOAT128__)
typedef __float128 quad;
#else
typedef long double quad;
#endif

enum { UPWARDS = 1, DOWNWARDS, TOWARDS_ZERO };
enum { RESULT = 6, VGPRS = 8 };

typedef enum shape { SUM, DIFFERENCE, PRODUCT, FUSED, POWER, COPY } shape;

typedef struct rounded {
    const char *row;
    shape shape;
    type result, source;
    bool is_always_nearest;
    const char *operands; /* if not one for each of the shape's */
    unsigned mode;
} rounded;

#define ARITHMETIC(t)                                                                     \
    {"v_add_" #t, SUM, t, t}, {"v_mul_" #t, PRODUCT, t, t}, {"v_fma_" #t, FUSED, t, t}, { \
        "v_ldexp_" #t, POWER, t, t                                                        \
    }

static const rounded rows[] = {
    ARITHMETIC(f16),
    ARITHMETIC(f32),
    ARITHMETIC(f64),
    {"v_sub_f16", DIFFERENCE, f16, f16},
    {"v_sub_f32", DIFFERENCE, f32, f32},
    {"v_pk_fma_f16", FUSED, f16, f16},
    {"v_fma_mixlo_f16", FUSED, f16, f32},
    {"v_fma_mixlo_bf16", FUSED, bf16, f32},
    {"v_cvt_f16_f32", COPY, f16, f32},
    {"v_cvt_f32_f64", COPY, f32, f64},
    {"v_cvt_f32_i32", COPY, f32, i32},
    {"v_cvt_f32_u32", COPY, f32, u32},
    {"v_cvt_f64_u32", COPY, f64, u32},
    {"v_cvt_f16_i16", COPY, f16, i16},
    {"v_cvt_f16_u16", COPY, f16, u16},
    {"v_cvt_pk_f16_f32", COPY, f16, f32, true, "v6, v0, v2"},
    {"v_cvt_pk_bf16_f32", COPY, bf16, f32, true, "v6, v0, v2"},
    {"v_pk_mul_bf16", PRODUCT, bf16, bf16, true},
};

static void arrange(const void *data, machine *state) {
    const rounded *row = data;
    for (unsigned lane = 0; lane < state->lanes; lane++) {
        for (unsigned i = 0; i < 3; i++)
            set_vgpr_pair(state, 2 * i, lane, random_input(row->source));
        if (row->shape == POWER)
            state->v[2][lane] = (uint32_t)(random_bits() % 81 - 40);
        else if (lane % 8 == 0) /* so that a sum cancels */
            set_vgpr_pair(state, 2, lane,
                          vgpr_pair(state, 0, lane) ^ (random_bits() % 2) << (bits_of(row->source) - 1));
    }
}

static uint64_t round_sum(type to, quad product, quad addend, unsigned mode) {
    const quad sum = product + addend, part = sum - product,
               lost = (product - (sum - part)) + (addend - part);
    if (sum == 0)
        return encode(to, (double)(mode == DOWNWARDS ? -(-product - addend) : sum));
    const uint64_t nearest = encode(to, (double)sum);
    const quad beyond = (sum - decode(to, nearest) + lost) * (sum < 0 ? -1 : 1);
    if (!mode)
        return nearest;
    return mode == (sum < 0 ? DOWNWARDS : UPWARDS) ? nearest + (beyond > 0) : nearest - (beyond < 0);
}

static uint64_t expected(const rounded *row, const machine *state, unsigned lane) {
    quad x[3];
    for (unsigned i = 0; i < 3; i++) {
        const uint64_t bits = vgpr_pair(state, 2 * i, lane);
        x[i] = is_float(row->source) ? decode(row->source, bits) : (double)integer_of(row->source, bits);
    }
    const quad factors[] = {1, 1, x[1], x[1], row->shape == POWER ? ldexp(1, (int32_t)state->v[2][lane]) : 1,
                            1};
    const quad product = x[0] * factors[row->shape], zero = copysign(0, (double)product);
    const quad addends[] = {x[1], -x[1], zero, x[2], zero, zero};
    return round_sum(row->result, product, addends[row->shape], row->is_always_nearest ? 0 : row->mode);
}

/* Of a 16-bit result's register, only the low half is predicted. */
PREDICTOR(rounded_so) {
    const rounded *row = data;
    const uint64_t mask = low_bits(bits_of(row->result)), unknown = mask < UINT32_MAX ? 0xffff0000 : 0;
    EACH_ACTIVE_LANE(lane, before) {
        const uint64_t bits = expected(row, before, lane), seen = vgpr_pair(actual, RESULT, lane);
        const uint64_t others = (vgpr_pair(before, RESULT, lane) & ~mask & ~unknown) | (seen & unknown);
        set_vgpr_pair(after, RESULT, lane, others | (is_same(row->result, bits, seen) ? seen & mask : bits));
    }
}

static const char *spell(unsigned vgpr, type of, bool names_halves) {
    return wc_sprintf("%s%s", registers('v', vgpr, (bits_of(of) + 31) / 32),
                      names_halves && bits_of(of) == 16 ? ".l" : "");
}

static const char *spell_operands(const rounded *row, bool names_halves) {
    const char *text =
        wc_sprintf("%s, %s", spell(RESULT, row->result, names_halves), spell(0, row->source, names_halves));
    if (row->shape != COPY)
        text =
            wc_sprintf("%s, %s", text,
                       spell(2, row->shape == POWER && row->source == f64 ? i32 : row->source, names_halves));
    return row->shape == FUSED ? wc_sprintf("%s, %s", text, spell(4, row->source, names_halves)) : text;
}

FAMILY(rounding_modes) {
    for (size_t i = 0; i < WC_COUNT(rows); i++)
        for (rounded row = rows[i]; ++row.mode <= TOWARDS_ZERO;) {
            const unsigned other = row.mode % 3 + 1;
            const unsigned fields = row.result == f32 ? row.mode | other << 2 : other | row.mode << 2;
            for (unsigned names_halves = 0; names_halves <= (bits_of(row.result) == 16); names_halves++)
                add_trial(list, (trial){.row = row.row,
                                        .text = wc_sprintf("s_setreg_imm32_b32 hwreg(1, 0, 4), %u; @ %s; "
                                                           "s_setreg_imm32_b32 hwreg(1, 0, 4), 0",
                                                           fields,
                                                           row.operands ? row.operands
                                                                        : spell_operands(&row, names_halves)),
                                        .arrange = arrange,
                                        .predict = rounded_so,
                                        .data = KEEP(row),
                                        .vgprs = VGPRS,
                                        .merges_result = true});
        }
}
