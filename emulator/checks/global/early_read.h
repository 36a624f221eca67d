/* Would the wave have gone on all the same, had it come before the flag was set?
 *
 * A read of a flag orders its wave after the writer only in the runs where the writer came first. So a fork
 * of the workgroup makes the read again with a value that the word held earlier. If it then touches what only
 * the later value would have handed over, the two race, although this run had them in order. */
#ifndef EMULATOR_CHECKS_GLOBAL_EARLY_READ_H
#define EMULATOR_CHECKS_GLOBAL_EARLY_READ_H

#include "checks/global/access.h"

/* Before an access that acquires. It has the locks of its own stripes, and may be left with all of them. */
void emu_try_early_reads(const emu_global_access *access, const emu_run *runs, unsigned count);

/* The access comes after one of another workgroup, by way of a signal. That has been tried in a rehearsal, or
 * if the workgroup's reads have had their trials in full. */
static inline void emu_note_reliance(const emu_global_access *access) {
    emu_site_mark(access->group->untried_read ? &access->site->relies_untried : &access->site->relies_tried);
}

#endif
