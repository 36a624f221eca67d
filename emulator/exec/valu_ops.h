/* The semantics of the vector ALU: for each operation, a scalar expression inside one shared lane loop. The
 * expressions are the rows of valu_*.def; operand modifiers, EXEC and packing are valu.c's business. */
#ifndef EMULATOR_EXEC_VALU_OPS_H
#define EMULATOR_EXEC_VALU_OPS_H

#include "exec/scalar.h"
#include "exec/special_registers.h"

/* Where some rows are: in the wave, or at a fixed address. A 64-bit value takes two consecutive rows. */
typedef struct emu_place {
    uintptr_t wave_mask, offset;
} emu_place;

static inline emu_place emu_place_in_wave(size_t offset) {
    return (emu_place){UINTPTR_MAX, offset};
}

static inline emu_place emu_place_at(const uint32_t *rows) {
    return (emu_place){0, (uintptr_t)rows};
}

EMU_INLINE uint32_t *emu_place_rows(const emu_wave *wave, emu_place place) {
    return (uint32_t *)(((uintptr_t)wave & place.wave_mask) +
                        place.offset); /* NOLINT(performance-no-int-to-ptr) */
}

/* The plan of a lane loop, which is a handler itself: most instructions need nothing else. It writes every
 * lane, so it hands over to `otherwise` if a watched lane is inactive, or a watched mode is unusual. */
typedef struct emu_lane_call {
    uint64_t watched_lanes;
    uint32_t watched_modes;
    emu_place result, sources[3], flags; /* the result may be one of the sources */
    emu_handler *otherwise;
} emu_lane_call;

EMU_INLINE bool emu_modes_are_usual(const emu_wave *wave, uint32_t watched) {
    return !((wave->mode ^ EMU_MODE_KEEP_DENORMALS) & watched);
}

/* What the row `flags` carries. A lane mask is all ones or 0 in each lane. */
typedef enum emu_flag_use {
    EMU_FLAG_UNUSED = 0,
    EMU_FLAG_IN = 1,  /* a lane mask, read */
    EMU_FLAG_OUT = 2, /* a lane mask, written */
    EMU_FLAG_IN_OUT = 3,
    EMU_FLAG_IMMEDIATE = 4, /* a truth table, or which sources are signed */
} emu_flag_use;

typedef struct emu_lane_op {
    const char *name; /* null ends a table */
    emu_type result, sources[3];
    emu_flag_use flags;
    emu_handler *wide, *baseline;
} emu_lane_op;

extern const emu_lane_op emu_integer_ops[], emu_float_ops[], emu_conversion_ops[];

#endif
