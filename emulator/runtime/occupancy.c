/* clr, hip_platform.cpp, ihipOccupancyMaxActiveBlocksPerMultiprocessor. */
#include "emulator/occupancy.h"

#include "emulator/dispatch.h"

enum {
    /* Before gfx10 the waves of a SIMD share its SGPRs, and the launcher stops at 8 of them. */
    SHARED_SGPRS = 800,
    SGPR_GRANULE = 16,
    WAVES_PER_SIMD_BEFORE_GFX10 = 8,
    WAVES_PER_SIMD = 16,
    VGPR_BLOCKS_PER_SIMD = 64,
};

/* A user's row may be older than these values. */
static unsigned value_or(const wc_arch *arch, const char *capability, unsigned fallback) {
    const unsigned value = (unsigned)wc_arch_value(arch, capability);
    return value ? value : fallback;
}

emu_capacity emu_capacity_of(const wc_arch *arch) {
    return (emu_capacity){
        .multiprocessors = value_or(arch, "Multiprocessors", 64),
        .work_items = value_or(arch, "MaxThreadsPerMultiprocessor", 2048),
        .registers = EMU_SIMDS_PER_MULTIPROCESSOR * value_or(arch, "VgprFileSize", 32768),
    };
}

static unsigned divide_up(unsigned amount, unsigned unit) {
    return amount / unit + (amount % unit != 0);
}

unsigned emu_resident_work_items(const emu_kernel *kernel) {
    const wc_arch *arch = kernel->module->arch;
    const unsigned vgprs = emu_capacity_of(arch).registers / EMU_SIMDS_PER_MULTIPROCESSOR / kernel->wave_size;
    const unsigned vgpr_block = WC_MAX(vgprs / VGPR_BLOCKS_PER_SIMD, 1U);
    unsigned waves = VGPR_BLOCKS_PER_SIMD / divide_up(WC_MAX(kernel->usage.vgprs, 1U), vgpr_block);
    if (wc_arch_value(arch, "IsaMajor") < 10) {
        const unsigned sgpr_blocks = divide_up(WC_MAX(kernel->usage.sgprs, 1U), SGPR_GRANULE);
        waves = WC_MIN(WC_MIN(waves, SHARED_SGPRS / SGPR_GRANULE / sgpr_blocks), WAVES_PER_SIMD_BEFORE_GFX10);
    }
    return EMU_SIMDS_PER_MULTIPROCESSOR * WC_MAX(WC_MIN(waves, WAVES_PER_SIMD), 1U) * kernel->wave_size;
}

unsigned emu_resident_workgroups(const emu_kernel *kernel, unsigned work_items, size_t dynamic_lds_bytes) {
    const uint64_t lds_limit = (uint64_t)wc_arch_value(kernel->module->arch, "MaxLdsSize");
    if (work_items == 0 || work_items > EMU_WORK_ITEMS_PER_WORKGROUP || dynamic_lds_bytes > lds_limit)
        return 0;
    const unsigned by_registers =
        emu_resident_work_items(kernel) / (divide_up(work_items, kernel->wave_size) * kernel->wave_size);
    const uint64_t lds = kernel->descriptor.group_segment_fixed_size + dynamic_lds_bytes;
    return lds ? (unsigned)WC_MIN(by_registers, lds_limit / lds) : by_registers;
}
