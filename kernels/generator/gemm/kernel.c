/* The kernel's entry: its arguments, and which part of D each wave owns. */
#include "kernel.h"

#include <stdlib.h>

#include "support/memory.h"
#include "support/random.h"
#include "support/text.h"

wc_reg gemm_accumulators(const gemm_kernel *kernel, unsigned i, unsigned j) {
    unsigned registers = kernel->plan->instruction.d.registers;
    return wc_reg_slice(kernel->accumulators, ((j * kernel->plan->sides[GEMM_A].jam) + i) * registers,
                        registers);
}

void gemm_pack_halves(wc_emitter *e, wc_number_type type, wc_reg packed, wc_reg low, wc_reg high) {
    /* v_pack_b32_f16 is arithmetic: it would change a bf16 whose bits spell a signalling f16 NaN. */
    if (type == WC_NUMBER_F16)
        wc_emit(e, "v_pack_b32_f16 %s, %s, %s", packed.name, low.name, high.name);
    else
        wc_emit(e, "v_lshl_or_b32 %s, %s, 16, %s", packed.name, high.name, low.name);
}

static void read_arguments(gemm_kernel *kernel) {
    enum { MATRICES = 4 };
    static const char *const pointer_names[MATRICES] = {"A", "B", "C", "D"};
    static const char *const leading_names[MATRICES] = {"lda", "ldb", "ldc", "ldd"};
    wc_emitter *e = kernel->e;
    const gemm_plan *plan = kernel->plan;
    wc_reg pointers[MATRICES];
    wc_reg leading[MATRICES];
    wc_reg extents[GEMM_SIDES];
    for (unsigned i = 0; i < MATRICES; i++)
        pointers[i] = wc_emit_pointer_argument(e, pointer_names[i]);
    extents[GEMM_A] = wc_emit_value_argument(e, "m", 4);
    extents[GEMM_B] = wc_emit_value_argument(e, "n", 4);
    kernel->k = wc_emit_value_argument(e, "k", 4);
    for (unsigned i = 0; i < MATRICES; i++)
        leading[i] = wc_emit_value_argument(e, leading_names[i], 4);
    kernel->alpha = wc_emit_value_argument(e, "alpha", 4);
    kernel->beta = wc_emit_value_argument(e, "beta", 4);

    wc_reg outside = {0};
    if (plan->problem->form.edges) {
        outside = wc_vgprs(e, 1);
        wc_emit(e, "v_mov_b32 %s, " GEMM_OUTSIDE, outside.name);
    }
    for (unsigned i = 0; i < GEMM_SIDES; i++) {
        const gemm_side *side = &plan->sides[i];
        kernel->inputs[i] = gemm_open_matrix(e, pointers[i], side->k_is_row ? kernel->k : extents[i],
                                             side->k_is_row ? extents[i] : kernel->k, leading[i],
                                             side->element_bytes, outside);
    }
    kernel->c = gemm_open_matrix(e, pointers[2], extents[GEMM_A], extents[GEMM_B], leading[2],
                                 plan->result_bytes, outside);
    kernel->d = gemm_open_matrix(e, pointers[3], extents[GEMM_A], extents[GEMM_B], leading[3],
                                 plan->result_bytes, outside);
}

static void find_origins(gemm_kernel *kernel) {
    wc_emitter *e = kernel->e;
    const gemm_plan *plan = kernel->plan;
    kernel->thread = wc_emit_workitem_id(e, 0);
    gemm_divide(e, kernel->thread, plan->instruction.wave_size, &kernel->wave, &kernel->lane);
    gemm_divide(e, kernel->wave, plan->sides[GEMM_A].waves, &kernel->wave_origin[GEMM_B],
                &kernel->wave_origin[GEMM_A]);
    for (unsigned i = 0; i < GEMM_SIDES; i++) {
        const gemm_side *side = &plan->sides[i];
        wc_reg group = kernel->group_origin[i] = wc_emit_workgroup_id(e, i);
        wc_emit(e, "s_mul_i32 %s, %s, %u", group.name, group.name, side->macro);
        wc_emit(e, "v_mul_u32_u24 %s, %u, %s", kernel->wave_origin[i].name, side->macro / side->waves,
                kernel->wave_origin[i].name);
    }
}

static void clear_accumulators(gemm_kernel *kernel) {
    const gemm_plan *plan = kernel->plan;
    unsigned count = plan->sides[GEMM_A].jam * plan->sides[GEMM_B].jam * plan->instruction.d.registers;
    kernel->accumulators = plan->in_agprs ? wc_agprs(kernel->e, count) : wc_vgprs(kernel->e, count);
    for (unsigned i = 0; i < count; i++)
        wc_emit(kernel->e, "%s %s, 0", plan->in_agprs ? "v_accvgpr_write_b32" : "v_mov_b32",
                wc_reg_at(kernel->accumulators, i).name);
}

/* The hash keeps apart, under --save-kernels, problems that differ only in their other options. */
static char *name_kernel(const gemm_plan *plan) {
    const wc_gemm_problem *problem = plan->problem;
    const wc_gemm_form *form = &problem->form;
    const unsigned options[] = {
        form->b,
        form->d,
        form->tiling.waves_m,
        form->tiling.wave_tile,
        form->wave_size,
        form->edges,
        problem->wave_k,
        problem->unroll_k,
        problem->load_a,
        problem->load_b,
        problem->store,
        problem->fuse_loops,
        problem->beta_in_fma,
        problem->prefetch,
        problem->prefetch_in_flight,
        problem->prefetch_lds_factor,
        problem->prefetch_mix,
    };
    uint64_t hash = 0;
    for (size_t i = 0; i < WC_COUNT(options); i++)
        hash = wc_mix64(hash + options[i] + 1);
    return wc_format("gemm_%s_%c%c_%ux%ux%u_jam%ux%u_%06x", wc_number_name(form->a),
                     form->transpose_a ? 't' : 'n', form->transpose_b ? 't' : 'n', form->tiling.macro_m,
                     form->tiling.macro_n, form->macro_k, plan->sides[GEMM_A].jam, plan->sides[GEMM_B].jam,
                     (unsigned)(hash >> 40));
}

wc_generated *wc_gemm_generate(const wc_arch *arch, wc_gemm_problem *problem, wc_error *error) {
    gemm_plan plan;
    if (!gemm_make_plan(arch, problem, &plan, error))
        return NULL;
    char *name = name_kernel(&plan);
    wc_kernel_options options = {
        .name = name, .workgroup_size = {plan.threads}, .wave_size = problem->form.wave_size};
    gemm_kernel kernel = {.e = wc_emitter_create(arch, &options), .plan = &plan};
    read_arguments(&kernel);
    find_origins(&kernel);
    clear_accumulators(&kernel);
    gemm_emit_product(&kernel);
    gemm_emit_epilogue(&kernel);
    wc_generated *generated = wc_emitter_finish(kernel.e, error);
    free(name);
    return generated;
}
