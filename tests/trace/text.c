/* How values are folded and written, and which names mean a kernel. */
#include <stdlib.h>
#include <wavecheck/wavecheck.h>

#include "trace/kernel_names.h"
#include "trace/lane_text.h"

TEST_CASE("text.lanes fold into runs and strides") {
    static const struct {
        emu_lane_values values;
        const char *text;
    } rows[] = {
        {{{7, 7, 7, 9}, 0xf, {.type = WC_TYPE_u32}}, "[0-2] 7  [3] 9\n"},
        {{{0, 4, 8, 12, 16, 3}, 0x3f, {.type = WC_TYPE_u32}}, "[0-4] 0, 4 .. 16  [5] 3\n"},
        {{{1, 2, 3}, 0x7, {.type = WC_TYPE_u32}}, "[0] 1  [1] 2  [2] 3\n"},
        {{{1, 0, 0xffffffff, 0xfffffffe}, 0xf, {.type = WC_TYPE_i32}}, "[0-3] 1, 0 .. -2\n"},
        {{{65530, 65534, 2, 6}, 0xf, {.type = WC_TYPE_u16}}, "[0] 65530  [1] 65534  [2] 2  [3] 6\n"},
        {{{9, 5, 9, 5, 9, 5}, 0x2a, {.type = WC_TYPE_u32}}, "[1,3..5] 5\n"},
        {{{9, 0, 1, 0, 1, 0}, 0x3e, {.type = WC_TYPE_u32}},
         "[1] 0  [2] 1  [3-5] the same again, every 2 lanes\n"},
        {{{5, 5, 9, 5}, 0xb, {.type = WC_TYPE_u32}}, "[0-1] 5  [3] 5\n"},
        {{{0x3f000000, 0x3f800000, 0x3fc00000, 0x40000000}, 0xf, {.type = WC_TYPE_f32}},
         "[0-3] 0.5, 1.0 .. 2.0\n"},
        /* One lane is wrong in its last place, and no stride may hide it. */
        {{{0x3f000000, 0x3f800000, 0x3fc00001, 0x40000000}, 0xf, {.type = WC_TYPE_f32}},
         "[0] 0.5  [1] 1.0  [2] 1.5000001  [3] 2.0\n"},
        {{{0, 0x80000000, 0x7fc00000, 0x7fc00000, 0xff800000}, 0x1f, {.type = WC_TYPE_f32}},
         "[0] 0.0  [1] -0.0  [2-3] nan:0x7fc00000  [4] -inf\n"},
        {{{0x3fb999999999999a}, 1, {.type = WC_TYPE_f64}}, "[0] 0.1\n"},
        {{{0xc0003c00}, 1, {.type = WC_TYPE_f16, .is_pair = true}}, "[0] (1.0, -2.0)\n"},
        {{{0x3fc00000}, 1, {.type = WC_TYPE_f32, .is_guess = true}}, "[0] 0x3fc00000 (1.5)\n"},
        {{{[63] = 0xfffffff9}, 1ULL << 63, {.type = WC_TYPE_u32}}, "[63] 0xfffffff9 (-7)\n"},
    };
    for (size_t i = 0; i < WC_COUNT(rows); i++) {
        wc_text text = {0};
        emu_append_lanes(&text, &rows[i].values);
        CHECK_STR_EQ(text.data, rows[i].text);
        wc_text_free(&text);
    }
}

TEST_CASE("text.a kernel goes by each name that the source gives it") {
    static const char kernel[] = "void blas::(anonymous namespace)::scale<ns::pair<int>, 4>(float (*)(int))";
    static const char *const names[] = {
        kernel, "scale", "sc*", "blas::*::scale", "scale<ns::pair<int>, 4>", "scale<*>(*)"};
    static const char *const others[] = {"cale",       "scal",         "blas", "pair",
                                         "pair<int>*", "scale<float>", "void"};
    for (size_t i = 0; i < WC_COUNT(names); i++) {
        INFO("%s", names[i]);
        CHECK(emu_kernel_name_matches(names[i], kernel));
    }
    for (size_t i = 0; i < WC_COUNT(others); i++) {
        INFO("%s", others[i]);
        CHECK(!emu_kernel_name_matches(others[i], kernel));
    }
}
