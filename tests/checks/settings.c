/* Banks of VGPRs, skipped vector instructions, the expert scheduling mode, and encodings that LLVM rejects.
 */
#include <string.h>

#include "emulator/launch.h"
#include "scenario.h"
#include "support/text.h"

/* The body leaves its result in v3. */
typedef struct example {
    const char *name, *needs, *arch, *body;
    uint32_t expected;
} example;

#define ALL_VGPRS ".amdhsa_next_free_vgpr 1024"
/* The operand has the banks of source 0, 1 and 2 and then of the result, two bits each from the bottom. */
#define BANKS(operand) "s_set_vgpr_msb " #operand ";"
/* v10 holds 1, v266 holds 20, v522 holds 300 and v778 holds 4000. */
#define FILL                                                                                      \
    "v_mov_b32 v10, 1;" BANKS(0x40) "v_mov_b32 v10, 20;" BANKS(0x80) "v_mov_b32 v10, 300;" BANKS( \
        0xc0) "v_mov_b32 v10, 4000;" BANKS(0)
#define ADD_V10 "v_add_nc_u32 v3, v10, v3;"
#define LOOP_TWICE(text) \
    "s_mov_b32 s5, 2;1:;" text "s_sub_u32 s5, s5, 1;s_cmp_lg_u32 s5, 0;s_cbranch_scc1 1b;"
#define VSKIP(bit) "s_setvskip 1, " #bit ";"

/* clang-format off */
static const example banked[] = {
    {"three_sources", NULL, "gfx1250", BANKS(0x39) "v_add3_u32 v3, v10, v10, v10", 4320},
    {"carry_is_no_source", NULL, "gfx1250", BANKS(0x09) "v_add_co_u32 v3, s6, v10, v10", 320},
    {"literal_is_a_source", NULL, "gfx1250", BANKS(0x25) "v_fmamk_f32 v3, v10, 2.0, v10", 340},
    {"accumulator_follows_the_result", NULL, "gfx1250", BANKS(0x74) "v_fmac_f32 v10, 2.0, v10;" BANKS(1) "v_mov_b32 v3, v10", 60},
    {"both_of_a_pair", NULL, "gfx1250", BANKS(0x09) "v_dual_mov_b32 v4, 0 :: v_dual_add_nc_u32 v3, v10, v10", 320},
    {"modifiers_stay", NULL, "gfx1250", BANKS(0x09) "v_add_f32 v3, -|v10|, v10", 280},
    {"lds", NULL, "gfx1250", BANKS(0x0c) "ds_store_b32 v2, v10;" BANKS(0x40) "ds_load_b32 v3, v2;s_wait_dscnt 0;" BANKS(1) "v_mov_b32 v3, v3", 4000},
    {"across_two_banks", NULL, "gfx1250", "v_mov_b32 v255, 0;" BANKS(0x40) "v_mov_b32 v0, 6;" BANKS(0) "s_mov_b32 m0, 1;v_movrels_b32 v3, v255", 6},
    {"by_the_branch_taken", NULL, "gfx1250", BANKS(2) "s_cmp_eq_u32 s4, 0;s_cbranch_scc1 1f;" BANKS(1) "1:;" ADD_V10, 300},
    {"by_the_branch_not_taken", NULL, "gfx1250", BANKS(2) "s_cmp_eq_u32 s4, 1;s_cbranch_scc1 1f;" BANKS(1) "1:;" ADD_V10, 20},
    {"after_other_code", NULL, "gfx1250", BANKS(3) "s_branch 2f;1:;" ADD_V10 "s_branch 3f;2:;" BANKS(2) "s_branch 1b;3:", 300},
    {"changed_round_a_loop", NULL, "gfx1250", BANKS(1) LOOP_TWICE(ADD_V10 BANKS(3)), 4020},
    {"in_a_callee", NULL, "gfx1250",
     "s_branch 2f;1:;" ADD_V10 "s_setpc_b64 s[6:7];2:;" BANKS(1) "s_call_b64 s[6:7], 1b;" BANKS(2) "s_call_b64 s[6:7], 1b", 320},
    {"read_from_mode", NULL, "gfx1250", BANKS(0x79) "s_getreg_b32 s6, hwreg(1, 12, 8);" BANKS(0) "v_mov_b32 v3, s6", 0xe5},
    {"written_to_mode", NULL, "gfx1250", "s_mov_b32 s6, 3;s_setreg_b32 hwreg(1, 14, 2), s6;" ADD_V10, 4000},
    {"beside_another_field", NULL, "gfx1250", BANKS(1) "s_setreg_imm32_b32 hwreg(1, 0, 4), 0x8000;" ADD_V10, 300},
};

static const example examples[] = {
    {"skip.vectors_only", NULL, "gfx942", VSKIP(0) "v_mov_b32 v3, 5;s_mov_b32 s6, 8;" VSKIP(1) "v_add_u32 v3, s6, v3", 8},
    {"skip.memory", NULL, "gfx950", "v_mov_b32 v4, -1;" VSKIP(0) "ds_read_b32 v3, v4;global_load_dword v3, v4, s[2:3];" VSKIP(1), 0},
    {"skip.round_a_loop", NULL, "gfx942", LOOP_TWICE("v_add_u32 v3, 1, v3;" VSKIP(0)) VSKIP(1), 1},
    {"skip.by_mode", NULL, "gfx90a", "s_setreg_imm32_b32 hwreg(1, 28, 1), 1;s_nop 1;v_mov_b32 v3, 5;s_getreg_b32 s6, hwreg(1, 28, 1);" VSKIP(1) "v_add_u32 v3, s6, v3", 1},
    /* v_mov_b32_e64 v3, 9 and ds_write_b32 v2, v4, with registers in the fields that they do not use. */
    {"unused.sources", NULL, "gfx942", ".long 0xd1410003, 0x04161289", 9},
    {"unused.data", NULL, "gfx1100", "v_mov_b32 v4, 6;.long 0xd8340000, 0x21430402;ds_load_b32 v3, v2;s_waitcnt 0", 6},
    /* v_wmma_scale_f32_32x16x128_f4 v[16:31], v[32:47], v[48:55], 0, 0, 0 with both halves as AITER has them. */
    {"unused.scaled_matrix", NULL, "gfx1250",
     "v_mov_b32 v16, 5;.irp r, 32,33,34,35,36,37,38,39;v_mov_b32 v\\r, 0;.endr;.long 0xcc350000, 0x00010080, 0xcc880010, 0x1a026120;"
     ".rept 16;v_nop;.endr;v_and_b32 v3, 0x7fffffff, v16", 0},
    /* tensor_load_to_lds s[8:11], s[12:19] as AMD's own assembler writes it, twice: one byte, from beyond the tensor. */
    {"unused.tensor", NULL, "gfx1250",
     "v_mov_b32 v4, -1;ds_store_b32 v2, v4;s_wait_dscnt 0;s_mov_b64 s[8:9], 1;s_mov_b64 s[10:11], s[2:3];s_mov_b64 s[12:13], 0;"
     "s_mov_b32 s14, 0;s_mov_b32 s15, 0x10000;s_mov_b64 s[16:17], 0;s_mov_b64 s[18:19], 0;.long 0xd0310000, 0, 0x7c7c0c08;"
     "s_wait_tensorcnt 0;s_mov_b32 s9, 2;.long 0xd0310000, 0, 0x7c7c0c08;s_wait_tensorcnt 0;ds_load_b32 v3, v2;s_wait_dscnt 0", 0xff00ff00},
};
/* clang-format on */

static void check_example(const example *row, const char *prologue, const char *epilogue,
                          const char *descriptor) {
    const char *body = wc_sprintf(
        "v_mov_b32 v3, 0;%s%s;%sv_cmpx_eq_u32 %s0, v0;s_nop 7;global_store_dword v1, v3, s[2:3]", prologue,
        row->body, epilogue, wc_arch_has(wc_arch_find(row->arch, NULL), "HasWave32") ? "" : "vcc, ");
    uint32_t word = 0;
    CHECK_STR_EQ(
        run_scenario(&(scenario){"setting", .arch = row->arch, body, .descriptor = descriptor}, &word), "");
    CHECK_EQ(word, row->expected);
}

TEST_CASE_TABLE("banks", "[checks]", banked) {
    check_example(row, FILL, BANKS(0), ALL_VGPRS ";.amdhsa_float_denorm_mode_32 3");
}

TEST_CASE_TABLE("setting", "[checks]", examples) {
    check_example(row, "", "", NULL);
}

static void list_text(void *context, const char *mnemonic, const char *text, const char *refusal) {
    (void)mnemonic;
    wc_text_printf(context, "%s\n%s", text, refusal ? "refused\n" : "");
}

/* What `wavecheck coverage` is told. */
static const char *survey(const scenario *row) {
    wc_text listed = {0};
    CHECK(emu_code_survey(scenario_kernel(row)->module, list_text, &listed, NULL));
    const char *text = wc_sprintf("%s", wc_text_string(&listed));
    wc_text_free(&listed);
    return text;
}

/* The numbers on the right are those of llvm-objdump's comments. */
TEST_CASE("banks.as_llvm_assigns_them", "[checks]") {
    static const char *const forms[][2] = {
        {"ds_store_2addr_b32 v1, v2, v3", " v257, v514, v771"},
        {"ds_bpermute_b32 v1, v2, v3", " v1, v258, v515"},
        {"ds_store_addtid_b32 v1", " v513"},
        {"global_store_b32 v1, v2, s[0:1]", " v257, v514,"},
        {"global_atomic_add_u32 v0, v1, v2, s[0:1] th:TH_ATOMIC_RETURN", " v0, v257, v514,"},
        {"global_load_async_to_lds_b32 v1, v2, s[0:1]", " v1, v258,"},
        {"global_store_async_from_lds_b32 v1, v2, s[0:1]", " v257, v514,"},
        {"scratch_store_b32 off, v1, off", " off, v513,"},
        {"buffer_store_b32 v1, v2, s[0:3], null offen", " v1, v258,"},
        {"v_cmpx_eq_u32_e32 v1, v2", " v257, v514"},
        {"v_swap_b32 v1, v2", " v1, v258"},
        {"v_readlane_b32 s0, v1, s2", " s0, v257,"},
        {"v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[24:39], v[40:47], v1, v2",
         " v[0:7], v[264:279], v[536:551], v[808:815], v1, v2"},
        {"v_swmmac_f32_16x16x64_f16 v[24:31], v[0:7], v[8:23], v32",
         " v[24:31], v[256:263], v[520:535], v800"},
    };
    const char *body = BANKS(0x39);
    for (size_t i = 0; i < WC_COUNT(forms); i++)
        body = wc_sprintf("%s%s;", body, forms[i][0]);
    const char *listed = survey(&(scenario){"forms", .arch = "gfx1250", body});
    for (size_t i = 0; i < WC_COUNT(forms); i++)
        CHECK_CONTAINS(listed,
                       wc_sprintf("%.*s%s", (int)strcspn(forms[i][0], " "), forms[i][0], forms[i][1]));
}

TEST_CASE("setting.a_rejected_instruction_is_one_cause", "[checks]") {
    /* No opcode has this number, and its second word would be v_illegal. */
    const char *listed = survey(&(scenario){"rejected", .arch = "gfx1100", ".long 0xd7ff0000, 0"});
    CHECK_CONTAINS(listed, ".long 0xd7ff0000\nrefused\ns_endpgm");
}

TEST_CASE("setting.an_operand_is_never_mended", "[checks]") {
    /* v_add_f32_e64 whose second source is a reserved number. */
    const scenario rejected = {"rejected", .arch = "gfx942", ".long 0xd1010003, 0x0001a501"};
    CHECK_CONTAINS(run_scenario(&rejected, &(uint32_t){0}), "another LLVM");
}

TEST_CASE("banks.beyond_the_descriptor", "[checks]") {
    check_scenario(&(scenario){"beyond", .arch = "gfx1250", "s_set_vgpr_msb @;v_mov_b32 v70, 0", "0x40",
                               "v326 is beyond the 320 VGPRs", .mend = "0",
                               .descriptor = ".amdhsa_next_free_vgpr 320"},
                   EMU_BEYOND_DESCRIPTOR, 1);
}

#define EXPERT "s_setreg_imm32_b32 hwreg(26, 0, 2), 2;"
#define LOAD(result) "global_load_dword " result ", v1, s[2:3];"
#define VA_VDST(count) "s_wait_alu depctr_va_vdst(" #count ")"
#define VM_VSRC(count) "s_wait_alu depctr_vm_vsrc(" #count ")"

/* clang-format off */
static const scenario waits[] = {
    {"banks.same_register", .arch = "gfx1250", BANKS(0x40) LOAD("v3") BANKS(1) "@;v_mov_b32 v4, v3", .remedy = "s_wait_loadcnt 0",
     .mentions = {"v259 is read", "global_load_b32 v259"}, .descriptor = ALL_VGPRS},
    {"banks.other_register", .arch = "gfx1250", BANKS(0x40) LOAD("v3") BANKS(2) "v_mov_b32 v3, v3", .descriptor = ALL_VGPRS},
    {"skipped_load_is_not_counted", .arch = "gfx942", LOAD("v3") VSKIP(0) LOAD("v4") VSKIP(1) "@;v_mov_b32 v5, v3",
     "s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(0)"},
    {"scalar_atomic", .arch = "gfx942", "s_atomic_add s6, s[2:3], 0 glc;@;s_mov_b32 s7, s6", .remedy = "s_waitcnt lgkmcnt(0)"},
    {"transposing_load", .arch = "gfx950", "v_lshlrev_b32 v4, 1, v2;ds_read_b64_tr_b16 v[6:7], v4;@;v_mov_b32 v5, v7", .remedy = "s_waitcnt lgkmcnt(0)"},
    {"expert.result_read", .arch = "gfx1201", EXPERT "v_mov_b32 v4, 1;v_mov_b32 v5, 1;@;ds_store_b32 v2, v4", VA_VDST(2), VA_VDST(1),
     {"v4 is read", "not yet have written"}},
    {"expert.source_filled", .arch = "gfx1201", EXPERT "v_mov_b32 v5, v4;@;ds_load_b32 v4, v2", VA_VDST(1), VA_VDST(0),
     {"v4 is overwritten", "not yet have read"}},
    {"expert.pipelines_overtake", .arch = "gfx1201", EXPERT "v_rcp_f32 v4, 2.0;v_mov_b32 v5, 1;@;ds_store_b32 v2, v4", VA_VDST(1), VA_VDST(0)},
    {"expert.data_overwritten", .arch = "gfx1201", EXPERT "ds_store_b32 v2, v0;ds_load_b32 v4, v2;@;v_mov_b32 v0, 0", VM_VSRC(2), VM_VSRC(1)},
    {"expert.done_is_read", .arch = "gfx1201", EXPERT LOAD("v3") "@;v_mov_b32 v1, 0", .remedy = VM_VSRC(0), .mend = "s_wait_loadcnt 0"},
    {"expert.left_again", .arch = "gfx1201", EXPERT "s_setreg_imm32_b32 hwreg(26, 0, 2), 0;v_mov_b32 v4, 1;ds_store_b32 v2, v4"},
    {"expert.matrix_result", .arch = "gfx1250", EXPERT "v_wmma_f32_16x16x32_f16 v[8:15], v[16:23], v[24:31], 0;@;ds_store_b32 v2, v8", .remedy = VA_VDST(0)},
    {"expert.asked_for", .arch = "gfx1250", EXPERT "v_mov_b32 v4, 1;@;ds_store_b32 v2, v4", .remedy = VA_VDST(0),
     .more_checks = WC_CHECK_EXPERT_MODE},
    {"expert.as_shipped", .arch = "gfx1250", EXPERT "v_mov_b32 v4, 1;ds_store_b32 v2, v4;v_mov_b32 v4, 2"},
};
/* clang-format on */

TEST_CASE_TABLE("setting.waits", "[checks]", waits) {
    check_scenario(row, EMU_MISSING_WAIT, 1);
}
