#include "checks/stage.h"

#include "machine/vgpr.h"

static _Thread_local emu_stage *current;

void emu_stage_set(emu_stage *stage, const emu_grid *grid) {
    *stage = (emu_stage){.launch = *grid->launch,
                         .grid = {.launch = &stage->launch,
                                  .allocation = grid->allocation,
                                  .entry = grid->entry,
                                  .code = grid->code,
                                  .find_op = grid->find_op,
                                  .first_op = grid->first_op,
                                  .groups = {grid->groups[0], grid->groups[1], grid->groups[2]},
                                  .group_count = grid->group_count,
                                  .waves_per_group = grid->waves_per_group,
                                  .workers = &stage->worker,
                                  .worker_count = 1,
                                  .stopped = true,
                                  .lock = PTHREAD_MUTEX_INITIALIZER},
                         .worker = {.grid = &stage->grid}};
    stage->launch.settings.checks = 0;
    stage->launch.settings.footprint = NULL;
    stage->launch.settings.remembers_writers = false;
    stage->launch.on_host_request = NULL;
}

static void transfer_in_private(const emu_transfer *transfer, emu_transfer_vgprs vgprs, uint8_t *base,
                                const uint32_t *offsets, uint64_t active, unsigned lanes) {
    if (current->event.space == EMU_SPACE_GLOBAL)
        emu_overlay_transfer(&current->overlay, transfer, vgprs, base, offsets, active, lanes);
    else
        emu_transfer_pick()(transfer, vgprs, base, offsets, active, lanes);
}

void emu_stage_admit(emu_stage *stage, emu_wave *wave) {
    current = stage;
    wave->transfer_instead = transfer_in_private;
}

static void watch_access(void *context, emu_wave *wave, const emu_op *op, const emu_memory_event *event) {
    (void)wave, (void)op;
    emu_stage *stage = context;
    stage->event = *event;
    const uint64_t address = event->base + event->offsets[emu_first_lane(event->lanes)];
    uint64_t qword = 0;
    stage->has_replied =
        event->space == EMU_SPACE_GLOBAL && event->access == WC_ACCESS_LOAD && stage->launch.is_printf_flag &&
        emu_overlay_patch(&stage->overlay, address & -sizeof qword, sizeof qword, (uint8_t *)&qword) &&
        stage->launch.is_printf_flag(address, qword);
    if (stage->has_replied)
        emu_overlay_store(&stage->overlay, address, sizeof(uint32_t), (const uint8_t[sizeof(uint32_t)]){0});
}

/* A scalar load is no transfer, and has read the memory itself. */
static void finish_access(void *context, emu_wave *wave) {
    (void)wave;
    emu_stage *stage = context;
    if (stage->event.scalar_result)
        emu_overlay_patch(&stage->overlay, stage->event.base, stage->event.bytes,
                          (uint8_t *)stage->event.scalar_result);
}

const emu_observer emu_stage_observer = {.access = watch_access, .accessed = finish_access};
