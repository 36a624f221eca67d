#include "schedule/series.h"

#include <limits.h>

#include "support/random.h"

enum { STALLED_ORDERS = 8, SHUFFLED_ORDERS = 60 };

unsigned emu_budgets_for(const emu_grid *grid, unsigned at_first) {
    return grid->rehearsal_plan == EMU_ALL_REHEARSALS ? at_first : 1;
}

emu_series emu_begin_series(emu_interleaver *trial, unsigned budgets) {
    return (emu_series){trial, emu_interleaver_spent(trial), budgets};
}

bool emu_series_may_go_on(emu_series it) {
    return emu_interleaver_spent(it.trial) - it.start < it.budgets * emu_interleaver_budget(it.trial);
}

void emu_run_ahead(emu_interleaver *trial, bool is_reversed, emu_turning_points *points) {
    emu_interleave(trial, (emu_interleaving){EMU_RUN_AHEAD, .is_reversed = is_reversed, .cast = 1,
                                             .span = EMU_LONG_SPAN, .waits_run_out = true,
                                             .has_overtime = true, .turning_points = points});
}

/* The one that stalls may hold a lock, for which the others wait only so long. */
static void run_with_stall(emu_interleaver *trial, unsigned steps, bool of_wave) {
    emu_interleaving order = {EMU_RUN_AHEAD, .stall = steps, .stalls_wave = of_wave,
                              .cast = of_wave ? 1 : EMU_LAST_GROUPS, .waits_run_out = true};
    emu_interleave(trial, order);
    order.waits_run_out = false;
    if (emu_interleaver_saw_limited_wait(trial))
        emu_interleave(trial, order);
}

void emu_try_stalled_waves(emu_interleaver *trial) {
    const emu_series all = emu_begin_series(trial, 1);
    for (unsigned steps = 1; steps <= STALLED_ORDERS && emu_series_may_go_on(all); steps++)
        run_with_stall(trial, steps, true);
}

/* The last workgroup often has a part of its own, so it is among them. */
void emu_run_in_lockstep(emu_interleaver *trial, uint64_t groups) {
    emu_interleave(trial, (emu_interleaving){EMU_LOCKSTEP, .first = groups - 1, .cast = UINT_MAX});
}

bool emu_run_shuffled(emu_interleaver *trial, uint64_t groups, uint64_t number) {
    static const unsigned casts[] = {2, 8, 3, 16, 4};
    const uint64_t firsts[] = {0, groups - 1, wc_mix64(number) % groups};
    if (number < STALLED_ORDERS)
        run_with_stall(trial, 1 + (unsigned)number, false);
    return emu_interleave(trial,
                          (emu_interleaving){EMU_SHUFFLED, .first = firsts[number % WC_COUNT(firsts)],
                                             .is_reversed = number % 2, .staggers_waves = number % 4 == 0,
                                             .cast = casts[number % WC_COUNT(casts)]});
}

/* The orders that differ most come first, in case there is no time for all. */
bool emu_try_orders(emu_series all, uint64_t groups, uint64_t shuffled_orders, emu_turning_points *points) {
    enum { ENOUGH = 8 }; /* shuffled orders with every workgroup */
    emu_run_ahead(all.trial, false, points);
    emu_run_in_lockstep(all.trial, groups);
    if (!emu_interleaver_saw_meeting(all.trial))
        return true;
    emu_run_ahead(all.trial, true, NULL);
    uint64_t whole = 0;
    for (uint64_t i = 0; i < shuffled_orders && emu_series_may_go_on(all); i++)
        whole += emu_run_shuffled(all.trial, groups, i);
    return whole < ENOUGH;
}

/* A fault in a protocol may need many steps in one order. */
uint64_t emu_shuffled_orders_for(const emu_grid *grid) {
    enum { FACTOR_FOR_PROTOCOLS = 8 };
    const bool has_protocol = emu_global_has_protocol(grid) && grid->rehearsal_plan == EMU_ALL_REHEARSALS;
    return SHUFFLED_ORDERS * emu_rehearsal_effort(grid) * (has_protocol ? FACTOR_FOR_PROTOCOLS : 1);
}
