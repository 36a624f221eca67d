/* `wavecheck report`: merges journals, and says what changed. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "report/report.h"
#include "support/file.h"

static report the_report;
static wc_flag_values baseline_paths;
static const char *markdown_path, *html_path;
static uint64_t limit = 50;

static bool allow_one(const char *word, size_t length, wc_error *error) {
    wc_text words = {0};
    bool known = false;
    for (int change = 0; change < CHANGE_COUNT; change++) {
        const report_change_kind *kind = &report_change_kinds[change];
        if (!kind->is_regression)
            continue;
        wc_text_printf(&words, "%s%s", words.length ? ", " : "", kind->word);
        if (strlen(kind->word) == length && strncmp(kind->word, word, length) == 0) {
            the_report.allowed |= 1U << change;
            known = true;
        }
    }
    if (!known)
        wc_error_set(error, "--allow takes %s; not '%.*s'", words.data, (int)length, word);
    wc_text_free(&words);
    return known;
}

static bool allow(const char *list, wc_error *error) {
    for (;; list++) {
        const size_t length = strcspn(list, ",");
        if (!allow_one(list, length, error))
            return false;
        list += length;
        if (!*list)
            return true;
    }
}

static const wc_flag flags[] = {
    {"baseline", "PATH", "an earlier journal or folder to compare with; may be repeated",
     .values = &baseline_paths},
    {"html", "FILE", "also write one self-contained page (- for standard output)", .text = &html_path},
    {"markdown", "FILE", "also write Markdown (- for standard output)", .text = &markdown_path},
    {"allow", "KIND,...", "changes to accept, such as missing,new-skips", .apply = allow},
    {"require-kernel", NULL, "fail if no kernel was launched", .on = &the_report.require_kernel},
    {"limit", "N", "cases listed for each kind of change in text and Markdown (default 50)",
     .number = &limit},
    {0},
};

static bool is_standard_output(const char *path) {
    return path && strcmp(path, "-") == 0;
}

static bool write_and_free(const char *path, wc_text *text, wc_error *error) {
    bool written = true;
    if (is_standard_output(path))
        fputs(wc_text_string(text), stdout); /* main checks the stream */
    else
        written = wc_file_write(path, text->data, text->length, error);
    wc_text_free(text);
    return written;
}

static bool write_reports(const report *r, wc_error *error) {
    wc_text text = {0};
    if (!is_standard_output(markdown_path) && !is_standard_output(html_path)) {
        report_as_text(r, limit, &text);
        write_and_free("-", &text, error);
    }
    if (markdown_path) {
        report_as_markdown(r, limit, &text);
        if (!write_and_free(markdown_path, &text, error))
            return false;
    }
    if (html_path)
        report_as_html(r, &text);
    return !html_path || write_and_free(html_path, &text, error);
}

/* `--html a.jsonl b.jsonl`, with the page's name forgotten, must not cost the night's results. */
static bool check_output(const char *path, wc_error *error) {
    return !path || !wc_ends_with(path, WC_JOURNAL_SUFFIX) ||
           wc_error_set(error, "will not write a report to %s, which is named like a journal", path);
}

static bool make_report(report *r, const wc_flag_values *paths, wc_error *error) {
    if (paths->count == 0)
        return wc_error_set(error, "name at least one journal, or a folder of them");
    if (!check_output(html_path, error) || !check_output(markdown_path, error) ||
        !report_merge_load(&r->now, paths->items, paths->count, error) ||
        !report_merge_load(&r->baseline, baseline_paths.items, baseline_paths.count, error))
        return false;
    report_compare(r);
    report_tabulate(r);
    return write_reports(r, error);
}

static int run(int operand_count, char **operands) {
    const wc_flag_values paths = {.items = (const char **)operands, .count = (size_t)operand_count};
    wc_error error;
    wc_text verdict = {0};
    const int status = make_report(&the_report, &paths, &error) ? !report_verdict(&the_report, &verdict)
                                                                : wc_command_fail("%s", error.message);
    wc_text_free(&verdict);
    report_free(&the_report);
    return status;
}

WC_COMMAND(
        .name = "report", .operands = "JOURNAL|FOLDER...",
        .summary = "merges the journals of runs, and says what changed",
        .details =
            "A suite writes a journal with --journal PATH; under ctest they are in the build's journals/.\n"
            "Exit status: 0 if clean, 1 on a regression, a refused run or if nothing ran, 2 if the report "
            "could\n"
            "not be made.\n"
            "Regressions: new-failures, not-run, duplicated, missing, new-skips, now-emulated.",
        .flags = flags, .run = run)
