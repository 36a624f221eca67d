/* A module's counters in the coverage log, one for each source line and function. */
#ifndef EMULATOR_TRACE_COVERAGE_H
#define EMULATOR_TRACE_COVERAGE_H

#include "arch/debug_logs.h"
#include "emulator/module.h"

/* Null for a line that is not counted, as HIP's own are not. `function` is a symbol, or null for a line. */
wc_coverage_counter *emu_coverage_counter(const emu_module *module, const char *file, unsigned line,
                                          const char *function);

struct emu_source_line;
/* Where a function is defined; or null. */
const struct emu_source_line *emu_function_line(const emu_module *module, const emu_function *function);

#endif
