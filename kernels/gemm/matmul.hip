// C = A B, one thread for each element. A matrix comes with the strides of its rows and columns, which cover
// both storage orders, leading dimensions and transposes.
#include "matmul.h"
#include "portable.h"

template <class A, class B>
__device__ static void multiply(const A *a, const B *b, float *c, const matmul_shape &shape) {
    uint32_t row = blockIdx.x * blockDim.x + threadIdx.x;
    uint32_t column = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= shape.m || column >= shape.n)
        return;
    float sum = 0;
    for (uint32_t k = 0; k < shape.k; k++)
        sum += (float)a[row * shape.a.row + k * shape.a.column] *
               (float)b[k * shape.b.row + column * shape.b.column];
    c[row * shape.c.row + column * shape.c.column] = sum;
}

KERNEL matmul_f32_f32(const float *a, const float *b, float *c, matmul_shape shape) {
    multiply(a, b, c, shape);
}

KERNEL matmul_f16_f16(const portable_half *a, const portable_half *b, float *c, matmul_shape shape) {
    multiply(a, b, c, shape);
}

KERNEL matmul_f32_f16(const float *a, const portable_half *b, float *c, matmul_shape shape) {
    multiply(a, b, c, shape);
}

KERNEL matmul_f16_f32(const portable_half *a, const float *b, float *c, matmul_shape shape) {
    multiply(a, b, c, shape);
}
