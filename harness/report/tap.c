/* The Test Anything Protocol, with a test point for each case. */
#include <inttypes.h>

#include "core/words.h"
#include "report/reporter.h"

/* A bare # would start a directive, which can turn a failure into a pass. */
static void append_description(wc_text *text, const char *description) {
    wc_text escaped = {0};
    for (const char *at = description ? description : ""; *at; at++) {
        if (*at == '#' || *at == '\\')
            wc_text_append(&escaped, "\\", 1);
        wc_text_append(&escaped, at, 1);
    }
    wc_append_printable(text, wc_text_string(&escaped), "");
    wc_text_free(&escaped);
}

static void tap_begin(wc_reporter *reporter) {
    wc_text_printf(&reporter->text, "TAP version 13\n# rng-seed: %" PRIu32 "\n", wc_seed());
    for (size_t i = 0; i < reporter->selection->unmatched.count; i++)
        wc_append_lines(&reporter->text, "# ", reporter->selection->unmatched.items[i]);
}

static void append_diagnostics(wc_text *text, const wc_result *result) {
    wc_text lines = {0};
    for (size_t i = 0; i < result->events.count && result->status != WC_STATUS_SKIPPED; i++) {
        const wc_event *event = &result->events.items[i];
        wc_text_printf(&lines, "%s:%d: ", event->file ? event->file : "?", event->line);
        wc_append_verdict(&lines, result, event);
        wc_text_printf(&lines, "%s", event->section ? " in " : "");
        wc_result_section_path(result, event->section, &lines);
        wc_text_append(&lines, "\n", 1);
        wc_append_event_details(&lines, event);
    }
    if (result->reason && result->status != WC_STATUS_SKIPPED && result->status != WC_STATUS_KNOWN_FAILURE)
        wc_text_printf(&lines, "%s: %s\n",
                       result->status == WC_STATUS_PASSED ? "flaky" : wc_status_names[result->status],
                       result->reason);
    if (result->reproduce)
        wc_text_printf(&lines, "reproduce with: %s\n", result->reproduce);
    wc_append_lines(text, "# ", wc_text_string(&lines));
    wc_append_lines(text, "# ", result->output ? result->output : "");
    wc_append_lines(text, "# ", result->errors ? result->errors : "");
    wc_append_lines(text, "# kernel log: ", result->kernel_log ? result->kernel_log : "");
    wc_text_free(&lines);
}

static void tap_result(wc_reporter *reporter, const wc_result *result) {
    wc_text *text = &reporter->text;
    const bool skipped = result->status == WC_STATUS_SKIPPED,
               known = result->status == WC_STATUS_KNOWN_FAILURE;
    wc_text_printf(text, "%sok %zu - ", result->status == WC_STATUS_PASSED || skipped || known ? "" : "not ",
                   ++reporter->entries);
    append_description(text, result->name);
    if (skipped || known) {
        wc_text_printf(text, " # SKIP %s", known ? "known failure: " : "");
        append_description(text, result->reason);
    }
    wc_text_append(text, "\n", 1);
    append_diagnostics(text, result);
}

static void tap_end(wc_reporter *reporter) {
    wc_append_lines(&reporter->text, "# device: ", wc_text_string(&reporter->totals->device));
    wc_text_printf(&reporter->text, "1..%zu\n", reporter->entries);
}

const wc_reporter_kind wc_tap_reporter = {.name = "TAP",
                                          .description =
                                              "the Test Anything Protocol, a test point for each case",
                                          .for_programs = true,
                                          .begin = tap_begin,
                                          .result = tap_result,
                                          .end = tap_end};
