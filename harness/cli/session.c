#include "cli/session_state.h"
#include "support/clock.h"

const wc_case_list *wc_session_cases(const wc_session *session) {
    return &session->selection.cases;
}

const wc_case_list *wc_session_unsharded_cases(const wc_session *session) {
    return &session->selection.unsharded;
}

wc_exit_status wc_complain(const wc_error *error, wc_exit_status status) {
    wc_text text = {0};
    wc_append_lines(&text, "", error->message);
    fprintf(stderr, "%s: %s", wc_suite_name(), wc_text_string(&text));
    wc_text_free(&text);
    wc_runner_note_refusal(error->message, status != WC_EXIT_INVALID_SPEC);
    return status;
}

bool wc_session_open(wc_session *session, wc_error *error) {
    return wc_reporters_open(&session->reporters, &session->selection, &session->totals, error);
}

void wc_session_begin_run(wc_session *session) {
    session->started = wc_now();
    for (size_t i = 0; i < session->reporters.count; i++) {
        wc_reporter *reporter = &session->reporters.items[i];
        if (reporter->kind->begin)
            reporter->kind->begin(reporter);
        wc_reporter_flush(reporter);
    }
}

bool wc_session_report(wc_session *session, const wc_result *result) {
    wc_debugging_pass_on(result->name);
    wc_totals *totals = &session->totals;
    totals->cases[result->status]++;
    totals->flakes += result->status == WC_STATUS_PASSED && result->failed_attempts > 0;
    wc_add_checks(&totals->checks, wc_checks_of(result));
    totals->suppressed_findings += result->suppressed_findings;
    totals->failed_calls += result->failed_calls;
    if (result->device) {
        wc_text_free(&totals->device);
        wc_append_platform(&totals->device, result, totals->suppressed_findings, totals->failed_calls);
    }
    for (size_t i = 0; i < session->reporters.count; i++) {
        wc_reporter *reporter = &session->reporters.items[i];
        reporter->kind->result(reporter, result);
        wc_reporter_flush(reporter);
    }
    const uint64_t limit = wc_get_options()->abort_after;
    return !limit || totals->checks.failed < limit;
}

static wc_exit_status exit_status(const wc_session *session) {
    const wc_options *options = wc_get_options();
    const wc_check_counts cases = wc_cases_as_counts(&session->totals);
    if (options->specs_must_match && session->selection.unmatched.count > 0)
        return WC_EXIT_UNMATCHED_SPEC;
    if (cases.failed > 0)
        return WC_EXIT_FAILED;
    if (cases.passed + cases.excused > 0 || options->allow_running_no_tests)
        return WC_EXIT_PASSED;
    return cases.skipped > 0 ? WC_EXIT_ALL_SKIPPED : WC_EXIT_NOTHING_RAN;
}

wc_exit_status wc_session_end_run(wc_session *session) {
    session->totals.seconds = wc_now() - session->started;
    for (size_t i = 0; i < session->reporters.count; i++)
        session->reporters.items[i].kind->end(&session->reporters.items[i]);
    return exit_status(session);
}

wc_exit_status wc_session_close(wc_session *session, wc_exit_status status) {
    wc_error error;
    if (!wc_reporters_close(&session->reporters, &error))
        status = wc_complain(&error, WC_EXIT_ERROR);
    if (!wc_debugging_end(&error))
        status = wc_complain(&error, WC_EXIT_ERROR);
    wc_selection_free(&session->selection);
    wc_text_free(&session->totals.device);
    return status;
}
