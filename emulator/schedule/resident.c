#include "schedule/resident.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine/calls.h"
#include "machine/entry.h"
#include "memory/storage.h"
#include "schedule/slice.h"
#include "support/random.h"

enum {
    INSTRUCTIONS_PER_SAMPLE = 1 << 16, /* between two looks at whether the state repeats */
    SLEEPS_PER_TURN = 256,
    WAITS_PER_TURN = 16,                  /* rounds in which its waves do nothing else */
    LONGEST_WAIT_LOOP = 32,               /* in instructions */
    LONGEST_UNOPTIMISED_WAIT_LOOP = 2048, /* `gridDim.x` alone takes over a thousand */
    MOST_TURNS_GIVEN_UP = 24,             /* on each thread of a launch */
    PAGE = 4096,
};

struct emu_resident {
    emu_group group;
    emu_call_tree calls;
    emu_storage storage;
    uint8_t order[EMU_MAX_WAVES];
    uint64_t instructions;
    /* Brent's search for a cycle: the state is compared with an anchor, which moves at doubling intervals. */
    uint64_t anchor, samples_since_anchor, anchor_interval;
    bool was_waiting; /* at the end of its last turn, so it is likely to be again, and is sampled sooner */
};

static emu_spare_storage spare;

uint64_t emu_instruction_limit(const emu_launch *launch) {
    return launch->settings.instruction_limit ? launch->settings.instruction_limit : 1U << 30;
}

emu_resident *emu_resident_create(emu_worker *worker) {
    const emu_launch *launch = worker->grid->launch;
    const unsigned lanes = worker->grid->allocation.wave_size;
    const unsigned waves = worker->grid->waves_per_group;
    const size_t lane_scratch = wc_round_up(launch->scratch_bytes, 4);
    const size_t wave_bytes = wc_round_up(sizeof(emu_wave) + lane_scratch * lanes, 64);
    const emu_storage taken =
        emu_storage_take(&spare, wc_round_up(waves * wave_bytes + launch->lds_bytes + 4, PAGE));
    uint8_t *storage = taken.start;
    if (!storage)
        return NULL;

    emu_resident *resident = wc_calloc(1, sizeof *resident);
    resident->storage = taken;
    emu_group *group = &resident->group;
    *group = (emu_group){.launch = launch,
                         .worker = worker,
                         .calls = &resident->calls,
                         .wave_count = waves,
                         .lds = storage + waves * wave_bytes,
                         .lds_bytes = launch->lds_bytes};
    for (unsigned i = 0; i < waves; i++) {
        emu_wave *wave = group->waves[i] = (emu_wave *)(storage + i * wave_bytes);
        if (taken.is_stale) /* the vector registers come first, and get their garbage on entry */
            memset((uint8_t *)wave + sizeof wave->v, 0, sizeof *wave - sizeof wave->v);
        wave->group = group;
        wave->listeners = worker->grid->listeners;
        wave->index = i;
        wave->lanes = lanes;
        wave->all_lanes = UINT64_MAX >> (64 - lanes);
        wave->scratch = (uint8_t *)(wave + 1);
        wave->scratch_bytes = (uint32_t)lane_scratch;
    }
    EMU_NOTIFY(worker->grid->listeners, group_created, group);
    return resident;
}

void emu_resident_free(emu_resident *resident) {
    if (!resident)
        return;
    EMU_NOTIFY(resident->group.worker->grid->listeners, group_freed, &resident->group);
    emu_call_tree_free(&resident->calls);
    emu_storage_give_back(&spare, resident->storage);
    free(resident);
}

emu_group *emu_resident_group(emu_resident *resident) {
    return &resident->group;
}

void emu_resident_start(emu_resident *resident, uint64_t index) {
    emu_group *group = &resident->group;
    emu_group_enter(group, index);
    EMU_NOTIFY(group->worker->grid->listeners, group_started, group);
    const uint64_t seed = group->worker->grid->has_fixed_wave_order ? 0 : group->launch->settings.seed;
    uint64_t random = wc_mix64(seed + index);
    for (unsigned i = 0; i < group->wave_count; i++) {
        const unsigned other = (uint32_t)wc_next_random(&random) % (i + 1);
        resident->order[i] = resident->order[other];
        resident->order[other] = (uint8_t)i;
    }
    resident->instructions = resident->anchor = resident->samples_since_anchor = 0;
    resident->anchor_interval = 1;
    resident->was_waiting = false;
}

static const emu_wave *first_wave_in(const emu_group *group, emu_wave_state state) {
    for (unsigned i = 0; i < group->wave_count; i++)
        if (group->waves[i]->state == state)
            return group->waves[i];
    return NULL;
}

/* Clears `only_waits` unless the wave does no more than look at a word in vain. One that does much between
 * its looks, as a search does that stops when another has found something, is at work. */
static uint64_t run_slice(emu_wave *wave, bool *only_waits) {
    const uint64_t looks_before = wave->looks.in_vain, count = emu_run_slice(wave);
    if (!count)
        return 0;
    const bool goes_on_waiting = looks_before >= EMU_LOOKS_OF_A_WAIT && wave->looks.in_vain >= looks_before;
    const uint64_t per_look = wave->scratch_bytes ? LONGEST_UNOPTIMISED_WAIT_LOOP : LONGEST_WAIT_LOOP;
    const bool works = goes_on_waiting && count > (wave->looks.in_vain - looks_before + 1) * per_look;
    if (works)
        wave->looks.in_vain = 0;
    *only_waits &= goes_on_waiting && !works;
    return count;
}

/* One slice for each wave that can run. */
static uint64_t run_round(emu_resident *resident, bool *only_waits) {
    const emu_group *group = &resident->group;
    uint64_t count = 0;
    for (unsigned i = 0; i < group->wave_count; i++) {
        emu_wave *wave = group->waves[resident->order[i]];
        emu_wake(wave);
        count += run_slice(wave, only_waits);
    }
    const emu_wave *waiting = count ? NULL : first_wave_in(group, EMU_WAVE_AT_BARRIER);
    for (unsigned i = 0; waiting && i < group->wave_count; i++) {
        const emu_wave *wave = group->waves[i];
        const emu_named_barrier *named = &group->named_barriers[wave->joined.barrier];
        if (wave->joined.is_waiting)
            emu_fault(wave, wave->next - 1, EMU_DEADLOCK, EMU_NO_LANE,
                      "named barrier %u can never complete: it has %u members and %u signals, and no wave "
                      "can run; a wave must "
                      "join before the last signal, and leave before it ends",
                      wave->joined.barrier, named->members, named->signals);
    }
    if (waiting)
        emu_fault(
            waiting, waiting->next - 1, EMU_DEADLOCK, EMU_NO_LANE,
            "this barrier can never complete: all %u running waves wait for it, and %u signalled it; each "
            "wave needs an s_barrier_signal before its s_barrier_wait",
            group->live_waves, group->barrier_arrivals);
    return count;
}

void emu_resident_fault_endless(const emu_resident *resident, const char *evidence) {
    const emu_group *group = &resident->group;
    const emu_wave *waiting = first_wave_in(group, EMU_WAVE_AT_BARRIER);
    const emu_wave *looping = first_wave_in(group, EMU_WAVE_READY);
    looping = looping ? looping : first_wave_in(group, EMU_WAVE_YIELDED);
    char barrier[96] = "";
    if (looping && waiting)
        snprintf(barrier, sizeof barrier, "; wave %u waits for it at the barrier at 0x%" PRIx64,
                 waiting->index, waiting->next[-1].address);
    looping = looping ? looping : waiting;
    const uint64_t active = emu_exec(looping);
    emu_fault(looping, looping->next, EMU_ENDLESS_LOOP, active ? __builtin_ctzll(active) : EMU_NO_LANE,
              "this loop does not end: %s%s", evidence, barrier);
}

static void check_limit(const emu_resident *resident) {
    const uint64_t limit = emu_instruction_limit(resident->group.launch);
    if (resident->instructions <= limit)
        return;
    char evidence[160];
    snprintf(evidence, sizeof evidence,
             "the workgroup has run %" PRIu64
             " instructions (WAVECHECK_EMULATOR_LOOP_LIMIT raises that limit)",
             limit);
    emu_resident_fault_endless(resident, evidence);
}

/* Returns whether the state repeats. */
static bool sample(emu_resident *resident, bool *anchor_moved) {
    const uint64_t state = emu_group_fingerprint(&resident->group);
    const bool repeats = state == resident->anchor;
    if (repeats) {
        resident->anchor_interval = resident->samples_since_anchor + 1;
        resident->samples_since_anchor = 0;
    } else if (++resident->samples_since_anchor >= resident->anchor_interval) {
        resident->anchor = state;
        resident->samples_since_anchor = 0;
        resident->anchor_interval = WC_MIN(2 * resident->anchor_interval, 64U);
        *anchor_moved = true;
    }
    return repeats;
}

emu_turn emu_resident_run(emu_resident *resident, uint64_t turn_instructions, uint64_t *polling) {
    emu_group *group = &resident->group;
    const uint64_t before = resident->instructions;
    uint64_t sampled_at = before;
    bool anchor_moved = false, repeats = false;
    unsigned sleeps = 0;
    const uint64_t sample_interval = resident->was_waiting ? 1 : INSTRUCTIONS_PER_SAMPLE;
    resident->was_waiting = group->wrote_memory = false;
    while (!repeats && sleeps < SLEEPS_PER_TURN) {
        if (resident->instructions - before >= turn_instructions)
            return EMU_TURN_BUSY;
        group->slept = group->rereads = group->gives_way = false;
        bool only_waits = true;
        resident->instructions += run_round(resident, &only_waits);
        if (!group->live_waves || atomic_load_explicit(&group->worker->grid->stopped, memory_order_relaxed))
            return EMU_TURN_FINISHED;
        check_limit(resident);
        if (group->gives_way && group->worker->turns_given_up < MOST_TURNS_GIVEN_UP) {
            group->worker->turns_given_up++;
            return EMU_TURN_GIVEN_UP;
        }
        if (group->slept || group->rereads || only_waits ||
            resident->instructions - sampled_at >= sample_interval) {
            sampled_at = resident->instructions;
            sleeps += only_waits ? SLEEPS_PER_TURN / WAITS_PER_TURN : group->slept;
            repeats = sample(resident, &anchor_moved);
        }
    }
    resident->was_waiting = repeats;
    if (repeats && !anchor_moved && !group->wrote_memory) {
        resident->instructions = before; /* waiting for others is not its own doing */
        return EMU_TURN_IDLE;
    }
    if (!repeats || !anchor_moved)
        *polling += resident->instructions - before;
    return EMU_TURN_WAITING;
}
