/* wavecheck gemm, as a user runs it. */
#include <string.h>

#include "common/scratch.h"

static const char wavecheck[] = WC_BINARY_DIR "/bin/wavecheck";

#define GEMM(status, ...) \
    RUN_EXPECTING(status, wavecheck, "gemm", "--arch", wc_arch_name(wc_target()), __VA_ARGS__)
#define RUN "--run", "--device", "emulator"

TEST_CASE("command.prints_the_assembly", "[command]") {
    REQUIRE_ARCH_CAP(HasMFMA);
    const char *listing = GEMM(0, "--macro-tile", "128x256x16", "--wave-tile", "32x32x8", "--transposes",
                               "NT", "--store", "direct", "--unroll-k", "2")
                              .output;
    CHECK_CONTAINS(listing, ".amdhsa_kernel gemm_f16_nt_128x256x16_jam2x4_");
    CHECK_EQ(count_occurrences(listing, "\tds_write_b128"), 9);
}

TEST_CASE("command.runs_and_verifies", "[command]") {
    const char *output = GEMM(0, RUN, "--type", "bf16", "--edges", "--m", "70", "--n", "33", "--k", "45",
                              "--lda", "71", "--beta", "0", "--prefetch", "--unroll-k", "2")
                             .output;
    CHECK_CONTAINS(output, " VGPRs, ");
    CHECK_CONTAINS(output, "LDS: ");
    CHECK_CONTAINS(output, " 1 s_endpgm\n");
    CHECK_CONTAINS(output, "passed: 70 x 33 x 45 on the emulated ");
}

TEST_CASE("command.scales_narrow_floats", "[command]") {
    wc_require_caps("HasMFMA_scale_f8f6f4|HasWMMA_f8f6f4");
    bool can_swizzle = wc_arch_has(wc_target(), "HasPermLanes32");
    const char *output =
        GEMM(0, RUN, "--type", "fp4", "--type-b", "bf6", "--scales", can_swizzle ? "swizzled" : "block",
             "--load-a", "dma", "--load-b", can_swizzle ? "dma" : "tensor", "--m", "64", "--exact")
            .output;
    CHECK_CONTAINS(output, "gemm_e2m1_nn_");
    CHECK_CONTAINS(output, "_scale_f32_");
    CHECK_CONTAINS(output, can_swizzle ? "v_permlane32_swap_b32" : "tensor_load_to_lds");
}

/* One host thread runs a workgroup at a time, as a card does when it has no room for more. */
TEST_CASE("command.shares_out_a_batch", "[command]") {
    const char *output = GEMM(0, RUN, "--batch", "2", "--stream-k", "7", "--threads", "1").output;
    CHECK_CONTAINS(output, " 1 s_sleep\n");
    CHECK_CONTAINS(output, "passed: a batch of 2 of 128 x 128 x ");
}

/* How these round, or underflow, depends on which steps are fused. */
TEST_CASE("command.allows_for_scalars_that_round", "[command]") {
    GEMM(0, RUN, "--exact", "--type-d", "f32", "--alpha", "0.1");
    GEMM(0, RUN, "--type-d", "f32", "--alpha", "1e-42", "--beta", "1e-41");
    GEMM(0, RUN, "--exact", "--type-d", "f16", "--alpha", "0.1", "--beta", "0.7");
    if (wc_arch_has(wc_target(), "HasMFMA"))
        GEMM(0, RUN, "--exact", "--type", "f64", "--alpha", "0.1", "--beta", "0.7");
}

/* The kernel's last read of LDS is made to move on by one element. An alpha that rounds must not hide that.
 */
TEST_CASE("command.reports_a_mismatch", "[command]") {
    enter_scratch_folder();
    set_variable("WAVECHECK_EMULATOR_MUTATION", "list:mutants");
    GEMM(0, RUN, "--exact", "--alpha", "0.1", "--threads", "1");
    for (const char *line = read_file("mutants"); *line; line = strchr(line, '\n') + 1) {
        const char *fields = wc_sprintf("%.*s", (int)strcspn(line, "\n"), line);
        if (strstr(fields, "\toffset-changed\tlive\t") &&
            (strstr(fields, "\tds_read") || strstr(fields, "\tds_load")))
            set_variable("WAVECHECK_EMULATOR_MUTATION", wc_sprintf("%.*s", (int)strcspn(line, "\t"), line));
    }
    program_result result = GEMM(1, RUN, "--exact", "--alpha", "0.1");
    CHECK_CONTAINS(result.output, "FAILED");
    CHECK_CONTAINS(result.errors, "elements are wrong");
    CHECK_CONTAINS(result.errors, " was last written by `");
    CHECK_CONTAINS(result.errors, " add --trace ");
}

TEST_CASE("command.refuses_results_that_overflow", "[command]") {
    CHECK_CONTAINS(GEMM(2, RUN, "--alpha", "1e30").errors, "overflows f16");
    CHECK_CONTAINS(GEMM(2, RUN, "--type", "i8", "--alpha", "1e9").errors, "overflows i32");
}

TEST_CASE("command.refuses_a_tolerance_that_zeros_meet", "[command]") {
    program_result result =
        GEMM(2, RUN, "--type", "bf16", "--macro-tile", "16x16", "--wave-tile", "16x16", "--waves", "1x1",
             "--edges", "--m", "8", "--n", "8", "--k", "160000", "--checks", "none");
    CHECK_CONTAINS(result.errors, "a matrix of zeros would pass");
}

TEST_CASE("command.runs_without_avx2", "[command]") {
    set_variable("WAVECHECK_EMULATOR_BASELINE", "1");
    CHECK_CONTAINS(GEMM(0, RUN, "--type-d", "f32").output, "passed");
}

TEST_CASE("command.refuses", "[command]") {
    static const char *const refusals[][3] = {
        {"--m", "65", "edge handling is off"},
        {"--lda", "3", "lda is 3"},
        {"--n", "2000000000", "too large"},
        {"--type", "half", "'half' is not a number type"},
        {"--macro-tile", "64", "two or three positive numbers"},
        {"--macro-tile", "64x64x", "two or three positive numbers"},
        {"--macro-tile", "64x64x16x2", "two or three positive numbers"},
        {"--macro-tile", "99999999999x64", "two or three positive numbers"},
        {"--macro-tile", "4096x64", "must be from 1 to 1024"},
        {"--waves", "2x2x2", "two positive numbers"},
        {"--waves", "0x2", "two positive numbers"},
        {"--wave-tile", "32x16", "square"},
        {"--wave-size", "48", "32 or 64"},
        {"--transposes", "NX", "NN, NT, TN or TT"},
        {"--store", "fast", "--store takes lds|direct"},
        {"--scales", "rows", "--scales takes none|block|swizzled"},
        {"--scales", "block", "under block scales"},
        {"--batch", "0", "--batch needs a whole number from 1"},
        {"--stream-k", "70000", "from 1 to 65535 workgroups"},
        {"--unroll-k", "1000000", "must be from 0 to 16"},
        {"--save-kernels", "kept", "needs --run"},
        {"--arch", "gfx1030", "no matrix instructions"},
    };
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
        program_result result = GEMM(2, refusals[i][0], refusals[i][1]);
        CHECK_CONTAINS(result.errors, refusals[i][2]);
        CHECK_STR_EQ(result.output, "");
    }
    CHECK_CONTAINS(GEMM(2, RUN, "--type", "i8", "--alpha", "0.5").errors, "whole alpha and beta");
}
