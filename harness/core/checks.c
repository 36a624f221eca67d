/* The comparisons behind CHECK and REQUIRE. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/run.h"
#include "core/words.h"

wc_operand wc_signed_operand(long long value) {
    return (wc_operand){WC_OPERAND_SIGNED, {.as_signed = value}};
}

wc_operand wc_unsigned_operand(unsigned long long value) {
    return (wc_operand){WC_OPERAND_UNSIGNED, {.as_unsigned = value}};
}

wc_operand wc_bool_operand(bool value) {
    return (wc_operand){WC_OPERAND_BOOL, {.as_unsigned = value}};
}

wc_operand wc_float_operand(float value) {
    return (wc_operand){WC_OPERAND_FLOAT, {.as_real = value}};
}

wc_operand wc_double_operand(double value) {
    return (wc_operand){WC_OPERAND_DOUBLE, {.as_real = value}};
}

wc_operand wc_pointer_operand(const volatile void *value) {
    return (wc_operand){WC_OPERAND_POINTER, {.as_pointer = value}};
}

wc_operand wc_string_operand(const char *value) {
    return (wc_operand){WC_OPERAND_STRING, {.as_string = value}};
}

wc_operand wc_opaque_operand(void) {
    return (wc_operand){WC_OPERAND_OPAQUE, {0}};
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

static bool conclude_pair(const char *file, int line, const char *text, bool passed, wc_operand left,
                          const char *between, wc_operand right) {
    wc_text expansion = {0};
    wc_operand_describe(left, &expansion);
    wc_text_printf(&expansion, " %s ", between);
    wc_operand_describe(right, &expansion);
    return conclude(file, line, text, passed, &expansion);
}

bool wc_check_expanded(const char *file, int line, const char *text, bool passed, wc_operand left,
                       wc_relation relation, wc_operand right) {
    return conclude_pair(file, line, text, passed, left, wc_relation_symbols[relation], right);
}

static bool is_real(wc_operand operand) {
    return operand.kind == WC_OPERAND_FLOAT || operand.kind == WC_OPERAND_DOUBLE;
}

static __int128 integer_of(wc_operand operand) {
    return operand.kind == WC_OPERAND_SIGNED ? (__int128)operand.as_signed : (__int128)operand.as_unsigned;
}

/* A long double holds every double and every 64-bit integer exactly. */
static long double real_of(wc_operand operand) {
    return is_real(operand) ? operand.as_real : (long double)integer_of(operand);
}

static bool holds(wc_operand left, wc_relation relation, wc_operand right) {
    if (is_real(left) || is_real(right)) {
        const long double a = real_of(left), b = real_of(right);
        return !isnan(a) && !isnan(b) && wc_relation_holds(relation, (a > b) - (a < b));
    }
    const __int128 a = integer_of(left), b = integer_of(right);
    return wc_relation_holds(relation, (a > b) - (a < b));
}

/* A char * is compared as an address here, and need not point at a string. */
static wc_operand as_address(wc_operand operand) {
    return operand.kind == WC_OPERAND_STRING ? wc_pointer_operand(operand.as_string) : operand;
}

bool wc_check_values(const char *file, int line, const char *text, wc_relation relation, wc_operand left,
                     wc_operand right) {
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
    wc_operand_describe(wc_double_operand(left), &expansion);
    wc_text_printf(&expansion, " is within %g of ", tolerance);
    wc_operand_describe(wc_double_operand(right), &expansion);
    return conclude(file, line, text, passed, &expansion);
}

bool wc_check_strings(const char *file, int line, const char *text, const char *left, const char *right) {
    const bool passed = left && right && strcmp(left, right) == 0;
    return (passed && wc_count_quiet_pass()) ||
           conclude_pair(file, line, text, passed, wc_string_operand(left), "==", wc_string_operand(right));
}

bool wc_check_contains(const char *file, int line, const char *text, const char *whole, const char *part) {
    const bool passed = whole && part && strstr(whole, part);
    return (passed && wc_count_quiet_pass()) ||
           conclude_pair(file, line, text, passed, wc_string_operand(whole), "contains",
                         wc_string_operand(part));
}

static void describe_bytes(const unsigned char *left, const unsigned char *right, size_t size,
                           wc_text *text) {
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
    const bool comparable = left && right && size > 0;
    const bool passed = comparable && memcmp(left, right, size) == 0;
    if (passed && wc_count_quiet_pass())
        return true;
    wc_text expansion = {0};
    if (comparable)
        describe_bytes(left, right, size, &expansion);
    else
        wc_text_printf(&expansion, "nothing was compared: %s", size ? "a pointer is null" : "the size is 0");
    return conclude(file, line, text, passed, &expansion);
}
