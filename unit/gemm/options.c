/* The generator's types and options that the jammed cases leave out. */
#include "gemm/common.h"

typedef struct typed {
    const char *name, *needs;
    wc_number_type a, b, d;
} typed;

#define F8_NEEDS "HasWMMA HasWMMA_f32_16x16x16_f8|HasWMMA_f32_16x16x64_f8"

static const typed types[] = {
    MFMA_AND_WMMA("types.f16", WC_NUMBER_F16, WC_NUMBER_F16, WC_NUMBER_F32),
    MFMA_AND_WMMA("types.bf16", WC_NUMBER_BF16, WC_NUMBER_BF16, WC_NUMBER_BF16),
    MFMA_AND_WMMA("types.i8", WC_NUMBER_I8, WC_NUMBER_I8, WC_NUMBER_I32),
    {"mfma.types.f32", "HasMFMA", WC_NUMBER_F32, WC_NUMBER_F32, WC_NUMBER_F32},
    {"wmma.types.f32", "HasWMMA HasWMMA_f32_16x16x4_f32", WC_NUMBER_F32, WC_NUMBER_F32, WC_NUMBER_F32},
    {"mfma.types.fp8", "HasMFMA HasMFMA_fp8", WC_NUMBER_E4M3, WC_NUMBER_E4M3, WC_NUMBER_F32},
    {"wmma.types.fp8", F8_NEEDS, WC_NUMBER_E4M3, WC_NUMBER_E4M3, WC_NUMBER_F32},
    {"mfma.types.bf8_fp8", "HasMFMA HasMFMA_fp8", WC_NUMBER_E5M2, WC_NUMBER_E4M3, WC_NUMBER_F16},
    {"wmma.types.bf8_fp8", F8_NEEDS, WC_NUMBER_E5M2, WC_NUMBER_E4M3, WC_NUMBER_F16},
};

/* Every shape of instruction that the target has for the types, in every wave size. Neither operand is
 * transposed, so B's fragments are read whole and A's element by element. */
TEST_CASE_TABLE("gemm", "[gpu][gemm]", types) {
    for (unsigned wave_size = 32; wave_size <= 64; wave_size *= 2) {
        wc_gemm_problem problem = wc_gemm_defaults(row->a);
        problem.form.b = row->b;
        problem.form.d = row->d;
        problem.form.wave_size = wave_size;
        wc_gemm_shape shapes[WC_GEMM_MAX_SHAPES];
        size_t count = wc_gemm_shapes(wc_target(), &problem.form, shapes);
        for (size_t i = 0; i < count; i++) {
            problem.form.tiling.wave_tile = shapes[i].wave_tile;
            problem.wave_k = shapes[i].wave_k;
            problem.store = i % 2 ? WC_GEMM_DIRECT : WC_GEMM_VIA_LDS;
            shape_gemm(&problem, 1, 2, 2);
            exercise_gemm(&problem);
        }
    }
}

typedef struct prefetch {
    const char *name, *needs;
    unsigned unroll_k, in_flight, lds_factor;
    bool mix, direct_a, unfused, edges;
} prefetch;

static const prefetch prefetches[] = {
    MFMA_AND_WMMA("prefetch.one_step", .unroll_k = 2, .in_flight = 1),
    MFMA_AND_WMMA("prefetch.two_steps_mixed", .unroll_k = 2, .in_flight = 2, .lds_factor = 2, .mix = true),
    MFMA_AND_WMMA("prefetch.four_steps", .unroll_k = 4, .in_flight = 4, .lds_factor = 1),
    MFMA_AND_WMMA("prefetch.direct_a_unfused", .unroll_k = 2, .in_flight = 2, .lds_factor = 2,
                  .direct_a = true, .unfused = true),
    MFMA_AND_WMMA("prefetch.edges", .unroll_k = 2, .in_flight = 2, .mix = true, .edges = true),
};

TEST_CASE_TABLE("gemm", "[gpu][gemm]", prefetches) {
    wc_gemm_problem problem = wc_gemm_defaults(WC_NUMBER_F16);
    problem.form.edges = row->edges;
    problem.unroll_k = row->unroll_k;
    problem.load_a = row->direct_a ? WC_GEMM_DIRECT : WC_GEMM_VIA_LDS;
    problem.fuse_loops = !row->unfused;
    problem.prefetch = true;
    problem.prefetch_in_flight = row->in_flight;
    problem.prefetch_lds_factor = row->lds_factor;
    problem.prefetch_mix = row->mix;
    shape_gemm(&problem, 2, 2, 2);
    exercise_gemm(&problem);
}

static bool coin(void) {
    return wc_random_int(0, 1);
}

#define PICK(type, ...) \
    ((const type[]){__VA_ARGS__}[wc_random_int(0, WC_COUNT(((const type[]){__VA_ARGS__})) - 1)])

static bool draw_instruction(wc_gemm_problem *problem) {
    wc_gemm_form *form = &problem->form;
    form->a = PICK(wc_number_type, WC_NUMBER_F16, WC_NUMBER_BF16, WC_NUMBER_F32, WC_NUMBER_I8, WC_NUMBER_E4M3,
                   WC_NUMBER_E5M2);
    form->b = form->a == WC_NUMBER_E5M2 && coin() ? WC_NUMBER_E4M3 : form->a;
    form->d = form->a == WC_NUMBER_I8 ? WC_NUMBER_I32
                                      : PICK(wc_number_type, WC_NUMBER_F16, WC_NUMBER_BF16, WC_NUMBER_F32);
    form->wave_size = coin() ? 32 : 64;
    wc_gemm_shape shapes[WC_GEMM_MAX_SHAPES];
    size_t count = wc_gemm_shapes(wc_target(), form, shapes);
    if (count == 0)
        return false;
    wc_gemm_shape shape = shapes[wc_random_int(0, (int64_t)count - 1)];
    form->tiling.wave_tile = shape.wave_tile;
    problem->wave_k = shape.wave_k;
    return true;
}

/* One draw to a statement: the order in which arguments are evaluated differs between compilers. */
static wc_gemm_problem draw_problem(void) {
    wc_gemm_problem problem = {0};
    while (!draw_instruction(&problem))
        continue;
    problem.form.transpose_a = coin();
    problem.form.transpose_b = coin();
    problem.form.edges = coin();
    problem.form.tiling.waves_m = PICK(unsigned, 1, 2, 3, 4);
    problem.form.tiling.waves_n = PICK(unsigned, 1, 2, 3, 4);
    problem.load_a = PICK(wc_gemm_path, WC_GEMM_VIA_LDS, WC_GEMM_VIA_LDS, WC_GEMM_DIRECT);
    problem.load_b = PICK(wc_gemm_path, WC_GEMM_VIA_LDS, WC_GEMM_VIA_LDS, WC_GEMM_DIRECT);
    problem.store = coin() ? WC_GEMM_VIA_LDS : WC_GEMM_DIRECT;
    problem.fuse_loops = PICK(bool, true, true, false);
    problem.beta_in_fma = coin();
    problem.prefetch = coin();
    problem.prefetch_in_flight = PICK(unsigned, 1, 2, 3);
    problem.prefetch_lds_factor = PICK(unsigned, 0, 1, 2);
    problem.prefetch_mix = coin();
    problem.unroll_k = problem.prefetch ? 2 * problem.prefetch_in_flight : PICK(unsigned, 0, 1, 2, 3);
    unsigned jam_m = PICK(unsigned, 1, 2, 3);
    unsigned jam_n = PICK(unsigned, 1, 2, 3);
    shape_gemm(&problem, jam_m, jam_n, PICK(unsigned, 1, 2, 2, 3, 4));
    return problem;
}

static void sweep(const void *row) {
    enum { MOST_DRAWS = 100 };
    (void)row;
    wc_error error;
    for (unsigned draw = 0; draw < MOST_DRAWS; draw++) {
        wc_gemm_problem problem = draw_problem();
        wc_generated *generated = wc_gemm_generate(wc_target(), &problem, &error);
        if (generated) {
            wc_defer(free_generated, generated);
            exercise_generated_gemm(&problem, generated);
            return;
        }
    }
    FAIL("%d problems in a row were refused, the last because %s", MOST_DRAWS, error.message);
}

/* A case's random numbers follow from its name, so each draws another problem, and can be rerun alone. */
WC_ADD_CASES {
    for (unsigned i = 0; i < (wc_nightly() ? 200U : 4U); i++) {
        wc_add_case((wc_case_definition){wc_sprintf("gemm.mfma.sweep.%u", i), "[gpu][gemm]", "HasMFMA",
                                         .body = sweep});
        wc_add_case((wc_case_definition){wc_sprintf("gemm.wmma.sweep.%u", i), "[gpu][gemm]", "HasWMMA",
                                         .body = sweep});
    }
}
