/* A vector ALU instruction, lowered: valu_lowering.c works out the plan, and valu.c carries it out. */
#ifndef EMULATOR_INSTRUCTIONS_VECTOR_VALU_H
#define EMULATOR_INSTRUCTIONS_VECTOR_VALU_H

#include "instructions/lanes/lanes.h"
#include "instructions/vector/modifiers.h"
#include "instructions/vector/valu_ops.h"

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
    const wc_operation *operation;
    emu_source sources[3];
    unsigned unready_sources; /* a bit for each that is an SGPR, or modified */
    emu_result result;

    wc_flag_use flags;
    emu_scalar flag_in;
    uint16_t flag_out;
    bool inverts_flag, writes_exec;

    bool calls_out;       /* see wc_opcode */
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

/* Returns how many there are: none, unless it is a VALU's kind of operation. */
static inline unsigned emu_valu_plans_of(const emu_op *op, const emu_valu_plan *plans[2]) {
    const unsigned count = op->kind == EMU_OP_valu_pair ? 2 : op->kind == EMU_OP_valu;
    for (unsigned i = 0; i < count; i++)
        plans[i] = count == 2 ? op->plan.valu_pair->plans[i] : op->plan.valu;
    return count;
}

static inline bool emu_result_is_altered(const emu_result *result) {
    return result->multiplier != 0 || result->clamps;
}

static inline bool emu_source_is_flushed(const emu_valu_plan *plan, const emu_source *source, emu_mode mode) {
    return !plan->keeps_denormals && emu_flushes(mode, source->type, EMU_MODE_KEEP_F32_INPUTS);
}

/* The bits of a register that hold a value. */
static inline uint32_t emu_bits_of(emu_field field, bool is_narrow) {
    return (uint32_t)((UINT64_C(1) << WC_MIN(field.bits, is_narrow ? 16 : 32)) - 1) << field.shift;
}

/* The bits of its register that the result replaces. */
static inline uint32_t emu_replaced_bits(const emu_result *result) {
    return result->keeps_rest
               ? emu_place_field((emu_field){result->field.shift, result->field.bits, false}, UINT32_MAX)
               : UINT32_MAX;
}

/* Fills in `loop`, from the rest of the plan. */
void emu_valu_complete(emu_valu_plan *plan, unsigned wave_size);
emu_handler *emu_valu_pair_handler(const emu_valu_pair_plan *pair);

#endif
