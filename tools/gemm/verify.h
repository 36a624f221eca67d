#ifndef TOOLS_GEMM_VERIFY_H
#define TOOLS_GEMM_VERIFY_H

#include <wavecheck/emitter.h>
#include <wavecheck/gemm_trial.h>

typedef struct gemm_run {
    wc_generated *kernel;
    const wc_gemm_form *form;
    wc_gemm_trial trial;
} gemm_run;

/* Runs the kernel as a case of a suite that was given `suite_arguments`, prints the verdict, and returns the
 * exit status. */
int verify_gemm(const gemm_run *run, char **suite_arguments);
/* Registers, LDS and how often each mnemonic stands in the listing. */
void print_resources(const wc_generated *kernel);

#endif
