/* Rehearses several workgroups in one order of their atomic accesses. Only the order of those decides what a
 * wave does and whom it comes after, so a step takes a wave through its next one. Where waves meet at words
 * of LDS, a change or a poll of that ends a step too. */
#ifndef EMULATOR_SCHEDULE_INTERLEAVING_H
#define EMULATOR_SCHEDULE_INTERLEAVING_H

#include "checks/global/rehearsals.h"

typedef enum emu_pace {
    /* The first wave that can get on does, so one that waits goes on with the least it settles for. */
    EMU_RUN_AHEAD,
    /* One step each, so all make their test before any acts on it. */
    EMU_LOCKSTEP,
    /* Delays of every magnitude: some waves stall while others take dozens of steps. */
    EMU_SHUFFLED,
} emu_pace;

/* For how long the workgroups that finish have successors. */
typedef enum emu_span {
    EMU_SHORT_SPAN,
    EMU_LONG_SPAN,  /* for half of the budget */
    EMU_WHOLE_SPAN, /* to the end, with the greatest budget */
} emu_span;

/* Workgroups that were the first to take a route (checks/global/routes.h), as they finished. */
typedef WC_LIST(uint32_t) emu_turning_points;

typedef struct emu_interleaving {
    emu_pace pace;
    uint64_t first;      /* of the workgroups, which start in turn from there */
    uint64_t count;      /* unless 0: only so many start */
    bool is_reversed;    /* workgroups and waves count from the last */
    bool staggers_waves; /* as they leave a barrier, which also pulls the workgroups apart */
    unsigned cast;       /* how many workgroups start together; more do if they all wait */
    unsigned stall;   /* unless 0: after that many steps the first workgroup lets all the others go first */
    bool stalls_wave; /* or only the wave that takes that step, where those in LDS count too */
    emu_span span;
    bool waits_run_out;                 /* those that have a time limit or count their tries */
    bool has_overtime;                  /* for those; see overtime.h */
    emu_turning_points *turning_points; /* unless null, this gets them */
} emu_interleaving;

typedef struct emu_interleaver emu_interleaver;

emu_interleaver *emu_interleaver_create(const emu_grid *grid, emu_starting_point start);
void emu_interleaver_free(emu_interleaver *trial);
/* From now on only those workgroups run; or the whole grid, for null. The party must stay where it is. */
void emu_interleaver_choose(emu_interleaver *trial, const emu_party *party);

/* Returns whether all the workgroups have finished. */
bool emu_interleave(emu_interleaver *trial, emu_interleaving order);
/* Later orders start from where the last has ended, all of whose workgroups have finished. */
void emu_interleaver_advance(emu_interleaver *trial);
/* Whether the last order had a wait that may have run out. */
bool emu_interleaver_saw_limited_wait(const emu_interleaver *trial);
/* Whether any has had too little time for a wait in LDS to run out. */
bool emu_interleaver_left_wait_in_lds(const emu_interleaver *trial);
/* One in global memory for which any has had too little; or null. */
const struct emu_site *emu_interleaver_unfinished_wait(const emu_interleaver *trial);
/* Whether the order from the last wave back had too little for one workgroup, although an earlier order had
 * enough. All their ways are then known, so nothing else shows that. */
bool emu_interleaver_left_group_in_reverse(const emu_interleaver *trial);
/* Whether another order could go differently, by what those so far have shown. */
bool emu_interleaver_saw_meeting(const emu_interleaver *trial);

/* Both are in instructions, where an access counts by its lanes too. The
 * budget is that of one order, and is known after the first: it goes by the longest workgroup that ran alone.
 */
uint64_t emu_interleaver_spent(const emu_interleaver *trial);
uint64_t emu_interleaver_budget(const emu_interleaver *trial);

#endif
