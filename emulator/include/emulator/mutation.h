/* Injects one fault into the code that a program runs, or lists the faults that could be injected. */
#ifndef EMULATOR_MUTATION_H
#define EMULATOR_MUTATION_H

#include <wavecheck/error.h>

/* `spec` is "list:PATH", which appends a line to PATH for each possible mutant of each instruction that runs,
 * or the first field of such a line. docs/mutation.md describes the lines. Keep the result until every module
 * that it has touched is unloaded. */
struct emu_mutation *emu_mutation_open(const char *spec, wc_error *error);
void emu_mutation_free(struct emu_mutation *mutation);

#endif
