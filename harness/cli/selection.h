/* Which cases the command line asks for, and in what order. */
#ifndef HARNESS_CLI_SELECTION_H
#define HARNESS_CLI_SELECTION_H

#include "harness/registry.h"

typedef struct wc_selection {
    wc_case_list cases, unsharded;
    char *filters;        /* the spec as Catch2 prints it; null if there is none */
    wc_strings unmatched; /* a message for each alternative that matched nothing */
} wc_selection;

/* Catch2's. */
typedef enum wc_exit_status {
    WC_EXIT_PASSED = 0,
    WC_EXIT_ERROR = 1,
    WC_EXIT_NOTHING_RAN = 2,
    WC_EXIT_UNMATCHED_SPEC = 3,
    WC_EXIT_ALL_SKIPPED = 4,
    WC_EXIT_INVALID_SPEC = 5,
    WC_EXIT_FAILED = 42,
} wc_exit_status;

/* `error` explains any status but WC_EXIT_PASSED. */
wc_exit_status wc_select(const wc_case_list *all, wc_selection *selection, wc_error *error);
void wc_selection_free(wc_selection *selection);

#endif
