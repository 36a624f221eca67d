/* Runs LLVM's tools as functions from bytes to bytes, through the cache. */
#ifndef SUPPORT_LLVM_H
#define SUPPORT_LLVM_H

#include "support/text.h"

/* In `argv`, stands for the path of a file that holds the input. */
extern const char wc_llvm_input[];

/* Appends to `output` what the tool prints. argv[0] is its path, or a name for wc_find_llvm_tool. The tool
 * must read no other file than the input: only the tool, the arguments and the input are in the key. False
 * unless it exits with 0; a failure is never cached. */
bool wc_llvm_run(const char *const argv[], const void *input, size_t length, wc_text *output,
                 wc_error *error);
/* The same, for a tool that may read other files. */
bool wc_llvm_run_uncached(const char *const argv[], const void *input, size_t length, wc_text *output,
                          wc_error *error);

#endif
