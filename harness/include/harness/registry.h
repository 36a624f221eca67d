/* The cases of a suite, with their tags and requirements. Nothing here runs a case or opens a device. */
#ifndef HARNESS_REGISTRY_H
#define HARNESS_REGISTRY_H

#include <wavecheck/detail/calls.h>

#include "harness/result.h"

typedef struct wc_case {
    char *name;
    wc_strings tags;  /* without brackets, sorted; a hidden case has "." */
    wc_strings needs; /* terms as for wc_require_caps: the row's, then those of the gates atop the body */
    size_t row_needs; /* how many are the row's */
    const char *file;
    int line;
    const char *function;
    const wc_language *language;
    void (*body)(const void *row);
    const void *row;
} wc_case;

typedef WC_LIST(const wc_case *) wc_case_list;

/* Every case, in the order of declaration. Fails on a duplicate name or malformed tags. Call it once. */
bool wc_registry_collect(wc_case_list *cases, wc_error *error);
/* By exact name, after wc_registry_collect. Null if there is none. */
const wc_case *wc_registry_find(const char *name);
/* Whether another name differs from this one only in case or outer blanks. */
bool wc_registry_has_twin(const char *name);
/* Ignores case. */
bool wc_has_tag(const wc_case *test, const char *tag);

#endif
