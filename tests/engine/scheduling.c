/* Kernels whose waves or workgroups wait for one another finish, as they would on a GPU. */
#include <wavecheck/wavecheck.h>

TEST_CASE("scheduling.workgroups_take_turns", "[gpu]") {
    enum { GROUPS = 24 };
    const int step = GENERATE(-1, 1), sleeps = GENERATE(0, 1), zero = 0;
    CAPTURE(step, sleeps);
    int untaken[GROUPS], expected[GROUPS];
    for (int i = 0; i < GROUPS; i++) {
        untaken[i] = -1;
        expected[i] = step < 0 ? i : GROUPS - 1 - i;
    }
    wc_buffer *tickets = WC_IN_OUT("tickets", untaken, GROUPS);
    WC_LAUNCH(wc_kernel_open("engine_faults", "take_turns"), wc_grid_1d(GROUPS, 1), tickets,
              WC_IN_OUT("next", &zero, 1), step, sleeps);
    CHECK_BUFFER(tickets, expected);
}

TEST_CASE("scheduling.wave_waits_for_a_later_wave", "[gpu]") {
    const int expected = 7;
    wc_buffer *out = WC_OUTPUT("out", int, 1);
    WC_LAUNCH(wc_kernel_open("engine_faults", "wait_within_group"), wc_grid_1d(1, 512), out);
    CHECK_BUFFER(out, &expected);
}

TEST_CASE("scheduling.ended_waves_hold_no_barrier_up", "[gpu]") {
    int expected[64];
    for (int i = 0; i < 64; i++)
        expected[i] = 63 - i;
    wc_buffer *out = WC_OUTPUT("out", int, 64);
    WC_LAUNCH(wc_kernel_open("engine_faults", "leave_before_barrier"), wc_grid_1d(1, 256), out);
    CHECK_BUFFER(out, expected);
}

TEST_CASE("scheduling.atomics_are_atomic_between_threads", "[gpu]") {
    const uint64_t items = 2000ULL * 100, zero = 0, expected = items * (items - 1) / 2;
    wc_buffer *total = WC_IN_OUT("total", &zero, 1);
    WC_LAUNCH(wc_kernel_open("engine_faults", "count_all"), wc_grid_1d(2000, 100), total);
    CHECK_BUFFER(total, &expected);
}

TEST_CASE("scheduling.lds_starts_as_garbage", "[gpu]") {
    wc_buffer *out = WC_OUTPUT("out", unsigned, 64);
    WC_LAUNCH(wc_kernel_open("engine_faults", "read_unwritten"), wc_grid_1d(1, 64), out);
    const unsigned *values = wc_buffer_read(out);
    for (int i = 1; i < 64; i++)
        CHECK_NE(values[i], values[i - 1]);
}
