/* The environment in which an adapted program meets the device that our options choose. */
#ifndef ADAPTED_ENVIRONMENT_H
#define ADAPTED_ENVIRONMENT_H

#include "harness/result.h"

/* Fills `environment` with ours, the order, the target's row, and what leads HIP to the emulator or to the
 * right GPU. It ends with a null. Free it whatever this returns. */
bool wc_adapted_environment(const char *order, wc_strings *environment, wc_error *error);

#endif
