#include <hip/hip_runtime.h>
#include <wavecheck/wavecheck.h>

#include <numeric>
#include <vector>

constexpr int block_size = 256;

__global__ void reverse(int *values) {
    __shared__ int staged[block_size];
    staged[threadIdx.x] = values[threadIdx.x];
    __syncthreads(); // remove this, and the test reports a race
    values[threadIdx.x] = staged[block_size - 1 - threadIdx.x];
}

TEST_CASE("reverse", "[gpu]") {
    std::vector<int> values(block_size);
    std::iota(values.begin(), values.end(), 1);
    const std::vector<int> expected(values.rbegin(), values.rend());
    const size_t bytes = values.size() * sizeof(int);

    int *on_device = nullptr;
    HIP_CHECK(hipMalloc(&on_device, bytes));
    HIP_CHECK(hipMemcpy(on_device, values.data(), bytes, hipMemcpyHostToDevice));
    reverse<<<1, block_size>>>(on_device);
    HIP_CHECK(hipGetLastError());
    HIP_CHECK(hipMemcpy(values.data(), on_device, bytes, hipMemcpyDeviceToHost));
    HIP_CHECK(hipFree(on_device));

    CHECK_ARRAY(values.data(), expected.data(), values.size());
}
