/* Tells the user where the search for races has met a limit: once for each kernel and limit. */
#ifndef EMULATOR_SCHEDULE_REHEARSAL_LIMITS_H
#define EMULATOR_SCHEDULE_REHEARSAL_LIMITS_H

#include "checks/global/sites.h"
#include "machine/grid.h"

typedef enum emu_rehearsal_limit {
    EMU_SHARE_IS_SPENT,
    EMU_LAUNCHES_TOOK_TURNS,
    EMU_HOST_TOOK_PART,
    EMU_TOO_MUCH_TO_REWIND,
    EMU_MEETING_NOT_REACHED,
    EMU_ROUTE_NOT_REACHED,
    EMU_WORKGROUP_UNFINISHED,
    EMU_PARTS_LEFT_OUT,
    EMU_WAIT_UNFINISHED,
    EMU_WAIT_IN_LDS_UNFINISHED,
    EMU_ORDER_UNTRIED,
    EMU_SEARCH_UNFINISHED,
} emu_rehearsal_limit;

/* Says nothing if the site in question is null. Returns whether it is not. */
bool emu_tell_of_limit(const emu_grid *grid, emu_rehearsal_limit limit, const emu_site *site);

#endif
