/* A vector ALU instruction, lowered: valu_lowering.c works out the plan, and valu.c carries it out. */
#ifndef EMULATOR_INSTRUCTIONS_VECTOR_VALU_H
#define EMULATOR_INSTRUCTIONS_VECTOR_VALU_H

#include "instructions/lanes/lanes.h"
#include "instructions/vector/valu_ops.h"

/* A byte, a half or the whole of a register. */
typedef struct emu_field {
    uint8_t shift, bits;
    bool sign_extends;
} emu_field;

typedef enum emu_source_kind { EMU_SOURCE_VECTOR, EMU_SOURCE_CONSTANT, EMU_SOURCE_SCALAR } emu_source_kind;

typedef struct emu_source {
    emu_source_kind kind;
    uint16_t vgpr;
    emu_scalar scalar;
    emu_place unmodified;
    wc_type type;
    wc_indexed indexed_as; /* its place in the encoding, which swapping and accumulating do not change */
    /* The modifiers, in the order in which they apply. */
    bool is_modified;
    emu_field field;
    wc_type widened_from;      /* v_fma_mix: this 16-bit format becomes f32 */
    uint32_t cleared, flipped; /* abs and neg: bits of the last VGPR */
} emu_source;

typedef struct emu_result {
    wc_type type;
    uint16_t vgpr;
    float multiplier; /* omod; 0 for none */
    bool clamps;
    uint32_t rounding; /* the field of MODE that it follows, or 0 */
    emu_field field;
    bool keeps_rest; /* of the register, outside the field */
} emu_result;

typedef struct emu_valu_plan {
    emu_lane_plan loop;
    emu_source sources[3];
    unsigned unready_sources; /* a bit for each that is an SGPR, or modified */
    emu_result result;

    wc_flag_use flags;
    emu_scalar flag_in;
    uint16_t flag_out;
    bool inverts_flag, writes_exec;

    wc_indexed relative;  /* v_movrel: the operands that M0 indexes */
    bool keeps_denormals; /* of its sources, in any mode */
    const emu_lane_map *dpp;
    unsigned dpp_source; /* the first in the text, which a swapped comparison has second */
    /* The SALU's floating point, and v_s_*: `result.vgpr` is an SGPR, and a flag goes to SCC. */
    bool is_scalar;
    /* The first half of a pair, whose result waits because the second reads that register. */
    bool is_deferred;
    unsigned half;
} emu_valu_plan;

/* The halves of a packed instruction, or the two sides of a dual one. Both read before either writes. */
typedef struct emu_valu_pair_plan {
    emu_op halves[2];
    emu_valu_plan *plans[2];
} emu_valu_pair_plan;

/* Fills in `loop`, from the rest of the plan. */
void emu_valu_complete(emu_valu_plan *plan, unsigned wave_size);
emu_handler *emu_valu_pair_handler(const emu_valu_pair_plan *pair);

#endif
