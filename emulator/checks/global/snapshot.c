#include "checks/global/snapshot.h"

#include <stdlib.h>
#include <string.h>

static emu_snapshot *keep(emu_snapshot *snapshot) {
    atomic_fetch_add_explicit(&snapshot->references, 1, memory_order_relaxed);
    return snapshot;
}

void emu_snapshot_drop(emu_snapshot *snapshot) {
    if (!snapshot || atomic_fetch_sub_explicit(&snapshot->references, 1, memory_order_acq_rel) > 1)
        return;
    emu_clock_drop(snapshot->far);
    emu_invalidations_drop(snapshot->invalidations);
    free(snapshot);
}

static bool shows(const emu_snapshot *snapshot, const emu_view *known,
                  const emu_invalidations *invalidations) {
    return snapshot && snapshot->far == known->far &&
           !memcmp((const void *)snapshot->invalidations.far, (const void *)invalidations->far,
                   sizeof invalidations->far) &&
           !memcmp(snapshot->near, known->near, snapshot->waves * sizeof *known->near);
}

static emu_snapshot *make(unsigned waves, const emu_view *known, emu_invalidations invalidations) {
    const size_t bytes = waves * sizeof *known->near;
    emu_snapshot *made = wc_realloc(NULL, 1, sizeof *made + bytes);
    *made = (emu_snapshot){1, waves, emu_clock_keep(known->far), emu_invalidations_keep(invalidations)};
    memcpy(made->near, known->near, bytes);
    return made;
}

emu_snapshot *emu_snapshot_of(const emu_wave *wave) {
    emu_group_global *group = wave->group->global_check;
    emu_wave_global *own = emu_global_of(wave);
    if (!own->has_learnt)
        return NULL;
    const emu_view *known = &own->knowledge.views[EMU_VIEW_KNOWN];
    const emu_invalidations invalidations = emu_invalidations_of(wave->group, &own->knowledge);
    if (!shows(own->snapshot, known, &invalidations)) {
        emu_snapshot *latest = group->waves[group->last_to_take_snapshot].snapshot, *old = own->snapshot;
        own->snapshot = shows(latest, known, &invalidations)
                            ? keep(latest)
                            : make(wave->group->wave_count, known, invalidations);
        emu_snapshot_drop(old);
        group->last_to_take_snapshot = wave->index;
    }
    return keep(own->snapshot);
}
