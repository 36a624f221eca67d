#include <unistd.h>

#include "common/scratch.h"

static const char rocrand[] = "/usr/lib/x86_64-linux-gnu/librocrand.so.1";

TEST_CASE("coverage.names_what_is_not_modelled") {
    const char *code =
        wc_sprintf("%s/share/wavecheck/kernels/%s/engine_faults.co", WC_BINARY_DIR, FIRST_ARCH);
    const program_result result =
        RUN_EXPECTING(1, BUILT_PROGRAM("wavecheck"), "coverage", "--arch", FIRST_ARCH, code);
    CHECK_CONTAINS(result.output, "1  v_cubeid_f32 is not modelled");
    CHECK_EQ(count_occurrences(result.output, "such as"), 1);
}

TEST_CASE("coverage.refuses_a_file_without_device_code") {
    const char *program = BUILT_PROGRAM("wavecheck");
    CHECK_CONTAINS(RUN_EXPECTING(2, program, "coverage", "--arch", "gfx90a", program).errors, program);
}

TEST_CASE("coverage.all_of_rocrand") {
    if (access(rocrand, R_OK) != 0)
        SKIP("%s is not installed", rocrand);
    CHECK_CONTAINS(RUN_EXPECTING(0, BUILT_PROGRAM("wavecheck"), "coverage", "--arch",
                                 GENERATE("gfx90a", "gfx1030"), rocrand)
                       .output,
                   "instructions are modelled");
}
