#ifndef EMULATOR_INSTRUCTIONS_CONTROL_CONTROL_H
#define EMULATOR_INSTRUCTIONS_CONTROL_CONTROL_H

#include "instructions/scalar_operand.h"

typedef struct emu_control_plan {
    const emu_op *target; /* null if it lies outside the routine */
    uint64_t target_address;
    emu_scalar source; /* a branch's condition, or a jump's destination */
    bool taken_if_zero;
    uint16_t link, vgpr;
} emu_control_plan;

/* For a handler that sets wave->next itself. Returns true. */
static inline bool emu_transfers_control(emu_lowering *lowering, emu_handler *run) {
    lowering->op->run = run;
    lowering->op->transfers_control = true;
    return true;
}

#endif
