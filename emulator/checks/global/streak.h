/* A rehearsal lets a wave poll many thousands of times while the others stand still. Only the first poll of
 * each instruction can meet anything new. */
#ifndef EMULATOR_CHECKS_GLOBAL_STREAK_H
#define EMULATOR_CHECKS_GLOBAL_STREAK_H

#include "checks/global/access.h"

/* For every access of a rehearsal. Returns whether it is such a repeat. */
bool emu_continues_streak(const emu_global_access *access, const emu_run *runs, unsigned count);

#endif
