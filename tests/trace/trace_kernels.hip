/* Kernels whose values and paths are plain to see. The tests find a line by the word in its comment. */
#include <hip/hip_runtime.h>

namespace shapes {
template <typename T> __global__ void ramp(T *out, T step) {
    const unsigned i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
    out[i] = step * (T)i; /* RAMP */
}
template __global__ void ramp<float>(float *, float);
template __global__ void ramp<double>(double *, double);
} // namespace shapes

static __device__ void mark(int *out, int value) {
    out[threadIdx.x] = value; /* INLINED */
}

extern "C" __global__ void branches(int *out, unsigned threads) {
    if (threadIdx.x % 2 == 1)
        mark(out, -7); /* ODD */
    if (threadIdx.x >= threads)
        atomicAdd(out, 1); /* BEYOND */
} /* END */

extern "C" __global__ void idle(int *out) {
    out[threadIdx.x] = 3; /* IDLE */
}
