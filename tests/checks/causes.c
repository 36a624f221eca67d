/* Which findings are shown: one for each cause, and a limited number of each kind. */
#include <common/scratch.h>

#include "runtime/findings.h"

static const emu_suppressions none;

static emu_finding_fate add_finding(emu_finding finding, const emu_suppressions *suppressions) {
    finding.kernel = "kernel";
    finding.message = "wrong; mend it";
    finding.lane = EMU_NO_LANE;
    return emu_findings_add(&finding, NULL, suppressions, true);
}

static emu_finding_fate add(emu_finding_kind kind, uint64_t producer, uint64_t address,
                            const char *instruction, const emu_suppressions *suppressions) {
    return add_finding(
        (emu_finding){
            .kind = kind, .address = address, .producer_address = producer, .instruction = instruction},
        suppressions);
}

static bool is_reported(emu_finding_kind kind, uint64_t producer, uint64_t address) {
    return add(kind, producer, address, "ds_read_b32 v0, v1", &none) == EMU_FINDING_REPORTED;
}

static void collect(const wc_emulator_finding *finding, void *context) {
    const char **all = context;
    *all = wc_sprintf("%s%s\n", *all, finding->message);
}

static const char *take(void) {
    const char *all = "";
    emu_findings_take(collect, (void *)&all);
    return all;
}

TEST_CASE("causes.one barrier or wait mends them all", "[checks]") {
    take();
    static const emu_finding_kind kinds[] = {EMU_LDS_RACE, EMU_MISSING_WAIT, EMU_MISSING_WAIT_STATES};
    for (size_t i = 0; i < WC_COUNT(kinds); i++) {
        CHECK(is_reported(kinds[i], 0x100, 0x200));
        CHECK_FALSE(is_reported(kinds[i], 0x108, 0x208));
        CHECK_FALSE(is_reported(kinds[i], 0x100, 0x200));
        CHECK(is_reported(kinds[i], 0x300, 0x400));
    }
    CHECK_FALSE(is_reported(EMU_LDS_RACE, 0x210, 0x110));
    CHECK(is_reported(EMU_BEYOND_DESCRIPTOR, 0, 0x100));
    CHECK_FALSE(is_reported(EMU_BEYOND_DESCRIPTOR, 0, 0x500));
}

TEST_CASE("causes.a missing barrier is not put down to a missing wait", "[checks]") {
    take();
    emu_finding in_flight = {.kind = EMU_LDS_RACE,
                             .producer_address = 0x100,
                             .address = 0x300,
                             .instruction = "ds_write_b32 v0, v1",
                             .was_in_flight = true};
    CHECK(add_finding(in_flight, &none) == EMU_FINDING_REPORTED);
    in_flight.producer_address = 0x108;
    CHECK(add_finding(in_flight, &none) == EMU_FINDING_REPEATED);
    CHECK(is_reported(EMU_LDS_RACE, 0x200, 0x300));
}

TEST_CASE("causes.each batch fails anew", "[checks]") {
    for (unsigned batch = 0; batch < 2; batch++) {
        take();
        CHECK(is_reported(EMU_LDS_RACE, 0x100, 0x200));
    }
}

TEST_CASE("causes.a suppression hides only what it names", "[checks]") {
    take();
    emu_suppression entry = {EMU_LDS_RACE, (char[]){"*"}, (char[]){"ds_read*"}};
    const emu_suppressions reads = {&entry, 1, 1};
    CHECK(add(EMU_LDS_RACE, 0x100, 0x200, "ds_read_b32", &reads) == EMU_FINDING_SUPPRESSED);
    CHECK(add(EMU_LDS_RACE, 0x100, 0x208, "ds_read_b64", &reads) == EMU_FINDING_REPEATED);
    CHECK(add(EMU_LDS_RACE, 0x100, 0x210, "ds_write_b32", &reads) == EMU_FINDING_REPORTED);
}

TEST_CASE("causes.what follows from a race", "[checks]") {
    emu_finding race = {
        .kind = EMU_LDS_RACE, .address = 0x200, .producer_address = 0x100, .instruction = "ds_read_b32"};
    const emu_finding beyond = {
        .kind = EMU_BEYOND_DESCRIPTOR, .address = 0x300, .instruction = "", .may_follow_race = true};
    take();
    SECTION("is told, if the race gave only data") {
        add_finding(race, &none);
        add_finding(beyond, &none);
        CHECK(is_reported(EMU_LDS_RACE, 0x400, 0x500));
        CHECK_EQ(count_occurrences(take(), "may follow from the lds-race above"), 1);
    }
    race.misleads = true;
    SECTION("is left out, if it misled its wave") {
        add_finding(race, &none);
        CHECK(add_finding(beyond, &none) == EMU_FINDING_REPEATED);
        CHECK_FALSE(is_reported(EMU_LDS_RACE, 0x400, 0x500));
        CHECK(is_reported(EMU_MISSING_WAIT, 0x400, 0x500));
    }
    SECTION("stands alone, if the race is suppressed") {
        emu_suppression entry = {EMU_LDS_RACE, (char[]){"*"}, (char[]){"ds_read*"}};
        const emu_suppressions reads = {&entry, 1, 1};
        CHECK(add_finding(race, &reads) == EMU_FINDING_SUPPRESSED);
        CHECK(add_finding(beyond, &reads) == EMU_FINDING_REPORTED);
        CHECK_EQ(count_occurrences(take(), "may follow"), 0);
    }
}

TEST_CASE("causes.a flood of one kind hides no other", "[checks]") {
    take();
    for (uint64_t i = 1; i <= 200; i++)
        CHECK(is_reported(EMU_MISSING_WAIT, 16 * i, 16 * i + 8));
    CHECK(is_reported(EMU_LDS_RACE, 0x100, 0x200));
    const char *shown = take();
    CHECK_EQ(count_occurrences(shown, "missing-wait in kernel"), 50);
    CHECK_EQ(count_occurrences(shown, "further missing-wait findings"), 1);
    CHECK_CONTAINS(shown, "lds-race in kernel");
}
