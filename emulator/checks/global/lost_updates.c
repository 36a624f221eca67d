#include "checks/global/lost_updates.h"

#include "checks/global/uses.h"
#include "checks/global/values.h"
#include "checks/state.h"
#include "machine/vgpr.h"

/* How the lanes of a store share their words. */
typedef struct sharing {
    uint64_t first_shared; /* the lanes of one word, or none */
    bool is_clamped;       /* only the last lanes of each row share, and others come before them */
    bool is_even;          /* all words have as many lanes */
} sharing;

/* Of the lanes of `among`, those with that one's address. */
static uint64_t lanes_like(const emu_memory_event *event, uint64_t among, size_t lane) {
    uint64_t alike = 0;
    EMU_FOR_ACTIVE(other, among)
        alike |= (uint64_t)(event->offsets[other] == event->offsets[lane]) << other;
    return alike;
}

static bool end_a_row(uint64_t lanes, uint64_t active) {
    enum { SHORTEST_ROW = 8 };
    const unsigned end = emu_first_lane(lanes) + (unsigned)__builtin_popcountll(lanes);
    return emu_lanes_are_consecutive(lanes) && (end % SHORTEST_ROW == 0 || !(active >> end));
}

static sharing sharing_of(const emu_memory_event *event) {
    sharing found = {.is_clamped = true, .is_even = true};
    const int size = __builtin_popcountll(lanes_like(event, event->lanes, emu_first_lane(event->lanes)));
    bool follows_lone_lane = false;
    for (uint64_t left = event->lanes, alike = 0; left; left &= ~alike) {
        alike = lanes_like(event, left, emu_first_lane(left));
        const bool is_shared = alike & (alike - 1);
        found.is_even &= __builtin_popcountll(alike) == size;
        found.is_clamped &= !is_shared || (follows_lone_lane && end_a_row(alike, event->lanes));
        found.first_shared = is_shared && !found.first_shared ? alike : found.first_shared;
        follows_lone_lane = !is_shared;
    }
    return found;
}

/* As those do that have reduced a row together, and each have its sum. Unoptimised code does that in a call.
 */
static bool may_act_as_one(const emu_global_access *a, sharing lanes) {
    const bool may_call = a->wave->scratch_bytes && emu_lanes_are_consecutive(lanes.first_shared);
    return lanes.first_shared == a->event->lanes ||
           (lanes.is_even && (a->site->op->check->routine->exchanges_lanes || may_call));
}

/* The latest of the wave's last few loads that was a plain one and came near the address; or null. */
static const emu_recent_load *recent_read_of(const emu_wave_global *own, uint64_t address) {
    for (unsigned age = 1; age <= WC_MIN(own->recent_load_count, WC_COUNT(own->recent_loads)); age++) {
        const emu_recent_load *load =
            &own->recent_loads[(own->recent_load_count - age) % WC_COUNT(own->recent_loads)];
        if (load->start <= address && address < load->end && !load->site->coherence.atomic_scopes)
            return load;
    }
    return NULL;
}

static bool changes_word(const emu_global_access *a, unsigned lane) {
    const emu_run run = {a->event->offsets[lane], a->event->offsets[lane] + a->event->bytes,
                         UINT64_C(1) << lane};
    emu_piece piece = emu_piece_from(a->event, &run, a->event->base + run.start);
    return emu_bytes_changed(a, &piece);
}

void emu_look_for_lost_update(const emu_global_access *a) {
    emu_site *store = a->site;
    if (store->write_back == EMU_NO_WRITE_BACK)
        return;
    const sharing lanes = sharing_of(a->event);
    if (!lanes.first_shared || lanes.is_clamped)
        return;
    const unsigned lane = emu_first_lane(lanes.first_shared);
    const uint64_t address = a->event->base + a->event->offsets[lane];
    const emu_recent_load *read = recent_read_of(a->own, address);
    if (!read || !changes_word(a, lane))
        return;
    /* A barrier after all have read one word shows that one update is meant. */
    if (read->barriers_passed != a->wave->barriers_passed && lanes.first_shared == a->event->lanes)
        return;
    if (store->write_back == EMU_WRITE_BACK_UNKNOWN)
        store->write_back = emu_write_back_of(read->site->op, store->op);
    if (store->write_back == EMU_COUNTS || (store->write_back == EMU_MIXES && !may_act_as_one(a, lanes)))
        emu_suspect(a->launch,
                    &(emu_suspicion){store, store, a->own->id, a->own->id, (int)lane,
                                     (int)emu_first_lane(lanes.first_shared & (lanes.first_shared - 1)),
                                     address, WC_MEMORY_WORKGROUP, .is_lost_update = true});
}
