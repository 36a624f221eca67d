#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "debugging/logs.h"

bool wc_debug_log_create(wc_memory_file *log, const char *variable, const void *bytes, size_t length,
                         wc_error *error) {
    if (!wc_memory_file_open(log, bytes, length, error))
        return false;
    fcntl(log->descriptor, F_SETFD, FD_CLOEXEC);
    /* By this process's own id, since a wrapper may close the descriptors that it inherits. */
    char *path = wc_format("/proc/%d/fd/%d", (int)getpid(), log->descriptor);
    setenv(variable, path, true);
    free(path);
    return true;
}

const char *wc_debugging_option(const wc_debugging_options *options) {
    return options->trace ? "--trace" : options->lcov ? "--lcov" : NULL;
}

bool wc_debugging_begin(const wc_debugging_options *options, wc_error *error) {
    if (options->trace_limit && !options->trace)
        return wc_error_set(error, "--trace-limit needs --trace");
    return (!options->trace || wc_trace_begin(options->trace, options->trace_limit, error)) &&
           (!options->lcov || wc_coverage_begin(options->lcov, error));
}

bool wc_debugging_end(wc_error *error) {
    wc_trace_end();
    return wc_coverage_end(error);
}
