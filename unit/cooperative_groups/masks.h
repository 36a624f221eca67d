/* Sets of active lanes, one mask for each wave. */
#ifndef COOPERATIVE_GROUPS_MASKS_H
#define COOPERATIVE_GROUPS_MASKS_H

#include "trial.h"

typedef enum cg_mask_family {
    CG_HALVES,       /* the whole wave, none of it, each half, and all but one lane */
    CG_SINGLE_LANES, /* each lane alone */
    CG_LOW_LANES,    /* random lanes below lane 31, whose bit is the sign of an int */
    CG_HIGH_LANES,   /* random lanes of the upper half */
    CG_RANDOM_LANES, /* from sparse to dense */
    CG_MASK_FAMILIES
} cg_mask_family;

enum { CG_MOST_MASKS = 64 };

typedef struct cg_masks {
    uint64_t lanes[CG_MOST_MASKS];
    uint32_t count; /* even */
} cg_masks;

extern const char *const cg_mask_family_names[CG_MASK_FAMILIES];

cg_masks cg_make_masks(cg_mask_family family);
/* The lowest `count` lanes of `mask`. */
uint64_t cg_first_lanes(uint64_t mask, uint32_t count);
/* Sets the trial's grid, in blocks of two waves, and its active threads. */
void cg_apply_masks(cg_trial *trial, const cg_masks *masks);
/* cg_run_all under each family in turn. */
void cg_run_under_every_mask(cg_trial trial, const cg_operation operations[CG_MOST_OPERATIONS]);

#endif
