#include "checks/global/streak.h"

bool emu_continues_streak(const emu_global_access *a, const emu_run *runs, unsigned count) {
    emu_streak *streak = &a->launch->streak;
    if (count != 1 || a->touch.changes || !a->acquires) {
        streak->sites = 0;
        return false;
    }
    const uint64_t start = a->event->base + runs->start, end = a->event->base + runs->end;
    /* Once another wave may have been told of the first, a later poll must leave its own tick. */
    if (!streak->sites || streak->wave != a->own->id || streak->start != start || streak->end != end ||
        streak->first_tick <= a->offered_tick)
        *streak = (emu_streak){.wave = a->own->id, .first_tick = a->touch.tick, .start = start, .end = end};
    const uint64_t site = emu_site_bit(a->site);
    const bool is_repeat = streak->sites & site;
    streak->sites |= site;
    return is_repeat;
}
