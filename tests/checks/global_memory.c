/* Races and fences in global memory, in assembly. A scenario runs as two workgroups. */
#include <stdlib.h>
#include <string.h>

#include "checks/global/vector_clock.h"
#include "global_scenarios.h"

#define STORE "global_store_dword v2, v2, s[2:3];"
#define LOAD "global_load_dword v3, v2, s[2:3];"

/* clang-format off */
/* On one thread each workgroup has looked before the next counts itself. */
#define LAST_BY_A_SECOND_LOOK(count) NTH_BY_A_SECOND_LOOK(count, count, "")
#define NTH_BY_A_SECOND_LOOK(nth, count, work) .arch = "gfx942", .workgroups = (count), \
    .body = "s_mov_b64 exec, 1;v_mov_b32 v4, 1;global_atomic_add v5, v2, v4, s[2:3] sc0;global_load_dword v6, v2, s[2:3] sc1;" \
    "s_waitcnt vmcnt(0);v_add_u32 v5, 1, v5;v_cmpx_eq_u32 vcc, " #nth ", @;s_nop 4;s_cbranch_execz 7f;" work "7:;global_store_dword v2, v5, s[2:3] offset:1024", \
    CHECKS, .weak = "v6", .remedy = "in another order than they did", .mend = "v5", .contents = (const uint32_t[1024]){0}

/* Of 5,000 workgroups, those three go on, with their number in s8. */
#define ONLY(a, b, c) .arch = "gfx942", .workgroups = 5000, .descriptor = ".amdhsa_user_sgpr_count 8", .contents = (const uint32_t[1024]){0}, \
    .body = "s_cmp_eq_u32 s8, " #a ";s_cbranch_scc1 9f;s_cmp_eq_u32 s8, " #b ";s_cbranch_scc1 9f;s_cmp_eq_u32 s8, " #c ";s_cbranch_scc1 9f;s_endpgm;9:;"
/* Two workgroups store one value, the second much later. */
#define FIRST_ALSO_DOES(access, message) .arch = "gfx942", .descriptor = ".amdhsa_user_sgpr_count 8", \
    .body = "v_mov_b32 v4, 1;s_cmp_eq_u32 s8, 0;s_cbranch_scc0 1f;@;s_branch 2f;1:;" DAWDLE "2:;global_store_dword v2, v4, s[2:3]", \
    CHECKS, .weak = (access), .remedy = (message), .mend = "global_store_dword v2, v4, s[2:3]"
#define RAISE_IF_GREATER(load, store, first) .arch = "gfx942", .workgroups = 5000, .descriptor = ".amdhsa_user_sgpr_count 8", \
    .body = first "s_mov_b64 exec, 1;s_cmp_eq_u32 s8, 1001;s_cselect_b32 s9, 9, 0;s_cmp_eq_u32 s8, 4003;s_cselect_b32 s9, 9, s9;v_mov_b32 v4, s9;" \
    "global_load_" load " v5, v2, s[2:3] sc1;s_waitcnt vmcnt(0);v_cmp_lt_u32 vcc, v5, v4;s_cbranch_vccz 1f;" \
    "global_store_" store " v2, v4, s[2:3] sc1;v_mov_b32 v4, @;global_store_dword v2, v4, s[2:3] offset:1024;1:", \
    CHECKS, .weak = "s8", .mend = "1", .contents = (const uint32_t[1024]){0}
#define WRITE_BACK(address, change) .arch = "gfx942", .workgroups = 1, CHECKS, .remedy = "so an update is lost", \
    .body = address ";global_load_dword v4, v3, s[2:3];s_waitcnt vmcnt(0);" change ";global_store_dword v3, v4, s[2:3];"
/* More instructions than a rehearsal has, which leaves the rest to the trials. */
#define DAWDLE WORK(1100000)
/* Workgroup 1001 stores, and sets a flag. The other looks at it so many times, works, and reads. */
#define COUNTED_WAIT(tries, work) ONLY(1001, 4003, 4003) DAWDLE "s_mov_b64 exec, 1;v_mov_b32 v4, 1;s_cmp_eq_u32 s8, 1001;s_cbranch_scc0 1f;" \
    "global_store_dword v2, v4, s[2:3] offset:1024 sc1;s_waitcnt vmcnt(0);global_store_dword v2, v4, s[2:3] sc1;s_endpgm;" \
    "1:;s_mov_b32 s10, " #tries ";2:;global_load_dword v5, v2, s[2:3] sc1;s_waitcnt vmcnt(0);v_cmp_eq_u32 vcc, 1, v5;s_cbranch_vccnz 3f;" \
    "s_sub_u32 s10, s10, 1;s_cbranch_scc0 2b;@;3:;" work "buffer_inv sc1;global_load_dword v5, v2, s[2:3] offset:1024", \
    CHECKS, .remedy = "comes earlier and reads 0x0", .mend = "s_endpgm"
/* The first workgroup waits for all eight to count themselves, but gives up. */
#define WAIT_FOR_EIGHT(tries) .arch = "gfx942", .workgroups = 8, .descriptor = ".amdhsa_user_sgpr_count 8", \
    .body = "s_mov_b64 exec, 1;v_mov_b32 v4, 1;s_cmp_eq_u32 s8, 1;s_cbranch_scc0 1f;global_store_dword v2, v4, s[2:3] offset:1024 sc1;" \
    "s_waitcnt vmcnt(0);1:;global_atomic_add v2, v4, s[2:3];s_cmp_eq_u32 s8, 0;s_cbranch_scc0 3f;s_mov_b32 s9, " #tries ";" \
    "2:;global_load_dword v5, v2, s[2:3] sc1;s_waitcnt vmcnt(0);v_cmp_eq_u32 vcc, 8, v5;s_cbranch_vccnz 4f;s_sub_u32 s9, s9, 1;s_cbranch_scc0 2b;@;" \
    "4:;buffer_inv sc1;global_load_dword v5, v2, s[2:3] offset:1024;3:", CHECKS, \
    .remedy = "nothing orders the two", .mend = "s_endpgm", .contents = (const uint32_t[1024]){0}
/* Workgroup 1001 stores, and sets a flag of that size. The other waits for it, but only for ten seconds. */
#define WAIT_WITH_A_TIME_LIMIT(store, load) "s_mov_b64 exec, 1;v_mov_b32 v4, 1;s_cmp_eq_u32 s8, 1001;s_cbranch_scc0 1f;" \
    "global_store_dword v2, v4, s[2:3] offset:1024 sc1;s_waitcnt vmcnt(0);global_store_" store " v2, v4, s[2:3] sc1;s_endpgm;" \
    "1:;s_memrealtime s[10:11];2:;global_load_" load " v5, v2, s[2:3] sc1;s_waitcnt vmcnt(0);v_cmp_eq_u32 vcc, 1, v5;s_cbranch_vccnz 3f;" \
    "s_memrealtime s[12:13];s_waitcnt lgkmcnt(0);s_sub_u32 s12, s12, s10;s_cmp_lt_u32 s12, 1000000000;s_mov_b64 s[12:13], 0;s_cbranch_scc1 2b;@;" \
    "3:;buffer_inv sc1;global_load_dword v5, v2, s[2:3] offset:1024", CHECKS, .mend = "s_endpgm"

static const scenario races[] = {
    {"lanes.one_byte", .arch = "gfx942", "v_lshlrev_b32 v3, 1, v0;@;global_store_short v3, v0, s[2:3]", CHECKS,
     .weak = "v_mov_b32 v3, v0", .remedy = "by lane 0 of the same instruction", .mend = ""},
    {"lanes.one_value", .arch = "gfx942", "v_mov_b32 v3, 0;global_store_dword v3, v3, s[2:3]", CHECKS},
    {"lanes.across_a_line", .arch = "gfx1100", "v_mul_u32_u24 v3, 16, v0;@;v_mov_b32 v4, v0;v_mov_b32 v5, v0;v_mov_b32 v6, v0;"
     "global_store_b96 v3, v[4:6], s[2:3] offset:28", CHECKS,
     .weak = "v_mul_u32_u24 v3, 11, v0", .remedy = "of the same instruction", .mend = ""},
    {"atomics.scope", .arch = "gfx1201", "global_atomic_add_u32 v2, v0, s[2:3] @", CHECKS,
     .weak = "scope:SCOPE_SE", .remedy = "scope:SCOPE_DEV"},
    {"store_beside_atomic_load", .arch = "gfx942", "global_load_dword v3, v2, s[2:3] sc1;global_store_dword v2, v2, s[2:3] @", CHECKS,
     .weak = "nt", .remedy = "sc1"},
    {"wide_store_beside_update", .arch = "gfx942",
     "v_mov_b32 v3, 0;global_atomic_add v2, v3, s[2:3];global_store_dword@ s[2:3] sc1", CHECKS,
     .weak = "x2 v2, v[2:3],", .remedy = "a flag with a release", .mend = " v2, v3,"},
    /* The first to arrive fills, updates and signals; the other tests the flag with a scalar load, after it has been set. */
    {"scalar_flag_tested_once", .arch = "gfx942",
     "v_mov_b32 v4, 0;v_mov_b32 v5, 0;v_lshlrev_b32 v3, 3, v0;s_mov_b32 s5, 1;s_atomic_add s5, s[2:3], 2048 glc;s_waitcnt lgkmcnt(0);"
     "s_bitcmp1_b32 s5, 0;s_cbranch_scc1 1f;global_store_dwordx2 v3, v[4:5], s[2:3] sc1;global_atomic_add v3, v0, s[2:3];"
     "s_waitcnt vmcnt(0);s_mov_b32 s6, 1;s_store_dword s6, s[2:3], 1024 glc;s_endpgm;"
     "1:;s_load_dword s6, s[2:3], 1024 glc;s_waitcnt lgkmcnt(0);s_cmp_eq_u32 s6, 0;s_cbranch_scc0 2f;s_sleep 1;@;"
     "2:;global_atomic_add v3, v0, s[2:3]", CHECKS,
     .remedy = "comes earlier and reads 0x0", .mend = "s_branch 1b", .contents = (const uint32_t[1024]){0}},
    {"slot_read_then_drawn", .arch = "gfx942",
     "s_mov_b64 exec, 1;v_mov_b32 v4, 4;global_load_dword v5, v2, s[2:3] sc1;global_atomic_add v6, v2, v4, s[2:3] sc0;"
     "s_waitcnt vmcnt(0);v_and_b32 v7, 60, @;global_store_dword v7, v6, s[2:3] offset:1024", CHECKS,
     .weak = "v5", .remedy = "comes earlier", .mend = "v6", .contents = (const uint32_t[1024]){0}},
    {"both_count_before_either_looks", LAST_BY_A_SECOND_LOOK(2)},
    /* Each counter is for two workgroups, which are 400 apart. */
    {"far_apart_count_before_either_looks", .arch = "gfx942", .workgroups = 800, .descriptor = ".amdhsa_user_sgpr_count 8",
     .body = "s_mov_b64 exec, 1;s_sub_u32 s9, s8, 400;s_min_u32 s8, s8, s9;v_lshlrev_b32 v2, 2, s8;v_mov_b32 v4, 1;"
     "global_atomic_add v5, v2, v4, s[2:3] sc0;global_load_dword v6, v2, s[2:3] sc1;s_waitcnt vmcnt(0);v_add_u32 v5, 1, v5;"
     "v_cmpx_eq_u32 vcc, 2, @;s_nop 4;global_store_dword v2, v5, s[2:3] offset:2048", CHECKS,
     .weak = "v6", .remedy = "in another order than they did", .mend = "v5", .contents = (const uint32_t[1024]){0}},
    {"counted_wait_gives_up", WAIT_FOR_EIGHT(500)},
    {"counted_wait_gives_up_in_overtime", WAIT_FOR_EIGHT(30000)},
    /* The second workgroup waits for a flag in each lane, for most of its order's time. */
    {"wait_leaves_time_for_the_writer", .arch = "gfx942", .descriptor = ".amdhsa_user_sgpr_count 8",
     .body = "v_mov_b32 v4, 1;s_cmp_eq_u32 s8, 0;s_cbranch_scc0 1f;global_store_dword v2, v4, s[2:3] offset:1024 sc1;s_waitcnt vmcnt(0);"
     "global_store_byte v2, v4, s[2:3] sc1;s_endpgm;1:;s_mov_b32 s9, 2000;"
     "2:;global_load_ubyte v5, v2, s[2:3] sc1;s_waitcnt vmcnt(0);v_cmp_eq_u32 vcc, 0, v5;s_cbranch_vccz 3f;s_sub_u32 s9, s9, 1;s_cbranch_scc0 2b;@;"
     "3:;buffer_inv sc1;global_load_dword v5, v2, s[2:3] offset:1024", CHECKS,
     .remedy = "nothing orders the two", .mend = "s_endpgm", .contents = (const uint32_t[1024]){0}},
    /* The second workgroup waits for one step after another, by the same load, and only then reads. */
    {"waits_for_each_step_in_turn", .arch = "gfx942", .descriptor = ".amdhsa_user_sgpr_count 8",
     .body = "s_mov_b64 exec, 1;v_mov_b32 v4, 1;s_cmp_eq_u32 s8, 0;s_cbranch_scc0 1f;global_atomic_add v2, v4, s[2:3];"
     "global_store_dword v2, v4, s[2:3] offset:1024 sc1;s_waitcnt vmcnt(0);global_atomic_add v2, v4, s[2:3];s_endpgm;"
     "1:;s_mov_b32 s9, 0;2:;global_load_dword v5, v2, s[2:3] sc1;s_waitcnt vmcnt(0);v_cmp_lt_u32 vcc, s9, v5;s_cbranch_vccz 2b;"
     "s_add_u32 s9, s9, 1;s_cmp_lt_u32 s9, @;s_cbranch_scc1 2b;buffer_inv sc1;global_load_dword v5, v2, s[2:3] offset:1024", CHECKS,
     .weak = "1", .remedy = "nothing orders the two", .mend = "2", .contents = (const uint32_t[1024]){0}},
    /* All wait for all, and trap after 20,000 tries. No turn may be that long. */
    {"counted_wait_is_long_enough", .arch = "gfx942", .workgroups = 100,
     .body = "s_mov_b64 exec, 1;v_mov_b32 v4, 1;global_atomic_add v2, v4, s[2:3];s_mov_b32 s9, 20000;"
     "1:;global_load_dword v5, v2, s[2:3] sc1;s_waitcnt vmcnt(0);v_cmp_eq_u32 vcc, 100, v5;s_cbranch_vccnz 2f;s_sub_u32 s9, s9, 1;s_cbranch_scc0 1b;"
     "s_trap 2;2:", CHECKS, .contents = (const uint32_t[1024]){0}},
    /* The same, where each try also reads the grid's size, by a load that shares the first one's trail. */
    {"counted_wait_with_a_second_load", .arch = "gfx942", .workgroups = 100,
     .body = "s_mov_b64 exec, 1;v_mov_b32 v4, 1;global_atomic_add v2, v4, s[2:3];s_mov_b32 s9, 20000;"
     "1:;global_load_dword v5, v2, s[2:3] sc1;s_branch 3f;.rept 63;global_load_dword v6, v2, s[2:3];.endr;"
     "3:;global_load_dword v6, v2, s[2:3] offset:512;s_waitcnt vmcnt(0);v_cmp_eq_u32 vcc, 100, v5;s_cbranch_vccnz 2f;"
     "s_sub_u32 s9, s9, 1;s_cbranch_scc0 1b;s_trap 2;2:", CHECKS, .contents = (const uint32_t[1024]){0}},
    {"the_last_of_many_count_before_either_looks", LAST_BY_A_SECOND_LOOK(5000)},
    {"the_last_of_many_have_much_to_do", NTH_BY_A_SECOND_LOOK(5000, 5000, WORK(600000))},
    {"two_in_the_middle_count_before_either_looks", NTH_BY_A_SECOND_LOOK(300, 500, "")},
    {"two_in_the_middle_of_many_count_before_either_looks", NTH_BY_A_SECOND_LOOK(12000, 20000, "")},
    /* Each tests for room, and then takes a slot. The slot after the last is the first workgroup's. */
    {"room_runs_out_after_the_test", .arch = "gfx942", .workgroups = 1000, .descriptor = ".amdhsa_user_sgpr_count 8",
     .body = "s_mov_b64 exec, 1;v_mov_b32 v4, 1;s_cmp_eq_u32 s8, 0;s_cbranch_scc0 1f;global_store_dword v2, v4, s[2:3] offset:3048;s_endpgm;"
     "1:;global_load_dword v5, v2, s[2:3] sc1;s_waitcnt vmcnt(0);v_cmp_gt_u32 vcc, 506, v5;s_cbranch_vccz 2f;"
     "global_atomic_add v6, v2, v4, s[2:3] sc0;s_waitcnt vmcnt(0);v_cmp_gt_u32 vcc, 506, @;s_cbranch_vccz 2f;"
     "v_lshlrev_b32 v3, 2, v6;global_store_dword v3, v3, s[2:3] offset:1024;2:", CHECKS,
     .weak = "v5", .remedy = "in another order than they did", .mend = "v6", .contents = (const uint32_t[1024]){0}},
    /* Only workgroups 1001 and 9002 can raise the maximum, and both do only if the second comes first. */
    {"two_of_many_have_rare_data", .arch = "gfx942", .workgroups = 20000, .descriptor = ".amdhsa_user_sgpr_count 8",
     .body = "s_mov_b64 exec, 1;s_cmp_eq_u32 s8, 1001;s_cselect_b32 s9, 8, 0;s_cmp_eq_u32 s8, 9002;s_cselect_b32 s9, 4, s9;v_mov_b32 v4, s9;"
     "global_atomic_umax v5, v2, v4, s[2:3] sc0;s_waitcnt vmcnt(0);v_cmp_lt_u32 vcc, v5, v4;s_cbranch_vccz 1f;"
     "global_store_dword @, v4, s[2:3] offset:1024;1:", CHECKS,
     .weak = "v2", .remedy = "in another order than they did", .mend = "v4", .contents = (const uint32_t[1024]){0}},
    {"wait_gives_up_after_very_many_tries", COUNTED_WAIT(100000, "")},
    {"wait_gives_up_long_before_the_read", COUNTED_WAIT(20, WORK(50000))},
    /* After 500 tries it goes on without the lock. That is given back as a byte, which trials do not follow. */
    {"lock_is_waited_for_only_so_long", .arch = "gfx942", .workgroups = 4, .descriptor = ".amdhsa_user_sgpr_count 8",
     .body = "s_mov_b64 exec, 1;v_mov_b32 v4, 1;s_mov_b32 s9, 500;1:;global_atomic_swap v5, v2, v4, s[2:3] sc0;s_waitcnt vmcnt(0);"
     "v_cmp_eq_u32 vcc, 0, v5;s_cbranch_vccnz 2f;s_sub_u32 s9, s9, 1;s_cbranch_scc0 1b;@;"
     "2:;v_mov_b32 v5, s8;"
     "global_store_dword v2, v5, s[2:3] offset:1024;buffer_wbl2 sc1;s_waitcnt vmcnt(0);global_store_byte v2, v2, s[2:3] sc1", CHECKS,
     .remedy = "in another order than they did", .mend = "s_endpgm", .contents = (const uint32_t[1024]){0}},
    {"three_of_many_count_before_any_looks", ONLY(1001, 2777, 4003)
     "s_mov_b64 exec, 1;v_mov_b32 v4, 1;global_atomic_add v5, v2, v4, s[2:3] sc0;global_load_dword v6, v2, s[2:3] sc1;s_waitcnt vmcnt(0);"
     "v_add_u32 v5, 1, v5;v_cmpx_eq_u32 vcc, 3, @;s_nop 4;global_store_dword v2, v5, s[2:3] offset:1024", CHECKS,
     .weak = "v6", .remedy = "in another order than they did", .mend = "v5"},
    /* Workgroup 2777 waits for a flag from 1001, and 4003 for one from 2777. The last two then count themselves. */
    {"linked_by_several_words", ONLY(1001, 2777, 4003)
     "s_mov_b64 exec, 1;v_mov_b32 v4, 1;s_cmp_eq_u32 s8, 1001;s_cbranch_scc0 1f;global_store_dword v2, v4, s[2:3] offset:512 sc1;s_endpgm;"
     "1:;s_cmp_eq_u32 s8, 2777;s_cbranch_scc0 2f;global_load_dword v5, v2, s[2:3] offset:512 sc1;s_waitcnt vmcnt(0);v_cmp_eq_u32 vcc, 0, v5;s_cbranch_vccnz 1b;"
     "global_store_dword v2, v4, s[2:3] offset:256 sc1;s_branch 3f;"
     "2:;global_load_dword v5, v2, s[2:3] offset:256 sc1;s_waitcnt vmcnt(0);v_cmp_eq_u32 vcc, 0, v5;s_cbranch_vccnz 2b;"
     "3:;global_atomic_add v5, v2, v4, s[2:3] sc0;global_load_dword v6, v2, s[2:3] sc1;s_waitcnt vmcnt(0);"
     "v_add_u32 v5, 1, v5;v_cmpx_eq_u32 vcc, 2, @;s_nop 4;global_store_dword v2, v5, s[2:3] offset:1024", CHECKS,
     .weak = "v6", .remedy = "in another order than they did", .mend = "v5"},
    /* Trials follow no flag of one byte. */
    {"timed_wait_gives_up_in_a_rehearsal", ONLY(1001, 4003, 4003) WAIT_WITH_A_TIME_LIMIT("byte", "ubyte"), .remedy = "in another order than they did"},
    {"timed_wait_gives_up_in_a_trial", ONLY(1001, 4003, 4003) DAWDLE WAIT_WITH_A_TIME_LIMIT("dword", "dword"), .remedy = "comes earlier and reads 0x0"},
    /* Workgroup 4003 waits, by way of LDS, for one of two stores; then reads that many times, and then the other. */
    {"gathers_from_one_too_many", ONLY(1001, 4003, 4003) DAWDLE
     "s_mov_b64 exec, 1;v_mov_b32 v4, 1;s_cmp_eq_u32 s8, 1001;s_cbranch_scc0 1f;"
     "global_store_dword v2, v4, s[2:3] offset:1024 sc1;s_waitcnt vmcnt(0);global_atomic_add v2, v4, s[2:3];"
     "global_store_dword v2, v4, s[2:3] offset:2048 sc1;s_waitcnt vmcnt(0);global_atomic_add v2, v4, s[2:3];s_endpgm;"
     "1:;global_load_dword v5, v2, s[2:3] sc1;s_waitcnt vmcnt(0);ds_write_b32 v2, v5;ds_read_b32 v5, v2;s_waitcnt lgkmcnt(0);"
     "v_readfirstlane_b32 s10, v5;s_nop 4;s_cmp_lt_u32 s10, @;s_cbranch_scc1 1b;"
     "buffer_inv sc1;s_mov_b32 s9, 3000;2:;global_load_dword v5, v2, s[2:3] offset:1024;s_waitcnt vmcnt(0);s_sub_u32 s9, s9, 1;s_cbranch_scc0 2b;"
     "global_load_dword v5, v2, s[2:3] offset:2048", CHECKS, .weak = "1", .remedy = "comes earlier and reads 0x1", .mend = "2"},
    /* Workgroup 1001 counts slowly to 24, and then at once to 26, with a store before the last step. */
    {"long_wait_for_one_too_few", ONLY(1001, 4003, 4003) DAWDLE
     "s_mov_b64 exec, 1;v_mov_b32 v4, 1;s_cmp_eq_u32 s8, 1001;s_cbranch_scc0 1f;"
     "3:;global_load_dword v5, v2, s[2:3] offset:512 sc1;s_waitcnt vmcnt(0);v_cmp_eq_u32 vcc, 0, v5;s_cbranch_vccnz 3b;s_mov_b32 s10, 23;"
     "4:;global_atomic_add v2, v4, s[2:3];s_mov_b32 s9, 600;5:;s_sleep 1;s_sub_u32 s9, s9, 1;s_cbranch_scc0 5b;s_sub_u32 s10, s10, 1;s_cbranch_scc0 4b;"
     "global_atomic_add v2, v4, s[2:3];global_store_dword v2, v4, s[2:3] offset:1024 sc1;s_waitcnt vmcnt(0);global_atomic_add v2, v4, s[2:3];s_endpgm;"
     "1:;global_store_dword v2, v4, s[2:3] offset:512 sc1;2:;global_load_dword v5, v2, s[2:3] sc1;s_waitcnt vmcnt(0);ds_write_b32 v2, v5;ds_read_b32 v5, v2;"
     "s_waitcnt lgkmcnt(0);v_cmp_gt_u32 vcc, @, v5;s_cbranch_vccnz 2b;buffer_inv sc1;global_load_dword v5, v2, s[2:3] offset:1024",
     CHECKS, .weak = "25", .remedy = "comes earlier and reads 0x19", .mend = "26"},
    /* Each lane tests a flag, and then sets it. */
    {"flags_of_many_lanes", ONLY(1001, 4003, 4003) DAWDLE "v_mov_b32 v4, 1;"
     "global_load_dword v5, v2, s[2:3] sc1;s_waitcnt vmcnt(0);v_cmpx_eq_u32 vcc, 0, v5;s_nop 4;global_atomic_swap v6, v2, v4, s[2:3] sc0;"
     "s_waitcnt vmcnt(0);v_cmpx_eq_u32 vcc, 0, @;s_nop 4;global_load_dword v7, v2, s[2:3] offset:1024;"
     "s_waitcnt vmcnt(0);v_add_u32 v7, 1, v7;global_store_dword v2, v7, s[2:3] offset:1024", CHECKS,
     .weak = "v5", .remedy = "comes earlier", .mend = "v6"},
    /* Both leave a 1, whichever goes first. */
    {"one_value_after_a_read", FIRST_ALSO_DOES("global_load_dword v5, v2, s[2:3];s_waitcnt vmcnt(0)", "with the same value, but after")},
    {"one_value_after_another", FIRST_ALSO_DOES("global_store_dword v2, v2, s[2:3]", "written by `global_store_dword v2, v2")},
    {"one_value_after_a_read_and_a_barrier", FIRST_ALSO_DOES("global_load_dword v5, v2, s[2:3];s_waitcnt vmcnt(0);s_barrier", "read by `global_load_dword")},
    /* Workgroups 0 and 1 store atomically, a 1 and then perhaps a 2; the last stores that plainly. */
    {"one_value_but_not_that_of_every_atomic", .arch = "gfx942", .workgroups = 3, .descriptor = ".amdhsa_user_sgpr_count 8",
     .body = "v_mov_b32 v4, 1;s_cmp_eq_u32 s8, 0;s_cbranch_scc1 1f;v_mov_b32 v4, @;s_sleep 100;s_cmp_eq_u32 s8, 1;s_cbranch_scc1 1f;" DAWDLE
     "global_store_dword v2, v4, s[2:3];s_endpgm;1:;global_store_dword v2, v4, s[2:3] sc1", CHECKS, .weak = "2", .remedy = "nothing orders the two", .mend = "1"},
    /* Each four lanes add to a word. Where lanes exchange values, that is taken to be one update, unless it is a count. */
    {"lanes.tiles_write_back", WRITE_BACK("v_and_b32 v3, -16, v2", "v_add_u32 v4, s4, v4;v_add_u32 v4, 1, v4") "@", .mend = "ds_swizzle_b32 v5, v2"},
    {"lanes.tiles_count", WRITE_BACK("v_and_b32 v3, -16, v2;ds_swizzle_b32 v5, v2", "v_add_u32 v4, 1, v4;@"), .mend = "v_add_u32 v4, s4, v4"},
    {"lanes.all_count", WRITE_BACK("v_mov_b32 v3, 0", "v_add_u32 v4, 1, v4;@"), .mend = "v_add_u32 v4, s4, v4"},
    {"lanes.all_count_across_a_barrier", WRITE_BACK("v_mov_b32 v3, 0", "v_add_u32 v4, 1, v4;@"), .mend = "s_barrier"},
    {"lanes.rows_are_clamped", WRITE_BACK("v_and_b32 v3, 124, v2;@ v3, 76, v3;v_and_b32 v4, 128, v2;v_or_b32 v3, v3, v4", "v_add_u32 v4, 1, v4"),
     .weak = "v_max_u32", .mend = "v_min_u32"},
    {"lanes.mark_what_they_found_clear", .arch = "gfx942", .workgroups = 1, .contents = (const uint32_t[1024]){0},
     .body = "v_and_b32 v3, 12, v2;global_load_dword v4, v3, s[2:3];s_waitcnt vmcnt(0);v_cmpx_eq_u32 vcc, 0, v4;s_nop 4;v_mov_b32 v4, 1;global_store_dword v3, v4, s[2:3]", CHECKS},
    /* All read a word, and all but workgroup 1001 then count themselves. The last to do so overwrites it. */
    {"one_reader_of_many_is_not_counted", .arch = "gfx942", .workgroups = 2000, .descriptor = ".amdhsa_user_sgpr_count 8",
     .body = "s_mov_b64 exec, 1;v_mov_b32 v4, 1;s_cmp_eq_u32 s8, 1001;s_cselect_b32 s9, @, 0;v_mov_b32 v3, s9;global_load_dword v5, v3, s[2:3] offset:1024;"
     "s_waitcnt vmcnt(0);s_cbranch_scc1 1f;global_atomic_add v5, v2, v4, s[2:3] sc0;s_waitcnt vmcnt(0);v_cmp_eq_u32 vcc, 1998, v5;s_cbranch_vccz 1f;"
     "global_store_dword v2, v4, s[2:3] offset:1024;1:", CHECKS, .weak = "0", .remedy = "nothing orders the two", .mend = "4", .contents = (const uint32_t[1024]){0}},
    /* Workgroups 1001 and 4003 can raise the maximum, and whichever comes second does not try. The flag is a byte, which trials do not follow. */
    {"two_of_many_test_before_either_raises", RAISE_IF_GREATER("ubyte", "byte", ""), .remedy = "in another order than they did"},
    /* The same with a word, and no time for rehearsals. */
    {"reads_that_change_nothing_leave_trials_for_others", RAISE_IF_GREATER("dword", "dword", "s_cmp_lg_u32 s8, 0;s_cbranch_scc1 6f;" DAWDLE "6:;"), .remedy = "comes earlier"},
    /* Each adds its size to a counter, and takes that back if the list has no room for it. */
    {"append_that_is_taken_back", .arch = "gfx942", .workgroups = 16, .descriptor = ".amdhsa_user_sgpr_count 8",
     .body = "s_mov_b64 exec, 1;s_mul_i32 s9, s8, 7;s_and_b32 s9, s9, 15;s_add_u32 s9, s9, 1;v_mov_b32 v4, s9;"
     "global_atomic_add v5, v2, v4, s[2:3] sc0;s_waitcnt vmcnt(0);v_add_u32 v6, v5, v4;v_cmp_lt_u32 vcc, 64, v6;s_cbranch_vccz 1f;@;s_endpgm;"
     "1:;v_lshlrev_b32 v5, 2, v5;2:;global_store_dword v5, v4, s[2:3] offset:1024;v_add_u32 v5, 4, v5;s_sub_u32 s9, s9, 1;s_cmp_lg_u32 s9, 0;s_cbranch_scc1 2b",
     CHECKS, .weak = "global_atomic_sub v2, v4, s[2:3]", .remedy = "in another order than they did", .mend = "", .contents = (const uint32_t[1024]){0}},
    {"stores_that_may_be_atomic", .arch = "gfx90a", .descriptor = ".amdhsa_user_sgpr_count 8",
     .body = "v_mov_b32 v4, @;global_store_dword v2, v4, s[2:3]", CHECKS, .weak = "s8", .remedy = "atomic stores look like these", .mend = "1"},
    {"non_temporal_is_not_atomic", .arch = "gfx90a", "global_load_dword v3, v2, s[2:3] glc @;" STORE, CHECKS,
     .weak = "slc", .remedy = "nothing orders the two", .mend = ""},
    {"load_to_lds", .arch = "gfx942", "s_mov_b32 m0, 0;s_nop 0;global_load_lds_dword v2, s[2:3] offset:256;@;" STORE, CHECKS,
     .weak = "v_add_u32 v2, 256, v2", .remedy = "global_load_lds_dword", .mend = ""},
};
/* clang-format on */

TEST_CASE_TABLE("global_race", "[checks]", races) {
    check_scenario(row, EMU_GLOBAL_RACE, 1);
}

/* Each stores, waits for all but one, and reads what a distant one has stored. The count goes by way of LDS.
 * On two threads the last two can arrive together, and only one workgroup's read races. */
TEST_CASE("global_race.barrier_for_one_too_few", "[checks]") {
    const scenario row = {
        "barrier",
        .arch = "gfx942",
        .workgroups = 300,
        .descriptor = ".amdhsa_user_sgpr_count 8",
        .body = "s_mov_b64 exec, 1;v_mov_b32 v4, 1;v_lshlrev_b32 v3, 2, s8;"
                "global_store_dword v3, v4, s[2:3] offset:1024 sc1;s_waitcnt vmcnt(0);global_atomic_add v2, "
                "v4, s[2:3];"
                "1:;global_load_dword v5, v2, s[2:3] sc1;s_waitcnt vmcnt(0);ds_write_b32 v2, v5;ds_read_b32 "
                "v5, v2;"
                "s_waitcnt lgkmcnt(0);v_cmp_gt_u32 vcc, 299, v5;s_cbranch_vccnz 1b;"
                "buffer_inv sc1;v_xor_b32 v3, 1024, v3;global_load_dword v5, v3, s[2:3] offset:1024",
        .contents = (const uint32_t[1024]){0}};
    const emu_kernel *kernel = scenario_kernel(&row);
    for (uint64_t seed = 0; seed < 4; seed++) {
        const emu_launch_settings settings = {
            .checks = WC_CHECK_GLOBAL_RACE, .jit = chosen_jit(), .threads = 2, .seed = seed};
        CAPTURE(seed);
        CHECK_CONTAINS(launch_scenario(&row, kernel, 1, settings), "nothing orders the two");
    }
}

static const scenario fences[] = {
    /* The first to arrive stores and signals, and the other waits. */
    {"write_back_with_no_wait", .arch = "gfx942",
     "s_mov_b64 exec, 1;v_mov_b32 v4, 1;global_atomic_add v5, v2, v4, s[2:3] sc0;s_waitcnt vmcnt(0);"
     "v_cmp_eq_u32 vcc, 0, v5;s_cbranch_vccz 1f;global_store_dword v2, v4, s[2:3] offset:1024;s_waitcnt "
     "vmcnt(0);"
     "buffer_wbl2 sc1;@;global_store_dword v2, v4, s[2:3] offset:512 sc1;s_endpgm;"
     "1:;global_load_dword v5, v2, s[2:3] offset:512 sc1;s_waitcnt vmcnt(0);v_cmp_eq_u32 vcc, 0, "
     "v5;s_cbranch_vccnz 1b;"
     "buffer_inv sc1;global_load_dword v5, v2, s[2:3] offset:1024",
     CHECKS, .remedy = "s_waitcnt vmcnt(0)", .mentions = {"or only the wait"},
     .contents = (const uint32_t[1024]){0}},
    /* The first to arrive reads and signals, and the other then overwrites. */
    {"scalar_load_with_no_wait", .arch = "gfx942",
     "s_mov_b64 exec, 1;v_mov_b32 v4, 1;global_atomic_add v5, v2, v4, s[2:3] sc0;s_waitcnt vmcnt(0);"
     "v_cmp_eq_u32 vcc, 0, v5;s_cbranch_vccz 1f;s_load_dword s8, s[2:3], 0x400;"
     "@;global_store_dword v2, v4, s[2:3] offset:512 sc1;s_endpgm;"
     "1:;global_load_dword v5, v2, s[2:3] offset:512 sc1;s_waitcnt vmcnt(0);"
     "v_cmp_eq_u32 vcc, 0, v5;s_cbranch_vccnz 1b;global_store_dword v2, v4, s[2:3] offset:1024",
     CHECKS, .remedy = "s_waitcnt lgkmcnt(0)", .advice = "Make that read volatile or atomic",
     .contents = (const uint32_t[1024]){0}},
    /* Each adds to a total and counts itself, and the last reads the total. */
    {"total_is_read_before_its_atomics_are_done", .arch = "gfx942",
     "s_mov_b64 exec, 1;v_mov_b32 v4, 1;global_atomic_add v2, v4, s[2:3] offset:1024;@;"
     "global_atomic_add v5, v2, v4, s[2:3] sc0;s_waitcnt vmcnt(0);v_cmp_eq_u32 vcc, 1, v5;"
     "s_cbranch_vccz 1f;global_load_dword v5, v2, s[2:3] offset:1024 sc1;s_waitcnt vmcnt(0);"
     "global_store_dword v2, v5, s[2:3] offset:2048;1:",
     CHECKS, .remedy = "s_waitcnt vmcnt(0)", .contents = (const uint32_t[1024]){0},
     .advice = "The release is missing"},
    {"total_is_moved_beside_an_address", .arch = "gfx1201",
     "s_mov_b32 exec_lo, 1;v_mov_b32 v4, 1;global_atomic_add_u32 v2, v4, s[2:3] offset:1024 "
     "scope:SCOPE_DEV;@;"
     "global_atomic_add_u32 v5, v2, v4, s[2:3] th:TH_ATOMIC_RETURN scope:SCOPE_DEV;s_wait_loadcnt 0;"
     "v_cmp_eq_u32 vcc_lo, 1, v5;s_cbranch_vccz 1f;global_load_b32 v5, v2, s[2:3] offset:1024 "
     "scope:SCOPE_DEV;"
     "s_wait_loadcnt 0;v_dual_mov_b32 v6, 0 :: v_dual_mov_b32 v7, v5;global_store_b32 v6, v7, s[2:3] "
     "offset:2048;1:",
     CHECKS, .remedy = "s_wait_storecnt 0", .contents = (const uint32_t[1024]){0}},
    /* The same, but all read the total, whatever it holds by then. */
    {"total_that_is_read_at_any_time", .arch = "gfx942", .descriptor = ".amdhsa_user_sgpr_count 8",
     .body = "s_mov_b64 exec, 1;v_mov_b32 v4, 1;global_atomic_add v2, v4, s[2:3] offset:1024;"
             "global_atomic_add v5, v2, v4, s[2:3] sc0;s_waitcnt vmcnt(0);v_cmp_gt_u32 vcc, 9, v5;"
             "s_cbranch_vccz 1f;global_load_dword v5, v2, s[2:3] offset:1024 sc1;s_waitcnt vmcnt(0);"
             "v_lshlrev_b32 v3, 2, s8;global_store_dword v3, v5, s[2:3] offset:2048;1:",
     CHECKS, .contents = (const uint32_t[1024]){0}},
};

TEST_CASE_TABLE("missing_fence", "[checks]", fences) {
    check_scenario(row, EMU_MISSING_FENCE, 1);
}

/* Against a plain array of ticks for each wave. */
TEST_CASE("global_race.clocks", "[checks]") {
    enum { CLOCKS = 6, GROUPS = 100, WAVES = 2, STEPS = 3000 };
    static uint32_t expected[CLOCKS][GROUPS][WAVES];
    emu_vector_clock *clocks[CLOCKS] = {0};
    const emu_clock_shape shape = emu_clock_shape_of(GROUPS, WAVES);
    for (unsigned step = 1; step <= STEPS; step++) {
        const unsigned one = wc_random() % CLOCKS, other = wc_random() % CLOCKS;
        const unsigned group = wc_random() % GROUPS, wave = wc_random() % WAVES;
        const uint32_t tick = wc_random() % step;
        const bool joins = wc_random() % 3 == 0;
        if (joins)
            emu_clock_join(&clocks[one], clocks[other]);
        else
            emu_clock_raise(&clocks[one], shape, group, wave, &(emu_reach){.issued = tick}, 1);
        bool agrees = true;
        for (unsigned i = 0; i < GROUPS * WAVES; i++) {
            uint32_t *known = &expected[one][i / WAVES][i % WAVES];
            const uint32_t told = joins                       ? expected[other][i / WAVES][i % WAVES]
                                  : i == group * WAVES + wave ? tick
                                                              : 0;
            *known = told > *known ? told : *known;
            for (unsigned clock = 0; clock < CLOCKS; clock++) {
                const emu_reach *reaches = emu_clock_at(clocks[clock], i / WAVES);
                agrees &= (reaches ? reaches[i % WAVES].issued : 0) == expected[clock][i / WAVES][i % WAVES];
            }
        }
        CAPTURE(step);
        REQUIRE(agrees);
    }
    for (unsigned i = 0; i < CLOCKS; i++)
        emu_clock_drop(clocks[i]);
}

TEST_CASE("global_race.says_when_it_stops", "[checks]") {
    scenario twice = {"limit", .arch = "gfx942", LOAD "s_waitcnt vmcnt(0);" LOAD, CHECKS};
    uint32_t word;
    CHECK_STR_EQ(run_scenario(&twice, &word), "");
    twice.shadow_limit = 1;
    CHECK_CONTAINS(run_scenario(&twice, &word),
                   "stopped checking this launch, since their records take over");
}

TEST_CASE("global_race.only_if_asked_for", "[checks]") {
    scenario racy = {"asked", .arch = "gfx942", LOAD STORE, .more_checks = WC_CHECK_MISSING_FENCE};
    uint32_t word;
    CHECK_STR_EQ(run_scenario(&racy, &word), "");
    racy.more_checks = WC_CHECK_GLOBAL_RACE;
    CHECK_CONTAINS(run_scenario(&racy, &word), "nothing orders the two");
}
