#ifndef EMULATOR_INSTRUCTIONS_MEMORY_ATOMIC_H
#define EMULATOR_INSTRUCTIONS_MEMORY_ATOMIC_H

#include "machine/mode.h"

/* On 4 or 8 aligned bytes, atomically for the host's threads too. Returns what they held. `flushed` has the
 * bits of MODE, among those that keep f32 denormals, that are clear and that this atomic follows. */
uint64_t emu_atomic_apply(wc_atomic atomic, uint32_t flushed, void *memory, uint64_t data, uint64_t second);

#endif
