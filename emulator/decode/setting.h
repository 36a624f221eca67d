/* Lowering under a setting: see emu_op_setting. */
#ifndef EMULATOR_DECODE_SETTING_H
#define EMULATOR_DECODE_SETTING_H

#include "decode/routine.h"

/* Lowers all the operations, which have their addresses. A copy keeps `setting` throughout; any other routine
 * starts with it, and follows the instructions that set it to a constant. */
void emu_lower_lines(emu_routine *routine, const emu_line *lines, uint32_t setting);

#endif
