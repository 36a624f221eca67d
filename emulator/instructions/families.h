/* From the text of an instruction to an operation, by way of its row and the family that runs its form. */
#ifndef EMULATOR_INSTRUCTIONS_FAMILIES_H
#define EMULATOR_INSTRUCTIONS_FAMILIES_H

#include "machine/wave.h"

/* What cannot be lowered becomes an operation that refuses to run. `op` already has its address and size. */
void emu_lower_text(emu_routine *routine, emu_op *op, const char *text);

#endif
