/* A lane reads C elements, and lane L is given element L % C of each of C lanes. The number of such a lane is
 * made of two numbers: that of the row, in the bits that the opcode names, and L / C in the others. */
#include "instructions/memory/transpose.h"

/* Puts the bits of `value`, lowest first, in the places that `mask` has. */
static unsigned spread_over(unsigned value, unsigned mask) {
    unsigned spread = 0;
    for (; value; value >>= 1, mask &= mask - 1)
        spread |= value & 1 ? mask & -mask : 0;
    return spread;
}

const emu_transposition *emu_lower_transposition(emu_lowering *lowering) {
    const wc_opcode *opcode = lowering->opcode;
    const unsigned lanes = lowering->routine->wave_size, columns = 8U * opcode->bytes / opcode->element_bits;
    /* A global load reads one matrix whatever the wave's size, and wave64's upper lanes get its later rows.
     */
    const unsigned readers = opcode->unit == WC_UNIT_GLOBAL ? 32 : lanes, shares = lanes / readers;
    emu_transposition *transposition = emu_routine_alloc(lowering->routine, sizeof *transposition);
    *transposition = (emu_transposition){.element_bits = opcode->element_bits,
                                         .columns = columns,
                                         .registers = opcode->bytes / 4U / shares,
                                         .reading_lanes = UINT64_MAX >> (64 - readers)};
    for (unsigned row = 0; row < EMU_MOST_ROWS; row++)
        transposition->rows[row] = (uint8_t)spread_over(row, opcode->row_lanes);
    for (unsigned lane = 0; lane < lanes; lane++)
        transposition->readers[lane] =
            (uint8_t)(spread_over(lane % readers / columns, ~(unsigned)opcode->row_lanes) +
                      transposition->rows[lane / readers * columns / shares]);
    return transposition;
}

uint64_t emu_transposition_readers(const emu_wave *wave, const emu_op *op,
                                   const emu_transposition *transposition) {
    const uint64_t exec = emu_exec(wave);
    if (exec && exec != wave->all_lanes)
        emu_fault(wave, op, EMU_NOT_MODELLED, __builtin_ctzll(~exec),
                  "a transposing load is undefined unless every lane is active");
    return exec & transposition->reading_lanes;
}

/* `bits` is a constant wherever this is inlined. Only elements of 6 bits straddle registers. */
EMU_INLINE void transpose(const emu_transposition *transposition, const emu_vgpr *loaded, emu_vgpr *result,
                          unsigned lanes, unsigned bits) {
    for (unsigned lane = 0; lane < lanes; lane++) {
        const unsigned place = (lane & (transposition->columns - 1)) * bits;
        const uint32_t *low = &loaded[place / 32][transposition->readers[lane]];
        const uint32_t *high = &loaded[(place + bits - 1) / 32][transposition->readers[lane]];
        const uint8_t *row = transposition->rows;
        uint64_t gathered = 0;
        for (unsigned i = 0, filled = 0; i < transposition->registers; i++, filled -= 32, gathered >>= 32) {
            for (; filled < 32; filled += bits, row++) {
                const uint64_t pair = low[*row] | (32 % bits ? (uint64_t)high[*row] << 32 : 0);
                gathered |= (pair >> place % 32 & ((1U << bits) - 1)) << filled;
            }
            result[i][lane] = (uint32_t)gathered;
        }
    }
}

void emu_transpose(const emu_transposition *transposition, const emu_vgpr *loaded, emu_vgpr *result,
                   unsigned lanes) {
    switch (transposition->element_bits) {
    case 4: transpose(transposition, loaded, result, lanes, 4); break;
    case 6: transpose(transposition, loaded, result, lanes, 6); break;
    case 8: transpose(transposition, loaded, result, lanes, 8); break;
    default: transpose(transposition, loaded, result, lanes, 16);
    }
}
