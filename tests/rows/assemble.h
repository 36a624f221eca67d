/* What LLVM makes of names and of trials. */
#ifndef TESTS_ROWS_ASSEMBLE_H
#define TESTS_ROWS_ASSEMBLE_H

#include "emulator/module.h"
#include "trial.h"

typedef struct spelling {
    const char *name;
    const wc_opcode *row;
} spelling;

/* Every name of every row, and whether a target's assembler knows it. */
typedef struct name_set {
    spelling *spellings; /* in the order of the rows */
    bool *is_known;
    size_t count;
} name_set;

name_set names_known_to(const wc_arch *arch);

/* Drops the trials that do not assemble, and makes a kernel of the rest. It starts with a jump through the
 * SGPRs from FREE_SGPRS on, and so does each trial end; then comes s_endpgm. The caller unloads its module.
 */
const emu_kernel *assemble_trials(trial_list *list);

#endif
