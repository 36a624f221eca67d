#ifndef EMULATOR_DECODE_CODE_H
#define EMULATOR_DECODE_CODE_H

#include "machine/wave.h"

/* The operation at an address of the launch's module; its function is decoded and lowered on first use. Safe
 * on any thread. On failure `kind` tells a wild jump from a decoder that failed. */
const emu_op *emu_code_find(const emu_launch *launch, unsigned wave_size, uint64_t address,
                            emu_finding_kind *kind, wc_error *error);

#endif
