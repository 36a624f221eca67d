/* DPP: a modifier that makes a VALU instruction take its first source from another lane. */
#include "instructions/lanes/lanes.h"
#include "support/memory.h"

typedef enum control {
    QUAD_PERM,
    DPP8,
    ROW_SHL,
    ROW_SHR,
    ROW_ROR,
    ROW_MIRROR,
    ROW_HALF_MIRROR,
    ROW_SHARE,
    ROW_XMASK,
    ROW_BCAST,
    WAVE_SHL,
    WAVE_SHR,
    WAVE_ROL,
    WAVE_ROR,
} control;

static const struct {
    const char *name;
    control kind;
    unsigned selector_bits; /* for a list */
} controls[] = {
    {"quad_perm", QUAD_PERM, 2}, {"dpp8", DPP8, 3},
    {"row_shl", ROW_SHL, 0},     {"row_shr", ROW_SHR, 0},
    {"row_ror", ROW_ROR, 0},     {"row_mirror", ROW_MIRROR, 0},
    {"row_share", ROW_SHARE, 0}, {"row_half_mirror", ROW_HALF_MIRROR, 0},
    {"row_xmask", ROW_XMASK, 0}, {"row_newbcast", ROW_SHARE, 0},
    {"row_bcast", ROW_BCAST, 0}, {"wave_shl", WAVE_SHL, 0},
    {"wave_shr", WAVE_SHR, 0},   {"wave_rol", WAVE_ROL, 0},
    {"wave_ror", WAVE_ROR, 0},
};

static unsigned source_of(control kind, uint32_t n, unsigned lane) {
    const unsigned row = lane & ~15U, place = lane & 15;
    switch (kind) {
    case QUAD_PERM: return (lane & ~3U) + (n >> lane % 4 * 2 & 3);
    case DPP8: return (lane & ~7U) + (n >> lane % 8 * 3 & 7);
    case ROW_SHL: return place + n < 16 ? lane + n : EMU_NO_SOURCE;
    case ROW_SHR: return place >= n ? lane - n : EMU_NO_SOURCE;
    case ROW_ROR: return row + (place - n) % 16;
    case ROW_MIRROR: return lane ^ 15;
    case ROW_HALF_MIRROR: return lane ^ 7;
    case ROW_SHARE: return row + n % 16;
    case ROW_XMASK: return lane ^ n % 16;
    case ROW_BCAST: return lane <= n ? EMU_NO_SOURCE : n == 15 ? row - 1 : 31;
    case WAVE_SHL: return lane + 1;
    case WAVE_SHR: return lane - 1;
    case WAVE_ROL: return (lane + 1) % 64;
    case WAVE_ROR: return (lane - 1) % 64;
    }
    return EMU_NO_SOURCE;
}

bool emu_lower_dpp(emu_lowering *lowering, const emu_lane_map **map) {
    size_t row = 0;
    while (row < WC_COUNT(controls) && !wc_instruction_modifier(lowering->instruction, controls[row].name))
        row++;
    if (row == WC_COUNT(controls))
        return emu_refuse(lowering, "this DPP control is not modelled");
    const uint32_t argument =
        controls[row].selector_bits
            ? emu_take_list(lowering, controls[row].name, controls[row].selector_bits, 0)
            : (uint32_t)emu_take_number(lowering, controls[row].name, 0) % 32;
    const int64_t rows = emu_take_number(lowering, "row_mask", 15),
                  banks = emu_take_number(lowering, "bank_mask", 15);

    emu_lane_map *dpp = emu_routine_alloc(lowering->routine, sizeof *dpp);
    dpp->fetches_inactive = emu_take_number(lowering, "fi", 0);
    /* Before gfx11 the bit, when set, prints as bound_ctrl:0. */
    dpp->missing_gives_zero = emu_take(lowering, "bound_ctrl") || controls[row].kind == DPP8;
    for (unsigned lane = 0; lane < lowering->routine->wave_size; lane++) {
        const unsigned source = source_of(controls[row].kind, argument, lane);
        dpp->source[lane] = source < lowering->routine->wave_size ? (uint8_t)source : EMU_NO_SOURCE;
        dpp->enabled |= (uint64_t)(rows >> lane / 16 & banks >> lane % 16 / 4 & 1) << lane;
    }
    *map = dpp;
    return true;
}
