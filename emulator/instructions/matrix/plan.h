/* MFMA and WMMA. A and B are first widened to the type of the sums, element by element, each lane keeping its
 * place. Since a row of A, or a column of B or D, is the low bits of the lane, the values for one k, or one
 * row of D, then lie side by side, and a table of where each such run starts is all that is left of the
 * layout. */
#ifndef EMULATOR_INSTRUCTIONS_MATRIX_PLAN_H
#define EMULATOR_INSTRUCTIONS_MATRIX_PLAN_H

#include "arch/matrix.h"
#include "instructions/scalar_operand.h"
#include "machine/wave.h"

enum { EMU_MATRIX_MAX_ELEMENTS = 128 };

/* Element E of lane L is at E * EMU_MAX_LANES + L. */
typedef union emu_matrix_values {
    float f32[EMU_MATRIX_MAX_ELEMENTS * EMU_MAX_LANES];
    double f64[EMU_MATRIX_MAX_ELEMENTS * EMU_MAX_LANES / 2];
    uint32_t u32[EMU_MATRIX_MAX_ELEMENTS * EMU_MAX_LANES];
} __attribute__((aligned(64))) emu_matrix_values;

typedef struct emu_matrix_operand {
    wc_matrix_operand layout;
    unsigned vgpr;
    unsigned first_bit;    /* where a modifier picks the high halves, a byte of scales or a set of indices */
    const uint32_t *codes; /* for 8 bits or fewer: what each code widens to */
    const uint16_t *runs;  /* by block of D, then `along` */
    bool is_absolute;
    uint8_t negated; /* bit 0 for the even elements, and bit 1 for the odd */
} emu_matrix_operand;

typedef struct emu_matrix_scale {
    emu_matrix_operand operand;
    unsigned first_lane;
    bool is_uniform; /* one byte of `scalar`, at the operand's `first_bit`, scales everything */
    emu_scalar scalar;
} emu_matrix_scale;

typedef struct emu_matrix_plan {
    unsigned size, blocks;
    emu_matrix_operand a, b, c, d;
    uint32_t kept_bits;         /* of an f32 input */
    bool follows_denormal_mode; /* for A and B, in an f32 MFMA alone; all else keeps denormals */
    bool c_is_constant;
    uint64_t constant; /* widened */
    bool in_place;     /* the products go straight to C, and D overlaps C wholly or not at all */
    const struct emu_matrix_loops *loops; /* or null */
    bool is_sparse, is_scaled, clamps;
    bool changes_factors;        /* by sign or by lane */
    const uint8_t *lane_pattern; /* for each 16 lanes of B, the 16 that stand in for them; or null */
    emu_matrix_operand index;
    emu_matrix_scale a_scale, b_scale;
} emu_matrix_plan;

/* Settles the types of the operands, their signs, and which parts of their registers count. */
bool emu_matrix_take_modifiers(emu_lowering *lowering, const wc_matrix_instruction *matrix,
                               emu_matrix_plan *plan);
/* cbsz and abid: which block of A stands in for each. It rearranges a table of A's runs. */
bool emu_matrix_take_broadcast(emu_lowering *lowering, const wc_matrix_instruction *matrix, uint16_t *runs);

emu_handler *emu_matrix_handler(void);

/* Whether all that it takes is to widen A and B, which the second does, and to call `loops->multiply`. */
bool emu_matrix_is_plain(const emu_matrix_plan *plan);
void emu_matrix_widen(const emu_wave *wave, const emu_matrix_plan *plan, const emu_matrix_operand *factor,
                      float *values);

/* The `depth` elements from `first` on, along a row of A. */
typedef struct emu_matrix_slice {
    unsigned first, depth;
} emu_matrix_slice;

/* The two hot loops of dense f32 sums in tiles of 16 or more, by hand. They give the bits that the plain ones
 * do. */
typedef struct emu_matrix_loops {
    void (*widen_f16)(const emu_vgpr *vgprs, unsigned registers, unsigned lanes, float *values);
    void (*multiply)(const emu_matrix_plan *plan, emu_matrix_slice slice, const float *a, const float *b,
                     const float *c, float *d);
} emu_matrix_loops;

extern const emu_matrix_loops emu_matrix_loops_avx2, emu_matrix_loops_avx512;

#endif
