/* Where an instruction's first result goes. The rest of that register is what it was, or is padding, so a
 * wrong bit there would be no fault of the instruction's. */
#ifndef EMULATOR_MUTATION_RESULTS_H
#define EMULATOR_MUTATION_RESULTS_H

#include "machine/wave.h"

typedef struct emu_destination {
    uint64_t lanes; /* for an instruction with no result, the active ones */
    unsigned vgpr;  /* the first, if the result is a vector */
} emu_destination;

bool emu_has_vector_result(const emu_op *op);
/* Of each register, in one run. */
uint32_t emu_result_bits(const emu_op *op);
/* Ask before `op` runs, as it may overwrite what decides this. */
emu_destination emu_destination_of(const emu_wave *wave, const emu_op *op);

#endif
