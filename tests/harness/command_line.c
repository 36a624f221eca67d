/* Each row holds what Catch2 3.16 does. One test holds wavecheck to the rows, and another to Catch2 itself.
 */
#include <stdlib.h>
#include <string.h>

#include "fixture.h"

typedef struct invocation {
    const char *arguments[7];
    int status;
    const char *selected; /* if not null, what --list-tests gives */
} invocation;

#define VISIBLE "vec add|vec mul|Mat|a,b [x] c\\d;e|star*|starry|sec|gen|"

static const invocation invocations[] = {
    {{NULL}, 0, VISIBLE},
    {{" VEC Add "}, 0, "vec add|"},
    {{"\"vec add\""}, 0, "vec add|"},
    {{"vec"}, 2, ""},
    {{"vec*"}, 0, "vec add|vec mul|"},
    {{"*mul"}, 0, "vec mul|"},
    {{"~[bad]*ar*"}, 0, "star*|starry|"},
    {{"v*d"}, 2, ""},
    {{"vec ad?"}, 2, ""},
    {{"[ve*]"}, 2, ""},
    {{"star\\*"}, 0, "star*|starry|"},
    {{"[VEC]"}, 0, "vec add|vec mul|hid|"},
    {{"[vec][fast]"}, 0, "vec add|"},
    {{"vec*[fast]"}, 0, "vec add|"},
    {{"[slow],Mat,vec mul"}, 0, "vec mul|Mat|"},
    {{"vec add", "vec mul"}, 2, ""},
    {{"[vec]", "[slow],Mat"}, 0, "vec mul|Mat|"},
    {{"~[vec][fast]"}, 0, "Mat|"},
    {{"exclude:[odd]", "exclude:vec*", "~[flow]"}, 0, "Mat|"},
    {{"a\\,b \\[x\\] c\\\\d;e"}, 0, "a,b [x] c\\d;e|"},
    {{"[.bad]"}, 42, "twice|early|fail then skip|"},
    {{"[vec"}, 0, "vec add|vec mul|hid|"},
    {{"Mat,"}, 0, "Mat|"},
    {{"[]"}, 0, VISIBLE},
    {{","}, 0, VISIBLE},
    {{"Mat,nope"}, 0, "Mat|"},
    {{"[a,b]"}, 5, NULL},
    {{"-f", "names"}, 0, "vec add|Mat|hid|"},
    {{"-#", "[#portable][slow]"}, 0, "vec mul|"},
    {{"[fast],[odd]", "--order=lex"}, 0, "Mat|a,b [x] c\\d;e|star*|starry|vec add|"},
    {{"--shard-count", "3", "--shard-index", "1"}, 0, "a,b [x] c\\d;e|star*|starry|"},
    {{"--shard-count:3", "--shard-index:2"}, 0, "sec|gen|"},
    {{"Mat", "--shard-count", "2", "--shard-index", "1"}, 2, ""},
    {{"nope", "--allow-running-no-tests"}, 0, NULL},
    {{"Mat,nope", "-w", "UnmatchedTestSpec"}, 3, NULL},
    {{"nope", "-w", "UnmatchedTestSpec"}, 3, NULL},
    {{"skipper"}, 4, NULL},
    {{"skipper", "--allow-running-no-tests"}, 0, NULL},
    {{"skipper,Mat"}, 0, NULL},
    {{"fail then skip"}, 42, NULL},
    {{"may fail"}, 0, NULL},
    {{"should fail"}, 0, NULL},
    {{"should have failed"}, 42, NULL},
    {{"empty section"}, 0, NULL},
    {{"empty section", "-w", "NoAssertions"}, 42, NULL},
    {{"[bad]", "-a"}, 42, NULL},
    {{"[bad]", "-x", "2"}, 42, NULL},
    {{"sec", "-c", "A"}, 0, NULL},
    {{"sec", "-c", "A", "-c", "A2"}, 0, NULL},
    {{"sec", "-c", "A", "-c", "B"}, 0, NULL},
    {{"sec", "-c", "unknown"}, 0, NULL},
    {{"Mat", "--rng-seed", "time", "-d", "yes"}, 0, NULL},
    {{"--help"}, 0, NULL},
    {{"--nonsense"}, 1, NULL},
    {{"-r", "nonsense"}, 1, NULL},
    {{"-r", "xml::nonsense=1"}, 1, NULL},
    {{"Mat", "-r", "Compact::Xours=1"}, 0, NULL},
    {{"--order", "nonsense"}, 1, NULL},
    {{"--rng-seed", "4294967296"}, 1, NULL},
    {{"--shard-count", "0"}, 1, NULL},
    {{"--shard-count", "2", "--shard-index", "2"}, 1, NULL},
    {{"-o", "absent/report"}, 1, NULL},
    {{"-f", "absent"}, 1, NULL},
};

/* Catch2's own default order is random. */
static program_result invoke(const char *program, const invocation *row, const char *const *more) {
    const char *argv[16] = {program}, **next = argv + 1;
    bool has_order = false;
    for (const char *const *argument = row->arguments; *argument; argument++) {
        has_order |= wc_starts_with(*argument, "--order");
        *next++ = *argument;
    }
    if (!has_order)
        *next++ = "--order=decl";
    while (more && *more)
        *next++ = *more++;
    return run_program(argv);
}

static const char *describe(const invocation *row) {
    const char *text = "arguments:";
    for (const char *const *argument = row->arguments; *argument; argument++)
        text = wc_sprintf("%s '%s'", text, *argument);
    return text;
}

static const char *selected_by(const char *program, const invocation *row) {
    char *names = wc_sprintf(
        "%s", invoke(program, row, (const char *const[]){"--list-tests", "-v", "quiet", NULL}).output);
    for (char *end = names; (end = strchr(end, '\n'));)
        *end = '|';
    return names;
}

static void prepare(void) {
    enter_scratch_folder();
    write_file("names", "# a comment\nMat\n\n\"vec add\"\n  hid\n");
}

static void check_rows(const char *program) {
    for (size_t i = 0; i < WC_COUNT(invocations); i++) {
        const invocation *row = &invocations[i];
        INFO("%s", describe(row));
        CHECK_EQ(invoke(program, row, NULL).status, row->status);
        if (row->selected)
            CHECK_STR_EQ(selected_by(program, row), row->selected);
    }
}

TEST_CASE("command_line.selections_and_exit_codes") {
    prepare();
    check_rows(FIXTURE("portable"));
}

/* The lines that the cases print, and the totals of cases. */
static const char *trace_of(const char *output) {
    const char *trace = "";
    for (char *rest = wc_sprintf("%s", output); rest;) {
        const char *line = strsep(&rest, "\n");
        if (*line == '@' || wc_starts_with(line, "All tests passed") || wc_starts_with(line, "No test"))
            trace = wc_sprintf("%s%s\n", trace, line);
    }
    return trace;
}

TEST_CASE("catch2.takes_the_same_paths") {
    require_catch2();
    prepare();
    check_rows(FIXTURE("catch2"));
    for (size_t i = 0; i < WC_COUNT(invocations); i++) {
        INFO("%s", describe(&invocations[i]));
        CHECK_STR_EQ(trace_of(invoke(FIXTURE("portable"), &invocations[i], NULL).output),
                     trace_of(invoke(FIXTURE("catch2"), &invocations[i], NULL).output));
    }
}

TEST_CASE("catch2.lists_the_same_text") {
    static const invocation listings[] = {{.arguments = {"--list-tests"}},
                                          {.arguments = {"--list-tests", "[vec]"}},
                                          {.arguments = {"--list-tests", "Mat"}},
                                          {.arguments = {"--list-tags"}},
                                          {.arguments = {"--list-tags", "*"}}};
    require_catch2();
    prepare();
    for (size_t i = 0; i < WC_COUNT(listings); i++)
        CHECK_STR_EQ(invoke(FIXTURE("portable"), &listings[i], NULL).output,
                     invoke(FIXTURE("catch2"), &listings[i], NULL).output);
}

TEST_CASE("catch2.discovers_our_tests") {
    require_catch2();
    prepare();
    write_file("CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.25)\nproject(user NONE)\nenable_testing()\n"
               "include([[" CATCH2_MODULES "/Catch.cmake]])\n"
               "add_executable(suite IMPORTED)\n"
               "set_target_properties(suite PROPERTIES IMPORTED_LOCATION [[" WC_BINARY_DIR
               "/bin/harness-portable]])\n"
               "catch_discover_tests(suite DISCOVERY_MODE PRE_TEST TEST_SPEC "
               "[=[[odd],skipper,twice]=]\n"
               "  ADD_TAGS_AS_LABELS REPORTER junit OUTPUT_DIR reports OUTPUT_SUFFIX .xml)\n");
    RUN_EXPECTING(0, CMAKE_PROGRAM, "-B", "build");
    const char *output = RUN_EXPECTING(8, CTEST_PROGRAM, "--test-dir", "build").output;
    CHECK_CONTAINS(output, "1 tests failed out of 5");
    CHECK_CONTAINS(output, "skipper (Skipped)");
    CHECK_CONTAINS(output, "twice (Failed)");
    CHECK_CONTAINS(read_file("build/reports/twice.xml"), "<failure message=\"one == 2\" type=\"CHECK\">");
    CHECK_CONTAINS(RUN_EXPECTING(0, CTEST_PROGRAM, "--test-dir", "build", "-L", "odd").output,
                   "0 tests failed out of 3");
}

static const char *listed(const char *spec, const char *seed, const char *shards, const char *shard) {
    return RUN_EXPECTING(0, FIXTURE("c"), spec, "-l", "-v", "quiet", "--order", "rand", "--rng-seed", seed,
                         "--shard-count", shards, "--shard-index", shard)
        .output;
}

TEST_CASE("command_line.shards_run_each_case_once") {
    enter_scratch_folder();
    const char *joined = "";
    for (int shard = 0; shard < 4; shard++) {
        const char *names = listed("*", "5", "4", wc_sprintf("%d", shard));
        CHECK_GE(count_occurrences(names, "\n"), 10);
        joined = wc_sprintf("%s%s", joined, names);
    }
    CHECK_STR_EQ(joined, listed("*", "5", "1", "0"));
}

TEST_CASE("command_line.random_order_follows_the_seed") {
    enter_scratch_folder();
    const char *all = listed("*", "5", "1", "0"), *gates = "";
    CHECK(strcmp(all, listed("*", "6", "1", "0")) != 0);
    for (char *rest = wc_sprintf("%s", all); rest;) {
        const char *name = strsep(&rest, "\n");
        gates = wc_starts_with(name, "gate.") ? wc_sprintf("%s%s\n", gates, name) : gates;
    }
    CHECK_STR_EQ(listed("[gate]", "5", "1", "0"), gates);
}

TEST_CASE("command_line.mistakes_are_explained") {
    enter_scratch_folder();
    CHECK_CONTAINS(RUN_EXPECTING(1, FIXTURE("c"), "--dry-rum").errors, "did you mean --dry-run?");
    CHECK_CONTAINS(RUN_EXPECTING(1, FIXTURE("c"), "--timeout").errors, "--timeout needs a value");
    CHECK_CONTAINS(RUN_EXPECTING(1, FIXTURE("c"), "--timeout", "nan").errors, "not 'nan'");
    CHECK_CONTAINS(RUN_EXPECTING(1, FIXTURE("c"), "--success=no").errors, "takes no value");
    CHECK_CONTAINS(RUN_EXPECTING(2, FIXTURE("c"), "flow.nestd").output, "did you mean \"flow.nested\"?");
    CHECK_CONTAINS(RUN_EXPECTING(1, FIXTURE("c"), "--checks", "all,apj").errors, "no check \"apj\"");
    setenv("WAVECHECK_DEVICE", "gpu", 1);
    CHECK_CONTAINS(RUN_EXPECTING(1, FIXTURE("c")).errors, "WAVECHECK_DEVICE takes auto|hardware|emulator");
    RUN_EXPECTING(0, FIXTURE("c"), "flow.nested", "--device", "auto");
}

TEST_CASE("command_line.input_files_from_windows") {
    enter_scratch_folder();
    write_file("names", "\xef\xbb\xbfMat\r\nvec add\r\n");
    CHECK_STR_EQ(RUN_EXPECTING(0, FIXTURE("portable"), "-lf", "names", "-v", "quiet").output,
                 "vec add\nMat\n");
}

TEST_CASE("command_line.an_empty_input_file_selects_nothing") {
    enter_scratch_folder();
    write_file("names", GENERATE((const char *)"", "\n# a comment\n", "\xef\xbb\xbf\r\n"));
    CHECK_CONTAINS(RUN_EXPECTING(2, FIXTURE("portable"), "-f", "names").output,
                   "No test cases are named in names");
}

TEST_CASE("command_line.the_default_target_is_one_of_the_builds") {
    enter_scratch_folder();
    RUN_EXPECTING(0, FIXTURE("odd"), "target", "--device", "emulator");
}

TEST_CASE("command_line.bad_declarations_are_errors") {
    enter_scratch_folder();
    CHECK_CONTAINS(RUN_EXPECTING(1, FIXTURE("odd"), "--add", "starry", "-l").errors,
                   "duplicate case name \"starry\"");
    CHECK_CONTAINS(RUN_EXPECTING(1, FIXTURE("odd"), "--add", "").errors, "empty name");
    CHECK_CONTAINS(RUN_EXPECTING(1, FIXTURE("odd"), "--add", "x", "--add-tags", "[a").errors, "[one][two]");
    CHECK_CONTAINS(RUN_EXPECTING(1, FIXTURE("odd"), "--add", "x", "--add-tags", "[!mayfial]").errors,
                   "[!mayfail]");
}
