/* The journal of the run in this process. Without --journal, every call does nothing and succeeds. */
#ifndef RUNNER_JOURNAL_WRITE_H
#define RUNNER_JOURNAL_WRITE_H

#include "harness/journal.h"
#include "harness/session.h"

typedef struct wc_journal {
    char *path;
    const char *folder; /* null unless --journal named one */
    int descriptor;
    size_t size;
    bool durable;            /* a GPU can take the machine down, so records go to the disk at once */
    wc_journal_runs earlier; /* under --resume, the run being finished */
    json_t *earlier_index;   /* from a case's name to its place in that run's results */
} wc_journal;

/* Call wc_journal_close whatever this returns. */
bool wc_journal_open(wc_journal *journal, const wc_session *session, wc_error *error);
bool wc_journal_close(wc_journal *journal, wc_error *error);

bool wc_journal_begin_case(wc_journal *journal, const wc_case *test, wc_error *error);
/* `record` is "result", or "attempt" for a failure that is about to be run again. */
bool wc_journal_add_result(wc_journal *journal, const char *record, const wc_result *result, wc_error *error);
bool wc_journal_add_stop(wc_journal *journal, const char *reason, wc_error *error);

/* What the resumed run holds for the case, or null. */
const wc_result *wc_journal_earlier_result(const wc_journal *journal, const wc_case *test);
/* How often the resumed run was killed while in the case. */
unsigned wc_journal_deaths_in(const wc_journal *journal, const wc_case *test);

#endif
