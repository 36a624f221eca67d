/* Holds an instruction to the roles of its operands. While it runs, the registers that it is not marked as
 * reading hold other values, so a result that depends on one comes out wrong; and those that it is not marked
 * as writing must not change. */
#ifndef TESTS_ROWS_ROLES_H
#define TESTS_ROWS_ROLES_H

#include "machine/wave.h"
#include "trial.h"

void scramble_unread(emu_wave *wave, const wc_instruction *instruction, const trial *tried);
/* Undoes that. False if a register has changed that is not marked as written. */
bool restore_unwritten(emu_wave *wave, const trial *tried, wc_error *error);

#endif
