/* What is unset in a wave. A row is a dword in each lane: a VGPR, a dword of scratch, or an SGPR, which has
 * lane 0 alone. Nearly every lane is wholly set or wholly unset, so a row is a few lane masks, and only the
 * lanes in between are kept bit by bit. */
#ifndef EMULATOR_CHECKS_UNSET_ROWS_H
#define EMULATOR_CHECKS_UNSET_ROWS_H

#include "arch/registers.h"
#include "machine/vgpr.h"

enum {
    EMU_ROW_VGPR = WC_REGISTER_VGPR, /* the SGPRs come first */
    EMU_REGISTER_ROWS = EMU_ROW_VGPR + EMU_VECTOR_REGISTERS,
    EMU_ROW_STAGING =
        EMU_REGISTER_ROWS, /* what has been loaded, and is on its way to LDS or to other lanes */
    EMU_STAGING_ROWS = 4,
    EMU_ROW_SCRATCH = EMU_ROW_STAGING + EMU_STAGING_ROWS,
};

/* Where unset bits came from. 0 is the place itself, which nothing has written; then come the registers, and
 * then the loads of origins.h. */
typedef uint32_t emu_unset_origin;
enum { EMU_ORIGIN_HERE, EMU_ORIGIN_REGISTER, EMU_ORIGIN_LOAD = EMU_ORIGIN_REGISTER + EMU_REGISTER_ROWS };

typedef struct emu_row {
    uint64_t lanes;          /* that have an unset bit */
    uint64_t mixed;          /* those of them that the row's emu_row_bits describe */
    uint64_t computed;       /* those of the rest that are no mere copy */
    uint32_t mixed_bits;     /* no mixed lane has an unset bit outside these */
    emu_unset_origin origin; /* one speaks for all lanes */
} emu_row;

typedef struct emu_row_bits {
    emu_vgpr unset, computed; /* a computed bit is unset too */
} emu_row_bits;

/* One lane of that. */
typedef struct emu_unset_word {
    uint32_t unset, computed;
} emu_unset_word;

typedef struct emu_wave_unset {
    const emu_basic_block *clean_block;     /* none of whose registers has an unset bit; or null */
    uint64_t dirty[EMU_REGISTER_ROWS / 64]; /* a bit for each register that has one */
    emu_row *rows;
    emu_row_bits *bits;
    unsigned row_count; /* the scratch beyond has not been touched, and its rows mean nothing */
} emu_wave_unset;

static inline unsigned emu_row_of(const wc_operand *operand) {
    return operand->kind == WC_OPERAND_SGPR ? operand->first : EMU_ROW_VGPR + emu_vgpr_index(operand);
}

static inline bool emu_row_is_scalar(unsigned row) {
    return row < EMU_ROW_VGPR;
}

/* After a change to the row's `lanes`. */
static inline void emu_row_settle(emu_wave_unset *state, unsigned row) {
    if (row >= EMU_REGISTER_ROWS)
        return;
    const uint64_t bit = UINT64_C(1) << row % 64;
    if (state->rows[row].lanes) {
        state->dirty[row / 64] |= bit;
        state->clean_block = NULL;
    } else {
        state->dirty[row / 64] &= ~bit;
    }
}

static inline void emu_row_set_lanes(emu_wave_unset *state, unsigned row, uint64_t lanes) {
    emu_row *changed = &state->rows[row];
    if (!(changed->lanes & lanes))
        return;
    changed->lanes &= ~lanes;
    changed->mixed &= ~lanes;
    changed->computed &= ~lanes;
    if (!changed->lanes)
        emu_row_settle(state, row);
}

static inline emu_unset_origin emu_row_origin(const emu_wave_unset *state, unsigned row) {
    const emu_unset_origin origin = state->rows[row].origin;
    return origin == EMU_ORIGIN_HERE && row < EMU_REGISTER_ROWS ? EMU_ORIGIN_REGISTER + row : origin;
}

static inline emu_unset_word emu_row_peek(const emu_wave_unset *state, unsigned row, unsigned lane) {
    const emu_row *read = &state->rows[row];
    if (read->mixed >> lane & 1)
        return (emu_unset_word){state->bits[row].unset[lane], state->bits[row].computed[lane]};
    return (emu_unset_word){-(uint32_t)(read->lanes >> lane & 1), -(uint32_t)(read->computed >> lane & 1)};
}

/* Of two that could be named, a load is the likelier fault: compilers leave registers unset on purpose. */
static inline bool emu_origin_outranks(emu_unset_origin origin, emu_unset_origin other) {
    return origin >= EMU_ORIGIN_LOAD && other < EMU_ORIGIN_LOAD;
}

/* The lanes that have an unset bit in `field`. */
uint64_t emu_row_unset_in(const emu_wave_unset *state, unsigned row, uint32_t field);
void emu_row_read(const emu_wave_unset *state, unsigned row, emu_row_bits *bits);

/* Each of these replaces `field`, or else the whole dword, in some lanes. */
void emu_row_poke(emu_wave_unset *state, unsigned row, unsigned lane, uint32_t field, emu_unset_word word,
                  emu_unset_origin origin);
void emu_row_write(emu_wave_unset *state, unsigned row, uint64_t lanes, uint32_t field,
                   const emu_row_bits *bits, emu_unset_origin origin);
void emu_row_set_part(emu_wave_unset *state, unsigned row, uint64_t lanes, uint32_t field);
/* With bits that are computed from unset ones. */
void emu_row_spoil(emu_wave_unset *state, unsigned row, uint64_t lanes, uint32_t field,
                   emu_unset_origin origin);
void emu_row_copy(emu_wave_unset *state, unsigned row, uint64_t lanes, unsigned from,
                  emu_unset_origin origin);

static inline void emu_row_set_field(emu_wave_unset *state, unsigned row, uint64_t lanes, uint32_t field) {
    if (field == UINT32_MAX)
        emu_row_set_lanes(state, row, lanes);
    else
        emu_row_set_part(state, row, lanes, field);
}

/* Makes it what nothing has written. */
static inline void emu_row_reset(emu_wave_unset *state, unsigned row, uint64_t lanes) {
    state->rows[row] = (emu_row){.lanes = lanes};
    emu_row_settle(state, row);
}

#endif
