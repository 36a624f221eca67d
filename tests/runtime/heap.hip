/* One kernel allocates and recurses; the next reads the blocks and frees them. */
#include <hip/hip_runtime.h>

#include <cstdio>

constexpr int count = 8;

__device__ int *blocks[count];

__device__ __attribute__((noinline)) int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__device__ unsigned tickets, unlucky;

/* Its blocks would race if they got no memory, as a rehearsal must not have them believe. */
__global__ void reserve() {
    const unsigned ticket = atomicAdd(&tickets, 1);
    void *block = malloc(10000);
    if (!block)
        unlucky = ticket + 1;
    blocks[ticket] = static_cast<int *>(block);
}

/* Small blocks come from a slab, and large ones straight from the host. */
__global__ void produce() {
    blocks[threadIdx.x] = static_cast<int *>(malloc(threadIdx.x % 2 ? 16 : 10000));
    *blocks[threadIdx.x] = fibonacci(static_cast<int>(threadIdx.x));
}

__global__ void consume() {
    for (int *block : blocks) {
        printf("%d ", *block);
        free(block);
    }
}

int main() {
    reserve<<<2, 1>>>();
    produce<<<1, count>>>();
    consume<<<1, 1>>>();
    return hipDeviceSynchronize();
}
