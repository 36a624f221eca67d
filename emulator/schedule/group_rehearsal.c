/* The orders in which the waves of a workgroup that meet in LDS are rehearsed. */
#include <stdlib.h>

#include "checks/checks.h"
#include "schedule/rehearsal.h"
#include "support/random.h"

enum {
    MOST_INSTRUCTIONS = 1 << 18, /* of one rehearsal */
    MOST_IN_ALL = 1 << 20,
    SHUFFLED_ORDERS = 4,
    STEPS_PER_TURN = 256,
    PATIENCE = 4, /* steps in a row that get a wave nowhere */
};

/* A wave keeps its turn for as long as it gets on, so the first gets as far ahead as the kernel lets it.
 * After each barrier the first is first again. */
typedef struct order {
    unsigned first, stride;
    uint64_t random; /* unless 0, turns are short and go to any wave */
    /* Each poll ends a turn, so all the waves that wait for a word pass their test before any acts on it. */
    bool polls_together;
} order;

/* A step takes a wave through its next access to LDS. */
typedef enum step_result { NO_ACCESS, READ, CHANGE, ATTEMPT } step_result;

typedef struct rehearsal {
    emu_rehearsal run;
    emu_group *group;
    uint32_t waiting; /* the waves whose last access was a poll, or a try at a lock */
    uint32_t faulted;
    step_result result; /* of the running step */
} rehearsal;

static void watch_access(void *context, emu_wave *wave, const emu_op *op, const emu_memory_event *event) {
    (void)wave, (void)op;
    rehearsal *trial = context;
    const bool reads = emu_event_reads(event);
    if (event->space == EMU_SPACE_LDS) {
        trial->result = reads ? READ : CHANGE;
        trial->run.step_is_over = true;
    }
}

static step_result take_step(rehearsal *trial, emu_wave *wave) {
    const uint32_t attempts = emu_check_attempts(wave), bit = 1U << wave->index;
    trial->result = NO_ACCESS;
    if (!emu_rehearsal_step(&trial->run, wave))
        trial->faulted |= bit;
    if (emu_check_attempts(wave) != attempts) {
        trial->waiting |= bit;
        return ATTEMPT;
    }
    if (trial->result != NO_ACCESS || wave->state == EMU_WAVE_AT_BARRIER)
        trial->waiting &= ~bit;
    return trial->result;
}

static bool can_run(const rehearsal *trial, emu_wave *wave) {
    if (trial->faulted >> wave->index & 1 || trial->run.instructions >= trial->run.limit)
        return false;
    emu_wake(wave);
    return wave->state == EMU_WAVE_READY;
}

/* A wave that waits sees each change at once, and so goes on with the least that it would settle for. It then
 * stands still until its own turn. */
static void show_to_waiting(rehearsal *trial, const emu_wave *changer) {
    for (unsigned i = 0; i < trial->group->wave_count; i++) {
        emu_wave *wave = trial->group->waves[i];
        for (unsigned steps = 0;
             steps < PATIENCE && wave != changer && trial->waiting >> i & 1 && can_run(trial, wave); steps++)
            take_step(trial, wave);
    }
}

static void take_turn(rehearsal *trial, emu_wave *wave, unsigned steps, bool polls_together) {
    const uint64_t barriers = trial->group->barriers_completed;
    const unsigned patience = polls_together ? 1 : PATIENCE;
    for (unsigned vain = 0; steps-- && vain < patience && trial->group->barriers_completed == barriers &&
                            can_run(trial, wave);) {
        const step_result result = take_step(trial, wave);
        vain = result == READ || result == CHANGE ? 0 : vain + 1;
        if (result == CHANGE && !polls_together)
            show_to_waiting(trial, wave);
    }
}

/* Null if none can run. */
static emu_wave *next_wave(const rehearsal *trial, unsigned from, unsigned stride) {
    const emu_group *group = trial->group;
    for (unsigned i = 0; i < group->wave_count; i++) {
        emu_wave *wave = group->waves[(from + i * stride) % group->wave_count];
        if (can_run(trial, wave))
            return wave;
    }
    return NULL;
}

static void rehearse_in_order(rehearsal *trial, emu_resident *resident, order chosen) {
    emu_resident_start(resident, 0);
    emu_rehearsal_restart(&trial->run,
                          WC_MIN((uint64_t)MOST_INSTRUCTIONS, MOST_IN_ALL - trial->run.instructions));
    trial->waiting = trial->faulted = 0;
    emu_wave *wave = NULL;
    for (unsigned from = chosen.first; (wave = next_wave(trial, from, chosen.stride));) {
        const uint64_t barriers = trial->group->barriers_completed;
        const uint64_t random = chosen.random ? wc_next_random(&chosen.random) : 0;
        take_turn(trial, wave, random ? 1U << random % 4 : STEPS_PER_TURN, chosen.polls_together);
        if (random)
            from = random >> 48;
        else
            from = trial->group->barriers_completed == barriers ? wave->index + chosen.stride : chosen.first;
    }
}

/* The orders that differ most come first, in case there is no time for all. */
static void rehearse_in_orders(rehearsal *trial, emu_resident *resident) {
    rehearse_in_order(trial, resident, (order){.stride = 1});
    if (emu_check_sharing(trial->run.stage.grid.first_op) != EMU_SHARES_BY_WORDS)
        return;
    const unsigned waves = trial->group->wave_count;
    rehearse_in_order(trial, resident, (order){.first = waves - 1, .stride = waves - 1});
    rehearse_in_order(trial, resident, (order){.stride = 1, .polls_together = true});
    for (unsigned i = 1; (i < waves || i <= SHUFFLED_ORDERS) && trial->run.instructions < MOST_IN_ALL; i++) {
        if (i < waves)
            rehearse_in_order(trial, resident, (order){.first = i, .stride = 1});
        if (i <= SHUFFLED_ORDERS)
            rehearse_in_order(trial, resident, (order){.first = i, .stride = 1, .random = i});
    }
}

static void rehearse(emu_grid *grid) {
    static const emu_observer watcher = {.access = watch_access};
    rehearsal *trial = wc_calloc(1, sizeof *trial);
    emu_rehearsal_set(&trial->run, grid, (emu_listener){&watcher, trial});
    trial->run.stage.launch.settings.checks = WC_CHECK_LDS_RACE;
    trial->run.stage.grid.reports = grid->reports;
    emu_resident *resident = emu_rehearsal_create_resident(&trial->run);
    if (resident) {
        trial->group = emu_resident_group(resident);
        rehearse_in_orders(trial, resident);
    }
    grid->reports = trial->run.stage.grid.reports;
    emu_resident_free(resident);
    emu_overlay_clear(&trial->run.stage.overlay);
    free(trial);
}

void emu_rehearse_group(emu_grid *grid) {
    if (!emu_looks_for_lds_races(grid))
        return;
    const emu_sharing sharing = emu_check_sharing(grid->first_op);
    /* A mutant's code cannot run without its listener, which counts what it sees. */
    if (!grid->launch->settings.mutation && (sharing == EMU_SHARES_UNTRIED || sharing == EMU_SHARES_BY_WORDS))
        rehearse(grid);
    grid->has_fixed_wave_order = emu_check_settle_sharing(grid->first_op) != EMU_SHARES_BY_BARRIERS;
}
