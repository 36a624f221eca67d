/* A launch that cannot go on ends with a finding that places the fault, and the host lives to tell. */
#include <stdlib.h>
#include <wavecheck/wavecheck.h>

static const int zeros[256];

#define FAULT_OF(kernel, grid, status, ...)                            \
    fault_of(kernel, grid, status, (const wc_argument[]){__VA_ARGS__}, \
             sizeof((const wc_argument[]){__VA_ARGS__}) / sizeof(wc_argument))

static const char *fault_of(const char *kernel, wc_grid grid, wc_launch_status status,
                            const wc_argument *arguments, size_t count) {
    wc_error error = {""};
    const wc_launch_status actual =
        wc_try_launch(wc_kernel_open("engine_faults", kernel), grid, arguments, count, &error);
    INFO("%s", error.message);
    REQUIRE_EQ(actual, status);
    CHECK_CONTAINS(error.message, wc_sprintf("in kernel %s", kernel));
    return wc_sprintf("%s", error.message);
}

static const char *place_of(unsigned thread) {
    const unsigned lanes = (unsigned)wc_arch_value(wc_target(), "DefaultWavefrontSize");
    return wc_sprintf("wave %u, lane %u", thread / lanes, thread % lanes);
}

TEST_CASE("faults.load_outside_an_allocation", "[gpu]") {
    const int shift = GENERATE(1, -1);
    const char *message =
        FAULT_OF("copy_from", wc_grid_1d(1, 100), WC_LAUNCH_FINDING, WC_ARGUMENT(WC_INPUT("in", zeros, 100)),
                 WC_ARGUMENT(WC_OUTPUT("out", int, 100)), WC_ARGUMENT(shift));
    CHECK_CONTAINS(message, "stray-access");
    CHECK_CONTAINS(message, ": global_load_");
    CHECK_CONTAINS(message, "\n  0x");
    CHECK_CONTAINS(message, place_of(shift > 0 ? 99 : 0));
}

TEST_CASE("faults.store_to_the_host", "[gpu]") {
    int on_the_host[64] = {0};
    void *pointer = GENERATE(0, 1) ? on_the_host : NULL;
    CHECK_CONTAINS(FAULT_OF("store_through", wc_grid_1d(1, 64), WC_LAUNCH_FINDING, WC_ARGUMENT(pointer)),
                   "4-byte store");
    CHECK_ARRAY(on_the_host, zeros, 64);
}

TEST_CASE("faults.store_to_a_constant", "[gpu]") {
    CHECK_CONTAINS(FAULT_OF("write_constant", wc_grid_1d(1, 1), WC_LAUNCH_FINDING,
                            WC_ARGUMENT(WC_OUTPUT("out", int, 1))),
                   "read-only");
}

TEST_CASE("faults.misaligned_atomic", "[gpu]") {
    CHECK_CONTAINS(FAULT_OF("add_at_byte", wc_grid_1d(1, 1), WC_LAUNCH_FINDING,
                            WC_ARGUMENT(WC_IN_OUT("bytes", zeros, 4)), WC_ARGUMENT(2)),
                   "not aligned");
}

TEST_CASE("faults.beyond_the_stack", "[gpu]") {
    CHECK_CONTAINS(FAULT_OF("index_stack", wc_grid_1d(1, 1), WC_LAUNCH_FINDING,
                            WC_ARGUMENT(WC_OUTPUT("out", int, 1)), WC_ARGUMENT(GENERATE(100, -100))),
                   "private segment");
}

TEST_CASE("faults.wild_call", "[gpu]") {
    CHECK_CONTAINS(FAULT_OF("call_through", wc_grid_1d(1, 1), WC_LAUNCH_FINDING, WC_ARGUMENT((void *)zeros)),
                   "in no function");
}

TEST_CASE("faults.trap", "[gpu]") {
    CHECK_CONTAINS(FAULT_OF("trap_in_lane", wc_grid_1d(1, 128), WC_LAUNCH_FINDING, WC_ARGUMENT(70U)),
                   place_of(70));
}

TEST_CASE("faults.unmodelled_instruction", "[gpu]") {
    CHECK_CONTAINS(
        FAULT_OF("unmodelled", wc_grid_1d(1, 4), WC_LAUNCH_REFUSED, WC_ARGUMENT(WC_OUTPUT("out", float, 4))),
        "v_cubeid_f32 is not modelled");
}

TEST_CASE("faults.missing_decoder", "[gpu]") {
    setenv("WAVECHECK_LLVM_BIN", "/nonexistent", true);
    CHECK_CONTAINS(FAULT_OF("trap_in_lane", wc_grid_1d(1, 1), WC_LAUNCH_REFUSED, WC_ARGUMENT(9U)),
                   "no llvm-objdump");
    unsetenv("WAVECHECK_LLVM_BIN");
}

TEST_CASE("faults.spin_that_nothing_ends", "[gpu]") {
    const char *message = FAULT_OF("wait_for_flag", wc_grid_1d(3, 128), WC_LAUNCH_FINDING,
                                   WC_ARGUMENT(WC_INPUT("flag", zeros, 1)));
    CHECK_CONTAINS(message, "its state repeats");
    CHECK_CONTAINS(message, place_of(70));
    CHECK_CONTAINS(message, "waits for it at the barrier");
}

TEST_CASE("faults.loop_that_never_repeats", "[gpu]") {
    setenv("WAVECHECK_EMULATOR_LOOP_LIMIT", "1000000", true);
    CHECK_CONTAINS(FAULT_OF("count_for_ever", wc_grid_1d(40, 64), WC_LAUNCH_FINDING,
                            WC_ARGUMENT(WC_OUTPUT("out", unsigned, 1)), WC_ARGUMENT(0U)),
                   "has run 1000000 instructions");
}

TEST_CASE("faults.barrier_that_cannot_complete", "[gpu]") {
    REQUIRE_ARCH_CAP(s_barrier_signal);
    const char *message = fault_of("wait_without_signal", wc_grid_1d(1, 128), WC_LAUNCH_FINDING, NULL, 0);
    CHECK_CONTAINS(message, "deadlock");
    CHECK_CONTAINS(message, "s_barrier_wait");
}

TEST_CASE("faults.none_for_stray_bits_of_llvm_15", "[gpu]") {
    REQUIRE_ARCH_CAP_EQ(IsaMajor, 10);
    unsigned expected[32];
    for (unsigned lane = 0; lane < 32; lane++)
        expected[lane] = lane < 16 ? 116 : 100;
    wc_buffer *out = WC_OUTPUT("out", unsigned, 32);
    WC_LAUNCH(wc_kernel_open("engine_faults", "old_permlane"), wc_grid_1d(1, 32), out);
    CHECK_BUFFER(out, expected);
}
