#include "harness/result.h"

#include <stdlib.h>
#include <string.h>

#include "core/words.h"

const char *const wc_status_names[WC_STATUS_COUNT] = {"passed", "failed", "skipped", "known-failure",
                                                      "not-run"};
const char *const wc_failure_kind_names[WC_FAILURE_KIND_COUNT] = {
    "assertion", "mismatch", "finding",   "refusal", "runtime-error",
    "crash",     "timeout",  "exception", "misuse",  "unexpected-pass"};

bool wc_strings_contain(const wc_strings *strings, const char *text) {
    for (size_t i = 0; i < strings->count; i++)
        if (strcmp(strings->items[i], text) == 0)
            return true;
    return false;
}

void wc_strings_free(wc_strings *strings) {
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free((void *)strings->items);
    *strings = (wc_strings){0};
}

static void count_failure(wc_result *result) {
    result->failed_checks++;
    result->status = WC_STATUS_FAILED;
    free(result->reason);
    result->reason = NULL;
}

void wc_result_add_failure(wc_result *result, wc_failure_kind kind, const char *format, ...) {
    wc_text message = {0};
    va_list arguments;
    va_start(arguments, format);
    wc_text_vprintf(&message, format, arguments);
    va_end(arguments);
    WC_PUSH(&result->events, (wc_event){.type = WC_EVENT_FAILURE,
                                        .kind = kind,
                                        .file = wc_copy_or_null(result->file),
                                        .line = result->line,
                                        .message = wc_text_take(&message)});
    count_failure(result);
}

void wc_result_absorb(wc_result *result, wc_result *more) {
    for (size_t i = 0; i < more->events.count; i++) {
        WC_PUSH(&result->events, more->events.items[i]);
        count_failure(result);
    }
    more->events.count = 0;
    result->suppressed_findings += more->suppressed_findings;
    result->failed_calls += more->failed_calls;
    wc_result_free(more);
}

const wc_event *wc_result_first_failure(const wc_result *result) {
    for (size_t i = 0; i < result->events.count; i++)
        if (result->events.items[i].type == WC_EVENT_FAILURE)
            return &result->events.items[i];
    return NULL;
}

void wc_result_section_path(const wc_result *result, size_t section, wc_text *path) {
    WC_LIST(const char *) names = {0};
    for (; section; section = result->sections.items[section - 1].parent)
        WC_PUSH(&names, result->sections.items[section - 1].name);
    for (size_t i = names.count; i > 0; i--)
        wc_text_printf(path, "%s%s", names.items[i - 1], i > 1 ? "/" : "");
    free((void *)names.items);
}

static bool is_area_tag(const char *tag) {
    return strcmp(tag, "gpu") != 0 && strcmp(tag, "host") != 0 && !strchr(".!#", tag[0]);
}

char *wc_area_of(const char *name, const wc_result *result, const char *fallback) {
    const char *first_tag = NULL;
    for (size_t i = 0; result && i < result->tags.count; i++) {
        const char *tag = result->tags.items[i];
        if (!is_area_tag(tag))
            continue;
        char *ending = wc_format("/%s/%s", tag, result->file ? basename(result->file) : "");
        const bool names_folder = result->file && wc_ends_with(result->file, ending);
        free(ending);
        if (names_folder)
            return wc_strdup(tag);
        first_tag = first_tag ? first_tag : tag;
    }
    const size_t length = strcspn(name, ". ");
    if (length > 0 && name[length] == '.')
        return wc_strndup(name, length);
    return wc_strdup(first_tag ? first_tag : fallback);
}

void wc_event_free(wc_event *event) {
    free(event->file);
    free(event->macro);
    free(event->expression);
    free(event->expansion);
    free(event->message);
    wc_strings_free(&event->info);
    json_decref(event->attachment);
}

void wc_result_free(wc_result *result) {
    char *const strings[] = {result->name,
                             result->file,
                             result->reason,
                             result->reproduce,
                             result->output,
                             result->errors,
                             result->target,
                             result->device,
                             result->hip_version,
                             result->compiler_version,
                             result->runtime_version,
                             result->kernel_log};
    for (size_t i = 0; i < WC_COUNT(strings); i++)
        free(strings[i]);
    wc_strings_free(&result->tags);
    for (size_t i = 0; i < result->events.count; i++)
        wc_event_free(&result->events.items[i]);
    free(result->events.items);
    for (size_t i = 0; i < result->sections.count; i++) {
        free(result->sections.items[i].name);
        free(result->sections.items[i].file);
    }
    free(result->sections.items);
    *result = (wc_result){0};
}
