/* Small jobs on strings that several parts of the harness share. */
#ifndef HARNESS_CORE_WORDS_H
#define HARNESS_CORE_WORDS_H

#include <wavecheck/detail/calls.h>

#include "harness/result.h"
#include "support/text.h"

/* Null for null. */
char *wc_copy_or_null(const char *text);
/* Moves `*text` past leading white space, and returns the length without the trailing. */
size_t wc_trim(const char **text);
/* A name as specs compare it: in lower case, without outer blanks. The caller frees it. */
char *wc_fold_name(const char *name);
/* The length of the UTF-8 character at `text`, or 0 if it is malformed or a control character. */
size_t wc_printable_length(const char *text);
/* Appends `text` with what is not printable as \xNN, except for the ASCII characters in `kept`. */
void wc_append_printable(wc_text *out, const char *text, const char *kept);

/* Reads one of == != <= >= < > at `*text` and moves past it. */
bool wc_relation_parse(const char **text, wc_relation *relation);
/* `order` is negative, zero or positive, as from strcmp. */
bool wc_relation_holds(wc_relation relation, int order);
extern const char *const wc_relation_symbols[WC_GE + 1];

#endif
