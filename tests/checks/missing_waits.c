#include "scenario.h"

#define LOAD(result) "global_load_dword " result ", v1, s[2:3];"
#define STORE(data) "global_store_dword v1, " data ", s[2:3];"
#define USE(source) ";v_mov_b32 v20, " source ";"
#define TIMES(count, text) ".rept " #count ";" text ";.endr;"
#define FLAT_POINTER "v_mov_b32 v8, s2;v_mov_b32 v9, s3;"
#define LOAD_TO_LDS(address) "s_mov_b32 m0, " address ";s_nop 0;global_load_lds_dword v1, s[2:3];"

static const scenario rows[] = {
    {"load.use", .arch = "gfx942", LOAD("v3") "@" USE("v3"), .remedy = "s_waitcnt vmcnt(0)",
     .mentions = {"v_mov_b32", "v3 is read", "`global_load_dword v3, v1, s[2:3]` at 0x"}},
    {"load.overwrite", .arch = "gfx1030", LOAD("v3") "@;v_mov_b32 v3, 0", .remedy = "s_waitcnt vmcnt(0)",
     .mentions = {"v3 is overwritten"}},
    {"load.last_register_of_four", .arch = "gfx1151", "global_load_b128 v[4:7], v1, s[2:3];@" USE("v7"),
     .remedy = "s_waitcnt vmcnt(0)", .mentions = {"v7 is read"}},
    {"load.partial", .arch = "gfx1201", LOAD("v3") LOAD("v4") LOAD("v5") "@" USE("v3"), "s_wait_loadcnt 3",
     "s_wait_loadcnt 2"},
    {"load.round_a_loop", .arch = "gfx908",
     "s_mov_b32 s5, 2;1:;@" USE("v3") LOAD("v3") "s_sub_u32 s5, s5, 1;s_cmp_lg_u32 s5, 0;s_cbranch_scc1 1b",
     .remedy = "s_waitcnt vmcnt(0)"},
    {"load.wrong_counter", .arch = "gfx1250", LOAD("v3") "@" USE("v3"), "s_wait_dscnt 0", "s_wait_loadcnt 0"},
    {"load.combined_wait", .arch = "gfx1201",
     LOAD("v3") LOAD("v4") "ds_load_b32 v5, v1;@" USE("v3") USE("v5"), "s_wait_loadcnt_dscnt 0x200",
     "s_wait_loadcnt 1", .mend = "s_wait_loadcnt_dscnt 0x100"},
    {"load.returning_atomic", .arch = "gfx90a", "global_atomic_add v3, v1, v0, s[2:3] glc;@" USE("v3"),
     .remedy = "s_waitcnt vmcnt(0)"},
    {"store.shares_the_queue", .arch = "gfx90a", LOAD("v3") STORE("v0") "@" USE("v3"), "s_waitcnt vmcnt(2)",
     "s_waitcnt vmcnt(1)"},
    {"store.has_its_own_queue", .arch = "gfx1100", LOAD("v3") STORE("v0") "@" USE("v3"), "s_waitcnt vmcnt(1)",
     "s_waitcnt vmcnt(0)"},
    {"refill.in_order", .arch = "gfx1100", LOAD("v3") LOAD("v3") "s_waitcnt vmcnt(0)" USE("v3")},
    {"refill.younger_decides", .arch = "gfx1100", LOAD("v3") LOAD("v3") "@" USE("v3"), "s_waitcnt vmcnt(1)",
     "s_waitcnt vmcnt(0)"},
    {"refill.out_of_order", .arch = "gfx1201", LOAD("v3") "@;" LOAD("v3"), .remedy = "s_wait_loadcnt 0"},
    {"refill.other_queue", .arch = "gfx942", LOAD("v3") "@;ds_read_b32 v3, v1",
     .remedy = "s_waitcnt vmcnt(0)"},
    {"scalar.any_order",
     .arch = "gfx942",
     "s_load_dword s6, s[2:3], 0;s_load_dword s7, s[2:3], 4;@" USE("s6"),
     "s_waitcnt lgkmcnt(1)",
     "s_waitcnt lgkmcnt(0)",
     {"s6 is read", "only 0 will do"}},
    {"scalar.any_order_split", .arch = "gfx1201",
     "s_load_b32 s6, s[2:3], 0;s_load_b32 s7, s[2:3], 4;@" USE("s6"), "s_wait_kmcnt 1", "s_wait_kmcnt 0"},
    {"ds.scalar_load_is_no_follower", .arch = "gfx950",
     "ds_read_b32 v3, v1;s_load_dword s6, s[2:3], 0;@" USE("v3"), "s_waitcnt lgkmcnt(1)",
     "s_waitcnt lgkmcnt(0)"},
    {"ds.partial_beside_a_scalar_load", .arch = "gfx950",
     "s_load_dword s6, s[2:3], 0;ds_read_b32 v3, v1;ds_read_b32 v4, v1;s_waitcnt lgkmcnt(1)" USE("v3")},
    {"ds.lane_exchange", .arch = "gfx1250", "ds_bpermute_b32 v3, v2, v0;@" USE("v3"),
     .remedy = "s_wait_dscnt 0"},
    {"capacity.fifteen_younger", .arch = "gfx950",
     "ds_read_b32 v3, v1;" TIMES(15, "ds_read_b32 v4, v1") USE("v3")},
    {"capacity.fourteen_younger", .arch = "gfx950",
     "ds_read_b32 v3, v1;" TIMES(14, "ds_read_b32 v4, v1") "@" USE("v3"), .remedy = "s_waitcnt lgkmcnt(14)"},
    {"capacity.no_wrap", .arch = "gfx1030",
     TIMES(70, STORE("v0") LOAD("v4")) LOAD("v3") TIMES(62, LOAD("v4")) "@" USE("v3"), "s_waitcnt vmcnt(63)",
     "s_waitcnt vmcnt(62)"},
    {"flat.any_order", .arch = "gfx942",
     FLAT_POINTER "flat_load_dword v3, v[8:9];flat_load_dword v4, v[8:9];@" USE("v3"),
     "s_waitcnt vmcnt(1) lgkmcnt(1)", "`s_waitcnt vmcnt(0)` and `s_waitcnt lgkmcnt(0)`",
     .mend = "s_waitcnt vmcnt(0) lgkmcnt(0)"},
    {"flat.both_counters", .arch = "gfx1100",
     FLAT_POINTER "flat_load_b32 v3, v[8:9];flat_load_b32 v4, v[8:9];"
                  "s_waitcnt vmcnt(1);@" USE("v3"),
     .remedy = "s_waitcnt lgkmcnt(1)"},
    {"to_lds.wrong_counter",
     .arch = "gfx942",
     LOAD_TO_LDS("0") "@;ds_read_b32 v3, v1",
     "s_waitcnt lgkmcnt(0)",
     "s_waitcnt vmcnt(0)",
     {"LDS byte 0x0 is read", "this wave's `global_load_lds_dword"}},
    {"to_lds.overwrite", .arch = "gfx950", LOAD_TO_LDS("0") "@;ds_write_b32 v1, v0",
     .remedy = "s_waitcnt vmcnt(0)"},
    {"to_lds.other_bytes", .arch = "gfx942", LOAD_TO_LDS("0") "ds_read_b32 v3, v1 offset:256"},
    {"to_lds.last_of_ten_arrays", .arch = "gfx950",
     ".irp n,0,1,2,3,4,5,6,7,8,9;" LOAD_TO_LDS(
         "256*\\n") ".endr;"
                    ".irp n,0,1,2,3,4,5,6,7,8;s_waitcnt vmcnt(9-\\n);ds_read_b32 v3, v1 offset:256*\\n;.endr;"
                    "@;ds_read_b32 v3, v1 offset:256*9",
     .remedy = "s_waitcnt vmcnt(0)", .mentions = {"LDS byte 0x900"}},
    {"to_lds.asynchronous", .arch = "gfx1250",
     "global_load_async_to_lds_b32 v1, v1, s[2:3];"
     "global_load_async_to_lds_b32 v1, v1, s[2:3] offset:128;@;ds_load_b32 v3, v1",
     "s_wait_loadcnt 0", "s_wait_asynccnt 1"},
    {"replay.address",
     .arch = "gfx1250",
     LOAD("v3") "global_load_b32 v4, v2, s[2:3];@;v_mov_b32 v1, 0",
     "s_wait_xcnt 2",
     "s_wait_xcnt 1",
     {"v1 is overwritten", "page fault"}},
    {"replay.exec", .arch = "gfx1250", STORE("v0") "@;s_mov_b32 exec_lo, 1", .remedy = "s_wait_xcnt 0",
     .mentions = {"exec is overwritten"}},
    {"replay.completion_will_do", .arch = "gfx1250", LOAD("v3") "s_wait_loadcnt 0;v_mov_b32 v1, 0"},
    {"replay.atomic", .arch = "gfx1250", LOAD("v3") "@;global_atomic_add_u32 v1, v0, s[2:3]",
     .remedy = "s_wait_xcnt 0"},
};

TEST_CASE_TABLE("missing_wait", "[checks]", rows) {
    check_scenario(row, EMU_MISSING_WAIT, 1);
}

static const scenario descriptor_rows[] = {
    {"vgpr",
     .arch = "gfx1100",
     "v_mov_b32 @, 0",
     "v200",
     ".amdhsa_next_free_vgpr",
     {"v200 is beyond the 64 VGPRs"},
     "v63"},
    {"end_of_a_tuple",
     .arch = "gfx1030",
     "global_load_dwordx2 @, v1, s[2:3]",
     "v[63:64]",
     ".amdhsa_next_free_vgpr",
     {"v64 is beyond"},
     "v[62:63]"},
    {"agpr",
     .arch = "gfx942",
     "@",
     "v_accvgpr_write_b32 a0, v0",
     ".amdhsa_next_free_vgpr",
     {"a0 is beyond the 0 AccVGPRs"},
     "v_mov_b32 v63, v0"},
    {"sgpr", .arch = "gfx90a", "s_mov_b32 @, 0", "s90", ".amdhsa_next_free_sgpr", {"s90 is beyond"}, "s31"},
    {"lds",
     .arch = "gfx942",
     "v_mov_b32 v3, @;ds_write_b16 v3, v0",
     "4096",
     "group_segment_fixed_size",
     {"4096"},
     "4094"},
};

TEST_CASE_TABLE("beyond_descriptor", "[checks]", descriptor_rows) {
    check_scenario(row, EMU_BEYOND_DESCRIPTOR, 1);
}
