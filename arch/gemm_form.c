#include <wavecheck/gemm_form.h>

#include "support/error.h"
#include "support/memory.h"

/* One dimension of the problem, and how much of it a workgroup takes at a time. */
typedef struct extent {
    uint32_t size;
    unsigned tile;
} extent;

static bool complete(char name, wc_number_type type, extent rows, extent columns, uint32_t *leading,
                     wc_error *error) {
    if (*leading == 0)
        *leading = WC_MAX(rows.size, 1U);
    if (*leading < rows.size)
        return wc_error_set(error, "ld%c is %u, but a column of %c as stored holds %u elements",
                            name - 'A' + 'a', *leading, name, rows.size);
    double bytes = (double)*leading * ((double)columns.size + columns.tile) * wc_number_bits(type) / 8;
    if (bytes > WC_GEMM_MAX_BYTES)
        return wc_error_set(error,
                            "%c is too large: %u columns and a tile of %u more, %u elements apart, span %.0f "
                            "bytes, and the limit is %d",
                            name, columns.size, columns.tile, *leading, bytes, WC_GEMM_MAX_BYTES);
    return true;
}

bool wc_gemm_complete_sizes(const wc_gemm_form *form, wc_gemm_sizes *sizes, wc_error *error) {
    extent m = {sizes->m, form->tiling.macro_m};
    extent n = {sizes->n, form->tiling.macro_n};
    extent k = {sizes->k, form->macro_k};
    if (m.size == 0 || n.size == 0)
        return wc_error_set(error, "D is %u x %u, so there is nothing to compute", m.size, n.size);
    if (!complete('A', form->a, form->transpose_a ? k : m, form->transpose_a ? m : k, &sizes->lda, error) ||
        !complete('B', form->b, form->transpose_b ? n : k, form->transpose_b ? k : n, &sizes->ldb, error) ||
        !complete('C', form->d, m, n, &sizes->ldc, error) ||
        !complete('D', form->d, m, n, &sizes->ldd, error))
        return false;
    if (!form->edges && (m.size % m.tile || n.size % n.tile || k.size % k.tile))
        return wc_error_set(error,
                            "M, N, K = %u, %u, %u are not multiples of the macro tile, %ux%ux%u, and edge "
                            "handling is off",
                            m.size, n.size, k.size, m.tile, n.tile, k.tile);
    return true;
}
