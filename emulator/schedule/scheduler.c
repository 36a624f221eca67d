/* Hands workgroups to threads. A thread runs one to its end; only when it seems to wait for another does the
 * thread set it aside and start the next, as a GPU with room for both would have. A card starts workgroups in
 * order, and kernels rely on that, so those that start beside one that waits are the lowest left.
 *
 * A round ends when no thread can do more than that. The grid can then be put down while other work runs. */
#include <fenv.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "checks/global/rehearsals.h"
#include "decode/code.h"
#include "machine/entry.h"
#include "schedule/listeners.h"
#include "schedule/order.h"
#include "schedule/rehearsal.h"
#include "schedule/resident.h"
#include "schedule/slice.h"
#include "translate/translation.h"

enum {
    RESIDENT_WAVES = 16384, /* as many as any target holds at once */
    FIRST_TURN_INSTRUCTIONS = 1 << 20,
    /* A workgroup that uses up its turn may be long, or be counting while it waits. Others start beside it,
     * and its turns grow faster than their number, so that an endless one still meets the limit soon. */
    TURN_GROWTH = 4,
    CROWD = 16,  /* workgroups that wait on one thread, of several, while others finish */
    SHARERS = 3, /* workgroups that give way to one another, on each thread */
};

/* What came of giving some workgroups a turn. */
typedef struct sweep_result {
    bool finished, busy, gives_way;
} sweep_result;

static atomic_uint grids_under_way;

unsigned emu_grids_under_way(void) {
    return grids_under_way;
}

static bool has_room(const emu_grid *grid) {
    return grid->groups_resident * grid->waves_per_group < RESIDENT_WAVES;
}

static void give_up_for_memory(emu_grid *grid) {
    pthread_mutex_lock(&grid->lock);
    if (!atomic_exchange(&grid->stopped, true))
        emu_refuse_launch(grid->launch, EMU_NOT_MODELLED, "the host has no memory for another workgroup");
    pthread_mutex_unlock(&grid->lock);
}

static bool admit(emu_worker *worker) {
    emu_grid *grid = worker->grid;
    const bool others_wait = worker->seats.count > 0;
    uint64_t index = 0;
    if ((others_wait && !has_room(grid)) || !emu_order_take(grid->order, others_wait, &index))
        return false;
    emu_resident *resident = worker->spare ? worker->spare : emu_resident_create(worker);
    worker->spare = NULL;
    if (!resident) {
        give_up_for_memory(grid);
        return false;
    }
    WC_PUSH(&worker->seats, (emu_seat){resident, index, FIRST_TURN_INSTRUCTIONS});
    grid->groups_resident++;
    emu_resident_start(resident, index);
    return true;
}

/* One turn for each resident from `first` on, up to the workgroup numbered `last_index`. */
static sweep_result sweep(emu_worker *worker, size_t first, uint64_t last_index) {
    emu_grid *grid = worker->grid;
    sweep_result result = {0};
    for (size_t i = first; i < worker->seats.count && !grid->stopped; i++) {
        emu_seat *seat = &worker->seats.items[i];
        if (seat->index > last_index)
            continue;
        const emu_turn turn = emu_resident_run(seat->resident, seat->turn_instructions, &worker->polling);
        emu_hold_back_last_groups(grid, turn);
        worker->progressed |= turn != EMU_TURN_IDLE;
        result.busy |= turn == EMU_TURN_BUSY;
        result.gives_way |= turn == EMU_TURN_GIVEN_UP;
        if (turn != EMU_TURN_FINISHED)
            continue;
        result.finished = true;
        grid->groups_resident--;
        grid->groups_finished++;
        emu_resident_free(worker->spare);
        worker->spare = seat->resident;
        memmove(seat, seat + 1, (--worker->seats.count - i--) * sizeof *seat);
    }
    return result;
}

/* One that the shuffle started early is likely to wait for those before it, so it rests while they get on. */
static sweep_result sweep_residents(emu_worker *worker) {
    const uint64_t frontier = emu_order_frontier(worker->grid->order);
    return sweep(worker, 0, worker->getting_on && has_room(worker->grid) ? frontier : UINT64_MAX);
}

/* Starts workgroups until one finishes; or, as none does, until their number has grown by half, so that a
 * grid that must all be resident is not swept once for each of them. */
static bool admit_more(emu_worker *worker, sweep_result *result) {
    const size_t before = worker->seats.count, goal = before + before / 2 + 1;
    /* Those that wait for another thread's would otherwise fill the device, and each round sweeps them all.
     */
    if (before >= CROWD && worker->grid->worker_count > 1 && worker->grid->vain_rounds < 2) {
        worker->progressed = true;
        return false;
    }
    while (!result->finished && worker->seats.count < (result->gives_way ? SHARERS : goal) && admit(worker)) {
        const sweep_result of_new = sweep(worker, worker->seats.count - 1, UINT64_MAX);
        result->finished = of_new.finished;
        result->busy |= of_new.busy;
        result->gives_way |= of_new.gives_way;
    }
    const bool grew = worker->seats.count > before;
    for (size_t i = 0; grew && result->busy && i < before; i++) {
        uint64_t *turn = &worker->seats.items[i].turn_instructions;
        *turn = WC_MIN(*turn, UINT32_MAX) * TURN_GROWTH;
    }
    return grew;
}

static void check_polling(emu_worker *worker) {
    emu_grid *grid = worker->grid;
    if (worker->finished_when_polling_began != grid->groups_finished) {
        worker->finished_when_polling_began = grid->groups_finished;
        worker->polling = 0;
    }
    if (worker->seats.count && worker->polling > emu_instruction_limit(grid->launch))
        emu_resident_fault_endless(worker->seats.items[0].resident,
                                   "it keeps polling, and no workgroup finishes");
}

static void run_groups(emu_worker *worker) {
    while (!worker->grid->stopped) {
        sweep_result result = sweep_residents(worker);
        const bool grew = admit_more(worker, &result);
        worker->progressed |= grew;
        /* The first to wait is the one that the shuffle started, and it has had its turn. */
        worker->getting_on = result.finished || result.busy || (grew && worker->seats.count == 1);
        check_polling(worker);
        if (!result.finished && !result.gives_way && !(grew && result.busy))
            return;
    }
}

static void run_until_fault(emu_worker *worker) {
    if (!setjmp(worker->escape))
        run_groups(worker);
}

static void run_last_slice(emu_wave *wave) {
    if (setjmp(wave->group->worker->escape))
        return;
    emu_wake(wave);
    emu_run_slice(wave);
}

static void *work(void *argument) {
    emu_worker *worker = argument;
    run_until_fault(worker);
    /* A wild address may have been read in a race, whose write is still to come. */
    const emu_wave *strayed = worker->strayed;
    for (unsigned i = 0; strayed && i < strayed->group->wave_count; i++)
        if (i != strayed->index)
            run_last_slice(strayed->group->waves[i]);
    worker->strayed = NULL;
    return NULL;
}

static unsigned thread_count(const emu_launch *launch) {
    cpu_set_t processors;
    if (launch->settings.threads)
        return launch->settings.threads;
    return sched_getaffinity(0, sizeof processors, &processors) == 0 ? (unsigned)CPU_COUNT(&processors) : 1;
}

emu_grid *emu_grid_create(const emu_launch *launch) {
    emu_grid *grid = wc_calloc(1, sizeof *grid);
    grids_under_way++;
    grid->launch = launch;
    grid->allocation = launch->kernel->descriptor.allocation;
    grid->waves_per_group =
        (launch->block[0] * launch->block[1] * launch->block[2] - 1) / grid->allocation.wave_size + 1;
    grid->group_count = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        grid->groups[axis] =
            (uint32_t)(((uint64_t)launch->grid[axis] + launch->block[axis] - 1) / launch->block[axis]);
        grid->group_count *= grid->groups[axis];
    }
    pthread_mutex_init(&grid->lock, NULL);
    grid->order = emu_order_create(grid->group_count, launch->settings.seed);
    grid->worker_count =
        grid->group_count > 1 ? (unsigned)WC_MIN(grid->group_count, thread_count(launch)) : 1;
    grid->workers = wc_calloc(grid->worker_count, sizeof *grid->workers);
    for (unsigned i = 0; i < grid->worker_count; i++)
        grid->workers[i].grid = grid;

    wc_error error;
    emu_finding_kind kind = EMU_NOT_MODELLED;
    grid->listeners = emu_listeners_of(launch, grid->listener_list);
    grid->code = emu_code_version_of(launch->kernel->module, grid->allocation.wave_size, grid->listeners);
    grid->find_op = emu_code_find;
    grid->jit = emu_can_translate_for(grid->listeners) ? launch->settings.jit : EMU_JIT_OFF;
    grid->entry = emu_entry_create(launch, &error);
    if (grid->entry)
        grid->first_op = emu_code_find(grid->code, emu_entry_address(launch->kernel), 0, &kind, &error);
    grid->has_started = grid->first_op != NULL;
    if (grid->has_started) {
        EMU_NOTIFY(grid->listeners, launch_started, grid);
    } else {
        grid->stopped = true;
        emu_refuse_launch(launch, kind, error.message);
    }
    return grid;
}

static emu_progress run_round(emu_grid *grid) {
    emu_worker *workers = grid->workers;
    const uint64_t finished_before = grid->groups_finished;
    unsigned started = 1;
    while (started < grid->worker_count &&
           pthread_create(&workers[started].thread, NULL, work, &workers[started]) == 0)
        started++;
    work(&workers[0]);
    bool progressed = false;
    for (unsigned i = 0; i < grid->worker_count; i++) {
        if (i >= started)
            work(&workers[i]);
        else if (i > 0)
            pthread_join(workers[i].thread, NULL);
        progressed |= workers[i].progressed;
        workers[i].progressed = false;
    }
    grid->vain_rounds = grid->groups_finished == finished_before ? grid->vain_rounds + 1 : 0;
    if (grid->stopped || grid->groups_finished == grid->group_count)
        return EMU_DONE;
    return progressed ? EMU_UNDER_WAY : EMU_STUCK;
}

/* Another launch may be waiting for this one, with a time limit. */
static void rehearse(emu_grid *grid, void (*rehearsal)(emu_grid *grid)) {
    const uint64_t start = grids_under_way > 1 ? emu_clock() : 0;
    rehearsal(grid);
    if (start)
        emu_clock_set_back(start);
}

/* Those that are still resident may be waiting for the ones that are held back, unless some have just
 * finished. Those then start one at a time, so that a wait for one too few ends too soon. */
static emu_progress run_last_groups(emu_grid *grid) {
    for (bool have_looked = false;
         grid->groups_resident && !grid->stopped && (!have_looked || grid->vain_rounds < 2);
         have_looked = true)
        run_round(grid);
    if (grid->groups_resident)
        emu_order_let_one_go(grid->order);
    else
        rehearse(grid, emu_rehearse_last_groups);
    return run_round(grid) == EMU_DONE ? EMU_DONE : EMU_UNDER_WAY;
}

static void tell_of_end(emu_grid *grid) {
    if (grid->has_started)
        EMU_NOTIFY(grid->listeners, launch_ended, grid);
    grid->has_started = false;
}

emu_progress emu_grid_run(emu_grid *grid) {
    fenv_t host_environment; /* the program may flush denormals, or round another way; threads inherit ours */
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);
    emu_global_note_turn(grid);
    if (!grid->stopped && !grid->groups_resident && !grid->groups_finished) {
        rehearse(grid, emu_rehearse_group);
        emu_plan_rehearsals(grid);
    }
    emu_progress progress = run_round(grid);
    while (emu_order_is_held_up(grid->order))
        progress = run_last_groups(grid);
    if (progress == EMU_DONE)
        rehearse(grid, emu_rehearse_grid);
    fesetenv(&host_environment);
    if (progress == EMU_DONE) {
        tell_of_end(grid);
        emu_release_held_findings(grid);
    }
    return progress;
}

static void give_up(emu_worker *worker, const char *evidence) {
    if (!setjmp(worker->escape))
        emu_resident_fault_endless(worker->seats.items[0].resident, evidence);
}

void emu_grid_give_up(emu_grid *grid, const char *evidence) {
    unsigned i = 0;
    while (i < grid->worker_count && !grid->workers[i].seats.count)
        i++;
    if (i < grid->worker_count)
        give_up(&grid->workers[i], evidence);
}

void emu_grid_free(emu_grid *grid) {
    if (--grids_under_way == 0)
        emu_clock_catch_up();
    tell_of_end(grid);
    for (emu_worker *worker = grid->workers; worker < grid->workers + grid->worker_count; worker++) {
        for (size_t i = 0; i < worker->seats.count; i++)
            emu_resident_free(worker->seats.items[i].resident);
        free(worker->seats.items);
        emu_resident_free(worker->spare);
    }
    free(grid->workers);
    emu_order_free(grid->order);
    pthread_mutex_destroy(&grid->lock);
    emu_reports_free(&grid->reports);
    free(grid->entry);
    free(grid);
}
