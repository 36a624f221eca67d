/* Which of a greatest suite's tests run, and when. */
#ifndef HARNESS_GREATEST_ORDER_H
#define HARNESS_GREATEST_ORDER_H

#include <wavecheck/detail/greatest.h>

/* Applies greatest's own flags to the settings, and returns the other arguments, for wc_options_parse. */
char **wc_greatest_take_flags(char **argv);
bool wc_greatest_wants_suite(const char *name);
bool wc_greatest_wants_test(const char *name);
/* Inside SHUFFLE_SUITES or SHUFFLE_TESTS, whether the one just reached runs this time round. */
bool wc_greatest_has_turn(wc_greatest_level level);

#endif
