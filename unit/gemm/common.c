#include "gemm/common.h"

void shape_gemm(wc_gemm_problem *problem, unsigned jam_m, unsigned jam_n, unsigned substeps) {
    wc_error error;
    if (!wc_gemm_choose_instruction(wc_target(), problem, &error))
        FAIL("%s", error.message);
    wc_tiling *tiling = &problem->form.tiling;
    tiling->macro_m = jam_m * tiling->waves_m * tiling->wave_tile;
    tiling->macro_n = jam_n * tiling->waves_n * tiling->wave_tile;
    problem->form.macro_k = substeps * problem->wave_k;
}

/* Every leading dimension differs from the others, and from the shape. */
static wc_gemm_sizes padded(const wc_gemm_form *form, uint32_t m, uint32_t n, uint32_t k) {
    uint32_t unit = form->edges ? 1 : 16;
    return (wc_gemm_sizes){m,
                           n,
                           k,
                           .lda = (form->transpose_a ? k : m) + unit,
                           .ldb = (form->transpose_b ? n : k) + (2 * unit),
                           .ldc = m + (3 * unit),
                           .ldd = m + (4 * unit)};
}

/* `tiles` of them; with edge handling, the last is partial. */
static uint32_t extent(const wc_gemm_form *form, unsigned tiles, unsigned tile) {
    return (tiles * tile) - (form->edges ? (uint32_t)wc_random_int(0, tile - 1) : 0);
}

void exercise_generated_gemm(const wc_gemm_problem *problem, wc_generated *generated) {
    INFO("%s", generated->name);
    wc_kernel *kernel = load_generated(generated);
    const wc_gemm_form *form = &problem->form;
    unsigned unroll = WC_MAX(problem->unroll_k, 1U);
    unsigned macro_m = form->tiling.macro_m;
    unsigned macro_n = form->tiling.macro_n;

    /* Two trips of the main loop, and the longest tail. */
    wc_gemm_sizes sizes = padded(form, extent(form, 2, macro_m), extent(form, 2, macro_n),
                                 extent(form, (3 * unroll) - 1, form->macro_k));
    CHECK_GEMM(kernel, form, (wc_gemm_trial){sizes, .alpha = 2, .beta = -3, .exact = true});
    /* One trip and no tail, without C. */
    sizes =
        padded(form, extent(form, 2, macro_m), extent(form, 2, macro_n), extent(form, unroll, form->macro_k));
    CHECK_GEMM(kernel, form, (wc_gemm_trial){sizes, .alpha = -3, .beta = 0});
    /* The tail alone, if there is one, with results that need rounding. */
    sizes = (wc_gemm_sizes){.m = macro_m, .n = macro_n, .k = form->macro_k};
    bool whole = wc_number_is_integer(form->d);
    CHECK_GEMM(kernel, form, (wc_gemm_trial){sizes, .alpha = whole ? 7 : 0.7, .beta = whole ? 13 : 1.3});
}

void exercise_gemm(wc_gemm_problem *problem) {
    exercise_generated_gemm(problem, generate_gemm(problem));
}
