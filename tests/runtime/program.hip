/* An ordinary HIP program. Its argument names what it does, and it prints what it saw. */
#undef NDEBUG
#include <hip/hip_runtime.h>

#include <cassert>
#include <cstdio>
#include <string>

__device__ int on_device = 5;
__device__ int *relocated = &on_device;
__constant__ int constants[2];
__managed__ int managed = 7;

__global__ void use_variables() {
    *relocated += constants[1] * managed;
    managed = -1;
}

__global__ void greet() {
    const unsigned thread = threadIdx.x, block = blockIdx.x;
    if (thread % 40 == 1)
        printf("thread %u of block %u: %s, %5.2f, %lld\n", thread, block,
               "a string that is longer than the 56 bytes of one hostcall packet", -1.5, -(1LL << 40));
}

__global__ void insist(int value) {
    assert(threadIdx.x != 3 || value == 1);
}

__global__ void store(int *values, unsigned index) {
    values[index] = 1;
}

__global__ void wait_for(const volatile int *flag) {
    while (*flag != 1) {
    }
}

namespace {

void show(hipError_t status) {
    std::printf("%s\n", hipGetErrorName(status));
}

void variables() {
    const int three = 3;
    int result = 0;
    managed += 3;
    show(hipMemcpyToSymbol(HIP_SYMBOL(constants), &three, sizeof three, sizeof(int)));
    use_variables<<<1, 1>>>();
    show(hipMemcpyFromSymbol(&result, HIP_SYMBOL(on_device), sizeof result));
    std::printf("%d %d\n", result, managed);
}

void use_memory(const std::string &how) {
    int *values = nullptr;
    if (hipMalloc(&values, 40) != hipSuccess || hipMemset(values, 0, 40) != hipSuccess ||
        (how == "freed" && hipFree(values) != hipSuccess))
        return;
    if (how == "endless")
        wait_for<<<1, 1>>>(values);
    else
        store<<<1, 1>>>(values, how == "overrun" ? 10 : 0);
    show(hipGetLastError());
    show(hipDeviceSynchronize());
}

} // namespace

int main(int argc, char **argv) {
    const std::string what = argc > 1 ? argv[1] : "";
    hipGraph_t graph = nullptr;
    if (what == "variables") {
        variables();
    } else if (what == "printf") {
        greet<<<2, 64>>>();
        show(hipDeviceSynchronize());
    } else if (what == "assert") {
        insist<<<1, 64>>>(argc > 2);
        show(hipDeviceSynchronize());
    } else if (what == "graph") {
        show(hipGraphCreate(&graph, 0));
    } else {
        use_memory(what);
    }
}
