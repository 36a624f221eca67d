#include "support/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool wc_error_set(wc_error *error, const char *format, ...) {
    if (!error)
        return false;
    wc_error fresh; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
    return false;
}

bool wc_error_prefix(wc_error *error, const char *format, ...) {
    if (!error)
        return false;
    wc_error context;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context.message, sizeof context.message, format, arguments);
    va_end(arguments);
    return wc_error_set(error, "%s: %s", context.message, error->message);
}

void wc_panic(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("wavecheck: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}
