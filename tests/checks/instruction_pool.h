/* Random instructions in LLVM's MIR, crowded into a few registers so that they depend on one another. */
#ifndef TESTS_CHECKS_INSTRUCTION_POOL_H
#define TESTS_CHECKS_INSTRUCTION_POOL_H

#include <wavecheck/arch.h>

#include "support/text.h"

void append_random_instruction(wc_text *mir, const wc_arch *arch, unsigned wave_size, uint64_t *random);

#endif
