/* The reference for matrix instructions. Shapes and types are read from their names, and the layouts are the
 * formulas of AMD's Matrix Instruction Calculator and of its emulator rocjitsu, not the rows' strings. */
#ifndef TESTS_ROWS_PRODUCT_H
#define TESTS_ROWS_PRODUCT_H

#include "numbers.h"
#include "trial.h"

/* A row's or column's `count` elements are dealt to `shares` groups of lanes, `run` at a time. */
typedef struct dealing {
    unsigned count, shares, run;
} dealing;

typedef struct scaling {
    enum { E8M0, E5M3, E4M3 } of;
    unsigned byte;       /* of an MFMA's register */
    unsigned first_lane; /* of a WMMA's */
    int exponent;        /* the scales lie around this power of two */
    enum { IN_VGPRS, IN_SGPRS, CONSTANT_ZERO } place;
} scaling;

typedef struct factor {
    type of;
    dealing dealt;
    bool negates[2]; /* the even elements of a lane, and the odd */
    scaling scale;
} factor;

typedef struct product {
    const char *row;
    unsigned lanes, size, k, blocks;
    factor a, b;
    type c, d;
    unsigned d_run;  /* how many successive rows of D a lane holds */
    unsigned d_file; /* 0 or FIRST_AGPR */
    bool is_mfma, is_replicated;
    bool has_crossed_quarters; /* the second and third groups of lanes trade places */
    bool is_tall;              /* its two blocks follow one another in the registers, and share B */
    bool negates_c, takes_absolute_c, clamps;
    bool overflows;            /* C is the largest f16, and FP16_OVFL is set */
    unsigned cbsz, abid, blgp; /* in their meaning of moving A and B */
    unsigned scale_k;          /* how many k share a scale; 0 if there are none */
    bool is_sparse;
    dealing index;
    unsigned index_set;
} product;

/* Walks the matrix rows that the list's target has, from a `*cursor` of 0. Integer factors are signed, and
 * those with a choice of format are fp8. */
bool next_product(const trial_list *list, size_t *cursor, product *p);
/* For an instruction with a choice of formats. */
void set_format(factor *input, type of);
void add_product(trial_list *list, product p, const char *modifiers);

#endif
