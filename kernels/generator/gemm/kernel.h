/* A GEMM kernel while it is being written. */
#ifndef GENERATOR_GEMM_KERNEL_H
#define GENERATOR_GEMM_KERNEL_H

#include <wavecheck/gemm_generator.h>

#include "transfer.h"

/* A gives D its rows and B its columns, and the two are handled alike. */
enum { GEMM_A, GEMM_B, GEMM_SIDES };
enum { GEMM_MAX_IN_FLIGHT = 8 };

/* What follows from the problem, for A or for B. */
typedef struct gemm_side {
    wc_matrix_operand layout;
    unsigned element_bytes;
    unsigned macro, waves, jam; /* of M for A, and of N for B */
    bool k_is_row;              /* K is contiguous */
    bool via_lds;
    gemm_spread staging;
} gemm_side;

typedef struct gemm_plan {
    const wc_gemm_problem *problem;
    wc_matrix_instruction instruction;
    gemm_side sides[GEMM_SIDES];
    unsigned threads, substeps;
    unsigned lds_buffers;
    unsigned early_substeps; /* those whose LDS reads come in the step before */
    unsigned result_bytes;   /* of one element of C or D */
    bool in_agprs;           /* where the accumulators are */
} gemm_plan;

/* Completes the problem, or refuses it. */
bool gemm_make_plan(const wc_arch *arch, wc_gemm_problem *problem, gemm_plan *plan, wc_error *error);

typedef struct gemm_kernel {
    wc_emitter *e;
    const gemm_plan *plan;
    gemm_matrix inputs[GEMM_SIDES], c, d;
    wc_reg k, alpha, beta;
    wc_reg thread, wave, lane;
    wc_reg group_origin[GEMM_SIDES]; /* SGPRs: the macro tile's first row and first column in D */
    wc_reg wave_origin[GEMM_SIDES];  /* VGPRs: this wave's, within the macro tile */
    wc_reg accumulators;
} gemm_kernel;

/* Those of the wave's tile in row `i` and column `j` of its jam. */
wc_reg gemm_accumulators(const gemm_kernel *kernel, unsigned i, unsigned j);
/* Puts the low halves of two registers into one. */
void gemm_pack_halves(wc_emitter *e, wc_number_type type, wc_reg packed, wc_reg low, wc_reg high);

/* Adds op(A) op(B) to the accumulators. */
void gemm_emit_product(const gemm_kernel *kernel);
void gemm_emit_epilogue(const gemm_kernel *kernel);

#endif
