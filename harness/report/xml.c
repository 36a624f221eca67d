/* Catch2's own XML, version 3 of the format. */
#include <inttypes.h>
#include <stdlib.h>

#include "report/reporter.h"

static const char declaration[] = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

static void open_at(wc_text *xml, const char *element, const char *file, int line) {
    wc_text_printf(xml, "    <%s", element);
    wc_xml_attribute(xml, "filename", file);
    wc_text_printf(xml, " line=\"%d\"", line);
}

static const char *element_for(const wc_event *event) {
    if (event->type != WC_EVENT_FAILURE)
        return event->type == WC_EVENT_SKIP ? "Skip" : "Warning";
    if (event->kind == WC_FAILURE_EXCEPTION)
        return "Exception";
    return event->kind == WC_FAILURE_CRASH || event->kind == WC_FAILURE_TIMEOUT ? "FatalErrorCondition"
                                                                                : "Failure";
}

static void write_event(wc_text *xml, const wc_event *event) {
    for (size_t i = 0; i < event->info.count; i++)
        wc_xml_element(xml, 4, "Info", event->info.items[i]);
    if (event->expression || event->type == WC_EVENT_PASS) {
        wc_xml_element(xml, 4, "Info", event->message);
        if (!event->expression)
            return;
        open_at(xml, "Expression", event->file, event->line);
        wc_xml_attribute(xml, "success", event->type == WC_EVENT_PASS ? "true" : "false");
        wc_xml_attribute(xml, "type", event->macro);
        wc_text_printf(xml, ">\n");
        wc_xml_element(xml, 6, "Original", event->expression);
        wc_xml_element(xml, 6, "Expanded", event->expansion ? event->expansion : event->expression);
        wc_text_printf(xml, "    </Expression>\n");
        return;
    }
    open_at(xml, element_for(event), event->file, event->line);
    wc_text_append(xml, ">", 1);
    wc_xml_text(xml, event->message ? event->message : "");
    wc_text_printf(xml, "</%s>\n", element_for(event));
}

static void write_counts(wc_text *xml, const char *element, wc_check_counts counts) {
    wc_text_printf(xml,
                   "  <%s successes=\"%" PRIu64 "\" failures=\"%" PRIu64 "\" expectedFailures=\"%" PRIu64
                   "\" skips=\"%" PRIu64 "\"/>\n",
                   element, counts.passed, counts.failed, counts.excused, counts.skipped);
}

/* Writes what is inside a section, or the case for 0, and returns the checks of it all. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the case's sections are nested */
static wc_check_counts write_contents(wc_text *xml, const wc_result *result, const wc_section_index *index,
                                      size_t section) {
    wc_check_counts total = {0};
    for (size_t link = index->first_event[section]; link; link = index->next_event[link]) {
        write_event(xml, &result->events.items[link - 1]);
        total.skipped += result->events.items[link - 1].type == WC_EVENT_SKIP;
    }
    for (size_t link = index->first_child[section]; link; link = index->next_sibling[link]) {
        const wc_section_result *child = &result->sections.items[link - 1];
        open_at(xml, "Section", child->file, child->line);
        wc_xml_attribute(xml, "name", child->name);
        wc_text_printf(xml, ">\n");
        wc_check_counts inner = write_contents(xml, result, index, link);
        inner.passed += child->passed_checks;
        *(result->status == WC_STATUS_KNOWN_FAILURE ? &inner.excused : &inner.failed) += child->failed_checks;
        wc_text_printf(xml, "    ");
        write_counts(xml, "OverallResults", inner);
        wc_text_printf(xml, "    </Section>\n");
        wc_add_checks(&total, inner);
    }
    return total;
}

static void xml_begin(wc_reporter *reporter) {
    wc_text *xml = &reporter->text;
    wc_text_printf(xml, "%s<Catch2TestRun", declaration);
    wc_xml_attribute(xml, "name", wc_suite_name());
    wc_text_printf(xml, " rng-seed=\"%" PRIu32 "\" xml-format-version=\"3\" wavecheck-version=\"%s\"",
                   wc_seed(), WC_VERSION);
    wc_xml_attribute(xml, "filters", reporter->selection->filters);
    wc_text_printf(xml, ">\n");
}

static void xml_result(wc_reporter *reporter, const wc_result *result) {
    wc_text *xml = &reporter->text, tags = {0}, platform = {0};
    wc_append_tags(&tags, &result->tags);
    wc_append_platform(&platform, result, result->suppressed_findings, result->failed_calls);
    wc_text_printf(xml, "  <TestCase");
    wc_xml_attribute(xml, "name", result->name);
    wc_xml_attribute(xml, "tags", tags.data);
    wc_xml_attribute(xml, "filename", result->file);
    wc_text_printf(xml, " line=\"%d\">\n", result->line);
    wc_section_index index = wc_index_sections(result);
    write_contents(xml, result, &index, 0);
    wc_section_index_free(&index);
    const bool success = result->status != WC_STATUS_FAILED && result->status != WC_STATUS_NOT_RUN;
    wc_text_printf(xml, "    <OverallResult success=\"%s\" skips=\"%" PRIu64 "\"", success ? "true" : "false",
                   wc_checks_of(result).skipped);
    if (wc_get_options()->durations == WC_DURATIONS_YES)
        wc_text_printf(xml, " durationInSeconds=\"%.6f\"", result->seconds);
    wc_xml_attribute(xml, "status", wc_status_names[result->status]);
    wc_xml_attribute(xml, "reason", result->reason);
    wc_xml_attribute(xml, "device", platform.data);
    wc_xml_attribute(xml, "reproduce", result->reproduce);
    wc_text_printf(xml, ">\n");
    wc_xml_element(xml, 6, "StdOut", result->output);
    wc_xml_element(xml, 6, "StdErr", result->errors);
    wc_text_printf(xml, "    </OverallResult>\n  </TestCase>\n");
    wc_text_free(&tags);
    wc_text_free(&platform);
}

static void xml_end(wc_reporter *reporter) {
    write_counts(&reporter->text, "OverallResults", reporter->totals->checks);
    write_counts(&reporter->text, "OverallResultsCases", wc_cases_as_counts(reporter->totals));
    wc_text_printf(&reporter->text, "</Catch2TestRun>\n");
}

static void list_cases(wc_text *xml, const wc_case_list *cases) {
    wc_text_printf(xml, "<MatchingTests>\n");
    for (size_t i = 0; i < cases->count; i++) {
        const wc_case *test = cases->items[i];
        wc_text tags = {0};
        wc_append_tags(&tags, &test->tags);
        wc_text_printf(xml, "  <TestCase>\n");
        wc_xml_element(xml, 4, "Name", test->name);
        wc_text_printf(xml, "    <ClassName/>\n");
        wc_xml_element(xml, 4, "Tags", wc_text_string(&tags));
        wc_text_printf(xml, "    <SourceInfo>\n");
        wc_xml_element(xml, 6, "File", test->file);
        wc_text_printf(xml, "      <Line>%d</Line>\n    </SourceInfo>\n  </TestCase>\n", test->line);
        wc_text_free(&tags);
    }
    wc_text_printf(xml, "</MatchingTests>\n");
}

static void list_tags(wc_text *xml, const wc_case_list *cases) {
    wc_tag_counts tags = wc_count_tags(cases);
    wc_text_printf(xml, "<TagsFromMatchingTests>\n");
    for (size_t i = 0; i < tags.count; i++) {
        wc_text_printf(xml, "  <Tag>\n    <Count>%zu</Count>\n    <Aliases>\n", tags.items[i].cases);
        for (size_t j = 0; j < tags.items[i].spellings.count; j++)
            wc_xml_element(xml, 6, "Alias", tags.items[i].spellings.items[j]);
        wc_text_printf(xml, "    </Aliases>\n  </Tag>\n");
    }
    wc_text_printf(xml, "</TagsFromMatchingTests>\n");
    wc_tag_counts_free(&tags);
}

static void list_reporters(wc_text *xml) {
    wc_text_printf(xml, "<AvailableReporters>\n");
    for (const wc_reporter_kind *const *kind = wc_reporter_kinds; *kind; kind++) {
        wc_text_printf(xml, "  <Reporter>\n");
        wc_xml_element(xml, 4, "Name", (*kind)->name);
        wc_xml_element(xml, 4, "Description", (*kind)->description);
        wc_text_printf(xml, "  </Reporter>\n");
    }
    wc_text_printf(xml, "</AvailableReporters>\n");
}

static void xml_list(wc_reporter *reporter) {
    const wc_options *options = wc_get_options();
    wc_text_printf(&reporter->text, "%s", declaration);
    if (options->list_tests)
        list_cases(&reporter->text, &reporter->selection->cases);
    if (options->list_tags)
        list_tags(&reporter->text, &reporter->selection->cases);
    if (options->list_reporters)
        list_reporters(&reporter->text);
}

const wc_reporter_kind wc_xml_reporter = {.name = "XML",
                                          .description = "Catch2's XML",
                                          .for_programs = true,
                                          .begin = xml_begin,
                                          .result = xml_result,
                                          .end = xml_end,
                                          .list = xml_list};
