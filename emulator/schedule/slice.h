#ifndef EMULATOR_SCHEDULE_SLICE_H
#define EMULATOR_SCHEDULE_SLICE_H

#include "machine/wave.h"

/* Runs a ready wave until it stops being ready, or the next wave is due. Returns the number of instructions.
 */
uint64_t emu_run_slice(emu_wave *wave);

#endif
