/* The registers that are not operands: MODE, the program counter, clocks, and registers indexed by M0. */
#ifndef EMULATOR_EXEC_SPECIAL_REGISTERS_H
#define EMULATOR_EXEC_SPECIAL_REGISTERS_H

#include "instructions/lowering.h"

/* Fields of MODE. */
enum {
    EMU_MODE_ROUNDING = 0xf,
    EMU_MODE_KEEP_F32_INPUTS = 1 << 4, /* clear: denormals become zero */
    EMU_MODE_KEEP_F32_RESULTS = 1 << 5,
    EMU_MODE_KEEP_OTHER_INPUTS = 1 << 6, /* f16 and f64 */
    EMU_MODE_KEEP_OTHER_RESULTS = 1 << 7,
    EMU_MODE_KEEP_DENORMALS = 0xf0,
    EMU_MODE_F16_SATURATES = 1 << 23,
    EMU_MODE_GPR_INDEXING = 1 << 27,
};

/* Ends the launch if the mode is one that is not modelled. */
void emu_set_mode(emu_wave *wave, const emu_op *op, uint32_t mode);

/* Every clock that a kernel can read: it ticks at 100 MHz of the host's time. */
uint64_t emu_clock(void);

emu_family emu_lower_special_register;
/* Writes emu_clock() to the first operand. */
emu_family emu_lower_clock;

#endif
