/* Where the value in a register goes, from the code alone. Where that cannot be told, it goes everywhere. */
#ifndef EMULATOR_CHECKS_GLOBAL_USES_H
#define EMULATOR_CHECKS_GLOBAL_USES_H

#include "machine/op.h"

/* Whether `op`, or what follows it, may read what the register holds now. `number` is as in arch/registers.h.
 */
bool emu_is_live_at(const emu_op *op, unsigned number);

/* Whether the instruction draws from a counter only to know where to store. Its wave does the same whatever
 * it draws, so it cannot count on what those before it have done. */
bool emu_only_draws_slots(const emu_op *op);
/* Whether what an atomic access reads has no bearing on the wave's later accesses, but for the values that
 * they store and the retries of a compare-and-swap. */
bool emu_is_only_data(const emu_op *op);

/* Whether a load may be that of a wait: its value may decide a branch, and there is a short way back to it
 * that changes neither its address nor global memory. */
bool emu_may_poll(const emu_op *load);

/* How what a load reads becomes part of what a store writes. */
typedef enum emu_write_back {
    EMU_WRITE_BACK_UNKNOWN,
    EMU_NO_WRITE_BACK,
    EMU_MIXES,  /* with other values, for all that is known */
    EMU_COUNTS, /* with constants alone */
} emu_write_back;

emu_write_back emu_write_back_of(const emu_op *load, const emu_op *store);

/* Whether a load follows an atomic one with no branch between, and only selects use its value. That is what
 * the compiler makes of `flag ? data : 0` where the address is known to be good: it loads whatever the flag
 * says. */
bool emu_is_speculative(const emu_op *load);

#endif
