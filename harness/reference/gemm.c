#include <dlfcn.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wavecheck/case.h>
#include <wavecheck/reference.h>

#include "harness/blas.h"
#include "harness/running.h"

void *wc_blas_symbol(const char *name) {
    static void *library;
    static bool tried;
    const char *chosen = getenv("WAVECHECK_BLAS");
    if (chosen && strcmp(chosen, "none") == 0)
        return NULL;
    if (!tried) {
        /* Its idle threads spin, which costs a short test more than they could save. */
        bool user_chose_threads = getenv("OPENBLAS_NUM_THREADS");
        setenv("OPENBLAS_NUM_THREADS", "1", false);
        library = dlopen(chosen ? chosen : "libopenblas.so.0", RTLD_LAZY | RTLD_LOCAL);
        if (!user_chose_threads)
            unsetenv("OPENBLAS_NUM_THREADS");
        tried = true;
    }
    void *symbol = library ? dlsym(library, name) : NULL;
    if (chosen && !symbol)
        wc_fail_case(NULL, 0, WC_FAILURE_RUNTIME_ERROR,
                     "WAVECHECK_BLAS is '%s', which is not a library that has %s", chosen, name);
    return symbol;
}

typedef void dgemm_function(int order, int transpose_a, int transpose_b, int m, int n, int k, double alpha,
                            const double *a, int lda, const double *b, int ldb, double beta, double *c,
                            int ldc);

/* sums += scale a b, all dense and column-major. */
static void add_product(size_t m, size_t n, size_t k, double scale, const double *a, const double *b,
                        double *sums) {
    dgemm_function *dgemm = (dgemm_function *)wc_blas_symbol("cblas_dgemm");
    if (dgemm && m && n && k && m <= INT_MAX && n <= INT_MAX && k <= INT_MAX) {
        dgemm(WC_BLAS_COLUMN_MAJOR, WC_BLAS_NO_TRANSPOSE, WC_BLAS_NO_TRANSPOSE, (int)m, (int)n, (int)k, scale,
              a, (int)m, b, (int)k, 1, sums, (int)m);
        return;
    }
    for (size_t column = 0; column < n; column++) {
        for (size_t inner = 0; inner < k; inner++) {
            double factor = scale * b[(column * k) + inner];
            for (size_t row = 0; row < m; row++)
                sums[(column * m) + row] += factor * a[(inner * m) + row];
        }
    }
}

static double *read_matrix(const char *name, wc_host_matrix matrix, size_t rows, size_t columns) {
    const wc_tensor *tensor = &matrix.tensor;
    if (tensor->rank != 2 || tensor->sizes[0] != rows || tensor->sizes[1] != columns)
        wc_fail_case(
            NULL, 0, WC_FAILURE_MISUSE,
            "the reference GEMM needs %s to be a %zu x %zu matrix, and it is %zu x %zu in %u dimensions",
            name, rows, columns, tensor->sizes[0], tensor->sizes[1], tensor->rank);
    double *values = WC_NEW(double, wc_tensor_count(tensor));
    wc_tensor_read(tensor, matrix.data, values);
    return values;
}

static void drop_signs(double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i]);
}

/* A term of the result passes through at most k additions, its own product, and the steps for alpha and beta.
 * Each errs by less than one epsilon, so the sum errs by less than that many times the terms' magnitudes. */
static double relative_error_bound(wc_number_type accumulator, size_t k) {
    return expm1((double)(k + 3) * wc_number_epsilon(accumulator));
}

wc_expected wc_reference_gemm(double alpha, wc_host_matrix a, wc_host_matrix b, double beta, wc_host_matrix c,
                              wc_number_type accumulator) {
    size_t m = a.tensor.sizes[0];
    size_t k = a.tensor.sizes[1];
    size_t n = b.tensor.sizes[1];
    size_t count = m * n;
    double *a_values = read_matrix("A", a, m, k);
    double *b_values = read_matrix("B", b, k, n);
    double *values = beta == 0 ? WC_NEW(double, count) : read_matrix("C", c, m, n);
    for (size_t i = 0; i < count; i++)
        values[i] *= beta;
    double error = relative_error_bound(accumulator, k);
    double *bounds = error > 0 ? WC_NEW(double, count) : NULL;
    /* Each step for alpha and beta may also underflow, where no error is relative. */
    double underflow = 3 * wc_number_ulp(accumulator, 0);
    for (size_t i = 0; bounds && i < count; i++)
        bounds[i] = (error * fabs(values[i])) + underflow;
    add_product(m, n, k, alpha, a_values, b_values, values);
    if (bounds) {
        drop_signs(a_values, m * k);
        drop_signs(b_values, k * n);
        add_product(m, n, k, error * fabs(alpha), a_values, b_values, bounds);
    }
    return (wc_expected){m, n, values, bounds};
}
