#include "checks/global/knowledge.h"

#include <stdlib.h>
#include <string.h>

#include "checks/state.h"

void emu_knowledge_create(emu_knowledge *knowledge, unsigned waves) {
    emu_reach *reaches = wc_calloc((size_t)EMU_VIEWS * waves, sizeof *reaches);
    for (size_t i = 0; i < EMU_VIEWS; i++)
        knowledge->views[i] = (emu_view){.near = reaches + i * waves};
}

void emu_knowledge_clear(emu_knowledge *knowledge, unsigned waves) {
    for (emu_view *view = knowledge->views; view < knowledge->views + EMU_VIEWS; view++) {
        emu_clock_drop(view->far);
        view->far = NULL;
    }
    memset(knowledge->views->near, 0, (size_t)EMU_VIEWS * waves * sizeof(emu_reach));
}

void emu_knowledge_free(emu_knowledge *knowledge) {
    emu_knowledge_clear(knowledge, 0);
    free(knowledge->views->near);
}

emu_invalidations emu_invalidations_keep(emu_invalidations kept) {
    for (unsigned cache = 0; cache < EMU_VIEW_KNOWN; cache++)
        if (kept.far[cache])
            emu_clock_keep(kept.far[cache]);
    return kept;
}

void emu_invalidations_drop(emu_invalidations dropped) {
    for (unsigned cache = 0; cache < EMU_VIEW_KNOWN; cache++)
        if (dropped.far[cache])
            emu_clock_drop(dropped.far[cache]);
}

bool emu_invalidations_share(emu_knowledge *to, emu_invalidations from) {
    bool are_any = false;
    for (unsigned cache = 0; cache < EMU_VIEW_KNOWN; cache++) {
        if (from.far[cache]) {
            emu_clock_join(&to->views[cache].far, from.far[cache]);
            are_any = true;
        }
    }
    return are_any;
}

void emu_knowledge_merge(const emu_group *group, emu_knowledge *to, const emu_knowledge *from) {
    emu_view *known = &to->views[EMU_VIEW_KNOWN];
    emu_reaches_raise(known->near, from->views[EMU_VIEW_KNOWN].near, group->wave_count);
    if (from->views[EMU_VIEW_KNOWN].far)
        emu_clock_join(&known->far, from->views[EMU_VIEW_KNOWN].far);
    emu_invalidations_share(to, emu_invalidations_of(group, from));
}

emu_knowledge *emu_learning(emu_wave_global *own, bool is_own_news) {
    own->has_learnt = true;
    own->has_own_news |= is_own_news;
    own->told_is_current = false;
    return &own->knowledge;
}

void emu_learn_clock(emu_wave *wave, emu_vector_clock *clock) {
    emu_view *known = &emu_learning(emu_global_of(wave), true)->views[EMU_VIEW_KNOWN];
    const emu_reach *near = emu_clock_at(clock, wave->group->global_check->number);
    if (near)
        emu_reaches_raise(known->near, near, wave->group->wave_count);
    emu_clock_join(&known->far, clock);
}

/* LLVM's release waits for the wave's own accesses alone, and counts on their queue for the others'. */
void emu_vouch_for(const wc_memory_model *model, emu_reach *near, unsigned waves, unsigned teller) {
    for (unsigned i = 0; i < waves; i++)
        for (emu_track track = 0; i != teller && emu_track_is_in_order(model, track); track++)
            near[i].done[track] = near[i].issued;
}

emu_vector_clock *emu_tell(const emu_wave *wave) {
    const emu_group_global *group = wave->group->global_check;
    emu_wave_global *own = emu_global_of(wave);
    if (own->told_is_current || !own->has_learnt)
        return own->told;
    const emu_view *known = &own->knowledge.views[EMU_VIEW_KNOWN];
    const unsigned waves = wave->group->wave_count;
    emu_reach near[EMU_MAX_WAVES];
    memcpy(near, known->near, waves * sizeof *near);
    emu_vouch_for(&group->launch->model, near, waves, wave->index);
    emu_clock_drop(own->told);
    own->told = emu_clock_keep(known->far);
    emu_clock_raise(&own->told, group->launch->shape, group->number, 0, near, waves);
    own->told_is_current = true;
    return own->told;
}

void emu_invalidate(emu_wave *wave, unsigned caches) {
    emu_wave_global *own = emu_global_of(wave);
    emu_view *views = own->knowledge.views;
    for (unsigned cache = 0; cache < EMU_VIEW_KNOWN && own->has_learnt; cache++) {
        if (caches & WC_CACHE_BIT(cache)) {
            own->has_own_news |= views[cache].far != views[EMU_VIEW_KNOWN].far;
            memcpy(views[cache].near, views[EMU_VIEW_KNOWN].near,
                   wave->group->wave_count * sizeof(emu_reach));
            if (views[EMU_VIEW_KNOWN].far)
                emu_clock_join(&views[cache].far, views[EMU_VIEW_KNOWN].far);
        }
    }
}
