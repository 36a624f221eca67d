/* The emulator's side of --trace and --lcov. arch/debug_logs.h says how they are asked for. */
#ifndef EMULATOR_DEBUGGING_H
#define EMULATOR_DEBUGGING_H

#include "emulator/module.h"

/* Each opens the log that the environment names, unless it has one. Call them while no launch runs. */
bool emu_trace_open(wc_error *error);
bool emu_coverage_open(wc_error *error);
bool emu_coverage_is_on(void);

/* The loader calls these. The first lists the module's lines, if coverage is on. */
bool emu_coverage_add_module(emu_module *module, wc_error *error);
void emu_coverage_drop_module(emu_module *module);
/* Lists the lines of code that nobody has loaded. An image with nothing for `arch` has none. */
void emu_coverage_add_image(const void *image, size_t length, const wc_arch *arch);

#endif
