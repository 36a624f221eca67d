/* A run that is stopped, killed or out of disk loses nothing, and says so. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "fixture.h"

#define LAST_STEPS "step.10*" /* eight, of which the sixth makes trouble */

static void check_resume_finishes(size_t steps_in_all) {
    unlink("trouble");
    RUN_FIXTURE(0, LAST_STEPS, "--resume", "--reporter", "junit::out=junit.xml");
    CHECK_EQ(count_occurrences(read_file("steps"), "step."), steps_in_all);
    CHECK_EQ(count_occurrences(read_file("junit.xml"), "<testcase "), 8);
    CHECK_EQ(read_journal()->results.count, 8);
    RUN_EXPECTING(0, WAVECHECK, "report", JOURNAL);
}

TEST_CASE("journal.sigterm_leaves_valid_reports") {
    enter_scratch_folder();
    write_file("trouble", "Terminate");
    CHECK_CONTAINS(RUN_FIXTURE(RUN_STOPPED, LAST_STEPS, "--reporter", "junit::out=junit.xml", "--reporter",
                               "json::out=report.json")
                       .errors,
                   "stopped by signal 15");
    CHECK(sleeper_dies());
    CHECK_EQ(count_occurrences(read_file("junit.xml"), "<testcase "), 8);
    CHECK_CONTAINS(read_file("junit.xml"), "</testsuites>");
    json_t *report = json_load_file("report.json", 0, NULL);
    CHECK(report != NULL);
    json_decref(report);
    CHECK_CONTAINS(RUN_EXPECTING(1, WAVECHECK, "report", JOURNAL).output,
                   "Not run (3):\n  host/step.105: stopped by signal 15");
    check_resume_finishes(9);
}

TEST_CASE("journal.resume_finishes_after_sigkill") {
    enter_scratch_folder();
    write_file("trouble", "Kill");
    RUN_FIXTURE(128 + SIGKILL, LAST_STEPS);
    CHECK(sleeper_dies());
    CHECK_CONTAINS(RUN_EXPECTING(1, WAVECHECK, "report", JOURNAL).output, "killed during step.105");
    SECTION("between two records") {
    }
    SECTION("in the middle of a record") {
        write_file(JOURNAL, wc_sprintf("%s{\"result\":{\"name\":\"step.105\",\"stat", read_file(JOURNAL)));
    }
    check_resume_finishes(9);
    check_resume_finishes(9);
}

TEST_CASE("journal.resume_passes_a_case_that_keeps_killing_the_run") {
    enter_scratch_folder();
    write_file("trouble", "Kill");
    RUN_FIXTURE(128 + SIGKILL, LAST_STEPS, "--resume");
    RUN_FIXTURE(128 + SIGKILL, LAST_STEPS, "--resume");
    RUN_FIXTURE(CASES_FAILED, LAST_STEPS, "--resume");
    CHECK_EQ(result_of("step.105")->status, WC_STATUS_FAILED);
    CHECK_EQ(result_of("step.107")->status, WC_STATUS_PASSED);
}

TEST_CASE("journal.resume_keeps_earlier_failures") {
    enter_scratch_folder();
    RUN_FIXTURE(CASES_FAILED, "rerun.flaky");
    RUN_FIXTURE(CASES_FAILED, "rerun.flaky", "--resume");
    RUN_FIXTURE(0, "rerun.flaky");
}

TEST_CASE("journal.resume_refuses_another_run") {
    enter_scratch_folder();
    RUN_FIXTURE(0, "step.000", "--rng-seed", "7");
    const char *before = read_file(JOURNAL);
    CHECK_CONTAINS(RUN_FIXTURE(RUN_STOPPED, "step.000", "--resume").errors, "a different \"seed\" (7)");
    CHECK_CONTAINS(RUN_FIXTURE(RUN_STOPPED, "step.001", "--rng-seed", "7", "--resume").errors, "\"cases\"");
    CHECK_STR_EQ(read_file(JOURNAL), before);
    CHECK_CONTAINS(RUN_EXPECTING(RUN_STOPPED, FIXTURE, "step.000", "--resume").errors, "needs --journal");
}

TEST_CASE("journal.leaves_other_files_alone") {
    enter_scratch_folder();
    write_file(JOURNAL, "my thesis");
    CHECK_CONTAINS(RUN_FIXTURE(RUN_STOPPED, "step.000").errors, "is not a journal");
    CHECK_STR_EQ(read_file(JOURNAL), "my thesis");

    const int descriptor = open(JOURNAL, O_RDONLY | O_CLOEXEC);
    REQUIRE_GE(descriptor, 0);
    CHECK_EQ(flock(descriptor, LOCK_EX), 0);
    CHECK_CONTAINS(RUN_FIXTURE(RUN_STOPPED, "step.000").errors, "another run is writing");
    close(descriptor);
}

TEST_CASE("journal.a_full_disk_is_an_error") {
    enter_scratch_folder();
    CHECK_CONTAINS(RUN_EXPECTING(RUN_STOPPED, FIXTURE, "step.000", "--journal", "/dev/full").errors,
                   "No space left");
    CHECK_CONTAINS(RUN_EXPECTING(RUN_STOPPED, FIXTURE, "step.000", "-r", "junit", "-o", "/dev/full").errors,
                   "No space left");
    /* Room for 1024 bytes: the header and a few results. */
    CHECK_CONTAINS(RUN_EXPECTING(RUN_STOPPED, "sh", "-c", "ulimit -f 2 && exec \"$@\"", "sh", FIXTURE,
                                 "--journal", JOURNAL, LAST_STEPS)
                       .errors,
                   "cannot write the journal");
    CHECK_CONTAINS(RUN_EXPECTING(1, WAVECHECK, "report", JOURNAL).output, "Not run");
    RUN_FIXTURE(0, LAST_STEPS, "--resume");
    CHECK_EQ(read_journal()->results.count, 8);
}

static void run_shard(int index, const char *journal) {
    RUN_EXPECTING(0, FIXTURE, LAST_STEPS, "--shard-count", "4", "--shard-index", wc_sprintf("%d", index),
                  "--journal", journal, "--order", "rand", "--rng-seed", "5");
}

TEST_CASE("shards.merge_finds_missing_and_duplicated_cases") {
    enter_scratch_folder();
    for (int index = 0; index < 3; index++)
        run_shard(index, "shards/");
    CHECK_CONTAINS(RUN_EXPECTING(1, WAVECHECK, "report", "shards").output, "FAILED: missing (2)\n");
    run_shard(3, "shards/");
    CHECK_CONTAINS(RUN_EXPECTING(0, WAVECHECK, "report", "shards").output, "passed 8, failed 0");
    for (int step = 100; step < 108; step++)
        CHECK_EQ(count_occurrences(read_file("steps"), wc_sprintf("step.%d", step)), 1);
    run_shard(1, JOURNAL);
    CHECK_CONTAINS(RUN_EXPECTING(1, WAVECHECK, "report", "shards", JOURNAL).output,
                   "FAILED: duplicated (2)\n");
}

TEST_CASE("shards.a_folder_keeps_the_latest_run_of_each_selection") {
    enter_scratch_folder();
    RUN_EXPECTING(CASES_FAILED, FIXTURE, "rerun.flaky", "--journal", "a b/c/");
    RUN_EXPECTING(0, FIXTURE, "rerun.flaky", "--journal", "a b/c", "--rng-seed", "9");
    RUN_EXPECTING(0, FIXTURE, "rerun.flaky", "--journal", "a b/c", "--arch", "MI300X");
    const char *report = RUN_EXPECTING(0, WAVECHECK, "report", "a b").output;
    CHECK_CONTAINS(report, "passed 2, failed 0");
    CHECK_CONTAINS(report, "gfx942");
}
