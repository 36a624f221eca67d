/* Accesses after which a wave should let others have a turn. */
#ifndef EMULATOR_INSTRUCTIONS_MEMORY_TURNS_H
#define EMULATOR_INSTRUCTIONS_MEMORY_TURNS_H

#include "machine/wave.h"

/* A wave that comes round to an atomic or a fence again may be working through a queue. Left to itself it
 * would do all the work, or all its side of it, and no other would race with it. */
void emu_give_way_in_a_loop(emu_wave *wave, const emu_op *op);

/* The wave has read `value` with an atomic. One that keeps finding the same is waiting, even if it counts its
 * tries and so is never in the same state twice. */
void emu_note_look(emu_wave *wave, uint64_t address, uint32_t value);

#endif
