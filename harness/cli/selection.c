#include "cli/selection.h"

#include <stdlib.h>
#include <string.h>

#include "harness/options.h"
#include "harness/spec.h"
#include "support/file.h"
#include "support/random.h"

/* A suggestion takes a look at every case. */
enum { INPUT_FILE_LIMIT = 16 << 20, MOST_SUGGESTIONS = 10 };

static bool read_input_file(wc_spec *spec, const char *path, wc_error *error) {
    wc_text contents = {0};
    bool ok = wc_file_read(path, INPUT_FILE_LIMIT, &contents, error);
    if (ok && strlen(wc_text_string(&contents)) != contents.length)
        ok = wc_error_set(error, "%s holds NUL bytes: save it as UTF-8", path);
    if (ok)
        wc_spec_add_lines(spec, wc_text_string(&contents));
    wc_text_free(&contents);
    return ok;
}

static wc_exit_status read_spec(wc_spec *spec, wc_error *error) {
    const wc_options *options = wc_get_options();
    for (size_t i = 0; i < options->input_files.count; i++)
        if (!read_input_file(spec, options->input_files.items[i], error))
            return WC_EXIT_ERROR;
    for (size_t i = 0; i < options->specs.count; i++)
        if (!wc_spec_add_argument(spec, options->specs.items[i], error))
            return WC_EXIT_INVALID_SPEC;
    return WC_EXIT_PASSED;
}

/* The whole name that the alternative asks for, or null. */
static const char *name_in(const wc_alternative *alternative) {
    const wc_pattern *first = &alternative->items[0];
    return first->is_tag || first->negated || first->any_start || first->any_end ? NULL : first->text;
}

static char *unmatched_message(const wc_alternative *alternative, const wc_case_list *all, bool suggests) {
    wc_text message = {0};
    wc_text_printf(&message, "No test cases matched '");
    wc_alternative_describe(alternative, &message);
    wc_text_printf(&message, "'");
    if (suggests && alternative->count == 1 && name_in(alternative)) {
        wc_nearest nearest = {.word = name_in(alternative)};
        for (size_t i = 0; i < all->count; i++)
            wc_nearest_offer(&nearest, all->items[i]->name);
        if (nearest.best)
            wc_text_printf(&message, "\n  did you mean \"%s\"?", nearest.best);
    }
    return wc_text_take(&message);
}

/* Marks the cases that match, by their places. False if there is none. */
static bool choose(const wc_alternative *alternative, const wc_case_list *all, bool *chosen) {
    wc_case_list alike = {0};
    if (name_in(alternative))
        wc_registry_find_alike(name_in(alternative), &alike);
    const wc_case_list *candidates = name_in(alternative) ? &alike : all;
    bool matched = false;
    for (size_t i = 0; i < candidates->count; i++)
        if (wc_alternative_matches(alternative, candidates->items[i]))
            matched = chosen[candidates->items[i]->place] = true;
    free((void *)alike.items);
    return matched;
}

static void filter(const wc_spec *spec, const wc_case_list *all, wc_selection *selection) {
    const wc_arguments *files = &wc_get_options()->input_files;
    if (spec->alternatives.count == 0 && files->count > 0) {
        const char *path = files->items[0];
        WC_PUSH(&selection->unmatched, wc_format("No test cases are named in %s", path));
        return;
    }
    bool *chosen = wc_calloc(wc_registry_count(), sizeof *chosen);
    wc_text filters = {0};
    for (size_t a = 0; a < spec->alternatives.count; a++) {
        const wc_alternative *alternative = &spec->alternatives.items[a];
        const bool suggests = selection->unmatched.count < MOST_SUGGESTIONS;
        if (!choose(alternative, all, chosen))
            WC_PUSH(&selection->unmatched, unmatched_message(alternative, all, suggests));
        wc_text_printf(&filters, "%s", a ? "," : "");
        wc_alternative_describe(alternative, &filters);
    }
    for (size_t i = 0; i < all->count; i++)
        if (spec->alternatives.count ? chosen[all->items[i]->place] : !wc_has_tag(all->items[i], "."))
            WC_PUSH(&selection->unsharded, all->items[i]);
    selection->filters = spec->alternatives.count ? wc_text_take(&filters) : NULL;
    free(chosen);
}

static int compare_names(const void *left, const void *right) {
    return strcmp((*(const wc_case *const *)left)->name, (*(const wc_case *const *)right)->name);
}

/* By a hash of the name, so that a subset keeps its relative order. */
static int compare_hashes(const void *left, const void *right) {
    const uint64_t a = wc_hash_string(wc_seed(), (*(const wc_case *const *)left)->name);
    const uint64_t b = wc_hash_string(wc_seed(), (*(const wc_case *const *)right)->name);
    return a == b ? compare_names(left, right) : (a > b) - (a < b);
}

/* Contiguous slices, of which the early ones take the remainder. */
static void take_shard(wc_selection *selection) {
    const wc_options *options = wc_get_options();
    const size_t index = options->shard_index, size = selection->unsharded.count / options->shard_count;
    const size_t remainder = selection->unsharded.count % options->shard_count;
    const size_t begin = index * size + WC_MIN(index, remainder), end = begin + size + (index < remainder);
    for (size_t i = begin; i < end; i++)
        WC_PUSH(&selection->cases, selection->unsharded.items[i]);
}

wc_exit_status wc_select(const wc_case_list *all, wc_selection *selection, wc_error *error) {
    wc_spec spec = {0};
    const wc_exit_status status = read_spec(&spec, error);
    if (status == WC_EXIT_PASSED) {
        filter(&spec, all, selection);
        const wc_order order = wc_get_options()->order;
        if (order != WC_ORDER_DECLARED && selection->unsharded.count > 1)
            qsort((void *)selection->unsharded.items, selection->unsharded.count, sizeof(const wc_case *),
                  order == WC_ORDER_LEXICAL ? compare_names : compare_hashes);
        take_shard(selection);
    }
    wc_spec_free(&spec);
    return status;
}

void wc_selection_free(wc_selection *selection) {
    free((void *)selection->cases.items);
    free((void *)selection->unsharded.items);
    free(selection->filters);
    wc_strings_free(&selection->unmatched);
}
