/* The lines that greatest prints, for suites written for it and the scripts that read them. */
#include <inttypes.h>
#include <string.h>

#include "core/words.h"
#include "report/reporter.h"

enum { MARKS_ON_A_LINE = 72 };

static void end_marks(wc_reporter *reporter) {
    if (reporter->entries)
        wc_text_append(&reporter->text, "\n", 1);
    reporter->entries = 0;
}

/* A test in a suite is named SUITE.TEST, and has the suite as its tag. Returns TEST. */
static const char *announce_suite(wc_reporter *reporter, const wc_result *result) {
    const char *suite = result->tags.count == 1 ? result->tags.items[0] : "";
    const size_t length = strlen(suite);
    const bool in_suite = length && wc_starts_with(result->name, suite) && result->name[length] == '.';
    if (strcmp(in_suite ? suite : "", wc_text_string(&reporter->held)) != 0) {
        end_marks(reporter);
        wc_text_free(&reporter->held);
        wc_text_append(&reporter->held, suite, in_suite ? length : 0);
        wc_text_printf(&reporter->text, in_suite ? "\n* Suite %s:\n" : "%.0s\n", suite);
    }
    return result->name + (in_suite ? length + 1 : 0);
}

static void describe_failure(wc_text *text, const char *name, const wc_event *failure) {
    const char *summary = failure->message ? failure->message : failure->expression;
    wc_text_printf(text, "FAIL ");
    wc_append_printable(text, name, "");
    wc_text_printf(text, ": ");
    wc_append_printable(text, summary ? summary : "", "\n");
    wc_text_printf(text, " (%s:%d)\n", failure->file ? failure->file : "?", failure->line);
    wc_append_lines(text, "  ", failure->expansion ? failure->expansion : "");
    for (size_t i = 0; i < failure->info.count; i++)
        wc_append_lines(text, "  ", failure->info.items[i]);
}

static void greatest_result(wc_reporter *reporter, const wc_result *result) {
    static const char *const marks[WC_STATUS_COUNT] = {".", "F", "s", "s", "F"};
    static const char *const words[WC_STATUS_COUNT] = {"PASS", "FAIL", "SKIP", "SKIP", "FAIL"};
    wc_text *text = &reporter->text;
    const char *name = announce_suite(reporter, result);
    wc_text_printf(text, "%s%s", result->output ? result->output : "", result->errors ? result->errors : "");
    for (size_t i = 0; i < result->events.count; i++) {
        if (result->events.items[i].type == WC_EVENT_WARNING && result->events.items[i].message) {
            end_marks(reporter);
            wc_append_lines(text, "warning: ", result->events.items[i].message);
        }
    }
    if (reporter->verbosity != WC_VERBOSITY_HIGH) {
        wc_text_printf(text, "%s", marks[result->status]);
        if (++reporter->entries == MARKS_ON_A_LINE)
            end_marks(reporter);
    }
    if (result->status == WC_STATUS_FAILED) {
        end_marks(reporter);
        for (size_t i = 0; i < result->events.count; i++)
            if (result->events.items[i].type == WC_EVENT_FAILURE)
                describe_failure(text, name, &result->events.items[i]);
        wc_append_lines(text, "  reproduce with: ", result->reproduce ? result->reproduce : "");
    } else if (reporter->verbosity == WC_VERBOSITY_HIGH ||
               (result->reason && result->status != WC_STATUS_SKIPPED)) {
        end_marks(reporter);
        wc_text_printf(text, "%s ", words[result->status]);
        wc_append_printable(text, name, "");
        wc_text_printf(text, ": %s", result->status == WC_STATUS_KNOWN_FAILURE ? "known failure: " : "");
        wc_append_printable(text, result->reason ? result->reason : "", "");
        wc_text_append(text, "\n", 1);
    }
}

static void greatest_end(wc_reporter *reporter) {
    const wc_totals *totals = reporter->totals;
    const wc_check_counts cases = wc_cases_as_counts(totals);
    const uint64_t tests = wc_case_total(totals),
                   checks = totals->checks.passed + totals->checks.failed + totals->checks.excused;
    end_marks(reporter);
    wc_text_printf(&reporter->text, "\n%s", wc_text_string(&totals->device));
    wc_text_printf(&reporter->text, "%sTotal: %" PRIu64 " test%s (%.3f sec), %" PRIu64 " assertion%s\n",
                   totals->device.length ? "\n" : "", tests, tests == 1 ? "" : "s", totals->seconds, checks,
                   checks == 1 ? "" : "s");
    wc_text_printf(&reporter->text, "Pass: %" PRIu64 ", fail: %" PRIu64 ", skip: %" PRIu64 ".\n",
                   cases.passed, cases.failed, cases.skipped + cases.excused);
}

const wc_reporter_kind wc_greatest_reporter = {.name = "greatest",
                                               .description = "a mark for each case, as greatest prints",
                                               .result = greatest_result,
                                               .end = greatest_end};
