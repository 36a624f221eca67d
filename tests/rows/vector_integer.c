/* References for the VALU's integer rows. gfx1250's own have no pseudocode, and follow their names and LLVM's
 * patterns. */
#include "alu.h"

static wide median(wide a, wide b, wide c) {
    return a + b + c - least(least(a, b), c) - greatest(greatest(a, b), c);
}

static wide truth_table(unsigned table, wide a, wide b, wide c) {
    wide result = 0;
    for (int i = 0; i < 32; i++)
        result |= field(table, 4 * field(a, i, 1) + 2 * field(b, i, 1) + field(c, i, 1), 1) << i;
    return result;
}

static wide permute_bytes(wide bytes, wide selectors) {
    wide result = 0;
    for (int i = 0; i < 32; i += 8) {
        const wide selector = field(selectors, i, 8);
        const wide fill =
            selector < 8 || selector >= 12 ? selector > 12 : field(bytes, 16 * (selector - 8) + 15, 1);
        result |= (selector < 8 ? field(bytes, 8 * selector, 8) : 0xff * fill) << i;
    }
    return result;
}

static wide differences(wide a, wide b, int bits, bool skips_zeros) {
    wide sum = 0;
    for (int i = 0; i < 32; i += bits) {
        const wide p = field(a, i, bits), q = field(b, i, bits);
        sum += skips_zeros && !q ? 0 : greatest(p, q) - least(p, q);
    }
    return sum;
}

static wide average_bytes(wide a, wide b, wide c) {
    wide result = 0;
    for (int i = 0; i < 32; i += 8)
        result |= (field(a, i, 8) + field(b, i, 8) + field(c, i, 1)) / 2 << i;
    return result;
}

/* `signs` has a bit for each of a and b. */
static wide dot(wide a, wide b, int bits, unsigned signs) {
    wide sum = 0;
    for (int i = 0; i < 32; i += bits)
        sum +=
            (signs & 1 ? signed_field : field)(a, i, bits) * (signs & 2 ? signed_field : field)(b, i, bits);
    return sum;
}

static wide rectified(const lane_values *v, wide value) {
    return v->is_clamped ? greatest(value, 0) : value;
}

/* clang-format off */
REFERENCE(v_mov_b16,           (u16, u16), a)
REFERENCE(v_mov_b32,           (u32, u32), a, DUAL)
REFERENCE(v_mov_b64,           (u64, u64), a)
REFERENCE(v_accvgpr_read_b32,  (u32, u32), a, .operands = "D, aA")
REFERENCE(v_accvgpr_write_b32, (u32, u32), a, .operands = "aD, A")
REFERENCE(v_accvgpr_mov_b32,   (u32, u32), a, .operands = "aD, aA")
REFERENCE(v_cndmask_b16,       (u16, u16, u16), v->carry ? b : a, .operands = "D, A, B, I")
REFERENCE(v_cndmask_b32,       (u32, u32, u32), v->carry ? b : a, DUAL, .operands = "D, A, B, I|D, A, B")
REFERENCE(v_pk_mov_b32,        (u32x2, u32x2, u32x2), field(a, 0, 32) | field(b, 32, 32) << 32, .modifiers = "op_sel:[0,1]")
REFERENCE(v_pk_mov_b32,        (u32x2, u32x2, u32x2), field(a, 32, 32) | field(b, 0, 32) << 32, .modifiers = "op_sel:[1,0]")

#define CARRY(name, value) REFERENCE(name, (u32, u32, u32), value, OVERFLOW, .operands = "D, O, A, B|D, O, A, B, I")
CARRY(v_add_co_u32, a + b)    CARRY(v_addc_co_u32, a + b + v->carry)
CARRY(v_sub_co_u32, a - b)    CARRY(v_subb_co_u32, a - b - v->carry)
CARRY(v_subrev_co_u32, b - a) CARRY(v_subbrev_co_u32, b - a - v->carry)
/* The flag is bit 64 of the exact result. */
REFERENCE(v_mad_u64_u32,    (u64, u32, u32, u64), a * b + c, OVERFLOW, .operands = "D, O, A, B, C")
REFERENCE(v_mad_i64_i32,    (i64, i32, i32, i64), a * b + c, .flag = FLAG_IF_NEGATIVE, .operands = "D, O, A, B, C")
REFERENCE(v_mad_nc_u64_u32, (u64, u32, u32, u64), a * b + c)
REFERENCE(v_mad_nc_i64_i32, (i64, i32, i32, i64), a * b + c)

#define ANY_TYPE(type) \
    REFERENCE(v_min_##type, (type, type, type), least(a, b)) \
    REFERENCE(v_max_##type, (type, type, type), greatest(a, b)) \
    VECTOR_COMPARE(f_##type, type, type, 0)       VECTOR_COMPARE(t_##type, type, type, 1) \
    VECTOR_COMPARE(eq_##type, type, type, a == b) VECTOR_COMPARE(ne_##type, type, type, a != b) \
    VECTOR_COMPARE(lt_##type, type, type, a < b)  VECTOR_COMPARE(ge_##type, type, type, a >= b) \
    VECTOR_COMPARE(gt_##type, type, type, a > b)  VECTOR_COMPARE(le_##type, type, type, a <= b)
ANY_TYPE(u16) ANY_TYPE(i16) ANY_TYPE(u32) ANY_TYPE(i32) ANY_TYPE(u64) ANY_TYPE(i64)

#define OF_TWO(name, t, ...) REFERENCE(v_##name, (t, t, t), __VA_ARGS__)
#define OF_THREE(name, t, ...) REFERENCE(v_##name, (t, t, t, t), __VA_ARGS__)
#define EXTREMES(t) \
    OF_THREE(min3_##t, t, least(least(a, b), c), KEEPS_HALF) \
    OF_THREE(max3_##t, t, greatest(greatest(a, b), c), KEEPS_HALF) \
    OF_THREE(med3_##t, t, median(a, b, c), KEEPS_HALF)
#define NARROW(t) \
    EXTREMES(t) \
    OF_THREE(mad_##t, t, a * b + c, KEEPS_HALF) \
    OF_THREE(mad_legacy_##t, t, a * b + c) \
    OF_TWO(pk_add_##t, t##x2, a + b, PACKED) \
    OF_TWO(pk_sub_##t, t##x2, a - b, PACKED) \
    OF_TWO(pk_min_##t, t##x2, least(a, b), PACKED) \
    OF_TWO(pk_max_##t, t##x2, greatest(a, b), PACKED) \
    OF_THREE(pk_mad_##t, t##x2, a * b + c, PACKED) \
    OF_THREE(pk_min3_##t, t##x2, least(least(a, b), c), PACKED) \
    OF_THREE(pk_max3_##t, t##x2, greatest(greatest(a, b), c), PACKED) \
    OF_THREE(pk_add_min_##t, t##x2, rectified(v, least(saturate(t, a + b), c)), PACKED) \
    OF_THREE(pk_add_max_##t, t##x2, rectified(v, greatest(saturate(t, a + b), c)), PACKED)
NARROW(u16)
NARROW(i16)

#define WORD(s, cut) \
    EXTREMES(s##32) \
    OF_TWO(add_##s##32, s##32, a + b) \
    OF_TWO(sub_##s##32, s##32, a - b) \
    OF_TWO(mul_hi_##s##32, s##32, (a * b) >> 32) \
    OF_TWO(mul_##s##32_##s##24, s##32, cut(a, 0, 24) * cut(b, 0, 24)) \
    OF_TWO(mul_hi_##s##32_##s##24, s##32, (cut(a, 0, 24) * cut(b, 0, 24)) >> 32) \
    OF_THREE(mad_##s##32_##s##24, s##32, cut(a, 0, 24) * cut(b, 0, 24) + c) \
    OF_THREE(minmax_##s##32, s##32, greatest(least(a, b), c)) \
    OF_THREE(maxmin_##s##32, s##32, least(greatest(a, b), c)) \
    OF_THREE(add_min_##s##32, s##32, rectified(v, least(saturate(s##32, a + b), c))) \
    OF_THREE(add_max_##s##32, s##32, rectified(v, greatest(saturate(s##32, a + b), c))) \
    REFERENCE(v_mad_##s##32_##s##16, (s##32, s##16, s##16, s##32), a * b + c) \
    REFERENCE(v_bfe_##s##32, (s##32, s##32, u32, u32), cut(a, b % 32, c % 32))
WORD(u, field)
WORD(i, signed_field)

OF_TWO(add_u16, u16, a + b)
OF_TWO(sub_u16, u16, a - b)
OF_TWO(subrev_u16, u16, b - a)
OF_TWO(add_i16, i16, a + b, KEEPS_HALF)
OF_TWO(sub_i16, i16, a - b, KEEPS_HALF)
OF_TWO(subrev_u32, u32, b - a)
OF_TWO(add_nc_u64, u64, a + b)
OF_TWO(sub_nc_u64, u64, a - b)
OF_TWO(mul_lo_u16, u16, a * b)
OF_TWO(mul_lo_u32, u32, a * b)
OF_TWO(mul_u64, i64, a * b)
OF_TWO(pk_mul_lo_u16, u16x2, a * b, PACKED)
OF_THREE(mad_u32, u32, a * b + c)
OF_THREE(add3_u32, u32, a + b + c)
OF_THREE(xad_u32, u32, (a ^ b) + c)
OF_THREE(add_lshl_u32, u32, (a + b) << c % 32)
OF_THREE(lshl_add_u32, u32, (a << b % 32) + c)
OF_THREE(lshl_or_b32, u32, a << b % 32 | c)
/* The manual allows shifts of up to 4. */
REFERENCE(v_lshl_add_u64, (u64, u64, u32, u64), b % 8 > 4 ? unspecified(v) : (a << b % 8) + c)

#define SHIFTS(n, amount) \
    REFERENCE(v_lshlrev_b##n, (u##n, amount, u##n), b << a % (n)) \
    REFERENCE(v_lshrrev_b##n, (u##n, amount, u##n), b >> a % (n)) \
    REFERENCE(v_ashrrev_i##n, (i##n, amount, i##n), b >> a % (n))
SHIFTS(16, u16) SHIFTS(32, u32) SHIFTS(64, u32)
OF_TWO(pk_lshlrev_b16, u16x2, b << a % 16, PACKED)
OF_TWO(pk_lshrrev_b16, u16x2, b >> a % 16, PACKED)
REFERENCE(v_pk_ashrrev_i16, (i16x2, u16x2, i16x2), b >> a % 16, PACKED)

#define BITOP3(n, table) \
    OF_THREE(bitop3_b##n, u##n, truth_table(table, a, b, c), KEEPS_HALF, .modifiers = "bitop3:" #table)
#define LOGIC(n) \
    REFERENCE(v_not_b##n, (u##n, u##n), ~a) \
    OF_TWO(and_b##n, u##n, a & b) OF_TWO(or_b##n, u##n, a | b) OF_TWO(xor_b##n, u##n, a ^ b) \
    BITOP3(n, 0xca) BITOP3(n, 0x35) BITOP3(n, 0x96)
LOGIC(16)
LOGIC(32)
OF_TWO(bitop2_b32, u32, truth_table(0x14, a, b, 0), DUAL, .modifiers = "bitop3:0x14")
OF_TWO(bitop2_b32, u32, truth_table(0x45, a, b, 0), DUAL, .modifiers = "bitop3:0x45")
OF_TWO(xnor_b32, u32, ~(a ^ b))
OF_THREE(and_or_b32, u32, (a & b) | c)
OF_THREE(or3_b32, u32, a | b | c)
OF_THREE(xor3_b32, u32, a ^ b ^ c)
OF_THREE(bfi_b32, u32, (a & b) | (~a & c))
OF_TWO(bfm_b32, u32, (power(a % 32) - 1) << b % 32)
OF_THREE(alignbit_b32, u32, field(a << 32 | b, c % 32, 32))
OF_THREE(alignbyte_b32, u32, field(a << 32 | b, 8 * (c % 4), 32))
OF_THREE(perm_b32, u32, permute_bytes(a << 32 | b, c))

REFERENCE(v_bfrev_b32, (u32, u32), reverse(a, 32))
REFERENCE(v_ffbh_u32,  (i32, u32), find_bit(a, 32, true, 1))
REFERENCE(v_ffbh_i32,  (i32, i32), find_bit(a, 32, true, a >= 0))
REFERENCE(v_ffbl_b32,  (i32, u32), find_bit(a, 32, false, 1))
OF_TWO(bcnt_u32_b32, u32, count_ones(a) + b)
OF_TWO(mbcnt_lo_u32_b32, u32, count_ones(field(a, 0, v->lane)) + b)
OF_TWO(mbcnt_hi_u32_b32, u32, count_ones(field(a << 32, 0, v->lane)) + b)

OF_THREE(sad_u8, u32, differences(a, b, 8, false) + c)
OF_THREE(sad_hi_u8, u32, (differences(a, b, 8, false) << 16) + c)
OF_THREE(sad_u16, u32, differences(a, b, 16, false) + c)
OF_THREE(sad_u32, u32, differences(a, b, 32, false) + c)
OF_THREE(msad_u8, u32, differences(a, b, 8, true) + c)
OF_THREE(lerp_u8, u32, average_bytes(a, b, c))

/* From gfx11 on, LLVM takes the signed ones' names to mean the _iu forms. */
#define DOTS(count, bits, t) \
    REFERENCE(v_dot##count##_u32_u##bits,  (u32, t, t, u32), dot(a, b, bits, 0) + c) \
    REFERENCE(v_dot##count##_i32_i##bits,  (i32, t, t, i32), dot(a, b, bits, 3) + c, .until_generation = 10) \
    REFERENCE(v_dot##count##c_i32_i##bits, (i32, t, t, i32), dot(a, b, bits, 3) + c, ACCUMULATES)
DOTS(2, 16, u16x2) DOTS(4, 8, u32) DOTS(8, 4, u32)
#define MIXED_DOTS(signs, text) \
    REFERENCE(v_dot4_i32_iu8, (i32, u32, u32, i32), dot(a, b, 8, signs) + c, .modifiers = text) \
    REFERENCE(v_dot8_i32_iu4, (i32, u32, u32, i32), dot(a, b, 4, signs) + c, .modifiers = text)
MIXED_DOTS(0, "") MIXED_DOTS(1, "neg_lo:[1,0,0]") MIXED_DOTS(2, "neg_lo:[0,1,0]") MIXED_DOTS(3, "neg_lo:[1,1,0]")
    /* clang-format on */
