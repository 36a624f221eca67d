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
EMU_AVX2 EMU_INLINE void multiply_panel(const uint16_t *a_runs, const uint16_t *b_runs, size_t depth,
                                        const uint16_t *outputs, const float *a, const float *b,
                                        const float *c, float *d) {
    __m256 left[PANEL_ROWS];
    __m256 right[PANEL_ROWS];
#pragma GCC unroll 4
    for (size_t row = 0; row < PANEL_ROWS; row++) {
        left[row] = _mm256_load_ps(c + outputs[row]);
        right[row] = _mm256_load_ps(c + outputs[row] + WIDTH);
    }
#pragma GCC unroll 4
    for (size_t k = 0; k < depth; k++) {
        const size_t a_run = a_runs[k], b_run = b_runs[k];
        __m256 b_left = _mm256_load_ps(b + b_run);
        __m256 b_right = _mm256_load_ps(b + b_run + WIDTH);
#pragma GCC unroll 4
        for (size_t row = 0; row < PANEL_ROWS; row++) {
            __m256 factor = _mm256_set1_ps(a[a_run + row]);
            left[row] = _mm256_fmadd_ps(factor, b_left, left[row]);
            right[row] = _mm256_fmadd_ps(factor, b_right, right[row]);
        }
    }
#pragma GCC unroll 4
    for (size_t row = 0; row < PANEL_ROWS; row++) {
        _mm256_store_ps(d + outputs[row], left[row]);
        _mm256_store_ps(d + outputs[row] + WIDTH, right[row]);
    }
}

EMU_AVX2 EMU_INLINE void multiply_blocks(const emu_matrix_plan *plan, const uint16_t *a_runs,
                                         const uint16_t *b_runs, size_t depth, const float *a, const float *b,
                                         const float *c, float *d) {
    const size_t size = plan->size, blocks = plan->blocks, k = plan->a.layout.along;
    const uint16_t *outputs = plan->d.runs;
    for (size_t block = 0; block < blocks; block++) {
        for (size_t row = 0; row < size; row += PANEL_ROWS) {
            for (size_t column = 0; column < size; column += 2UL * WIDTH)
                multiply_panel(&a_runs[block * k], &b_runs[block * k], depth, &outputs[(block * size) + row],
                               a + row, b + column, c + column, d + column);
        }
    }
}

EMU_AVX2 void emu_matrix_multiply_avx2(const emu_matrix_plan *plan, emu_matrix_slice slice, const float *a,
                                       const float *b, const float *c, float *d) {
    const uint16_t *a_runs = plan->a.runs + slice.first;
    /* As a rule A and B lie alike, which saves the innermost loop a load. */
    if (plan->a.runs == plan->b.runs)
        multiply_blocks(plan, a_runs, a_runs, slice.depth, a, b, c, d);
    else
        multiply_blocks(plan, a_runs, plan->b.runs + slice.first, slice.depth, a, b, c, d);
}

#endif
