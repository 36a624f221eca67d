#include "checks/global/rehearsals.h"

#include <stdlib.h>
#include <string.h>

#include "checks/global/order.h"
#include "checks/global/routes.h"
#include "checks/global/verdict.h"

static bool gives_verdicts(const emu_grid *grid) {
    return grid->global_check &&
           grid->launch->settings.checks & (WC_CHECK_GLOBAL_RACE | WC_CHECK_MISSING_FENCE) &&
           !grid->global_check->has_stopped;
}

bool emu_global_may_depend_on_order(const emu_grid *grid) {
    return gives_verdicts(grid) && grid->global_check->may_depend_on_order &&
           grid->group_count * grid->waves_per_group > 1;
}

bool emu_global_waves_have_met(const emu_grid *grid) {
    const emu_launch_global *launch = grid->global_check;
    return launch->steer_each_other || (launch->meet_at_atomics && launch->share_plainly);
}

/* What is only data matters through the other accesses, so any meeting will do for that. */
const emu_site *emu_global_unrehearsed_meeting(const emu_grid *grid) {
    const emu_sites *sites = grid->global_check->sites;
    bool any_was_rehearsed = false;
    for (unsigned i = 0; i < sites->count; i++)
        any_was_rehearsed |= emu_site_numbered(sites, i)->met_in_rehearsal;
    for (unsigned i = 0; i < sites->count; i++) {
        const emu_site *site = emu_site_numbered(sites, i);
        if (site->met_in_launch && !site->met_in_rehearsal && !(site->is_only_data && any_was_rehearsed))
            return site;
    }
    return NULL;
}

const emu_site *emu_global_unfinished_trial(const emu_grid *grid) {
    return grid->global_check->unfinished_trial;
}

const emu_site *emu_global_untried_access(const emu_grid *grid) {
    const emu_sites *sites = grid->global_check->sites;
    for (unsigned i = 0; i < sites->count; i++)
        if (emu_site_numbered(sites, i)->relies_untried && !emu_site_numbered(sites, i)->relies_tried)
            return emu_site_numbered(sites, i);
    return NULL;
}

const emu_site *emu_global_meeting(const emu_grid *grid) {
    const emu_sites *sites = grid->global_check->sites;
    for (unsigned i = 0; i < sites->count; i++)
        if (emu_site_numbered(sites, i)->met_in_launch)
            return emu_site_numbered(sites, i);
    return NULL;
}

const emu_site *emu_global_unfinished_search(const emu_grid *grid) {
    return gives_verdicts(grid) ? grid->global_check->unfinished_search : NULL;
}

bool emu_global_has_protocol(const emu_grid *grid) {
    return grid->global_check->has_protocol;
}

void emu_global_prepare_to_rewind(const emu_grid *grid) {
    grid->global_check->keeps_originals = true;
}

/* Two launches that take turns may share a queue or a lock. What one of them has found in memory, a word at a
 * time, may then never have been there at once. */
void emu_global_note_turn(const emu_grid *grid) {
    static _Atomic uint64_t turns;
    emu_launch_global *launch = grid->global_check;
    if (!launch || !launch->may_synchronise)
        return;
    launch->has_taken_turns |= launch->last_turn && launch->last_turn != turns;
    launch->last_turn = ++turns;
}

bool emu_global_has_heard_from_host(const emu_grid *grid) {
    return grid->global_check->has_heard_from_host;
}

bool emu_global_has_taken_turns(const emu_grid *grid) {
    return grid->global_check->has_taken_turns;
}

bool emu_global_has_originals(const emu_grid *grid) {
    return grid->global_check->keeps_originals;
}

void emu_global_begin_rehearsals(const emu_grid *grid, emu_stage *stage, emu_starting_point start) {
    emu_launch_global *real = grid->global_check;
    emu_launch_global *launch = emu_launch_global_create(&stage->grid, real->sites);
    launch->may_depend_on_order = true;
    launch->overlay = &stage->overlay;
    if (start == EMU_FROM_LAUNCH) {
        launch->rewound = real->shadow;
        emu_forget_signals(real); /* it is over, and their memory can serve the rehearsals */
    } else {
        real->has_rehearsed_last_groups = true;
        emu_routes_add(real->sites, EMU_RUN_BEFORE_LAST_GROUPS, EMU_RUN_LAUNCH);
    }
}

static void forget_run(emu_launch_global *launch) {
    emu_forget_signals(launch);
    emu_shadow_free(launch->shadow);
    launch->streak.sites = 0;
    if (launch->site_caches[0])
        memset(&launch->site_caches[0]->pages, 0, sizeof(emu_page_cache));
    for (unsigned i = 0; i < launch->sites->count; i++) {
        emu_site *site = emu_site_numbered(launch->sites, i);
        site->fresh_words = site->separate_flags = site->last_suspicion = 0;
    }
}

void emu_global_start_rehearsal(const emu_stage *stage) {
    forget_run(stage->grid.global_check);
    stage->grid.global_check->shadow = emu_shadow_create(1);
}

void emu_global_end_rehearsal(const emu_stage *stage) {
    emu_launch_global *launch = stage->grid.global_check;
    emu_routes_add(launch->sites, launch->rewound ? EMU_RUN_FROM_LAUNCH : EMU_RUN_FROM_NOW,
                   EMU_RUN_THIS_ORDER);
    emu_routes_forget(launch->sites, EMU_RUN_THIS_ORDER);
    launch->variety_of_routes = 0;
}

void emu_global_keep_rehearsal(const emu_stage *stage) {
    emu_overlay_add(&stage->grid.global_check->past, &stage->overlay);
}

void emu_global_end_rehearsals(const emu_grid *grid, const emu_stage *stage) {
    emu_launch_global *launch = stage->grid.global_check;
    forget_run(launch);
    emu_pass_on_suspicions(launch, grid->global_check);
    emu_overlay_clear(&launch->past);
    emu_launch_global_free(launch);
}

emu_seen_access emu_global_latest_access(const emu_stage *stage) {
    return stage->grid.global_check->latest_access;
}
