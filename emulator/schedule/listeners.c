#include "schedule/listeners.h"

#include "checks/checks.h"
#include "mutation/observers.h"

const emu_listener *emu_listeners_of(const emu_launch *launch, emu_listener list[EMU_MAX_LISTENERS]) {
    emu_listener *next = list;
    /* First, so that the others see the code as it has been changed. */
    if (launch->mutation)
        *next++ = emu_mutation_listener(launch->mutation);
    if (launch->checks & ~WC_CHECK_API)
        *next++ = (emu_listener){&emu_checks, NULL};
    if (launch->extra_listener)
        *next++ = *launch->extra_listener;
    *next = (emu_listener){0};
    return next == list ? NULL : list;
}
