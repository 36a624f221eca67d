/* greatest's assertions. As there, a failure counts only if the test returns it: a caller may expect a helper
 * to fail. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wavecheck/detail/greatest.h>

#include "core/run.h"
#include "core/words.h"

static struct {
    const char *file, *text;
    int line;
    char *message, *expansion;
    char *difference; /* becomes the expansion of the next verdict */
} latest;

static void keep(char **place, char *text) {
    free(*place);
    *place = text;
}

bool wc_greatest_passed(const char *file, int line, const char *text) {
    wc_greatest_state()->report.assertions++;
    return !wc_case_is_running() || wc_check_passed(file, line, text);
}

enum greatest_test_res wc_greatest_verdict(const char *file, int line, const char *text,
                                           enum greatest_test_res outcome, const char *message) {
    latest.file = file;
    latest.line = line;
    latest.text = text;
    keep(&latest.message, wc_copy_or_null(message));
    keep(&latest.expansion, latest.difference);
    latest.difference = NULL;
    wc_greatest_state()->report.assertions += wc_starts_with(text, "ASSERT");
    if (outcome == GREATEST_TEST_RES_FAIL && wc_greatest_state()->flags & GREATEST_FLAG_ABORT_ON_FAIL) {
        wc_greatest_returned(outcome);
        abort();
    }
    return outcome;
}

void wc_greatest_returned(enum greatest_test_res outcome) {
    const wc_failure details = {.file = latest.file,
                                .line = latest.line,
                                .text = latest.text,
                                .expansion = latest.expansion,
                                .message = latest.message};
    if (outcome == GREATEST_TEST_RES_PASS)
        wc_note(details.file, details.line, "PASS", WC_NOTE_SUCCESS, details.message);
    else
        wc_record_event(outcome < GREATEST_TEST_RES_PASS ? WC_EVENT_FAILURE : WC_EVENT_SKIP, details);
    latest.file = latest.text = NULL;
    keep(&latest.message, NULL);
    keep(&latest.expansion, NULL);
}

static bool differ(char *description) {
    keep(&latest.difference, description);
    return false;
}

bool wc_greatest_differ(const char *expected, const char *got) {
    return differ(wc_format("Expected: %s\n     Got: %s", expected ? expected : "NULL", got ? got : "NULL"));
}

bool wc_greatest_enums_equal(int expected, int got, greatest_enum_str_fun *name_of) {
    if (expected == got)
        return true;
    /* `name_of` may return the same buffer each time. */
    const char *first = name_of(expected);
    first = first ? wc_sprintf("%s", first) : NULL;
    return wc_greatest_differ(first, name_of(got));
}

bool wc_greatest_in_range(long double expected, long double got, long double tolerance) {
    return expected == got || fabsl(expected - got) <= tolerance ||
           differ(wc_format("Expected: %Lg +/- %Lg\n     Got: %Lg", expected, tolerance, got));
}

static const char *at_most(const char *text, size_t most) {
    return text ? wc_sprintf("%.*s", (int)strnlen(text, WC_MIN(most, (size_t)INT32_MAX)), text) : NULL;
}

bool wc_greatest_strings_equal(const void *expected, const void *got, size_t most) {
    if (expected && got && (most == SIZE_MAX ? strcmp(expected, got) : strncmp(expected, got, most)) == 0)
        return true;
    return wc_greatest_differ(at_most(expected, most), at_most(got, most));
}

bool wc_greatest_bytes_equal(const void *expected, const void *got, size_t size) {
    if (size == 0 || (expected && got && memcmp(expected, got, size) == 0))
        return true;
    wc_text description = {0};
    wc_describe_bytes(expected, got, size, &description);
    return differ(wc_text_take(&description));
}

bool wc_greatest_objects_equal(const void *expected, const void *got, const greatest_type_info *type,
                               void *data) {
    if (!type || !type->equal)
        return differ(wc_strdup("the greatest_type_info has no `equal` function"));
    if (type->equal(expected, got, data))
        return true;
    if (type->print) {
        printf("\nExpected: ");
        type->print(expected, data);
        printf("\n     Got: ");
        type->print(got, data);
        printf("\n");
    }
    return false;
}
