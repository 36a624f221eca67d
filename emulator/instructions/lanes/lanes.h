/* Moving values between the lanes of a wave. */
#ifndef EMULATOR_INSTRUCTIONS_LANES_LANES_H
#define EMULATOR_INSTRUCTIONS_LANES_LANES_H

#include "instructions/lowering.h"

enum { EMU_NO_SOURCE = 0xff };

/* Where each lane's value comes from, and what happens when that lane is missing or inactive. */
typedef struct emu_lane_map {
    uint8_t source[EMU_MAX_LANES];
    uint64_t enabled; /* DPP's row and bank masks */
    bool fetches_inactive;
    bool missing_gives_zero; /* bound_ctrl; otherwise the lane is not written */
} emu_lane_map;

/* Fills every lane of `to`, which is not `from`, and returns the lanes that the instruction writes. */
uint64_t emu_lanes_gather(const emu_wave *wave, const emu_lane_map *map, const uint32_t *from, uint32_t *to);

/* Of v_writelane. */
unsigned emu_written_lane(const emu_wave *wave, const emu_op *op);

bool emu_lower_dpp(emu_lowering *lowering, const emu_lane_map **map);

#endif
