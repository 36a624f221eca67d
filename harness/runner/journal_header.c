#include "journal_header.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "arch/emulator_extension.h"
#include "harness/journal.h"
#include "harness/known_failures.h"
#include "harness/options.h"
#include "harness/running.h"
#include "support/file.h"
#include "support/json.h"
#include "support/random.h"

static json_t *names_of(const wc_case_list *cases) {
    json_t *names = json_array();
    for (size_t i = 0; i < cases->count; i++)
        json_array_append_new(names, wc_json_from_text(cases->items[i]->name));
    return names;
}

static json_t *strings_of(const wc_arguments *arguments) {
    json_t *strings = json_array();
    for (size_t i = 0; i < arguments->count; i++)
        json_array_append_new(strings, wc_json_from_text(arguments->items[i]));
    return strings;
}

static json_t *target_name(const char *typed) {
    if (!typed)
        return NULL;
    wc_error ignored;
    const wc_arch *arch = wc_find_target(typed, &ignored);
    return wc_json_from_text(arch ? wc_arch_name(arch) : typed);
}

/* A file may be edited under one name, or be reached by another, so it is known by its contents. */
static void append_file(json_t *files, const char *path) {
    wc_text contents = {0};
    wc_file_read(path, WC_JSON_SIZE_LIMIT, &contents, NULL); /* whoever uses it reports a failure */
    char digest[17];
    snprintf(digest, sizeof digest, "%016" PRIx64, wc_hash_string(0, wc_text_string(&contents)));
    wc_text_free(&contents);
    json_array_append_new(files, json_pack("{so ss}", "path", wc_json_from_text(path), "digest", digest));
}

static json_t *files_of(const char *const *paths, size_t count) {
    json_t *files = json_array();
    for (size_t i = 0; i < count; i++)
        append_file(files, paths[i]);
    return files;
}

static json_t *suppression_files(void) {
    const char *variable = getenv(WC_ENVIRONMENT_SUPPRESSIONS);
    char *const paths = wc_strdup(variable ? variable : "");
    json_t *files = json_array();
    for (char *rest = paths; rest && *rest;)
        append_file(files, strsep(&rest, "\n"));
    free(paths);
    return files;
}

/* The variables that change what runs or how it is judged, and that no option stands for. */
static json_t *environment(void) {
    static const char *const names[] = {WC_ENVIRONMENT_LOOP_LIMIT,       WC_ENVIRONMENT_MUTATION,
                                        WC_ENVIRONMENT_REHEARSAL_EFFORT, "WAVECHECK_KERNEL_PATH",
                                        "WAVECHECK_HIP_LIBRARY",         "WAVECHECK_CUDA_LIBRARY"};
    json_t *variables = json_object();
    for (size_t i = 0; i < WC_COUNT(names); i++) {
        const char *value = getenv(names[i]);
        if (value && *value)
            json_object_set_new(variables, names[i], wc_json_from_text(value));
    }
    return variables;
}

static void add_settings(json_t *header) {
    static const char *const devices[] = {
        [WC_DEVICE_AUTO] = "auto", [WC_DEVICE_HARDWARE] = "hardware", [WC_DEVICE_EMULATOR] = "emulator"};
    const wc_options *options = wc_get_options();
    const wc_strings *known = wc_known_failure_files();
    const wc_arguments suite_options = wc_suite_arguments();
    char *checks = wc_check_set_text(options->checks);
    json_object_set_new(header, "device", json_string(devices[options->device]));
    json_object_set_new(header, "tier", json_string(options->tier == WC_TIER_NIGHTLY ? "nightly" : "quick"));
    json_object_set_new(header, "seed", json_integer(options->seed));
    json_object_set_new(header, "caps", strings_of(&options->caps));
    json_object_set_new(header, "no-caps", strings_of(&options->no_caps));
    json_object_set_new(header, "sections", strings_of(&options->sections));
    json_object_set_new(header, "checks", json_string(checks));
    json_object_set_new(header, "suppressions", suppression_files());
    json_object_set_new(header, "known-failures", files_of((const char *const *)known->items, known->count));
    json_object_set_new(header, "arch-tables",
                        files_of(options->arch_tables.items, options->arch_tables.count));
    json_object_set_new(header, "timeout", json_real(options->timeout));
    json_object_set_new(header, "reruns", json_integer((json_int_t)options->reruns));
    json_object_set_new(header, "sections-must-check", json_boolean(options->sections_must_check));
    json_object_set_new(header, "allow-no-checks", json_boolean(options->allow_no_checks));
    json_object_set_new(header, "suite-options", strings_of(&suite_options));
    json_object_set_new(header, "environment", environment());
    free(checks);
    free((void *)suite_options.items);
}

json_t *wc_journal_header(const wc_session *session) {
    const wc_options *options = wc_get_options();
    char host[256] = "", started[32];
    gethostname(host, sizeof host - 1);
    struct tm calendar;
    strftime(started, sizeof started, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &calendar));

    json_t *header = json_pack("{si}", WC_JOURNAL_KEY, WC_JOURNAL_VERSION);
    json_object_set_new(header, "suite", wc_json_from_text(basename(options->program)));
    json_object_set_new(header, "target", target_name(options->arch));
    if (session) {
        add_settings(header);
        /* Under ctest each case is a run, and reading the whole build would cost more than many a case. */
        json_object_set_new(header, "build", wc_build_digest(wc_session_cases(session)->count > 1));
    }
    json_object_set_new(header, "host", wc_json_from_text(host));
    json_object_set_new(header, "started", json_string(started));
    json_object_set_new(header, "cases", session ? names_of(wc_session_cases(session)) : json_array());
    if (session && options->shard_count > 1) {
        json_object_set_new(header, "shard-index", json_integer((json_int_t)options->shard_index));
        json_object_set_new(header, "shard-count", json_integer((json_int_t)options->shard_count));
        json_object_set_new(header, "selected", names_of(wc_session_unsharded_cases(session)));
    }
    return header;
}

bool wc_journal_check_same_run(const json_t *earlier, const json_t *header, wc_error *error) {
    static const char *const keys[] = {"suite", "target", "seed", "shard-count", "shard-index", "cases"};
    const char *key = wc_differing_setting(earlier, header);
    for (size_t i = 0; !key && i < WC_COUNT(keys); i++)
        key = wc_headers_agree(earlier, header, keys[i]) ? NULL : keys[i];
    if (!key)
        return !json_object_get(earlier, "build") || wc_headers_agree(earlier, header, "build") ||
               wc_error_set(error,
                            "the suite or its kernels have been rebuilt since; run it without --resume");
    const json_t *then = json_object_get(earlier, key);
    char *text = then ? json_dumps(then, JSON_ENCODE_ANY) : NULL;
    wc_error_set(error, "that run had a different \"%s\" (%.400s); repeat its options", key,
                 text ? text : "none");
    free(text);
    return false;
}
