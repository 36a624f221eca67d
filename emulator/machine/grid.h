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

typedef struct emu_grid {
    const emu_launch *launch;
    emu_allocation allocation;
    struct emu_entry *entry;
    const emu_listener *listeners;
    /* The module's code as those listeners have prepared it, and how to find the operation at an address.
     * Code is lowered when it is first reached, so even a jump may have to wait for the decoder. */
    struct emu_code_version *code;
    const emu_op *(*find_op)(struct emu_code_version *code, uint64_t address, uint32_t setting,
                             emu_finding_kind *kind, wc_error *error);
    const emu_op *first_op;
    uint32_t groups[3];
    uint64_t group_count;
    struct emu_worker *workers;
    unsigned worker_count;

    _Atomic uint64_t next_group;
    _Atomic uint64_t progress; /* counts the turns that changed something */
    _Atomic uint64_t groups_finished;
    atomic_bool stopped;

    pthread_mutex_t lock; /* over what follows, and the launch's callbacks */
    uint64_t grid_barriers_completed, grid_barrier_arrivals;
    WC_LIST(emu_reported) reported;
} emu_grid;

typedef struct emu_worker {
    emu_grid *grid;
    pthread_t thread;
    jmp_buf escape; /* where emu_fault() goes; nothing below it owns a resource */
    /* The value of `progress` at which all of this worker's groups were seen to wait. */
    _Atomic uint64_t stuck_at;
    WC_LIST(struct emu_resident *) residents;
    struct emu_resident *spare;
    emu_reported last_reported;
} emu_worker;

/* Lets the runtime serve printf and the like. */
void emu_ask_host(const emu_wave *wave);

/* A finding that belongs to no wave, before the first has started. */
void emu_refuse_launch(const emu_launch *launch, emu_finding_kind kind, const char *message);

#endif
