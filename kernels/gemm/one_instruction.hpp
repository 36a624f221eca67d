// Kernels that run one matrix instruction on registers taken straight from memory, lane after lane. They know
// nothing of layouts.
#ifndef KERNELS_GEMM_ONE_INSTRUCTION_HPP
#define KERNELS_GEMM_ONE_INSTRUCTION_HPP

#include "portable.h"

// These two become whatever vector type the builtin asks for.
struct from_memory {
    const void *lanes;
    template <class T> __device__ operator T() const {
        return static_cast<const T *>(lanes)[threadIdx.x];
    }
};

struct zeros {
    template <class T> __device__ operator T() const {
        return T{};
    }
};

template <class T> __device__ static void store(void *lanes, T value) {
    static_cast<T *>(lanes)[threadIdx.x] = value;
}

// The arguments name `a`, `b` and `c`. A C of zeros becomes an inline constant, so that form runs too.
#define ONE_INSTRUCTION(name, builtin, ...)                                                                \
    KERNEL name(const void *a_lanes, const void *b_lanes, const void *c_lanes, void *sum, void *product) { \
        const from_memory a{a_lanes};                                                                      \
        const from_memory b{b_lanes};                                                                      \
        auto run = [&](auto c) { return builtin(__VA_ARGS__); };                                           \
        store(sum, run(from_memory{c_lanes}));                                                             \
        store(product, run(zeros{}));                                                                      \
    }

#define EACH_FP8(KERNELS, name) \
    KERNELS(name##_fp8_fp8) KERNELS(name##_fp8_bf8) KERNELS(name##_bf8_fp8) KERNELS(name##_bf8_bf8)

#endif
