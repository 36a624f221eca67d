/* What memory held before a launch changed it, so that its rehearsals can start from there once it is over.
 */
#ifndef EMULATOR_CHECKS_GLOBAL_ORIGINALS_H
#define EMULATOR_CHECKS_GLOBAL_ORIGINALS_H

#include "checks/global/access.h"

/* Both come before the access. The first is for the launch itself, whose wave has the lines' locks. */
void emu_keep_originals(const emu_global_access *access, const emu_run *runs, unsigned count);
/* Puts them in a rehearsal's overlay, where it has not stored. */
void emu_restore_originals(const emu_global_access *access, const emu_run *runs, unsigned count);

#endif
