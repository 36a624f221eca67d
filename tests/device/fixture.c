#include "fixture.h"

#include <string.h>

#include "harness/journal.h"

static void free_runs(void *runs) {
    wc_journal_runs_free(runs);
}

static const wc_result *read_result(const char *journal) {
    wc_journal_runs *runs = WC_NEW(wc_journal_runs, 1);
    wc_defer(free_runs, runs);
    wc_error error;
    REQUIRE_OK(wc_journal_read(journal, runs, &error), error);
    REQUIRE_EQ(runs->count, 1);
    REQUIRE_EQ(runs->items[0].results.count, 1);
    return runs->items[0].results.items;
}

const wc_result *run_fixture(fixture_run run) {
    const char *journal = wc_sprintf("%s/journal", enter_scratch_folder());
    const char *argv[3 * MOST_WORDS] = {"env"}, **next = argv + 1;
    for (size_t i = 0; i < MOST_WORDS && run.environment[i]; i++)
        *next++ = run.environment[i];
    *next++ = wc_sprintf("%s/bin/%s", WC_BINARY_DIR, run.program ? run.program : "device-fixtures");
    *next++ = run.name;
    *next++ = "--journal";
    *next++ = journal;
    memcpy((void *)next, (const void *)run.options, sizeof run.options);

    const program_result program = run_program(argv);
    INFO("%s%s", program.output, program.errors);
    const wc_result *result = read_result(journal);
    CHECK_EQ(program.status == 0, result->status == WC_STATUS_PASSED);
    return result;
}

void check_passed(const wc_result *result) {
    const wc_event *failure = wc_result_first_failure(result);
    INFO("%s", failure && failure->message ? failure->message : "");
    CHECK_STR_EQ(wc_status_names[result->status], "passed");
}

const wc_event *check_failed(const wc_result *result, wc_failure_kind kind, const char *message) {
    const wc_event *failure = wc_result_first_failure(result);
    REQUIRE(failure != NULL);
    CHECK_STR_EQ(wc_status_names[result->status], "failed");
    CHECK_STR_EQ(wc_failure_kind_names[failure->kind], wc_failure_kind_names[kind]);
    CHECK_CONTAINS(failure->message, message);
    CHECK_EQ(result->failed_checks, 1);
    return failure;
}
