/* gfx1250's named barriers and its copies through LDS, between four waves. */
#include <string.h>

#include "scenario.h"

#define IN_WAVE(number, text) "s_cmp_lg_u32 s4, " #number ";s_cbranch_scc1 9f;" text ";9:;"
#define BARRIER "s_barrier_signal -1;s_barrier_wait -1;"
#define NAMED .arch = "gfx1250", .descriptor = ".amdhsa_named_barrier_count 1"
#define INIT(members) "s_mov_b32 m0, " #members " << 16 | 2;" IN_WAVE(0, "s_barrier_init m0")
/* Waves 1 and 2 are members, and nobody signals before they have joined. */
#define PAIR INIT(2) IN_WAVE(1, "s_barrier_join 2") IN_WAVE(2, "s_barrier_join 2") BARRIER
#define MEET "s_barrier_signal 2;s_barrier_wait 2;"
#define WRITE "ds_store_b32 v2, v0;"
#define READ "ds_load_b32 v3, v2;"
/* 128 bytes, between the start of memory and that of LDS. */
#define TENSOR(name)                                                                                      \
    "s_mov_b64 s[8:9], 1;s_mov_b64 s[10:11], s[2:3];s_mov_b32 s12, 0;s_mov_b32 s13, 128 << 16;s_mov_b32 " \
    "s14, 0;"                                                                                             \
    "s_mov_b32 s15, 128 << 16;s_mov_b64 s[16:17], 0;s_mov_b64 s[18:19], 0;" name " s[8:11], s[12:19];"

/* clang-format off */
static const scenario races[] = {
    {"named.orders_its_members", .body = PAIR IN_WAVE(1, WRITE "@;" MEET) IN_WAVE(2, MEET READ), NAMED,
     .remedy = "LDS byte 0x0", .mend = "s_wait_dscnt 0"},
    {"named.orders_no_other", .body = PAIR IN_WAVE(1, WRITE "s_wait_dscnt 0;" MEET) IN_WAVE(2, MEET) "@;" IN_WAVE(3, READ), NAMED,
     .remedy = "LDS byte 0x0", .mend = BARRIER},
    {"named.orders_nothing_later", .body = PAIR IN_WAVE(1, MEET WRITE "s_wait_dscnt 0;" MEET) IN_WAVE(2, MEET "@"), NAMED,
     .weak = READ MEET, .remedy = "LDS byte 0x0", .mend = MEET READ},
    {"cluster_barrier_orders_nothing", .body = IN_WAVE(1, WRITE) "s_wait_dscnt 0;@;" IN_WAVE(2, READ), .arch = "gfx1250",
     .weak = "s_barrier_signal -3;s_barrier_wait -3", .remedy = "LDS byte 0x0", .mend = BARRIER},
    {"tensor_load", .body = IN_WAVE(0, TENSOR("tensor_load_to_lds")) "@;" BARRIER IN_WAVE(2, READ), .arch = "gfx1250",
     .weak = "s_wait_asynccnt 0", .remedy = "s_wait_tensorcnt 0"},
    {"tensor_store", .body = IN_WAVE(0, TENSOR("tensor_store_from_lds")) "@;" BARRIER IN_WAVE(2, WRITE), .arch = "gfx1250",
     .weak = "s_wait_storecnt 0", .remedy = "s_wait_tensorcnt 0"},
    {"asynchronous_store", .body = IN_WAVE(0, "global_store_async_from_lds_b32 v1, v2, s[2:3]") "@;" BARRIER IN_WAVE(2, WRITE), .arch = "gfx1250",
     .weak = "s_wait_tensorcnt 0", .remedy = "s_wait_asynccnt 0"},
};

static const scenario deadlocks[] = {
    {"too_few_signals", .body = PAIR IN_WAVE(1, MEET) IN_WAVE(2, "@"), NAMED,
     .remedy = "it has 2 members and 1 signals", .mend = "s_barrier_signal 2"},
    {"ended_without_leaving", .body = PAIR IN_WAVE(1, MEET MEET) IN_WAVE(2, MEET "@"), NAMED,
     .remedy = "named barrier 2 can never complete", .mend = "s_barrier_leave"},
};
/* clang-format on */

TEST_CASE_TABLE("barrier.race", "[checks]", races) {
    check_scenario(row, EMU_LDS_RACE, 4);
}

TEST_CASE_TABLE("barrier.deadlock", "[checks]", deadlocks) {
    check_scenario(row, EMU_DEADLOCK, 4);
}

TEST_CASE("barrier.state_and_first_signal", "[checks]") {
    const scenario counted = {
        "state", NAMED,
        .body = INIT(3) "s_barrier_signal_isfirst 2;s_cselect_b32 s7, 2, 0;s_barrier_signal_isfirst 2;"
                        "s_cselect_b32 s8, 4, 0;s_get_barrier_state s6, 2;s_wait_kmcnt 0;s_or_b32 s6, s6, s7;"
                        "s_or_b32 s6, s6, s8;v_mov_b32 v3, s6;global_store_dword v1, v3, s[2:3]"};
    uint32_t word = 0;
    CHECK_STR_EQ(run_scenario(&counted, &word), "");
    /* One block is allocated; two signals, three members, valid; and only the first signal was the first. */
    CHECK_EQ(word, 1 << 24 | 2 << 16 | 3 << 4 | 1 | 2);
}

TEST_CASE("barrier.clusters_are_refused", "[checks]") {
    scenario meeting = {"cluster", .arch = "gfx1250", "s_barrier_signal -3;s_barrier_wait -3",
                        .metadata = ".cluster_dims: [1, 1, 1],"};
    CHECK_STR_EQ(run_scenario(&meeting, &(uint32_t){0}), "");
    meeting.metadata = ".cluster_dims: [1, 2, 1],";
    CHECK_CONTAINS(run_scenario(&meeting, &(uint32_t){0}), "clusters of workgroups");
}

TEST_CASE("lds.gfx1250_takes_twenty_bits_of_m0", "[checks]") {
    const char *arch = GENERATE("gfx1201", "gfx1250");
    const scenario far = {"far", .arch = arch, "s_mov_b32 m0, 0x10000;ds_store_addtid_b32 v0"};
    CHECK_EQ(strstr(run_scenario(&far, &(uint32_t){0}), "LDS address 65536") != NULL,
             strcmp(arch, "gfx1250") == 0);
}
