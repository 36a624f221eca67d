/* The host can stand between two workgroups, as where it empties a ring that they fill. What it has read
 * before it sets a flag is not known, so the flag hands over all that the launch has offered it. The pool
 * holds that. */
#ifndef EMULATOR_CHECKS_GLOBAL_HOST_FLAGS_H
#define EMULATOR_CHECKS_GLOBAL_HOST_FLAGS_H

#include "checks/global/access.h"

/* Whether the access may set a flag for the host. */
bool emu_may_signal_host(const emu_global_access *access);
/* Whether its wave waits for a flag which is set, and not by this launch. */
bool emu_hears_from_host(const emu_global_access *access);

#endif
