/* The functions that only the C++ headers call. Not for direct use. */
#ifndef WAVECHECK_DETAIL_CXX_CALLS_H
#define WAVECHECK_DETAIL_CXX_CALLS_H

#include <wavecheck/detail/calls.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Unless it holds, fails the running case with `fault`, or outside a case ends the program. */
void wc_require_argument(bool holds, const char *fault);
/* For a value and a matcher. */
void wc_check_matched(const char *file, int line, const char *text, bool passed, wc_datum value,
                      wc_datum matcher);

/* A string that need not end in a NUL. `start` may be null. */
typedef struct wc_chars {
    const char *start;
    size_t size;
} wc_chars;

wc_chars wc_c_chars(const char *text);

/* Text in the making. It needs no destructor: what an exception leaves behind is freed with the pass. */
wc_draft *wc_draft_begin(void);
/* Each of these ends the draft: the first as wc_message would, the second when the datum is described. */
const char *wc_draft_end(wc_draft *draft);
wc_datum wc_draft_datum(wc_draft *draft);
/* `decorated` is as a check shows it, with quotes or hexadecimal, and not as a message does. */
void wc_draft_add(wc_draft *draft, wc_datum value, bool decorated);
void wc_draft_add_chars(wc_draft *draft, wc_chars chars, bool decorated);
void wc_draft_add_letter(wc_draft *draft, char letter);
/* Before each item of { a, b }. False for those of a long list that are only counted. */
bool wc_draft_item(wc_draft *draft, size_t index);
void wc_draft_close_items(wc_draft *draft, size_t count);
/* "b" of "a::b". */
const char *wc_last_name(const char *qualified);

/* What the generator has kept, or null if this pass would meet it afresh. */
void *wc_generator_kept(const char *file, int line, int id);
/* For the generator that wc_generate_index has just entered. */
void wc_generator_keep(void *state, void (*release)(void *state));
/* Negative, unlike any __COUNTER__. */
int wc_generator_new_id(void);
/* From 0 to `highest`. Unlike wc_random, it does not start again with each pass. */
uint64_t wc_generator_random(uint64_t highest);

typedef enum wc_tolerance_kind {
    WC_APPROXIMATELY,
    WC_WITHIN_MARGIN,
    WC_WITHIN_RATIO,
    WC_WITHIN_FLOAT_ULPS,
    WC_WITHIN_DOUBLE_ULPS,
    WC_NOT_A_NUMBER
} wc_tolerance_kind;

typedef struct wc_tolerance {
    wc_tolerance_kind kind;
    double target, margin, epsilon, scale;
    uint64_t ulps;
} wc_tolerance;

/* Whether `value relation target` holds, where equal means within the tolerance. */
bool wc_tolerates(const wc_tolerance *tolerance, wc_relation relation, double value);
void wc_draft_add_tolerance(wc_draft *draft, const wc_tolerance *tolerance);

typedef enum wc_placing { WC_WHOLE, WC_AT_START, WC_AT_END, WC_ANYWHERE } wc_placing;

bool wc_chars_hold(wc_chars whole, wc_placing placing, wc_chars part, bool any_case);
const char *wc_placing_words(wc_placing placing, bool any_case);

#ifdef __cplusplus
}
#endif

#endif
