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

/* Whether what the load reads may become part of what the store writes. */
bool emu_may_write_back(const emu_op *load, const emu_op *store);

/* Whether a load follows an atomic one with no branch between, and only selects use its value. That is what
 * the compiler makes of `flag ? data : 0` where the address is known to be good: it loads whatever the flag
 * says. */
bool emu_is_speculative(const emu_op *load);

#endif
