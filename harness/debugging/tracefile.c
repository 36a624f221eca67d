#include "debugging/tracefile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define OUR_TEST "TN:wavecheck"
#define RECORD_END "end_of_record"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef WC_LIST(const char *) record_lines;

/* Reads "KEY:NUMBER,REST". */
static bool read_pair(const char *line, const char *key, uint64_t *number, const char **rest) {
    if (!wc_starts_with(line, key))
        return false;
    const char *digits = line + strlen(key), *comma = digits + strspn(digits, "0123456789");
    *number = strtoull(digits, NULL, 10);
    *rest = comma + 1;
    return comma > digits && *comma == ',';
}

static bool is_total(const char *line) {
    return wc_starts_with(line, "LF:") || wc_starts_with(line, "LH:") || wc_starts_with(line, "FNF:") ||
           wc_starts_with(line, "FNH:");
}

/* A function's line and its count come apart, as two entries that add up. False, and nothing is added, if the
 * record says more than this file can write. */
static bool take_record(wc_tracefile *tracefile, const record_lines *lines) {
    const size_t before = tracefile->entries.count;
    for (size_t i = 1; i < lines->count; i++) {
        wc_covered entry = {.file = lines->items[0] + strlen("SF:")};
        const char *line = lines->items[i], *count = NULL;
        if (read_pair(line, "FN:", &entry.line, &entry.function) ||
            read_pair(line, "FNDA:", &entry.count, &entry.function) ||
            (read_pair(line, "DA:", &entry.line, &count) &&
             wc_parse_unsigned(count, UINT64_MAX, &entry.count))) {
            WC_PUSH(&tracefile->entries, entry);
        } else if (!is_total(line)) {
            tracefile->entries.count = before;
            return false;
        }
    }
    return true;
}

static void end_record(wc_tracefile *tracefile, const char *test, const record_lines *lines) {
    if (strcmp(test, OUR_TEST) == 0 && take_record(tracefile, lines))
        return;
    wc_text_printf(&tracefile->foreign, "%s\n", test);
    for (size_t i = 0; i < lines->count; i++)
        wc_text_printf(&tracefile->foreign, "%s\n", lines->items[i]);
    wc_text_printf(&tracefile->foreign, RECORD_END "\n");
}

bool wc_tracefile_read(wc_tracefile *tracefile, wc_text *text, wc_error *error) {
    if (strlen(wc_text_string(text)) != text->length)
        return wc_error_set(error, "it is not text");
    char *rest = text->data;
    if (rest && wc_starts_with(rest, BYTE_ORDER_MARK))
        rest += strlen(BYTE_ORDER_MARK);
    const char *test = "TN:";
    record_lines record = {0};
    bool is_sound = true;
    for (size_t number = 1; rest && is_sound; number++) {
        char *line = strsep(&rest, "\n");
        line[strcspn(line, "\r")] = '\0';
        if (!*line)
            continue;
        if (record.count && strcmp(line, RECORD_END) == 0) {
            end_record(tracefile, test, &record);
            record.count = 0;
        } else if (record.count || wc_starts_with(line, "SF:")) {
            WC_PUSH(&record, line);
        } else if (wc_starts_with(line, "TN:")) {
            test = line;
        } else if (*line == '#') {
            wc_text_printf(&tracefile->foreign, "%s\n", line);
        } else {
            is_sound = wc_error_set(error, "line %zu starts no record", number);
        }
    }
    free((void *)record.items);
    return is_sound && (!record.count || wc_error_set(error, "its last record is cut short"));
}

/* By file; then the functions by name, and the lines by number. */
static int compare_entries(const void *left, const void *right) {
    const wc_covered *a = left, *b = right;
    const int by_file = strcmp(a->file, b->file);
    if (by_file)
        return by_file;
    if (a->function && b->function)
        return strcmp(a->function, b->function);
    return a->function || b->function ? (a->function ? -1 : 1) : (a->line > b->line) - (a->line < b->line);
}

static void add_up(wc_tracefile *tracefile) {
    wc_covered *entries = tracefile->entries.items;
    if (!entries)
        return;
    qsort(entries, tracefile->entries.count, sizeof *entries, compare_entries);
    size_t kept = 0;
    for (size_t i = 0; i < tracefile->entries.count; i++) {
        if (kept && compare_entries(&entries[kept - 1], &entries[i]) == 0) {
            entries[kept - 1].count += entries[i].count;
            entries[kept - 1].line = WC_MAX(entries[kept - 1].line, entries[i].line);
        } else {
            entries[kept++] = entries[i];
        }
    }
    tracefile->entries.count = kept;
}

static size_t count_hits(const wc_covered *first, const wc_covered *end) {
    size_t hits = 0;
    for (const wc_covered *entry = first; entry < end; entry++)
        hits += entry->count > 0;
    return hits;
}

static void write_record(wc_text *text, const wc_covered *first, const wc_covered *end,
                         wc_tracefile_totals *totals) {
    wc_text_printf(text, OUR_TEST "\nSF:%s\n", first->file);
    const wc_covered *lines = first;
    for (; lines < end && lines->function; lines++)
        wc_text_printf(text, "FN:%" PRIu64 ",%s\n", lines->line, lines->function);
    for (const wc_covered *function = first; function < lines; function++)
        wc_text_printf(text, "FNDA:%" PRIu64 ",%s\n", function->count, function->function);
    wc_text_printf(text, "FNF:%td\nFNH:%zu\n", lines - first, count_hits(first, lines));
    for (const wc_covered *line = lines; line < end; line++)
        wc_text_printf(text, "DA:%" PRIu64 ",%" PRIu64 "\n", line->line, line->count);
    wc_text_printf(text, "LF:%td\nLH:%zu\n" RECORD_END "\n", end - lines, count_hits(lines, end));
    totals->lines += (size_t)(end - lines);
    totals->lines_hit += count_hits(lines, end);
}

wc_tracefile_totals wc_tracefile_write(wc_tracefile *tracefile, wc_text *text) {
    wc_tracefile_totals totals = {0};
    add_up(tracefile);
    wc_text_append(text, wc_text_string(&tracefile->foreign), tracefile->foreign.length);
    const wc_covered *entries = tracefile->entries.items;
    for (size_t first = 0, end = 0; first < tracefile->entries.count; first = end) {
        while (end < tracefile->entries.count && strcmp(entries[end].file, entries[first].file) == 0)
            end++;
        write_record(text, entries + first, entries + end, &totals);
    }
    return totals;
}

void wc_tracefile_free(wc_tracefile *tracefile) {
    free(tracefile->entries.items);
    wc_text_free(&tracefile->foreign);
}
