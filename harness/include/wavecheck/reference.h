/* A GEMM on the host, in double precision, and comparisons of a matrix with it.
 *
 *     wc_host_matrix a = {wc_tensor_matrix(WC_NUMBER_F16, m, k, WC_ROW_MAJOR, lda), a_data}, b = ..., d =
 * ...; wc_expected product = wc_reference_gemm(1.0, a, b, 0.0, (wc_host_matrix){0}, WC_NUMBER_F32);
 *     CHECK_MATRIX(d, &product, wc_within_bounds(wc_gemm_norm_limit(WC_NUMBER_F16, k)), NULL);
 *
 * What these return belongs to the running case. */
#ifndef WAVECHECK_REFERENCE_H
#define WAVECHECK_REFERENCE_H

#include <wavecheck/gemm_form.h>
#include <wavecheck/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct wc_host_matrix {
    wc_tensor tensor;
    const void *data;
} wc_host_matrix;

/* Both arrays are dense and column-major. */
typedef struct wc_expected {
    size_t rows, columns;
    const double *values; /* not yet rounded to any result type */
    const double *bounds; /* how far each may stray before that rounding; null means not at all */
} wc_expected;

/* alpha A B + beta C, through OpenBLAS if it is installed. C is not read when beta is 0. The bounds hold for
 * sums kept in `accumulator`, in any order, whether they are rounded or truncated. */
wc_expected wc_reference_gemm(double alpha, wc_host_matrix a, wc_host_matrix b, double beta, wc_host_matrix c,
                              wc_number_type accumulator);

/* A NaN fails every kind of comparison, and the two zeros are equal in all of them. */
typedef struct wc_tolerance {
    double ulps;  /* each element is this near to the rounded reference, in units of its last place */
    bool bounded; /* or within its own bound, and the rounding of the result */
    double norm;  /* and, if this is not 0, |actual - expected| / |expected| is below it, over all elements */
} wc_tolerance;

wc_tolerance wc_exactly(void);
wc_tolerance wc_within_ulps(double ulps);
/* The norm alone. It lets a few wrong elements through, so prefer wc_within_bounds. */
wc_tolerance wc_within_norm(double norm);
wc_tolerance wc_within_bounds(double norm);
/* 5 epsilon sqrt(k), as in rocRoller's tests. */
double wc_gemm_norm_limit(wc_number_type result, size_t k);

enum { WC_ERROR_MAP_ROWS = 16, WC_ERROR_MAP_COLUMNS = 64 };

typedef struct wc_matrix_verdict {
    bool passed;
    size_t wrong; /* elements */
    double norm;
    const char *report; /* empty if it passed */
    /* Where the wrong elements lie: a digit for each cell, their share of it in ninths, rounded up. */
    size_t cell_rows, cell_columns;
    char map[WC_ERROR_MAP_ROWS][WC_ERROR_MAP_COLUMNS + 1];
} wc_matrix_verdict;

/* With a tiling, which may be null, the report names the workgroup, wave and tile that own a wrong element.
 */
wc_matrix_verdict wc_compare_matrix(wc_host_matrix actual, const wc_expected *expected,
                                    wc_tolerance tolerance, const wc_tiling *tiling);

/* CHECK_MATRIX(actual, expected, tolerance, tiling): the same, as a check of the running case. */
#define CHECK_MATRIX(...) wc_check_matrix(__FILE__, __LINE__, "CHECK_MATRIX( " #__VA_ARGS__ " )", __VA_ARGS__)
bool wc_check_matrix(const char *file, int line, const char *text, wc_host_matrix actual,
                     const wc_expected *expected, wc_tolerance tolerance, const wc_tiling *tiling);

#ifdef __cplusplus
}
#endif

#endif
