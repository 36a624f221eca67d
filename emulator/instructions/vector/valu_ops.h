/* The lane loops of the vector ALU: for each operation of arch/opcodes/vector_*.def, its expression inside
 * one shared loop. Operand modifiers, EXEC and packing are valu.c's business. */
#ifndef EMULATOR_INSTRUCTIONS_VECTOR_VALU_OPS_H
#define EMULATOR_INSTRUCTIONS_VECTOR_VALU_OPS_H

#include "instructions/scalar_operand.h"
#include "machine/vgpr.h"

/* On the fast path a lane loop writes straight into the registers. This is what must happen before it can. */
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
    uint64_t watched_lanes; /* the path is slow too if one of these is inactive, */
    uint32_t watched_modes; /* or one of these bits of MODE is unusual */
    emu_valu_path path;
    size_t sgpr;
} emu_lane_plan;

/* valu.c, in both variants. The first puts the sources in their places; the other two go around the loop on
 * the slow path. */
emu_handler emu_valu_prepare_avx2, emu_valu_prepare_baseline, emu_valu_end_avx2, emu_valu_end_baseline;
const emu_lane_places *emu_valu_begin_avx2(emu_wave *wave, const emu_op *op);
const emu_lane_places *emu_valu_begin_baseline(emu_wave *wave, const emu_op *op);

EMU_INLINE bool emu_modes_are_usual(const emu_wave *wave, const emu_lane_plan *plan) {
    return !((wave->mode.bits ^ EMU_MODE_KEEP_DENORMALS) & plan->watched_modes);
}

EMU_INLINE bool emu_may_take_fast_path(const emu_wave *wave, const emu_lane_plan *plan) {
    return emu_modes_are_usual(wave, plan) && !(~emu_scalar_pair(wave, WC_SGPR_EXEC) & plan->watched_lanes);
}

/* Most SGPRs that a VALU reads have not changed since the last time. */
EMU_INLINE bool emu_is_broadcast(const emu_wave *wave, size_t sgpr) {
    return wave->broadcast[sgpr][0] == wave->s[sgpr];
}

typedef struct emu_lane_loop {
    emu_handler *avx2, *baseline;
} emu_lane_loop;

/* Each by the index of the operation in its file. */
extern const emu_lane_loop emu_integer_loops[], emu_float_loops[], emu_conversion_loops[];

#endif
