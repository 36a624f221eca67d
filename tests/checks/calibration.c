/* The other half of compiled/cases.c: without what LLVM placed, the same kernels must raise a finding. */
#include <string.h>

#include "common/scratch.h"

WC_SUITE_OPTION(mutant_count, "--mutants", "N", "mutants for each row of calibration.placed (8)");

static const struct {
    const char *name, *needs;
} targets[] = {{"gfx90a", NULL},  {"gfx942", NULL},  {"gfx950", NULL}, {"gfx1030", NULL},
               {"gfx1100", NULL}, {"gfx1201", NULL}, {"gfx1250", NULL}};

/* This kernel has no fence and no call, which is where LLVM waits for more than registers and LDS. */
TEST_CASE_TABLE("calibration.placed", "[calibration]", targets) {
    if (!strstr(BUILT_ARCHS, row->name))
        SKIP("%s is not among the build's targets", row->name);
    enter_scratch_folder();
    const program_result result =
        RUN_EXPECTING(0, WC_BINARY_DIR "/bin/wavecheck", "mutate", "--suite",
                      WC_BINARY_DIR "/bin/test-compiled", "--arch", row->name, "--kinds", "wait,nop",
                      "--budget", mutant_count ? mutant_count : "8", "--min-caught", "100", "arithmetic.O3");
    CHECK_CONTAINS(result.output, "0 caught by the case");
}
