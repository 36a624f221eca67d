#include "schedule/rehearsal_limits.h"

#include <stdlib.h>

#include "support/text.h"

/* The instruction stands between the two texts. */
static const struct {
    const char *before, *after;
    bool effort_helps;
} notes[] = {
    [EMU_SHARE_IS_SPENT] =
        {"its waves meet at",
         ", and this launch is not rehearsed, since earlier ones have had the kernel's share", true},
    [EMU_LAUNCHES_TOOK_TURNS] =
        {"its waves meet at", ", and no rehearsal saw that, since another launch with atomics ran meanwhile",
         false},
    [EMU_HOST_TOOK_PART] = {"its waves meet at", ", and no rehearsal saw that, since they wait for the host",
                            false},
    [EMU_TOO_MUCH_TO_REWIND] = {"its waves meet at",
                                ", and no rehearsal saw that, since the launch changes too much memory",
                                false},
    [EMU_MEETING_NOT_REACHED] =
        {"its waves meet at",
         ", and no rehearsal saw that: it takes too long to get there, or needs the host, "
         "a rare order, or over 64 workgroups or 256 waves",
         true},
    [EMU_ROUTE_NOT_REACHED] =
        {"no rehearsal could follow all its workgroups as far as",
         ": it takes too long to get there, or needs the host, or over 64 workgroups or 256 waves", true},
    [EMU_WAIT_UNFINISHED] = {"the wait at",
                             " may give up, and a trial or a rehearsal was too short to see what follows",
                             true},
    [EMU_WORKGROUP_UNFINISHED] =
        {"its waves meet at",
         ", so often that a workgroup was rehearsed to its end in one order but not in the opposite", true},
    [EMU_PARTS_LEFT_OUT] = {"its waves meet at",
                            ", and its workgroups meet in more ways than there is time to rehearse", true},
    [EMU_WAIT_IN_LDS_UNFINISHED] = {"a wait in LDS may give up before",
                                    ", and no rehearsal was long enough to see that", true},
    [EMU_ORDER_UNTRIED] =
        {"a flag, counter or lock orders",
         ", and no rehearsal or trial has put that to the test: the trials were too short or too few", true},
    [EMU_SEARCH_UNFINISHED] = {"there are too many earlier accesses for all to be compared with", "", true},
};

bool emu_tell_of_limit(const emu_grid *grid, emu_rehearsal_limit limit, const emu_site *site) {
    const emu_launch *launch = grid->launch;
    unsigned *told = &grid->first_op->block->routine->rehearsal_limits_told;
    if (!site || *told >> limit & 1 || !launch->on_warning)
        return site;
    *told |= 1U << limit;
    const char *effort = "a greater --rehearsal-effort (" WC_ENVIRONMENT_REHEARSAL_EFFORT ") or ";
    char *after = wc_format("%s; a race can pass, so try %smore values of --rng-seed", notes[limit].after,
                            notes[limit].effort_helps ? effort : "");
    launch->on_warning(launch->context, notes[limit].before,
                       &(emu_code_place){site->op->instruction->text, site->op->address, site->callers},
                       after);
    free(after);
    return true;
}
