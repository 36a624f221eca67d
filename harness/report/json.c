/* JSON, with the outer shape of Catch2's. Each element of an array is made and written by itself, on a line
 * of its own, so that memory and time grow no faster than the number of cases. */
#include "support/json.h"
#include "report/reporter.h"

static int append_bytes(const char *bytes, size_t length, void *text) {
    wc_text_append(text, bytes, length);
    return 0;
}

/* Takes over `value`. */
static void append_json(wc_text *text, const char *before, json_t *value) {
    wc_text_printf(text, "%s", before);
    json_dump_callback(value, append_bytes, text, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
    json_decref(value);
}

/* Most names need no escapes, and a listing may hold many thousands. */
static void append_string(wc_text *text, const char *before, const char *string) {
    const char *end = string;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (*end)
        append_json(text, before, wc_json_from_text(string));
    else
        wc_text_printf(text, "%s\"%s\"", before, string);
}

static void append_strings(wc_text *text, const char *key, const wc_strings *strings) {
    wc_text_printf(text, ", \"%s\": [", key);
    for (size_t i = 0; i < strings->count; i++)
        append_string(text, i ? ", " : "", strings->items[i]);
    wc_text_append(text, "]", 1);
}

static void append_element(wc_text *text, size_t index, json_t *value) {
    append_json(text, index ? ",\n    " : "\n    ", value);
}

static json_t *strings_to_json(const wc_strings *strings) {
    json_t *array = json_array();
    for (size_t i = 0; i < strings->count; i++)
        json_array_append_new(array, wc_json_from_text(strings->items[i]));
    return array;
}

static json_t *location(const char *file, int line) {
    return json_pack("{s:o, s:i}", "filename", wc_json_from_text(file), "line", line);
}

static json_t *counts_to_json(wc_check_counts counts) {
    return json_pack("{s:I, s:I, s:I, s:I}", "passed", (json_int_t)counts.passed, "failed",
                     (json_int_t)counts.failed, "fail-but-ok", (json_int_t)counts.excused, "skipped",
                     (json_int_t)counts.skipped);
}

/* Each Catch.cmake accepts one version alone. Those that want 2 are the ones that put a verbosity in the
 * reporter's spec. */
static void begin_document(wc_reporter *reporter) {
    json_t *metadata = json_pack("{s:o, s:I, s:s}", "name", wc_json_from_text(wc_suite_name()), "rng-seed",
                                 (json_int_t)wc_seed(), "wavecheck-version", WC_VERSION);
    if (reporter->selection->filters)
        json_object_set_new(metadata, "filters", wc_json_from_text(reporter->selection->filters));
    wc_text_printf(&reporter->text, "{\n  \"version\": %d,\n", reporter->has_own_verbosity ? 2 : 1);
    append_json(&reporter->text, "  \"metadata\": ", metadata);
}

static void json_begin(wc_reporter *reporter) {
    begin_document(reporter);
    wc_text_printf(&reporter->text, ",\n  \"test-run\": {\"test-cases\": [");
}

static void json_result(wc_reporter *reporter, const wc_result *result) {
    json_t *test = json_pack("{s:{s:o, s:o, s:o}, s:{s:o}, s:o}", "test-info", "name",
                             wc_json_from_text(result->name), "tags", strings_to_json(&result->tags),
                             "source-location", location(result->file, result->line), "totals", "assertions",
                             counts_to_json(wc_checks_of(result)), "result", wc_result_to_json(result));
    append_element(&reporter->text, reporter->entries++, test);
}

static void json_end(wc_reporter *reporter) {
    append_json(&reporter->text, "\n  ], \"totals\": ",
                json_pack("{s:o, s:o}", "assertions", counts_to_json(reporter->totals->checks), "test-cases",
                          counts_to_json(wc_cases_as_counts(reporter->totals))));
    wc_text_printf(&reporter->text, "}\n}\n");
}

static void list_cases(wc_reporter *reporter) {
    const wc_case_list *cases = &reporter->selection->cases;
    wc_text *text = &reporter->text;
    for (size_t i = 0; i < cases->count; i++) {
        const wc_case *test = cases->items[i];
        append_string(text, i ? ",\n    {\"name\": " : "\n    {\"name\": ", test->name);
        if (!reporter->has_own_verbosity || reporter->verbosity != WC_VERBOSITY_QUIET) {
            append_string(text, ", \"class-name\": ", "");
            append_strings(text, "tags", &test->tags);
            if (test->needs.count)
                append_strings(text, "needs", &test->needs);
            append_string(text, ", \"source-location\": {\"filename\": ", test->file);
            wc_text_printf(text, ", \"line\": %d}", test->line);
        }
        wc_text_append(text, "}", 1);
    }
}

static void list_tags(wc_reporter *reporter) {
    wc_tag_counts tags = wc_count_tags(&reporter->selection->cases);
    for (size_t i = 0; i < tags.count; i++)
        append_element(&reporter->text, i,
                       json_pack("{s:o, s:I}", "aliases", strings_to_json(&tags.items[i].spellings), "count",
                                 (json_int_t)tags.items[i].cases));
    wc_tag_counts_free(&tags);
}

static void list_reporters(wc_reporter *reporter) {
    for (size_t i = 0; wc_reporter_kinds[i]; i++)
        append_element(&reporter->text, i,
                       json_pack("{s:s, s:s}", "name", wc_reporter_kinds[i]->name, "description",
                                 wc_reporter_kinds[i]->description));
}

static void json_list(wc_reporter *reporter) {
    const wc_options *options = wc_get_options();
    const struct {
        bool wanted;
        const char *key;
        void (*write)(wc_reporter *);
    } listings[] = {{options->list_tests, "tests", list_cases},
                    {options->list_tags, "tags", list_tags},
                    {options->list_reporters, "reporters", list_reporters}};
    begin_document(reporter);
    const char *before = ",\n  \"listings\": {";
    for (size_t i = 0; i < WC_COUNT(listings); i++) {
        if (!listings[i].wanted)
            continue;
        wc_text_printf(&reporter->text, "%s\"%s\": [", before, listings[i].key);
        listings[i].write(reporter);
        wc_text_printf(&reporter->text, "\n  ]");
        before = ", ";
    }
    wc_text_printf(&reporter->text, "}\n}\n");
}

const wc_reporter_kind wc_json_reporter = {.name = "JSON",
                                           .description = "every result in full, as JSON",
                                           .for_programs = true,
                                           .begin = json_begin,
                                           .result = json_result,
                                           .end = json_end,
                                           .list = json_list};
