/* The order that flags, atomics and locks give without a barrier.
 *
 * LDS serves a wave's instructions in order. So a wave that sees a store or an atomic of another's knows that
 * all which the other did before it is over, and all that the other knew of by then; but nothing that came
 * after. Any store may turn out to be a flag, so each wave keeps a history of what it knew when. */
#include <stdlib.h>
#include <string.h>

#include "checks/global/global.h"
#include "checks/state.h"
#include "machine/vgpr.h"

enum {
    HISTORY = 256,    /* an older store hands over what the oldest one kept does, which is no less */
    MOST_LOCKS = 256, /* a lock that was tried and never taken stays listed */
};

typedef uint64_t tickets[WC_CLASS_COUNT];

typedef struct held_lock {
    uint32_t address, value_when_free;
} held_lock;

/* A clock is a list of tickets for each wave: those that are known to be over. */
struct emu_handover {
    uint64_t stamps[HISTORY]; /* from each on, stores in its queue hand over the clock of that index */
    tickets *history;
    size_t history_count;

    WC_LIST(held_lock) locks;
    /* A mutex says nothing of who had it first, so what it hands over lasts only while it is held: unless the
     * wave acts on what it finds there, or leaves the lock's word changed. An atomic's loan ends
     * likewise, where its value has ceased to matter. */
    tickets earlier_clock[EMU_MAX_WAVES];
    bool keeps_clock;
    WC_LIST(held_lock) released; /* by the running instruction */
};

static size_t clock_bytes(const emu_group *group) {
    return group->wave_count * sizeof(tickets);
}

static struct emu_handover *handover_of(const emu_wave *wave) {
    emu_wave_lds *own = &wave->check->lds;
    if (!own->handover) {
        own->handover = wc_calloc(1, sizeof *own->handover);
        own->handover->history =
            wc_realloc(NULL, (size_t)HISTORY * wave->group->check->wave_capacity, sizeof(tickets));
    }
    return own->handover;
}

void emu_handover_restart(emu_wave_lds *wave, const emu_group *group) {
    if (wave->has_acquired)
        memset(wave->acquired, 0, group->check->wave_capacity * sizeof(tickets));
    wave->has_acquired = wave->holds_locks = wave->has_released = false;
    wave->news = wave->loan_ends_at = 0;
    if (wave->handover)
        wave->handover->history_count = wave->handover->locks.count = wave->handover->released.count = 0;
}

void emu_handover_free(emu_wave_lds *wave) {
    if (!wave->handover)
        return;
    free(wave->handover->history);
    free(wave->handover->locks.items);
    free(wave->handover->released.items);
    free(wave->handover);
}

void emu_handover_offer(emu_wave *wave, uint64_t stamp) {
    emu_wave_lds *own = &wave->check->lds;
    struct emu_handover *handover = handover_of(wave);
    const size_t index = handover->history_count++ % HISTORY;
    tickets *clock = handover->history + index * wave->group->wave_count;
    memcpy(clock, own->acquired, clock_bytes(wave->group));
    handover->stamps[index] = stamp;
    const unsigned used = own->news;
    own->news = WC_CLASS_BIT(emu_stamp_queue(stamp));
    for (unsigned i = 0; i < WC_CLASS_COUNT; i++) {
        const emu_queue *queue = &wave->check->scoreboard.queues[i];
        clock[wave->index][i] = emu_lds_is_copy_queue(i) ? queue->done : queue->issued;
        if (clock[wave->index][i] < queue->issued)
            own->news |= used & WC_CLASS_BIT(i);
    }
}

static void join(tickets *clock, const uint64_t *other, unsigned waves) {
    for (unsigned wave = 0; wave < waves; wave++)
        for (unsigned i = 0; i < WC_CLASS_COUNT; i++)
            clock[wave][i] = WC_MAX(clock[wave][i], other[wave * WC_CLASS_COUNT + i]);
}

static void learn(emu_wave *wave, const uint64_t *clock) {
    emu_wave_lds *own = &wave->check->lds;
    if (clock)
        join(own->acquired, clock, wave->group->wave_count);
    own->has_acquired = true;
    own->news |= EMU_LDS_CLOCK_NEWS;
}

/* Null if its wave knew of nothing but its own accesses in that queue. */
static const uint64_t *clock_at(const struct emu_handover *handover, uint64_t stamp, unsigned waves) {
    const size_t count = handover ? handover->history_count : 0, kept = WC_MIN(count, (size_t)HISTORY);
    for (size_t age = 1; age <= kept; age++) {
        const size_t index = (count - age) % HISTORY;
        const uint64_t since = handover->stamps[index];
        if (age == HISTORY || (emu_stamp_queue(since) == emu_stamp_queue(stamp) &&
                               emu_stamp_ticket(since) <= emu_stamp_ticket(stamp)))
            return handover->history[index * waves];
    }
    return NULL;
}

void emu_handover_accept(emu_wave *wave, unsigned giver, uint64_t stamp) {
    const emu_wave_lds *other = &wave->group->check->waves[giver].lds;
    emu_wave_lds *own = &wave->check->lds;
    learn(wave, clock_at(other->handover, stamp, wave->group->wave_count));
    uint64_t *ticket = &own->acquired[giver][emu_stamp_queue(stamp)];
    *ticket = WC_MAX(*ticket, emu_stamp_ticket(stamp));
    if (wave->group->global_check)
        emu_global_accept_through_lds(wave, giver, emu_stamp_queue(stamp), emu_stamp_ticket(stamp));
}

void emu_handover_signal_barrier(emu_wave *wave) {
    emu_group_lds *lds = &wave->group->check->lds;
    const emu_wave_lds *own = &wave->check->lds;
    if (!lds->relayed)
        lds->relayed = wc_calloc(EMU_BARRIERS_KEPT, sizeof *lds->relayed);
    lds->has_relayed = true;
    join(lds->relayed[own->signalled % EMU_BARRIERS_KEPT], own->acquired[0], wave->group->wave_count);
}

void emu_handover_pass_barrier(emu_wave *wave) {
    learn(wave, wave->group->check->lds.relayed[wave->check->lds.passed % EMU_BARRIERS_KEPT][0]);
    emu_handover_keep(wave);
}

struct emu_named_handover {
    tickets signalled[EMU_MAX_WAVES], completed[EMU_MAX_WAVES];
};

void emu_handover_at_named_barrier(emu_wave *wave, unsigned barrier, emu_named_step step) {
    emu_group_lds *lds = &wave->group->check->lds;
    emu_wave_lds *own = &wave->check->lds;
    if (!lds->named)
        lds->named = wc_calloc(1 + EMU_NAMED_BARRIERS, sizeof *lds->named);
    struct emu_named_handover *named = &lds->named[barrier];
    switch (step) {
    case EMU_NAMED_SIGNALLED:
        join(named->signalled, own->acquired[0], wave->group->wave_count);
        for (unsigned i = 0; i < WC_CLASS_COUNT; i++)
            named->signalled[wave->index][i] =
                WC_MAX(named->signalled[wave->index][i], wave->check->scoreboard.queues[i].done);
        break;
    case EMU_NAMED_COMPLETED: memcpy(named->completed, named->signalled, clock_bytes(wave->group)); break;
    case EMU_NAMED_PASSED:
        learn(wave, named->completed[0]);
        emu_handover_keep(wave);
        break;
    }
}

void emu_handover_keep(emu_wave *wave) {
    if (wave->check->lds.holds_locks)
        handover_of(wave)->keeps_clock = true;
}

void emu_handover_lend(emu_wave *wave, uint32_t ends_at) {
    emu_wave_lds *own = &wave->check->lds;
    if (own->holds_locks)
        ends_at = 0;
    if (ends_at && ends_at != own->loan_ends_at)
        memcpy(handover_of(wave)->earlier_clock, own->acquired, clock_bytes(wave->group));
    own->loan_ends_at = ends_at;
}

void emu_handover_end_loan(emu_wave *wave) {
    emu_wave_lds *own = &wave->check->lds;
    memcpy(own->acquired, own->handover->earlier_clock, clock_bytes(wave->group));
    own->news |= EMU_LDS_CLOCK_NEWS;
    own->loan_ends_at = 0;
}

static held_lock *find_lock(const struct emu_handover *handover, uint32_t address) {
    for (size_t i = 0; i < handover->locks.count; i++)
        if (handover->locks.items[i].address == address)
            return &handover->locks.items[i];
    return NULL;
}

static uint32_t word_at(const emu_wave *wave, uint32_t address) {
    uint32_t word = 0;
    memcpy(&word, wave->group->lds + address, sizeof word);
    return word;
}

/* The last try is the one that succeeds, so it finds the value of the free lock. */
void emu_handover_try_locks(emu_wave *wave, const emu_lds_access *access) {
    emu_wave_lds *own = &wave->check->lds;
    struct emu_handover *handover = handover_of(wave);
    if (!own->holds_locks) {
        memcpy(handover->earlier_clock, own->acquired, clock_bytes(wave->group));
        handover->keeps_clock = false;
        own->holds_locks = true;
    }
    if (handover->locks.count > MOST_LOCKS) {
        handover->locks.count = 0;
        handover->keeps_clock = true;
    }
    EMU_FOR_ACTIVE(lane, access->active) {
        const held_lock tried = {access->addresses[lane], word_at(wave, access->addresses[lane])};
        held_lock *listed = find_lock(handover, tried.address);
        if (listed)
            *listed = tried;
        else
            WC_PUSH(&handover->locks, tried);
    }
}

bool emu_handover_release_locks(emu_wave *wave, const emu_lds_access *access) {
    struct emu_handover *handover = handover_of(wave);
    EMU_FOR_ACTIVE(lane, access->active)
        if (!find_lock(handover, access->addresses[lane]))
            return false;
    EMU_FOR_ACTIVE(lane, access->active) {
        held_lock *lock = find_lock(handover, access->addresses[lane]);
        if (lock) {
            WC_PUSH(&handover->released, *lock);
            *lock = handover->locks.items[--handover->locks.count];
        }
    }
    return wave->check->lds.has_released = true;
}

void emu_handover_finish_release(emu_wave *wave) {
    emu_wave_lds *own = &wave->check->lds;
    struct emu_handover *handover = own->handover;
    for (size_t i = 0; i < handover->released.count; i++) {
        const held_lock *lock = &handover->released.items[i];
        handover->keeps_clock |= word_at(wave, lock->address) != lock->value_when_free;
    }
    handover->released.count = 0;
    own->has_released = false;
    own->holds_locks = handover->locks.count > 0;
    if (!own->holds_locks && !handover->keeps_clock)
        emu_handover_end_loan(wave);
}
