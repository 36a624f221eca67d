/* Runs a program of LLVM's while the program that we are part of goes on, and must notice nothing: wait()
 * does not return the tool, no SIGCHLD comes of it, it holds none of the program's pipes or locks, and it
 * ends when the calling thread does. */
#ifndef EMULATOR_TRANSLATE_TOOL_H
#define EMULATOR_TRANSLATE_TOOL_H

#include "support/text.h"

#define EMU_TOOL_INPUT "/proc/self/fd/0"

/* argv[0] is a path. Appends what it writes to `output`. */
bool emu_run_tool(const char *const argv[], char *const environment[], const wc_text *input, wc_text *output,
                  wc_error *error);

#endif
