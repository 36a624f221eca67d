/* Which observers a launch's settings ask for. */
#ifndef EMULATOR_SCHEDULE_LISTENERS_H
#define EMULATOR_SCHEDULE_LISTENERS_H

#include "machine/observer.h"

/* Fills `list`, and returns it; or null if nobody listens. */
const emu_listener *emu_listeners_of(const emu_launch *launch, emu_listener list[EMU_MAX_LISTENERS]);

#endif
