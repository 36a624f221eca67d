/* Modifiers, modes and corner cases, through the emitter and the HIP runtime; tests/rows sweeps every row.
 * Each expected value is worked out from the pseudocode in AMD's manuals. */
#include <string.h>
#include <wavecheck/emitter.h>
#include <wavecheck/wavecheck.h>

/* v20, v21 and v22 hold the inputs, and v23 starts as 0xaaaabbbb and is the result. Semicolons part the
 * instructions. s20 to s23 and the first 64 bytes of LDS are free. */
typedef struct example {
    const char *name, *needs, *text;
    uint32_t inputs[3], expected;
} example;

#define SDWA "!HasTrue16"
#define FROM_S20 "; v_mov_b32 v23, s20"

/* clang-format off */
static const example examples[] = {
    {"sdwa_signed_byte", SDWA, "v_mov_b32_sdwa v23, sext(v20) src0_sel:BYTE_2", {0x00850000}, 0xffffff85},
    {"sdwa_keeps_rest", SDWA, "v_mov_b32_sdwa v23, v20 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE", {0x1234}, 0xaaaa34bb},
    {"sdwa_extends_result", SDWA, "v_mov_b32_sdwa v23, v20 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", {0x84}, 0xffff8400},
    {"narrow_result_clears", "!NarrowResultsKeepOtherHalf", "v_add_f16 v23, v20, v21", {0x3c00, 0x3c00}, 0x4000},
    {"narrow_result_keeps", "NarrowResultsKeepOtherHalf !HasTrue16", "v_add_f16 v23, v20, v21", {0x3c00, 0x3c00}, 0xaaaa4000},
    {"packed_crossed", NULL, "v_pk_sub_u16 v23, v20, v21 op_sel:[1,0] op_sel_hi:[0,1]", {0x00090005, 0x00010002}, 0x00040007},
    {"packed_in_place", NULL, "v_pk_add_u16 v20, v20, v21 op_sel:[1,0] op_sel_hi:[0,1]; v_mov_b32 v23, v20", {0x00090005, 0x00010002}, 0x0006000b},
    {"source_modifiers", NULL, "v_add_f32 v23, v20, -|v21|", {0x40400000, 0xbf800000}, 0x40000000},
    {"clamp_makes_zero_of_nan", NULL, "v_mul_f32 v23, v20, v21 clamp", {0x7f800000, 0}, 0},
    {"min_orders_zeros", NULL, "v_min_f32 v23, v20, v21", {0, 0x80000000}, 0x80000000},
    {"median_of_nan", NULL, "v_med3_f32 v23, v20, v21, v22", {0x7fc00000, 0x40000000, 0x3f800000}, 0x3f800000},
    {"fraction_below_one", NULL, "v_fract_f32 v23, v20", {0xa0000000}, 0x3f7fffff},
    {"conversion_saturates", NULL, "v_cvt_i32_f32 v23, v20", {0x7f000000}, 0x7fffffff},
    {"conversion_of_negative", NULL, "v_cvt_u32_f32 v23, v20", {0xc0000000}, 0},
    {"pack_towards_zero", NULL, "v_cvt_pkrtz_f16_f32 v23, v20, v21", {0x3f803fff, 0x47800000}, 0x7bff3c01},
    {"reciprocal_flushes", NULL, "v_rcp_f32 v23, v20", {0x00400000}, 0x7f800000},
    {"denormals_kept", NULL, "v_add_f32 v23, v20, v21", {1, 2}, 3},
    {"denormals_flushed", NULL, "s_setreg_imm32_b32 hwreg(1, 4, 2), 0; v_add_f32 v23, v20, v21", {1, 2}, 0},
    {"cosine_of_half_turn", NULL, "v_cos_f32 v23, v20", {0x3f000000}, 0xbf800000},
    {"permute_signs", NULL, "v_perm_b32 v23, v20, v21, v22", {0x80112233, 0x44556677, 0x0b0c0d05}, 0xff00ff22},
    {"masked_differences", NULL, "v_msad_u8 v23, v20, v21, v22", {0x10203040, 0x20001050, 1}, 0x41},
    {"byte_average", NULL, "v_lerp_u8 v23, v20, v21, v22", {0xff010100, 0xff020200, 0x00010000}, 0xff020100},
    {"signed_dot", "!HasTrue16", "v_dot4_i32_i8 v23, v20, v21, v22", {0xff020304, 0x05060708, 100}, 160},
    {"mixed_dot", "HasTrue16", "v_dot4_i32_iu8 v23, v20, v21, v22 neg_lo:[1,0,0]", {0xff020304, 0x05060780, 100}, 640},
    {"fp8_ocp", "HasOcpFp8", "v_cvt_f32_fp8 v23, v20", {0x38}, 0x3f800000},
    {"fp8_fnuz", "HasNaNoo", "v_cvt_f32_fp8 v23, v20", {0x38}, 0x3f000000},
    {"swap", NULL, "v_swap_b32 v23, v20", {5}, 5},
    {"dual_reads_first", "HasTrue16", "v_dual_mov_b32 v20, v21 :: v_dual_mov_b32 v23, v20", {1, 2}, 1},
    {"scalar_field", NULL, "s_mov_b32 s21, 0x40008; s_bfe_i32 s20, 0xf00, s21" FROM_S20, {0}, 0xffffffff},
    {"scalar_overflow", NULL, "s_add_i32 s20, 0x7fffffff, 1; s_cselect_b32 s20, 7, 9" FROM_S20, {0}, 7},
    {"scalar_quads", NULL, "s_wqm_b32 s20, 0x1020" FROM_S20, {0}, 0xf0f0},
    {"wrapping_increment", NULL, "ds_store_b32 v20, v21; ds_inc_u32 v20, v22; ds_load_b32 v23, v20", {8, 5, 5}, 0},
    {"wrapping_decrement", NULL, "ds_store_b32 v20, v21; ds_dec_u32 v20, v22; ds_load_b32 v23, v20", {8, 0, 5}, 5},
    {"masked_or", NULL, "ds_store_b32 v20, v23; ds_mskor_b32 v20, v21, v22; ds_load_b32 v23, v20", {8, 0xff00, 0x100}, 0xaaaa01bb},
    {"half_load_keeps", "!HasSramEcc", "ds_store_b32 v20, v21; ds_load_i8_d16_hi v23, v20", {8, 0x80}, 0xff80bbbb},
    {"half_load_clears", "HasSramEcc", "ds_store_b32 v20, v21; ds_load_i8_d16_hi v23, v20", {8, 0x80}, 0xff800000},
};
/* clang-format on */

static void free_generated(void *kernel) {
    wc_generated_free(kernel);
}

static wc_kernel *build(const example *row) {
    wc_emitter *e =
        wc_emitter_create(wc_target(), &(wc_kernel_options){.name = "example", .workgroup_size = {1}});
    const wc_reg out = wc_emit_pointer_argument(e, "out"), offset = wc_emit_workitem_id(e, 0);
    wc_vgprs(e, 24);
    wc_sgprs(e, 24);
    wc_allocate_lds(e, 64);
    for (unsigned i = 0; i < 3; i++)
        wc_emit(e, "v_mov_b32 v%u, 0x%x", 20 + i, row->inputs[i]);
    wc_emit(e, "v_mov_b32 v23, 0xaaaabbbb");
    for (char *rest = wc_sprintf("%s", row->text); rest;) {
        const char *instruction = strsep(&rest, ";");
        wc_emit(e, "%s", instruction + strspn(instruction, " "));
    }
    wc_emit(e, "global_store_b32 %s, v23, %s", offset.name, out.name);
    wc_error error;
    wc_generated *kernel = NULL;
    REQUIRE_OK(kernel = wc_emitter_finish(e, &error), error);
    wc_defer(free_generated, kernel);
    REQUIRE_OK(wc_generated_assemble(kernel, &error), error);
    return wc_module_kernel(wc_module_from_memory(row->name, kernel->code, kernel->code_size, NULL),
                            "example");
}

TEST_CASE_TABLE("instructions", "[gpu]", examples) {
    wc_buffer *out = WC_OUTPUT_UNLIKE("v23", &row->expected, 1);
    WC_LAUNCH(build(row), wc_grid_1d(1, 1), out);
    CHECK_BUFFER(out, &row->expected);
}
