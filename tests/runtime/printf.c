/* The formatting of a kernel's printf, against the host's. */
#include <stdio.h>
#include <string.h>
#include <wavecheck/wavecheck.h>

#include "runtime/hostcall.h"

static const char *formatted(const char *format, const uint64_t *arguments, size_t count) {
    const size_t format_words = strlen(format) / 8 + 1;
    uint64_t *words = WC_NEW(uint64_t, format_words + count);
    memcpy(words, format, strlen(format) + 1);
    memcpy(words + format_words, arguments, count * sizeof *arguments);
    wc_text text = {0};
    emu_format_message(words, format_words + count, &text);
    const char *copy = wc_sprintf("%s", wc_text_string(&text));
    wc_text_free(&text);
    return copy;
}

#define FORMATTED(format, ...)                         \
    formatted(format, (const uint64_t[]){__VA_ARGS__}, \
              sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static uint64_t word_of(const void *bytes, size_t size) {
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

TEST_CASE("printf.agrees with the host") {
    /* The compiler widens an int with zeros. */
    const uint64_t minus_five = (uint32_t)-5, third = word_of(&(double){1.0 / 3}, 8);
#define INTEGERS "%d|%+6i|%-4u|%#x|%hhd|%hu|%lld|%zu|%c|100%%"
    CHECK_STR_EQ(
        FORMATTED(INTEGERS, minus_five, 7, 8, 255, 200, 65537, (uint64_t)-9, UINT64_MAX, 'q'),
        wc_sprintf(INTEGERS, -5, 7, 8U, 255U, (signed char)200, (unsigned short)65537, -9LL, SIZE_MAX, 'q'));
#define REALS "%f|%10.2e|%G|%a|%*.*f"
    CHECK_STR_EQ(FORMATTED(REALS, third, third, third, third, minus_five, 1, third),
                 wc_sprintf(REALS, 1.0 / 3, 1.0 / 3, 1.0 / 3, 1.0 / 3, -5, 1, 1.0 / 3));
    CHECK_STR_EQ(FORMATTED("%s|%5.2s|%s|%d", word_of("12345678", 8), 0, word_of("abc", 3), 0, 9),
                 "12345678|   ab||9");
}

TEST_CASE("printf.survives a bad format") {
    CHECK_STR_EQ(FORMATTED("%n%d %y %d %s %", 1, 2), "2 %y 0  %");
    CHECK_EQ(strlen(FORMATTED("%99999999999999999999d", 1)), 65536);
    CHECK_STR_EQ(FORMATTED("%s", word_of("unending", 8)), "unending");
}
