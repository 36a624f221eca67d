/* wavecheck-slurm, with scripts for Slurm's commands, and on a real Slurm. That needs root and Debian's
 * slurmctld, slurmd and slurm-client, so it runs only with WAVECHECK_TEST_SLURM=1. */
#include <stdlib.h>
#include <sys/stat.h>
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

static void write_command(const char *name, const char *body) {
    write_file(name, wc_sprintf("#!/bin/sh\n%s\n", body));
    REQUIRE_EQ(chmod(name, 0755), 0);
}

#define WITH_OUR_COMMANDS(status, ...) \
    RUN_EXPECTING(status, "env", wc_sprintf("PATH=.:%s", getenv("PATH")), SCRIPT, __VA_ARGS__)

/* Runs the script that follows its options as the only task. */
static const char one_task[] =
    "echo 7; while [ \"$2\" != --task ]; do shift; done; SLURM_ARRAY_TASK_ID=0 \"$@\" >&2";

TEST_CASE("slurm.a_refused_job_can_be_submitted_again") {
    enter_scratch_folder();
    write_command("sbatch", "echo 'invalid partition' >&2; exit 1");
    CHECK_CONTAINS(WITH_OUR_COMMANDS(2, "--shards", "1", "night", FIXTURE, "step.000").errors,
                   "sbatch refused the job");
    write_command("sbatch", one_task);
    CHECK_CONTAINS(WITH_OUR_COMMANDS(0, "--shards", "1", "night", FIXTURE, "step.000").output, "passed 1,");
}

TEST_CASE("slurm.the_suites_arguments_may_end_its_options") {
    enter_scratch_folder();
    write_command("sbatch", one_task);
    CHECK_CONTAINS(WITH_OUR_COMMANDS(0, "--shards", "1", "night", FIXTURE, "--", "step.000").output,
                   "passed 1,");
}

TEST_CASE("slurm.an_interrupt_cancels_the_job") {
    enter_scratch_folder();
    write_command("sbatch", "echo '7;north'; kill -TERM $PPID; exec sleep 60");
    write_command("scancel", "echo \"$@\" >cancelled");
    CHECK_CONTAINS(WITH_OUR_COMMANDS(2, "night", FIXTURE).errors, "job 7 is cancelled");
    CHECK_STR_EQ(read_file("cancelled"), "--clusters north 7\n");
}
