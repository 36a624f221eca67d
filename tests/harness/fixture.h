/* Runs the fixtures, and reads their JSON reports back as results. All of it belongs to the running case. */
#ifndef FIXTURE_H
#define FIXTURE(name) (WC_BINARY_DIR "/bin/harness-" name)

#include "common/scratch.h"
#include "harness/result.h"

#define FIXTURE(name) (WC_BINARY_DIR "/bin/harness-" name)

typedef struct report {
    program_result program;
    wc_result *results;
    size_t count;
} report;

/* Call enter_scratch_folder first. The console reporter writes to `program.output`. */
#define REPORT_OF(...) report_of((const char *const[]){__VA_ARGS__, NULL})
report report_of(const char *const argv[]);
const wc_result *result_named(const report *run, const char *name);
const wc_event *first_failure(const wc_result *result);
/* "name=status " for each result. */
const char *statuses(const report *run);
const char *status_of(const wc_result *result);
json_t *parse_json(const char *text);
/* "TERM TERM ;" for each case that the spec chooses, from the JSON listing. */
const char *listed_needs(const char *program, const char *spec);
/* Skips unless the fixtures were built with Catch2 too. */
void require_catch2(void);

/* For TEST_CASE_TABLE: the fixture that is built in both languages. */
typedef struct language_row {
    const char *name, *needs, *program;
} language_row;

extern const language_row languages[2];

#endif
