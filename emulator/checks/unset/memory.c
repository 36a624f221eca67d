/* Loads, stores and atomics, which carry unset bits between the registers and the three memories. */
#include <string.h>

#include "checks/unset/state.h"
#include "emulator/unset.h"
#include "instructions/memory/spaces.h"

/* One access. LDS and device memory have a byte for each byte, in which a 1 is a set bit; scratch has rows.
 */
typedef struct access {
    emu_wave *wave;
    const emu_op *op;
    const emu_memory_event *event;
    uint8_t *set;       /* at the event's base; null for scratch, and where everything counts as set */
    emu_lds_unset *lds; /* or null */
} access;

void emu_unset_begin_access(emu_wave *wave, const emu_op *op) {
    const emu_op_unset *plan = op->unset;
    const wc_instruction *instruction = op->instruction;
    if (emu_exec(wave) || instruction->unit == WC_UNIT_SMEM || instruction->opcode->ignores_exec)
        emu_unset_judge_address(wave, op, plan->reads);
    for (unsigned i = 0; i < plan->writes.count && !plan->is_set_by_access; i++)
        emu_row_set_field(wave->unset, plan->writes.rows[i], emu_active_in(wave, plan->writes.rows[i]),
                          plan->loaded_field);
}

/* The row for dword `index` of what the event names. Copies that are no VGPR of the wave lie side by side
 * somewhere else, so their addresses tell them apart. */
static unsigned row_at(const emu_wave *wave, const emu_vgpr *vgprs, unsigned index) {
    const uintptr_t vgpr = ((uintptr_t)vgprs - (uintptr_t)wave->v) / sizeof *vgprs + index;
    return (unsigned)(vgpr < EMU_VECTOR_REGISTERS ? EMU_ROW_VGPR + vgpr
                                                  : EMU_ROW_STAGING + vgpr % EMU_STAGING_ROWS);
}

static unsigned result_row(const access *of, unsigned index) {
    const emu_row_list writes = of->op->unset->writes;
    if (!of->event->is_scalar)
        return row_at(of->wave, of->event->result, index);
    return index < writes.count ? writes.rows[index] : EMU_SGPR_SINK;
}

static unsigned data_row(const access *of, unsigned index) {
    return of->event->is_scalar ? of->op->unset->data + index : row_at(of->wave, of->event->data, index);
}

static unsigned dwords_of(const access *of) {
    return (of->event->bytes + 3) / 4;
}

static unsigned bytes_in(const access *of, unsigned dword) {
    return WC_MIN(of->event->bytes - 4 * dword, 4U);
}

static uint32_t low_bytes(unsigned bytes) {
    return (uint32_t)((UINT64_C(1) << 8 * bytes) - 1);
}

static unsigned scratch_row(emu_wave *wave, uint32_t offset) {
    emu_wave_unset *state = wave->unset;
    const unsigned row = EMU_ROW_SCRATCH + offset / 4;
    for (; state->row_count <= row; state->row_count++)
        emu_row_reset(state, state->row_count, wave->all_lanes);
    return row;
}

EMU_INLINE uint32_t get_bytes(const uint8_t *from, unsigned bytes) {
    uint32_t word = 0;
    if (bytes == 4)
        memcpy(&word, from, 4);
    for (unsigned i = 0; bytes < 4 && i < bytes; i++)
        word |= (uint32_t)from[i] << 8 * i;
    return word;
}

EMU_INLINE void put_bytes(uint8_t *to, uint32_t word, unsigned bytes) {
    if (bytes == 4)
        memcpy(to, &word, 4);
    for (unsigned i = 0; bytes < 4 && i < bytes; i++)
        to[i] = (uint8_t)(word >> 8 * i);
}

/* Up to four bytes, in the low bits. */
EMU_INLINE emu_unset_word peek(const access *of, unsigned lane, uint32_t offset, unsigned bytes) {
    if (of->set)
        return (emu_unset_word){~get_bytes(of->set + offset, bytes) & low_bytes(bytes),
                                of->lds && of->lds->has_copies ? get_bytes(of->lds->computed + offset, bytes)
                                                               : 0};
    if (of->event->space != EMU_SPACE_SCRATCH)
        return (emu_unset_word){0};
    const unsigned last = scratch_row(of->wave, offset + bytes - 1), shift = 8 * (offset % 4);
    const emu_unset_word low = emu_row_peek(of->wave->unset, scratch_row(of->wave, offset), lane),
                         high = emu_row_peek(of->wave->unset, last, lane);
    return (emu_unset_word){(uint32_t)(((uint64_t)high.unset << 32 | low.unset) >> shift) & low_bytes(bytes),
                            (uint32_t)(((uint64_t)high.computed << 32 | low.computed) >> shift) &
                                low_bytes(bytes)};
}

static void poke_scratch(emu_wave *wave, unsigned lane, uint32_t offset, unsigned bytes, emu_unset_word word,
                         emu_unset_origin origin) {
    const unsigned shift = 8 * (offset % 4), fitting = WC_MIN(bytes, 4 - offset % 4);
    emu_row_poke(wave->unset, scratch_row(wave, offset), lane, low_bytes(fitting) << shift,
                 (emu_unset_word){word.unset << shift, word.computed << shift}, origin);
    if (fitting < bytes)
        poke_scratch(wave, lane, offset + fitting, bytes - fitting,
                     (emu_unset_word){word.unset >> 8 * fitting, word.computed >> 8 * fitting}, origin);
}

EMU_INLINE void poke(const access *of, unsigned lane, uint32_t offset, unsigned bytes, emu_unset_word word,
                     emu_unset_origin origin) {
    if (of->event->space == EMU_SPACE_SCRATCH)
        poke_scratch(of->wave, lane, offset, bytes, word, origin);
    if (of->set)
        put_bytes(of->set + offset, ~word.unset, bytes);
    emu_lds_unset *lds = of->lds;
    if (lds && word.unset & low_bytes(bytes)) {
        lds->has_copies = true;
        lds->origins[offset / 4] = lds->origins[(offset + bytes - 1) / 4] = origin;
        EMU_FOR_ACTIVE(block, emu_lds_blocks(lds->block_shift, offset, offset + bytes)) {
            lds->set_blocks &= ~(UINT64_C(1) << block);
            lds->set_lengths[block] = 0;
        }
    }
    if (lds && lds->has_copies)
        put_bytes(lds->computed + offset, word.computed, bytes);
}

/* Of the first of the `unset` bits at `offset`: what was stored there, or else this read itself. */
static emu_unset_origin origin_at(const access *of, uint32_t offset, uint32_t unset) {
    offset += (unsigned)__builtin_ctz(unset) / 8;
    emu_unset_origin origin = EMU_ORIGIN_HERE;
    if (of->lds)
        origin = of->lds->origins[offset / 4];
    else if (of->event->space == EMU_SPACE_SCRATCH)
        origin = of->wave->unset->rows[scratch_row(of->wave, offset)].origin;
    return origin ? origin
                  : emu_unset_origin_of_load(of->wave, of->op, of->event->space, of->event->base + offset);
}

/* `bytes` is a constant wherever this is inlined. */
EMU_INLINE bool all_set_by(const access *of, unsigned bytes) {
    const uint32_t *offsets = of->event->offsets;
    const uint8_t *set = of->set;
    uint64_t all = UINT64_MAX;
    EMU_FOR_ACTIVE(lane, of->event->lanes)
        for (unsigned at = 0; at < bytes; at += 8) {
            uint64_t piece = UINT64_MAX;
            memcpy(&piece, set + offsets[lane] + at, WC_MIN(bytes - at, 8U));
            all &= piece;
        }
    return all == UINT64_MAX;
}

static bool all_set(const access *of) {
    switch (of->event->bytes) {
    case 1: return all_set_by(of, 1);
    case 2: return all_set_by(of, 2);
    case 4: return all_set_by(of, 4);
    case 8: return all_set_by(of, 8);
    case 16: return all_set_by(of, 16);
    default: return all_set_by(of, of->event->bytes);
    }
}

EMU_INLINE void set_all_by(const access *of, unsigned bytes) {
    const uint32_t *offsets = of->event->offsets;
    uint8_t *set = of->set;
    EMU_FOR_ACTIVE(lane, of->event->lanes)
        memset(set + offsets[lane], 0xff, bytes);
}

static void set_all(const access *of) {
    switch (of->event->bytes) {
    case 1: set_all_by(of, 1); break;
    case 2: set_all_by(of, 2); break;
    case 4: set_all_by(of, 4); break;
    case 8: set_all_by(of, 8); break;
    case 16: set_all_by(of, 16); break;
    default: set_all_by(of, of->event->bytes);
    }
}

/* Nearly every access to scratch is a spill: whole dwords, at the same place in each lane. */
static bool is_spill(const emu_memory_event *event, uint32_t *offset) {
    if (event->space != EMU_SPACE_SCRATCH)
        return false;
    *offset = event->offsets[emu_first_lane(event->lanes)];
    uint32_t differences = (*offset | event->bytes) % 4;
    EMU_FOR_ACTIVE(lane, event->lanes)
        differences |= event->offsets[lane] ^ *offset;
    return !differences;
}

/* Puts a byte or a half where the instruction does. */
static uint32_t widen(const wc_opcode *opcode, uint32_t bits, unsigned bytes) {
    if (bytes == 4)
        return bits;
    if (opcode->sign_extends && bits >> (8 * bytes - 1))
        bits |= ~low_bytes(bytes);
    return opcode->half == WC_HALF_HIGH ? bits << 16 : opcode->half ? bits & 0xffff : bits;
}

static void load_dword(const access *of, unsigned dword) {
    const emu_memory_event *event = of->event;
    const wc_opcode *opcode = of->op->instruction->opcode;
    const unsigned bytes = bytes_in(of, dword);
    emu_row_bits loaded = {0};
    emu_unset_origin origin = EMU_ORIGIN_HERE;
    EMU_FOR_ACTIVE(lane, event->lanes) {
        const uint32_t offset = event->offsets[lane] + 4 * dword;
        const emu_unset_word word = peek(of, (unsigned)lane, offset, bytes);
        if (word.unset && !origin)
            origin = origin_at(of, offset, word.unset);
        loaded.unset[lane] = widen(opcode, word.unset, bytes);
        loaded.computed[lane] = widen(opcode, word.computed & word.unset, bytes);
    }
    if (origin)
        emu_row_write(of->wave->unset, result_row(of, dword), event->lanes, of->op->unset->loaded_field,
                      &loaded, origin);
}

/* From the staging rows to the result, which is all set so far. */
static void transpose(const access *of, const emu_transposition *transposition) {
    enum { MOST = EMU_STAGING_ROWS };
    emu_wave_unset *state = of->wave->unset;
    emu_vgpr unset[MOST], computed[MOST], unset_columns[MOST], computed_columns[MOST];
    emu_unset_origin origin = EMU_ORIGIN_HERE;
    emu_row_bits bits;
    for (unsigned i = 0; i < MOST; i++) {
        const unsigned row = result_row(of, i);
        origin = state->rows[row].lanes ? state->rows[row].origin : origin;
        emu_row_read(state, row, &bits);
        memcpy(unset[i], bits.unset, sizeof bits.unset);
        memcpy(computed[i], bits.computed, sizeof bits.computed);
        emu_row_set_lanes(state, row, UINT64_MAX);
    }
    emu_transpose(transposition, (const emu_vgpr *)unset, unset_columns, of->wave->lanes);
    emu_transpose(transposition, (const emu_vgpr *)computed, computed_columns, of->wave->lanes);
    for (unsigned i = 0; i < transposition->registers; i++) {
        const unsigned row = of->op->unset->writes.rows[i];
        emu_row_read(state, row, &bits);
        EMU_FOR_LANES(lane, of->wave->lanes) {
            bits.unset[lane] |= unset_columns[i][lane];
            bits.computed[lane] |= computed_columns[i][lane];
        }
        emu_row_write(state, row, of->wave->all_lanes, UINT32_MAX, &bits, origin);
    }
}

/* The instruction has set its result as it issued, so only unset bits are left to do. */
static void load(const access *of) {
    const emu_memory_event *event = of->event;
    emu_wave_unset *state = of->wave->unset;
    for (unsigned i = 0; of->op->unset->is_set_by_access && i < dwords_of(of); i++)
        emu_row_set_lanes(state, result_row(of, i), event->lanes);
    uint32_t offset = 0;
    if (is_spill(event, &offset)) {
        for (unsigned i = 0; i < dwords_of(of); i++, offset += 4) {
            const unsigned row = scratch_row(of->wave, offset);
            const uint64_t unset = state->rows[row].lanes & event->lanes;
            if (unset)
                emu_row_copy(state, result_row(of, i), event->lanes, row,
                             origin_at(of, offset, emu_row_peek(state, row, emu_first_lane(unset)).unset));
        }
    } else if (of->set ? !all_set(of) : event->space == EMU_SPACE_SCRATCH) {
        for (unsigned i = 0; i < dwords_of(of); i++)
            load_dword(of, i);
        if (of->op->instruction->opcode->element_bits)
            transpose(of, emu_memory_plan_of(of->op)->transposition);
    }
}

/* In global memory a computed bit is a finding, and counts as set from then on. */
static emu_unset_word judge_result(const access *of, unsigned row, unsigned lane, emu_unset_word word) {
    if (!word.computed || of->event->space != EMU_SPACE_GLOBAL)
        return word;
    emu_unset_report(of->wave, of->op, EMU_USED_IN_RESULT, row,
                     of->event->is_scalar ? EMU_NO_LANE : (int)lane, emu_row_origin(of->wave->unset, row));
    return (emu_unset_word){0};
}

static void store_dword(const access *of, unsigned dword) {
    const emu_wave_unset *state = of->wave->unset;
    const unsigned row = data_row(of, dword), bytes = bytes_in(of, dword);
    const unsigned shift = of->op->instruction->opcode->half == WC_HALF_HIGH ? 16 : 0;
    const emu_unset_origin origin = emu_row_origin(state, row);
    EMU_FOR_ACTIVE(lane, of->event->lanes) {
        const emu_unset_word held = emu_row_peek(state, row, (unsigned)lane);
        const emu_unset_word word = {held.unset >> shift & low_bytes(bytes),
                                     held.computed >> shift & low_bytes(bytes)};
        poke(of, (unsigned)lane, of->event->offsets[lane] + 4 * dword, bytes,
             judge_result(of, row, (unsigned)lane, word), origin);
    }
}

static bool stores_unset_bits(const access *of) {
    const unsigned shift = of->op->instruction->opcode->half == WC_HALF_HIGH ? 16 : 0;
    uint64_t unset = 0;
    for (unsigned i = 0; i < dwords_of(of); i++)
        if (of->wave->unset->rows[data_row(of, i)].lanes & of->event->lanes)
            unset |= emu_row_unset_in(of->wave->unset, data_row(of, i), low_bytes(bytes_in(of, i)) << shift);
    return unset & of->event->lanes;
}

static void store(const access *of, bool has_unset) {
    const emu_memory_event *event = of->event;
    emu_wave_unset *state = of->wave->unset;
    uint32_t offset = 0;
    if (is_spill(event, &offset)) {
        for (unsigned i = 0; i < dwords_of(of); i++)
            emu_row_copy(state, scratch_row(of->wave, offset + 4 * i), event->lanes, data_row(of, i),
                         emu_row_origin(state, data_row(of, i)));
    } else if (has_unset || event->space == EMU_SPACE_SCRATCH) {
        for (unsigned i = 0; i < dwords_of(of); i++)
            store_dword(of, i);
    } else if (of->set) {
        set_all(of);
    }
}

/* An atomic's value or operand: one dword or two. */
typedef struct wide {
    uint64_t value, unset, computed;
} wide;

static wide operand_of(const access *of, const emu_vgpr *vgprs, unsigned first_row, unsigned lane) {
    wide operand = {0};
    for (unsigned i = 0; i < dwords_of(of); i++) {
        const unsigned row = of->event->is_scalar ? first_row + i : row_at(of->wave, vgprs, i);
        const emu_unset_word word = emu_row_peek(of->wave->unset, row, lane);
        operand.value |= (uint64_t)vgprs[i][lane] << 32 * i;
        operand.unset |= (uint64_t)word.unset << 32 * i;
        operand.computed |= (uint64_t)word.computed << 32 * i;
    }
    return operand;
}

/* The bits of the old value that go into the new one by arithmetic. Adding zero leaves a number alone, which
 * is how programs read atomically, and how they add to one half of a pair. */
static uint64_t bits_in_arithmetic(wc_atomic atomic, wide data, uint64_t all) {
    const uint64_t operand = data.value | data.unset;
    if (atomic.operation != WC_ATOMIC_ADD)
        return all;
    if (wc_type_is_pair(atomic.type))
        return (operand & 0x7fff ? 0xffffU : 0) | (operand & 0x7fff0000 ? 0xffff0000U : 0);
    return operand ? all : 0;
}

/* What memory holds afterwards; its `value` is not worked out. A narrower atomic is made of one on the whole
 * dword, whose other bytes may well be unset. So only a dword that is unset throughout counts as misused by a
 * compare-and-swap, an OR or an XOR. */
static wide after_atomic(wc_atomic atomic, wide old, wide data, wide second, uint64_t all) {
    const uint64_t copied = old.computed | data.computed;
    const bool is_untouched = old.unset == all;
    uint64_t unset = old.unset | data.unset;
    switch (atomic.operation) {
    case WC_ATOMIC_SWAP: return data;
    case WC_ATOMIC_COMPARE_SWAP:
        if (is_untouched && second.unset != all)
            return (wide){.unset = all, .computed = all};
        /* Another thread may decide the comparison, so only what was unset anyway stays so. */
        return (wide){.unset = (old.unset & data.unset) | data.computed, .computed = data.computed};
    case WC_ATOMIC_AND: unset &= data.value | data.unset; break;
    case WC_ATOMIC_MASKED_OR: unset = (unset & ~data.value & ~second.value) | second.unset; break;
    case WC_ATOMIC_OR:
    case WC_ATOMIC_XOR:
        unset &= atomic.operation == WC_ATOMIC_OR ? ~data.value | data.unset : all;
        if (is_untouched && data.value)
            return (wide){.unset = unset, .computed = unset};
        break;
    default: {
        const uint64_t used = bits_in_arithmetic(atomic, data, all), spoiled = unset & used ? used : 0;
        return (wide){.unset = old.unset | spoiled, .computed = old.computed | spoiled};
    }
    }
    return (wide){.unset = unset, .computed = copied & unset};
}

static void update_lane(const access *of, unsigned lane) {
    const emu_memory_event *event = of->event;
    emu_wave_unset *state = of->wave->unset;
    const wc_atomic atomic = of->op->instruction->opcode->atomic;
    const unsigned dwords = dwords_of(of), first = of->op->unset->data;
    const uint32_t offset = event->offsets[lane];
    wide old = {0};
    emu_unset_origin old_origin = EMU_ORIGIN_HERE;
    for (unsigned i = dwords; i-- > 0;) {
        const emu_unset_word word = peek(of, lane, offset + 4 * i, 4);
        old = (wide){.unset = old.unset << 32 | word.unset,
                     .computed = old.computed << 32 | (word.computed & word.unset)};
        old_origin = word.unset ? origin_at(of, offset + 4 * i, word.unset) : old_origin;
    }
    const wide data = operand_of(of, event->data, first, lane);
    const wide second =
        wc_atomic_has_second(atomic) ? operand_of(of, event->second, first + dwords, lane) : (wide){0};
    wide result = after_atomic(atomic, old, data, second, dwords == 2 ? UINT64_MAX : UINT32_MAX);
    const unsigned row = data_row(of, data.unset && !(uint32_t)data.unset);
    const emu_unset_origin origin = data.unset ? emu_row_origin(state, row) : old_origin;
    if (result.computed && event->space == EMU_SPACE_GLOBAL) {
        emu_unset_report(of->wave, of->op, data.unset ? EMU_USED_IN_RESULT : EMU_USED_BY_ATOMIC, row,
                         event->is_scalar ? EMU_NO_LANE : (int)lane, origin);
        old = result = (wide){0};
    }
    for (unsigned i = 0; i < dwords; i++) {
        if (old.unset || result.unset || of->set)
            poke(of, lane, offset + 4 * i, 4,
                 (emu_unset_word){(uint32_t)(result.unset >> 32 * i), (uint32_t)(result.computed >> 32 * i)},
                 origin);
        if (event->access == WC_ACCESS_ATOMIC_RETURN)
            emu_row_poke(
                state, result_row(of, i), lane, UINT32_MAX,
                (emu_unset_word){(uint32_t)(old.unset >> 32 * i), (uint32_t)(old.computed >> 32 * i)},
                old_origin);
    }
}

static void update(const access *of, bool has_unset) {
    if (has_unset || (of->set ? !all_set(of) : of->event->space == EMU_SPACE_SCRATCH))
        EMU_FOR_ACTIVE(lane, of->event->lanes)
            update_lane(of, (unsigned)lane);
}

/* Most kernels soon write all of their LDS, and then nothing need be looked up. */
bool emu_unset_blocks_are_set(const emu_group *group, uint64_t blocks) {
    emu_lds_unset *lds = &group->unset->lds;
    EMU_FOR_ACTIVE(block, blocks & ~lds->set_blocks) {
        const uint32_t start = (uint32_t)block << lds->block_shift;
        const uint32_t end = WC_MIN(start + (1U << lds->block_shift), group->lds_bytes);
        uint32_t at = start + lds->set_lengths[block];
        while (at + 4 <= end && get_bytes(lds->set + at, 4) == UINT32_MAX)
            at += 4;
        while (at < end && lds->set[at] == 0xff)
            at++;
        lds->set_lengths[block] = at - start;
        if (at < end)
            return false;
        lds->set_blocks |= UINT64_C(1) << block;
    }
    return true;
}

EMU_INLINE bool is_wholly_set(const emu_region *region) {
    return !region || !region->unset ||
           emu_unset_is_all_set_below(region->unset, region->start + region->size);
}

__attribute__((noinline)) static void follow_access(emu_wave *wave, const emu_op *op,
                                                    const emu_memory_event *event) {
    access made = {wave, op, event, NULL, NULL};
    const bool loads = emu_event_reads(event), has_unset = !loads && stores_unset_bits(&made);
    emu_lds_unset *lds = &wave->group->unset->lds;
    if (event->space == EMU_SPACE_LDS && (has_unset || !emu_unset_blocks_are_set(wave->group, UINT64_MAX))) {
        made.lds = lds;
        made.set = lds->set;
    } else if (event->space == EMU_SPACE_GLOBAL) {
        const emu_region *region = emu_region_of(wave, event->base, 1);
        if (region && (has_unset || !is_wholly_set(region)))
            made.set = emu_unset_bits_at(region->unset, event->base);
        if (made.set)
            emu_prefetch_ahead(event, (uintptr_t)made.set, wave->lanes);
    }
    if (loads)
        load(&made);
    else if (op->instruction->opcode->atomic.operation)
        update(&made, has_unset);
    else
        store(&made, has_unset);
    for (unsigned i = 0; has_unset && i < dwords_of(&made); i++)
        if (data_row(&made, i) >= EMU_ROW_STAGING)
            emu_row_set_lanes(wave->unset, data_row(&made, i), event->lanes);
}

/* Most loads of global memory are of an input that is wholly set, and have set their result as they issued.
 */
void emu_unset_follow_access(emu_wave *wave, const emu_op *op, const emu_memory_event *event) {
    if (event->space == EMU_SPACE_GLOBAL && emu_event_reads(event) && !op->unset->is_set_by_access &&
        is_wholly_set(emu_region_of(wave, event->base, 1)))
        return;
    follow_access(wave, op, event);
}
