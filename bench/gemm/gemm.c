/* An emulated f16 GEMM against OpenBLAS's sgemm, both on one thread, and the cost of making a kernel. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <wavecheck/gemm_generator.h>
#include <wavecheck/gemm_trial.h>
#include <wavecheck/wavecheck.h>

#include "arch/formats.h"
#include "harness/blas.h"
#include "support/clock.h"

enum { SIZE = 1024, ELEMENTS = SIZE * SIZE, GENERATIONS = 7 };
/* They take some seconds, since a shared host can slow the two sides unequally for about that long. */
enum { ROUNDS = 200 };

typedef void sgemm_function(int order, int transpose_a, int transpose_b, int m, int n, int k, float alpha,
                            const float *a, int lda, const float *b, int ldb, float beta, float *c, int ldc);

static double gigaflops(double seconds) {
    return 2e-9 * SIZE * ELEMENTS / seconds;
}

static wc_kernel *make_kernel(wc_gemm_problem *problem) {
    *problem = wc_gemm_defaults(WC_NUMBER_F16);
    problem->form.transpose_a = true;
    problem->form.tiling = (wc_tiling){.macro_m = 128, .macro_n = 256, .waves_m = 2, .waves_n = 2};
    problem->form.macro_k = 32;
    problem->unroll_k = 2;
    wc_generated *generated = NULL;
    double generating = INFINITY;
    double in_all = INFINITY;
    for (unsigned round = 0; round < GENERATIONS; round++) {
        wc_error error;
        if (generated)
            wc_generated_free(generated);
        double start = wc_now();
        REQUIRE_OK(generated = wc_gemm_generate(wc_target(), problem, &error), error);
        generating = fmin(generating, wc_now() - start);
        REQUIRE_OK(wc_generated_assemble(generated, &error), error);
        in_all = fmin(in_all, wc_now() - start);
    }
    printf("%s: %zu instructions, generated in %.3f s, and assembled too in %.3f s\n", generated->name,
           wc_generated_count(generated, "*"), generating, in_all);
    wc_module *module = wc_module_from_memory(generated->name, generated->code, generated->code_size, NULL);
    wc_kernel *kernel = wc_module_kernel(module, generated->name);
    wc_generated_free(generated);
    return kernel;
}

TEST_CASE("gemm", "[gpu]") {
    sgemm_function *sgemm = (sgemm_function *)wc_blas_symbol("cblas_sgemm");
    if (!sgemm)
        FAIL("OpenBLAS is not installed");
    wc_gemm_problem problem;
    wc_kernel *kernel = make_kernel(&problem);
    const wc_gemm_trial trial = {{.m = SIZE, .n = SIZE, .k = SIZE}, .alpha = 2, .beta = 0.5};
    const double before_first = wc_now();
    REQUIRE(CHECK_GEMM(kernel, &problem.form, trial));
    printf("the first launch, and its comparison: %.2f s\n", wc_now() - before_first);

    float *floats = WC_NEW(float, ELEMENTS);
    float *product = WC_NEW(float, ELEMENTS);
    uint16_t *halves = WC_NEW(uint16_t, ELEMENTS);
    for (size_t i = 0; i < ELEMENTS; i++) {
        floats[i] = (float)wc_random_real(-1, 1);
        halves[i] = wc_f32_to_f16(floats[i]);
    }
    wc_buffer *const matrices[] = {WC_INPUT("A", halves, ELEMENTS), WC_INPUT("B", halves, ELEMENTS),
                                   WC_INPUT("C", halves, ELEMENTS), WC_OUTPUT("D", uint16_t, ELEMENTS)};
    double emulated = INFINITY;
    double native = INFINITY;
    for (unsigned round = 0; round < ROUNDS; round++) {
        double start = wc_processor_seconds();
        WC_LAUNCH_GEMM(kernel, &problem.form, trial, matrices);
        double middle = wc_processor_seconds();
        sgemm(WC_BLAS_COLUMN_MAJOR, WC_BLAS_NO_TRANSPOSE, WC_BLAS_NO_TRANSPOSE, SIZE, SIZE, SIZE, 2, floats,
              SIZE, floats, SIZE, 0.5F, product, SIZE);
        emulated = fmin(emulated, middle - start);
        native = fmin(native, wc_processor_seconds() - middle);
    }
    printf(
        "%d^3 on one thread, best of %d: emulated %s %.1f GFLOP/s, OpenBLAS sgemm %.1f GFLOP/s, ratio %.2f\n",
        SIZE, ROUNDS, wc_arch_name(wc_target()), gigaflops(emulated), gigaflops(native), native / emulated);
}

/* bench-gemm [TARGET] */
int main(int argc, char **argv) {
    setenv("OPENBLAS_NUM_THREADS", "1", true);
#if defined(__x86_64__)
    /* OpenBLAS takes a processor that is newer than itself for an old one, and so may the environment. */
    if (__builtin_cpu_supports("avx2"))
        setenv("OPENBLAS_CORETYPE", __builtin_cpu_supports("avx512vl") ? "SkylakeX" : "Haswell", true);
#endif
    setenv("WAVECHECK_EMULATOR_JIT", "always", false);
    char *arguments[] = {argv[0],
                         "--arch",
                         argc > 1 ? argv[1] : "gfx950",
                         "--device",
                         "emulator",
                         "--threads",
                         "1",
                         "--checks",
                         "none",
                         "--no-isolate",
                         NULL};
    return wc_main((int)(sizeof arguments / sizeof *arguments) - 1, arguments);
}
