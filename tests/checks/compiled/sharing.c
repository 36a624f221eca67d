/* The kernels of sharing.hip, right and faulty. Each launch runs the waves in another order. */
#include <wavecheck/wavecheck.h>

enum { THREADS = 256, ROUNDS = 6, ORDERS = 8 };

static const char *const kernels[] = {
    "flag",
    "flag_never_cleared",
    "flag_with_time_limit",
    "flag_read_by_atomic",
    "two_flags",
    "chain_through_a_wave",
    "ring",
    "double_buffer",
    "counted_arrivals",
    "last_to_arrive",
    "unheeded_counter",
    "compaction",
    "work_queue",
    "results_of_a_queue",
    "histogram",
    "spin_lock",
    "lock_never_cleared",
    "bucket_locks",
    "ticket_lock",
    "count_under_lock",
    "float_sum",
    "hash_table",
    "hash_table_read_back",
    "tested_in_a_loop",
    "bound_of_a_loop",
    "tested_then_used",
    "one_reader_for_both",
    "lanes_store_to_one_place",
};

static const struct {
    const char *name, *needs;
} levels[] = {{"O0", NULL}, {"O1", NULL}, {"O2", NULL}, {"O3", NULL}};

/* Returns what went wrong, or "". A right kernel leaves a 1 in its first word. */
static const char *launch(wc_kernel *kernel, int faulty) {
    static const int zeros[ROUNDS * THREADS];
    wc_buffer *out = WC_IN_OUT("out", zeros, ROUNDS * THREADS);
    const wc_argument arguments[] = {WC_ARGUMENT(out), WC_ARGUMENT((int)ROUNDS), WC_ARGUMENT(faulty)};
    wc_error error;
    if (wc_try_launch(kernel, wc_grid_1d(1, THREADS), arguments, 3, &error) != WC_LAUNCH_DONE)
        return wc_sprintf("%s", error.message);
    return *(const int *)wc_buffer_read(out) == 1 ? "" : "a wrong result";
}

static void check_twins(const char *level, const char *name) {
    CAPTURE(name);
    wc_kernel *kernel = wc_kernel_open(wc_sprintf("checks_sharing_%s", level), name);
    for (unsigned order = 0; order < ORDERS; order++) {
        CAPTURE(order);
        if (!CHECK_STR_EQ(launch(kernel, 0), "") ||
            (wc_device_is_emulated() && !CHECK_CONTAINS(launch(kernel, 1), "lds-race")))
            return;
    }
}

/* The race is in a helper, which is inlined or called. */
static void check_source_lines(const char *level) {
    const char *report = launch(wc_kernel_open(wc_sprintf("checks_sharing_%s", level), "histogram"), 1);
    CHECK_CONTAINS(report, "sharing.hip:");
    CHECK_CONTAINS(report, "called from ");
    CHECK_CONTAINS(report, "`__syncthreads()`");
}

TEST_CASE_TABLE("sharing", "[gpu]", levels) {
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        check_twins(row->name, kernels[i]);
    if (wc_device_is_emulated())
        check_source_lines(row->name);
}
