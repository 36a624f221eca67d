/* wavecheck-slurm on a real Slurm. It needs root and Debian's slurmctld, slurmd and slurm-client, so it
 * runs only with WAVECHECK_TEST_SLURM=1. */
#include <stdlib.h>
#include <unistd.h>

#include "fixture.h"

#define SCRIPT BUILT_PROGRAM("wavecheck-slurm")
#define ON_SLURM(status, ...) \
    RUN_EXPECTING(status, SOURCE_FILE("tests/runner/one_node_slurm.sh"), SCRIPT, __VA_ARGS__)

TEST_CASE("slurm.an_array_runs_each_case_once") {
    if (!getenv("WAVECHECK_TEST_SLURM"))
        SKIP("set WAVECHECK_TEST_SLURM=1 to start a Slurm of one node");
    enter_scratch_folder();
    write_file("trouble", "Kill");
    CHECK_CONTAINS(ON_SLURM(1, "--shards", "4", "night 1", FIXTURE, "step.*").output, "FAILED: not run (3)");
    CHECK_EQ(count_occurrences(read_file("steps"), "step."), 106);

    unlink("trouble");
    CHECK_CONTAINS(ON_SLURM(0, "--resume", "night 1", FIXTURE, "step.*").output, "passed 108, failed 0");
    for (int step = 0; step < 108; step++)
        CHECK_EQ(count_occurrences(read_file("steps"), wc_sprintf("step.%03d", step)), step == 105 ? 2 : 1);
    CHECK_CONTAINS(read_file("night 1/report.md"), "OK: no failure");
}

TEST_CASE("slurm.an_old_folder_is_refused") {
    enter_scratch_folder();
    write_file("settings", "4 1\n");
    CHECK_CONTAINS(RUN_EXPECTING(2, SCRIPT, ".", FIXTURE).errors, "holds a run already");
    CHECK_CONTAINS(RUN_EXPECTING(2, SCRIPT, "--shards", "0", ".", FIXTURE).errors, "a positive number");
}
