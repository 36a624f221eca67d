/* Streams and devices, as a whole program meets them. */
#include <common/scratch.h>
#include <string.h>

#define QUEUES(status, options, ...)                                                                 \
    RUN_EXPECTING(status, WC_BINARY_DIR "/bin/wavecheck", "exec", "--arch", "gfx90a", options, "--", \
                  WC_BINARY_DIR "/bin/runtime-queues", __VA_ARGS__)

TEST_CASE("queues.what is never waited for runs at exit, in the order of the seed") {
    enter_scratch_folder();
    const char *order = QUEUES(0, "--rng-seed=1", "unordered").output;
    CHECK_EQ(strlen(order), 8);
    CHECK_NE(strcmp(order, "01234567"), 0);
    CHECK_STR_EQ(QUEUES(0, "--rng-seed=1", "unordered").output, order);
    CHECK_NE(strcmp(QUEUES(0, "--rng-seed=2", "unordered").output, order), 0);
}

TEST_CASE("queues.a kernel that waits for the next in its stream is found out") {
    enter_scratch_folder();
    CHECK_CONTAINS(QUEUES(1, "--devices=1", "deadlock").errors,
                   "the host waits for it in hipDeviceSynchronize");
}

TEST_CASE("queues.another device's memory needs peer access") {
    enter_scratch_folder();
    CHECK_STR_EQ(QUEUES(0, "--devices=2", "peer").output, "hipSuccess\n");
    CHECK_CONTAINS(QUEUES(1, "--devices=2", "stranger").errors, "hipDeviceEnablePeerAccess");
    QUEUES(2, "--devices=1", "peer");
}

TEST_CASE("queues.the wall clock is no faster than the device says") {
    enter_scratch_folder();
    QUEUES(0, "--devices=1", "clock");
}

TEST_CASE("queues.a stack ends at 16 KiB, whatever the limit") {
    enter_scratch_folder();
    QUEUES(0, "--devices=1", "recurse", "40");
    CHECK_CONTAINS(QUEUES(1, "--devices=1", "recurse", "150").errors, "stray-access");
}
