/* For tests that run programs and look at files. Whatever is returned belongs to the running case, and
 * whatever goes wrong fails it. */
#ifndef COMMON_SCRATCH_H
#define COMMON_SCRATCH_H

#include <wavecheck/wavecheck.h>

/* Makes a temporary folder, with a blank in its name, and goes into it until the case ends. Also clears the
 * variables through which a surrounding run would steer the suites that the case starts. Returns its path. */
const char *enter_scratch_folder(void);

/* Sets an environment variable until the case ends. A null `value` removes it. */
void set_variable(const char *name, const char *value);

#define BUILT_PROGRAM(name) wc_sprintf("%s/bin/%s", WC_BINARY_DIR, name)
#define SOURCE_FILE(path) wc_sprintf("%s/%s", WC_SOURCE_DIR, path)

typedef struct program_result {
    int status; /* as a shell gives it: 128 + N after signal N */
    const char *output, *errors;
} program_result;

#define RUN_PROGRAM(...) run_program((const char *const[]){__VA_ARGS__, NULL})
program_result run_program(const char *const argv[]);
/* The same, and leaves the case, showing all that the program printed, unless it ends with `status`. */
#define RUN_EXPECTING(status, ...) run_program_expecting(status, (const char *const[]){__VA_ARGS__, NULL})
program_result run_program_expecting(int status, const char *const argv[]);

const char *read_file(const char *path);
void write_file(const char *path, const char *text);
size_t count_occurrences(const char *text, const char *part);

/* Skips the case unless the program is on PATH. */
void require_program(const char *name);
/* The path that wc_find_llvm_tool gives. */
const char *require_llvm_tool(const char *name);

#endif
