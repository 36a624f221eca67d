#include "mutate/suite.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arch/emulator_extension.h"
#include "support/file.h"
#include "support/process.h"

enum { LISTING_SECONDS = 60, GRACE_SECONDS = 30 };

/* The report goes to a file of its own, since a case may print anything. Null if there is none. */
static json_t *run_for_report(const mutate_suite *suite, const char *const *arguments, unsigned seconds,
                              wc_error *error) {
    wc_memory_file file;
    if (!wc_memory_file_open(&file, "", 0, error))
        return NULL;
    const char *const reporting[] = {"--reporter", "json", "--out", file.path};
    wc_flag_values command = {0};
    WC_PUSH(&command, suite->program);
    for (size_t i = 0; i < suite->options.count; i++)
        WC_PUSH(&command, suite->options.items[i]);
    for (size_t i = 0; i < WC_COUNT(reporting); i++)
        WC_PUSH(&command, reporting[i]);
    for (size_t i = 0; arguments[i]; i++)
        WC_PUSH(&command, arguments[i]);
    WC_PUSH(&command, NULL);

    wc_process_result process;
    const bool ran = wc_process_run(command.items, seconds, &process, error);
    json_t *report = ran ? json_load_file(file.path, 0, NULL) : NULL;
    if (ran && !report && !process.signal && process.errors.length)
        wc_error_set(error, "%s stopped with exit status %d:\n%.600s", suite->program, process.exit_code,
                     process.errors.data);
    else if (ran && !report)
        wc_error_set(error, "%s wrote no report (%s %d); is it a wavecheck suite?\n%.600s", suite->program,
                     process.signal ? "signal" : "exit status",
                     process.signal ? process.signal : process.exit_code, wc_text_string(&process.errors));
    wc_process_result_free(&process);
    free((void *)command.items);
    wc_memory_file_close(&file);
    return report;
}

bool mutate_list_cases(const mutate_suite *suite, char *const *specs, wc_strings *names, wc_error *error) {
    wc_flag_values arguments = {0};
    WC_PUSH(&arguments, "--list-tests");
    for (size_t i = 0; specs[i]; i++)
        WC_PUSH(&arguments, specs[i]);
    WC_PUSH(&arguments, NULL);
    json_t *report = run_for_report(suite, arguments.items, LISTING_SECONDS, error);
    free((void *)arguments.items);
    if (!report)
        return false;
    const json_t *tests = json_object_get(json_object_get(report, "listings"), "tests");
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(tests, i), "name"));
        if (name)
            WC_PUSH(names, wc_strdup(name));
    }
    json_decref(report);
    return names->count || wc_error_set(error, "no case of %s matches", suite->program);
}

/* A spec that matches this name and no pattern. The caller frees it. */
static char *spec_for(const char *name) {
    wc_text spec = {0};
    for (; *name; name++)
        wc_text_printf(&spec, isalnum((unsigned char)*name) || *name & 0x80 ? "%c" : "\\%c", *name);
    return wc_text_take(&spec);
}

static bool read_result(const json_t *report, const char *name, wc_result *result, wc_error *error) {
    const json_t *cases = json_object_get(json_object_get(report, "test-run"), "test-cases");
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *found = json_object_get(json_array_get(cases, i), "result");
        const char *found_name = json_string_value(json_object_get(found, "name"));
        if (found_name && strcmp(found_name, name) == 0)
            return wc_result_from_json(found, result, error);
    }
    return wc_error_set(error, "the suite did not run the case");
}

bool mutate_run_case(const mutate_suite *suite, const mutate_run *run, wc_result *result, wc_error *error) {
    char limit[24], timeout[24];
    snprintf(limit, sizeof limit, "%" PRIu64, run->loop_limit);
    snprintf(timeout, sizeof timeout, "%u", run->timeout_seconds);
    setenv(WC_ENVIRONMENT_MUTATION, run->mutation, true);
    setenv(WC_ENVIRONMENT_LOOP_LIMIT, limit, true);
    char *spec = spec_for(run->name);
    const char *const arguments[] = {
        "--checks", run->checks ? "all" : "none", "--timeout", timeout, "--reruns", "0", "--no-isolate", spec,
        NULL};
    json_t *report = run_for_report(suite, arguments, run->timeout_seconds + GRACE_SECONDS, error);
    const bool has_result = report && read_result(report, run->name, result, error);
    json_decref(report);
    free(spec);
    return has_result;
}
