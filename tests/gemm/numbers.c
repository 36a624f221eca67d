/* The conversions, against the formats' definitions and the compiler's own _Float16. */
#include <math.h>
#include <wavecheck/wavecheck.h>

#include "arch/formats.h"

/* From IEEE 754, the OCP 8-bit floating-point and Microscaling (MX) specifications, and HIP's description of
 * FNUZ. */
static const struct {
    const char *name, *needs;
    wc_number_type type;
    int exponent_bits, fraction_bits, bias;
    double largest, smallest;
    unsigned nans, infinities;
} formats[] = {
    {"f16", NULL, WC_NUMBER_F16, 5, 10, 15, 65504, 0x1p-24, 2046, 2},
    {"bf16", NULL, WC_NUMBER_BF16, 8, 7, 127, 0x1.fep127, 0x1p-133, 254, 2},
    {"e4m3", NULL, WC_NUMBER_E4M3, 4, 3, 7, 448, 0x1p-9, 2, 0},
    {"e5m2", NULL, WC_NUMBER_E5M2, 5, 2, 15, 57344, 0x1p-16, 6, 2},
    {"e4m3_fnuz", NULL, WC_NUMBER_E4M3_FNUZ, 4, 3, 8, 240, 0x1p-10, 1, 0},
    {"e5m2_fnuz", NULL, WC_NUMBER_E5M2_FNUZ, 5, 2, 16, 57344, 0x1p-17, 1, 0},
    {"e2m1", NULL, WC_NUMBER_E2M1, 2, 1, 1, 6, 0.5, 0, 0},
    {"e2m3", NULL, WC_NUMBER_E2M3, 2, 3, 1, 7.5, 0.125, 0, 0},
    {"e3m2", NULL, WC_NUMBER_E3M2, 3, 2, 3, 28, 0.0625, 0, 0},
};

TEST_CASE_TABLE("number.every_code_decodes", "[number]", formats) {
    unsigned sign = 1U << (row->exponent_bits + row->fraction_bits);
    unsigned nans = 0;
    unsigned infinities = 0;
    for (unsigned code = 0; code < 2 * sign; code++) {
        double value = wc_number_decode(row->type, code);
        int exponent = (int)(code % sign) >> row->fraction_bits;
        double fraction = ldexp(code % (1U << row->fraction_bits), -row->fraction_bits);
        double magnitude =
            exponent ? ldexp(1 + fraction, exponent - row->bias) : ldexp(fraction, 1 - row->bias);
        nans += isnan(value) != 0;
        infinities += isinf(value) != 0;
        if (isfinite(value))
            REQUIRE_EQ(value, code & sign ? -magnitude : magnitude);
        if (isnan(value))
            REQUIRE(isnan(wc_number_decode(row->type, wc_number_encode(row->type, value))));
        else
            REQUIRE_EQ(wc_number_encode(row->type, value), code);
    }
    CHECK_EQ(nans, row->nans);
    CHECK_EQ(infinities, row->infinities);
    CHECK_EQ(wc_number_max(row->type), row->largest);
    CHECK_EQ(wc_number_decode(row->type, 1), row->smallest);
    CHECK_STR_EQ(wc_number_name(row->type), row->name);
}

/* A double next to a midpoint also shows a conversion that rounds twice, by way of float. */
TEST_CASE_TABLE("number.every_midpoint_rounds_to_even", "[number]", formats) {
    unsigned sign = 1U << (row->exponent_bits + row->fraction_bits);
    unsigned code = 0;
    for (; wc_number_decode(row->type, code) < row->largest; code++) {
        double low = wc_number_decode(row->type, code);
        double high = wc_number_decode(row->type, code + 1);
        double middle = (low + high) / 2;
        REQUIRE_EQ(wc_number_encode(row->type, nextafter(middle, 0)), code);
        REQUIRE_EQ(wc_number_encode(row->type, middle), code + (code % 2));
        REQUIRE_EQ(wc_number_encode(row->type, nextafter(middle, INFINITY)), code + 1);
        REQUIRE_EQ(wc_number_encode(row->type, -nextafter(middle, INFINITY)), sign | (code + 1));
        REQUIRE_EQ(wc_number_ulp(row->type, middle), high - low);
    }
    double limit = row->largest + (wc_number_ulp(row->type, row->largest) / 2);
    CHECK_EQ(wc_number_encode(row->type, nextafter(limit, 0)), code);
    const double too_large[] = {nextafter(limit, INFINITY), 1e300, INFINITY};
    for (size_t i = 0; i < 3; i++) {
        double result = wc_number_decode(row->type, wc_number_encode(row->type, too_large[i]));
        CHECK(row->infinities ? result == INFINITY : row->nans ? isnan(result) : result == row->largest);
    }
    CHECK_EQ(wc_number_encode(row->type, -1e-300), row->nans == 1 ? 0 : sign);
}

#ifdef __FLT16_MAX__
/* Every float, in the nightly tier. */
TEST_CASE("number.f16_agrees_with_the_compiler", "[number]") {
    size_t differences = 0;
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += wc_nightly() ? 1 : 4093) {
        float value = wc_f32_from_bits((uint32_t)bits);
        _Float16 half = (_Float16)value;
        uint16_t expected;
        memcpy(&expected, &half, sizeof expected);
        differences += wc_f32_to_f16(value) != expected;
        differences += wc_f32_bits(wc_f16_to_f32(expected)) != wc_f32_bits((float)half);
    }
    CHECK_EQ(differences, 0);
}
#endif

TEST_CASE("number.a_nan_never_narrows_to_infinity", "[number]") {
    const float barely_nan = wc_f32_from_bits(0x7f800001);
    CHECK(isnan(wc_f16_to_f32(wc_f32_to_f16(barely_nan))));
    CHECK(isnan(wc_bf16_to_f32(wc_f32_to_bf16(barely_nan))));
    CHECK(isnan(wc_bf16_to_f32(wc_f32_to_bf16(wc_f32_from_bits(0xffffffff)))));
}

TEST_CASE("number.fp4_has_the_values_that_mx_lists", "[number]") {
    const double values[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
    for (unsigned code = 0; code < 8; code++) {
        CHECK_EQ(wc_number_decode(WC_NUMBER_E2M1, code), values[code]);
        CHECK_EQ(wc_number_decode(WC_NUMBER_E2M1, 0xf8 | code), -values[code]);
    }
    CHECK_EQ(wc_number_encode(WC_NUMBER_E2M1, -INFINITY), 0xf);
    CHECK_EQ(wc_number_encode(WC_NUMBER_E2M1, NAN), 0x7);
}

TEST_CASE("number.e5m3", "[number]") {
    for (unsigned code = 0; code < 255; code++) {
        double value = wc_number_decode(WC_NUMBER_E5M3, code);
        REQUIRE_EQ(value, code < 8 ? ldexp(code, -17) : ldexp(8 + (code % 8), (int)(code / 8) - 18));
        REQUIRE_EQ(wc_number_encode(WC_NUMBER_E5M3, -value), code);
        REQUIRE_EQ(wc_number_encode(WC_NUMBER_E5M3, value + (wc_number_ulp(WC_NUMBER_E5M3, value) / 2)),
                   code + (code % 2));
    }
    CHECK(isnan(wc_number_decode(WC_NUMBER_E5M3, 255)));
    CHECK_EQ(wc_number_encode(WC_NUMBER_E5M3, 1e6), 255);
}

TEST_CASE("number.e8m0", "[number]") {
    for (unsigned code = 0; code < 255; code++) {
        double scale = pow(2, (double)code - 127);
        REQUIRE_EQ(wc_number_decode(WC_NUMBER_E8M0, code), scale);
        REQUIRE_EQ(wc_number_encode(WC_NUMBER_E8M0, scale), code);
        REQUIRE_EQ(wc_number_encode(WC_NUMBER_E8M0, 1.49 * scale), code);
        REQUIRE_EQ(wc_number_encode(WC_NUMBER_E8M0, 1.5 * scale), code + (code % 2));
        REQUIRE_EQ(wc_number_encode(WC_NUMBER_E8M0, 1.51 * scale), code + 1);
    }
    CHECK(isnan(wc_number_decode(WC_NUMBER_E8M0, 255)));
    CHECK_EQ(wc_number_encode(WC_NUMBER_E8M0, 0), 0);
    CHECK_EQ(wc_number_encode(WC_NUMBER_E8M0, -1), 255);
    CHECK_EQ(wc_number_encode(WC_NUMBER_E8M0, NAN), 255);
}

TEST_CASE("number.integers_saturate", "[number]") {
    CHECK_EQ(wc_number_decode(WC_NUMBER_I4, 0xf8), -8);
    CHECK_EQ(wc_number_decode(WC_NUMBER_U8, 0xff), 255);
    CHECK_EQ(wc_number_encode(WC_NUMBER_I8, -1000), 0x80);
    CHECK_EQ(wc_number_encode(WC_NUMBER_I8, 2.5), 2);
    CHECK_EQ(wc_number_encode(WC_NUMBER_U4, -1), 0);
    CHECK_EQ(wc_number_encode(WC_NUMBER_I32, 1e30), INT32_MAX);
    CHECK_EQ(wc_number_encode(WC_NUMBER_I32, NAN), 0);
}

TEST_CASE("number.fp8_is_the_targets_own_flavour", "[number]") {
    CHECK_EQ(wc_number_decode(wc_number_flavour(wc_arch_find("gfx942", NULL), WC_NUMBER_E4M3), 0x38), 0.5);
    CHECK_EQ(wc_number_decode(wc_number_flavour(wc_arch_find("gfx950", NULL), WC_NUMBER_E4M3), 0x38), 1);
    CHECK_EQ(wc_number_flavour(wc_arch_find("gfx942", NULL), WC_NUMBER_E5M2), WC_NUMBER_E5M2_FNUZ);
    CHECK_EQ(wc_number_flavour(wc_arch_find("gfx1201", NULL), WC_NUMBER_E5M2), WC_NUMBER_E5M2);
}
