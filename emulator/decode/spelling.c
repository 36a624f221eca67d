#include "decode/spelling.h"

#include <stdio.h>
#include <string.h>

#include "support/memory.h"
#include "support/text.h"

/* The first row whose `newer` starts the mnemonic applies. */
static const struct {
    const char *newer, *older;
} renames[] = {
    {"s_add_co_ci_", "s_addc_"},
    {"s_sub_co_ci_", "s_subb_"},
    {"s_add_co_", "s_add_"},
    {"s_sub_co_", "s_sub_"},
    {"s_addk_co_", "s_addk_"},
    {"s_and_not0_", "s_andn1_"},
    {"s_and_not1_", "s_andn2_"},
    {"s_or_not0_", "s_orn1_"},
    {"s_or_not1_", "s_orn2_"},
    {"s_ctz_i32_", "s_ff1_i32_"},
    {"s_clz_i32_u", "s_flbit_i32_b"},
    {"s_cls_i32", "s_flbit_i32"},
    {"s_get_pc_i64", "s_getpc_b64"},
    {"s_set_pc_i64", "s_setpc_b64"},
    {"s_swap_pc_i64", "s_swappc_b64"},
    {"s_call_i64", "s_call_b64"},
    {"v_add_co_ci_", "v_addc_co_"},
    {"v_sub_co_ci_", "v_subb_co_"},
    {"v_subrev_co_ci_", "v_subbrev_co_"},
    {"v_add_nc_", "v_add_"},
    {"v_sub_nc_", "v_sub_"},
    {"v_subrev_nc_", "v_subrev_"},
    {"v_mad_co_", "v_mad_"},
    {"v_clz_i32_u32", "v_ffbh_u32"},
    {"v_cls_i32", "v_ffbh_i32"},
    {"v_ctz_i32_b32", "v_ffbl_b32"},
    {"v_cvt_nearest_", "v_cvt_rpi_"},
    {"v_cvt_floor_", "v_cvt_flr_"},
    {"v_cvt_pk_rtz_", "v_cvt_pkrtz_"},
    {"v_cvt_pk_norm_", "v_cvt_pknorm_"},
    {"v_mul_dx9_zero_", "v_mul_legacy_"},
    {"v_fma_dx9_zero_", "v_fma_legacy_"},
    {"v_fmac_dx9_zero_", "v_fmac_legacy_"},
    {"v_dot2acc_", "v_dot2c_"},
    {"v_accvgpr_read_b32", "v_mov_b32"},
    {"v_accvgpr_write_b32", "v_mov_b32"},
    {"v_accvgpr_mov_b32", "v_mov_b32"},
    {"v_rcp_iflag_", "v_rcp_"},
    {"ds_load_2addr_stride64_", "ds_read2st64_"},
    {"ds_store_2addr_stride64_", "ds_write2st64_"},
    {"ds_load_2addr_", "ds_read2_"},
    {"ds_store_2addr_", "ds_write2_"},
    {"ds_load_", "ds_read_"},
    {"ds_store_", "ds_write_"},
    {"ds_storexchg_", "ds_wrxchg_"},
};

void emu_common_spelling(const char *mnemonic, char name[WC_MAX_MNEMONIC]) {
    size_t row = 0;
    while (row < WC_COUNT(renames) && !wc_starts_with(mnemonic, renames[row].newer))
        row++;
    if (row < WC_COUNT(renames))
        snprintf(name, WC_MAX_MNEMONIC, "%s%s", renames[row].older, mnemonic + strlen(renames[row].newer));
    else
        snprintf(name, WC_MAX_MNEMONIC, "%s", mnemonic);

    /* gfx12's v_max_num_f32 differs from v_max_f32 only on a signalling NaN, which the compiler quiets first.
     */
    char *infix = strstr(name, "_num_");
    if (infix)
        memmove(infix, infix + strlen("_num"), strlen(infix + strlen("_num")) + 1);
}
