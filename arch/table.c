/* The process's one table, and how names are looked up in it. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "support/embed.h"
#include "table_internal.h"

WC_EMBED_TEXT(wc_built_in_targets, WC_TARGETS_JSON);

static wc_arch_table the_table;

/* The slot that holds `name`, or the empty one where it would go. */
static size_t slot_of(const wc_table_contents *contents, const char *name) {
    size_t hash = 0;
    for (const char *c = name; *c; c++)
        hash = hash * 33 + (unsigned char)*c;
    size_t slot = hash % WC_COUNT(contents->slots);
    while (contents->slots[slot] && strcmp(contents->capabilities[contents->slots[slot] - 1].name, name) != 0)
        slot = (slot + 1) % WC_COUNT(contents->slots);
    return slot;
}

const char *wc_table_keep(wc_arch_table *table, const char *text) {
    WC_PUSH(&table->texts, wc_strdup(text));
    table->now.text_count = table->texts.count;
    return table->texts.items[table->texts.count - 1];
}

void wc_table_declare(wc_arch_table *table, wc_capability capability) {
    wc_table_contents *now = &table->now;
    capability.name = wc_table_keep(table, capability.name);
    capability.meaning = wc_table_keep(table, capability.meaning);
    uint16_t *slot = &now->slots[slot_of(now, capability.name)];
    if (!*slot)
        *slot = (uint16_t)++now->capability_count;
    now->capabilities[*slot - 1] = capability;
    now->declared_by_user[*slot - 1] = !wc_table_is_reading_built_in(table);
}

int wc_table_find_capability(const wc_arch_table *table, const char *name, wc_error *error) {
    int position = table->now.slots[slot_of(&table->now, name)] - 1;
    if (position >= 0 || !error)
        return position;
    wc_nearest nearest = {.word = name};
    for (size_t i = 0; i < table->now.capability_count; i++)
        wc_nearest_offer(&nearest, table->now.capabilities[i].name);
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

static const wc_arch *match_among(const wc_arch_table *table, size_t first, size_t end, const char *name) {
    for (size_t i = first; i < end; i++) {
        const wc_arch *row = table->rows[i];
        if (same_name(name, row->name))
            return row;
        for (size_t a = 0; a < row->aliases.count; a++)
            if (same_name(name, row->aliases.items[a]))
                return row;
    }
    return NULL;
}

static const wc_arch *match_peer(const wc_arch_table *table, const char *name) {
    return match_among(table, table->built_in.row_count, table->now.row_count, name);
}

static const char *skip_brands(const char *name) {
    static const char *const brands[] = {"amdgcn-amd-amdhsa--", "AMD ", "NVIDIA ", "Instinct ", "Radeon "};
    for (size_t i = 0; i < WC_COUNT(brands); i++)
        if (strncasecmp(name, brands[i], strlen(brands[i])) == 0)
            name += strlen(brands[i]);
    return name;
}

const wc_arch *wc_table_find_peer(const wc_arch_table *table, const char *name) {
    const wc_arch *row = match_peer(table, name);
    return row ? row : match_peer(table, skip_brands(name));
}

/* Where a user has taken a built-in row's name, its aliases follow the name. */
static const wc_arch *find_built_in(const wc_arch_table *table, const char *name) {
    const wc_arch *row = match_among(table, 0, table->built_in.row_count, skip_brands(name));
    const wc_arch *users = row ? match_peer(table, row->name) : NULL;
    return users ? users : row;
}

/* A target ID's features choose among code objects for one chip; they do not change its row. */
static bool check_features(const char *name, wc_error *error) {
    for (const char *colon = strchr(name, ':'); colon; colon = strchr(colon + 1, ':')) {
        const char *feature = colon + 1;
        size_t length = strcspn(feature, ":");
        const bool is_known =
            (length == strlen("xnack+") && strncasecmp(feature, "xnack", length - 1) == 0) ||
            (length == strlen("sramecc+") && strncasecmp(feature, "sramecc", length - 1) == 0);
        if (!is_known || !strchr("+-", feature[length - 1]))
            return wc_error_set(
                error,
                "target '%s': a feature after ':' is xnack or sramecc, and ends in + or -, as in ':xnack-'",
                name);
    }
    return true;
}

static void explain_unknown_row(const wc_arch_table *table, const char *name, wc_error *error) {
    const char *bare = skip_brands(name);
    char *word = wc_strndup(bare, strcspn(bare, ":"));
    wc_nearest nearest = {.word = word};
    wc_text message = {0};
    for (size_t i = 0; i < table->now.row_count; i++)
        wc_nearest_offer(&nearest, table->rows[i]->name);
    for (size_t i = 0; i < table->now.row_count; i++)
        for (size_t a = 0; a < table->rows[i]->aliases.count; a++)
            wc_nearest_offer(&nearest, table->rows[i]->aliases.items[a]);
    if (nearest.best)
        wc_text_printf(&message, "unknown target '%s'; did you mean '%s'? The targets are", name,
                       nearest.best);
    else
        wc_text_printf(&message, "unknown target '%s'; the targets are", name);
    for (size_t i = 0; i < table->listed.count; i++)
        wc_text_printf(&message, "%s %s", i ? "," : "", table->listed.items[i]->name);
    wc_error_set(error, "%s", wc_text_string(&message));
    wc_text_free(&message);
    free(word);
}

const wc_arch *wc_table_find_row(const wc_arch_table *table, const char *name, wc_error *error) {
    if (!check_features(name, error))
        return NULL;
    const wc_arch *row = wc_table_find_peer(table, name);
    if (!row)
        row = find_built_in(table, name);
    if (!row && error)
        explain_unknown_row(table, name, error);
    return row;
}

static void list_rows(void) {
    the_table.listed.count = 0;
    for (size_t i = 0; i < the_table.now.row_count; i++)
        if (i >= the_table.built_in.row_count || !match_peer(&the_table, the_table.rows[i]->name))
            WC_PUSH(&the_table.listed, the_table.rows[i]);
}

static void go_back_to(const wc_table_contents *earlier) {
    while (the_table.now.row_count > earlier->row_count)
        wc_arch_free(the_table.rows[--the_table.now.row_count]);
    while (the_table.texts.count > earlier->text_count)
        free(the_table.texts.items[--the_table.texts.count]);
    the_table.now = *earlier;
}

static void load_built_in(void) {
    wc_error error;
    wc_json file;
    if (!wc_json_parse(&file, "arch/targets.json", wc_built_in_targets, strlen(wc_built_in_targets),
                       &error) ||
        !wc_table_add_file(&the_table, &file))
        wc_panic("%s", error.message);
    wc_json_free(&file);
    the_table.built_in = the_table.now;
    list_rows();
}

const wc_arch_table *wc_table(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_built_in);
    return &the_table;
}

static bool add_whole_file(wc_json *file, bool parsed) {
    const wc_table_contents before = wc_table()->now;
    bool added = parsed && wc_table_add_file(&the_table, file);
    if (!added)
        go_back_to(&before);
    list_rows();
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
    go_back_to(&wc_table()->built_in);
    list_rows();
}

const wc_arch *wc_arch_find(const char *name, wc_error *error) {
    return wc_table_find_row(wc_table(), name, error);
}

size_t wc_arch_count(void) {
    return wc_table()->listed.count;
}

const wc_arch *wc_arch_at(size_t index) {
    return wc_table()->listed.items[index];
}

size_t wc_capability_count(void) {
    return wc_table()->now.capability_count;
}

const wc_capability *wc_capability_at(size_t index) {
    return &wc_table()->now.capabilities[index];
}

const wc_capability *wc_capability_find(const char *name, wc_error *error) {
    int position = wc_table_find_capability(wc_table(), name, error);
    return position < 0 ? NULL : wc_capability_at((size_t)position);
}

const wc_processor *wc_processor_at(size_t index) {
    return index < wc_table()->processors.count ? &wc_table()->processors.items[index] : NULL;
}
