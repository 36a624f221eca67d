/* Runs the cases of a suite, one process each, with or without a mutant. */
#ifndef TOOLS_MUTATE_SUITE_H
#define TOOLS_MUTATE_SUITE_H

#include "command.h"
#include "harness/result.h"

typedef struct mutate_suite {
    const char *program;
    wc_flag_values options; /* passed to every run */
} mutate_suite;

typedef struct mutate_run {
    const char *name;     /* of the case */
    const char *mutation; /* as emu_mutation_open() takes it */
    bool checks;
    uint64_t loop_limit; /* instructions for each workgroup; 0 for the emulator's own */
    unsigned timeout_seconds;
} mutate_run;

bool mutate_list_cases(const mutate_suite *suite, char *const *specs, wc_strings *names, wc_error *error);
/* False if the suite left no result. */
bool mutate_run_case(const mutate_suite *suite, const mutate_run *run, wc_result *result, wc_error *error);

#endif
