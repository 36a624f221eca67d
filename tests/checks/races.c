/* Four waves each, under eight seeds. */
#include "scenario.h"

#define IN_WAVE(number, text) "s_cmp_lg_u32 s4, " #number ";s_cbranch_scc1 9f;" text ";9:;"
#define WRITE "ds_write_b32 v2, v0"
#define READ "ds_read_b32 v3, v2"
#define BARRIER "s_waitcnt lgkmcnt(0);s_barrier;"
#define SIGNAL "s_barrier_signal -1;"
#define WAIT "s_barrier_wait -1;"
#define NO_BARRIER "no barrier orders the two"
#define FLAT_LDS_POINTER "s_mov_b64 s[6:7], src_shared_base;v_mov_b32 v8, v2;v_mov_b32 v9, s7;"
#define ZERO "v_mov_b32 v10, 0;"

static const scenario rows[] = {
    {"write_then_read", .arch = "gfx942", IN_WAVE(1, WRITE) "@;" IN_WAVE(2, READ), .remedy = NO_BARRIER,
     .mentions = {"LDS byte 0x0", "ds_write_b32 v2, v0", "ds_read_b32 v3, v2"}, .mend = BARRIER},
    {"two_values", .arch = "gfx1100", IN_WAVE(0, WRITE) "@;" IN_WAVE(3, WRITE),
     .remedy = "with another value", .mend = BARRIER},
    {"one_value", .arch = "gfx942", "ds_write_b32 v2, v2;ds_write_b32 v2, v2;" READ},
    {"one_value_from_every_lane", .arch = "gfx942", ZERO "ds_write_b32 v10, v10;ds_read_b32 v3, v10"},
    {"one_value_in_the_end", .arch = "gfx942", IN_WAVE(0, "@") "ds_write_b32 v2, v2",
     "ds_write_b32 v2, v1 offset:4", "with another value", .mend = "ds_write_b32 v2, v2"},
    {"one_value_read_too_soon", .arch = "gfx942", "@;ds_write_b32 v2, v2", READ, NO_BARRIER,
     .mend = READ ";" BARRIER},
    {"neighbouring_bytes", .arch = "gfx90a",
     ZERO "v_mov_b32 v11, s4;" IN_WAVE(0, "ds_write_b8 v10, v11") IN_WAVE(1, "ds_write_b8 v10, v11 offset:1")
         IN_WAVE(2, "ds_read_u16 v3, v10 offset:2")},
    {"one_byte_of_sixteen",
     .arch = "gfx1030",
     ZERO IN_WAVE(0, "ds_write_b8 v10, v10 offset:@") IN_WAVE(1, "ds_read_b128 v[4:7], v10"),
     "15",
     NO_BARRIER,
     {"LDS byte 0xf"},
     "16"},
    {"second_address", .arch = "gfx950",
     IN_WAVE(0, "ds_write_b32 v2, v0 offset:512") "@;" IN_WAVE(1, "ds_read2_b32 v[4:5], v2 offset1:128"),
     .remedy = NO_BARRIER, .mend = BARRIER},
    {"inactive_lanes", .arch = "gfx942",
     IN_WAVE(0, "s_mov_b64 exec, 1;" WRITE) IN_WAVE(1, "s_mov_b64 exec, 2;" READ)},
    {"write_in_flight",
     .arch = "gfx942",
     IN_WAVE(0, WRITE ";ds_read_b32 v4, v2 offset:1024") "@;s_barrier;" READ,
     "s_waitcnt lgkmcnt(2)",
     "s_waitcnt lgkmcnt(1)",
     {"still in flight at `s_barrier`"}},
    {"read_in_flight", .arch = "gfx942",
     IN_WAVE(0, READ) IN_WAVE(1, READ ";s_waitcnt lgkmcnt(0)")
         IN_WAVE(2, READ ";s_waitcnt lgkmcnt(0)") "@;s_barrier;" IN_WAVE(3, WRITE),
     .remedy = "s_waitcnt lgkmcnt(0)", .mentions = {"read by wave 0's", "still in flight"}},
    {"in_flight_past_five_barriers", .arch = "gfx1100",
     IN_WAVE(0, READ) "@;.rept 5;s_barrier;.endr;" IN_WAVE(1, WRITE), .remedy = "s_waitcnt lgkmcnt(0)"},
    {"copy_in_flight", .arch = "gfx950",
     IN_WAVE(0, "s_mov_b32 m0, 0;s_nop 0;global_load_lds_dword v1, s[2:3]") "@;" BARRIER IN_WAVE(1, READ),
     .remedy = "s_waitcnt vmcnt(0)", .mentions = {"global_load_lds_dword"}},
    {"refill_beside_read", .arch = "gfx942",
     IN_WAVE(1, READ) "@;" IN_WAVE(0, "s_mov_b32 m0, 0;s_nop 0;global_load_lds_dword v1, s[2:3]"),
     .remedy = NO_BARRIER, .mentions = {"s_waitcnt vmcnt(0)", "s_waitcnt lgkmcnt(0)"}, .mend = BARRIER},
    {"refill_in_a_loop", .arch = "gfx90a",
     "s_mov_b32 s5, 6;1:;ds_write_b32 v1, v0;" BARRIER READ ";s_waitcnt lgkmcnt(0);@;"
     "s_sub_u32 s5, s5, 1;s_cmp_lg_u32 s5, 0;s_cbranch_scc1 1b",
     .remedy = NO_BARRIER, .mend = "s_barrier"},
    {"among_many_reads", .arch = "gfx942",
     IN_WAVE(0, READ ";s_mov_b32 s5, 20000;1:;ds_read_b32 v4, v2 offset:2048;ds_read_b32 v5, v2 offset:2304;"
                     "s_sub_u32 s5, s5, 1;s_cmp_lg_u32 s5, 0;s_cbranch_scc1 1b") "@;" IN_WAVE(1, WRITE),
     .remedy = NO_BARRIER, .mend = BARRIER},
    {"writer_has_ended", .arch = "gfx942", IN_WAVE(0, WRITE ";s_endpgm") "@;" READ, .remedy = NO_BARRIER,
     .mend = ".rept 5;s_barrier;.endr"},
    {"split.write_after_signal", .arch = "gfx1201",
     SIGNAL IN_WAVE(0, WRITE ";s_wait_dscnt 0") WAIT "@;" IN_WAVE(1, READ), .remedy = NO_BARRIER,
     .mend = SIGNAL WAIT},
    {"split.read_before_wait", .arch = "gfx1250", IN_WAVE(0, WRITE ";s_wait_dscnt 0") SIGNAL "@",
     READ ";" WAIT, NO_BARRIER, .mend = WAIT READ},
    {"split.in_flight_at_signal", .arch = "gfx1201",
     IN_WAVE(0, WRITE) "@;" SIGNAL "s_wait_dscnt 0;" WAIT READ, .remedy = "s_wait_dscnt 0",
     .mentions = {"still in flight at `s_barrier_signal -1`"}},
    {"split.other_work_between", .arch = "gfx1250",
     "s_mov_b32 s5, 6;1:;ds_write_b32 v1, v0;s_wait_dscnt 0;" SIGNAL
     "ds_write_b32 v1, v0 offset:2048;" WAIT READ ";s_wait_dscnt 0;" SIGNAL WAIT
     "s_sub_u32 s5, s5, 1;s_cmp_lg_u32 s5, 0;s_cbranch_scc1 1b"},
    {"atomic.with_atomics", .arch = "gfx942",
     "ds_add_u32 v2, v0;ds_add_rtn_u32 v3, v2, v0;ds_max_u32 v2, v0"},
    {"atomic.then_read", .arch = "gfx942", "ds_add_u32 v2, v0;@;" READ, .remedy = NO_BARRIER,
     .mentions = {"updated"}, .mend = BARRIER},
    {"atomic.after_clearing", .arch = "gfx1100", IN_WAVE(0, WRITE) "@;ds_add_u32 v2, v0",
     .remedy = NO_BARRIER, .mend = BARRIER},
    {"atomic.compare_and_swap", .arch = "gfx942",
     READ ";s_waitcnt lgkmcnt(0);ds_cmpst_rtn_b32 v4, v2, v3, v0"},
    {"atomic.swap_before_setup_lands", .arch = "gfx942",
     IN_WAVE(0, WRITE) "@;s_barrier;ds_cmpst_rtn_b32 v4, v2, v3, v0", .remedy = "s_waitcnt lgkmcnt(0)"},
    {"atomic.last_to_arrive", .arch = "gfx942",
     ZERO IN_WAVE(0, "ds_write_b32 v10, v10 offset:2048") BARRIER
     "ds_write_b32 v1, v0;s_mov_b64 exec, 1;v_mov_b32 v11, 1;ds_add_rtn_u32 v3, v10, v11 "
     "offset:2048;s_mov_b64 exec, -1;"
     "s_waitcnt lgkmcnt(0);v_readfirstlane_b32 s5, v3;s_cmp_lg_u32 s5, @;s_cbranch_scc1 8f;"
     "ds_read2st64_b32 v[4:5], v2 offset1:1;ds_read2st64_b32 v[6:7], v2 offset0:2 offset1:3;8:",
     "2", NO_BARRIER, .mend = "3"},
    {"polled_flag", .arch = "gfx942",
     ZERO IN_WAVE(0, "ds_write_b32 v10, v10 offset:2048") BARRIER IN_WAVE(
         0, WRITE
         ";v_mov_b32 v11, 1;ds_write_b32 v10, v11 offset:2048;@;s_endpgm") "1:;ds_read_b32 v4, v10 "
                                                                           "offset:2048;s_waitcnt "
                                                                           "lgkmcnt(0);v_cmp_eq_u32 vcc, 0, "
                                                                           "v4;s_cbranch_vccnz 1b;" READ,
     WRITE, NO_BARRIER, .mend = ""},
    {"lanes.two_values", .arch = "gfx1100", ZERO "v_lshlrev_b32 v11, 2, s4;ds_write_b32 v11, @", "v0",
     "of the same instruction", .mend = "v10"},
    {"lanes.other_half_differs", .arch = "gfx942", "v_lshlrev_b32 v11, 2, s4;@ v11, v0", "ds_write_b16",
     "of the same instruction", .mend = "ds_write_b16_d16_hi"},
    {"lanes.second_address", .arch = "gfx942",
     ZERO "v_lshlrev_b32 v11, 3, s4;ds_write2_b32 v11, v10, @ offset1:1", "v0", "of the same instruction",
     .mend = "v11"},
    {"split.handed_over_through_a_barrier", .arch = "gfx1201",
     ZERO "v_mov_b32 v11, 1;ds_write_b32 v10, v10 offset:2048;s_wait_dscnt 0;" SIGNAL WAIT IN_WAVE(
         0, SIGNAL WRITE ";ds_write_b32 v10, v11 offset:2048;" WAIT "s_endpgm")
         IN_WAVE(1, "1:;ds_read_b32 v4, v10 offset:2048;s_wait_dscnt 0;v_cmp_eq_u32 vcc_lo, 0, "
                    "v4;s_cbranch_vccnz 1b") IN_WAVE(2, "@") SIGNAL WAIT READ,
     READ, NO_BARRIER, .mend = ""},
    {"flat",
     .arch = "gfx942",
     FLAT_LDS_POINTER IN_WAVE(0, "flat_store_dword v[8:9], v0") "@;s_barrier;" READ,
     "s_waitcnt vmcnt(0)",
     "s_waitcnt lgkmcnt(0)",
     {"flat_store_dword"}},
    {"flat_after_own_write", .arch = "gfx942",
     FLAT_LDS_POINTER IN_WAVE(0, WRITE ";flat_load_dword v3, v[8:9]")},
};

TEST_CASE_TABLE("lds_race", "[checks]", rows) {
    check_scenario(row, EMU_LDS_RACE, 4);
}
