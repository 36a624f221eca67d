/* greatest's types, and the machinery behind <wavecheck/greatest.h>. Not for direct use. */
#ifndef WAVECHECK_DETAIL_GREATEST_H
#define WAVECHECK_DETAIL_GREATEST_H

#include <setjmp.h>
#include <wavecheck/detail/calls.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum greatest_test_res {
    GREATEST_TEST_RES_FAIL = -1,
    GREATEST_TEST_RES_PASS,
    GREATEST_TEST_RES_SKIP
} greatest_test_res;
typedef enum greatest_flag_t {
    GREATEST_FLAG_FIRST_FAIL = 1,
    GREATEST_FLAG_LIST_ONLY = 2,
    GREATEST_FLAG_ABORT_ON_FAIL = 4
} greatest_flag_t;

typedef void greatest_suite_cb(void);
typedef void greatest_setup_cb(void *data);
typedef void greatest_teardown_cb(void *data);
typedef int greatest_equal_cb(const void *expected, const void *got, void *data);
typedef int greatest_printf_cb(const void *object, void *data);
typedef const char *greatest_enum_str_fun(int value);

typedef struct greatest_type_info {
    greatest_equal_cb *equal;
    greatest_printf_cb *print;
} greatest_type_info;

struct greatest_report_t {
    unsigned passed, failed, skipped, assertions;
};

typedef struct wc_greatest_hook {
    void (*call)(void *data);
    void *data;
} wc_greatest_hook;

typedef struct wc_greatest_settings {
    const char *suite_filter, *test_filter, *test_exclude, *suffix;
    bool exact;
    unsigned flags, verbosity;
    wc_greatest_hook set_up, tear_down;
    struct greatest_report_t report;
} wc_greatest_settings;

wc_greatest_settings *wc_greatest_state(void);
void wc_greatest_set_hook(wc_greatest_hook *hook, void (*call)(void *), void *data);
void wc_greatest_get_report(struct greatest_report_t *report);

void wc_greatest_start(int argc, char **argv);
/* Returns the exit status. */
int wc_greatest_finish(void);
void wc_greatest_run_suite(const char *name, void (*suite)(void));

/* A test's arguments exist only where RUN_TEST stands, so the runner's steps are called from there:
 *     for (again = begin_test; again; again = end_pass) { begin_pass; returned(TEST(ARGUMENTS)); } */
bool wc_greatest_begin_test(const char *file, int line, const char *name, const wc_language *language);
/* `exit` is where a C test goes when it is left early. */
void wc_greatest_begin_pass(jmp_buf *exit);
/* Calls `pass`, in C++, and comes back if the test is left early. */
void wc_greatest_call_pass(void (*pass)(const void *), const void *data);
void wc_greatest_returned(enum greatest_test_res outcome);
bool wc_greatest_end_pass(void);

typedef enum wc_greatest_level { WC_GREATEST_SUITES, WC_GREATEST_TESTS } wc_greatest_level;

/* The block runs once to count what is in it, then once for each, of which only that one runs. */
void wc_greatest_begin_shuffle(wc_greatest_level level, unsigned long seed);
bool wc_greatest_shuffle_on(wc_greatest_level level);

/* Keeps the place and message for when the test returns `outcome`, and returns it. */
enum greatest_test_res wc_greatest_verdict(const char *file, int line, const char *text,
                                           enum greatest_test_res outcome, const char *message);
bool wc_greatest_passed(const char *file, int line, const char *text);
/* These keep a description of what differs, for the failure that follows. The first returns false. */
bool wc_greatest_differ(const char *expected, const char *got);
bool wc_greatest_enums_equal(int expected, int got, greatest_enum_str_fun *name_of);
bool wc_greatest_in_range(long double expected, long double got, long double tolerance);
bool wc_greatest_strings_equal(const void *expected, const void *got, size_t most);
bool wc_greatest_bytes_equal(const void *expected, const void *got, size_t size);
bool wc_greatest_objects_equal(const void *expected, const void *got, const greatest_type_info *type,
                               void *data);

#ifdef __cplusplus
}

template <class Test> void wc_greatest_pass(const Test &test) {
    wc_greatest_call_pass(
        [](const void *data) { wc_greatest_returned((*static_cast<const Test *>(data))()); }, &test);
}

#define WC_GREATEST_PASS(call) wc_greatest_pass([&] { return call; })
#else
/* gcc warns about every loop counter in a function that calls setjmp, though none changes before the jump. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wclobbered"
#endif

#define WC_GREATEST_PASS(call)            \
    jmp_buf wc_exit;                      \
    if (setjmp(wc_exit) == 0) {           \
        wc_greatest_begin_pass(&wc_exit); \
        wc_greatest_returned(call);       \
    }
#endif

#define WC_GREATEST_RUN(name, call)                                          \
    do {                                                                     \
        if (wc_greatest_begin_test(__FILE__, __LINE__, name, WC_LANGUAGE)) { \
            do {                                                             \
                WC_GREATEST_PASS(call);                                      \
            } while (wc_greatest_end_pass());                                \
        }                                                                    \
    } while (0)

#define WC_GREATEST_SHUFFLE(level, seed, ...)    \
    do {                                         \
        wc_greatest_begin_shuffle(level, seed);  \
        do {                                     \
            __VA_ARGS__;                         \
        } while (wc_greatest_shuffle_on(level)); \
    } while (0)

#define WC_GREATEST_ASSERT(text, message, condition)                                    \
    do {                                                                                \
        if (!(condition))                                                               \
            return wc_greatest_verdict(WC_SITE(text), GREATEST_TEST_RES_FAIL, message); \
        wc_greatest_passed(WC_SITE(text));                                              \
    } while (0)

#define WC_GREATEST_ASSERT_PAIR(kind, message, a, b, condition) \
    WC_GREATEST_ASSERT("ASSERT_" kind "( " #a ", " #b " )", message, condition)

#endif
