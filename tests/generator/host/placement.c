/* Where waits and wait states go. Each row is a listing: the emitter gets the lines without a +, and must add
 * exactly those with one. The counts follow from AMDGPUUsage's counters and from what LLVM inserts. */
#include <stdlib.h>
#include <string.h>

#include "generated.h"

typedef struct listing_case {
    const char *name, *needs;
    const char *target, *listing;
} listing_case;

#define LOAD(n) "global_load_dword v" #n ", v1, s[8:9]\n"
#define LOAD12(n) "global_load_b32 v" #n ", v1, s[8:9]\n"
#define STORE(n) "global_store_dword v1, v" #n ", s[8:9]\n"
#define STORE12(n) "global_store_b32 v1, v" #n ", s[8:9]\n"
#define READ(n) "ds_read_b32 v" #n ", v1\n"
#define USE(n) "v_mov_b32 v30, v" #n "\n"
#define READ_7 READ(3) READ(4) READ(5) READ(6) READ(7) READ(8) READ(9)

static const listing_case waits[] = {
    {"in_order", NULL, "gfx942",
     LOAD(2) LOAD(3) LOAD(4) "+s_waitcnt vmcnt(1)\n" USE(3) USE(2) "+s_waitcnt vmcnt(0)\n" USE(4)},
    {"part_of_a_tuple", NULL, "gfx942",
     "global_load_dwordx4 v[4:7], v1, s[8:9]\n" USE(3) USE(8) "+s_waitcnt vmcnt(0)\n" USE(7)},
    /* The nop ends a clause that a page fault would replay. */
    {"stores_share_the_queue", NULL, "gfx942",
     LOAD(2) "+s_nop 0\n" STORE(3) STORE(4) "+s_waitcnt vmcnt(2)\n" USE(2)},
    {"stores_count_apart", NULL, "gfx1030", LOAD(2) STORE(3) STORE(4) "+s_waitcnt vmcnt(0)\n" USE(2)},
    {"scalar_loads_in_any_order", NULL, "gfx1201",
     "s_load_b32 s10, s[8:9], 0\ns_load_b32 s11, s[8:9], 4\n+s_wait_kmcnt 0\ns_mov_b32 s12, s10\n"
     "s_mov_b32 s13, s11\n"},
    {"scalar_loads_are_not_younger_reads", NULL, "gfx1030",
     READ(2) READ(3) "s_load_dword s10, s[8:9], 0\n+s_waitcnt lgkmcnt(1)\n" USE(2)},
    {"flat_in_any_order", NULL, "gfx942",
     "flat_load_dword v2, v[4:5]\n" LOAD(3) "+s_waitcnt vmcnt(0)\n+s_waitcnt lgkmcnt(0)\n" USE(2)},
    {"flat_in_order", NULL, "gfx1201",
     "flat_load_b32 v2, v[4:5]\n" LOAD12(3) "+s_wait_loadcnt 1\n+s_wait_dscnt 0\n" USE(2)},
    {"overwrite", NULL, "gfx942", LOAD(2) "+s_waitcnt vmcnt(0)\nv_mov_b32 v2, 0\n"},
    {"refill_in_order", NULL, "gfx1100", LOAD12(2) LOAD12(2) "+s_waitcnt vmcnt(0)\n" USE(2)},
    {"refill_in_any_order", NULL, "gfx1201", LOAD12(2) "+s_wait_loadcnt 0\n" LOAD12(2)},
    {"refill_from_another_queue", NULL, "gfx942", LOAD(2) "+s_waitcnt vmcnt(0)\n" READ(2)},
    {"more_than_the_counter_holds", NULL, "gfx950",
     READ(2) READ_7 READ_7 READ_7 "+s_waitcnt lgkmcnt(14)\n" USE(2)},
    {"load_to_lds", NULL, "gfx942",
     "global_load_lds_dword v1, s[8:9]\n" LOAD(2) "+s_waitcnt vmcnt(1)\n" READ(3)},
    {"read_before_load_to_lds", NULL, "gfx942",
     READ(3) "+s_waitcnt lgkmcnt(0)\nglobal_load_lds_dword v1, s[8:9]\n"},
    {"loads_to_lds_in_order", NULL, "gfx942",
     "global_load_lds_dword v1, s[8:9]\nglobal_load_lds_dword v2, s[8:9]\n"},
    {"translation", NULL, "gfx1250", STORE12(2) STORE12(3) "+s_wait_xcnt 1\nv_mov_b32 v2, 0\n"},
    {"translation_proven_by_a_load", NULL, "gfx1250",
     STORE12(2) LOAD12(3) "+s_wait_loadcnt 0\nv_mov_b32 v2, v3\n"},
    {"the_stricter_path", NULL, "gfx942",
     LOAD(2) LOAD(3) "s_cbranch_scc1 .Lskip\n" LOAD(4) LOAD(5) ".Lskip:\n+s_waitcnt vmcnt(1)\n" USE(2)},
    {"both_arms", NULL, "gfx942",
     LOAD(2) "s_cbranch_scc1 .Lelse\n" LOAD(3) LOAD(4) "s_branch .Ljoin\n.Lelse:\n" LOAD(5) LOAD(6)
         LOAD(7) ".Ljoin:\n+s_waitcnt vmcnt(2)\n" USE(2)},
    {"waited_on_one_path_only", NULL, "gfx942",
     LOAD(2) "s_cbranch_scc1 .Lskip\n+s_waitcnt vmcnt(0)\n" USE(2) ".Lskip:\n+s_waitcnt vmcnt(0)\n" USE(2)},
    {"around_a_loop", NULL, "gfx942",
     ".Ltop:\n+s_waitcnt vmcnt(1)\n" USE(2) LOAD(2) LOAD(3) "s_cbranch_scc1 .Ltop\n"},
    /* Followed from the entry alone, v3 is pending at the back edge. The wait that s10 needs settles it. */
    {"nothing_left_from_an_earlier_round", NULL, "gfx1030",
     ".Ltop:\n" USE(3) READ(3)
         READ(4) "+s_waitcnt lgkmcnt(0)\nv_mov_b32 v2, s10\ns_load_dword s10, s[8:9], 0\n"
                 "s_cbranch_scc1 .Ltop\n"},
    {"sync_with_nothing_outstanding", NULL, "gfx1030", LOAD(2) "!sync stores\n"},
    {"sync", NULL, "gfx1030", STORE(2) STORE(3) "!sync stores\n+s_waitcnt_vscnt null, 0\n"},
    {"barrier_drains_lds_alone", NULL, "gfx942",
     LOAD(2) READ(3) "!barrier\n+s_waitcnt lgkmcnt(0)\n+s_barrier\n"},
    {"split_barrier", NULL, "gfx1250",
     "global_load_async_to_lds_b32 v2, v1, s[8:9]\n"
     "!barrier\n+s_wait_asynccnt 0\n+s_barrier_signal -1\n+s_barrier_wait -1\n"},
};

#define SWAP "v_permlane16_swap_b32 v2, v3\n"

static const listing_case wait_states[] = {
    /* llvm-project pull request 117287 */
    {"swap_after_valu", NULL, "gfx950", "v_mov_b32 v3, 0\n+s_nop 1\n" SWAP "+s_nop 1\n" SWAP},
    {"others_count", NULL, "gfx950", "v_mov_b32 v3, 0\ns_mov_b32 s10, 0\n+s_nop 0\n" SWAP},
    {"waits_count", NULL, "gfx950", LOAD(2) "v_mov_b32 v3, 0\n+s_waitcnt vmcnt(0)\n+s_nop 0\n" SWAP},
    {"not_on_this_target", NULL, "gfx1250", "v_mov_b32 v3, 0\n" SWAP},
    {"across_a_branch", NULL, "gfx942",
     "v_readfirstlane_b32 s8, v2\ns_cbranch_scc1 .Lskip\n" USE(3) USE(3) ".Lskip:\n+s_nop 3\n" LOAD(4)},
    {"around_a_loop", NULL, "gfx950", ".Ltop:\n+s_nop 0\n" SWAP "s_cbranch_scc1 .Ltop\n"},
    {"longer_than_one_nop", NULL, "gfx90a",
     "v_mfma_f32_32x32x8f16 v[8:23], v[2:3], v[4:5], v[8:23]\n+s_nop 15\n+s_nop 2\n" USE(8)},
    {"v_nop", NULL, "gfx1250",
     "v_wmma_f32_16x16x32_f16 v[8:15], v[16:23], v[16:23], v[8:15]\n+v_nop\n+v_nop\n+v_nop\n+v_nop\n" USE(8)},
};

static void emit_line(wc_emitter *e, const char *line) {
    wc_label label = {0};
    size_t length = strlen(line);
    if (line[length - 1] == ':') {
        memcpy(label.name, line, length - 1);
        wc_emit_label(e, label);
    } else if (strcmp(line, "!barrier") == 0) {
        wc_emit_barrier(e);
    } else if (strcmp(line, "!sync stores") == 0) {
        wc_emit_sync(e, WC_SYNC_STORE);
    } else if (line[0] != '+') {
        wc_emit(e, "%s", line);
    }
}

/* The lines between the comment "start" and s_endpgm, without indentation or comments. */
static const char *body_of(const wc_generated *kernel) {
    char *rest = wc_sprintf("%s", strstr(kernel->listing, "// start\n") + strlen("// start\n"));
    const char *body = "";
    for (char *line = strsep(&rest, "\n"); strcmp(line, "\ts_endpgm") != 0; line = strsep(&rest, "\n")) {
        line += *line == '\t';
        size_t length = strcspn(line, "/");
        while (length && line[length - 1] == ' ')
            length--;
        body = wc_sprintf("%s%.*s\n", body, (int)length, line);
    }
    return body;
}

static void check_listing(const listing_case *tested) {
    wc_error error;
    const wc_arch *arch = wc_arch_find(tested->target, &error);
    REQUIRE_OK(arch, error);
    wc_emitter *e = wc_emitter_create(arch, &(wc_kernel_options){.name = "k"});
    for (int i = 0; i < 32; i++) {
        wc_sgprs(e, 1);
        wc_vgprs(e, 1);
    }
    wc_emit_comment(e, "start");
    const char *expected = "";
    char *rest = wc_sprintf("%s", tested->listing);
    for (const char *line = strsep(&rest, "\n"); *line; line = strsep(&rest, "\n")) {
        emit_line(e, line);
        if (*line != '!')
            expected = wc_sprintf("%s%s\n", expected, line + (*line == '+'));
    }
    CHECK_STR_EQ(body_of(finish_generated(e)), expected);
}

TEST_CASE_TABLE("waits", "", waits) {
    check_listing(row);
}

TEST_CASE_TABLE("wait_states", "", wait_states) {
    check_listing(row);
}
