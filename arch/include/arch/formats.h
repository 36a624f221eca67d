/* The 16-bit conversions for inner loops: inline, and written with selects so that a lane loop vectorises.
 * They round to nearest, ties to even, keep subnormals, and keep a NaN's sign and leading payload. Every
 * other format is in <wavecheck/number.h>. */
#ifndef ARCH_FORMATS_H
#define ARCH_FORMATS_H

#include <stdint.h>
#include <string.h>
#include <wavecheck/arch.h>
#include <wavecheck/number.h>

static inline uint32_t wc_f32_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float wc_f32_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t wc_f64_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double wc_f64_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A select that no compiler turns back into a branch around the floating-point work of one side. */
static inline uint32_t wc_select_bits(bool condition, uint32_t if_true, uint32_t if_false) {
    uint32_t mask = 0U - (uint32_t)condition;
    return (if_true & mask) | (if_false & ~mask);
}

static inline float wc_f16_to_f32(uint16_t half) {
    const uint32_t rebias = (127U - 15U) << 23;
    uint32_t magnitude = half & 0x7fffU;
    uint32_t normal = (magnitude << 13) + wc_select_bits(magnitude >= 0x7c00U, 2 * rebias, rebias);
    uint32_t subnormal = wc_f32_bits((float)(int32_t)magnitude * 0x1p-24F);
    return wc_f32_from_bits(((half & 0x8000U) << 16) | wc_select_bits(magnitude < 0x400U, subnormal, normal));
}

static inline uint16_t wc_f32_to_f16(float value) {
    const uint32_t rebias = (127U - 15U) << 23;
    uint32_t bits = wc_f32_bits(value);
    uint32_t magnitude = bits & 0x7fffffffU;
    uint32_t normal = (magnitude - rebias + 0xfffU + ((magnitude >> 13) & 1U)) >> 13;
    /* The last place of 0.5 is worth 2^-24, the step of f16's subnormals, so the addition rounds for us. */
    uint32_t subnormal = wc_f32_bits(wc_f32_from_bits(magnitude) + 0.5F) - wc_f32_bits(0.5F);
    uint32_t half = wc_select_bits(magnitude < wc_f32_bits(0x1p-14F), subnormal, normal);
    half = wc_select_bits(magnitude >= wc_f32_bits(0x1p16F), 0x7c00U, half);
    half = wc_select_bits(magnitude > 0x7f800000U, 0x7e00U | ((magnitude >> 13) & 0x3ffU), half);
    return (uint16_t)(((bits >> 16) & 0x8000U) | half);
}

static inline float wc_bf16_to_f32(uint16_t half) {
    return wc_f32_from_bits((uint32_t)half << 16);
}

static inline uint16_t wc_f32_to_bf16(float value) {
    uint32_t bits = wc_f32_bits(value);
    uint32_t rounded = bits + 0x7fffU + ((bits >> 16) & 1U);
    return (uint16_t)(wc_select_bits((bits & 0x7fffffffU) > 0x7f800000U, bits | 0x400000U, rounded) >> 16);
}

/* Rounds an inexact value to whichever neighbour is odd. A second rounding to a format at least two bits
 * narrower then gives what a single one would have. */
static inline float wc_f64_to_odd_f32(double value) {
    float nearest = (float)value;
    uint32_t rounded_outwards = __builtin_fabs((double)nearest) > __builtin_fabs(value);
    uint32_t inexact = (double)nearest != value;
    return wc_f32_from_bits((wc_f32_bits(nearest) - rounded_outwards) | inexact);
}

static inline uint16_t wc_f64_to_f16(double value) {
    return wc_f32_to_f16(wc_f64_to_odd_f32(value));
}

static inline uint16_t wc_f64_to_bf16(double value) {
    return wc_f32_to_bf16(wc_f64_to_odd_f32(value));
}

/* What the target means by "fp8" (pass WC_NUMBER_E4M3) or "bf8" (WC_NUMBER_E5M2). Other types come back as
 * they are. */
wc_number_type wc_number_flavour(const wc_arch *arch, wc_number_type type);

#endif
