/* Code around an exchange that compilers have got wrong in the field. */
#include <wavecheck/lanes.h>

#include "exchange.h"

static const char module[] = "permlanes_compiler";

#define FOR_EACH_WAVE_SIZE(lanes)                            \
    for (unsigned lanes = target_has_waves_of(32) ? 32 : 64; \
         (lanes) <= MAX_LANES && target_has_waves_of(lanes); (lanes) *= 2)

static const struct {
    const char *name, *needs;
    unsigned distance; /* between the lanes that trade values */
} sunk_exchanges[] = {
    {"ds_bpermute", "HasDSPermute", 16},        {"ds_swizzle", "HasDSPermute", 16},
    {"permlanex16", "HasPermLane16Select", 16}, {"permlane16_swap", "HasPermLanes16", 16},
    {"permlane32_swap", "HasPermLanes32", 32},
};

/* llvm-project pull request 144423: an exchange was sunk into the branch that uses its result. */
TEST_CASE_TABLE("permlanes.used_in_branch", "[gpu][permlanes]", sunk_exchanges) {
    unsigned lanes = (unsigned)wc_arch_value(wc_target(), "DefaultWavefrontSize");
    const uint32_t *exchanged = distinct_values(lanes);
    uint32_t input[MAX_LANES], expected[MAX_LANES];
    for (unsigned lane = 0; lane < lanes; lane++) {
        input[lane] = ~exchanged[lane];
        expected[lane] = exchanged[lane ^ row->distance];
    }
    wc_buffer *results = WC_OUTPUT("results", uint32_t, lanes);
    WC_LAUNCH(wc_kernel_open(module, wc_sprintf("sunk_%s", row->name)), wc_grid_1d(lanes / ROW, lanes),
              WC_INPUT("values", input, lanes), results);
    const wc_lane_source source = {"a", exchanged};
    wc_lane_map map = {row->name, lanes, 0, &source, 1, expected, wc_buffer_read(results)};
    CHECK_LANES(&map);
}

/* Operation i shifts its operand by i + 1 lanes: first the left one, then the right. */
static uint32_t commuted_result(unsigned operation, uint32_t shifted, uint32_t fixed) {
    uint32_t left = operation % 2 ? fixed : shifted, right = operation % 2 ? shifted : fixed;
    const uint32_t results[] = {left + right, left - right, left ^ right, left > right ? left : right};
    return results[operation / 2];
}

/* llvm-project pull request 218393: operands were commuted, and the shift moved to the other one. */
TEST_CASE("permlanes.dpp.commuted_operands", "[gpu][permlanes][dpp]") {
    REQUIRE_ARCH_CAP(HasDpp16);
    enum { OPERATIONS = 8 };
    FOR_EACH_WAVE_SIZE(lanes) {
        INFO("wave%u; element %u i + lane is operation i", lanes, lanes);
        const uint32_t *a = distinct_values(lanes), *b = distinct_values(lanes);
        uint32_t expected[OPERATIONS * MAX_LANES];
        for (unsigned i = 0; i < OPERATIONS; i++)
            for (unsigned lane = 0; lane < lanes; lane++)
                expected[i * lanes + lane] =
                    commuted_result(i, lane % ROW > i ? a[lane - i - 1] : 0, b[lane]);
        wc_buffer *results = WC_OUTPUT("results", uint32_t, (size_t)OPERATIONS *lanes);
        WC_LAUNCH(open_for_wave_size(module, "commuted", lanes), wc_grid_1d(1, lanes),
                  WC_INPUT("shifted", a, lanes), WC_INPUT("fixed", b, lanes), results);
        CHECK_BUFFER(results, expected);
    }
}

/* Each element becomes the sum of the run of `length` that it lies in. */
static const uint32_t *sums_of_runs(const uint32_t *values, size_t count, unsigned length) {
    uint32_t *sums = WC_NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < length; j++)
            sums[i] += values[i - i % length + j];
    return sums;
}

/* llvm-project pull request 141825: a reduction was right only in the last lanes. Block i has a single 1, in
 * lane i, and one more block has random values. */
TEST_CASE("permlanes.dpp.reduction", "[gpu][permlanes][dpp]") {
    REQUIRE_ARCH_CAP(HasDpp16);
    REQUIRE_ANY_OF_ARCH_CAP(HasDppRowBcast, HasPermLane16Select);
    FOR_EACH_WAVE_SIZE(lanes) {
        size_t ones = (size_t)lanes * lanes, count = ones + lanes;
        uint32_t *values = WC_NEW(uint32_t, count);
        for (unsigned lane = 0; lane < lanes; lane++)
            values[lane * lanes + lane] = 1;
        wc_random_bytes(values + ones, lanes * sizeof *values);
        wc_buffer *row_sums = WC_OUTPUT("row_sums", uint32_t, count),
                  *sums = WC_OUTPUT("sums", uint32_t, count);
        WC_LAUNCH(open_for_wave_size(module, "reduction", lanes), wc_grid_1d(lanes + 1, lanes),
                  WC_INPUT("values", values, count), row_sums, sums);
        CHECK_BUFFER(row_sums, sums_of_runs(values, count, ROW));
        CHECK_BUFFER(sums, sums_of_runs(values, count, lanes));
    }
}
