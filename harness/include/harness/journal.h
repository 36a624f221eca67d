/* The journal: a run's results, one JSON object a line, written as they come. docs/nightly.md has the format.
 */
#ifndef HARNESS_JOURNAL_H
#define HARNESS_JOURNAL_H

#include "harness/result.h"

#define WC_JOURNAL_KEY "wavecheck-journal"
#define WC_JOURNAL_SUFFIX ".jsonl"

enum { WC_JOURNAL_VERSION = 1, WC_JOURNAL_SIZE_LIMIT = 1 << 30 };

/* A header and the records after it. */
typedef struct wc_journal_run {
    char *path;
    json_t *header; /* "suite" is a string, and "cases" an array of strings */
    WC_LIST(wc_result) results;
    char *unfinished;           /* the case that had begun when the records stop, or null */
    unsigned unfinished_starts; /* how often it had begun */
    char *stopped;              /* why the run stopped early, if it could say */
    char *refused;              /* why a run that was to write here never started, or null */
} wc_journal_run;

typedef WC_LIST(wc_journal_run) wc_journal_runs;

/* Both append to `runs`; journals that were concatenated give several. A last line that a kill cut short is
 * ignored. Any other damage is an error that names its line. */
bool wc_journal_read(const char *path, wc_journal_runs *runs, wc_error *error);
bool wc_journal_parse(const char *path, const char *bytes, size_t length, wc_journal_runs *runs,
                      wc_error *error);
void wc_journal_runs_free(wc_journal_runs *runs);

/* Whether both lack the key, or have the same value for it. */
bool wc_headers_agree(const json_t *a, const json_t *b, const char *key);
/* The key of a setting that bears on verdicts and differs, or null. One that a header is too old to have does
 * not count. */
const char *wc_differing_setting(const json_t *a, const json_t *b);

#endif
