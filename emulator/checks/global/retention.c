#include "checks/global/retention.h"

#include "checks/global/archive.h"
#include "checks/global/values.h"

typedef struct search {
    emu_global_access *access;
    emu_piece *piece;
} search;

static emu_dossier dossier_of(const emu_global_access *a, const emu_piece *p) {
    return (emu_dossier){a->launch->shadow, p->line, p->line_address};
}

static const emu_site *site_of(const emu_global_access *a, const emu_touch *touch) {
    return emu_site_numbered(a->launch->sites, touch->site);
}

static bool is_plain_store(const emu_touch *touch) {
    return touch->changes && !touch->is_atomic;
}

static emu_shelf shelf_for(const emu_global_access *a, const emu_touch *touch) {
    if (emu_site_acts_atomically(site_of(a, touch)))
        return touch->changes ? EMU_ATOMIC_CHANGES : EMU_ATOMIC_LOADS;
    return touch->changes              ? EMU_PLAIN_STORES
           : touch->is_of_common_value ? EMU_LOADS_AFTER_STORES
                                       : EMU_PLAIN_LOADS;
}

static void archive(const emu_global_access *a, const emu_piece *p, emu_shelf shelf, emu_touch touch,
                    uint32_t bytes) {
    touch.bytes = bytes;
    if (bytes)
        emu_archive_add(dossier_of(a, p), shelf, touch);
}

/* Those where the earlier access would race with another's store of the value that this one stores. */
static uint32_t bytes_at_odds(const emu_global_access *a, emu_piece *p, const emu_touch *earlier) {
    const bool agrees_with_memory =
        earlier->changes ? site_of(a, earlier)->use == EMU_SITE_STORES : earlier->is_of_common_value;
    const uint32_t bytes = earlier->bytes & p->bytes & ~p->hidden;
    if (!bytes || !agrees_with_memory || earlier->hides_access)
        return bytes;
    return earlier->wave == a->own->id && earlier->tick == a->touch.tick ? 0
                                                                         : bytes & emu_bytes_changed(a, p);
}

/* A store races with all that an access before it does, but for stores of its own value. And a load that
 * reads that value back may come after an earlier store of it, and not after this one. */
static void overwrite(const emu_global_access *a, emu_piece *p, const emu_touch *earlier) {
    const uint32_t shared = earlier->bytes & p->bytes, at_odds = bytes_at_odds(a, p, earlier);
    const bool are_plain = !earlier->is_atomic && !a->touch.is_atomic;
    /* Then nothing can come after the one and not after the other. */
    const bool are_as_one = are_plain && earlier->wave == a->own->id && earlier->tick > a->offered_tick;
    if (are_as_one && at_odds == shared)
        p->hidden |= shared;
    else
        archive(a, p, EMU_OVERWRITTEN, *earlier, at_odds);
    if (!are_plain || !earlier->changes)
        return;
    const uint32_t repeated = are_as_one ? 0 : shared & ~emu_bytes_changed(a, p);
    archive(a, p, EMU_REPEATED, *earlier, repeated);
    if (are_as_one ? earlier->is_of_common_value : repeated)
        p->common = p->bytes;
}

/* Returns whether the earlier access comes first. */
static bool compare(emu_global_access *a, emu_piece *p, emu_touch *earlier, bool is_alike) {
    if (earlier->wave == a->own->id) {
        const bool is_other_lane = earlier->tick == a->touch.tick && a->site->use == EMU_SITE_STORES;
        if (is_other_lane)
            emu_compare_lanes(a, p, earlier);
        a->has_lanes_that_meet |= is_other_lane;
        a->overwrites_own_read |= a->site->use == EMU_SITE_STORES && !a->touch.is_atomic && !earlier->changes;
        return true;
    }
    if (!earlier->changes && !a->touch.changes)
        return is_alike && emu_is_sure_to_be_over(a, earlier);
    const bool is_ordered = emu_judge(a, p, earlier);
    earlier->was_seen |= earlier->changes && a->acquires;
    return is_ordered;
}

/* The earlier access comes first. Returns the bytes for which this one takes its place. */
static uint32_t follow(const emu_global_access *a, emu_piece *p, const emu_touch *earlier, bool is_alike) {
    const uint32_t shared = earlier->bytes & p->bytes;
    if (!a->touch.changes && is_plain_store(earlier))
        p->common |= shared;
    if (!is_plain_store(&a->touch))
        return is_alike ? shared : 0;
    if (a->launch->may_synchronise && !a->launch->overlay &&
        (earlier->is_atomic || site_of(a, earlier)->resets_flag))
        emu_site_mark(&a->site->resets_flag);
    return shared;
}

/* A load that no signal has yet followed races with any later change from afar, so a few more of those stay,
 * which the archive might lose. */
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

/* For an earlier access of its kind that it does not come after. Returns the bytes that have one too many. */
static uint32_t make_room(const emu_global_access *a, emu_piece *p, const emu_touch *earlier) {
    const uint32_t shared = earlier->bytes & p->bytes, group = emu_group_of_wave(earlier->wave);
    const bool is_near = group == a->group->number;
    const uint32_t surplus = shared & p->kept[is_near];
    p->kept[is_near] |= shared;
    if (!surplus || (!is_near && !earlier->changes && is_unannounced(a, p, earlier)))
        return 0;
    /* Without signals one from afar races as well as another, but a workgroup may yet read its store back. */
    if (is_near || a->launch->may_synchronise ||
        (is_plain_store(earlier) && !emu_group_has_finished(a->launch, group)))
        archive(a, p, shelf_for(a, earlier), *earlier, surplus);
    return surplus;
}

static bool is_of_same_kind(const emu_global_access *a, const emu_touch *earlier) {
    return earlier->changes == a->touch.changes && earlier->is_atomic == a->touch.is_atomic &&
           !(earlier->is_atomic && emu_site_fills(site_of(a, earlier), a->site));
}

uint32_t emu_meet(emu_global_access *a, emu_piece *p, emu_touch *earlier) {
    const bool is_alike = is_of_same_kind(a, earlier);
    if (is_alike && emu_stands_for_all_loads(a->launch, earlier)) {
        p->needless |= earlier->bytes & p->bytes;
        return 0;
    }
    if (!compare(a, p, earlier, is_alike))
        return is_alike ? make_room(a, p, earlier) : 0;
    if (a->site->use == EMU_SITE_STORES)
        overwrite(a, p, earlier);
    return follow(a, p, earlier, is_alike);
}

void emu_forget_overwritten(const emu_global_access *a, emu_piece *p) {
    for (emu_shelf shelf = EMU_OVERWRITTEN; shelf < EMU_SHELVES && a->site->use == EMU_SITE_STORES; shelf++)
        if (emu_archive_has(dossier_of(a, p), shelf, p->bytes))
            emu_archive_forget(dossier_of(a, p), shelf, emu_bytes_changed(a, p));
}

static uint32_t meet_shelved(void *context, emu_touch *earlier, uint32_t *wanted) {
    (void)wanted;
    const search *it = context;
    const bool is_alike = is_of_same_kind(it->access, earlier);
    if (!compare(it->access, it->piece, earlier, is_alike))
        return 0;
    if (it->access->site->use == EMU_SITE_STORES && !it->access->touch.is_atomic)
        overwrite(it->access, it->piece, earlier);
    return follow(it->access, it->piece, earlier, is_alike);
}

static uint32_t meet_overwritten(void *context, emu_touch *earlier, uint32_t *wanted) {
    (void)wanted;
    const search *it = context;
    it->piece->meets_overwritten = true;
    if (earlier->wave != it->access->own->id)
        emu_judge(it->access, it->piece, earlier);
    return 0;
}

static uint32_t look_for_seen_store(void *context, emu_touch *store, uint32_t *wanted) {
    const search *it = context;
    if (is_plain_store(store) && emu_is_sure_to_see(it->access, store)) {
        it->piece->common |= store->bytes & *wanted;
        *wanted &= ~store->bytes;
    }
    return 0;
}

static bool search_shelf(search it, emu_shelf shelf, uint32_t bytes, emu_archive_visitor *visit) {
    const bool is_whole = emu_archive_search(dossier_of(it.access, it.piece), shelf, bytes, visit, &it);
    if (!is_whole)
        it.access->launch->unfinished_search = it.access->site;
    return is_whole;
}

/* Those where an access on the shelf could race with this one although none in the line does. */
static uint32_t bytes_to_search(const emu_global_access *a, emu_piece *p, emu_shelf shelf) {
    const emu_site *site = a->site;
    switch (shelf) {
    case EMU_PLAIN_LOADS: return p->bytes;
    case EMU_ATOMIC_LOADS: return emu_site_acts_atomically(site) ? 0 : p->bytes;
    case EMU_ATOMIC_CHANGES:
        return emu_site_acts_atomically(site) && !emu_site_may_collect_total(site) ? 0 : p->bytes;
    case EMU_OVERWRITTEN: return p->excused;
    default: return site->use == EMU_SITE_STORES ? emu_bytes_changed(a, p) : p->bytes;
    }
}

/* A load needs no plain store from there: it either reads back the value of them all, or races with the one
 * in the line. */
void emu_meet_archived(emu_global_access *a, emu_piece *p) {
    const unsigned of_interest = a->touch.changes ? ~(1U << EMU_REPEATED) : 1U << EMU_ATOMIC_CHANGES;
    for (unsigned shelves = emu_shelves_in_use(dossier_of(a, p)) & of_interest; shelves;
         shelves &= shelves - 1) {
        const emu_shelf shelf = (emu_shelf)__builtin_ctz(shelves);
        const uint32_t bytes =
            emu_archive_has(dossier_of(a, p), shelf, p->bytes) ? bytes_to_search(a, p, shelf) : 0;
        if (bytes)
            search_shelf((search){a, p}, shelf, bytes,
                         shelf == EMU_OVERWRITTEN ? meet_overwritten : meet_shelved);
    }
}

uint32_t emu_bytes_read_back(emu_global_access *a, emu_piece *p) {
    if (p->knows_read_back)
        return p->common;
    p->knows_read_back = true;
    search it = {a, p};
    uint32_t wanted = p->bytes & ~p->common;
    EMU_FOR_ENTRIES(touch, p->entries)
        if (touch->site < EMU_FIRST_NOTE && touch->bytes & wanted)
            look_for_seen_store(&it, touch, &wanted);
    /* The store may be among those that are lost, and there is a note for that. */
    if (!search_shelf(it, EMU_PLAIN_STORES, wanted, look_for_seen_store) ||
        !search_shelf(it, EMU_REPEATED, wanted & ~p->common, look_for_seen_store))
        p->common = p->bytes;
    return p->common;
}
