/* Requirements on a target, as terms: "HasA", "HasA|HasB", "!HasA", "MaxLdsSize>=65536". */
#ifndef HARNESS_NEEDS_H
#define HARNESS_NEEDS_H

#include <wavecheck/detail/calls.h>

#include "harness/registry.h"

typedef enum wc_need_verdict { WC_NEED_MET, WC_NEED_UNMET, WC_NEED_MALFORMED } wc_need_verdict;

/* Appends each blank-separated term of `needs`, which may be null. */
void wc_needs_split(const char *needs, wc_strings *terms);
/* The caller frees the term. */
char *wc_gate_term(const wc_gate *gate, int64_t value);
/* `why` explains any verdict but WC_NEED_MET. A malformed term outranks an unmet one, so that a misspelling
 * shows on every target. */
wc_need_verdict wc_needs_judge(const wc_arch *arch, char *const *terms, size_t count, wc_error *why);

/* Those of --arch-table. */
bool wc_load_arch_tables(wc_error *error);
/* Loads them, and checks --arch, --cap and --no-cap. */
bool wc_target_prepare(wc_error *error);
/* Null until --arch or the device has named it. */
const wc_arch *wc_target_if_known(void);
/* A copy of `row` with --cap and --no-cap applied. */
wc_arch *wc_target_edit(const wc_arch *row, wc_error *error);

#endif
