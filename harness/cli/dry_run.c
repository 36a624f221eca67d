/* --dry-run: judges each case's listed requirements against a row, or against every row. */
#include "arch/table.h"
#include "core/words.h"
#include "harness/listing.h"
#include "harness/needs.h"

static bool dry_run_on(const wc_arch *arch, const wc_case_list *cases, FILE *out) {
    static const char *const words[] = {
        [WC_NEED_MET] = "run  ", [WC_NEED_UNMET] = "skip ", [WC_NEED_MALFORMED] = "error"};
    size_t counts[WC_COUNT(words)] = {0};
    for (size_t i = 0; i < cases->count; i++) {
        const wc_case *test = cases->items[i];
        wc_error why;
        const wc_need_verdict verdict = wc_needs_judge(arch, test->needs.items, test->needs.count, &why);
        counts[verdict]++;
        wc_text name = {0};
        wc_append_printable(&name, test->name, "");
        fprintf(out, "%s %s%s%s\n", words[verdict], name.data, verdict == WC_NEED_MET ? "" : ": ",
                verdict == WC_NEED_MET ? "" : why.message);
        wc_text_free(&name);
    }
    fprintf(out, "%s: %zu would run, %zu would skip\n", wc_arch_name(arch), counts[WC_NEED_MET],
            counts[WC_NEED_UNMET]);
    return counts[WC_NEED_MALFORMED] == 0;
}

static bool dry_run_on_every_row(const wc_case_list *cases, FILE *out) {
    bool ok = true;
    for (size_t i = 0; i < wc_arch_count(); i++) {
        wc_arch *row = wc_target_edit(wc_arch_at(i), NULL);
        fprintf(out, "%s== %s\n", i ? "\n" : "", wc_arch_name(wc_arch_at(i)));
        ok &= row && dry_run_on(row, cases, out);
        wc_arch_free(row);
    }
    return ok;
}

bool wc_dry_run(const wc_case_list *cases, FILE *out, wc_error *error) {
    const wc_arch *target = wc_target_if_known();
    const bool ok = target ? dry_run_on(target, cases, out) : dry_run_on_every_row(cases, out);
    return ok || wc_error_set(error, "a case has a requirement that cannot be judged");
}
