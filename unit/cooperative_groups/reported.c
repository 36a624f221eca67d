/* Faults that were reported against HIP, each at the smallest input that shows it. The right values are
 * written out, so these cases also hold the host model to them. */
#include "masks.h"

static cg_trial tiles_of_lanes(uint64_t lanes, uint32_t tile_size) {
    cg_trial trial = {.grouping = CG_COALESCED_TILE, .tile_size = tile_size};
    cg_apply_masks(&trial, &(cg_masks){.lanes = {lanes}, .count = 2});
    return trial;
}

/* ROCm/clr 523e5a007: a 32-bit shift on a 64-bit lane mask. */
TEST_CASE("cg.reported.tiles_above_lane_31", CG_TAGS) {
    REQUIRE_ARCH_CAP_EQ(DefaultWavefrontSize, 64);
    const cg_trial trial = tiles_of_lanes(UINT64_C(0xf) << 32, 2);
    const uint64_t sizes[] = {2, 2, 2, 2}, ranks[] = {0, 1, 0, 1};
    CHECK_ARRAY(cg_run(&trial, CG_SIZE) + 32, sizes, 4);
    CHECK_ARRAY(cg_run(&trial, CG_RANK) + 32, ranks, 4);
}

/* ROCm/clr 152f34312: a tile larger than its parent comes out empty. */
TEST_CASE("cg.reported.tile_larger_than_parent", CG_TAGS) {
    const cg_trial trial = tiles_of_lanes(0x7, 4);
    const uint64_t sizes[] = {3, 3, 3};
    CHECK_ARRAY(cg_run(&trial, CG_SIZE), sizes, 3);
}

/* ROCm/clr e5e7687fd: the last run-time tile claims the full size. */
TEST_CASE("cg.reported.short_last_tile", CG_TAGS) {
    const cg_trial trial = {.grouping = CG_RUNTIME_TILE, .tile_size = 4, .grid = wc_grid_1d(1, 6)};
    const uint64_t sizes[] = {4, 4, 4, 4, 2, 2};
    CHECK_ARRAY(cg_run(&trial, CG_SIZE), sizes, 6);
}

/* ROCm/clr 91291e48d: the wave size comes from a list of chips. */
TEST_CASE("cg.reported.wave_size", CG_TAGS) {
    enum { THREADS = 128 };
    uint32_t expected[THREADS];
    for (size_t thread = 0; thread < THREADS; thread++)
        expected[thread] = cg_wave_size();
    wc_buffer *by_language = WC_OUTPUT("warpSize", uint32_t, THREADS);
    wc_buffer *by_group_header = WC_OUTPUT("the group header's wave size", uint32_t, THREADS);
    wc_buffer *by_count = WC_OUTPUT("the size of a whole wave's group", uint32_t, THREADS);
    WC_LAUNCH(wc_kernel_open("cg_algorithms", "wave_sizes"), wc_grid_1d(1, THREADS), by_language,
              by_group_header, by_count);
    CHECK_BUFFER(by_language, expected);
    CHECK_BUFFER(by_group_header, expected);
    CHECK_BUFFER(by_count, expected);
}

/* ROCm/clr issue 146: shuffling a value that only the leader set loses the leader's branch. */
static const struct {
    const char *name, *needs, *kernel;
} leader_rows[] = {{"tile", NULL, "leader_broadcast_tile"}, {"plain", NULL, "leader_broadcast_plain"}};

TEST_CASE_TABLE("cg.reported.leader_broadcast", CG_TAGS, leader_rows) {
    enum { TILES = 8, TILE_SIZE = 16, THREADS = TILES * TILE_SIZE };
    uint32_t before[TILES], after[TILES], tile_of[THREADS], expected_firsts[THREADS];
    wc_random_bytes(before, sizeof before);
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        tile_of[thread] = thread / TILE_SIZE;
        expected_firsts[thread] = before[thread / TILE_SIZE];
        after[thread / TILE_SIZE] = before[thread / TILE_SIZE] + 1;
    }
    wc_buffer *counters = WC_IN_OUT("counters", before, TILES);
    wc_buffer *firsts = WC_OUTPUT("counts before the add", uint32_t, THREADS);
    WC_LAUNCH(wc_kernel_open("cg_algorithms", row->kernel), wc_grid_1d(1, THREADS),
              WC_INPUT("tile_of", tile_of, THREADS), counters, firsts);
    const uint32_t *counts = wc_buffer_read(counters);
    CHECK_ARRAY(counts, after, TILES);
    CHECK_BUFFER(firsts, expected_firsts);
}

/* ROCm/clr 43126bc19: a coalesced group's meta-group fields are never set. */
TEST_CASE("cg.reported.meta_group_of_coalesced", CG_TAGS) {
    const cg_trial trial = {.grouping = CG_COALESCED, .grid = wc_grid_1d(1, 32), .active = cg_strided(32, 3)};
    CHECK_EQ(cg_run(&trial, CG_META_RANK)[30], 0);
    CHECK_EQ(cg_run(&trial, CG_META_SIZE)[30], 1);
}

/* ROCm/rocm-systems pull request 7588: the x index is taken for the rank in the block. */
TEST_CASE("cg.reported.tiles_of_a_2d_block", CG_TAGS) {
    uint64_t flat_ranks[32];
    for (size_t thread = 0; thread < 32; thread++)
        flat_ranks[thread] = thread;
    const cg_trial trial = {.grouping = GENERATE(CG_STATIC_TILE, CG_RUNTIME_TILE),
                            .tile_size = 16,
                            .grid = {.blocks = {1, 1, 1}, .threads = {16, 2, 1}},
                            .values = flat_ranks};
    const uint64_t *sums = cg_run(&trial, CG_SUM);
    CHECK_EQ(sums[0], 120);
    CHECK_EQ(sums[16], 376);
}
