#ifndef EMULATOR_DECODE_CODE_H
#define EMULATOR_DECODE_CODE_H

#include "machine/observer.h"

/* A module's code for one wave size, as one set of listeners prepares it. It lasts as long as the module. */
typedef struct emu_code_version emu_code_version;

/* Both are safe on any thread. */
emu_code_version *emu_code_version_of(const emu_module *module, unsigned wave_size,
                                      const emu_listener *listeners);
/* The operation at an address, for a wave with that setting; its function is decoded, lowered and prepared on
 * first use. On failure `kind` tells a wild jump from a decoder that failed. */
const emu_op *emu_code_find(emu_code_version *version, uint64_t address, uint32_t setting,
                            emu_finding_kind *kind, wc_error *error);

#endif
