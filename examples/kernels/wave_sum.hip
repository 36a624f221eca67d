#include <hip/hip_runtime.h>

// Every lane gets the sum of the values of its wave.
extern "C" __global__ void wave_sum(const int *values, int *sums) {
    int sum = values[threadIdx.x];
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        sum += __shfl_xor(sum, distance);
    sums[threadIdx.x] = sum;
}
