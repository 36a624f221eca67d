/* Translated code beside the interpreter, on random programs: the same registers, and the same findings. */
#include <string.h>

#include "../checks/scenario.h"
#include "machine/observer.h"
#include "support/random.h"
#include "support/text.h"

typedef struct ending {
    uint64_t digest; /* of each wave's registers and LDS, in the order in which the waves end */
    unsigned interpreted_valus;
} ending;

static void add_words(ending *seen, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        seen->digest = wc_mix64(seen->digest + words[i]);
}

static void watch(void *context, emu_wave *wave, const emu_op *op) {
    ending *seen = context;
    seen->interpreted_valus += op->instruction->unit == WC_UNIT_VALU;
    if (op->instruction->opcode->form != WC_FORM_END)
        return;
    for (unsigned vgpr = 0; vgpr < 32; vgpr++)
        add_words(seen, wave->v[vgpr], wave->lanes);
    add_words(seen, &wave->s[4], WC_COUNT(wave->s) - 4); /* the first are addresses */
    add_words(seen, (const uint32_t *)wave->group->lds, wave->group->lds_bytes / 4);
}

typedef struct comparison {
    unsigned launches, with_findings, valus, interpreted_valus;
} comparison;

/* Each engine has a kernel of its own, since the checks learn from a kernel's launches. Returns the findings.
 */
static const char *compare(scenario row, const emu_kernel *const kernel[2], unsigned waves,
                           wc_check_set checks, uint64_t seed, comparison *so_far) {
    static const emu_observer observer = {.allows_translation = true, .issue = watch};
    CAPTURE(seed, checks);
    ending endings[2] = {0};
    const char *findings[2];
    for (size_t i = 0; i < 2; i++) {
        row.listener = &(emu_listener){&observer, &endings[i]};
        findings[i] = launch_scenario(
            &row, kernel[i], waves,
            (emu_launch_settings){.checks = checks, .jit = i ? EMU_JIT_ALWAYS : EMU_JIT_OFF, .seed = seed});
    }
    REQUIRE_STR_EQ(findings[1], findings[0]);
    REQUIRE_EQ(endings[1].digest, endings[0].digest);
    so_far->launches++;
    so_far->with_findings += *findings[0] != '\0';
    so_far->valus += endings[0].interpreted_valus;
    so_far->interpreted_valus += endings[1].interpreted_valus;
    return findings[0];
}

static unsigned below(unsigned limit) {
    return (unsigned)(wc_random() % limit);
}

/* V is a VGPR, W a pair of them, S an SGPR, M a lane mask and B the width of one. F and G are for floats,
 * which keep to registers of their own, or most steps would make a NaN and be interpreted. */
static const char *const shapes[] = {
    "v_xor_b32 V, V, V",
    "v_mul_lo_u32 V, V, S",
    "v_lshl_add_u32 V, V, 3, S",
    "v_bfe_i32 V, V, 3, 9",
    "v_lshlrev_b64 W, V, W",
    "v_mad_u64_u32 W, M, V, V, W",
    "v_mad_i64_i32 W, M, V, S, W",
    "v_add_co_u32 V, M, V, V",
    "v_mbcnt_lo_u32_b32 V, S, V",
    "v_pk_add_u16 V, V, V op_sel:[1,0] op_sel_hi:[0,1]",
    "v_pk_sub_i16 V, V, V clamp",
    "v_xor_b32_sdwa V, V, sext(V) dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1 src1_sel:BYTE_2",
    "v_or_b32_sdwa V, V, V dst_sel:WORD_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_0 src1_sel:DWORD",
    "v_cmp_lt_u32 M, V, V",
    "v_cmp_ge_i32 M, V, S",
    "v_cmp_nlt_f32 M, F, |F|",
    "v_cndmask_b32 V, V, V, M",
    "v_cndmask_b32 V, V, 7, M",
    "v_mov_b32 V, S",
    "v_mov_b32_dpp V, V row_shr:1",
    "v_readfirstlane_b32 S, V",
    "s_add_u32 S, S, S",
    "s_addc_u32 S, S, 5",
    "s_cselect_b32 S, S, S",
    "s_cmp_lt_i32 S, S",
    "s_xor_bB M, M, M",
    "s_bcnt1_i32_bB S, M",
    "s_mov_b32 S, 0x1234567",
    "s_and_saveexec_bB M, M",
    "s_or_bB X, X, M",
    "s_mov_bB X, -1",
    "s_mov_bB X, -1",
    "v_add_f32 F, F, -F",
    "v_mul_f32_e64 F, |F|, 0.5 mul:2",
    "v_fma_f32 F, F, -0.5, F clamp",
    "v_max_f32 F, F, F",
    "v_and_b32 F, 0x807fffff, V",
    "v_and_b32 F, 0xbbffbbff, V",
    "v_cvt_f64_f32 G, F",
    "v_add_f64 G, G, -|G| div:2",
    "v_cvt_f32_f64 F, G",
    "v_pk_mul_f16 F, F, 0.5 neg_hi:[1,0]",
    "v_cvt_i32_f32 V, F",
    "v_fma_mix_f32 F, F, 0.5, F op_sel:[1,0,0] op_sel_hi:[1,0,0]",
    "v_min_f16 F, F, -F",
    "s_cbranch_scc1 0",
};

static void append_instruction(wc_text *body, const char *shape, unsigned lanes) {
    for (; *shape; shape++) {
        const unsigned one = below(8), pair = one & ~1U;
        if (*shape == 'V' || *shape == 'F')
            wc_text_printf(body, "v%u", one + (*shape == 'V' ? 8 : 16));
        else if (*shape == 'W' || *shape == 'G')
            wc_text_printf(body, "v[%u:%u]", pair + (*shape == 'W' ? 8 : 24),
                           pair + (*shape == 'W' ? 9 : 25));
        else if (*shape == 'S' || (*shape == 'M' && lanes == 32))
            wc_text_printf(body, "s%u", one + 8);
        else if (*shape == 'M')
            wc_text_printf(body, "s[%u:%u]", pair + 8, pair + 9);
        else if (*shape == 'X')
            wc_text_printf(body, lanes == 32 ? "exec_lo" : "exec");
        else if (*shape == 'B')
            wc_text_printf(body, "%u", lanes);
        else
            wc_text_printf(body, "%c", *shape);
        /* What follows the operands is no placeholder. */
        if (wc_starts_with(shape + 1, " dst_sel")) {
            wc_text_printf(body, "%s", shape + 1);
            break;
        }
    }
    wc_text_printf(body, ";");
}

#define FLUSHING ".amdhsa_float_denorm_mode_32 0;.amdhsa_float_denorm_mode_16_64 0;.amdhsa_ieee_mode 0"

static const scenario machines[] = {
    {"wave64", .arch = "gfx90a", .wave_size = 64, .descriptor = ".amdhsa_float_denorm_mode_32 3"},
    {"wave64_flushing", .arch = "gfx1030", .wave_size = 64, .descriptor = FLUSHING},
    {"wave32_flushing", .arch = "gfx1030", .wave_size = 32, .descriptor = FLUSHING ";.amdhsa_dx10_clamp 0"},
};

/* Some integers are left unset. One float in the upper lanes of the second wave is a NaN. */
TEST_CASE_TABLE("same_answers.alu", "", machines) {
    wc_text body = {0};
    for (unsigned i = 0; i < 8; i++) {
        wc_text_printf(&body, "v_mul_lo_u32 v%u, v0, v%u;v_xor_b32 v%u, 0x%x, v%u;", 8 + i, i < 7 ? 1 : 15,
                       8 + i, below(UINT32_MAX), 8 + i);
        wc_text_printf(&body,
                       "v_and_b32 v%u, 0xbbffbbff, v%u;v_and_b32 v%u, 0xbfffffff, v%u;s_mov_b32 s%u, 0x%x;",
                       16 + i, 8 + i, 24 + i, 8 + i, 8 + i, below(UINT32_MAX));
    }
    wc_text_printf(
        &body, "v_cmp_eq_u32 vcc%s, %u, v0;s_nop 4;v_cndmask_b32 v16, v16, -1, vcc%s;s_mov_b32 s5, 3;1:;",
        row->wave_size == 32 ? "_lo" : "", 2 * row->wave_size - 1, row->wave_size == 32 ? "_lo" : "");
    for (unsigned i = 0; i < 400; i++)
        append_instruction(&body, shapes[below(WC_COUNT(shapes))], row->wave_size);
    wc_text_printf(&body, "s_sub_u32 s5, s5, 1;s_cbranch_scc0 1b");
    scenario program = *row;
    program.body = wc_sprintf("%s", wc_text_string(&body));
    wc_text_free(&body);
    const emu_kernel *const kernel[] = {scenario_kernel(&program), scenario_kernel(&program)};
    comparison unchecked = {0}, checked = {0};
    for (uint64_t seed = 0; seed < 20; seed++) {
        compare(program, kernel, 2, WC_CHECK_SET_NONE, seed, &unchecked);
        compare(program, kernel, 2, WC_CHECK_SET_DEFAULT, seed, &checked);
    }
    CHECK_LT(unchecked.interpreted_valus, unchecked.valus / 2);
    CHECK_LT(checked.interpreted_valus, checked.valus);
}

static const struct access_form {
    const char *text;
    unsigned bytes;
} forms[] = {
    {"s_waitcnt lgkmcnt(0);s_barrier", 0},
    {"s_barrier", 0},
    {"ds_write_b8 v4, v8", 1},
    {"ds_write_b16 v4, v8", 2},
    {"ds_write_b16_d16_hi v4, v8 offset:2", 4},
    {"ds_write_b32 v4, v8", 4},
    {"ds_write_b32 v4, v8;ds_write_b32 v4, v9", 4},
    {"ds_write2_b32 v4, v8, v9 offset1:1", 8},
    {"ds_write_b64 v4, v[8:9]", 8},
    {"ds_write_b128 v4, v[8:11]", 16},
    {"ds_add_u32 v4, v8", 4},
    {"ds_read_u8 v12, v4", 1},
    {"ds_read_u16 v12, v4 offset:2", 4},
    {"ds_read_b32 v12, v4", 4},
    {"ds_read2_b32 v[12:13], v4 offset1:1;ds_read_b32 v14, v4 offset:4", 8},
    {"ds_read_b128 v[12:15], v4", 16},
};

enum { WAVES = 4, MOVES = 12, CELL = 16 };

/* Each lane uses the address base + lane * scramble % 32 * stride, and stores values[0] and values[1] by
 * turns. */
typedef struct move {
    uint32_t form, base, stride, values[2], exec, scramble, unused;
} move;

/* The moves come from memory, so that one compiled kernel serves every program. Those of a wave are loaded
 * first, a field to each VGPR, as a scalar load would have to wait for LDS too. */
static const char *program_of_moves(void) {
    wc_text body = {0};
    wc_text_printf(
        &body,
        "s_mul_i32 s5, s4, %zu;v_lshrrev_b32 v2, 2, v2;v_min_u32 v3, %d, v2;v_mad_u32_u24 v3, v3, %zu, s5;"
        "global_load_dwordx4 v[20:23], v3, s[2:3];global_load_dwordx3 v[24:26], v3, s[2:3] offset:16;"
        "s_waitcnt vmcnt(0);s_mov_b32 s5, 0;1:;s_mov_b32 exec_lo, -1;",
        MOVES * sizeof(move), MOVES - 1, sizeof(move));
    for (unsigned field = 0; field < 7; field++)
        wc_text_printf(&body, "v_readlane_b32 s%u, v%u, s5;", 8 + field, 20 + field);
    wc_text_printf(&body,
                   "v_mul_lo_u32 v4, v2, s14;v_and_b32 v4, 31, v4;"
                   "v_mul_lo_u32 v4, v4, s10;v_add_nc_u32 v4, s9, v4;v_mov_b32 v8, s11;v_mov_b32 v9, s12;"
                   "v_mov_b32 v10, s11;v_mov_b32 v11, s12;s_mov_b32 exec_lo, s13;");
    for (unsigned i = 0; i < WC_COUNT(forms); i++)
        wc_text_printf(&body, "s_cmp_eq_u32 s8, %u;s_cbranch_scc0 2f;%s;2:;", i, forms[i].text);
    wc_text_printf(&body, "s_add_u32 s5, s5, 1;s_cmp_lt_u32 s5, %d;s_cbranch_scc1 1b", MOVES);
    const char *text = wc_sprintf("%s", wc_text_string(&body));
    wc_text_free(&body);
    return text;
}

/* The waves' places interleave. Now and then a wave takes another's, and as a rule all write one value. */
static void draw_moves(move moves[WAVES][MOVES]) {
    const unsigned width = 2U << below(4), straying = 2 + below(30), varying = 2 + below(20),
                   favourite = below(WC_COUNT(forms));
    for (unsigned i = 0; i < MOVES; i++) {
        const unsigned barrier = below(5) ? UINT32_MAX : below(8) == 0;
        for (unsigned wave = 0; wave < WAVES; wave++) {
            unsigned form = barrier == UINT32_MAX && favourite >= 2 && below(2) ? favourite : barrier;
            while (form == UINT32_MAX || (barrier == UINT32_MAX && (form < 2 || forms[form].bytes > width)))
                form = below(WC_COUNT(forms));
            const unsigned owner = below(straying) ? wave : below(WAVES),
                           spare = width - WC_MIN(width, forms[form].bytes);
            const bool is_dense = below(2) && width < CELL;
            moves[wave][i] =
                (move){.form = form,
                       .base = is_dense ? 2048 + owner * 32 * width
                                        : owner * width + (spare & below(CELL) & -forms[form].bytes),
                       .stride = below(12) == 0 ? 0
                                 : is_dense     ? width
                                                : WAVES * width,
                       .values = {below(varying) ? 7 : 1U << 8 * below(4), below(varying) ? 7 : 9},
                       .exec = below(3) ? UINT32_MAX : below(UINT32_MAX),
                       .scramble = below(2)   ? 1
                                   : below(8) ? 1 + 2 * below(16)
                                              : below(32)};
        }
    }
}

TEST_CASE("same_answers.lds") {
    move *moves = wc_alloc(4096, 1);
    const scenario row = {"moves", .arch = "gfx1030", program_of_moves(), .workgroups = 1, .contents = moves};
    const emu_kernel *const kernel[] = {scenario_kernel(&row), scenario_kernel(&row)};
    comparison all = {0};
    for (uint64_t seed = 0; seed < 1500; seed++) {
        draw_moves((move(*)[MOVES])moves);
        compare(row, kernel, WAVES, WC_CHECK_SET_DEFAULT, seed, &all);
    }
    CHECK_GT(all.with_findings, all.launches / 10);
    CHECK_LT(all.with_findings, all.launches - all.launches / 10);
    CHECK_LT(all.interpreted_valus, all.valus * 3 / 4);
}

/* Wave 0 writes 1 and then 2, and wave 1 writes 2 there. */
#define TWO_WRITERS(first, second)                                                                          \
    "v_mov_b32 v8, 1;v_mov_b32 v9, 2;s_cmp_eq_u32 s4, 0;s_cbranch_scc0 1f;" first ";s_branch 2f;1:;" second \
    ";2:"

#define STORE_V9 ";global_store_dword v1, v9, s[2:3]"

/* Each product follows some change to the registers of an operand that an earlier one has read. */
#define PRODUCT(a, b) ";s_nop 15;v_mfma_f32_16x16x16_f16 v[12:15], v[" a "], v[" b "], v[12:15];s_nop 15;"
#define CHANGING_FACTORS                                                                                                                                            \
    "v_cvt_f16_u16 v4, v0;v_cvt_f16_u16 v5, v1;v_mov_b32 v6, v5;v_mov_b32 v7, v4;ds_write_b32 v2, v5;"                                                              \
    "v_mov_b64 v[12:13], 0;v_mov_b64 v[14:15], 0" PRODUCT("4:5", "6:7") "v_mov_b32 v5, v7" PRODUCT("4:5", "6:7") "ds_read_b32 v7, v2;s_waitcnt lgkmcnt(0)" PRODUCT( \
        "6:7",                                                                                                                                                      \
        "6:7") "v_swap_b32 v4, v7" PRODUCT("4:5",                                                                                                                   \
                                           "6:7") "v_mfma_f32_16x16x16_bf16 v[16:19], v[4:5], v[6:7], "                                                             \
                                                  "v[12:15];s_nop 15;"                                                                                              \
                                                  "s_mov_b32 s5, 2;s_set_gpr_idx_on s5, "                                                                           \
                                                  "gpr_idx(DST);v_mov_b32 v3, v6;s_set_gpr_idx_off" PRODUCT(                                                        \
                                                      "4:5", "6:7")

/* What random programs seldom do. The findings of some seed must hold what a row mentions. */
static const scenario corners[] = {
    {"barrier_publishes_one_of_two_writes", .arch = "gfx1030",
     TWO_WRITERS("ds_write_b32 v2, v8;s_waitcnt lgkmcnt(0);ds_write_b32 v2, v9;s_barrier",
                 "s_barrier;ds_write_b32 v2, v9"),
     .mentions = {"still in flight"}},
    {"one_writer_has_passed_the_barrier", .arch = "gfx1201",
     TWO_WRITERS(
         "ds_store_b32 v2, v8;ds_store_b32 v2, v9;s_wait_dscnt 0;s_barrier_signal -1;s_barrier_wait -1",
         "s_barrier_signal -1;s_sleep 1;s_branch 3f;3:;s_sleep 1;s_branch 4f;4:;ds_store_b32 v2, v9;"
         "s_barrier_wait -1"),
     .mentions = {"no barrier orders"}},
    {"a_published_write_is_replaced", .arch = "gfx1201",
     TWO_WRITERS("ds_store_b32 v2, v8;s_wait_dscnt 0;s_barrier_signal -1;s_barrier_wait -1;"
                 "ds_store_b32 v2, v9;ds_store_b32 v2, v9",
                 "s_barrier_signal -1;s_sleep 1;s_sleep 1;s_sleep 1;s_barrier_wait -1;ds_store_b32 v2, v9"),
     .mentions = {""}},
    /* In the second workgroup alone, since a rehearsal of the first would find it for both engines. */
    {"a_flag_orders_two_writes", .arch = "gfx1030",
     "v_mov_b32 v10, 1;global_atomic_add v11, v1, v10, s[2:3] glc;s_waitcnt vmcnt(0);v_and_b32 v11, 1, v11;"
     "v_cmp_eq_u32 vcc_lo, 0, v11;s_cbranch_vccnz 2f;"
     "v_mov_b32 v10, 0;ds_write_b32 v10, v10 offset:2048;s_waitcnt lgkmcnt(0);s_barrier;" TWO_WRITERS(
         "ds_write_b32 v2, v8;ds_write_b32 v10, v8 offset:2048;s_sleep 1;s_sleep 1;s_sleep 1;ds_read_b32 "
         "v13, v2",
         "3:;s_sleep 1;ds_read_b32 v11, v10 offset:2048;s_waitcnt lgkmcnt(0);v_cmp_eq_u32 vcc_lo, 0, v11;"
         "s_cbranch_vccnz 3b;ds_write_b32 v2, v8"),
     .mentions = {"no barrier orders"}, .workgroups = 2, .contents = (const uint32_t[1024]){0}},
    {"factors_change", .arch = "gfx942", CHANGING_FACTORS, .mentions = {""}},
    {"hazard_spans_two_stretches", .arch = "gfx90a",
     "v_cmp_eq_u32 vcc, v0, v1;s_branch 1f;1:;v_div_fmas_f32 v4, v0, v0, v0", .mentions = {"s_nop"}},
    {"half_stays_unset", .arch = "gfx1030", "v_add_f16 v8, v0, v0;v_mul_lo_u32 v9, v8, v8" STORE_V9,
     .mentions = {"v9 is stored"}},
    {"mask_is_unset", .arch = "gfx1030", "v_cndmask_b32 v9, v0, v1, s20" STORE_V9,
     .mentions = {"v9 is stored"}},
    {"mode_changes", .arch = "gfx1030",
     "s_denorm_mode 15;v_add_f32 v8, v0, v0;s_denorm_mode 0;v_add_f32 v9, v0, v0", .mentions = {""}},
    {"replays_begin", .arch = "gfx1250",
     "s_mov_b32 s5, 2;1:;v_mov_b32 v4, v1;global_load_b32 v5, v4, s[2:3];v_mov_b32 v4, 0;s_wait_loadcnt 0;"
     "s_setreg_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), s5;s_sub_co_u32 s5, s5, 1;s_cbranch_scc0 1b",
     .mentions = {"replayed"}, .contents = (const uint32_t[1024]){0}},
};

TEST_CASE_TABLE("same_answers.corners", "", corners) {
    scenario program = *row;
    program.workgroups = WC_MAX(row->workgroups, 1U);
    const emu_kernel *const kernel[] = {scenario_kernel(row), scenario_kernel(row)};
    const char *findings = "";
    for (uint64_t seed = 0; seed < 8; seed++)
        findings = wc_sprintf("%s%s", findings,
                              compare(program, kernel, 2, WC_CHECK_SET_DEFAULT, seed, &(comparison){0}));
    CHECK_CONTAINS(findings, row->mentions[0]);
}

/* The waves count in one word with no atomic, over several slices, so the sums tell where each slice ended.
 */
TEST_CASE("same_answers.schedule") {
    const scenario row = {
        "counting", .arch = "gfx1030",
        "v_mov_b32 v4, 0;v_mov_b32 v6, 0;s_movk_i32 s5, 3000;1:;ds_read_b32 v5, v4;s_waitcnt lgkmcnt(0);"
        "v_mad_u32_u24 v6, v6, 3, v5;v_add_nc_u32 v5, 1, v5;ds_write_b32 v4, v5;s_bitcmp1_b32 s5, s4;"
        "s_cbranch_scc1 2f;s_branch 2f;2:;s_sub_u32 s5, s5, 1;s_cbranch_scc0 1b"};
    const emu_kernel *const kernel[] = {scenario_kernel(&row), scenario_kernel(&row)};
    comparison all = {0};
    for (uint64_t seed = 0; seed < 8; seed++)
        compare(row, kernel, WAVES, WC_CHECK_SET_NONE, seed, &all);
    CHECK_LT(all.interpreted_valus, all.valus / 100);
}
