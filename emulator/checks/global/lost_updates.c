#include "checks/global/lost_updates.h"

#include "checks/global/uses.h"
#include "checks/state.h"
#include "machine/vgpr.h"

/* Of the lanes of `among`, those with that one's address. */
static uint64_t lanes_like(const emu_memory_event *event, uint64_t among, size_t lane) {
    uint64_t alike = 0;
    EMU_FOR_ACTIVE(other, among)
        alike |= (uint64_t)(event->offsets[other] == event->offsets[lane]) << other;
    return alike;
}

/* As those that have reduced a row together, and each have its sum. */
static bool is_tile(uint64_t lanes) {
    const unsigned first = emu_first_lane(lanes), count = (unsigned)__builtin_popcountll(lanes);
    return !(count & (count - 1)) && first % count == 0 && lanes >> first == UINT64_MAX >> (64 - count);
}

/* The first lanes that share a word; or none, if they do so in a way that is usually meant: the last ones, by
 * an index that is clamped or the same for all; or every tile, where lanes exchange values. */
static uint64_t lanes_at_odds(const emu_global_access *a) {
    bool are_tiles = a->site->op->check->routine->exchanges_lanes;
    uint64_t first_shared = 0;
    for (uint64_t left = a->event->lanes, alike = 0; left; left &= ~alike) {
        alike = lanes_like(a->event, left, emu_first_lane(left));
        const bool is_shared = alike & (alike - 1);
        are_tiles &= is_shared && is_tile(alike);
        if (is_shared && !first_shared && alike != left)
            first_shared = alike;
    }
    return are_tiles ? 0 : first_shared;
}

/* The latest of the wave's last few loads that was a plain one and came near the address; or null. */
static const emu_site *recent_read_of(const emu_wave_global *own, uint64_t address) {
    for (unsigned age = 1; age <= WC_MIN(own->recent_load_count, WC_COUNT(own->recent_loads)); age++) {
        const emu_recent_load *load =
            &own->recent_loads[(own->recent_load_count - age) % WC_COUNT(own->recent_loads)];
        if (load->start <= address && address < load->end && !load->site->coherence.atomic_scopes)
            return load->site;
    }
    return NULL;
}

void emu_look_for_lost_update(const emu_global_access *a) {
    const uint64_t lanes = a->site->is_judged_for_lost_updates ? 0 : lanes_at_odds(a);
    if (!lanes)
        return;
    const unsigned lane = emu_first_lane(lanes), other = emu_first_lane(lanes & (lanes - 1));
    const uint64_t address = a->event->base + a->event->offsets[lane];
    const emu_site *read = recent_read_of(a->own, address);
    if (!read)
        return;
    const emu_run run = {a->event->offsets[lane], a->event->offsets[lane] + a->event->bytes,
                         UINT64_C(1) << lane};
    const emu_piece piece = emu_piece_from(a->event, &run, address);
    if (!emu_bytes_changed(a, &piece, piece.bytes))
        return;
    /* Whether or not it is one, there is no more to learn of this store. */
    emu_site_mark(&a->site->is_judged_for_lost_updates);
    if (emu_may_write_back(read->op, a->site->op))
        emu_suspect(a->launch,
                    &(emu_suspicion){a->site, a->site, a->own->id, a->own->id, (int)lane, (int)other, address,
                                     WC_MEMORY_WORKGROUP, .is_lost_update = true});
}
