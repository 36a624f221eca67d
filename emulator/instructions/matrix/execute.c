/* Each sum starts from C and takes its products in the order of k, one fused multiply-add apiece, keeping
 * subnormals. Products that share their scales are summed first, from zero. AMD does not document the
 * hardware's order, so the last bits may differ from a card's. */
#include "instructions/arithmetic.h"
#include "instructions/matrix/plan.h"
#include "support/memory.h"

EMU_INLINE void widen_codes(const emu_matrix_operand *operand, const emu_vgpr *vgprs, unsigned shift,
                            unsigned lanes, uint32_t *values) {
    const uint32_t *codes = operand->codes;
    const uint32_t mask = (1U << operand->layout.pitch_bits) - 1;
    if (shift + operand->layout.pitch_bits <= 32) {
        EMU_FOR_LANES(lane, lanes)
            values[lane] = codes[(vgprs[0][lane] >> shift) & mask];
    } else {
        EMU_FOR_LANES(lane, lanes)
            values[lane] = codes[(vgprs[0][lane] >> shift | vgprs[1][lane] << (32 - shift)) & mask];
    }
}

EMU_INLINE void widen_element(const emu_matrix_operand *operand, const emu_vgpr *vgprs, unsigned shift,
                              uint32_t kept_bits, unsigned lanes, uint32_t *values) {
    const uint32_t *source = vgprs[0];
    if (operand->codes) {
        widen_codes(operand, vgprs, shift, lanes, values);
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

EMU_INLINE void widen_bf16(const emu_vgpr *vgprs, unsigned registers, unsigned lanes, uint32_t *values) {
    for (size_t index = 0; index < registers; index++) {
        uint32_t *low = &values[2 * index * EMU_MAX_LANES];
        EMU_FOR_LANES(lane, lanes) {
            const uint32_t pair = vgprs[index][lane];
            low[lane] = pair << 16;
            low[EMU_MAX_LANES + lane] = pair & 0xffff0000U;
        }
    }
}

EMU_INLINE void widen(const emu_wave *wave, const emu_matrix_plan *plan, const emu_matrix_operand *operand,
                      uint32_t kept_bits, emu_matrix_values *values) {
    const wc_matrix_operand *layout = &operand->layout;
    const emu_vgpr *vgprs = &wave->v[operand->vgpr];
    if (plan->loops && layout->type == WC_NUMBER_F16 && layout->pitch_bits == 16) {
        plan->loops->widen_f16(vgprs, layout->registers, wave->lanes, values->f32);
        return;
    }
    if (layout->type == WC_NUMBER_BF16 && layout->pitch_bits == 16) {
        widen_bf16(vgprs, layout->registers, wave->lanes, values->u32);
        return;
    }
    for (size_t element = 0; element < layout->elements; element++) {
        size_t bit = (element * layout->pitch_bits) + operand->first_bit;
        if (layout->type != WC_NUMBER_F64) {
            widen_element(operand, &vgprs[bit / 32], bit % 32, kept_bits, wave->lanes,
                          &values->u32[element * EMU_MAX_LANES]);
            continue;
        }
        EMU_FOR_LANES(lane, wave->lanes)
            values->f64[(element * EMU_MAX_LANES) + lane] =
                wc_f64_from_bits(vgprs[2 * element][lane] | (uint64_t)vgprs[(2 * element) + 1][lane] << 32);
    }
}

static void apply_signs(const emu_matrix_operand *operand, unsigned lanes, emu_matrix_values *values) {
    for (size_t element = 0; element < operand->layout.elements; element++) {
        const bool negates = operand->negated >> element % 2 & 1;
        for (size_t i = element * EMU_MAX_LANES; i < (element * EMU_MAX_LANES) + lanes; i++) {
            if (operand->layout.type == WC_NUMBER_F64) {
                values->f64[i] = negates ? -values->f64[i] : values->f64[i];
                continue;
            }
            const float value = operand->is_absolute ? __builtin_fabsf(values->f32[i]) : values->f32[i];
            values->f32[i] = negates ? -value : value;
        }
    }
}

static void change_factors(const emu_matrix_plan *plan, unsigned lanes, emu_matrix_values *a,
                           emu_matrix_values *b) {
    enum { GROUP = 16 };
    if (plan->a.negated)
        apply_signs(&plan->a, lanes, a);
    if (plan->b.negated)
        apply_signs(&plan->b, lanes, b);
    for (size_t element = 0; plan->lane_pattern && element < plan->b.layout.elements; element++) {
        uint32_t *values = &b->u32[element * EMU_MAX_LANES];
        uint32_t groups[EMU_MAX_LANES / GROUP][GROUP];
        memcpy(groups, values, sizeof groups);
        for (size_t i = 0; i < WC_COUNT(groups); i++)
            memcpy(&values[i * GROUP], groups[plan->lane_pattern[i]], sizeof groups[0]);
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

static void keep_finite(const wc_matrix_operand *d, unsigned lanes, emu_matrix_values *sums) {
    const float largest = (float)wc_number_max(d->type);
    for (size_t element = 0; element < d->elements; element++) {
        float *values = &sums->f32[element * EMU_MAX_LANES];
        for (size_t lane = 0; lane < lanes; lane++)
            /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): C filled as many elements */
            if (__builtin_isfinite(values[lane]) && __builtin_fabsf(values[lane]) > largest)
                values[lane] = __builtin_copysignf(largest, values[lane]);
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

/* The k of the element that a row of a sparse A stores in `place`. */
EMU_INLINE size_t sparse_k(const emu_matrix_plan *plan, const emu_matrix_values *index, size_t row,
                           size_t place) {
    return (place / 2 * 4) + (index->u32[plan->index.runs[place / 2] + row] >> (place % 2 * 2) & 3);
}

#define DEFINE_MULTIPLY(name, type, multiply_add)                                                     \
    EMU_INLINE void name(const emu_matrix_plan *plan, emu_matrix_slice slice,                         \
                         const emu_matrix_values *index, const type *a, const type *b, const type *c, \
                         type *d) {                                                                   \
        const size_t size = plan->size;                                                               \
        for (size_t block = 0; block < plan->blocks; block++) {                                       \
            const size_t start = (block * plan->a.layout.along) + slice.first;                        \
            const uint16_t *a_runs = plan->a.runs + start, *b_runs = plan->b.runs + start;            \
            for (size_t row = 0; row < size; row++) {                                                 \
                const size_t run = plan->d.runs[(block * size) + row];                                \
                type *sums = d + run;                                                                 \
                if (c != d)                                                                           \
                    memcpy(sums, c + run, size * sizeof(type));                                       \
                for (size_t k = 0; k < slice.depth; k++) {                                            \
                    const type left = a[a_runs[k] + row];                                             \
                    const type *right = b + b_runs[index ? sparse_k(plan, index, row, k) : k];        \
                    EMU_INDEPENDENT for (size_t column = 0; column < size; column++) sums[column] =   \
                        multiply_add(left, right[column], sums[column]);                              \
                }                                                                                     \
            }                                                                                         \
        }                                                                                             \
    }

DEFINE_MULTIPLY(multiply_f32, float, __builtin_fmaf)
DEFINE_MULTIPLY(multiply_f64, double, __builtin_fma)
DEFINE_MULTIPLY(multiply_i32, uint32_t, MULTIPLY_ADD_WRAPPING)

EMU_INLINE void multiply_dense_f32(const emu_matrix_plan *plan, emu_matrix_slice slice,
                                   const emu_matrix_values *a, const emu_matrix_values *b, const float *c,
                                   float *d) {
    if (plan->loops)
        plan->loops->multiply(plan, slice, a->f32, b->f32, c, d);
    else
        multiply_f32(plan, slice, NULL, a->f32, b->f32, c, d);
}

EMU_INLINE void multiply(const emu_wave *wave, const emu_matrix_plan *plan, const emu_matrix_values *a,
                         const emu_matrix_values *b, const void *c, void *d) {
    const emu_matrix_slice all = {0, plan->a.layout.along};
    const wc_number_type type = plan->d.layout.type;
    if (plan->is_sparse) {
        emu_matrix_values index;
        widen(wave, plan, &plan->index, UINT32_MAX, &index);
        if (type == WC_NUMBER_I32)
            multiply_i32(plan, all, &index, a->u32, b->u32, c, d);
        else
            multiply_f32(plan, all, &index, a->f32, b->f32, c, d);
    } else if (type == WC_NUMBER_I32) {
        multiply_i32(plan, all, NULL, a->u32, b->u32, c, d);
    } else if (type == WC_NUMBER_F64) {
        multiply_f64(plan, all, NULL, a->f64, b->f64, c, d);
    } else {
        multiply_dense_f32(plan, all, a, b, c, d);
    }
}

EMU_INLINE void clear_sums(const emu_matrix_plan *plan, emu_matrix_values *sums) {
    memset(sums, 0, plan->d.layout.elements * sizeof(emu_vgpr));
}

EMU_INLINE void widen_scales(const emu_wave *wave, const emu_matrix_scale *scale, emu_matrix_values *values) {
    const emu_matrix_operand *operand = &scale->operand;
    for (size_t element = 0; element < operand->layout.elements; element++) {
        uint32_t *lanes = &values->u32[element * EMU_MAX_LANES];
        const size_t bit = (element * 8) + operand->first_bit;
        if (!scale->is_uniform) {
            widen_codes(operand, &wave->v[operand->vgpr + (bit / 32)], bit % 32, wave->lanes, lanes);
            continue;
        }
        const uint8_t code = (uint8_t)(emu_scalar32(wave, &scale->scalar) >> operand->first_bit);
        EMU_FOR_LANES(lane, wave->lanes)
            lanes[lane] = operand->codes[code];
    }
}

/* In double, since either scale alone may take a sum out of f32's range, and the other bring it back. */
EMU_INLINE void add_scaled_products(const emu_wave *wave, const emu_matrix_plan *plan,
                                    const emu_matrix_values *a, const emu_matrix_values *b,
                                    emu_matrix_values *sums) {
    emu_matrix_values a_scales;
    emu_matrix_values b_scales;
    emu_matrix_values products;
    widen_scales(wave, &plan->a_scale, &a_scales);
    widen_scales(wave, &plan->b_scale, &b_scales);
    const size_t size = plan->size;
    const unsigned groups = plan->a_scale.operand.layout.along, depth = plan->a.layout.along / groups;
    for (unsigned group = 0; group < groups; group++) {
        clear_sums(plan, &products);
        multiply_dense_f32(plan, (emu_matrix_slice){group * depth, depth}, a, b, products.f32, products.f32);
        for (size_t block = 0; block < plan->blocks; block++) {
            const float *of_rows =
                &a_scales
                     .f32[plan->a_scale.operand.runs[(block * groups) + group] + plan->a_scale.first_lane];
            const float *of_columns =
                &b_scales.f32[plan->b_scale.operand.runs[group] + plan->b_scale.first_lane];
            for (size_t row = 0; row < size; row++) {
                const size_t run = plan->d.runs[(block * size) + row];
                const double of_row = of_rows[row];
                EMU_INDEPENDENT for (size_t column = 0; column < size; column++) sums->f32[run + column] =
                    (float)(sums->f32[run + column] +
                            (of_row * of_columns[column] * products.f32[run + column]));
            }
        }
    }
}

/* The products alone cannot overflow: there are at most 128, of bytes. */
EMU_INLINE void add_saturating(const emu_matrix_plan *plan, unsigned lanes, const emu_matrix_values *products,
                               emu_matrix_values *sums) {
    for (size_t first = 0; first < (size_t)plan->d.layout.elements * EMU_MAX_LANES; first += EMU_MAX_LANES) {
        for (size_t i = first; i < first + lanes; i++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): C filled as many elements */
            const int64_t sum = (int64_t)(int32_t)sums->u32[i] + (int32_t)products->u32[i];
            sums->u32[i] = (uint32_t)WC_MAX(WC_MIN(sum, INT32_MAX), INT32_MIN);
        }
    }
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
    if (plan->changes_factors)
        change_factors(plan, wave->lanes, &a, &b);
    if (plan->in_place) {
        multiply(wave, plan, &a, &b, &wave->v[plan->c.vgpr], &wave->v[plan->d.vgpr]);
        return;
    }
    emu_matrix_values sums;
    if (plan->c_is_constant)
        fill_with_constant(plan, &sums);
    else
        widen(wave, plan, &plan->c, UINT32_MAX, &sums);
    if (plan->c.negated || plan->c.is_absolute)
        apply_signs(&plan->c, wave->lanes, &sums);
    if (plan->is_scaled) {
        add_scaled_products(wave, plan, &a, &b, &sums);
    } else if (plan->clamps) {
        emu_matrix_values products;
        clear_sums(plan, &products);
        multiply(wave, plan, &a, &b, &products, &products);
        add_saturating(plan, wave->lanes, &products, &sums);
    } else {
        multiply(wave, plan, &a, &b, &sums, &sums);
    }
    if (wave->mode.bits & EMU_MODE_FP16_OVFL && wc_number_bits(plan->d.layout.type) == 16)
        keep_finite(&plan->d.layout, wave->lanes, &sums);
    write_result(wave, &plan->d, &sums);
}

EMU_HANDLER_VARIANTS(run_matrix)

emu_handler *emu_matrix_handler(void) {
    return EMU_PICK(run_matrix);
}

bool emu_matrix_is_plain(const emu_matrix_plan *plan) {
    return plan->loops && plan->in_place && plan->d.layout.type == WC_NUMBER_F32 && !plan->is_sparse &&
           !plan->follows_denormal_mode && !plan->changes_factors && plan->a.layout.copies <= 1 &&
           plan->b.layout.copies <= 1;
}

/* There are loops only where the host has AVX2. */
EMU_AVX2 void emu_matrix_widen(const emu_wave *wave, const emu_matrix_plan *plan,
                               const emu_matrix_operand *factor, float *values) {
    widen(wave, plan, factor, plan->kept_bits, (emu_matrix_values *)values);
}
