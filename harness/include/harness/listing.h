/* What a suite prints in place of running. */
#ifndef HARNESS_LISTING_H
#define HARNESS_LISTING_H

#include <stdio.h>

#include "harness/registry.h"

/* A spec that selects this case and no other, free of control characters and broken UTF-8. The caller frees
 * it. */
char *wc_spec_for_name(const char *name);
/* Appends, once each, the capabilities that the case asks for, but not those that it must lack. */
void wc_case_capabilities(const wc_case *test, wc_strings *names);

/* --list-ctest */
bool wc_list_ctest(const wc_case_list *cases, FILE *out, wc_error *error);
/* --dry-run. False if a case names a capability that does not exist. */
bool wc_dry_run(const wc_case_list *cases, FILE *out, wc_error *error);

#endif
