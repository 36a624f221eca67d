/* Which launches are rehearsed for their races in global memory, and in which orders. */
#include <limits.h>
#include <stdlib.h>

#include "schedule/interleaving.h"
#include "schedule/order.h"
#include "schedule/rehearsal.h"
#include "schedule/rehearsal_limits.h"
#include "support/random.h"

enum {
    LAST_GROUPS = 3,
    AROUND = 8, /* workgroups at a turning point */
    BEFORE = 3, /* those of them that come before it */
    STALLED_ORDERS = 8,
    SHUFFLED_ORDERS = 60,
    SHUFFLED_ORDERS_OF_FEW = 20, /* of the last workgroups, or of a party */
    /* In instructions. A kernel is rehearsed until it has this much debt, and each launch pays some back. */
    MOST_DEBT = 1 << 21,
    REPAYMENT = 1 << 7,
};

/* One series of orders. No order starts once it has had its budgets. */
typedef struct series {
    emu_interleaver *trial;
    uint64_t start; /* what had been spent before it */
    unsigned budgets;
} series;

static unsigned budgets_for(const emu_grid *grid, unsigned at_first) {
    return grid->rehearsal_plan == EMU_ALL_REHEARSALS ? at_first : 1;
}

static series begin_series(emu_interleaver *trial, unsigned budgets) {
    return (series){trial, emu_interleaver_spent(trial), budgets};
}

static bool may_go_on(series it) {
    return emu_interleaver_spent(it.trial) - it.start < it.budgets * emu_interleaver_budget(it.trial);
}

static void run_ahead(emu_interleaver *trial, bool is_reversed, emu_turning_points *points) {
    emu_interleave(trial, (emu_interleaving){EMU_RUN_AHEAD, .is_reversed = is_reversed, .cast = 1,
                                             .span = EMU_LONG_SPAN, .waits_run_out = true,
                                             .turning_points = points});
}

/* The one that stalls may hold a lock, for which the others wait only so long. */
static void run_with_stall(emu_interleaver *trial, unsigned steps) {
    emu_interleaving order = {EMU_RUN_AHEAD, .stall = steps, .cast = LAST_GROUPS, .waits_run_out = true};
    emu_interleave(trial, order);
    order.waits_run_out = false;
    if (emu_interleaver_saw_limited_wait(trial))
        emu_interleave(trial, order);
}

/* The last workgroup often has a part of its own, so it is among them. */
static void run_in_lockstep(emu_interleaver *trial, uint64_t groups) {
    emu_interleave(trial, (emu_interleaving){EMU_LOCKSTEP, .first = groups - 1, .cast = UINT_MAX});
}

/* Returns whether all the workgroups have finished. */
static bool run_shuffled(emu_interleaver *trial, uint64_t groups, uint64_t number) {
    static const unsigned casts[] = {2, 8, 3, 16, 4};
    const uint64_t firsts[] = {0, groups - 1, wc_mix64(number) % groups};
    if (number < STALLED_ORDERS)
        run_with_stall(trial, 1 + (unsigned)number);
    return emu_interleave(trial,
                          (emu_interleaving){EMU_SHUFFLED, .first = firsts[number % WC_COUNT(firsts)],
                                             .is_reversed = number % 2, .staggers_waves = number % 4 == 0,
                                             .cast = casts[number % WC_COUNT(casts)]});
}

/* The orders that differ most come first, in case there is no time for all. Returns whether some workgroups
 * have had little part in them. */
static bool try_orders(series all, uint64_t groups, uint64_t shuffled_orders, emu_turning_points *points) {
    enum { ENOUGH = 8 }; /* shuffled orders with every workgroup */
    run_ahead(all.trial, false, points);
    run_in_lockstep(all.trial, groups);
    if (!emu_interleaver_saw_meeting(all.trial))
        return true;
    run_ahead(all.trial, true, NULL);
    uint64_t whole = 0;
    for (uint64_t i = 0; i < shuffled_orders && may_go_on(all); i++)
        whole += run_shuffled(all.trial, groups, i);
    return whole < ENOUGH;
}

/* A fault in a protocol may need many steps in one order. */
static uint64_t shuffled_orders_for(const emu_grid *grid) {
    enum { FACTOR_FOR_PROTOCOLS = 8 };
    const bool has_protocol = emu_global_has_protocol(grid) && grid->rehearsal_plan == EMU_ALL_REHEARSALS;
    return SHUFFLED_ORDERS * emu_rehearsal_effort(grid) * (has_protocol ? FACTOR_FOR_PROTOCOLS : 1);
}

/* As many as there is time for get the orders that differ most; then one of each kind gets the rest. */
static void try_parties(emu_interleaver *trial, const emu_grid *grid) {
    const emu_parties parties = emu_global_find_parties(grid);
    size_t kinds = 0;
    const series basic = begin_series(trial, 1);
    for (size_t i = 0; i < parties.count && may_go_on(basic); i++) {
        const emu_party *party = &parties.items[i];
        kinds += party->is_first_of_kind;
        emu_interleaver_choose(trial, party);
        run_in_lockstep(trial, party->count);
        run_ahead(trial, false, NULL);
        run_ahead(trial, true, NULL);
    }
    const series shuffled = begin_series(trial, 1);
    const uint64_t orders = kinds * SHUFFLED_ORDERS_OF_FEW * emu_rehearsal_effort(grid);
    for (uint64_t i = 0; i < orders && may_go_on(shuffled); i++) {
        emu_interleaver_choose(trial, &parties.items[i % kinds]);
        run_shuffled(trial, parties.items[i % kinds].count, i / kinds);
    }
    emu_interleaver_choose(trial, NULL);
    free(parties.items);
}

/* Two that take a rare route only if they come first, as to raise a maximum, may race if they come together.
 */
static void try_together(emu_interleaver *trial, const emu_turning_points *forwards,
                         const emu_turning_points *backwards) {
    const emu_turning_points *lists[] = {forwards, backwards};
    emu_party party = {0};
    for (size_t list = 0; list < WC_COUNT(lists); list++) {
        /* The first of each list is only the first to have run. */
        for (size_t i = 1; i < lists[list]->count && i <= AROUND; i++) {
            unsigned place = 0;
            while (place < party.count && party.groups[place] != lists[list]->items[i])
                place++;
            party.groups[place] = lists[list]->items[i];
            party.count += place == party.count;
        }
    }
    emu_interleaver_choose(trial, &party);
    if (party.count > 1)
        try_orders(begin_series(trial, 1), party.count, SHUFFLED_ORDERS_OF_FEW, NULL);
    emu_interleaver_choose(trial, NULL);
}

/* For the workgroups that took a rare route. Returns whether there was time for it. */
static bool run_whole_grid(emu_interleaver *trial, emu_turning_points *points) {
    emu_interleaving order = {EMU_RUN_AHEAD, .cast = 1, .span = EMU_WHOLE_SPAN, .turning_points = points};
    points->count = 0;
    if (!emu_interleave(trial, order))
        return false;
    order.is_reversed = true;
    emu_turning_points backwards = {0};
    order.turning_points = &backwards;
    emu_interleave(trial, order);
    try_together(trial, points, &backwards);
    free(backwards.items);
    return true;
}

/* Past so many workgroups. No later order sees their accesses, so one in lockstep goes on beyond them first.
 */
static bool advance(emu_interleaver *trial, const emu_grid *grid, uint64_t first, uint64_t count) {
    emu_interleaver_choose(trial, NULL);
    emu_interleave(trial,
                   (emu_interleaving){EMU_LOCKSTEP, first, WC_MIN(count + AROUND, grid->group_count - first),
                                      .cast = UINT_MAX, .span = EMU_WHOLE_SPAN});
    const bool have_finished = emu_interleave(
        trial, (emu_interleaving){EMU_RUN_AHEAD, first, count, .cast = 1, .span = EMU_WHOLE_SPAN});
    if (have_finished)
        emu_interleaver_advance(trial);
    return have_finished;
}

/* The workgroups around each get other orders, from memory as those before them have left it. */
static void try_turning_points(emu_interleaver *trial, const emu_grid *grid,
                               const emu_turning_points *points) {
    uint64_t first = 0, spent_on_orders = 0;
    for (const uint32_t *point = points->items; point < points->items + points->count; point++) {
        if (*point <= first + BEFORE + 1 || *point + 1 >= grid->group_count)
            continue;
        const uint64_t budget = emu_interleaver_budget(trial), earlier = *point - BEFORE - first;
        if (spent_on_orders >= 6 * budget || !advance(trial, grid, first, earlier))
            return;
        first += earlier;
        emu_party around = {.count = (unsigned)WC_MIN(grid->group_count - first, (uint64_t)AROUND)};
        for (unsigned i = 0; i < around.count; i++)
            around.groups[i] = (uint32_t)first + i;
        emu_interleaver_choose(trial, &around);
        const series all = begin_series(trial, spent_on_orders < budget ? budgets_for(grid, 4) : 0);
        try_orders(all, around.count, shuffled_orders_for(grid), NULL);
        spent_on_orders += emu_interleaver_spent(trial) - all.start;
    }
}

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
    grid->may_hold_back = grid->group_count > LAST_GROUPS + 1;
}

void emu_hold_back_last_groups(emu_grid *grid, emu_turn turn) {
    const bool is_of_use = turn != EMU_TURN_FINISHED || grid->rehearsal_plan != EMU_NO_REHEARSALS;
    if (is_of_use && grid->may_hold_back && emu_global_waves_have_met(grid) &&
        atomic_exchange(&grid->may_hold_back, false))
        emu_order_hold_back(grid->order, LAST_GROUPS);
}

void emu_rehearse_last_groups(emu_grid *grid) {
    emu_party last = {0};
    last.count = emu_order_list_unstarted(grid->order, last.groups, LAST_GROUPS);
    emu_order_hold_back(grid->order, 0);
    if (!is_worth_rehearsing(grid) || grid->rehearsal_plan == EMU_NO_REHEARSALS)
        return;
    emu_interleaver *trial = emu_interleaver_create(grid, EMU_FROM_NOW);
    emu_interleaver_choose(trial, &last);
    try_orders(begin_series(trial, budgets_for(grid, 2)), last.count,
               SHUFFLED_ORDERS_OF_FEW * emu_rehearsal_effort(grid), NULL);
    pay_for(trial, grid);
}

/* Returns an instruction to which the orders could not follow all the workgroups, or null. */
static const emu_site *try_parts_of_grid(emu_interleaver *trial, const emu_grid *grid,
                                         emu_turning_points *points) {
    if (grid->group_count > LAST_GROUPS)
        try_parties(trial, grid);
    const emu_site *rare = emu_global_rare_route(grid);
    const bool ran_all = rare && run_whole_grid(trial, points);
    try_turning_points(trial, grid, points);
    const emu_site *unseen = emu_global_unrehearsed_access(grid);
    return ran_all ? NULL : unseen ? unseen : rare;
}

static void rehearse_from_start(const emu_grid *grid) {
    emu_interleaver *trial = emu_interleaver_create(grid, EMU_FROM_LAUNCH);
    emu_turning_points points = {0};
    const bool leaves_some_out = try_orders(begin_series(trial, budgets_for(grid, 4)), grid->group_count,
                                            shuffled_orders_for(grid), &points);
    const emu_site *not_reached = leaves_some_out ? try_parts_of_grid(trial, grid, &points) : NULL;
    free(points.items);
    pay_for(trial, grid);
    if (!emu_tell_of_limit(grid, EMU_MEETING_NOT_REACHED, emu_global_unrehearsed_meeting(grid)))
        emu_tell_of_limit(grid, EMU_ROUTE_NOT_REACHED, not_reached);
}

void emu_rehearse_grid(emu_grid *grid) {
    if (!is_worth_rehearsing(grid) || !emu_global_waves_have_met(grid))
        return;
    emu_tell_of_limit(grid, EMU_TRIAL_UNFINISHED, emu_global_unfinished_trial(grid));
    const emu_site *meeting = emu_global_unrehearsed_meeting(grid);
    if (grid->rehearsal_plan == EMU_NO_REHEARSALS)
        emu_tell_of_limit(grid, EMU_SHARE_IS_SPENT, meeting);
    else if (emu_global_has_taken_turns(grid))
        emu_tell_of_limit(grid, EMU_LAUNCHES_TOOK_TURNS, meeting);
    else if (emu_global_has_heard_from_host(grid))
        emu_tell_of_limit(grid, EMU_HOST_TOOK_PART, meeting);
    else if (!emu_global_has_originals(grid))
        emu_tell_of_limit(grid, EMU_TOO_MUCH_TO_REWIND, meeting);
    else
        rehearse_from_start(grid);
}
