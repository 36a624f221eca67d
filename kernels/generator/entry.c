/* What a wave finds in its registers when it starts. The layout is the one that the compiler chooses for a
 * kernel that takes arguments and reads all three workgroup ids. */
#include "emitter_state.h"

enum {
    DIMENSIONS = 3,
    SCRATCH_DESCRIPTOR_SGPRS = 4,
    PACKED_ID_BITS = 10,
    MAX_ARGUMENT_BYTES = 4096,
};

unsigned wc_workitem_dimensions(const wc_emitter *e) {
    if (e->kernel.workgroup_size[2] > 1)
        return 3;
    return e->kernel.workgroup_size[1] > 1 ? 2 : 1;
}

void wc_begin_kernel(wc_emitter *e) {
    unsigned first = target_has(e, "HasArchitectedFlatScratch") ? 0 : SCRATCH_DESCRIPTOR_SGPRS;
    e->argument_pointer = wc_reserve_registers(e, WC_REG_SGPR, first, 2);
    e->user_sgprs = first + 2;

    /* gfx1100 starts a wave32 wrongly unless it has that many SGPRs to fill, so the user SGPRs are padded. */
    unsigned minimum =
        e->kernel.wave_size == 32 ? (unsigned)wc_arch_value(e->kernel.arch, "MinInitialSgprs") : 0;
    if (e->user_sgprs + DIMENSIONS < minimum)
        e->user_sgprs = minimum - DIMENSIONS;

    if (!target_has(e, "WorkgroupIdxViaTTMP"))
        e->workgroup_ids = wc_reserve_registers(e, WC_REG_SGPR, e->user_sgprs, DIMENSIONS);
    unsigned id_registers = target_has(e, "PackedWorkitemIDs") ? 1 : wc_workitem_dimensions(e);
    e->workitem_ids = wc_reserve_registers(e, WC_REG_VGPR, 0, id_registers);

    /* The rules for xcnt hold in the replay mode that this selects. */
    if (target_has(e, "HasXcnt"))
        wc_emit(e, "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1");
}

static wc_reg load_argument(wc_emitter *e, const char *name, unsigned bytes, bool is_pointer) {
    wc_reg value = wc_sgprs(e, bytes / 4);
    unsigned offset = wc_round_up(e->kernel.argument_bytes, bytes);
    if (offset + bytes > MAX_ARGUMENT_BYTES)
        wc_emitter_fail(e, "the arguments take more than %d bytes", MAX_ARGUMENT_BYTES);
    if (!wc_emitter_check_name(e, "argument", name))
        return value;
    WC_PUSH(&e->arguments, (kernel_argument){wc_strdup(name), offset, bytes, is_pointer});
    e->kernel.argument_bytes = offset + bytes;
    wc_emit(e, "s_load_b%u %s, %s, 0x%x", 8 * bytes, value.name, e->argument_pointer.name, offset);
    return value;
}

wc_reg wc_emit_pointer_argument(wc_emitter *e, const char *name) {
    return load_argument(e, name, 8, true);
}

wc_reg wc_emit_value_argument(wc_emitter *e, const char *name, unsigned bytes) {
    if (bytes != 4 && bytes != 8)
        wc_emitter_fail(e, "a value argument has 4 or 8 bytes, not %u", bytes);
    return load_argument(e, name, bytes == 8 ? 8 : 4, false);
}

static bool check_dimension(wc_emitter *e, unsigned dimension) {
    if (dimension >= DIMENSIONS)
        wc_emitter_fail(e, "a dimension is 0, 1 or 2, not %u", dimension);
    return dimension < DIMENSIONS;
}

wc_reg wc_emit_workgroup_id(wc_emitter *e, unsigned dimension) {
    static const struct {
        const char *mnemonic, *sources;
    } from_ttmp[DIMENSIONS] = {
        {"s_mov_b32", "ttmp9"}, {"s_and_b32", "ttmp7, 0xffff"}, {"s_lshr_b32", "ttmp7, 16"}};

    wc_reg id = wc_sgprs(e, 1);
    if (!check_dimension(e, dimension))
        return id;
    if (target_has(e, "WorkgroupIdxViaTTMP"))
        wc_emit(e, "%s %s, %s", from_ttmp[dimension].mnemonic, id.name, from_ttmp[dimension].sources);
    else
        wc_emit(e, "s_mov_b32 %s, %s", id.name, wc_reg_at(e->workgroup_ids, dimension).name);
    return id;
}

wc_reg wc_emit_workitem_id(wc_emitter *e, unsigned dimension) {
    wc_reg id = wc_vgprs(e, 1);
    if (!check_dimension(e, dimension))
        return id;
    if (dimension >= wc_workitem_dimensions(e))
        wc_emit(e, "v_mov_b32 %s, 0", id.name);
    else if (target_has(e, "PackedWorkitemIDs"))
        wc_emit(e, "v_bfe_u32 %s, %s, %u, %d", id.name, e->workitem_ids.name, dimension * PACKED_ID_BITS,
                PACKED_ID_BITS);
    else
        wc_emit(e, "v_mov_b32 %s, %s", id.name, wc_reg_at(e->workitem_ids, dimension).name);
    return id;
}
