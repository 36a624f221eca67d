/* References for conversions, the SALU's included. */
#include "alu.h"

/* Towards zero; it saturates, and a NaN gives 0. */
static wide to_integer(type to, double x) {
    return isnan(x) ? 0 : saturate(to, (wide)fmin(fmax(x, -0x1p70), 0x1p70));
}

static wide pack(int bits, wide low, wide high) {
    return field(low, 0, bits) | field(high, 0, bits) << bits;
}

static wide f16_towards_zero(double x) {
    const uint64_t nearest = encode(f16, x);
    return nearest - (fabs(decode(f16, nearest)) > fabs(x));
}

static wide normalised(double x, double lowest, double scale) {
    return isnan(x) ? 0 : (wide)rint(fmin(fmax(x, lowest), 1) * scale);
}

static type flavour(const lane_values *v, type ocp) {
    return !v->has_fnuz ? ocp : ocp == e4m3 ? e4m3_fnuz : e5m2_fnuz;
}

static double from_byte(const lane_values *v, type ocp, int byte) {
    return decode(flavour(v, ocp), (uint64_t)field(v->integers[0], 8 * byte, 8));
}

static wide from_bytes(const lane_values *v, type ocp, int first) {
    return pack(32, encode(f32, from_byte(v, ocp, first)), encode(f32, from_byte(v, ocp, first + 1)));
}

static wide to_bytes(const lane_values *v, type ocp) {
    return pack(8, encode(flavour(v, ocp), v->reals[0]), encode(flavour(v, ocp), v->reals[1]));
}

static wide with_byte(wide word, wide index, double x) {
    return word + (to_integer(u8, rint(x)) - field(word, 8 * (index % 4), 8)) * ((wide)1 << 8 * (index % 4));
}

static wide nibbles(wide bytes, type from, type to) {
    wide packed = 0;
    for (int i = 0; i < 4; i++)
        packed |= field(saturate(to, integer_of(from, (uint64_t)(bytes >> 8 * i))), 0, 4) << 4 * i;
    return packed;
}

/* In the pseudocode's order. */
static double dot_of_bytes(lane_values *v, type of_a, type of_b, double sum) {
    for (int shift = 0; shift < 32; shift += 8) {
        const double product =
            decode(of_a, (uint64_t)v->integers[0] >> shift) * decode(of_b, (uint64_t)v->integers[1] >> shift);
        sum = round_to(f32, sum + product);
    }
    return sum;
}

/* clang-format off */
#define FROM_INTEGER(unit, to, from) REFERENCE(unit##_cvt_##to##_##from, (to, from), (double)a)
#define TO_INTEGER(unit, to, from) REFERENCE(unit##_cvt_##to##_##from, (to, from), to_integer(to, x))
#define BOTH_WAYS(unit, real, integer) FROM_INTEGER(unit, real, integer) TO_INTEGER(unit, integer, real)
#define BETWEEN_FLOATS(unit, to, from) REFERENCE(unit##_cvt_##to##_##from, (to, from), x)
#define EITHER_UNIT(unit) \
    BOTH_WAYS(unit, f32, i32) BOTH_WAYS(unit, f32, u32) BETWEEN_FLOATS(unit, f32, f16) BETWEEN_FLOATS(unit, f16, f32) \
    REFERENCE(unit##_cvt_pk_rtz_f16_f32, (f16x2, f32, f32), pack(16, f16_towards_zero(x), f16_towards_zero(y)))
EITHER_UNIT(s)
EITHER_UNIT(v)
BOTH_WAYS(v, f64, i32) BOTH_WAYS(v, f64, u32) BOTH_WAYS(v, f16, i16) BOTH_WAYS(v, f16, u16)
BETWEEN_FLOATS(v, f32, bf16) BETWEEN_FLOATS(v, f64, f32) BETWEEN_FLOATS(v, f32, f64)

REFERENCE(s_cvt_hi_f32_f16,  (f32, f16x2), decode(f16, (uint64_t)a >> 16))
REFERENCE(v_cvt_i32_i16,     (i32, i16), a)
REFERENCE(v_cvt_u32_u16,     (u32, u16), a)
REFERENCE(v_cvt_flr_i32_f32, (i32, f32), to_integer(i32, floor(x)))
REFERENCE(v_cvt_rpi_i32_f32, (i32, f32), to_integer(i32, floor(x + 0.5)))
REFERENCE(v_cvt_f32_ubyte0,  (f32, u32), (double)field(a, 0, 8))
REFERENCE(v_cvt_f32_ubyte1,  (f32, u32), (double)field(a, 8, 8))
REFERENCE(v_cvt_f32_ubyte2,  (f32, u32), (double)field(a, 16, 8))
REFERENCE(v_cvt_f32_ubyte3,  (f32, u32), (double)field(a, 24, 8))
REFERENCE(v_cvt_off_f32_i4,  (f32, u32), (double)signed_field(a, 0, 4) / 16)

REFERENCE(v_pack_b32_f16,       (f16x2, f16, f16), pack(16, a, b))
REFERENCE(v_cvt_pk_f16_f32,     (f16x2, f32, f32), pack(16, encode(f16, x), encode(f16, y)))
REFERENCE(v_cvt_pk_bf16_f32,    (bf16x2, f32, f32), pack(16, encode(bf16, x), encode(bf16, y)))
REFERENCE(v_cvt_pk_u16_u32,     (u16x2, u32, u32), pack(16, saturate(u16, a), saturate(u16, b)))
REFERENCE(v_cvt_pk_i16_i32,     (i16x2, i32, i32), pack(16, saturate(i16, a), saturate(i16, b)))
REFERENCE(v_cvt_pknorm_i16_f32, (i16x2, f32, f32), pack(16, normalised(x, -1, 32767), normalised(y, -1, 32767)))
REFERENCE(v_cvt_pknorm_u16_f32, (u16x2, f32, f32), pack(16, normalised(x, 0, 65535), normalised(y, 0, 65535)))
REFERENCE(v_sat_pk_u8_i16,      (u16, i16x2), pack(8, saturate(u8, signed_field(a, 0, 16)), saturate(u8, signed_field(a, 16, 16))))
REFERENCE(v_cvt_pknorm_i16_f16, (i16x2, f16, f16), pack(16, normalised(x, -1, 32767), normalised(y, -1, 32767)))
REFERENCE(v_cvt_pknorm_u16_f16, (u16x2, f16, f16), pack(16, normalised(x, 0, 65535), normalised(y, 0, 65535)))
REFERENCE(v_cvt_norm_i16_f16,   (i16, f16), normalised(x, -1, 32767))
REFERENCE(v_cvt_norm_u16_f16,   (u16, f16), normalised(x, 0, 65535))
REFERENCE(v_cvt_pk_i16_f32,     (i16x2, f32, f32), pack(16, to_integer(i16, x), to_integer(i16, y)))
REFERENCE(v_cvt_pk_u16_f32,     (u16x2, f32, f32), pack(16, to_integer(u16, x), to_integer(u16, y)))
REFERENCE(v_cvt_pk_u8_f32,      (u32, f32, u32, u32), with_byte(c, b, x))
REFERENCE(v_cvt_pkaccum_u8_f32, (u32, f32, u32, u32), with_byte(c, b, x), ACCUMULATES)
REFERENCE(v_sat_pk4_i4_i8,      (u16, u32), nibbles(a, i8, i4))
REFERENCE(v_sat_pk4_u4_u8,      (u16, u32), nibbles(a, u8, u4))
REFERENCE(v_prng_b32,           (u32, u32), field(a << 1, 0, 32) ^ (a >> 31 ? 197 : 0))
#define DOT_OF_BYTES(name, of_a, of_b) \
    REFERENCE(v_dot4_f32_##name, (f32, u32, u32, f32), dot_of_bytes(v, of_a, of_b, z)) \
    REFERENCE(v_dot4_f32_##name, (f32, u32, u32, f32), dot_of_bytes(v, of_a, of_b, -z), .modifiers = "neg_lo:[0,0,1]") \
    REFERENCE(v_dot4_f32_##name, (f32, u32, u32, f32), dot_of_bytes(v, of_a, of_b, fabs(z)), .modifiers = "neg_hi:[0,0,1]")
DOT_OF_BYTES(fp8_fp8, e4m3, e4m3) DOT_OF_BYTES(fp8_bf8, e4m3, e5m2)
DOT_OF_BYTES(bf8_fp8, e5m2, e4m3) DOT_OF_BYTES(bf8_bf8, e5m2, e5m2)
#define SHIFT_AND_PACK(t) \
    REFERENCE(v_ashr_pk_##t##_i32, (u16, i32, i32, u32), pack(8, saturate(t, a >> c % 32), saturate(t, b >> c % 32)), KEEPS_HALF)
SHIFT_AND_PACK(i8) SHIFT_AND_PACK(u8)

#define EIGHT_BITS(name, t) \
    REFERENCE(v_cvt_f32_##name,      (f32, u32), from_byte(v, t, 0)) \
    REFERENCE(v_cvt_f32_##name,      (f32, u32), from_byte(v, t, 1), .modifiers = "byte_sel:1") \
    REFERENCE(v_cvt_f32_##name,      (f32, u32), from_byte(v, t, 2), .modifiers = "byte_sel:2") \
    REFERENCE(v_cvt_f32_##name,      (f32, u32), from_byte(v, t, 3), .modifiers = "src0_sel:BYTE_3") \
    REFERENCE(v_cvt_pk_f32_##name,   (f32x2, t##x2), from_bytes(v, t, 0)) \
    REFERENCE(v_cvt_pk_##name##_f32, (t##x2, f32, f32), to_bytes(v, t), KEEPS_HALF)
EIGHT_BITS(fp8, e4m3)
EIGHT_BITS(bf8, e5m2)
    /* clang-format on */
