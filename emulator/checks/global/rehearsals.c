/* The checks' part in a launch's rehearsals. Each has a shadow of its own. What they show of the sites stays
 * true of the launch, and what they suspect is judged with the rest at its end. */
#include <string.h>

#include "checks/global/order.h"
#include "checks/global/verdict.h"

bool emu_global_may_depend_on_order(const emu_grid *grid) {
    const emu_launch_global *launch = grid->global_check;
    return launch && grid->launch->settings.checks & (WC_CHECK_GLOBAL_RACE | WC_CHECK_MISSING_FENCE) &&
           launch->may_synchronise && !launch->has_stopped && grid->group_count * grid->waves_per_group > 1;
}

void emu_global_begin_rehearsals(const emu_grid *grid, emu_stage *stage) {
    stage->grid.global_check = grid->global_check;
    grid->global_check->overlay = &stage->overlay;
}

bool emu_global_is_atomic(const emu_wave *wave, const emu_op *op, const emu_memory_event *event) {
    const emu_group_global *group = wave->group->global_check;
    emu_launch_global *launch = group->launch;
    const emu_site *site =
        emu_site_of(&launch->sites, group->site_cache, &launch->model, wave, op, event->bytes);
    return site && (site->coherence.atomic_scopes || site->watches || site->was_watched);
}

bool emu_global_waves_have_met(const emu_grid *grid) {
    return grid->global_check->waves_have_met;
}

void emu_global_end_rehearsal(const emu_stage *stage) {
    emu_launch_global *launch = stage->grid.global_check;
    emu_forget_signals(launch);
    emu_shadow_free(launch->shadow);
    launch->shadow = emu_shadow_create();
    if (launch->site_caches[0])
        memset(&launch->site_caches[0]->pages, 0, sizeof(emu_page_cache));
    for (unsigned i = 0; i < launch->sites.count; i++) {
        emu_site *site = emu_site_numbered(&launch->sites, i);
        site->fresh_words = site->last_suspicion = 0;
        site->resets_flag = false;
    }
}

void emu_global_end_rehearsals(const emu_stage *stage) {
    stage->grid.global_check->overlay = NULL;
    emu_set_suspicions_aside(stage->grid.global_check);
}
