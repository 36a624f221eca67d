/* The wait-count value, on synthetic architectures. The first ten cases restate rocRoller's. */
#include "values.h"

enum { NONE = WC_WAITCOUNT_NONE };

#define LIMITS "HasExpcnt MaxVmcnt=63 MaxLgkmcnt=15 MaxExpcnt=7"
#define SPLIT_LIMITS LIMITS " HasSplitWaitCounters HasTensorcnt MaxTensorcnt=63"
#define SPLIT_ZERO "s_wait_loadcnt 0\ns_wait_storecnt 0\ns_wait_kmcnt 0\ns_wait_dscnt 0\n"

/* The counters that wait, as "load 4, km 2". */
static const char *counters(const wc_waitcount *wait) {
    static const char *const names[WC_WAIT_FIELD_COUNT] = {"load", "store", "vs",    "ds",
                                                           "km",   "exp",   "tensor"};
    const char *text = "";
    for (wc_wait_field field = 0; field < WC_WAIT_FIELD_COUNT; field++)
        if (wc_waitcount_get(wait, field) != NONE)
            text =
                wc_sprintf("%s%s%s %d", text, *text ? ", " : "", names[field], wc_waitcount_get(wait, field));
    return text;
}

static const char *combine_with(wc_waitcount *wait, wc_wait_field field, int count, const char *comment) {
    wc_waitcount_combine(wait, keep(wc_waitcount_of(wait->arch, field, count, comment)));
    return counters(wait);
}

static const char *saturated(const wc_waitcount *wait) {
    return counters(keep(wc_waitcount_saturate(wait)));
}

TEST_CASE("waitcnt.basic", "[waitcnt]") {
    const wc_waitcount *wait = keep(wc_waitcount_of(synthetic_arch("gfx90a", ""), WC_WAIT_KM, 2, NULL));
    CHECK_STR_EQ(counters(wait), "km 2");
    CHECK_STR_EQ(text_of(wait, WC_LOG_TERSE), "s_waitcnt lgkmcnt(2)\n");
}

static wc_waitcount *combine_step_by_step(void) {
    const wc_arch *arch = synthetic_arch("gfx90a", "SeparateVscnt HasExpcnt");
    wc_waitcount *wait = keep(wc_waitcount_of(arch, WC_WAIT_KM, 2, NULL));
    CHECK_STR_EQ(combine_with(wait, WC_WAIT_LOAD, 4, NULL), "load 4, km 2");
    CHECK_STR_EQ(combine_with(wait, WC_WAIT_KM, 4, NULL), "load 4, km 2");
    CHECK_STR_EQ(combine_with(wait, WC_WAIT_KM, 1, "Wait for LDS"), "load 4, km 1");
    CHECK_STR_EQ(combine_with(wait, WC_WAIT_DS, 1, "Wait for LDS"), "load 4, ds 1, km 1");
    CHECK_STR_EQ(combine_with(wait, WC_WAIT_KM, NONE, NULL), "load 4, ds 1, km 1");
    CHECK_STR_EQ(combine_with(wait, WC_WAIT_DS, NONE, NULL), "load 4, ds 1, km 1");
    CHECK_STR_EQ(combine_with(wait, WC_WAIT_VS, 2, "Wait for store"), "load 4, vs 2, ds 1, km 1");
    CHECK_STR_EQ(combine_with(wait, WC_WAIT_EXP, 20, NULL), "load 4, vs 2, ds 1, km 1, exp 20");
    return wait;
}

TEST_CASE("waitcnt.combine", "[waitcnt]") {
    wc_waitcount *wait = combine_step_by_step();
    CHECK_EQ(wait->comment_count, 3);

    const wc_arch *arch = wait->arch;
    wc_waitcount_combine(wait, keep(wc_waitcount_empty(NULL, NULL)));
    CHECK(wait->arch == arch);
    const wc_arch *other = synthetic_arch("gfx1250", "HasSplitWaitCounters");
    wc_waitcount_combine(wait, keep(wc_waitcount_empty(other, NULL)));
    CHECK(wait->arch == other);
}

TEST_CASE("waitcnt.comments", "[waitcnt]") {
    const wc_waitcount *wait = combine_step_by_step();
    CHECK_STR_EQ(text_of(wait, WC_LOG_TERSE), "s_waitcnt vmcnt(4) lgkmcnt(1) expcnt(20)\n"
                                              "s_waitcnt_vscnt null, 2\n");
    CHECK_STR_EQ(text_of(wait, WC_LOG_DEBUG), "s_waitcnt vmcnt(4) lgkmcnt(1) expcnt(20) // Wait for LDS\n"
                                              "s_waitcnt_vscnt null, 2 // Wait for LDS\n"
                                              "// Wait for store\n");
    CHECK_CONTAINS(text_of(wait, WC_LOG_TRACE),
                   "\n// load 4, store -1, vs 2, ds 1, km 1, exp 20, tensor -1\n");

    wc_waitcount *odd = keep(wc_waitcount_of(wait->arch, WC_WAIT_LOAD, 0, " "));
    wc_waitcount_add_comment(odd, "");
    wc_waitcount_add_comment(odd, "two\nlines");
    CHECK_EQ(odd->comment_count, 2);
    CHECK_STR_EQ(text_of(odd, WC_LOG_INFO), "s_waitcnt vmcnt(0) // two lines\n");
}

TEST_CASE("waitcnt.sync_queues", "[waitcnt]") {
    const wc_arch *arch = synthetic_arch("gfx90a", "SeparateVscnt HasExpcnt");
    wc_waitcount *one = keep(wc_waitcount_sync(arch, WC_SYNC_SMEM, NULL));
    const wc_waitcount *two = keep(wc_waitcount_sync(arch, WC_SYNC_SMEM | WC_SYNC_DS, NULL));
    CHECK_EQ(one->sync_queues, WC_SYNC_SMEM);
    CHECK_EQ(two->sync_queues, WC_SYNC_SMEM | WC_SYNC_DS);
    CHECK_STR_EQ(counters(two), "");

    wc_waitcount_combine(one, keep(wc_waitcount_sync(arch, WC_SYNC_LOAD, NULL)));
    CHECK_EQ(keep(wc_waitcount_saturate(one))->sync_queues, WC_SYNC_SMEM | WC_SYNC_LOAD);
}

static const struct {
    const char *name, *needs;
    const char *target, *capabilities, *counters, *text;
} zeros[] = {
    {"zero_vscnt", NULL, "gfx90a", "SupportedISA SeparateVscnt HasExpcnt",
     "load 0, store 0, vs 0, ds 0, km 0, exp 0",
     "s_waitcnt vmcnt(0) lgkmcnt(0) expcnt(0)\ns_waitcnt_vscnt null, 0\n"},
    {"zero_no_vscnt", NULL, "gfx90a", "SupportedISA HasExpcnt", "load 0, store 0, ds 0, km 0, exp 0",
     "s_waitcnt vmcnt(0) lgkmcnt(0) expcnt(0)\n"},
    {"zero_split", NULL, "gfx1250", "SupportedISA HasSplitWaitCounters", "load 0, store 0, ds 0, km 0",
     SPLIT_ZERO},
    {"zero_tensor", NULL, "gfx1250", "SupportedISA HasSplitWaitCounters HasTensorcnt",
     "load 0, store 0, ds 0, km 0, tensor 0", SPLIT_ZERO "s_wait_tensorcnt 0\n"},
};

TEST_CASE_TABLE("waitcnt", "[waitcnt]", zeros) {
    const wc_waitcount *zero = keep(wc_waitcount_zero(synthetic_arch(row->target, row->capabilities), NULL));
    CHECK_STR_EQ(counters(zero), row->counters);
    CHECK_STR_EQ(text_of(zero, WC_LOG_DEBUG), row->text);
}

static void check_saturation(const wc_arch *arch, const char *zero) {
    CHECK_STR_EQ(saturated(keep(wc_waitcount_zero(arch, NULL))), zero);

    wc_waitcount *wait = keep(wc_waitcount_of(arch, WC_WAIT_EXP, 20, "dropped"));
    CHECK_STR_EQ(saturated(wait), "exp 7");
    CHECK_STR_EQ(counters(wait), "exp 20");
    CHECK_EQ(keep(wc_waitcount_saturate(wait))->comment_count, 0);
    CHECK_STR_EQ(combine_with(wait, WC_WAIT_LOAD, 100, NULL), "load 100, exp 20");
    CHECK_STR_EQ(saturated(wait), "load 63, exp 7");

    const int large[WC_WAIT_FIELD_COUNT] = {NONE, 64, 1000, 16, 99, NONE, NONE};
    CHECK_STR_EQ(saturated(keep(wc_waitcount_of_all(arch, large, NULL))), "store 63, vs 1000, ds 15, km 15");
}

TEST_CASE("waitcnt.saturate", "[waitcnt]") {
    check_saturation(synthetic_arch("gfx90a", LIMITS), "load 0, store 0, ds 0, km 0, exp 0");
    const wc_arch *unlimited = synthetic_arch("gfx90a", "");
    CHECK_STR_EQ(saturated(keep(wc_waitcount_of(unlimited, WC_WAIT_LOAD, 100, NULL))), "load 100");
}

TEST_CASE("waitcnt.saturate_split", "[waitcnt]") {
    const wc_arch *arch = synthetic_arch("gfx1250", SPLIT_LIMITS);
    check_saturation(arch, "load 0, store 0, ds 0, km 0, exp 0, tensor 0");

    wc_waitcount *wait = keep(wc_waitcount_of(arch, WC_WAIT_TENSOR, 100, NULL));
    wc_waitcount_combine(wait,
                         keep(wc_waitcount_saturate(keep(wc_waitcount_of(arch, WC_WAIT_EXP, 20, NULL)))));
    CHECK_STR_EQ(counters(wait), "exp 7, tensor 100");
    CHECK_STR_EQ(saturated(wait), "exp 7, tensor 63");
}

static const char *largest(const char *capabilities) {
    return counters(keep(wc_waitcount_max(synthetic_arch("synthetic", capabilities), NULL)));
}

TEST_CASE("waitcnt.max", "[waitcnt]") {
    CHECK_STR_EQ(largest(SPLIT_LIMITS " SeparateVscnt"), "load 63, store 63, ds 15, km 15, exp 7, tensor 63");
    CHECK_STR_EQ(largest("MaxLgkmcnt=31 MaxExpcnt=7 MaxTensorcnt=63"), "ds 31, km 31");
    CHECK_STR_EQ(largest("HasExpcnt HasTensorcnt"), "");
}

TEST_CASE("waitcnt.access", "[waitcnt]") {
    static const struct {
        wc_sync_queue queue;
        const char *counters;
    } queues[] = {
        {WC_SYNC_LOAD, "load 3"}, {WC_SYNC_STORE, "store 3"},   {WC_SYNC_SEND_MSG, "km 3"},
        {WC_SYNC_SMEM, "km 3"},   {WC_SYNC_DS, "ds 3"},         {WC_SYNC_EXP, "exp 3"},
        {WC_SYNC_VS, "vs 3"},     {WC_SYNC_TENSOR, "tensor 3"},
    };
    for (size_t i = 0; i < sizeof queues / sizeof *queues; i++) {
        const wc_waitcount *wait = keep(wc_waitcount_of_queue(NULL, queues[i].queue, 3, NULL));
        CHECK_STR_EQ(counters(wait), queues[i].counters);
        CHECK_EQ(wc_waitcount_get_queue(wait, queues[i].queue), 3);
        CHECK_EQ(wc_waitcount_get_queue(wait, WC_SYNC_NONE), NONE);
    }

    wc_waitcount *wait = keep(wc_waitcount_of(NULL, WC_WAIT_LOAD, 2, "ignored by equality"));
    wc_waitcount_set(wait, WC_WAIT_LOAD, 9);
    CHECK(
        wc_waitcount_equal(wait, keep(wc_waitcount_of(synthetic_arch("other", ""), WC_WAIT_LOAD, 9, NULL))));
    CHECK_FALSE(wc_waitcount_equal(wait, keep(wc_waitcount_of(NULL, WC_WAIT_STORE, 9, NULL))));
    wc_waitcount_combine_counter(wait, WC_WAIT_STORE, 5);
    CHECK_EQ(wc_waitcount_vmcnt(wait), 5);
}

TEST_CASE("waitcnt.text", "[waitcnt]") {
    const int counts[WC_WAIT_FIELD_COUNT] = {5, 3, NONE, 1, 2, 4, NONE};
    const wc_arch *combined = synthetic_arch("gfx90a", LIMITS),
                  *split = synthetic_arch("gfx1250", SPLIT_LIMITS);
    CHECK_STR_EQ(text_of(keep(wc_waitcount_of_all(combined, counts, NULL)), WC_LOG_TERSE),
                 "s_waitcnt vmcnt(3) lgkmcnt(1) expcnt(4)\n");
    CHECK_STR_EQ(text_of(keep(wc_waitcount_of_all(split, counts, NULL)), WC_LOG_TERSE),
                 "s_wait_loadcnt 5\ns_wait_storecnt 3\ns_wait_kmcnt 2\ns_wait_dscnt 1\ns_wait_expcnt 4\n");
    CHECK_STR_EQ(text_of(keep(wc_waitcount_empty(combined, NULL)), WC_LOG_TRACE), "");

    const wc_arch *bare = synthetic_arch("gfx90a", "");
    wc_error error;
    CHECK_FALSE(wc_waitcount_text(keep(wc_waitcount_of(bare, WC_WAIT_EXP, 0, NULL)), WC_LOG_TERSE, &error));
    CHECK_CONTAINS(error.message, "needs HasExpcnt, which gfx90a lacks");
    CHECK_FALSE(wc_waitcount_text(keep(wc_waitcount_of(bare, WC_WAIT_VS, 0, NULL)), WC_LOG_TERSE, &error));
    CHECK_CONTAINS(error.message, "needs SeparateVscnt");
}
