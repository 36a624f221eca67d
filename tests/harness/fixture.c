#include "fixture.h"

#include <stdlib.h>
#include <string.h>

const language_row languages[2] = {{"c", NULL, FIXTURE("c")}, {"cxx", NULL, FIXTURE("cxx")}};

static void release_json(void *json) {
    json_decref(json);
}

static void release_result(void *result) {
    wc_result_free(result);
}

json_t *parse_json(const char *text) {
    json_error_t error;
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    if (!json)
        FAIL("line %d: %s\n%s", error.line, error.text, text);
    wc_defer(release_json, json);
    return json;
}

report report_of(const char *const argv[]) {
    static const char *const ending[] = {"--reporter", "console", "--reporter", "json::out=report.json",
                                         NULL};
    size_t count = 0;
    while (argv[count])
        count++;
    const char **all = WC_NEW(const char *, count + WC_COUNT(ending));
    memcpy((void *)all, (const void *)argv, count * sizeof *argv);
    memcpy((void *)(all + count), (const void *)ending, sizeof ending);
    write_file("report.json", "");
    report run = {.program = run_program(all)};
    INFO("%s%s", run.program.output, run.program.errors);
    const json_t *cases =
        json_object_get(json_object_get(parse_json(read_file("report.json")), "test-run"), "test-cases");
    run.count = json_array_size(cases);
    run.results = WC_NEW(wc_result, run.count);
    for (size_t i = 0; i < run.count; i++) {
        wc_error error;
        REQUIRE_OK(
            wc_result_from_json(json_object_get(json_array_get(cases, i), "result"), &run.results[i], &error),
            error);
        wc_defer(release_result, &run.results[i]);
    }
    return run;
}

const wc_result *result_named(const report *run, const char *name) {
    for (size_t i = 0; i < run->count; i++)
        if (strcmp(run->results[i].name, name) == 0)
            return &run->results[i];
    FAIL("no result is named %s among %s", name, statuses(run));
}

const wc_event *first_failure(const wc_result *result) {
    const wc_event *failure = wc_result_first_failure(result);
    if (!failure)
        FAIL("%s has no failure", result->name);
    return failure;
}

const char *status_of(const wc_result *result) {
    return wc_status_names[result->status];
}

const char *statuses(const report *run) {
    const char *text = "";
    for (size_t i = 0; i < run->count; i++)
        text = wc_sprintf("%s%s=%s ", text, run->results[i].name, status_of(&run->results[i]));
    return text;
}

const char *listed_needs(const char *program, const char *spec) {
    const json_t *listing = parse_json(RUN_EXPECTING(0, program, spec, "--list-tests", "-r", "json").output);
    const json_t *cases = json_object_get(json_object_get(listing, "listings"), "tests");
    const char *text = "";
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *terms = json_object_get(json_array_get(cases, i), "needs");
        for (size_t j = 0; j < json_array_size(terms); j++)
            text = wc_sprintf("%s%s ", text, json_string_value(json_array_get(terms, j)));
        text = wc_sprintf("%s;", text);
    }
    return text;
}

void require_catch2(void) {
    if (strverscmp(CATCH2_VERSION, "3.16") < 0 || !*CATCH2_MODULES)
        SKIP("Catch2 3.16 or later was not found, or this build has sanitizers");
}
