/* What the emulator refuses of matrix instructions, and that a trial notices a broken kernel. */
#include <stdlib.h>
#include <string.h>
#include <wavecheck/gemm_generator.h>
#include <wavecheck/gemm_trial.h>

#include "../../unit/generated.h"
#include "common/scratch.h"
#include "support/text.h"

/* Every `from` in the listing becomes `to`. */
static void edit(wc_generated *kernel, const char *from, const char *to) {
    REQUIRE(strstr(kernel->listing, from) != NULL);
    wc_text edited = {0};
    const char *rest = kernel->listing;
    for (const char *found; (found = strstr(rest, from)); rest = found + strlen(from))
        wc_text_printf(&edited, "%.*s%s", (int)(found - rest), rest, to);
    wc_text_printf(&edited, "%s", rest);
    free(kernel->listing);
    kernel->listing = wc_text_take(&edited);
}

/* One instruction, whose D, A and B have `widths` registers that hold garbage, and a reader of its result. */
static wc_generated *one_instruction(const char *prelude, const char *mnemonic, const unsigned widths[3],
                                     const char *rest) {
    unsigned lanes = (unsigned)wc_arch_value(wc_target(), "DefaultWavefrontSize");
    wc_emitter *e =
        wc_emitter_create(wc_target(), &(wc_kernel_options){.name = "one", .workgroup_size = {lanes}});
    wc_reg d = wc_vgprs(e, widths[0]);
    wc_reg a = wc_vgprs(e, widths[1]);
    wc_reg b = wc_vgprs(e, widths[2]);
    if (prelude)
        wc_emit(e, "%s", prelude);
    wc_emit(e, "%s %s, %s, %s, %s", mnemonic, d.name, a.name, b.name, rest);
    wc_emit(e, "v_mov_b32 %s, %s", wc_vgprs(e, 1).name, wc_reg_at(d, 0).name);
    return finish_generated(e);
}

static wc_launch_status try_kernel(wc_generated *kernel, wc_error *error) {
    return wc_try_launch(load_generated(kernel), wc_grid_1d(1, kernel->wave_size), NULL, 0, error);
}

#define F8F6F4 "v_mfma_f32_32x32x64_f8f6f4"
#define TALL "v_wmma_scale_f32_32x16x128_f4"

static const struct {
    const char *name, *needs, *prelude, *mnemonic;
    unsigned widths[3];
    const char *rest, *reason;
} refusals[] = {
    {"broadcast_too_wide", "HasMFMA", NULL, "v_mfma_f32_16x16x1f32", {16, 1, 1}, "0 cbsz:3", "has 4 in all"},
    {"block_outside_its_group",
     "HasMFMA",
     NULL,
     "v_mfma_f32_4x4x1f32",
     {4, 1, 1},
     "0 cbsz:1 abid:2",
     "2^cbsz"},
    {"lane_pattern", "HasSMFMAC", NULL, "v_mfma_f32_16x16x16f16", {4, 2, 2}, "0 blgp:3", "support this blgp"},
    {"f64_broadcast", "HasMFMA_f64", NULL, "v_mfma_f64_4x4x4f64", {2, 2, 2}, "0 cbsz:1", "cbsz"},
    {"partial_exec", "HasMFMA", "s_mov_b64 exec, 7", "v_mfma_f32_16x16x4f32", {4, 1, 1}, "0", "EXEC is 0x7"},
    {"unequal_copies",
     "HasWMMAReplicatedOperands",
     NULL,
     "v_wmma_f32_16x16x16_f16",
     {8, 8, 8},
     "0",
     "same copy of A"},
    {"second_index_set",
     "HasWMMA_f8f6f4",
     NULL,
     "v_swmmac_f32_16x16x64_f16",
     {8, 8, 16},
     "v0 index_key:1",
     "index_key"},
    {"constant_scale", "HasWMMA_f8f6f4", NULL, TALL, {16, 16, 8}, "0, 1, v0", "constant scale"},
    {"second_row_of_scales",
     "HasWMMA_f8f6f4",
     NULL,
     TALL,
     {16, 16, 8},
     "0, v0, v0 matrix_a_scale:1",
     "32 rows"},
};

TEST_CASE_TABLE("matrix.refuses", "[matrix]", refusals) {
    wc_error error;
    REQUIRE_EQ(try_kernel(one_instruction(row->prelude, row->mnemonic, row->widths, row->rest), &error),
               WC_LAUNCH_REFUSED);
    CHECK_CONTAINS(error.message, row->reason);
}

/* llvm/llvm-project#222040 */
TEST_CASE("matrix.the_longest_mfma_needs_20_wait_states", "[matrix]") {
    REQUIRE_ARCH_CAP(HasMFMA_f8f6f4);
    const unsigned widths[] = {16, 8, 8};
    wc_error error;
    CHECK_EQ(try_kernel(one_instruction(NULL, F8F6F4, widths, "0"), &error), WC_LAUNCH_DONE);
    wc_generated *one_short = one_instruction(NULL, F8F6F4, widths, "0");
    CHECK_CONTAINS(one_short->listing, "s_nop 15");
    edit(one_short, "s_nop 3", "s_nop 2");
    REQUIRE_EQ(try_kernel(one_short, &error), WC_LAUNCH_FINDING);
    CHECK_CONTAINS(error.message, "20");
}

/* Kernels with the faults that a trial exists to catch. The hidden cases fail, and the next one reads why. */
static const struct {
    const char *name, *needs, *from, *to;
    double beta;
    const char *report;
} faults[] = {
    {"dropped_store", "HasMFMA", "\tbuffer_store_short", "\t// ", 1,
     "row 0, column 0 (workgroup 0,0, wave 0, its tile 0,0): never written"},
    {"reads_c_when_beta_is_zero", "HasMFMA", "\ts_cbranch_scc0 .Lbeta", "\t// ", 0, "nan, expected"},
    {"rows_not_confined", "HasMFMA", "v_cmp_lt_i32 vcc, ", "v_cmp_lt_i32 vcc, -1000 + ", 1,
     "D's padding was written at row 50 of column 0"},
};

TEST_CASE_TABLE("broken", "[.][matrix]", faults) {
    wc_error error;
    wc_gemm_problem problem = wc_gemm_defaults(WC_NUMBER_F16);
    problem.form.edges = true;
    wc_generated *kernel;
    REQUIRE_OK(kernel = wc_gemm_generate(wc_target(), &problem, &error), error);
    wc_defer(free_generated, kernel);
    edit(kernel, row->from, row->to);
    CHECK_GEMM(load_generated(kernel), &problem.form,
               (wc_gemm_trial){{.m = 50, .n = 40, .k = 32, .ldd = 64}, .alpha = 1, .beta = row->beta});
}

TEST_CASE_TABLE("trial.catches", "[matrix]", faults) {
    const char *this_program = WC_BINARY_DIR "/bin/test-gemm-run";
    enter_scratch_folder();
    program_result result =
        RUN_EXPECTING(42, this_program, wc_sprintf("broken.%s", row->name), "--device", "emulator", "--arch",
                      wc_arch_name(wc_target()), "--journal", "journal");
    CHECK_CONTAINS(result.output, row->report);
    if (!strstr(row->report, "padding"))
        CHECK_CONTAINS(read_file("journal"), "\"error-map\"");
}
