/* The report for a terminal, and as Markdown: the same sections, in two styles. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"
#include "support/json.h"

enum { EXPLANATION_LIMIT = 300, KERNEL_LOG_LINES = 10 };

typedef struct page {
    const report *report;
    bool markdown;
    wc_text *out;
} page;

static bool is_markdown_syntax(const char *text, size_t at) {
    const bool inside_word =
        at > 0 && isalnum((unsigned char)text[at - 1]) && isalnum((unsigned char)text[at + 1]);
    return text[at] == '_' ? !inside_word : strchr("\\`*[]|~#$", text[at]) != NULL;
}

/* Names and messages come from users, and must not act on a terminal or a Markdown renderer. */
static void append_text(wc_text *out, const char *text, bool markdown) {
    for (size_t i = 0; text[i]; i++) {
        const unsigned char c = (unsigned char)text[i];
        if (c < ' ' || c == 0x7f)
            wc_text_printf(out, "\\x%02X", c);
        else if (markdown && strchr("<>&", c))
            wc_text_printf(out, "&#%d;", c);
        else
            wc_text_printf(out, "%s%c", markdown && is_markdown_syntax(text, i) ? "\\" : "", c);
    }
}

static size_t width_of(const char *text) {
    size_t width = 0;
    for (; *text; text++)
        width += ((unsigned char)*text & 0xc0) != 0x80;
    return width;
}

/* The first row is the heading. */
typedef struct grid {
    size_t columns;
    bool numeric; /* columns after the first are aligned right */
    wc_strings cells;
} grid;

static void grid_add(const page *p, grid *g, const char *text) {
    wc_text cell = {0};
    append_text(&cell, text, p->markdown);
    WC_PUSH(&g->cells, wc_text_take(&cell));
}

static void print_grid_row(const page *p, const grid *g, size_t row, const size_t *widths) {
    for (size_t column = 0; column < g->columns; column++) {
        const char *text = g->cells.items[row * g->columns + column];
        const int padding = (int)(widths[column] - width_of(text));
        if (p->markdown)
            wc_text_printf(p->out, "| %s ", text);
        else if (g->numeric && column > 0)
            wc_text_printf(p->out, "  %*s%s", padding, "", text);
        else
            wc_text_printf(p->out, "%s%s%*s", column ? "  " : "", text, column + 1 < g->columns ? padding : 0,
                           "");
    }
    wc_text_printf(p->out, "%s\n", p->markdown ? "|" : "");
    if (row > 0 || !p->markdown)
        return;
    for (size_t column = 0; column < g->columns; column++)
        wc_text_printf(p->out, "|---%s", g->numeric && column > 0 ? ":" : "");
    wc_text_printf(p->out, "|\n");
}

static void print_and_free_grid(const page *p, grid *g) {
    size_t *widths = wc_calloc(g->columns, sizeof *widths);
    for (size_t i = 0; i < g->cells.count; i++)
        widths[i % g->columns] = WC_MAX(widths[i % g->columns], width_of(g->cells.items[i]));
    for (size_t row = 0; row * g->columns < g->cells.count; row++)
        print_grid_row(p, g, row, widths);
    wc_text_printf(p->out, "\n");
    free(widths);
    for (size_t i = 0; i < g->cells.count; i++)
        free(g->cells.items[i]);
    free((void *)g->cells.items);
}

static void print_lines(const page *p, const char *indent, const wc_strings *lines, size_t limit) {
    for (size_t i = 0; i < WC_MIN(lines->count, limit); i++) {
        wc_text_printf(p->out, "%s", p->markdown ? "- " : indent);
        append_text(p->out, lines->items[i], p->markdown);
        wc_text_printf(p->out, "\n");
    }
    if (lines->count > 0)
        wc_text_printf(p->out, "\n");
}

static void print_setups(const page *p) {
    static const char *const keys[] = {"target",  "ran on", "device", "HIP",  "compiler",
                                       "runtime", "host",   "tier",   "seed", "checks"};
    const json_t *setups = p->report->setups;
    /* Only the emulator has checks. */
    grid g = {.columns = WC_COUNT(keys) - 1};
    for (size_t i = 0; i < json_array_size(setups); i++)
        if (json_object_get(json_array_get(setups, i), "checks"))
            g.columns = WC_COUNT(keys);
    for (size_t k = 0; k < g.columns; k++)
        grid_add(p, &g, keys[k]);
    for (size_t i = 0; i < json_array_size(setups); i++)
        for (size_t k = 0; k < g.columns; k++)
            grid_add(p, &g, wc_json_string_or(json_array_get(setups, i), keys[k], "-"));
    print_and_free_grid(p, &g);
    print_lines(p, "", &p->report->files, SIZE_MAX);
}

static void add_tally(const page *p, grid *g, const size_t count[WC_STATUS_COUNT]) {
    wc_text text = {0};
    wc_text_printf(&text, "%zu/%zu/%zu/%zu", count[WC_STATUS_PASSED], count[WC_STATUS_FAILED],
                   count[WC_STATUS_SKIPPED], count[WC_STATUS_KNOWN_FAILURE]);
    if (p->report->total.of[WC_STATUS_NOT_RUN])
        wc_text_printf(&text, "/%zu", count[WC_STATUS_NOT_RUN]);
    grid_add(p, g, text.data);
    wc_text_free(&text);
}

static void print_areas(const page *p) {
    const report *r = p->report;
    wc_text_printf(p->out, "Cases: passed/failed/skipped/known failures%s\n\n",
                   r->total.of[WC_STATUS_NOT_RUN] ? "/not run" : "");
    grid g = {.columns = 1 + r->targets.count, .numeric = true};
    grid_add(p, &g, "area");
    for (size_t target = 0; target < r->targets.count; target++)
        grid_add(p, &g, r->targets.items[target]);
    for (size_t area = 0; area <= r->areas.count; area++) {
        grid_add(p, &g, area < r->areas.count ? r->areas.items[area] : "total");
        for (size_t target = 0; target < r->targets.count; target++)
            add_tally(p, &g, report_tally_at(r, area, target)->of);
    }
    print_and_free_grid(p, &g);
}

static void print_explanation(const page *p, const report_cell *cell) {
    wc_text text = {0};
    report_explain(cell, &text);
    if (text.length > 0) {
        size_t end = WC_MIN(strcspn(text.data, "\n"), EXPLANATION_LIMIT);
        while (end > 0 && ((unsigned char)text.data[end] & 0xc0) == 0x80)
            end--;
        const bool cut = text.data[end] && text.data[end] != '\n';
        text.data[end] = '\0';
        wc_text_printf(p->out, ": ");
        append_text(p->out, text.data, p->markdown);
        wc_text_printf(p->out, "%s", cut ? "..." : "");
    }
    wc_text_free(&text);
}

/* In Markdown this is an indented code block, which no text on one line can break out of. */
static void print_verbatim(const page *p, const char *line) {
    wc_text_printf(p->out, "      ");
    append_text(p->out, line, false);
    wc_text_printf(p->out, "\n");
}

static void print_kernel_log(const page *p, const char *log) {
    char *const lines = wc_strdup(log), *rest = lines;
    print_verbatim(p, "kernel log:");
    for (int shown = 0; rest && *rest && shown < KERNEL_LOG_LINES; shown++)
        print_verbatim(p, strsep(&rest, "\n"));
    if (rest && *rest)
        print_verbatim(p, "... and more, in the journal and the HTML report");
    free(lines);
}

static void print_case(const page *p, const report_cell *cell) {
    wc_text_printf(p->out, "%s", p->markdown ? "- **" : "  ");
    append_text(p->out, p->report->targets.items[cell->target], p->markdown);
    wc_text_printf(p->out, "/");
    append_text(p->out, cell->name, p->markdown);
    wc_text_printf(p->out, "%s", p->markdown ? "**" : "");
    print_explanation(p, cell);
    wc_text_printf(p->out, "\n");
    const wc_result *result = cell->now ? cell->now->result : NULL;
    if (!result || result->status != WC_STATUS_FAILED || !(result->reproduce || result->kernel_log))
        return;
    wc_text_printf(p->out, "%s", p->markdown ? "\n" : "");
    if (result->reproduce)
        print_verbatim(p, result->reproduce);
    if (result->kernel_log)
        print_kernel_log(p, result->kernel_log);
    wc_text_printf(p->out, "%s", p->markdown ? "\n" : "");
}

static void print_heading(const page *p, const char *title, size_t count) {
    wc_text_printf(p->out, "%s%c%s (%zu)%s\n", p->markdown ? "### " : "", toupper((unsigned char)title[0]),
                   title + 1, count, p->markdown ? "\n" : ":");
}

static void print_change(const page *p, report_change change, size_t limit) {
    const report *r = p->report;
    const size_t count = r->change_counts[change];
    print_heading(p, report_change_title(r, change), count);
    /* Refusals come last, so that a flood of them hides no fault of a kernel. */
    static const report_cause order[] = {CAUSE_FINDING, CAUSE_WRONG_NUMBER, CAUSE_ERROR, CAUSE_COUNT,
                                         CAUSE_REFUSAL};
    for (size_t turn = 0, shown = 0; turn < WC_COUNT(order); turn++) {
        for (size_t i = 0; i < r->cells.count && shown < limit; i++) {
            const report_cell *cell = &r->cells.items[i];
            if (cell->changes >> change & 1 && report_entry_cause(cell->now) == order[turn]) {
                print_case(p, cell);
                shown++;
            }
        }
    }
    if (count > limit)
        wc_text_printf(p->out, "%s and %zu more; --limit shows them\n", p->markdown ? "-" : " ",
                       count - limit);
    wc_text_printf(p->out, "\n");
}

static void print_changes(const page *p, size_t limit) {
    const wc_strings *refusals = &p->report->refusals;
    if (refusals->count > 0)
        print_heading(p, "refused runs", refusals->count);
    print_lines(p, "  ", refusals, limit);
    for (int change = 0; change < CHANGE_COUNT; change++)
        if (p->report->change_counts[change])
            print_change(p, change, limit);
}

static void print_causes(const page *p) {
    const size_t *counts = p->report->cause_counts;
    if (p->report->total.of[WC_STATUS_FAILED] == 0)
        return;
    const char *separator = p->markdown ? "\nof the failed: " : "of the failed: ";
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        if (counts[cause]) {
            wc_text_printf(p->out, "%s%ss %zu", separator, report_cause_names[cause], counts[cause]);
            separator = ", ";
        }
    }
    wc_text_printf(
        p->out, "%s\n",
        counts[CAUSE_REFUSAL] ? "; a refusal is a gap in the emulator, and says nothing of the kernel" : "");
}

static void print_totals(const page *p) {
    const size_t *count = p->report->total.of;
    wc_text_printf(p->out, "passed %zu, failed %zu, skipped %zu, known failures %zu", count[WC_STATUS_PASSED],
                   count[WC_STATUS_FAILED], count[WC_STATUS_SKIPPED], count[WC_STATUS_KNOWN_FAILURE]);
    if (count[WC_STATUS_NOT_RUN])
        wc_text_printf(p->out, ", not run %zu", count[WC_STATUS_NOT_RUN]);
    wc_text_printf(p->out, "; kernel launches %" PRIu64, p->report->launches);
    if (p->report->suppressed_findings)
        wc_text_printf(p->out, ", suppressed findings %" PRIu64, p->report->suppressed_findings);
    if (p->report->failed_calls)
        wc_text_printf(p->out, ", failed HIP calls %" PRIu64, p->report->failed_calls);
    wc_text_printf(p->out, "\n");
    print_causes(p);
}

/* A terminal shows the end of its output, and a web page its start, so that is where each has the verdict. */
void report_as_text(const report *r, size_t limit, wc_text *out) {
    const page p = {.report = r, .out = out};
    print_setups(&p);
    print_changes(&p, limit);
    print_areas(&p);
    print_totals(&p);
    report_verdict(r, out);
    wc_text_printf(out, "\n");
}

void report_as_markdown(const report *r, size_t limit, wc_text *out) {
    const page p = {.report = r, .markdown = true, .out = out};
    wc_text_printf(out, "## wavecheck ");
    report_verdict(r, out);
    wc_text_printf(out, "\n\n");
    print_totals(&p);
    wc_text_printf(out, "\n");
    print_areas(&p);
    print_changes(&p, limit);
    wc_text_printf(out, "### Devices and toolchains\n\n");
    print_setups(&p);
}
