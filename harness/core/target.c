/* The row that this process tests, and the gates that ask about it. */
#include <stdlib.h>

#include "arch/table.h"
#include "core/run.h"
#include "harness/needs.h"
#include "harness/options.h"

static wc_arch *chosen;

const wc_arch *wc_find_target(const char *name, wc_error *error) {
    return wc_arch_find(name, error);
}

wc_arch *wc_target_edit(const wc_arch *row, wc_error *error) {
    const wc_options *options = wc_get_options();
    wc_arch *edited = wc_arch_copy(row);
    bool ok = true;
    for (size_t i = 0; ok && i < options->caps.count; i++)
        ok = wc_arch_add_setting(edited, options->caps.items[i], error) || wc_error_prefix(error, "--cap");
    for (size_t i = 0; ok && i < options->no_caps.count; i++)
        ok = wc_arch_remove(edited, options->no_caps.items[i], error) || wc_error_prefix(error, "--no-cap");
    if (ok)
        return edited;
    wc_arch_free(edited);
    return NULL;
}

static bool choose(const char *name, wc_error *error) {
    const wc_arch *row = name ? wc_arch_find(name, error) : NULL;
    chosen = row ? wc_target_edit(row, error) : NULL;
    return chosen != NULL;
}

bool wc_load_arch_tables(wc_error *error) {
    const wc_arguments *paths = &wc_get_options()->arch_tables;
    for (size_t i = 0; i < paths->count; i++)
        if (!wc_arch_table_load(paths->items[i], error))
            return false;
    return true;
}

bool wc_target_prepare(wc_error *error) {
    const wc_options *options = wc_get_options();
    if (!wc_load_arch_tables(error))
        return false;
    if (options->arch)
        return choose(options->arch, error);
    if (options->caps.count + options->no_caps.count == 0)
        return true;
    /* The device will name the row later, but a misspelt capability is an error now. */
    wc_arch *trial = wc_target_edit(wc_arch_at(0), error);
    const bool ok = trial != NULL;
    wc_arch_free(trial);
    return ok;
}

const wc_arch *wc_target_if_known(void) {
    return chosen;
}

const wc_arch *wc_target(void) {
    if (chosen)
        return chosen;
    wc_require_running(NULL, 0, "wc_target");
    wc_error error;
    if (!choose(wc_device_default_target(&error), &error))
        wc_fail_case(NULL, 0, WC_FAILURE_RUNTIME_ERROR, "%s", error.message);
    return chosen;
}

void wc_enforce_needs(const char *file, int line, char *const *terms, size_t count) {
    if (count == 0)
        return;
    wc_error why;
    const wc_need_verdict verdict = wc_needs_judge(wc_target(), terms, count, &why);
    if (verdict == WC_NEED_MALFORMED)
        wc_fail_case(file, line, WC_FAILURE_MISUSE, "%s", why.message);
    if (verdict == WC_NEED_UNMET) {
        wc_note(file, line, "SKIP", WC_NOTE_SKIP, why.message);
        wc_leave_case();
    }
}

void wc_pass_gate(const wc_gate *gate, int64_t value) {
    wc_require_running(gate->file, gate->line, "a gate");
    char *term = wc_gate_term(gate, value);
    wc_defer(free, term);
    wc_enforce_needs(gate->file, gate->line, &term, 1);
}

static void free_terms(void *terms) {
    wc_strings_free(terms);
}

void wc_require_caps(const char *needs) {
    wc_require_running(NULL, 0, "wc_require_caps");
    wc_strings *terms = WC_NEW(wc_strings, 1);
    wc_defer(free_terms, terms);
    wc_needs_split(needs, terms);
    wc_enforce_needs(NULL, 0, terms->items, terms->count);
}
