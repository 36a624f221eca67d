/* Which registers a kernel may name. Hardware does not check: another wave, or another register, is there. */
#ifndef EMULATOR_CHECKS_OWNERSHIP_H
#define EMULATOR_CHECKS_OWNERSHIP_H

#include "arch/registers.h"
#include "machine/wave.h"

/* What a function's code names, where that takes room from its other registers. */
typedef struct emu_named_registers {
    uint64_t agprs[EMU_FIRST_AGPR / 64];
    unsigned special_sgprs; /* how many of gfx9's SGPRs are VCC, XNACK_MASK and FLAT_SCRATCH */
} emu_named_registers;

emu_named_registers emu_named_registers_of(const emu_routine *routine);

/* `number` is as arch/registers.h has it; `named` is of the kernel's own function. */
bool emu_owns_register(const emu_allocation *allocation, const emu_named_registers *named, unsigned number);
/* Reports the first of `op`'s registers that the kernel does not own, if any. */
void emu_report_unowned(const emu_wave *wave, const emu_op *op, const emu_named_registers *named);

#endif
