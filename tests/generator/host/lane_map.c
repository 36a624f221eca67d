/* What a failed CHECK_LANES prints and attaches. */
#include <wavecheck/lanes.h>

#include "common/scratch.h"

static const char self[] = WC_BINARY_DIR "/bin/test-generator";

TEST_CASE("fails.lanes", "[.]") {
    uint32_t a[18], b[18], expected[18], actual[18];
    for (uint32_t lane = 0; lane < 18; lane++) {
        a[lane] = 100 + lane;
        b[lane] = 200 + lane;
        expected[lane] = actual[lane] = 100 + (lane ^ 1);
    }
    expected[2] = actual[2] = b[2];
    actual[1] = 0;
    actual[3] = b[3];
    actual[17] = 5;
    const wc_lane_source sources[] = {{"a", a}, {"b", b}};
    wc_lane_map map = {"pairs", 18, 1U << 2, sources, 2, expected, actual};
    CHECK_LANES(&map);
}

TEST_CASE("fails.no_lanes", "[.]") {
    wc_lane_map map = {.name = "empty"};
    CHECK_LANES(&map);
}

TEST_CASE("lane_map.text") {
    enter_scratch_folder();
    const char *output = RUN_EXPECTING(42, self, "fails.lanes").output;
    CHECK_CONTAINS(output, "pairs: 3 of 18 lanes differ; lane 1 has 0x00000000, not 0x00000064.");
    CHECK_CONTAINS(output, "lane        0    1  (2)    3    4 ");
    CHECK_CONTAINS(output, "expected   a1   a0   b2   a2   a5 ");
    CHECK_CONTAINS(output, "actual     a1 zero   b2   b3   a5 ");
    CHECK_CONTAINS(output, "                 ^         ^\n");
    CHECK_CONTAINS(output, "actual    a17    ?\n");
}

TEST_CASE("lane_map.attachment") {
    enter_scratch_folder();
    RUN_EXPECTING(42, self, "fails.lanes", "--journal", "journal");
    const char *journal = read_file("journal");
    CHECK_CONTAINS(journal, "\"type\":\"lane-map\"");
    CHECK_CONTAINS(journal, "\"actual\":[\"a1\",\"zero\",\"b2\",\"b3\",");
    CHECK_CONTAINS(journal, "\"active\":[true,true,false,true,");
}

TEST_CASE("lane_map.of_no_lanes_fails") {
    enter_scratch_folder();
    CHECK_CONTAINS(RUN_EXPECTING(42, self, "fails.no_lanes").output, "a lane map has 1 to 64 lanes, not 0");
}
