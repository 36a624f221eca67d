#ifndef ARCH_INSTRUCTION_ROLES_H
#define ARCH_INSTRUCTION_ROLES_H

#include "arch/instruction.h"

/* Sets the kind of access, marks each operand as read or written, and appends the implicit ones. */
void wc_instruction_assign_roles(wc_instruction *instruction, unsigned wave_size);

enum { WC_MAX_IMPLICIT_OPERANDS = 4 };

#endif
