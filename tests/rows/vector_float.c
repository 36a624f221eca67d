/* References for float arithmetic, the SALU's included. A sum or product of narrower floats that is rounded
 * to a double first still rounds correctly. */
#include "alu.h"

static bool is_below(double x, double y) {
    return x < y || (x == y && signbit(x) && !signbit(y));
}

static double min_number(double x, double y) {
    return isnan(y) || is_below(x, y) ? x : y;
}

static double max_number(double x, double y) {
    return isnan(y) || is_below(y, x) ? x : y;
}

static double minimum(double x, double y) {
    return isunordered(x, y) ? (double)NAN : min_number(x, y);
}

static double maximum(double x, double y) {
    return isunordered(x, y) ? (double)NAN : max_number(x, y);
}

static double median(double x, double y, double z) {
    if (isnan(x) || isnan(y) || isnan(z))
        return min_number(min_number(x, y), z);
    const double top = max_number(max_number(x, y), z);
    return top == x ? max_number(y, z) : top == y ? max_number(x, z) : max_number(x, y);
}

/* The manual's prose keeps it below 1. */
static double fraction(type of, double x) {
    return minimum(x - floor(x), 1 - ulp(of, 0.5));
}

static double mantissa(double x) {
    int exponent;
    return frexp(x, &exponent);
}

static wide exponent_of(double x) {
    return isfinite(x) && x != 0 ? ilogb(x) + 1 : 0;
}

static int float_class(type of, double x) {
    if (isnan(x))
        return !issignaling(x);
    const int size = isinf(x) ? 3 : flush(of, x) != 0 ? 2 : x != 0;
    return signbit(x) ? 5 - size : 6 + size;
}

/* The pseudocode's test for a certain underflow is on the exponents' fields, where a denormal has 0. */
static double fix_quotient(const lane_values *v, type of) {
    const double quotient = v->reals[0], divisor = v->reals[1], dividend = v->reals[2];
    if (!isfinite(divisor) || !isfinite(dividend) || divisor == 0 || dividend == 0)
        return dividend / divisor;
    const int first = of == f64 ? 52 : 23, bits = of == f64 ? 11 : 8;
    const wide apart = field(v->integers[2], first, bits) - field(v->integers[1], first, bits);
    const bool underflows = of != f16 && apart < (of == f64 ? -1075 : -150);
    return copysign(underflows ? 0 : quotient, dividend / divisor);
}

/* In turns. remainder() is exact, so a large argument loses nothing. */
static double circular(long double (*function)(long double), double x) {
    return (double)function(2 * M_PIl * remainder(x, 1));
}

static double dot(type of, wide a, wide b) {
    return decode(of, (uint64_t)a) * decode(of, (uint64_t)b) +
           decode(of, (uint64_t)a >> 16) * decode(of, (uint64_t)b >> 16);
}

/* Bit `index` after the point of 2 / pi, from Ramanujan's series: the sum of C(2n, n)^3 (42 n + 5) / 2^(12 n
 * + 3). */
static bool bit_of_two_over_pi(int index) {
    enum { WORDS = 42 }; /* the first is before the point */
    static uint32_t sum[WORDS];
    if (!sum[1]) {
        uint32_t term[WORDS] = {0, 1U << 29};
        for (uint64_t n = 0; n < 32 * WORDS / 6; n++) {
            uint64_t added = 0, scaled = 0, rest = 0;
            for (int i = WORDS; i-- > 0; added >>= 32, scaled >>= 32) {
                sum[i] = (uint32_t)(added += sum[i] + term[i] * (42 * n + 5));
                term[i] = (uint32_t)(scaled += term[i] * (2 * n + 1) * (2 * n + 1) * (2 * n + 1));
            }
            const wide divisor = (wide)512 * (n + 1) * (n + 1) * (n + 1);
            for (int i = 0; i < WORDS; i++) {
                const wide part = (wide)rest << 32 | term[i];
                term[i] = (uint32_t)(part / divisor);
                rest = (uint64_t)(part % divisor);
            }
        }
    }
    return sum[1 + index / 32] >> (31 - index % 32) & 1;
}

/* The hardware keeps 1201 bits, and rounds towards zero. */
static double segment_of_two_over_pi(wide bits, wide segment) {
    const int exponent = (int)field(bits, 52, 11),
              shift = 53 * (int)(segment % 32) + WC_MAX(exponent - 1077, 0);
    const int scale = -53 - shift + (exponent >= 1968 ? 128 : 0);
    double result = 0;
    for (int i = 0; i < 53 && shift + i < 1201; i++)
        result += bit_of_two_over_pi(shift + i) && scale + 52 - i >= -1074 ? ldexp(1, scale + 52 - i) : 0;
    return result;
}

/* clang-format off */
#define OF_ONE(name, t, ...) REFERENCE(name, (t, t), __VA_ARGS__)
#define OF_TWO(name, t, ...) REFERENCE(name, (t, t, t), __VA_ARGS__)
#define OF_THREE(name, t, ...) REFERENCE(name, (t, t, t, t), __VA_ARGS__)

OF_THREE(v_mullit_f32, f32, y <= -0x1.fffffep127 || isnan(y) || z <= 0 || isnan(z) ? -0x1.fffffep127
                            : x == 0 || y == 0 ? (double)unspecified(v) : x * y)

#define BASIC(unit, t) \
    OF_TWO(unit##_add_##t, t, x + y, DUAL) \
    OF_TWO(unit##_mul_##t, t, x * y, DUAL) \
    OF_TWO(unit##_min_##t, t, min_number(x, y)) \
    OF_TWO(unit##_max_##t, t, max_number(x, y)) \
    OF_TWO(unit##_minimum_##t, t, minimum(x, y)) \
    OF_TWO(unit##_maximum_##t, t, maximum(x, y)) \
    OF_ONE(unit##_floor_##t, t, floor(x)) \
    OF_ONE(unit##_ceil_##t, t, ceil(x)) \
    OF_ONE(unit##_trunc_##t, t, trunc(x)) \
    OF_ONE(unit##_rndne_##t, t, rint(x)) \
    OF_THREE(unit##_fmac_##t, t, fused(t, x, y, z), ACCUMULATES, DUAL)
#define BOTH_WAYS(COMPARE, t, name, value) COMPARE(name##_##t, t, t, value) COMPARE(n##name##_##t, t, t, !(value))
#define COMPARISONS(COMPARE, t) \
    BOTH_WAYS(COMPARE, t, eq, x == y) BOTH_WAYS(COMPARE, t, lg, x < y || x > y) \
    COMPARE(o_##t, t, t, !isunordered(x, y)) COMPARE(u_##t, t, t, isunordered(x, y)) \
    BOTH_WAYS(COMPARE, t, lt, x < y) BOTH_WAYS(COMPARE, t, le, x <= y) \
    BOTH_WAYS(COMPARE, t, gt, x > y) BOTH_WAYS(COMPARE, t, ge, x >= y)
#define SCALAR_COMPARE(name, A, B, value) REFERENCE(s_cmp_##name, (none, A, B), value)
#define WITH_LITERAL(name, t, value, ...) \
    OF_THREE(name##ak_##t, t, value, .operands = "D, A, B, #C", __VA_ARGS__) \
    OF_THREE(name##mk_##t, t, value, .operands = "D, A, #B, C", __VA_ARGS__)

#define ANY_WIDTH(t, integer) \
    BASIC(v, t) \
    COMPARISONS(VECTOR_COMPARE, t) VECTOR_COMPARE(f_##t, t, t, 0) VECTOR_COMPARE(tru_##t, t, t, 1) \
    VECTOR_COMPARE(class_##t, t, integer, field(b, float_class(t, x), 1)) \
    OF_THREE(v_fma_##t, t, fused(t, x, y, z), KEEPS_HALF) \
    WITH_LITERAL(v_fma, t, fused(t, x, y, z), DUAL) \
    OF_ONE(v_fract_##t, t, fraction(t, x)) \
    OF_ONE(v_frexp_mant_##t, t, mantissa(x)) \
    REFERENCE(v_frexp_exp_##integer##_##t, (integer, t), exponent_of(x)) \
    REFERENCE(v_ldexp_##t, (t, t, integer), ldexp(x, (int)b)) \
    OF_THREE(v_div_fixup_##t, t, isnan(x) ? unspecified(v) : fix_quotient(v, t), KEEPS_HALF)
ANY_WIDTH(f16, i16)
ANY_WIDTH(f32, i32)
ANY_WIDTH(f64, i32)

/* v_mad rounds its product, and has no denormals. */
#define UNFUSED(t) flush(t, round_to(t, x * y)) + z
#define UP_TO_32_BITS(t) \
    BASIC(s, t) COMPARISONS(SCALAR_COMPARE, t) \
    OF_TWO(s_sub_##t, t, x - y) \
    OF_TWO(v_sub_##t, t, x - y, DUAL) \
    OF_TWO(v_subrev_##t, t, y - x, DUAL) \
    OF_THREE(v_min3_##t, t, min_number(min_number(x, y), z), KEEPS_HALF) \
    OF_THREE(v_max3_##t, t, max_number(max_number(x, y), z), KEEPS_HALF) \
    OF_THREE(v_med3_##t, t, median(x, y, z), KEEPS_HALF) \
    OF_THREE(v_minmax_##t, t, max_number(min_number(x, y), z)) \
    OF_THREE(v_maxmin_##t, t, min_number(max_number(x, y), z)) \
    OF_THREE(v_minimum3_##t, t, minimum(minimum(x, y), z)) \
    OF_THREE(v_maximum3_##t, t, maximum(maximum(x, y), z)) \
    OF_THREE(v_minimummaximum_##t, t, maximum(minimum(x, y), z)) \
    OF_THREE(v_maximumminimum_##t, t, minimum(maximum(x, y), z)) \
    OF_THREE(v_mad_##t, t, UNFUSED(t), FLUSHES, KEEPS_HALF) \
    OF_THREE(v_mac_##t, t, UNFUSED(t), FLUSHES, ACCUMULATES) \
    WITH_LITERAL(v_mad, t, UNFUSED(t), FLUSHES)
UP_TO_32_BITS(f16)
UP_TO_32_BITS(f32)
WITH_LITERAL(s_fma, f32, fused(f32, x, y, z))

OF_THREE(v_mad_legacy_f16, f16, UNFUSED(f16), FLUSHES)
OF_THREE(v_fma_legacy_f16, f16, fused(f16, x, y, z))
OF_THREE(v_div_fixup_legacy_f16, f16, isnan(x) ? unspecified(v) : fix_quotient(v, f16))
OF_TWO(v_mul_legacy_f32, f32, x == 0 || y == 0 ? 0 : x * y, DUAL)
OF_THREE(v_fma_legacy_f32, f32, x == 0 || y == 0 ? z : fused(f32, x, y, z))
OF_THREE(v_fmac_legacy_f32, f32, x == 0 || y == 0 ? z : fused(f32, x, y, z), ACCUMULATES)

#define PACKED_ARITHMETIC(t) \
    OF_TWO(v_pk_add_##t, t##x2, x + y, PACKED) \
    OF_TWO(v_pk_mul_##t, t##x2, x * y, PACKED) \
    OF_THREE(v_pk_fma_##t, t##x2, fused(t, x, y, z), PACKED)
PACKED_ARITHMETIC(f16) PACKED_ARITHMETIC(bf16) PACKED_ARITHMETIC(f32)
OF_THREE(v_pk_fmac_f16, f16x2, fused(f16, x, y, z), PACKED, ACCUMULATES)
OF_TWO(v_pk_min_f16, f16x2, min_number(x, y), PACKED)
OF_TWO(v_pk_max_f16, f16x2, max_number(x, y), PACKED)
OF_TWO(v_pk_min_num_bf16, bf16x2, min_number(x, y), PACKED)
OF_TWO(v_pk_max_num_bf16, bf16x2, max_number(x, y), PACKED)
OF_TWO(v_pk_minimum_f16, f16x2, minimum(x, y), PACKED)
OF_TWO(v_pk_maximum_f16, f16x2, maximum(x, y), PACKED)
OF_THREE(v_pk_min3_num_f16, f16x2, min_number(min_number(x, y), z), PACKED)
OF_THREE(v_pk_max3_num_f16, f16x2, max_number(max_number(x, y), z), PACKED)
OF_THREE(v_pk_minimum3_f16, f16x2, minimum(minimum(x, y), z), PACKED)
OF_THREE(v_pk_maximum3_f16, f16x2, maximum(maximum(x, y), z), PACKED)

/* The pseudocode rounds to f32 first. */
#define MIX(name, R, t, high) \
    REFERENCE(name, (R, f32, f32, f32), round_to(f32, fused(f32, x, y, z)), KEEPS_HALF, .high_halves = (high), \
              .modifiers = "op_sel_hi:[0,0,0]") \
    REFERENCE(name, (R, t, f32, t), round_to(f32, fused(f32, x, y, z)), KEEPS_HALF, .high_halves = (high) | 8, \
              .modifiers = "op_sel:[0,0,1] op_sel_hi:[1,0,1]")
MIX(v_fma_mix_f32, f32, f16, 0)       MIX(v_fma_mixlo_f16, f16, f16, 0)    MIX(v_fma_mixhi_f16, f16, f16, 1)
MIX(v_fma_mix_f32_bf16, f32, bf16, 0) MIX(v_fma_mixlo_bf16, bf16, bf16, 0) MIX(v_fma_mixhi_bf16, bf16, bf16, 1)

#define DOTS(t) \
    REFERENCE(v_dot2_f32_##t,   (f32, t##x2, t##x2, f32), dot(t, a, b) + z, .small_inputs = true) \
    REFERENCE(v_dot2_f32_##t,   (f32, t##x2, t##x2, f32), dot(t, a, b) - z, .small_inputs = true, \
              .modifiers = "neg_lo:[0,0,1] neg_hi:[0,0,1]") \
    REFERENCE(v_dot2_##t##_##t, (t, t##x2, t##x2, t), dot(t, a ^ 0x80008000, b) + z, .small_inputs = true, .operands = "D, -A, B, C") \
    REFERENCE(v_dot2c_f32_##t,  (f32, t##x2, t##x2, f32), dot(t, a, b) + z, .small_inputs = true, ACCUMULATES, DUAL) \
    REFERENCE(v_dot2_##t##_##t, (t, t##x2, t##x2, t), dot(t, a, b) + z, .small_inputs = true)
DOTS(f16)
DOTS(bf16)

/* The manuals give 1 ULP for f32, which has no denormals here, and 0.51 for f16. For bf16 and tanh there is no
 * figure, so they get 1. For f64 they promise only 2^29, which compilers refine; the emulator claims the host's. */
#define ROOTS(prefix, t, ...) \
    OF_ONE(prefix##_rcp_##t, t, 1 / x, __VA_ARGS__) \
    OF_ONE(prefix##_sqrt_##t, t, sqrt(x), __VA_ARGS__) \
    OF_ONE(prefix##_rsq_##t, t, (double)(1 / sqrtl(x)), __VA_ARGS__)
#define POWERS(prefix, t, ...) \
    ROOTS(prefix, t, __VA_ARGS__) \
    OF_ONE(prefix##_exp_##t, t, exp2(x), __VA_ARGS__) \
    OF_ONE(prefix##_log_##t, t, log2(x), __VA_ARGS__)
#define CURVES(t) \
    OF_ONE(v_sin_##t, t, circular(sinl, x), .ulps = 1, .absolute_error = 0x1p-50) \
    OF_ONE(v_cos_##t, t, circular(cosl, x), .ulps = 1, .absolute_error = 0x1p-50) \
    OF_ONE(v_tanh_##t, t, tanh(x), .ulps = 1)
POWERS(v, f16, .ulps = 0.51)       POWERS(v_s, f16, .ulps = 0.51, .has_scalar_result = true)
POWERS(v, f32, .ulps = 1, FLUSHES) POWERS(v_s, f32, .ulps = 1, FLUSHES, .has_scalar_result = true)
POWERS(v, bf16, .ulps = 1)
ROOTS(v, f64, .ulps = 1)
CURVES(f16) CURVES(bf16) CURVES(f32)
OF_ONE(v_rcp_iflag_f32, f32, 1 / x, .ulps = 1, FLUSHES)
REFERENCE(v_trig_preop_f64, (f64, f64, u32), segment_of_two_over_pi(a, b))

/* The pseudocode of v_div_scale and v_div_fmas does not add up to a division. What holds of them is that LLVM's
 * sequence for one is correctly rounded. */
#define DIVIDE_F32(scale, fmas) \
    scale " v12, O, B, B, A; v_rcp_f32 v13, v12;" scale " v14, O, A, B, A; v_fma_f32 v15, -v12, v13, 1.0;" \
    "v_fma_f32 v13, v15, v13, v13; v_mul_f32 v15, v14, v13; v_fma_f32 v16, -v12, v15, v14;" \
    "v_fma_f32 v15, v16, v13, v15; v_fma_f32 v12, -v12, v15, v14;" fmas " v12, v12, v13, v15;" \
    "v_div_fixup_f32 D, v12, B, A"
#define DIVIDE_F64(scale, fmas) \
    scale " v[12:13], O, B, B, A; v_rcp_f64 v[14:15], v[12:13];" scale " v[18:19], O, A, B, A;" \
    "v_fma_f64 v[16:17], -v[12:13], v[14:15], 1.0; v_fma_f64 v[14:15], v[14:15], v[16:17], v[14:15];" \
    "v_fma_f64 v[16:17], -v[12:13], v[14:15], 1.0; v_fma_f64 v[14:15], v[14:15], v[16:17], v[14:15];" \
    "v_mul_f64 v[16:17], v[18:19], v[14:15]; v_fma_f64 v[12:13], -v[12:13], v[16:17], v[18:19];" \
    fmas " v[12:13], v[12:13], v[14:15], v[16:17]; v_div_fixup_f64 D, v[12:13], B, A"
OF_TWO(v_div_scale_f32, f32, x / y, .operands = DIVIDE_F32("@", "v_div_fmas_f32"))
OF_TWO(v_div_fmas_f32,  f32, x / y, .operands = DIVIDE_F32("v_div_scale_f32", "@"))
OF_TWO(v_div_scale_f64, f64, x / y, .operands = DIVIDE_F64("@", "v_div_fmas_f64"))
OF_TWO(v_div_fmas_f64,  f64, x / y, .operands = DIVIDE_F64("v_div_scale_f64", "@"))
    /* clang-format on */
