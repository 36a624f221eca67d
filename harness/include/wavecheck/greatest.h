/* greatest 1.5's interface over wavecheck's runner. Change the include, and link wavecheck:
 *
 *     #include <wavecheck/greatest.h>
 *
 *     TEST has_matrix_cores(void) {
 *         REQUIRE_ARCH_CAP(HasMFMA);
 *         ASSERT_EQ(64, wc_arch_value(wc_target(), "DefaultWavefrontSize"));
 *         PASS();
 *     }
 *
 *     GREATEST_MAIN_DEFS();
 *
 *     int main(int argc, char **argv) {
 *         GREATEST_MAIN_BEGIN();
 *         RUN_TEST(has_matrix_cores);
 *         GREATEST_MAIN_END();
 *     }
 *
 * All of <wavecheck/wavecheck.h> is there too, except that FAIL and SKIP are greatest's. */
#ifndef WAVECHECK_GREATEST_H
#define WAVECHECK_GREATEST_H

/* Suites rely on greatest.h to include these. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <wavecheck/detail/greatest.h>
#include <wavecheck/wavecheck.h>

#define GREATEST_VERSION_MAJOR 1
#define GREATEST_VERSION_MINOR 5
#define GREATEST_VERSION_PATCH 0
#define GREATEST_VA_ARGS

#ifndef GREATEST_USE_ABBREVS
#define GREATEST_USE_ABBREVS 1
#endif
#ifndef GREATEST_STDOUT
#define GREATEST_STDOUT stdout
#endif
#ifndef GREATEST_FPRINTF
#define GREATEST_FPRINTF fprintf
#endif
#ifndef GREATEST_FLOAT
#define GREATEST_FLOAT double
#endif

/* Defining and running */

#define GREATEST_TEST static enum greatest_test_res
#define GREATEST_SUITE_EXTERN(name) void name(void)
#define GREATEST_SUITE(name)     \
    GREATEST_SUITE_EXTERN(name); \
    GREATEST_SUITE_EXTERN(name)

#define GREATEST_RUN_SUITE(suite) wc_greatest_run_suite(#suite, suite)
#define GREATEST_RUN_TEST(test) WC_GREATEST_RUN(#test, test())
#define GREATEST_RUN_TEST1(test, argument) WC_GREATEST_RUN(#test, test(argument))
#define GREATEST_RUN_TESTp(test, ...) WC_GREATEST_RUN(#test, test(__VA_ARGS__))
#define GREATEST_IGNORE_TEST(test) (void)(test)
#define GREATEST_SHUFFLE_SUITES(seed, ...) WC_GREATEST_SHUFFLE(WC_GREATEST_SUITES, seed, __VA_ARGS__)
#define GREATEST_SHUFFLE_TESTS(seed, ...) WC_GREATEST_SHUFFLE(WC_GREATEST_TESTS, seed, __VA_ARGS__)

#define GREATEST_MAIN_DEFS() struct wc_takes_a_semicolon
#define GREATEST_MAIN_BEGIN() wc_greatest_start(argc, argv)
#define GREATEST_MAIN_END() return wc_greatest_finish()
#define GREATEST_INIT() wc_greatest_start(0, NULL)
#define GREATEST_PRINT_REPORT() ((void)wc_greatest_finish())

/* Settings */

/* Of greatest's members, it has the filters, `flags` and `verbosity`. */
#define greatest_info (*wc_greatest_state())

#define GREATEST_SET_SETUP_CB(callback, data) \
    wc_greatest_set_hook(&wc_greatest_state()->set_up, callback, data)
#define GREATEST_SET_TEARDOWN_CB(callback, data) \
    wc_greatest_set_hook(&wc_greatest_state()->tear_down, callback, data)
#define greatest_set_suite_filter(filter) ((void)(wc_greatest_state()->suite_filter = (filter)))
#define greatest_set_test_filter(filter) ((void)(wc_greatest_state()->test_filter = (filter)))
#define greatest_set_test_exclude(filter) ((void)(wc_greatest_state()->test_exclude = (filter)))
#define greatest_set_test_suffix(text) ((void)(wc_greatest_state()->suffix = (text)))
#define greatest_set_exact_name_match() ((void)(wc_greatest_state()->exact = true))
#define greatest_set_verbosity(level) ((void)(wc_greatest_state()->verbosity = (level)))
#define greatest_get_verbosity() (+wc_greatest_state()->verbosity)
#define greatest_set_flag(flag) ((void)(wc_greatest_state()->flags |= (flag)))
#define greatest_stop_at_first_fail() greatest_set_flag(GREATEST_FLAG_FIRST_FAIL)
#define greatest_abort_on_fail() greatest_set_flag(GREATEST_FLAG_ABORT_ON_FAIL)
#define greatest_list_only() greatest_set_flag(GREATEST_FLAG_LIST_ONLY)
#define greatest_get_report(report) wc_greatest_get_report(report)
#define greatest_all_passed() (wc_greatest_state()->report.failed == 0)

#define GREATEST_IS_VERBOSE() (greatest_get_verbosity() > 0)
#define GREATEST_LIST_ONLY() (wc_greatest_state()->flags & GREATEST_FLAG_LIST_ONLY)
#define GREATEST_FIRST_FAIL() (wc_greatest_state()->flags & GREATEST_FLAG_FIRST_FAIL)
#define GREATEST_ABORT_ON_FAIL() (wc_greatest_state()->flags & GREATEST_FLAG_ABORT_ON_FAIL)
#define GREATEST_FAILURE_ABORT() (GREATEST_FIRST_FAIL() && !greatest_all_passed())

/* Verdicts. Each returns from the function that it stands in. */

#define GREATEST_PASSm(message) return wc_greatest_verdict(WC_SITE("PASS"), GREATEST_TEST_RES_PASS, message)
#define GREATEST_FAILm(message) return wc_greatest_verdict(WC_SITE("FAIL"), GREATEST_TEST_RES_FAIL, message)
#define GREATEST_SKIPm(message) return wc_greatest_verdict(WC_SITE("SKIP"), GREATEST_TEST_RES_SKIP, message)
#define GREATEST_PASS() GREATEST_PASSm(NULL)
#define GREATEST_FAIL() GREATEST_FAILm(NULL)
#define GREATEST_SKIP() GREATEST_SKIPm(NULL)

#define GREATEST_CHECK_CALL(call)                         \
    do {                                                  \
        const enum greatest_test_res wc_outcome = (call); \
        if (wc_outcome != GREATEST_TEST_RES_PASS)         \
            return wc_outcome;                            \
    } while (0)

/* These leave the test from any depth. */
#define GREATEST_FAIL_WITH_LONGJMPm(message)                                                      \
    (wc_greatest_returned(wc_greatest_verdict(WC_SITE("FAIL"), GREATEST_TEST_RES_FAIL, message)), \
     wc_leave_case())
#define GREATEST_FAIL_WITH_LONGJMP() GREATEST_FAIL_WITH_LONGJMPm(NULL)
#define GREATEST_ASSERT_OR_LONGJMPm(message, condition)                                     \
    ((condition) ? (void)wc_greatest_passed(WC_SITE("ASSERT_OR_LONGJMP( " #condition " )")) \
                 : GREATEST_FAIL_WITH_LONGJMPm(message))
#define GREATEST_ASSERT_OR_LONGJMP(condition) GREATEST_ASSERT_OR_LONGJMPm(#condition, condition)

/* Assertions, with a message */

#define GREATEST_ASSERTm(message, condition) \
    WC_GREATEST_ASSERT("ASSERT( " #condition " )", message, condition)
#define GREATEST_ASSERT_FALSEm(message, condition) \
    WC_GREATEST_ASSERT("ASSERT_FALSE( " #condition " )", message, !(condition))
#define GREATEST_ASSERT_EQm(message, a, b) WC_GREATEST_ASSERT_PAIR("EQ", message, a, b, (a) == (b))
#define GREATEST_ASSERT_NEQm(message, a, b) WC_GREATEST_ASSERT_PAIR("NEQ", message, a, b, (a) != (b))
#define GREATEST_ASSERT_GTm(message, a, b) WC_GREATEST_ASSERT_PAIR("GT", message, a, b, (a) > (b))
#define GREATEST_ASSERT_GTEm(message, a, b) WC_GREATEST_ASSERT_PAIR("GTE", message, a, b, (a) >= (b))
#define GREATEST_ASSERT_LTm(message, a, b) WC_GREATEST_ASSERT_PAIR("LT", message, a, b, (a) < (b))
#define GREATEST_ASSERT_LTEm(message, a, b) WC_GREATEST_ASSERT_PAIR("LTE", message, a, b, (a) <= (b))
/* As in greatest, a failure evaluates the operands a second time. */
#define GREATEST_ASSERT_EQ_FMTm(message, a, b, format) \
    WC_GREATEST_ASSERT_PAIR("EQ_FMT", message, a, b,   \
                            (a) == (b) || wc_greatest_differ(wc_sprintf(format, a), wc_sprintf(format, b)))
#define GREATEST_ASSERT_ENUM_EQm(message, a, b, name_of) \
    WC_GREATEST_ASSERT_PAIR("ENUM_EQ", message, a, b, wc_greatest_enums_equal((int)(a), (int)(b), name_of))
#define GREATEST_ASSERT_IN_RANGEm(message, a, b, tolerance) \
    WC_GREATEST_ASSERT_PAIR(                                \
        "IN_RANGE", message, a, b,                          \
        wc_greatest_in_range((GREATEST_FLOAT)(a), (GREATEST_FLOAT)(b), (GREATEST_FLOAT)(tolerance)))
#define GREATEST_ASSERT_STR_EQm(message, a, b) \
    WC_GREATEST_ASSERT_PAIR("STR_EQ", message, a, b, wc_greatest_strings_equal(a, b, SIZE_MAX))
#define GREATEST_ASSERT_STRN_EQm(message, a, b, size) \
    WC_GREATEST_ASSERT_PAIR("STRN_EQ", message, a, b, wc_greatest_strings_equal(a, b, size))
#define GREATEST_ASSERT_MEM_EQm(message, a, b, size) \
    WC_GREATEST_ASSERT_PAIR("MEM_EQ", message, a, b, \
                            wc_greatest_bytes_equal((const void *)(a), (const void *)(b), size))
#define GREATEST_ASSERT_EQUAL_Tm(message, a, b, type, data) \
    WC_GREATEST_ASSERT_PAIR("EQUAL_T", message, a, b, wc_greatest_objects_equal(a, b, type, data))

/* Assertions, with greatest's own messages */

#define GREATEST_ASSERT(condition) GREATEST_ASSERTm(#condition, condition)
#define GREATEST_ASSERT_FALSE(condition) GREATEST_ASSERT_FALSEm(#condition, condition)
#define GREATEST_ASSERT_EQ(a, b) GREATEST_ASSERT_EQm(#a " != " #b, a, b)
#define GREATEST_ASSERT_NEQ(a, b) GREATEST_ASSERT_NEQm(#a " == " #b, a, b)
#define GREATEST_ASSERT_GT(a, b) GREATEST_ASSERT_GTm(#a " <= " #b, a, b)
#define GREATEST_ASSERT_GTE(a, b) GREATEST_ASSERT_GTEm(#a " < " #b, a, b)
#define GREATEST_ASSERT_LT(a, b) GREATEST_ASSERT_LTm(#a " >= " #b, a, b)
#define GREATEST_ASSERT_LTE(a, b) GREATEST_ASSERT_LTEm(#a " > " #b, a, b)
#define GREATEST_ASSERT_EQ_FMT(a, b, format) GREATEST_ASSERT_EQ_FMTm(#a " != " #b, a, b, format)
#define GREATEST_ASSERT_ENUM_EQ(a, b, name_of) GREATEST_ASSERT_ENUM_EQm(#a " != " #b, a, b, name_of)
#define GREATEST_ASSERT_IN_RANGE(a, b, tolerance) \
    GREATEST_ASSERT_IN_RANGEm(#a " != " #b " +/- " #tolerance, a, b, tolerance)
#define GREATEST_ASSERT_STR_EQ(a, b) GREATEST_ASSERT_STR_EQm(#a " != " #b, a, b)
#define GREATEST_ASSERT_STRN_EQ(a, b, size) GREATEST_ASSERT_STRN_EQm(#a " != " #b, a, b, size)
#define GREATEST_ASSERT_MEM_EQ(a, b, size) GREATEST_ASSERT_MEM_EQm(#a " != " #b, a, b, size)
#define GREATEST_ASSERT_EQUAL_T(a, b, type, data) GREATEST_ASSERT_EQUAL_Tm(#a " != " #b, a, b, type, data)

#if GREATEST_USE_ABBREVS
#undef FAIL
#undef SKIP
#define TEST GREATEST_TEST
#define SUITE GREATEST_SUITE
#define SUITE_EXTERN GREATEST_SUITE_EXTERN
#define RUN_SUITE GREATEST_RUN_SUITE
#define RUN_TEST GREATEST_RUN_TEST
#define RUN_TEST1 GREATEST_RUN_TEST1
#define RUN_TESTp GREATEST_RUN_TESTp
#define IGNORE_TEST GREATEST_IGNORE_TEST
#define SHUFFLE_SUITES GREATEST_SHUFFLE_SUITES
#define SHUFFLE_TESTS GREATEST_SHUFFLE_TESTS
#define CHECK_CALL GREATEST_CHECK_CALL
#define PASS GREATEST_PASS
#define PASSm GREATEST_PASSm
#define FAIL GREATEST_FAIL
#define FAILm GREATEST_FAILm
#define SKIP GREATEST_SKIP
#define SKIPm GREATEST_SKIPm
#define FAIL_WITH_LONGJMP GREATEST_FAIL_WITH_LONGJMP
#define FAIL_WITH_LONGJMPm GREATEST_FAIL_WITH_LONGJMPm
#define ASSERT GREATEST_ASSERT
#define ASSERTm GREATEST_ASSERTm
#define ASSERT_OR_LONGJMP GREATEST_ASSERT_OR_LONGJMP
#define ASSERT_OR_LONGJMPm GREATEST_ASSERT_OR_LONGJMPm
#define ASSERT_FALSE GREATEST_ASSERT_FALSE
#define ASSERT_FALSEm GREATEST_ASSERT_FALSEm
#define ASSERT_EQ GREATEST_ASSERT_EQ
#define ASSERT_EQm GREATEST_ASSERT_EQm
#define ASSERT_NEQ GREATEST_ASSERT_NEQ
#define ASSERT_NEQm GREATEST_ASSERT_NEQm
#define ASSERT_GT GREATEST_ASSERT_GT
#define ASSERT_GTm GREATEST_ASSERT_GTm
#define ASSERT_GTE GREATEST_ASSERT_GTE
#define ASSERT_GTEm GREATEST_ASSERT_GTEm
#define ASSERT_LT GREATEST_ASSERT_LT
#define ASSERT_LTm GREATEST_ASSERT_LTm
#define ASSERT_LTE GREATEST_ASSERT_LTE
#define ASSERT_LTEm GREATEST_ASSERT_LTEm
#define ASSERT_EQ_FMT GREATEST_ASSERT_EQ_FMT
#define ASSERT_EQ_FMTm GREATEST_ASSERT_EQ_FMTm
#define ASSERT_ENUM_EQ GREATEST_ASSERT_ENUM_EQ
#define ASSERT_ENUM_EQm GREATEST_ASSERT_ENUM_EQm
#define ASSERT_IN_RANGE GREATEST_ASSERT_IN_RANGE
#define ASSERT_IN_RANGEm GREATEST_ASSERT_IN_RANGEm
#define ASSERT_STR_EQ GREATEST_ASSERT_STR_EQ
#define ASSERT_STR_EQm GREATEST_ASSERT_STR_EQm
#define ASSERT_STRN_EQ GREATEST_ASSERT_STRN_EQ
#define ASSERT_STRN_EQm GREATEST_ASSERT_STRN_EQm
#define ASSERT_MEM_EQ GREATEST_ASSERT_MEM_EQ
#define ASSERT_MEM_EQm GREATEST_ASSERT_MEM_EQm
#define ASSERT_EQUAL_T GREATEST_ASSERT_EQUAL_T
#define ASSERT_EQUAL_Tm GREATEST_ASSERT_EQUAL_Tm
#define SET_SETUP GREATEST_SET_SETUP_CB
#define SET_TEARDOWN GREATEST_SET_TEARDOWN_CB
#endif

#endif
