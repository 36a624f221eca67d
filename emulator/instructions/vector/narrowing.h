/* What the plain and the scaled conversions to narrow floats share. */
#ifndef EMULATOR_INSTRUCTIONS_VECTOR_NARROWING_H
#define EMULATOR_INSTRUCTIONS_VECTOR_NARROWING_H

#include "instructions/arithmetic.h"

/* The format as FP16_OVFL leaves it, for a result that comes from `source`. */
EMU_INLINE wc_number_format emu_overflowing(wc_number_format to, float source, emu_mode mode) {
    const bool may_saturate = (fabsf(source) != INFINITY) | ((to.bits == 8) & mode.saturates_infinity);
    const bool saturates = may_saturate & ((mode.bits & EMU_MODE_FP16_OVFL) != 0);
    to.overflow = wc_select_bits(saturates, (uint32_t)to.largest, to.overflow);
    return to;
}

/* v_prng_b32, which also steps the random bits from one element of a scaled conversion to the next. */
EMU_INLINE uint32_t emu_next_random(uint32_t bits) {
    return bits << 1 ^ wc_select_bits(bits >> 31, 197, 0);
}

#endif
