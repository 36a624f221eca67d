/* First-fit register allocation. Generators say when a register is free again; nothing is spilled. */
#include <stdio.h>

#include "emitter_state.h"

enum {
    ALLOCATABLE_SGPRS = 102, /* what every target has */
    ACCUM_OFFSET_GRANULE = 4,
    SIMDS_PER_WORKGROUP = 4,
};

static const struct {
    char letter;
    const char *name;
    unsigned size;
} files[] = {
    [WC_REG_NONE] = {'?', "no register", 0},
    [WC_REG_SGPR] = {'s', "SGPRs", ALLOCATABLE_SGPRS},
    [WC_REG_VGPR] = {'v', "VGPRs", REGISTERS_PER_FILE},
    [WC_REG_AGPR] = {'a', "AccVGPRs", REGISTERS_PER_FILE},
};

static wc_reg make_reg(wc_reg_file file, unsigned first, unsigned count) {
    wc_reg reg = {.file = file, .first = first, .count = count};
    if (count == 1)
        snprintf(reg.name, sizeof reg.name, "%c%hu", files[file].letter, (unsigned short)first);
    else
        snprintf(reg.name, sizeof reg.name, "%c[%hu:%hu]", files[file].letter, (unsigned short)first,
                 (unsigned short)(first + count - 1));
    return reg;
}

static unsigned count_taken(const register_file *file, unsigned first, unsigned count) {
    unsigned taken = 0;
    for (unsigned i = first; i < first + count && i < REGISTERS_PER_FILE; i++)
        taken += file->taken[i];
    return taken;
}

wc_reg wc_reserve_registers(wc_emitter *e, wc_reg_file file, unsigned first, unsigned count) {
    for (unsigned i = first; i < first + count; i++)
        e->files[file].taken[i] = true;
    e->files[file].extent = WC_MAX(e->files[file].extent, first + count);
    return make_reg(file, first, count);
}

static unsigned alignment(const wc_emitter *e, wc_reg_file file, unsigned count) {
    if (count == 1)
        return 1;
    if (file == WC_REG_SGPR)
        return count == 2 ? 2 : 4;
    return target_has(e, "UnalignedVGPRs") ? 1 : 2;
}

static wc_reg allocate(wc_emitter *e, wc_reg_file file, unsigned count) {
    unsigned size = files[file].size, step = alignment(e, file, count);
    for (unsigned first = 0; count && count <= size && first <= size - count; first += step)
        if (count_taken(&e->files[file], first, count) == 0)
            return wc_reserve_registers(e, file, first, count);
    wc_emitter_fail(e, "cannot allocate %u %s in a row: %u of %u are in use", count, files[file].name,
                    count_taken(&e->files[file], 0, size), size);
    return make_reg(file, 0, count);
}

wc_reg wc_sgprs(wc_emitter *e, unsigned count) {
    return allocate(e, WC_REG_SGPR, count);
}

wc_reg wc_vgprs(wc_emitter *e, unsigned count) {
    return allocate(e, WC_REG_VGPR, count);
}

wc_reg wc_agprs(wc_emitter *e, unsigned count) {
    if (!target_has(e, "HasAccVGPRs"))
        wc_emitter_fail(e, "AccVGPRs need HasAccVGPRs");
    return allocate(e, WC_REG_AGPR, count);
}

wc_reg wc_lane_mask(wc_emitter *e) {
    return wc_sgprs(e, e->kernel.wave_size == 64 ? 2 : 1);
}

void wc_release(wc_emitter *e, wc_reg reg) {
    if (count_taken(&e->files[reg.file], reg.first, reg.count) != reg.count) {
        wc_emitter_fail(e, "%s is released, but is not allocated", reg.name);
        return;
    }
    for (unsigned i = reg.first; i < reg.first + reg.count; i++)
        e->files[reg.file].taken[i] = false;
}

wc_reg wc_reg_slice(wc_reg reg, unsigned index, unsigned count) {
    /* This name is no register, so the instruction that uses it is refused. */
    if (count == 0 || index > reg.count || count > reg.count - index)
        return (wc_reg){.name = OUT_OF_RANGE_NAME};
    return make_reg(reg.file, reg.first + index, count);
}

wc_reg wc_reg_at(wc_reg reg, unsigned index) {
    return wc_reg_slice(reg, index, 1);
}

static wc_reg_file file_of(const wc_operand *operand) {
    switch (operand->kind) {
    case WC_OPERAND_SGPR: return operand->first < WC_SGPR_COUNT ? WC_REG_SGPR : WC_REG_NONE;
    case WC_OPERAND_VGPR: return WC_REG_VGPR;
    case WC_OPERAND_AGPR: return WC_REG_AGPR;
    default: return WC_REG_NONE;
    }
}

void wc_check_allocated(wc_emitter *e, const wc_instruction *instruction) {
    for (unsigned i = 0; i < instruction->explicit_count; i++) {
        const wc_operand *operand = &instruction->operands[i];
        wc_reg_file file = file_of(operand);
        if (file && operand->first + operand->count > REGISTERS_PER_FILE) /* the emitter switches no banks */
            wc_emitter_fail(e, "there is no register %.*s", (int)operand->text.length, operand->text.start);
        else if (file && count_taken(&e->files[file], operand->first, operand->count) != operand->count)
            wc_emitter_fail(e, "`%s` uses %.*s, which is not allocated", instruction->text,
                            (int)operand->text.length, operand->text.start);
    }
}

unsigned wc_accum_offset(const wc_emitter *e) {
    return wc_round_up(e->kernel.vgprs, ACCUM_OFFSET_GRANULE);
}

unsigned wc_vector_register_total(const wc_emitter *e) {
    if (e->kernel.agprs && target_has(e, "HasAccumOffset"))
        return wc_accum_offset(e) + e->kernel.agprs;
    return WC_MAX(e->kernel.vgprs, e->kernel.agprs);
}

/* All of a workgroup's waves are resident at once, so they share out the register files. */
static void check_workgroup_fits(wc_emitter *e) {
    unsigned threads = workgroup_threads(e), wave_size = e->kernel.wave_size;
    unsigned lanes_per_simd = wc_round_up(threads, wave_size * SIMDS_PER_WORKGROUP) / SIMDS_PER_WORKGROUP;
    unsigned limit = (unsigned)wc_arch_value(e->kernel.arch, "VgprFileSize") / lanes_per_simd;
    if (wc_vector_register_total(e) > limit)
        wc_emitter_fail(e,
                        "%u vector registers are in use, but a workgroup of %u has only %u for each thread",
                        wc_vector_register_total(e), threads, limit);
}

void wc_count_registers(wc_emitter *e) {
    e->kernel.sgprs = e->files[WC_REG_SGPR].extent;
    e->kernel.vgprs = e->files[WC_REG_VGPR].extent;
    e->kernel.agprs = e->files[WC_REG_AGPR].extent;
    check_workgroup_fits(e);
}
