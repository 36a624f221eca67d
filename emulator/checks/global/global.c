/* The life of the state. */
#include <stdlib.h>
#include <string.h>

#include "checks/checks.h"
#include "checks/global/footprint.h"
#include "checks/global/history.h"
#include "checks/global/offers.h"
#include "checks/global/order.h"
#include "checks/global/verdict.h"
#include "checks/state.h"

/* So that a wave's number and its workgroup's fit in one word. */
enum { MOST_WORKGROUPS = UINT32_MAX / EMU_MAX_WAVES };

emu_launch_global *emu_launch_global_create(emu_grid *grid, emu_sites *sites) {
    const emu_launch *request = grid->launch;
    const emu_descriptor *descriptor = &request->kernel->descriptor;
    emu_launch_global *launch = grid->global_check = wc_calloc(1, sizeof *launch);
    launch->grid = grid;
    launch->model = wc_memory_model_of(request->kernel->module->arch,
                                       descriptor->splits_workgroups || descriptor->uses_workgroup_processor);
    launch->shape =
        emu_clock_shape_of(WC_MIN(grid->group_count, (uint64_t)MOST_WORKGROUPS), grid->waves_per_group);
    launch->may_synchronise = grid->first_op->check->routine->may_acquire;
    launch->may_depend_on_order =
        launch->may_synchronise || (request->lds_bytes && grid->waves_per_group > 1 &&
                                    emu_check_sharing(grid->first_op) != EMU_SHARES_BY_BARRIERS);
    launch->memory_limit =
        request->settings.shadow_limit ? request->settings.shadow_limit : emu_memory_capacity() / 2;
    launch->finished = wc_calloc(WC_MIN(grid->group_count, (uint64_t)MOST_WORKGROUPS) / 8 + 1, 1);
    if (launch->may_synchronise && grid->group_count <= MOST_WORKGROUPS)
        launch->announced = wc_calloc(grid->group_count * grid->waves_per_group, sizeof *launch->announced);
    launch->site_caches = (emu_site_cache **)wc_calloc(grid->worker_count, sizeof(emu_site_cache *));
    launch->shadow = emu_shadow_create(emu_rehearsal_effort(grid));
    launch->sites = sites;
    pthread_mutex_init(&launch->lock, NULL);
    return launch;
}

void emu_launch_global_free(emu_launch_global *launch) {
    for (unsigned i = 0; i < launch->grid->worker_count; i++)
        free(launch->site_caches[i]);
    free((void *)launch->site_caches);
    free((void *)launch->finished);
    free((void *)launch->announced);
    free(launch);
}

void emu_global_start_launch(emu_grid *grid) {
    const emu_launch_settings *settings = &grid->launch->settings;
    if (!(settings->checks & (WC_CHECK_GLOBAL_RACE | WC_CHECK_MISSING_FENCE)) && !settings->footprint)
        return;
    emu_launch_global *launch = emu_launch_global_create(grid, emu_sites_create());
    if (grid->group_count > MOST_WORKGROUPS)
        emu_global_stop(launch, "it has over %d workgroups", MOST_WORKGROUPS);
}

void emu_global_end_launch(emu_grid *grid) {
    emu_launch_global *launch = grid->global_check;
    emu_give_verdicts(launch);
    emu_forget_signals(launch);
    if (grid->launch->settings.footprint)
        emu_take_footprint(launch, grid->launch->settings.footprint);
    emu_history_add(launch);
    emu_sites_free(launch->sites);
    emu_launch_global_free(launch);
}

void emu_global_create_group(emu_group *group) {
    const emu_grid *grid = group->worker->grid;
    const unsigned waves = group->wave_count;
    emu_group_global *own = group->global_check = wc_calloc(1, sizeof *own + waves * sizeof *own->waves);
    emu_site_cache **cache = &grid->global_check->site_caches[group->worker - grid->workers];
    own->launch = grid->global_check;
    own->site_cache = *cache = *cache ? *cache : wc_calloc(1, sizeof **cache);
    own->wave_capacity = waves;
    for (unsigned i = 0; i < waves; i++)
        emu_knowledge_create(&own->waves[i].knowledge, waves);
}

static void clear_wave(emu_wave_global *wave, unsigned waves) {
    for (size_t i = 0; i < wave->acquisitions.count; i++)
        emu_clock_drop(wave->acquisitions.items[i].clock);
    emu_forget_offers(wave);
    emu_clock_drop(wave->told);
    emu_snapshot_drop(wave->snapshot);
    if (wave->has_learnt)
        emu_knowledge_clear(&wave->knowledge, waves);
    wave->unfinished.count = wave->acquisitions.count = wave->write_backs.count = 0;
    memset(&wave->id, 0, sizeof *wave - offsetof(emu_wave_global, id));
}

void emu_global_start_group(emu_group *group) {
    emu_group_global *own = group->global_check;
    const uint32_t *groups = own->launch->grid->groups;
    own->number =
        (group->id[0] + groups[0] * (group->id[1] + groups[1] * group->id[2])) % (MOST_WORKGROUPS + 1U);
    own->barriers_shared = own->stored_at = 0;
    if (own->launch->overlay) /* as the last order left it */
        own->launch->finished[own->number / 8] &= (uint8_t)~(1U << own->number % 8);
    own->foresight.count = own->furthest_tick = 0;
    own->untried_read = NULL;
    own->has_listened = own->has_met_others = false;
    for (size_t i = 0; i < WC_COUNT(own->meetings); i++) {
        if (own->meetings[i]) {
            emu_knowledge_clear(&own->meetings[i]->brought, own->wave_capacity);
            emu_knowledge_clear(&own->meetings[i]->shared, own->wave_capacity);
        }
    }
    for (unsigned i = 0; i < own->wave_capacity; i++) {
        clear_wave(&own->waves[i], own->wave_capacity);
        own->waves[i].id = own->number * EMU_MAX_WAVES + i;
        if (own->launch->overlay && own->launch->announced) /* as the last order left it */
            *emu_announced_of(own->launch, own->waves[i].id) = 0;
    }
}

void emu_global_free_group(emu_group *group) {
    emu_group_global *own = group->global_check;
    for (size_t i = 0; i < WC_COUNT(own->meetings); i++) {
        if (own->meetings[i]) {
            emu_knowledge_free(&own->meetings[i]->brought);
            emu_knowledge_free(&own->meetings[i]->shared);
            free(own->meetings[i]);
        }
    }
    for (emu_wave_global *wave = own->waves; wave < own->waves + own->wave_capacity; wave++) {
        clear_wave(wave, own->wave_capacity);
        emu_knowledge_free(&wave->knowledge);
        free(wave->unfinished.items);
        free(wave->acquisitions.items);
        free(wave->write_backs.items);
        free(wave->offers.items);
    }
    free(own);
}
