/* Blocks of one wave, in which every first, second or third thread joins a coalesced group. */
#include "model.h"

enum { LARGEST_STRIDE = 3, SHUFFLED_BLOCKS = 100, PARTITIONED_BLOCKS = 16 };

#define WRAPS "WrapsCoalescedRanks"

typedef struct block_row {
    const char *name, *needs;
    uint32_t threads;
} block_row;

static const block_row block_rows[] = {{"w32", NULL, 32}, {"w64", CG_WAVE64, 64}};
static const block_row wrapping_rows[] = {{"w32", WRAPS, 32}, {"w64", WRAPS " " CG_WAVE64, 64}};

static cg_trial strided_trial(cg_grouping grouping, uint32_t threads, uint32_t stride) {
    return (cg_trial){.grouping = grouping,
                      .grid = wc_grid_1d(1, threads),
                      .type = CG_INT32,
                      .active = cg_strided(threads, stride)};
}

static uint32_t divide_up(uint32_t dividend, uint32_t divisor) {
    return (dividend + divisor - 1) / divisor;
}

/* In the first half of the blocks the group is whole. In the others it lacks some multiple of `unit` members,
 * which is a power of two, but keeps at least that many. After the first block it starts at any lane that
 * leaves room for it. So a lane has many ranks, and a rank many lanes. */
static cg_trial sliding_trial(cg_grouping grouping, wc_grid grid, uint32_t stride, uint32_t unit) {
    const uint32_t threads = grid.threads.x, whole = divide_up(threads, stride);
    uint32_t *active = WC_NEW(uint32_t, cg_thread_count(&grid));
    for (uint32_t block = 0; block < grid.blocks.x; block++) {
        uint32_t size = whole;
        if (block >= grid.blocks.x / 2 && whole > unit)
            size -= (uint32_t)wc_random_int(0, whole - unit) & -unit;
        const uint32_t start = block ? (uint32_t)wc_random_int(0, threads - 1 - (size - 1) * stride) : 0;
        for (uint32_t rank = 0; rank < size; rank++)
            active[block * threads + start + rank * stride] = 1;
    }
    return (cg_trial){.grouping = grouping, .grid = grid, .type = CG_INT32, .active = active};
}

static void check_shuffles(uint32_t threads, bool one_source) {
    const uint32_t count = SHUFFLED_BLOCKS * threads;
    uint32_t *sources = WC_NEW(uint32_t, count);
    for (uint32_t stride = 1; stride <= LARGEST_STRIDE; stride++) {
        CAPTURE(stride);
        for (uint32_t thread = 0; thread < count; thread++)
            sources[thread] =
                one_source && thread % threads ? sources[thread - 1] : cg_wrapping_rank(threads);
        cg_trial trial = sliding_trial(CG_COALESCED, wc_grid_1d(SHUFFLED_BLOCKS, threads), stride, 1);
        trial.operands = sources;
        cg_run(&trial, CG_SHFL);
    }
}

TEST_CASE_TABLE("cg.shfl_broadcast", CG_TAGS, wrapping_rows) {
    check_shuffles(row->threads, true);
}

TEST_CASE_TABLE("cg.shfl_any", CG_TAGS, wrapping_rows) {
    check_shuffles(row->threads, false);
}

/* A word for each thread, in global memory or, when the buffer is null, in LDS. */
typedef struct workspace {
    wc_grid grid;
    wc_buffer *buffer;
} workspace;

static const char *const workspace_places[] = {"LDS", "global memory"};

static workspace make_workspace(wc_grid grid, bool global) {
    workspace made = {.grid = grid};
    if (global)
        made.buffer = WC_OUTPUT("workspace", uint32_t, cg_thread_count(&grid));
    else
        made.grid.shared_bytes = grid.threads.x * sizeof(uint32_t);
    return made;
}

/* A thread that stays out has no weight. */
static const uint32_t *draw_weights(const cg_trial *trial) {
    const uint32_t count = cg_thread_count(&trial->grid);
    uint32_t *weights = WC_NEW(uint32_t, count);
    for (uint32_t thread = 0; thread < count; thread++)
        if (trial->active[thread])
            weights[thread] = (uint32_t)wc_random_int(1, UINT32_MAX);
    return weights;
}

/* Each member's weight, plus its rank in the group that was not yet tiled. */
static const uint64_t *with_ranks(cg_trial trial, const uint32_t *weights) {
    trial.tile_size = 0;
    const uint32_t count = cg_thread_count(&trial.grid);
    const cg_member *members = cg_form_groups(&trial);
    uint64_t *values = WC_NEW(uint64_t, count);
    for (uint32_t thread = 0; thread < count; thread++)
        values[thread] = weights[thread] + members[thread].rank;
    return values;
}

static const uint32_t *modelled(const cg_trial *trial, cg_operation operation) {
    const uint32_t count = cg_thread_count(&trial->grid);
    const cg_member *members = cg_form_groups(trial);
    uint32_t *expected = cg_unwritten(count);
    for (uint32_t thread = 0; thread < count; thread++)
        if (trial->active[thread])
            expected[thread] = (uint32_t)cg_expected(trial, operation, &members[thread]);
    return expected;
}

TEST_CASE_TABLE("cg.group_sum", CG_TAGS, block_rows) {
    for (uint32_t stride = 1; stride <= LARGEST_STRIDE; stride++) {
        cg_trial trial = strided_trial(CG_COALESCED, row->threads, stride);
        const uint32_t *weights = draw_weights(&trial);
        trial.values = with_ranks(trial, weights);
        const uint32_t *expected = modelled(&trial, CG_SUM);

        wc_buffer *given = WC_INPUT("weights", weights, row->threads);
        for (int global = 0; global < 2; global++) {
            INFO("stride %u, workspace in %s", stride, workspace_places[global]);
            const workspace space = make_workspace(trial.grid, global);
            wc_buffer *sums = WC_OUTPUT("sums", uint32_t, row->threads);
            WC_LAUNCH(wc_kernel_open("cg_algorithms", "group_sum"), space.grid, given, space.buffer, sums);
            CHECK_BUFFER(sums, expected);
        }
    }
}

typedef struct partition_row {
    uint32_t threads, stride, tile_size;
} partition_row;

static void check_partition(const void *data) {
    /* In the order of the kernel's parameters. */
    static const cg_operation operations[] = {CG_SIZE, CG_RANK, CG_SUM, CG_SHFL_UP, CG_SHFL_DOWN};
    enum { OPERATIONS = sizeof operations / sizeof *operations };
    const partition_row *row = data;
    const uint32_t count = PARTITIONED_BLOCKS * row->threads;
    for (int global = 0; global < 2; global++) {
        INFO("workspace in %s", workspace_places[global]);
        cg_trial trial = sliding_trial(CG_COALESCED_TILE, wc_grid_1d(PARTITIONED_BLOCKS, row->threads),
                                       row->stride, row->tile_size);
        const uint32_t *weights = draw_weights(&trial);
        /* Most distances stay within the tile, and the first block's reach the next member. */
        uint32_t *distances = WC_NEW(uint32_t, count);
        for (uint32_t thread = 0; thread < count; thread++)
            distances[thread] = thread < row->threads ? 1 : cg_any_distance(row->tile_size / 2);
        trial.tile_size = row->tile_size;
        trial.values = with_ranks(trial, weights);
        trial.operands = distances;

        const workspace space = make_workspace(trial.grid, global);
        wc_buffer *results[OPERATIONS];
        for (size_t i = 0; i < OPERATIONS; i++)
            results[i] = WC_OUTPUT(cg_operation_name(operations[i]), uint32_t, count);
        WC_LAUNCH(wc_kernel_open("cg_algorithms", "partition"), space.grid, row->threads,
                  (uint32_t)__builtin_ctz(row->tile_size), WC_INPUT("weights", weights, count),
                  WC_INPUT("distances", distances, count), space.buffer, results[0], results[1], results[2],
                  results[3], results[4]);
        for (size_t i = 0; i < OPERATIONS; i++)
            REQUIRE_BUFFER(results[i], modelled(&trial, operations[i]));
    }
}

WC_ADD_CASES {
    for (uint32_t threads = 32; threads <= 64; threads *= 2)
        for (uint32_t stride = 1; stride <= LARGEST_STRIDE; stride++)
            for (uint32_t tile_size = 2; tile_size <= threads; tile_size *= 2)
                wc_add_case((wc_case_definition){
                    .name = wc_sprintf("cg.partition.w%u_s%u_t%u", threads, stride, tile_size),
                    .tags = CG_TAGS,
                    .needs = threads == 64 ? CG_WAVE64 : NULL,
                    .body = check_partition,
                    .row = &(partition_row){threads, stride, tile_size},
                    .row_size = sizeof(partition_row),
                });
}

TEST_CASE_TABLE("cg.partition.meta_group", CG_TAGS, block_rows) {
    for (uint32_t stride = 1; stride <= LARGEST_STRIDE; stride++) {
        CAPTURE(stride);
        cg_trial trial = strided_trial(CG_COALESCED_TILE, row->threads, stride);
        for (trial.tile_size = 2; trial.tile_size <= row->threads; trial.tile_size *= 2) {
            cg_run(&trial, CG_META_SIZE);
            cg_run(&trial, CG_META_RANK);
        }
    }
}

TEST_CASE_TABLE("cg.odd_even", CG_TAGS, block_rows) {
    /* Each side's list has room for every thread, as the sides may have been merged. */
    const uint32_t room = 2 * row->threads;
    uint32_t *expected_sizes = WC_NEW(uint32_t, row->threads),
             *expected_ranks = WC_NEW(uint32_t, row->threads), *expected_members = cg_unwritten(room);
    for (uint32_t thread = 0; thread < row->threads; thread++) {
        expected_sizes[thread] = row->threads / 2;
        expected_ranks[thread] = thread / 2;
        expected_members[thread % 2 * row->threads + thread / 2] = thread;
    }
    wc_buffer *sizes = WC_OUTPUT("sizes", uint32_t, row->threads);
    wc_buffer *ranks = WC_OUTPUT("ranks", uint32_t, row->threads);
    wc_buffer *members = WC_OUTPUT("the even side's members, then the odd side's", uint32_t, room);
    WC_LAUNCH(wc_kernel_open("cg_algorithms", "odd_even"), wc_grid_1d(1, row->threads), row->threads, sizes,
              ranks, members);
    CHECK_BUFFER(sizes, expected_sizes);
    CHECK_BUFFER(ranks, expected_ranks);
    CHECK_BUFFER(members, expected_members);
}
