/* An ordinary GoogleTest suite, but for one include and one gate. */
#include <gtest/gtest.h>
#include <hip/hip_runtime.h>
#include <wavecheck/gtest.h>

constexpr int threads = 128;

__global__ void rotate(int *values) {
    __shared__ int staged[threads];
    staged[threadIdx.x] = static_cast<int>(threadIdx.x);
    __syncthreads(); // remove this, and the test fails with a race, even if its numbers are right
    values[threadIdx.x] = staged[(threadIdx.x + 1) % threads];
}

__global__ void count_lanes(int *count) {
    *count = __popcll(__ballot(1));
}

struct Kernels : testing::Test {
    int *values = nullptr;

    void SetUp() override {
        ASSERT_EQ(hipMallocManaged(&values, threads * sizeof(int)), hipSuccess);
    }
    void TearDown() override {
        EXPECT_EQ(hipFree(values), hipSuccess);
    }
};

TEST_F(Kernels, Rotate) {
    rotate<<<1, threads>>>(values);
    ASSERT_EQ(hipDeviceSynchronize(), hipSuccess);
    EXPECT_EQ(values[0], 1);
}

TEST_F(Kernels, WavesHave64Lanes) {
    REQUIRE_NOT_ARCH_CAP(HasWave32);
    count_lanes<<<1, threads>>>(values);
    ASSERT_EQ(hipDeviceSynchronize(), hipSuccess);
    EXPECT_EQ(values[0], 64);
}
