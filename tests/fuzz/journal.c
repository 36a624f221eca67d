/* Journals, all the way to each form of report. The input's first half is also its baseline. */
#include "tools/report/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    report r = {0};
    wc_error error;
    /* What was read before any damage is still worth rendering. */
    wc_journal_parse("now", (const char *)bytes, length, &r.now.runs, &error);
    wc_journal_parse("baseline", (const char *)bytes, length / 2, &r.baseline.runs, &error);
    report_merge_runs(&r.now);
    report_merge_runs(&r.baseline);
    report_compare(&r);
    report_tabulate(&r);

    wc_text text = {0};
    report_as_text(&r, 2, &text);
    report_as_markdown(&r, 2, &text);
    report_as_html(&r, &text);
    wc_text_free(&text);
    report_free(&r);
    return 0;
}
