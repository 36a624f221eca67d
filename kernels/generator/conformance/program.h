/* Random programs with no undefined behaviour, written once for the host and for the device. */
#ifndef GENERATOR_CONFORMANCE_PROGRAM_H
#define GENERATOR_CONFORMANCE_PROGRAM_H

#include "support/memory.h"
#include "support/text.h"

/* `run` takes inputs and outputs. A block's inputs are INPUTS words that it shares, and then as many for each
 * thread. A thread has CELLS words of global memory and of LDS to play with, and its outputs are its results
 * and then those. A block ends in a partial wave of 64. */
enum { WC_PROGRAM_THREADS = 96, WC_PROGRAM_BLOCKS = 32, WC_PROGRAM_INPUTS = 16, WC_PROGRAM_CELLS = 4 };

/* A program stays valid when a statement is taken out, and when an expression, which is written
 * AS(TYPE, ...), gives way to any other of its type. The variables of a type are TYPE_0 and TYPE_1. */
typedef struct wc_statement {
    char *text;
    char variable[12]; /* the one that it sets */
    bool is_reported;  /* the variable is then one of the thread's results */
} wc_statement;

typedef WC_LIST(wc_statement) wc_statements;

typedef struct wc_program {
    wc_statements declarations, statements;
} wc_program;

/* Of every four inputs, `shared_in_four` are the same for a whole block, and so stay in SGPRs. */
wc_program wc_generate_program(uint64_t seed, unsigned results, unsigned shared_in_four);
void wc_program_free(wc_program *program);

/* An input may hold no signalling NaN, of any type. */
uint64_t wc_program_quiet_input(uint64_t word);
/* Which NaN comes out is up to the processor, so this makes them all one. */
uint64_t wc_program_tidy_result(const wc_statement *statement, uint64_t word);

size_t wc_program_results(const wc_program *program);
/* The program's own lines, for a reader. The caller frees them. */
char *wc_program_body(const wc_program *program);
/* A file that includes nothing and defines `run`: a kernel in HIP, a function in C++. The caller frees it. */
char *wc_program_source(const wc_program *program);

/* Cuts the program down for as long as `fails` holds of it, which it asks at most `attempts` times. */
void wc_reduce_program(wc_program *program, bool (*fails)(const wc_program *program, void *context),
                       void *context, unsigned attempts);

#endif
