/* Wording and escaping that several reporters share. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/words.h"
#include "report/reporter.h"

const char *wc_suite_name(void) {
    const wc_options *options = wc_get_options();
    const char *slash = strrchr(options->program, '/');
    if (options->name)
        return options->name;
    return slash ? slash + 1 : options->program;
}

wc_check_counts wc_checks_of(const wc_result *result) {
    wc_check_counts checks = {.passed = result->passed_checks};
    *(result->status == WC_STATUS_KNOWN_FAILURE ? &checks.excused : &checks.failed) = result->failed_checks;
    for (size_t i = 0; i < result->events.count; i++)
        checks.skipped += result->events.items[i].type == WC_EVENT_SKIP;
    return checks;
}

void wc_add_checks(wc_check_counts *total, wc_check_counts more) {
    total->passed += more.passed;
    total->failed += more.failed;
    total->excused += more.excused;
    total->skipped += more.skipped;
}

wc_check_counts wc_cases_as_counts(const wc_totals *totals) {
    const uint64_t *cases = totals->cases;
    return (wc_check_counts){.passed = cases[WC_STATUS_PASSED],
                             .failed = cases[WC_STATUS_FAILED] + cases[WC_STATUS_NOT_RUN],
                             .excused = cases[WC_STATUS_KNOWN_FAILURE],
                             .skipped = cases[WC_STATUS_SKIPPED]};
}

uint64_t wc_case_total(const wc_totals *totals) {
    uint64_t total = 0;
    for (size_t status = 0; status < WC_STATUS_COUNT; status++)
        total += totals->cases[status];
    return total;
}

void wc_append_verdict(wc_text *text, const wc_result *result, const wc_event *event) {
    static const char *const words[WC_EVENT_TYPE_COUNT] = {"PASSED", "FAILED", "SKIPPED", "warning"};
    const bool is_failure = event->type == WC_EVENT_FAILURE;
    wc_text_printf(text, "%s",
                   is_failure && result->status == WC_STATUS_KNOWN_FAILURE ? "KNOWN FAILURE"
                                                                           : words[event->type]);
    wc_text_printf(text, ":");
    if (is_failure && event->kind != WC_FAILURE_ASSERTION)
        wc_text_printf(text, " %s", wc_failure_kind_names[event->kind]);
}

void wc_append_lines(wc_text *text, const char *prefix, const char *lines) {
    wc_text printable = {0};
    wc_append_printable(&printable, lines, "\n\t");
    for (const char *line = wc_text_string(&printable); *line;) {
        const size_t length = strcspn(line, "\n");
        wc_text_printf(text, "%s%.*s\n", prefix, (int)length, line);
        line += length + (line[length] == '\n');
    }
    wc_text_free(&printable);
}

void wc_append_event_details(wc_text *text, const wc_event *event) {
    if (event->expression) {
        wc_text_printf(text, "  %s( ", event->macro ? event->macro : "");
        wc_append_printable(text, event->expression, "");
        wc_text_printf(text, " )\n");
    }
    if (event->expansion) {
        wc_text_printf(text, "with expansion:\n");
        wc_append_lines(text, "  ", event->expansion);
    }
    const size_t messages = event->info.count + (event->message != NULL);
    if (messages)
        wc_text_printf(text, "with message%s:\n", messages > 1 ? "s" : "");
    for (size_t i = 0; i < event->info.count; i++)
        wc_append_lines(text, "  ", event->info.items[i]);
    if (event->message)
        wc_append_lines(text, "  ", event->message);
}

void wc_append_tags(wc_text *text, const wc_strings *tags) {
    for (size_t i = 0; i < tags->count; i++) {
        wc_text_append(text, "[", 1);
        wc_append_printable(text, tags->items[i], "");
        wc_text_append(text, "]", 1);
    }
}

static void append_emulated(wc_text *text, wc_check_set checks) {
    char *names = wc_check_set_text(checks);
    wc_text_printf(text, "emulated");
    if (checks != WC_CHECK_SET_DEFAULT)
        wc_text_printf(text, ", checks %s", checks == WC_CHECK_SET_NONE ? "off" : names);
    free(names);
}

bool wc_append_platform(wc_text *text, const wc_result *result, uint64_t suppressed_findings,
                        uint64_t failed_calls) {
    if (!result->device)
        return false;
    wc_text_printf(text, "%s, ", result->target ? result->target : "an unknown target");
    if (result->emulated)
        append_emulated(text, wc_get_options()->checks);
    else
        wc_text_printf(text, "hardware (%s)", result->device);
    if (suppressed_findings)
        wc_text_printf(text, ", %" PRIu64 " finding%s suppressed", suppressed_findings,
                       suppressed_findings == 1 ? "" : "s");
    if (failed_calls)
        wc_text_printf(text, ", %" PRIu64 " failed HIP call%s", failed_calls, failed_calls == 1 ? "" : "s");
    return true;
}

wc_section_index wc_index_sections(const wc_result *result) {
    const size_t sections = result->sections.count, events = result->events.count;
    const wc_section_index index = {.first_event = wc_calloc(sections + 1, sizeof(size_t)),
                                    .first_child = wc_calloc(sections + 1, sizeof(size_t)),
                                    .next_event = wc_calloc(events + 1, sizeof(size_t)),
                                    .next_sibling = wc_calloc(sections + 1, sizeof(size_t))};
    for (size_t link = events; link > 0; link--) {
        size_t *first = &index.first_event[result->events.items[link - 1].section];
        index.next_event[link] = *first;
        *first = link;
    }
    for (size_t link = sections; link > 0; link--) {
        size_t *first = &index.first_child[result->sections.items[link - 1].parent];
        index.next_sibling[link] = *first;
        *first = link;
    }
    return index;
}

void wc_section_index_free(wc_section_index *index) {
    free(index->first_event);
    free(index->first_child);
    free(index->next_event);
    free(index->next_sibling);
}

/* XML 1.0 has no way to write most control characters, so they are spelt \xNN, as Catch2 does. */
static void escape_xml(wc_text *text, const char *content, const char *special) {
    wc_text printable = {0};
    wc_append_printable(&printable, content, "\n\t\r");
    for (const char *at = wc_text_string(&printable); *at; at++) {
        const size_t plain = strcspn(at, special);
        wc_text_append(text, at, plain);
        at += plain;
        switch (*at) {
        case '\0': at--; break;
        case '<': wc_text_printf(text, "&lt;"); break;
        case '>': wc_text_printf(text, "&gt;"); break;
        case '&': wc_text_printf(text, "&amp;"); break;
        case '"': wc_text_printf(text, "&quot;"); break;
        default: wc_text_printf(text, "&#%d;", *at); break;
        }
    }
    wc_text_free(&printable);
}

void wc_xml_text(wc_text *text, const char *content) {
    escape_xml(text, content, "<>&\r");
}

void wc_xml_attribute(wc_text *text, const char *name, const char *value) {
    if (!value)
        return;
    wc_text_printf(text, " %s=\"", name);
    escape_xml(text, value, "<>&\"\r\n\t");
    wc_text_append(text, "\"", 1);
}

void wc_xml_element(wc_text *text, int indent, const char *name, const char *content) {
    if (!content)
        return;
    wc_text_printf(text, "%*s<%s>", indent, "", name);
    wc_xml_text(text, content);
    wc_text_printf(text, "</%s>\n", name);
}
