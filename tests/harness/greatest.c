#include <string.h>

#include "fixture.h"

static const language_row suites[] = {{"c", NULL, FIXTURE("greatest")},
                                      {"cxx", NULL, FIXTURE("greatest-cxx")}};

TEST_CASE_TABLE("greatest.each_assertion_can_fail", "", suites) {
    enter_scratch_folder();
    const report run = REPORT_OF(row->program, "[assertions]");
    CHECK_EQ(run.program.status, 1);
    REQUIRE_EQ(run.count, 20);
    for (size_t i = 0; i < run.count; i++)
        CHECK_STR_EQ(status_of(&run.results[i]), i < 19 ? "failed" : "passed");
    CHECK_STR_EQ(first_failure(&run.results[8])->expansion, "Expected: 001\n     Got: 002");
    CHECK_STR_EQ(first_failure(&run.results[14])->expansion, "Expected: odd\n     Got: even");
    CHECK_STR_EQ(first_failure(result_named(&run, "assertions.all_but#18"))->message, "a message of its own");
}

TEST_CASE_TABLE("greatest.verdicts_are_the_same_in_place_and_isolated", "", suites) {
    enter_scratch_folder();
    const report run =
        REPORT_OF(row->program, "-s", "verd", "--arch", "gfx1100", GENERATE("--no-isolate", "--isolate"));
    CHECK_EQ(run.program.status, 1);
    CHECK_STR_EQ(statuses(&run),
                 "verdicts.only_passes=passed verdicts.skips=skipped verdicts.sum_is_positive_low=failed "
                 "verdicts.sum_is_positive_high=passed verdicts.gated=skipped ");
    CHECK_EQ(count_occurrences(run.program.output, "<>"), 5);
    CHECK_STR_EQ(result_named(&run, "verdicts.gated")->reason, "gfx1100 lacks HasMFMA");
}

TEST_CASE("greatest.flags") {
    const char *const suite = FIXTURE("greatest");
    enter_scratch_folder();
    CHECK_CONTAINS(RUN_EXPECTING(1, suite, "--arch", "gfx942").output, "Pass: 13, fail: 20, skip: 1.\n");
    CHECK_CONTAINS(RUN_EXPECTING(0, suite, "-t", "sum", "-x", "low").output, "Pass: 1, fail: 0, skip: 0.\n");
    CHECK_CONTAINS(RUN_EXPECTING(1, suite, "-f").output, "Pass: 0, fail: 1, skip: 0.\n");
    CHECK_CONTAINS(RUN_EXPECTING(0, suite, "-v", "-t", "only").output, "PASS only_passes: \n");
    CHECK_CONTAINS(RUN_EXPECTING(1, suite, "-t", "low").output, "FAIL sum_is_positive_low: not positive (");
    CHECK_CONTAINS(RUN_EXPECTING(134, suite, "-a", "-t", "low").output, "not positive");
    CHECK_STR_EQ(RUN_EXPECTING(0, suite, "-l", "-s", "verdicts", "-t", "sum").output,
                 "\n* Suite verdicts:\n  sum_is_positive_low\n  sum_is_positive_high\n");
    RUN_EXPECTING(0, suite, "-e", "-t", "only_passes", "--", "--its-own");
    RUN_EXPECTING(2, suite, "-e", "-t", "only");
    RUN_EXPECTING(4, suite, "-t", "skips");
    RUN_EXPECTING(0, suite, "registered", "--isolate");
    CHECK_CONTAINS(RUN_EXPECTING(1, suite, "-t").errors, "-t takes a name");
    CHECK_CONTAINS(RUN_EXPECTING(0, suite, "-h").output, "--arch");
}

static const char *shuffled_with(const char *seed) {
    const char *order = "",
               *output = RUN_EXPECTING(0, FIXTURE("greatest"), "-s", "shuffled", "--rng-seed", seed).output;
    for (int i = 0; i < 8; i++)
        CHECK_EQ(count_occurrences(output, wc_sprintf("@%d", i)), 1);
    while ((output = strchr(output, '@')))
        order = wc_sprintf("%s%c", order, *++output);
    return order;
}

TEST_CASE("greatest.shuffles_run_each_test_once") {
    enter_scratch_folder();
    CHECK(strcmp(shuffled_with("1"), shuffled_with("2")) != 0);
}

TEST_CASE_TABLE("greatest.gates_are_listed", "", suites) {
    enter_scratch_folder();
    CHECK_CONTAINS(RUN_EXPECTING(0, row->program, "--dry-run", "--arch", "gfx1100").output,
                   "skip  verdicts.gated: gfx1100 lacks HasMFMA\n");
    CHECK_CONTAINS(RUN_EXPECTING(0, row->program, "--list-ctest").output, ";verdicts;cap-HasMFMA\"");
}
