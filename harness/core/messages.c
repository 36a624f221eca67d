/* Values as text, and the stack of INFO messages. Each thread has its own. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/run.h"

typedef struct thread_messages {
    wc_text latest;
    wc_strings info, for_next_check;
    uint64_t held_passes; /* wc_quiet_passes, while the next check must be seen */
} thread_messages;

static pthread_key_t key;

static void free_messages(void *data) {
    thread_messages *messages = data;
    wc_text_free(&messages->latest);
    wc_strings_free(&messages->info);
    wc_strings_free(&messages->for_next_check);
    free(messages);
}

static void create_key(void) {
    pthread_key_create(&key, free_messages);
}

static thread_messages *mine(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    thread_messages *messages = pthread_getspecific(key);
    if (!messages) {
        messages = wc_calloc(1, sizeof *messages);
        pthread_setspecific(key, messages);
    }
    return messages;
}

/* With the fewest digits that read back as the same number, so two values that differ never look alike. */
static void describe_real(double value, bool is_float, wc_text *text) {
    char digits[32];
    for (int precision = 6; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (is_float ? strtof(digits, NULL) == (float)value : strtod(digits, NULL) == value)
            break;
    }
    const bool finite = isfinite(value);
    wc_text_printf(text, "%s%s%s", digits, finite && !strpbrk(digits, ".e") ? ".0" : "",
                   finite && is_float ? "f" : "");
}

static void describe(wc_datum datum, bool decorated, wc_text *text) {
    switch (datum.kind) {
    case WC_DATUM_SIGNED:
    case WC_DATUM_UNSIGNED: {
        const bool negative = datum.kind == WC_DATUM_SIGNED && datum.as_signed < 0;
        wc_text_printf(text, "%s%" PRIu64, negative ? "-" : "",
                       negative ? -datum.as_unsigned : datum.as_unsigned);
        if (decorated && !negative && datum.as_unsigned > UINT8_MAX)
            wc_text_printf(text, " (0x%" PRIx64 ")", datum.as_unsigned);
        break;
    }
    case WC_DATUM_BOOL: wc_text_printf(text, "%s", datum.as_unsigned ? "true" : "false"); break;
    case WC_DATUM_FLOAT:
    case WC_DATUM_DOUBLE: describe_real(datum.as_real, datum.kind == WC_DATUM_FLOAT, text); break;
    case WC_DATUM_POINTER:
    case WC_DATUM_STRING:
        if (!datum.as_pointer)
            wc_text_printf(text, "NULL");
        else if (datum.kind == WC_DATUM_POINTER)
            wc_text_printf(text, "0x%" PRIxPTR, (uintptr_t)datum.as_pointer);
        else
            wc_text_printf(text, decorated ? "\"%s\"" : "%s", datum.as_string);
        break;
    case WC_DATUM_DRAFT: wc_draft_move(datum.as_draft, text); break;
    case WC_DATUM_OPAQUE: wc_text_printf(text, "{?}"); break;
    }
}

void wc_datum_describe(wc_datum datum, wc_text *text) {
    describe(datum, true, text);
}

void wc_datum_mention(wc_datum datum, wc_text *text) {
    describe(datum, false, text);
}

/* The new message is built apart, because it may quote the old one. */
static const char *keep(wc_text message) {
    thread_messages *messages = mine();
    wc_text_free(&messages->latest);
    messages->latest = message;
    return wc_text_string(&messages->latest);
}

const char *wc_message(const char *format, ...) {
    wc_text message = {0};
    va_list arguments;
    va_start(arguments, format);
    wc_text_vprintf(&message, format, arguments);
    va_end(arguments);
    return keep(message);
}

size_t wc_info_push(const char *message) {
    wc_strings *info = &mine()->info;
    WC_PUSH(info, wc_strdup(message));
    return info->count - 1;
}

size_t wc_info_capture(size_t count, const char *const *names, const wc_datum *values) {
    wc_strings *info = &mine()->info;
    for (size_t i = 0; i < count; i++) {
        wc_text line = {0};
        wc_text_printf(&line, "%s := ", names[i]);
        wc_datum_describe(values[i], &line);
        WC_PUSH(info, wc_text_take(&line));
    }
    return info->count - count;
}

void wc_info_pop(const size_t *depth) {
    wc_strings *info = &mine()->info;
    while (info->count > *depth)
        free(info->items[--info->count]);
}

void wc_info_for_next_check(const char *message) {
    thread_messages *messages = mine();
    WC_PUSH(&messages->for_next_check, wc_strdup(message));
    if (wc_quiet_passes) {
        wc_file_passes();
        messages->held_passes = wc_quiet_passes;
        wc_quiet_passes = 0;
    }
}

void wc_info_check_ended(void) {
    thread_messages *messages = mine();
    wc_strings_free(&messages->for_next_check);
    wc_quiet_passes += messages->held_passes;
    messages->held_passes = 0;
}

void wc_info_clear(void) {
    wc_drafts_clear();
    wc_info_check_ended();
    wc_info_pop(&(size_t){0});
}

void wc_info_copy(wc_strings *info) {
    const wc_strings *const lists[] = {&mine()->info, &mine()->for_next_check};
    for (size_t list = 0; list < WC_COUNT(lists); list++)
        for (size_t i = 0; i < lists[list]->count; i++)
            WC_PUSH(info, wc_strdup(lists[list]->items[i]));
}
