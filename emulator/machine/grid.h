/* One launch in progress, and the threads that run it. */
#ifndef EMULATOR_MACHINE_GRID_H
#define EMULATOR_MACHINE_GRID_H

#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>

#include "machine/observer.h"
#include "support/memory.h"

typedef struct emu_reported {
    uint64_t site, producer_address;
    emu_finding_kind kind;
} emu_reported;

typedef struct emu_reports {
    WC_LIST(emu_reported) made;
    WC_LIST(emu_finding)
    held; /* until the launch ends, as their cause may yet be found; they own their text */
} emu_reports;

/* For races in global memory. A kernel's first launches get the most. */
typedef enum emu_rehearsal_plan {
    EMU_NO_REHEARSALS,
    EMU_FEW_REHEARSALS,
    EMU_ALL_REHEARSALS
} emu_rehearsal_plan;

struct emu_grid {
    const emu_launch *launch;
    emu_allocation allocation;
    struct emu_entry *entry;
    const emu_listener *listeners; /* the list below, or null if it is empty */
    emu_listener listener_list[EMU_MAX_LISTENERS];
    /* The module's code as those listeners have prepared it, and how to find the operation at an address.
     * Code is lowered when it is first reached, so even a jump may have to wait for the decoder. */
    struct emu_code_version *code;
    const emu_op *(*find_op)(struct emu_code_version *code, uint64_t address, uint32_t setting,
                             emu_finding_kind *kind, wc_error *error);
    const emu_op *first_op;
    emu_jit jit; /* the launch's, unless a listener or the host rules translation out */
    uint32_t groups[3];
    uint64_t group_count;
    unsigned waves_per_group; /* but for a partial one */
    struct emu_worker *workers;
    unsigned worker_count;
    bool has_started;                       /* and has not ended, as far as the listeners know */
    struct emu_launch_global *global_check; /* if those checks are on */

    struct emu_order *order;
    bool has_fixed_wave_order; /* the seed has no say in it, since the verdict on LDS could depend on it */
    emu_rehearsal_plan rehearsal_plan;
    atomic_bool may_hold_back; /* its last workgroups, once its waves have met */
    /* 0, but on a stage where a wait with a time limit is to reach it. Each reading then doubles it. */
    uint64_t clock_lead;
    _Atomic uint64_t groups_resident, groups_finished;
    uint64_t vain_rounds; /* in a row, in which no workgroup has finished */
    atomic_bool stopped;

    pthread_mutex_t lock; /* over what follows, and the launch's callbacks */
    uint64_t grid_barriers_completed, grid_barrier_arrivals;
    emu_reports reports;
};

/* A workgroup that a thread has started and not finished. */
typedef struct emu_seat {
    struct emu_resident *resident;
    uint64_t index, turn_instructions;
} emu_seat;

typedef struct emu_worker {
    emu_grid *grid;
    pthread_t thread;
    jmp_buf escape; /* where emu_fault() goes; nothing below it owns a resource */
    WC_LIST(emu_seat) seats;
    bool progressed;                               /* a turn of this round has changed something */
    bool getting_on;                               /* the latest turns were not all spent waiting */
    uint64_t polling, finished_when_polling_began; /* instructions; the grid's workgroups */
    unsigned turns_given_up;
    struct emu_resident *spare;
    emu_reported last_reported;
    const emu_wave *strayed; /* the wave that has ended the launch, if a race may have led it astray */
} emu_worker;

static inline bool emu_looks_for_lds_races(const emu_grid *grid) {
    const emu_launch *launch = grid->launch;
    return launch->settings.checks & WC_CHECK_LDS_RACE && launch->lds_bytes && grid->waves_per_group > 1;
}

static inline uint64_t emu_rehearsal_effort(const emu_grid *grid) {
    return WC_MAX(grid->launch->settings.rehearsal_effort, UINT64_C(1));
}

/* Lets the runtime serve printf and the like. */
void emu_ask_host(const emu_wave *wave);

/* The caller has the grid's lock, or no worker runs. */
void emu_release_held_findings(emu_grid *grid);
void emu_reports_free(emu_reports *reports);

/* A finding that belongs to no wave, before the first has started. */
void emu_refuse_launch(const emu_launch *launch, emu_finding_kind kind, const char *message);

#endif
