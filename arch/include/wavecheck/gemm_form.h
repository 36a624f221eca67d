/* What a GEMM kernel and its caller agree on. The kernel computes D = alpha op(A) op(B) + beta C, takes
 *
 *     (A, B, C, D, m, n, k, lda, ldb, ldc, ldd, alpha, beta)
 *
 * and runs one workgroup for each macro tile of D, on a grid of tile rows by tile columns. Matrices are
 * column-major. The sizes are uint32_t; alpha and beta are float, or int32_t for integer matrices. */
#ifndef WAVECHECK_GEMM_FORM_H
#define WAVECHECK_GEMM_FORM_H

#include <wavecheck/number.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Who computes which part of a matrix. A macro tile is split into waves_m x waves_n equal parts, numbered
 * down the columns, and each part into square wave tiles. Zeroed, it says nothing. */
typedef struct wc_tiling {
    unsigned macro_m, macro_n;
    unsigned waves_m, waves_n;
    unsigned wave_tile;
} wc_tiling;

typedef struct wc_gemm_form {
    wc_number_type a, b, d; /* C has the type of D */
    bool transpose_a, transpose_b;
    wc_tiling tiling;
    unsigned macro_k; /* how much of K one step takes */
    unsigned wave_size;
    bool edges; /* any sizes work, and not only multiples of the macro tile */
} wc_gemm_form;

typedef struct wc_gemm_sizes {
    uint32_t m, n, k;
    uint32_t lda, ldb, ldc, ldd; /* 0 means dense */
} wc_gemm_sizes;

/* The most bytes that a matrix may span, with the overhang of its last tiles: offsets are 32-bit, and the
 * upper half of their range stands for "outside". */
enum { WC_GEMM_MAX_BYTES = 1 << 30 };

/* Fills in dense leading dimensions. Refuses an empty D, a leading dimension that is too small, a matrix that
 * is too large, and sizes that need edge handling if the kernel has none. */
bool wc_gemm_complete_sizes(const wc_gemm_form *form, wc_gemm_sizes *sizes, wc_error *error);

#ifdef __cplusplus
}
#endif

#endif
