#ifndef DEBUGGING_LOGS_H
#define DEBUGGING_LOGS_H

#include "harness/debugging.h"
#include "support/file.h"

/* Makes a log that starts with these bytes, and names it in `variable`. */
bool wc_debug_log_create(wc_memory_file *log, const char *variable, const void *bytes, size_t length,
                         wc_error *error);

bool wc_trace_begin(const char *text, uint64_t limit, wc_error *error);
void wc_trace_end(void);

bool wc_coverage_begin(const char *path, wc_error *error);
bool wc_coverage_end(wc_error *error);

#endif
