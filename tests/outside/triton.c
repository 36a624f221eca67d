/* Triton's own compiler, driver and launcher, on the emulator. The kernels and their references are in
 * triton/. */
#include <common/scratch.h>

static void use_triton(void) {
    if (!*TRITON_PYTHON)
        SKIP("no Python with triton, numpy, ml_dtypes and pytest was found; set WAVECHECK_TRITON_PYTHON");
    enter_scratch_folder();
    set_variable("PYTHONPATH", SOURCE_FILE("examples/triton"));
    set_variable("PYTHONDONTWRITEBYTECODE", "1");
    set_variable("TRITON_HOME", WC_BINARY_DIR "/tests/outside");
}

#define PYTEST(status, arch, ...)                                                                        \
    RUN_EXPECTING(status, BUILT_PROGRAM("wavecheck"), "exec", "--arch", arch, "--", TRITON_PYTHON, "-m", \
                  "pytest", "-p", "no:cacheprovider", __VA_ARGS__)

static const struct triton_target {
    const char *name, *needs;
    int findings; /* those that a test expects */
} triton_targets[] = {{"gfx90a", NULL, 0},  {"gfx942", NULL, 0},  {"gfx950", NULL, 2},
                      {"gfx1100", NULL, 0}, {"gfx1201", NULL, 0}, {"gfx1250", NULL, 2}};

TEST_CASE_TABLE("triton", "", triton_targets) {
    use_triton();
    const program_result result =
        PYTEST(row->findings > 0, row->name, "-p", "conftest", SOURCE_FILE("tests/outside/triton"));
    INFO("%s%s", result.output, result.errors);
    CHECK_CONTAINS(result.output, " passed");
    CHECK_EQ(count_occurrences(result.output, "FAILED") + count_occurrences(result.output, "ERROR"), 0);
    CHECK_CONTAINS(result.errors, wc_sprintf("launches, %d finding", row->findings));
}

TEST_CASE("triton.example") {
    use_triton();
    CHECK_CONTAINS(PYTEST(0, "gfx950", SOURCE_FILE("examples/triton")).output, "2 passed");
    set_variable("FAULT", "1");
    const char *output = PYTEST(1, "gfx950", SOURCE_FILE("examples/triton")).output;
    CHECK_CONTAINS(output, "1 failed, 1 passed");
    CHECK_CONTAINS(output, "test_softmax[200]");
    CHECK_CONTAINS(output, "stray-access in kernel softmax");
}
