/* Each sum starts from C and takes its products in the order of k, one fused multiply-add apiece, keeping
 * subnormals. AMD does not document the hardware's order, so the last bits may differ from a card's. */
#include "instructions/arithmetic.h"
#include "instructions/matrix/plan.h"

#if defined(__x86_64__)
#define HAS_AVX2_LOOPS 1
#else
#define HAS_AVX2_LOOPS 0
#endif

EMU_INLINE void widen_element(const emu_matrix_operand *operand, const uint32_t *source, unsigned shift,
                              uint32_t kept_bits, unsigned lanes, uint32_t *values) {
    if (operand->codes) {
        uint32_t mask = (1U << operand->layout.pitch_bits) - 1;
        EMU_FOR_LANES(lane, lanes)
            values[lane] = operand->codes[(source[lane] >> shift) & mask];
    } else if (operand->layout.type == WC_NUMBER_F16) {
        EMU_FOR_LANES(lane, lanes)
            values[lane] = wc_f32_bits(wc_f16_to_f32((uint16_t)(source[lane] >> shift)));
    } else if (operand->layout.type == WC_NUMBER_BF16) {
        EMU_FOR_LANES(lane, lanes)
            values[lane] = source[lane] >> shift << 16;
    } else {
        EMU_FOR_LANES(lane, lanes)
            values[lane] = source[lane] & kept_bits;
    }
}

EMU_INLINE void widen(const emu_wave *wave, const emu_matrix_plan *plan, const emu_matrix_operand *operand,
                      uint32_t kept_bits, emu_matrix_values *values) {
    const wc_matrix_operand *layout = &operand->layout;
    const emu_vgpr *vgprs = &wave->v[operand->vgpr];
    if (HAS_AVX2_LOOPS && plan->use_avx2 && layout->type == WC_NUMBER_F16 && layout->pitch_bits == 16) {
        emu_matrix_widen_f16_avx2(vgprs, layout->registers, wave->lanes, values->f32);
        return;
    }
    for (size_t element = 0; element < layout->elements; element++) {
        size_t bit = (element * layout->pitch_bits) + operand->first_bit;
        if (layout->type != WC_NUMBER_F64) {
            widen_element(operand, vgprs[bit / 32], bit % 32, kept_bits, wave->lanes,
                          &values->u32[element * EMU_MAX_LANES]);
            continue;
        }
        EMU_FOR_LANES(lane, wave->lanes)
            values->f64[(element * EMU_MAX_LANES) + lane] =
                wc_f64_from_bits(vgprs[2 * element][lane] | (uint64_t)vgprs[(2 * element) + 1][lane] << 32);
    }
}

EMU_INLINE void fill_with_constant(const emu_matrix_plan *plan, emu_matrix_values *sums) {
    for (unsigned i = 0; i < plan->d.layout.elements * EMU_MAX_LANES; i++) {
        if (plan->d.layout.type == WC_NUMBER_F64)
            sums->f64[i] = wc_f64_from_bits(plan->constant);
        else
            sums->u32[i] = (uint32_t)plan->constant;
    }
}

EMU_INLINE void write_result(emu_wave *wave, const emu_matrix_operand *d, const emu_matrix_values *sums) {
    wc_number_type type = d->layout.type;
    for (size_t element = 0; element < d->layout.elements; element++) {
        size_t bit = (element * d->layout.pitch_bits) + d->first_bit;
        size_t first = element * EMU_MAX_LANES;
        emu_vgpr *vgprs = &wave->v[d->vgpr + (bit / 32)];
        if (type == WC_NUMBER_F64) {
            EMU_FOR_LANES(lane, wave->lanes) {
                vgprs[0][lane] = (uint32_t)wc_f64_bits(sums->f64[first + lane]);
                vgprs[1][lane] = (uint32_t)(wc_f64_bits(sums->f64[first + lane]) >> 32);
            }
        } else if (type == WC_NUMBER_F16 || type == WC_NUMBER_BF16) {
            EMU_FOR_LANES(lane, wave->lanes) {
                /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): C filled as many elements */
                float sum = sums->f32[first + lane];
                uint32_t half = type == WC_NUMBER_F16 ? wc_f32_to_f16(sum) : wc_f32_to_bf16(sum);
                vgprs[0][lane] = (vgprs[0][lane] & ~(0xffffU << bit % 32)) | half << bit % 32;
            }
        } else {
            memcpy(vgprs[0], &sums->u32[first], wave->lanes * sizeof(uint32_t));
        }
    }
}

#define MULTIPLY_ADD_WRAPPING(a, b, c) (((a) * (b)) + (c))

#define DEFINE_MULTIPLY(name, type, multiply_add)                                                  \
    EMU_INLINE void name(const emu_matrix_plan *plan, const type *a, const type *b, const type *c, \
                         type *d) {                                                                \
        const size_t size = plan->size;                                                            \
        for (size_t run = 0; run < plan->blocks * size; run++) {                                   \
            const uint16_t *inputs = &plan->input_runs[run / size * plan->k];                      \
            type *sums = d + plan->output_runs[run];                                               \
            memmove(sums, c + plan->output_runs[run], size * sizeof(type));                        \
            for (size_t k = 0; k < plan->k; k++) {                                                 \
                const type left = a[inputs[k] + (run % size)];                                     \
                const type *right = b + inputs[k];                                                 \
                EMU_INDEPENDENT for (size_t column = 0; column < size; column++) sums[column] =    \
                    multiply_add(left, right[column], sums[column]);                               \
            }                                                                                      \
        }                                                                                          \
    }

DEFINE_MULTIPLY(multiply_f32, float, __builtin_fmaf)
DEFINE_MULTIPLY(multiply_f64, double, __builtin_fma)
DEFINE_MULTIPLY(multiply_i32, uint32_t, MULTIPLY_ADD_WRAPPING)

EMU_INLINE void multiply(const emu_matrix_plan *plan, const emu_matrix_values *a, const emu_matrix_values *b,
                         const void *c, void *d) {
    if (plan->d.layout.type == WC_NUMBER_I32)
        multiply_i32(plan, a->u32, b->u32, c, d);
    else if (plan->d.layout.type == WC_NUMBER_F64)
        multiply_f64(plan, a->f64, b->f64, c, d);
    else if (HAS_AVX2_LOOPS && plan->use_avx2)
        emu_matrix_multiply_avx2(plan, a->f32, b->f32, c, d);
    else
        multiply_f32(plan, a->f32, b->f32, c, d);
}

/* The manual requires the copies to be equal, and does not say what happens otherwise. */
EMU_INLINE void require_equal_copies(const emu_wave *wave, const emu_op *op,
                                     const emu_matrix_operand *operand, char name) {
    enum { GROUP = 16 };
    for (unsigned index = 0; operand->layout.copies > 1 && index < operand->layout.registers; index++) {
        const uint32_t *vgpr = wave->v[operand->vgpr + index];
        if (memcmp(vgpr, vgpr + GROUP, (wave->lanes - GROUP) * sizeof *vgpr) == 0)
            continue;
        unsigned lane = GROUP;
        while (vgpr[lane] == vgpr[lane % GROUP])
            lane++;
        emu_fault(
            wave, op, EMU_NOT_MODELLED, (int)lane,
            "every %d lanes must hold the same copy of %c, but v%u is 0x%08x in lane %u and 0x%08x in lane "
            "%u; the result is undefined",
            GROUP, name, operand->vgpr + index, vgpr[lane % GROUP], lane % GROUP, vgpr[lane], lane);
    }
}

EMU_INLINE void run_matrix(emu_wave *wave, const emu_op *op) {
    const emu_matrix_plan *plan = op->plan.matrix;
    if (emu_exec(wave) != wave->all_lanes)
        emu_fault(wave, op, EMU_NOT_MODELLED, EMU_NO_LANE,
                  "a matrix instruction is modelled only with every lane active, and EXEC is 0x%llx",
                  (unsigned long long)emu_exec(wave));
    emu_refuse_indexing(wave, op);
    require_equal_copies(wave, op, &plan->a, 'A');
    require_equal_copies(wave, op, &plan->b, 'B');
    emu_matrix_values a;
    emu_matrix_values b;
    widen(wave, plan, &plan->a, plan->kept_bits, &a);
    widen(wave, plan, &plan->b, plan->kept_bits, &b);
    if (plan->follows_denormal_mode && !(wave->mode.bits & EMU_MODE_KEEP_F32_INPUTS)) {
        for (unsigned i = 0; i < plan->a.layout.elements * EMU_MAX_LANES; i++) {
            a.f32[i] = flush(a.f32[i]);
            b.f32[i] = flush(b.f32[i]);
        }
    }
    if (plan->in_place) {
        multiply(plan, &a, &b, &wave->v[plan->c.vgpr], &wave->v[plan->d.vgpr]);
        return;
    }
    emu_matrix_values sums;
    if (plan->c_is_constant)
        fill_with_constant(plan, &sums);
    else
        widen(wave, plan, &plan->c, UINT32_MAX, &sums);
    multiply(plan, &a, &b, &sums, &sums);
    write_result(wave, &plan->d, &sums);
}

EMU_HANDLER_VARIANTS(run_matrix)

emu_handler *emu_matrix_handler(void) {
    return EMU_PICK(run_matrix);
}
