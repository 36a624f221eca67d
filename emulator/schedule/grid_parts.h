/* An order gets through only a part of a large grid. These are the parts that are worth orders of their own.
 */
#ifndef EMULATOR_SCHEDULE_GRID_PARTS_H
#define EMULATOR_SCHEDULE_GRID_PARTS_H

#include "schedule/interleaving.h"

typedef struct emu_parts_missed {
    const emu_site
        *route; /* an instruction to which the orders could not follow all the workgroups, or null */
    bool for_lack_of_time; /* a turning point, or a kind of party */
} emu_parts_missed;

/* After the orders of the whole grid, which have found `points`; no other may follow. */
emu_parts_missed emu_try_parts_of_grid(emu_interleaver *trial, const emu_grid *grid,
                                       emu_turning_points *points);

#endif
