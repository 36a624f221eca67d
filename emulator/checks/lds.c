/* Follows the barriers, and keeps as many accesses as it can away from the byte-by-byte comparison. */
#include <stdlib.h>
#include <string.h>

#include "checks/checks.h"
#include "checks/state.h"
#include "exec/grid.h"

enum { MOST_WAITING_READS = 16384, LONGEST_POLLING_LOOP = 16 };

static bool branches_back_to(const emu_routine *routine, const emu_op *branch, const emu_op *op,
                             uint64_t *target) {
    if (!wc_mnemonic_matches(branch->instruction->mnemonic, "s_cbranch* s_branch"))
        return false;
    int16_t words = 0; /* the text may have a label in its place */
    memcpy(&words, emu_host_pointer(routine->module->base + branch->address), sizeof words);
    *target = branch->address + branch->size + (uint64_t)(4 * (int64_t)words);
    return *target <= op->address;
}

/* Whether `other`, in the same loop as `read`, shows that the loop does more than watch one address. */
static bool spoils_polling(const wc_instruction *other, const wc_instruction *read) {
    if (other->access != WC_ACCESS_NONE || wc_mnemonic_matches(other->mnemonic, "s_barrier*"))
        return true;
    for (unsigned i = 0; i < other->operand_count; i++)
        if (other->operands[i].written && wc_operands_overlap(&other->operands[i], &read->operands[1]) &&
            !(strcmp(other->mnemonic, "v_mov_b32") == 0 && other->operands[1].kind == WC_OPERAND_INTEGER))
            return true;
    return false;
}

/* An atomic load is an ordinary read to the hardware, so a wait for a flag is known only by its shape: a
 * short loop that reads one address, and touches no other memory. */
static bool is_polling(const emu_routine *routine, const emu_op *read) {
    const emu_op *end = routine->ops + routine->op_count, *last = read + 1;
    uint64_t start = 0;
    for (; last < end && !branches_back_to(routine, last, read, &start); last++)
        if (last - read == LONGEST_POLLING_LOOP)
            return false;
    const emu_op *first = last < end ? emu_routine_op_at(routine, start) : NULL;
    if (!first || last - first > LONGEST_POLLING_LOOP)
        return false;
    for (const emu_op *op = first; op <= last; op++)
        if (op != read && spoils_polling(op->instruction, read->instruction))
            return false;
    return true;
}

emu_lds_use emu_lds_use_of(const emu_routine *routine, const emu_op *op) {
    const wc_instruction *instruction = op->instruction;
    switch (instruction->access) {
    case WC_ACCESS_STORE:
    case WC_ACCESS_LOAD_TO_LDS: return EMU_LDS_WRITE;
    case WC_ACCESS_ATOMIC:
    case WC_ACCESS_ATOMIC_RETURN:
        return wc_mnemonic_matches(instruction->mnemonic, "*_cmpst* *xchg* *swap*") ? EMU_LDS_SYNCHRONISE
                                                                                    : EMU_LDS_ATOMIC;
    case WC_ACCESS_LOAD:
        return (instruction->unit == WC_UNIT_DS || instruction->unit == WC_UNIT_FLAT) &&
                       is_polling(routine, op)
                   ? EMU_LDS_SYNCHRONISE
                   : EMU_LDS_READ;
    default: return EMU_LDS_READ;
    }
}

EMU_INLINE void bound(emu_lds_access *access, unsigned lanes) {
    uint32_t low = UINT32_MAX, high = 0;
    const uint32_t *addresses = access->addresses;
    if (access->active == UINT64_MAX >> (64 - lanes)) {
        EMU_FOR_LANES(lane, lanes) {
            low = WC_MIN(low, addresses[lane]);
            high = WC_MAX(high, addresses[lane]);
        }
    } else {
        for (uint64_t left = access->active; left; left &= left - 1) {
            low = WC_MIN(low, addresses[__builtin_ctzll(left)]);
            high = WC_MAX(high, addresses[__builtin_ctzll(left)]);
        }
    }
    access->low = low;
    access->high = high + access->bytes;
}
EMU_VARIANTS(bound, (emu_lds_access * access, unsigned lanes), (access, lanes))

void emu_lds_create(emu_group *group) {
    emu_group_lds *lds = &group->check->lds;
    lds->cells = wc_calloc(group->launch->lds_bytes / 4 + 1, sizeof *lds->cells);
    lds->bound = EMU_PICK(bound);
    while (group->launch->lds_bytes > UINT64_C(64) << lds->block_shift)
        lds->block_shift++;
}

void emu_lds_restart(emu_group *group) {
    emu_group_lds *lds = &group->check->lds;
    if (lds->high > lds->low)
        memset(lds->cells + lds->low / 4, 0, ((lds->high - 1) / 4 + 1 - lds->low / 4) * sizeof *lds->cells);
    lds->low = UINT32_MAX;
    lds->high = 0;
    lds->settled = lds->read_blocks = lds->written_blocks = 0;
    lds->reads.count = 0;
    lds->has_copies = false;
    for (unsigned i = 0; i < group->wave_count && group->lds_bytes; i++) {
        emu_wave_lds *wave = &group->check->waves[i].lds;
        wave->signals[0] = (emu_lds_signal){0};
        wave->signalled = wave->passed = wave->awaited = wave->written_blocks = 0;
        memset(wave->last_write, 0, sizeof wave->last_write);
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
    free(lds->reads.items);
    free(lds->read_addresses);
}

static uint64_t blocks_of(const emu_group_lds *lds, const emu_lds_access *access) {
    return UINT64_MAX << (access->low >> lds->block_shift) &
           UINT64_MAX >> (63 - ((access->high - 1) >> lds->block_shift));
}

static void keep_read(emu_group_lds *lds, emu_lds_access read, unsigned lanes) {
    if (!lds->read_addresses)
        lds->read_addresses = wc_realloc(NULL, MOST_WAITING_READS, EMU_MAX_LANES * sizeof(uint32_t));
    uint32_t *addresses = lds->read_addresses + lds->reads.count * lanes;
    if (addresses != read.addresses)
        read.addresses = memcpy(addresses, read.addresses, lanes * sizeof *addresses);
    WC_PUSH(&lds->reads, read);
    lds->read_blocks |= blocks_of(lds, &read);
}

/* Forgets the waiting reads that every wave knows to be over, and records those that touch the given bytes.
 */
static void sift_reads(emu_group *group, uint32_t low, uint32_t high) {
    emu_group_lds *lds = &group->check->lds;
    const size_t count = lds->reads.count;
    lds->reads.count = lds->read_blocks = 0;
    for (size_t i = 0; i < count; i++) {
        const emu_lds_access *read = &lds->reads.items[i];
        if (emu_lds_is_published(&group->check->waves[read->wave].lds, read->stamp, lds->settled))
            continue;
        if (read->low < high && low < read->high)
            emu_lds_record(group, read);
        else
            keep_read(lds, *read, group->waves[0]->lanes);
    }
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

void emu_check_lds(emu_wave *wave, const emu_op *op, const uint32_t *addresses, uint64_t active,
                   unsigned bytes, wc_access access_kind) {
    emu_group *group = wave->group;
    emu_group_lds *lds = &group->check->lds;
    lds->has_copies |= access_kind == WC_ACCESS_LOAD_TO_LDS || access_kind == WC_ACCESS_STORE_FROM_LDS;
    if (!active || (group->wave_count == 1 && !lds->has_copies))
        return;
    remember_routine(lds, op->check->routine->routine);
    const wc_wait_class queue = lds_queue(op->check->traits.joins);
    const uint64_t ticket = wave->check->scoreboard.queues[queue].issued;
    emu_lds_access access = {.stamp = emu_stamp(op, queue, ticket),
                             .active = active,
                             .addresses = addresses,
                             .bytes = bytes,
                             .wave = wave->index,
                             .use = op->check->lds_use};
    lds->bound(&access, wave->lanes);
    const uint64_t blocks = blocks_of(lds, &access);

    if (access.use == EMU_LDS_READ) {
        if (blocks & lds->written_blocks)
            emu_lds_compare(wave, op, &access);
        if (lds->reads.count == MOST_WAITING_READS)
            sift_reads(group, 0, UINT32_MAX);
        keep_read(lds, access, wave->lanes);
        return;
    }
    if (blocks & lds->read_blocks)
        sift_reads(group, access.low, access.high);
    emu_lds_compare(wave, op, &access);
    emu_lds_record(group, &access);
    lds->written_blocks |= blocks;
    wave->check->lds.written_blocks |= blocks;
    wave->check->lds.last_write[queue] = ticket;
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

static bool writes_are_published(const emu_wave_lds *wave, uint64_t barrier) {
    bool published = true;
    for (unsigned i = 0; i < WC_CLASS_COUNT; i++)
        published &= wave->last_write[i] <= wave->signals[barrier % EMU_BARRIERS_KEPT].done[i];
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
    lds->written_blocks = 0;
    for (unsigned i = 0; i < group->wave_count; i++) {
        emu_wave_lds *other = &group->check->waves[i].lds;
        if (writes_are_published(other, barrier))
            other->written_blocks = 0;
        lds->written_blocks |= other->written_blocks;
    }
    sift_reads(group, 0, 0);
}
