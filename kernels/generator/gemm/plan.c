/* Chooses the matrix instruction, and refuses a problem that cannot work. */
#include "arch/formats.h"
#include "kernel.h"
#include "support/memory.h"
#include "support/text.h"

enum { DEFAULT_MACRO_K = 16, MAX_MACRO = 1024, MAX_THREADS = 1024, MAX_UNROLL = 16, MAX_ACCUMULATORS = 256 };

wc_gemm_problem wc_gemm_defaults(wc_number_type inputs) {
    wc_number_type accumulator = wc_number_is_integer(inputs) ? WC_NUMBER_I32 : WC_NUMBER_F32;
    return (wc_gemm_problem){
        .form = {.a = inputs,
                 .b = inputs,
                 .d = wc_number_bits(inputs) == 16 ? inputs : accumulator,
                 .tiling = {.macro_m = 64, .macro_n = 64, .waves_m = 2, .waves_n = 2}},
        .fuse_loops = true,
        .beta_in_fma = true,
        .prefetch_in_flight = 1,
    };
}

static bool next_candidate(const wc_arch *arch, const wc_gemm_form *form, size_t *cursor,
                           wc_matrix_instruction *instruction) {
    while (wc_matrix_next(arch, form->wave_size, cursor, instruction)) {
        if (instruction->a.type == form->a && instruction->b.type == form->b && instruction->blocks == 1 &&
            wc_number_bits(form->a) >= 8 && wc_number_bits(instruction->d.type) == 32 &&
            !instruction->is_xf32)
            return true;
    }
    return false;
}

static void adopt_target(const wc_arch *arch, wc_gemm_form *form) {
    form->a = wc_number_flavour(arch, form->a);
    form->b = wc_number_flavour(arch, form->b);
    if (form->wave_size == 0)
        form->wave_size = (unsigned)wc_arch_value(arch, "DefaultWavefrontSize");
}

size_t wc_gemm_shapes(const wc_arch *arch, const wc_gemm_form *form,
                      wc_gemm_shape shapes[WC_GEMM_MAX_SHAPES]) {
    wc_gemm_form adopted = *form;
    adopt_target(arch, &adopted);
    size_t count = 0;
    wc_matrix_instruction instruction;
    for (size_t cursor = 0;
         count < WC_GEMM_MAX_SHAPES && next_candidate(arch, &adopted, &cursor, &instruction);) {
        size_t i = 0;
        while (i < count && (shapes[i].wave_tile != instruction.size || shapes[i].wave_k != instruction.k))
            i++;
        if (i == count)
            shapes[count++] = (wc_gemm_shape){instruction.size, instruction.k};
    }
    return count;
}

/* The larger tile; then the deepest K that fits in a step or, if none does, the shallowest. */
static bool is_better(const wc_matrix_instruction *candidate, const wc_matrix_instruction *best,
                      unsigned macro_k) {
    if (candidate->size != best->size)
        return candidate->size > best->size;
    bool fits = macro_k % candidate->k == 0;
    if (fits != (macro_k % best->k == 0))
        return fits;
    return fits ? candidate->k > best->k : candidate->k < best->k;
}

static bool check_wave_size(const wc_arch *arch, unsigned wave_size, wc_error *error) {
    if (wave_size != 32 && wave_size != 64)
        return wc_error_set(error, "a wave has 32 or 64 lanes, not %u", wave_size);
    const char *capability = wave_size == 32 ? "HasWave32" : "HasWave64";
    return wc_arch_has(arch, capability) ||
           wc_error_set(error, "%s lacks %s", wc_arch_name(arch), capability);
}

static bool refuse_instruction(const wc_arch *arch, const wc_gemm_problem *problem, wc_error *error) {
    const wc_gemm_form *form = &problem->form;
    const char *name = wc_arch_name(arch);
    if (!wc_arch_has(arch, "HasMFMA") && !wc_arch_has(arch, "HasWMMA"))
        return wc_error_set(error, "%s has no matrix instructions: it lacks both HasMFMA and HasWMMA", name);
    wc_gemm_shape shapes[WC_GEMM_MAX_SHAPES];
    size_t count = wc_gemm_shapes(arch, form, shapes);
    if (wc_number_bits(form->a) < 8)
        return wc_error_set(error, "the generator cannot address %s, which is narrower than a byte",
                            wc_number_name(form->a));
    if (count == 0)
        return wc_error_set(
            error, "%s has no matrix instruction that multiplies %s by %s into 32-bit sums, in waves of %u",
            name, wc_number_name(form->a), wc_number_name(form->b), form->wave_size);
    wc_text list = {0};
    for (size_t i = 0; i < count; i++)
        wc_text_printf(&list, " %ux%ux%u", shapes[i].wave_tile, shapes[i].wave_tile, shapes[i].wave_k);
    wc_error_set(error, "%s has no %ux%ux%u matrix instruction for %s; it has%s", name,
                 form->tiling.wave_tile, form->tiling.wave_tile, problem->wave_k, wc_number_name(form->a),
                 wc_text_string(&list));
    wc_text_free(&list);
    return false;
}

static bool choose_instruction(const wc_arch *arch, wc_gemm_problem *problem, wc_matrix_instruction *best,
                               wc_error *error) {
    wc_gemm_form *form = &problem->form;
    adopt_target(arch, form);
    if (!check_wave_size(arch, form->wave_size, error))
        return false;
    unsigned macro_k = form->macro_k ? form->macro_k : DEFAULT_MACRO_K;
    *best = (wc_matrix_instruction){0};
    wc_matrix_instruction candidate;
    for (size_t cursor = 0; next_candidate(arch, form, &cursor, &candidate);) {
        bool is_wanted = (form->tiling.wave_tile == 0 || form->tiling.wave_tile == candidate.size) &&
                         (problem->wave_k == 0 || problem->wave_k == candidate.k);
        if (is_wanted && (!best->mnemonic || is_better(&candidate, best, macro_k)))
            *best = candidate;
    }
    if (!best->mnemonic)
        return refuse_instruction(arch, problem, error);
    form->tiling.wave_tile = best->size;
    problem->wave_k = best->k;
    if (form->macro_k == 0)
        form->macro_k = WC_MAX(best->k, macro_k);
    return true;
}

bool wc_gemm_choose_instruction(const wc_arch *arch, wc_gemm_problem *problem, wc_error *error) {
    wc_matrix_instruction instruction;
    return choose_instruction(arch, problem, &instruction, error);
}

static bool check_range(const char *what, unsigned value, unsigned lowest, unsigned highest,
                        wc_error *error) {
    return (value >= lowest && value <= highest) ||
           wc_error_set(error, "%s is %u, and must be from %u to %u", what, value, lowest, highest);
}

static bool check_ranges(const wc_gemm_problem *problem, wc_error *error) {
    const wc_gemm_form *form = &problem->form;
    unsigned max_waves = MAX_THREADS / form->wave_size;
    return check_range("the macro tile's M", form->tiling.macro_m, 1, MAX_MACRO, error) &&
           check_range("the macro tile's N", form->tiling.macro_n, 1, MAX_MACRO, error) &&
           check_range("the macro tile's K", form->macro_k, 1, MAX_MACRO, error) &&
           check_range("the number of waves along M", form->tiling.waves_m, 1, max_waves, error) &&
           check_range("the number of waves along N", form->tiling.waves_n, 1, max_waves, error) &&
           check_range("the number of threads in a workgroup",
                       form->tiling.waves_m * form->tiling.waves_n * form->wave_size, 1, MAX_THREADS,
                       error) &&
           check_range("the K unroll", problem->unroll_k, 0, MAX_UNROLL, error);
}

static bool check_result_type(const gemm_plan *plan, wc_error *error) {
    wc_number_type type = plan->problem->form.d;
    wc_number_type sums = plan->instruction.d.type;
    if (type == sums || (sums == WC_NUMBER_F32 && wc_number_bits(type) == 16))
        return true;
    return wc_error_set(error, "C and D cannot be %s: sums of %s are stored as %s", wc_number_name(type),
                        wc_number_name(plan->problem->form.a),
                        sums == WC_NUMBER_F32 ? "f16, bf16 or f32" : "i32");
}

static bool plan_side(gemm_plan *plan, unsigned index, wc_error *error) {
    const wc_gemm_form *form = &plan->problem->form;
    bool is_a = index == GEMM_A;
    gemm_side *side = &plan->sides[index];
    *side = (gemm_side){
        .layout = is_a ? plan->instruction.a : plan->instruction.b,
        .macro = is_a ? form->tiling.macro_m : form->tiling.macro_n,
        .waves = is_a ? form->tiling.waves_m : form->tiling.waves_n,
        .k_is_row = is_a ? form->transpose_a : !form->transpose_b,
        .via_lds = (is_a ? plan->problem->load_a : plan->problem->load_b) == WC_GEMM_VIA_LDS,
    };
    side->element_bytes = wc_number_bits(side->layout.type) / 8;
    if (side->macro % (side->waves * plan->instruction.size))
        return wc_error_set(error,
                            "the macro tile's %c, %u, is not a multiple of %u waves times a wave tile of %u",
                            is_a ? 'M' : 'N', side->macro, side->waves, plan->instruction.size);
    side->jam = side->macro / side->waves / plan->instruction.size;
    gemm_displacement tile = side->k_is_row ? (gemm_displacement){form->macro_k, side->macro}
                                            : (gemm_displacement){side->macro, form->macro_k};
    if (side->via_lds && !gemm_spread_plan(tile, side->element_bytes, plan->threads, &side->staging))
        return wc_error_set(
            error, "%u threads cannot have equal shares of the %u elements of %c's %ux%u macro tile",
            plan->threads, tile.row * tile.column, is_a ? 'A' : 'B', side->macro, form->macro_k);
    return true;
}

/* Registers and LDS buffers take turns, and a trip of the loop must bring both back to where they began. */
static bool plan_prefetch(gemm_plan *plan, wc_error *error) {
    const wc_gemm_problem *problem = plan->problem;
    plan->lds_buffers = problem->prefetch ? 2 : 1;
    if (!problem->prefetch)
        return true;
    if (!plan->sides[GEMM_A].via_lds && !plan->sides[GEMM_B].via_lds)
        return wc_error_set(error, "prefetch needs A or B to be loaded through LDS");
    if (!check_range("the number of steps in flight", problem->prefetch_in_flight, 1, GEMM_MAX_IN_FLIGHT,
                     error))
        return false;
    if (problem->unroll_k == 0 || problem->unroll_k % 2 || problem->unroll_k % problem->prefetch_in_flight)
        return wc_error_set(
            error,
            "prefetch needs a K unroll that is a multiple of its 2 LDS buffers and of its %u steps "
            "in flight, and the unroll is %u",
            problem->prefetch_in_flight, problem->unroll_k);
    if (problem->prefetch_lds_factor == 0)
        return true;
    if (plan->substeps % problem->prefetch_lds_factor)
        return wc_error_set(
            error, "the LDS prefetch factor, %u, does not divide the %u sub-steps of a K step (%u / %u)",
            problem->prefetch_lds_factor, plan->substeps, problem->form.macro_k, problem->wave_k);
    plan->early_substeps = plan->substeps / problem->prefetch_lds_factor;
    return true;
}

static bool check_accumulators(const gemm_plan *plan, wc_error *error) {
    unsigned jam_m = plan->sides[GEMM_A].jam;
    unsigned jam_n = plan->sides[GEMM_B].jam;
    unsigned registers = jam_m * jam_n * plan->instruction.d.registers;
    return registers <= MAX_ACCUMULATORS ||
           wc_error_set(error, "a %ux%u jam needs %u registers for its sums, and a wave has %d", jam_m, jam_n,
                        registers, MAX_ACCUMULATORS);
}

static bool check_lds(const wc_arch *arch, const gemm_plan *plan, wc_error *error) {
    const wc_gemm_form *form = &plan->problem->form;
    unsigned staging = 0;
    for (const gemm_side *side = plan->sides; side < plan->sides + GEMM_SIDES; side++)
        staging += side->via_lds ? plan->lds_buffers * side->macro * form->macro_k * side->element_bytes : 0;
    unsigned tile_bytes = plan->instruction.size * plan->instruction.size * plan->result_bytes;
    unsigned results =
        plan->problem->store == WC_GEMM_VIA_LDS ? plan->threads / form->wave_size * tile_bytes : 0;
    unsigned available = (unsigned)wc_arch_value(arch, "MaxLdsSize");
    return staging + results <= available ||
           wc_error_set(error, "the kernel needs %u bytes of LDS, %u for A and B and %u for D, and %s has %u",
                        staging + results, staging, results, wc_arch_name(arch), available);
}

bool gemm_make_plan(const wc_arch *arch, wc_gemm_problem *problem, gemm_plan *plan, wc_error *error) {
    wc_gemm_form *form = &problem->form;
    *plan = (gemm_plan){.problem = problem, .in_agprs = wc_arch_has(arch, "HasAccVGPRs")};
    if (!choose_instruction(arch, problem, &plan->instruction, error) || !check_ranges(problem, error) ||
        !check_result_type(plan, error))
        return false;
    if (form->macro_k % problem->wave_k)
        return wc_error_set(error, "the macro tile's K, %u, is not a multiple of the instruction's, %u",
                            form->macro_k, problem->wave_k);
    plan->substeps = form->macro_k / problem->wave_k;
    plan->threads = form->tiling.waves_m * form->tiling.waves_n * form->wave_size;
    plan->result_bytes = wc_number_bits(form->d) / 8;
    return plan_side(plan, GEMM_A, error) && plan_side(plan, GEMM_B, error) && plan_prefetch(plan, error) &&
           check_accumulators(plan, error) && check_lds(arch, plan, error);
}
