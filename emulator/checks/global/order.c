#include "checks/global/order.h"

#include <stdlib.h>
#include <string.h>

#include "checks/global/routes.h"
#include "checks/state.h"

enum { PRUNED_EVERY = 256, PAST_VALUES = 3 };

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

/* An invalidation by one wave serves the others only if they share that cache. */
static void share_invalidations(const emu_group *group, emu_knowledge *to, const emu_knowledge *from) {
    const unsigned own_caches = group->global_check->launch->model.stale[WC_MEMORY_WORKGROUP];
    for (unsigned cache = 0; cache < EMU_VIEW_KNOWN; cache++)
        if (from->views[cache].far && !(own_caches & WC_CACHE_BIT(cache)))
            emu_clock_join(&to->views[cache].far, from->views[cache].far);
}

static void merge_view(const emu_group *group, emu_view *to, const emu_view *from) {
    emu_reaches_raise(to->near, from->near, group->wave_count);
    if (from->far)
        emu_clock_join(&to->far, from->far);
}

static void merge(const emu_group *group, emu_knowledge *to, const emu_knowledge *from) {
    merge_view(group, &to->views[EMU_VIEW_KNOWN], &from->views[EMU_VIEW_KNOWN]);
    share_invalidations(group, to, from);
}

/* For a wave whose knowledge is about to grow. */
static emu_knowledge *learning(emu_wave_global *own, bool is_own_news) {
    own->has_learnt = true;
    own->has_own_news |= is_own_news;
    own->told_is_current = false;
    return &own->knowledge;
}

static void learn_clock(emu_wave *wave, emu_vector_clock *clock) {
    emu_view *known = &learning(emu_global_of(wave), true)->views[EMU_VIEW_KNOWN];
    const emu_reach *near = emu_clock_at(clock, wave->group->global_check->number);
    if (near)
        emu_reaches_raise(known->near, near, wave->group->wave_count);
    emu_clock_join(&known->far, clock);
}

static emu_awaited awaiting(const emu_wave *wave, const emu_site *site) {
    return (emu_awaited){.ticket = wave->check->scoreboard.queues[site->queue].issued,
                         .queue = site->queue,
                         .track = site->track,
                         .tick = emu_global_of(wave)->tick};
}

/* Takes those that are over out of the list, and calls `apply` for each unless it is null. */
static void take_finished(emu_wave *wave, emu_awaited_list *list,
                          void (*apply)(emu_wave *wave, const emu_awaited *finished)) {
    const emu_queue *queues = wave->check->scoreboard.queues;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].ticket > queues[list->items[i].queue].done)
            list->items[kept++] = list->items[i];
        else if (apply)
            apply(wave, &list->items[i]);
    }
    list->count = kept;
}

static void finish_acquisition(emu_wave *wave, const emu_awaited *acquisition) {
    learn_clock(wave, acquisition->clock);
    emu_clock_drop(acquisition->clock);
}

/* A workgroup has one L2, so this is the others' write-back too. */
static void finish_write_back(emu_wave *wave, const emu_awaited *write_back) {
    emu_wave_global *own = emu_global_of(wave);
    emu_reach *near = learning(own, true)->views[EMU_VIEW_KNOWN].near;
    for (unsigned i = 0; i < wave->group->wave_count; i++)
        near[i].written_back = near[i].issued;
    own->written_back = write_back->tick;
}

void emu_order_settle(emu_wave *wave) {
    emu_wave_global *own = emu_global_of(wave);
    if (own->write_backs.count)
        take_finished(wave, &own->write_backs, finish_write_back);
    if (own->acquisitions.count)
        take_finished(wave, &own->acquisitions, finish_acquisition);
}

uint32_t emu_order_tick(emu_wave *wave, const emu_site *site) {
    emu_wave_global *own = emu_global_of(wave);
    if (++own->tick % PRUNED_EVERY == 0)
        take_finished(wave, &own->unfinished, NULL);
    WC_PUSH(&own->unfinished, awaiting(wave, site));
    return own->tick;
}

EMU_INLINE emu_reach reach_of(emu_wave *wave) {
    emu_wave_global *own = emu_global_of(wave);
    emu_reach reach = {.issued = own->tick, .written_back = own->written_back};
    for (unsigned track = 0; track < EMU_TRACKS; track++)
        reach.done[track] = own->tick;
    if (own->unfinished.count)
        take_finished(wave, &own->unfinished, NULL);
    /* By choices and not by an index, so that it stays in registers. */
    for (size_t i = own->unfinished.count; i-- > 0;)
#pragma GCC unroll 4
        for (emu_track track = 0; track < EMU_TRACKS; track++)
            reach.done[track] = own->unfinished.items[i].track == track ? own->unfinished.items[i].tick - 1
                                                                        : reach.done[track];
    return reach;
}

/* How far the wave has got, for another to be told. */
EMU_INLINE emu_reach offer(emu_wave *wave) {
    emu_global_of(wave)->offered_tick = emu_global_of(wave)->tick;
    return reach_of(wave);
}

void emu_order_note_store(emu_wave *wave) {
    emu_wave_global *own = emu_global_of(wave);
    own->recent_stores[own->recent_store_count++ % WC_COUNT(own->recent_stores)] = reach_of(wave);
}

/* All that the wave knows of others, for waves of other workgroups. */
static emu_vector_clock *tell(const emu_wave *wave) {
    const emu_group_global *group = wave->group->global_check;
    emu_wave_global *own = emu_global_of(wave);
    if (own->told_is_current || !own->has_learnt)
        return own->told;
    const emu_view *known = &own->knowledge.views[EMU_VIEW_KNOWN];
    const unsigned waves = wave->group->wave_count;
    emu_reach near[EMU_MAX_WAVES];
    memcpy(near, known->near, waves * sizeof *near);
    /* LLVM's release waits for the wave's own accesses alone, and counts on their queue for the others'. */
    for (unsigned i = 0; i < waves; i++)
        for (emu_track track = 0; i != wave->index && emu_track_is_in_order(&group->launch->model, track);
             track++)
            near[i].done[track] = near[i].issued;
    emu_clock_drop(own->told);
    own->told = emu_clock_keep(known->far);
    emu_clock_raise(&own->told, group->launch->shape, group->number, 0, near, waves);
    own->told_is_current = true;
    return own->told;
}

void emu_order_add_known(const emu_wave *wave, emu_vector_clock **clock) {
    const emu_awaited_list *acquisitions = &emu_global_of(wave)->acquisitions;
    emu_clock_join(clock, tell(wave));
    for (size_t i = 0; i < acquisitions->count; i++)
        emu_clock_join(clock, acquisitions->items[i].clock);
}

void emu_order_announce(const emu_wave *wave) {
    const emu_group_global *group = wave->group->global_check;
    const emu_wave_global *own = emu_global_of(wave);
    _Atomic uint32_t *announced = emu_announced_of(group->launch, group->waves[0].id);
    for (unsigned i = 0; i < wave->group->wave_count; i++) {
        const uint32_t tick =
            i == wave->index ? own->tick : own->knowledge.views[EMU_VIEW_KNOWN].near[i].issued;
        if (tick > atomic_load_explicit(&announced[i], memory_order_relaxed))
            atomic_store_explicit(&announced[i], tick, memory_order_relaxed);
    }
}

void emu_order_note_listening(const emu_wave *wave) {
    emu_group_global *group = wave->group->global_check;
    emu_launch_global *launch = group->launch;
    group->has_listened = true;
    emu_reach reaches[EMU_MAX_WAVES];
    for (unsigned i = 0; i < wave->group->wave_count; i++) {
        reaches[i] = (emu_reach){.issued = group->waves[i].tick - (i == wave->index)};
        group->waves[i].offered_tick = WC_MAX(group->waves[i].offered_tick, reaches[i].issued);
    }
    pthread_mutex_lock(&launch->lock);
    emu_clock_raise(&launch->before_listening, launch->shape, group->number, 0, reaches,
                    wave->group->wave_count);
    pthread_mutex_unlock(&launch->lock);
}

emu_signal *emu_signal_make(emu_wave *wave) {
    const emu_wave_global *own = emu_global_of(wave);
    emu_signal *signal = wc_realloc(NULL, 1, sizeof *signal);
    *signal = (emu_signal){.references = 1,
                           .wave = own->id,
                           .serial = (uint64_t)own->id << 32 | own->tick,
                           .own = offer(wave),
                           .clock = emu_clock_keep(tell(wave))};
    const emu_group_global *group = wave->group->global_check;
    if (own->write_backs.count)
        group->launch->unawaited_write_backs |= group->stored_at;
    return signal;
}

void emu_signal_drop(emu_signal *signal) {
    while (signal && atomic_fetch_sub_explicit(&signal->references, 1, memory_order_acq_rel) == 1) {
        emu_signal *before = signal->before;
        emu_clock_drop(signal->clock);
        free(signal);
        signal = before;
    }
}

void emu_forget_signals(emu_launch_global *launch) {
    if (launch->may_synchronise)
        emu_shadow_each_signal(launch->shadow, emu_signal_drop);
    emu_vector_clock **clocks[] = {&launch->pool, &launch->before_listening, &launch->grid_barriers[0],
                                   &launch->grid_barriers[1]};
    for (size_t i = 0; i < WC_COUNT(clocks); i++) {
        emu_clock_drop(*clocks[i]);
        *clocks[i] = NULL;
    }
}

void emu_signal_follow(emu_signal *signal, emu_signal *before, uint64_t value_before) {
    signal->knows_past = true;
    signal->value_before = value_before;
    signal->knows_first = !before || before->knows_first;
    signal->first_value = before ? before->first_value : value_before;
    signal->first_wave = before ? before->first_wave : signal->wave;
    signal->before = before;
    if (before)
        atomic_fetch_add_explicit(&before->references, 1, memory_order_relaxed);
    emu_signal *oldest = signal;
    for (unsigned i = 0; i < PAST_VALUES && oldest; i++)
        oldest = oldest->before;
    if (oldest && oldest->before) {
        emu_signal_drop(oldest->before);
        oldest->before = NULL;
        oldest->knows_past = false;
    }
}

static void add_signal(const emu_wave *wave, emu_vector_clock **clock, const emu_signal *signal) {
    emu_clock_join(clock, signal->clock);
    emu_clock_raise(clock, wave->group->global_check->launch->shape, emu_group_of_wave(signal->wave),
                    signal->wave % EMU_MAX_WAVES, &signal->own, 1);
}

void emu_signal_add_to(const emu_wave *wave, emu_vector_clock **clock, const emu_signal *signal) {
    emu_launch_global *launch = wave->group->global_check->launch;
    if (signal && signal->wave == emu_global_of(wave)->id) {
        emu_clock_join(clock, signal->clock);
    } else if (signal) {
        add_signal(wave, clock, signal);
    } else {
        pthread_mutex_lock(&launch->lock);
        emu_clock_join(clock, launch->pool);
        pthread_mutex_unlock(&launch->lock);
    }
}

void emu_signal_inherit(emu_wave *wave, emu_signal *signal, const emu_signal *old) {
    emu_signal_add_to(wave, &signal->clock, old);
    signal->passes_on_others = true;
}

void emu_signal_pool(emu_wave *wave, const emu_signal *signal) {
    emu_launch_global *launch = wave->group->global_check->launch;
    pthread_mutex_lock(&launch->lock);
    add_signal(wave, &launch->pool, signal);
    pthread_mutex_unlock(&launch->lock);
}

/* Whether the wave comes after the store or the atomic itself. */
static bool comes_after(const emu_wave *wave, const emu_signal *signal) {
    return signal->wave == emu_global_of(wave)->id ||
           emu_view_of(wave, EMU_VIEW_KNOWN, signal->wave).issued >= signal->own.issued;
}

static bool is_known(const emu_wave *wave, const emu_signal *signal) {
    return signal->serial == emu_global_of(wave)->last_signal ||
           (!signal->passes_on_others && comes_after(wave, signal));
}

bool emu_signal_is_news(const emu_wave *wave, const emu_signal *signal) {
    return signal->serial != emu_global_of(wave)->last_signal && !comes_after(wave, signal);
}

const emu_signal *emu_signal_settled_for(emu_wave *wave, const emu_site *site, const emu_signal *signal,
                                         uint64_t value) {
    if (!signal->knows_past || is_known(wave, signal) || wave->mode.bits & EMU_MODE_GPR_INDEXING)
        return signal;
    const uint64_t outcome = emu_poll_outcome(site->poll, wave, value);
    while (signal && signal->knows_past && !comes_after(wave, signal) &&
           emu_poll_outcome(site->poll, wave, signal->value_before) == outcome)
        signal = signal->before;
    return signal;
}

void emu_order_acquire(emu_wave *wave, const emu_site *site, const emu_signal *signal) {
    emu_group_global *group = wave->group->global_check;
    emu_wave_global *own = emu_global_of(wave);
    if (signal && is_known(wave, signal))
        return;
    own->last_signal = signal ? signal->serial : 0;
    emu_awaited acquisition = awaiting(wave, site);
    const bool is_near = signal && emu_group_of_wave(signal->wave) == group->number;
    if (is_near && signal->wave != own->id)
        share_invalidations(wave->group, learning(own, true),
                            &group->waves[signal->wave % EMU_MAX_WAVES].knowledge);
    if (is_near && emu_track_is_in_order(&group->launch->model, site->track)) {
        emu_view *known = &learning(own, true)->views[EMU_VIEW_KNOWN];
        const emu_reach *near = emu_clock_at(signal->clock, group->number);
        if (near)
            emu_reaches_raise(known->near, near, wave->group->wave_count);
        emu_reaches_raise(&known->near[signal->wave % EMU_MAX_WAVES], &signal->own, 1);
    }
    if (!own->acquisitions.count || own->acquisitions.items[own->acquisitions.count - 1].tick != own->tick)
        WC_PUSH(&own->acquisitions, acquisition);
    emu_signal_add_to(wave, &own->acquisitions.items[own->acquisitions.count - 1].clock, signal);
}

/* The giver's knowledge is as it is now, which may be more than it was. */
void emu_order_follow(emu_wave *wave, const emu_touch *store) {
    const unsigned giver = store->wave % EMU_MAX_WAVES;
    emu_reach reach = offer(wave->group->waves[giver]);
    const emu_wave_global *other = &wave->group->global_check->waves[giver];
    for (size_t i = 0; i < WC_COUNT(other->recent_stores); i++)
        if (other->recent_stores[i].issued == store->tick)
            reach = other->recent_stores[i];
    reach.issued = store->tick;
    reach.written_back = WC_MIN(reach.written_back, store->tick);
    for (unsigned track = 0; track < EMU_TRACKS; track++)
        reach.done[track] = WC_MIN(reach.done[track], store->tick);
    emu_knowledge *knowledge = learning(emu_global_of(wave), true);
    merge(wave->group, knowledge, &other->knowledge);
    emu_reaches_raise(&knowledge->views[EMU_VIEW_KNOWN].near[giver], &reach, 1);
}

/* The latest has the age 1. */
static emu_lds_offer *lds_offer_aged(const emu_wave_global *own, size_t age) {
    return &own->lds_offers.items[(own->lds_offer_count - age) % EMU_LDS_OFFERS];
}

static bool has_nothing_to_add(const emu_wave_global *own, const emu_lds_offer *last) {
    bool is_final = last->own.issued == own->tick && last->own.written_back == own->written_back;
    for (unsigned track = 0; track < EMU_TRACKS; track++)
        is_final &= last->own.done[track] == own->tick;
    return is_final;
}

void emu_global_offer_through_lds(emu_wave *wave, wc_wait_class queue) {
    emu_wave_global *own = emu_global_of(wave);
    emu_order_settle(wave);
    const emu_lds_offer *last = own->lds_offer_count ? lds_offer_aged(own, 1) : NULL;
    emu_vector_clock *clock = own->has_own_news ? tell(wave) : NULL;
    if (last && last->queue == queue && last->clock == clock && has_nothing_to_add(own, last))
        return;
    if (own->lds_offer_count++ < EMU_LDS_OFFERS)
        WC_PUSH(&own->lds_offers, (emu_lds_offer){0});
    emu_lds_offer *made = lds_offer_aged(own, 1);
    emu_clock_drop(made->clock);
    *made = (emu_lds_offer){wave->check->scoreboard.queues[queue].issued, queue, offer(wave),
                            emu_clock_keep(clock)};
}

void emu_global_accept_through_lds(emu_wave *wave, unsigned giver, wc_wait_class queue, uint64_t ticket) {
    emu_wave_global *own = emu_global_of(wave);
    const emu_wave_global *other = &wave->group->global_check->waves[giver];
    const emu_lds_offer *taken = NULL;
    for (size_t age = 1;
         age <= other->lds_offers.count && !(taken && taken->queue == queue && taken->ticket <= ticket);
         age++)
        taken = lds_offer_aged(other, age);
    if (!taken)
        return;
    if (emu_reaches_raise(&own->knowledge.views[EMU_VIEW_KNOWN].near[giver], &taken->own, 1))
        learning(own, true);
    if (taken->clock)
        learn_clock(wave, taken->clock);
    if (other->has_learnt)
        share_invalidations(wave->group, learning(own, true), &other->knowledge);
}

static void invalidate(emu_wave *wave, unsigned caches) {
    emu_wave_global *own = emu_global_of(wave);
    emu_view *views = own->knowledge.views;
    for (unsigned cache = 0; cache < EMU_VIEW_KNOWN && own->has_learnt; cache++) {
        if (caches & WC_CACHE_BIT(cache)) {
            own->has_own_news |= views[cache].far != views[EMU_VIEW_KNOWN].far;
            merge_view(wave->group, &views[cache], &views[EMU_VIEW_KNOWN]);
        }
    }
}

void emu_global_fence(emu_wave *wave, const emu_op *op) {
    const emu_group_global *group = wave->group->global_check;
    emu_wave_global *own = emu_global_of(wave);
    const emu_site *site =
        emu_site_of(group->launch->sites, group->site_cache, &group->launch->model, wave, op, 0);
    if (!site)
        return;
    emu_order_settle(wave);
    if (site->coherence.writes_back & group->launch->model.dirty[WC_MEMORY_DEVICE])
        WC_PUSH(&own->write_backs, awaiting(wave, site));
    invalidate(wave, site->coherence.invalidates);
    if (wave->group->launch->cooperative)
        own->emptied_caches |= site->coherence.invalidates;
}

static emu_meeting *meeting_at(const emu_wave *wave, unsigned barrier) {
    emu_group_global *group = wave->group->global_check;
    if (!group->meetings[barrier]) {
        group->meetings[barrier] = wc_calloc(1, sizeof(emu_meeting));
        emu_knowledge_create(&group->meetings[barrier]->brought, group->wave_capacity);
        emu_knowledge_create(&group->meetings[barrier]->shared, group->wave_capacity);
    }
    return group->meetings[barrier];
}

static void bring(emu_wave *wave, emu_meeting *meeting, emu_reach reach, bool with_knowledge) {
    if (with_knowledge)
        merge(wave->group, &meeting->brought, &emu_global_of(wave)->knowledge);
    emu_reaches_raise(&meeting->brought.views[EMU_VIEW_KNOWN].near[wave->index], &reach, 1);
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
            merge(wave->group, &meeting->shared, &meeting->brought);
        group->barriers_shared = WC_MAX(group->barriers_shared, wave->barriers_passed);
        merge(wave->group, learning(own, false), &meeting->shared);
        /* AMD's grid.sync() invalidates before it waits, and not after. That is enough, as every wave of the
         * grid does so and then loads nothing: the caches are still empty. */
        invalidate(wave, own->emptied_caches);
        return;
    }
    /* Hardware waits for everything before a wave ends. */
    if (step == EMU_BARRIER_LEFT)
        own->unfinished.count = 0;
    bring(wave, meeting, offer(wave), own->has_own_news);
    own->has_own_news = false;
}

void emu_global_named_barrier(emu_wave *wave, unsigned barrier, emu_named_step step) {
    emu_meeting *meeting = meeting_at(wave, barrier);
    emu_order_settle(wave);
    switch (step) {
    case EMU_NAMED_SIGNALLED: bring(wave, meeting, offer(wave), true); break;
    case EMU_NAMED_COMPLETED: {
        const emu_knowledge completed = meeting->brought;
        meeting->brought = meeting->shared;
        meeting->shared = completed;
        emu_knowledge_clear(&meeting->brought, wave->group->global_check->wave_capacity);
        break;
    }
    case EMU_NAMED_PASSED: merge(wave->group, learning(emu_global_of(wave), true), &meeting->shared); break;
    }
}

/* A workgroup may come to the next before another has passed this one, but to no later one. */
void emu_global_grid_barrier(emu_wave *wave, emu_barrier_step step) {
    emu_launch_global *launch = wave->group->global_check->launch;
    emu_vector_clock **clock = &launch->grid_barriers[wave->awaited_grid_barrier % 2];
    wave->group->global_check->has_met_others = true;
    emu_order_settle(wave);
    pthread_mutex_lock(&launch->lock);
    if (step == EMU_BARRIER_SIGNALLED)
        add_signal(wave, clock,
                   &(emu_signal){.wave = emu_global_of(wave)->id, .own = offer(wave), .clock = tell(wave)});
    else
        learn_clock(wave, *clock);
    pthread_mutex_unlock(&launch->lock);
}
