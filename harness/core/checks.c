/* The comparisons behind CHECK and REQUIRE. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/run.h"
#include "core/words.h"

wc_datum wc_signed_datum(long long value) {
    return (wc_datum){WC_DATUM_SIGNED, {.as_signed = value}};
}

wc_datum wc_unsigned_datum(unsigned long long value) {
    return (wc_datum){WC_DATUM_UNSIGNED, {.as_unsigned = value}};
}

wc_datum wc_bool_datum(bool value) {
    return (wc_datum){WC_DATUM_BOOL, {.as_unsigned = value}};
}

wc_datum wc_float_datum(float value) {
    return (wc_datum){WC_DATUM_FLOAT, {.as_real = value}};
}

wc_datum wc_double_datum(double value) {
    return (wc_datum){WC_DATUM_DOUBLE, {.as_real = value}};
}

wc_datum wc_pointer_datum(const volatile void *value) {
    return (wc_datum){WC_DATUM_POINTER, {.as_pointer = value}};
}

wc_datum wc_string_datum(const char *value) {
    return (wc_datum){WC_DATUM_STRING, {.as_string = value}};
}

wc_datum wc_opaque_datum(void) {
    return (wc_datum){WC_DATUM_OPAQUE, {0}};
}

/* Frees `expansion`, which may be null. */
static bool conclude(const char *file, int line, const char *text, bool passed, wc_text *expansion) {
    wc_failure details = {.file = file, .line = line, .text = text};
    if (expansion) {
        details.expansion = wc_message("%s", wc_text_string(expansion));
        wc_text_free(expansion);
    }
    if (passed)
        wc_record_event(WC_EVENT_PASS, details);
    else
        wc_record_failure(details);
    return passed;
}

bool wc_check_passed(const char *file, int line, const char *text) {
    return wc_count_quiet_pass() || conclude(file, line, text, true, NULL);
}

bool wc_check_failed(const char *file, int line, const char *text) {
    return conclude(file, line, text, false, NULL);
}

static bool conclude_pair(const char *file, int line, const char *text, bool passed, wc_datum left,
                          const char *between, wc_datum right) {
    wc_text expansion = {0};
    wc_datum_describe(left, &expansion);
    wc_text_printf(&expansion, " %s ", between);
    wc_datum_describe(right, &expansion);
    return conclude(file, line, text, passed, &expansion);
}

bool wc_check_expanded(const char *file, int line, const char *text, bool passed, wc_datum left,
                       wc_relation relation, wc_datum right) {
    return conclude_pair(file, line, text, passed, left, wc_relation_symbols[relation], right);
}

static bool is_real(wc_datum datum) {
    return datum.kind == WC_DATUM_FLOAT || datum.kind == WC_DATUM_DOUBLE;
}

static __int128 integer_of(wc_datum datum) {
    return datum.kind == WC_DATUM_SIGNED ? (__int128)datum.as_signed : (__int128)datum.as_unsigned;
}

/* A long double holds every double and every 64-bit integer exactly. */
static long double real_of(wc_datum datum) {
    return is_real(datum) ? datum.as_real : (long double)integer_of(datum);
}

static bool holds(wc_datum left, wc_relation relation, wc_datum right) {
    if (is_real(left) || is_real(right)) {
        const long double a = real_of(left), b = real_of(right);
        return !isnan(a) && !isnan(b) && wc_relation_holds(relation, (a > b) - (a < b));
    }
    const __int128 a = integer_of(left), b = integer_of(right);
    return wc_relation_holds(relation, (a > b) - (a < b));
}

/* A char * is compared as an address here, and need not point at a string. */
static wc_datum as_address(wc_datum datum) {
    return datum.kind == WC_DATUM_STRING ? wc_pointer_datum(datum.as_string) : datum;
}

bool wc_check_values(const char *file, int line, const char *text, wc_relation relation, wc_datum left,
                     wc_datum right) {
    const bool passed = holds(left, relation, right);
    return (passed && wc_count_quiet_pass()) ||
           wc_check_expanded(file, line, text, passed, as_address(left), relation, as_address(right));
}

bool wc_check_near(const char *file, int line, const char *text, double left, double right,
                   double tolerance) {
    const bool finite = isfinite(left) && isfinite(right);
    const bool passed = finite ? fabs(left - right) <= tolerance : left == right;
    if (passed && wc_count_quiet_pass())
        return true;
    wc_text expansion = {0};
    wc_datum_describe(wc_double_datum(left), &expansion);
    wc_text_printf(&expansion, " is within %g of ", tolerance);
    wc_datum_describe(wc_double_datum(right), &expansion);
    return conclude(file, line, text, passed, &expansion);
}

bool wc_check_strings(const char *file, int line, const char *text, const char *left, const char *right) {
    const bool passed = left && right && strcmp(left, right) == 0;
    return (passed && wc_count_quiet_pass()) ||
           conclude_pair(file, line, text, passed, wc_string_datum(left), "==", wc_string_datum(right));
}

bool wc_check_contains(const char *file, int line, const char *text, const char *whole, const char *part) {
    const bool passed = whole && part && strstr(whole, part);
    return (passed && wc_count_quiet_pass()) ||
           conclude_pair(file, line, text, passed, wc_string_datum(whole), "contains", wc_string_datum(part));
}

void wc_describe_bytes(const unsigned char *left, const unsigned char *right, size_t size, wc_text *text) {
    if (!left || !right || size == 0) {
        wc_text_printf(text, "nothing was compared: %s", size ? "a pointer is null" : "the size is 0");
        return;
    }
    size_t differing = 0, first = 0;
    for (size_t i = 0; i < size; i++)
        if (left[i] != right[i] && differing++ == 0)
            first = i;
    wc_text_printf(text, "%zu of %zu bytes differ", differing, size);
    if (differing)
        wc_text_printf(text, ", first at offset %zu: 0x%02x == 0x%02x", first, left[first], right[first]);
}

bool wc_check_bytes(const char *file, int line, const char *text, const void *left, const void *right,
                    size_t size) {
    const bool passed = left && right && size > 0 && memcmp(left, right, size) == 0;
    if (passed && wc_count_quiet_pass())
        return true;
    wc_text expansion = {0};
    wc_describe_bytes(left, right, size, &expansion);
    return conclude(file, line, text, passed, &expansion);
}
