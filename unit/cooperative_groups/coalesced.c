/* Coalesced groups and their tiles, under arbitrary masks. */
#include "masks.h"

static const struct {
    const char *name, *needs;
    cg_operation operations[CG_MOST_OPERATIONS];
} group_rows[] = {
    {"size_and_rank", NULL, {CG_SIZE, CG_RANK}},
    {"generic_size", NULL, {CG_GENERIC_SIZE}},
    {"generic_rank", NULL, {CG_GENERIC_RANK}},
    {"meta_group", NULL, {CG_META_SIZE, CG_META_RANK}},
    {"votes", NULL, {CG_BALLOT, CG_ANY, CG_ALL}},
    {"match", NULL, {CG_MATCH_ANY, CG_MATCH_ALL, CG_MATCH_ALL_PREDICATE}},
    {"binary_partition", NULL, {CG_BINARY_PARTITION_SIZE, CG_BINARY_PARTITION_RANK}},
    {"reduce", NULL, {CG_REDUCE}},
    {"inclusive_scan", NULL, {CG_INCLUSIVE_SCAN}},
    {"exclusive_scan", NULL, {CG_EXCLUSIVE_SCAN}},
};

TEST_CASE_TABLE("cg.coalesced", CG_TAGS, group_rows) {
    cg_run_under_every_mask((cg_trial){.grouping = CG_COALESCED}, row->operations);
}

static const struct {
    const char *name, *needs;
    cg_operation operations[CG_MOST_OPERATIONS];
    cg_type integer, real;
} shuffle_rows[] = {
    {"shfl.32_bits", NULL, {CG_SHFL}, CG_INT32, CG_FLOAT},
    {"shfl.64_bits", NULL, {CG_SHFL}, CG_UINT64, CG_DOUBLE},
    {"shfl_up.32_bits", NULL, {CG_SHFL_UP}, CG_INT32, CG_FLOAT},
    {"shfl_up.64_bits", NULL, {CG_SHFL_UP}, CG_UINT64, CG_DOUBLE},
    {"shfl_down.32_bits", NULL, {CG_SHFL_DOWN}, CG_INT32, CG_FLOAT},
    {"shfl_down.64_bits", NULL, {CG_SHFL_DOWN}, CG_UINT64, CG_DOUBLE},
};

TEST_CASE_TABLE("cg.coalesced", CG_TAGS, shuffle_rows) {
    cg_trial trial = {.grouping = CG_COALESCED, .type = row->integer};
    cg_run_under_every_mask(trial, row->operations);
    trial.type = row->real;
    cg_run_under_every_mask(trial, row->operations);
    if (row->operations[0] != CG_SHFL || !wc_arch_value(wc_target(), "WrapsCoalescedRanks"))
        return;

    INFO("with ranks beyond the group");
    const cg_masks masks = cg_make_masks(CG_RANDOM_LANES);
    cg_apply_masks(&trial, &masks);
    trial.reach_outside = true;
    cg_run(&trial, CG_SHFL);
    trial.type = row->integer;
    cg_run(&trial, CG_SHFL);
}

/* Tiles that outgrow their parent are a fault of their own in some versions of HIP, so they are kept apart.
 */
typedef enum tile_fit { TILE_FITS, TILE_OUTGROWS_PARENT, TILE_IS_TILED_AGAIN } tile_fit;

/* Drops lanes until each wave's group is as `fit` says. False if no lane is left. */
static bool trim_masks(cg_masks *masks, tile_fit fit, uint32_t tile_size) {
    uint64_t any_lane = 0;
    for (uint32_t i = 0; i < masks->count; i++) {
        uint32_t size = (uint32_t)__builtin_popcountll(masks->lanes[i]);
        if (fit == TILE_OUTGROWS_PARENT)
            size %= tile_size;
        else if (fit == TILE_IS_TILED_AGAIN || size < tile_size)
            size -= size % tile_size;
        masks->lanes[i] = cg_first_lanes(masks->lanes[i], size);
        any_lane |= masks->lanes[i];
    }
    return any_lane != 0;
}

#define TILE_OPERATIONS {CG_SIZE, CG_RANK, CG_SHFL, CG_SHFL_UP, CG_SHFL_DOWN}

static const struct {
    const char *name, *needs;
    cg_mask_family family;
    tile_fit fit;
    cg_operation operations[CG_MOST_OPERATIONS];
} tile_rows[] = {
    {"halves", NULL, CG_HALVES, TILE_FITS, TILE_OPERATIONS},
    {"single_lanes", NULL, CG_SINGLE_LANES, TILE_FITS, TILE_OPERATIONS},
    {"low_lanes", NULL, CG_LOW_LANES, TILE_FITS, TILE_OPERATIONS},
    {"high_lanes", NULL, CG_HIGH_LANES, TILE_FITS, TILE_OPERATIONS},
    {"random_lanes", NULL, CG_RANDOM_LANES, TILE_FITS, TILE_OPERATIONS},
    {"larger_than_parent", NULL, CG_LOW_LANES, TILE_OUTGROWS_PARENT, TILE_OPERATIONS},
    {"nested", NULL, CG_RANDOM_LANES, TILE_IS_TILED_AGAIN, {CG_SIZE, CG_RANK, CG_SHFL}},
    {"meta_group", NULL, CG_RANDOM_LANES, TILE_FITS, {CG_META_SIZE, CG_META_RANK}},
};

TEST_CASE_TABLE("cg.coalesced_tile", CG_TAGS, tile_rows) {
    for (uint32_t tile_size = 1; tile_size <= cg_wave_size(); tile_size *= 2) {
        cg_trial trial = {.grouping = CG_COALESCED_TILE, .tile_size = tile_size};
        if (row->fit == TILE_IS_TILED_AGAIN)
            trial.subtile_size = tile_size >= 8 ? tile_size / 4 : (tile_size + 1) / 2;
        cg_masks masks = cg_make_masks(row->family);
        if (!trim_masks(&masks, row->fit, tile_size))
            continue;
        cg_apply_masks(&trial, &masks);
        cg_run_all(&trial, row->operations);
    }
}
