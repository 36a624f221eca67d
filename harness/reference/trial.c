#include <math.h>
#include <string.h>
#include <wavecheck/gemm_trial.h>
#include <wavecheck/wavecheck.h>

#include "harness/running.h"
#include "support/random.h"

enum { MATRIX_A, MATRIX_B, MATRIX_C, MATRIX_D, MATRIX_COUNT };
/* Over fewer elements than this, cancellation can make the reference's norm as small as a rounding error. */
enum { FEWEST_ELEMENTS_FOR_NORM = 64 };

static wc_gemm_sizes complete_sizes(const char *file, int line, const wc_gemm_form *form,
                                    wc_gemm_trial trial) {
    const wc_tiling *tiling = &form->tiling;
    if (!tiling->macro_m || !tiling->macro_n || !form->macro_k || !form->wave_size)
        wc_fail_case(file, line, WC_FAILURE_MISUSE, "the GEMM's form needs a macro tile and a wave size");
    bool whole_scalars = trial.alpha == (int32_t)wc_number_encode(WC_NUMBER_I32, trial.alpha) &&
                         trial.beta == (int32_t)wc_number_encode(WC_NUMBER_I32, trial.beta);
    if (wc_number_is_integer(form->d) && !whole_scalars)
        wc_fail_case(file, line, WC_FAILURE_MISUSE,
                     "an integer GEMM needs a whole alpha and beta, not %g and %g", trial.alpha, trial.beta);
    wc_error error;
    if (!wc_gemm_complete_sizes(form, &trial.sizes, &error))
        wc_fail_case(file, line, WC_FAILURE_MISUSE, "%s", error.message);
    return trial.sizes;
}

static wc_number_type scalar_type(const wc_gemm_form *form) {
    return wc_number_is_integer(form->d) ? WC_NUMBER_I32 : WC_NUMBER_F32;
}

void wc_launch_gemm(const char *file, int line, wc_kernel *kernel, const wc_gemm_form *form,
                    wc_gemm_trial trial, wc_buffer *const matrices[4]) {
    const wc_tiling *tiling = &form->tiling;
    wc_gemm_sizes sizes = complete_sizes(file, line, form, trial);
    uint32_t alpha = (uint32_t)wc_number_encode(scalar_type(form), trial.alpha);
    uint32_t beta = (uint32_t)wc_number_encode(scalar_type(form), trial.beta);
    wc_grid grid = {
        .blocks = {((sizes.m - 1) / tiling->macro_m) + 1, ((sizes.n - 1) / tiling->macro_n) + 1, 1},
        .threads = {tiling->waves_m * tiling->waves_n * form->wave_size, 1, 1}};
    const wc_argument arguments[] = {
        WC_ARGUMENT(matrices[MATRIX_A]),
        WC_ARGUMENT(matrices[MATRIX_B]),
        WC_ARGUMENT(matrices[MATRIX_C]),
        WC_ARGUMENT(matrices[MATRIX_D]),
        WC_ARGUMENT(sizes.m),
        WC_ARGUMENT(sizes.n),
        WC_ARGUMENT(sizes.k),
        WC_ARGUMENT(sizes.lda),
        WC_ARGUMENT(sizes.ldb),
        WC_ARGUMENT(sizes.ldc),
        WC_ARGUMENT(sizes.ldd),
        WC_ARGUMENT(alpha),
        WC_ARGUMENT(beta),
    };
    wc_launch(file, line, kernel, grid, arguments, WC_COUNT(arguments));
}

/* Never 0, which would hide the other factor. Some matrix units flush subnormal inputs, so there are none. */
static double draw_value(uint64_t *state, bool exact, bool is_integer, double smallest_normal) {
    uint64_t bits = wc_next_random(state);
    double sign = bits & 1 ? -1 : 1;
    if (is_integer)
        return (int8_t)(bits >> 8) ? (int8_t)(bits >> 8) : 1;
    if (exact)
        return sign * (double)(1 + ((bits >> 8) % 4));
    double magnitude = (double)(bits >> 11) * 0x1p-53;
    return sign * WC_MAX(magnitude, smallest_normal);
}

/* Every byte starts as one that makes NaNs, and stays so if `seed` is 0. */
static wc_host_matrix make_matrix(wc_tensor tensor, uint64_t seed, bool exact) {
    bool is_integer = wc_number_is_integer(tensor.type);
    size_t bytes = WC_MAX(wc_tensor_bytes(&tensor), sizeof(double));
    void *data = wc_alloc(bytes, 1);
    memset(data,
           wc_number_bits(tensor.type) == 8 && !is_integer ? (int)wc_number_encode(tensor.type, NAN) : 0xff,
           bytes);
    if (seed) {
        double smallest_normal =
            is_integer ? 1 : wc_number_ulp(tensor.type, 0) / wc_number_epsilon(tensor.type);
        size_t count = wc_tensor_count(&tensor);
        double *values = WC_NEW(double, count);
        for (size_t i = 0; i < count; i++)
            values[i] = draw_value(&seed, exact, is_integer, smallest_normal);
        wc_tensor_write(&tensor, data, values);
    }
    return (wc_host_matrix){tensor, data};
}

static wc_buffer *make_buffer(const char *name, wc_buffer_role role, wc_host_matrix matrix) {
    wc_element element = {WC_ELEMENT_UNSIGNED, wc_number_bits(matrix.tensor.type) / 8};
    size_t count = wc_tensor_bytes(&matrix.tensor) / element.size;
    return wc_buffer_create(name, role, element, matrix.data, WC_MAX(count, 1U));
}

static bool check_padding(const char *file, int line, wc_host_matrix d) {
    size_t width = wc_number_bits(d.tensor.type) / 8;
    size_t pitch = d.tensor.strides[1] * width;
    const uint8_t *bytes = d.data;
    for (size_t column = 0; column + 1 < d.tensor.sizes[1]; column++) {
        for (size_t byte = d.tensor.sizes[0] * width; byte < pitch; byte++) {
            if (bytes[(column * pitch) + byte] == WC_SENTINEL_BYTE)
                continue;
            wc_record_failure((wc_failure){
                .kind = WC_FAILURE_MISMATCH,
                .file = file,
                .line = line,
                .message = wc_sprintf(
                    "D's padding was written at row %zu of column %zu: D has %zu rows, and ldd is %zu",
                    byte / width, column, d.tensor.sizes[0], d.tensor.strides[1])});
            return false;
        }
    }
    return true;
}

/* An infinity matches whatever else overflows, and an integer kernel wraps where the reference saturates. */
static void require_results_fit(const char *file, int line, wc_number_type type,
                                const wc_expected *expected) {
    for (size_t i = 0; i < expected->rows * expected->columns; i++) {
        double value = expected->values[i];
        double stored = wc_number_decode(type, wc_number_encode(type, value));
        if (wc_number_is_integer(type) ? stored != value : !isfinite(stored))
            wc_fail_case(
                file, line, WC_FAILURE_MISUSE,
                "D would hold %g, which overflows %s and cannot be checked; make alpha or beta smaller",
                value, wc_number_name(type));
    }
}

static wc_matrix_order order_of(bool transposed) {
    return transposed ? WC_ROW_MAJOR : WC_COLUMN_MAJOR;
}

bool wc_check_gemm(const char *file, int line, wc_kernel *kernel, const wc_gemm_form *form,
                   wc_gemm_trial trial) {
    wc_gemm_sizes sizes = complete_sizes(file, line, form, trial);
    bool exact = trial.exact || wc_number_is_integer(form->d);
    INFO("M, N, K = %u, %u, %u; lda, ldb, ldc, ldd = %u, %u, %u, %u; alpha %g, beta %g; %s", sizes.m, sizes.n,
         sizes.k, sizes.lda, sizes.ldb, sizes.ldc, sizes.ldd, trial.alpha, trial.beta,
         exact ? "integers" : "reals");
    uint64_t seed = trial.seed ? trial.seed : (wc_random() >> 1) + 1;
    wc_host_matrix a = make_matrix(
        wc_tensor_matrix(form->a, sizes.m, sizes.k, order_of(form->transpose_a), sizes.lda), seed + 1, exact);
    wc_host_matrix b = make_matrix(
        wc_tensor_matrix(form->b, sizes.k, sizes.n, order_of(form->transpose_b), sizes.ldb), seed + 2, exact);
    wc_host_matrix c = make_matrix(wc_tensor_matrix(form->d, sizes.m, sizes.n, WC_COLUMN_MAJOR, sizes.ldc),
                                   trial.beta == 0 ? 0 : seed, exact);
    wc_host_matrix d = {wc_tensor_matrix(form->d, sizes.m, sizes.n, WC_COLUMN_MAJOR, sizes.ldd), NULL};
    wc_buffer *const buffers[MATRIX_COUNT] = {
        make_buffer("A", WC_BUFFER_INPUT, a), make_buffer("B", WC_BUFFER_INPUT, b),
        make_buffer("C", WC_BUFFER_INPUT, c), make_buffer("D", WC_BUFFER_OUTPUT, d)};
    wc_launch_gemm(file, line, kernel, form, trial, buffers);
    d.data = wc_buffer_read(buffers[MATRIX_D]);

    /* The kernel gets alpha and beta in 32 bits, and exact sums need no bounds. */
    wc_number_type scalars = scalar_type(form);
    wc_expected expected = wc_reference_gemm(
        wc_number_decode(scalars, wc_number_encode(scalars, trial.alpha)), a, b,
        wc_number_decode(scalars, wc_number_encode(scalars, trial.beta)), c, exact ? WC_NUMBER_I32 : scalars);
    require_results_fit(file, line, form->d, &expected);
    bool has_norm = (size_t)sizes.m * sizes.n >= FEWEST_ELEMENTS_FOR_NORM;
    wc_tolerance tolerance =
        exact ? wc_exactly() : wc_within_bounds(has_norm ? wc_gemm_norm_limit(form->d, sizes.k) : 0);
    bool passed = wc_check_matrix(file, line, "D == alpha op(A) op(B) + beta C", d, &expected, tolerance,
                                  &form->tiling);
    passed = check_padding(file, line, d) && passed;
    for (unsigned i = 0; i < MATRIX_COUNT; i++)
        wc_buffer_free(buffers[i]);
    return passed;
}
