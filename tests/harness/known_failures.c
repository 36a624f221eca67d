#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "harness/known_failures.h"

static const char *file_with(const char *members) {
    return wc_sprintf("{\"version\": 1, \"failures\": [\n{%s}]}", members);
}

static void forget_entries(void *unused) {
    (void)unused;
    wc_known_failures_reset();
}

/* The status of a case that ran on an emulated gfx942 and failed in the given ways. */
static const char *judged(const char *members, const wc_failure_kind *kinds, size_t count) {
    wc_known_failures_reset();
    wc_defer(forget_entries, NULL);
    const char *text = file_with(wc_sprintf("\"reason\": \"why\", %s", members));
    wc_error error;
    REQUIRE_OK(wc_known_failures_parse("ours.json", text, strlen(text), &error), error);
    wc_result result = {.name = wc_strdup("cg.tile[4].w64"),
                        .status = WC_STATUS_PASSED,
                        .device = wc_strdup("emulator"),
                        .emulated = true,
                        .hip_version = wc_strdup("5.2.21153"),
                        .compiler_version = wc_strdup("clang 22.1.8")};
    for (size_t i = 0; i < count; i++)
        wc_result_add_failure(&result, kinds[i], "sizes differ");
    wc_known_failures_apply(&result, wc_arch_find("gfx942", NULL));
    const char *status = status_of(&result);
    wc_result_free(&result);
    return status;
}

#define ANY_MISMATCH "\"cases\": \"*\", \"kind\": \"mismatch\""

TEST_CASE("known_failures.apply_only_where_they_say") {
    static const struct {
        const char *members;
        bool applies;
    } entries[] = {
        {"\"cases\": [\"other\", \"cg.*[4].w*4\"], \"kind\": [\"finding\", \"mismatch\"]", true},
        {"\"cases\": \" CG.Tile* \", \"kind\": \"mismatch\"", true},
        {"\"cases\": \"cg.tile\", \"kind\": \"mismatch\"", false},
        {ANY_MISMATCH ", \"targets\": [\"gfx90a\", \"MI300X\"]", true},
        {ANY_MISMATCH ", \"targets\": \"gfx950\"", false},
        {ANY_MISMATCH ", \"needs\": \"DefaultWavefrontSize==64\"", true},
        {ANY_MISMATCH ", \"needs\": \"HasWave32\"", false},
        {ANY_MISMATCH ", \"device\": \"emulated\"", true},
        {ANY_MISMATCH ", \"device\": \"hardware\"", false},
        {ANY_MISMATCH ", \"hip\": \"5.2\", \"compiler\": \">=22 <=22.1\"", true},
        {ANY_MISMATCH ", \"hip\": \">=5.10\"", false},
        {ANY_MISMATCH ", \"hip\": \">5.2\"", false},
        {ANY_MISMATCH ", \"compiler\": \"<22\"", false},
        {ANY_MISMATCH ", \"runtime\": \">=0\"", false},
    };
    for (size_t i = 0; i < WC_COUNT(entries); i++) {
        CAPTURE(entries[i].members);
        CHECK_STR_EQ(judged(entries[i].members, (wc_failure_kind[]){WC_FAILURE_MISMATCH}, 1),
                     entries[i].applies ? "known-failure" : "failed");
        CHECK_STR_EQ(judged(entries[i].members, NULL, 0), entries[i].applies ? "failed" : "passed");
    }
}

TEST_CASE("known_failures.excuse_no_other_failure") {
    const wc_failure_kind kinds[] = {WC_FAILURE_MISMATCH,
                                     GENERATE(WC_FAILURE_CRASH, WC_FAILURE_REFUSAL, WC_FAILURE_ASSERTION)};
    CHECK_STR_EQ(judged(ANY_MISMATCH, kinds, 2), "failed");
    CHECK_STR_EQ(judged(ANY_MISMATCH, kinds + 1, 1), "failed");
    CHECK_STR_EQ(judged(ANY_MISMATCH ", \"message\": \"sizes\"", kinds, 1), "known-failure");
    CHECK_STR_EQ(judged(ANY_MISMATCH ", \"message\": \"ranks\"", kinds, 1), "failed");
    CHECK_STR_EQ(judged(ANY_MISMATCH ", \"intermittent\": true", NULL, 0), "passed");
}

TEST_CASE("known_failures.in_a_run") {
    enter_scratch_folder();
    write_file("our list.json", file_with("\"cases\": [\"twice\", \"Mat\", \"skipper\", \"end.abort\"], "
                                          "\"kind\": \"assertion\", \"reason\": \"größe < 2\""));
    setenv("WAVECHECK_KNOWN_FAILURES", "our list.json", 1);
    const char *output =
        RUN_EXPECTING(0, FIXTURE("portable"), "twice", "-r", "console", "-r", "junit::out=junit").output;
    CHECK_CONTAINS(output, "known failure: größe < 2\n");
    CHECK_CONTAINS(read_file("junit"), "<skipped message=\"known failure: größe &lt; 2\"");
    CHECK_EQ(count_occurrences(read_file("junit"), "<failure"), 0);
    CHECK_CONTAINS(RUN_EXPECTING(42, FIXTURE("portable"), "Mat").output,
                   "now passes: remove or narrow its entry in our list.json");
    RUN_EXPECTING(4, FIXTURE("portable"), "skipper");
    CHECK_CONTAINS(RUN_EXPECTING(42, FIXTURE("odd"), "end.abort").output, "failed in another way");
    write_file("crash.json", file_with("\"cases\": \"end.abort\", \"kind\": \"crash\", \"reason\": \"why\""));
    RUN_EXPECTING(0, FIXTURE("odd"), "end.abort", "--known-failures", "crash.json");
    RUN_EXPECTING(0, FIXTURE("odd"), "end.abort", "--known-failures", "crash.json", "--no-isolate");
    CHECK_CONTAINS(RUN_EXPECTING(1, FIXTURE("odd"), "--known-failures", "absent.json").errors, "absent.json");
}

TEST_CASE("known_failures.a_flood_of_them_hides_no_other_failure") {
    enter_scratch_folder();
    const char *entry = "\"cases\": \"flood\", \"kind\": \"assertion\", \"reason\": \"r\", \"message\": ";
    write_file("some.json", file_with(wc_sprintf("%s\"common\"", entry)));
    write_file("rest.json", file_with(wc_sprintf("%s\"rare\"", entry)));
    const char *output = RUN_EXPECTING(42, FIXTURE("odd"), "flood", "--known-failures", "some.json").output;
    CHECK_CONTAINS(output, "  rare\n");
    CHECK_CONTAINS(output, "and 100 more failed checks");
    RUN_EXPECTING(0, FIXTURE("odd"), "flood", "--known-failures", "some.json", "--known-failures",
                  "rest.json");
}

TEST_CASE("known_failures.malformed_entries_get_line_and_cause") {
    static const char *const entries[][2] = {
        {ANY_MISMATCH, "reason"},
        {ANY_MISMATCH ", \"reason\": \" \"", "\"reason\" is empty"},
        {"\"cases\": [], \"kind\": \"crash\", \"reason\": \"r\"", "\"cases\" is empty"},
        {"\"cases\": \"*\", \"kind\": \"misuse\", \"reason\": \"r\"", "assertion, mismatch, "},
        {ANY_MISMATCH ", \"reason\": \"r\", \"target\": \"gfx942\"", "targets"},
        {ANY_MISMATCH ", \"reason\": \"r\", \"targets\": \"gfx9422\"", "gfx942"},
        {ANY_MISMATCH ", \"reason\": \"r\", \"needs\": \"HasMFNA\"", "HasMFMA"},
        {ANY_MISMATCH ", \"reason\": \"r\", \"device\": \"gpu\"", "\"emulated\" or \"hardware\""},
        {ANY_MISMATCH ", \"reason\": \"r\", \"hip\": \"5.x\"", "not a range of versions"},
        {ANY_MISMATCH ", \"reason\": \"r\", \"hip\": 5.2", "hip"},
    };
    for (size_t i = 0; i < WC_COUNT(entries); i++) {
        const char *text = file_with(entries[i][0]);
        wc_error error = {""};
        CHECK_FALSE(wc_known_failures_parse("ours.json", text, strlen(text), &error));
        CHECK_CONTAINS(error.message, "ours.json:2: ");
        CHECK_CONTAINS(error.message, entries[i][1]);
    }
}
