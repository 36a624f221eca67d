/* Tells cheaply that an access shares no byte with another wave's, where their ranges interleave.
 *
 * The marks are laid out as LDS is. Of each two bytes, the first says who has changed either since the last
 * barrier, and the second who has read. Each wave has a code with three of seven bits, so any mix of codes
 * but its own has a bit that its own lacks. The eighth bit of a byte says that a wave has written it again,
 * with another value: that is for EMU_STAMP_VARIED, which cannot be worked out later.
 *
 * Only translated code goes by marks. The interpreter compares byte by byte, and so checks them. */
#include <string.h>

#include "checks/state.h"
#include "instructions/memory/moves.h"

enum { EVERYONE = 0x7f, VARIED = 0x80 };

static const uint8_t codes[EMU_MAX_WAVES] = {7,  11, 13, 14, 19, 21, 22, 25, 26, 28, 35, 37, 38, 41, 42, 44,
                                             49, 50, 52, 56, 67, 69, 70, 73, 74, 76, 81, 82, 84, 88, 97, 98};

/* Some bits, in the first or the second byte of every two. */
EMU_INLINE uint32_t for_changes(uint8_t bits) {
    return bits * 0x00010001U;
}

EMU_INLINE uint32_t for_reads(uint8_t bits) {
    return for_changes(bits) << 8;
}

/* The top bit of each byte that is not 0. */
EMU_INLINE uint32_t nonzero_bytes(uint32_t word) {
    return (((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word) & 0x80808080;
}

/* Likewise, in both bytes of each pair that one of `waves` has changed. */
EMU_INLINE uint32_t changed_by(uint32_t marks, uint8_t waves) {
    const uint32_t firsts = nonzero_bytes(marks & for_changes(waves));
    return firsts | firsts << 8;
}

EMU_INLINE bool is_copy(const emu_lds_access *access) {
    return emu_lds_is_copy_queue(emu_stamp_queue(access->stamp));
}

/* A copy can race with its own wave too. */
EMU_INLINE uint32_t mark_of(const emu_lds_access *access) {
    const uint8_t code = is_copy(access) ? EVERYONE : codes[access->wave];
    return emu_lds_use_changes(access->use) ? for_changes(code) : for_reads(code);
}

EMU_INLINE bool is_in_pairs(const emu_lds_access *access, unsigned lanes) {
    uint32_t odd = access->bytes | access->offset;
    EMU_FOR_LANES(lane, lanes)
        odd |= access->addresses[lane];
    return odd % 2 == 0;
}

/* Returns all the marks that were there. */
static uint32_t mark_by_bytes(uint8_t *marks, const emu_lds_access *access) {
    const uint16_t mark = (uint16_t)mark_of(access);
    uint32_t seen = 0;
    EMU_FOR_ACTIVE(lane, access->active) {
        const uint32_t start = access->addresses[lane] + access->offset;
        for (uint16_t *pair = (uint16_t *)marks + start / 2; (uint8_t *)pair < marks + start + access->bytes;
             pair++) {
            seen |= *pair;
            *pair |= mark;
        }
    }
    return seen;
}

/* From the marks or from LDS. Inactive lanes get 0. */
EMU_INLINE void fetch(emu_vgpr *vgprs, const uint8_t *from, const emu_lds_access *access, unsigned lanes) {
    const emu_transfer transfer = {.bytes = access->bytes};
    if (access->stride == EMU_NOT_ALL_ACTIVE)
        memset(vgprs, 0, emu_transfer_registers(&transfer) * sizeof *vgprs);
    emu_load_lanes(&transfer, vgprs, from + access->offset, access->addresses, access->active, lanes,
                   access->stride);
}

/* Waves may all write one value, and a wave may write what it likes over its own. Returns whether the write
 * does no more than that, and notes what it varies. */
EMU_INLINE bool rewrite(const emu_group *group, const emu_lds_access *access, const emu_lds_data *data,
                        emu_vgpr *marks) {
    const uint8_t others = EVERYONE & ~codes[access->wave];
    const unsigned shift = data->half == WC_HALF_HIGH ? 16 : 0, lanes = group->waves[0]->lanes;
    emu_vgpr old[4];
    uint32_t conflicts = 0;
    fetch(old, group->lds, access, lanes);
    for (size_t i = 0; 4 * i < access->bytes; i++) {
        const uint32_t *values = data->vgprs[i];
        EMU_FOR_LANES(lane, lanes) {
            const uint32_t before = marks[i][lane],
                           differs = nonzero_bytes(old[i][lane] ^ values[lane] >> shift);
            conflicts |= changed_by(before, others) & (differs | before);
            marks[i][lane] = before | (differs & changed_by(before, EVERYONE));
        }
    }
    return !conflicts;
}

/* For a store of dwords with no pattern, which vectors would only gather and scatter. Each lane sees the
 * marks of those before it, so this also shows that no two of them meet. If it fails, it leaves no mark. */
static bool mark_scattered(uint8_t *marks, const uint32_t *addresses, unsigned lanes, uint32_t own,
                           uint32_t feared) {
    uint32_t before[EMU_MAX_LANES], seen = 0;
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < lanes; lane++) {
        uint8_t *mark = marks + addresses[lane];
        seen |= before[lane] = emu_dword_at(mark);
        memcpy(mark, &(uint32_t){before[lane] | own}, sizeof own);
    }
    for (unsigned lane = lanes; seen & feared && lane-- > 0;)
        memcpy(marks + addresses[lane], &before[lane], sizeof own);
    return !(seen & feared);
}

/* Returns whether the access is apart, which a write over another can be only with `data`. */
EMU_AVX2 static bool leave_marks(const emu_group *group, emu_lds_access *access, const emu_lds_data *data) {
    emu_group_lds *lds = &group->check->lds;
    const unsigned lanes = group->waves[0]->lanes;
    const uint8_t others = EVERYONE & ~codes[access->wave];
    const bool changes = emu_lds_use_changes(access->use), in_pairs = is_in_pairs(access, lanes);
    const uint32_t feared = changes ? for_changes(EVERYONE) | for_reads(others) : for_changes(others),
                   own = mark_of(access);
    lds->has_other_changes |= changes && (access->use != EMU_LDS_WRITE || !in_pairs || is_copy(access));
    lds->marked_blocks |= access->blocks;
    access->is_marked = true;
    if (!in_pairs)
        return !(mark_by_bytes(lds->marks, access) & feared);
    emu_vgpr marks[4];
    uint32_t seen = 0;
    fetch(marks, lds->marks, access, lanes);
    for (size_t i = 0; 4 * i < access->bytes; i++)
        EMU_FOR_LANES(lane, lanes)
            seen |= marks[i][lane];
    const bool rewrites = seen & feared && data && !lds->has_other_changes && !(seen & for_reads(others));
    if (rewrites && !rewrite(group, access, data, marks))
        return access->is_marked = false;
    lds->has_rewrites |= rewrites;
    for (size_t i = 0; 4 * i < access->bytes; i++)
        EMU_FOR_LANES(lane, lanes)
            marks[i][lane] |= own;
    emu_store_lanes(&(emu_transfer){.bytes = access->bytes}, (const emu_vgpr *)marks,
                    lds->marks + access->offset, access->addresses, access->active, lanes, access->stride);
    return rewrites || !(seen & feared);
}

static void mark_list(const emu_group *group, emu_lds_list *list, uint64_t blocks) {
    if (!(list->unmarked_blocks & blocks))
        return;
    list->unmarked_blocks = 0;
    for (emu_lds_access *it = list->accesses.items; it < list->accesses.items + list->accesses.count; it++)
        if (!it->is_marked)
            leave_marks(group, it, NULL);
}

/* Of the waiting accesses that this one could meet. */
static void mark_others(const emu_group *group, const emu_lds_access *access) {
    emu_group_lds *lds = &group->check->lds;
    if (!lds->marks)
        lds->marks = wc_calloc(64, (size_t)1 << lds->block_shift);
    mark_list(group, &lds->changes, access->blocks);
    if (emu_lds_use_changes(access->use))
        mark_list(group, &lds->reads, access->blocks);
}

EMU_AVX2 bool emu_lds_scatters_apart(const emu_wave *wave, emu_lds_access *access) {
    emu_group_lds *lds = &wave->group->check->lds;
    if (access->stride != EMU_SCATTERED || access->bytes != 4 || is_copy(access) ||
        !is_in_pairs(access, wave->lanes))
        return false;
    mark_others(wave->group, access);
    lds->marked_blocks |= access->blocks;
    return access->is_marked =
               mark_scattered(lds->marks + access->offset, access->addresses, wave->lanes, mark_of(access),
                              for_changes(EVERYONE) | for_reads(EVERYONE & ~codes[access->wave]));
}

bool emu_lds_is_apart(emu_wave *wave, emu_lds_access *access, const emu_lds_data *data) {
    const emu_group_lds *lds = &wave->group->check->lds;
    const emu_wave_lds *own = &wave->check->lds;
    mark_others(wave->group, access);
    if (!emu_lds_use_changes(access->use))
        return leave_marks(wave->group, access, NULL);
    /* Values settle nothing between writes that a barrier, a flag or a lock may have ordered. */
    return leave_marks(wave->group, access, own->passed == lds->settled && !own->has_acquired ? data : NULL);
}

bool emu_lds_was_varied(const emu_group_lds *lds, uint32_t address) {
    return lds->has_rewrites && lds->marks[address] & VARIED;
}

static void unmark_list(emu_lds_list *list) {
    for (size_t i = 0; i < list->accesses.count; i++)
        list->accesses.items[i].is_marked = false;
    list->unmarked_blocks = list->blocks;
}

void emu_lds_clear_marks(emu_group_lds *lds) {
    if (!lds->marked_blocks)
        return;
    const size_t first = (size_t)__builtin_ctzll(lds->marked_blocks),
                 end = 64 - (size_t)__builtin_clzll(lds->marked_blocks);
    memset(lds->marks + (first << lds->block_shift), 0, (end - first) << lds->block_shift);
    lds->marked_blocks = 0;
    lds->has_rewrites = lds->has_other_changes = false;
    unmark_list(&lds->reads);
    unmark_list(&lds->changes);
}
