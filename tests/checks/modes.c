/* What each bit of MODE and of the kernel descriptor does. The values are from AMDGPUUsage's descriptor
 * tables, the pseudocode and the indexing table of AMD's manuals, and LLVM's SIFoldOperands.cpp. */
#include <string.h>

#include "emulator/launch.h"
#include "scenario.h"
#include "support/text.h"

/* The body leaves its result in v3. */
typedef struct example {
    const char *name, *needs, *arch, *descriptor, *body;
    uint32_t expected;
} example;

#define NOT_IEEE ".amdhsa_ieee_mode 0;"
#define KEEPS_F32 ".amdhsa_float_denorm_mode_32 3;"
#define FLUSHES_F32 ".amdhsa_float_denorm_mode_32 0;"
#define FLUSHES_F16 ".amdhsa_float_denorm_mode_16_64 0;"
#define TIMES_FOUR "v_mov_b32 v4, 2.0;v_add_f32_e64 v3, v4, -0.5 mul:4"
#define CLAMP_NAN "v_mov_b32 v4, 0x7fc00000;v_add_f32_e64 v3, v4, v4 clamp"
#define MIN_OF_SIGNALLING "v_mov_b32 v4, 0x7f800001;v_min_f32 v3, 1.0, v4"
#define SATURATES ".amdhsa_fp16_overflow 1;"
#define OF(a, b, text) "v_mov_b32 v3, 0;v_mov_b32 v4, " #a ";v_mov_b32 v5, " #b ";" text
#define INFINITY_AND_1000(text) OF(0xff800000, 0x447a0000, text)
#define READ_MODE "s_getreg_b32 s6, hwreg(1);v_mov_b32 v3, s6"
#define INDEXED(operands, text)                                                                    \
    "v_mov_b32 v10, 1.0;v_mov_b32 v11, 2.0;v_mov_b32 v12, 4.0;v_mov_b32 v13, 0.5;s_mov_b32 s6, 1;" \
    "s_set_gpr_idx_on s6, gpr_idx(" operands ");" text ";s_set_gpr_idx_off;s_nop 3;"
#define ADD_DENORMALS_IN_LDS \
    "v_mov_b32 v4, 1;ds_write_b32 v2, v4;ds_add_f32 v2, v4;ds_read_b32 v3, v2;s_waitcnt lgkmcnt(0)"
/* Four products of 2^-149 and 2^127 make 2^-20. */
#define MULTIPLY_DENORMALS                                                                              \
    "v_mov_b32 v4, 1;v_mov_b32 v5, 0x7f000000;s_nop 1;v_mfma_f32_16x16x4_f32 v[8:11], v4, v5, 0;s_nop " \
    "15;v_mov_b32 v3, v8"

/* clang-format off */
static const example examples[] = {
    {"omod.under_ieee", NULL, "gfx942", FLUSHES_F32, TIMES_FOUR, 0x3fc00000},
    {"omod.keeping_denormals", NULL, "gfx1100", NOT_IEEE KEEPS_F32, TIMES_FOUR, 0x3fc00000},
    {"omod.acts", NULL, "gfx1030", NOT_IEEE FLUSHES_F32, TIMES_FOUR, 0x40c00000},
    {"omod.after_setreg", NULL, "gfx942", FLUSHES_F32, "s_setreg_imm32_b32 hwreg(1, 9, 1), 0;" TIMES_FOUR, 0x40c00000},
    {"omod.always_on_gfx12", NULL, "gfx1201", KEEPS_F32, TIMES_FOUR, 0x40c00000},
    {"omod.loses_the_sign_of_zero", NULL, "gfx1030", NOT_IEEE, "v_mov_b32 v4, 0;v_mul_f32_e64 v3, v4, -1.0 mul:2", 0},
    {"clamp.dx10", NULL, "gfx942", "", CLAMP_NAN, 0},
    {"clamp.passes_nan", NULL, "gfx942", ".amdhsa_dx10_clamp 0", CLAMP_NAN, 0x7fc00000},
    {"clamp.on_gfx12", NULL, "gfx1201", "", CLAMP_NAN, 0},
    {"min.quiets_under_ieee", NULL, "gfx942", "", MIN_OF_SIGNALLING, 0x7fc00001},
    {"min.without_ieee", NULL, "gfx942", NOT_IEEE, MIN_OF_SIGNALLING, 0x3f800000},
    {"min.on_gfx12", NULL, "gfx1201", "", MIN_OF_SIGNALLING, 0x3f800000},
    {"clamp.each_half_of_a_pair", NULL, "gfx942", "", OF(2.0, -0.5, "v_cvt_pkrtz_f16_f32 v3, v4, v5 clamp"), 0x3c00},
    {"overflow.to_infinity", NULL, "gfx942", "", OF(0x7bfffbff, 0, "v_pk_add_f16 v3, v4, v4"), 0x7c00fc00},
    {"overflow.saturates", NULL, "gfx942", SATURATES, OF(0x7bfffbff, 0, "v_pk_add_f16 v3, v4, v4"), 0x7bfffbff},
    {"overflow.keeps_a_true_infinity", NULL, "gfx1030", SATURATES, OF(0x7c00fbff, 0, "v_pk_add_f16 v3, v4, v4"), 0x7c00fbff},
    {"overflow.after_setreg", NULL, "gfx942", "", OF(0x7f000000, 0, "s_setreg_imm32_b32 hwreg(1, 23, 1), 1;v_cvt_f16_f32 v3, v4"), 0x7bff},
    {"overflow.of_an_integer", NULL, "gfx942", SATURATES, OF(0xffff, 0, "v_cvt_f16_u16 v3, v4"), 0x7bff},
    {"overflow.not_of_f32", NULL, "gfx942", SATURATES, OF(0x7f000000, 0, "v_add_f32 v3, v4, v4"), 0x7f800000},
    {"overflow.pair_of_bf16", NULL, "gfx950", SATURATES, OF(0x7f800000, 0xff7fffff, "v_cvt_pk_bf16_f32 v3, v4, v5"), 0xff7f7f80},
    {"overflow.bf8_infinity_is_true", NULL, "gfx1250", SATURATES, OF(0x7cfc, 0, "v_cvt_pk_f16_bf8 v3, v4"), 0x7c00fc00},
    {"overflow.fp8_to_nan", NULL, "gfx950", "", INFINITY_AND_1000("v_cvt_pk_fp8_f32 v3, v4, v5"), 0x7fff},
    {"overflow.fp8", NULL, "gfx950", SATURATES, INFINITY_AND_1000("v_cvt_pk_fp8_f32 v3, v4, v5"), 0x7efe},
    {"overflow.fp8_fnuz", NULL, "gfx942", SATURATES, INFINITY_AND_1000("v_cvt_pk_fp8_f32 v3, v4, v5"), 0x7fff},
    {"overflow.fp8_on_gfx1201", NULL, "gfx1201", SATURATES, INFINITY_AND_1000("v_cvt_pk_fp8_f32 v3, v4, v5"), 0x7eff},
    {"overflow.scaled_fp8", NULL, "gfx950", SATURATES, INFINITY_AND_1000("v_cvt_scalef32_pk_fp8_f32 v3, v4, v5, 2.0"), 0x7efe},
    {"overflow.scaled_f16", NULL, "gfx950", SATURATES, OF(0x7c7b, 0, "v_cvt_scalef32_pk_f16_bf8 v3, v4, 2.0"), 0x7c007bff},
    {"rounding.from_the_descriptor", NULL, "gfx942", ".amdhsa_float_round_mode_32 1", OF(1.0, 0x30000000, "v_add_f32 v3, v4, v5"), 0x3f800001},
    {"rounding.by_type", NULL, "gfx942", ".amdhsa_float_round_mode_16_64 1", OF(1.0, 0x30000000, "v_add_f32 v3, v4, v5"), 0x3f800000},
    {"rounding.s_round_mode", NULL, "gfx1030", "", OF(0x3f801fff, 0, "s_round_mode 12;v_cvt_f16_f32 v3, v4"), 0x3c00},
    {"rounding.ends_with_its_instruction", NULL, "gfx942", ".amdhsa_float_round_mode_32 1",
     OF(1.0, 0x30000000, "v_add_f32 v3, v4, v5;v_rndne_f32 v3, v3"), 0x3f800000},
    {"denormal.scaled_source_kept", NULL, "gfx950", KEEPS_F32, OF(0x400000, 0, "v_cvt_scalef32_pk_fp8_f32 v3, v4, 0, v5"), 0x38},
    {"denormal.scaled_source_flushed", NULL, "gfx950", FLUSHES_F32, OF(0x400000, 0, "v_cvt_scalef32_pk_fp8_f32 v3, v4, 0, v5"), 0},
    {"read.from_the_descriptor", NULL, "gfx942", KEEPS_F32, READ_MODE, 0x3f0},
    {"read.on_gfx12", NULL, "gfx1201", FLUSHES_F32, READ_MODE, 0xc0},
    {"read.inert_bit", NULL, "gfx1201", FLUSHES_F32, "s_setreg_imm32_b32 hwreg(1, 24, 1), 1;" READ_MODE, 0x10000c0},
    {"denormal.class_sees_it", NULL, "gfx942", FLUSHES_F32,
     "v_mov_b32 v4, 1;v_mov_b32 v5, 0x80;v_cmp_class_f32 vcc, v4, v5;s_nop 1;v_cndmask_b32 v3, 0, 1, vcc", 1},
    {"denormal.packed_result_kept", NULL, "gfx942", "", "v_mov_b32 v4, 0x33800000;v_cvt_pkrtz_f16_f32 v3, v4, 1.0", 0x3c000001},
    {"denormal.packed_result_flushed", NULL, "gfx942", FLUSHES_F16, "v_mov_b32 v4, 0x33800000;v_cvt_pkrtz_f16_f32 v3, v4, 1.0", 0x3c000000},
    {"denormal.lds_atomic_kept", NULL, "gfx942", KEEPS_F32, ADD_DENORMALS_IN_LDS, 2},
    {"denormal.lds_atomic_flushed", NULL, "gfx942", FLUSHES_F32, ADD_DENORMALS_IN_LDS, 0},
    {"denormal.mfma_kept", NULL, "gfx942", KEEPS_F32, MULTIPLY_DENORMALS, 0x35800000},
    {"denormal.mfma_flushed", NULL, "gfx942", FLUSHES_F32, MULTIPLY_DENORMALS, 0},
    {"half.counts_a_shift_of_words", NULL, "gfx1100", "", "v_mov_b32 v4, 0x12345678;v_mov_b32 v5, 0x80004;v_alignbit_b32 v3, v4, v4, v5.h", 0x78123456},
    {"index.writelane", NULL, "gfx942", "", INDEXED("DST", "v_writelane_b32 v10, 9, 0") "v_readlane_b32 s7, v11, 0;s_nop 1;v_mov_b32 v3, s7", 9},
    {"index.readlane", NULL, "gfx942", "", INDEXED("SRC0", "v_readlane_b32 s7, v10, 0") "v_mov_b32 v3, s7", 0x40000000},
    {"index.readfirstlane", NULL, "gfx90a", "", INDEXED("SRC0", "v_readfirstlane_b32 s7, v10") "v_mov_b32 v3, s7", 0x40000000},
    {"index.accumulator_follows_the_result", NULL, "gfx942", "", INDEXED("DST", "v_fmac_f32 v10, v12, v12") "v_mov_b32 v3, v11", 0x41900000},
    {"index.comparison_keeps_its_order", NULL, "gfx942", "", INDEXED("SRC0", "v_cmp_gt_f32 vcc, v11, v11") "v_cndmask_b32 v3, 0, 1, vcc", 1},
    {"index.packed_move", NULL, "gfx942", "", INDEXED("SRC0", "v_pk_mov_b32 v[4:5], v[10:11], v[12:13]") "v_mov_b32 v3, v4", 0x40000000},
    {"index.bit_means_nothing_on_gfx10", NULL, "gfx1030", "",
     "v_mov_b32 v10, 5;v_mov_b32 v11, 6;s_mov_b32 m0, 0x1001;s_setreg_imm32_b32 hwreg(1, 27, 1), 1;v_mov_b32 v3, v10", 5},
};
/* clang-format on */

TEST_CASE_TABLE("mode", "[checks]", examples) {
    const char *body = wc_sprintf("%s;s_nop 7;global_store_dword v1, v3, s[2:3]", row->body);
    uint32_t word = 0;
    CHECK_STR_EQ(
        run_scenario(&(scenario){"mode", .arch = row->arch, body, .descriptor = row->descriptor}, &word), "");
    CHECK_EQ(word, row->expected);
}

typedef struct refusal {
    const char *name, *needs, *arch, *descriptor, *body, *message;
    bool is_listed; /* by `wavecheck coverage` */
} refusal;

/* clang-format off */
static const refusal refusals[] = {
    {"exceptions_in_the_descriptor", NULL, "gfx942", ".amdhsa_exception_fp_ieee_div_zero 1", "", "a trap on exceptions", true},
    {"exceptions_by_constant", NULL, "gfx1100", "", "s_setreg_imm32_b32 hwreg(1, 12, 1), 1", "a trap on exceptions", true},
    {"exceptions_by_register", NULL, "gfx942", "", "s_mov_b32 s6, 4;s_setreg_b32 hwreg(1, 12, 7), s6", "a trap on exceptions", true},
    {"reserved_mode_bit", NULL, "gfx1201", "", "s_setreg_imm32_b32 hwreg(1, 9, 1), 1", "a reserved bit of MODE", true},
    {"shared_vgprs", NULL, "gfx1030", ".amdhsa_shared_vgpr_count 1", "", "SHARED_VGPR_COUNT", true},
    {"lds_in_a_split_workgroup", NULL, "gfx942", ".amdhsa_tg_split 1", "", "TG_SPLIT", false},
    {"scratch_not_enabled", NULL, "gfx942", ".amdhsa_private_segment_fixed_size 16", "s_mov_b32 s6, 0;scratch_store_dword off, v0, s6", "does not enable", false},
    {"reserved_scale_sel", NULL, "gfx1250", "", "v_cvt_scale_pk8_f16_fp8 v[8:11], v[4:5], v6 scale_sel:12", "scale_sel:12", true},
    {"indexed_swap", NULL, "gfx942", "", INDEXED("DST", "v_swap_b32 v10, v12"), "under s_set_gpr_idx_on", false},
    {"indexed_mfma", NULL, "gfx942", "", INDEXED("DST", "v_mfma_f32_16x16x4_f32 v[20:23], v10, v11, 0"), "under s_set_gpr_idx_on", false},
};
/* clang-format on */

static void list_refusal(void *context, const char *mnemonic, const char *text, const char *why) {
    (void)mnemonic, (void)text;
    wc_text_printf(context, "%s", why ? why : "");
}

TEST_CASE_TABLE("mode.refuses", "[checks]", refusals) {
    const scenario refused = {"refused", .arch = row->arch, row->body, .descriptor = row->descriptor,
                              .wave_size = strstr(row->descriptor, "shared_vgpr") ? 64 : 0};
    CHECK_CONTAINS(run_scenario(&refused, &(uint32_t){0}), row->message);
    if (!row->is_listed)
        return;
    wc_text listed = {0};
    CHECK(emu_code_survey(scenario_kernel(&refused)->module, list_refusal, &listed, NULL));
    CHECK_CONTAINS(wc_text_string(&listed), row->message);
    wc_text_free(&listed);
}

static emu_descriptor with_bit(const char *arch, unsigned bit) {
    uint8_t bytes[EMU_DESCRIPTOR_BYTES] = {0};
    bytes[bit / 8] = (uint8_t)(1U << bit % 8);
    return emu_descriptor_decode(bytes, wc_arch_find(arch, NULL));
}

TEST_CASE("descriptor.refuses_reserved_bits", "[checks]") {
    enum { RSRC3 = 352, RSRC1 = 384, RSRC2 = 416 };
    static const unsigned everywhere[][2] = {{96, 127},
                                             {192, 351},
                                             {RSRC3 + 22, RSRC3 + 30},
                                             {RSRC1 + 28, RSRC1 + 28},
                                             {RSRC2 + 31, RSRC2 + 31},
                                             {455, 457},
                                             {460, 463},
                                             {480, 511}};
    const char *arch = GENERATE("gfx908", "gfx942", "gfx1030", "gfx1100", "gfx1201", "gfx1250");
    for (size_t i = 0; i < WC_COUNT(everywhere); i++)
        for (unsigned bit = everywhere[i][0]; bit <= everywhere[i][1]; bit++)
            REQUIRE_CONTAINS(wc_sprintf("%s", with_bit(arch, bit).refusal), wc_sprintf("bit %u ", bit));
}

TEST_CASE("descriptor.counts_user_sgprs_by_target", "[checks]") {
    enum { COUNT_OF_16 = 416 + 5, COUNT_OF_32 = 416 + 6 };
    CHECK_EQ(with_bit("gfx942", COUNT_OF_16).user_sgpr_count, 16);
    CHECK_EQ(with_bit("gfx942", COUNT_OF_32).user_sgpr_count, 0);
    CHECK_EQ(with_bit("gfx1250", COUNT_OF_32).user_sgpr_count, 32);
    CHECK_CONTAINS(wc_sprintf("%s", with_bit("gfx1201", COUNT_OF_32).refusal), "ENABLE_DYNAMIC_VGPR");
    CHECK_CONTAINS(
        run_scenario(&(scenario){"many", .arch = "gfx1100", "", .descriptor = ".amdhsa_user_sgpr_count 17"},
                     &(uint32_t){0}),
        "the limit is 16");
}
