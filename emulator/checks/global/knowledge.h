/* What a wave knows of the others' accesses, and what it knew when each of its caches was last invalidated.
 */
#ifndef EMULATOR_CHECKS_GLOBAL_KNOWLEDGE_H
#define EMULATOR_CHECKS_GLOBAL_KNOWLEDGE_H

#include "checks/global/state.h"

void emu_knowledge_create(emu_knowledge *knowledge, unsigned waves);
void emu_knowledge_clear(emu_knowledge *knowledge, unsigned waves);
void emu_knowledge_free(emu_knowledge *knowledge);
void emu_knowledge_merge(const emu_group *group, emu_knowledge *to, const emu_knowledge *from);

/* For a wave whose knowledge is about to grow. */
emu_knowledge *emu_learning(emu_wave_global *own, bool is_own_news);
void emu_learn_clock(emu_wave *wave, emu_vector_clock *clock);
/* Makes what a wave knows of its workgroup's waves into what it tells others of them. */
void emu_vouch_for(const wc_memory_model *model, emu_reach *near, unsigned waves, unsigned teller);
/* All that the wave knows of others, as one clock, of which it keeps the reference. */
emu_vector_clock *emu_tell(const emu_wave *wave);

void emu_invalidate(emu_wave *wave, unsigned caches);
/* An invalidation by one wave serves the others only if they share that cache. These are not yet references.
 */
static inline emu_invalidations emu_invalidations_of(const emu_group *group, const emu_knowledge *knowledge) {
    const unsigned own_caches = group->global_check->launch->model.stale[WC_MEMORY_WORKGROUP];
    emu_invalidations shared;
    for (unsigned cache = 0; cache < EMU_VIEW_KNOWN; cache++)
        shared.far[cache] = own_caches & WC_CACHE_BIT(cache) ? NULL : knowledge->views[cache].far;
    return shared;
}

emu_invalidations emu_invalidations_keep(emu_invalidations kept);
void emu_invalidations_drop(emu_invalidations dropped);
/* Returns whether there were any. */
bool emu_invalidations_share(emu_knowledge *to, emu_invalidations from);

static inline emu_reach emu_view_of(const emu_wave *wave, unsigned view, uint32_t other) {
    const emu_view *seen = &emu_global_of(wave)->knowledge.views[view];
    const uint32_t group = emu_group_of_wave(other);
    const emu_reach *reaches = group == wave->group->global_check->number ? seen->near
                               : seen->far                                ? emu_clock_at(seen->far, group)
                                                                          : NULL;
    return reaches ? reaches[other % EMU_MAX_WAVES] : (emu_reach){0};
}

/* Whether its workgroup's barrier is enough to put the wave after that access. */
static inline bool emu_barrier_orders(const emu_wave *wave, const emu_touch *earlier) {
    const emu_group_global *group = wave->group->global_check;
    return group->meetings[0] && emu_group_of_wave(earlier->wave) == group->number &&
           earlier->tick <=
               group->meetings[0]->shared.views[EMU_VIEW_KNOWN].near[earlier->wave % EMU_MAX_WAVES].issued;
}

/* Whether an access that the wave's own workgroup has issued is as good as done. */
static inline bool emu_track_is_in_order(const wc_memory_model *model, emu_track track) {
    return model->workgroup_is_in_order && track <= EMU_TRACK_STORES;
}

#endif
