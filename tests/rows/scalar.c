/* References for the SALU's integer rows. Its float rows are beside the VALU's. */
#include "alu.h"

/* `width` bits for each group of `group` that has any set. */
static wide spread_groups(wide value, int group, int width) {
    wide spread = 0;
    for (int i = 0; i * group < 64; i++)
        spread |= field(value, i * group, group) ? (power(width) - 1) << (i * width) : 0;
    return spread;
}

static wide magnitude(wide value) {
    return value < 0 ? -value : value;
}

/* clang-format off */
#define SAVEEXEC(name, n, value) \
    REFERENCE(s_##name##_saveexec_b##n, (u##n, u##n, u##n), value, NONZERO, .exec = EXEC_SAVED, .operands = "D, A")
#define WREXEC(name, n, value) \
    REFERENCE(s_##name##_wrexec_b##n, (u##n, u##n, u##n), value, NONZERO, .exec = EXEC_COPIED, .operands = "D, A")
#define LOGIC(name, n, value) REFERENCE(s_##name##_b##n, (u##n, u##n, u##n), value, NONZERO) SAVEEXEC(name, n, value)

#define BY_WIDTH(n) \
    LOGIC(and, n, a & b)     LOGIC(or, n, a | b)     LOGIC(xor, n, a ^ b) \
    LOGIC(nand, n, ~(a & b)) LOGIC(nor, n, ~(a | b)) LOGIC(xnor, n, ~(a ^ b)) \
    LOGIC(andn2, n, a & ~b)  LOGIC(orn2, n, a | ~b) \
    SAVEEXEC(andn1, n, ~a & b) SAVEEXEC(orn1, n, ~a | b) WREXEC(andn1, n, ~a & b) WREXEC(andn2, n, a & ~b) \
    REFERENCE(s_mov_b##n,       (u##n, u##n), a) \
    REFERENCE(s_cmov_b##n,      (u##n, u##n, u##n), v->carry ? a : b, ACCUMULATES) \
    REFERENCE(s_cselect_b##n,   (u##n, u##n, u##n), v->carry ? a : b) \
    REFERENCE(s_not_b##n,       (u##n, u##n), ~a, NONZERO) \
    REFERENCE(s_lshl_b##n,      (u##n, u##n, u32), a << b % (n), NONZERO) \
    REFERENCE(s_lshr_b##n,      (u##n, u##n, u32), a >> b % (n), NONZERO) \
    REFERENCE(s_ashr_i##n,      (i##n, i##n, u32), a >> b % (n), NONZERO) \
    REFERENCE(s_bfe_u##n,       (u##n, u##n, u16x2), field(a, b % (n), field(b, 16, 7)), NONZERO) \
    REFERENCE(s_bfe_i##n,       (i##n, i##n, u16x2), signed_field(a, b % (n), field(b, 16, 7)), NONZERO) \
    REFERENCE(s_bfm_b##n,       (u##n, u32, u32), (power(a % (n)) - 1) << b % (n)) \
    REFERENCE(s_bcnt0_i32_b##n, (i32, u##n), (n) - count_ones(a), NONZERO) \
    REFERENCE(s_bcnt1_i32_b##n, (i32, u##n), count_ones(a), NONZERO) \
    REFERENCE(s_wqm_b##n,       (u##n, u##n), spread_groups(a, 4, 4), NONZERO) \
    REFERENCE(s_quadmask_b##n,  (u##n, u##n), spread_groups(a, 4, 1), NONZERO) \
    REFERENCE(s_bitset0_b##n,   (u##n, u32, u##n), b & ~power(a % (n)), ACCUMULATES) \
    REFERENCE(s_bitset1_b##n,   (u##n, u32, u##n), b | power(a % (n)), ACCUMULATES) \
    REFERENCE(s_ff0_i32_b##n,   (i32, u##n), find_bit(a, n, false, 0)) \
    REFERENCE(s_ff1_i32_b##n,   (i32, u##n), find_bit(a, n, false, 1)) \
    REFERENCE(s_flbit_i32_b##n, (i32, u##n), find_bit(a, n, true, 1)) \
    REFERENCE(s_brev_b##n,      (u##n, u##n), reverse(a, n)) \
    REFERENCE(s_bitcmp0_b##n,   (none, u##n, u32), !field(a, b % (n), 1)) \
    REFERENCE(s_bitcmp1_b##n,   (none, u##n, u32), field(a, b % (n), 1))
BY_WIDTH(32)
BY_WIDTH(64)

REFERENCE(s_movk_i32,  (i32, i16), a, .operands = "D, #A")
REFERENCE(s_cmovk_i32, (i32, i16, i32), v->carry ? a : b, ACCUMULATES, .operands = "D, #A")
REFERENCE(s_addk_i32,  (i32, i16, i32), a + b, OVERFLOW, ACCUMULATES, .operands = "D, #A")
REFERENCE(s_mulk_i32,  (i32, i16, i32), a * b, ACCUMULATES, .operands = "D, #A")

#define BY_SIGN(t, t16) \
    REFERENCE(s_add_##t,    (t, t, t), a + b, OVERFLOW) \
    REFERENCE(s_sub_##t,    (t, t, t), a - b, OVERFLOW) \
    REFERENCE(s_mul_hi_##t, (t, t, t), (a * b) >> 32) \
    REFERENCE(s_min_##t,    (t, t, t), (v->flag = a < b) ? a : b, SETS_FLAG) \
    REFERENCE(s_max_##t,    (t, t, t), (v->flag = a >= b) ? a : b, SETS_FLAG) \
    COMPARE(eq, t, t16, a == b) COMPARE(lg, t, t16, a != b) COMPARE(lt, t, t16, a < b) \
    COMPARE(le, t, t16, a <= b) COMPARE(gt, t, t16, a > b)  COMPARE(ge, t, t16, a >= b)
#define COMPARE(name, t, t16, value) \
    REFERENCE(s_cmp_##name##_##t,  (none, t, t), value) \
    REFERENCE(s_cmpk_##name##_##t, (none, t, t16), value, .operands = "A, #B")
BY_SIGN(u32, u16)
BY_SIGN(i32, i16)
REFERENCE(s_cmp_eq_u64, (none, u64, u64), a == b)
REFERENCE(s_cmp_lg_u64, (none, u64, u64), a != b)

REFERENCE(s_addc_u32,      (u32, u32, u32), a + b + v->carry, OVERFLOW)
REFERENCE(s_subb_u32,      (u32, u32, u32), a - b - v->carry, OVERFLOW)
REFERENCE(s_add_nc_u64,    (u64, u64, u64), a + b)
REFERENCE(s_sub_nc_u64,    (u64, u64, u64), a - b)
REFERENCE(s_mul_i32,       (i32, i32, i32), a * b)
REFERENCE(s_mul_u64,       (u64, i64, i64), a * b)
REFERENCE(s_abs_i32,       (i32, i32), magnitude(a), NONZERO)
REFERENCE(s_absdiff_i32,   (i32, i32, i32), magnitude(signed_field(a - b, 0, 32)), NONZERO)
REFERENCE(s_lshl1_add_u32, (u32, u32, u32), 2 * a + b, OVERFLOW)
REFERENCE(s_lshl2_add_u32, (u32, u32, u32), 4 * a + b, OVERFLOW)
REFERENCE(s_lshl3_add_u32, (u32, u32, u32), 8 * a + b, OVERFLOW)
REFERENCE(s_lshl4_add_u32, (u32, u32, u32), 16 * a + b, OVERFLOW)

REFERENCE(s_flbit_i32,            (i32, i32), find_bit(a, 32, true, a >= 0))
REFERENCE(s_flbit_i32_i64,        (i32, i64), find_bit(a, 64, true, a >= 0))
REFERENCE(s_bitreplicate_b64_b32, (u64, u32), spread_groups(a, 1, 2))
REFERENCE(s_sext_i32_i8,          (i32, u32), signed_field(a, 0, 8))
REFERENCE(s_sext_i32_i16,         (i32, u32), signed_field(a, 0, 16))
REFERENCE(s_pack_ll_b32_b16,      (u32, u32, u32), field(a, 0, 16) | field(b, 0, 16) << 16)
REFERENCE(s_pack_lh_b32_b16,      (u32, u32, u32), field(a, 0, 16) | field(b, 16, 16) << 16)
REFERENCE(s_pack_hl_b32_b16,      (u32, u32, u32), field(a, 16, 16) | field(b, 0, 16) << 16)
REFERENCE(s_pack_hh_b32_b16,      (u32, u32, u32), field(a, 16, 16) | field(b, 16, 16) << 16)
/* clang-format on */
