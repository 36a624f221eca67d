#ifndef SUPPORT_ERROR_H
#define SUPPORT_ERROR_H

#include <stdbool.h>
#include <wavecheck/error.h>

#define WC_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Both return false, for `return wc_error_set(...)`, and accept a null `error`. */
bool wc_error_set(wc_error *error, const char *format, ...) WC_PRINTF(2);
/* Puts "context: " before the message that is already there. */
bool wc_error_prefix(wc_error *error, const char *format, ...) WC_PRINTF(2);

/* For broken invariants, never for bad input: prints the message and aborts. */
__attribute__((noreturn)) void wc_panic(const char *format, ...) WC_PRINTF(1);

#endif
