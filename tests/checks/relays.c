/* Three waves of a workgroup that order global memory by flags, counters and locks, in LDS or beside the
 * data. */
#include "global_scenarios.h"

/* clang-format off */
#define SET_IN_LDS "ds_write_b32 v2, v4;"
#define AWAIT_IN_LDS "1:;ds_read_b32 v5, v2;s_waitcnt lgkmcnt(0);v_cmp_eq_u32 vcc, 0, v5;s_cbranch_vccnz 1b;"
#define AWAIT(place) "1:;global_load_dword v5, v2, s[2:3] " place ";s_waitcnt vmcnt(0);v_cmp_eq_u32 vcc, 0, v5;s_cbranch_vccnz 1b;"
#define SET(place) "global_store_dword v2, v4, s[2:3] " place ";s_waitcnt vmcnt(0);"
/* The first of three waves stores and signals, the second passes that on, and the third comes late and reads. */
#define RELAY(first, second, third) .descriptor = ".amdhsa_user_sgpr_count 8", .contents = (const uint32_t[1024]){0}, CHECKS, \
    .body = "s_mov_b64 exec, 1;ds_write_b32 v2, v2;s_waitcnt lgkmcnt(0);s_barrier;v_mov_b32 v4, 1;s_lshl2_add_u32 s8, s8, s4;" \
    "s_cmp_eq_u32 s8, 1;s_cbranch_scc1 2f;s_cmp_eq_u32 s8, 2;s_cbranch_scc1 3f;" first "s_endpgm;2:;" second "s_endpgm;" \
    "3:;" WORK(50000) third "global_load_dword v5, v2, s[2:3] offset:1024"
#define IN_WAVE(number, code) "s_cmp_eq_u32 s8, " #number ";s_cbranch_scc0 4f;" code "4:;"
#define FROM_AFAR IN_WAVE(4, SET("offset:1024 sc1") SET("sc1"))

/* The second wave stores and counts twice, and the third waits for the count that stands at the @. */
#define TWO_STEPS(count, read) RELAY("", count SET("offset:1024") count, "1:;" read ";v_cmp_gt_u32 vcc, @, v5;s_and_b64 exec, exec, vcc;s_cbranch_execnz 1b;s_mov_b64 exec, 1;"), \
    .weak = "1", .remedy = "nothing orders the two", .mend = "2"
#define COUNT_IN_LDS "ds_add_u32 v2, v4;"
#define READ_IN_LDS "ds_read_b32 v5, v2;s_waitcnt lgkmcnt(0)"
#define COUNT "global_atomic_add v2, v4, s[2:3];"
#define READ "global_load_dword v5, v2, s[2:3];s_waitcnt vmcnt(0)"

/* Its copies test for opposite things, as LLVM's do. */
#define UNROLLED(read) ".rept 4;" read ";v_cmp_eq_u32 vcc, 1, v5;s_cbranch_vccnz 6f;" read ";v_cmp_ne_u32 vcc, 1, v5;s_cbranch_vccz 6f;.endr;"
#define GIVES_UP(count, read) .workgroups = 1, .remedy = "nothing orders the two", .mend = "s_endpgm", \
    RELAY("", SET("offset:1024") count, "s_mov_b32 s10, 25;5:;" UNROLLED(read) "s_sub_u32 s10, s10, 1;s_cbranch_scc0 5b;@;6:;")
#define TRY_LOCK(give_up) "s_mov_b32 s10, 50;5:;ds_cmpst_rtn_b32 v5, v2, v2, v4;s_waitcnt lgkmcnt(0);v_cmp_eq_u32 vcc, 0, v5;s_cbranch_vccnz 6f;" \
    "s_sub_u32 s10, s10, 1;s_cbranch_scc0 5b;" give_up ";6:;"

static const struct {
    const char *name, *needs;
    emu_finding_kind kind;
    scenario it;
} relays[] = {
    {"invalidation_after_a_flag_in_lds", .kind = EMU_MISSING_FENCE,
     {"relay", .arch = "gfx942", RELAY(FROM_AFAR, AWAIT("sc1") "@;" SET_IN_LDS "buffer_inv sc1;", AWAIT_IN_LDS), .remedy = "buffer_inv sc1"}},
    {"invalidation_after_a_global_flag", .kind = EMU_MISSING_FENCE,
     {"relay", .arch = "gfx942", RELAY(FROM_AFAR, AWAIT("sc1") "@;" SET("offset:256 sc0") "buffer_inv sc1;", AWAIT("offset:256 sc0")), .remedy = "buffer_inv sc1"}},
    {"wait_in_lds_for_too_little", .kind = EMU_GLOBAL_RACE, {"steps", .arch = "gfx942", .workgroups = 1, TWO_STEPS(COUNT_IN_LDS, READ_IN_LDS)}},
    {"plain_wait_for_too_little", .kind = EMU_GLOBAL_RACE, {"steps", .arch = "gfx90a", .workgroups = 1, TWO_STEPS(COUNT, READ)}},
    /* The first two count, and the store of either may be the one that is not waited for. */
    {"plain_wait_for_one_of_two", .kind = EMU_GLOBAL_RACE,
     {"count", .arch = "gfx90a", .workgroups = 1,
      RELAY(SET("offset:1024") COUNT, WORK(100) COUNT, "1:;" READ ";v_cmp_gt_u32 vcc, @, v5;s_cbranch_vccnz 1b;"),
      .weak = "1", .remedy = "nothing orders the two", .mend = "2"}},
    {"plain_wait_gives_up", .kind = EMU_GLOBAL_RACE, {"limit", .arch = "gfx90a", GIVES_UP(COUNT, READ)}},
    /* Each lane has a flag of its own, and the second wave has given up before the first sets them. */
    {"plain_wait_in_each_lane_gives_up", .kind = EMU_GLOBAL_RACE,
     {"lanes", .arch = "gfx90a", .workgroups = 1, .contents = (const uint32_t[1024]){0}, CHECKS,
      .body = "v_mov_b32 v4, 1;s_cmp_eq_u32 s4, 1;s_cbranch_scc1 2f;s_cmp_eq_u32 s4, 2;s_cbranch_scc1 3f;" WORK(50000) SET("") "s_endpgm;"
      "2:;s_mov_b32 s10, 25;1:;" READ ";v_cmp_eq_u32 vcc, 0, v5;s_cbranch_vccz 3f;s_sub_u32 s10, s10, 1;s_cbranch_scc0 1b;3:"}},
    {"wait_in_lds_gives_up", .kind = EMU_GLOBAL_RACE, {"limit", .arch = "gfx942", GIVES_UP(COUNT_IN_LDS, READ_IN_LDS)}},
    /* The second wave takes a lock and stores; the third tries for it 50 times, and reads. */
    {"lock_in_lds_is_tried_only_so_often", .kind = EMU_GLOBAL_RACE,
     {"lock", .arch = "gfx942", .workgroups = 1, .remedy = "nothing orders the two", .mend = "s_endpgm",
      RELAY("", TRY_LOCK("s_endpgm") SET("offset:1024") "ds_write_b32 v2, v2;", TRY_LOCK("@"))}},
    /* The third wave waits for a count, and then reads and answers until it finds a 1. */
    {"sentinel_is_no_flag", .kind = EMU_GLOBAL_RACE,
     {"mailbox", .arch = "gfx90a", .workgroups = 1, .weak = COUNT, .remedy = "nothing orders the two", .mend = "",
      RELAY("", "@;" SET("offset:1024") COUNT,
            AWAIT("") "5:;global_load_dword v7, v2, s[2:3] offset:1024;" SET("offset:256") "v_cmp_eq_u32 vcc, 1, v7;s_cbranch_vccz 5b;")}},
    /* The first to raise the maximum raises it most, so no other stores. */
    {"winner_in_lds", .kind = EMU_GLOBAL_RACE,
     {"winner", .arch = "gfx942", .workgroups = 1, CHECKS, .weak = "v2", .remedy = "in another order", .mend = "v1",
      .body = "s_mov_b64 exec, 1;ds_write_b32 v2, v2;s_waitcnt lgkmcnt(0);s_barrier;s_cmp_eq_u32 s4, 0;s_cbranch_scc1 1f;" WORK(3000) "1:;"
      "v_sub_u32 v4, 999, v0;ds_max_rtn_u32 v5, v2, v4;s_waitcnt lgkmcnt(0);v_cmp_lt_u32 vcc, v5, v4;s_cbranch_vccz 2f;global_store_dword @, v4, s[2:3];2:"}},
    {"flag_in_lds_is_long_past", .kind = EMU_GLOBAL_RACE,
     {"past", .arch = "gfx942", .workgroups = 1, .remedy = "nothing orders the two", .mend = SET("offset:1024"),
      RELAY("", "@;" SET_IN_LDS SET("offset:1024") "s_mov_b32 s10, 1000;5:;" SET("offset:2048") "ds_write_b32 v2, v4 offset:4;s_sub_u32 s10, s10, 1;s_cbranch_scc0 5b;", AWAIT_IN_LDS)}},
    {"wait_after_a_plain_flag", .kind = EMU_GLOBAL_RACE,
     {"relay", .arch = "gfx90a", RELAY(IN_WAVE(0, SET("offset:1024") SET("")), "@;" SET("offset:256") AWAIT(""), AWAIT("offset:256")),
      .remedy = "nothing orders the two", .mend = AWAIT("")}},
};
/* clang-format on */

TEST_CASE_TABLE("global_race.relays", "[checks]", relays) {
    check_scenario(&row->it, row->kind, 3);
}
