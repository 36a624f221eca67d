/* One launch in progress, and the threads that run it. */
#ifndef EMULATOR_EXEC_GRID_H
#define EMULATOR_EXEC_GRID_H

#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>

#include "machine/wave.h"
#include "support/memory.h"

typedef struct emu_reported {
    uint64_t site, producer_address;
    emu_finding_kind kind;
} emu_reported;

typedef struct emu_grid {
    const emu_launch *launch;
    emu_allocation allocation;
    struct emu_entry *entry;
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

/* Device addresses are host addresses. */
static inline uint8_t *emu_host_pointer(uint64_t address) {
    return (uint8_t *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* The operation at an address of the module, or a fault. */
const emu_op *emu_jump(emu_wave *wave, const emu_op *op, uint64_t address);

/* Lets the runtime serve printf and the like. */
void emu_ask_host(const emu_wave *wave);

/* A finding that belongs to no wave, before the first has started. */
void emu_refuse_launch(const emu_launch *launch, emu_finding_kind kind, const char *message);

#endif
