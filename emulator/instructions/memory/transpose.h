/* Transposing loads: each lane reads some elements of one row of a matrix, and is given a column. */
#ifndef EMULATOR_INSTRUCTIONS_MEMORY_TRANSPOSE_H
#define EMULATOR_INSTRUCTIONS_MEMORY_TRANSPOSE_H

#include "instructions/lowering.h"

enum { EMU_MOST_ROWS = 16 };

/* Element i of a lane's result was read by lane `readers[lane] + rows[i]`. */
typedef struct emu_transposition {
    unsigned element_bits, columns; /* that one lane reads */
    unsigned registers;             /* of the result */
    uint64_t reading_lanes;
    uint8_t readers[EMU_MAX_LANES], rows[EMU_MOST_ROWS];
} emu_transposition;

const emu_transposition *emu_lower_transposition(emu_lowering *lowering);

/* The lanes whose addresses count. Ends the launch if EXEC is neither full nor empty. */
uint64_t emu_transposition_readers(const emu_wave *wave, const emu_op *op,
                                   const emu_transposition *transposition);

/* `loaded` is what the lanes read, and is not `result`. */
void emu_transpose(const emu_transposition *transposition, const emu_vgpr *loaded, emu_vgpr *result,
                   unsigned lanes);

#endif
