/* The matrix instructions, D = A B + C, and where each element of their operands lies in a wave. */
#ifndef ARCH_MATRIX_H
#define ARCH_MATRIX_H

#include <stddef.h>
#include <wavecheck/arch.h>
#include <wavecheck/number.h>

#include "arch/opcode.h"

/* An element is named by its block and two indices:
 *
 *                  across           along
 *     A            row              k
 *     B            column           k
 *     C and D      column           row
 *     a scale      row or column    the group of 16 or 32 k that share it
 *     sparse A     row              2 g and 2 g + 1, for the two of the four k from 4 g on that are stored
 *     its index    row              g; two bits for each of the two say which of the four it is
 *
 * `across` is always the low bits of the lane. `layout` has a character for each bit of `along`, lowest
 * first, then a slash and one for each bit of the block: a digit is that bit of the lane, and `e` is the next
 * bit of the element's number within the lane. */
typedef struct wc_matrix_operand {
    wc_number_type type; /* in the target's own flavour */
    const char *layout;
    unsigned across, along, blocks;
    unsigned elements;   /* in each lane */
    unsigned pitch_bits; /* from one element to the next */
    unsigned registers;
    unsigned copies; /* lane L + i * across holds what lane L does, for each i below this */
} wc_matrix_operand;

typedef struct wc_matrix_layouts {
    const char *input, *output; /* of A and B; of C and D */
    const char *a;              /* if it is not B's */
    const char *index;          /* if it does not lie as the pairs of a sparse A do */
} wc_matrix_layouts;

/* What a row of arch/opcodes/matrix.def says, for any target. wc_matrix_instruction explains the flags. */
typedef struct wc_matrix_row {
    const char *old_name, *capability;
    wc_number_type a, b, d;
    wc_matrix_layouts wave32, wave64;
    const char *narrow_input;      /* with `takes_formats`, the layout of 6- and 4-bit data */
    const char *a_scale, *b_scale; /* null unless it is block-scaled */
    bool may_be_replicated;        /* gfx11 has it too, with a copy of A and B in every 16 lanes */
    bool narrows_result;           /* C is f32, though D has 16 bits */
    bool is_mfma, is_sparse, takes_signs, takes_formats, is_xf32;
} wc_matrix_row;

/* The side of a block of D. */
unsigned wc_matrix_size(const wc_matrix_row *row);

/* The same instruction, as one target runs it. */
typedef struct wc_matrix_instruction {
    const char *mnemonic;     /* as the newest target spells it */
    const char *old_mnemonic; /* as gfx908 and gfx90a do, and later assemblers accept; or the same */
    const char *capability;
    unsigned wave_size;
    unsigned size, k, blocks; /* each block is size x size x k; a 32 x 16 product is two that share B */
    wc_matrix_operand a, b, c, d;
    wc_matrix_operand index, a_scale, b_scale; /* for those that have them */
    const char *narrow_input;
    bool is_mfma;
    bool is_sparse; /* D is also C, and the index stands in C's place */
    bool is_scaled;
    bool takes_signs;   /* modifiers say whether A and B are signed; the types here are the signed ones */
    bool takes_formats; /* modifiers choose the types of A and B; those here are the defaults */
    bool is_xf32;       /* only 10 bits of the inputs' fractions count */
} wc_matrix_instruction;

/* False if the target lacks it, in waves of that size. */
bool wc_matrix_describe(const wc_arch *arch, unsigned wave_size, const wc_opcode *opcode,
                        wc_matrix_instruction *instruction);
/* Walks the target's plain instructions, which are square, dense, unscaled, and have one type for C and D.
 * Start `*cursor` at 0, and call until it returns false. */
bool wc_matrix_next(const wc_arch *arch, unsigned wave_size, size_t *cursor,
                    wc_matrix_instruction *instruction);
/* By either spelling. */
bool wc_matrix_find(const wc_arch *arch, unsigned wave_size, const char *mnemonic,
                    wc_matrix_instruction *instruction);

/* Gives A or B of an instruction that takes formats or signs the type that a modifier chose. */
void wc_matrix_retype(const wc_matrix_instruction *instruction, wc_matrix_operand *input,
                      wc_number_type type);

typedef struct wc_matrix_place {
    unsigned lane; /* of the first copy */
    unsigned element;
} wc_matrix_place;

wc_matrix_place wc_matrix_locate(const wc_matrix_operand *operand, unsigned block, unsigned across,
                                 unsigned along);
/* The inverse, for `along`. It is a sum: along(lane, element) = along(lane, 0) + along(0, element). */
unsigned wc_matrix_along(const wc_matrix_operand *operand, wc_matrix_place place);

#endif
