/* Takes an access through the lines that it touches: it meets those that were there, and stays among them. */
#include "checks/global/access.h"

#include "checks/global/early_read.h"
#include "checks/global/fetch.h"
#include "checks/global/host_flags.h"
#include "checks/global/lost_updates.h"
#include "checks/global/offers.h"
#include "checks/global/originals.h"
#include "checks/global/retention.h"
#include "checks/global/routes.h"
#include "checks/global/streak.h"
#include "checks/state.h"
#include "instructions/memory/spaces.h"
#include "machine/vgpr.h"
#include "support/random.h"

enum { MOST_UNPOOLED_WORDS = 4, MOST_UNPOOLED_WORDS_OF_SITE = 256, MOST_SEPARATE_FLAGS = 256 };

/* For an access of one word. */
static uint64_t value_at(const emu_global_access *a, const emu_piece *p) {
    return emu_value_before(a, p->line_address + emu_first_byte(p->bytes), a->event->bytes);
}

static void acquire(const emu_global_access *a, const emu_piece *p, const emu_touch *entry) {
    const emu_signal *signal = entry->signal;
    if (signal && entry->bytes == p->bytes && emu_reads_whole_flag(a, signal))
        signal = emu_signal_settled_for(a->wave, a->site, signal, value_at(a, p));
    if (signal != entry->signal && a->launch->overlay)
        a->launch->streak.sites = 0; /* its next poll may ask for more */
    if (signal || !entry->signal)
        emu_order_acquire(a->wave, a->site, signal);
}

/* A flag has a past only while every change of it is of that one word. */
static void remember_past(const emu_global_access *a, const emu_piece *p) {
    const emu_touch *last = NULL;
    EMU_FOR_ENTRIES(entry, p->entries)
        if (entry->site == EMU_SIGNAL_SITE && entry->bytes & p->bytes)
            last = entry;
    if (!last || (last->signal && last->bytes == p->bytes && last->signal->flag_bytes == a->event->bytes))
        emu_signal_follow(a->signal, last ? last->signal : NULL, value_at(a, p));
    a->signal->flag_bytes = (uint8_t)a->event->bytes;
}

static void meet_signal(emu_global_access *a, const emu_piece *p, const emu_touch *entry) {
    if (a->acquires)
        acquire(a, p, entry);
    if (a->site->use == EMU_SITE_UPDATES && entry->signal != a->signal && (entry->signal || !a->is_pooled))
        emu_signal_inherit(a->wave, a->signal, entry->signal);
}

/* A lane that walks along a row would leave an entry for each element. Until the wave tells another how far
 * it has got, one entry does for them all. */
static void add_touch(const emu_global_access *a, emu_entries *entries, emu_touch touch) {
    for (emu_touch *other = entries->items + entries->count; other-- > entries->items;) {
        if (other->site == touch.site && other->wave == touch.wave && other->lane == touch.lane &&
            other->is_of_one_lane == touch.is_of_one_lane &&
            other->is_of_common_value == touch.is_of_common_value &&
            other->hides_access == touch.hides_access && !other->was_seen &&
            (other->tick > a->own->offered_tick || other->tick == touch.tick)) {
            other->bytes |= touch.bytes;
            other->tick = touch.tick;
            return;
        }
    }
    emu_entries_add(entries, touch);
}

static void add_signal(const emu_global_access *a, emu_entries *entries, uint32_t bytes) {
    emu_signal *signal = a->is_pooled ? NULL : a->signal;
    EMU_FOR_ENTRIES(other, entries) {
        if (other->site == EMU_SIGNAL_SITE && other->signal == signal) {
            other->bytes |= bytes;
            return;
        }
    }
    if (signal)
        atomic_fetch_add_explicit(&signal->references, 1, memory_order_relaxed);
    emu_entries_add(entries, (emu_touch){.bytes = bytes, .site = EMU_SIGNAL_SITE, .signal = signal});
}

/* Returns the bytes for which the entry is of no more use. */
static uint32_t meet_entry(emu_global_access *a, emu_piece *p, emu_touch *entry) {
    if (entry->site < EMU_FIRST_NOTE)
        return emu_meet(a, p, entry);
    if (entry->site == EMU_SIGNAL_SITE)
        meet_signal(a, p, entry);
    return a->touch.changes ? p->bytes : 0;
}

static void meet_all(emu_global_access *a, emu_piece *p) {
    emu_touch *touches = p->entries->items;
    unsigned count = 0;
    EMU_FOR_ENTRIES(earlier, p->entries) {
        if (earlier->bytes & p->bytes)
            earlier->bytes &= ~meet_entry(a, p, earlier);
        if (!earlier->bytes && earlier->site == EMU_SIGNAL_SITE)
            emu_signal_drop(earlier->signal);
        if (earlier->bytes && earlier != &touches[count++])
            touches[count - 1] = *earlier;
    }
    p->entries->count = count;
}

/* For emulator/writer.h. Returns whether that needs a note. */
static bool name_lanes(const emu_global_access *a, const emu_piece *p, emu_touch *touch) {
    const emu_run *run = p->run;
    const unsigned first = emu_first_lane(run->lanes);
    const bool has_gaps = !emu_lanes_are_consecutive(run->lanes);
    touch->is_of_one_lane = run->end - run->start == a->event->bytes;
    touch->lane = touch->is_of_one_lane ? first
                                        : (unsigned)(p->line_address - a->event->base - run->start) +
                                              (has_gaps ? 0 : first * a->event->bytes) + EMU_LINE_BYTES;
    return has_gaps && !touch->is_of_one_lane;
}

static void add_entries(const emu_global_access *a, const emu_piece *p) {
    emu_touch touch = a->touch;
    const bool notes_lanes =
        touch.changes && a->launch->grid->launch->settings.remembers_writers && name_lanes(a, p, &touch);
    for (uint32_t bytes = p->bytes & ~p->needless; bytes; bytes &= ~touch.bytes) {
        touch.hides_access = p->hidden >> emu_first_byte(bytes) & 1;
        touch.is_of_common_value = p->common >> emu_first_byte(bytes) & 1;
        touch.bytes = bytes & (touch.hides_access ? p->hidden : ~p->hidden) &
                      (touch.is_of_common_value ? p->common : ~p->common);
        add_touch(a, p->entries, touch);
    }
    if (notes_lanes)
        emu_entries_add(p->entries,
                        (emu_touch){.bytes = p->bytes, .site = EMU_LANES_SITE, .lanes = p->run->lanes});
    if (a->signal)
        add_signal(a, p->entries, p->bytes);
}

static void touch_line(emu_global_access *a, emu_piece *p, emu_line *line) {
    emu_entries entries;
    emu_line_read(line, &entries);
    p->line = line;
    p->entries = &entries;
    if (a->signal && !a->is_pooled && a->is_of_one_word)
        remember_past(a, p);
    emu_forget_overwritten(a, p);
    meet_all(a, p);
    emu_meet_archived(a, p);
    add_entries(a, p);
    emu_line_write(line, &entries, &a->launch->shadow->stripes[emu_stripe_of(p->line_address)].cells);
}

/* Most lines are new to the launch, or hold an input that many workgroups read. */
static void touch_run(emu_global_access *a, const emu_run *run, emu_line *first_line) {
    const bool is_bare =
        !a->signal && !(a->touch.changes && a->launch->grid->launch->settings.remembers_writers);
    const bool loads_plainly = !a->touch.changes && !a->touch.is_atomic;
    const uint64_t end = a->event->base + run->end;
    emu_line *line = NULL;
    for (uint64_t at = a->event->base + run->start, next = 0; at < end; at = next) {
        const uint64_t line_address = at & -(uint64_t)EMU_LINE_BYTES;
        next = WC_MIN(line_address + EMU_LINE_BYTES, end);
        line = !line ? first_line : at % EMU_SHADOW_PAGE ? line + 1 : emu_shadow_line(a->launch->shadow, at);
        const uint32_t bytes = (uint32_t)((UINT64_C(1) << (next - at)) - 1) << (at - line_address);
        emu_touch *first = line->cell.few;
        if (is_bare && !line->packing.count) {
            *first = a->touch;
            first->bytes = bytes;
            line->packing.count = 1;
        } else if (!loads_plainly || line->packing.count != 1 || bytes & ~first->bytes ||
                   !emu_stands_for_all_loads(a->launch, first)) {
            touch_line(a, &(emu_piece){run, line_address, .bytes = bytes}, line);
        }
    }
}

static void touch_runs(emu_global_access *a, const emu_run *runs, unsigned count) {
    emu_line *lines[EMU_MAX_LANES];
    emu_fetch_lines(a, runs, count, lines);
    for (unsigned i = 0; i < count; i++)
        touch_run(a, &runs[i], lines[i]);
}

/* Flags that one instruction sets many of, as in a hash table. The first few hundred get a signal each, and
 * so a past. */
static bool sets_separate_flags(const emu_global_access *a) {
    const emu_memory_event *event = a->event;
    bool are_words = a->touch.changes && a->touch.is_atomic && a->launch->may_synchronise &&
                     !a->is_of_one_word && (event->bytes == 4 || event->bytes == 8) &&
                     a->site->separate_flags < MOST_SEPARATE_FLAGS;
    EMU_FOR_ACTIVE(lane, are_words ? event->lanes : 0)
        are_words &= (event->base + event->offsets[lane]) % event->bytes == 0;
    return are_words;
}

static void touch_flags(emu_global_access *a, const emu_run *runs, unsigned count) {
    a->is_of_one_word = true;
    for (const emu_run *run = runs; run < runs + count; run++) {
        for (uint64_t at = a->event->base + run->start; at < a->event->base + run->end;
             at += a->event->bytes) {
            emu_piece word = emu_piece_from(a->event, run, at);
            word.bytes &= ((1U << a->event->bytes) - 1) << at % EMU_LINE_BYTES;
            a->signal = emu_signal_make(a->wave);
            a->signal->serial = wc_mix64(a->signal->serial) + at;
            touch_line(a, &word, emu_line_at(a, at));
            a->site->separate_flags++;
            emu_signal_drop(a->signal);
        }
    }
    a->signal = NULL;
}

static bool is_within_limits(const emu_global_access *a) {
    emu_launch_global *launch = a->launch;
    if (!a->site)
        emu_global_stop(launch, "it touches global memory from over %d places", EMU_MOST_SITES);
    else if (a->own->tick == UINT32_MAX)
        emu_global_stop(launch, "a wave has made %u accesses", a->own->tick);
    else if (emu_shadow_size_without_rings(launch->shadow) > launch->memory_limit)
        emu_global_stop(launch, "their records take over %zu MiB", launch->memory_limit >> 20);
    return !atomic_load_explicit(&launch->has_stopped, memory_order_relaxed);
}

static uint32_t stripes_of(const emu_memory_event *event, const emu_run *run) {
    return 1U << emu_stripe_of(event->base + run->start) | 1U << emu_stripe_of(event->base + run->end - 1);
}

static void mind_originals(const emu_global_access *a, const emu_run *runs, unsigned count) {
    if (atomic_load_explicit(&a->launch->keeps_originals, memory_order_relaxed))
        emu_keep_originals(a, runs, count);
    else if (a->launch->rewound)
        emu_restore_originals(a, runs, count);
}

/* A constant or a buffer of the runtime's is not checked, but a rehearsal must find it as the launch did. */
static void pass_by(const emu_global_access *a, const emu_op *op) {
    emu_launch_global *launch = a->launch;
    if (launch->overlay)
        launch->latest_access = (emu_seen_access){.runs = 1, .is_atomic = op->check->may_acquire};
    if (!a->region->writable)
        return;
    if (a->region->start == launch->grid->launch->multi_grid_barrier)
        emu_site_mark(&launch->has_met_other_grids);
    if (!launch->keeps_originals && !launch->rewound)
        return;
    emu_run runs[EMU_MAX_LANES];
    const unsigned count = emu_find_runs(a->event, a->wave->lanes, runs);
    for (const emu_run *at = runs; at < runs + count; at++)
        a->own->locked_stripes |= stripes_of(a->event, at);
    emu_shadow_lock(launch->shadow, a->own->locked_stripes);
    mind_originals(a, runs, count);
}

/* Where an access lies. */
typedef struct extent {
    emu_run runs[EMU_MAX_LANES];
    unsigned count;
    uint32_t stripes, low, high, bytes;
} extent;

static void measure(const emu_global_access *a, extent *it) {
    it->count = emu_find_runs(a->event, a->wave->lanes, it->runs);
    it->stripes = it->high = it->bytes = 0;
    it->low = UINT32_MAX;
    for (const emu_run *at = it->runs; at < it->runs + it->count; at++) {
        it->stripes |= stripes_of(a->event, at);
        it->low = WC_MIN(it->low, at->start);
        it->high = WC_MAX(it->high, at->end);
        it->bytes += at->end - at->start;
    }
}

/* Gives it its place among those of its wave. */
static void issue(emu_global_access *a) {
    const emu_site *site = a->site;
    if (a->launch->may_depend_on_order && a->region->writable)
        emu_follow_route(a->launch, a->own, a->site);
    emu_order_settle(a->wave);
    if (site->use == EMU_SITE_LOADS && a->region->writable)
        a->own->emptied_caches &= site->coherence.passes;
    emu_look_for_plain_poll(a);
    a->acquires = emu_site_listens(site);
    a->offered_tick = a->own->offered_tick;
    a->touch = (emu_touch){.site = site->number,
                           .changes = site->use != EMU_SITE_LOADS,
                           .is_atomic = site->coherence.atomic_scopes != 0,
                           .wave = a->own->id,
                           .tick = emu_order_tick(a->wave, site)};
}

/* A plain store of one word races as a flag, but still hands over, so that the finding is of the flag alone.
 */
static bool may_be_flag(const emu_global_access *a, uint32_t bytes) {
    return a->site->use == EMU_SITE_UPDATES || a->touch.is_atomic || a->site->coherence.ambiguous_scopes ||
           bytes <= sizeof(uint64_t) || a->region->is_shared_with_host;
}

static void prepare_hand_over(emu_global_access *a, uint32_t bytes) {
    if (!a->launch->may_synchronise) {
        emu_offer_through_store(a->wave);
        return;
    }
    if (!may_be_flag(a, bytes))
        return;
    a->signal = emu_signal_make(a->wave);
    a->is_pooled = a->site->use == EMU_SITE_UPDATES && (bytes > MOST_UNPOOLED_WORDS * a->event->bytes ||
                                                        a->site->fresh_words > MOST_UNPOOLED_WORDS_OF_SITE);
}

static void finish_hand_over(const emu_global_access *a) {
    if (a->launch->announced && (a->touch.is_atomic || a->site->was_watched))
        emu_order_announce(a->wave);
    if (a->is_pooled || (a->signal && emu_may_signal_host(a)))
        emu_signal_pool(a->wave, a->signal);
    if (!a->is_pooled && a->signal && a->site->use == EMU_SITE_UPDATES && !a->signal->passes_on_others)
        a->site->fresh_words++;
    emu_signal_drop(a->signal);
}

/* Before a read of an atomic meets what it reads. */
static void hear(const emu_global_access *a, const extent *it) {
    if (!a->group->has_listened)
        emu_order_note_listening(a->wave);
    if (a->acquires && !a->launch->overlay)
        emu_try_early_reads(a, it->runs, it->count);
    if (emu_hears_from_host(a)) {
        emu_site_mark(&a->launch->has_heard_from_host);
        emu_order_acquire(a->wave, a->site, NULL);
    }
}

static void check(emu_global_access *a, const extent *it) {
    const emu_memory_event *event = a->event;
    emu_launch_global *launch = a->launch;
    a->is_of_one_word = it->count == 1 && it->bytes == event->bytes && (it->bytes == 4 || it->bytes == 8) &&
                        (event->base + it->low) % it->bytes == 0;
    emu_follow_idioms(a, event->base + it->low, event->base + it->high);
    const bool sets_flags = sets_separate_flags(a);
    if (a->touch.changes && !sets_flags)
        prepare_hand_over(a, it->bytes);
    emu_shadow_lock(launch->shadow,
                    a->own->locked_stripes = launch->grid->worker_count > 1 ? it->stripes : 0);
    mind_originals(a, it->runs, it->count);
    if (launch->may_synchronise &&
        (a->acquires || a->site->op->instruction->access == WC_ACCESS_ATOMIC_RETURN))
        hear(a, it);
    if (a->touch.changes)
        a->group->foresight.count = 0;
    (sets_flags ? touch_flags : touch_runs)(a, it->runs, it->count);
    if (a->overwrites_own_read &&
        (a->has_lanes_that_meet || it->bytes < (unsigned)__builtin_popcountll(event->lanes) * event->bytes))
        emu_look_for_lost_update(a);
    if (a->touch.changes)
        finish_hand_over(a);
}

void emu_global_begin_access(emu_wave *wave, const emu_op *op, const emu_memory_event *event) {
    const emu_region *region =
        emu_region_of(wave, event->base + event->offsets[emu_first_lane(event->lanes)], 1);
    emu_group_global *group = wave->group->global_check;
    emu_launch_global *launch = group->launch;
    emu_global_access a = {wave, emu_global_of(wave), group, launch, event, .region = region};
    /* No wave can change a constant, but another command can. */
    if (region->is_runtimes || (!region->writable && !launch->grid->launch->settings.footprint)) {
        pass_by(&a, op);
        return;
    }
    a.site = emu_site_of(launch->sites, group->site_cache, &launch->model, wave, op, event->bytes);
    if (!is_within_limits(&a))
        return;
    issue(&a);
    extent it;
    measure(&a, &it);
    if (!launch->overlay || !emu_continues_streak(&a, it.runs, it.count))
        check(&a, &it);
    if (launch->overlay)
        launch->latest_access =
            (emu_seen_access){a.site, it.count, a.touch.is_atomic || a.site->watches || a.site->was_watched};
}

void emu_global_end_access(emu_wave *wave) {
    emu_wave_global *own = emu_global_of(wave);
    emu_shadow_unlock(wave->group->global_check->launch->shadow, own->locked_stripes);
    own->locked_stripes = 0;
}
