/* A report: journals are merged into one entry per case and target, compared with a baseline, and rendered.
 */
#ifndef TOOLS_REPORT_H
#define TOOLS_REPORT_H

#include "harness/journal.h"
#include "support/text.h"

/* merge.c */

typedef struct report_entry {
    const char *name, *target, *suite;
    const wc_journal_run *run;
    const wc_result *result; /* null for a case that was planned and has none */
    bool in_absent_shard;    /* only another shard's header knows of it */
    unsigned result_count;   /* more than 1 is a duplicate, and the worst is kept */
} report_entry;

typedef struct report_merge {
    wc_journal_runs runs;
    WC_LIST(report_entry) entries; /* in the order of report_entry_order */
    wc_strings made_names;
} report_merge;

/* Each path is a journal, or a folder that is searched for them. */
bool report_merge_load(report_merge *merge, const char *const *paths, size_t count, wc_error *error);
/* Fills the entries from the runs. */
void report_merge_runs(report_merge *merge);
void report_merge_free(report_merge *merge);
int report_entry_order(const report_entry *a, const report_entry *b);
wc_status report_entry_status(const report_entry *entry);

/* cause.c */

/* A finding holds whatever else went wrong, and after a refusal no number is to be believed. */
typedef enum report_cause {
    CAUSE_FINDING,
    CAUSE_REFUSAL, /* by the emulator; it says nothing of the kernel */
    CAUSE_WRONG_NUMBER,
    CAUSE_ERROR, /* a crash, a timeout, a failed call, a mistake in the test */
    CAUSE_COUNT
} report_cause;

extern const char *const report_cause_names[CAUSE_COUNT];

/* Null if there is none. */
const wc_event *report_deciding_failure(const wc_result *result);
/* CAUSE_COUNT if the entry is null or has not failed. */
report_cause report_entry_cause(const report_entry *entry);

/* compare.c */

typedef enum report_change {
    CHANGE_NEW_FAILURE,
    CHANGE_NOT_RUN,
    CHANGE_DUPLICATED,
    CHANGE_MISSING,
    CHANGE_NEW_SKIP,
    CHANGE_NOW_EMULATED,
    CHANGE_STILL_FAILING,
    CHANGE_FLAKE,
    CHANGE_NEW_KNOWN_FAILURE,
    CHANGE_FIXED,
    CHANGE_NEW_CASE,
    CHANGE_FAILED_CALLS,
    CHANGE_COUNT
} report_change;

typedef struct report_change_kind {
    const char *word; /* for --allow */
    const char *title;
    bool is_regression;
} report_change_kind;

extern const report_change_kind report_change_kinds[CHANGE_COUNT];

/* One case on one target. */
typedef struct report_cell {
    const char *name;
    const report_entry *now, *before; /* one may be null */
    unsigned changes;                 /* a bit for each report_change */
    size_t area, target, setup;       /* places in the report's lists; `setup` only with `now` */
} report_cell;

typedef struct report_tally {
    size_t of[WC_STATUS_COUNT];
} report_tally;

typedef struct report {
    /* Set these first */
    report_merge now, baseline;
    unsigned allowed; /* changes that are no regression in this report */
    bool require_kernel;

    WC_LIST(report_cell) cells; /* a case's cells are adjacent */
    size_t change_counts[CHANGE_COUNT];
    report_tally total;
    size_t cause_counts[CAUSE_COUNT];
    uint64_t launches, suppressed_findings, failed_calls;
    wc_strings refusals; /* a line for each run that never started */

    wc_strings areas, targets;
    report_tally *tallies; /* read it with report_tally_at */
    json_t *setups;        /* an object of strings for each distinct device, toolchain and seed */
    wc_strings files;      /* a line for each file of suppressions or known failures that a run used */
} report;

void report_compare(report *r);
const char *report_change_title(const report *r, report_change change);
bool report_counts_against(const report *r, report_change change);
/* One line that says why. True if the report is clean. */
bool report_verdict(const report *r, wc_text *line);
/* Why the cell is worth a look: its deciding failure, or the reason that it was skipped or not run. */
void report_explain(const report_cell *cell, wc_text *text);
void report_free(report *r);

/* tabulate.c */

/* After report_compare: fills the areas, targets, tallies, setups and files. */
void report_tabulate(report *r);
/* An `area` of areas.count gives the target's total. */
const report_tally *report_tally_at(const report *r, size_t area, size_t target);

/* text.c and html.c. Lists stop after `limit` cases. */

void report_as_text(const report *r, size_t limit, wc_text *out);
void report_as_markdown(const report *r, size_t limit, wc_text *out);
void report_as_html(const report *r, wc_text *out);

#endif
