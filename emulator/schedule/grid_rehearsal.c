/* Which launches are rehearsed for their races in global memory, and in which orders. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "schedule/interleaving.h"
#include "schedule/order.h"
#include "schedule/rehearsal.h"
#include "support/random.h"
#include "support/text.h"

enum {
    LAST_GROUPS = 3,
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

static series begin_series(emu_interleaver *trial, unsigned budgets) {
    return (series){trial, emu_interleaver_spent(trial), budgets};
}

static bool may_go_on(series it) {
    return emu_interleaver_spent(it.trial) - it.start < it.budgets * emu_interleaver_budget(it.trial);
}

static bool run_ahead(emu_interleaver *trial, bool is_reversed) {
    return emu_interleave(
        trial, (emu_interleaving){EMU_RUN_AHEAD, .is_reversed = is_reversed, .cast = 1, .is_long = true});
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
        emu_interleave(trial,
                       (emu_interleaving){EMU_RUN_AHEAD, .stall = 1 + (unsigned)number, .cast = LAST_GROUPS});
    return emu_interleave(trial,
                          (emu_interleaving){EMU_SHUFFLED, .first = firsts[number % WC_COUNT(firsts)],
                                             .is_reversed = number % 2, .staggers_waves = number % 4 == 0,
                                             .cast = casts[number % WC_COUNT(casts)]});
}

/* The orders that differ most come first, in case there is no time for all. Returns whether some workgroups
 * have had little part in them. */
static bool try_orders(series all, uint64_t groups, uint64_t shuffled_orders) {
    enum { ENOUGH = 8 }; /* shuffled orders with every workgroup */
    run_ahead(all.trial, false);
    run_in_lockstep(all.trial, groups);
    if (!emu_interleaver_saw_meeting(all.trial))
        return true;
    run_ahead(all.trial, true);
    uint64_t whole = 0;
    for (uint64_t i = 0; i < shuffled_orders && may_go_on(all); i++)
        whole += run_shuffled(all.trial, groups, i);
    return whole < ENOUGH;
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
        run_ahead(trial, false);
        run_ahead(trial, true);
    }
    const series shuffled = begin_series(trial, 1);
    const uint64_t orders = kinds * SHUFFLED_ORDERS_OF_FEW * emu_rehearsal_effort(grid);
    for (uint64_t i = 0; i < orders && may_go_on(shuffled); i++) {
        emu_interleaver_choose(trial, &parties.items[i % kinds]);
        run_shuffled(trial, parties.items[i % kinds].count, i / kinds);
    }
    free(parties.items);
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

static unsigned budgets_for(const emu_grid *grid, unsigned at_first) {
    return grid->rehearsal_plan == EMU_ALL_REHEARSALS ? at_first : 1;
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
               SHUFFLED_ORDERS_OF_FEW * emu_rehearsal_effort(grid));
    pay_for(trial, grid);
}

static void rehearse_from_start(const emu_grid *grid) {
    emu_interleaver *trial = emu_interleaver_create(grid, EMU_FROM_LAUNCH);
    const bool leaves_some_out = try_orders(begin_series(trial, budgets_for(grid, 4)), grid->group_count,
                                            SHUFFLED_ORDERS * emu_rehearsal_effort(grid));
    if (leaves_some_out && grid->group_count > LAST_GROUPS)
        try_parties(trial, grid);
    pay_for(trial, grid);
}

static void warn_once(const emu_grid *grid, const emu_op *meeting, const char *cause) {
    const emu_launch *launch = grid->launch;
    if (kernel_of(grid)->is_known_as_unrehearsed || !launch->on_warning)
        return;
    kernel_of(grid)->is_known_as_unrehearsed = true;
    char *message =
        wc_format("its waves meet at `%s` at 0x%" PRIx64 ", and no rehearsal saw that: %s; a race "
                  "that needs another order can pass, so try more values of --rng-seed",
                  meeting->instruction->text, meeting->address, cause);
    launch->on_warning(launch->context, message);
    free(message);
}

#define WHAT_RAISES_IT " (" WC_ENVIRONMENT_REHEARSAL_EFFORT " raises that limit)"

void emu_rehearse_grid(emu_grid *grid) {
    if (!is_worth_rehearsing(grid) || !emu_global_waves_have_met(grid))
        return;
    const char *obstacle = grid->rehearsal_plan == EMU_NO_REHEARSALS
                               ? "the kernel has had its share of rehearsals" WHAT_RAISES_IT
                               : emu_global_obstacle_to_rewinding(grid);
    if (!obstacle)
        rehearse_from_start(grid);
    const emu_op *meeting = emu_global_unrehearsed_meeting(grid);
    if (meeting)
        warn_once(grid, meeting,
                  obstacle ? obstacle
                           : "it takes too long to get there" WHAT_RAISES_IT
                             ", or needs the host or over 64 workgroups");
}
