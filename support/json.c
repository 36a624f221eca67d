#include "support/json.h"

#include <stdlib.h>
#include <string.h>

#include "support/file.h"
#include "support/memory.h"

/* Jansson keeps no positions, but it keeps keys in order. So the Nth key or value of the tree is the Nth
 * token of the source, and a scanner that only counts tokens can find its line. */
typedef struct scanner {
    const char *at, *end;
    int line, depth;
} scanner;

static scanner scan(const wc_text *source) {
    const char *start = wc_text_string(source);
    return (scanner){.at = start, .end = start + source->length, .line = 1};
}

static bool is_separator(char c) {
    return c == ',' || c == ':' || c == '}' || c == ']' || c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* Steps over the next key, scalar or opening bracket. */
static bool next_token(scanner *s) {
    for (; s->at < s->end && is_separator(*s->at); s->at++) {
        s->line += *s->at == '\n';
        s->depth -= *s->at == '}' || *s->at == ']';
    }
    if (s->at == s->end)
        return false;
    char first = *s->at++;
    if (first == '{' || first == '[') {
        s->depth++;
    } else if (first == '"') {
        while (s->at < s->end && *s->at != '"')
            s->at += *s->at == '\\' && s->at + 1 < s->end ? 2 : 1;
        s->at += s->at < s->end;
    } else {
        while (s->at < s->end && !is_separator(*s->at))
            s->at++;
    }
    return true;
}

/* Counts the tokens up to and including the one sought. */
static bool count_tokens(json_t *value, const json_t *where, const char *key, size_t *count) {
    ++*count;
    if (value == where && !(key && json_object_get(where, key)))
        return true;
    const char *name;
    json_t *member;
    json_object_foreach(value, name, member) {
        ++*count;
        if ((value == where && key && strcmp(name, key) == 0) || count_tokens(member, where, key, count))
            return true;
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        if (count_tokens(json_array_get(value, i), where, key, count))
            return true;
    return false;
}

bool wc_json_fail(const wc_json *file, const json_t *where, const char *key, const char *format, ...) {
    size_t count = 0;
    if (!count_tokens(file->root, where, key, &count))
        count = 1;
    scanner s = scan(&file->source);
    while (count > 0 && next_token(&s))
        count--;

    wc_text cause = {0};
    va_list arguments;
    va_start(arguments, format);
    wc_text_vprintf(&cause, format, arguments);
    va_end(arguments);
    wc_error_set(file->error, "%s:%d: %s", file->name, s.line, wc_text_string(&cause));
    wc_text_free(&cause);
    return false;
}

static bool check_depth(const wc_json *file) {
    for (scanner s = scan(&file->source); next_token(&s);)
        if (s.depth > WC_JSON_DEPTH_LIMIT)
            return wc_error_set(file->error, "%s:%d: nested more than %d deep", file->name, s.line,
                                WC_JSON_DEPTH_LIMIT);
    return true;
}

/* Jansson's words, except for the habits that people bring from other formats. */
static const char *explain(const json_error_t *syntax) {
    if (json_error_code(syntax) == json_error_null_character)
        return "a string holds \\u0000";
    if (wc_ends_with(syntax->text, "near '/'") || wc_ends_with(syntax->text, "near '#'"))
        return "JSON has no comments; use a \"comment\" key";
    if (strcmp(syntax->text, "string or '}' expected near '}'") == 0 ||
        strcmp(syntax->text, "unexpected token near ']'") == 0)
        return "JSON allows no comma before a closing bracket";
    return syntax->text;
}

static bool parse_source(wc_json *file) {
    char *source = file->source.data;
    if (file->source.length == 0)
        return wc_error_set(file->error, "%s:1: the file is empty", file->name);
    if (wc_starts_with(source, "\xff\xfe") || wc_starts_with(source, "\xfe\xff"))
        return wc_error_set(file->error, "%s:1: the file is UTF-16; save it as UTF-8", file->name);
    if (wc_starts_with(source, "\xef\xbb\xbf"))
        memset(source, ' ', 3);
    if (!check_depth(file))
        return false;

    json_error_t syntax;
    file->root = json_loadb(source, file->source.length, JSON_REJECT_DUPLICATES, &syntax);
    if (!file->root)
        return wc_error_set(file->error, "%s:%d: %s", file->name, syntax.line, explain(&syntax));
    return json_is_object(file->root) || wc_json_fail(file, file->root, NULL, "expected an object: {...}");
}

bool wc_json_read(wc_json *file, const char *path, wc_error *error) {
    *file = (wc_json){.name = wc_strdup(path), .error = error};
    return wc_file_read(path, WC_JSON_SIZE_LIMIT, &file->source, error) && parse_source(file);
}

bool wc_json_parse(wc_json *file, const char *name, const void *bytes, size_t length, wc_error *error) {
    *file = (wc_json){.name = wc_strdup(name), .error = error};
    if (length > WC_JSON_SIZE_LIMIT)
        return wc_error_set(error, "%s: larger than %d bytes", name, WC_JSON_SIZE_LIMIT);
    wc_text_append(&file->source, bytes, length);
    return parse_source(file);
}

void wc_json_free(wc_json *file) {
    json_decref(file->root);
    free(file->name);
    wc_text_free(&file->source);
    *file = (wc_json){0};
}

bool wc_json_check_version(const wc_json *file, int newest) {
    const json_t *version = json_object_get(file->root, "version");
    if (!version)
        return wc_json_fail(file, file->root, NULL, "\"version\" is missing; add \"version\": %d", newest);
    if (!wc_json_check_member(file, file->root, "version", WC_JSON_INTEGER))
        return false;
    json_int_t number = json_integer_value(version);
    if (number < 1 || number > newest)
        return wc_json_fail(file, file->root, "version",
                            "version %lld is not supported; the newest that this wavecheck reads is %d",
                            number, newest);
    return true;
}

static unsigned kinds_of(const json_t *value) {
    if (!json_is_array(value))
        return (json_is_string(value) ? WC_JSON_STRING : 0) | (json_is_integer(value) ? WC_JSON_INTEGER : 0) |
               (json_is_boolean(value) ? WC_JSON_BOOLEAN : 0) | (json_is_object(value) ? WC_JSON_OBJECT : 0);
    bool strings = true, objects = true;
    for (size_t i = 0; i < json_array_size(value); i++) {
        strings &= json_is_string(json_array_get(value, i));
        objects &= json_is_object(json_array_get(value, i));
    }
    return WC_JSON_ARRAY | (strings ? WC_JSON_STRINGS : 0) | (objects ? WC_JSON_OBJECTS : 0);
}

bool wc_json_check_member(const wc_json *file, const json_t *object, const char *key, unsigned kinds) {
    static const char *const names[] = {"a string", "a whole number",      "true or false",      "an object",
                                        "an array", "an array of strings", "an array of objects"};
    if (kinds_of(json_object_get(object, key)) & kinds)
        return true;
    wc_text wanted = {0};
    for (size_t bit = 0; bit < WC_COUNT(names); bit++)
        if (kinds >> bit & 1)
            wc_text_printf(&wanted, "%s%s", wanted.length ? " or " : "", names[bit]);
    wc_json_fail(file, object, key, "\"%s\" must be %s", key, wc_text_string(&wanted));
    wc_text_free(&wanted);
    return false;
}

static bool check_key(const wc_json *file, const json_t *object, const char *key,
                      const wc_json_field *fields) {
    for (const wc_json_field *field = fields; field->key; field++)
        if (strcmp(field->key, key) == 0)
            return wc_json_check_member(file, object, key, field->kinds);
    if (strcmp(key, "comment") == 0)
        return true;

    wc_nearest nearest = {.word = key};
    wc_text known = {0};
    for (const wc_json_field *field = fields; field->key; field++) {
        wc_nearest_offer(&nearest, field->key);
        wc_text_printf(&known, "%s\"%s\"", known.length ? ", " : "", field->key);
    }
    if (nearest.best)
        wc_json_fail(file, object, key, "unknown key \"%s\"; did you mean \"%s\"?", key, nearest.best);
    else
        wc_json_fail(file, object, key, "unknown key \"%s\"; the keys here are %s", key,
                     wc_text_string(&known));
    wc_text_free(&known);
    return false;
}

bool wc_json_check_object(const wc_json *file, const json_t *object, const wc_json_field *fields) {
    if (!json_is_object(object))
        return wc_json_fail(file, object, NULL, "expected an object: {...}");
    const char *key;
    json_t *member;
    json_object_foreach((json_t *)object, key, member)
        if (!check_key(file, object, key, fields))
            return false;
    for (const wc_json_field *field = fields; field->key; field++)
        if (field->need == WC_JSON_REQUIRED && !json_object_get(object, field->key))
            return wc_json_fail(file, object, NULL, "\"%s\" is missing", field->key);
    return true;
}

const char *wc_json_string_or(const json_t *object, const char *key, const char *fallback) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : fallback;
}

/* The length of the well-formed UTF-8 character at `bytes`; 0 if there is none, or it is NUL. */
static size_t character_length(const unsigned char *bytes, size_t available) {
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (bytes[0] < 0x80)
        return bytes[0] != 0;
    size_t length = (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24));
    if (length < 2 || length > 4 || length > available)
        return 0;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

json_t *wc_json_from_bytes(const char *bytes, size_t length) {
    wc_text text = {0};
    for (size_t i = 0; i < length;) {
        size_t step = character_length((const unsigned char *)bytes + i, length - i);
        if (step)
            wc_text_append(&text, bytes + i, step);
        else
            wc_text_printf(&text, "\\x%02X", (unsigned char)bytes[i]);
        i += step ? step : 1;
    }
    json_t *string = json_stringn_nocheck(wc_text_string(&text), text.length);
    wc_text_free(&text);
    return string;
}

json_t *wc_json_from_text(const char *text) {
    return wc_json_from_bytes(text, text ? strlen(text) : 0);
}
