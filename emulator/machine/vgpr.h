/* Small steps on whole VGPRs, and between VGPRs and lane masks. */
#ifndef EMULATOR_MACHINE_VGPR_H
#define EMULATOR_MACHINE_VGPR_H

#include "machine/wave.h"

/* Visits the set bits of a lane mask, lowest first. */
#define EMU_FOR_ACTIVE(lane, mask)                                                                        \
    for (uint64_t lanes_left = (mask), lane = 0; lanes_left && (lane = emu_first_lane(lanes_left), true); \
         lanes_left &= lanes_left - 1)

EMU_INLINE unsigned emu_first_lane(uint64_t mask) {
    return (unsigned)__builtin_ctzll(mask);
}

/* A table vectorises on every processor; a shift by the lane does not. */
#define EMU_EIGHT_BITS(n) \
    1U << (n), 2U << (n), 4U << (n), 8U << (n), 16U << (n), 32U << (n), 64U << (n), 128U << (n)
static const uint32_t emu_lane_bit[32] __attribute__((aligned(32))) = {
    EMU_EIGHT_BITS(0), EMU_EIGHT_BITS(8), EMU_EIGHT_BITS(16), EMU_EIGHT_BITS(24)};

static inline emu_place emu_place_in_wave(size_t offset) {
    return (emu_place){UINTPTR_MAX, offset};
}

static inline emu_place emu_place_at(const uint32_t *vgprs) {
    return (emu_place){0, (uintptr_t)vgprs};
}

EMU_INLINE uint32_t *emu_place_vgprs(const emu_wave *wave, emu_place place) {
    return (uint32_t *)(((uintptr_t)wave & place.wave_mask) +
                        place.offset); /* NOLINT(performance-no-int-to-ptr) */
}

EMU_INLINE void emu_vgpr_fill(uint32_t *vgpr, uint32_t value, unsigned lanes) {
    EMU_FOR_LANES(lane, lanes)
        vgpr[lane] = value;
}

/* All ones in the lanes of the mask, and 0 in the others. */
EMU_INLINE void emu_vgpr_from_mask(uint32_t *vgpr, uint64_t mask, unsigned lanes) {
    for (unsigned half = 0; half < lanes; half += 32) {
        const uint32_t bits = (uint32_t)(mask >> half);
        EMU_FOR_LANES(lane, 32U)
            vgpr[half + lane] = bits & emu_lane_bit[lane] ? UINT32_MAX : 0;
    }
}

/* The inverse: each lane holds all ones or 0. */
EMU_INLINE uint64_t emu_vgpr_to_mask(const uint32_t *vgpr, unsigned lanes) {
    uint64_t mask = 0;
    for (unsigned half = 0; half < lanes; half += 32) {
        uint32_t bits = 0;
        EMU_FOR_LANES(lane, 32U)
            bits |= vgpr[half + lane] & emu_lane_bit[lane];
        mask |= (uint64_t)bits << half;
    }
    return mask;
}

/* Copies the bits of `field` in the lanes of `active`. */
EMU_INLINE void emu_vgpr_merge(uint32_t *to, const uint32_t *from, uint64_t active, uint32_t field,
                               unsigned lanes) {
    for (unsigned half = 0; half < lanes; half += 32) {
        const uint32_t bits = (uint32_t)(active >> half);
        EMU_FOR_LANES(lane, 32U) {
            const uint32_t taken = bits & emu_lane_bit[lane] ? field : 0;
            to[half + lane] = (from[half + lane] & taken) | (to[half + lane] & ~taken);
        }
    }
}

#endif
