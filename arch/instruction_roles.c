/* What an instruction reads and writes, from its name. Each list here holds patterns, separated by spaces. */
#include "instruction_roles.h"

#include <string.h>

#include "support/memory.h"

static const struct {
    wc_unit unit;
    const char *patterns;
} units[] = {
    {WC_UNIT_MATRIX, "v_mfma* v_smfmac* v_wmma* v_swmmac*"},
    {WC_UNIT_VALU, "v_*"},
    {WC_UNIT_DS, "ds_*"},
    {WC_UNIT_BUFFER, "buffer_* tbuffer_*"},
    {WC_UNIT_GLOBAL, "global_* cluster_*"},
    {WC_UNIT_SCRATCH, "scratch_*"},
    {WC_UNIT_FLAT, "flat_*"},
    {WC_UNIT_SMEM, "s_load_* s_buffer_* s_store_* s_scratch_* s_atomic_* s_dcache_* s_memtime s_memrealtime "
                   "s_gl1_inv s_prefetch_* s_atc_probe*"},
    {WC_UNIT_CONTROL,
     "s_wait* s_delay_alu s_nop s_cbranch* s_branch s_clause s_barrier* s_endpgm* s_code_end "
     "s_setpc* s_set_pc* s_swappc* s_swap_pc* s_add_pc* s_call* s_sleep* s_wakeup* s_sendmsg* "
     "s_trap s_sethalt s_setprio* s_denorm_mode s_round_mode s_inst_prefetch s_icache_inv "
     "s_set_inst_prefetch_distance s_set_vgpr_msb s_ttracedata* s_incperflevel "
     "s_decperflevel s_version"},
    {WC_UNIT_SALU, "s_*"},
};

static const char salu_without_result[] = "s_cmp* s_bitcmp* s_setreg* s_set_gpr_idx* s_setvskip s_rfe*";
static const char control_with_result[] = "s_swappc* s_swap_pc* s_call* s_sendmsg_rtn*";
static const char valu_with_carry_out[] =
    "v_add_co_* v_addc_co_* v_sub_co_* v_subb_co_* v_subrev_co_* "
    "v_subbrev_co_* v_div_scale_* v_mad_u64_u32 v_mad_i64_i32 v_mad_co_*";
static const char exchanges[] = "v_swap* v_permlane*_swap_b32";
static const char accumulators[] =
    "v_fmac_* v_mac_* v_pk_fmac_* v_dot?c_* v_dot2acc_* v_writelane_b32 "
    "v_permlane16_* v_permlanex16_* v_smfmac* v_swmmac* s_addk* s_mulk* s_cmov* "
    "s_bitset* s_fmac_*";
static const char salu_keeping_scc[] =
    "s_mov* s_cmov* s_cselect* s_mul* s_bfm* s_brev* s_ff* s_flbit* s_ctz* "
    "s_clz* s_cls* s_sext* s_bitset* s_bitreplicate* s_pack* s_get* s_set* "
    "s_cvt* s_???_nc_u64";
static const char scc_readers[] = "s_addc_* s_subb_* s_???_co_ci_* s_cselect* s_cmov* s_cbranch_scc?";
static const char m0_readers[] = "?_movrel* v_swaprel* *_addtid_* ds_append ds_consume ds_gws* s_sendmsg "
                                 "s_sendmsghalt";

wc_unit wc_unit_of(const char *mnemonic) {
    for (size_t i = 0; i < WC_COUNT(units); i++)
        if (wc_mnemonic_matches(mnemonic, units[i].patterns))
            return units[i].unit;
    return WC_UNIT_OTHER;
}

static bool is(const wc_instruction *instruction, const char *patterns) {
    return wc_mnemonic_matches(instruction->mnemonic, patterns);
}

/* Each generation spells "return the old value" in its own way. */
static bool atomic_returns(const wc_instruction *instruction) {
    const wc_modifier *hint = wc_instruction_modifier(instruction, "th");
    return wc_instruction_modifier(instruction, "glc") || wc_instruction_modifier(instruction, "sc0") ||
           (hint && memmem(hint->value.start, hint->value.length, "RETURN", strlen("RETURN")));
}

static wc_access ds_access(const wc_instruction *instruction) {
    if (is(instruction, "*permute* ds_swizzle* ds_nop ds_gws*"))
        return WC_ACCESS_NONE;
    if (is(instruction, "*_rtn* ds_append ds_consume"))
        return WC_ACCESS_ATOMIC_RETURN;
    if (is(instruction, "ds_read* ds_load*"))
        return WC_ACCESS_LOAD;
    return is(instruction, "ds_write* ds_store*") ? WC_ACCESS_STORE : WC_ACCESS_ATOMIC;
}

static wc_access access_of(const wc_instruction *instruction) {
    switch (instruction->unit) {
    case WC_UNIT_SALU:
    case WC_UNIT_CONTROL:
    case WC_UNIT_VALU:
    case WC_UNIT_MATRIX: return WC_ACCESS_NONE;
    case WC_UNIT_DS: return ds_access(instruction);
    default: break;
    }
    const bool names_lds = is(instruction, "*_lds*") || wc_instruction_modifier(instruction, "lds");
    if (is(instruction, "*_load*"))
        return names_lds ? WC_ACCESS_LOAD_TO_LDS : WC_ACCESS_LOAD;
    if (is(instruction, "*_store*"))
        return names_lds ? WC_ACCESS_STORE_FROM_LDS : WC_ACCESS_STORE;
    if (is(instruction, "*_atomic*"))
        return atomic_returns(instruction) ? WC_ACCESS_ATOMIC_RETURN : WC_ACCESS_ATOMIC;
    return is(instruction, "s_memtime s_memrealtime") ? WC_ACCESS_LOAD : WC_ACCESS_NONE;
}

/* How many of the leading operands are results. */
static unsigned result_count(const wc_instruction *instruction, const char *mnemonic) {
    switch (instruction->unit) {
    case WC_UNIT_SALU: return !wc_mnemonic_matches(mnemonic, salu_without_result);
    case WC_UNIT_CONTROL: return wc_mnemonic_matches(mnemonic, control_with_result);
    case WC_UNIT_MATRIX: return 1;
    case WC_UNIT_VALU:
        if (wc_mnemonic_matches(mnemonic, "v_cmpx_*")) /* from gfx10 on it writes EXEC alone */
            return instruction->explicit_count > 2;
        return wc_mnemonic_matches(mnemonic, valu_with_carry_out) || wc_mnemonic_matches(mnemonic, exchanges)
                   ? 2
                   : 1;
    default:
        return instruction->access == WC_ACCESS_LOAD || instruction->access == WC_ACCESS_ATOMIC_RETURN ||
               wc_mnemonic_matches(mnemonic, "ds_*permute* ds_swizzle*");
    }
}

static void mark_explicit(wc_instruction *instruction, const char *mnemonic, unsigned first, unsigned end) {
    const unsigned results = result_count(instruction, mnemonic);
    const bool returns_in_place = instruction->access == WC_ACCESS_ATOMIC_RETURN &&
                                  (instruction->unit == WC_UNIT_BUFFER || instruction->unit == WC_UNIT_SMEM);
    const bool reads_results = returns_in_place || wc_mnemonic_matches(mnemonic, accumulators) ||
                               wc_mnemonic_matches(mnemonic, exchanges);
    for (unsigned i = first; i < end; i++) {
        instruction->operands[i].written = i - first < results;
        instruction->operands[i].read = i - first >= results || reads_results;
    }
    if (instruction->access == WC_ACCESS_LOAD && first < end && is(instruction, "*_d16*"))
        instruction->operands[first].half = is(instruction, "*_d16_hi*") ? WC_HALF_HIGH : WC_HALF_LOW;
}

static void add_implicit(wc_instruction *instruction, unsigned first, unsigned count, bool read,
                         bool written) {
    if ((read || written) && instruction->operand_count < WC_MAX_OPERANDS)
        instruction->operands[instruction->operand_count++] = (wc_operand){
            .kind = WC_OPERAND_SGPR,
            .first = (uint16_t)first,
            .count = (uint16_t)count,
            .read = read,
            .written = written,
            .implicit = true,
            .text = {"", 0},
        };
}

static bool writes_scc(const wc_instruction *instruction) {
    if (instruction->unit != WC_UNIT_SALU)
        return is(instruction, "s_barrier_signal_isfirst");
    return is(instruction, "s_cmp*") ||
           !(is(instruction, salu_keeping_scc) || is(instruction, "*_f32 *_f16"));
}

/* The dual form of v_cndmask_b32 leaves VCC out, except where it can name another register. */
static bool reads_vcc(const wc_instruction *instruction) {
    const unsigned first_count = instruction->dual_operand;
    return is(instruction, "v_div_fmas_* s_cbranch_vcc*") ||
           (first_count == 3 && is(instruction, "v_cndmask_b32")) ||
           (instruction->explicit_count - first_count == 3 &&
            !strcmp(instruction->dual_mnemonic, "v_cndmask_b32"));
}

void wc_instruction_assign_roles(wc_instruction *instruction, unsigned wave_size) {
    instruction->access = access_of(instruction);
    const bool is_dual = instruction->dual_mnemonic[0];
    mark_explicit(instruction, instruction->mnemonic, 0,
                  is_dual ? instruction->dual_operand : instruction->explicit_count);
    if (is_dual)
        mark_explicit(instruction, instruction->dual_mnemonic, instruction->dual_operand,
                      instruction->explicit_count);

    const wc_unit unit = instruction->unit;
    const bool is_scalar = unit == WC_UNIT_SALU || unit == WC_UNIT_CONTROL || unit == WC_UNIT_SMEM;
    const bool reads_exec =
        is_scalar ? is(instruction, "*exec*") : !is(instruction, "v_readlane* v_writelane*");
    const bool lds_base_in_m0 = instruction->access == WC_ACCESS_LOAD_TO_LDS && !is(instruction, "*_to_lds*");
    const unsigned mask_registers = wave_size / 32;
    add_implicit(instruction, WC_SGPR_EXEC, mask_registers, reads_exec,
                 is(instruction, "v_cmpx_* s_*exec_b*"));
    add_implicit(instruction, WC_SGPR_VCC, mask_registers, reads_vcc(instruction), false);
    add_implicit(instruction, WC_SGPR_SCC, 1, is(instruction, scc_readers), writes_scc(instruction));
    add_implicit(instruction, WC_SGPR_M0, 1, lds_base_in_m0 || is(instruction, m0_readers),
                 is(instruction, "s_set_gpr_idx_on s_set_gpr_idx_idx s_set_gpr_idx_mode"));
}
