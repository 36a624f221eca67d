/* `wavecheck exec`: its verdicts, its options, and what it says when they are wrong. */
#include <common/scratch.h>
#include <stdlib.h>
#include <string.h>

#define EXEC(status, ...) RUN_EXPECTING(status, WC_BINARY_DIR "/bin/wavecheck", "exec", __VA_ARGS__)
#define EXAMPLE WC_BINARY_DIR "/bin/runtime-example"
#define PROGRAM WC_BINARY_DIR "/bin/runtime-program"

TEST_CASE("exec.the example's race fails it, and has source lines") {
    enter_scratch_folder();
    const char *errors = EXEC(1, "--arch", FIRST_ARCH, "--", EXAMPLE).errors;
    CHECK_CONTAINS(errors, "sum.hip:18: lds-race in kernel sum(int*)");
    CHECK_CONTAINS(errors, "`__syncthreads()`");
    CHECK_CONTAINS(errors, "1 launch, 1 finding\n");
    CHECK_CONTAINS(EXEC(0, "--arch", FIRST_ARCH, "--checks", "none", "--", EXAMPLE).errors,
                   "checks off: 1 launch, 0 findings\n");
}

TEST_CASE("exec.the mended example passes, in spite of its RPATH") {
    enter_scratch_folder();
    const program_result result = EXEC(0, "--arch", FIRST_ARCH, "--threads", "1", EXAMPLE "-mended");
    CHECK_STR_EQ(result.output, "the sum is 32640\n");
    CHECK_STR_EQ(result.errors, "wavecheck: emulated " FIRST_ARCH ": 1 launch, 0 findings\n");
}

TEST_CASE("exec.a wrapper cannot hide a finding") {
    enter_scratch_folder();
    CHECK_CONTAINS(
        EXEC(1, "--arch", FIRST_ARCH, "sh", "-c", "\"$0\" 2>/dev/null; \"$0\"-mended; true", EXAMPLE).errors,
        "2 launches");
}

TEST_CASE("exec.a finding fails a program that uses the library alone") {
    enter_scratch_folder();
    const char *path = "LD_LIBRARY_PATH=" WC_BINARY_DIR "/lib/wavecheck";
    CHECK_CONTAINS(RUN_EXPECTING(1, "env", path, "WAVECHECK_ARCH=" FIRST_ARCH, EXAMPLE).errors,
                   "because of the findings");
    CHECK_CONTAINS(RUN_EXPECTING(1, "env", path, "WAVECHECK_ARCH=", EXAMPLE).errors,
                   "the emulator has no target");
}

TEST_CASE("exec.suppressed findings are counted") {
    enter_scratch_folder();
    write_file("known.json", "{\"version\": 1, \"suppressions\": [{\"kernel\": \"sum(*\", \"kind\": "
                             "\"lds-race\", \"reason\": \"shown\"}]}");
    write_file("none.json", "{\"version\": 1, \"suppressions\": []}");
    const char *errors =
        EXEC(0, "--arch", FIRST_ARCH, "--suppressions", "known.json", "--suppressions", "none.json", EXAMPLE)
            .errors;
    CHECK_CONTAINS(errors, "1 launch, 0 findings, ");
    CHECK_CONTAINS(errors, " suppressed\n");
    write_file("none.json", "{\"version\": 2}");
    CHECK_CONTAINS(EXEC(2, "--arch", FIRST_ARCH, "--suppressions", "none.json", EXAMPLE).errors,
                   "none.json:1:");
}

TEST_CASE("exec.a kernel with no code for the target fails a program that looks away") {
    enter_scratch_folder();
    const char *errors =
        EXEC(1, "--arch", strcmp(FIRST_ARCH, "gfx908") != 0 ? "gfx908" : "gfx1151", EXAMPLE).errors;
    CHECK_CONTAINS(errors, "hipErrorNoBinaryForGpu: there is no code for");
    CHECK_CONTAINS(errors, "0 launches, 1 that could not run");
}

TEST_CASE("exec.a rejected launch fails a program that never asks for the error") {
    enter_scratch_folder();
    CHECK_CONTAINS(EXEC(1, "--arch", FIRST_ARCH, PROGRAM, "oversize").errors, "1 that could not run");
    CHECK_STR_EQ(EXEC(0, "--arch", FIRST_ARCH, PROGRAM, "oversize", "ask").output, "hipErrorInvalidValue\n");
}

TEST_CASE("exec.a launch call that is refused fails a program that waits for it unawares") {
    enter_scratch_folder();
    CHECK_CONTAINS(EXEC(1, "--arch", FIRST_ARCH, PROGRAM, "refused").errors, "1 that could not run");
    CHECK_CONTAINS(EXEC(0, "--arch", FIRST_ARCH, PROGRAM, "refused", "show").errors, "1 failed HIP call\n");
}

TEST_CASE("exec.a kernel node that is refused fails a program that launches its graph unawares") {
    enter_scratch_folder();
    CHECK_CONTAINS(EXEC(1, "--arch", FIRST_ARCH, PROGRAM, "refused-node").errors, "1 that could not run");
    EXEC(0, "--arch", FIRST_ARCH, PROGRAM, "refused-node", "show");
    EXEC(0, "--arch", FIRST_ARCH, PROGRAM, "refused-node", "unlaunched");
}

TEST_CASE("exec.a program ends with its last thread, and its work is done") {
    enter_scratch_folder();
    CHECK_CONTAINS(EXEC(0, "--arch", FIRST_ARCH, PROGRAM, "main-thread-ends").output, "thread 1 of block 0");
}

TEST_CASE("exec.a launch into a spoilt capture fails with the capture, not on its own") {
    enter_scratch_folder();
    CHECK_STR_EQ(EXEC(0, "--arch", FIRST_ARCH, PROGRAM, "spoilt-capture").output,
                 "hipErrorStreamCaptureInvalidated\n");
}

TEST_CASE("exec.failed calls are counted, and are findings on request") {
    enter_scratch_folder();
    CHECK_CONTAINS(EXEC(0, "--arch", FIRST_ARCH, PROGRAM, "bad-calls").errors,
                   "0 findings, 2 failed HIP calls");
    const char *errors = EXEC(1, "--arch", FIRST_ARCH, "--checks", "all,api", PROGRAM, "bad-calls").errors;
    CHECK_CONTAINS(errors, "api in hipSetDevice, which returns hipErrorInvalidDevice");
    CHECK_CONTAINS(errors, "checks all,api: 0 launches, 2 findings");
    write_file("known.json",
               "{\"version\": 1, \"suppressions\": [{\"kernel\": \"hipFree\", \"kind\": \"api\", "
               "\"instruction\": \"hipErrorInvalidValue\", \"reason\": \"shown\"}]}");
    CHECK_CONTAINS(
        EXEC(1, "--arch", FIRST_ARCH, "--checks", "api", "--suppressions", "known.json", PROGRAM, "bad-calls")
            .errors,
        "1 finding, 1 suppressed");
}

TEST_CASE("exec.can require that a kernel runs") {
    enter_scratch_folder();
    EXEC(0, "--arch", FIRST_ARCH, "--require-kernel", EXAMPLE "-mended");
    CHECK_CONTAINS(EXEC(1, "--arch", FIRST_ARCH, "--require-kernel", "true").errors, "no kernel ran");
}

TEST_CASE("exec.takes checks and seed from the environment, unless it is given them") {
    enter_scratch_folder();
    set_variable("WAVECHECK_EMULATOR_CHECKS", "none");
    set_variable("WAVECHECK_EMULATOR_SEED", "5");
    const program_result result = EXEC(0, "--arch", "gfx942", "printenv", "WAVECHECK_EMULATOR_SEED");
    CHECK_STR_EQ(result.output, "5\n");
    CHECK_CONTAINS(result.errors, "checks off");
    CHECK_STR_EQ(EXEC(0, "--arch", "gfx942", "--rng-seed", "6", "printenv", "WAVECHECK_EMULATOR_SEED").output,
                 "6\n");
}

TEST_CASE("exec.passes on the program's own status") {
    enter_scratch_folder();
    CHECK_CONTAINS(EXEC(42, "--arch", "gfx942", "sh", "-c", "exit 42").errors, "0 launches");
    CHECK_CONTAINS(EXEC(128 + 15, "--arch", "gfx942", "sh", "-c", "kill $$").errors, "signal 15");
    CHECK_CONTAINS(EXEC(127, "--arch", "gfx942", "./absent").errors, "cannot run ./absent");
}

TEST_CASE("exec.refuses bad options") {
    enter_scratch_folder();
    CHECK_CONTAINS(EXEC(2, "--", "true").errors, "name a target");
    CHECK_CONTAINS(EXEC(2, "--arch", "gfx942").errors, "and a program");
    CHECK_CONTAINS(EXEC(2, "--arch", "gfx9420", "true").errors, "gfx942");
    CHECK_CONTAINS(EXEC(2, "--arch", "gfx942:xnack+", "true").errors, "xnack");
    CHECK_CONTAINS(EXEC(2, "--arch", "sm_90", "true").errors, "cannot be emulated");
    CHECK_CONTAINS(EXEC(2, "--arch", "gfx942", "--checks", "some", "true").errors, "--checks: ");
    CHECK_CONTAINS(EXEC(2, "--arch", "gfx942", "--devices", "17", "true").errors, "--devices");
    CHECK_CONTAINS(EXEC(2, "--arch", "gfx942", "--suppressions", "absent.json", "true").errors,
                   "absent.json");
}

TEST_CASE("exec.names a call that is not supported") {
    enter_scratch_folder();
    const program_result result = EXEC(0, "--arch", FIRST_ARCH, PROGRAM, "array");
    CHECK_STR_EQ(result.output, "hipErrorNotSupported\n");
    CHECK_CONTAINS(result.errors, "hipFreeArray is not supported");
}

TEST_CASE("exec.synchronises a cooperative grid") {
    enter_scratch_folder();
    const char *arch = GENERATE((const char *)"gfx90a", "gfx1030"),
               *threads = GENERATE((const char *)"1", "3");
    CHECK_STR_EQ(EXEC(0, "--arch", arch, "--threads", threads, WC_BINARY_DIR "/bin/runtime-grid-sync").output,
                 "0 wrong\nhipErrorCooperativeLaunchTooLarge\n");
}

TEST_CASE("exec.synchronises an unoptimised grid") {
    enter_scratch_folder();
    CHECK_CONTAINS(EXEC(0, "--arch", "gfx942", WC_BINARY_DIR "/bin/runtime-grid-sync-O0").output,
                   "0 wrong\n");
}

TEST_CASE("exec.a barrier orders the grids of several devices") {
    enter_scratch_folder();
    const char *program = WC_BINARY_DIR "/bin/runtime-grid-sync";
    CHECK_STR_EQ(EXEC(0, "--arch", "gfx90a", "--devices", "2", program, "sync").output, "42\n");
    CHECK_CONTAINS(EXEC(1, "--arch", "gfx90a", "--devices", "2", program, "none").errors,
                   "stream-race in pass_between_devices");
}

TEST_CASE("exec.a rehearsal gets past printf, and prints nothing") {
    enter_scratch_folder();
    const char *seed = GENERATE((const char *)"1", "2", "3", "4", "5", "6");
    const program_result result =
        EXEC(1, "--arch", FIRST_ARCH, "--threads", "1", "--rng-seed", seed, PROGRAM, "best");
    CHECK_CONTAINS(result.errors, "global-race in kernel announce_the_best");
    CHECK_EQ(count_occurrences(result.output, "2 leads\n"), 1);
}

TEST_CASE("exec.says once that a kernel is rehearsed no more") {
    enter_scratch_folder();
    CHECK_EQ(count_occurrences(EXEC(0, "--arch", FIRST_ARCH, PROGRAM, "often").errors,
                               "kernel announce_the_best(bool): its waves meet"),
             1);
}

/* There are too many pairs for all to be noted. */
TEST_CASE("exec.rehearses blocks that share a word, wherever they are") {
    enter_scratch_folder();
    const program_result result =
        EXEC(1, "--arch", FIRST_ARCH, "--threads", "1", PROGRAM, "pairs", "30000", "0");
    CHECK_CONTAINS(result.errors, "global-race in kernel finish_in_pairs");
    CHECK_EQ(count_occurrences(result.errors, "no rehearsal saw"), 0);
}

TEST_CASE("exec.says that rehearsals did not get far enough, and more effort does") {
    enter_scratch_folder();
    CHECK_CONTAINS(EXEC(0, "--arch", FIRST_ARCH, "--threads", "1", PROGRAM, "pairs", "2", "600000").errors,
                   "no rehearsal saw that: it takes too long");
    CHECK_CONTAINS(EXEC(1, "--arch", FIRST_ARCH, "--threads", "1", "--rehearsal-effort", "4", PROGRAM,
                        "pairs", "2", "600000")
                       .errors,
                   "global-race in kernel finish_in_pairs");
}

TEST_CASE("exec.says that no rehearsal got to a block that differs") {
    enter_scratch_folder();
    const char *note = "no rehearsal could follow all its workgroups as far as `global_store";
    CHECK_CONTAINS(EXEC(0, "--arch", FIRST_ARCH, PROGRAM, "middle", "2000").errors, note);
    CHECK_EQ(count_occurrences(EXEC(0, "--arch", FIRST_ARCH, PROGRAM, "middle", "100").errors, note), 0);
}

TEST_CASE("exec.says that a wait is too long for a trial") {
    enter_scratch_folder();
    CHECK_CONTAINS(EXEC(0, "--arch", FIRST_ARCH, PROGRAM, "patient").errors,
                   "may give up, and a trial or a rehearsal was too short");
}

TEST_CASE("exec.the host can order two blocks") {
    enter_scratch_folder();
    EXEC(0, "--arch", FIRST_ARCH, PROGRAM, "relay", "1");
    CHECK_CONTAINS(EXEC(1, "--arch", FIRST_ARCH, PROGRAM, "relay", "0").errors,
                   "global-race in kernel relay");
}

TEST_CASE("exec.gives kernels a heap and a stack") {
    enter_scratch_folder();
    CHECK_STR_EQ(EXEC(0, "--arch", "gfx90a", WC_BINARY_DIR "/bin/runtime-heap").output, "0 1 1 2 3 5 8 13 ");
}
