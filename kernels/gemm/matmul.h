/* What matmul.hip and its cases share. */
#ifndef KERNELS_GEMM_MATMUL_H
#define KERNELS_GEMM_MATMUL_H

#include <stdint.h>

/* In elements: from one row to the next, and from one column to the next. */
typedef struct matmul_strides {
    uint32_t row, column;
} matmul_strides;

typedef struct matmul_shape {
    uint32_t m, n, k;
    matmul_strides a, b, c;
} matmul_shape;

#endif
