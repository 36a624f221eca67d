/* The orders in which a grid, or a part of it, is rehearsed. */
#ifndef EMULATOR_SCHEDULE_SERIES_H
#define EMULATOR_SCHEDULE_SERIES_H

#include "schedule/interleaving.h"

enum {
    EMU_LAST_GROUPS = 3,
    EMU_SHUFFLED_ORDERS_OF_FEW = 20, /* of the last workgroups, or of a party */
};

/* No order of a series starts once it has had its budgets. */
typedef struct emu_series {
    emu_interleaver *trial;
    uint64_t start; /* what had been spent before it */
    unsigned budgets;
} emu_series;

/* A kernel's later launches get one. */
unsigned emu_budgets_for(const emu_grid *grid, unsigned at_first);
uint64_t emu_shuffled_orders_for(const emu_grid *grid);

emu_series emu_begin_series(emu_interleaver *trial, unsigned budgets);
bool emu_series_may_go_on(emu_series it);

/* `points` may be null. */
void emu_run_ahead(emu_interleaver *trial, bool is_reversed, emu_turning_points *points);
void emu_run_in_lockstep(emu_interleaver *trial, uint64_t groups);
/* Returns whether all the workgroups have finished. */
bool emu_run_shuffled(emu_interleaver *trial, uint64_t groups, uint64_t number);

/* For waves that meet in LDS. */
void emu_try_stalled_waves(emu_interleaver *trial);

/* All of the first three. Returns whether some workgroups have had little part in them. */
bool emu_try_orders(emu_series all, uint64_t groups, uint64_t shuffled_orders, emu_turning_points *points);

#endif
