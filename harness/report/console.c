/* The two reporters for people: console, with a block for each failure, and compact, with a line. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/words.h"
#include "report/reporter.h"

enum { RULE_WIDTH = 79 };

static const char red[] = "\033[1;31m", green[] = "\033[1;32m", yellow[] = "\033[0;33m", plain[] = "\033[0m";

static void set_colour(wc_reporter *reporter, const char *colour) {
    if (reporter->colour == WC_COLOUR_ANSI)
        wc_text_printf(&reporter->text, "%s", colour);
}

static void rule(wc_text *text, char mark) {
    for (int i = 0; i < RULE_WIDTH; i++)
        wc_text_append(text, &mark, 1);
    wc_text_append(text, "\n", 1);
}

static void begin_with(wc_reporter *reporter, const char *seed_label) {
    const wc_selection *selection = reporter->selection;
    if (selection->filters)
        wc_text_printf(&reporter->text, "Filters: %s\n", selection->filters);
    wc_text_printf(&reporter->text, "%s: %" PRIu32 "\n", seed_label, wc_seed());
}

static void append_section_names(wc_text *text, const wc_result *result, size_t section) {
    WC_LIST(size_t) path = {0};
    for (; section; section = result->sections.items[section - 1].parent)
        WC_PUSH(&path, section - 1);
    while (path.count > 0)
        wc_append_lines(text, "  ", result->sections.items[path.items[--path.count]].name);
    free(path.items);
}

static void heading(wc_text *text, const wc_result *result, size_t section) {
    rule(text, '-');
    wc_append_lines(text, "", result->name);
    append_section_names(text, result, section);
    rule(text, '-');
    const wc_section_result *place = section ? &result->sections.items[section - 1] : NULL;
    const char *file = place ? place->file : result->file;
    wc_text_printf(text, "%s:%d\n", file ? file : "?", place ? place->line : result->line);
    rule(text, '.');
    wc_text_append(text, "\n", 1);
}

static void place_and_verdict(wc_reporter *reporter, const wc_result *result, const wc_event *event) {
    wc_text_printf(&reporter->text, "%s:%d: ", event->file ? event->file : "?", event->line);
    const char *colour = event->type == WC_EVENT_PASS ? green : yellow;
    set_colour(reporter,
               event->type == WC_EVENT_FAILURE && result->status == WC_STATUS_FAILED ? red : colour);
    wc_append_verdict(&reporter->text, result, event);
    set_colour(reporter, plain);
}

static void labelled(wc_text *text, const char *label, const char *value) {
    wc_text_printf(text, "%s: ", label);
    wc_append_printable(text, value ? value : "", "\n");
    wc_text_append(text, "\n", 1);
}

/* What the events do not say. */
static void append_outcome(wc_text *text, const wc_result *result) {
    uint64_t described = 0;
    for (size_t i = 0; i < result->events.count; i++)
        described += result->events.items[i].type == WC_EVENT_FAILURE;
    if (result->failed_checks > described)
        wc_text_printf(text, "and %" PRIu64 " more failed checks\n", result->failed_checks - described);
    if (result->status == WC_STATUS_KNOWN_FAILURE)
        labelled(text, "known failure", result->reason);
    else if (result->status == WC_STATUS_NOT_RUN)
        labelled(text, "NOT RUN", result->reason);
    else if (result->status == WC_STATUS_PASSED && result->failed_attempts)
        labelled(text, "FLAKY", result->reason);
    else if (result->reason && (result->status == WC_STATUS_FAILED || result->events.count == 0))
        labelled(text, "note", result->reason);
    if (result->kernel_log) {
        wc_text_printf(text, "kernel log:\n");
        wc_append_lines(text, "  ", result->kernel_log);
    }
    if (result->status == WC_STATUS_FAILED && result->reproduce)
        labelled(text, "reproduce with", result->reproduce);
}

static void append_duration(wc_text *text, double seconds, const char *name) {
    const wc_options *options = wc_get_options();
    const bool long_enough = options->min_duration >= 0 && seconds >= options->min_duration;
    if (options->durations == WC_DURATIONS_YES ||
        (options->durations == WC_DURATIONS_DEFAULT && long_enough)) {
        wc_text_printf(text, "%.3f s: ", seconds);
        wc_append_printable(text, name, "");
        wc_text_append(text, "\n", 1);
    }
}

static void pass_output_on(wc_text *text, const wc_result *result) {
    const char *const streams[] = {result->output, result->errors};
    for (size_t i = 0; i < WC_COUNT(streams); i++)
        if (streams[i] && *streams[i])
            wc_text_printf(text, "%s%s", streams[i], wc_ends_with(streams[i], "\n") ? "" : "\n");
}

/* A test of error codes makes such calls on purpose, so they get a line, and no block. */
static void note_failed_calls(wc_text *text, const wc_result *result) {
    if (result->status != WC_STATUS_PASSED || result->failed_calls == 0)
        return;
    wc_text_printf(text, "note: \"");
    wc_append_printable(text, result->name, "");
    wc_text_printf(text, "\" passed with %" PRIu64 " failed HIP call%s; --checks all,api shows each\n",
                   result->failed_calls, result->failed_calls == 1 ? "" : "s");
}

static void finish_result(wc_reporter *reporter, const wc_result *result) {
    wc_text *text = &reporter->text;
    note_failed_calls(text, result);
    for (size_t i = 0; i < result->sections.count; i++)
        append_duration(text, result->sections.items[i].seconds, result->sections.items[i].name);
    append_duration(text, result->seconds, result->name);
    if (reporter->verbosity == WC_VERBOSITY_HIGH)
        labelled(text, wc_status_names[result->status], result->name);
}

static void console_result(wc_reporter *reporter, const wc_result *result) {
    wc_text *text = &reporter->text, outcome = {0};
    pass_output_on(text, result);
    for (size_t i = 0; i < result->events.count; i++) {
        const wc_event *event = &result->events.items[i];
        if (i == 0 || event->section != event[-1].section)
            heading(text, result, event->section);
        place_and_verdict(reporter, result, event);
        wc_text_append(text, "\n", 1);
        wc_append_event_details(text, event);
        wc_text_append(text, "\n", 1);
    }
    append_outcome(&outcome, result);
    if (outcome.length && result->events.count == 0)
        heading(text, result, 0);
    if (outcome.length)
        wc_text_printf(text, "%s\n", outcome.data);
    wc_text_free(&outcome);
    finish_result(reporter, result);
}

static void append_on_line(wc_text *text, const char *before, const char *value, const char *after) {
    if (!value)
        return;
    wc_text_printf(text, "%s", before);
    wc_append_printable(text, value, "");
    wc_text_printf(text, "%s", after);
}

static void compact_result(wc_reporter *reporter, const wc_result *result) {
    static const char *const words[WC_EVENT_TYPE_COUNT] = {"passed", "failed", "skipped", "warning"};
    wc_text *text = &reporter->text, outcome = {0};
    pass_output_on(text, result);
    for (size_t i = 0; i < result->events.count; i++) {
        const wc_event *event = &result->events.items[i];
        const bool excused = event->type == WC_EVENT_FAILURE && result->status == WC_STATUS_KNOWN_FAILURE;
        wc_text_printf(text, "%s:%d: %s%s:", event->file ? event->file : "?", event->line, words[event->type],
                       excused ? " - but was ok" : "");
        append_on_line(text, " ", event->expression, "");
        append_on_line(text, " for: ", event->expansion, "");
        for (size_t j = 0; j < event->info.count; j++)
            append_on_line(text, " '", event->info.items[j], "'");
        append_on_line(text, " '", event->message, "'");
        append_on_line(text, " in \"", result->name, "\"\n");
    }
    append_outcome(&outcome, result);
    if (outcome.length && result->events.count == 0)
        append_on_line(text, "\"", result->name, "\": ");
    wc_text_append(text, wc_text_string(&outcome), outcome.length);
    wc_text_free(&outcome);
    finish_result(reporter, result);
}

static void column(wc_reporter *reporter, uint64_t count, const char *label, const char *colour) {
    if (count == 0)
        return;
    wc_text_printf(&reporter->text, " | ");
    set_colour(reporter, colour);
    wc_text_printf(&reporter->text, "%" PRIu64 " %s", count, label);
    set_colour(reporter, plain);
}

static void append_counts(wc_reporter *reporter) {
    const wc_totals *totals = reporter->totals;
    wc_text_printf(&reporter->text, "test cases: %" PRIu64, wc_case_total(totals));
    column(reporter, totals->cases[WC_STATUS_PASSED] - totals->flakes, "passed", green);
    column(reporter, totals->cases[WC_STATUS_FAILED], "failed", red);
    column(reporter, totals->cases[WC_STATUS_SKIPPED], "skipped", yellow);
    column(reporter, totals->cases[WC_STATUS_KNOWN_FAILURE], "failed as expected", yellow);
    column(reporter, totals->flakes, "flaky", yellow);
    column(reporter, totals->cases[WC_STATUS_NOT_RUN], "not run", red);
    const uint64_t checks = totals->checks.passed + totals->checks.failed + totals->checks.excused;
    wc_text_printf(&reporter->text, checks ? "\nassertions: %" PRIu64 : "\nassertions: - none -", checks);
    column(reporter, totals->checks.passed, "passed", green);
    column(reporter, totals->checks.failed, "failed", red);
    column(reporter, totals->checks.excused, "failed as expected", yellow);
}

static void compact_end(wc_reporter *reporter) {
    const wc_totals *totals = reporter->totals;
    const uint64_t cases = wc_case_total(totals), checks = totals->checks.passed;
    for (size_t i = 0; i < reporter->selection->unmatched.count; i++)
        wc_append_lines(&reporter->text, "", reporter->selection->unmatched.items[i]);
    if (reporter->totals->device.length)
        labelled(&reporter->text, "Device", reporter->totals->device.data);
    if (cases == 0) {
        wc_text_printf(&reporter->text, "No tests ran");
    } else if (cases == totals->cases[WC_STATUS_PASSED] - totals->flakes) {
        set_colour(reporter, green);
        wc_text_printf(&reporter->text, "All tests passed");
        set_colour(reporter, plain);
        wc_text_printf(&reporter->text, " (%" PRIu64 " assertion%s in %" PRIu64 " test case%s)", checks,
                       checks == 1 ? "" : "s", cases, cases == 1 ? "" : "s");
    } else {
        append_counts(reporter);
    }
    wc_text_printf(&reporter->text, "\n\n");
}

static void console_end(wc_reporter *reporter) {
    rule(&reporter->text, '=');
    compact_end(reporter);
}

static void console_begin(wc_reporter *reporter) {
    begin_with(reporter, "Randomness seeded to");
}

static void compact_begin(wc_reporter *reporter) {
    begin_with(reporter, "RNG seed");
}

const wc_reporter_kind wc_console_reporter = {.name = "console",
                                              .description = "plain text, with a block for each failure",
                                              .begin = console_begin,
                                              .result = console_result,
                                              .end = console_end};
const wc_reporter_kind wc_compact_reporter = {.name = "compact",
                                              .description = "a line for each failure, for editors",
                                              .begin = compact_begin,
                                              .result = compact_result,
                                              .end = compact_end};
