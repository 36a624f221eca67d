#include "checks/unset/rows.h"

/* Takes the masks of `from` in `lanes`. Its mixed lanes already have their bits in place. */
static void merge(emu_wave_unset *state, unsigned row, uint64_t lanes, emu_row from) {
    emu_row *to = &state->rows[row];
    if (from.lanes & lanes && !(to->lanes & ~lanes && emu_origin_outranks(to->origin, from.origin)))
        to->origin = from.origin;
    to->mixed_bits = (to->mixed & ~lanes ? to->mixed_bits : 0) | from.mixed_bits;
    to->lanes = (to->lanes & ~lanes) | (from.lanes & lanes);
    to->mixed = (to->mixed & ~lanes) | (from.mixed & lanes);
    to->computed = (to->computed & ~lanes) | (from.computed & lanes);
    emu_row_settle(state, row);
}

EMU_INLINE void find_in_field(const uint32_t *unset, uint32_t field, uint64_t *lanes) {
    emu_vgpr hits;
    EMU_FOR_LANES(lane, EMU_MAX_LANES)
        hits[lane] = unset[lane] & field ? UINT32_MAX : 0;
    *lanes = emu_vgpr_to_mask(hits, EMU_MAX_LANES);
}
EMU_VARIANTS(find_in_field, (const uint32_t *unset, uint32_t field, uint64_t *lanes), (unset, field, lanes))

uint64_t emu_row_unset_in(const emu_wave_unset *state, unsigned row, uint32_t field) {
    const emu_row *read = &state->rows[row];
    if (!read->mixed || !(read->mixed_bits & ~field))
        return read->lanes;
    uint64_t hits = 0;
    if (read->mixed_bits & field)
        EMU_PICK(find_in_field)(state->bits[row].unset, field, &hits);
    return read->lanes & (~read->mixed | hits);
}

EMU_INLINE void expand(const emu_row *row, const emu_row_bits *mixed, emu_row_bits *bits) {
    emu_vgpr_from_mask(bits->unset, row->lanes, EMU_MAX_LANES);
    emu_vgpr_from_mask(bits->computed, row->computed, EMU_MAX_LANES);
    if (row->mixed) {
        emu_vgpr_merge(bits->unset, mixed->unset, row->mixed, UINT32_MAX, EMU_MAX_LANES);
        emu_vgpr_merge(bits->computed, mixed->computed, row->mixed, UINT32_MAX, EMU_MAX_LANES);
    }
}
EMU_VARIANTS(expand, (const emu_row *row, const emu_row_bits *mixed, emu_row_bits *bits), (row, mixed, bits))

void emu_row_read(const emu_wave_unset *state, unsigned row, emu_row_bits *bits) {
    EMU_PICK(expand)(&state->rows[row], &state->bits[row], bits);
}

EMU_INLINE bool is_mixed(uint32_t unset, uint32_t computed) {
    return ((unset != 0) & (unset != UINT32_MAX)) | ((computed != 0) & (computed != UINT32_MAX));
}

/* `row` gets the masks of `bits`, and `mixed` the mixed ones of `lanes`. */
EMU_INLINE void compress(const emu_row_bits *bits, uint64_t lanes, emu_row *row, emu_row_bits *mixed) {
    emu_vgpr has_unset, has_computed, between;
    emu_vgpr_from_mask(between, lanes, EMU_MAX_LANES);
    uint32_t mixed_bits = 0;
    EMU_FOR_LANES(lane, EMU_MAX_LANES) {
        has_unset[lane] = bits->unset[lane] ? UINT32_MAX : 0;
        has_computed[lane] = bits->computed[lane] ? UINT32_MAX : 0;
        between[lane] &= -(uint32_t)is_mixed(bits->unset[lane], bits->computed[lane]);
        mixed_bits |= between[lane] & bits->unset[lane];
    }
    row->mixed_bits = mixed_bits;
    row->lanes = emu_vgpr_to_mask(has_unset, EMU_MAX_LANES);
    row->mixed = mixed_bits ? emu_vgpr_to_mask(between, EMU_MAX_LANES) : 0;
    row->computed = emu_vgpr_to_mask(has_computed, EMU_MAX_LANES) & ~row->mixed;
    if (row->mixed) {
        emu_vgpr_merge(mixed->unset, bits->unset, row->mixed, UINT32_MAX, EMU_MAX_LANES);
        emu_vgpr_merge(mixed->computed, bits->computed, row->mixed, UINT32_MAX, EMU_MAX_LANES);
    }
}

EMU_INLINE void write_field(emu_wave_unset *state, unsigned row, uint64_t lanes, uint32_t field,
                            const emu_row_bits *bits, emu_unset_origin origin) {
    emu_row_bits whole;
    if (field != UINT32_MAX) {
        expand(&state->rows[row], &state->bits[row], &whole);
        emu_vgpr_merge(whole.unset, bits->unset, lanes, field, EMU_MAX_LANES);
        emu_vgpr_merge(whole.computed, bits->computed, lanes, field, EMU_MAX_LANES);
        bits = &whole;
    }
    emu_row masks = {.origin = origin};
    compress(bits, lanes, &masks, &state->bits[row]);
    merge(state, row, lanes, masks);
}
EMU_VARIANTS(write_field,
             (emu_wave_unset * state, unsigned row, uint64_t lanes, uint32_t field, const emu_row_bits *bits,
              emu_unset_origin origin),
             (state, row, lanes, field, bits, origin))

void emu_row_write(emu_wave_unset *state, unsigned row, uint64_t lanes, uint32_t field,
                   const emu_row_bits *bits, emu_unset_origin origin) {
    EMU_PICK(write_field)(state, row, lanes, field, bits, origin);
}

void emu_row_poke(emu_wave_unset *state, unsigned row, unsigned lane, uint32_t field, emu_unset_word word,
                  emu_unset_origin origin) {
    const emu_unset_word old = emu_row_peek(state, row, lane);
    const uint32_t unset = (old.unset & ~field) | (word.unset & field),
                   computed = (old.computed & ~field) | (word.computed & field);
    emu_row masks = {.lanes = unset ? UINT64_MAX : 0,
                     .origin = word.unset & field ? origin : state->rows[row].origin};
    if (is_mixed(unset, computed)) {
        masks.mixed = UINT64_MAX;
        masks.mixed_bits = state->bits[row].unset[lane] = unset;
        state->bits[row].computed[lane] = computed;
    } else if (computed) {
        masks.computed = UINT64_MAX;
    }
    merge(state, row, UINT64_C(1) << lane, masks);
}

void emu_row_set_part(emu_wave_unset *state, unsigned row, uint64_t lanes, uint32_t field) {
    static const emu_row_bits set;
    if (emu_row_unset_in(state, row, field) & lanes)
        emu_row_write(state, row, lanes, field, &set, state->rows[row].origin);
}

void emu_row_spoil(emu_wave_unset *state, unsigned row, uint64_t lanes, uint32_t field,
                   emu_unset_origin origin) {
    if (field == UINT32_MAX) {
        merge(state, row, lanes, (emu_row){.lanes = lanes, .computed = lanes, .origin = origin});
    } else if (lanes) {
        emu_row_bits spoiled;
        emu_vgpr_fill(spoiled.unset, UINT32_MAX, EMU_MAX_LANES);
        emu_vgpr_fill(spoiled.computed, UINT32_MAX, EMU_MAX_LANES);
        emu_row_write(state, row, lanes, field, &spoiled, origin);
    }
}

void emu_row_copy(emu_wave_unset *state, unsigned row, uint64_t lanes, unsigned from,
                  emu_unset_origin origin) {
    emu_row masks = state->rows[from];
    masks.origin = origin;
    if (masks.mixed & lanes)
        emu_row_write(state, row, lanes & masks.mixed, UINT32_MAX, &state->bits[from], origin);
    masks.mixed_bits = 0;
    merge(state, row, lanes & ~masks.mixed, masks);
}
