/* A session from the side of the front ends that open and close it. */
#ifndef HARNESS_CLI_SESSION_STATE_H
#define HARNESS_CLI_SESSION_STATE_H

#include "harness/session.h"
#include "report/reporter.h"

struct wc_session {
    wc_selection selection;
    wc_totals totals;
    wc_reporters reporters;
    double started;
};

/* Opens the reporters. Close the session whatever this returns. */
bool wc_session_open(wc_session *session, wc_error *error);
void wc_session_begin_run(wc_session *session);
/* Finishes the reports, and returns the exit status that the results call for. */
wc_exit_status wc_session_end_run(wc_session *session);
/* Returns `status`, unless a report could not be written. */
wc_exit_status wc_session_close(wc_session *session, wc_exit_status status);

/* suite.c: the steps after the options are read. With a null `argv`, the process is never started again. */
bool wc_prepare(char **argv, wc_error *error);
wc_exit_status wc_select_and_act(const wc_case_list *all);

/* Prints the error, and returns `status`. */
wc_exit_status wc_complain(const wc_error *error, wc_exit_status status);

#endif
