#include "checks/global/routes.h"

/* Among a site's sequels. The other bits are for sites, by number, round and round. */
enum { IS_USED, WAVE_ENDS, FIRST_SITE, SITE_BITS = 64 - FIRST_SITE };
enum { FEW_USERS = 16 };

static void add_sequel(emu_launch_global *launch, emu_site *site, unsigned bit) {
    _Atomic uint64_t *sequels = &site->sequels[launch->overlay ? EMU_RUN_THIS_ORDER : EMU_RUN_LAUNCH];
    if (atomic_load_explicit(sequels, memory_order_relaxed) >> bit & 1)
        return;
    *sequels |= UINT64_C(1) << bit;
    launch->variety_of_routes++;
}

/* Those at the ends of the grid often have a part of their own, which the first orders have too. */
static void count_user(const emu_launch_global *launch, emu_site *site, uint32_t group) {
    if (group && group + 1 < launch->grid->group_count &&
        atomic_load_explicit(&site->users, memory_order_relaxed) <= FEW_USERS &&
        atomic_exchange(&site->last_user, group) != group)
        site->users++;
}

void emu_follow_route(emu_launch_global *launch, emu_wave_global *wave, emu_site *site) {
    if (site == wave->last_site)
        return;
    if (wave->last_site)
        add_sequel(launch, wave->last_site, site ? FIRST_SITE + site->number % SITE_BITS : WAVE_ENDS);
    wave->last_site = site;
    if (site)
        add_sequel(launch, site, IS_USED);
    if (site && !launch->overlay)
        count_user(launch, site, emu_group_of_wave(wave->id));
}

void emu_routes_add(const emu_sites *sites, emu_run_kind to, emu_run_kind from) {
    for (unsigned i = 0; i < sites->count; i++)
        emu_site_numbered(sites, i)->sequels[to] |= emu_site_numbered(sites, i)->sequels[from];
}

void emu_routes_forget(const emu_sites *sites, emu_run_kind kind) {
    for (unsigned i = 0; i < sites->count; i++)
        emu_site_numbered(sites, i)->sequels[kind] = 0;
}

unsigned emu_global_variety_of_routes(const emu_stage *stage) {
    return stage->grid.global_check->variety_of_routes;
}

const emu_site *emu_global_unrehearsed_access(const emu_grid *grid) {
    const emu_sites *sites = grid->global_check->sites;
    for (unsigned i = 0; i < sites->count; i++) {
        const emu_site *site = emu_site_numbered(sites, i);
        if (site->sequels[EMU_RUN_LAUNCH] && !site->sequels[EMU_RUN_FROM_LAUNCH] &&
            !site->sequels[EMU_RUN_FROM_NOW])
            return site;
    }
    return NULL;
}

const emu_site *emu_global_rare_route(const emu_grid *grid) {
    const emu_launch_global *launch = grid->global_check;
    const emu_run_kind real = launch->has_rehearsed_last_groups ? EMU_RUN_BEFORE_LAST_GROUPS : EMU_RUN_LAUNCH;
    for (unsigned i = 0; i < launch->sites->count; i++) {
        const emu_site *site = emu_site_numbered(launch->sites, i);
        const bool has_few_users =
            site->users && site->users <= FEW_USERS && grid->group_count > EMU_MOST_IN_PARTY;
        if (site->sequels[real] & ~site->sequels[EMU_RUN_FROM_LAUNCH] ||
            (site->sequels[real] && has_few_users && !site->coherence.atomic_scopes))
            return site;
    }
    return NULL;
}
