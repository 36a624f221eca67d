/* The checks' part in a launch's rehearsals. Each has a shadow and clocks of its own, so it sees no access
 * from before it. What it shows of the sites is true of the launch too, and what it suspects is judged at the
 * end. */
#include <stdlib.h>
#include <string.h>

#include "checks/global/order.h"
#include "checks/global/verdict.h"

bool emu_global_may_depend_on_order(const emu_grid *grid) {
    const emu_launch_global *launch = grid->global_check;
    return launch && grid->launch->settings.checks & (WC_CHECK_GLOBAL_RACE | WC_CHECK_MISSING_FENCE) &&
           launch->may_synchronise && !launch->has_stopped && grid->group_count * grid->waves_per_group > 1;
}

void emu_global_begin_rehearsals(const emu_grid *grid, emu_stage *stage) {
    const emu_launch_global *real = grid->global_check;
    emu_launch_global *launch = stage->grid.global_check = wc_calloc(1, sizeof *launch);
    *launch = (emu_launch_global){.grid = &stage->grid,
                                  .model = real->model,
                                  .shape = real->shape,
                                  .may_synchronise = true,
                                  .memory_limit = real->memory_limit,
                                  .finished = real->finished,
                                  .site_caches = (emu_site_cache **)wc_calloc(1, sizeof(emu_site_cache *)),
                                  .shadow = emu_shadow_create(),
                                  .sites = real->sites,
                                  .overlay = &stage->overlay,
                                  .lock = PTHREAD_MUTEX_INITIALIZER};
    launch->site_caches[0] = wc_calloc(1, sizeof(emu_site_cache));
}

bool emu_global_is_atomic(const emu_wave *wave, const emu_op *op, const emu_memory_event *event) {
    const emu_group_global *group = wave->group->global_check;
    const emu_launch_global *launch = group->launch;
    const emu_site *site =
        emu_site_of(launch->sites, group->site_cache, &launch->model, wave, op, event->bytes);
    return site && (site->coherence.atomic_scopes || site->watches || site->was_watched);
}

bool emu_global_waves_have_met(const emu_grid *grid) {
    const emu_launch_global *launch = grid->global_check;
    return launch->steer_each_other || (launch->meet_at_atomics && launch->share_plainly);
}

void emu_global_end_rehearsal(const emu_stage *stage) {
    emu_launch_global *launch = stage->grid.global_check;
    emu_forget_signals(launch);
    emu_shadow_free(launch->shadow);
    launch->shadow = emu_shadow_create();
    memset(&launch->site_caches[0]->pages, 0, sizeof(emu_page_cache));
    for (unsigned i = 0; i < launch->sites->count; i++) {
        emu_site *site = emu_site_numbered(launch->sites, i);
        site->fresh_words = site->separate_flags = site->last_suspicion = 0;
    }
}

void emu_global_end_rehearsals(const emu_grid *grid, const emu_stage *stage) {
    emu_launch_global *launch = stage->grid.global_check;
    emu_pass_on_suspicions(launch, grid->global_check);
    emu_shadow_free(launch->shadow);
    free(launch->site_caches[0]);
    free((void *)launch->site_caches);
    free(launch);
}
