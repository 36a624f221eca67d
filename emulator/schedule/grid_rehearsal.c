/* Which launches are rehearsed for their races in global memory, and in which orders. */
#include <limits.h>

#include "checks/global/global.h"
#include "schedule/interleaving.h"
#include "schedule/rehearsal.h"
#include "support/random.h"

enum {
    SHUFFLED_ORDERS = 60,
    BUDGETS_PER_LAUNCH = 4,
    /* In instructions. A kernel is rehearsed until it has this much debt, and each launch pays some back. */
    MOST_DEBT = 1 << 22,
    REPAYMENT = 1 << 7,
    DEBT_IN_VAIN = MOST_DEBT / 8, /* at least, for a launch whose waves turn out not to meet */
};

static emu_interleaving shuffled_order(unsigned number, uint64_t groups) {
    static const unsigned casts[] = {2, 8, 3, 16, 4};
    const uint64_t firsts[] = {0, groups - 1, wc_mix64(number) % groups};
    return (emu_interleaving){EMU_SHUFFLED, .first = firsts[number % WC_COUNT(firsts)],
                              .is_reversed = number % 2, .staggers_waves = number % 4 == 0,
                              .cast = casts[number % WC_COUNT(casts)]};
}

/* The orders that differ most come first, in case there is no time for all. Returns the debt. */
static uint64_t rehearse(emu_interleaver *trial, const emu_grid *grid) {
    const bool is_whole =
        emu_interleave(trial, (emu_interleaving){EMU_RUN_AHEAD, .cast = 1, .is_long = true});
    /* The last workgroup often has a part of its own. */
    if (!is_whole || emu_global_waves_have_met(grid))
        emu_interleave(trial,
                       (emu_interleaving){EMU_LOCKSTEP, .first = grid->group_count - 1, .cast = UINT_MAX});
    if (!emu_global_waves_have_met(grid))
        return WC_MAX(emu_interleaver_spent(trial), (uint64_t)DEBT_IN_VAIN);
    emu_interleave(trial, (emu_interleaving){EMU_RUN_AHEAD, .is_reversed = true, .cast = 1, .is_long = true});
    const uint64_t budget = BUDGETS_PER_LAUNCH * emu_interleaver_budget(trial);
    for (unsigned i = 0; i < SHUFFLED_ORDERS && emu_interleaver_spent(trial) < budget; i++)
        emu_interleave(trial, shuffled_order(i, grid->group_count));
    return emu_interleaver_spent(trial);
}

void emu_rehearse_grid(emu_grid *grid) {
    /* A mutant's code cannot run without its listener, which counts what it sees. */
    if (!emu_global_may_depend_on_order(grid) || grid->launch->settings.mutation)
        return;
    uint64_t *debt = &grid->first_op->block->routine->rehearsal_debt;
    *debt -= WC_MIN(*debt, (uint64_t)REPAYMENT);
    if (*debt >= MOST_DEBT)
        return;
    emu_interleaver *trial = emu_interleaver_create(grid);
    *debt += rehearse(trial, grid);
    emu_interleaver_free(trial);
}
