/* Judges an access beside one earlier access to the same bytes. */
#include "checks/global/access.h"
#include "checks/global/early_read.h"
#include "checks/global/offers.h"
#include "checks/global/parties.h"
#include "checks/global/retention.h"
#include "checks/global/values.h"
#include "checks/global/verdict.h"
#include "checks/purpose.h"
#include "checks/state.h"
#include "machine/vgpr.h"
#include "support/random.h"

emu_suspicion emu_suspicion_of(const emu_global_access *a, const emu_touch *earlier) {
    const bool is_near = emu_group_of_wave(earlier->wave) == a->group->number;
    return (emu_suspicion){.earlier = emu_site_numbered(a->launch->sites, earlier->site),
                           .later = a->site,
                           .earlier_wave = earlier->wave,
                           .later_wave = a->own->id,
                           .scope = is_near ? WC_MEMORY_WORKGROUP : WC_MEMORY_DEVICE};
}

void emu_suspect_bytes(const emu_global_access *a, const emu_piece *p, emu_suspicion *suspicion,
                       uint32_t bytes) {
    suspicion->address = p->line_address + emu_first_byte(bytes);
    suspicion->later_lane = a->event->is_scalar ? EMU_NO_LANE : (int)emu_lane_at(a, p, suspicion->address);
    emu_suspect(a->launch, suspicion);
}

/* Marks those of the wave's last few loads that came near `address`. */
static void mark_recent_loads(const emu_global_access *a, uint64_t address, bool as_polls) {
    for (unsigned i = 0; i < WC_MIN(a->own->recent_load_count, WC_COUNT(a->own->recent_loads)); i++) {
        const emu_recent_load *load = &a->own->recent_loads[i];
        if (load->start <= address && address < load->end)
            emu_site_mark(as_polls ? &load->site->watches : &load->site->feeds_atomic);
    }
}

unsigned emu_purposes_of_load(const emu_global_access *a) {
    const emu_op *op = a->site->op;
    const emu_memory_event *event = a->event;
    if (event->is_scalar || op->instruction->access != WC_ACCESS_LOAD)
        return 0;
    return emu_purposes_of(a->wave, op, emu_host_pointer(event->base), event->offsets, event->lanes).set;
}

void emu_look_for_plain_poll(const emu_global_access *a) {
    if (a->site->may_poll_plainly && !a->site->polls_plainly && emu_purposes_of_load(a) & EMU_WAITS_IDLY)
        emu_site_mark(&a->site->polls_plainly);
}

/* A load with no modifier has met a store. If the wave waits for that, it comes after it. The compiler may
 * have peeled the first such load off the loop. */
static void notice_poll(emu_global_access *a, const emu_piece *p, const emu_touch *store) {
    if (!a->site->polls_plainly && !(emu_purposes_of_load(a) & EMU_WAITS_IDLY))
        return;
    emu_site_mark(&a->site->watches);
    mark_recent_loads(a, p->line_address + emu_first_byte(store->bytes & p->bytes), true);
    a->acquires = true;
    if (!a->launch->may_synchronise && emu_group_of_wave(store->wave) == a->group->number)
        emu_accept_through_store(a->wave, store);
}

static bool has_finished(const emu_global_access *a, const emu_touch *earlier, const emu_site *site,
                         emu_reach reach) {
    const bool is_in_order = emu_group_of_wave(earlier->wave) == a->group->number &&
                             emu_track_is_in_order(&a->launch->model, site->track);
    return earlier->tick <= (is_in_order || earlier->was_seen ? reach.issued : reach.done[site->track]);
}

/* The caches that may still keep a change from the other wave, going by `reach`. */
static unsigned caches_holding(const emu_global_access *a, const emu_touch *earlier, const emu_site *site,
                               wc_memory_scope scope, emu_reach reach) {
    if (!earlier->changes || earlier->tick <= reach.written_back)
        return 0;
    return a->launch->model.dirty[scope] & ~site->coherence.passes;
}

/* The two are in order. What stands between them? */
static void find_obstacles(const emu_global_access *a, const emu_touch *earlier, emu_reach known,
                           emu_suspicion *found) {
    const emu_site *site = found->earlier;
    found->was_unfinished = !has_finished(a, earlier, site, known);
    found->held_in = caches_holding(a, earlier, site, found->scope, known);
    if (!earlier->changes || a->site->use == EMU_SITE_STORES)
        return;
    const bool was_released = !found->was_unfinished && !found->held_in;
    const unsigned caches =
        (a->launch->model.stale[found->scope] | WC_CACHE_BIT(WC_CACHE_SCALAR)) & ~a->site->coherence.passes;
    for (unsigned cache = 0; cache < EMU_VIEW_KNOWN; cache++) {
        if (!(caches & WC_CACHE_BIT(cache)))
            continue;
        /* An invalidation is of no use before the value has arrived; but then the release is the fault. */
        const emu_reach then = emu_view_of(a->wave, cache, earlier->wave);
        const bool had_arrived =
            has_finished(a, earlier, site, then) && !caches_holding(a, earlier, site, found->scope, then);
        if (was_released ? !had_arrived : earlier->tick > then.issued)
            found->stale_in |= WC_CACHE_BIT(cache);
    }
}

bool emu_is_sure_to_be_over(const emu_global_access *a, const emu_touch *earlier) {
    const emu_reach known = emu_view_of(a->wave, EMU_VIEW_KNOWN, earlier->wave);
    return earlier->tick <= known.issued &&
           has_finished(a, earlier, emu_site_numbered(a->launch->sites, earlier->site), known);
}

bool emu_is_sure_to_see(const emu_global_access *a, const emu_touch *change) {
    if (change->wave == a->own->id)
        return true;
    const emu_reach known = emu_view_of(a->wave, EMU_VIEW_KNOWN, change->wave);
    if (change->tick > known.issued)
        return false;
    emu_suspicion suspicion = emu_suspicion_of(a, change);
    find_obstacles(a, change, known, &suspicion);
    return !emu_lacks_fence(&suspicion);
}

/* Waves may all store one value, and read it back. Returns the bytes on which that does not excuse the two.
 */
static uint32_t bytes_in_dispute(emu_global_access *a, emu_piece *p, emu_touch *earlier,
                                 emu_suspicion *suspicion) {
    const emu_site_use use = suspicion->earlier->use;
    const uint32_t bytes = earlier->bytes & p->bytes;
    if (a->site->use == EMU_SITE_LOADS && use == EMU_SITE_STORES && earlier->is_of_common_value)
        return bytes & ~emu_bytes_read_back(a, p);
    if (a->site->use != EMU_SITE_STORES || use == EMU_SITE_UPDATES || p->meets_overwritten ||
        (!earlier->changes && !earlier->is_of_common_value))
        return bytes;
    const uint32_t repeated = bytes & ~emu_bytes_changed(a, p);
    if (earlier->hides_access) {
        suspicion->is_with_hidden_access = repeated == bytes && !earlier->is_atomic;
        return bytes;
    }
    p->excused |= repeated;
    if (repeated && earlier->changes) {
        earlier->is_of_common_value = true;
        p->common = p->bytes;
    }
    return bytes & ~repeated;
}

static void note_reader(emu_launch_global *launch, emu_site *site) {
    emu_site_mark(site->is_only_data ? &launch->meet_at_atomics : &launch->steer_each_other);
    emu_site_mark(launch->overlay ? &site->met_in_rehearsal : &site->met_in_launch);
}

/* Two updates that read nothing are noted too, since a third workgroup may wait for both. */
static void note_meeting(const emu_global_access *a, const emu_piece *p, const emu_touch *earlier,
                         emu_site *other) {
    if (a->acquires)
        note_reader(a->launch, a->site);
    if (a->own->has_heard_through_lds && !emu_barrier_orders(a->wave, earlier)) {
        note_reader(a->launch, a->site);
        if (a->own->has_heard_too_much)
            a->launch->unfinished_search = a->site;
    }
    if (other->acquires)
        note_reader(a->launch, other);
    if (a->site->use == EMU_SITE_UPDATES && other->use == EMU_SITE_UPDATES && other != a->site &&
        a->acquires != other->acquires)
        emu_site_mark(&a->launch->has_protocol);
    const uint32_t other_group = emu_group_of_wave(earlier->wave);
    const bool is_atomic = a->acquires || other->acquires || (a->touch.is_atomic && earlier->is_atomic);
    if (!is_atomic || other_group == a->group->number ||
        !atomic_load_explicit(&a->launch->keeps_originals, memory_order_relaxed))
        return;
    const uint64_t word = p->line_address + (emu_first_byte(earlier->bytes & p->bytes) & ~3U);
    emu_note_encounter(a->launch, other->acquires && !a->acquires ? other : a->site,
                       (emu_encounter){word,
                                       (uint32_t)wc_mix64(~(word - a->region->start)),
                                       {other_group, a->group->number}});
}

static void note_unordered(const emu_site *site) {
    if (site->is_only_data)
        emu_site_mark(&site->op->check->reads_at_any_time);
}

bool emu_judge(emu_global_access *a, emu_piece *p, emu_touch *earlier) {
    const emu_reach known = emu_view_of(a->wave, EMU_VIEW_KNOWN, earlier->wave);
    const bool is_ordered = earlier->tick <= known.issued;
    emu_suspicion suspicion = emu_suspicion_of(a, earlier);
    a->group->has_met_others |= suspicion.scope == WC_MEMORY_DEVICE;
    if (!is_ordered && !a->touch.changes && !a->site->acquires)
        notice_poll(a, p, earlier);
    if (!is_ordered && suspicion.earlier->polls_plainly)
        emu_site_mark(&suspicion.earlier->watches);
    note_meeting(a, p, earlier, suspicion.earlier);
    if (!is_ordered) {
        note_unordered(a->site);
        note_unordered(suspicion.earlier);
    }
    if (emu_sites_are_atomic(suspicion.earlier, a->site, suspicion.scope)) {
        suspicion.was_unfinished = is_ordered && emu_site_collects_total(a->site, suspicion.earlier) &&
                                   !has_finished(a, earlier, suspicion.earlier, known);
        if (suspicion.was_unfinished)
            emu_suspect_bytes(a, p, &suspicion, earlier->bytes & p->bytes);
        if (earlier->is_atomic && suspicion.earlier->use == EMU_SITE_STORES && a->touch.changes)
            earlier->hides_access |=
                a->site->use == EMU_SITE_UPDATES || emu_bytes_changed(a, p) & earlier->bytes;
        return is_ordered;
    }
    if (!a->site->feeds_atomic && !suspicion.earlier->feeds_atomic)
        emu_site_mark(&a->launch->share_plainly);
    if (is_ordered) {
        if (suspicion.scope == WC_MEMORY_DEVICE)
            emu_note_reliance(a);
        find_obstacles(a, earlier, known, &suspicion);
        if (!emu_lacks_fence(&suspicion))
            return true;
    }
    const uint32_t disputed = bytes_in_dispute(a, p, earlier, &suspicion);
    if (disputed)
        emu_suspect_bytes(a, p, &suspicion, disputed);
    return is_ordered;
}

/* The read before a compare-and-swap, or before `if (v > *p) atomicMax(p, v)`, races with no atomic. */
void emu_follow_idioms(const emu_global_access *a, uint64_t start, uint64_t end) {
    emu_wave_global *own = a->own;
    const wc_atomic_operation operation = a->site->op->instruction->opcode->atomic.operation;
    const unsigned lane = emu_first_lane(a->event->lanes);
    if (a->site->use == EMU_SITE_STORES) {
        a->group->stored_at |= emu_site_bit(a->site);
    } else if (a->site->use == EMU_SITE_LOADS) {
        if (own->recent_loads[(own->recent_load_count - 1) % WC_COUNT(own->recent_loads)].site != a->site ||
            !own->recent_load_count)
            own->recent_load_count++;
        own->recent_loads[(own->recent_load_count - 1) % WC_COUNT(own->recent_loads)] =
            (emu_recent_load){a->site, start, end, a->wave->barriers_passed};
    } else if (operation == WC_ATOMIC_COMPARE_SWAP || operation == WC_ATOMIC_MIN ||
               operation == WC_ATOMIC_MAX || operation == WC_ATOMIC_OR) {
        mark_recent_loads(a, a->event->base + a->event->offsets[lane], false);
    } else if (operation == WC_ATOMIC_ADD && a->site->acquires && !a->event->data[0][lane]) {
        emu_site_mark(&a->site->watches); /* a common way to spell an atomic load */
    }
}
