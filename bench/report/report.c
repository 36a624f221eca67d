/* Times each step of `wavecheck report` on 100,000 results of which one in a hundred failed. */
#include <stdio.h>
#include <time.h>

#include "support/random.h"
#include "tools/report/report.h"

enum { TARGETS = 8, CASES = 12500, AREAS = 5 };

static void append_run(wc_text *journal, int target, uint64_t *random) {
    wc_text_printf(journal, "{\"" WC_JOURNAL_KEY "\":1,\"suite\":\"unit\",\"target\":\"gfx%d\",\"cases\":[",
                   target);
    for (int i = 0; i < CASES; i++)
        wc_text_printf(journal, "%s\"area%d.case_%d\"", i ? "," : "", i % AREAS, i);
    wc_text_printf(journal, "]}\n");
    for (int i = 0; i < CASES; i++) {
        const char *verdict = wc_next_random(random) % 100
                                  ? "\"passed\""
                                  : "\"failed\",\"events\":[{\"type\":\"failure\",\"message\":\"3 differ\"}]";
        wc_text_printf(journal, "{\"begin\":\"area%d.case_%d\"}\n", i % AREAS, i);
        wc_text_printf(
            journal,
            "{\"result\":{\"name\":\"area%d.case_%d\",\"status\":%s,\"tags\":[\"gpu\"],\"file\":\"a.c\","
            "\"line\":9,\"passed-checks\":3,\"launches\":1,\"seconds\":0.0123,\"device\":\"GPU\","
            "\"hip-version\":\"6.3\",\"compiler-version\":\"22\",\"runtime-version\":\"6.3\"}}\n",
            i % AREAS, i, verdict);
    }
}

static void lap(const char *step, clock_t *start) {
    const clock_t now = clock();
    printf("%-8s %.2f s of CPU\n", step, (double)(now - *start) / CLOCKS_PER_SEC);
    *start = now;
}

int main(void) {
    wc_text journal = {0}, page = {0};
    uint64_t random = 1;
    for (int target = 0; target < TARGETS; target++)
        append_run(&journal, target, &random);

    report r = {0};
    wc_error error;
    clock_t start = clock();
    if (!wc_journal_parse("journal", journal.data, journal.length, &r.now.runs, &error))
        wc_panic("%s", error.message);
    lap("read", &start);
    report_merge_runs(&r.now);
    report_compare(&r);
    report_tabulate(&r);
    lap("compare", &start);
    report_as_html(&r, &page);
    lap("page", &start);
    printf("%zu results: %.1f MB of journal, %.1f MB of HTML\n", r.cells.count, (double)journal.length / 1e6,
           (double)page.length / 1e6);
    report_free(&r);
    wc_text_free(&journal);
    wc_text_free(&page);
    return 0;
}
