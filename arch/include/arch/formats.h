/* The conversions for inner loops: inline, and written with selects so that a lane loop vectorises. They
 * round to nearest, ties to even, and keep subnormals. The 16-bit ones keep a NaN's sign and leading payload.
 */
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

/* The host's adder does the rounding, so like a cast to float this follows fesetround. */
static inline uint16_t wc_f32_to_f16(float value) {
    const uint32_t bits = wc_f32_bits(value), sign = bits & 0x80000000U, magnitude = bits ^ sign;
    const int32_t least = (127 - 14) << 23, most = (127 + 15) << 23, own = (int32_t)(bits & 0x7f800000U);
    const int32_t at_least = own < least ? least : own, exponent = at_least > most ? most : at_least;
    /* The first product overflows where an f16 would. The last place of `offset` is that of the result, and
     * the low bits of its exponent are one less than the result's, to which the leading bit adds. */
    const float offset = wc_f32_from_bits(sign | (uint32_t)(exponent + (15 << 23)));
    const uint32_t sum = wc_f32_bits(value * 0x1p112F * 0x1p-110F + offset);
    uint32_t half = (sum >> 13 & 0x7c00U) + (sum & 0xfffU);
    half = wc_select_bits(magnitude > 0x7f800000U, 0x7e00U | ((magnitude >> 13) & 0x3ffU), half);
    return (uint16_t)(sign >> 16 | half);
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

/* How a type is laid out. The last three members are for floats of 16 bits or fewer. */
typedef struct wc_number_format {
    unsigned bits;
    int fraction_bits, bias;
    uint32_t largest;  /* the code of the largest finite value, or for f64 its upper half */
    uint32_t sign;     /* its bit, if there is one */
    uint32_t overflow; /* what a larger value becomes: infinity, else NaN, else `largest` */
    uint32_t nan;      /* `largest` if there is none; `sign` in the FNUZ formats, which have no -0 */
} wc_number_format;

const wc_number_format *wc_number_format_of(wc_number_type type) __attribute__((const));

/* Exact, for a float of 8 bits or fewer with a fraction. Higher bits of `code` are ignored. */
static inline float wc_widen(wc_number_format from, uint32_t code) {
    const uint32_t sign = code & from.sign, magnitude = code & ((1U << from.bits) - 1) & ~from.sign;
    const float step = wc_f32_from_bits((uint32_t)(128 - from.bias - from.fraction_bits) << 23);
    const uint32_t normal = (magnitude << (23 - from.fraction_bits)) + ((uint32_t)(127 - from.bias) << 23);
    const uint32_t subnormal = wc_f32_bits((float)(int32_t)magnitude * step);
    const bool is_beyond = magnitude > from.largest;
    const bool is_infinite = is_beyond & (magnitude == from.overflow) & (magnitude != from.nan);
    uint32_t bits = wc_select_bits(magnitude >> from.fraction_bits, normal, subnormal);
    bits = wc_select_bits(is_beyond | ((sign == from.nan) & (magnitude == 0)), 0x7fc00000U, bits);
    return wc_f32_from_bits(wc_select_bits(is_infinite, 0x7f800000U, bits) | (uint32_t)(sign != 0) << 31);
}

/* To a float of 16 bits or fewer with a fraction. Stochastic rounding adds `random`, as a fraction of the
 * result's last place, to the magnitude, and truncates. */
static inline uint32_t wc_narrow(wc_number_format to, float value, bool is_stochastic, uint32_t random) {
    const uint32_t bits = wc_f32_bits(value), magnitude = bits & 0x7fffffffU;
    const int32_t exponent = magnitude >> 23 ? (int32_t)(magnitude >> 23) : 1;
    const uint32_t significand = magnitude - ((uint32_t)(exponent - 1) << 23);
    const int32_t below_normal = 128 - to.bias - exponent;
    const uint32_t shift = (uint32_t)(below_normal < 0 ? 0 : below_normal > 31 ? 31 : below_normal);
    /* The code, followed by the bits that it has no room for. Rounding carries into its exponent by itself.
     */
    const uint32_t exact = (significand >> shift) + ((uint32_t)(below_normal < 0 ? -below_normal : 0) << 23);
    const unsigned dropped = (unsigned)(23 - to.fraction_bits);
    const uint32_t lost = significand ^ (significand >> shift << shift);
    const uint32_t nearest = (1U << (dropped - 1)) - (((exact & 1U << dropped) | lost) == 0);
    uint32_t code = (exact + wc_select_bits(is_stochastic, random >> (32 - dropped), nearest)) >> dropped;
    code = wc_select_bits(code > to.largest, to.overflow, code);
    code = wc_select_bits(magnitude > 0x7f800000U, to.nan, code);
    const uint32_t sign_of_zero = to.sign & ~to.nan;
    return code | (wc_select_bits(code, to.sign, sign_of_zero) & (0U - (bits >> 31)));
}

/* What the target means by "fp8" (pass WC_NUMBER_E4M3) or "bf8" (WC_NUMBER_E5M2). Other types come back as
 * they are. */
wc_number_type wc_number_flavour(const wc_arch *arch, wc_number_type type);

#endif
