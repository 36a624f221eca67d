/* Follows the barriers, and keeps as many accesses as it can away from the byte-by-byte comparison. */
#include <stdlib.h>
#include <string.h>

#include "checks/checks.h"
#include "checks/state.h"

enum { ADDRESS_CAPACITY = 1 << 20, LONG_LIST = 512 };

/* Also finds the lowest and the highest that are active. */
EMU_INLINE void copy_addresses(const uint32_t *addresses, uint64_t active, unsigned lanes, uint32_t *copy,
                               uint32_t *extremes) {
    uint32_t low = UINT32_MAX, high = 0;
    if (active == UINT64_MAX >> (64 - lanes)) {
        EMU_FOR_LANES(lane, lanes) {
            const uint32_t address = copy[lane] = addresses[lane];
            low = WC_MIN(low, address);
            high = WC_MAX(high, address);
        }
    } else {
        const uint32_t halves[] = {(uint32_t)active, (uint32_t)(active >> 32)};
        for (size_t half = 0; half < lanes / 32; half++) {
            EMU_FOR_LANES(lane, 32U) {
                const uint32_t address = copy[32 * half + lane] = addresses[32 * half + lane];
                const uint32_t is_active = -(halves[half] >> (uint32_t)lane & 1);
                low = WC_MIN(low, address | ~is_active);
                high = WC_MAX(high, address & is_active);
            }
        }
    }
    extremes[0] = low;
    extremes[1] = high;
}
EMU_VARIANTS(copy_addresses,
             (const uint32_t *addresses, uint64_t active, unsigned lanes, uint32_t *copy, uint32_t *extremes),
             (addresses, active, lanes, copy, extremes))

void emu_lds_create(emu_group *group) {
    emu_group_lds *lds = &group->check->lds;
    lds->cells = wc_calloc(group->launch->lds_bytes / 4 + 1, sizeof *lds->cells);
    lds->copy_addresses = EMU_PICK(copy_addresses);
    while (group->launch->lds_bytes > UINT64_C(64) << lds->block_shift)
        lds->block_shift++;
}

void emu_lds_restart(emu_group *group) {
    emu_group_lds *lds = &group->check->lds;
    if (lds->high > lds->low)
        memset(lds->cells + lds->low / 4, 0, ((lds->high - 1) / 4 + 1 - lds->low / 4) * sizeof *lds->cells);
    lds->low = UINT32_MAX;
    lds->high = 0;
    lds->settled = lds->reads.blocks = lds->changes.blocks = 0;
    lds->reads.accesses.count = lds->changes.accesses.count = 0;
    lds->recorded = (emu_lds_footprint){0};
    lds->has_copies = false;
    for (unsigned i = 0; i < group->wave_count && group->lds_bytes; i++) {
        emu_wave_lds *wave = &group->check->waves[i].lds;
        wave->signals[0] = (emu_lds_signal){0};
        wave->signalled = wave->passed = wave->awaited = 0;
        wave->recorded = (emu_lds_footprint){0};
        memset(wave->last_recorded, 0, sizeof wave->last_recorded);
        if (wave->has_acquired)
            memset(wave->acquired, 0, sizeof wave->acquired);
        wave->ended = wave->has_acquired = false;
    }
}

void emu_lds_free(emu_group *group) {
    emu_group_lds *lds = &group->check->lds;
    for (unsigned i = 0; i < group->check->wave_capacity; i++) {
        for (unsigned use = 0; use < EMU_LDS_USES; use++)
            free(group->check->waves[i].lds.stamps[use]);
        free(group->check->waves[i].lds.overwrites.items);
    }
    free(lds->cells);
    free((void *)lds->routines.items);
    free(lds->reads.accesses.items);
    free(lds->changes.accesses.items);
    free(lds->addresses);
}

static void add_to(emu_lds_footprint *footprint, const emu_lds_access *access) {
    footprint->read |= access->use == EMU_LDS_READ ? access->blocks : 0;
    footprint->changed |= access->use == EMU_LDS_READ ? 0 : access->blocks;
}

static bool has_rival(const emu_lds_footprint *footprint, const emu_lds_access *access) {
    return access->blocks & (footprint->changed | (access->use == EMU_LDS_READ ? 0 : footprint->read));
}

static void record(emu_group *group, const emu_lds_access *access) {
    emu_wave_lds *owner = &group->check->waves[access->wave].lds;
    uint64_t *last = &owner->last_recorded[emu_stamp_queue(access->stamp)];
    *last = WC_MAX(*last, emu_stamp_ticket(access->stamp));
    add_to(&owner->recorded, access);
    add_to(&group->check->lds.recorded, access);
    emu_lds_record(group, access);
}

static bool reaches(const emu_lds_access *access, uint32_t low, uint32_t high) {
    return access->low < high && low < access->high;
}

/* Forgets the accesses that every wave knows to be over, and records those that reach between the bounds. */
static void sift(emu_group *group, emu_lds_list *list, uint32_t low, uint32_t high) {
    const struct emu_group_check *check = group->check;
    size_t kept = 0;
    list->blocks = 0;
    for (size_t i = 0; i < list->accesses.count; i++) {
        const emu_lds_access *access = &list->accesses.items[i];
        if (emu_lds_is_published(&check->waves[access->wave].lds, access->stamp, check->lds.settled))
            continue;
        if (reaches(access, low, high)) {
            record(group, access);
        } else {
            list->blocks |= access->blocks;
            list->accesses.items[kept++] = *access;
        }
    }
    list->accesses.count = kept;
}

/* Records the waiting accesses that `access` could meet, if there is any by a wave other than `ignored`. */
static void record_rivals(emu_group *group, emu_lds_list *list, const emu_lds_access *access,
                          unsigned ignored) {
    /* Clearing whole blocks spares the next access another search of a long list. */
    const uint32_t slack = list->accesses.count > LONG_LIST ? (1U << group->check->lds.block_shift) - 1 : 0;
    bool has_any = slack > 0;
    for (size_t i = 0; i < list->accesses.count && !has_any; i++)
        has_any = reaches(&list->accesses.items[i], access->low, access->high) &&
                  list->accesses.items[i].wave != ignored;
    if (has_any)
        sift(group, list, access->low & ~slack, (access->high + slack) & ~slack);
}

/* The queue whose wait proves that the instruction is done with LDS. */
static wc_wait_class lds_queue(unsigned joins) {
    const unsigned direct = joins & (WC_CLASS_BIT(WC_CLASS_DS) | WC_CLASS_BIT(WC_CLASS_FLAT_DS));
    return (wc_wait_class)__builtin_ctz(direct ? direct : joins);
}

/* Stamps hold addresses, which only a routine can turn back into operations. */
static void remember_routine(emu_group_lds *lds, const emu_routine *routine) {
    for (size_t i = 0; i < lds->routines.count; i++)
        if (lds->routines.items[i] == routine)
            return;
    WC_PUSH(&lds->routines, routine);
}

/* Where the next access can keep its addresses. */
static uint32_t *make_room(emu_group *group) {
    emu_group_lds *lds = &group->check->lds;
    if (!lds->addresses)
        lds->addresses = wc_realloc(NULL, ADDRESS_CAPACITY, sizeof *lds->addresses);
    if (lds->address_count == ADDRESS_CAPACITY) {
        sift(group, &lds->reads, 0, UINT32_MAX);
        sift(group, &lds->changes, 0, UINT32_MAX);
    }
    if (lds->reads.accesses.count + lds->changes.accesses.count == 0)
        lds->address_count = 0;
    return lds->addresses + lds->address_count;
}

/* Compares an access with whatever it could meet. False if it has been recorded, and so need not wait. */
__attribute__((noinline)) static bool meet_rivals(emu_wave *wave, const emu_op *op, emu_lds_access access) {
    emu_group *group = wave->group;
    emu_group_lds *lds = &group->check->lds;
    /* A wave's reads cannot race with its own writes, though those bear on a race with another's. */
    const bool reads = access.use == EMU_LDS_READ;
    const unsigned own = lds->has_copies || has_rival(&lds->recorded, &access) ? EMU_MAX_WAVES : wave->index;
    if (access.blocks & lds->changes.blocks)
        record_rivals(group, &lds->changes, &access, reads ? own : EMU_MAX_WAVES);
    if (!reads && access.blocks & lds->reads.blocks)
        record_rivals(group, &lds->reads, &access, own);
    if (!has_rival(&lds->recorded, &access))
        return true;
    emu_lds_compare(wave, op, &access);
    if (!reads)
        record(group, &access);
    return reads;
}

void emu_check_lds(emu_wave *wave, const emu_op *op, const uint32_t *addresses, uint64_t active,
                   unsigned bytes, wc_access access_kind) {
    emu_group *group = wave->group;
    emu_group_lds *lds = &group->check->lds;
    lds->has_copies |= access_kind == WC_ACCESS_LOAD_TO_LDS || access_kind == WC_ACCESS_STORE_FROM_LDS;
    if (!active || (group->wave_count == 1 && !lds->has_copies))
        return;
    remember_routine(lds, op->check->routine->routine);
    uint32_t *copy = make_room(group), extremes[2];
    lds->copy_addresses(addresses, active, wave->lanes, copy, extremes);
    const uint32_t low = extremes[0], high = extremes[1] + bytes;
    const wc_wait_class queue = lds_queue(op->check->traits.joins);
    const emu_lds_access access = {
        .stamp = emu_stamp(op, queue, wave->check->scoreboard.queues[queue].issued),
        .active = active,
        .blocks =
            UINT64_MAX << (low >> lds->block_shift) & UINT64_MAX >> (63 - ((high - 1) >> lds->block_shift)),
        .addresses = copy,
        .bytes = bytes,
        .low = low,
        .high = high,
        .wave = wave->index,
        .use = op->check->lds_use,
    };
    const emu_lds_footprint all = {lds->reads.blocks | lds->recorded.read,
                                   lds->changes.blocks | lds->recorded.changed};
    if (has_rival(&all, &access) && !meet_rivals(wave, op, access))
        return;
    emu_lds_list *list = access.use == EMU_LDS_READ ? &lds->reads : &lds->changes;
    WC_PUSH(&list->accesses, access);
    list->blocks |= access.blocks;
    lds->address_count += wave->lanes;
}

static void publish(emu_wave *wave, const emu_op *op) {
    emu_wave_lds *own = &wave->check->lds;
    emu_lds_signal *signal = &own->signals[++own->signalled % EMU_BARRIERS_KEPT];
    signal->op = op;
    for (unsigned i = 0; i < WC_CLASS_COUNT; i++) {
        const emu_queue *queue = &wave->check->scoreboard.queues[i];
        signal->issued[i] = queue->issued;
        signal->done[i] = own->ended ? queue->issued : queue->done;
    }
}

void emu_check_barrier_signal(emu_wave *wave, const emu_op *op) {
    if (wave->group->lds_bytes)
        publish(wave, op);
}

/* s_endpgm waits for everything. */
void emu_check_wave_end(emu_wave *wave) {
    wave->check->lds.ended = true;
}

static bool records_are_published(const emu_wave_lds *wave, uint64_t barrier) {
    bool published = true;
    for (unsigned i = 0; i < WC_CLASS_COUNT; i++)
        published &= wave->last_recorded[i] <= wave->signals[barrier % EMU_BARRIERS_KEPT].done[i];
    return published;
}

void emu_check_barrier_pass(emu_wave *wave) {
    emu_group *group = wave->group;
    emu_group_lds *lds = &group->check->lds;
    const uint64_t barrier = ++wave->check->lds.passed;
    if (barrier <= lds->settled || !group->lds_bytes)
        return;
    /* A wave that stands at the barrier touches nothing before it has passed, so it is as good as past. */
    bool all_passed = true;
    for (unsigned i = 0; i < group->wave_count; i++) {
        const emu_wave_lds *other = &group->check->waves[i].lds;
        while (other->ended && other->signalled < barrier)
            publish(group->waves[i], NULL);
        all_passed &= other->ended || other->awaited >= barrier;
    }
    if (!all_passed)
        return;
    lds->settled = barrier;
    lds->recorded = (emu_lds_footprint){0};
    for (unsigned i = 0; i < group->wave_count; i++) {
        emu_wave_lds *other = &group->check->waves[i].lds;
        if ((other->recorded.read || other->recorded.changed) && records_are_published(other, barrier))
            other->recorded = (emu_lds_footprint){0};
        lds->recorded.read |= other->recorded.read;
        lds->recorded.changed |= other->recorded.changed;
    }
    sift(group, &lds->reads, 0, 0);
    sift(group, &lds->changes, 0, 0);
}
