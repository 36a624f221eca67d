#include "instructions/matrix/plan.h"

#if defined(__x86_64__)

#include <immintrin.h>

enum { WIDTH = 8, PANEL_ROWS = 4 };

EMU_AVX2 void emu_matrix_widen_f16_avx2(const emu_vgpr *vgprs, unsigned registers, unsigned lanes,
                                        float *values) {
    const __m256i low_halves_first =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
    for (size_t index = 0; index < registers; index++) {
        float *low = &values[2 * index * EMU_MAX_LANES];
        for (size_t lane = 0; lane < lanes; lane += WIDTH) {
            __m256i pairs = _mm256_load_si256((const __m256i *)&vgprs[index][lane]);
            __m256i halves = _mm256_permute4x64_epi64(_mm256_shuffle_epi8(pairs, low_halves_first), 0xd8);
            _mm256_store_ps(low + lane, _mm256_cvtph_ps(_mm256_castsi256_si128(halves)));
            _mm256_store_ps(low + EMU_MAX_LANES + lane, _mm256_cvtph_ps(_mm256_extracti128_si256(halves, 1)));
        }
    }
}

/* Four rows by sixteen columns: eight independent sums, which is what two FMA units need to stay busy. The
 * pointers are already at the panel's first row of A, and first column of the others. */
EMU_AVX2 EMU_INLINE void multiply_panel(const uint16_t *inputs, size_t depth, const uint16_t *outputs,
                                        const float *a, const float *b, const float *c, float *d) {
    __m256 left[PANEL_ROWS];
    __m256 right[PANEL_ROWS];
#pragma GCC unroll 4
    for (size_t vgpr = 0; vgpr < PANEL_ROWS; vgpr++) {
        left[vgpr] = _mm256_load_ps(c + outputs[vgpr]);
        right[vgpr] = _mm256_load_ps(c + outputs[vgpr] + WIDTH);
    }
    for (size_t k = 0; k < depth; k++) {
        size_t run = inputs[k];
        __m256 b_left = _mm256_load_ps(b + run);
        __m256 b_right = _mm256_load_ps(b + run + WIDTH);
#pragma GCC unroll 4
        for (size_t vgpr = 0; vgpr < PANEL_ROWS; vgpr++) {
            __m256 factor = _mm256_set1_ps(a[run + vgpr]);
            left[vgpr] = _mm256_fmadd_ps(factor, b_left, left[vgpr]);
            right[vgpr] = _mm256_fmadd_ps(factor, b_right, right[vgpr]);
        }
    }
#pragma GCC unroll 4
    for (size_t vgpr = 0; vgpr < PANEL_ROWS; vgpr++) {
        _mm256_store_ps(d + outputs[vgpr], left[vgpr]);
        _mm256_store_ps(d + outputs[vgpr] + WIDTH, right[vgpr]);
    }
}

EMU_AVX2 void emu_matrix_multiply_avx2(const emu_matrix_plan *plan, const float *a, const float *b,
                                       const float *c, float *d) {
    const size_t size = plan->size;
    for (size_t block = 0; block < plan->blocks; block++) {
        for (size_t vgpr = 0; vgpr < size; vgpr += PANEL_ROWS) {
            for (size_t column = 0; column < size; column += 2UL * WIDTH)
                multiply_panel(&plan->input_runs[block * plan->k], plan->k,
                               &plan->output_runs[(block * size) + vgpr], a + vgpr, b + column, c + column,
                               d + column);
        }
    }
}

#endif
