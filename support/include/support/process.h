/* Runs helper programs, by argv and never through a shell. */
#ifndef SUPPORT_PROCESS_H
#define SUPPORT_PROCESS_H

#include "support/text.h"

typedef struct wc_process_result {
    int exit_code; /* -1 after a signal */
    int signal;
    bool status_lost; /* as when the program that we are part of ignores SIGCHLD; the exit code is then 0 */
    wc_text output, errors;
} wc_process_result;

/* False only if the program could not start or outlived the timeout. Free `result` either way. */
bool wc_process_run(const char *const argv[], unsigned timeout_seconds, wc_process_result *result,
                    wc_error *error);
/* The same, with `environment` in place of ours. */
bool wc_process_run_in(const char *const argv[], char *const environment[], unsigned timeout_seconds,
                       wc_process_result *result, wc_error *error);
void wc_process_result_free(wc_process_result *result);

/* Finds an LLVM program ("clang", "llvm-objdump"): in $WAVECHECK_LLVM_BIN alone if that is set, otherwise
 * NAME-22 on PATH, then ROCm's, then NAME on PATH. The caller frees the path. */
char *wc_find_llvm_tool(const char *name, wc_error *error);

#endif
