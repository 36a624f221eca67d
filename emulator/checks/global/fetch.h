/* The lines of an access are seldom in the host's cache, so all are sent for before any is looked at; and so
 * are those that are likely to be wanted next. */
#ifndef EMULATOR_CHECKS_GLOBAL_FETCH_H
#define EMULATOR_CHECKS_GLOBAL_FETCH_H

#include "checks/global/access.h"

/* Gives the first line of each run. The wave has their locks. */
void emu_fetch_lines(const emu_global_access *access, const emu_run *runs, unsigned count, emu_line **lines);

#endif
