#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/memory.h"

static void make_room(wc_text *text, size_t more) {
    if (text->data && text->length + more < text->capacity)
        return;
    text->capacity = WC_MAX(2 * text->capacity, text->length + more + 64);
    text->data = wc_realloc(text->data, text->capacity, 1);
}

void wc_text_append(wc_text *text, const void *bytes, size_t length) {
    make_room(text, length);
    if (length)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void wc_text_vprintf(wc_text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    make_room(text, 0);
    const size_t room = text->capacity - text->length;
    const int length = vsnprintf(text->data + text->length, room, format, arguments);
    if (length < 0)
        wc_panic("cannot format \"%s\"", format);
    if ((size_t)length >= room) {
        make_room(text, (size_t)length);
        vsnprintf(text->data + text->length, (size_t)length + 1, format, again);
    }
    va_end(again);
    text->length += (size_t)length;
}

void wc_text_printf(wc_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    wc_text_vprintf(text, format, arguments);
    va_end(arguments);
}

const char *wc_text_string(const wc_text *text) {
    return text->data ? text->data : "";
}

char *wc_text_take(wc_text *text) {
    char *string = text->data ? text->data : wc_strdup("");
    *text = (wc_text){0};
    return string;
}

void wc_text_free(wc_text *text) {
    free(text->data);
    *text = (wc_text){0};
}

char *wc_format(const char *format, ...) {
    wc_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    wc_text_vprintf(&text, format, arguments);
    va_end(arguments);
    return wc_text_take(&text);
}

bool wc_starts_with(const char *text, const char *prefix) {
    while (*prefix && *text == *prefix) {
        text++;
        prefix++;
    }
    return !*prefix;
}

bool wc_ends_with(const char *text, const char *suffix) {
    const size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool wc_glob_matches(const char *pattern, const char *text) {
    const char *after_star = NULL, *resume = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            resume = text;
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++resume;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

bool wc_parse_unsigned(const char *text, uint64_t limit, uint64_t *value) {
    if (!isdigit((unsigned char)text[0]))
        return false;
    const bool is_hex = text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
    char *end = NULL;
    errno = 0;
    const uint64_t number = strtoull(text, &end, is_hex ? 16 : 10);
    if (errno || *end || number > limit)
        return false;
    *value = number;
    return true;
}

enum { LONGEST_WORD = 128 };

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Counts insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, const char *b, size_t b_length) {
    size_t rows[3][LONGEST_WORD + 1] = {{0}}, i = 0;
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (; a[i]; i++) {
        const size_t *earlier = rows[(i + 2) % 3], *previous = rows[i % 3];
        size_t *row = rows[(i + 1) % 3];
        row[0] = i + 1;
        for (size_t j = 0; j < b_length; j++) {
            row[j + 1] = WC_MIN(previous[j] + !same_letter(a[i], b[j]), WC_MIN(row[j], previous[j + 1]) + 1);
            if (i && j && same_letter(a[i], b[j - 1]) && same_letter(a[i - 1], b[j]))
                row[j + 1] = WC_MIN(row[j + 1], earlier[j - 1] + 1);
        }
    }
    return rows[i % 3][b_length];
}

void wc_nearest_offer(wc_nearest *nearest, const char *candidate) {
    const size_t length = strlen(nearest->word);
    if (length > LONGEST_WORD)
        return;
    const size_t distance = edit_distance(candidate, nearest->word, length);
    if (distance <= (length + 1) / 2 && (!nearest->best || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}
