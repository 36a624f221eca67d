#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#include <wavecheck/wavecheck.h>

static __global__ void reciprocals(float *values) {
    const __half2 pair = h2rcp(__floats2half2_rn(values[0], values[1]));
    values[0] = __low2float(pair);
    values[1] = __high2float(pair);
    values[2] = __half2float(hrcp(__float2half(values[2])));
}

TEST_CASE("reciprocals", "[gpu]") {
    float values[] = {2, -4, 0.125F}, *on_device = nullptr;
    HIP_CHECK(hipMalloc(&on_device, sizeof values));
    HIP_CHECK(hipMemcpy(on_device, values, sizeof values, hipMemcpyHostToDevice));
    reciprocals<<<1, 1>>>(on_device);
    HIP_CHECK(hipMemcpy(values, on_device, sizeof values, hipMemcpyDeviceToHost));
    HIP_CHECK(hipFree(on_device));
    CHECK(values[0] == 0.5F);
    CHECK(values[1] == -0.25F);
    CHECK(values[2] == 8);
}
