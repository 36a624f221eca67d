/* A result as JSON and back. One table for each struct drives both directions. */
#include <limits.h>
#include <stddef.h>
#include <string.h>

#include "harness/result.h"
#include "support/json.h"

typedef enum member_type { TEXT, TEXTS, LINE, COUNT, SMALL_COUNT, SECONDS, FLAG, CHOICE, OBJECT } member_type;

typedef struct member {
    const char *key;
    member_type type;
    size_t offset;
    const char *const *choices;
    size_t choice_count;
} member;

_Static_assert(sizeof(size_t) == sizeof(uint64_t) && sizeof(wc_status) == sizeof(unsigned),
               "section indices are read as COUNT, and enums as unsigned");

#define MEMBER(owner, key_text, member_type, name) \
    {.key = (key_text), .type = (member_type), .offset = offsetof(owner, name)}
#define CHOICE_MEMBER(owner, name, names) {#name, CHOICE, offsetof(owner, name), names, WC_COUNT(names)}

static const char *const event_type_names[WC_EVENT_TYPE_COUNT] = {"pass", "failure", "skip", "warning"};

static const member result_members[] = {
    MEMBER(wc_result, "name", TEXT, name),
    CHOICE_MEMBER(wc_result, status, wc_status_names),
    MEMBER(wc_result, "tags", TEXTS, tags),
    MEMBER(wc_result, "file", TEXT, file),
    MEMBER(wc_result, "line", LINE, line),
    MEMBER(wc_result, "reason", TEXT, reason),
    MEMBER(wc_result, "reproduce", TEXT, reproduce),
    MEMBER(wc_result, "passed-checks", COUNT, passed_checks),
    MEMBER(wc_result, "failed-checks", COUNT, failed_checks),
    MEMBER(wc_result, "launches", COUNT, launches),
    MEMBER(wc_result, "suppressed-findings", COUNT, suppressed_findings),
    MEMBER(wc_result, "failed-calls", COUNT, failed_calls),
    MEMBER(wc_result, "seconds", SECONDS, seconds),
    MEMBER(wc_result, "failed-attempts", SMALL_COUNT, failed_attempts),
    MEMBER(wc_result, "output", TEXT, output),
    MEMBER(wc_result, "errors", TEXT, errors),
    MEMBER(wc_result, "kernel-log", TEXT, kernel_log),
    MEMBER(wc_result, "target", TEXT, target),
    MEMBER(wc_result, "device", TEXT, device),
    MEMBER(wc_result, "hip-version", TEXT, hip_version),
    MEMBER(wc_result, "compiler-version", TEXT, compiler_version),
    MEMBER(wc_result, "runtime-version", TEXT, runtime_version),
    MEMBER(wc_result, "emulated", FLAG, emulated),
    {0},
};

static const member event_members[] = {
    CHOICE_MEMBER(wc_event, type, event_type_names),
    CHOICE_MEMBER(wc_event, kind, wc_failure_kind_names),
    MEMBER(wc_event, "file", TEXT, file),
    MEMBER(wc_event, "line", LINE, line),
    MEMBER(wc_event, "macro", TEXT, macro),
    MEMBER(wc_event, "expression", TEXT, expression),
    MEMBER(wc_event, "expansion", TEXT, expansion),
    MEMBER(wc_event, "message", TEXT, message),
    MEMBER(wc_event, "info", TEXTS, info),
    MEMBER(wc_event, "section", COUNT, section),
    MEMBER(wc_event, "attachment", OBJECT, attachment),
    {0},
};

static const member section_members[] = {
    MEMBER(wc_section_result, "name", TEXT, name),
    MEMBER(wc_section_result, "parent", COUNT, parent),
    MEMBER(wc_section_result, "file", TEXT, file),
    MEMBER(wc_section_result, "line", LINE, line),
    MEMBER(wc_section_result, "passed-checks", COUNT, passed_checks),
    MEMBER(wc_section_result, "failed-checks", COUNT, failed_checks),
    MEMBER(wc_section_result, "seconds", SECONDS, seconds),
    {0},
};

static json_t *integer_unless_zero(json_int_t number) {
    return number ? json_integer(number) : NULL;
}

static json_t *write_texts(const wc_strings *texts) {
    json_t *array = texts->count ? json_array() : NULL;
    for (size_t i = 0; i < texts->count; i++)
        json_array_append_new(array, wc_json_from_text(texts->items[i]));
    return array;
}

/* Null for a member that is empty. */
static json_t *write_member(const member *field, const void *value) {
    switch (field->type) {
    case TEXT: return *(char *const *)value ? wc_json_from_text(*(char *const *)value) : NULL;
    case TEXTS: return write_texts(value);
    case LINE: return integer_unless_zero(*(const int *)value);
    case COUNT: return integer_unless_zero((json_int_t) * (const uint64_t *)value);
    case SMALL_COUNT: return integer_unless_zero(*(const unsigned *)value);
    case SECONDS: return json_real(*(const double *)value);
    case FLAG: return *(const bool *)value ? json_true() : NULL;
    case CHOICE: return json_string(field->choices[*(const unsigned *)value]);
    case OBJECT: return json_incref(*(json_t *const *)value);
    }
    return NULL;
}

static json_t *write_members(const member *fields, const void *owner) {
    json_t *object = json_object();
    for (const member *field = fields; field->key; field++) {
        json_t *value = write_member(field, (const char *)owner + field->offset);
        if (value)
            json_object_set_new(object, field->key, value);
    }
    return object;
}

static void append_under(json_t *object, const char *key, json_t *item) {
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), item);
}

json_t *wc_result_to_json(const wc_result *result) {
    json_t *object = write_members(result_members, result);
    for (size_t i = 0; i < result->sections.count; i++)
        append_under(object, "sections", write_members(section_members, &result->sections.items[i]));
    for (size_t i = 0; i < result->events.count; i++) {
        json_t *event = write_members(event_members, &result->events.items[i]);
        if (result->events.items[i].type != WC_EVENT_FAILURE)
            json_object_del(event, "kind");
        append_under(object, "events", event);
    }
    return object;
}

static bool read_texts(const json_t *json, wc_strings *texts) {
    for (size_t i = 0; i < json_array_size(json); i++) {
        const char *text = json_string_value(json_array_get(json, i));
        if (!text)
            return false;
        WC_PUSH(texts, wc_strdup(text));
    }
    return json_is_array(json);
}

static bool read_choice(const member *field, const char *text, unsigned *value) {
    for (*value = 0; text && *value < field->choice_count; ++*value)
        if (strcmp(text, field->choices[*value]) == 0)
            return true;
    return false;
}

static bool read_member(const member *field, json_t *json, void *value) {
    const json_int_t number = json_is_integer(json) ? json_integer_value(json) : -1;
    switch (field->type) {
    case TEXT:
        if (json_is_string(json))
            *(char **)value = wc_strdup(json_string_value(json));
        return json_is_string(json);
    case TEXTS: return read_texts(json, value);
    case LINE: *(int *)value = (int)number; return number >= 0 && number <= INT_MAX;
    case COUNT: *(uint64_t *)value = (uint64_t)number; return number >= 0;
    case SMALL_COUNT: *(unsigned *)value = (unsigned)number; return number >= 0 && number <= INT_MAX;
    case SECONDS: *(double *)value = json_number_value(json); return json_is_number(json);
    case FLAG: *(bool *)value = json_is_true(json); return json_is_boolean(json);
    case CHOICE: return read_choice(field, json_string_value(json), value);
    case OBJECT: *(json_t **)value = json_incref(json); return json_is_object(json);
    }
    return false;
}

/* Unknown keys are ignored, so that the format can grow. */
static bool read_members(const member *fields, const json_t *object, const char *required, void *owner,
                         wc_error *error) {
    if (!json_object_get(object, required))
        return wc_error_set(error, "\"%s\" is missing", required);
    for (const member *field = fields; field->key; field++) {
        json_t *value = json_object_get(object, field->key);
        if (value && !read_member(field, value, (char *)owner + field->offset))
            return wc_error_set(error, "\"%s\" has a value that it cannot take", field->key);
    }
    return true;
}

static bool read_result(const json_t *json, wc_result *result, wc_error *error) {
    if (!read_members(result_members, json, "status", result, error))
        return false;
    if (!result->name)
        return wc_error_set(error, "\"name\" is missing");
    const json_t *sections = json_object_get(json, "sections"), *events = json_object_get(json, "events");
    if ((sections && !json_is_array(sections)) || (events && !json_is_array(events)))
        return wc_error_set(error, "\"sections\" and \"events\" must be arrays");
    for (size_t i = 0; i < json_array_size(sections); i++) {
        WC_PUSH(&result->sections, (wc_section_result){0});
        if (!read_members(section_members, json_array_get(sections, i), "name", &result->sections.items[i],
                          error))
            return false;
        if (result->sections.items[i].parent > i)
            return wc_error_set(error, "a section comes before its parent");
    }
    for (size_t i = 0; i < json_array_size(events); i++) {
        WC_PUSH(&result->events, (wc_event){0});
        if (!read_members(event_members, json_array_get(events, i), "type", &result->events.items[i], error))
            return false;
        if (result->events.items[i].section > result->sections.count)
            return wc_error_set(error, "an event names a section that is not there");
    }
    return true;
}

bool wc_result_from_json(const json_t *json, wc_result *result, wc_error *error) {
    *result = (wc_result){0};
    if (read_result(json, result, error))
        return true;
    wc_result_free(result);
    return false;
}

char *wc_result_to_text(const wc_result *result) {
    json_t *json = wc_result_to_json(result);
    char *text = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    return text ? text : wc_strdup("");
}

bool wc_result_from_text(const char *text, size_t length, wc_result *result) {
    json_t *json = json_loadb(text, length, 0, NULL);
    const bool read = json && wc_result_from_json(json, result, NULL);
    json_decref(json);
    return read;
}
