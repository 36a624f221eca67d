/* Which launches are rehearsed for their races in global memory, and when. */
#include <stdlib.h>

#include "schedule/grid_parts.h"
#include "schedule/order.h"
#include "schedule/rehearsal.h"
#include "schedule/rehearsal_limits.h"
#include "schedule/series.h"

/* In instructions. A kernel is rehearsed until it has this much debt, and each launch pays some back. */
enum { MOST_DEBT = 1 << 21, REPAYMENT = 1 << 7 };

static emu_routine *kernel_of(const emu_grid *grid) {
    return grid->first_op->block->routine;
}

/* More effort gives more to each launch, and to more launches. */
static void pay_for(emu_interleaver *trial, const emu_grid *grid) {
    const uint64_t effort = emu_rehearsal_effort(grid);
    kernel_of(grid)->rehearsal_debt += emu_interleaver_spent(trial) / effort / effort;
    emu_interleaver_free(trial);
}

static bool is_worth_rehearsing(const emu_grid *grid) {
    /* A mutant's code cannot run without its listener, which counts what it sees. */
    return !grid->stopped && emu_global_may_depend_on_order(grid) && !grid->launch->settings.mutation;
}

void emu_plan_rehearsals(emu_grid *grid) {
    if (!is_worth_rehearsing(grid))
        return;
    uint64_t *debt = &kernel_of(grid)->rehearsal_debt;
    *debt -= WC_MIN(*debt, (uint64_t)REPAYMENT);
    grid->rehearsal_plan = *debt >= MOST_DEBT       ? EMU_NO_REHEARSALS
                           : *debt >= MOST_DEBT / 8 ? EMU_FEW_REHEARSALS
                                                    : EMU_ALL_REHEARSALS;
    if (grid->rehearsal_plan != EMU_NO_REHEARSALS)
        emu_global_prepare_to_rewind(grid);
    grid->may_hold_back = grid->group_count > EMU_LAST_GROUPS + 1;
}

void emu_hold_back_last_groups(emu_grid *grid, emu_turn turn) {
    const bool is_of_use = turn != EMU_TURN_FINISHED || grid->rehearsal_plan != EMU_NO_REHEARSALS;
    if (is_of_use && grid->may_hold_back && emu_global_waves_have_met(grid) &&
        atomic_exchange(&grid->may_hold_back, false))
        emu_order_hold_back(grid->order, EMU_LAST_GROUPS);
}

void emu_rehearse_last_groups(emu_grid *grid) {
    emu_party last = {0};
    last.count = emu_order_list_unstarted(grid->order, last.groups, EMU_LAST_GROUPS);
    emu_order_hold_back(grid->order, 0);
    if (!is_worth_rehearsing(grid) || grid->rehearsal_plan == EMU_NO_REHEARSALS)
        return;
    emu_interleaver *trial = emu_interleaver_create(grid, EMU_FROM_NOW);
    emu_interleaver_choose(trial, &last);
    emu_try_orders(emu_begin_series(trial, emu_budgets_for(grid, 2)), last.count,
                   EMU_SHUFFLED_ORDERS_OF_FEW * emu_rehearsal_effort(grid), NULL);
    pay_for(trial, grid);
}

/* Returns whether it has told of a limit. */
static bool rehearse_from_start(const emu_grid *grid) {
    emu_interleaver *trial = emu_interleaver_create(grid, EMU_FROM_LAUNCH);
    emu_turning_points points = {0};
    const bool leaves_some_out = emu_try_orders(emu_begin_series(trial, emu_budgets_for(grid, 4)),
                                                grid->group_count, emu_shuffled_orders_for(grid), &points);
    if (emu_waves_meet_in_lds(grid))
        emu_try_stalled_waves(trial);
    const emu_parts_missed missed =
        leaves_some_out ? emu_try_parts_of_grid(trial, grid, &points) : (emu_parts_missed){0};
    free(points.items);
    const bool left_wait = emu_interleaver_left_wait_in_lds(trial);
    const bool left_group =
        emu_interleaver_left_group_in_reverse(trial) && grid->rehearsal_plan == EMU_ALL_REHEARSALS;
    const emu_site *long_wait = emu_interleaver_unfinished_wait(trial);
    pay_for(trial, grid);
    return emu_tell_of_limit(grid, EMU_WAIT_UNFINISHED, long_wait) ||
           emu_tell_of_limit(grid, EMU_WAIT_IN_LDS_UNFINISHED, left_wait ? emu_global_meeting(grid) : NULL) ||
           emu_tell_of_limit(grid, EMU_MEETING_NOT_REACHED, emu_global_unrehearsed_meeting(grid)) ||
           emu_tell_of_limit(grid, EMU_ROUTE_NOT_REACHED, missed.route) ||
           emu_tell_of_limit(grid, EMU_WORKGROUP_UNFINISHED, left_group ? emu_global_meeting(grid) : NULL) ||
           emu_tell_of_limit(grid, EMU_PARTS_LEFT_OUT,
                             missed.for_lack_of_time ? emu_global_meeting(grid) : NULL);
}

/* They have shared no global memory by that, but might have if another had come first. */
static void rehearse_meetings_in_lds(const emu_grid *grid) {
    emu_interleaver *trial = emu_interleaver_create(grid, EMU_FROM_LAUNCH);
    emu_try_orders(emu_begin_series(trial, 1), grid->group_count, EMU_SHUFFLED_ORDERS_OF_FEW, NULL);
    pay_for(trial, grid);
}

/* Returns whether it has told of a limit. */
static bool rehearse_if_possible(const emu_grid *grid) {
    const emu_site *meeting = emu_global_unrehearsed_meeting(grid);
    if (grid->rehearsal_plan == EMU_NO_REHEARSALS)
        return emu_tell_of_limit(grid, EMU_SHARE_IS_SPENT, meeting);
    if (emu_global_has_taken_turns(grid))
        return emu_tell_of_limit(grid, EMU_LAUNCHES_TOOK_TURNS, meeting);
    if (emu_global_has_heard_from_host(grid))
        return emu_tell_of_limit(grid, EMU_HOST_TOOK_PART, meeting);
    if (!emu_global_has_originals(grid))
        return emu_tell_of_limit(grid, EMU_TOO_MUCH_TO_REWIND, meeting);
    if (emu_global_waves_have_met(grid))
        return rehearse_from_start(grid);
    rehearse_meetings_in_lds(grid);
    return false;
}

void emu_rehearse_grid(emu_grid *grid) {
    if (!grid->stopped && !grid->launch->settings.mutation)
        emu_tell_of_limit(grid, EMU_SEARCH_UNFINISHED, emu_global_unfinished_search(grid));
    if (!is_worth_rehearsing(grid) || !(emu_global_waves_have_met(grid) || emu_waves_meet_in_lds(grid)))
        return;
    const bool has_told = emu_tell_of_limit(grid, EMU_WAIT_UNFINISHED, emu_global_unfinished_trial(grid));
    if (!rehearse_if_possible(grid) && !has_told)
        emu_tell_of_limit(grid, EMU_ORDER_UNTRIED, emu_global_untried_access(grid));
}
