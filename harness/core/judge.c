/* From what happened in a case to what is reported: expected failures, and the command that repeats one. */
#include <stdlib.h>
#include <string.h>

#include "core/words.h"
#include "harness/known_failures.h"
#include "harness/listing.h"
#include "harness/needs.h"
#include "harness/options.h"
#include "harness/session.h"

static void note_target(wc_result *result) {
    if (!result->target && wc_target_if_known())
        result->target = wc_strdup(wc_arch_name(wc_target_if_known()));
}

void wc_result_begin(wc_result *result, const wc_case *test) {
    *result = (wc_result){.name = wc_strdup(test->name),
                          .file = wc_strdup(test->file),
                          .line = test->line,
                          .status = WC_STATUS_NOT_RUN};
    for (size_t i = 0; i < test->tags.count; i++)
        WC_PUSH(&result->tags, wc_strdup(test->tags.items[i]));
    note_target(result);
}

/* A tag cannot excuse a case that never reached its verdict: a crash, a missing GPU, a refusal. */
static bool failed_by_its_checks(const wc_result *result) {
    const unsigned excusable = 1U << WC_FAILURE_ASSERTION | 1U << WC_FAILURE_MISMATCH |
                               1U << WC_FAILURE_FINDING | 1U << WC_FAILURE_EXCEPTION;
    for (size_t i = 0; i < result->events.count; i++) {
        const wc_event *event = &result->events.items[i];
        if (event->type == WC_EVENT_FAILURE && !(excusable >> event->kind & 1))
            return false;
    }
    return result->status == WC_STATUS_FAILED;
}

static void apply_tags(wc_result *result, const wc_case *test) {
    const bool should_fail = wc_has_tag(test, "!shouldfail");
    if (should_fail && result->status == WC_STATUS_PASSED) {
        wc_result_add_failure(result, WC_FAILURE_UNEXPECTED_PASS,
                              "the case is tagged [!shouldfail], and passed");
    } else if ((should_fail || wc_has_tag(test, "!mayfail")) && failed_by_its_checks(result)) {
        result->status = WC_STATUS_KNOWN_FAILURE;
        result->reason = wc_format("tagged [%s]", should_fail ? "!shouldfail" : "!mayfail");
    }
}

static void append_shell_word(wc_text *command, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    const char *quote = *word && word[strspn(word, plain)] == '\0' ? "" : "'";
    wc_text_printf(command, "%s%s", command->length ? " " : "", quote);
    for (; *word; word++) {
        if (*word == '\'')
            wc_text_printf(command, "'\\''");
        else
            wc_text_append(command, word, 1);
    }
    wc_text_printf(command, "%s", quote);
}

static char *reproducing_command(const wc_result *result, const wc_case *test) {
    const wc_options *options = wc_get_options();
    wc_text command = {0};
    for (size_t i = 0; i < options->launcher.count; i++)
        append_shell_word(&command, options->launcher.items[i]);
    append_shell_word(&command, options->program);
    char *spec = wc_spec_for_name(test->name);
    append_shell_word(&command, spec);
    free(spec);
    if (!options->arch && result->target) {
        append_shell_word(&command, "--arch");
        append_shell_word(&command, result->target);
    }
    for (size_t i = 0; i < options->case_arguments.count; i++)
        append_shell_word(&command, options->case_arguments.items[i]);
    return wc_text_take(&command);
}

void wc_result_judge(wc_result *result, const wc_case *test) {
    note_target(result);
    apply_tags(result, test);
    wc_known_failures_apply(result, wc_target_if_known());
    if (!result->reproduce &&
        (result->status == WC_STATUS_FAILED || result->status == WC_STATUS_KNOWN_FAILURE))
        result->reproduce = reproducing_command(result, test);
}
