/* A wait in global memory that counts its tries may give up long after its order has run out of time. So a
 * few of each instruction's get to go on, at no cost to the order. */
#ifndef EMULATOR_SCHEDULE_OVERTIME_H
#define EMULATOR_SCHEDULE_OVERTIME_H

#include "checks/global/sites.h"

/* Zero-initialise it. One wave has it at a time. */
typedef struct emu_overtime {
    const emu_wave *wave;       /* or null */
    const emu_site *site;       /* where that polls */
    uint64_t left;              /* instructions */
    uint64_t sites;             /* that have had it in this order: a bit for each number, round and round */
    const emu_site *unfinished; /* a wait that has outlasted it */
} emu_overtime;

void emu_overtime_start_order(emu_overtime *overtime);
/* Returns whether the wave, which waits at `site`, has it now. */
bool emu_overtime_ask(emu_overtime *overtime, const emu_wave *wave, const emu_site *site);
/* The wave has got somewhere, or no longer counts. */
void emu_overtime_end(emu_overtime *overtime, const emu_wave *wave);
/* Returns whether it pays for a step, as it does for all of the workgroup's, which may wait together. `site`
 * is the last at which that wave has polled, or null. */
bool emu_overtime_pays(emu_overtime *overtime, const emu_wave *wave, const emu_site *site,
                       uint64_t instructions);

#endif
