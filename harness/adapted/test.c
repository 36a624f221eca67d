#include "adapted/test.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <wavecheck/device.h>

#include "adapted/environment.h"
#include "arch/test_log.h"
#include "core/run.h"
#include "harness/adapted.h"
#include "support/json.h"

typedef struct progress {
    bool began, is_running;
    bool is_in_another; /* a framework may select more than was asked for, as Catch2 does by ignoring case */
    bool any_other;
    size_t first_untaken; /* the record from which on no finding has been collected */
} progress;

static json_int_t number_in(const json_t *record, const char *key) {
    return json_integer_value(json_object_get(record, key));
}

static wc_failure_kind kind_named(const char *name) {
    for (int kind = 0; kind < WC_FAILURE_KIND_COUNT; kind++)
        if (strcmp(name, wc_failure_kind_names[kind]) == 0)
            return (wc_failure_kind)kind;
    return WC_FAILURE_ASSERTION;
}

static void note(const json_t *record, const char *key, wc_event_type type) {
    const char *message = wc_json_string_or(record, key, NULL);
    if (message)
        wc_record_event(type, (wc_failure){.kind = kind_named(wc_json_string_or(record, "kind", "")),
                                           .file = wc_json_string_or(record, "file", NULL),
                                           .line = (int)number_in(record, "line"),
                                           .message = message});
}

static void count_work(const json_t *end) {
    /* AMD's runtime does not tell of launches, so there a test that ran has to stand for one. */
    const bool stands_for_one = !wc_device_is_emulated() && !wc_run.skipped && wc_case_has_tag("gpu");
    wc_run.result->launches += (uint64_t)number_in(end, "end") + stands_for_one;
    wc_count_suppressed_findings((uint64_t)number_in(end, "suppressed"));
    /* These frameworks pass a test that checks nothing. */
    if (!wc_run.skipped && !wc_case_has_failed())
        wc_run.result->passed_checks += (uint64_t)WC_MAX(number_in(end, "checks"), 1);
}

static void replay(const json_t *records, progress *test) {
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        const char *name = wc_json_string_or(record, "begin", NULL);
        if (name) {
            test->is_running = strcmp(name, wc_case_name()) == 0;
            test->is_in_another = !test->is_running;
            test->began |= test->is_running;
            test->any_other |= test->is_in_another;
        }
        if (json_object_get(record, "taken"))
            test->first_untaken = i;
        if (!test->is_in_another) {
            note(record, "failure", WC_EVENT_FAILURE);
            note(record, "warning", WC_EVENT_WARNING);
            note(record, "skip", WC_EVENT_SKIP);
        }
        if (json_object_get(record, "end")) {
            if (test->is_running)
                count_work(record);
            test->is_running = test->is_in_another = false;
        }
    }
}

/* Those that the program died before collecting, which often explain its death. */
static void add_untaken_findings(const json_t *records, const progress *test) {
    for (size_t i = test->first_untaken; i < json_array_size(records) && !test->is_in_another; i++) {
        const json_t *record = json_array_get(records, i);
        const char *message = wc_json_string_or(record, "finding", NULL);
        if (message)
            wc_record_event(WC_EVENT_FAILURE, (wc_failure){.kind = wc_failure_kind_of_finding(
                                                               wc_json_string_or(record, "kind", "")),
                                                           .message = message});
    }
}

static void judge_ending(int status, const progress *test) {
    if (test->is_in_another && test->began)
        return;
    const char *when = test->is_running ? "during the test"
                       : test->began    ? "after the test"
                                        : "before the test";
    if (WIFSIGNALED(status))
        wc_fail_case(NULL, 0, WC_FAILURE_CRASH, "the program died of signal %d (%s) %s", WTERMSIG(status),
                     strsignal(WTERMSIG(status)), when);
    /* A test whose set-up fails or skips may never begin, and Catch2 has a status for skipping everything. */
    const bool has_verdict = wc_case_has_failed() || wc_run.skipped;
    const bool is_explained = has_verdict || test->any_other || wc_case_has_tag("!shouldfail");
    if (test->is_running || (!test->began && !has_verdict) || (WEXITSTATUS(status) != 0 && !is_explained))
        wc_fail_case(NULL, 0, WC_FAILURE_CRASH, "the program exited with status %d %s", WEXITSTATUS(status),
                     when);
}

/* The program shares this process's streams and group, so the runner captures its output and can end it. */
static bool run_program(const char *const *command, int *status, wc_error *error) {
    wc_strings environment = {0};
    bool ran = wc_test_log_create(error) && wc_adapted_environment(WC_ORDER_RUN, &environment, error);
    pid_t child = 0;
    int cause =
        ran ? posix_spawnp(&child, command[0], NULL, NULL, (char *const *)command, environment.items) : 0;
    wc_strings_free(&environment);
    while (ran && !cause && waitpid(child, status, 0) < 0)
        cause = errno == EINTR ? 0 : errno;
    return ran && (!cause || wc_error_set(error, "cannot run %s: %s", command[0], strerror(cause)));
}

static void release(void *records) {
    json_decref(records);
}

void wc_run_adapted_test(const char *const *command) {
    wc_device_is_emulated(); /* opens the device, so that the result names it, or fails for want of it */
    wc_error error;
    int status = 0;
    if (!run_program(command, &status, &error))
        wc_fail_case(NULL, 0, WC_FAILURE_RUNTIME_ERROR, "%s", error.message);
    json_t *records = wc_test_log_read(&(off_t){0});
    wc_defer(release, records);
    progress test = {0};
    replay(records, &test);
    add_untaken_findings(records, &test);
    judge_ending(status, &test);
}
