/* MFMA and WMMA. A and B are first widened to the type of the sums, element by element, each lane keeping its
 * place. Since a row of A, or a column of B or D, is the low bits of the lane, the values for one k, or one
 * row of D, then lie side by side, and a table of where each such run starts is all that is left of the
 * layout. */
#ifndef EMULATOR_INSTRUCTIONS_MATRIX_PLAN_H
#define EMULATOR_INSTRUCTIONS_MATRIX_PLAN_H

#include "arch/matrix.h"
#include "machine/wave.h"

enum { EMU_MATRIX_MAX_ELEMENTS = 64, EMU_MATRIX_MAX_RUNS = 128 };

/* Element E of lane L is at E * EMU_MAX_LANES + L. */
typedef union emu_matrix_values {
    float f32[EMU_MATRIX_MAX_ELEMENTS * EMU_MAX_LANES];
    double f64[EMU_MATRIX_MAX_ELEMENTS * EMU_MAX_LANES / 2];
    uint32_t u32[EMU_MATRIX_MAX_ELEMENTS * EMU_MAX_LANES];
} __attribute__((aligned(32))) emu_matrix_values;

typedef struct emu_matrix_operand {
    wc_matrix_operand layout;
    unsigned vgpr;
    unsigned first_bit;    /* 16 where op_sel picks the high halves */
    const uint32_t *codes; /* for 8 bits or fewer: what each code widens to */
} emu_matrix_operand;

typedef struct emu_matrix_plan {
    unsigned size, k, blocks;
    emu_matrix_operand a, b, c, d;
    uint32_t kept_bits;         /* of an f32 input */
    bool follows_denormal_mode; /* for A and B, in an f32 MFMA alone; all else keeps denormals */
    bool c_is_constant;
    uint64_t constant; /* widened */
    bool in_place;     /* C and D need no widening, and D overlaps C wholly or not at all */
    bool use_avx2;
    uint16_t input_runs[EMU_MATRIX_MAX_RUNS];  /* by block, then k */
    uint16_t output_runs[EMU_MATRIX_MAX_RUNS]; /* by block, then row */
} emu_matrix_plan;

emu_handler *emu_matrix_handler(void);

/* The two hot loops of f32 sums in tiles of 16 or more, by hand. They give the bits that the plain ones do.
 */
void emu_matrix_widen_f16_avx2(const emu_vgpr *vgprs, unsigned registers, unsigned lanes, float *values);
void emu_matrix_multiply_avx2(const emu_matrix_plan *plan, const float *a, const float *b, const float *c,
                              float *d);

#endif
