/* JUnit XML, laid out as Catch2's: a testcase for each case and for each of its sections. */
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "report/reporter.h"

static const wc_event *first_event(const wc_result *result, size_t section, wc_event_type type) {
    for (size_t i = 0; i < result->events.count; i++)
        if (result->events.items[i].section == section && result->events.items[i].type == type)
            return &result->events.items[i];
    return NULL;
}

static void describe_events(wc_text *details, const wc_result *result, size_t section) {
    for (size_t i = 0; i < result->events.count; i++) {
        const wc_event *event = &result->events.items[i];
        if (event->section != section || event->type == WC_EVENT_PASS)
            continue;
        wc_append_verdict(details, result, event);
        wc_text_append(details, "\n", 1);
        wc_append_event_details(details, event);
        wc_text_printf(details, "at %s:%d\n", event->file ? event->file : "?", event->line);
    }
    if (result->reason && result->status != WC_STATUS_SKIPPED)
        wc_text_printf(details, "%s\n", result->reason);
    if (result->reproduce)
        wc_text_printf(details, "reproduce with: %s\n", result->reproduce);
}

static void verdict_element(wc_text *xml, const char *name, const char *message, const char *type,
                            const wc_result *result, size_t section) {
    wc_text details = {0};
    describe_events(&details, result, section);
    wc_text_printf(xml, "      <%s", name);
    wc_xml_attribute(xml, "message", message);
    wc_xml_attribute(xml, "type", type);
    wc_text_printf(xml, ">\n");
    wc_xml_text(xml, wc_text_string(&details));
    wc_text_printf(xml, "      </%s>\n", name);
    wc_text_free(&details);
}

static void write_failure(wc_reporter *reporter, const wc_result *result, const wc_event *failure) {
    const bool is_error = failure->kind == WC_FAILURE_CRASH || failure->kind == WC_FAILURE_TIMEOUT ||
                          failure->kind == WC_FAILURE_EXCEPTION;
    ++*(is_error ? &reporter->errors : &reporter->failures);
    verdict_element(&reporter->held, is_error ? "error" : "failure",
                    failure->expression ? failure->expression : failure->message,
                    failure->macro ? failure->macro : wc_failure_kind_names[failure->kind], result,
                    failure->section);
}

static void write_verdict(wc_reporter *reporter, const wc_result *result, size_t section) {
    wc_text *xml = &reporter->held;
    const wc_event *failure = first_event(result, section, WC_EVENT_FAILURE),
                   *skip = first_event(result, section, WC_EVENT_SKIP);
    const bool is_case = section == 0;
    /* The case's own element always shows its status, wherever the failure was. */
    if (is_case && !failure)
        failure = wc_result_first_failure(result);
    if (result->status == WC_STATUS_NOT_RUN) {
        reporter->errors++;
        verdict_element(xml, "error", result->reason, "not-run", result, section);
    } else if (failure && result->status == WC_STATUS_KNOWN_FAILURE) {
        char *message = wc_format("known failure: %s", result->reason ? result->reason : "");
        reporter->skips++;
        verdict_element(xml, "skipped", message, "known-failure", result, failure->section);
        free(message);
    } else if (failure) {
        write_failure(reporter, result, failure);
    } else if (skip || (is_case && result->status == WC_STATUS_SKIPPED)) {
        reporter->skips++;
        verdict_element(xml, "skipped", skip ? skip->message : result->reason, "SKIP", result, section);
    } else if (is_case && result->failed_attempts) {
        /* Maven Surefire's element, which Jenkins and others read. */
        verdict_element(xml, "flakyFailure", result->reason, "flake", result, section);
    }
}

static void write_case_details(wc_text *xml, const wc_result *result) {
    wc_xml_element(xml, 6, "system-out", result->output && *result->output ? result->output : NULL);
    wc_xml_element(xml, 6, "system-err", result->errors && *result->errors ? result->errors : NULL);
}

static void write_platform(wc_text *xml, const wc_result *result) {
    wc_text platform = {0};
    if (wc_append_platform(&platform, result, result->suppressed_findings)) {
        wc_text_printf(xml, "      <properties><property name=\"device\"");
        wc_xml_attribute(xml, "value", platform.data);
        wc_text_printf(xml, "/></properties>\n");
    }
    wc_text_free(&platform);
}

static void junit_result(wc_reporter *reporter, const wc_result *result) {
    wc_text *xml = &reporter->held;
    char *class_name = wc_format("%s.global", wc_suite_name());
    for (size_t section = 0; section <= result->sections.count; section++) {
        wc_text name = {0};
        wc_text_printf(&name, "%s%s", result->name, section ? "/" : "");
        wc_result_section_path(result, section, &name);
        wc_text_printf(xml, "    <testcase");
        wc_xml_attribute(xml, "classname", class_name);
        wc_xml_attribute(xml, "name", name.data);
        wc_text_printf(xml, " time=\"%.3f\" status=\"%s\">\n",
                       section ? result->sections.items[section - 1].seconds : result->seconds,
                       result->status == WC_STATUS_NOT_RUN ? "notrun" : "run");
        wc_text_free(&name);
        if (section == 0)
            write_platform(xml, result);
        write_verdict(reporter, result, section);
        if (section == 0)
            write_case_details(xml, result);
        wc_text_printf(xml, "    </testcase>\n");
        reporter->entries++;
    }
    free(class_name);
}

static void junit_end(wc_reporter *reporter) {
    wc_text *xml = &reporter->text;
    char timestamp[32];
    const time_t started = time(NULL) - (time_t)reporter->totals->seconds;
    strftime(timestamp, sizeof timestamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&started, &(struct tm){0}));
    wc_text_printf(xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite");
    wc_xml_attribute(xml, "name", wc_suite_name());
    wc_text_printf(xml, " errors=\"%zu\" failures=\"%zu\" skipped=\"%zu\" tests=\"%zu\"", reporter->errors,
                   reporter->failures, reporter->skips, reporter->entries);
    wc_text_printf(xml, " hostname=\"tbd\" time=\"%.3f\" timestamp=\"%s\">\n", reporter->totals->seconds,
                   timestamp);
    wc_text_printf(xml, "    <properties>\n      <property name=\"random-seed\" value=\"%" PRIu32 "\"/>\n",
                   wc_seed());
    if (reporter->selection->filters) {
        wc_text_printf(xml, "      <property name=\"filters\"");
        wc_xml_attribute(xml, "value", reporter->selection->filters);
        wc_text_printf(xml, "/>\n");
    }
    wc_text_printf(xml, "    </properties>\n%s", wc_text_string(&reporter->held));
    wc_text_printf(xml, "    <system-out/>\n    <system-err/>\n  </testsuite>\n</testsuites>\n");
}

const wc_reporter_kind wc_junit_reporter = {.name = "JUnit",
                                            .description = "XML for CI servers",
                                            .for_programs = true,
                                            .result = junit_result,
                                            .end = junit_end};
