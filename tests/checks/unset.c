/* What compilers seldom write, or write on one target only. Memory, LDS and every register from v3 and s5 on
 * start unset. */
#include "scenario.h"

#define LGKM "s_waitcnt lgkmcnt(0);"
#define VM "s_waitcnt vmcnt(0);"
#define NOP "s_nop 7;s_nop 7;s_nop 7;"
#define STORE(vgpr) NOP "global_store_dword v1, " vgpr ", s[2:3];"
/* A finding if the register has any unset bit in an active lane. */
#define USE(vgpr) NOP "v_mul_f32 v63, " vgpr ", v0;" STORE("v63")
#define BEGAN(name) "what " name " held when the wave began"
#define WRITE(name) "write " name " first"
#define LDS_REMEDY "write it first, or select"
#define CLEAR "clear or fill the allocation first"
#define ZERO(vgpr) "v_mov_b32 " vgpr ", 0;"
#define ALL_LANES "s_mov_b64 exec, -1;"
#define SCRATCH ".amdhsa_enable_private_segment 1;.amdhsa_private_segment_fixed_size 64"
#define MFMA "v_mfma_f32_16x16x4_f32 v[8:11], v4, v5, 0;"
/* Row 5 of A is in lanes 5, 21, 37 and 53, and row 5 of D in v9 of lanes 16 to 31. */
#define ALL_BUT_ROW_5 "s_mov_b32 exec_lo, 0xffffffdf;" ZERO("v4") ALL_LANES ZERO("v5") NOP MFMA

static const scenario rows[] = {
    {"copy", .arch = "gfx942", "ds_read_b32 v3, v1;" LGKM "v_mov_b32 v4, v3;" STORE("v4") STORE("v20")},
    {"address", .arch = "gfx942", "@;v_and_b32 v4, 60, v3;ds_write_b32 v4, v2 offset:0",
     .remedy = WRITE("v3"), .mentions = {"v4 forms the address", BEGAN("v3")},
     .mend = "v_mov_b32 v3, v2;s_mov_b64 exec, 1", .weak = "s_mov_b64 exec, 1"},
    {"scalar_address", .arch = "gfx1100", "@;s_and_b32 s7, s6, 4;s_load_b32 s8, s[2:3], s7",
     .remedy = WRITE("s6"), .mentions = {"s7 forms the address"}, .mend = "s_mov_b32 s6, 0"},
    {"branch_on_scc", .arch = "gfx90a", "@;s_cmp_eq_u32 s6, 12345;s_cbranch_scc1 1f;1:",
     .remedy = WRITE("s6"), .mentions = {"scc decides this branch"}, .mend = "s_mov_b32 s6, 0"},
    {"branch_that_a_set_bit_decides", .arch = "gfx942",
     "s_or_b64 vcc, vcc, @;" NOP "s_cbranch_vccz 1f;1:", "0", WRITE("vcc"), .mend = "4"},
    {"comparison_that_set_bits_decide",
     .arch = "gfx942",
     "v_or_b32 v3, 0x100, v3;v_cmpx_eq_u32 vcc, @, v3",
     "0x123",
     WRITE("v3"),
     {"decides EXEC"},
     "0x23"},
    {"float_into_exec", .arch = "gfx1030", "@;v_cmpx_gt_f32 -4.0, v3", .remedy = WRITE("v3"),
     .mentions = {"v3 decides EXEC"}, .mend = ZERO("v3")},
    {"mask_built_under_exec",
     .arch = "gfx942",
     "s_mov_b64 exec, 15;s_or_b64 s[6:7], s[6:7], exec;s_mov_b64 exec, @;s_and_saveexec_b64 s[8:9], s[6:7]",
     "31",
     WRITE("s6"),
     {"decides EXEC"},
     "7"},
    {"register_with_itself", .arch = "gfx942", "v_xor_b32 v3, v3, @;" USE("v3"), "v4", "first", .mend = "v3"},
    {"inactive_lanes", .arch = "gfx1201",
     "s_mov_b32 exec_lo, 3;" ZERO("v3") "s_mov_b32 exec_lo, @;" USE("v3"), "7", WRITE("v3"), .mend = "2"},
    {"upper_half_of_a_wide_sum", .arch = "gfx90a",
     ZERO("v4") "v_mad_u64_u32 v[6:7], vcc, v0, v0, v[4:5];" USE("@"), .weak = "v7", WRITE("v5"),
     .mend = "v6"},
    {"upper_half_that_is_carried_into", .arch = "gfx1100",
     ZERO("v4") "v_mad_u64_u32 v[5:6], null, v1, @, v[4:5];" USE("v5") STORE("v6"), .weak = "0x4000000",
     WRITE("v5"), .mend = "0x100"},
    {"carry_out_of_a_wide_sum", .arch = "gfx1100",
     ZERO("v4") "v_mad_u64_u32 v[6:7], s8, v1, @, v[4:5];s_cmp_eq_u32 s8, 0;s_cbranch_scc1 1f;1:",
     .weak = "0x4000000", WRITE("v5"), .mend = "0x100"},
    {"upper_half_in_place_of_the_lower", .arch = "gfx1201",
     ZERO("v4") "v_mad_co_u64_u32 v[3:4], null, v0, v0, v[4:5];" USE("@"), .weak = "v4", WRITE("v5"),
     .mend = "v3"},
    {"small_factor_of_a_wide_sum", .arch = "gfx1030",
     ZERO("v4") "v_and_b32 v3, 15, @;v_mad_u64_u32 v[6:7], null, v0, v3, v[4:5];" USE("v6"), .weak = "v3",
     "first", .mend = "v0"},
    {"product_of_one_byte", .arch = "gfx942",
     "v_lshlrev_b32 v3, 24, v3;s_mov_b64 exec, 0;s_mov_b32 exec_hi, 0x80000000;v_lshl_add_u32 v4, v3, 1, "
     "@;" STORE("v4"),
     "v3", WRITE("v3"), .mend = "v0"},
    {"sdwa", .arch = "gfx942",
     "v_mov_b32_sdwa v3, v0 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_0;" NOP
     "v_add_u32_sdwa v4, v3, v0 dst_sel:DWORD src0_sel:@ src1_sel:DWORD;" STORE("v4"),
     "BYTE_1", WRITE("v3"), .mend = "BYTE_2"},
    {"perm", .arch = "gfx1100", "v_perm_b32 v4, v3, v0, @;" USE("v4"), "0x0c010400", WRITE("v3"),
     .mend = "0x0c010d00"},
    {"halves", .arch = "gfx1201",
     "v_mad_u16 v3, v0, v0, v0 op_sel:[0,0,0,1];v_mad_u32_u16 v4, v3, 3, v0 @;" STORE("v4"), "", WRITE("v3"),
     .mend = "op_sel:[1,0,0,0]"},
    {"load_of_a_half", .arch = "gfx1030",
     "ds_write_b32 v1, v0;ds_read_u16_d16_hi v3, v1;" LGKM "v_pk_add_f16 v4, v3, v3 @;" STORE("v4"), "",
     WRITE("v3"), .mend = "op_sel:[1,1]"},
    {"sign_of_a_byte",
     .arch = "gfx942",
     "@ v3, v1;" LGKM "v_lshrrev_b32 v4, 8, v3;" USE("v4"),
     "ds_read_i8",
     LDS_REMEDY,
     {"`ds_read_i8 v3, v1` at 0x", "LDS byte 0x0"},
     "ds_read_u8"},
    {"dual", .arch = "gfx1100", "v_dual_mov_b32 v4, v0 :: v_dual_add_f32 v5, v3, v7;" STORE("@"), "v5",
     "first", .mend = "v4"},
    {"spilled_sgprs", .arch = "gfx942",
     "v_writelane_b32 v3, s4, 1;v_writelane_b32 v3, s20, 2;" NOP "v_readlane_b32 s6, v3, @;" USE("s6"), "2",
     WRITE("s20"), .mend = "1"},
    {"swap", .arch = "gfx90a", ZERO("v4") "v_swap_b32 v3, v4;" USE("@"), "v4", WRITE("v3"), .mend = "v3"},
    {"lane_that_dpp_leaves", .arch = "gfx942", "v_mov_b32_dpp v3, v0 row_shr:1 @;" USE("v3"), "", WRITE("v3"),
     .mend = "bound_ctrl:1"},
    {"permlane", .arch = "gfx1100",
     "s_mov_b32 exec_lo, 0xffff;" ZERO("v3") "s_mov_b32 exec_lo, -1;" NOP
                                             "v_permlanex16_b32 v4, v3, 0, 0;s_mov_b32 exec_lo, @;" USE("v4"),
     "1", WRITE("v3"), .mend = "0x10000"},
    {"index_in_m0", .arch = "gfx1030", ZERO("v11") "s_mov_b32 m0, @;v_movrels_b32 v3, v10;" USE("v3"), "2",
     WRITE("v12"), .mend = "1"},
    {"indexing_mode", .arch = "gfx942",
     "s_set_gpr_idx_on @, gpr_idx(DST);" ZERO("v10") "s_set_gpr_idx_off;" USE("v12"), "1", WRITE("v12"),
     .mend = "2"},
    {"accumulators", .arch = "gfx90a", "@;" NOP "v_accvgpr_read_b32 v3, a2;" USE("v3"), .remedy = WRITE("a2"),
     .mend = "v_accvgpr_write_b32 a2, 0", .descriptor = ".amdhsa_next_free_vgpr 72"},
    {"row_of_a_product", .arch = "gfx942",
     ALL_BUT_ROW_5 STORE("v8") STORE("v10") STORE("v11") "s_mov_b32 exec_lo, @;" STORE("v9"), "0x10000",
     WRITE("v4"), .mend = "0xffff"},
    {"second_address",
     .arch = "gfx942",
     "ds_write_b32 v1, v0;ds_read2st64_b32 v[4:5], v1 offset1:1;" LGKM USE("@"),
     "v5",
     LDS_REMEDY,
     {"LDS byte 0x100"},
     "v4"},
    {"computed_by_way_of_lds", .arch = "gfx942",
     "@ v4, 2.0, v3;ds_write_b32 v1, v4;ds_read_b32 v5, v1;" LGKM STORE("v5"), "v_add_f32", WRITE("v3"),
     .mend = "v_or_b32"},
    {"scratch",
     .arch = "gfx942",
     "scratch_store_dword off, v0, off offset:8;" ZERO(
         "v4") "scratch_load_dword v3, v4, off offset:@;" VM USE("v3"),
     "9",
     "write it first",
     {"byte 0xc of scratch"},
     "8",
     .descriptor = SCRATCH},
    {"device_memory",
     .arch = "gfx1030",
     "global_store_dword v1, v0, s[2:3] offset:1024;global_load_dword v3, v1, s[2:3] offset:@;" VM USE("v3"),
     "1028",
     CLEAR,
     {"1152 bytes into a 4096-byte allocation"},
     "1024"},
    {"scalar_load", .arch = "gfx942", "s_load_dword s6, s[2:3], 0x800;" LGKM "@", USE("s6"), CLEAR,
     .mend = "s_mov_b32 s6, 0"},
    {"out_of_range_reads_zero", .arch = "gfx942",
     "s_mov_b64 s[8:9], s[2:3];s_mov_b32 s10, @;s_mov_b32 s11, 0x20000;" NOP
     "buffer_load_dword v3, v1, s[8:11], 0 offen offset:2048;" VM USE("v3"),
     "2052", CLEAR, .mend = "2048"},
    {"load_to_lds",
     .arch = "gfx942",
     "global_store_dword v1, v0, s[2:3] offset:@;s_mov_b32 m0, 0;" NOP
     "global_load_lds_dword v1, s[2:3] offset:1024;" VM "ds_read_b32 v3, v1 offset:1024;" LGKM USE("v3"),
     "1020",
     CLEAR,
     {"global_load_lds_dword"},
     "1024"},
    {"transposing_load", .arch = "gfx950",
     "v_lshlrev_b32 v3, 1, v1;" ZERO("v4")
         ZERO("v5") "s_mov_b32 exec_lo, -2;ds_write_b64 v3, v[4:5];" ALL_LANES
                    "ds_read_b64_tr_b16 v[6:7], v3;" LGKM USE("v7") "s_mov_b32 exec_lo, @;" USE("v6"),
     "8", LDS_REMEDY, .mend = "-16"},
    {"atomic_on_new_memory",
     .arch = "gfx90a",
     "v_mov_b32 v3, 1;@ v1, v3, s[2:3];",
     "global_atomic_add",
     CLEAR,
     {"it updates unset device memory"},
     "global_atomic_swap"},
    {"atomic_on_one_half", .arch = "gfx942",
     "global_store_short v1, v0, s[2:3];v_mov_b32 v3, @;global_atomic_pk_add_f16 v1, v3, s[2:3]",
     "0x3c000000", CLEAR, .mend = "0x3c00"},
    {"lock_never_cleared", .arch = "gfx1100",
     "v_mov_b32 v4, 1;" ZERO("v5") "@;global_atomic_cmpswap_b32 v1, v[4:5], s[2:3]", .remedy = CLEAR,
     .mend = "global_store_b32 v1, v5, s[2:3]"},
};

TEST_CASE_TABLE("unset", "", rows) {
    scenario checked = *row;
    checked.more_checks = WC_CHECK_UNSET_VALUE;
    checked.workgroups = 1;
    check_scenario(&checked, EMU_UNSET_VALUE, 1);
}
