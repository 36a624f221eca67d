/* One reader for every JSON file that users write. Each refusal reads "FILE:LINE: cause".
 *
 *     static const wc_json_field fields[] = {
 *         {"version", WC_JSON_INTEGER, WC_JSON_REQUIRED}, {"names", WC_JSON_STRINGS, WC_JSON_OPTIONAL}, {0}};
 *     wc_json file;
 *     bool ok = wc_json_read(&file, path, error) && wc_json_check_version(&file, 1) &&
 *               wc_json_check_object(&file, file.root, fields) && use(&file);
 *     wc_json_free(&file);
 */
#ifndef SUPPORT_JSON_H
#define SUPPORT_JSON_H

#include <jansson.h>

#include "support/text.h"

enum { WC_JSON_SIZE_LIMIT = 4 << 20, WC_JSON_DEPTH_LIMIT = 32 };

typedef struct wc_json {
    json_t *root; /* an object, with no duplicate key and no NUL in any string */
    char *name;
    wc_text source;
    wc_error *error; /* where the functions below explain themselves */
} wc_json;

/* Both accept a byte-order mark and CRLF. Call wc_json_free whatever they return. */
bool wc_json_read(wc_json *file, const char *path, wc_error *error);
bool wc_json_parse(wc_json *file, const char *name, const void *bytes, size_t length, wc_error *error);
void wc_json_free(wc_json *file);

/* Blames the line of `key` in the object `where`; with a null key, the line where `where` starts. Returns
 * false. */
bool wc_json_fail(const wc_json *file, const json_t *where, const char *key, const char *format, ...)
    WC_PRINTF(4);

/* The root's "version" must lie in 1..newest. Ask this first: a newer file has keys that we do not know. */
bool wc_json_check_version(const wc_json *file, int newest);

/* A field may accept several, joined by |. */
typedef enum wc_json_kind {
    WC_JSON_STRING = 1,
    WC_JSON_INTEGER = 2,
    WC_JSON_BOOLEAN = 4,
    WC_JSON_OBJECT = 8,
    WC_JSON_ARRAY = 16,
    WC_JSON_STRINGS = 32, /* an array of strings */
    WC_JSON_OBJECTS = 64, /* an array of objects */
} wc_json_kind;

typedef enum wc_json_need { WC_JSON_OPTIONAL, WC_JSON_REQUIRED } wc_json_need;

typedef struct wc_json_field {
    const char *key;
    unsigned kinds;
    wc_json_need need;
} wc_json_field;

/* Refuses a missing key, a value of another kind, and an unknown key (with the nearest known one). `fields`
 * ends with {0}. Any object may hold a "comment", since JSON has no other place for one. */
bool wc_json_check_object(const wc_json *file, const json_t *object, const wc_json_field *fields);
/* For objects whose keys are the user's own. */
bool wc_json_check_member(const wc_json *file, const json_t *object, const char *key, unsigned kinds);

/* The string under `key`, or `fallback` if there is none. */
const char *wc_json_string_or(const json_t *object, const char *key, const char *fallback);

/* For writers: a JSON string from any bytes. What is not UTF-8, and NUL, is spelt out as \xNN. */
json_t *wc_json_from_bytes(const char *bytes, size_t length);
/* The same for a C string; null gives "". */
json_t *wc_json_from_text(const char *text);

#endif
