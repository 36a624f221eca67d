#include "schedule/interleaving.h"

#include <stdlib.h>
#include <string.h>

#include "checks/checks.h"
#include "machine/calls.h"
#include "machine/vgpr.h"
#include "schedule/overtime.h"
#include "schedule/rehearsal.h"
#include "support/random.h"

enum {
    /* An access is charged about what it costs: for each so many lanes, for each lane of an update, and for
     * each piece of global memory. */
    LANES_PER_INSTRUCTION = 8,
    INSTRUCTIONS_PER_UPDATE = 2,
    INSTRUCTIONS_PER_RUN = 4,

    LEAST_BUDGET = 1 << 18,
    LEAST_LATER_BUDGET = 1 << 15, /* so that more of a kernel's launches have a share */
    MOST_BUDGET = 1 << 21,
    GROUPS_PER_BUDGET = 8,
    LEAST_CHARGE = 1 << 10,
    MEASURED_STEPS = 64, /* of each wave, as a workgroup may go round a queue for the whole launch */
    MOST_WAVES = 256,    /* at once */
    MOST_GROUPS = 64,
    LEAST_CAST = 4,          /* to which a lack of time can cut one */
    STAGGER = 16,            /* times the delay of a step */
    PATIENCE = 8,            /* steps in a row that get a wave nowhere, after which it waits */
    LONGEST_CYCLE = 16,      /* in steps, of a wait with no atomic */
    MOST_PERSISTENCE = 1024, /* times in one order that a wave which counts its tries goes on all the same */
    LONG_WAIT = 32,          /* in such times */
    LEAST_REPEATS = 2,       /* that show a wave to count its tries */
    MOST_VAIN_ROUNDS = 64,   /* in a row, in which all of them wait */
};

typedef struct player {
    emu_wave *wave; /* null if it has no more to do */
    uint64_t due;   /* the lowest goes next */
    /* Since it last changed memory: a bit for each place where a step has ended, by its hash; and the steps
     * in a row that got it to no new one. */
    uint64_t places;
    unsigned vain_steps;
    const emu_site *site;          /* of its last atomic access of global memory; or null */
    unsigned repeats;              /* of all its patience */
    uint64_t state, earlier_state; /* when it last ran out of patience, and some time before */
    uint64_t long_steps, anchor;   /* how many had no atomic; and its state after one of the latest */
} player;

struct emu_interleaver {
    emu_rehearsal run;
    const emu_grid *grid;
    emu_starting_point start;
    const emu_party *party; /* or null, for the whole grid */
    emu_resident *seats[MOST_GROUPS];
    uint64_t taken; /* a bit for each seat */
    unsigned seat_count, seats_used, waves_per_seat;
    player players[MOST_WAVES];

    /* Of the workgroups that have run alone: the first, the longest, and the longest that finished. */
    uint64_t first_cost, greatest_cost, greatest_finished_cost;
    bool is_measuring;
    uint64_t measured_from, measured_steps;

    emu_interleaving order;
    uint64_t spent_before, started, steps, barriers, persistence, now, random;
    unsigned variety_of_routes;
    unsigned counted_in_global; /* of `persistence`, in long waits for global memory */
    bool saw_limited_wait, has_finished_group, left_group_in_reverse;
    emu_overtime overtime;
    player *running;

    bool steps_through_lds, left_wait_in_lds;
    uint32_t attempts;       /* of the running wave, before its step */
    const uint8_t *lds_word; /* at which that step has ended, or null */
    uint64_t lds_value;      /* before it did */
    unsigned lds_bytes;
};

static uint64_t value_in_lds(const emu_interleaver *trial) {
    uint64_t value = 0;
    memcpy(&value, trial->lds_word, trial->lds_bytes);
    return value;
}

/* The first lane speaks for all in whether anything has changed. */
static void watch_lds(emu_interleaver *trial, const emu_wave *wave, const emu_memory_event *event) {
    const bool reads = emu_event_reads(event);
    if (reads && emu_check_attempts(wave) == trial->attempts)
        return;
    trial->run.step_is_over = true;
    trial->lds_word = wave->group->lds + event->offsets[emu_first_lane(event->lanes)];
    trial->lds_bytes = WC_MIN(event->bytes, (unsigned)sizeof trial->lds_value);
    trial->lds_value = value_in_lds(trial);
}

static void watch_access(void *context, emu_wave *wave, const emu_op *op, const emu_memory_event *event) {
    emu_interleaver *trial = context;
    emu_rehearsal *run = &trial->run;
    if (event->space == EMU_SPACE_SCRATCH)
        return;
    const uint64_t lanes = (uint64_t)__builtin_popcountll(event->lanes);
    const bool updates = op->instruction->opcode->atomic.operation;
    run->instructions += updates ? lanes * INSTRUCTIONS_PER_UPDATE : lanes / LANES_PER_INSTRUCTION;
    if (event->space == EMU_SPACE_LDS) {
        if (trial->steps_through_lds)
            watch_lds(trial, wave, event);
        return;
    }
    const emu_seen_access seen = emu_global_latest_access(&run->stage);
    run->instructions += (uint64_t)seen.runs * INSTRUCTIONS_PER_RUN;
    run->step_is_over |= seen.is_atomic;
    if (seen.is_atomic)
        trial->running->site = seen.site;
}

static uint64_t draw_delay(emu_interleaver *trial) {
    enum { MAGNITUDES = 7 };
    const uint64_t random = wc_next_random(&trial->random);
    return (random >> 32) % (16U << random % MAGNITUDES) + 1;
}

static void delay(emu_interleaver *trial, player *delayed) {
    if (trial->order.pace == EMU_LOCKSTEP)
        delayed->due = trial->now + 1;
    else if (trial->order.pace == EMU_SHUFFLED)
        delayed->due = trial->now + draw_delay(trial);
}

static uint64_t group_count(const emu_interleaver *trial) {
    return trial->party ? trial->party->count : trial->grid->group_count;
}

static bool all_have_started(const emu_interleaver *trial) {
    return trial->started == (trial->order.count ? trial->order.count : group_count(trial));
}

static uint64_t greatest_budget(const emu_interleaver *trial) {
    return MOST_BUDGET * emu_rehearsal_effort(trial->grid);
}

static uint64_t budget_of_order(const emu_interleaver *trial) {
    if (trial->order.span == EMU_WHOLE_SPAN)
        return greatest_budget(trial);
    /* Several may then take the long way that one has, as if each were the last of a reduction. */
    const bool has_all_at_once = trial->party && trial->order.pace == EMU_LOCKSTEP;
    return WC_MAX(emu_interleaver_budget(trial),
                  has_all_at_once ? LEAST_CAST * trial->greatest_finished_cost : 0);
}

/* It may be the one that does most of the work, as the last of a reduction is. */
static void begin_measuring(emu_interleaver *trial) {
    trial->is_measuring = true;
    trial->measured_from = trial->run.instructions;
    trial->measured_steps = 0;
    trial->run.limit = trial->spent_before + greatest_budget(trial);
}

/* The workgroup has finished, waits, or has shown what its steps take. */
static void end_measuring(emu_interleaver *trial, bool has_finished) {
    if (!trial->is_measuring)
        return;
    trial->is_measuring = false;
    const uint64_t cost = trial->run.instructions - trial->measured_from + 1;
    trial->first_cost = trial->first_cost ? trial->first_cost : cost;
    trial->greatest_cost = WC_MAX(trial->greatest_cost, cost);
    trial->greatest_finished_cost = WC_MAX(trial->greatest_finished_cost, has_finished ? cost : 0);
    trial->run.limit = trial->spent_before + budget_of_order(trial);
}

/* Starts the next workgroup, if there is one and there is room. */
static bool admit(emu_interleaver *trial) {
    const uint64_t count = group_count(trial);
    unsigned seat = 0;
    while (seat < trial->seat_count && trial->taken >> seat & 1)
        seat++;
    if (seat == trial->seat_count || all_have_started(trial))
        return false;
    if (!trial->seats[seat])
        trial->seats[seat] = emu_rehearsal_create_resident(&trial->run);
    if (!trial->seats[seat])
        return false;
    if (!trial->taken && trial->order.span != EMU_SHORT_SPAN && trial->order.cast == 1)
        begin_measuring(trial);
    const uint64_t place = (trial->order.first + trial->started++) % count;
    const uint64_t chosen = trial->order.is_reversed ? count - 1 - place : place;
    emu_resident_start(trial->seats[seat], trial->party ? trial->party->groups[chosen] : chosen);
    trial->taken |= UINT64_C(1) << seat;
    trial->seats_used = WC_MAX(trial->seats_used, seat + 1);
    const emu_group *group = emu_resident_group(trial->seats[seat]);
    player *players = &trial->players[(size_t)seat * trial->waves_per_seat];
    for (unsigned i = 0; i < trial->waves_per_seat; i++) {
        const unsigned index = trial->order.is_reversed ? trial->waves_per_seat - 1 - i : i;
        players[i] = (player){index < group->wave_count ? group->waves[index] : NULL, .due = trial->started};
        delay(trial, &players[i]);
    }
    return true;
}

static player *end_of_players(emu_interleaver *trial) {
    return trial->players + (size_t)trial->seats_used * trial->waves_per_seat;
}

/* Null if they all wait. */
static player *next_player(emu_interleaver *trial) {
    player *next = NULL;
    for (player *each = trial->players; each < end_of_players(trial); each++) {
        if (!each->wave || each->vain_steps >= PATIENCE || (next && next->due <= each->due))
            continue;
        const bool was_at_barrier = each->wave->state == EMU_WAVE_AT_BARRIER;
        emu_wake(each->wave);
        if (each->wave->state != EMU_WAVE_READY)
            continue;
        if (was_at_barrier && trial->order.staggers_waves)
            each->due = trial->now + STAGGER * draw_delay(trial);
        next = next && next->due <= each->due ? next : each;
    }
    return next;
}

/* Each wave that waits gets enough steps to look again, and to get further. */
static void rouse(emu_interleaver *trial) {
    for (player *each = trial->players; each < end_of_players(trial); each++) {
        if (each->wave && each->vain_steps >= PATIENCE) {
            each->vain_steps = PATIENCE / 2;
            delay(trial, each);
        }
    }
}

/* Whether the wave is in a new state, as it runs out of patience. A round of its wait may have several steps,
 * so this is Brent's search for a cycle. */
static bool has_counted(const emu_interleaver *trial, player *waiting) {
    const uint64_t before = waiting->state;
    waiting->state = emu_wave_fingerprint(waiting->wave, trial->run.stage.grid.clock_lead);
    const bool is_new = waiting->state != before && waiting->state != waiting->earlier_state;
    waiting->repeats++;
    if (!(waiting->repeats & (waiting->repeats - 1)))
        waiting->earlier_state = waiting->state;
    return is_new;
}

static bool persists_in_overtime(emu_interleaver *trial, player *waiting) {
    if (!trial->order.has_overtime || trial->start != EMU_FROM_LAUNCH)
        return false;
    if (!has_counted(trial, waiting)) {
        emu_overtime_end(&trial->overtime, waiting->wave);
        return false;
    }
    return waiting->repeats <= LEAST_REPEATS ||
           emu_overtime_ask(&trial->overtime, waiting->wave, waiting->site);
}

/* A wait with a limit should reach it in some order, with time left for the wave that it waited for. */
static bool persists(emu_interleaver *trial, player *waiting) {
    const bool has_time = trial->persistence < MOST_PERSISTENCE * emu_rehearsal_effort(trial->grid) &&
                          trial->run.instructions - trial->spent_before <= budget_of_order(trial) / 4 * 3;
    const bool is_global = !trial->lds_word && waiting->site;
    if (!has_time && is_global)
        return persists_in_overtime(trial, waiting);
    if (!trial->order.waits_run_out || (!has_time && (!trial->lds_word || trial->left_wait_in_lds)))
        return false;
    const bool is_first = !waiting->state, counts = has_counted(trial, waiting);
    if (!has_time) {
        trial->left_wait_in_lds = waiting->repeats > LEAST_REPEATS && counts;
        return false;
    }
    trial->persistence += counts;
    trial->counted_in_global += counts && is_global && waiting->repeats > LEAST_REPEATS;
    trial->saw_limited_wait |= !is_first && counts;
    return counts;
}

/* A step that ends only for its length may be part of a long loop, or of a wait for a word in LDS. */
static bool is_computing(const emu_interleaver *trial, player *next) {
    if (trial->run.step_is_over || next->wave->state != EMU_WAVE_READY)
        return false;
    const uint64_t state = emu_wave_fingerprint(next->wave, 0);
    if (state == next->anchor)
        return false;
    if (next->long_steps++ % LONGEST_CYCLE == 0)
        next->anchor = state;
    return true;
}

/* Returns whether it has changed memory or ended. */
static bool take_step(emu_interleaver *trial, player *next) {
    emu_wave *wave = next->wave;
    const uint64_t changes = trial->run.stage.overlay.changes, start = trial->run.instructions;
    trial->now = WC_MAX(trial->now, next->due);
    trial->attempts = emu_check_attempts(wave);
    trial->lds_word = NULL;
    trial->running = next;
    if (!emu_rehearsal_step(&trial->run, wave) || wave->state == EMU_WAVE_ENDED)
        next->wave = NULL;
    const bool has_changed = trial->run.stage.overlay.changes != changes ||
                             (trial->lds_word && value_in_lds(trial) != trial->lds_value);
    if (has_changed && trial->run.step_is_over)
        rouse(trial);
    if (has_changed)
        next->places = next->vain_steps = next->repeats = 0;
    const bool may_wait = next->wave && wave->state != EMU_WAVE_AT_BARRIER && !is_computing(trial, next);
    if (may_wait) {
        const uint64_t place = UINT64_C(1) << wc_mix64(emu_site_hash(wave, wave->next)) % 64;
        next->vain_steps = next->places & place ? next->vain_steps + 1 : 0;
        next->places |= place;
    }
    if (!next->wave || has_changed || (may_wait && !next->vain_steps))
        emu_overtime_end(&trial->overtime, wave);
    if (emu_overtime_pays(&trial->overtime, wave, next->site, trial->run.instructions - start))
        trial->run.instructions = start;
    if (may_wait && next->vain_steps == PATIENCE && persists(trial, next))
        next->vain_steps = 0;
    if (may_wait)
        delay(trial, next);
    return has_changed || !next->wave;
}

bool emu_interleaver_saw_limited_wait(const emu_interleaver *trial) {
    return trial->saw_limited_wait;
}

bool emu_interleaver_left_wait_in_lds(const emu_interleaver *trial) {
    return trial->left_wait_in_lds;
}

const emu_site *emu_interleaver_unfinished_wait(const emu_interleaver *trial) {
    return trial->overtime.unfinished;
}

bool emu_interleaver_left_group_in_reverse(const emu_interleaver *trial) {
    return trial->left_group_in_reverse;
}

bool emu_interleaver_saw_meeting(const emu_interleaver *trial) {
    return trial->steps_through_lds || emu_global_waves_have_met(&trial->run.stage.grid);
}

uint64_t emu_interleaver_spent(const emu_interleaver *trial) {
    return trial->run.instructions;
}

uint64_t emu_interleaver_budget(const emu_interleaver *trial) {
    const uint64_t groups = WC_MAX(trial->party ? 2 * trial->party->count : 0, (unsigned)GROUPS_PER_BUDGET);
    const uint64_t wanted = trial->greatest_cost ? groups * trial->greatest_cost : MOST_BUDGET;
    const uint64_t least =
        trial->grid->rehearsal_plan == EMU_ALL_REHEARSALS ? LEAST_BUDGET : LEAST_LATER_BUDGET;
    return WC_MIN(WC_MAX(wanted, least), (uint64_t)MOST_BUDGET) * emu_rehearsal_effort(trial->grid);
}

static void start_order(emu_interleaver *trial, emu_interleaving order) {
    trial->order = order;
    const uint64_t most = budget_of_order(trial);
    emu_rehearsal_restart(&trial->run, most);
    emu_global_start_rehearsal(&trial->run.stage);
    trial->run.stage.grid.clock_lead = order.waits_run_out;
    trial->spent_before = trial->run.instructions;
    trial->started = trial->steps = trial->persistence = trial->now = trial->taken = trial->seats_used = 0;
    trial->variety_of_routes = trial->counted_in_global = trial->barriers = 0;
    trial->saw_limited_wait = false;
    emu_overtime_start_order(&trial->overtime);
    /* Too many would use up the budget before any had got far. */
    const uint64_t cast =
        WC_MIN(order.cast, WC_MAX(most / 2 / (trial->first_cost + 1), (uint64_t)LEAST_CAST));
    while (trial->started < cast && admit(trial)) {
    }
}

/* Steps count from the last barrier, which is likely to be where the waves set out. */
static void stall_wave_in_time(emu_interleaver *trial, player *last) {
    const uint64_t barriers = emu_resident_group(trial->seats[0])->barriers_completed;
    for (unsigned i = 0; barriers != trial->barriers && i < trial->waves_per_seat; i++)
        trial->players[i].due = trial->steps = 0;
    trial->barriers = barriers;
    if (++trial->steps == trial->order.stall)
        last->due = UINT64_MAX;
}

static void count_atomic_step(emu_interleaver *trial, player *last) {
    if (++trial->measured_steps == (uint64_t)MEASURED_STEPS * trial->waves_per_seat)
        end_measuring(trial, false);
    if (trial->order.stalls_wave)
        stall_wave_in_time(trial, last);
    else if (!trial->lds_word && ++trial->steps == trial->order.stall)
        for (unsigned i = 0; i < trial->waves_per_seat; i++)
            trial->players[i].due = UINT64_MAX;
}

static void note_route(emu_interleaver *trial) {
    const unsigned variety = emu_global_variety_of_routes(&trial->run.stage);
    const uint64_t latest =
        trial->order.is_reversed ? group_count(trial) - trial->started : trial->started - 1;
    if (variety > trial->variety_of_routes)
        WC_PUSH(trial->order.turning_points, (uint32_t)latest);
    trial->variety_of_routes = variety;
}

/* Its workgroup has finished. */
static void leave_seat(emu_interleaver *trial, const player *last) {
    static const unsigned shares[] = {[EMU_SHORT_SPAN] = 32, [EMU_LONG_SPAN] = 2, [EMU_WHOLE_SPAN] = 1};
    end_measuring(trial, true);
    trial->has_finished_group = true;
    if (trial->order.turning_points)
        note_route(trial);
    trial->taken &= ~(UINT64_C(1) << (last - trial->players) / trial->waves_per_seat);
    /* A wait that has run out may have taken that share, and the workgroup that it was for is still to come.
     */
    const bool has_waited = trial->counted_in_global >= LONG_WAIT && trial->order.span == EMU_LONG_SPAN;
    const unsigned share = has_waited ? 1 : shares[trial->party ? EMU_LONG_SPAN : trial->order.span];
    if (trial->run.instructions - trial->spent_before < budget_of_order(trial) / share)
        admit(trial);
}

bool emu_interleave(emu_interleaver *trial, emu_interleaving order) {
    emu_rehearsal *run = &trial->run;
    start_order(trial, order);
    for (unsigned vain_rounds = 0;
         trial->taken && vain_rounds < MOST_VAIN_ROUNDS && run->instructions < run->limit;) {
        player *next = next_player(trial);
        if (!next) {
            end_measuring(trial, false);
            rouse(trial);
            vain_rounds += !admit(trial);
            continue;
        }
        const emu_group *group = next->wave->group;
        vain_rounds = take_step(trial, next) ? 0 : vain_rounds;
        if (run->step_is_over)
            count_atomic_step(trial, next);
        if (!group->live_waves)
            leave_seat(trial, next);
    }
    end_measuring(trial, false);
    trial->left_group_in_reverse |= order.pace == EMU_RUN_AHEAD && order.is_reversed && !trial->party &&
                                    trial->has_finished_group && trial->started == 1 && trial->taken &&
                                    run->instructions >= run->limit;
    emu_global_end_rehearsal(&run->stage);
    run->instructions = WC_MAX(run->instructions, trial->spent_before + LEAST_CHARGE);
    return !trial->taken && all_have_started(trial);
}

void emu_interleaver_advance(emu_interleaver *trial) {
    emu_global_keep_rehearsal(&trial->run.stage);
}

emu_interleaver *emu_interleaver_create(const emu_grid *grid, emu_starting_point start) {
    static const emu_observer watcher = {.access = watch_access};
    emu_interleaver *trial = wc_calloc(1, sizeof *trial);
    emu_rehearsal_set(&trial->run, grid, (emu_listener){&watcher, trial});
    trial->grid = grid;
    trial->start = start;
    trial->steps_through_lds = emu_waves_meet_in_lds(grid);
    trial->waves_per_seat = grid->waves_per_group;
    trial->seat_count = WC_MIN(MOST_WAVES / trial->waves_per_seat, (unsigned)MOST_GROUPS);
    emu_global_begin_rehearsals(grid, &trial->run.stage, start);
    return trial;
}

void emu_interleaver_choose(emu_interleaver *trial, const emu_party *party) {
    trial->party = party;
}

void emu_interleaver_free(emu_interleaver *trial) {
    for (unsigned seat = 0; seat < trial->seat_count; seat++)
        emu_resident_free(trial->seats[seat]);
    emu_global_end_rehearsals(trial->grid, &trial->run.stage);
    emu_overlay_clear(&trial->run.stage.overlay);
    free(trial);
}
