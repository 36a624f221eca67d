/* The path of a passed check, inline because cases check in their inner loops. Not for direct use.
 *
 * In each function `text` is the check as it was written, "CHECK( x == 2 )", and the result says whether the
 * check passed. */
#ifndef WAVECHECK_DETAIL_COMPARE_H
#define WAVECHECK_DETAIL_COMPARE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An optimised build inlines these. One at -O0 calls the library's copy, which is quicker both to compile and
 * to run than a copy of its own. */
#ifndef WC_INLINE
#define WC_INLINE extern __inline__ __attribute__((gnu_inline))
#endif

/* One more than the passed checks that are not yet on record. It is 0 wherever a pass needs more than
 * counting: under --success, outside a case, and in other threads. */
extern __thread uint64_t wc_quiet_passes __attribute__((tls_model("initial-exec")));
#define WC_COUNT_QUIET_PASS() (wc_quiet_passes && (wc_quiet_passes += 1, true))

typedef enum wc_relation { WC_EQ, WC_NE, WC_LT, WC_LE, WC_GT, WC_GE } wc_relation;

/* This holds every integer of up to 64 bits, and a long double holds those and every double. */
__extension__ typedef __int128 wc_any_integer;

void wc_record_truth(const char *file, int line, const char *text, bool passed);
void wc_record_integers(const char *file, int line, const char *text, bool passed, wc_any_integer left,
                        wc_relation relation, wc_any_integer right);
void wc_record_reals(const char *file, int line, const char *text, bool passed, long double left,
                     wc_relation relation, long double right);
void wc_record_pointers(const char *file, int line, const char *text, bool passed, const volatile void *left,
                        wc_relation relation, const volatile void *right);

WC_INLINE bool wc_check_truth(const char *file, int line, const char *text, bool passed) {
    if (!passed || !WC_COUNT_QUIET_PASS())
        wc_record_truth(file, line, text, passed);
    return passed;
}

WC_INLINE bool wc_check_passed(const char *file, int line, const char *text) {
    return wc_check_truth(file, line, text, true);
}

__attribute__((noreturn)) void wc_requirement_failed(const char *file, int line, const char *text);

/* Written with < and > so that a NaN fails "not equal" too. */
#define WC_HOLDS(left, relation, right)                           \
    ((relation) == WC_EQ   ? (left) == (right)                    \
     : (relation) == WC_NE ? (left) < (right) || (left) > (right) \
     : (relation) == WC_LT ? (left) < (right)                     \
     : (relation) == WC_LE ? (left) <= (right)                    \
     : (relation) == WC_GT ? (left) > (right)                     \
                           : (left) >= (right))

WC_INLINE bool wc_check_integers(const char *file, int line, const char *text, wc_relation relation,
                                 wc_any_integer left, wc_any_integer right) {
    const bool passed = WC_HOLDS(left, relation, right);
    if (!passed || !WC_COUNT_QUIET_PASS())
        wc_record_integers(file, line, text, passed, left, relation, right);
    return passed;
}

WC_INLINE bool wc_check_reals(const char *file, int line, const char *text, wc_relation relation,
                              long double left, long double right) {
    const bool passed = WC_HOLDS(left, relation, right);
    if (!passed || !WC_COUNT_QUIET_PASS())
        wc_record_reals(file, line, text, passed, left, relation, right);
    return passed;
}

WC_INLINE bool wc_check_pointers(const char *file, int line, const char *text, wc_relation relation,
                                 const volatile void *left, const volatile void *right) {
    const bool passed = WC_HOLDS((uintptr_t)left, relation, (uintptr_t)right);
    if (!passed || !WC_COUNT_QUIET_PASS())
        wc_record_pointers(file, line, text, passed, left, relation, right);
    return passed;
}

#ifdef __cplusplus
}
#endif

#endif
