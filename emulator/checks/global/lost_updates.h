/* Lanes that read one word and write it back, as in `counts[key]++`, all store one value; but all of their
 * updates except one are lost. */
#ifndef EMULATOR_CHECKS_GLOBAL_LOST_UPDATES_H
#define EMULATOR_CHECKS_GLOBAL_LOST_UPDATES_H

#include "checks/global/access.h"

/* Of a store that `overwrites_own_read` and whose lanes are not all apart, before it happens. */
void emu_look_for_lost_update(const emu_global_access *access);

#endif
