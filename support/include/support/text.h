#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "support/error.h"

/* A growing string. Zero-initialise it. It may hold NUL bytes, and always ends in one. */
typedef struct wc_text {
    char *data;
    size_t length, capacity;
} wc_text;

void wc_text_append(wc_text *text, const void *bytes, size_t length);
void wc_text_printf(wc_text *text, const char *format, ...) WC_PRINTF(2);
void wc_text_vprintf(wc_text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
/* Never null. */
const char *wc_text_string(const wc_text *text);
/* Hands the string to the caller, who frees it, and leaves `text` empty. */
char *wc_text_take(wc_text *text);
void wc_text_free(wc_text *text);

/* The caller frees the result. */
char *wc_format(const char *format, ...) WC_PRINTF(1);

bool wc_starts_with(const char *text, const char *prefix);
bool wc_ends_with(const char *text, const char *suffix);

/* Only * is special. Not fnmatch: the brackets of v[0:1] and the marks in cases' names must mean themselves.
 */
bool wc_glob_matches(const char *pattern, const char *text);

/* Accepts a whole decimal or 0x number no larger than `limit`, and nothing else. */
bool wc_parse_unsigned(const char *text, uint64_t limit, uint64_t *value);

/* Finds what a misspelt word meant: set `word`, offer each candidate, then read `best` (null if none is
 * near). */
typedef struct wc_nearest {
    const char *word;
    const char *best;
    size_t distance;
} wc_nearest;

void wc_nearest_offer(wc_nearest *nearest, const char *candidate);

#endif
