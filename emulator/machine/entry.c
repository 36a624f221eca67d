#include "machine/entry.h"

#include <stdlib.h>
#include <string.h>

#include "machine/vgpr.h"
#include "support/random.h"

enum {
    MAX_WORK_ITEMS = 1024,
    /* A kernel that asks for preloaded arguments opens with code that loads them, for firmware that cannot.
     */
    PRELOAD_PROLOGUE = 256,
    /* Deeper stack keeps what an earlier workgroup left there. */
    SCRATCH_GARBAGE_BYTES = 1024,
};

struct emu_entry {
    uint32_t user_sgprs[EMU_MAX_USER_SGPRS];
    unsigned user_sgprs_set;
    emu_mode mode;
    bool packed_ids, ids_in_ttmp, scratch_is_architected;
    uint32_t ids[MAX_WORK_ITEMS]; /* x, y and z in ten bits each, for a whole workgroup */
    void (*garbage)(uint32_t *words, size_t count, uint64_t key);
};

static const unsigned user_sgpr_sizes[EMU_USER_SGPRS] = {
    [EMU_SGPR_SCRATCH_DESCRIPTOR] = 4, [EMU_SGPR_DISPATCH_POINTER] = 2, [EMU_SGPR_QUEUE_POINTER] = 2,
    [EMU_SGPR_KERNARG_POINTER] = 2,    [EMU_SGPR_DISPATCH_ID] = 2,      [EMU_SGPR_FLAT_SCRATCH_INIT] = 2,
    [EMU_SGPR_SCRATCH_SIZE] = 1,
};

static uint32_t initial_mode(const emu_descriptor *descriptor) {
    return descriptor->rounding | descriptor->denormals * EMU_MODE_KEEP_F32_INPUTS |
           descriptor->dx10_clamp * EMU_MODE_DX10_CLAMP | descriptor->ieee_mode * EMU_MODE_IEEE |
           descriptor->fp16_overflow * EMU_MODE_FP16_OVFL;
}

bool emu_entry_is_modelled(const emu_kernel *kernel, wc_error *error) {
    const emu_descriptor *descriptor = &kernel->descriptor;
    if (descriptor->refusal[0])
        return wc_error_set(error, "%s", descriptor->refusal);
    const char *mode = emu_mode_refusal(kernel->module->arch, initial_mode(descriptor));
    if (mode)
        return wc_error_set(error, "%s is not modelled", mode);
    unsigned wanted = descriptor->preload_length;
    for (unsigned i = 0; i < EMU_USER_SGPRS; i++)
        wanted += (descriptor->user_sgprs >> i & 1) * user_sgpr_sizes[i];
    return wanted <= descriptor->user_sgpr_count ||
           wc_error_set(error, "the kernel descriptor asks for %u user SGPRs and makes room for %u", wanted,
                        descriptor->user_sgpr_count);
}

uint64_t emu_entry_address(const emu_kernel *kernel) {
    const bool has_prologue =
        kernel->descriptor.preload_length && !wc_arch_has(kernel->module->arch, "WorkgroupIdxViaTTMP");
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
    const uint64_t values[EMU_USER_SGPRS][2] = {
        [EMU_SGPR_SCRATCH_DESCRIPTOR] = {EMU_SCRATCH_DESCRIPTOR_LOW, EMU_SCRATCH_DESCRIPTOR_HIGH},
        [EMU_SGPR_DISPATCH_POINTER] = {launch->dispatch_packet},
        [EMU_SGPR_QUEUE_POINTER] = {launch->queue},
        [EMU_SGPR_KERNARG_POINTER] = {launch->kernarg},
        [EMU_SGPR_SCRATCH_SIZE] = {launch->scratch_bytes},
    };
    uint32_t *next = entry->user_sgprs;
    for (unsigned i = 0; i < EMU_USER_SGPRS; i++)
        if (descriptor->user_sgprs >> i & 1)
            next = mempcpy(next, values[i], user_sgpr_sizes[i] * sizeof *next);

    const unsigned preloaded = descriptor->preload_length;
    const uint64_t source = launch->kernarg + sizeof *next * descriptor->preload_offset;
    entry->user_sgprs_set = (unsigned)(next - entry->user_sgprs) + preloaded;
    emu_region region;
    if (preloaded && (!emu_memory_find(launch->accessor, source, &region) ||
                      source + preloaded * sizeof *next > region.start + region.size))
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
    if (!emu_entry_is_modelled(launch->kernel, error))
        return NULL;
    if (launch->kernel->descriptor.splits_workgroups && launch->lds_bytes) {
        wc_error_set(error, "the kernel descriptor has TG_SPLIT, with which a workgroup can have no LDS");
        return NULL;
    }
    struct emu_entry *entry = wc_calloc(1, sizeof *entry);
    entry->mode = emu_mode_of(arch);
    entry->mode.bits = initial_mode(&launch->kernel->descriptor);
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

static void set_system_sgprs(emu_wave *wave, const struct emu_entry *entry,
                             const emu_descriptor *descriptor) {
    const emu_group *group = wave->group;
    uint32_t *next = &wave->s[descriptor->user_sgpr_count], *ttmp = &wave->s[WC_SGPR_TTMP];
    if (entry->ids_in_ttmp) {
        ttmp[6] = 0; /* no cluster */
        ttmp[7] = group->id[1] | group->id[2] << 16;
        ttmp[8] = wave->index << 25;
        ttmp[9] = group->id[0];
    }
    for (unsigned axis = 0; axis < 3 && !entry->ids_in_ttmp; axis++)
        if (descriptor->workgroup_ids >> axis & 1)
            *next++ = group->id[axis];
    if (descriptor->wants_workgroup_info)
        *next++ = (uint32_t)(wave->index == 0) << 31 | wave->index << 6 | group->wave_count;
    if (descriptor->has_private_segment && !entry->scratch_is_architected)
        *next = 0; /* this wave's offset into scratch */
}

bool emu_entry_sets_sgpr(const emu_grid *grid, unsigned sgpr) {
    const emu_descriptor *descriptor = &grid->launch->kernel->descriptor;
    const struct emu_entry *entry = grid->entry;
    const unsigned system =
        (entry->ids_in_ttmp ? 0U : (unsigned)__builtin_popcount(descriptor->workgroup_ids)) +
        descriptor->wants_workgroup_info +
        (descriptor->has_private_segment && !entry->scratch_is_architected);
    return sgpr < entry->user_sgprs_set || sgpr - descriptor->user_sgpr_count < system ||
           (entry->ids_in_ttmp && sgpr >= WC_SGPR_TTMP + 6 && sgpr <= WC_SGPR_TTMP + 9) ||
           (sgpr >= WC_SGPR_EXEC && sgpr < WC_SGPR_SCC);
}

unsigned emu_entry_id_vgprs(const emu_grid *grid) {
    return grid->entry->packed_ids ? 1 : grid->launch->kernel->descriptor.last_work_item_axis + 1U;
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
    set_system_sgprs(wave, entry, descriptor);
    set_work_item_ids(wave, entry, ids, count, descriptor->last_work_item_axis + 1);
    emu_set_scalar_pair(wave, WC_SGPR_EXEC, UINT64_MAX >> (64 - count));
    wave->state = EMU_WAVE_READY;
    wave->next = grid->first_op;
    wave->call = NULL;
    wave->unnoted_calls = 0;
    wave->barriers_signalled = wave->barriers_passed = wave->awaited_grid_barrier = 0;
    wave->last_synchronised_at = 0;
    wave->looks = (emu_looks){0};
    wave->mode = entry->mode;
    wave->scheduling_mode = 0;
    wave->joined = (emu_membership){0};
}

void emu_group_enter(emu_group *group, uint64_t index) {
    const emu_grid *grid = group->worker->grid;
    const emu_launch *launch = group->launch;
    uint64_t random = wc_mix64(launch->settings.seed) + wc_mix64(index);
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
    memset(group->named_barriers, 0, sizeof group->named_barriers);
    grid->entry->garbage((uint32_t *)group->lds, (group->lds_bytes + 3) / 4, wc_next_random(&random));
    for (unsigned first = 0; first < items; first += lanes)
        enter_wave(group->waves[first / lanes], ids + first, WC_MIN(lanes, items - first), &random);
}
