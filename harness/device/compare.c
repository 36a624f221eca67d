#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

enum { MOST_LISTED = 8, MOST_MAPPED_WAVES = 32, MOST_LANES = 64, MOST_BYTES_SHOWN = 32 };

typedef struct comparison {
    const char *file;
    int line;
    bool fatal;
    const char *text; /* the check, as a report shows it */
    const char *name;
    wc_element element;
    const unsigned char *actual, *expected;
    size_t count;
    const wc_buffer *buffer; /* null for host arrays */
    bool approximate;
    double absolute, relative;
} comparison;

typedef struct position {
    uint64_t block;
    unsigned wave, lane;
} position;

static double real_at(const unsigned char *element, size_t size) {
    float narrow;
    double wide;
    if (size == sizeof narrow)
        return *(float *)memcpy(&narrow, element, size);
    return *(double *)memcpy(&wide, element, sizeof wide);
}

static bool matches(const comparison *compared, size_t index) {
    const size_t size = compared->element.size;
    const unsigned char *actual = compared->actual + index * size,
                        *expected = compared->expected + index * size;
    if (memcmp(actual, expected, size) == 0)
        return true;
    if (!compared->approximate)
        return false;
    const double value = real_at(actual, size), reference = real_at(expected, size);
    if (!isfinite(value) || !isfinite(reference))
        return isnan(value) && isnan(reference);
    return fabs(value - reference) <= compared->absolute + compared->relative * fabs(reference);
}

/* Whether `element` is what an output held before any kernel ran. */
static bool is_prefill(const wc_buffer *buffer, const unsigned char *element, size_t index) {
    if (!buffer || buffer->role != WC_BUFFER_OUTPUT)
        return false;
    const size_t size = buffer->element.size;
    for (size_t i = 0; i < size; i++)
        if (element[i] != (buffer->original ? buffer->original[index * size + i] : WC_SENTINEL_BYTE))
            return false;
    return true;
}

static void describe_element(wc_text *text, wc_element element, const unsigned char *bytes) {
    if (element.size > sizeof(uint64_t)) {
        for (size_t i = 0; i < WC_MIN(element.size, (size_t)MOST_BYTES_SHOWN); i++)
            wc_text_printf(text, "%s%02x", i && i % 4 == 0 ? " " : "", bytes[i]);
        wc_text_printf(text, "%s", element.size > MOST_BYTES_SHOWN ? " ..." : "");
        return;
    }
    uint64_t bits = 0;
    memcpy(&bits, bytes, element.size);
    const unsigned unused_bits = 64 - 8 * (unsigned)element.size;
    if (element.kind == WC_ELEMENT_FLOAT)
        wc_text_printf(text, "%.*g", element.size == sizeof(float) ? 9 : 17, real_at(bytes, element.size));
    else if (element.kind == WC_ELEMENT_SIGNED)
        wc_text_printf(text, "%" PRId64, (int64_t)(bits << unused_bits) >> unused_bits);
    else if (element.kind == WC_ELEMENT_UNSIGNED && bits <= UINT16_MAX)
        wc_text_printf(text, "%" PRIu64, bits);
    else
        wc_text_printf(text, "0x%0*" PRIx64, 2 * (int)element.size, bits);
}

static bool locate(const wc_buffer *buffer, size_t index, position *place) {
    if (!buffer || buffer->placement.threads == 0)
        return false;
    const wc_placement *placement = &buffer->placement;
    if (placement->per_thread == 0 && buffer->count > placement->threads)
        return false;
    const uint64_t thread = index / WC_MAX(placement->per_thread, (size_t)1) % placement->threads;
    const unsigned in_block = (unsigned)(thread % placement->block_threads);
    *place = (position){thread / placement->block_threads, in_block / placement->wave_size,
                        in_block % placement->wave_size};
    return true;
}

static void describe_mismatch(wc_text *text, const comparison *compared, size_t index) {
    const size_t offset = index * compared->element.size;
    position place;
    wc_text_printf(text, "\n  [%zu]", index);
    if (locate(compared->buffer, index, &place))
        wc_text_printf(text, " block %" PRIu64 ", wave %u, lane %u", place.block, place.wave, place.lane);
    wc_text_printf(text, ": ");
    if (is_prefill(compared->buffer, compared->actual + offset, index))
        wc_text_printf(text, "not written");
    else
        describe_element(text, compared->element, compared->actual + offset);
    wc_text_printf(text, ", expected ");
    if (is_prefill(compared->buffer, compared->expected + offset, index))
        wc_text_printf(text, "no write");
    else
        describe_element(text, compared->element, compared->expected + offset);
}

/* The first waves that hold a mismatch, with a character for each lane: '.' right, 'X' wrong, 'U' unwritten,
 * '-' beyond the end of the block. */
typedef struct lane_map {
    struct {
        position place;
        char lanes[MOST_LANES + 1];
    } waves[MOST_MAPPED_WAVES];
    size_t count;
    size_t omitted; /* how often a run of mismatches began in some further wave */
    position last_omitted;
} lane_map;

static bool same_wave(position a, position b) {
    return a.block == b.block && a.wave == b.wave;
}

static void map_lane(lane_map *map, const wc_placement *placement, position place, char mark) {
    if (map->omitted && same_wave(map->last_omitted, place))
        return;
    size_t row = 0;
    while (row < map->count && !same_wave(map->waves[row].place, place))
        row++;
    if (row == MOST_MAPPED_WAVES) {
        map->omitted++;
        map->last_omitted = place;
        return;
    }
    if (row == map->count) {
        const unsigned lanes_left = placement->block_threads - place.wave * placement->wave_size;
        map->waves[map->count++].place = place;
        memset(map->waves[row].lanes, '-', placement->wave_size);
        memset(map->waves[row].lanes, '.', WC_MIN(lanes_left, placement->wave_size));
    }
    map->waves[row].lanes[place.lane] = mark;
}

static json_t *lane_map_to_json(const lane_map *map) {
    if (map->count == 0)
        return NULL;
    json_t *waves = json_array();
    for (size_t i = 0; i < map->count; i++)
        json_array_append_new(waves,
                              json_pack("{sI si ss}", "block", (json_int_t)map->waves[i].place.block, "wave",
                                        (int)map->waves[i].place.wave, "lanes", map->waves[i].lanes));
    return json_pack("{ss si so sI}", "type", "lane-map", "wave-size", (int)strlen(map->waves[0].lanes),
                     "waves", waves, "omitted", (json_int_t)map->omitted);
}

/* Returns how many elements differ. */
static size_t find_mismatches(const comparison *compared, wc_text *listed, size_t *unwritten, lane_map *map) {
    size_t mismatches = 0;
    for (size_t i = 0; i < compared->count; i++) {
        if (matches(compared, i))
            continue;
        if (mismatches++ < MOST_LISTED)
            describe_mismatch(listed, compared, i);
        const bool prefill = is_prefill(compared->buffer, compared->actual + i * compared->element.size, i);
        *unwritten += prefill;
        position place;
        if (locate(compared->buffer, i, &place))
            map_lane(map, &compared->buffer->placement, place, prefill ? 'U' : 'X');
    }
    return mismatches;
}

static bool compare(const comparison *compared, wc_element expected_element) {
    if (compared->count == 0)
        wc_fail_case(compared->file, compared->line, WC_FAILURE_MISUSE, "%s compares no elements",
                     compared->text);
    if (!compared->actual || !compared->expected)
        wc_fail_case(compared->file, compared->line, WC_FAILURE_MISUSE, "%s was given a null pointer",
                     compared->text);
    if (expected_element.size != compared->element.size)
        wc_fail_case(compared->file, compared->line, WC_FAILURE_MISUSE,
                     "'%s' has elements of %zu bytes, and the expected array has elements of %zu",
                     compared->name, compared->element.size, expected_element.size);

    wc_text listed = {0};
    size_t unwritten = 0;
    lane_map map = {0};
    const bool identical =
        memcmp(compared->actual, compared->expected, compared->count * compared->element.size) == 0;
    const size_t mismatches = identical ? 0 : find_mismatches(compared, &listed, &unwritten, &map);
    if (mismatches == 0)
        return wc_check_passed(compared->file, compared->line, compared->text);

    const char *message =
        wc_sprintf("%zu of the %zu elements of '%s' differ%s%s%s", mismatches, compared->count,
                   compared->name, unwritten ? wc_sprintf(" (%zu not written)", unwritten) : "",
                   wc_text_string(&listed), mismatches > MOST_LISTED ? "\n  ..." : "");
    wc_text_free(&listed);
    wc_record_failure((wc_failure){.kind = WC_FAILURE_MISMATCH,
                                   .file = compared->file,
                                   .line = compared->line,
                                   .text = compared->text,
                                   .message = message,
                                   .attachment = lane_map_to_json(&map)});
    if (compared->fatal)
        wc_leave_case();
    return false;
}

static comparison of_buffer(const char *file, int line, const char *text, bool fatal, wc_buffer *buffer,
                            const void *expected) {
    const void *actual = wc_buffer_read(buffer);
    return (comparison){.file = file,
                        .line = line,
                        .fatal = fatal,
                        .text = text,
                        .name = buffer->name,
                        .element = buffer->element,
                        .actual = actual,
                        .expected = expected,
                        .count = buffer->count,
                        .buffer = buffer};
}

bool wc_compare_buffer(const char *file, int line, const char *text, bool fatal, wc_buffer *buffer,
                       wc_element element, const void *expected) {
    const comparison compared = of_buffer(file, line, text, fatal, buffer, expected);
    return compare(&compared, element);
}

bool wc_compare_buffer_near(const char *file, int line, const char *text, bool fatal, wc_buffer *buffer,
                            wc_element element, const void *expected, double absolute, double relative) {
    comparison compared = of_buffer(file, line, text, fatal, buffer, expected);
    if (buffer->element.kind != WC_ELEMENT_FLOAT || element.kind != WC_ELEMENT_FLOAT)
        wc_fail_case(file, line, WC_FAILURE_MISUSE, "%s needs elements of float or double", text);
    if (!(absolute >= 0 && relative >= 0 && isfinite(absolute + relative)))
        wc_fail_case(file, line, WC_FAILURE_MISUSE, "%s has the tolerances %g and %g", text, absolute,
                     relative);
    compared.approximate = true;
    compared.absolute = absolute;
    compared.relative = relative;
    return compare(&compared, element);
}

bool wc_compare_array(const char *file, int line, const char *text, bool fatal, const char *name,
                      wc_element element, const void *actual, wc_element expected_element,
                      const void *expected, size_t count) {
    const comparison compared = {.file = file,
                                 .line = line,
                                 .fatal = fatal,
                                 .text = text,
                                 .name = name,
                                 .element = element,
                                 .actual = actual,
                                 .expected = expected,
                                 .count = count};
    return compare(&compared, expected_element);
}
