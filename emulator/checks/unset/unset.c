#include "checks/unset/unset.h"

#include <stdlib.h>
#include <string.h>

#include "checks/unset/state.h"
#include "machine/entry.h"

static emu_spare_storage spare;

static void prepare(void *context, emu_routine *routine) {
    (void)context;
    emu_unset_prepare(routine);
}

/* Adds a part to the group's storage, if there is any yet, and to its size. */
static void *carve(emu_group_unset *unset, size_t count, size_t size) {
    const size_t start = unset->storage_bytes;
    unset->storage_bytes += wc_round_up(count * size, 64);
    return unset->storage.start ? (uint8_t *)unset->storage.start + start : NULL;
}

static void lay_out(const emu_group *group, emu_group_unset *unset) {
    const size_t rows = EMU_ROW_SCRATCH + (size_t)group->waves[0]->scratch_bytes / 4;
    unset->storage_bytes = 0;
    unset->lds.set = carve(unset, group->lds_bytes, 1);
    unset->lds.computed = carve(unset, group->lds_bytes, 1);
    unset->lds.origins = carve(unset, (group->lds_bytes + 3) / 4, sizeof *unset->lds.origins);
    for (unsigned i = 0; i < group->wave_count; i++) {
        unset->waves[i].rows = carve(unset, rows, sizeof(emu_row));
        unset->waves[i].bits = carve(unset, rows, sizeof(emu_row_bits));
    }
    unset->trial = carve(unset, 1, emu_trial_room_size());
}

/* The rest is written before it is read, as it is from one workgroup to the next. */
static void freshen(const emu_group *group, emu_group_unset *unset) {
    unset->lds.has_copies = true;
    for (unsigned i = 0; i < group->wave_count; i++)
        memset(unset->waves[i].rows, 0, EMU_ROW_SCRATCH * sizeof(emu_row));
}

static void create_group(void *context, emu_group *group) {
    (void)context;
    emu_group_unset *unset = group->unset =
        wc_calloc(1, sizeof *unset + group->wave_count * sizeof *unset->waves);
    lay_out(group, unset);
    unset->storage = emu_storage_take(&spare, unset->storage_bytes);
    if (!unset->storage.start)
        wc_panic("the host refused to map %zu bytes for the check unset-value", unset->storage_bytes);
    lay_out(group, unset);
    if (unset->storage.is_stale)
        freshen(group, unset);
    const emu_grid *grid = group->worker->grid;
    for (unsigned sgpr = 0; sgpr <= WC_SGPR_SCC; sgpr++)
        if (!emu_entry_sets_sgpr(grid, sgpr) && (sgpr < grid->allocation.sgprs || sgpr >= WC_SGPR_COUNT))
            unset->entry_sgprs[sgpr / 64] |= UINT64_C(1) << sgpr % 64;
    for (unsigned sgpr = 0; sgpr < WC_SGPR_SCC; sgpr++)
        unset->entry_rows[sgpr].lanes = unset->entry_sgprs[sgpr / 64] >> sgpr % 64 & 1;
}

/* Registers beyond the descriptor are another check's business, and count as set. */
static void start_wave(emu_wave *wave, emu_wave_unset *state) {
    const emu_grid *grid = wave->group->worker->grid;
    const uint64_t *sgprs = wave->group->unset->entry_sgprs;
    wave->unset = state;
    state->row_count = EMU_ROW_SCRATCH;
    memcpy(state->dirty, sgprs, sizeof wave->group->unset->entry_sgprs);
    memcpy(state->rows, wave->group->unset->entry_rows, sizeof wave->group->unset->entry_rows);
    emu_row_poke(state, WC_SGPR_SCC, 0, UINT32_MAX, (emu_unset_word){.unset = 1}, EMU_ORIGIN_HERE);
    const unsigned ids = emu_entry_id_vgprs(grid);
    for (unsigned vgpr = 0; vgpr < grid->allocation.vgprs; vgpr++)
        emu_row_reset(state, EMU_ROW_VGPR + vgpr, wave->all_lanes & ~(vgpr < ids ? emu_exec(wave) : 0));
    for (unsigned agpr = 0; agpr < grid->allocation.agprs; agpr++)
        emu_row_reset(state, EMU_ROW_VGPR + EMU_FIRST_AGPR + agpr, wave->all_lanes);
}

static void start_group(void *context, emu_group *group) {
    (void)context;
    emu_lds_unset *lds = &group->unset->lds;
    memset(lds->set, 0, group->lds_bytes);
    if (lds->has_copies) {
        memset(lds->computed, 0, group->lds_bytes);
        memset(lds->origins, 0, (group->lds_bytes + 3) / 4 * sizeof *lds->origins);
    }
    lds->block_shift = emu_lds_block_shift(group->lds_bytes);
    lds->set_blocks = 0;
    if (group->lds_bytes)
        memset(lds->set_lengths, 0, sizeof lds->set_lengths);
    lds->has_copies = false;
    for (unsigned i = 0; i < group->wave_count; i++)
        start_wave(group->waves[i], &group->unset->waves[i]);
}

static void free_group(void *context, emu_group *group) {
    (void)context;
    emu_storage_give_back(&spare, group->unset->storage);
    free(group->unset->origins.loads.items);
    free(group->unset);
}

static bool block_is_clean(const emu_wave *wave, const emu_basic_block *block) {
    const emu_op_unset *plan = block->first->unset;
    return plan->named_in_block.probes && !emu_is_indexed(wave, block->first) &&
           emu_rows_are_clean(wave->unset, plan->named_in_block);
}

void emu_unset_enter(emu_wave *wave, const emu_basic_block *block) {
    if (block != wave->unset->clean_block)
        wave->unset->clean_block = block_is_clean(wave, block) ? block : NULL;
}

__attribute__((noinline)) static void issue_in_full(emu_wave *wave, const emu_op *op) {
    const emu_op_unset *plan = op->unset;
    if (op == op->block->first && block_is_clean(wave, op->block))
        wave->unset->clean_block = op->block;
    else if (emu_is_indexed(wave, op) || !emu_rows_are_clean(wave->unset, plan->named))
        plan->rule(wave, op);
    if (op->block != wave->unset->clean_block)
        wave->unset->clean_block = NULL;
}

static void issue(void *context, emu_wave *wave, const emu_op *op) {
    (void)context;
    if (op->block != wave->unset->clean_block)
        issue_in_full(wave, op);
}

static void watch_access(void *context, emu_wave *wave, const emu_op *op, const emu_memory_event *event) {
    (void)context;
    emu_unset_follow_access(wave, op, event);
}

const emu_observer emu_unset_observer = {
    .allows_translation = true,
    .prepare = prepare,
    .group_created = create_group,
    .group_started = start_group,
    .group_freed = free_group,
    .issue = issue,
    .access = watch_access,
};

bool emu_unset_can_ignore(const emu_wave *wave, const emu_op *op, uint32_t low, uint32_t high) {
    const emu_lds_unset *lds = &wave->group->unset->lds;
    const uint64_t doubtful = emu_lds_blocks(lds->block_shift, low, high) & ~lds->set_blocks;
    return (!doubtful || emu_unset_blocks_are_set(wave->group, doubtful)) &&
           (op->instruction->access == WC_ACCESS_LOAD || op->block == wave->unset->clean_block ||
            emu_rows_are_clean(wave->unset, op->unset->named));
}

uint64_t emu_unset_lanes(const emu_wave *wave, unsigned vgpr) {
    return wave->unset ? wave->unset->rows[EMU_ROW_VGPR + vgpr].lanes : 0;
}
