#include <stdlib.h>
#include <wavecheck/wavecheck.h>

static void store_a_constant(void) {
    const int expected[] = {7};
    wc_buffer *output = WC_OUTPUT("output", int, 1);
    WC_LAUNCH(wc_kernel_open("store", "store"), wc_grid_1d(1, 1), output);
    CHECK_BUFFER(output, expected);
}

TEST_CASE("swaps", "[gpu][lanes]") {
    REQUIRE_ARCH_CAP(HasPermLanes16);
    const char *loan = getenv("CTEST_RESOURCE_GROUP_0_GFX950");
    WARN("lent %s.", loan ? loan : "nothing");
    store_a_constant();
}

TEST_CASE("on_the_host", "[multigpu]") {
    const char *loan = getenv("CTEST_RESOURCE_GROUP_0");
    CHECK(loan == NULL);
    WARN("seed %u.", (unsigned)wc_seed());
}

TEST_CASE("hidden", "[.][gpu]") {
    FAIL("ctest does not run hidden cases");
}
