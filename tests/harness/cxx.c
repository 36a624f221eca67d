/* The part of Catch2 that only C++ has. */
#include <string.h>

#include "fixture.h"

#define PORTABLE FIXTURE("portable-cxx")
#define BARE FIXTURE("bare")

TEST_CASE("cxx.right_checks_pass_and_wrong_ones_fail") {
    enter_scratch_folder();
    const report right = REPORT_OF(PORTABLE, "~[wrong]~[mixed]~[messages]");
    INFO("%s", right.program.output);
    CHECK_EQ(right.program.status, 0);
    const report wrong = REPORT_OF(PORTABLE, "[wrong]");
    CHECK_EQ(result_named(&wrong, "wrong")->failed_checks, 17);
    for (size_t i = 0; i < wrong.count; i++) {
        CAPTURE(wrong.results[i].name);
        CHECK_STR_EQ(status_of(&wrong.results[i]), "failed");
        CHECK_EQ(wrong.results[i].passed_checks, 0);
    }
    const report mixed = REPORT_OF(PORTABLE, "[mixed]");
    CHECK_STR_EQ(statuses(&mixed), "one type fails - char=passed one type fails - int=failed ");
}

/* What the cases printed, the messages that their failures showed, and the totals. */
static const char *story_of(const char *program, const char *spec, const char *section) {
    const char *const argv[] = {program, spec, "--order=decl", section ? "-c" : NULL, section, NULL};
    const program_result run = run_program(argv);
    const char *printed = "", *others = wc_sprintf("status %d\n", run.status);
    for (char *rest = wc_sprintf("%s", run.output); rest;) {
        const char *line = strsep(&rest, "\n");
        if (*line == '@')
            printed = wc_sprintf("%s%s\n", printed, line);
        else if (wc_starts_with(line, "  @") || wc_starts_with(line, "All tests passed") ||
                 wc_starts_with(line, "assertions:"))
            others = wc_sprintf("%s%s\n", others, line);
    }
    return wc_sprintf("%s%s", printed, others);
}

TEST_CASE("catch2.cxx_cases_have_the_same_names_and_fates") {
    require_catch2();
    enter_scratch_folder();
    CHECK_STR_EQ(RUN_EXPECTING(0, PORTABLE, "--list-tests").output,
                 RUN_EXPECTING(0, FIXTURE("catch2-cxx"), "--list-tests", "--order=decl").output);
    char *names = wc_sprintf("%s", RUN_EXPECTING(0, PORTABLE, "--list-tests", "-v", "quiet").output);
    REQUIRE_GE(count_occurrences(names, "\n"), 50);
    while (*names) {
        const char *name = strsep(&names, "\n"), *spec = "";
        CAPTURE(name);
        for (const char *letter = name; *letter; letter++)
            spec = wc_sprintf("%s%s%c", spec, *letter == ',' ? "\\" : "", *letter);
        CHECK_STR_EQ(story_of(PORTABLE, spec, NULL), story_of(FIXTURE("catch2-cxx"), spec, NULL));
    }
    const char *step = story_of(PORTABLE, "Scenario: a wave", "Given: 64 lanes");
    CHECK_CONTAINS(step, "shuffles");
    CHECK_STR_EQ(step, story_of(FIXTURE("catch2-cxx"), "Scenario: a wave", "Given: 64 lanes"));
}

static const language_row bare_builds[] = {{"cxx", NULL, BARE}, {"hip", NULL, FIXTURE("bare-hip")}};

TEST_CASE_TABLE("cxx.each_instance_has_its_own_gates", "", bare_builds) {
    enter_scratch_folder();
    CHECK_STR_EQ(listed_needs(row->program, "[gate]"),
                 "MaxLdsSize>=1024 ;HasMFMA MaxLdsSize>=8192 ;HasWMMA ;!HasMFMA ;HasMFMA ;");
    const report run = REPORT_OF(row->program, "[gate]", "--arch", "gfx1100");
    CHECK_STR_EQ(statuses(&run), "typed - char=passed typed - double=skipped fixture=passed "
                                 "typed fixture - int=passed Scenario: gated=skipped ");
    CHECK_CONTAINS(RUN_EXPECTING(0, row->program, "typed - double", "--list-ctest").output,
                   ";gate;cap-HasMFMA;");
}

TEST_CASE("cxx.each_instance_has_its_own_process") {
    enter_scratch_folder();
    const report run = REPORT_OF(BARE, "[crash]");
    REQUIRE_EQ(run.count, 2);
    CHECK_EQ(first_failure(result_named(&run, "crash - 32"))->kind, WC_FAILURE_CRASH);
    CHECK_STR_EQ(status_of(result_named(&run, "crash - 64")), "passed");
}

TEST_CASE("cxx.failures_show_values_and_wishes") {
    static const char *const expansions[] = {
        "'a' == 10",
        "7 == 0",
        "1.5 == Approx( 1.0 )",
        "1.5f ( is within 2 ULPs of 1.0f or is within 25% of 1.0 )",
        "\"wave\" not starts, in any case, with: \"W\"",
        ", 0, and 44 more } contains 1",
    };
    enter_scratch_folder();
    const report run = REPORT_OF(BARE, "shows,streams", "--rounds", "12", "--loud");
    const wc_result *shows = result_named(&run, "shows");
    REQUIRE_EQ(shows->events.count, WC_COUNT(expansions));
    for (size_t i = 0; i < WC_COUNT(expansions); i++)
        CHECK_CONTAINS(shows->events.items[i].expansion, expansions[i]);
    CHECK_STR_EQ(first_failure(result_named(&run, "streams"))->message, "{ 1, 2 }  12 1\nend\n");
    CHECK_CONTAINS(run.program.output, "  some := 3\n  none := { }\n  value := global\n");
    CHECK_CONTAINS(RUN_EXPECTING(42, BARE, "leaves a message").output, "inside a message");
    CHECK_CONTAINS(RUN_EXPECTING(1, BARE, "--rounds", "12x").errors, "--rounds takes N, not '12x'");
}

TEST_CASE("cxx.generators_reach_every_value") {
    enter_scratch_folder();
    const report run = REPORT_OF(BARE, "[passes]");
    CHECK_EQ(run.program.status, 0);
    CHECK_EQ(result_named(&run, "generates locals")->passed_checks, 2);
    CHECK_EQ(result_named(&run, "generates in a template")->passed_checks, 2 * 2);
    CHECK_EQ(result_named(&run, "generates in a generator")->passed_checks, 1 + 3);
}

static const char *random_values(const char *spec, const char *seed) {
    const report run = REPORT_OF(BARE, spec, "--no-isolate", "--order=lex", "--rng-seed", seed);
    const wc_result *result = result_named(&run, "random");
    REQUIRE_EQ(result->events.count, 3);
    const wc_event *events = result->events.items;
    CHECK(strcmp(events[0].message, events[1].message) != 0);
    return wc_sprintf("%s %s %s", events[0].message, events[1].message, events[2].message);
}

TEST_CASE("cxx.random_values_follow_the_seed") {
    enter_scratch_folder();
    CHECK_STR_EQ(random_values("random", "5"), random_values("random,[passes]", "5"));
    CHECK(strcmp(random_values("random", "5"), random_values("random", "6")) != 0);
}
