/* Sorts a report's cells into areas, targets and setups. */
#include <stdlib.h>
#include <string.h>

#include "arch/table.h"
#include "report.h"
#include "support/json.h"

/* Keeps the table within bounds whatever the journals hold. The last place gathers the rest. */
enum { AREA_LIMIT = 64, TARGET_LIMIT = 256, SETUP_SEARCH_LIMIT = 64 };

static size_t place_in(wc_strings *list, const char *name, size_t limit) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], name) == 0)
            return i;
    if (list->count < limit) {
        char *copy = wc_strdup(list->count + 1 < limit ? name : "(others)");
        WC_PUSH(list, copy);
    }
    return list->count - 1;
}

static const report_entry *entry_of(const report_cell *cell) {
    return cell->now ? cell->now : cell->before;
}

/* A case that was not run has no tags, so its area comes from another target or the baseline if it can. */
static void assign_areas(report *r) {
    report_cell *cells = r->cells.items;
    for (size_t first = 0, end = 0; first < r->cells.count; first = end) {
        const report_entry *best = entry_of(&cells[first]);
        for (; end < r->cells.count && strcmp(cells[first].name, cells[end].name) == 0; end++) {
            if (!best->result)
                best = entry_of(&cells[end]);
            if (!best->result && cells[end].before)
                best = cells[end].before;
        }
        char *area = wc_area_of(best->name, best->result, best->suite);
        const size_t place = place_in(&r->areas, area, AREA_LIMIT);
        free(area);
        for (size_t i = first; i < end; i++)
            cells[i].area = place;
    }
}

static size_t place_in_table(const char *target) {
    size_t place = 0;
    while (place < wc_arch_count() && strcmp(wc_arch_name(wc_arch_at(place)), target) != 0)
        place++;
    return place;
}

static int by_table_order(const void *a, const void *b) {
    const char *first = *(char *const *)a, *second = *(char *const *)b;
    const int order = (int)place_in_table(first) - (int)place_in_table(second);
    return order ? order : strverscmp(first, second);
}

static void assign_targets(report *r) {
    for (size_t i = 0; i < r->cells.count; i++)
        place_in(&r->targets, entry_of(&r->cells.items[i])->target, TARGET_LIMIT);
    if (r->targets.count > 0)
        qsort((void *)r->targets.items, WC_MIN(r->targets.count, TARGET_LIMIT - 1), sizeof(char *),
              by_table_order);
    for (size_t i = 0; i < r->cells.count; i++)
        r->cells.items[i].target = place_in(&r->targets, entry_of(&r->cells.items[i])->target, TARGET_LIMIT);
}

typedef struct setup_fact {
    const char *key, *value;
} setup_fact;

/* A case that skipped knows no device, and a generated kernel no HIP version; what is unknown fits anything.
 */
static bool fits(const json_t *setup, const setup_fact *facts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (facts[i].value &&
            strcmp(wc_json_string_or(setup, facts[i].key, facts[i].value), facts[i].value) != 0)
            return false;
    return true;
}

static size_t place_of_setup(json_t *setups, const report_entry *entry) {
    static const wc_result nothing;
    const wc_result *result = entry->result ? entry->result : &nothing;
    const json_t *header = entry->run->header;
    char seed[24];
    snprintf(seed, sizeof seed, "%lld", json_integer_value(json_object_get(header, "seed")));
    const char *ran_on = result->device ? "hardware" : NULL;
    const setup_fact facts[] = {
        {"target", entry->target},
        {"host", wc_json_string_or(header, "host", NULL)},
        {"seed", seed},
        {"tier", wc_json_string_or(header, "tier", NULL)},
        {"checks", result->emulated ? wc_json_string_or(header, "checks", NULL) : NULL},
        {"ran on", result->emulated ? "emulated" : ran_on},
        {"device", result->device},
        {"HIP", result->hip_version},
        {"compiler", result->compiler_version},
        {"runtime", result->runtime_version},
    };
    const size_t count = json_array_size(setups);
    size_t place = count > SETUP_SEARCH_LIMIT ? count - SETUP_SEARCH_LIMIT : 0;
    while (place < count && !fits(json_array_get(setups, place), facts, WC_COUNT(facts)))
        place++;
    if (place == count)
        json_array_append_new(setups, json_object());
    json_t *setup = json_array_get(setups, place);
    for (size_t i = 0; i < WC_COUNT(facts); i++)
        if (facts[i].value && !json_object_get(setup, facts[i].key))
            json_object_set_new(setup, facts[i].key, wc_json_from_text(facts[i].value));
    const char *started = wc_json_string_or(header, "started", NULL);
    if (started && strcmp(started, wc_json_string_or(setup, "started", "~")) < 0)
        json_object_set_new(setup, "started", wc_json_from_text(started));
    return place;
}

static size_t tally_place(const report *r, size_t area, size_t target) {
    return area * r->targets.count + target;
}

const report_tally *report_tally_at(const report *r, size_t area, size_t target) {
    return &r->tallies[tally_place(r, area, target)];
}

static void list_files(report *r, const char *key, const char *title) {
    json_t *seen = json_object();
    for (size_t i = 0; i < r->now.runs.count; i++) {
        const json_t *files = json_object_get(r->now.runs.items[i].header, key);
        for (size_t f = 0; f < json_array_size(files); f++) {
            const char *path = wc_json_string_or(json_array_get(files, f), "path", "?");
            if (!json_object_get(seen, path))
                WC_PUSH(&r->files, wc_format("%s: %s", title, path));
            json_object_set_new(seen, path, json_true());
        }
    }
    json_decref(seen);
}

void report_tabulate(report *r) {
    list_files(r, "suppressions", "Suppressions");
    list_files(r, "known-failures", "Known failures");
    assign_areas(r);
    assign_targets(r);
    r->tallies = wc_calloc((r->areas.count + 1) * r->targets.count, sizeof(report_tally));
    r->setups = json_array();
    for (size_t target = 0; target < r->targets.count; target++) {
        for (size_t i = 0; i < r->cells.count; i++) {
            report_cell *cell = &r->cells.items[i];
            if (!cell->now || cell->target != target)
                continue;
            cell->setup = place_of_setup(r->setups, cell->now);
            r->tallies[tally_place(r, cell->area, target)].of[report_entry_status(cell->now)]++;
            r->tallies[tally_place(r, r->areas.count, target)].of[report_entry_status(cell->now)]++;
        }
    }
}
