/* A trial launches one operation on one kind of group, and compares every thread's result with a host model.
 */
#ifndef COOPERATIVE_GROUPS_TRIAL_H
#define COOPERATIVE_GROUPS_TRIAL_H

#include <wavecheck/wavecheck.h>

#include "cooperative_groups/request.h"

#define CG_TAGS "[gpu][cooperative_groups]"
#define CG_WAVE64 "DefaultWavefrontSize==64"

typedef enum cg_grouping {
    CG_BLOCK,
    CG_STATIC_TILE,
    CG_RUNTIME_TILE,
    CG_WAVE, /* the plain functions, with the tile size as their width */
    CG_COALESCED,
    CG_COALESCED_TILE,
    CG_GRID,
} cg_grouping;

/* What a shuffle moves, or a reduction combines. Other operations have a type of their own. */
typedef enum cg_type { CG_UINT64, CG_DOUBLE, CG_INT32, CG_FLOAT, CG_UINT32 } cg_type;

/* Arrays have an element for each thread of the grid, in order. */
typedef struct cg_trial {
    cg_grouping grouping;
    uint32_t tile_size, subtile_size;
    wc_grid grid; /* with no dimension left at 0 */
    cg_type type;
    cg_combiner combiner;
    bool reach_outside;       /* shuffles name ranks, and cross masks, beyond the group */
    const uint32_t *active;   /* null: most groups take part, each as a whole */
    const uint64_t *values;   /* null: random ones that suit the operation */
    const uint32_t *operands; /* the same */
} cg_trial;

/* Skips the case if HIP lacks the operation, and leaves it after a mismatch. Returns the results. */
const uint64_t *cg_run(const cg_trial *given, cg_operation operation);

enum { CG_MOST_OPERATIONS = 6 };

/* cg_run for each operation before the first CG_NO_OPERATION. Reductions and scans run with every
 * combiner and type. */
void cg_run_all(const cg_trial *trial, const cg_operation listed[CG_MOST_OPERATIONS]);

const char *cg_operation_name(cg_operation operation);
/* The request for a launch of `grid`, with no operation yet. */
cg_request cg_request_for(const wc_grid *grid);

uint32_t cg_wave_size(void);
uint32_t cg_thread_count(const wc_grid *grid);
/* For a kernel that does not write every element: an array in the state that an output starts in. */
uint32_t *cg_unwritten(size_t count);
/* A power of two that covers `count`. In an array of that length, an index with a wrong bit shows as a wrong
 * element, and not as a stray access. */
uint32_t cg_room_for(uint32_t count);
/* A rank for a shuffle that wraps. Only a large one shows an error in the division by the group's size. */
uint32_t cg_wrapping_rank(uint32_t size);
/* For a shuffle up or down in a group of `size`. */
uint32_t cg_any_distance(uint32_t size);
/* Every `stride`th thread of `threads`. */
uint32_t *cg_strided(uint32_t threads, uint32_t stride);

#endif
