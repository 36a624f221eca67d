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
    size_t place; /* in the order of declaration */
} wc_case;

typedef WC_LIST(const wc_case *) wc_case_list;

/* Ignores the declarations of all other cases from now on, unless `name` is null. Each case has a process,
 * and this keeps its cost from growing with the suite. */
void wc_registry_keep_only(const char *name);
/* Every case, in the order of declaration. Fails on a duplicate name or malformed tags. Call it once. */
bool wc_registry_collect(wc_case_list *cases, wc_error *error);
/* By exact name, after wc_registry_collect. Null if there is none. */
const wc_case *wc_registry_find(const char *name);
/* Appends the cases whose names differ from this one at most in case or outer blanks. */
void wc_registry_find_alike(const char *name, wc_case_list *found);
size_t wc_registry_count(void);
/* Whether another name differs from this one only in case or outer blanks. */
bool wc_registry_has_twin(const char *name);
/* Ignores case. */
bool wc_has_tag(const wc_case *test, const char *tag);

#endif
