/* From the text of an instruction to an operation, by way of its row and the family that runs its form. */
#ifndef EMULATOR_INSTRUCTIONS_FAMILIES_H
#define EMULATOR_INSTRUCTIONS_FAMILIES_H

#include "machine/wave.h"

/* What cannot be lowered becomes an operation that refuses to run. `op` already has its address and size. */
void emu_lower_text(emu_routine *routine, emu_op *op, const char *text);

typedef struct emu_setting_change {
    enum {
        EMU_KEEPS_SETTING,
        EMU_SETS_SETTING,     /* to `setting`, for which the next operation must be lowered */
        EMU_LOOKS_UP_SETTING, /* it finds an operation to suit, as it runs */
    } kind;
    uint32_t setting;
} emu_setting_change;

emu_setting_change emu_setting_change_of(const emu_op *op);
bool emu_writes_scheduling_mode(const emu_op *op);

#endif
