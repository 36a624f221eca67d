/* Follows the barriers, and keeps as many accesses as it can away from the byte-by-byte comparison. */
#include <stdlib.h>
#include <string.h>

#include "checks/global/global.h"
#include "checks/state.h"
#include "instructions/memory/moves.h"
#include "machine/calls.h"

enum { ADDRESS_CAPACITY = 1 << 20, LONG_LIST = 512 };

EMU_VARIANTS(emu_describe_lds_lanes,
             (const uint32_t *addresses, uint64_t active, unsigned count, emu_lds_lanes *lanes),
             (addresses, active, count, lanes))

/* Of the active lanes' distances from `low`. */
EMU_INLINE void hash_addresses(const uint32_t *addresses, uint64_t active, unsigned lanes, uint32_t low,
                               uint32_t *hash) {
    uint32_t sum = 0;
    for (size_t half = 0; half < lanes / 32; half++) {
        const uint32_t mask = (uint32_t)(active >> 32 * half), *from = addresses + 32 * half;
        EMU_FOR_LANES(lane, 32U) {
            uint32_t mixed = (from[lane] - low + ((uint32_t)(32 * half + lane) << 20)) * 0x9e3779b1U;
            mixed = (mixed ^ mixed >> 15) * 0x85ebca6bU;
            sum += (mixed ^ mixed >> 13) & -(mask >> (uint32_t)lane & 1);
        }
    }
    *hash = sum;
}
EMU_VARIANTS(hash_addresses,
             (const uint32_t *addresses, uint64_t active, unsigned lanes, uint32_t low, uint32_t *hash),
             (addresses, active, lanes, low, hash))

/* Whether no two lanes have the same place among 64 that are `bytes` wide, or a dword. */
EMU_INLINE void find_spread(const emu_lds_access *access, unsigned lanes, bool *is_spread) {
    const unsigned shift = access->bytes <= 4 ? 2 : access->bytes == 8 ? 3 : 4;
    const uint32_t *addresses = access->addresses, within = (1U << shift) - 1;
    uint32_t lower = 0, upper = 0, farthest = 0;
    emu_vgpr is_active;
    emu_vgpr_from_mask(is_active, access->active, lanes);
    EMU_FOR_LANES(lane, lanes) {
        const uint32_t place = addresses[lane] >> shift, bit = (1U << place % 32) & is_active[lane];
        lower |= place & 32 ? 0 : bit;
        upper |= place & 32 ? bit : 0;
        farthest = WC_MAX(farthest, addresses[lane] & within);
    }
    *is_spread =
        farthest + access->bytes <= within + 1 &&
        __builtin_popcount(lower) + __builtin_popcount(upper) == __builtin_popcountll(access->active);
}
EMU_VARIANTS(find_spread, (const emu_lds_access *access, unsigned lanes, bool *is_spread),
             (access, lanes, is_spread))

bool emu_may_change_lds(const wc_instruction *instruction) {
    const bool reaches_lds = instruction->unit == WC_UNIT_DS || instruction->unit == WC_UNIT_FLAT;
    return instruction->access == WC_ACCESS_LOAD_TO_LDS ||
           (reaches_lds && instruction->access != WC_ACCESS_NONE && instruction->access != WC_ACCESS_LOAD);
}

void emu_lds_create(emu_group *group) {
    emu_group_lds *lds = &group->check->lds;
    lds->cells = wc_calloc(group->launch->lds_bytes / 4 + 1, sizeof *lds->cells);
    lds->describe_lanes = EMU_PICK(emu_describe_lds_lanes);
    lds->hash_addresses = EMU_PICK(hash_addresses);
    lds->block_shift = emu_lds_block_shift(group->launch->lds_bytes);
    for (unsigned i = 0; i < group->wave_count; i++) {
        emu_wave_lds *wave = &group->check->waves[i].lds;
        wave->acquired = wc_calloc(group->wave_count, sizeof *wave->acquired);
    }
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
    emu_lds_clear_marks(lds);
    if (lds->has_relayed)
        memset(lds->relayed, 0, EMU_BARRIERS_KEPT * sizeof *lds->relayed);
    if (group->lds_bytes)
        emu_lds_forget_first_writes(group);
    lds->has_copies = lds->has_relayed = false;
    free(lds->named);
    lds->named = NULL;
    for (unsigned i = 0; i < group->wave_count && group->lds_bytes; i++) {
        emu_wave_lds *wave = &group->check->waves[i].lds;
        wave->signals[0] = (emu_lds_signal){0};
        wave->signalled = wave->passed = wave->awaited = 0;
        wave->recorded = (emu_lds_footprint){0};
        memset(wave->last_recorded, 0, sizeof wave->last_recorded);
        wave->slots = (emu_lds_slots){0};
        wave->ended = wave->has_used_atomics = false;
        emu_handover_restart(wave, group);
    }
}

void emu_lds_free(emu_group *group) {
    emu_group_lds *lds = &group->check->lds;
    for (unsigned i = 0; i < group->check->wave_capacity; i++) {
        for (unsigned use = 0; use < EMU_LDS_USES; use++)
            free(group->check->waves[i].lds.stamps[use]);
        free(group->check->waves[i].lds.overwrites.items);
        free(group->check->waves[i].lds.acquired);
        emu_handover_free(&group->check->waves[i].lds);
    }
    free(lds->cells);
    free(lds->last_writer);
    free(lds->slot_owners);
    free(lds->writers);
    free(lds->first_writes);
    free(lds->relayed);
    free(lds->named);
    free(lds->lane_at);
    free(lds->marks);
    free((void *)lds->routines.items);
    free(lds->reads.accesses.items);
    free(lds->changes.accesses.items);
    free(lds->addresses);
}

static void add_to(emu_lds_footprint *footprint, const emu_lds_access *access) {
    *(emu_lds_use_changes(access->use) ? &footprint->changed : &footprint->read) |= access->blocks;
}

static bool may_conflict(const emu_lds_footprint *footprint, const emu_lds_access *access) {
    return access->blocks & (footprint->changed | (emu_lds_use_changes(access->use) ? footprint->read : 0));
}

/* The same access, with `addresses` for its own. */
static emu_lds_access without_offset(const emu_group *group, const emu_lds_access *access,
                                     emu_vgpr addresses) {
    emu_lds_access whole = *access;
    EMU_FOR_LANES(lane, group->waves[0]->lanes)
        addresses[lane] = access->addresses[lane] + access->offset;
    whole.addresses = addresses;
    whole.offset = 0;
    return whole;
}

static void record(emu_group *group, const emu_lds_access *access) {
    emu_wave_lds *owner = &group->check->waves[access->wave].lds;
    uint64_t *last = &owner->last_recorded[emu_stamp_queue(access->stamp)];
    *last = WC_MAX(*last, emu_stamp_ticket(access->stamp));
    add_to(&owner->recorded, access);
    add_to(&group->check->lds.recorded, access);
    emu_vgpr addresses;
    const emu_lds_access whole = without_offset(group, access, addresses);
    emu_lds_record(group, &whole);
}

static bool reaches(const emu_lds_access *access, uint32_t low, uint32_t high) {
    return access->low < high && low < access->high;
}

/* Forgets the accesses that every wave knows to be over, and records those that reach between the bounds. */
static void flush_deferred(emu_group *group, emu_lds_list *list, uint32_t low, uint32_t high) {
    const struct emu_group_check *check = group->check;
    /* Writes to one byte must be recorded in their order. */
    if (list == &check->lds.changes && check->lds.has_rewrites) {
        low = 0;
        high = UINT32_MAX;
    }
    size_t kept = 0;
    list->blocks = 0;
    for (size_t i = 0; i < list->accesses.count; i++) {
        emu_lds_access *access = &list->accesses.items[i];
        if (emu_lds_is_published(&check->waves[access->wave].lds, access->stamp, check->lds.settled))
            continue;
        if (reaches(access, low, high)) {
            access->has_happened = true;
            record(group, access);
        } else {
            list->blocks |= access->blocks;
            list->accesses.items[kept++] = *access;
        }
    }
    list->accesses.count = kept;
}

/* Records the waiting accesses that `access` could meet, if there is any by a wave other than `ignored`. */
static void record_conflicting(emu_group *group, emu_lds_list *list, const emu_lds_access *access,
                               unsigned ignored) {
    /* Clearing whole blocks spares the next access another search of a long list. */
    const uint32_t slack = list->accesses.count > LONG_LIST ? (1U << group->check->lds.block_shift) - 1 : 0;
    bool has_any = slack > 0;
    for (size_t i = 0; i < list->accesses.count && !has_any; i++)
        has_any = reaches(&list->accesses.items[i], access->low, access->high) &&
                  list->accesses.items[i].wave != ignored;
    if (has_any)
        flush_deferred(group, list, access->low & ~slack, (access->high + slack) & ~slack);
}

/* Stamps hold addresses, which only a routine can turn back into operations. */
static void remember_routine(emu_group_lds *lds, const emu_routine_check *routine) {
    lds->last_routine = routine;
    for (size_t i = 0; i < lds->routines.count; i++)
        if (lds->routines.items[i] == routine->routine)
            return;
    WC_PUSH(&lds->routines, routine->routine);
}

/* For as long as any access waits. */
static const uint32_t *keep_addresses(emu_group *group, const uint32_t *addresses) {
    emu_group_lds *lds = &group->check->lds;
    if (!lds->addresses)
        lds->addresses = wc_realloc(NULL, ADDRESS_CAPACITY, sizeof *lds->addresses);
    if (lds->address_count == ADDRESS_CAPACITY) {
        flush_deferred(group, &lds->reads, 0, UINT32_MAX);
        flush_deferred(group, &lds->changes, 0, UINT32_MAX);
    }
    if (lds->reads.accesses.count + lds->changes.accesses.count == 0)
        lds->address_count = 0;
    uint32_t *copy = lds->addresses + lds->address_count;
    lds->address_count += group->waves[0]->lanes;
    return memcpy(copy, addresses, group->waves[0]->lanes * sizeof *copy);
}

/* Compares an access with whatever it could meet. False if it has been recorded, and so need not wait. */
__attribute__((noinline)) static bool check_conflicts(emu_wave *wave, const emu_op *op,
                                                      const emu_lds_access *running) {
    emu_group *group = wave->group;
    emu_vgpr addresses;
    const emu_lds_access access = without_offset(group, running, addresses);
    emu_group_lds *lds = &group->check->lds;
    /* A wave's reads cannot race with its own writes, though those bear on a race with another's. */
    const bool reads = !emu_lds_use_changes(access.use);
    const unsigned own =
        lds->has_copies || may_conflict(&lds->recorded, &access) ? EMU_MAX_WAVES : wave->index;
    if (access.blocks & lds->changes.blocks)
        record_conflicting(group, &lds->changes, &access, reads ? own : EMU_MAX_WAVES);
    if (!reads && access.blocks & lds->reads.blocks)
        record_conflicting(group, &lds->reads, &access, own);
    if (!may_conflict(&lds->recorded, &access))
        return true;
    emu_lds_compare(wave, op, &access);
    if (!reads)
        record(group, &access);
    return reads;
}

EMU_INLINE uint32_t place_of(emu_wave *wave, const emu_op *op) {
    const emu_frame *frame = wave->call ? emu_frame_of(wave, op) : NULL;
    if (frame)
        return EMU_STAMP_FRAME | frame->number;
    if (wave->group->check->lds.last_routine != op->check->routine)
        remember_routine(&wave->group->check->lds, op->check->routine);
    return (uint32_t)(op->address / 4 % EMU_STAMP_FRAME);
}

static void classify_change(emu_wave *wave, emu_lds_access *access, emu_lds_use use) {
    const bool releases = wave->check->lds.holds_locks && emu_handover_release_locks(wave, access);
    access->use = releases ? EMU_LDS_ATOMIC : use;
}

/* Of a load or a returning atomic. */
static void classify_read(emu_wave *wave, const emu_op *op, emu_lds_access *access, bool is_atomic) {
    emu_wave_lds *own = &wave->check->lds;
    /* An atomic load has one address and at most 8 bytes. */
    const bool may_synchronise =
        access->bytes <= 8 && op->check->registers.result.count == (access->bytes + 3) / 4;
    const emu_purposes found =
        may_synchronise ? emu_purposes_of(wave, op, wave->group->lds, access->addresses, access->active)
                        : (emu_purposes){0};
    const unsigned purposes = found.set;
    if (!is_atomic && !wave->call && !(purposes & (EMU_POLLS | EMU_FEEDS_SWAP | EMU_VARIES)))
        atomic_store_explicit(&op->check->is_plain_load, true, memory_order_relaxed);
    if (purposes & EMU_DIRECTS && !op->check->directs)
        op->check->directs = true;
    if (is_atomic || purposes & EMU_POLLS)
        emu_lds_note_meeting(wave->group);
    own->attempts += (purposes & (EMU_POLLS | EMU_LOCKS_WORD)) != 0;
    if (purposes & (EMU_POLLS | EMU_LOCKS_WORD))
        emu_handover_lend(wave, 0);
    else if (is_atomic && purposes & EMU_STEERS)
        emu_handover_lend(wave, found.rejoins_at);
    /* To poll a word that may not have been given its first value yet is a race like any other. */
    if (purposes & EMU_POLLS && emu_lds_is_initialised(wave, access)) {
        access->use = EMU_LDS_POLL;
        access->acquires = true;
    } else if (purposes & EMU_LOCKS_WORD) {
        access->use = EMU_LDS_ATOMIC;
        access->acquires = true;
        emu_handover_try_locks(wave, access);
        return;
    } else if (is_atomic) {
        /* A wave that does not look at the value cannot know whom it came after. */
        access->acquires = purposes & EMU_STEERS;
        classify_change(wave, access, EMU_LDS_ATOMIC);
    } else {
        access->use = purposes & EMU_FEEDS_SWAP ? EMU_LDS_READ_FOR_SWAP : EMU_LDS_READ;
    }
    if (own->holds_locks && !own->has_released && (purposes & EMU_STEERS || !may_synchronise))
        emu_handover_keep(wave);
}

static void follow_slots(emu_wave *wave, const emu_op *op, const emu_lds_access *access, wc_access kind) {
    emu_lds_slots *slots = &wave->check->lds.slots;
    const bool is_dealt = atomic_load_explicit(&op->check->is_addressed_by_atomic, memory_order_relaxed);
    if (kind == WC_ACCESS_ATOMIC_RETURN)
        slots->counter = access->high - access->low == access->bytes ? access->low : UINT32_MAX;
    else if (access->use == EMU_LDS_WRITE && is_dealt)
        emu_lds_store_in_slots(wave, op, access);
    else if (access->use == EMU_LDS_READ && !is_dealt && slots->store)
        emu_lds_read_near_slots(wave, op, access);
}

/* Fills in `use` and `acquires`. */
__attribute__((noinline)) static void classify(emu_wave *wave, const emu_op *op, emu_lds_access *running,
                                               wc_access kind) {
    emu_vgpr addresses;
    emu_lds_access whole = without_offset(wave->group, running, addresses), *access = &whole;
    const uint32_t loan_ends_at = wave->check->lds.loan_ends_at;
    if (loan_ends_at && loan_ends_at == emu_short_site(emu_site_hash(wave, op)))
        emu_handover_end_loan(wave);
    switch (kind) {
    case WC_ACCESS_STORE: classify_change(wave, access, EMU_LDS_WRITE); break;
    case WC_ACCESS_ATOMIC: classify_change(wave, access, EMU_LDS_ATOMIC); break;
    case WC_ACCESS_LOAD_TO_LDS: access->use = EMU_LDS_WRITE; break;
    case WC_ACCESS_LOAD:
    case WC_ACCESS_ATOMIC_RETURN: classify_read(wave, op, access, kind == WC_ACCESS_ATOMIC_RETURN); break;
    default: access->use = EMU_LDS_READ;
    }
    follow_slots(wave, op, access, kind);
    wave->check->lds.has_used_atomics |= kind == WC_ACCESS_ATOMIC_RETURN;
    running->use = whole.use;
    running->acquires = whole.acquires;
}

/* A kernel spreads its lanes in few ways, so each is looked into once. Returns whether no two of them meet.
 */
__attribute__((noinline)) static bool check_lanes(emu_wave *wave, const emu_op *op,
                                                  const emu_lds_access *access, const emu_lds_data *data) {
    emu_group_lds *lds = &wave->group->check->lds;
    /* As a rule the lanes of a store fall into different banks, as its author meant them to. */
    bool is_spread = !(access->active & (access->active - 1));
    if (!is_spread)
        EMU_PICK(find_spread)(access, wave->lanes, &is_spread);
    if (is_spread)
        return true;
    uint32_t hash = 0;
    lds->hash_addresses(access->addresses, access->active, wave->lanes, access->low - access->offset, &hash);
    const uint64_t pattern =
        hash | (uint64_t)(access->high - access->low) << 32 | (uint64_t)access->bytes << 56;
    if (lds->disjoint_patterns[pattern % EMU_PATTERNS_KEPT] == pattern)
        return true;
    emu_vgpr addresses;
    const emu_lds_access whole = without_offset(wave->group, access, addresses);
    const bool are_apart = emu_lds_compare_lanes(wave, op, &whole, data);
    if (are_apart)
        lds->disjoint_patterns[pattern % EMU_PATTERNS_KEPT] = pattern;
    return are_apart;
}

EMU_INLINE void place_at(emu_lds_access *access, const emu_group_lds *lds, const emu_lds_lanes *lanes,
                         uint32_t offset) {
    access->offset = offset;
    access->low = lanes->low + offset;
    access->high = lanes->high + offset + access->bytes;
    access->blocks = emu_lds_blocks(lds->block_shift, access->low, access->high);
}

/* As a plain read or write. */
EMU_INLINE emu_lds_access describe(emu_wave *wave, const emu_op *op, emu_lds_lanes *lanes, uint32_t offset,
                                   unsigned bytes) {
    if (!lanes->kept)
        lanes->kept = keep_addresses(wave->group, lanes->addresses);
    const wc_wait_class queue = emu_lds_queue(op->check->traits.joins);
    emu_lds_access access = {
        .stamp = emu_stamp(place_of(wave, op), queue, wave->check->scoreboard.queues[queue].issued),
        .active = lanes->active,
        .addresses = lanes->kept,
        .stride = lanes->stride,
        .bytes = bytes,
        .wave = wave->index,
        .use = op->instruction->access == WC_ACCESS_STORE ? EMU_LDS_WRITE : EMU_LDS_READ,
    };
    place_at(&access, &wave->group->check->lds, lanes, offset);
    return access;
}

EMU_INLINE void note_queue(const emu_wave *wave, uint64_t stamp) {
    wave->check->lds.news |= WC_CLASS_BIT(emu_stamp_queue(stamp));
    wave->group->check->lds.queues |= WC_CLASS_BIT(emu_stamp_queue(stamp));
}

EMU_INLINE void defer(emu_lds_list *list, emu_lds_access access) {
    WC_PUSH(&list->accesses, access);
    list->blocks |= access.blocks;
    list->unmarked_blocks |= access.is_marked ? 0 : access.blocks;
}

EMU_INLINE bool is_plain_load(const emu_wave *wave, const emu_op *op) {
    return !wave->call && atomic_load_explicit(&op->check->is_plain_load, memory_order_relaxed);
}

__attribute__((noinline)) static void check_access(emu_wave *wave, const emu_op *op, emu_lds_lanes *lanes,
                                                   uint32_t offset, unsigned bytes,
                                                   const emu_lds_data *data) {
    emu_group *group = wave->group;
    emu_group_lds *lds = &group->check->lds;
    emu_wave_lds *own = &wave->check->lds;
    const wc_access kind = op->instruction->access;
    lds->has_copies |= kind == WC_ACCESS_LOAD_TO_LDS || kind == WC_ACCESS_STORE_FROM_LDS;
    const bool is_alone = group->wave_count == 1 && !lds->has_copies;
    if (is_alone && kind != WC_ACCESS_STORE)
        return;
    emu_lds_access access = describe(wave, op, lanes, offset, bytes);
    const bool is_apart = kind == WC_ACCESS_STORE && wave->check->standing && !is_alone &&
                          !own->has_used_atomics && !may_conflict(&lds->recorded, &access) &&
                          emu_lds_scatters_apart(wave, &access);
    if (kind == WC_ACCESS_STORE && lanes->apart_by < bytes &&
        (is_apart || check_lanes(wave, op, &access, data)))
        lanes->apart_by = bytes;
    if (is_alone)
        return;
    if ((kind != WC_ACCESS_STORE && !is_plain_load(wave, op)) || own->has_used_atomics)
        classify(wave, op, &access, kind);

    const emu_lds_footprint all = {lds->reads.blocks | lds->recorded.read,
                                   lds->changes.blocks | lds->recorded.changed};
    const bool waits = is_apart || !may_conflict(&all, &access) ||
                       (wave->check->standing && !may_conflict(&lds->recorded, &access) &&
                        emu_lds_is_apart(wave, &access, data)) ||
                       check_conflicts(wave, op, &access);
    const bool changes = emu_lds_use_changes(access.use);
    note_queue(wave, access.stamp);
    if (changes && lds->writers && access.blocks & ~lds->initialised_blocks)
        emu_lds_note_first_writes(group, &access);
    if (changes && own->news != WC_CLASS_BIT(emu_stamp_queue(access.stamp)) && kind != WC_ACCESS_LOAD_TO_LDS)
        emu_handover_offer(wave, access.stamp);
    if (waits && access.use != EMU_LDS_POLL)
        defer(changes ? &lds->changes : &lds->reads, access);
}

/* Most accesses are plain loads that are far from every change, for which check_access() comes to this. It
 * takes all of an instruction's offsets, or none. */
EMU_INLINE bool defer_loads(emu_wave *wave, const emu_op *op, emu_lds_lanes *lanes, const uint32_t *offsets,
                            unsigned count, unsigned bytes) {
    emu_group_lds *lds = &wave->group->check->lds;
    if (!is_plain_load(wave, op) || wave->group->wave_count == 1 || wave->check->lds.has_used_atomics)
        return false;
    const emu_lds_access first = describe(wave, op, lanes, offsets[0], bytes);
    emu_lds_access last = first;
    place_at(&last, lds, lanes, offsets[count - 1]);
    if ((first.blocks | last.blocks) & (lds->changes.blocks | lds->recorded.changed))
        return false;
    note_queue(wave, first.stamp);
    defer(&lds->reads, first);
    if (count > 1)
        defer(&lds->reads, last);
    return true;
}

bool emu_check_lds_loads_at_once(emu_wave *wave, const emu_op *op, emu_lds_lanes *lanes,
                                 const uint32_t offsets[2], unsigned bytes) {
    return defer_loads(wave, op, lanes, offsets, 2, bytes);
}

void emu_check_lds_access(emu_wave *wave, const emu_op *op, emu_lds_lanes *lanes, uint32_t offset,
                          unsigned bytes, const emu_vgpr *data) {
    if (defer_loads(wave, op, lanes, &offset, 1, bytes))
        return;
    check_access(wave, op, lanes, offset, bytes, &(emu_lds_data){data, op->instruction->opcode->half});
    if (data && wave->group->global_check)
        emu_global_offer_through_lds(wave, emu_lds_queue(op->check->traits.joins));
}

static void publish(emu_wave *wave, const emu_op *op) {
    emu_wave_lds *own = &wave->check->lds;
    emu_lds_signal *signal = &own->signals[++own->signalled % EMU_BARRIERS_KEPT];
    signal->op = op;
    for (unsigned queues = wave->group->check->lds.queues; queues; queues &= queues - 1) {
        const unsigned i = (unsigned)__builtin_ctz(queues);
        const emu_queue *queue = &wave->check->scoreboard.queues[i];
        signal->issued[i] = queue->issued;
        signal->done[i] = own->ended ? queue->issued : queue->done;
    }
    if (own->has_acquired)
        emu_handover_signal_barrier(wave);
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

static bool changes_are_published(const emu_group *group, uint64_t barrier) {
    const emu_lds_list *list = &group->check->lds.changes;
    for (const emu_lds_access *it = list->accesses.items; it < list->accesses.items + list->accesses.count;
         it++)
        if (!emu_lds_is_published(&group->check->waves[it->wave].lds, it->stamp, barrier))
            return false;
    return true;
}

/* Forgets what the barrier has ordered, once no wave can still come before it. */
static void settle(emu_group *group, uint64_t barrier) {
    emu_group_lds *lds = &group->check->lds;
    /* A wave that stands at the barrier touches nothing before it has passed, so it is as good as past. */
    bool all_passed = true;
    for (unsigned i = 0; i < group->wave_count; i++) {
        const emu_wave_lds *other = &group->check->waves[i].lds;
        while (other->ended && other->signalled < barrier)
            publish(group->waves[i], NULL);
        all_passed &= other->ended || other->awaited >= barrier;
    }
    /* A write's stamp depends on the write before it and on the barriers that its wave had passed. So unless
     * all are about to be forgotten, they are recorded while both are still as they were. */
    if (lds->has_rewrites && !(all_passed && changes_are_published(group, barrier)))
        flush_deferred(group, &lds->changes, 0, UINT32_MAX);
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
    flush_deferred(group, &lds->reads, 0, 0);
    flush_deferred(group, &lds->changes, 0, 0);
    emu_lds_clear_marks(lds);
    if (lds->writers && !lds->changes.blocks && !lds->recorded.changed)
        emu_lds_settle_first_writes(group);
}

void emu_check_barrier_pass(emu_wave *wave) {
    const emu_group_lds *lds = &wave->group->check->lds;
    const uint64_t barrier = wave->check->lds.passed + 1;
    if (wave->group->lds_bytes && barrier > lds->settled)
        settle(wave->group, barrier);
    wave->check->lds.passed = barrier;
    if (!wave->group->lds_bytes)
        return;
    wave->check->lds.loan_ends_at = 0;
    if (lds->has_relayed)
        emu_handover_pass_barrier(wave);
}
