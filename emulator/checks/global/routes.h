/* A wave's route is the sites that it uses, in their order. In a large grid most waves take the same few, and
 * a race that needs one value of a counter, or rare data, lies where one takes another. So each site notes
 * what has come after it, in each kind of run. */
#ifndef EMULATOR_CHECKS_GLOBAL_ROUTES_H
#define EMULATOR_CHECKS_GLOBAL_ROUTES_H

#include "checks/global/state.h"

/* The wave uses a site; or it ends, for null. */
void emu_follow_route(emu_launch_global *launch, emu_wave_global *wave, emu_site *site);

void emu_routes_add(const emu_sites *sites, emu_run_kind to, emu_run_kind from);
void emu_routes_forget(const emu_sites *sites, emu_run_kind kind);

#endif
