/* Which launches are rehearsed for their races in global memory, and in which orders. */
#include <limits.h>

#include "checks/global/global.h"
#include "schedule/interleaving.h"
#include "schedule/order.h"
#include "schedule/rehearsal.h"
#include "support/random.h"

enum {
    /* How many are held back. By chance some of the crowd share a word, however far apart they are in the
       grid. */
    CROWD = 64,
    CROWD_WAVES = 128, /* at once: their memory comes on top of the launch's shadow */
    LAST_GROUPS = 3,
    STALLED_ORDERS = 8,
    /* In instructions. A kernel is rehearsed until it has this much debt, and each launch pays some back. */
    MOST_DEBT = 1 << 21,
    REPAYMENT = 1 << 7,
    MOST_IN_VAIN = 4, /* launches in a row whose waves turn out not to meet */
};

typedef struct effort {
    unsigned shuffled_orders;
    unsigned budgets; /* of one order, after which no other starts; with none, there is only the lockstep */
} effort;

/* A kernel's first launches get the most. */
static const effort without_debt = {60, 4}, with_debt = {60, 1}, of_crowd = {0}, of_last_groups = {20, 3};

static emu_interleaving stalled_order(unsigned number) {
    return (emu_interleaving){EMU_RUN_AHEAD, .stall = 1 + number, .cast = LAST_GROUPS};
}

static emu_interleaving shuffled_order(unsigned number, uint64_t groups) {
    static const unsigned casts[] = {2, 8, 3, 16, 4};
    const uint64_t firsts[] = {0, groups - 1, wc_mix64(number) % groups};
    return (emu_interleaving){EMU_SHUFFLED, .first = firsts[number % WC_COUNT(firsts)],
                              .is_reversed = number % 2, .staggers_waves = number % 4 == 0,
                              .cast = casts[number % WC_COUNT(casts)]};
}

static bool is_within(const emu_interleaver *trial, effort allowed) {
    return emu_interleaver_spent(trial) < allowed.budgets * emu_interleaver_budget(trial);
}

static void try_stride(emu_interleaver *trial, uint64_t stride, unsigned cast, effort allowed) {
    if (is_within(trial, allowed))
        emu_interleave(trial, (emu_interleaving){EMU_LOCKSTEP, .stride = stride, .cast = cast});
}

/* The workgroups that share a tile, as in split-K, are often a row apart, or one in each equal part of the
 * grid. */
static void try_strides(emu_interleaver *trial, const emu_grid *grid, effort allowed) {
    enum { MOST_PARTS = 16 };
    if (grid->groups[0] > 1 && grid->groups[1] > 1)
        try_stride(trial, grid->groups[0], grid->groups[1], allowed);
    for (unsigned parts = MOST_PARTS; parts > 1; parts--) {
        bool is_greatest = grid->group_count % parts == 0;
        for (unsigned more = 2 * parts; more <= MOST_PARTS; more += parts)
            is_greatest &= grid->group_count % more != 0;
        if (is_greatest)
            try_stride(trial, grid->group_count / parts, parts, allowed);
    }
}

/* The orders that differ most come first, in case there is no time for all. Returns whether some workgroups
 * have had little part in them. */
static bool try_orders(emu_interleaver *trial, const emu_grid *grid, uint64_t groups, effort allowed) {
    if (!allowed.budgets)
        return !emu_interleave(trial,
                               (emu_interleaving){EMU_LOCKSTEP, .cast = CROWD_WAVES / grid->waves_per_group});
    enum { ENOUGH = 8 }; /* shuffled orders of the whole grid */
    const bool is_whole =
        emu_interleave(trial, (emu_interleaving){EMU_RUN_AHEAD, .cast = 1, .is_long = true});
    /* The last workgroup often has a part of its own. */
    if ((!is_whole || emu_interleaver_saw_meeting(trial)) &&
        !emu_interleave(trial, (emu_interleaving){EMU_LOCKSTEP, .first = groups - 1, .cast = UINT_MAX}) &&
        groups > CROWD)
        try_strides(trial, grid, allowed);
    if (!emu_interleaver_saw_meeting(trial))
        return !is_whole;
    emu_interleave(trial, (emu_interleaving){EMU_RUN_AHEAD, .is_reversed = true, .cast = 1, .is_long = true});
    unsigned whole = 0;
    for (unsigned i = 0; i < allowed.shuffled_orders && is_within(trial, allowed); i++) {
        if (i < STALLED_ORDERS)
            emu_interleave(trial, stalled_order(i));
        whole += emu_interleave(trial, shuffled_order(i, groups));
    }
    return whole < ENOUGH;
}

static emu_routine *kernel_of(const emu_grid *grid) {
    return grid->first_op->block->routine;
}

static bool rehearse(emu_grid *grid, const uint64_t *groups, uint64_t count, effort allowed) {
    emu_interleaver *trial = emu_interleaver_create(grid, groups, count);
    const bool leaves_some_out = try_orders(trial, grid, count, allowed),
               have_met = emu_interleaver_saw_meeting(trial);
    kernel_of(grid)->rehearsal_debt += emu_interleaver_spent(trial);
    grid->was_rehearsed |= have_met;
    emu_interleaver_free(trial);
    return leaves_some_out;
}

static bool is_worth_rehearsing(const emu_grid *grid) {
    /* A mutant's code cannot run without its listener, which counts what it sees. */
    return emu_global_may_depend_on_order(grid) && !grid->launch->settings.mutation;
}

void emu_rehearse_grid(emu_grid *grid) {
    if (!is_worth_rehearsing(grid))
        return;
    uint64_t *debt = &kernel_of(grid)->rehearsal_debt;
    *debt -= WC_MIN(*debt, (uint64_t)REPAYMENT);
    if (*debt >= MOST_DEBT || kernel_of(grid)->vain_rehearsals >= MOST_IN_VAIN)
        return;
    kernel_of(grid)->vain_rehearsals++;
    const effort allowed = *debt < MOST_DEBT / 8 ? without_debt : with_debt;
    if (rehearse(grid, NULL, grid->group_count, allowed) && grid->group_count > LAST_GROUPS)
        emu_order_hold_back(grid->order, grid->group_count > CROWD ? CROWD : LAST_GROUPS);
}

void emu_rehearse_last_groups(emu_grid *grid) {
    uint64_t groups[CROWD];
    const unsigned count = emu_order_list_unstarted(grid->order, groups, CROWD);
    if (is_worth_rehearsing(grid) && emu_global_waves_have_met(grid) && !grid->groups_resident &&
        !grid->stopped)
        rehearse(grid, groups, count, count == CROWD ? of_crowd : of_last_groups);
    emu_order_hold_back(grid->order, count == CROWD ? LAST_GROUPS : 0);
}

void emu_review_rehearsals(const emu_grid *grid) {
    const emu_launch *launch = grid->launch;
    if (!is_worth_rehearsing(grid) || !(grid->was_rehearsed || emu_global_waves_have_met(grid)))
        return;
    kernel_of(grid)->vain_rehearsals = 0;
    if (grid->was_rehearsed || kernel_of(grid)->is_known_as_unrehearsed || !launch->on_warning)
        return;
    kernel_of(grid)->is_known_as_unrehearsed = true;
    launch->on_warning(launch->context,
                       "its waves meet at atomics, but no rehearsal saw that, as it runs too long or too "
                       "often, or waits for other work; "
                       "a race that needs another order can pass, so try more values of --rng-seed");
}
