/* Known-failure files: faults outside the suite that make a right case fail. */
#ifndef HARNESS_KNOWN_FAILURES_H
#define HARNESS_KNOWN_FAILURES_H

#include <wavecheck/arch.h>

#include "harness/result.h"

/* The shipped files, then those of --known-failures. */
bool wc_known_failures_prepare(wc_error *error);
/* The paths of those. */
const wc_strings *wc_known_failure_files(void);
/* Adds a file's entries to the process's list. A file that is refused adds nothing. */
bool wc_known_failures_parse(const char *name, const void *bytes, size_t length, wc_error *error);
void wc_known_failures_reset(void);

/* Makes a listed failure WC_STATUS_KNOWN_FAILURE, and a listed pass a failure. `target` may be null. */
void wc_known_failures_apply(wc_result *result, const wc_arch *target);

/* Appends a key that two failures share only if every entry treats them alike. */
void wc_known_failures_classify(const wc_event *failure, wc_text *key);

/* Whether the first dotted number in `version` meets every term of `range`, such as ">=5.2 <6". A term
 * compares as many components as it has. False if the range is malformed. */
bool wc_version_in_range(const char *version, const char *range, bool *inside);

#endif
