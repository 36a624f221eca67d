/* The host GEMM, and that each comparison can fail. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wavecheck/reference.h>
#include <wavecheck/wavecheck.h>

#include "arch/formats.h"
#include "harness/blas.h"

static wc_host_matrix floats(size_t rows, size_t columns, wc_matrix_order order, size_t leading,
                             const float *data) {
    return (wc_host_matrix){wc_tensor_matrix(WC_NUMBER_F32, rows, columns, order, leading), data};
}

static void restore_blas(void *unused) {
    (void)unused;
    unsetenv("WAVECHECK_BLAS");
}

TEST_CASE("reference.gemm", "[reference]") {
    const bool with_blas = GENERATE(true, false);
    wc_defer(restore_blas, NULL);
    if (!with_blas)
        setenv("WAVECHECK_BLAS", "none", true);
    REQUIRE_EQ(wc_blas_symbol("cblas_dgemm") != NULL, with_blas);

    wc_host_matrix a = floats(2, 3, WC_ROW_MAJOR, 4, (const float[]){1, 2, -1, NAN, 3, -4, 2});
    wc_host_matrix b = floats(3, 2, WC_COLUMN_MAJOR, 0, (const float[]){2, 1, 2, -1, -1, 3});
    wc_host_matrix c = floats(2, 2, WC_COLUMN_MAJOR, 0, (const float[]){10, 20, 30, 40});
    wc_expected sum = wc_reference_gemm(2, a, b, -0.5, c, WC_NUMBER_F32);
    CHECK_ARRAY(sum.values, ((const double[]){-1, 2, -27, -6}), 4);
    /* Six epsilons of 2 (2 + 2 + 2) + 5. */
    CHECK_NEAR(sum.bounds[0], 6 * 0x1p-23 * 17, 1e-10);

    c.data = (const float[]){NAN, NAN, NAN, NAN};
    wc_expected product = wc_reference_gemm(1, a, b, 0, c, WC_NUMBER_I32);
    CHECK_ARRAY(product.values, ((const double[]){2, 6, -6, 7}), 4);
    CHECK(product.bounds == NULL);
}

enum { M = 256, N = 512, K = 64 };

typedef struct product {
    wc_expected expected;
    uint16_t *halves; /* as a kernel would compute them: f32 sums, in another order */
    wc_host_matrix actual;
} product;

static product make_product(void) {
    float *a = WC_NEW(float, (size_t)M *K);
    float *b = WC_NEW(float, (size_t)K *N);
    for (size_t i = 0; i < (size_t)K * N; i++) {
        a[i % ((size_t)M * K)] = (float)wc_random_real(-1, 1);
        b[i] = (float)wc_random_real(-1, 1);
    }
    product made = {.halves = WC_NEW(uint16_t, (size_t)M *N)};
    for (size_t i = 0; i < (size_t)M * N; i++) {
        float sum = 0;
        for (size_t k = K; k-- > 0;)
            sum += a[(i % M * K) + k] * b[(i / M * K) + k];
        made.halves[i] = wc_f32_to_f16(sum);
    }
    made.expected =
        wc_reference_gemm(1, floats(M, K, WC_ROW_MAJOR, 0, a), floats(K, N, WC_COLUMN_MAJOR, 0, b), 0,
                          (wc_host_matrix){0}, WC_NUMBER_F32);
    made.actual = (wc_host_matrix){wc_tensor_matrix(WC_NUMBER_F16, M, N, WC_COLUMN_MAJOR, 0), made.halves};
    return made;
}

TEST_CASE("reference.bounds_catch_what_the_norm_misses", "[reference]") {
    const double limit = wc_gemm_norm_limit(WC_NUMBER_F16, K);
    const wc_tiling tiling = {.macro_m = 128, .macro_n = 256, .waves_m = 2, .waves_n = 2, .wave_tile = 32};
    CHECK_EQ(limit, 0.0390625);
    product d = make_product();
    CHECK_MATRIX(d.actual, &d.expected, wc_within_bounds(limit), &tiling);

    d.halves[(365 * M) + 230] ^= 0x100;
    CHECK_MATRIX(d.actual, &d.expected, wc_within_norm(limit), &tiling);
    wc_matrix_verdict verdict = wc_compare_matrix(d.actual, &d.expected, wc_within_bounds(limit), &tiling);
    CHECK_FALSE(verdict.passed);
    CHECK_EQ(verdict.wrong, 1);
    CHECK_CONTAINS(verdict.report, "row 230, column 365 (workgroup 1,1, wave 1, its tile 1,3)");
    CHECK_EQ(strspn(verdict.map[230 / verdict.cell_rows], "0"), 365 / verdict.cell_columns);

    memset(d.halves, 0, (size_t)8 * M * sizeof *d.halves);
    verdict = wc_compare_matrix(d.actual, &d.expected, wc_within_norm(limit), NULL);
    CHECK_FALSE(verdict.passed);
    CHECK_CONTAINS(verdict.report, "must be below 0.0391");
    verdict = wc_compare_matrix(d.actual, &d.expected, wc_within_bounds(limit), NULL);
    CHECK_CONTAINS(verdict.report, "\n     16 9......");
}

static bool accepts(float actual, double expected, wc_tolerance tolerance) {
    const double bound = 0x1p-10;
    wc_expected reference = {1, 1, &expected, &bound};
    return wc_compare_matrix(floats(1, 1, WC_COLUMN_MAJOR, 0, &actual), &reference, tolerance, NULL).passed;
}

TEST_CASE("reference.tolerances_are_tight", "[reference]") {
    CHECK(accepts(1, 1 + 0x1p-30, wc_exactly()));
    CHECK(accepts(-0.0F, 0, wc_exactly()));
    CHECK_FALSE(accepts(1 + 0x1p-23F, 1, wc_exactly()));
    CHECK(accepts(1 + 0x2p-23F, 1, wc_within_ulps(2)));
    CHECK_FALSE(accepts(1 + 0x3p-23F, 1, wc_within_ulps(2)));
    CHECK(accepts(1 - 0x1p-10F, 1, wc_within_bounds(0)));
    CHECK_FALSE(accepts(1 - 0x1p-10F - 0x1p-24F, 1, wc_within_bounds(0)));
    CHECK_FALSE(accepts(1 + 0x1p-10F + 0x1p-23F, 1, wc_within_bounds(0)));
    CHECK_FALSE(accepts(1 + 0x1p-10F, 1, wc_within_bounds(0x1p-11)));
}

TEST_CASE("reference.nan_never_passes", "[reference]") {
    const wc_tolerance tolerances[] = {wc_exactly(), wc_within_ulps(1e300), wc_within_norm(1e300),
                                       wc_within_bounds(1)};
    for (size_t i = 0; i < 4; i++) {
        CHECK_FALSE(accepts(NAN, 1, tolerances[i]));
        CHECK_FALSE(accepts(1, NAN, tolerances[i]));
        CHECK_FALSE(accepts(NAN, NAN, tolerances[i]));
        CHECK_FALSE(accepts(INFINITY, 1, tolerances[i]));
        CHECK_FALSE(accepts(1, INFINITY, tolerances[i]));
        CHECK(accepts(INFINITY, 1e300, tolerances[i]));
    }
}
