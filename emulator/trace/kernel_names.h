/* The names by which a user may mean a kernel. */
#ifndef EMULATOR_TRACE_KERNEL_NAMES_H
#define EMULATOR_TRACE_KERNEL_NAMES_H

#include <stdbool.h>

/* For "void blas::scale<float>(float*)", the pattern may match all of that, or the name alone, with or
 * without its namespaces, its template's arguments and its parameters. */
bool emu_kernel_name_matches(const char *pattern, const char *demangled);

#endif
