/* An ordinary HIP program with a bug that cards often hide: the loop has no barrier.
 *
 *     hipcc -g --offload-arch=gfx90a sum.hip -o sum
 *     wavecheck exec --arch gfx90a -- ./sum
 */
#include <hip/hip_runtime.h>

#include <cstdio>

constexpr int threads = 256;

__global__ void sum(int *total) {
    __shared__ int partial[threads];
    partial[threadIdx.x] = static_cast<int>(threadIdx.x);
    __syncthreads();
    for (unsigned half = threads / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
#ifdef MENDED
        __syncthreads();
#endif
    }
    if (threadIdx.x == 0)
        *total = partial[0];
}

int main() {
    int *total = nullptr;
    if (hipMallocManaged(&total, sizeof *total) != hipSuccess)
        return 1;
    sum<<<1, threads>>>(total);
    if (hipDeviceSynchronize() != hipSuccess)
        return 1;
    std::printf("the sum is %d\n", *total);
}
