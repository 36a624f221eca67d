/* Stream compaction with one atomic add for each wave. The order of the output is the scheduler's choice. */
#include "trial.h"

enum { COUNT = 10000000, BLOCKS = 19532, THREADS = 512, DISTINCT_VALUES = 5 };

static const int32_t *make_values(uint32_t histogram[DISTINCT_VALUES]) {
    int32_t *values = WC_NEW(int32_t, COUNT);
    wc_random_bytes(values, COUNT * sizeof *values);
    for (uint32_t i = 0; i < COUNT; i++) {
        values[i] = (int32_t)((uint32_t)values[i] % DISTINCT_VALUES);
        histogram[values[i]]++;
    }
    return values;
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
static void check_sources(const int32_t *values, const int32_t *kept, const uint32_t *sources,
                          uint32_t count) {
    bool *seen = WC_NEW(bool, COUNT);
    for (uint32_t slot = 0; slot < count; slot++) {
        const uint32_t source = sources[slot];
        if (source >= COUNT || seen[source] || values[source] <= 0 || kept[slot] != values[source]) {
            CAPTURE(slot, source);
            REQUIRE_LT(source, COUNT);
            REQUIRE_FALSE(seen[source]);
            REQUIRE_GT(values[source], 0);
            REQUIRE_EQ(kept[slot], values[source]);
        }
        seen[source] = true;
    }
}

TEST_CASE("cg.filter", CG_TAGS) {
    uint32_t expected_histogram[DISTINCT_VALUES] = {0};
    const int32_t *values = make_values(expected_histogram);
    const uint32_t zero = 0, positives = COUNT - expected_histogram[0];
    expected_histogram[0] = 0;

    wc_buffer *counter = WC_IN_OUT("counter", &zero, 1);
    wc_buffer *kept_buffer = WC_OUTPUT("kept", int32_t, COUNT);
    wc_buffer *sources_buffer = WC_OUTPUT("sources", uint32_t, COUNT);
    WC_LAUNCH(wc_kernel_open("cg_algorithms", "filter"), wc_grid_1d(BLOCKS, THREADS),
              WC_INPUT("values", values, COUNT), (uint32_t)COUNT, counter, kept_buffer, sources_buffer);
    REQUIRE_BUFFER(counter, &positives);

    const int32_t *kept = wc_buffer_read(kept_buffer);
    const uint32_t *sources = wc_buffer_read(sources_buffer);
    uint32_t histogram[DISTINCT_VALUES] = {0};
    for (uint32_t slot = 0; slot < positives; slot++)
        histogram[kept[slot] > 0 && kept[slot] < DISTINCT_VALUES ? kept[slot] : 0]++;
    CHECK_ARRAY(histogram, expected_histogram, DISTINCT_VALUES);
    CHECK_EQ(count_written((const uint32_t *)kept, positives, COUNT), 0);
    CHECK_EQ(count_written(sources, positives, COUNT), 0);
    check_sources(values, kept, sources, positives);
}
