/* The harness beside Catch2: compile time, the cost of a passed check, and listing. Each figure is the least
 * CPU time of several runs, child processes included. */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/file.h"
#include "support/memory.h"
#include "support/process.h"

enum { COMPILE_RUNS = 3, PROGRAM_RUNS = 7, CHECKS = 20000000, SECONDS_ALLOWED = 600 };

typedef struct framework {
    const char *source, *program, *compiler, *standard;
    const char *prelude; /* includes, and ADD(name), which registers a case at run time */
    const char *const *libraries;
} framework;

static const char *const our_libraries[] = {LIBRARY_DIR "/libwavecheck.a",
                                            LIBRARY_DIR "/libwavecheck_arch.a",
                                            LIBRARY_DIR "/libwavecheck_support.a",
                                            "-ljansson",
                                            "-lelf",
                                            "-lmsgpackc",
                                            "-lsodium",
                                            "-lm",
                                            NULL};
static const char *const catch2_libraries[] = {"-L" CATCH2_LIBRARIES, "-Wl,-rpath," CATCH2_LIBRARIES,
                                               "-lCatch2Main", "-lCatch2", NULL};

static const char our_prelude[] =
    "#include <wavecheck/wavecheck.h>\n"
    "#define ADD(name) wc_register_plain_case(__FILE__, 1, \"f\", 0, name, \"[many]\", 0)\n";
static const char catch2_prelude[] = "#include <catch2/catch_test_macros.hpp>\n"
                                     "#define CHECK_EQ(a, b) CHECK(a == b)\n"
                                     "#define ADD(name) REGISTER_TEST_CASE(+[] {}, name, \"[many]\")\n";

static const framework frameworks[] = {
    {"catch2.cpp", "./catch2", CXX_COMPILER, "-std=c++17", catch2_prelude, catch2_libraries},
    {"ours.c", "./ours", C_COMPILER, "-std=gnu11", our_prelude, our_libraries},
    {"ours.cpp", "./ours-cxx", CXX_COMPILER, "-std=c++17", our_prelude, our_libraries},
};

static double seconds_of_children(void) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static double least_seconds(int runs, const char *const argv[]) {
    double least = DBL_MAX;
    for (int run = 0; run < runs; run++) {
        const double before = seconds_of_children();
        wc_process_result result;
        wc_error error;
        if (!wc_process_run(argv, SECONDS_ALLOWED, &result, &error))
            wc_panic("%s", error.message);
        if (result.exit_code != 0)
            wc_panic("%s failed:\n%s%s", argv[0], wc_text_string(&result.output),
                     wc_text_string(&result.errors));
        const double seconds = seconds_of_children() - before;
        least = WC_MIN(least, seconds);
        wc_process_result_free(&result);
    }
    return least;
}

static double compile(const framework *with, const char *code, const char *level, bool links) {
    wc_text source = {0};
    wc_text_printf(&source, "%s%s", with->prelude, code);
    wc_error error;
    if (!wc_file_write(with->source, source.data, source.length, &error))
        wc_panic("%s", error.message);
    wc_text_free(&source);
    const char *argv[32] = {with->compiler,
                            with->standard,
                            level,
                            "-I" CATCH2_HEADERS,
                            "-I" SOURCE_DIR "/harness/include",
                            "-I" SOURCE_DIR "/arch/include",
                            "-I" SOURCE_DIR "/support/include",
                            with->source,
                            "-o",
                            with->program};
    const char **next = argv;
    while (*next)
        next++;
    for (const char *const *word = links ? with->libraries : (const char *const[]){"-c", NULL}; *word; word++)
        *next++ = *word;
    return least_seconds(links ? 1 : COMPILE_RUNS, argv);
}

static void print_row(const char *label, const double *figures, const char *unit) {
    printf("%-38s %9.3f %-2s", label, figures[0], unit);
    for (size_t i = 1; i < WC_COUNT(frameworks); i++)
        printf(" %9.3f %-2s (%.3f)", figures[i], unit, figures[i] / figures[0]);
    printf("\n");
    fflush(stdout);
}

static void measure_compiling(const char *label, const char *check, const char *between) {
    wc_text code = {0};
    wc_text_printf(&code, "int value(int);\n");
    for (int test = 0; test < 200; test++) {
        wc_text_printf(&code, "TEST_CASE(\"case %d\", \"[bench]\") {\n", test);
        for (int i = 0; i < 5; i++)
            wc_text_printf(&code, "    %s(value(%d)%s%d);\n", check, i, between, test);
        wc_text_printf(&code, "}\n");
    }
    double seconds[WC_COUNT(frameworks)];
    for (size_t i = 0; i < WC_COUNT(frameworks); i++)
        seconds[i] = compile(&frameworks[i], code.data, "-O0", false);
    print_row(label, seconds, "s");
    wc_text_free(&code);
}

/* Cases are registered in a loop, because 50,000 of Catch2's would take many minutes to compile. */
static void build_programs(const char *level) {
    char *code =
        wc_format("#include <stdio.h>\n#include <stdlib.h>\n"
                  "static volatile int one = 1;\n"
                  "TEST_CASE(\"plain\") { for (int i = 0; i < %d; i++) { int x = one; CHECK(x == 1); } }\n"
                  "TEST_CASE(\"typed\") { for (int i = 0; i < %d; i++) { int x = one; CHECK_EQ(x, 1); } }\n"
                  "static char names[50000][16];\n"
                  "static int add(void) {\n"
                  "    for (int i = atoi(getenv(\"CASES\")) - 1; i >= 0; i--) { sprintf(names[i], \"case "
                  "%%d\", i); ADD(names[i]); }\n"
                  "    return 0;\n}\n"
                  "#ifdef __cplusplus\nstatic int added = add();\n#else\n"
                  "__attribute__((constructor)) static void start(void) { add(); }\n#endif\n",
                  CHECKS, CHECKS);
    for (size_t i = 0; i < WC_COUNT(frameworks); i++)
        compile(&frameworks[i], code, level, true);
    free(code);
}

static void measure_checks(const char *label, const char *name) {
    double nanoseconds[WC_COUNT(frameworks)];
    setenv("CASES", "0", 1);
    for (size_t i = 0; i < WC_COUNT(frameworks); i++)
        nanoseconds[i] =
            least_seconds(COMPILE_RUNS, (const char *const[]){frameworks[i].program, name, NULL}) * 1e9 /
            CHECKS;
    print_row(label, nanoseconds, "ns");
}

static void measure_listing(const char *cases, const char *reporter) {
    double milliseconds[WC_COUNT(frameworks)];
    setenv("CASES", cases, 1);
    for (size_t i = 0; i < WC_COUNT(frameworks); i++) {
        const char *const argv[] = {frameworks[i].program, "--list-tests", "--order", "decl",
                                    "--reporter",          reporter,       NULL};
        milliseconds[i] = least_seconds(PROGRAM_RUNS, argv) * 1e3;
    }
    char *label = wc_format("list %s cases, %s", cases, reporter);
    print_row(label, milliseconds, "ms");
    free(label);
}

int main(void) {
    if (chdir(SCRATCH_DIR) != 0)
        wc_panic("cannot enter %s", SCRATCH_DIR);
    printf("%-38s %12s %20s %20s\n", "", "Catch2 " CATCH2_VERSION, "C (ratio)", "C++ (ratio)");
    measure_compiling("compile 200 x 5 CHECK, -O0", "CHECK", " == ");
    measure_compiling("compile 200 x 5 CHECK_EQ, -O0", "CHECK_EQ", ", ");
    build_programs("-O0");
    measure_checks("a passed CHECK, -O0", "plain");
    measure_checks("a passed CHECK_EQ, -O0", "typed");
    build_programs("-O2");
    measure_checks("a passed CHECK, -O2", "plain");
    measure_checks("a passed CHECK_EQ, -O2", "typed");
    static const char *const sizes[] = {"200", "5000", "50000"};
    for (size_t i = 0; i < WC_COUNT(sizes); i++) {
        measure_listing(sizes[i], "console");
        measure_listing(sizes[i], "json");
    }
    return 0;
}
