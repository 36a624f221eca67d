/* The kernels of ordering.hip, right and faulty. Each launch starts the workgroups in another order. */
#include <string.h>
#include <wavecheck/wavecheck.h>

enum { BLOCKS = 6, THREADS = 128, WORDS = 256 + 2 * BLOCKS * THREADS, ORDERS = 4 };

#define RACE "global-race"
#define NO_ACQUIRE "with no acquire"
#define NO_RELEASE "with no release"

static const struct idiom {
    const char *name;
    int result;
    const char *finding;
} idioms[] = {
    {"spin_lock", 2 * 2 * BLOCKS, .finding = NO_ACQUIRE},
    {"ticket_lock", BLOCKS, .finding = NO_RELEASE},
    {"lock_for_each_lane", BLOCKS, .finding = NO_ACQUIRE},
    {"grid_barriers", 2, .finding = RACE},
    {"block_barrier", THREADS - 1, .finding = RACE},
    {"read_before_overwriting", 1, .finding = RACE},
    {"last_block", 21, .finding = NO_ACQUIRE},
    {"last_block_without_release", 21, .finding = NO_RELEASE},
    {"last_block_reads_volatile", 21, .finding = NO_ACQUIRE},
    {"stream_k", BLOCKS, .finding = RACE},
    {"look_back", 15, .finding = ""},
    {"flag_tested_once", 3, .finding = RACE},
    {"wait_that_gives_up", 3, .finding = RACE},
    {"flags_only_counted", 4, .finding = RACE},
    {"overwritten_unless_read", 0, .finding = RACE},
    {"lock_tested_then_set", 2, .finding = RACE},
    {"tasks_with_counts", 21, .finding = NO_ACQUIRE},
    {"peterson_lock", 2, .finding = RACE},
    {"made_by_whoever_misses_it", 6 * BLOCKS, .finding = RACE},
    {"winner_stores", 9, .finding = RACE},
    {"last_by_a_second_look", 8, .finding = RACE},
    {"writer_waits_for_readers", 2, .finding = RACE},
    {"vertices_claimed", 5, .finding = RACE},
    {"ring", 780, .finding = RACE},
    {"barrier_for_too_few", 21, .finding = RACE},
    {"work_queue", 190, .finding = ""},
    {"read_if_flagged", 1, .finding = RACE},
    {"compaction", BLOCKS, .finding = RACE},
    {"histogram", BLOCKS * THREADS / 4, .finding = RACE},
    {"histogram_of_one_wave", 8, .finding = RACE},
    {"clamped_in_place", 3, .finding = RACE},
    {"cleared_by_the_first_block", BLOCKS * THREADS, .finding = RACE},
    {"swap_loop", 2 * 2 * BLOCKS, .finding = RACE},
    {"tested_before_raising", BLOCKS * THREADS - 1, .finding = RACE},
    {"one_value", 7, .finding = RACE},
    {"neighbouring_bytes", 0x04030201, .finding = RACE},
    {"lanes_of_one_store", 9, .finding = "by lane 3 of the same instruction"},
    {"flag_between_waves", 5 * BLOCKS, .finding = RACE},
    {"flag_between_waves_tested_once", 5, .finding = RACE},
    {"flag_in_lds", 5 * BLOCKS, .finding = RACE},
};

static const struct {
    const char *name, *needs;
} levels[] = {{"O0", NULL}, {"O1", NULL}, {"O2", NULL}, {"O3", NULL}};

/* Returns what went wrong, or "". */
static const char *launch(wc_kernel *kernel, int faulty, int result) {
    static const int zeros[WORDS];
    wc_buffer *words = WC_IN_OUT("words", zeros, WORDS);
    const wc_argument arguments[] = {WC_ARGUMENT(words), WC_ARGUMENT(faulty)};
    wc_error error;
    if (wc_try_launch(kernel, wc_grid_1d(BLOCKS, THREADS), arguments, 2, &error) != WC_LAUNCH_DONE)
        return wc_sprintf("%s", error.message);
    const int found = *(const int *)wc_buffer_read(words);
    return faulty || found == result ? "" : wc_sprintf("the result is %d", found);
}

static void check_twins(const char *level, const struct idiom *idiom) {
    INFO("%s", idiom->name);
    wc_kernel *kernel = wc_kernel_open(wc_sprintf("checks_ordering_%s", level), idiom->name);
    /* Unoptimised code waits at every call, and on gfx90a that is all there is to a release. */
    const bool is_right_anyway = !strcmp(level, "O0") && !strcmp(idiom->finding, NO_RELEASE) &&
                                 wc_arch_value(wc_target(), "IsaMajor") == 9 &&
                                 !wc_arch_has(wc_target(), "HasPartitionedL2");
    for (unsigned order = 0; order < ORDERS; order++) {
        CAPTURE(order);
        if (!CHECK_STR_EQ(launch(kernel, 0, idiom->result), ""))
            return;
        const char *report = wc_device_is_emulated() && !is_right_anyway ? launch(kernel, 1, 0) : NULL;
        if (report && (!CHECK_CONTAINS(report, idiom->finding) || !CHECK_CONTAINS(report, "ordering.hip:")))
            return;
    }
}

TEST_CASE_TABLE("ordering", "[gpu]", levels) {
    for (size_t i = 0; i < sizeof idioms / sizeof *idioms; i++)
        check_twins(row->name, &idioms[i]);
}
