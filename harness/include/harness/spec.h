/* Catch2's grammar for choosing cases by name and tag. */
#ifndef HARNESS_SPEC_H
#define HARNESS_SPEC_H

#include "harness/registry.h"
#include "support/text.h"

typedef struct wc_pattern {
    char *text;
    bool is_tag, negated;
    bool any_start, any_end; /* wildcards */
    bool exact;              /* byte for byte */
} wc_pattern;

/* Patterns that must all hold. */
typedef WC_LIST(wc_pattern) wc_alternative;

/* Zero-initialise it. */
typedef struct wc_spec {
    WC_LIST(wc_alternative) alternatives;
    bool last_is_open; /* the next argument adds to the last alternative */
} wc_spec;

bool wc_spec_add_argument(wc_spec *spec, const char *argument, wc_error *error);
/* The contents of an --input-file: each line is a name, and an alternative of its own. */
void wc_spec_add_lines(wc_spec *spec, const char *lines);
void wc_spec_free(wc_spec *spec);

bool wc_alternative_matches(const wc_alternative *alternative, const wc_case *test);
/* As Catch2 prints it: "vec*" [fast] */
void wc_alternative_describe(const wc_alternative *alternative, wc_text *text);

#endif
