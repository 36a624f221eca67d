/* Branches, special registers, waits, barriers, and the rows that change nothing. */
#include "numbers.h"
#include "support/clock.h"
#include "trial.h"

enum { VGPRS = 8 };

/* Each of these jumps over one instruction, which would set s0. */
typedef struct jump {
    const char *row, *operands;
    unsigned condition; /* an SGPR, or 0 for always */
    bool if_zero, links, is_relative;
} jump;

/* clang-format off */
static const jump jumps[] = {
    {"s_branch", "1"},
    {"s_cbranch_scc0", "1", WC_SGPR_SCC, true},   {"s_cbranch_scc1", "1", WC_SGPR_SCC},
    {"s_cbranch_vccz", "1", WC_SGPR_VCC, true},   {"s_cbranch_vccnz", "1", WC_SGPR_VCC},
    {"s_cbranch_execz", "1", WC_SGPR_EXEC, true}, {"s_cbranch_execnz", "1", WC_SGPR_EXEC},
    {"s_call_b64", "s[2:3], 1", .links = true},   {"s_swappc_b64", "s[2:3], s[4:5]", .links = true},
    {"s_setpc_b64", "s[4:5]"},                    {"s_add_pc_i64", "s[4:5]", .is_relative = true},
};
/* clang-format on */

static void arrange_jump(const void *data, machine *state) {
    const jump *made = data;
    set_sgpr_pair(state, 4, made->is_relative ? 4 : state->code_address + 8);
    if (made->condition == WC_SGPR_VCC || (made->condition == WC_SGPR_EXEC && random_bits() & 1))
        set_sgpr_pair(state, made->condition, (random_bits() & 1) << random_bits() % 64);
}

PREDICTOR(predict_jump) {
    const jump *made = data;
    const uint64_t condition =
        sgpr_pair(before, made->condition) & low_bits(made->condition == WC_SGPR_SCC ? 1 : before->lanes);
    if (made->condition && !condition != made->if_zero)
        after->s[0] = 7;
    if (made->links)
        set_sgpr_pair(after, 2, before->code_address + 4);
}

PREDICTOR(predict_pc) {
    set_sgpr_pair(after, 2, before->code_address + 4);
}

/* Clocks tick at 100 MHz of the host's time. */
static void arrange_clock(const void *data, machine *state) {
    (void)data;
    set_sgpr_pair(state, 8, wc_now_nanoseconds() / 10);
}

PREDICTOR(predict_clock) {
    const uint64_t earliest = sgpr_pair(before, 8), latest = wc_now_nanoseconds() / 10,
                   read = sgpr_pair(actual, 2);
    set_sgpr_pair(after, 2, read >= earliest && read <= latest ? read : earliest);
}

/* `data` is the value written, or null for s0. */
PREDICTOR(predict_mode) {
    after->s[1] = (data ? *(const uint32_t *)data : before->s[0]) & 15;
}

PREDICTOR(predict_first) {
    after->s[WC_SGPR_SCC] = 1;
}

#define DENORMAL_MODE "hwreg(1, 4, 4)"
#define READ_BACK "; s_getreg_b32 s1, " DENORMAL_MODE "; s_setreg_imm32_b32 " DENORMAL_MODE ", 15"

static const uint32_t zero = 0, six = 6;
static const trial special_registers[] = {
    {"s_getpc_b64", "@ s[2:3]", NULL, predict_pc},
    {"s_get_shader_cycles_u64", "@ s[2:3]", arrange_clock, predict_clock},
    {"s_memtime", "@ s[2:3]", arrange_clock, predict_clock},
    {"s_memrealtime", "@ s[2:3]", arrange_clock, predict_clock},
    {"s_sendmsg_rtn_b64", "@ s[2:3], sendmsg(MSG_RTN_GET_REALTIME)", arrange_clock, predict_clock},
    {"s_setreg_b32", "@ " DENORMAL_MODE ", s0" READ_BACK, NULL, predict_mode},
    {"s_getreg_b32", "s_setreg_b32 " DENORMAL_MODE ", s0" READ_BACK, NULL, predict_mode},
    {"s_setreg_imm32_b32", "@ " DENORMAL_MODE ", 6" READ_BACK, NULL, predict_mode, &six},
    {"s_denorm_mode", "@ 6" READ_BACK, NULL, predict_mode, &six},
    {"s_round_mode", "@ 0; s_getreg_b32 s1, hwreg(1, 0, 4)", NULL, predict_mode, &zero},
    {"s_barrier_signal_isfirst", "@ -1; s_barrier_wait -1", NULL, predict_first},
    {"s_endpgm", "@; s_trap 2", .finding = ""},
    {"s_trap", "@ 2", .finding = "trap"},
    {"s_sethalt", "@ 1", .finding = "trap"},
    {"s_code_end", "@", .finding = "trap"},
};

FAMILY(control) {
    for (const jump *made = jumps; made < jumps + WC_COUNT(jumps); made++)
        add_trial(list, (trial){made->row, wc_sprintf("@ %s; s_mov_b32 s0, 7", made->operands), arrange_jump,
                                predict_jump, made, .rounds = 32, .vgprs = 1});
    for (size_t i = 0; i < WC_COUNT(special_registers); i++)
        add_trial(list, special_registers[i]);
}

/* s[2:3] points to memory, and v0 is the lane's offset. v1 and v2 are its places in LDS for this wave and for
 * the other, if there are two. v3 is 0, and v4 the wave's number. */
static void arrange_addresses(const void *data, machine *state) {
    (void)data;
    set_sgpr_pair(state, 2, state->memory_address);
    for (unsigned lane = 0; lane < state->lanes; lane++) {
        state->v[0][lane] = 4 * lane;
        state->v[1][lane] = 4 * (lane + state->wave * MAX_LANES);
        state->v[2][lane] = 4 * (lane + !state->wave * MAX_LANES);
        state->v[3][lane] = 0;
        state->v[4][lane] = state->wave;
    }
}

/* clang-format off */
static const struct {
    const char *row, *operands;
} inert[] = {
    {"s_nop", "3"}, {"v_nop", ""}, {"ds_nop", ""}, {"s_sleep", "1"}, {"s_sleep_var", "s0"}, {"s_wakeup", ""},
    {"s_delay_alu", "instid0(VALU_DEP_1)"}, {"s_clause", "1"}, {"s_setprio", "2"}, {"s_setprio_inc_wg", "1"},
    {"s_wait_event", "0"}, {"s_inst_prefetch", "1"}, {"s_icache_inv", ""}, {"s_incperflevel", "1"},
    {"s_decperflevel", "1"}, {"s_ttracedata", ""}, {"s_ttracedata_imm", "1"}, {"s_version", "1"},
    {"s_set_vgpr_msb", "0"}, {"s_sendmsg", "sendmsg(MSG_INTERRUPT)"},

    {"s_barrier", ""}, {"s_barrier_signal", "-1; s_barrier_wait -1"}, {"ds_gws_barrier", "v3 gds"},

    {"s_waitcnt", "0"}, {"s_wait_idle", ""}, {"s_waitcnt_depctr", "0"}, {"s_waitcnt_vscnt", "null, 0"},
    {"s_waitcnt_expcnt", "null, 0"}, {"s_wait_storecnt", "0"}, {"s_wait_expcnt", "0"}, {"s_wait_tensorcnt", "0"},
    {"s_wait_samplecnt", "0"}, {"s_wait_bvhcnt", "0"},

    {"buffer_wbinvl1", ""}, {"buffer_wbinvl1_vol", ""}, {"buffer_invl2", ""}, {"buffer_inv", "sc1"},
    {"buffer_gl0_inv", ""}, {"buffer_gl1_inv", ""}, {"buffer_wbl2", ""}, {"global_inv", "scope:SCOPE_DEV"},
    {"global_wb", "scope:SCOPE_SYS"}, {"global_wbinv", ""}, {"s_dcache_inv", ""}, {"s_dcache_inv_vol", ""},
    {"s_gl1_inv", ""}, {"s_dcache_wb", ""}, {"s_dcache_wb_vol", ""},

    /* A prefetch may name any address. */
    {"global_prefetch_b8", "v[6:7], off"}, {"flat_prefetch_b8", "v[6:7]"}, {"s_prefetch_data", "s[4:5], 0, s0, 1"},
    {"s_prefetch_data_pc_rel", "0, s0, 1"}, {"s_prefetch_inst", "s[4:5], 0, s0, 1"}, {"s_prefetch_inst_pc_rel", "0, s0, 1"},
    {"s_buffer_prefetch_data", "s[4:7], 0, s0, 1"}, {"s_atc_probe", "7, s[4:5], 0"}, {"s_atc_probe_buffer", "7, s[4:7], 0"},
};

/* Code that has a finding unless the row stands between its two parts. */
typedef struct need {
    const char *finding, *before, *after;
    unsigned waves;
} need;

static const need
    load = {"missing-wait", "global_load_dword v5, v0, s[2:3]", "v_mov_b32 v6, v5"},
    lds_load = {"missing-wait", "ds_read_b32 v5, v0", "v_mov_b32 v6, v5"},
    scalar_load = {"missing-wait", "s_load_dword s5, s[2:3], 0", "s_mov_b32 s6, s5"},
    copy = {"missing-wait", "global_load_async_to_lds_b32 v0, v0, s[2:3]",
            "ds_read_b32 v5, v0; s_wait_dscnt 0; global_store_b32 v0, v5, s[2:3]"},
    translation = {"missing-wait", "s_setreg_imm32_b32 hwreg(1, 25, 1), 1; global_store_b32 v0, v4, s[2:3]", "v_mov_b32 v0, 0"},
    turns = {"lds-race", "ds_write_b32 v1, v4; s_waitcnt 0", "ds_write_b32 v2, v4", 2},
    split_turns = {"lds-race", "ds_write_b32 v1, v4; s_wait_dscnt 0", "ds_write_b32 v2, v4", 2};

static const struct {
    const char *row, *text;
    const need *need;
    int until_generation;
} remedies[] = {
    {"s_waitcnt", "@ vmcnt(0)", &load, 11},   {"s_waitcnt", "@ lgkmcnt(0)", &lds_load, 11},
    {"s_waitcnt_vmcnt", "@ null, 0", &load},  {"s_waitcnt_lgkmcnt", "@ null, 0", &lds_load},
    {"s_wait_idle", "@", &load},              {"s_wait_loadcnt", "@ 0", &load},
    {"s_wait_dscnt", "@ 0", &lds_load},       {"s_wait_kmcnt", "@ 0", &scalar_load},
    {"s_wait_loadcnt_dscnt", "@ 0", &load},   {"s_wait_loadcnt_dscnt", "@ 0", &lds_load},
    {"s_wait_storecnt_dscnt", "@ 0", &lds_load},
    {"s_wait_asynccnt", "@ 0", &copy},        {"s_wait_xcnt", "@ 0", &translation},
    {"s_barrier", "@", &turns},
    {"s_barrier_signal", "@ -1; s_barrier_wait -1", &split_turns},
    {"s_barrier_wait", "s_barrier_signal -1; @ -1", &split_turns},
};
/* clang-format on */

FAMILY(inert_rows) {
    for (size_t i = 0; i < WC_COUNT(inert); i++)
        add_trial(list, (trial){inert[i].row, wc_sprintf("@ %s", inert[i].operands), arrange_addresses,
                                .vgprs = VGPRS, .uses_memory = true});
}

FAMILY(waits_and_barriers) {
    for (size_t i = 0; i < WC_COUNT(remedies); i++) {
        const need *needed = remedies[i].need;
        if (remedies[i].until_generation && list->generation > remedies[i].until_generation)
            continue;
        trial tried = {remedies[i].row,
                       wc_sprintf("%s; %s", needed->before, needed->after),
                       arrange_addresses,
                       .vgprs = VGPRS,
                       .finding = needed->finding,
                       .waves = needed->waves};
        add_trial(list, tried);
        tried.text = wc_sprintf("%s; %s; %s", needed->before, remedies[i].text, needed->after);
        tried.finding = "";
        add_trial(list, tried);
    }
}
