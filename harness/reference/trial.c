#include <math.h>
#include <string.h>
#include <wavecheck/gemm_trial.h>
#include <wavecheck/wavecheck.h>

#include "harness/running.h"
#include "support/random.h"

enum { MATRIX_A, MATRIX_B, MATRIX_C, MATRIX_D, SCALES_A, SCALES_B, MATRIX_COUNT };
/* Over fewer elements than this, cancellation can make the reference's norm as small as a rounding error. */
enum { FEWEST_ELEMENTS_FOR_NORM = 64 };

static wc_gemm_trial complete_trial(const char *file, int line, const wc_gemm_form *form,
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
    if (!wc_gemm_complete_extras(form, &trial.sizes, &trial.extras, &error))
        wc_fail_case(file, line, WC_FAILURE_MISUSE, "%s", error.message);
    trial.exact |= wc_number_is_integer(form->d);
    return trial;
}

static wc_grid grid_of(const wc_gemm_form *form, const wc_gemm_sizes *sizes, const wc_gemm_extras *extras) {
    const wc_tiling *tiling = &form->tiling;
    wc_grid grid = wc_grid_1d(extras->workgroups, tiling->waves_m * tiling->waves_n * form->wave_size);
    if (!form->stream_k)
        grid.blocks = (wc_dimensions){((sizes->m - 1) / tiling->macro_m) + 1,
                                      ((sizes->n - 1) / tiling->macro_n) + 1, extras->batch};
    return grid;
}

void wc_launch_gemm(const char *file, int line, wc_kernel *kernel, const wc_gemm_form *form,
                    wc_gemm_trial trial, wc_buffer *const matrices[]) {
    trial = complete_trial(file, line, form, trial);
    wc_gemm_sizes sizes = trial.sizes;
    wc_gemm_extras extras = trial.extras;
    wc_number_type scalars = wc_gemm_sum_type(form);
    wc_element scalar = {WC_ELEMENT_UNSIGNED, wc_number_bits(scalars) / 8};
    uint64_t alpha = wc_number_encode(scalars, trial.alpha);
    uint64_t beta = wc_number_encode(scalars, trial.beta);
    wc_buffer *a_scales = form->block_scaled ? matrices[SCALES_A] : NULL;
    wc_buffer *b_scales = form->block_scaled ? matrices[SCALES_B] : NULL;
    wc_buffer *partials = NULL;
    wc_buffer *flags = NULL;
    if (form->stream_k) {
        wc_gemm_workspace workspace = wc_gemm_workspace_of(form, extras.workgroups);
        size_t flag_count = workspace.flag_bytes / sizeof(uint32_t);
        partials = WC_OUTPUT("partials", uint32_t, workspace.partial_bytes / sizeof(uint32_t));
        flags = WC_IN_OUT("flags", WC_NEW(uint32_t, flag_count), flag_count);
    }
    const struct {
        bool is_taken;
        wc_argument argument;
    } possible[] = {
        {true, WC_ARGUMENT(matrices[MATRIX_A])},
        {true, WC_ARGUMENT(matrices[MATRIX_B])},
        {true, WC_ARGUMENT(matrices[MATRIX_C])},
        {true, WC_ARGUMENT(matrices[MATRIX_D])},
        {true, WC_ARGUMENT(sizes.m)},
        {true, WC_ARGUMENT(sizes.n)},
        {true, WC_ARGUMENT(sizes.k)},
        {true, WC_ARGUMENT(sizes.lda)},
        {true, WC_ARGUMENT(sizes.ldb)},
        {true, WC_ARGUMENT(sizes.ldc)},
        {true, WC_ARGUMENT(sizes.ldd)},
        {true, {scalar, &alpha}},
        {true, {scalar, &beta}},
        {form->block_scaled, WC_ARGUMENT(a_scales)},
        {form->block_scaled, WC_ARGUMENT(b_scales)},
        {form->block_scaled, WC_ARGUMENT(extras.lda_scales)},
        {form->block_scaled, WC_ARGUMENT(extras.ldb_scales)},
        {form->batched, WC_ARGUMENT(extras.batch)},
        {form->batched, WC_ARGUMENT(extras.stride_a)},
        {form->batched, WC_ARGUMENT(extras.stride_b)},
        {form->batched, WC_ARGUMENT(extras.stride_c)},
        {form->batched, WC_ARGUMENT(extras.stride_d)},
        {form->stream_k, WC_ARGUMENT(partials)},
        {form->stream_k, WC_ARGUMENT(flags)},
        {form->stream_k, WC_ARGUMENT(extras.workgroups)},
    };
    wc_argument arguments[WC_COUNT(possible)];
    size_t count = 0;
    for (size_t i = 0; i < WC_COUNT(possible); i++) {
        if (possible[i].is_taken)
            arguments[count++] = possible[i].argument;
    }
    wc_launch(file, line, kernel, grid_of(form, &sizes, &extras), arguments, count);
    if (form->stream_k) {
        wc_buffer_free(partials);
        wc_buffer_free(flags);
    }
}

/* The same matrix of each problem in a batch: the third dimension counts them. */
typedef struct stack {
    wc_tensor tensor;
    const uint8_t *data;
} stack;

static wc_tensor stacked(wc_tensor matrix, size_t count, size_t stride) {
    matrix.rank = 3;
    matrix.sizes[2] = count;
    matrix.strides[2] = stride;
    return matrix;
}

static wc_host_matrix matrix_of(stack all, size_t problem) {
    size_t first = problem * all.tensor.strides[2] * wc_number_bits(all.tensor.type) / 8;
    all.tensor.rank = 2;
    return (wc_host_matrix){all.tensor, wc_tensor_count(&all.tensor) ? all.data + first : all.data};
}

/* Every byte starts as one that makes NaNs, in a type that has them, and stays so without `values`. */
static stack make_stack(wc_tensor tensor, const double *values) {
    bool is_float8 = wc_number_bits(tensor.type) == 8 && !wc_number_is_integer(tensor.type);
    size_t bytes = WC_MAX(wc_tensor_bytes(&tensor), sizeof(double));
    uint8_t *data = wc_alloc(bytes, 1);
    memset(data, is_float8 ? (int)wc_number_encode(tensor.type, NAN) : 0xff, bytes);
    if (values)
        wc_tensor_write(&tensor, data, values);
    return (stack){tensor, data};
}

/* Never 0, which would hide the other factor. Some matrix units flush subnormal inputs, so there are none.
 * The narrowest floats have few normal values below 1, or none. */
static stack draw_stack(wc_tensor tensor, uint64_t seed, bool exact) {
    bool is_integer = wc_number_is_integer(tensor.type);
    double smallest = is_integer ? 1 : wc_number_ulp(tensor.type, 0) / wc_number_epsilon(tensor.type);
    double largest = wc_number_bits(tensor.type) < 8 ? 4 : 1;
    size_t count = wc_tensor_count(&tensor);
    double *values = WC_NEW(double, count);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = wc_next_random(&seed);
        double sign = bits & 1 ? -1 : 1;
        if (is_integer)
            values[i] = (int8_t)(bits >> 8) ? (int8_t)(bits >> 8) : 1;
        else if (exact)
            values[i] = sign * (double)(1 + ((bits >> 8) % 4));
        else
            values[i] = sign * WC_MAX((double)(bits >> 11) * 0x1p-53 * largest, smallest);
    }
    return make_stack(tensor, values);
}

/* From 1/4 to 2, so that sums stay exact, times a far larger power of two for each block of K. A's and B's
 * have opposite `direction`s, so that those cancel, but only if the kernel pairs the right blocks. */
static stack draw_scales(size_t across, size_t leading, const wc_gemm_trial *trial, uint64_t seed,
                         int direction) {
    enum { FURTHEST = 40 };
    size_t blocks = (trial->sizes.k + WC_GEMM_SCALE_BLOCK - 1) / WC_GEMM_SCALE_BLOCK;
    wc_tensor tensor = stacked(wc_tensor_matrix(WC_NUMBER_E8M0, blocks, across, WC_COLUMN_MAJOR, leading),
                               trial->extras.batch, leading * across);
    size_t count = wc_tensor_count(&tensor);
    double *values = WC_NEW(double, count);
    for (size_t i = 0; i < count; i++) {
        int of_block = (int)(wc_mix64(i % blocks) % ((2 * FURTHEST) + 1)) - FURTHEST;
        values[i] = ldexp(1, (direction * of_block) + (int)(wc_next_random(&seed) % 4) - 2);
    }
    return make_stack(tensor, values);
}

/* A matrix of doubles. The rows of `factor` are K, as those of `scales` are its blocks. */
static wc_host_matrix apply_scales(wc_host_matrix factor, wc_host_matrix scales) {
    size_t k = factor.tensor.sizes[0];
    size_t across = factor.tensor.sizes[1];
    double *values = WC_NEW(double, k *across);
    double *multipliers = WC_NEW(double, wc_tensor_count(&scales.tensor));
    wc_tensor_read(&factor.tensor, factor.data, values);
    wc_tensor_read(&scales.tensor, scales.data, multipliers);
    for (size_t column = 0; column < across; column++) {
        for (size_t i = 0; i < k; i++)
            values[(column * k) + i] *=
                multipliers[(column * scales.tensor.sizes[0]) + (i / WC_GEMM_SCALE_BLOCK)];
    }
    return (wc_host_matrix){wc_tensor_matrix(WC_NUMBER_F64, k, across, WC_COLUMN_MAJOR, 0), values};
}

static wc_host_matrix transposed(wc_host_matrix matrix) {
    return (wc_host_matrix){wc_tensor_transpose(&matrix.tensor), matrix.data};
}

static wc_buffer *make_buffer(const char *name, stack matrices) {
    wc_element element = {WC_ELEMENT_UNSIGNED, (wc_number_bits(matrices.tensor.type) + 7) / 8};
    size_t count = wc_tensor_bytes(&matrices.tensor) / element.size;
    return wc_buffer_create(name, matrices.data ? WC_BUFFER_INPUT : WC_BUFFER_OUTPUT, element, matrices.data,
                            WC_MAX(count, 1U));
}

/* From the end of each column to the start of the next, which may be the next problem's first. */
static bool check_padding(const char *file, int line, stack d) {
    const size_t *sizes = d.tensor.sizes;
    size_t width = wc_number_bits(d.tensor.type) / 8;
    for (size_t column = 0; column + 1 < sizes[1] * sizes[2]; column++) {
        size_t start = wc_tensor_offset(&d.tensor, column * sizes[0]) * width;
        size_t next = wc_tensor_offset(&d.tensor, (column + 1) * sizes[0]) * width;
        for (size_t byte = start + (sizes[0] * width); byte < next; byte++) {
            if (d.data[byte] == WC_SENTINEL_BYTE)
                continue;
            wc_record_failure((wc_failure){
                .kind = WC_FAILURE_MISMATCH,
                .file = file,
                .line = line,
                .message = wc_sprintf(
                    "D's padding was written at row %zu of column %zu%s: D has %zu rows, and ldd is %zu",
                    (byte - start) / width, column % sizes[1],
                    sizes[2] > 1 ? wc_sprintf(" of problem %zu", column / sizes[1]) : "", sizes[0],
                    d.tensor.strides[1])});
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

static void make_matrices(const wc_gemm_form *form, const wc_gemm_trial *trial,
                          stack matrices[MATRIX_COUNT]) {
    const wc_gemm_sizes *sizes = &trial->sizes;
    const wc_gemm_extras *extras = &trial->extras;
    uint64_t seed = trial->seed ? trial->seed : (wc_random() >> 1) + 1;
    wc_tensor a = wc_tensor_matrix(form->a, sizes->m, sizes->k, order_of(form->transpose_a), sizes->lda);
    wc_tensor b = wc_tensor_matrix(form->b, sizes->k, sizes->n, order_of(form->transpose_b), sizes->ldb);
    wc_tensor c = wc_tensor_matrix(form->d, sizes->m, sizes->n, WC_COLUMN_MAJOR, sizes->ldc);
    wc_tensor d = wc_tensor_matrix(form->d, sizes->m, sizes->n, WC_COLUMN_MAJOR, sizes->ldd);
    matrices[MATRIX_A] = draw_stack(stacked(a, extras->batch, extras->stride_a), seed + 1, trial->exact);
    matrices[MATRIX_B] = draw_stack(stacked(b, extras->batch, extras->stride_b), seed + 2, trial->exact);
    c = stacked(c, extras->batch, extras->stride_c);
    matrices[MATRIX_C] = trial->beta == 0 ? make_stack(c, NULL) : draw_stack(c, seed, trial->exact);
    matrices[MATRIX_D] = (stack){stacked(d, extras->batch, extras->stride_d), NULL};
    if (form->block_scaled) {
        matrices[SCALES_A] = draw_scales(sizes->m, extras->lda_scales, trial, seed + 3, 1);
        matrices[SCALES_B] = draw_scales(sizes->n, extras->ldb_scales, trial, seed + 4, -1);
    }
}

/* The norm's limit is relative, and the spacing of subnormals is not. */
static bool can_judge_by_norm(wc_number_type type, const wc_expected *expected) {
    size_t count = expected->rows * expected->columns;
    double least_normal = wc_number_ulp(type, 0) / wc_number_epsilon(type);
    for (size_t i = 0; count >= FEWEST_ELEMENTS_FOR_NORM && i < count; i++) {
        if (fabs(expected->values[i]) >= least_normal)
            return true;
    }
    return false;
}

static bool fits(wc_number_type sums, double value) {
    return sums != WC_NUMBER_F32 || (float)value == value;
}

/* The sums of small integers are exact, but the steps for alpha and beta may round, and which of them are
 * fused is the kernel's choice. So an element has a bound if one of its steps can round, and none otherwise.
 */
static wc_expected expect_exact_sums(double alpha, wc_host_matrix a, wc_host_matrix b, double beta,
                                     wc_host_matrix c, wc_number_type sums) {
    const wc_expected product = wc_reference_gemm(1, a, b, 0, c, WC_NUMBER_I32);
    size_t count = product.rows * product.columns;
    double *values = WC_NEW(double, count);
    double *bounds = WC_NEW(double, count);
    if (beta != 0)
        wc_tensor_read(&c.tensor, c.data, values);
    for (size_t i = 0; i < count; i++) {
        double scaled = alpha * product.values[i];
        double added = beta * values[i];
        double total = scaled + added;
        bool is_exact_in_f64 = fma(alpha, product.values[i], -scaled) == 0 &&
                               fma(beta, values[i], -added) == 0 && total - scaled == added &&
                               total - added == scaled;
        if (!is_exact_in_f64 || !fits(sums, scaled) || !fits(sums, added) || !fits(sums, total))
            bounds[i] =
                wc_number_ulp(sums, scaled) + wc_number_ulp(sums, added) + (2 * wc_number_ulp(sums, total));
        values[i] = total;
    }
    return (wc_expected){product.rows, product.columns, values, bounds};
}

static bool check_problem(const char *file, int line, const wc_gemm_form *form, const wc_gemm_trial *trial,
                          const stack matrices[MATRIX_COUNT], size_t problem) {
    const wc_gemm_sizes *sizes = &trial->sizes;
    wc_host_matrix a = matrix_of(matrices[MATRIX_A], problem);
    wc_host_matrix b = matrix_of(matrices[MATRIX_B], problem);
    if (form->block_scaled) {
        a = transposed(apply_scales(transposed(a), matrix_of(matrices[SCALES_A], problem)));
        b = apply_scales(b, matrix_of(matrices[SCALES_B], problem));
    }
    /* The kernel gets alpha and beta rounded to the type of its sums. */
    wc_number_type sums = wc_gemm_sum_type(form);
    double alpha = wc_number_decode(sums, wc_number_encode(sums, trial->alpha));
    double beta = wc_number_decode(sums, wc_number_encode(sums, trial->beta));
    wc_host_matrix c = matrix_of(matrices[MATRIX_C], problem);
    wc_expected expected = trial->exact && !wc_number_is_integer(sums)
                               ? expect_exact_sums(alpha, a, b, beta, c, sums)
                               : wc_reference_gemm(alpha, a, b, beta, c, sums);
    require_results_fit(file, line, form->d, &expected);
    bool has_norm = !trial->exact && can_judge_by_norm(form->d, &expected);
    wc_tolerance tolerance = wc_within_bounds(has_norm ? wc_gemm_norm_limit(form->d, sizes->k) : 0);
    const char *which = form->batched ? wc_sprintf(", in problem %zu of the batch", problem) : "";
    return wc_check_matrix(file, line, wc_sprintf("D == alpha op(A) op(B) + beta C%s", which),
                           matrix_of(matrices[MATRIX_D], problem), &expected, tolerance, &form->tiling);
}

bool wc_check_gemm(const char *file, int line, wc_kernel *kernel, const wc_gemm_form *form,
                   wc_gemm_trial trial) {
    static const char *const names[MATRIX_COUNT] = {"A", "B", "C", "D", "A_scales", "B_scales"};
    trial = complete_trial(file, line, form, trial);
    const wc_gemm_sizes sizes = trial.sizes;
    const wc_gemm_extras extras = trial.extras;
    INFO("M, N, K = %u, %u, %u; lda, ldb, ldc, ldd = %u, %u, %u, %u; alpha %g, beta %g; %s%s%s", sizes.m,
         sizes.n, sizes.k, sizes.lda, sizes.ldb, sizes.ldc, sizes.ldd, trial.alpha, trial.beta,
         trial.exact ? "integers" : "reals", form->batched ? wc_sprintf("; a batch of %u", extras.batch) : "",
         form->stream_k ? wc_sprintf("; %u workgroups", extras.workgroups) : "");
    stack matrices[MATRIX_COUNT];
    wc_buffer *buffers[MATRIX_COUNT] = {0};
    size_t count = form->block_scaled ? MATRIX_COUNT : SCALES_A;
    make_matrices(form, &trial, matrices);
    for (size_t i = 0; i < count; i++)
        buffers[i] = make_buffer(names[i], matrices[i]);
    wc_launch_gemm(file, line, kernel, form, trial, buffers);
    matrices[MATRIX_D].data = wc_buffer_read(buffers[MATRIX_D]);

    bool passed = true;
    for (size_t problem = 0; passed && problem < extras.batch; problem++)
        passed = check_problem(file, line, form, &trial, matrices, problem);
    passed = check_padding(file, line, matrices[MATRIX_D]) && passed;
    for (size_t i = 0; i < count; i++)
        wc_buffer_free(buffers[i]);
    return passed;
}
