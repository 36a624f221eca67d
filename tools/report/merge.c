/* From files to one entry for each case and target. */
#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"
#include "support/json.h"

static int by_file_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool visit(const FTSENT *file, wc_journal_runs *runs, wc_error *error) {
    if (file->fts_info == FTS_NS || file->fts_info == FTS_DNR || file->fts_info == FTS_ERR)
        return wc_error_set(error, "cannot read %s: %s", file->fts_path, strerror(file->fts_errno));
    if (file->fts_info == FTS_D || file->fts_info == FTS_DP || file->fts_info == FTS_DC)
        return true;
    /* A pipe under another name is the shell's, and has a writer. One like this may never get one. */
    const bool has_suffix = wc_ends_with(file->fts_name, WC_JOURNAL_SUFFIX);
    if (has_suffix && file->fts_info == FTS_DEFAULT)
        return wc_error_set(error, "%s is named like a journal, and is not a regular file", file->fts_path);
    const bool wanted = has_suffix || file->fts_level == FTS_ROOTLEVEL;
    return !wanted || wc_journal_read(file->fts_path, runs, error);
}

static bool load_path(const char *path, wc_journal_runs *runs, wc_error *error) {
    char *const roots[] = {(char *)path, NULL};
    FTS *tree = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_file_name);
    if (!tree)
        return wc_error_set(error, "cannot read '%s': %s", path, strerror(errno));
    const size_t earlier = runs->count;
    bool loaded = true;
    for (const FTSENT *file = fts_read(tree); file && loaded; file = fts_read(tree))
        loaded = visit(file, runs, error);
    fts_close(tree);
    if (loaded && runs->count == earlier)
        return wc_error_set(error, "there is no journal (*" WC_JOURNAL_SUFFIX ") in %s", path);
    return loaded;
}

bool report_merge_load(report_merge *merge, const char *const *paths, size_t count, wc_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!load_path(paths[i], &merge->runs, error))
            return false;
    report_merge_runs(merge);
    return true;
}

/* A run without --arch has the target of the device that its cases found, if they asked. */
static const char *own_target_of(const wc_journal_run *run) {
    const char *target = wc_json_string_or(run->header, "target", NULL);
    for (size_t i = 0; !target && i < run->results.count; i++)
        target = run->results.items[i].target;
    return target;
}

static bool have_same(const wc_journal_run *a, const wc_journal_run *b, const char *key) {
    return wc_headers_agree(a->header, b->header, key);
}

static bool are_shards_of_one_run(const wc_journal_run *a, const wc_journal_run *b) {
    return json_object_get(a->header, "selected") && have_same(a, b, "suite") && have_same(a, b, "target") &&
           have_same(a, b, "selected");
}

/* A shard whose cases never asked, or that died first, has the target that the other shards found. */
static const char *target_of(const wc_journal_runs *runs, const wc_journal_run *run) {
    const char *target = own_target_of(run);
    const bool is_shard = json_object_get(run->header, "selected") != NULL;
    for (size_t i = 0; is_shard && !target && i < runs->count; i++)
        if (are_shards_of_one_run(run, &runs->items[i]))
            target = own_target_of(&runs->items[i]);
    return target ? target : "host";
}

static void add_names(report_merge *merge, report_entry entry, const json_t *names) {
    for (size_t i = 0; i < json_array_size(names); i++) {
        entry.name = json_string_value(json_array_get(names, i));
        WC_PUSH(&merge->entries, entry);
    }
}

static void add_run(report_merge *merge, const wc_journal_run *run, const wc_journal_run *previous) {
    report_entry entry = {.target = target_of(&merge->runs, run),
                          .suite = wc_json_string_or(run->header, "suite", ""),
                          .run = run};
    add_names(merge, entry, json_object_get(run->header, "cases"));
    entry.in_absent_shard = true;
    /* Shards of one run all carry the same selection, which need be added only once for each target. */
    if (!previous || !are_shards_of_one_run(run, previous) ||
        strcmp(target_of(&merge->runs, previous), entry.target) != 0)
        add_names(merge, entry, json_object_get(run->header, "selected"));
    entry.in_absent_shard = false;
    entry.result_count = 1;
    for (size_t i = 0; i < run->results.count; i++) {
        entry.result = &run->results.items[i];
        entry.name = entry.result->name;
        WC_PUSH(&merge->entries, entry);
    }
}

wc_status report_entry_status(const report_entry *entry) {
    return entry->result ? entry->result->status : WC_STATUS_NOT_RUN;
}

int report_entry_order(const report_entry *a, const report_entry *b) {
    const int order = strverscmp(a->name, b->name);
    return order ? order : strcmp(a->target, b->target);
}

/* Of a case's entries, the one with the lowest rank speaks for it. */
static int rank(const report_entry *entry) {
    static const int worst_first[WC_STATUS_COUNT] = {[WC_STATUS_FAILED] = 0,
                                                     [WC_STATUS_NOT_RUN] = 1,
                                                     [WC_STATUS_KNOWN_FAILURE] = 2,
                                                     [WC_STATUS_SKIPPED] = 3,
                                                     [WC_STATUS_PASSED] = 4};
    return entry->result ? worst_first[entry->result->status] : WC_STATUS_COUNT + entry->in_absent_shard;
}

static int by_case_then_rank(const void *a, const void *b) {
    const int order = report_entry_order(a, b);
    return order ? order : rank(a) - rank(b);
}

static void sort_entries(report_merge *merge) {
    if (merge->entries.count > 0)
        qsort(merge->entries.items, merge->entries.count, sizeof(report_entry), by_case_then_rank);
}

/* Two suites may each have a case of one name. Those become "SUITE/NAME". Returns whether any did. */
static bool qualify_shared_names(report_merge *merge) {
    report_entry *entries = merge->entries.items;
    for (size_t first = 0, end = 0; first < merge->entries.count; first = end) {
        bool shared = false;
        for (; end < merge->entries.count && report_entry_order(&entries[first], &entries[end]) == 0; end++)
            shared |= strcmp(entries[first].suite, entries[end].suite) != 0;
        for (size_t i = first; shared && i < end; i++) {
            char *name = wc_format("%s/%s", entries[i].suite, entries[i].name);
            WC_PUSH(&merge->made_names, name);
            entries[i].name = name;
        }
    }
    return merge->made_names.count > 0;
}

static bool are_in_one_folder(const char *path, const char *other) {
    const size_t length = (size_t)(basename(path) - path);
    return length == (size_t)(basename(other) - other) && strncmp(path, other, length) == 0;
}

static json_int_t start_of(const wc_journal_run *run) {
    return json_integer_value(json_object_get(run->header, "started-ns"));
}

/* In a folder a run replaces its own last result, even if that was part of another selection. */
static bool replaces(const report_entry *later, const report_entry *entry) {
    const wc_journal_run *a = later->run, *b = entry->run;
    return !later->in_absent_shard && start_of(b) > 0 && start_of(a) > start_of(b) &&
           have_same(a, b, "program") && have_same(a, b, "built-ns") && have_same(a, b, "host") &&
           are_in_one_folder(a->path, b->path) && !wc_differing_setting(a->header, b->header) &&
           (have_same(a, b, "seed") || !entry->result || entry->result->status != WC_STATUS_FAILED);
}

/* One entry for a case, from all that it has, which are in the order of their ranks. */
static report_entry merge_case(const report_entry *entries, size_t count) {
    const report_entry *latest = entries;
    for (size_t i = 1; i < count; i++)
        if (!entries[i].in_absent_shard && start_of(entries[i].run) > start_of(latest->run))
            latest = &entries[i];
    report_entry merged = {0};
    for (size_t i = 0; i < count; i++) {
        if (replaces(latest, &entries[i]))
            continue;
        if (merged.name)
            merged.result_count += entries[i].result_count;
        else
            merged = entries[i];
    }
    return merged;
}

void report_merge_runs(report_merge *merge) {
    for (size_t i = 0; i < merge->runs.count; i++)
        add_run(merge, &merge->runs.items[i], i ? &merge->runs.items[i - 1] : NULL);
    sort_entries(merge);
    if (qualify_shared_names(merge))
        sort_entries(merge);

    report_entry *entries = merge->entries.items;
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < merge->entries.count; first = end) {
        while (end < merge->entries.count && report_entry_order(&entries[first], &entries[end]) == 0)
            end++;
        entries[kept++] = merge_case(&entries[first], end - first);
    }
    merge->entries.count = kept;
}

void report_merge_free(report_merge *merge) {
    wc_journal_runs_free(&merge->runs);
    free(merge->entries.items);
    wc_strings_free(&merge->made_names);
}
