/* What each command comes after, and what it touches. */
#include <stdlib.h>
#include <string.h>

#include "code/launch.h"
#include "device/device.h"
#include "races/state.h"

static struct {
    hip_clock *host;
    uint64_t host_era;
    WC_LIST(hip_party *) under_way;
} order;

static void learn_from_those_under_way(hip_clock **clock) {
    for (size_t i = 0; i < order.under_way.count; i++)
        hip_learn(clock, order.under_way.items[i]->clock);
}

/* What a command has written is known only when it ends. Until then it may have set any flag. */
hip_clock *hip_host_clock(void) {
    if (hip_host_shares_memory())
        learn_from_those_under_way(&order.host);
    return order.host;
}

uint64_t hip_host_era(void) {
    return order.host_era;
}

void hip_races_enter(void) {
    hip_report_any_trespass();
}

void hip_races_leave(void) {
    hip_resume_watching();
    if (!order.under_way.count)
        hip_hide_device_memory();
}

static void finish_party(void *object) {
    hip_party *party = object;
    hip_release(party->clock);
    hip_release(party->host_at_issue);
    emu_footprint_free(&party->footprint);
}

/* A kernel that does this makes a stray access. */
static void check_in_use(const hip_party *party, const void *address) {
    const hip_allocation *allocation = hip_allocation_at(address);
    if (allocation && allocation->pool && !allocation->in_use)
        hip_report_use_after_free(party, allocation, address);
}

static bool is_one_word(hip_extent extent) {
    return extent.width <= sizeof(uint64_t) && extent.height == 1 && extent.depth == 1;
}

/* One copy of a word may be of a result that was not waited for. A call that copies it again, with no other
 * work between, polls it. */
static bool is_poll(const hip_work *work) {
    static const void *latest_word, *latest_caller;
    if (work->kind == HIP_WORK_MARKER)
        return false;
    const void *word =
        work->kind == HIP_WORK_COPY && is_one_word(work->copy.extent) ? work->copy.from.start : NULL;
    const bool repeats = word && word == latest_word && work->call.return_address == latest_caller;
    latest_word = word;
    latest_caller = work->call.return_address;
    return repeats;
}

void hip_races_issue(hip_command *command) {
    if (!hip_races_are_checked())
        return;
    const hip_work *work = &command->task.work;
    hip_party *party = command->party = hip_object_create(sizeof *party, finish_party);
    party->host_at_issue = hip_retain(hip_host_clock());
    party->clock = hip_retain(party->host_at_issue);
    party->host_era = party->era_at_issue = ++order.host_era;
    party->sequence = command->sequence;
    party->stream_id = command->stream_id;
    party->device = command->device->ordinal;
    party->kind = work->kind;
    party->call = work->call;
    party->is_poll = is_poll(work);
    for (size_t i = 0; i < command->edges.count; i++)
        party->is_node |= command->edges.items[i].kind == HIP_AFTER_GRAPH;
    if (work->kind == HIP_WORK_KERNEL) {
        party->kernel = ((const hip_launch *)work->object)->dispatch.kernel;
        command->task.settings.footprint = &party->footprint;
    } else if (work->kind == HIP_WORK_COPY) {
        check_in_use(party, work->copy.to.start);
        check_in_use(party, work->copy.from.start);
    } else if (work->kind == HIP_WORK_FILL) {
        check_in_use(party, work->fill.to.start);
    }
    if (hip_host_shares_memory())
        hip_watch_command(command);
}

static void follow_edges(const hip_command *command) {
    hip_party *party = command->party;
    for (size_t i = 0; i < command->edges.count; i++) {
        const hip_party *before = command->edges.items[i].before->party;
        if (before) {
            hip_learn(&party->clock, before->clock);
            party->host_era = WC_MAX(party->host_era, before->host_era);
        }
    }
    if (party->kind != HIP_WORK_MARKER)
        hip_take_position(party);
}

void hip_races_before_turn(hip_command *command) {
    hip_stop_watching();
    if (!command->party || command->task.started)
        return;
    follow_edges(command);
    command->party->began_unawaited = !hip_host_is_waiting();
    if (command->party->kind == HIP_WORK_HOST_CALL) {
        hip_learn(&order.host, command->party->clock); /* it may tell any thread how far its stream has got */
        if (!order.under_way.count)
            hip_hide_device_memory();
    }
    WC_PUSH(&order.under_way, command->party);
}

/* Ordinary host memory is left out: a copy is done with it before its call returns. */
static void add_volume(emu_footprint *footprint, hip_volume volume, hip_extent extent, emu_use use) {
    if (hip_is_empty(extent) || hip_is_pageable(volume.start))
        return;
    emu_strip strips[EMU_PATCH_STRIPS] = {0};
    uint64_t page = (uintptr_t)volume.start & -(uint64_t)EMU_PATCH_BYTES;
    for (size_t row = 0; row < extent.height * extent.depth; row++) {
        uint64_t at = (uintptr_t)hip_row_of(volume, extent, row);
        for (const uint64_t end = at + extent.width; at < end;) {
            if (at - page >= EMU_PATCH_BYTES) {
                emu_footprint_add(footprint, page, use, strips);
                memset(strips, 0, sizeof strips);
                page = at & -(uint64_t)EMU_PATCH_BYTES;
            }
            if (at == page && end - at >= EMU_PATCH_BYTES) {
                emu_footprint_add_whole(footprint, page, use);
                at = page += EMU_PATCH_BYTES;
                continue;
            }
            const unsigned first = at % EMU_STRIP_BYTES;
            const uint64_t count = WC_MIN(end - at, (uint64_t)EMU_STRIP_BYTES - first);
            strips[(at - page) / EMU_STRIP_BYTES].bytes |= (uint32_t)((UINT64_C(1) << count) - 1) << first;
            at += count;
        }
    }
    emu_footprint_add(footprint, page, use, strips);
}

static void describe_bytes(hip_party *party, const hip_work *work) {
    emu_footprint *footprint = &party->footprint;
    if (work->kind == HIP_WORK_COPY) {
        add_volume(footprint, work->copy.from, work->copy.extent, EMU_USE_LOAD);
        add_volume(footprint, work->copy.to, work->copy.extent, EMU_USE_STORE);
        party->is_one_word = is_one_word(work->copy.extent);
        footprint->acquires = party->is_poll;
    } else if (work->kind == HIP_WORK_FILL) {
        add_volume(footprint, work->fill.to, work->fill.extent,
                   work->fill.is_atomic ? EMU_USE_ATOMIC_CHANGE : EMU_USE_STORE);
        party->is_one_word = is_one_word(work->fill.extent);
    } else if (work->kind == HIP_WORK_VALUE_WAIT) {
        add_volume(footprint, (hip_volume){.start = (char *)work->value_wait.address},
                   (hip_extent){work->value_wait.size, 1, 1}, EMU_USE_ATOMIC_LOAD);
        footprint->acquires = footprint->polls = true;
    }
}

/* What a command has done to memory that the host can reach. */
typedef struct sharing {
    hip_range range;
    unsigned uses; /* a bit for each */
    size_t bytes_stored;
    bool stores_a_word; /* and no more, in some page */
} sharing;

/* The rest is to be hidden again. */
static sharing survey_allocations(const emu_footprint *footprint) {
    sharing found = {.range.start = UINT64_MAX};
    hip_allocation *allocation = NULL;
    for (size_t i = 0; i < footprint->patches.count; i++) {
        const emu_patch *patch = footprint->patches.items[i];
        const uint64_t address = emu_address_in(patch, patch->first, patch->strips[0].bytes);
        if (!allocation || address - (uintptr_t)allocation->start >= allocation->size)
            allocation = hip_allocation_at((const void *)(uintptr_t)address);
        if (!allocation)
            continue;
        if (!hip_is_shared(allocation)) {
            allocation->pages_touched++;
            hip_hide_later(allocation);
            continue;
        }
        found.range.start = WC_MIN(found.range.start, patch->page);
        found.range.end = WC_MAX(found.range.end, patch->page + EMU_PATCH_BYTES);
        found.uses |= 1U << patch->use;
        size_t bytes = 0;
        for (unsigned strip = patch->first; patch->use == EMU_USE_STORE && strip < patch->end; strip++)
            bytes += (size_t)__builtin_popcount(emu_strip_of(patch, strip).bytes);
        found.bytes_stored += bytes;
        found.stores_a_word |= bytes && bytes <= sizeof(uint64_t);
    }
    return found;
}

/* The host's atomics cannot be told from its other accesses, so whatever looks like a flag is taken for one.
 */
static void meet_host(hip_party *party, const sharing *shared) {
    const emu_footprint *footprint = &party->footprint;
    const bool hides_flag = footprint->hides_atomic_stores && shared->bytes_stored;
    const bool looks_like_flag =
        hides_flag || (party->kernel ? shared->stores_a_word : party->is_one_word && shared->bytes_stored);
    /* A host that polls does not wait, so the command runs for want of anything else to do. Once it has seen
     * the flag it may. */
    const bool was_awaited = hip_host_is_waiting() && !party->began_unawaited;
    party->may_be_polled =
        (looks_like_flag && !was_awaited) || (hides_flag && shared->bytes_stored <= sizeof(uint64_t));
    party->keeps_atomics_from_host = party->kernel && !footprint->has_system_atomics && was_awaited;
    const bool changes_atomically = shared->uses >> EMU_USE_ATOMIC_CHANGE & 1;
    if (party->kind == HIP_WORK_HOST_CALL || shared->uses >> EMU_USE_ATOMIC_LOAD & 1 ||
        (changes_atomically && footprint->acquires)) {
        hip_learn(&party->clock, order.host);
        party->host_era = ++order.host_era;
    }
    if (looks_like_flag || changes_atomically || party->kind == HIP_WORK_HOST_CALL)
        hip_learn(&order.host, party->clock);
}

/* Its stray access may have been to a block that another stream has freed. */
static void check_arguments(const hip_party *party, const hip_launch *launch) {
    for (size_t i = 0; i < hip_argument_words(launch); i++)
        hip_table_check_block(party, (uintptr_t)hip_argument_word(launch, i));
}

/* It may have handed anything to any command, or taken anything from one. */
static void excuse(hip_party *party) {
    static bool has_said;
    hip_report_limit(&has_said,
                     "does not check a launch that is too large for global-race, such as one of %s",
                     party->kernel->name);
    hip_races_settle_all();
    hip_learn(&party->clock, order.host);
    party->host_era = ++order.host_era;
}

static void compare(hip_party *party, const hip_task *task) {
    if (party->kernel && task->fault == hipErrorIllegalAddress)
        check_arguments(party, task->work.object);
    if (task->fault == hipSuccess)
        describe_bytes(party, &task->work);
    if (party->kernel && party->footprint.is_partial)
        excuse(party);
    hip_earn(party->footprint.patches.count);
    const sharing shared = survey_allocations(&party->footprint);
    if (party->footprint.acquires) {
        learn_from_those_under_way(&party->clock);
        hip_table_follow_signals(party);
    }
    meet_host(party, &shared);
    hip_check_loans(party);
    if (party->kind != HIP_WORK_VALUE_WAIT)
        hip_table_add(party);
    if (shared.uses)
        hip_judge_host(shared.range);
}

void hip_races_finish(hip_command *command) {
    hip_party *party = command->party;
    const hip_work *work = &command->task.work;
    if (!party)
        return;
    if (hip_is_instant(work))
        follow_edges(command);
    else
        HIP_REMOVE(&order.under_way, party);
    if (work->kind == HIP_WORK_ALLOCATE || work->kind == HIP_WORK_FREE)
        hip_table_add_block(party, hip_range_of(work->object));
    else if (command->task.started)
        compare(party, &command->task);
    party->is_done = true;
    const hip_party *oldest = hip_oldest_pending()->party;
    hip_table_prune(oldest ? oldest->host_at_issue : NULL);
}

void hip_races_settle(const hip_command *command) {
    hip_stop_watching();
    if (command->party)
        hip_learn(&order.host, command->party->clock);
}

void hip_races_settle_all(void) {
    hip_stop_watching();
    hip_release(order.host);
    order.host = hip_clock_of_all();
}

void hip_races_adopt(hip_allocation *allocation) {
    if (!hip_races_are_checked())
        return;
    hip_table_forget(hip_range_of(allocation));
    if (allocation->kind == EMU_MEMORY_PINNED || allocation->kind == EMU_MEMORY_MANAGED)
        hip_track_pages(allocation);
    else if (allocation->kind == EMU_MEMORY_DEVICE)
        hip_guard(allocation);
}

void hip_races_renew(hip_allocation *allocation) {
    hip_hide_later(allocation);
}

void hip_races_forget(hip_allocation *allocation) {
    hip_release(allocation->loan);
    hip_forget_watch(allocation);
    hip_untrack_pages(allocation);
    hip_unguard(allocation);
}
