/* The front end with Catch2's command line: reads the options, then lists or runs. */
#include <stdlib.h>

#include "cli/session_state.h"
#include "harness/device.h"
#include "harness/known_failures.h"
#include "harness/listing.h"
#include "harness/needs.h"

static void print_help(void) {
    printf("usage: %s [SPEC...] [OPTION...]\n\n"
           "A spec chooses cases: a name with * at either end, or a [tag]. Patterns side by side must all\n"
           "match, a comma separates alternatives, and ~ negates a pattern. Example: '~[slow]cg.*,[gemm]'\n",
           wc_suite_name());
    wc_options_print_help(true);
    printf(
        "\nExit status: 0 passed, 1 error, 2 nothing ran, 3 unmatched spec, 4 all skipped, 5 invalid spec,\n"
        "42 failed.\n");
}

static int finish_after_fatal_case(wc_result *result, void *context) {
    wc_session *session = context;
    const wc_case_list *cases = &session->selection.cases;
    wc_session_report(session, result);
    for (size_t i = wc_case_total(&session->totals); i < cases->count; i++) {
        wc_result unreached;
        wc_result_begin(&unreached, cases->items[i]);
        unreached.reason = wc_format("the process ended in \"%s\"", result->name);
        wc_session_report(session, &unreached);
        wc_result_free(&unreached);
    }
    return (int)wc_session_close(session, wc_session_end_run(session));
}

static void run_in_this_process(wc_session *session) {
    bool go_on = true;
    for (size_t i = 0; go_on && i < session->selection.cases.count; i++) {
        wc_result result;
        wc_run_case(session->selection.cases.items[i], &result, finish_after_fatal_case, session);
        go_on = wc_session_report(session, &result);
        wc_result_free(&result);
    }
}

static wc_exit_status run(wc_session *session) {
    wc_error error;
    bool ok = true;
    wc_session_begin_run(session);
    if (wc_runner_wanted(session))
        ok = wc_runner_run(session, &error);
    else
        run_in_this_process(session);
    const wc_exit_status status = wc_session_end_run(session);
    return ok ? status : wc_complain(&error, WC_EXIT_ERROR);
}

static wc_exit_status list(wc_session *session) {
    const wc_options *options = wc_get_options();
    wc_error error;
    if (options->list_ctest || options->dry_run) {
        FILE *out = session->reporters.items[0].out;
        for (size_t i = 0; options->dry_run && i < session->selection.unmatched.count; i++)
            fprintf(out, "%s\n", session->selection.unmatched.items[i]);
        const bool ok =
            (options->dry_run ? wc_dry_run : wc_list_ctest)(&session->selection.cases, out, &error);
        return ok ? WC_EXIT_PASSED : wc_complain(&error, WC_EXIT_ERROR);
    }
    for (size_t i = 0; i < session->reporters.count; i++) {
        wc_reporter *reporter = &session->reporters.items[i];
        (reporter->kind->list ? reporter->kind->list : wc_list_as_text)(reporter);
    }
    return WC_EXIT_PASSED;
}

wc_exit_status wc_select_and_act(const wc_case_list *all) {
    wc_session session = {0};
    wc_error error;
    wc_exit_status status = wc_select(all, &session.selection, &error);
    if (status != WC_EXIT_PASSED)
        wc_complain(&error, status);
    else if (!wc_session_open(&session, &error))
        status = wc_complain(&error, WC_EXIT_ERROR);
    else
        status = wc_only_lists() ? list(&session) : run(&session);
    return wc_session_close(&session, status);
}

bool wc_prepare(char **argv, wc_error *error) {
    if (!wc_target_prepare(error))
        return false;
    return wc_only_lists() || ((!argv || wc_device_prepare_process(argv, error)) &&
                               wc_known_failures_prepare(error) && wc_debugging_prepare_suite(error));
}

int wc_main(int argc, char **argv) {
    (void)argc;
    const wc_options *options = wc_get_options();
    wc_error error;
    if (!wc_options_parse(argv, &error))
        return (int)wc_complain(&error, WC_EXIT_ERROR);
    if (options->help)
        print_help();
    else if (options->version)
        printf("wavecheck %s\n", WC_VERSION);
    if (options->help || options->version)
        return WC_EXIT_PASSED;

    static wc_case_list all;
    if (!wc_prepare(argv, &error) || !wc_registry_collect(&all, &error))
        return (int)wc_complain(&error, WC_EXIT_ERROR);
    return options->child ? wc_runner_child() : (int)wc_select_and_act(&all);
}
