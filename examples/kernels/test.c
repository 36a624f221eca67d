#include <wavecheck/wavecheck.h>

TEST_CASE("wave_sum", "[gpu]") {
    const int wave_size = (int)wc_arch_value(wc_target(), "DefaultWavefrontSize");
    int values[128], expected[128] = {0};
    for (int i = 0; i < 128; i++) {
        values[i] = i * i;
        for (int lane = 0; lane < wave_size; lane++)
            expected[i - i % wave_size + lane] += values[i];
    }

    wc_buffer *sums = WC_OUTPUT("sums", int, 128);
    WC_LAUNCH(wc_kernel_open("wave_sum", "wave_sum"), wc_grid_1d(1, 128), WC_INPUT("values", values, 128),
              sums);
    CHECK_BUFFER(sums, expected);
}

TEST_CASE("swap_halves", "[gpu]") {
    REQUIRE_ARCH_CAP(HasPermLanes32);
    int values[64], expected[64];
    for (int lane = 0; lane < 64; lane++)
        values[lane] = expected[lane ^ 32] = 100 + lane;

    wc_buffer *buffer = WC_IN_OUT("values", values, 64);
    WC_LAUNCH(wc_kernel_open("swap_halves", "swap_halves"), wc_grid_1d(1, 64), buffer);
    CHECK_BUFFER(buffer, expected);
}
