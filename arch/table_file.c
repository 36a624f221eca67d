/* Reads the file format of docs/targets.md into a table. */
#include <stdlib.h>
#include <string.h>

#include "table_internal.h"

enum { FORMAT_VERSION = 1 };

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Users' files start at the second: the emulator, which reads "processors", has only the built-in table. */
static const wc_json_field file_fields[] = {{"processors", WC_JSON_OBJECT, WC_JSON_REQUIRED},
                                            {"version", WC_JSON_INTEGER, WC_JSON_REQUIRED},
                                            {"capabilities", WC_JSON_OBJECT, WC_JSON_OPTIONAL},
                                            {"targets", WC_JSON_OBJECT, WC_JSON_OPTIONAL},
                                            {0}};

static const wc_json_field processor_fields[] = {
    {"machine", WC_JSON_STRING, WC_JSON_REQUIRED}, {"generic", WC_JSON_STRING, WC_JSON_OPTIONAL}, {0}};

static const wc_json_field capability_fields[] = {
    {"meaning", WC_JSON_STRING, WC_JSON_REQUIRED}, {"range", WC_JSON_ARRAY, WC_JSON_OPTIONAL}, {0}};

static const wc_json_field row_fields[] = {
    {"description", WC_JSON_STRING, WC_JSON_OPTIONAL},  {"aliases", WC_JSON_STRINGS, WC_JSON_OPTIONAL},
    {"base", WC_JSON_STRING, WC_JSON_OPTIONAL},         {"processor", WC_JSON_STRING, WC_JSON_OPTIONAL},
    {"capabilities", WC_JSON_OBJECT, WC_JSON_OPTIONAL}, {0}};

/* Names end up in test names, labels, file names and compiler options, so their punctuation is limited. */
static bool is_name(const char *text, const char *punctuation, bool allow_non_ascii) {
    if (!*text || strlen(text) > NAME_LIMIT || strchr(punctuation, *text))
        return false;
    for (const char *c = text; *c; c++)
        if (!strchr(WORD_CHARACTERS, *c) && !strchr(punctuation, *c) &&
            !(allow_non_ascii && (unsigned char)*c >= 0x80))
            return false;
    return true;
}

static bool read_range(const wc_json *file, const json_t *range, wc_capability *capability) {
    const json_t *least = json_array_get(range, 0), *most = json_array_get(range, 1);
    capability->is_number = true;
    capability->least = json_integer_value(least);
    capability->most = json_integer_value(most);
    if (json_array_size(range) != 2 || !json_is_integer(least) || !json_is_integer(most) ||
        capability->least > capability->most)
        return wc_json_fail(file, range, NULL, "\"range\" must be two whole numbers, [least, most]");
    return true;
}

/* Two files that each stand alone may both declare one name, and a later release may come to declare it too.
 * The rows that have the capability keep it. */
static bool redeclare(wc_arch_table *table, const wc_json *file, const json_t *all, int position,
                      wc_capability capability) {
    const wc_capability *earlier = &table->now.capabilities[position];
    if (earlier->is_number == capability.is_number) {
        capability.least = WC_MIN(capability.least, earlier->least);
        capability.most = WC_MAX(capability.most, earlier->most);
    } else if (table->now.declared_by_user[position]) {
        return wc_json_fail(file, all, capability.name, "%s is already declared, as a %s", capability.name,
                            earlier->is_number ? "number" : "flag");
    }
    wc_table_declare(table, capability);
    return true;
}

static bool add_capability(wc_arch_table *table, const wc_json *file, const json_t *all, const char *name) {
    const json_t *entry = json_object_get(all, name);
    if (!is_name(name, "", false))
        return wc_json_fail(file, all, name, "a capability's name is 1 to %d letters, digits and _, not '%s'",
                            NAME_LIMIT, name);
    if (!wc_json_check_member(file, all, name, WC_JSON_OBJECT) ||
        !wc_json_check_object(file, entry, capability_fields))
        return false;
    wc_capability capability = {.name = name, .meaning = wc_json_string_or(entry, "meaning", ""), .most = 1};
    const json_t *range = json_object_get(entry, "range");
    if (range && !read_range(file, range, &capability))
        return false;

    const int position = wc_table_find_capability(table, name, NULL);
    if (position >= 0)
        return redeclare(table, file, all, position, capability);
    const size_t limit = wc_table_is_reading_built_in(table) ? BUILT_IN_ROOM : CAPABILITY_LIMIT;
    if (table->now.capability_count - table->built_in.capability_count == limit)
        return wc_json_fail(file, all, name, "more than %zu capabilities", limit);
    wc_table_declare(table, capability);
    return true;
}

static bool set_capability(const wc_arch_table *table, const wc_json *file, wc_arch *row, const json_t *all,
                           const char *name) {
    wc_error cause;
    int position = wc_table_find_capability(table, name, &cause);
    if (position < 0)
        return wc_json_fail(file, all, name, "%s", cause.message);
    const json_t *value = json_object_get(all, name);
    if (json_is_false(value)) {
        row->present[position] = false;
        return true;
    }
    bool is_number = table->now.capabilities[position].is_number;
    if (!wc_json_check_member(file, all, name, is_number ? WC_JSON_INTEGER : WC_JSON_BOOLEAN))
        return false;
    return wc_row_set(table, row, position, is_number ? json_integer_value(value) : 1, &cause) ||
           wc_json_fail(file, all, name, "%s", cause.message);
}

static bool add_aliases(const wc_arch_table *table, const wc_json *file, wc_arch *row,
                        const json_t *aliases) {
    if (json_array_size(aliases) > ALIAS_LIMIT)
        return wc_json_fail(file, aliases, NULL, "more than %d aliases", ALIAS_LIMIT);
    for (size_t i = 0; i < json_array_size(aliases); i++) {
        const json_t *element = json_array_get(aliases, i);
        const char *alias = json_string_value(element);
        if (!is_name(alias, " .+-()", true))
            return wc_json_fail(file, element, NULL,
                                "an alias is 1 to %d letters, digits, spaces and _.+-(), not '%s'",
                                NAME_LIMIT, alias);
        const wc_arch *owner = wc_table_find_peer(table, alias);
        if (owner && owner != row)
            return wc_json_fail(file, element, NULL, "'%s' already names %s", alias, owner->name);
        WC_PUSH(&row->aliases, wc_strdup(alias));
    }
    return true;
}

/* A copy of the entry's base, or an empty row. */
static wc_arch *start_row(const wc_arch_table *table, const wc_json *file, const json_t *all,
                          const char *name) {
    const json_t *entry = json_object_get(all, name);
    const char *base_name = wc_json_string_or(entry, "base", NULL);
    if (!base_name)
        return wc_arch_create(name);
    wc_error cause;
    const wc_arch *base = wc_table_find_row(table, base_name, &cause);
    if (!base)
        wc_json_fail(file, entry, "base", "%s", cause.message);
    return base ? wc_arch_copy(base) : NULL;
}

static void replace(char **field, const char *text) {
    char *copy = wc_strdup(text);
    free(*field);
    *field = copy;
}

static bool check_row(const wc_arch_table *table, const wc_json *file, const json_t *all, const char *name) {
    if (!is_name(name, ".+-", true))
        return wc_json_fail(file, all, name, "a target's name is 1 to %d letters, digits and _.+-, not '%s'",
                            NAME_LIMIT, name);
    const wc_arch *owner = wc_table_find_peer(table, name);
    if (owner)
        return wc_json_fail(file, all, name,
                            "'%s' already names %s; to change that row, use a new name and \"base\": \"%s\"",
                            name, owner->name, owner->name);
    const json_t *entry = json_object_get(all, name);
    if (!wc_json_check_member(file, all, name, WC_JSON_OBJECT) ||
        !wc_json_check_object(file, entry, row_fields))
        return false;
    const char *processor = wc_json_string_or(entry, "processor", NULL);
    if (processor && !is_name(processor, "-", false))
        return wc_json_fail(file, entry, "processor", "'%s' is not a compiler's name for a chip", processor);
    return true;
}

static bool add_row(wc_arch_table *table, const wc_json *file, const json_t *all, const char *name) {
    wc_arch *row = check_row(table, file, all, name) ? start_row(table, file, all, name) : NULL;
    if (!row)
        return false;
    table->rows[table->now.row_count++] = row;
    if (wc_table_is_reading_built_in(table))
        row->built_in = row;
    const json_t *entry = json_object_get(all, name);
    replace(&row->name, name);
    replace(&row->processor, wc_json_string_or(entry, "processor", row->processor));
    replace(&row->description, wc_json_string_or(entry, "description", ""));

    json_t *capabilities = json_object_get(entry, "capabilities");
    const char *capability;
    json_t *value;
    json_object_foreach(capabilities, capability, value)
        if (!set_capability(table, file, row, capabilities, capability))
            return false;
    return add_aliases(table, file, row, json_object_get(entry, "aliases"));
}

/* JSON's keys have no order, so a base may stand after a row that derives from it. `progress` holds false for
 * the rows that are waiting for their base, and true for those that are done. */
static bool add_row_after_its_base(wc_arch_table *table, const wc_json *file, const json_t *all,
                                   const char *name, json_t *progress) {
    const json_t *state = json_object_get(progress, name);
    if (state)
        return json_is_true(state) || wc_json_fail(file, all, name, "'%s' derives from itself", name);
    json_object_set_new(progress, name, json_false());
    const char *base = wc_json_string_or(json_object_get(all, name), "base", NULL);
    const bool edits_built_in = base && strcmp(base, name) == 0 && wc_table_find_row(table, base, NULL);
    if (base && json_object_get(all, base) && !edits_built_in &&
        !add_row_after_its_base(table, file, all, base, progress))
        return false;
    json_object_set_new(progress, name, json_true());
    return add_row(table, file, all, name);
}

static bool add_rows(wc_arch_table *table, const wc_json *file, json_t *all) {
    const size_t limit = wc_table_is_reading_built_in(table) ? BUILT_IN_ROOM : ROW_LIMIT;
    if (table->now.row_count - table->built_in.row_count + json_object_size(all) > limit)
        return wc_json_fail(file, all, NULL, "more than %zu targets", limit);
    json_t *progress = json_object(), *entry;
    const char *name;
    bool added = true;
    json_object_foreach(all, name, entry)
        added = added && add_row_after_its_base(table, file, all, name, progress);
    json_decref(progress);
    return added;
}

static bool add_capabilities(wc_arch_table *table, const wc_json *file, json_t *all) {
    const char *name;
    json_t *entry;
    json_object_foreach(all, name, entry)
        if (!add_capability(table, file, all, name))
            return false;
    return true;
}

static bool add_processors(wc_arch_table *table, const wc_json *file, json_t *all) {
    const char *name;
    json_t *entry;
    json_object_foreach(all, name, entry) {
        if (!wc_json_check_object(file, entry, processor_fields))
            return false;
        uint64_t machine;
        if (!wc_parse_unsigned(wc_json_string_or(entry, "machine", ""), UINT8_MAX, &machine))
            return wc_json_fail(file, entry, "machine", "\"machine\" must be a byte, such as \"0x4c\"");
        const char *generic = wc_json_string_or(entry, "generic", NULL);
        const wc_processor processor = {wc_table_keep(table, name), (unsigned)machine,
                                        generic ? wc_table_keep(table, generic) : NULL};
        WC_PUSH(&table->processors, processor);
    }
    return true;
}

bool wc_table_add_file(wc_arch_table *table, const wc_json *file) {
    return wc_json_check_version(file, FORMAT_VERSION) &&
           wc_json_check_object(file, file->root, file_fields + !wc_table_is_reading_built_in(table)) &&
           add_processors(table, file, json_object_get(file->root, "processors")) &&
           add_capabilities(table, file, json_object_get(file->root, "capabilities")) &&
           add_rows(table, file, json_object_get(file->root, "targets"));
}
