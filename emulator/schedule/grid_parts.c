#include "schedule/grid_parts.h"

#include <limits.h>
#include <stdlib.h>

#include "schedule/series.h"

enum {
    AROUND = 8,       /* workgroups at a turning point */
    BEFORE = 3,       /* those of them that come before it */
    MOST_BUDGETS = 6, /* for all the turning points */
};

/* As many as there is time for get the orders that differ most; then one of each kind gets the rest. Returns
 * whether every kind has had some. */
static bool try_parties(emu_interleaver *trial, const emu_grid *grid) {
    const emu_parties parties = emu_global_find_parties(grid);
    size_t kinds = 0, tried = 0;
    const emu_series basic = emu_begin_series(trial, 1);
    for (; tried < parties.count && emu_series_may_go_on(basic); tried++) {
        const emu_party *party = &parties.items[tried];
        kinds += party->is_first_of_kind;
        emu_interleaver_choose(trial, party);
        emu_run_in_lockstep(trial, party->count);
        emu_run_ahead(trial, false, NULL);
        emu_run_ahead(trial, true, NULL);
    }
    const emu_series shuffled = emu_begin_series(trial, 1);
    const uint64_t orders = kinds * EMU_SHUFFLED_ORDERS_OF_FEW * emu_rehearsal_effort(grid);
    for (uint64_t i = 0; i < orders && emu_series_may_go_on(shuffled); i++) {
        emu_interleaver_choose(trial, &parties.items[i % kinds]);
        emu_run_shuffled(trial, parties.items[i % kinds].count, i / kinds);
    }
    emu_interleaver_choose(trial, NULL);
    const bool had_every_kind = tried == parties.count || !parties.items[tried].is_first_of_kind;
    free(parties.items);
    return had_every_kind;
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
        emu_try_orders(emu_begin_series(trial, 1), party.count, EMU_SHUFFLED_ORDERS_OF_FEW, NULL);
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
    emu_interleave(trial,
                   (emu_interleaving){EMU_LOCKSTEP, first, WC_MIN(count + AROUND, grid->group_count - first),
                                      .cast = UINT_MAX, .span = EMU_WHOLE_SPAN});
    const bool have_finished = emu_interleave(
        trial, (emu_interleaving){EMU_RUN_AHEAD, first, count, .cast = 1, .span = EMU_WHOLE_SPAN});
    if (have_finished)
        emu_interleaver_advance(trial);
    return have_finished;
}

/* The workgroups around each get other orders, from memory as those before them have left it. Returns whether
 * there was time for all. */
static bool try_turning_points(emu_interleaver *trial, const emu_grid *grid,
                               const emu_turning_points *points) {
    uint64_t first = 0, spent_on_orders = 0;
    for (const uint32_t *point = points->items; point < points->items + points->count; point++) {
        if (*point <= first + BEFORE + 1 || *point + 1 >= grid->group_count)
            continue;
        const uint64_t budget = emu_interleaver_budget(trial), earlier = *point - BEFORE - first;
        if (spent_on_orders >= MOST_BUDGETS * budget || !advance(trial, grid, first, earlier))
            return false;
        first += earlier;
        emu_party around = {.count = (unsigned)WC_MIN(grid->group_count - first, (uint64_t)AROUND)};
        for (unsigned i = 0; i < around.count; i++)
            around.groups[i] = (uint32_t)first + i;
        emu_interleaver_choose(trial, &around);
        const emu_series all =
            emu_begin_series(trial, spent_on_orders < budget ? emu_budgets_for(grid, 4) : 0);
        emu_try_orders(all, around.count, emu_shuffled_orders_for(grid), NULL);
        emu_interleaver_choose(trial, NULL);
        spent_on_orders += emu_interleaver_spent(trial) - all.start;
    }
    return true;
}

emu_parts_missed emu_try_parts_of_grid(emu_interleaver *trial, const emu_grid *grid,
                                       emu_turning_points *points) {
    const bool had_parties = grid->group_count <= EMU_LAST_GROUPS || try_parties(trial, grid);
    const emu_site *rare = emu_global_rare_route(grid);
    const bool ran_all = rare && run_whole_grid(trial, points);
    const bool had_points = try_turning_points(trial, grid, points);
    const emu_site *unseen = emu_global_unrehearsed_access(grid);
    return (emu_parts_missed){ran_all ? NULL : unseen ? unseen : rare, !had_parties || !had_points};
}
