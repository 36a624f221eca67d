/* Why the emulator turned a request down. A runtime's layer maps these to its own codes. */
#ifndef EMULATOR_STATUS_H
#define EMULATOR_STATUS_H

#include "support/error.h"

typedef enum emu_status {
    EMU_OK,
    EMU_INVALID_VALUE,
    EMU_INVALID_IMAGE,
    EMU_WRONG_TARGET,
    EMU_OUT_OF_MEMORY,
    EMU_EMPTY_GRID,
    EMU_EMPTY_BLOCK,
    EMU_GRID_TOO_LARGE,
    EMU_BLOCK_TOO_LARGE,
    EMU_PARTIAL_BLOCK,
    EMU_TOO_MUCH_LDS,
    EMU_BEYOND_LAUNCH_BOUNDS,
    EMU_TOO_MUCH_SCRATCH,
    EMU_GRID_NOT_RESIDENT,
    EMU_STATUSES,
} emu_status;

/* For `return EMU_REFUSE(status, error, format, ...)`. */
#define EMU_REFUSE(status, ...) (wc_error_set(__VA_ARGS__), (status))

#endif
