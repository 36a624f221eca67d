/* What the C++ headers cost a file that uses only what an older release had: the instructions that the
 * compiler runs, as Valgrind counts them, beside those with the older release's headers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/file.h"
#include "support/memory.h"
#include "support/process.h"

enum { SECONDS_ALLOWED = 1200 };

static const struct {
    const char *label;
    int cases;
    const char *body;
} files[] = {
    {"one check", 1, "CHECK(value(0) == 1);"},
    {"50 cases of 5 checks", 50,
     "CHECK(value(0) == 1); CHECK(value(1) < 2); REQUIRE(value(2)); CHECK_EQ(value(3), 4); CHECK(&state != "
     "0);"},
    {"50 with sections, messages, GENERATE", 50,
     "const int lane = GENERATE(1, 2); INFO(\"lane \" << lane); SECTION(\"a\") { CHECK(value(lane) == 1); }\n"
     "SECTION(\"b\") { CAPTURE(lane); CHECK(state == IDLE); }"},
};

/* Valgrind reports on each of the compiler's processes. */
static double instructions_to_compile(const char *compiler, const char *root) {
    char *includes[] = {wc_format("-I%s/harness/include", root), wc_format("-I%s/arch/include", root),
                        wc_format("-I%s/support/include", root)};
    const char *const argv[] = {"valgrind",
                                "--tool=cachegrind",
                                "--cache-sim=no",
                                "--trace-children=yes",
                                "--cachegrind-out-file=/dev/null",
                                compiler,
                                "-std=c++17",
                                includes[0],
                                includes[1],
                                includes[2],
                                "-c",
                                SCRATCH_DIR "/cost.cpp",
                                "-o",
                                SCRATCH_DIR "/cost.o",
                                NULL};
    wc_process_result result;
    wc_error error;
    if (!wc_process_run(argv, SECONDS_ALLOWED, &result, &error))
        wc_panic("%s", error.message);
    if (result.exit_code != 0)
        wc_panic("%s failed:\n%s", compiler, wc_text_string(&result.errors));
    double total = 0;
    for (const char *at = wc_text_string(&result.errors); (at = strstr(at, " refs:"));) {
        double count = 0;
        for (; *at && *at != '\n'; at++)
            count = *at >= '0' && *at <= '9' ? 10 * count + (*at - '0') : count;
        total += count;
    }
    wc_process_result_free(&result);
    for (size_t i = 0; i < WC_COUNT(includes); i++)
        free(includes[i]);
    return total;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s COMPILER OLDER_CHECKOUT\n", argv[0]);
        return 1;
    }
    printf("%-38s %10s %10s %6s\n", "millions of instructions", "older", "this", "ratio");
    for (size_t i = 0; i < WC_COUNT(files); i++) {
        wc_text code = {0};
        wc_text_printf(&code, "#include <wavecheck/wavecheck.h>\nint value(int);\nenum { IDLE } state;\n");
        for (int test = 0; test < files[i].cases; test++)
            wc_text_printf(&code, "TEST_CASE(\"case %d\") {\n%s\n}\n", test, files[i].body);
        wc_error error;
        if (!wc_file_write(SCRATCH_DIR "/cost.cpp", code.data, code.length, &error))
            wc_panic("%s", error.message);
        wc_text_free(&code);
        const double older = instructions_to_compile(argv[1], argv[2]);
        const double now = instructions_to_compile(argv[1], SOURCE_DIR);
        printf("%-38s %10.1f %10.1f %6.2f\n", files[i].label, older / 1e6, now / 1e6, now / older);
        fflush(stdout);
    }
    return 0;
}
