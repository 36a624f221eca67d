#include "harness/spec.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/words.h"
#include "harness/listing.h"

static const char exclusion[] = "exclude:";

static void add_pattern(wc_spec *spec, wc_pattern pattern) {
    if (!spec->last_is_open)
        WC_PUSH(&spec->alternatives, (wc_alternative){0});
    spec->last_is_open = true;
    WC_PUSH(&spec->alternatives.items[spec->alternatives.count - 1], pattern);
}

/* \xNN is our own addition: with it, a spec can name any case, and only that case. */
static bool read_byte_escape(const char *at, char *byte) {
    if (at[0] != '\\' || at[1] != 'x' || !isxdigit((unsigned char)at[2]) || !isxdigit((unsigned char)at[3]))
        return false;
    *byte = (char)strtoul((const char[]){at[2], at[3], '\0'}, NULL, 16);
    return *byte != '\0';
}

/* Reads up to the end, or to one of `stops` that is not escaped. */
static const char *read_text(const char *at, const char *stops, wc_text *text, bool *exact) {
    while (*at && !strchr(stops, *at)) {
        char byte = '\0';
        if (read_byte_escape(at, &byte)) {
            *exact = true;
            at += 4;
        } else {
            at += *at == '\\';
            if (!*at)
                break;
            byte = *at++;
        }
        wc_text_append(text, &byte, 1);
    }
    return at;
}

static void add_name(wc_spec *spec, const char *name, wc_pattern pattern) {
    size_t length = strlen(name);
    if (!pattern.exact) {
        length = wc_trim(&name);
        pattern.any_start = length > 0 && name[0] == '*';
        name += pattern.any_start;
        length -= pattern.any_start;
        pattern.any_end = length > 0 && name[length - 1] == '*';
        length -= pattern.any_end;
    }
    pattern.text = wc_strndup(name, length);
    add_pattern(spec, pattern);
}

static void add_tag(wc_spec *spec, const char *tag, bool negated) {
    if (tag[0] == '.' && tag[1]) {
        add_pattern(spec, (wc_pattern){.text = wc_strdup("."), .is_tag = true, .negated = negated});
        tag++;
    }
    add_pattern(spec, (wc_pattern){.text = wc_strdup(tag), .is_tag = true, .negated = negated});
}

/* Null for a comma inside brackets or quotes. */
static const char *read_pattern(wc_spec *spec, const char *at, bool negated) {
    const bool is_tag = *at == '[', enclosed = is_tag || *at == '"';
    const char *name_stops = enclosed ? "\"," : "[,";
    wc_pattern pattern = {.negated = negated};
    wc_text text = {0};
    at = read_text(at + enclosed, is_tag ? "]," : name_stops, &text, &pattern.exact);
    if (text.length && is_tag)
        add_tag(spec, text.data, negated);
    else if (text.length)
        add_name(spec, text.data, pattern);
    wc_text_free(&text);
    if (enclosed && *at == ',')
        return NULL;
    return enclosed && *at ? at + 1 : at;
}

bool wc_spec_add_argument(wc_spec *spec, const char *argument, wc_error *error) {
    bool negated = false;
    for (const char *at = argument; *at;) {
        if (*at == ',') {
            spec->last_is_open = negated = false;
            at++;
        } else if (*at == ' ') {
            at++;
        } else if (*at == '~' || wc_starts_with(at, exclusion)) {
            negated = true;
            at += *at == '~' ? 1 : strlen(exclusion);
        } else {
            at = read_pattern(spec, at, negated);
            negated = false;
            if (!at)
                return wc_error_set(
                    error, "Invalid Filter: %s (write \\, for a comma inside brackets or quotes)", argument);
        }
    }
    return true;
}

static void add_line(wc_spec *spec, char *line) {
    const char *name = line;
    size_t length = wc_trim(&name);
    if (length == 0 || *name == '#')
        return;
    if (length > 2 && name[0] == '"' && name[length - 1] == '"') {
        name++;
        length -= 2;
    }
    line[name - line + (ptrdiff_t)length] = '\0';
    wc_pattern pattern = {0};
    wc_text text = {0};
    read_text(name, "", &text, &pattern.exact);
    spec->last_is_open = false;
    add_name(spec, wc_text_string(&text), pattern);
    wc_text_free(&text);
}

void wc_spec_add_lines(wc_spec *spec, const char *lines) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char *const copy =
        wc_strdup(lines + (wc_starts_with(lines, byte_order_mark) ? strlen(byte_order_mark) : 0));
    for (char *rest = copy; rest;)
        add_line(spec, strsep(&rest, "\r\n"));
    free(copy);
}

void wc_spec_free(wc_spec *spec) {
    for (size_t i = 0; i < spec->alternatives.count; i++) {
        wc_alternative *alternative = &spec->alternatives.items[i];
        for (size_t j = 0; j < alternative->count; j++)
            free(alternative->items[j].text);
        free(alternative->items);
    }
    free(spec->alternatives.items);
    *spec = (wc_spec){0};
}

static bool pattern_matches(const wc_pattern *pattern, const wc_case *test) {
    if (pattern->is_tag)
        return wc_has_tag(test, pattern->text);
    if (pattern->exact)
        return strcmp(test->name, pattern->text) == 0;
    const char *name = test->name;
    const size_t length = wc_trim(&name), wanted = strlen(pattern->text);
    if (wanted > length)
        return false;
    const size_t first = pattern->any_end ? 0 : length - wanted,
                 last = pattern->any_start ? length - wanted : 0;
    for (size_t start = first; start <= last; start++)
        if (strncasecmp(name + start, pattern->text, wanted) == 0)
            return true;
    return false;
}

bool wc_alternative_matches(const wc_alternative *alternative, const wc_case *test) {
    bool asked_for = false;
    for (size_t i = 0; i < alternative->count; i++) {
        const wc_pattern *pattern = &alternative->items[i];
        if (pattern_matches(pattern, test) == pattern->negated)
            return false;
        asked_for |= !pattern->negated;
    }
    return asked_for || !wc_has_tag(test, ".");
}

void wc_alternative_describe(const wc_alternative *alternative, wc_text *text) {
    for (size_t i = 0; i < alternative->count; i++) {
        const wc_pattern *pattern = &alternative->items[i];
        wc_text_printf(text, "%s%s%s%s", i ? " " : "", pattern->negated ? "~" : "",
                       pattern->is_tag ? "[" : "\"", pattern->any_start ? "*" : "");
        wc_append_printable(text, pattern->text, "");
        wc_text_printf(text, "%s%s", pattern->any_end ? "*" : "", pattern->is_tag ? "]" : "\"");
    }
}

char *wc_spec_for_name(const char *name) {
    const bool odd_start =
        strchr("-~\" *", name[0]) || wc_starts_with(name, exclusion) || wc_registry_has_twin(name);
    wc_text spec = {0};
    for (const char *at = name; *at;) {
        const size_t length = wc_printable_length(at);
        if (!length || (at == name && odd_start) || (!at[1] && strchr(" *", *at))) {
            for (size_t i = 0; i < WC_MAX(length, 1); i++)
                wc_text_printf(&spec, "\\x%02X", (unsigned char)*at++);
            continue;
        }
        if (strchr(",[]\\", *at))
            wc_text_append(&spec, "\\", 1);
        wc_text_append(&spec, at, length);
        at += length;
    }
    return wc_text_take(&spec);
}
