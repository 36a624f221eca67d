#ifndef BENCH_EMULATOR_COMMON_H
#define BENCH_EMULATOR_COMMON_H

#include <stddef.h>

#include "support/clock.h"
#include "support/error.h"
#include "support/random.h"

/* Small integers, so that the product is exact. */
static inline void fill_matrix(float *matrix, size_t size, uint64_t seed) {
    for (size_t i = 0; i < size * size; i++)
        matrix[i] = (float)(wc_next_random(&seed) % 9) - 4;
}

/* The time of a wrong result is worth nothing. Checks one element in each row. */
static inline void verify_product(const float *a, const float *b, const float *c, size_t size) {
    for (size_t row = 0; row < size; row++) {
        const size_t column = row * 7 % size;
        float sum = 0;
        for (size_t k = 0; k < size; k++)
            sum += a[row * size + k] * b[k * size + column];
        if (c[row * size + column] != sum)
            wc_panic("the product is wrong in row %zu", row);
    }
}

#endif
