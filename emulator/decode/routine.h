/* Building a routine: its operations, and their basic blocks. */
#ifndef EMULATOR_DECODE_ROUTINE_H
#define EMULATOR_DECODE_ROUTINE_H

#include "machine/wave.h"

typedef struct emu_line {
    uint64_t address;
    char *text;
} emu_line;

/* `lines` are in order of address, and inside the function. `copy_for` is null, or the setting of a copy. */
emu_routine *emu_routine_create(const emu_module *module, const emu_function *function, unsigned wave_size,
                                const emu_line *lines, size_t line_count, const uint32_t *copy_for);

#endif
