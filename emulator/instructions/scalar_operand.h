/* Operands that are the same in every lane: SGPRs and constants. */
#ifndef EMULATOR_INSTRUCTIONS_SCALAR_OPERAND_H
#define EMULATOR_INSTRUCTIONS_SCALAR_OPERAND_H

#include "instructions/lowering.h"

/* Reads as (registers & mask) | constant, with no branch. */
typedef struct emu_scalar {
    uint64_t mask, constant;
    unsigned first;
} emu_scalar;

EMU_INLINE uint32_t emu_scalar32(const emu_wave *wave, const emu_scalar *scalar) {
    return (wave->s[scalar->first] & (uint32_t)scalar->mask) | (uint32_t)scalar->constant;
}

EMU_INLINE uint64_t emu_scalar64(const emu_wave *wave, const emu_scalar *scalar) {
    return (emu_scalar_pair(wave, scalar->first) & scalar->mask) | scalar->constant;
}

/* Source modifiers such as neg and abs are left to the caller. */
bool emu_lower_scalar_operand(emu_lowering *lowering, const wc_operand *operand, wc_type type,
                              emu_scalar *scalar);
/* The explicit operand at an index, which must have no modifier. */
bool emu_lower_scalar(emu_lowering *lowering, unsigned operand, wc_type type, emu_scalar *scalar);
/* The first of exactly `count` SGPRs; the sink for `null`. */
bool emu_lower_sgprs(emu_lowering *lowering, unsigned operand, unsigned count, uint16_t *first);

/* The type of a lane mask: as wide as the wave. */
static inline wc_type emu_mask_type(const emu_lowering *lowering) {
    return lowering->routine->wave_size == 64 ? WC_TYPE_u64 : WC_TYPE_u32;
}

/* gfx1250 addresses scratch through a window that holds every lane's: bits 57 to 52 name the lane. */
enum { EMU_SCRATCH_WINDOW = 0x04000000, EMU_SCRATCH_WINDOW_LANE_SHIFT = 20 };

#endif
