/* For tests that call the runtime through the installed HIP's own declarations. */
#ifndef TESTS_RUNTIME_CALLS_H
#define TESTS_RUNTIME_CALLS_H

#include <hip/hip_runtime.h>

#include <wavecheck/wavecheck.h>

/* The harness fails a case that leaves an error unread. */
#define CHECK_STATUS(call, status) \
    (CHECK_STR_EQ(hipGetErrorName(call), #status), static_cast<void>(hipGetLastError()))

template <class T> T *allocate_managed(size_t count) {
    T *memory = nullptr;
    HIP_CHECK(hipMallocManaged(&memory, count * sizeof(T)));
    HIP_CHECK(hipMemset(memory, 0, count * sizeof(T)));
    return memory;
}

inline hipStream_t create_stream(unsigned flags = hipStreamDefault) {
    hipStream_t stream = nullptr;
    HIP_CHECK(hipStreamCreateWithFlags(&stream, flags));
    return stream;
}

/* Writes a digit after those of `number`, which so records the order of launches. */
[[maybe_unused]] static __global__ void append_digit(int *number, int digit) {
    *number = *number * 10 + digit;
}

#endif
