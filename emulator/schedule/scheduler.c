/* Hands workgroups to threads, in order. A thread runs one to its end; only when it waits for another does
 * the thread set it aside and start the next, as a GPU with room for both would have. */
#include <fenv.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "decode/code.h"
#include "machine/entry.h"
#include "schedule/listeners.h"
#include "schedule/resident.h"

enum {
    RESIDENT_WAVES = 16384, /* more than any target holds at once */
    /* Another thread of the host may yet write what the kernel waits for: 0.25 s, in ticks of emu_clock(). */
    HOST_WRITE_TIMEOUT = 25000000,
};

static const uint64_t never = UINT64_MAX, retired = UINT64_MAX - 1;

static bool has_room(const emu_grid *grid, uint64_t index) {
    const uint32_t *block = grid->launch->block;
    const unsigned lanes = grid->allocation.wave_size;
    const unsigned waves = (block[0] * block[1] * block[2] + lanes - 1) / lanes;
    return (index - grid->groups_finished) * waves < RESIDENT_WAVES;
}

static void give_up_for_memory(emu_grid *grid) {
    pthread_mutex_lock(&grid->lock);
    if (!atomic_exchange(&grid->stopped, true))
        emu_refuse_launch(grid->launch, EMU_NOT_MODELLED, "the host has no memory for another workgroup");
    pthread_mutex_unlock(&grid->lock);
}

static bool admit(emu_worker *worker) {
    emu_grid *grid = worker->grid;
    const uint64_t peek = grid->next_group;
    if (peek >= grid->group_count || (worker->residents.count && !has_room(grid, peek)))
        return false;
    const uint64_t index = grid->next_group++;
    if (index >= grid->group_count)
        return false;
    emu_resident *resident = worker->spare ? worker->spare : emu_resident_create(worker);
    worker->spare = NULL;
    if (!resident) {
        give_up_for_memory(grid);
        return false;
    }
    WC_PUSH(&worker->residents, resident);
    emu_resident_start(resident, index);
    return true;
}

/* One turn for each resident from `first` on. Returns whether any finished. */
static bool sweep(emu_worker *worker, size_t first, uint64_t *polling) {
    emu_grid *grid = worker->grid;
    bool finished = false;
    for (size_t i = first; i < worker->residents.count && !grid->stopped;) {
        emu_resident **place = &worker->residents.items[i];
        const emu_turn turn = emu_resident_run(*place, polling);
        if (turn != EMU_TURN_IDLE)
            grid->progress++;
        if (turn != EMU_TURN_FINISHED) {
            i++;
            continue;
        }
        finished = true;
        grid->groups_finished++;
        emu_resident_free(worker->spare);
        worker->spare = *place;
        memmove((void *)place, (void *)(place + 1), (--worker->residents.count - i) * sizeof(emu_resident *));
    }
    return finished;
}

static bool all_are_stuck(const emu_grid *grid, uint64_t progress) {
    for (unsigned i = 0; i < grid->worker_count; i++) {
        const uint64_t stuck_at = grid->workers[i].stuck_at;
        if (stuck_at != progress && stuck_at != retired)
            return false;
    }
    return grid->progress == progress;
}

/* Starts workgroups until one finishes; or, as they all wait, until their number has grown by half, so that
 * a grid that must all be resident is not swept once for each of them. */
static bool admit_more(emu_worker *worker, uint64_t *polling) {
    const size_t goal = worker->residents.count + worker->residents.count / 2 + 1;
    bool admitted = false;
    while (worker->residents.count < goal && admit(worker)) {
        admitted = true;
        if (sweep(worker, worker->residents.count - 1, polling))
            break;
    }
    return admitted;
}

static void run_groups(emu_worker *worker) {
    emu_grid *grid = worker->grid;
    uint64_t polling = 0, finished_before = 0, stuck_since = 0;
    while (!grid->stopped) {
        const uint64_t progress = grid->progress;
        if (sweep(worker, 0, &polling) || admit_more(worker, &polling))
            continue;
        if (!worker->residents.count || grid->stopped)
            return;
        if (finished_before != grid->groups_finished) {
            finished_before = grid->groups_finished;
            polling = 0;
        }
        if (polling > emu_instruction_limit(grid->launch))
            emu_resident_fault_endless(worker->residents.items[0],
                                       "it keeps polling, and no workgroup finishes");
        if (grid->progress != progress)
            continue;
        if (atomic_exchange(&worker->stuck_at, progress) != progress)
            stuck_since = emu_clock();
        if (all_are_stuck(grid, progress) && emu_clock() - stuck_since > HOST_WRITE_TIMEOUT)
            emu_resident_fault_endless(
                worker->residents.items[0],
                "its state repeats, and nothing that is running writes what it waits for");
        usleep(50);
    }
}

static void run_until_fault(emu_worker *worker) {
    if (!setjmp(worker->escape))
        run_groups(worker);
}

static void *work(void *argument) {
    emu_worker *worker = argument;
    fenv_t host_environment; /* the program may flush denormals, or round another way */
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);
    run_until_fault(worker);
    fesetenv(&host_environment);

    worker->stuck_at = retired;
    for (size_t i = 0; i < worker->residents.count; i++)
        emu_resident_free(worker->residents.items[i]);
    free((void *)worker->residents.items);
    emu_resident_free(worker->spare);
    return NULL;
}

static unsigned thread_count(const emu_launch *launch) {
    cpu_set_t processors;
    if (launch->threads)
        return launch->threads;
    return sched_getaffinity(0, sizeof processors, &processors) == 0 ? (unsigned)CPU_COUNT(&processors) : 1;
}

static void run_workers(emu_grid *grid) {
    const unsigned count = grid->worker_count;
    emu_worker *workers = grid->workers = wc_calloc(count, sizeof *workers);
    for (unsigned i = 0; i < count; i++) {
        workers[i].grid = grid;
        workers[i].stuck_at = never;
    }
    unsigned started = 1;
    while (started < count && pthread_create(&workers[started].thread, NULL, work, &workers[started]) == 0)
        started++;
    for (unsigned i = started; i < count; i++)
        workers[i].stuck_at = retired;
    work(&workers[0]);
    for (unsigned i = 1; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    free(workers);
}

bool emu_run(const emu_launch *launch) {
    emu_grid grid = {.launch = launch, .allocation = launch->kernel->descriptor.allocation, .group_count = 1};
    for (unsigned axis = 0; axis < 3; axis++) {
        grid.groups[axis] =
            (uint32_t)(((uint64_t)launch->grid[axis] + launch->block[axis] - 1) / launch->block[axis]);
        grid.group_count *= grid.groups[axis];
    }
    if (!grid.group_count)
        return true;
    grid.worker_count = (unsigned)WC_MIN(grid.group_count, thread_count(launch));

    wc_error error;
    emu_finding_kind kind = EMU_NOT_MODELLED;
    emu_listener listeners[EMU_MAX_LISTENERS];
    grid.listeners = emu_listeners_of(launch, listeners);
    grid.code = emu_code_version_of(launch->kernel->module, grid.allocation.wave_size, grid.listeners);
    grid.find_op = emu_code_find;
    grid.entry = emu_entry_create(launch, &error);
    if (grid.entry)
        grid.first_op = emu_code_find(grid.code, emu_entry_address(launch->kernel), 0, &kind, &error);
    if (grid.first_op) {
        pthread_mutex_init(&grid.lock, NULL);
        run_workers(&grid);
        pthread_mutex_destroy(&grid.lock);
    } else {
        emu_refuse_launch(launch, kind, error.message);
    }
    free(grid.reported.items);
    free(grid.entry);
    return grid.first_op && !grid.stopped;
}
