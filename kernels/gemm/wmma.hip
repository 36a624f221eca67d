// Every dense WMMA. A kernel has the name of its instruction. The suffixes _other_a and _other_b make that
// operand unsigned, or bf8; _high puts C and D in the high halves of their registers.
#include "one_instruction.hpp"

#if WC_CAP_HasWMMAReplicatedOperands && WC_WAVE_SIZE == 32
#define BUILTIN(name) __builtin_amdgcn_wmma_##name##_w32
#elif WC_CAP_HasWMMAReplicatedOperands
#define BUILTIN(name) __builtin_amdgcn_wmma_##name##_w64
#elif WC_CAP_HasWMMA_f32_16x16x16_f16 && WC_WAVE_SIZE == 32
#define BUILTIN(name) __builtin_amdgcn_wmma_##name##_w32_gfx12
#elif WC_CAP_HasWMMA_f32_16x16x16_f16
#define BUILTIN(name) __builtin_amdgcn_wmma_##name##_w64_gfx12
#else
#define BUILTIN(name) __builtin_amdgcn_wmma_##name
#endif

#define WMMA(name, suffix, ...) ONE_INSTRUCTION(v_wmma_##name##suffix, BUILTIN(name), __VA_ARGS__)
#define WMMA_PLAIN(name) WMMA(name, , a, b, c)
#define WMMA_EITHER_HALF(name) WMMA(name, , a, b, c, false) WMMA(name, _high, a, b, c, true)
#define WMMA_SIGNS(name, ...)                               \
    WMMA(name, , true, a, true, b, c, __VA_ARGS__)          \
    WMMA(name, _other_a, false, a, true, b, c, __VA_ARGS__) \
    WMMA(name, _other_b, true, a, false, b, c, __VA_ARGS__)
// The constants are source modifiers and reuse hints, all off.
#define WMMA_MODIFIABLE(name) WMMA(name, , false, a, false, b, 0, c, false, false)
#define WMMA_FP8(name) WMMA(name, , a, b, 0, c, false, false)
#define WMMA_FORMATS(name)         \
    WMMA(name, , 0, a, 0, b, 0, c) \
    WMMA(name, _other_a, 1, a, 0, b, 0, c) WMMA(name, _other_b, 0, a, 1, b, 0, c)

// clang-format off
#if WC_CAP_HasWMMA_f32_16x16x16_f16
WMMA_PLAIN(f32_16x16x16_f16) WMMA_PLAIN(f32_16x16x16_bf16)
WMMA_SIGNS(i32_16x16x16_iu8, false) WMMA_SIGNS(i32_16x16x16_iu4, false)
#if WC_CAP_HasWMMAReplicatedOperands
WMMA_EITHER_HALF(f16_16x16x16_f16) WMMA_EITHER_HALF(bf16_16x16x16_bf16)
#else
WMMA_PLAIN(f16_16x16x16_f16) WMMA_PLAIN(bf16_16x16x16_bf16)
WMMA_SIGNS(i32_16x16x32_iu4, false)
EACH_FP8(WMMA_PLAIN, f32_16x16x16)
#endif
#endif

#if WC_CAP_HasWMMA_f32_16x16x32_f16
WMMA_MODIFIABLE(f32_16x16x4_f32)
WMMA_MODIFIABLE(f32_16x16x32_f16) WMMA_MODIFIABLE(f32_16x16x32_bf16)
WMMA_MODIFIABLE(f16_16x16x32_f16) WMMA_MODIFIABLE(bf16_16x16x32_bf16)
WMMA_SIGNS(i32_16x16x64_iu8, false, false)
EACH_FP8(WMMA_FP8, f32_16x16x64) EACH_FP8(WMMA_FP8, f16_16x16x64)
EACH_FP8(WMMA_FP8, f32_16x16x128) EACH_FP8(WMMA_FP8, f16_16x16x128)
WMMA_FORMATS(f32_16x16x128_f8f6f4)
#endif
