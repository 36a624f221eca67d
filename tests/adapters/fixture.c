#include "fixture.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/journal.h"

const char *enter_with_fixture(const char *name) {
    const char *path = BUILT_PROGRAM(wc_sprintf("adapters-%s", name));
    if (access(path, X_OK) != 0)
        SKIP("%s was not found when the build was configured", name);
    require_program("xmllint");
    enter_scratch_folder();
    return path;
}

long in_report(const char *format, ...) {
    wc_text nodes = {0};
    va_list arguments;
    va_start(arguments, format);
    wc_text_vprintf(&nodes, format, arguments);
    va_end(arguments);
    const char *count = wc_sprintf("count(%s)", wc_text_string(&nodes));
    wc_text_free(&nodes);
    return strtol(RUN_EXPECTING(0, "xmllint", "--xpath", count, "report.xml").output, NULL, 10);
}

const char *outcome_of(const char *test) {
    wc_journal_runs runs = {0};
    wc_error error;
    REQUIRE_OK(wc_journal_read("journal", &runs, &error), error);
    const char *outcome = "absent";
    for (size_t i = 0; i < runs.items[0].results.count; i++) {
        const wc_result *result = &runs.items[0].results.items[i];
        if (strcmp(result->name, test) != 0)
            continue;
        outcome = result->status == WC_STATUS_FAILED ? "" : wc_status_names[result->status];
        for (size_t e = 0; result->status == WC_STATUS_FAILED && e < result->events.count; e++)
            if (result->events.items[e].type == WC_EVENT_FAILURE)
                outcome = wc_sprintf("%s%s%s", outcome, *outcome ? " " : "",
                                     wc_failure_kind_names[result->events.items[e].kind]);
    }
    wc_journal_runs_free(&runs);
    return outcome;
}
