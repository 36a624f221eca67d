/* lcov's tracefile format, as geninfo(1) describes it. */
#ifndef DEBUGGING_TRACEFILE_H
#define DEBUGGING_TRACEFILE_H

#include "support/memory.h"
#include "support/text.h"

/* The strings are borrowed. */
typedef struct wc_covered {
    const char *file;
    const char *function; /* null for a line */
    uint64_t line, count;
} wc_covered;

/* Zero-initialise it. */
typedef struct wc_tracefile {
    WC_LIST(wc_covered) entries; /* in any order; those for the same thing add up */
    wc_text foreign;             /* the records that others wrote, as they were */
} wc_tracefile;

typedef struct wc_tracefile_totals {
    size_t lines, lines_hit;
} wc_tracefile_totals;

/* Adds what `text` holds. It is edited, and must outlive `tracefile`. */
bool wc_tracefile_read(wc_tracefile *tracefile, wc_text *text, wc_error *error);
wc_tracefile_totals wc_tracefile_write(wc_tracefile *tracefile, wc_text *text);
void wc_tracefile_free(wc_tracefile *tracefile);

#endif
