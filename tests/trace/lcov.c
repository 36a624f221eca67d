#include <stdlib.h>
#include <unistd.h>

#include "fixture.h"

#define UNOPENED WC_SOURCE_DIR "/tests/trace/trace_unopened.hip"
#define LCOV "--lcov", "device.info"

/* The count of the line of `source` that is marked `word`, or -1 if it is not listed. */
static long count_of(const char *source, const char *word) {
    const char *record = strstr(read_file("device.info"), wc_sprintf("%s\n", strrchr(source, '/')));
    const char *key = wc_sprintf("\nDA:%zu,", line_marked(source, word));
    const char *line = record ? strstr(record, key) : NULL;
    return line && line < strstr(record, "end_of_record") ? strtol(line + strlen(key), NULL, 10) : -1;
}

/* The build's other kernels lie in the same folder as these, and would only take time. */
static void keep_kernels(const char *branches) {
    const char *const links[][2] = {{branches, "gfx942/trace_kernels.co"},
                                    {"gfx942/trace_unopened.co", "gfx942/trace_unopened.co"},
                                    {"gfx1201/trace_kernels.co", "gfx1201/trace_kernels.co"}};
    RUN_EXPECTING(0, "mkdir", "gfx942", "gfx1201");
    for (size_t i = 0; i < WC_COUNT(links); i++)
        REQUIRE_EQ(symlink(wc_sprintf(WC_BINARY_DIR "/share/wavecheck/kernels/%s", links[i][0]), links[i][1]),
                   0);
    set_variable("WAVECHECK_KERNEL_PATH", ".");
}

TEST_CASE("lcov.counts threads, and lists what never ran") {
    enter_scratch_folder();
    CHECK_CONTAINS(EXEC(0, LCOV, PROGRAM, "branches", "float").errors, "coverage written to ");
    CHECK_EQ(count_of(KERNELS, "RAMP"), 2 * 2 * 128);
    CHECK_EQ(count_of(KERNELS, "ODD"), 16);
    CHECK_EQ(count_of(KERNELS, "INLINED"), 16);
    CHECK_EQ(count_of(KERNELS, "BEYOND"), 0);
    CHECK_EQ(count_of(KERNELS, "END"), 32);
    CHECK_EQ(count_of(KERNELS, "IDLE"), 0);
    CHECK_EQ(count_of(UNOPENED, "UNOPENED"), 0);
    const char *file = read_file("device.info");
    CHECK_CONTAINS(file, "\nFNDA:32,branches\nFNDA:0,idle\n");
    CHECK_EQ(count_occurrences(file, "SF:"), 2);
}

TEST_CASE("lcov.lists the kernels of a program that launches none") {
    enter_scratch_folder();
    EXEC(0, LCOV, PROGRAM);
    CHECK_EQ(count_of(KERNELS, "RAMP"), 0);
}

TEST_CASE("lcov.adds up runs at once, children, and a process that dies") {
    enter_scratch_folder();
    RUN_EXPECTING(0, "sh", "-c",
                  "for run in 1 2 3 4 5 6; do \"$0\" exec --arch gfx942 --lcov device.info \"$1\" branches & "
                  "done; wait",
                  WC_BINARY_DIR "/bin/wavecheck", PROGRAM);
    CHECK_EQ(count_of(KERNELS, "ODD"), 6 * 16);
    CHECK_CONTAINS(
        EXEC(9, LCOV, "sh", "-c", "cd /; \"$0\" beyond & \"$0\" beyond die; wait; exit 9", PROGRAM).errors,
        "coverage added to the earlier runs in ");
    CHECK_EQ(count_of(KERNELS, "ODD"), 8 * 16);
    CHECK_EQ(count_of(KERNELS, "BEYOND"), 2 * 3);
}

TEST_CASE("lcov.adds up a suite's cases and targets, and lists code objects that no case opened") {
    enter_scratch_folder();
    keep_kernels("gfx942/trace_kernels.co");
    RUN_SUITE(0, LCOV, "--arch", "gfx942");
    CHECK_EQ(count_of(KERNELS, "ODD"), 2 * 16);
    CHECK_EQ(count_of(UNOPENED, "UNOPENED"), 0);
    RUN_SUITE(0, LCOV, "--arch", "gfx1201", "--no-isolate");
    set_variable("WAVECHECK_LCOV", "device.info");
    RUN_SUITE(42, "crashes", "--arch", "gfx942");
    CHECK_EQ(count_of(KERNELS, "ODD"), 5 * 16);
    CHECK_EQ(count_of(KERNELS, "BEYOND"), 2 * 3);
}

TEST_CASE("lcov.follows calls and branches at -O0") {
    enter_scratch_folder();
    keep_kernels("gfx942/trace_kernels_O0.co");
    RUN_SUITE(0, LCOV, "within", "--arch", "gfx942");
    CHECK_EQ(count_of(KERNELS, "INLINED"), 16);
    CHECK_EQ(count_of(KERNELS, "ODD"), 16);
    CHECK_EQ(count_of(KERNELS, "BEYOND"), 0);
}

TEST_CASE("lcov.says what code without a line table lacks") {
    enter_scratch_folder();
    keep_kernels("gfx942/trace_no_lines.co");
    CHECK_CONTAINS(RUN_SUITE(42, LCOV, "within", "--arch", "gfx942").errors,
                   "code object of unopened, for want of a line table: compile with -gline-tables-only");
}

TEST_CASE("lcov.keeps the records of other tools, and any other file, as they are") {
    enter_scratch_folder();
    const char *host = "TN:\nSF:/host.c\nDA:1,2\nBRDA:1,0,0,-\nend_of_record\n";
    write_file("device.info", host);
    EXEC(0, LCOV, PROGRAM);
    CHECK_CONTAINS(read_file("device.info"), host);
    static const char *const others[] = {"int main(void);\n", "SF:/host.c\nDA:1,2\n"};
    for (size_t i = 0; i < WC_COUNT(others); i++) {
        write_file("device.info", others[i]);
        CHECK_CONTAINS(EXEC(2, LCOV, PROGRAM).errors, "is not an lcov file");
        CHECK_STR_EQ(read_file("device.info"), others[i]);
    }
    CHECK_CONTAINS(EXEC(2, "--lcov", "missing/device.info", PROGRAM).errors, "No such file");
    CHECK_CONTAINS(EXEC(2, "--lcov", "/dev/null", PROGRAM).errors, "not a plain file");
}

TEST_CASE("lcov.genhtml reads it, and so does a later run after lcov has rewritten it") {
    require_program("genhtml");
    enter_scratch_folder();
    EXEC(0, "--lcov", "first.info", PROGRAM, "branches");
    RUN_EXPECTING(0, "lcov", "-a", "first.info", "-a", "first.info", "-o", "device.info");
    EXEC(0, LCOV, PROGRAM, "branches");
    CHECK_EQ(count_of(KERNELS, "ODD"), 3 * 16);
    const program_result page = RUN_EXPECTING(0, "genhtml", "device.info", "-o", "html");
    CHECK_CONTAINS(page.output, "(1 of 5 functions)");
    CHECK_STR_EQ(page.errors, "");
}

TEST_CASE("lcov.is refused on a GPU") {
    enter_scratch_folder();
    CHECK_CONTAINS(RUN_EXPECTING(1, SUITE, "--device", "hardware", LCOV).errors,
                   "--lcov works only on the emulator");
}
