/* What groups and their operations should give, worked out from lists of threads. */
#ifndef COOPERATIVE_GROUPS_MODEL_H
#define COOPERATIVE_GROUPS_MODEL_H

#include "trial.h"

/* One thread's view of its group. */
typedef struct cg_member {
    const uint32_t *threads; /* by rank; null if the thread is in no group */
    uint32_t size, rank;
    uint32_t meta_size, meta_rank;
} cg_member;

/* One for each thread. Only the coalesced groupings read `trial->active`. */
const cg_member *cg_form_groups(const cg_trial *trial);

/* For an active thread. The trial's arrays must all be there. */
uint64_t cg_expected(const cg_trial *trial, cg_operation operation, const cg_member *member);

#endif
