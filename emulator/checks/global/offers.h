/* Flags within a workgroup that have no signal: those in LDS, and plain ones in a launch without signals. Any
 * store may turn out to be one, so a wave keeps a history of what it had done and known at each. */
#ifndef EMULATOR_CHECKS_GLOBAL_OFFERS_H
#define EMULATOR_CHECKS_GLOBAL_OFFERS_H

#include "checks/global/state.h"

/* A wave stores to global memory; another turns out to be polling that. global.h has the same for LDS. */
void emu_offer_through_store(emu_wave *wave);
void emu_accept_through_store(emu_wave *wave, const emu_touch *store);

void emu_forget_offers(emu_wave_global *wave);
/* It has passed a barrier, which hands over more. The latest stays, for its stores that add nothing to it. */
void emu_forget_older_offers(emu_wave_global *wave);

#endif
