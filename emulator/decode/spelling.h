#ifndef EMULATOR_DECODE_SPELLING_H
#define EMULATOR_DECODE_SPELLING_H

#include "arch/instruction.h"

/* Later generations renamed many instructions without changing them. The tables of semantics know each by one
 * name, its oldest. */
void emu_common_spelling(const char *mnemonic, char name[WC_MAX_MNEMONIC]);

#endif
