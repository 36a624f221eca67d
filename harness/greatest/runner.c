/* Drives the runner from inside a greatest suite's own main. A test can run only where its RUN_TEST stands,
 * so there are three ways through main. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/option_table.h"
#include "cli/session_state.h"
#include "core/run.h"
#include "greatest/order.h"
#include "harness/spec.h"

typedef enum run_mode {
    NOT_STARTED,
    IN_PLACE,   /* each test runs as it is reached, as under greatest */
    COLLECTING, /* each is only registered; at the end they are listed, or run in child processes */
    AS_CHILD,   /* only the one that the parent named runs */
} run_mode;

static struct {
    wc_greatest_settings settings;
    run_mode mode;
    wc_session session;
    bool session_is_open, stopped;
    wc_spec spec;
    json_t *uses; /* how often each name has been reached */
    const char *suite;
    wc_case test;
    wc_result result;
    bool was_set_up, answered;
    int answer_status;
} greatest;

wc_greatest_settings *wc_greatest_state(void) {
    return &greatest.settings;
}

void wc_greatest_set_hook(wc_greatest_hook *hook, void (*call)(void *), void *data) {
    *hook = (wc_greatest_hook){call, data};
}

void wc_greatest_get_report(struct greatest_report_t *report) {
    if (report)
        *report = greatest.settings.report;
}

static void stop_unless(bool ok, const wc_error *error) {
    if (!ok)
        exit((int)wc_complain(error, WC_EXIT_ERROR));
}

static run_mode choose_mode(wc_options *options) {
    if (options->child)
        return AS_CHILD;
    options->isolate |= options->journal || options->resume || options->reruns || options->shard_count > 1 ||
                        options->order != WC_ORDER_DECLARED || options->input_files.count;
    return options->isolate || wc_only_lists() ? COLLECTING : IN_PLACE;
}

void wc_greatest_start(int argc, char **argv) {
    greatest.settings = (wc_greatest_settings){0};
    greatest.stopped = greatest.answered;
    json_decref(greatest.uses);
    greatest.uses = json_object();
    char *no_arguments[] = {program_invocation_name, NULL};
    char **arguments = argc > 0 ? wc_greatest_take_flags(argv) : no_arguments;
    if (greatest.mode != NOT_STARTED)
        return;
    wc_options *options = &wc_current_options;
    wc_error error;
    stop_unless(wc_options_parse(arguments, &error) && wc_prepare(argc > 0 ? argv : NULL, &error), &error);
    if (options->reporters.count == 0)
        WC_PUSH(&options->reporters, "greatest");
    for (size_t i = 0; i < options->specs.count; i++)
        if (!wc_spec_add_argument(&greatest.spec, options->specs.items[i], &error))
            exit((int)wc_complain(&error, WC_EXIT_INVALID_SPEC));
    /* Without its arguments, a child process could not be told what to run. */
    greatest.mode = argc > 0 ? choose_mode(options) : IN_PLACE;
    if (greatest.mode == AS_CHILD && !wc_runner_child_case())
        exit(wc_runner_child());
}

static void apply_settings(void) {
    if (greatest.settings.verbosity > 0)
        wc_current_options.verbosity = WC_VERBOSITY_HIGH;
    if (greatest.mode == COLLECTING && greatest.settings.flags & GREATEST_FLAG_FIRST_FAIL)
        wc_current_options.abort_after = 1;
}

static wc_session *open_session(void) {
    if (!greatest.session_is_open) {
        apply_settings();
        greatest.session = (wc_session){0};
        greatest.session_is_open = true;
        wc_error error;
        stop_unless(wc_session_open(&greatest.session, &error), &error);
        wc_session_begin_run(&greatest.session);
    }
    return &greatest.session;
}

static void report(const wc_result *result) {
    struct greatest_report_t *counts = &greatest.settings.report;
    const bool failed = result->status == WC_STATUS_FAILED || result->status == WC_STATUS_NOT_RUN;
    counts->failed += failed;
    counts->passed += result->status == WC_STATUS_PASSED;
    counts->skipped += !failed && result->status != WC_STATUS_PASSED;
    greatest.stopped = !wc_session_report(open_session(), result) ||
                       (failed && greatest.settings.flags & GREATEST_FLAG_FIRST_FAIL);
}

/* greatest exits with 1 after a failure. */
static int as_greatest_exits(wc_exit_status status) {
    return status == WC_EXIT_FAILED ? EXIT_FAILURE : (int)status;
}

static int close_session(void) {
    wc_session *session = open_session();
    greatest.session_is_open = false;
    return as_greatest_exits(wc_session_close(session, wc_session_end_run(session)));
}

/* The tests that main has not reached yet are unknown, so even a known failure cannot end well. */
static int finish_after_fatal_test(wc_result *result, void *unused) {
    (void)unused;
    report(result);
    close_session();
    return EXIT_FAILURE;
}

static bool only_lists_names(void) {
    return greatest.settings.flags & GREATEST_FLAG_LIST_ONLY;
}

void wc_greatest_run_suite(const char *name, void (*suite)(void)) {
    if (greatest.stopped || !wc_greatest_wants_suite(name) || !wc_greatest_has_turn(WC_GREATEST_SUITES))
        return;
    if (only_lists_names())
        printf("\n* Suite %s:\n", name);
    const char *outer = greatest.suite;
    greatest.suite = name;
    greatest.settings.set_up = greatest.settings.tear_down = (wc_greatest_hook){0};
    suite();
    greatest.settings.set_up = greatest.settings.tear_down = (wc_greatest_hook){0};
    greatest.suite = outer;
}

/* SUITE.TEST, and SUITE.TEST#2 when the same test is run again. */
static char *unique_name(const char *test) {
    wc_text name = {0};
    wc_text_printf(&name, "%s%s%s", greatest.suite ? greatest.suite : "", greatest.suite ? "." : "", test);
    const json_int_t use = json_integer_value(json_object_get(greatest.uses, name.data)) + 1;
    json_object_set_new_nocheck(greatest.uses, name.data, json_integer(use));
    if (use > 1)
        wc_text_printf(&name, "#%" JSON_INTEGER_FORMAT, use);
    return wc_text_take(&name);
}

static bool matches_spec(const wc_case *test) {
    for (size_t i = 0; i < greatest.spec.alternatives.count; i++)
        if (wc_alternative_matches(&greatest.spec.alternatives.items[i], test))
            return true;
    return greatest.spec.alternatives.count == 0 && !wc_has_tag(test, ".");
}

static void body_is_in_main(const void *row) {
    (void)row;
    wc_fail_case(NULL, 0, WC_FAILURE_MISUSE, "the test can run only from its RUN_TEST");
}

static void collect(const wc_case *test) {
    char *tags = greatest.suite ? wc_format("[%s]", greatest.suite) : NULL;
    wc_register_case(test->file, test->line, test->function, NULL,
                     (wc_case_definition){.name = test->name, .tags = tags, .body = body_is_in_main});
    free(tags);
}

static bool begin(const wc_case *test) {
    if (greatest.mode == COLLECTING) {
        collect(test);
        return false;
    }
    const bool is_child = greatest.mode == AS_CHILD;
    if (is_child ? strcmp(test->name, wc_runner_child_case()) != 0 : !matches_spec(test))
        return false;
    if (!is_child)
        open_session();
    else if (!wc_runner_child_connect())
        exit(EXIT_FAILURE);
    wc_begin_case(test, &greatest.result, is_child ? wc_runner_child_answer : finish_after_fatal_test, NULL);
    return true;
}

static void forget_test(void) {
    free(greatest.test.name);
    wc_strings_free(&greatest.test.tags);
}

bool wc_greatest_begin_test(const char *file, int line, const char *name, const wc_language *language) {
    if (wc_case_is_running()) {
        wc_note(file, line, "WARN", WC_NOTE_WARNING, "a test cannot be run inside another test");
        return false;
    }
    if (greatest.mode == NOT_STARTED)
        wc_greatest_start(0, NULL);
    const char *suffix = greatest.settings.suffix;
    greatest.settings.suffix = NULL;
    char *own_name = wc_format("%s%s%s", name, suffix ? "_" : "", suffix ? suffix : "");
    bool runs =
        !greatest.stopped && wc_greatest_wants_test(own_name) && wc_greatest_has_turn(WC_GREATEST_TESTS);
    if (runs && only_lists_names()) {
        printf("  %s\n", own_name);
        runs = false;
    } else if (runs) {
        greatest.test = (wc_case){.name = unique_name(own_name),
                                  .file = file,
                                  .line = line,
                                  .function = name,
                                  .language = language};
        if (greatest.suite)
            WC_PUSH(&greatest.test.tags, wc_strdup(greatest.suite));
        runs = begin(&greatest.test);
        if (!runs)
            forget_test();
    }
    free(own_name);
    return runs;
}

static void call_hook(const void *data) {
    const wc_greatest_hook *hook = data;
    if (hook->call)
        hook->call(hook->data);
}

void wc_greatest_begin_pass(jmp_buf *exit) {
    wc_run.exit = exit;
    greatest.was_set_up = false;
    wc_begin_pass();
    call_hook(&greatest.settings.set_up);
    greatest.was_set_up = true;
}

typedef struct closure {
    void (*pass)(const void *);
    const void *data;
} closure;

static void call_closure(const void *data) {
    const closure *test = data;
    wc_greatest_begin_pass(wc_run.exit);
    test->pass(test->data);
}

void wc_greatest_call_pass(void (*pass)(const void *), const void *data) {
    wc_call_guarded(greatest.test.language, call_closure, &(closure){pass, data});
}

bool wc_greatest_end_pass(void) {
    if (greatest.was_set_up)
        wc_call_guarded(greatest.test.language, call_hook, &greatest.settings.tear_down);
    if (wc_end_pass())
        return true;
    wc_end_case();
    if (greatest.mode == AS_CHILD) {
        greatest.answer_status = wc_runner_child_answer(&greatest.result, NULL);
        greatest.answered = greatest.stopped = true;
    } else {
        report(&greatest.result);
    }
    wc_result_free(&greatest.result);
    forget_test();
    return false;
}

/* A suite may have TEST_CASEs too. They belong to no suite, and run last. */
static bool is_wanted(const wc_case *test) {
    return test->body == body_is_in_main ||
           (wc_greatest_wants_suite("") && wc_greatest_wants_test(test->name));
}

static void run_registered_cases(const wc_case_list *cases) {
    for (size_t i = 0; i < cases->count && !greatest.stopped; i++) {
        const wc_case *test = cases->items[i];
        if (!is_wanted(test) || !matches_spec(test))
            continue;
        if (only_lists_names()) {
            printf("  %s\n", test->name);
            continue;
        }
        open_session();
        wc_run_case(test, &greatest.result, finish_after_fatal_test, NULL);
        report(&greatest.result);
        wc_result_free(&greatest.result);
    }
}

int wc_greatest_finish(void) {
    static wc_case_list cases;
    static bool collected;
    if (greatest.answered)
        return greatest.answer_status;
    wc_error error;
    stop_unless(collected || wc_registry_collect(&cases, &error), &error);
    collected = true;
    if (greatest.mode == AS_CHILD)
        return wc_runner_child();
    if (greatest.mode == COLLECTING && !only_lists_names()) {
        apply_settings();
        size_t kept = 0;
        for (size_t i = 0; i < cases.count; i++)
            if (is_wanted(cases.items[i]))
                cases.items[kept++] = cases.items[i];
        cases.count = kept;
        const wc_exit_status status = wc_select_and_act(&cases);
        greatest.settings.report.failed = status != WC_EXIT_PASSED;
        return as_greatest_exits(status);
    }
    run_registered_cases(&cases);
    return only_lists_names() ? EXIT_SUCCESS : close_session();
}
