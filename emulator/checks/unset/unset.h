/* The check `unset-value`. Registers, LDS, scratch and new device memory start unset. Compiled code copies
 * such bits and computes on them all the time, so they are only followed: it is a finding when one forms an
 * address, decides a branch or EXEC, or has been computed into something that is stored to global memory. */
#ifndef EMULATOR_CHECKS_UNSET_UNSET_H
#define EMULATOR_CHECKS_UNSET_UNSET_H

#include "machine/observer.h"

extern const emu_observer emu_unset_observer;

/* Spares the block's operations their own tests, if all the registers that it names are set. */
void emu_unset_enter(emu_wave *wave, const emu_basic_block *block);

/* What some ALU instructions, waits and branches read and write in all. They run one after another, with no
 * DPP, and under one EXEC as far as the VALU goes. Null if the check does not listen; else the caller frees
 * it. */
struct emu_unset_summary *emu_unset_summarise(const emu_op *first, size_t count);
/* Takes the place of `issue` for them, unless they read an unset bit. */
bool emu_unset_follow_summary(emu_wave *wave, const struct emu_unset_summary *summary);

/* Whether every wave is likely to read an unset bit there. On gfx10 to gfx12, LLVM works out a thread's index
 * with the 64-bit multiply-add, and leaves the upper half of the addend unset. */
bool emu_unset_is_expected_at(const emu_op *op);

/* Whether an access to LDS between these addresses, which has issued, is sure to meet nothing unset. */
bool emu_unset_can_ignore(const emu_wave *wave, const emu_op *op, uint32_t low, uint32_t high);

/* The lanes of a VGPR that hold any unset bit; none if the check is off. */
uint64_t emu_unset_lanes(const emu_wave *wave, unsigned vgpr);

#endif
