/* --list-tests, --list-tags and --list-reporters as plain text, and the tag counts that every form needs. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/words.h"
#include "report/reporter.h"

static int compare_tags(const void *left, const void *right) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    const int order = strcasecmp(a, b);
    return order ? order : strcmp(a, b);
}

wc_tag_counts wc_count_tags(const wc_case_list *cases) {
    wc_arguments all = {0};
    for (size_t i = 0; i < cases->count; i++)
        for (size_t j = 0; j < cases->items[i]->tags.count; j++)
            WC_PUSH(&all, cases->items[i]->tags.items[j]);
    if (all.count)
        qsort((void *)all.items, all.count, sizeof(const char *), compare_tags);
    wc_tag_counts tags = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (i == 0 || strcasecmp(all.items[i - 1], all.items[i]) != 0)
            WC_PUSH(&tags, (wc_tag_count){0});
        wc_tag_count *tag = &tags.items[tags.count - 1];
        tag->cases++;
        if (!wc_strings_contain(&tag->spellings, all.items[i]))
            WC_PUSH(&tag->spellings, wc_strdup(all.items[i]));
    }
    free((void *)all.items);
    return tags;
}

void wc_tag_counts_free(wc_tag_counts *tags) {
    for (size_t i = 0; i < tags->count; i++)
        wc_strings_free(&tags->items[i].spellings);
    free(tags->items);
}

static void list_case(wc_text *text, const wc_case *test, wc_verbosity verbosity) {
    /* A quiet listing is an --input-file, in which # would start a comment. */
    const char *quote = verbosity == WC_VERBOSITY_QUIET && test->name[0] == '#' ? "\"" : "";
    wc_text_printf(text, "%s%s", verbosity == WC_VERBOSITY_QUIET ? "" : "  ", quote);
    wc_append_printable(text, test->name, "");
    wc_text_printf(text, "%s\n", quote);
    if (verbosity == WC_VERBOSITY_HIGH) {
        wc_text_printf(text, "    %s:%d\n", test->file, test->line);
        for (size_t i = 0; i < test->needs.count; i++)
            wc_text_printf(text, "%s %s%s", i ? "" : "    needs", test->needs.items[i],
                           i + 1 < test->needs.count ? "" : "\n");
    }
    if (verbosity != WC_VERBOSITY_QUIET && test->tags.count) {
        wc_text_printf(text, "      ");
        wc_append_tags(text, &test->tags);
        wc_text_append(text, "\n", 1);
    }
}

static void list_cases(wc_reporter *reporter) {
    const wc_case_list *cases = &reporter->selection->cases;
    const bool filtered = reporter->selection->filters != NULL,
               quiet = reporter->verbosity == WC_VERBOSITY_QUIET;
    if (!quiet)
        wc_text_printf(&reporter->text, "%s test cases:\n", filtered ? "Matching" : "All available");
    for (size_t i = 0; i < cases->count; i++)
        list_case(&reporter->text, cases->items[i], reporter->verbosity);
    if (!quiet)
        wc_text_printf(&reporter->text, "%zu %stest case%s\n\n", cases->count, filtered ? "matching " : "",
                       cases->count == 1 ? "" : "s");
}

static void list_tags(wc_reporter *reporter) {
    wc_text *text = &reporter->text;
    wc_tag_counts tags = wc_count_tags(&reporter->selection->cases);
    wc_text_printf(text, "%s:\n",
                   reporter->selection->filters ? "Tags for matching test cases" : "All available tags");
    for (size_t i = 0; i < tags.count; i++) {
        wc_text_printf(text, "  %2zu  ", tags.items[i].cases);
        wc_append_tags(text, &tags.items[i].spellings);
        wc_text_append(text, "\n", 1);
    }
    wc_text_printf(text, "%zu tag%s\n\n", tags.count, tags.count == 1 ? "" : "s");
    wc_tag_counts_free(&tags);
}

static void list_reporters(wc_text *text) {
    wc_text_printf(text, "Available reporters:\n");
    for (const wc_reporter_kind *const *kind = wc_reporter_kinds; *kind; kind++)
        wc_text_printf(text, "  %s:%*s%s\n", (*kind)->name, 9 - (int)strlen((*kind)->name), "",
                       (*kind)->description);
    wc_text_append(text, "\n", 1);
}

void wc_list_as_text(wc_reporter *reporter) {
    const wc_options *options = wc_get_options();
    if (options->list_tests)
        list_cases(reporter);
    if (options->list_tags)
        list_tags(reporter);
    if (options->list_reporters)
        list_reporters(&reporter->text);
}
