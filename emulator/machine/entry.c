#include "machine/entry.h"

#include <stdlib.h>
#include <string.h>

#include "instructions/memory/buffer.h"
#include "instructions/scalar/special_registers.h"
#include "machine/vgpr.h"
#include "support/random.h"

enum {
    MAX_WORK_ITEMS = 1024,
    MAX_USER_SGPRS = 64,
    /* A kernel that asks for preloaded arguments opens with code that loads them, for firmware that cannot.
     */
    PRELOAD_PROLOGUE = 256,
    /* Deeper stack keeps what an earlier workgroup left there. */
    SCRATCH_GARBAGE_BYTES = 1024,
};

/* Bits of kernel_code_properties, in the order of the SGPRs that they ask for. */
enum {
    SCRATCH_DESCRIPTOR,
    DISPATCH_POINTER,
    QUEUE_POINTER,
    KERNARG_POINTER,
    DISPATCH_ID,
    FLAT_SCRATCH_INIT,
    SCRATCH_SIZE,
    WAVE32 = 10,
};

struct emu_entry {
    uint32_t user_sgprs[MAX_USER_SGPRS];
    unsigned user_sgprs_set;
    bool packed_ids, ids_in_ttmp, scratch_is_architected;
    uint32_t ids[MAX_WORK_ITEMS]; /* x, y and z in ten bits each, for a whole workgroup */
    void (*garbage)(uint32_t *words, size_t count, uint64_t key);
};

static uint32_t field(uint32_t word, unsigned first, unsigned bits) {
    return word >> first & ((1U << bits) - 1);
}

emu_allocation emu_kernel_allocation(const emu_kernel *kernel) {
    const emu_descriptor *descriptor = &kernel->descriptor;
    const wc_arch *arch = kernel->module->arch;
    const bool has_wave32 = wc_arch_has(arch, "HasWave32");
    const bool is_wave32 = has_wave32 && (field(descriptor->kernel_code_properties, WAVE32, 1) ||
                                          !wc_arch_has(arch, "HasWave64"));
    const unsigned granule =
        (unsigned)wc_arch_value(arch, is_wave32 ? "VgprGranuleWave32" : "VgprGranuleWave64");
    const unsigned total = (field(descriptor->compute_pgm_rsrc1, 0, 6) + 1) * granule;

    emu_allocation allocation = {.wave_size = is_wave32 ? 32 : 64, .vgprs = total, .sgprs = WC_SGPR_COUNT};
    if (wc_arch_has(arch, "HasAccumOffset")) {
        allocation.vgprs = WC_MIN(total, (field(descriptor->compute_pgm_rsrc3, 0, 6) + 1) * 4);
        allocation.agprs = total - allocation.vgprs;
    } else if (wc_arch_has(arch, "HasAccVGPRs")) {
        allocation.agprs = total;
    }
    allocation.vgprs = WC_MIN(allocation.vgprs, (unsigned)EMU_FIRST_AGPR);
    allocation.agprs = WC_MIN(allocation.agprs, (unsigned)(EMU_VECTOR_REGISTERS - EMU_FIRST_AGPR));
    /* The chips with wave32 give every wave all the SGPRs; the others encode eights and hand out sixteens. */
    if (!has_wave32)
        allocation.sgprs =
            WC_MIN(allocation.sgprs, (field(descriptor->compute_pgm_rsrc1, 6, 4) / 2 + 1) * 16);
    return allocation;
}

uint64_t emu_entry_address(const emu_kernel *kernel) {
    const bool has_prologue = field(kernel->descriptor.kernarg_preload, 0, 7) &&
                              !wc_arch_has(kernel->module->arch, "WorkgroupIdxViaTTMP");
    return kernel->entry + (has_prologue ? PRELOAD_PROLOGUE : 0);
}

EMU_INLINE void garbage(uint32_t *words, size_t count, uint64_t key) {
    uint32_t state = (uint32_t)key;
    const uint32_t step = (uint32_t)(key >> 32) | 0x10001;
    for (size_t i = 0; i < count; i++, state += step)
        words[i] = state ^ state >> 15;
}
EMU_VARIANTS(garbage, (uint32_t *words, size_t count, uint64_t key), (words, count, key))

static bool set_user_sgprs(const emu_launch *launch, struct emu_entry *entry, wc_error *error) {
    const emu_descriptor *descriptor = &launch->kernel->descriptor;
    const struct {
        unsigned count;
        uint64_t low, high;
    } values[] = {
        [SCRATCH_DESCRIPTOR] = {4, EMU_SCRATCH_DESCRIPTOR_LOW, EMU_SCRATCH_DESCRIPTOR_HIGH},
        [DISPATCH_POINTER] = {2, launch->dispatch_packet, 0},
        [QUEUE_POINTER] = {2, launch->queue, 0},
        [KERNARG_POINTER] = {2, launch->kernarg, 0},
        [DISPATCH_ID] = {2, 0, 0},
        [FLAT_SCRATCH_INIT] = {2, 0, 0},
        [SCRATCH_SIZE] = {1, launch->scratch_bytes, 0},
    };
    uint32_t *next = entry->user_sgprs;
    for (unsigned bit = 0; bit < WC_COUNT(values); bit++)
        if (field(descriptor->kernel_code_properties, bit, 1))
            next = mempcpy(next, (uint64_t[]){values[bit].low, values[bit].high},
                           values[bit].count * sizeof *next);

    const unsigned fixed = (unsigned)(next - entry->user_sgprs),
                   preloaded = field(descriptor->kernarg_preload, 0, 7);
    const uint64_t source = launch->kernarg + sizeof *next * field(descriptor->kernarg_preload, 7, 9);
    entry->user_sgprs_set = fixed + preloaded;
    if (entry->user_sgprs_set > field(descriptor->compute_pgm_rsrc2, 1, 6))
        return wc_error_set(error, "the kernel descriptor asks for %u user SGPRs and makes room for %u",
                            entry->user_sgprs_set, field(descriptor->compute_pgm_rsrc2, 1, 6));
    emu_region region;
    if (preloaded &&
        (!emu_memory_find(source, &region) || source + preloaded * sizeof *next > region.start + region.size))
        return wc_error_set(error, "the kernel descriptor preloads more than the kernel's arguments");
    if (preloaded)
        memcpy(next, emu_host_pointer(source), preloaded * sizeof *next);
    return true;
}

static void list_ids(const uint32_t size[3], uint32_t *ids) {
    for (uint32_t z = 0; z < size[2]; z++)
        for (uint32_t y = 0; y < size[1]; y++)
            for (uint32_t x = 0; x < size[0]; x++)
                *ids++ = x | y << 10 | z << 20;
}

struct emu_entry *emu_entry_create(const emu_launch *launch, wc_error *error) {
    const wc_arch *arch = launch->kernel->module->arch;
    struct emu_entry *entry = wc_calloc(1, sizeof *entry);
    entry->packed_ids = wc_arch_has(arch, "PackedWorkitemIDs");
    entry->ids_in_ttmp = wc_arch_has(arch, "WorkgroupIdxViaTTMP");
    entry->scratch_is_architected = wc_arch_has(arch, "HasArchitectedFlatScratch");
    entry->garbage = EMU_PICK(garbage);
    list_ids(launch->block, entry->ids);
    if (set_user_sgprs(launch, entry, error))
        return entry;
    free(entry);
    return NULL;
}

static void set_system_sgprs(emu_wave *wave, const struct emu_entry *entry, uint32_t rsrc2) {
    const emu_group *group = wave->group;
    uint32_t *next = &wave->s[field(rsrc2, 1, 6)], *ttmp = &wave->s[WC_SGPR_TTMP];
    if (entry->ids_in_ttmp) {
        ttmp[6] = 0; /* no cluster */
        ttmp[7] = group->id[1] | group->id[2] << 16;
        ttmp[8] = wave->index << 25;
        ttmp[9] = group->id[0];
    }
    for (unsigned axis = 0; axis < 3 && !entry->ids_in_ttmp; axis++)
        if (field(rsrc2, 7 + axis, 1))
            *next++ = group->id[axis];
    if (field(rsrc2, 10, 1))
        *next++ = (uint32_t)(wave->index == 0) << 31 | wave->index << 6 | group->wave_count;
    if (field(rsrc2, 0, 1) && !entry->scratch_is_architected)
        *next = 0; /* this wave's offset into scratch */
}

static void set_work_item_ids(emu_wave *wave, const struct emu_entry *entry, const uint32_t *ids,
                              unsigned count, unsigned axes) {
    const uint32_t mask = entry->packed_ids ? (1U << 10 * axes) - 1 : 0x3ff;
    for (unsigned axis = 0; axis < (entry->packed_ids ? 1 : axes); axis++)
        for (unsigned lane = 0; lane < count; lane++)
            wave->v[axis][lane] = ids[lane] >> 10 * axis & mask;
}

static void enter_wave(emu_wave *wave, const uint32_t *ids, unsigned count, uint64_t *random) {
    const emu_grid *grid = wave->group->worker->grid;
    const emu_descriptor *descriptor = &grid->launch->kernel->descriptor;
    const struct emu_entry *entry = grid->entry;
    entry->garbage((uint32_t *)wave->v, (size_t)grid->allocation.vgprs * EMU_MAX_LANES,
                   wc_next_random(random));
    entry->garbage((uint32_t *)&wave->v[EMU_FIRST_AGPR], (size_t)grid->allocation.agprs * EMU_MAX_LANES,
                   wc_next_random(random));
    entry->garbage((uint32_t *)wave->scratch,
                   (size_t)WC_MIN(wave->scratch_bytes, (uint32_t)SCRATCH_GARBAGE_BYTES) / 4 * wave->lanes,
                   wc_next_random(random));
    entry->garbage(wave->s, WC_COUNT(wave->s), wc_next_random(random));
    wave->s[WC_SGPR_SCC] &= 1;

    memcpy(wave->s, entry->user_sgprs, entry->user_sgprs_set * sizeof(uint32_t));
    set_system_sgprs(wave, entry, descriptor->compute_pgm_rsrc2);
    set_work_item_ids(wave, entry, ids, count, WC_MIN(field(descriptor->compute_pgm_rsrc2, 11, 2) + 1, 3U));
    emu_set_scalar_pair(wave, WC_SGPR_EXEC, UINT64_MAX >> (64 - count));
    wave->state = EMU_WAVE_READY;
    wave->next = grid->first_op;
    wave->call = NULL;
    wave->unnoted_calls = 0;
    wave->barriers_signalled = wave->barriers_passed = wave->awaited_grid_barrier = 0;
    emu_set_mode(wave, wave->next,
                 field(descriptor->compute_pgm_rsrc1, 12, 8) |
                     (field(descriptor->compute_pgm_rsrc1, 26, 1) ? EMU_MODE_F16_SATURATES : 0));
}

void emu_group_enter(emu_group *group, uint64_t index) {
    const emu_grid *grid = group->worker->grid;
    const emu_launch *launch = group->launch;
    uint64_t random = wc_mix64(launch->seed) + wc_mix64(index);
    uint32_t size[3], partial_ids[MAX_WORK_ITEMS];
    for (unsigned axis = 0; axis < 3; axis++) {
        group->id[axis] = (uint32_t)(index % grid->groups[axis]);
        index /= grid->groups[axis];
        size[axis] = WC_MIN(launch->block[axis], launch->grid[axis] - group->id[axis] * launch->block[axis]);
    }
    const bool is_partial = memcmp(size, launch->block, sizeof size) != 0;
    if (is_partial)
        list_ids(size, partial_ids);
    const uint32_t *ids = is_partial ? partial_ids : grid->entry->ids;

    const unsigned items = size[0] * size[1] * size[2], lanes = grid->allocation.wave_size;
    group->wave_count = group->live_waves = (items + lanes - 1) / lanes;
    group->barrier_arrivals = 0;
    group->barriers_completed = 0;
    grid->entry->garbage((uint32_t *)group->lds, (group->lds_bytes + 3) / 4, wc_next_random(&random));
    for (unsigned first = 0; first < items; first += lanes)
        enter_wave(group->waves[first / lanes], ids + first, WC_MIN(lanes, items - first), &random);
}
