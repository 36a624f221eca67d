/* Judges an access beside one earlier access to the same bytes. */
#include "checks/global/access.h"
#include "checks/global/parties.h"
#include "checks/global/verdict.h"
#include "checks/purpose.h"
#include "checks/state.h"
#include "machine/vgpr.h"
#include "support/random.h"

static uint8_t byte_stored(const emu_global_access *a, size_t lane, uint64_t address) {
    const uint64_t byte = address - a->event->base - a->event->offsets[lane];
    const unsigned shift = 8 * (byte % 4) + (a->site->op->instruction->opcode->half == WC_HALF_HIGH ? 16 : 0);
    return (uint8_t)(a->event->data[byte / 4][lane] >> shift);
}

static bool lane_covers(const emu_global_access *a, unsigned lane, uint64_t address) {
    return address - a->event->base - a->event->offsets[lane] < a->event->bytes;
}

/* The first of `lanes` that touches the byte, or the last of them. */
static unsigned lane_among(const emu_global_access *a, uint64_t lanes, uint64_t address) {
    while (lanes & (lanes - 1) && !lane_covers(a, emu_first_lane(lanes), address))
        lanes &= lanes - 1;
    return emu_first_lane(lanes);
}

static unsigned lane_at(const emu_global_access *a, const emu_piece *p, uint64_t address) {
    return lane_among(a, p->run->lanes, address);
}

uint32_t emu_bytes_changed(const emu_global_access *a, const emu_piece *p, uint32_t bytes) {
    uint32_t changed = 0;
    for (; bytes; bytes &= bytes - 1) {
        const uint64_t address = p->line_address + emu_first_byte(bytes);
        if (byte_stored(a, lane_at(a, p, address), address) != emu_value_before(a, address, 1))
            changed |= 1U << emu_first_byte(bytes);
    }
    return changed;
}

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
    suspicion->later_lane = a->event->is_scalar ? EMU_NO_LANE : (int)lane_at(a, p, suspicion->address);
    emu_suspect(a->launch, suspicion);
}

static void compare_lanes(const emu_global_access *a, const emu_piece *p, const emu_touch *earlier) {
    for (uint32_t bytes = earlier->bytes & p->bytes; bytes; bytes &= bytes - 1) {
        const uint64_t address = p->line_address + emu_first_byte(bytes);
        const unsigned other = lane_among(a, a->event->lanes, address);
        if (byte_stored(a, other, address) != byte_stored(a, lane_at(a, p, address), address)) {
            emu_suspicion suspicion = emu_suspicion_of(a, earlier);
            suspicion.earlier_lane = (int)other;
            emu_suspect_bytes(a, p, &suspicion, bytes);
            return;
        }
    }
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

/* A load with no modifier has met a store. If the wave waits for that, it comes after it. The compiler may
 * have peeled the first such load off the loop. */
static void notice_poll(emu_global_access *a, const emu_piece *p, const emu_touch *store) {
    if (!(emu_purposes_of_load(a) & EMU_POLLS))
        return;
    emu_site_mark(&a->site->watches);
    mark_recent_loads(a, p->line_address + emu_first_byte(store->bytes & p->bytes), true);
    a->acquires = true;
    if (!a->launch->may_synchronise && emu_group_of_wave(store->wave) == a->group->number)
        emu_order_follow(a->wave, store);
}

static bool knows_of_store_at(const emu_group_global *group, unsigned site) {
    return (group->stored_at[site / 64 % WC_COUNT(group->stored_at)] | group->told_of_stores_at) >>
               site % 64 &
           1;
}

/* Waves may all store one value, and read it back. Returns the bytes on which that does not excuse the two.
 */
static uint32_t bytes_in_dispute(emu_global_access *a, emu_piece *p, emu_touch *earlier,
                                 emu_suspicion *suspicion) {
    const emu_site *site = suspicion->earlier;
    const uint32_t bytes = earlier->bytes & p->bytes;
    if (a->site->use == EMU_SITE_LOADS && site->use == EMU_SITE_STORES && earlier->is_of_common_value &&
        knows_of_store_at(a->group, earlier->site)) {
        p->after_store |= bytes;
        return 0;
    }
    if (a->site->use != EMU_SITE_STORES || site->use == EMU_SITE_UPDATES ||
        (site->use == EMU_SITE_LOADS && !earlier->is_of_common_value))
        return bytes;
    const uint32_t changed = emu_bytes_changed(a, p, bytes);
    suspicion->is_with_hidden_access = !changed && earlier->hides_access;
    if (suspicion->is_with_hidden_access)
        return bytes;
    if (!changed && earlier->changes)
        earlier->is_of_common_value = p->is_of_common_value = true;
    return changed;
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

static void note_reader(emu_launch_global *launch, emu_site *site) {
    emu_site_mark(site->is_only_data ? &launch->meet_at_atomics : &launch->steer_each_other);
    emu_site_mark(launch->overlay ? &site->met_in_rehearsal : &site->met_in_launch);
}

/* Two updates that read nothing are noted too, since a third workgroup may wait for both. */
static void note_meeting(const emu_global_access *a, const emu_piece *p, const emu_touch *earlier,
                         emu_site *other) {
    if (a->acquires)
        note_reader(a->launch, a->site);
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

/* Of two accesses by different waves, at least one a change. Returns whether they are in order. */
static bool judge(emu_global_access *a, emu_piece *p, emu_touch *earlier) {
    const emu_reach known = emu_view_of(a->wave, EMU_VIEW_KNOWN, earlier->wave);
    const bool is_ordered = earlier->tick <= known.issued;
    emu_suspicion suspicion = emu_suspicion_of(a, earlier);
    a->group->has_met_others |= suspicion.scope == WC_MEMORY_DEVICE;
    if (!is_ordered && !a->touch.changes && !a->site->acquires)
        notice_poll(a, p, earlier);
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
        return is_ordered;
    }
    if (!a->site->feeds_atomic && !suspicion.earlier->feeds_atomic)
        emu_site_mark(&a->launch->share_plainly);
    if (is_ordered) {
        find_obstacles(a, earlier, known, &suspicion);
        if (!suspicion.was_unfinished && !suspicion.held_in && !suspicion.stale_in)
            return true;
    }
    const uint32_t disputed = bytes_in_dispute(a, p, earlier, &suspicion);
    if (disputed)
        emu_suspect_bytes(a, p, &suspicion, disputed);
    return is_ordered;
}

/* A plain store takes the place of an earlier access. Another's store of the same value would race with that
 * one, if nothing can come after it and not after this. */
static bool hides(const emu_global_access *a, const emu_piece *p, const emu_touch *earlier) {
    if (earlier->wave != a->own->id || earlier->tick <= a->offered_tick || earlier->is_atomic)
        return false;
    if (earlier->hides_access || !earlier->changes)
        return earlier->hides_access || !earlier->is_of_common_value;
    for (uint32_t bytes = earlier->bytes & p->bytes; bytes && earlier->tick != a->touch.tick;
         bytes &= bytes - 1)
        if (emu_bytes_changed(a, p, bytes & -bytes))
            return true;
    return false;
}

/* A load that no signal has yet followed races with any later change from afar, so a few more of those are
 * kept. */
static bool is_unannounced(const emu_global_access *a, emu_piece *p, const emu_touch *load) {
    enum { MOST = 3 };
    const emu_launch_global *launch = a->launch;
    if (!launch->announced || p->unannounced == MOST)
        return false;
    const bool is_so =
        load->tick > atomic_load_explicit(emu_announced_of(launch, load->wave), memory_order_relaxed);
    p->unannounced += is_so;
    return is_so;
}

uint32_t emu_meet(emu_global_access *a, emu_piece *p, emu_touch *earlier) {
    const uint32_t shared = earlier->bytes & p->bytes, group = emu_group_of_wave(earlier->wave);
    const bool is_alike =
        earlier->changes == a->touch.changes && earlier->is_atomic == a->touch.is_atomic &&
        !(earlier->is_atomic && emu_site_fills(emu_site_numbered(a->launch->sites, earlier->site), a->site));
    bool is_ordered = earlier->wave == a->own->id;
    if (is_ordered) {
        const bool is_other_lane = earlier->tick == a->touch.tick && a->site->use == EMU_SITE_STORES;
        if (is_other_lane)
            compare_lanes(a, p, earlier);
        a->has_lanes_that_meet |= is_other_lane;
        a->overwrites_own_read |= a->site->use == EMU_SITE_STORES && !a->touch.is_atomic && !earlier->changes;
    } else if (earlier->changes || a->touch.changes) {
        is_ordered = judge(a, p, earlier);
    } else if (is_alike && emu_stands_for_all_loads(a->launch, earlier)) {
        p->needless |= shared;
        return 0;
    } else if (is_alike) {
        const emu_reach known = emu_view_of(a->wave, EMU_VIEW_KNOWN, earlier->wave);
        is_ordered = earlier->tick <= known.issued &&
                     has_finished(a, earlier, emu_site_numbered(a->launch->sites, earlier->site), known);
    }
    if (earlier->changes && a->acquires && earlier->wave != a->own->id)
        earlier->was_seen = true;
    if (is_ordered) {
        p->after_store |= earlier->changes && !earlier->is_atomic ? shared : 0;
        /* A plain store conflicts with all that the earlier access would. */
        const bool stores_plainly = a->touch.changes && !a->touch.is_atomic;
        if (stores_plainly && a->launch->may_synchronise && !a->launch->overlay &&
            (earlier->is_atomic || emu_site_numbered(a->launch->sites, earlier->site)->resets_flag))
            emu_site_mark(&a->site->resets_flag);
        p->hidden |= stores_plainly && hides(a, p, earlier) ? shared : 0;
        return is_alike || stores_plainly ? shared : 0;
    }
    const bool is_near = group == a->group->number;
    uint32_t *kept = &p->kept[is_near];
    if (is_alike && !is_near && !earlier->changes && *kept & shared && is_unannounced(a, p, earlier))
        return 0;
    const uint32_t surplus = is_alike ? shared & *kept : 0;
    *kept |= is_alike ? shared : 0;
    return surplus;
}

/* The read before a compare-and-swap, or before `if (v > *p) atomicMax(p, v)`, races with no atomic. */
void emu_follow_idioms(const emu_global_access *a, uint64_t start, uint64_t end) {
    emu_wave_global *own = a->own;
    const wc_atomic_operation operation = a->site->op->instruction->opcode->atomic.operation;
    const unsigned lane = emu_first_lane(a->event->lanes);
    if (a->site->use == EMU_SITE_STORES) {
        a->group->stored_at[a->site->number / 64 % WC_COUNT(a->group->stored_at)] |= UINT64_C(1)
                                                                                     << a->site->number % 64;
    } else if (a->site->use == EMU_SITE_LOADS) {
        if (own->recent_loads[(own->recent_load_count - 1) % WC_COUNT(own->recent_loads)].site != a->site ||
            !own->recent_load_count)
            own->recent_load_count++;
        own->recent_loads[(own->recent_load_count - 1) % WC_COUNT(own->recent_loads)] =
            (emu_recent_load){a->site, start, end};
    } else if (operation == WC_ATOMIC_COMPARE_SWAP || operation == WC_ATOMIC_MIN ||
               operation == WC_ATOMIC_MAX || operation == WC_ATOMIC_OR) {
        mark_recent_loads(a, a->event->base + a->event->offsets[lane], false);
    } else if (operation == WC_ATOMIC_ADD && a->site->acquires && !a->event->data[0][lane]) {
        emu_site_mark(&a->site->watches); /* a common way to spell an atomic load */
    }
}
