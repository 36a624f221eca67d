/* The wait counters, on the device. Each case also checks that its kernel holds the wait that it is about, so
 * that a more cautious emitter could not make it pass by waiting for everything. */
#include <string.h>

#include "generated.h"
#include "generator/conformance/counters.h"
#include "values.h"

enum { THREADS = WC_COUNTER_WORKGROUPS * WC_COUNTER_WORKGROUP };

typedef struct counter_case {
    const char *name, *needs;
    wc_counter_path path;
    unsigned words;
    const char *(*wait)(int words);
} counter_case;

static bool has(const char *capability) {
    return wc_arch_has(wc_target(), capability);
}

/* The instruction, as it starts a line of the listing. */
static const char *wait_for(wc_wait_field field, int count) {
    const char *text = text_of(keep(wc_waitcount_of(wc_target(), field, count, NULL)), WC_LOG_TERSE);
    return wc_sprintf("\t%.*s ", (int)strcspn(text, "\n"), text);
}

/* The largest count means "do not wait", so the weakest wait is one below it. */
static int encodable(int count, const char *limit) {
    int weakest = (int)wc_arch_value(wc_target(), limit) - 1;
    return count < weakest ? count : weakest;
}

static const char *oldest_load(int words) {
    return wait_for(WC_WAIT_LOAD, encodable(words - 1, "MaxVmcnt"));
}

static const char *oldest_lds_read(int words) {
    return wait_for(WC_WAIT_DS, encodable(words - 1, has("MaxDscnt") ? "MaxDscnt" : "MaxLgkmcnt"));
}

static const char *oldest_of_half_from_lds(int words) {
    return oldest_lds_read(words / 2);
}

static const char *oldest_load_among_stores(int words) {
    bool stores_count_apart = has("SeparateVscnt") || has("HasSplitWaitCounters");
    return oldest_load(stores_count_apart ? words / 2 : words);
}

static const char *oldest_flat_load(int words) {
    return oldest_load(has("FlatCountsInOrder") ? words : 1);
}

static const char *oldest_load_to_lds(int words) {
    return has("HasAsyncLoadToLds") ? wc_sprintf("\ts_wait_asynccnt %d ", words - 1) : oldest_load(words);
}

static const char *older_of_two_loads(int words) {
    (void)words;
    return oldest_load(2);
}

static const char *every_store(int words) {
    (void)words;
    return wait_for(has("SeparateVscnt") ? WC_WAIT_VS : WC_WAIT_STORE, 0);
}

static const char *every_scalar_load(int words) {
    (void)words;
    return wait_for(WC_WAIT_KM, 0);
}

static const counter_case cases[] = {
    {"loads", "SupportedISA", WC_PATH_GLOBAL, 8, oldest_load},
    {"buffer_loads", "SupportedISA", WC_PATH_BUFFER, 8, oldest_load},
    {"loads_among_stores", "SupportedISA", WC_PATH_AMONG_STORES, 8, oldest_load_among_stores},
    {"loads_across_loop", "SupportedISA", WC_PATH_LOOP, 8, older_of_two_loads},
    {"loads_into_one_register", "SupportedISA", WC_PATH_REFILL, 4, oldest_load},
    {"stores", "SupportedISA", WC_PATH_STORES, 4, every_store},
    {"lds", "SupportedISA", WC_PATH_LDS, 8, oldest_lds_read},
    {"flat", "SupportedISA", WC_PATH_FLAT, 8, oldest_flat_load},
    {"scalar_loads", "SupportedISA", WC_PATH_SCALAR, 8, every_scalar_load},
    {"scalar_loads_among_lds", "SupportedISA", WC_PATH_SCALAR_AMONG_LDS, 8, oldest_of_half_from_lds},
    {"loads_to_lds", "HasDirectToLds|HasAsyncLoadToLds", WC_PATH_LOAD_TO_LDS, 10, oldest_load_to_lds},
    {"overflow_loads", "SupportedISA", WC_PATH_GLOBAL, 70, oldest_load},
    {"overflow_lds", "SupportedISA", WC_PATH_LDS, 70, oldest_lds_read},
    {"overflow_scalar_loads", "SupportedISA", WC_PATH_SCALAR, 70, every_scalar_load},
};

/* The thread whose input word this thread must deliver. */
static unsigned source_thread(const counter_case *tested, unsigned thread, unsigned word) {
    unsigned partner = thread ^ WC_COUNTER_PARTNER;
    bool in_first_half = word < tested->words / 2;
    switch (tested->path) {
    case WC_PATH_STORES:
    case WC_PATH_LDS: return partner;
    case WC_PATH_REFILL: return thread % 2 ? thread : partner;
    case WC_PATH_FLAT: return in_first_half ? partner : thread;
    case WC_PATH_SCALAR: return 0;
    case WC_PATH_SCALAR_AMONG_LDS: return in_first_half ? partner : 0;
    case WC_PATH_LOAD_TO_LDS: return thread ^ 1;
    default: return thread;
    }
}

TEST_CASE_TABLE("waitcnt", "[gpu][waitcnt]", cases) {
    wc_generated *kernel = finish_generated(
        wc_emit_counter_kernel(wc_target(), wc_sprintf("waitcnt_%s", row->name), row->path, row->words));
    CHECK_CONTAINS(kernel->listing, row->wait((int)row->words));

    size_t count = (size_t)THREADS * row->words;
    uint32_t *input = WC_NEW(uint32_t, count), *expected = WC_NEW(uint32_t, count);
    wc_random_bytes(input, count * sizeof *input);
    for (unsigned i = 0; i < count; i++)
        expected[i] =
            ~input[source_thread(row, i / row->words, i % row->words) * row->words + i % row->words];

    /* Not the complement of `expected`: that is what `stores` passes through the output. */
    wc_buffer *output = wc_buffer_per_thread(WC_OUTPUT("output", uint32_t, count), row->words);
    WC_LAUNCH(load_generated(kernel), wc_grid_1d(WC_COUNTER_WORKGROUPS, WC_COUNTER_WORKGROUP),
              WC_INPUT("input", input, count), output);
    CHECK_BUFFER(output, expected);
}
