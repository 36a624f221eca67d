#include <wavecheck/gemm_form.h>

#include "support/error.h"
#include "support/memory.h"

/* More than any macro tile, and than the K steps that a kernel may fetch ahead. */
enum { MAX_OVERHANG = 1024 };

static bool complete(char name, wc_number_type type, uint32_t rows, uint32_t columns, uint32_t *leading,
                     wc_error *error) {
    if (*leading == 0)
        *leading = WC_MAX(rows, 1U);
    if (*leading < rows)
        return wc_error_set(error, "ld%c is %u, but a column of %c as stored holds %u elements",
                            name - 'A' + 'a', *leading, name, rows);
    double bytes = (double)*leading * ((double)columns + MAX_OVERHANG) * wc_number_bits(type) / 8;
    if (bytes > WC_GEMM_MAX_BYTES)
        return wc_error_set(
            error,
            "%c is too large: %u columns, and %d of overhang, at a leading dimension of %u span "
            "%.0f bytes, and the limit is %d",
            name, columns, MAX_OVERHANG, *leading, bytes, WC_GEMM_MAX_BYTES);
    return true;
}

bool wc_gemm_complete_sizes(const wc_gemm_form *form, wc_gemm_sizes *sizes, wc_error *error) {
    uint32_t m = sizes->m;
    uint32_t n = sizes->n;
    uint32_t k = sizes->k;
    if (m == 0 || n == 0)
        return wc_error_set(error, "D is %u x %u, so there is nothing to compute", m, n);
    return complete('A', form->a, form->transpose_a ? k : m, form->transpose_a ? m : k, &sizes->lda, error) &&
           complete('B', form->b, form->transpose_b ? n : k, form->transpose_b ? k : n, &sizes->ldb, error) &&
           complete('C', form->d, m, n, &sizes->ldc, error) &&
           complete('D', form->d, m, n, &sizes->ldd, error);
}
