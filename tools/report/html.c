/* One page that needs nothing else: page.html, with the style, the results as JSON, and the script that shows
 * them. No name or message is ever written as markup. */
#include <stdlib.h>
#include <string.h>

#include "report.h"
#include "support/embed.h"
#include "support/json.h"

WC_EMBED_TEXT(report_page_html, WC_REPORT_FOLDER "/page.html");
WC_EMBED_TEXT(report_page_css, WC_REPORT_FOLDER "/page.css");
WC_EMBED_TEXT(report_page_js, WC_REPORT_FOLDER "/page.js");
WC_EMBED_TEXT(report_maps_js, WC_REPORT_FOLDER "/maps.js");

enum { EVENTS_SHOWN = 20 };

static json_t *strings_as_json(const char *const *strings, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, wc_json_from_text(strings[i]));
    return array;
}

/* Thousands of skips share a few reasons, so each is stored once: `notes` maps it to its place. */
static json_int_t place_of_note(json_t *notes, const report_cell *cell) {
    wc_text text = {0};
    report_explain(cell, &text);
    json_t *note = wc_json_from_bytes(text.data, text.length);
    const char *key = json_string_value(note);
    if (!json_object_get(notes, key))
        json_object_set_new(notes, key, json_integer((json_int_t)json_object_size(notes)));
    const json_int_t place = json_integer_value(json_object_get(notes, key));
    json_decref(note);
    wc_text_free(&text);
    return place;
}

static json_t *details_of(const wc_result *result) {
    if (!result || !(wc_result_first_failure(result) || result->failed_attempts))
        return json_null();
    wc_result shown = *result;
    shown.events.count = 0;
    shown.events.items = wc_calloc(EVENTS_SHOWN, sizeof(wc_event));
    const wc_event *deciding = report_deciding_failure(result);
    if (deciding)
        shown.events.items[shown.events.count++] = *deciding;
    for (size_t i = 0; i < result->events.count && shown.events.count < EVENTS_SHOWN; i++)
        if (result->events.items[i].type == WC_EVENT_FAILURE && &result->events.items[i] != deciding)
            shown.events.items[shown.events.count++] = result->events.items[i];
    json_t *details = wc_result_to_json(&shown);
    free(shown.events.items);
    return details;
}

/* The order of the members is the one that page.js unpacks. A status of -1 means none. */
static json_t *cell_as_json(const report_cell *cell, json_t *notes) {
    const wc_result *result = cell->now ? cell->now->result : NULL;
    return json_pack("[iiiiiIfoi]", (int)cell->target, cell->now ? (int)report_entry_status(cell->now) : -1,
                     cell->before ? (int)report_entry_status(cell->before) : -1, (int)cell->changes,
                     cell->now ? (int)cell->setup : -1, place_of_note(notes, cell),
                     result ? result->seconds : 0.0, details_of(result), (int)report_entry_cause(cell->now));
}

static json_t *cases_as_json(const report *r, json_t *notes) {
    json_t *cases = json_array(), *cells = NULL;
    for (size_t i = 0; i < r->cells.count; i++) {
        const report_cell *cell = &r->cells.items[i];
        if (i == 0 || strcmp(cell->name, cell[-1].name) != 0) {
            cells = json_array();
            json_array_append_new(cases,
                                  json_pack("[oio]", wc_json_from_text(cell->name), (int)cell->area, cells));
        }
        json_array_append_new(cells, cell_as_json(cell, notes));
    }
    return cases;
}

static json_t *report_as_json(const report *r) {
    json_t *changes = json_array(), *notes = json_object(), *note_list = json_array();
    for (int change = 0; change < CHANGE_COUNT; change++)
        json_array_append_new(changes, json_pack("{ss sI sb}", "title", report_change_title(r, change),
                                                 "count", (json_int_t)r->change_counts[change], "regression",
                                                 report_counts_against(r, change)));
    json_t *cases = cases_as_json(r, notes);
    const char *note;
    json_t *place;
    json_object_foreach(notes, note, place)
        json_array_append_new(note_list, json_string(note));
    json_decref(notes);

    wc_text verdict = {0};
    const bool clean = report_verdict(r, &verdict);
    json_t *data =
        json_pack("{ss sb so so so so sO so so}", "verdict", verdict.data, "clean", clean, "statuses",
                  strings_as_json(wc_status_names, WC_STATUS_COUNT), "changes", changes, "targets",
                  strings_as_json((const char *const *)r->targets.items, r->targets.count), "areas",
                  strings_as_json((const char *const *)r->areas.items, r->areas.count), "setups", r->setups,
                  "notes", note_list, "cases", cases);
    json_object_set_new(data, "causes", strings_as_json(report_cause_names, CAUSE_COUNT));
    json_object_set_new(data, "refusals",
                        strings_as_json((const char *const *)r->refusals.items, r->refusals.count));
    json_object_set_new(data, "files", strings_as_json((const char *const *)r->files.items, r->files.count));
    wc_text_free(&verdict);
    return data;
}

/* With no '<' in it, JSON cannot end its script element or open a comment. */
static int append_without_markup(const char *bytes, size_t length, void *out) {
    for (const char *bracket; (bracket = memchr(bytes, '<', length)) != NULL;) {
        wc_text_append(out, bytes, (size_t)(bracket - bytes));
        wc_text_printf(out, "\\u003c");
        length -= (size_t)(bracket + 1 - bytes);
        bytes = bracket + 1;
    }
    wc_text_append(out, bytes, length);
    return 0;
}

void report_as_html(const report *r, wc_text *out) {
    wc_text_printf(out, "%s<style>\n%s</style>\n<script id=\"data\" type=\"application/json\">",
                   report_page_html, report_page_css);
    json_t *data = report_as_json(r);
    json_dump_callback(data, append_without_markup, out, JSON_COMPACT | JSON_REAL_PRECISION(4));
    json_decref(data);
    wc_text_printf(out, "</script>\n<script>\n%s%s</script>\n</body>\n</html>\n", report_maps_js,
                   report_page_js);
}
