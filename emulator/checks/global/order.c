#include "checks/global/order.h"

#include <stdlib.h>
#include <string.h>

#include "checks/state.h"

enum { PRUNED_EVERY = 256, PAST_VALUES = 3 };

/* For the access or the fence that is about to run. */
static void await(const emu_wave *wave, const emu_site *site, emu_awaited_list *list) {
    WC_PUSH(list, (emu_awaited){.ticket = wave->check->scoreboard.queues[site->queue].issued,
                                .queue = site->queue,
                                .track = site->track,
                                .tick = emu_global_of(wave)->tick});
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
    emu_learn_clock(wave, acquisition->clock);
    emu_clock_drop(acquisition->clock);
}

/* A workgroup has one L2, so this is the others' write-back too. */
static void finish_write_back(emu_wave *wave, const emu_awaited *write_back) {
    emu_wave_global *own = emu_global_of(wave);
    emu_reach *near = emu_learning(own, true)->views[EMU_VIEW_KNOWN].near;
    for (unsigned i = 0; i < wave->group->wave_count; i++)
        near[i].written_back = near[i].issued;
    own->written_back = write_back->tick;
}

void emu_order_apply_waits(emu_wave *wave) {
    take_finished(wave, &emu_global_of(wave)->write_backs, finish_write_back);
    take_finished(wave, &emu_global_of(wave)->acquisitions, finish_acquisition);
}

uint32_t emu_order_tick(emu_wave *wave, const emu_site *site) {
    emu_wave_global *own = emu_global_of(wave);
    if (++own->tick % PRUNED_EVERY == 0)
        take_finished(wave, &own->unfinished, NULL);
    await(wave, site, &own->unfinished);
    return own->tick;
}

void emu_order_reach(emu_wave *wave, emu_reach *reach) {
    emu_wave_global *own = emu_global_of(wave);
    reach->issued = own->tick;
    reach->written_back = own->written_back;
    for (unsigned track = 0; track < EMU_TRACKS; track++)
        reach->done[track] = own->tick;
    if (own->unfinished.count)
        take_finished(wave, &own->unfinished, NULL);
    for (size_t i = own->unfinished.count; i-- > 0;)
        reach->done[own->unfinished.items[i].track] = own->unfinished.items[i].tick - 1;
}

void emu_order_offer(emu_wave *wave, emu_reach *reach) {
    emu_global_of(wave)->offered_tick = emu_global_of(wave)->tick;
    emu_order_reach(wave, reach);
}

void emu_order_add_known(const emu_wave *wave, emu_vector_clock **clock) {
    const emu_awaited_list *acquisitions = &emu_global_of(wave)->acquisitions;
    emu_clock_join(clock, emu_tell(wave));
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
                           .knew = emu_snapshot_of(wave)};
    emu_order_offer(wave, &signal->own);
    const emu_group_global *group = wave->group->global_check;
    if (own->write_backs.count)
        group->launch->unawaited_write_backs |= group->stored_at;
    return signal;
}

void emu_signal_drop(emu_signal *signal) {
    while (signal && atomic_fetch_sub_explicit(&signal->references, 1, memory_order_acq_rel) == 1) {
        emu_signal *before = signal->before;
        emu_snapshot_drop(signal->knew);
        emu_clock_drop(signal->inherited);
        free(signal);
        signal = before;
    }
}

void emu_forget_signals(emu_launch_global *launch) {
    if (launch->may_synchronise)
        emu_shadow_drop_signals(launch->shadow, emu_signal_drop);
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

/* What a signal says of some of the waves of its own workgroup, but for what it has inherited. */
typedef struct report {
    unsigned first, count;
    emu_reach reaches[EMU_MAX_WAVES];
} report;

static void take_report(const emu_launch_global *launch, const emu_signal *signal, report *it) {
    const unsigned giver = signal->wave % EMU_MAX_WAVES;
    it->first = signal->knew ? 0 : giver;
    it->count = signal->knew ? signal->knew->waves : 1;
    memcpy(it->reaches, signal->knew ? signal->knew->near : &signal->own, it->count * sizeof *it->reaches);
    emu_vouch_for(&launch->model, it->reaches, it->count, giver - it->first);
    emu_reach_raise(&it->reaches[giver - it->first], &signal->own);
}

static void join_from_afar(emu_vector_clock **clock, const emu_signal *signal) {
    emu_clock_join(clock, signal->inherited);
    emu_clock_join(clock, signal->knew ? signal->knew->far : NULL);
}

static void join(const emu_launch_global *launch, emu_vector_clock **clock, const emu_signal *signal) {
    report near;
    take_report(launch, signal, &near);
    join_from_afar(clock, signal);
    emu_clock_raise(clock, launch->shape, emu_group_of_wave(signal->wave), near.first, near.reaches,
                    near.count);
}

void emu_signal_add_to(const emu_wave *wave, emu_vector_clock **clock, const emu_signal *signal) {
    emu_launch_global *launch = wave->group->global_check->launch;
    if (signal && signal->wave == emu_global_of(wave)->id) {
        join_from_afar(clock, signal);
    } else if (signal) {
        join(launch, clock, signal);
    } else {
        pthread_mutex_lock(&launch->lock);
        emu_clock_join(clock, launch->pool);
        pthread_mutex_unlock(&launch->lock);
    }
}

void emu_signal_inherit(emu_wave *wave, emu_signal *signal, const emu_signal *old) {
    emu_signal_add_to(wave, &signal->inherited, old);
    signal->passes_on_others = true;
}

void emu_signal_pool(emu_wave *wave, const emu_signal *signal) {
    emu_launch_global *launch = wave->group->global_check->launch;
    pthread_mutex_lock(&launch->lock);
    join(launch, &launch->pool, signal);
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
    const bool is_near = signal && emu_group_of_wave(signal->wave) == group->number;
    if (is_near && signal->wave != own->id && signal->knew)
        emu_invalidations_share(emu_learning(own, true), signal->knew->invalidations);
    if (is_near && emu_track_is_in_order(&group->launch->model, site->track)) {
        emu_view *known = &emu_learning(own, true)->views[EMU_VIEW_KNOWN];
        const emu_reach *inherited = emu_clock_at(signal->inherited, group->number);
        if (inherited)
            emu_reaches_raise(known->near, inherited, wave->group->wave_count);
        report near;
        take_report(group->launch, signal, &near);
        emu_reaches_raise(known->near + near.first, near.reaches, near.count);
    }
    if (!own->acquisitions.count || own->acquisitions.items[own->acquisitions.count - 1].tick != own->tick)
        await(wave, site, &own->acquisitions);
    emu_signal_add_to(wave, &own->acquisitions.items[own->acquisitions.count - 1].clock, signal);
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
        await(wave, site, &own->write_backs);
    emu_invalidate(wave, site->coherence.invalidates);
    if (wave->group->launch->cooperative)
        own->emptied_caches |= site->coherence.invalidates;
}
