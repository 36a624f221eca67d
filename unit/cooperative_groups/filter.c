/* Stream compaction with one atomic add for each wave. The order of the output is the scheduler's choice. */
#include "trial.h"

typedef struct filtering {
    uint32_t count, room; /* of the values, and of each array */
    uint32_t blocks, threads;
    uint32_t fifths_kept;
} filtering;

/* Those that are not to be kept are 0 or negative. Those after the last are positive, so that it shows if one
 * is read. */
static const int32_t *make_values(const filtering *run, uint32_t *positives) {
    uint32_t *values = WC_NEW(uint32_t, run->room);
    wc_random_bytes(values, run->room * sizeof *values);
    for (uint32_t i = 0; i < run->room; i++) {
        const uint32_t random = values[i], negative = random | 1U << 31,
                       positive = random >> 1 | !(random >> 1);
        const bool is_kept = random % 5 < run->fifths_kept;
        values[i] = is_kept || i >= run->count ? positive : negative * (random & 1);
        *positives += is_kept && i < run->count;
    }
    return (const int32_t *)values;
}

static uint32_t count_written(const uint32_t *elements, uint32_t first, uint32_t end) {
    const uint32_t sentinel = *cg_unwritten(1);
    uint32_t written = 0;
    for (uint32_t i = first; i < end; i++)
        written += elements[i] != sentinel;
    return written;
}

/* Each slot names a positive input that no other slot names, and holds its value. As there are as many slots
 * as positive inputs, each of those is then there exactly once. */
static void check_sources(const int32_t *values, uint32_t count, const int32_t *kept, const uint32_t *sources,
                          uint32_t slots) {
    bool *seen = WC_NEW(bool, count);
    for (uint32_t slot = 0; slot < slots; slot++) {
        const uint32_t source = sources[slot];
        if (source >= count || seen[source] || values[source] <= 0 || kept[slot] != values[source]) {
            CAPTURE(slot, source);
            REQUIRE_LT(source, count);
            REQUIRE_FALSE(seen[source]);
            REQUIRE_GT(values[source], 0);
            REQUIRE_EQ(kept[slot], values[source]);
        }
        seen[source] = true;
    }
}

static void check_filter(const filtering *run) {
    INFO("%u values, %u blocks of %u", run->count, run->blocks, run->threads);
    const uint32_t zero = 0;
    uint32_t positives = 0;
    const int32_t *values = make_values(run, &positives);

    wc_buffer *counter = WC_IN_OUT("counter", &zero, 1);
    wc_buffer *kept_buffer = WC_OUTPUT("kept", int32_t, run->room);
    wc_buffer *sources_buffer = WC_OUTPUT("sources", uint32_t, run->room);
    WC_LAUNCH(wc_kernel_open("cg_algorithms", "filter"), wc_grid_1d(run->blocks, run->threads),
              WC_INPUT("values", values, run->room), run->count, counter, kept_buffer, sources_buffer);
    REQUIRE_BUFFER(counter, &positives);

    const int32_t *kept = wc_buffer_read(kept_buffer);
    const uint32_t *sources = wc_buffer_read(sources_buffer);
    CHECK_EQ(count_written((const uint32_t *)kept, positives, run->room), 0);
    CHECK_EQ(count_written(sources, positives, run->room), 0);
    check_sources(values, run->count, kept, sources, positives);
}

TEST_CASE("cg.filter", CG_TAGS) {
    /* In the small runs each thread goes round its loop several times, with groups from sparse to whole. */
    static const filtering runs[] = {
        {2777, 1 << 14, 3, 192, 1},
        {2777, 1 << 14, 3, 192, 3},
        {2777, 1 << 14, 3, 192, 5},
        {10000000, 10000000, 19532, 512, 4},
    };
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++)
        check_filter(&runs[i]);
}
