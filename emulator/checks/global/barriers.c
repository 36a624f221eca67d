/* What waves learn at barriers. */
#include "checks/global/offers.h"
#include "checks/global/order.h"
#include "checks/global/routes.h"
#include "checks/state.h"

static emu_meeting *meeting_at(const emu_wave *wave, unsigned barrier) {
    emu_group_global *group = wave->group->global_check;
    if (!group->meetings[barrier]) {
        group->meetings[barrier] = wc_calloc(1, sizeof(emu_meeting));
        emu_knowledge_create(&group->meetings[barrier]->brought, group->wave_capacity);
        emu_knowledge_create(&group->meetings[barrier]->shared, group->wave_capacity);
    }
    return group->meetings[barrier];
}

static void bring(emu_wave *wave, emu_meeting *meeting, bool with_knowledge) {
    emu_reach reach;
    emu_order_offer(wave, &reach);
    if (with_knowledge)
        emu_knowledge_merge(wave->group, &meeting->brought, &emu_global_of(wave)->knowledge);
    emu_reach_raise(&meeting->brought.views[EMU_VIEW_KNOWN].near[wave->index], &reach);
}

/* What is brought to the workgroup's barrier stays there for the next, so a wave brings only its news. */
void emu_global_barrier(emu_wave *wave, emu_barrier_step step) {
    emu_group_global *group = wave->group->global_check;
    emu_wave_global *own = emu_global_of(wave);
    if (step == EMU_BARRIER_LEFT)
        emu_follow_route(group->launch, own, NULL);
    if (step == EMU_BARRIER_LEFT && wave->group->live_waves == 1) {
        group->launch->finished[group->number / 8] |= (uint8_t)(1U << group->number % 8);
        return;
    }
    emu_meeting *meeting = meeting_at(wave, 0);
    emu_order_settle(wave);
    if (step == EMU_BARRIER_PASSED) {
        /* No wave signals the next barrier before it has passed this one. */
        if (group->barriers_shared < wave->barriers_passed)
            emu_knowledge_merge(wave->group, &meeting->shared, &meeting->brought);
        group->barriers_shared = WC_MAX(group->barriers_shared, wave->barriers_passed);
        emu_knowledge_merge(wave->group, emu_learning(own, false), &meeting->shared);
        own->has_heard_through_lds = own->has_heard_too_much = false;
        emu_forget_older_offers(own);
        /* AMD's grid.sync() invalidates before it waits, and not after. That is enough, as every wave of the
         * grid does so and then loads nothing: the caches are still empty. */
        emu_invalidate(wave, own->emptied_caches);
        return;
    }
    /* Hardware waits for everything before a wave ends. */
    if (step == EMU_BARRIER_LEFT)
        own->unfinished.count = 0;
    bring(wave, meeting, own->has_own_news);
    own->has_own_news = false;
}

void emu_global_named_barrier(emu_wave *wave, unsigned barrier, emu_named_step step) {
    emu_meeting *meeting = meeting_at(wave, barrier);
    emu_order_settle(wave);
    switch (step) {
    case EMU_NAMED_SIGNALLED: bring(wave, meeting, true); break;
    case EMU_NAMED_COMPLETED: {
        const emu_knowledge completed = meeting->brought;
        meeting->brought = meeting->shared;
        meeting->shared = completed;
        emu_knowledge_clear(&meeting->brought, wave->group->global_check->wave_capacity);
        break;
    }
    case EMU_NAMED_PASSED:
        emu_knowledge_merge(wave->group, emu_learning(emu_global_of(wave), true), &meeting->shared);
        break;
    }
}

/* A workgroup may come to the next before another has passed this one, but to no later one. */
void emu_global_grid_barrier(emu_wave *wave, emu_barrier_step step) {
    emu_launch_global *launch = wave->group->global_check->launch;
    emu_vector_clock **clock = &launch->grid_barriers[wave->awaited_grid_barrier % 2];
    wave->group->global_check->has_met_others = true;
    emu_order_settle(wave);
    pthread_mutex_lock(&launch->lock);
    if (step == EMU_BARRIER_SIGNALLED) {
        emu_reach own;
        emu_order_offer(wave, &own);
        emu_clock_join(clock, emu_tell(wave));
        emu_clock_raise(clock, launch->shape, wave->group->global_check->number, wave->index, &own, 1);
    } else {
        emu_learn_clock(wave, *clock);
    }
    pthread_mutex_unlock(&launch->lock);
}
