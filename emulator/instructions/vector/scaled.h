/* The scaled conversions. */
#ifndef EMULATOR_INSTRUCTIONS_VECTOR_SCALED_H
#define EMULATOR_INSTRUCTIONS_VECTOR_SCALED_H

#include "machine/op.h"

/* Those that it writes, of each register. */
uint32_t emu_scaled_result_bits(const emu_op *op);

#endif
