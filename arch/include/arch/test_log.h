/* The log that the processes of an adapted test program share: one JSON object a line, appended whole.
 *
 * The emulator adds each finding as it is made, so that one survives the death of its process:
 *     {"finding": MESSAGE, "kind": KIND, "kernel": SYMBOL}
 * It leaves out repeats only until someone else writes. The adapter adds {"taken": true} as it collects them,
 * and the records that harness/adapted.h describes. */
#ifndef ARCH_TEST_LOG_H
#define ARCH_TEST_LOG_H

#include <jansson.h>
#include <sys/types.h>

#include "support/error.h"

#define WC_ENVIRONMENT_TEST_LOG "WAVECHECK_TEST_LOG"

/* Makes an empty log, which lasts as long as this process, and names it in the environment. */
bool wc_test_log_create(wc_error *error);
/* Whether the environment names one. The functions below use that. */
bool wc_test_log_is_named(void);
/* In bytes; negative if it cannot be reached. */
off_t wc_test_log_size(void);
/* Takes the reference. */
bool wc_test_log_append(json_t *record);
/* An array of the records from `*offset` on, which it advances. Null if the log cannot be read. */
json_t *wc_test_log_read(off_t *offset);

#endif
