/* What C++'s matchers decide about numbers and strings. The rules are Catch2's, edge cases included. They are
 * here, and not in a header, so that a test's own -ffast-math cannot change them. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <wavecheck/detail/cxx_calls.h>

#include "core/run.h"

void wc_require_argument(bool holds, const char *fault) {
    if (holds)
        return;
    if (!wc_run.test)
        wc_misuse(NULL, 0, fault);
    wc_fail_case(NULL, 0, WC_FAILURE_MISUSE, "%s", fault);
}

/* Without a subtraction, so that an infinity is within any margin of itself. */
static bool within(double margin, double a, double b) {
    return a + margin >= b && b + margin >= a;
}

/* The place of a number among all of its type, in order. Both zeros are at 0. */
static wc_any_integer rank(double value, bool as_float) {
    const union {
        float real;
        uint32_t bits;
    } narrow = {fabsf((float)value)};
    const union {
        double real;
        uint64_t bits;
    } wide = {fabs(value)};
    const wc_any_integer magnitude = as_float ? narrow.bits : wide.bits;
    return value < 0 ? -magnitude : magnitude;
}

static bool is_close(const wc_tolerance *wanted, double value) {
    const double target = wanted->target;
    switch (wanted->kind) {
    case WC_APPROXIMATELY:
        return within(wanted->margin, value, target) ||
               within(wanted->epsilon * (wanted->scale + (isinf(target) ? 0 : fabs(target))), value, target);
    case WC_WITHIN_MARGIN: return within(wanted->margin, value, target);
    case WC_WITHIN_RATIO: {
        const double margin = wanted->epsilon * fmax(fabs(value), fabs(target));
        return within(isinf(margin) ? 0 : margin, value, target);
    }
    case WC_WITHIN_FLOAT_ULPS:
    case WC_WITHIN_DOUBLE_ULPS: {
        const bool as_float = wanted->kind == WC_WITHIN_FLOAT_ULPS;
        const wc_any_integer distance = rank(value, as_float) - rank(target, as_float);
        return !isnan(value) && !isnan(target) && (distance < 0 ? -distance : distance) <= wanted->ulps;
    }
    case WC_NOT_A_NUMBER: break;
    }
    return isnan(value);
}

bool wc_tolerates(const wc_tolerance *tolerance, wc_relation relation, double value) {
    const double epsilon = tolerance->epsilon;
    wc_require_argument(tolerance->margin >= 0, "a margin must be 0 or more");
    wc_require_argument(epsilon >= 0 && (tolerance->kind == WC_WITHIN_RATIO ? epsilon < 1 : epsilon <= 1),
                        "an epsilon must lie between 0 and 1");
    wc_require_argument(tolerance->kind != WC_WITHIN_FLOAT_ULPS || tolerance->ulps < UINT32_MAX,
                        "no two floats are so many ULPs apart");
    if (is_close(tolerance, value))
        return relation != WC_NE;
    return relation == WC_NE || (relation != WC_EQ && WC_HOLDS(value, relation, tolerance->target));
}

void wc_draft_add_tolerance(wc_draft *draft, const wc_tolerance *tolerance) {
    const char *before = "is NaN";
    switch (tolerance->kind) {
    case WC_APPROXIMATELY: before = "Approx( "; break;
    case WC_WITHIN_MARGIN: before = wc_message("is within %g of ", tolerance->margin); break;
    case WC_WITHIN_RATIO: before = wc_message("is within %g%% of ", 100 * tolerance->epsilon); break;
    case WC_WITHIN_FLOAT_ULPS:
    case WC_WITHIN_DOUBLE_ULPS: before = wc_message("is within %" PRIu64 " ULPs of ", tolerance->ulps); break;
    case WC_NOT_A_NUMBER: break;
    }
    wc_draft_add(draft, wc_string_datum(before), false);
    if (tolerance->kind == WC_WITHIN_FLOAT_ULPS)
        wc_draft_add(draft, wc_float_datum((float)tolerance->target), true);
    else if (tolerance->kind != WC_NOT_A_NUMBER)
        wc_draft_add(draft, wc_double_datum(tolerance->target), true);
    if (tolerance->kind == WC_APPROXIMATELY)
        wc_draft_add(draft, wc_string_datum(" )"), false);
}

static bool begins_with(const char *text, wc_chars part, bool any_case) {
    for (size_t i = 0; i < part.size; i++) {
        const unsigned char a = (unsigned char)text[i], b = (unsigned char)part.start[i];
        if (any_case ? tolower(a) != tolower(b) : a != b)
            return false;
    }
    return true;
}

bool wc_chars_hold(wc_chars whole, wc_placing placing, wc_chars part, bool any_case) {
    if (!whole.start || !part.start || part.size > whole.size)
        return false;
    const size_t spare = whole.size - part.size;
    const size_t first = placing == WC_WHOLE || placing == WC_AT_END ? spare : 0;
    const size_t last = placing == WC_WHOLE || placing == WC_AT_START ? 0 : spare;
    for (size_t offset = first; offset <= last; offset++)
        if (begins_with(whole.start + offset, part, any_case))
            return true;
    return false;
}

const char *wc_placing_words(wc_placing placing, bool any_case) {
    static const char *const words[][2] = {[WC_WHOLE] = {"equals: ", "equals, in any case: "},
                                           [WC_AT_START] = {"starts with: ", "starts, in any case, with: "},
                                           [WC_AT_END] = {"ends with: ", "ends, in any case, with: "},
                                           [WC_ANYWHERE] = {"contains: ", "contains, in any case: "}};
    return words[placing][any_case];
}
