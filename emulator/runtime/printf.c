/* Each number takes a word, reals as doubles. The format, and each %s, is its own bytes, padded to whole
 * words. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/hostcall.h"
#include "support/memory.h"

enum { WIDTH_LIMIT = 1 << 16 };

typedef struct word_reader {
    const uint64_t *words;
    size_t left;
} word_reader;

static uint64_t next_word(word_reader *input) {
    if (!input->left)
        return 0;
    input->left--;
    return *input->words++;
}

/* The caller frees it. */
static char *next_string(word_reader *input) {
    const char *start = (const char *)input->words;
    const size_t length = strnlen(start, input->left * sizeof(uint64_t));
    const size_t words = WC_MIN(length / sizeof(uint64_t) + 1, input->left);
    input->words += words;
    input->left -= words;
    return wc_strndup(start, length);
}

typedef struct conversion {
    char flags[8];
    int width, precision; /* a negative precision is none */
    unsigned bits;
    char letter;
} conversion;

static int parse_amount(const char **format, word_reader *input) {
    long amount = 0;
    if (**format == '*') {
        ++*format;
        amount = (int32_t)next_word(input);
    } else if (**format >= '0' && **format <= '9') {
        char *end = NULL;
        amount = strtol(*format, &end, 10);
        *format = end;
    }
    return (int)WC_MAX(WC_MIN(amount, (long)WIDTH_LIMIT), -(long)WIDTH_LIMIT);
}

/* `*format` starts after the %, and ends at the conversion's letter. */
static conversion parse_conversion(const char **format, word_reader *input) {
    conversion parsed = {.precision = -1, .bits = 32};
    for (; **format && strchr("-+ #0", **format); ++*format)
        if (!strchr(parsed.flags, **format))
            parsed.flags[strlen(parsed.flags)] = **format;
    parsed.width = parse_amount(format, input);
    if (**format == '.') {
        ++*format;
        parsed.precision = parse_amount(format, input);
    }
    for (; **format && strchr("hlLjzt", **format); ++*format)
        parsed.bits = **format == 'h' ? WC_MAX(parsed.bits / 2, 8U) : 64;
    parsed.letter = **format;
    return parsed;
}

/* The host's printf sees only a conversion rebuilt here, so the kernel's format cannot mislead it. */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static bool convert(const conversion *how, word_reader *input, wc_text *output) {
    if (!how->letter || !strchr("diouxXfFeEgGaAcspn", how->letter))
        return false;
    char format[24];
    snprintf(format, sizeof format, "%%%s*.*%s%c", how->flags, strchr("diouxX", how->letter) ? "ll" : "",
             how->letter);
    if (how->letter == 's') {
        char *text = next_string(input);
        wc_text_printf(output, format, how->width, how->precision, text);
        free(text);
        return true;
    }
    const union {
        uint64_t bits;
        double real;
        void *pointer;
    } value = {next_word(input)};
    const unsigned spare_bits = 64 - how->bits;
    if (strchr("di", how->letter))
        wc_text_printf(output, format, how->width, how->precision,
                       (long long)(value.bits << spare_bits) >> spare_bits);
    else if (strchr("ouxX", how->letter))
        wc_text_printf(output, format, how->width, how->precision,
                       (unsigned long long)(value.bits << spare_bits >> spare_bits));
    else if (how->letter == 'c')
        wc_text_printf(output, format, how->width, -1, (int)(uint8_t)value.bits);
    else if (how->letter == 'p')
        wc_text_printf(output, format, how->width, -1, value.pointer);
    else if (how->letter != 'n')
        wc_text_printf(output, format, how->width, how->precision, value.real);
    return true;
}

void emu_format_message(const uint64_t *words, size_t count, wc_text *output) {
    word_reader input = {words, count};
    char *format = next_string(&input);
    for (const char *cursor = format; *cursor;) {
        const char *start = cursor++;
        if (*start == '%' && *cursor == '%') {
            start = cursor++;
        } else if (*start == '%') {
            const conversion how = parse_conversion(&cursor, &input);
            cursor += *cursor != '\0';
            if (convert(&how, &input, output))
                continue;
        }
        wc_text_append(output, start, (size_t)(cursor - start));
    }
    free(format);
}

size_t emu_print_message(const uint64_t *words, size_t count, bool to_stderr) {
    wc_text text = {0};
    emu_format_message(words, count, &text);
    FILE *stream = to_stderr ? stderr : stdout;
    const size_t written = fwrite(wc_text_string(&text), 1, text.length, stream);
    fflush(stream);
    wc_text_free(&text);
    return written;
}
