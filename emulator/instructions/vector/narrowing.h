/* What the plain and the scaled conversions to narrow floats share. */
#ifndef EMULATOR_INSTRUCTIONS_VECTOR_NARROWING_H
#define EMULATOR_INSTRUCTIONS_VECTOR_NARROWING_H

#include "instructions/arithmetic.h"

/* The format as FP16_OVFL leaves it, for a result that comes from `source`. */
EMU_INLINE wc_number_format emu_overflowing(wc_number_format to, float source, emu_mode mode) {
    const uint32_t of_finite = wc_select_bits(mode.bits & EMU_MODE_FP16_OVFL, to.largest, to.overflow);
    const uint32_t of_infinite =
        wc_select_bits(to.bits * mode.saturates_infinity == 8, of_finite, to.overflow);
    to.overflow = wc_select_bits((emu_to_f32(source) & 0x7fffffff) == 0x7f800000, of_infinite, of_finite);
    return to;
}

/* v_prng_b32, which also steps the random bits from one element of a scaled conversion to the next. */
EMU_INLINE uint32_t emu_next_random(uint32_t bits) {
    return bits << 1 ^ wc_select_bits(bits >> 31, 197, 0);
}

#endif
