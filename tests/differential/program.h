/* Random programs with no undefined behaviour, written once for the host and for the device. */
#ifndef TESTS_DIFFERENTIAL_PROGRAM_H
#define TESTS_DIFFERENTIAL_PROGRAM_H

#include "support/memory.h"
#include "support/text.h"

/* Each thread reads INPUTS words of its own and INPUTS that its block shares, and has CELLS words of global
 * memory and of LDS to play with. */
enum { THREADS = 96, BLOCKS = 2, INPUTS = 16, CELLS = 4 };

typedef struct program {
    wc_text source;
    WC_LIST(char *) steps; /* what led to each result of a thread */
} program;

/* The source includes prelude.inc, and defines `run`: a kernel in HIP, a function in C++. */
program generate_program(uint64_t seed, unsigned functions);
void free_program(program *generated);

#endif
