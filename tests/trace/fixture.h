#ifndef TESTS_TRACE_FIXTURE_H
#define TESTS_TRACE_FIXTURE_H

#include <common/scratch.h>
#include <string.h>

#include "support/memory.h"

#define PROGRAM WC_BINARY_DIR "/bin/trace-program"
#define SUITE WC_BINARY_DIR "/bin/trace-suite"
#define KERNELS WC_SOURCE_DIR "/tests/trace/trace_kernels.hip"

#define EXEC(status, ...) \
    RUN_EXPECTING(status, WC_BINARY_DIR "/bin/wavecheck", "exec", "--arch", "gfx942", __VA_ARGS__)
#define RUN_SUITE(status, ...) RUN_EXPECTING(status, SUITE, "--device", "emulator", __VA_ARGS__)

/* The line of `path` whose comment is `word`. */
static inline size_t line_marked(const char *path, const char *word) {
    const char *source = read_file(path), *mark = strstr(source, wc_sprintf("/* %s */", word));
    REQUIRE(mark != NULL);
    return 1 + count_occurrences(wc_sprintf("%.*s", (int)(mark - source), source), "\n");
}

#endif
