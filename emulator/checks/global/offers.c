#include "checks/global/offers.h"

#include "checks/global/order.h"
#include "checks/state.h"

/* An older store hands over what the oldest of them does, which may be too much. */
enum { MOST_OFFERS = 4096 };

/* The latest has the age 1. */
static emu_offer *offer_aged(const emu_wave_global *own, size_t age) {
    return &own->offers.items[(own->offer_count - age) % MOST_OFFERS];
}

static void drop(const emu_offer *offer) {
    emu_clock_drop(offer->clock);
    emu_invalidations_drop(offer->invalidations);
}

void emu_forget_offers(emu_wave_global *wave) {
    for (size_t i = 0; i < wave->offers.count; i++)
        drop(&wave->offers.items[i]);
    wave->offers.count = wave->offer_count = 0;
}

void emu_forget_older_offers(emu_wave_global *wave) {
    if (wave->offer_count < 2)
        return;
    const emu_offer latest = *offer_aged(wave, 1);
    *offer_aged(wave, 1) = (emu_offer){0};
    emu_forget_offers(wave);
    wave->offers.items[0] = latest;
    wave->offers.count = wave->offer_count = 1;
}

/* With no references yet, and no reach. */
static emu_offer draft(const emu_wave *wave, wc_wait_class queue, uint64_t ticket) {
    const emu_wave_global *own = emu_global_of(wave);
    return (emu_offer){ticket, queue, .clock = own->has_own_news ? emu_tell(wave) : NULL,
                       .invalidations = emu_invalidations_of(wave->group, &own->knowledge)};
}

static emu_offer *add(emu_wave_global *own, emu_offer offer) {
    emu_clock_keep(offer.clock);
    emu_invalidations_keep(offer.invalidations);
    if (own->offer_count++ < MOST_OFFERS) {
        WC_PUSH(&own->offers, offer);
    } else {
        drop(offer_aged(own, 1));
        *offer_aged(own, 1) = offer;
    }
    return offer_aged(own, 1);
}

/* Null if the wave had made none by then. */
static const emu_offer *offer_at(const emu_wave_global *giver, wc_wait_class queue, uint64_t ticket) {
    for (size_t age = 1; age <= giver->offers.count; age++) {
        const emu_offer *offer = offer_aged(giver, age);
        if (age == MOST_OFFERS || (offer->queue == queue && offer->ticket <= ticket))
            return offer;
    }
    return NULL;
}

static void accept(emu_wave *wave, unsigned giver, const emu_offer *offer) {
    emu_wave_global *own = emu_global_of(wave);
    if (emu_reach_raise(&own->knowledge.views[EMU_VIEW_KNOWN].near[giver], &offer->own))
        emu_learning(own, true);
    if (offer->clock)
        emu_learn_clock(wave, offer->clock);
    if (emu_invalidations_share(&own->knowledge, offer->invalidations))
        emu_learning(own, true);
}

static bool adds_nothing(const emu_wave_global *own, const emu_offer *next) {
    const emu_offer *last = offer_aged(own, 1);
    bool is_same = last->queue == next->queue && last->clock == next->clock &&
                   last->own.issued == own->tick && last->own.written_back == own->written_back;
    for (unsigned track = 0; track < EMU_TRACKS; track++)
        is_same &= last->own.done[track] == own->tick;
    for (unsigned cache = 0; cache < EMU_VIEW_KNOWN; cache++)
        is_same &= last->invalidations.far[cache] == next->invalidations.far[cache];
    return is_same;
}

void emu_global_offer_through_lds(emu_wave *wave, wc_wait_class queue) {
    emu_wave_global *own = emu_global_of(wave);
    emu_order_settle(wave);
    const emu_offer next = draft(wave, queue, wave->check->scoreboard.queues[queue].issued);
    if (!own->offer_count || !adds_nothing(own, &next))
        emu_order_offer(wave, &add(own, next)->own);
}

void emu_global_accept_through_lds(emu_wave *wave, unsigned giver, wc_wait_class queue, uint64_t ticket) {
    const emu_offer *offer = offer_at(&wave->group->global_check->waves[giver], queue, ticket);
    emu_wave_global *own = emu_global_of(wave);
    own->has_heard_through_lds = true;
    if (!offer)
        return;
    own->has_heard_too_much |= offer->queue != queue || offer->ticket > ticket;
    accept(wave, giver, offer);
}

/* Where the workgroup's accesses are in order, the store's tick says all but what the wave has learnt. */
void emu_offer_through_store(emu_wave *wave) {
    emu_wave_global *own = emu_global_of(wave);
    if (own->has_own_news || !wave->group->global_check->launch->model.workgroup_is_in_order)
        emu_order_reach(wave, &add(own, draft(wave, WC_CLASS_STORE, own->tick))->own);
}

void emu_accept_through_store(emu_wave *wave, const emu_touch *store) {
    const unsigned giver = store->wave % EMU_MAX_WAVES;
    const emu_offer *made = offer_at(&wave->group->global_check->waves[giver], WC_CLASS_STORE, store->tick);
    emu_reach now;
    emu_order_offer(wave->group->waves[giver], &now);
    emu_offer offer = made ? *made : (emu_offer){0};
    if (offer.own.issued != store->tick)
        offer.own = now;
    offer.own.issued = store->tick;
    offer.own.written_back = WC_MIN(offer.own.written_back, store->tick);
    for (unsigned track = 0; track < EMU_TRACKS; track++)
        offer.own.done[track] = WC_MIN(offer.own.done[track], store->tick);
    accept(wave, giver, &offer);
}
