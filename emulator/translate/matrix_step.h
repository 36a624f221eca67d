#ifndef EMULATOR_TRANSLATE_MATRIX_STEP_H
#define EMULATOR_TRANSLATE_MATRIX_STEP_H

#include "instructions/matrix/plan.h"
#include "translate/interface.h"

typedef struct emu_factor_slot {
    const emu_matrix_operand *operand; /* or null */
    uint32_t kept_bits;
    unsigned last_use;
} emu_factor_slot;

/* What emu_slice's `factors` hold, at the point that planning has reached. A stretch starts with zeros. */
typedef struct emu_factor_slots {
    emu_factor_slot items[EMU_FACTOR_SLOTS];
    unsigned uses;
} emu_factor_slots;

bool emu_is_matrix_step(const emu_op *op);
void emu_plan_matrix_step(emu_factor_slots *slots, emu_step *step);
/* After each operation of the stretch. */
void emu_forget_factors(emu_factor_slots *slots, const emu_op *op);

#endif
