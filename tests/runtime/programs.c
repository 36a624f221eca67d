/* An unmodified program with a compressed fat binary, under `wavecheck exec`, on each target. */
#include <common/scratch.h>

#define EXEC(status, ...)                                                                               \
    (enter_scratch_folder(),                                                                            \
     RUN_EXPECTING(status, WC_BINARY_DIR "/bin/wavecheck", "exec", "--arch", wc_arch_name(wc_target()), \
                   "--loop-limit", "1000000", "--", WC_BINARY_DIR "/bin/" PROGRAM, __VA_ARGS__))

TEST_CASE("device, constant and managed variables") {
    CHECK_STR_EQ(EXEC(0, "variables").output, "hipSuccess\nhipSuccess\n35 -1\n");
}

TEST_CASE("printf") {
    const char *output = EXEC(0, "printf").output;
    for (int block = 0; block < 2; block++)
        for (int thread = 1; thread < 64; thread += 40)
            CHECK_CONTAINS(
                output, wc_sprintf("thread %d of block %d: a string that is longer than the 56 bytes of one "
                                   "hostcall packet, -1.50, -1099511627776\n",
                                   thread, block));
    CHECK_EQ(count_occurrences(output, "\n"), 5);
}

TEST_CASE("a wait that only warns is none") {
    CHECK_CONTAINS(EXEC(1, "warn").errors, "global-race in kernel");
}

TEST_CASE("all 100 blocks of a cooperative grid meet") {
    CHECK_STR_EQ(EXEC(0, "cooperate").output, "hipSuccess\nhipSuccess\n10000\n");
}

TEST_CASE("assert") {
    CHECK_STR_EQ(EXEC(0, "assert", "true").output, "hipSuccess\n");
    const program_result result = EXEC(1, "assert");
    CHECK_STR_EQ(result.output, "hipErrorAssert\n");
    CHECK_EQ(count_occurrences(result.errors, "threadIdx.x != 3 || value == 1"), 1);
}

TEST_CASE("a fault fails the next call that waits, and the program") {
    const program_result overrun = EXEC(1, "overrun");
    CHECK_STR_EQ(overrun.output, "hipSuccess\nhipErrorIllegalAddress\n");
    CHECK_CONTAINS(overrun.errors, "0 bytes past the end of a 40-byte allocation");
    CHECK_CONTAINS(overrun.errors, "store(int*, unsigned int)");
    CHECK_CONTAINS(overrun.errors, "program.hip:");
    CHECK_CONTAINS(EXEC(1, "freed").errors, "allocation that was freed");
    CHECK_STR_EQ(EXEC(1, "endless").output, "hipSuccess\nhipErrorLaunchTimeOut\n");
}
