#include <wavecheck/lanes.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/running.h"
#include "support/json.h"
#include "support/memory.h"

enum { MAX_LANES = 64, ROW = 16 };

static const char check_text[] = "CHECK_LANES";

/* Where a value came from: "a17", "zero", or "?" if no source holds it. */
typedef struct origin {
    char text[24];
} origin;

typedef struct traced_map {
    origin expected[MAX_LANES], actual[MAX_LANES];
    int width; /* of the widest origin */
} traced_map;

static origin trace(const wc_lane_map *map, uint32_t value) {
    origin found = {"?"};
    if (value == 0)
        return (origin){"zero"};
    for (unsigned i = 0; i < map->source_count * map->lanes; i++) {
        const wc_lane_source *source = &map->sources[i / map->lanes];
        if (source->values[i % map->lanes] == value) {
            snprintf(found.text, sizeof found.text, "%.12s%u", source->name, i % map->lanes);
            break;
        }
    }
    return found;
}

static bool is_wrong(const wc_lane_map *map, unsigned lane) {
    return map->expected[lane] != map->actual[lane];
}

static void trace_all(const wc_lane_map *map, traced_map *traced) {
    traced->width = (int)strlen("(63)");
    for (unsigned lane = 0; lane < map->lanes; lane++) {
        traced->expected[lane] = trace(map, map->expected[lane]);
        traced->actual[lane] = trace(map, map->actual[lane]);
        size_t widest = WC_MAX(strlen(traced->expected[lane].text), strlen(traced->actual[lane].text));
        traced->width = WC_MAX(traced->width, (int)widest);
    }
}

static void print_row(wc_text *text, const wc_lane_map *map, const traced_map *traced, unsigned first) {
    unsigned end = WC_MIN(first + ROW, map->lanes), unmarked = first;
    wc_text_printf(text, "\nlane    ");
    for (unsigned lane = first; lane < end; lane++)
        wc_text_printf(text, " %*s", traced->width,
                       map->inactive >> lane & 1 ? wc_sprintf("(%u)", lane) : wc_sprintf("%u", lane));
    wc_text_printf(text, "\nexpected");
    for (unsigned lane = first; lane < end; lane++)
        wc_text_printf(text, " %*s", traced->width, traced->expected[lane].text);
    wc_text_printf(text, "\nactual  ");
    for (unsigned lane = first; lane < end; lane++)
        wc_text_printf(text, " %*s", traced->width, traced->actual[lane].text);
    for (unsigned lane = first; lane < end; lane++) {
        if (!is_wrong(map, lane))
            continue;
        wc_text_printf(text, "%s%*s", unmarked == first ? "\n        " : "",
                       (int)(lane + 1 - unmarked) * (traced->width + 1), "^");
        unmarked = lane + 1;
    }
}

static char *describe(const wc_lane_map *map, const traced_map *traced) {
    unsigned wrong = 0, first = 0;
    for (unsigned lane = map->lanes; lane-- > 0;) {
        wrong += is_wrong(map, lane);
        first = is_wrong(map, lane) ? lane : first;
    }
    wc_text text = {0};
    wc_text_printf(&text, "%s: %u of %u lanes differ; lane %u has 0x%08x, not 0x%08x.\n", map->name, wrong,
                   map->lanes, first, map->actual[first], map->expected[first]);
    wc_text_printf(&text, "Where each value came from (inactive lanes are in brackets):");
    for (unsigned lane = 0; lane < map->lanes; lane += ROW)
        print_row(&text, map, traced, lane);
    return wc_text_take(&text);
}

static json_t *attachment_of(const wc_lane_map *map, const traced_map *traced) {
    json_t *expected = json_array(), *actual = json_array(), *active = json_array();
    for (unsigned lane = 0; lane < map->lanes; lane++) {
        json_array_append_new(expected, wc_json_from_text(traced->expected[lane].text));
        json_array_append_new(actual, wc_json_from_text(traced->actual[lane].text));
        json_array_append_new(active, json_boolean(!(map->inactive >> lane & 1)));
    }
    return json_pack("{s:s, s:i, s:[{s:o, s:o, s:o, s:o}]}", "type", "lane-map", "lanes", (int)map->lanes,
                     "registers", "name", wc_json_from_text(map->name), "expected", expected, "actual",
                     actual, "active", active);
}

bool wc_check_lanes(const char *file, int line, const wc_lane_map *map) {
    if (map->lanes == 0 || map->lanes > MAX_LANES)
        wc_fail_case(file, line, WC_FAILURE_MISUSE, "a lane map has 1 to %d lanes, not %u", MAX_LANES,
                     map->lanes);
    if (memcmp(map->expected, map->actual, map->lanes * sizeof *map->actual) == 0) {
        wc_check_passed(file, line, check_text);
        return true;
    }
    traced_map traced;
    trace_all(map, &traced);
    char *message = describe(map, &traced);
    wc_defer(free, message);
    wc_record_failure((wc_failure){.kind = WC_FAILURE_MISMATCH,
                                   .file = file,
                                   .line = line,
                                   .text = check_text,
                                   .message = message,
                                   .attachment = attachment_of(map, &traced)});
    return false;
}
