/* The semantics of the vector ALU: for each operation, a scalar expression inside one shared lane loop. The
 * expressions are the rows of valu_*.def; operand modifiers, EXEC and packing are valu.c's business. */
#ifndef EMULATOR_EXEC_VALU_OPS_H
#define EMULATOR_EXEC_VALU_OPS_H

#include "instructions/scalar/special_registers.h"
#include "instructions/scalar_operand.h"
#include "machine/vgpr.h"

/* What must happen before a lane loop can write straight into the registers. */
typedef enum emu_valu_path {
    EMU_PATH_DIRECT,
    EMU_PATH_BROADCAST_SGPR,
    EMU_PATH_PREPARE_SOURCES,
    EMU_PATH_SLOW, /* it never can: there are flags, or the result needs more work */
} emu_valu_path;

/* How a VALU plan begins. A lane loop is its instruction's whole handler, since a second indirect call would
 * cost as much as the loop itself. */
typedef struct emu_lane_plan {
    emu_lane_places places;
    uint64_t watched_lanes; /* the way is roundabout too if one of these is inactive, */
    uint32_t watched_modes; /* or one of these bits of MODE is unusual */
    emu_valu_path path;
    size_t sgpr;
} emu_lane_plan;

/* valu.c, in both variants. The first puts the sources in their places; the other two go around the loop on
 * the roundabout way. */
emu_handler emu_valu_prepare_avx2, emu_valu_prepare_baseline, emu_valu_end_avx2, emu_valu_end_baseline;
const emu_lane_places *emu_valu_begin_avx2(emu_wave *wave, const emu_op *op);
const emu_lane_places *emu_valu_begin_baseline(emu_wave *wave, const emu_op *op);

EMU_INLINE bool emu_modes_are_usual(const emu_wave *wave, const emu_lane_plan *plan) {
    return !((wave->mode ^ EMU_MODE_KEEP_DENORMALS) & plan->watched_modes);
}

EMU_INLINE bool emu_may_take_fast_path(const emu_wave *wave, const emu_lane_plan *plan) {
    return emu_modes_are_usual(wave, plan) && !(~emu_scalar_pair(wave, WC_SGPR_EXEC) & plan->watched_lanes);
}

/* Most SGPRs that a VALU reads have not changed since the last time. */
EMU_INLINE bool emu_is_broadcast(const emu_wave *wave, size_t sgpr) {
    return wave->broadcast[sgpr][0] == wave->s[sgpr];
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
