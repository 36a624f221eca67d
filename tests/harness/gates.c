#include <stdlib.h>

#include "fixture.h"
#include "harness/needs.h"

TEST_CASE_TABLE("gates.skip_with_target_and_capability", "", languages) {
    enter_scratch_folder();
    const report cdna = REPORT_OF(row->program, "[gate]", "--arch", "gfx950");
    CHECK_STR_EQ(statuses(&cdna), "gate.all=passed gate.any=passed gate.not=skipped gate.numbers=passed "
                                  "gate.in_helper=skipped gate.in_section=skipped gate.rows.32=skipped "
                                  "gate.rows.64=passed gate.rows.any=passed ");
    CHECK_STR_EQ(result_named(&cdna, "gate.not")->reason, "gfx950 has HasMFMA");
    const report rdna = REPORT_OF(row->program, "[gate]", "--arch", "gfx1030");
    CHECK_STR_EQ(result_named(&rdna, "gate.all")->reason, "gfx1030 lacks HasPermLanes16");
    CHECK_STR_EQ(result_named(&rdna, "gate.any")->reason, "gfx1030 lacks HasMFMA and lacks HasWMMA");
    CHECK_STR_EQ(result_named(&rdna, "gate.numbers")->reason,
                 "gfx1030 has DefaultWavefrontSize = 32 where DefaultWavefrontSize==64 is needed");
    CHECK_STR_EQ(status_of(result_named(&rdna, "gate.rows.32")), "passed");
    RUN_EXPECTING(4, row->program, "gate.all", "--arch", "gfx942");
}

TEST_CASE_TABLE("gates.are_listed_without_running", "", languages) {
    enter_scratch_folder();
    CHECK_STR_EQ(listed_needs(row->program, "[gate]"), "HasPermLanes16 HasPermLanes32 ;"
                                                       "HasMFMA|HasWMMA ;"
                                                       "!HasMFMA ;"
                                                       "MaxLdsSize>=65536 DefaultWavefrontSize==64 ;"
                                                       ";"
                                                       "SupportedISA ;"
                                                       "HasWave32 SupportedISA ;"
                                                       "HasWave64 !HasWave32 SupportedISA ;"
                                                       "SupportedISA ;");
}

TEST_CASE("gates.in_templates_and_inline_functions") {
    enter_scratch_folder();
    RUN_EXPECTING(0, FIXTURE("cxx"), "cxx.gates", "--arch", "gfx1100");
    CHECK_CONTAINS(RUN_EXPECTING(4, FIXTURE("cxx"), "cxx.gates", "--arch", "gfx942").output, "lacks HasWMMA");
}

TEST_CASE("gates.follow_cap_and_no_cap") {
    enter_scratch_folder();
    RUN_EXPECTING(4, FIXTURE("c"), "gate.all", "--arch", "gfx950", "--no-cap", "HasPermLanes32");
    RUN_EXPECTING(0, FIXTURE("c"), "gate.all", "--arch", "MI300X", "--cap", "HasPermLanes16", "--cap",
                  "HasPermLanes32");
    RUN_EXPECTING(4, FIXTURE("c"), "gate.numbers", "--arch", "gfx942:sramecc+:xnack-", "--cap",
                  "MaxLdsSize=65535");
}

TEST_CASE("gates.misspellings_get_the_nearest_name") {
    enter_scratch_folder();
    CHECK_CONTAINS(RUN_EXPECTING(42, FIXTURE("c"), "misspelt", "--arch", "gfx942").output, "'HasMFMA'");
    CHECK_CONTAINS(RUN_EXPECTING(1, FIXTURE("c"), "misspelt", "--arch", "gfx942", "--dry-run").output,
                   "'HasMFMA'");
    CHECK_CONTAINS(RUN_EXPECTING(1, FIXTURE("c"), "--no-cap", "HasMFNA").errors, "'HasMFMA'");
    CHECK_CONTAINS(RUN_EXPECTING(1, FIXTURE("c"), "--arch", "gfx1101x").errors, "gfx1100");
}

TEST_CASE("gates.use_the_rows_of_an_arch_table") {
    enter_scratch_folder();
    write_file("our table.json",
               "{\"version\": 1, \"capabilities\": {\"HasOurFirmware\": {\"meaning\": \"is ours\"}},"
               "\"targets\": {\"ours\": {\"base\": \"gfx950\", \"capabilities\": {\"HasPermLanes16\": false, "
               "\"HasOurFirmware\": true}}}}");
    setenv("WAVECHECK_ARCH_TABLE", "our table.json", 1);
    const report run = REPORT_OF(FIXTURE("c"), "gate.all,own_capability", "--arch", "ours");
    CHECK_STR_EQ(statuses(&run), "gate.all=skipped own_capability=passed ");
    CHECK_STR_EQ(
        RUN_EXPECTING(0, FIXTURE("c"), "gate.all,own_capability", "--arch-table", "our table.json", "--arch",
                      "ours", "--dry-run")
            .output,
        "skip  gate.all: ours lacks HasPermLanes16\nrun   own_capability\nours: 1 would run, 1 would skip\n");
    write_file("our table.json", "{\"version\": 1,\n\"targets\": {\n\"ours\" {}}}");
    CHECK_CONTAINS(RUN_EXPECTING(1, FIXTURE("c"), "--dry-run").errors, "our table.json:3: ");
}

/* Opening this device would fail. */
TEST_CASE("gates.listings_and_dry_runs_open_no_device") {
    enter_scratch_folder();
    setenv("WAVECHECK_DEVICE", "hardware", 1);
    setenv("WAVECHECK_HIP_LIBRARY", "./absent.so", 1);
    setenv("LD_DEBUG", "files", 1);
    const program_result dry = RUN_EXPECTING(0, FIXTURE("c"), "gate.all", "--dry-run");
    CHECK_CONTAINS(dry.output, "== gfx950\nrun   gate.all\n");
    CHECK_CONTAINS(dry.output, "== gfx1250\nskip  gate.all: gfx1250 lacks HasPermLanes32\n");
    const program_result listing = RUN_EXPECTING(0, FIXTURE("c"), "--list-ctest", "--arch", "gfx942");
    CHECK_CONTAINS(listing.errors, "libjansson");
    CHECK_EQ(count_occurrences(dry.errors, "dynamically loaded") +
                 count_occurrences(listing.errors, "dynamically loaded"),
             0);
}

TEST_CASE("gates.term_grammar") {
    static const struct {
        const char *needs;
        wc_need_verdict verdict;
    } terms[] = {
        {"", WC_NEED_MET},
        {" HasMFMA  HasWave64 ", WC_NEED_MET},
        {"HasWMMA|!HasWave32", WC_NEED_MET},
        {"DefaultWavefrontSize>32 DefaultWavefrontSize<=0x40 DefaultWavefrontSize!=-64", WC_NEED_MET},
        {"DefaultWavefrontSize<64", WC_NEED_UNMET},
        {"MaxTensorcnt>=0", WC_NEED_UNMET},
        {"HasWMMA HasMFNA", WC_NEED_MALFORMED},
        {"HasMFMA|", WC_NEED_MALFORMED},
        {"!", WC_NEED_MALFORMED},
        {"MaxLdsSize=1", WC_NEED_MALFORMED},
        {"MaxLdsSize>=1k", WC_NEED_MALFORMED},
        {"!MaxLdsSize>1", WC_NEED_MALFORMED},
    };
    for (size_t i = 0; i < WC_COUNT(terms); i++) {
        CAPTURE(terms[i].needs);
        wc_strings split = {0};
        wc_needs_split(terms[i].needs, &split);
        CHECK_EQ(wc_needs_judge(wc_arch_find("gfx942", NULL), split.items, split.count, NULL),
                 terms[i].verdict);
        wc_strings_free(&split);
    }
}
