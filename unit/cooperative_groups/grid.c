/* The grid as a group, in cooperative launches. Every grid here fits the smallest card. */
#include <string.h>

#include "probed.h"
#include "trial.h"

typedef struct shape_row {
    const char *name, *needs;
    wc_dimensions blocks, threads;
} shape_row;

static const shape_row shapes[] = {
    {"one_block", NULL, {1, 1, 1}, {8, 6, 4}},
    {"1d", NULL, {7, 1, 1}, {73, 1, 1}},
    {"3d", NULL, {3, 2, 2}, {7, 3, 4}},
};

static wc_grid grid_of(const shape_row *row) {
    return (wc_grid){.blocks = row->blocks, .threads = row->threads};
}

TEST_CASE_TABLE("cg.grid.size_and_rank", CG_TAGS, shapes) {
    const cg_operation operations[CG_MOST_OPERATIONS] = {CG_SIZE, CG_RANK};
    cg_run_all(&(cg_trial){.grouping = CG_GRID, .grid = grid_of(row)}, operations);
}

TEST_CASE("cg.grid.generic", CG_TAGS) {
    const cg_operation operations[CG_MOST_OPERATIONS] = {CG_GENERIC_SIZE, CG_GENERIC_RANK};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        cg_run_all(&(cg_trial){.grouping = CG_GRID, .grid = grid_of(&shapes[i])}, operations);
}

TEST_CASE("cg.grid.is_valid", CG_TAGS) {
    enum { THREADS = 64 };
    wc_kernel *kernel = wc_kernel_open("cg_grid", "validity");
    for (uint32_t cooperative = 0; cooperative < 2; cooperative++) {
        CAPTURE(cooperative);
        uint32_t expected[THREADS];
        for (size_t thread = 0; thread < THREADS; thread++)
            expected[thread] = cooperative;
        wc_buffer *valid = WC_OUTPUT("is_valid", uint32_t, THREADS);
        WC_LAUNCH(cooperative ? wc_kernel_cooperative(kernel) : kernel, wc_grid_1d(1, THREADS), valid);
        CHECK_BUFFER(valid, expected);
    }
}

/* The last two buffers are for a kernel with a barrier of its own. */
static void check_relay(const char *kernel, wc_grid grid, uint32_t rounds, wc_buffer *arrivals,
                        wc_buffer *tickets) {
    const uint32_t blocks = grid.blocks.x * grid.blocks.y * grid.blocks.z, threads = cg_thread_count(&grid);
    const uint32_t room = cg_room_for(threads);
    const cg_relay relay = {blocks, threads, threads / 2 + 1, rounds};
    uint32_t *expected = WC_NEW(uint32_t, room), *last_posts = cg_unwritten(room);
    wc_random_bytes(expected, room * sizeof *expected);
    wc_buffer *values = WC_IN_OUT("values", expected, room);
    for (uint32_t round = 0; round < rounds; round++) {
        memcpy(last_posts, expected, threads * sizeof *expected);
        for (uint32_t thread = 0; thread < threads; thread++)
            expected[thread] = 2 * last_posts[thread] + (last_posts[thread] >> 31) +
                               last_posts[(thread + relay.distance) % threads];
    }

    const cg_request shape = cg_request_for(&grid);
    wc_buffer *posts = WC_OUTPUT("posts", uint32_t, room);
    WC_LAUNCH(wc_kernel_cooperative(wc_kernel_open("cg_grid", kernel)), grid, shape, relay, values, posts,
              arrivals, tickets);
    CHECK_BUFFER(values, expected);
    CHECK_BUFFER(posts, last_posts);
}

static uint32_t choose_rounds(void) {
    return (wc_device_is_emulated() ? 3 : 256) * (wc_nightly() ? 16 : 1);
}

TEST_CASE_TABLE("cg.grid.sync", CG_TAGS, shapes) {
    require_probed(CG_HAS_GRID_SYNC, "the installed device library has no grid sync for this target");
    check_relay("relay_by_sync", grid_of(row), choose_rounds(), NULL, NULL);
}

/* A block's ticket is the number of arrivals before its own. No block comes to a barrier before all have come
 * to the last, so the tickets of each barrier are the next few numbers, in any order. */
static void check_tickets(const uint32_t *tickets, uint32_t count, uint32_t blocks) {
    bool *taken = WC_NEW(bool, count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t barrier = i / blocks, block = i % blocks, ticket = tickets[i];
        CAPTURE(barrier, block, ticket);
        REQUIRE_EQ(ticket / blocks, barrier);
        REQUIRE_FALSE(taken[ticket]);
        taken[ticket] = true;
    }
}

TEST_CASE("cg.grid.all_blocks_are_resident", CG_TAGS) {
    enum { BLOCKS = 4, BARRIERS_IN_A_ROUND = 2 };
    const uint32_t none = 0, rounds = choose_rounds(), count = BLOCKS * BARRIERS_IN_A_ROUND * rounds;
    static const wc_dimensions block_shapes[] = {{96, 1, 1}, {7, 3, 5}};
    for (size_t shape = 0; shape < sizeof block_shapes / sizeof *block_shapes; shape++) {
        CAPTURE(shape);
        wc_buffer *arrivals = WC_IN_OUT("arrivals", &none, 1);
        wc_buffer *tickets = WC_OUTPUT("tickets", uint32_t, cg_room_for(count));
        check_relay("relay_by_counter", (wc_grid){.blocks = {BLOCKS, 1, 1}, .threads = block_shapes[shape]},
                    rounds, arrivals, tickets);
        CHECK_BUFFER(arrivals, &count);
        check_tickets(wc_buffer_read(tickets), count, BLOCKS);
    }
}
