/* A suite for the tests to run. */
#include <stdlib.h>
#include <wavecheck/wavecheck.h>

enum { THREADS = 32 };

static void run_branches(int32_t threads) {
    WC_LAUNCH(wc_kernel_open("trace_kernels", "branches"), wc_grid_1d(1, THREADS),
              WC_OUTPUT("out", int32_t, THREADS), threads);
    SUCCEED("it ran");
}

TEST_CASE("within", "[gpu]") {
    run_branches(THREADS);
}

TEST_CASE("beyond", "[gpu]") {
    run_branches(THREADS - 3);
}

TEST_CASE("crashes", "[gpu][.]") {
    run_branches(THREADS);
    abort();
}
