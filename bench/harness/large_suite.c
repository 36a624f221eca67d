/* A suite of any size, to time the harness with. docs/nightly.md has the commands. */
#include <stdlib.h>
#include <wavecheck/wavecheck.h>

WC_SUITE_OPTION(cases, "--cases", "N", "how many empty cases to add");
WC_SUITE_OPTION(sections, "--sections", "N", "how many sections the cases looped and generated have");

static int64_t number_in(const char *option) {
    return option ? strtoll(option, NULL, 10) : 0;
}

TEST_CASE("looped", "[.]") {
    const int64_t count = number_in(sections);
    for (int i = 0; i < count; i++) {
        DYNAMIC_SECTION("section %d", i) {
            SUCCEED();
        }
    }
}

TEST_CASE("generated", "[.]") {
    const int i = (int)GENERATE_RANGE(0, number_in(sections));
    DYNAMIC_SECTION("section %d", i) {
        SUCCEED();
    }
}

static void pass(const void *row) {
    (void)row;
    SUCCEED();
}

WC_ADD_CASES {
    const int64_t count = number_in(cases);
    for (int i = 0; i < count; i++)
        wc_add_case((wc_case_definition){.name = wc_sprintf("case.%d", i), .tags = "[empty]", .body = pass});
}
