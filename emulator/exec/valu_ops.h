/* The semantics of the vector ALU: for each operation, a scalar expression inside one shared lane loop. The
 * expressions are the rows of valu_*.def; operand modifiers, EXEC and packing are valu.c's business. */
#ifndef EMULATOR_EXEC_VALU_OPS_H
#define EMULATOR_EXEC_VALU_OPS_H

#include "exec/scalar.h"

/* A 64-bit value takes two consecutive rows. `d` may be one of the sources. */
typedef void emu_lane_loop(uint32_t *d, const uint32_t *a, const uint32_t *b, const uint32_t *c,
                           uint32_t *flags, unsigned lanes);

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
    emu_lane_loop *wide, *baseline;
} emu_lane_op;

extern const emu_lane_op emu_integer_ops[], emu_float_ops[], emu_conversion_ops[];

#endif
