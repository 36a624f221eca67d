/* The process's one table, and how names are looked up in it. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "support/embed.h"
#include "table_internal.h"

WC_EMBED_TEXT(wc_built_in_targets, WC_TARGETS_JSON);

typedef struct table_size {
    size_t capabilities, rows;
} table_size;

static wc_arch_table the_table;
static table_size built_in_size;

/* The slot that holds `name`, or the empty one where it would go. */
static size_t slot_of(const wc_arch_table *table, const char *name) {
    size_t hash = 0;
    for (const char *c = name; *c; c++)
        hash = hash * 33 + (unsigned char)*c;
    size_t slot = hash % WC_COUNT(table->slots);
    while (table->slots[slot] && strcmp(table->capabilities[table->slots[slot] - 1].name, name) != 0)
        slot = (slot + 1) % WC_COUNT(table->slots);
    return slot;
}

void wc_table_declare(wc_arch_table *table, wc_capability capability) {
    capability.name = wc_strdup(capability.name);
    capability.meaning = wc_strdup(capability.meaning);
    table->capabilities[table->capability_count++] = capability;
    table->slots[slot_of(table, capability.name)] = (uint16_t)table->capability_count;
}

int wc_table_find_capability(const wc_arch_table *table, const char *name, wc_error *error) {
    int position = table->slots[slot_of(table, name)] - 1;
    if (position >= 0 || !error)
        return position;
    wc_nearest nearest = {.word = name};
    for (size_t i = 0; i < table->capability_count; i++)
        wc_nearest_offer(&nearest, table->capabilities[i].name);
    if (nearest.best)
        wc_error_set(error, "unknown capability '%s'; did you mean '%s'?", name, nearest.best);
    else
        wc_error_set(error, "unknown capability '%s'; `wavecheck archs` lists them", name);
    return -1;
}

static const char *skip_punctuation(const char *name) {
    return name + strspn(name, " -_");
}

static int lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* Compares up to a target ID's first colon, ignoring case, spaces, hyphens and underscores. */
static bool same_name(const char *typed, const char *known) {
    for (;; typed++, known++) {
        typed = skip_punctuation(typed);
        known = skip_punctuation(known);
        if (!*typed || *typed == ':')
            return !*known;
        if (lower(*typed) != lower(*known))
            return false;
    }
}

static const wc_arch *match_row(const wc_arch_table *table, const char *name) {
    for (size_t i = 0; i < table->row_count; i++) {
        const wc_arch *row = table->rows[i];
        if (same_name(name, row->name))
            return row;
        for (size_t a = 0; a < row->aliases.count; a++)
            if (same_name(name, row->aliases.items[a]))
                return row;
    }
    return NULL;
}

static const char *skip_brands(const char *name) {
    static const char *const brands[] = {"amdgcn-amd-amdhsa--", "AMD ", "NVIDIA ", "Instinct ", "Radeon "};
    for (size_t i = 0; i < WC_COUNT(brands); i++)
        if (strncasecmp(name, brands[i], strlen(brands[i])) == 0)
            name += strlen(brands[i]);
    return name;
}

/* A target ID's features choose among code objects for one chip; they do not change its row. */
static bool check_features(const char *name, wc_error *error) {
    for (const char *colon = strchr(name, ':'); colon; colon = strchr(colon + 1, ':')) {
        const char *feature = colon + 1;
        size_t length = strcspn(feature, ":");
        if (length < 2 || !strchr("+-", feature[length - 1]))
            return wc_error_set(error, "target '%s': a feature after ':' ends in + or -, as in ':xnack-'",
                                name);
    }
    return true;
}

static void explain_unknown_row(const wc_arch_table *table, const char *name, wc_error *error) {
    const char *bare = skip_brands(name);
    char *word = wc_strndup(bare, strcspn(bare, ":"));
    wc_nearest nearest = {.word = word};
    wc_text message = {0};
    for (size_t i = 0; i < table->row_count; i++)
        wc_nearest_offer(&nearest, table->rows[i]->name);
    for (size_t i = 0; i < table->row_count; i++)
        for (size_t a = 0; a < table->rows[i]->aliases.count; a++)
            wc_nearest_offer(&nearest, table->rows[i]->aliases.items[a]);
    if (nearest.best)
        wc_text_printf(&message, "unknown target '%s'; did you mean '%s'? The targets are", name,
                       nearest.best);
    else
        wc_text_printf(&message, "unknown target '%s'; the targets are", name);
    for (size_t i = 0; i < table->row_count; i++)
        wc_text_printf(&message, "%s %s", i ? "," : "", table->rows[i]->name);
    wc_error_set(error, "%s", wc_text_string(&message));
    wc_text_free(&message);
    free(word);
}

const wc_arch *wc_table_find_row(const wc_arch_table *table, const char *name, wc_error *error) {
    if (!check_features(name, error))
        return NULL;
    const wc_arch *row = match_row(table, name);
    if (!row)
        row = match_row(table, skip_brands(name));
    if (!row && error)
        explain_unknown_row(table, name, error);
    return row;
}

static table_size current_size(void) {
    return (table_size){the_table.capability_count, the_table.row_count};
}

static void shrink_to(table_size size) {
    while (the_table.row_count > size.rows)
        wc_arch_free(the_table.rows[--the_table.row_count]);
    /* Undoing insertions in reverse order leaves every other name's chain of slots whole. */
    while (the_table.capability_count > size.capabilities) {
        const wc_capability *last = &the_table.capabilities[--the_table.capability_count];
        the_table.slots[slot_of(&the_table, last->name)] = 0;
        free((void *)last->name);
        free((void *)last->meaning);
    }
}

static void load_built_in(void) {
    wc_error error;
    wc_json file;
    if (!wc_json_parse(&file, "arch/targets.json", wc_built_in_targets, strlen(wc_built_in_targets),
                       &error) ||
        !wc_table_add_file(&the_table, &file))
        wc_panic("%s", error.message);
    wc_json_free(&file);
    built_in_size = current_size();
}

const wc_arch_table *wc_table(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_built_in);
    return &the_table;
}

static bool add_whole_file(wc_json *file, bool parsed) {
    wc_table();
    table_size before = current_size();
    bool added = parsed && wc_table_add_file(&the_table, file);
    if (!added)
        shrink_to(before);
    wc_json_free(file);
    return added;
}

bool wc_arch_table_load(const char *path, wc_error *error) {
    wc_json file;
    return add_whole_file(&file, wc_json_read(&file, path, error));
}

bool wc_arch_table_parse(const char *name, const void *bytes, size_t length, wc_error *error) {
    wc_json file;
    return add_whole_file(&file, wc_json_parse(&file, name, bytes, length, error));
}

void wc_arch_table_reset(void) {
    wc_table();
    shrink_to(built_in_size);
}

const wc_arch *wc_arch_find(const char *name, wc_error *error) {
    return wc_table_find_row(wc_table(), name, error);
}

size_t wc_arch_count(void) {
    return wc_table()->row_count;
}

const wc_arch *wc_arch_at(size_t index) {
    return wc_table()->rows[index];
}

size_t wc_capability_count(void) {
    return wc_table()->capability_count;
}

const wc_capability *wc_capability_at(size_t index) {
    return &wc_table()->capabilities[index];
}

const wc_capability *wc_capability_find(const char *name, wc_error *error) {
    int position = wc_table_find_capability(wc_table(), name, error);
    return position < 0 ? NULL : wc_capability_at((size_t)position);
}
