#include "checks/global/runs.h"

#include "instructions/memory/moves.h"

/* The lanes whose address is `step` or `other_step` beyond that of the lane before. Lane 0 means nothing. */
EMU_INLINE void find_followers(const uint32_t *offsets, uint32_t step, uint32_t other_step, unsigned lanes,
                               uint64_t *mask) {
    emu_vgpr follows;
    for (size_t first = 0; first < lanes; first += EMU_OCTET) {
        const emu_octet own = *(const emu_octet *)&offsets[first];
        const emu_octet distances = own - (first ? *(const emu_octet *)&offsets[first - 1]
                                                 : __builtin_shufflevector(own, own, 0, 0, 1, 2, 3, 4, 5, 6));
        *(emu_octet *)&follows[first] = (emu_octet)((distances == step) | (distances == other_step));
    }
    *mask = emu_vgpr_to_mask(follows, lanes);
}
EMU_VARIANTS(find_followers,
             (const uint32_t *offsets, uint32_t step, uint32_t other_step, unsigned lanes, uint64_t *mask),
             (offsets, step, other_step, lanes, mask))

static bool stores_alike(const emu_memory_event *event, size_t lane, size_t other) {
    for (unsigned i = 0; i < (event->bytes + 3) / 4; i++)
        if (event->data[i][lane] != event->data[i][other])
            return false;
    return event->offsets[lane] == event->offsets[other];
}

unsigned emu_find_runs(const emu_memory_event *event, unsigned wave_lanes, emu_run runs[EMU_MAX_LANES]) {
    const bool stores = event->access == WC_ACCESS_STORE;
    uint64_t followers = 0;
    if (event->lanes & event->lanes << 1)
        EMU_PICK(find_followers)(event->offsets, event->bytes, stores ? event->bytes : 0, wave_lanes,
                                 &followers);
    followers &= event->lanes & event->lanes << 1;
    unsigned count = 0, previous = 0;
    emu_run open = {0};
    EMU_FOR_ACTIVE(first, event->lanes & ~followers) {
        const unsigned more = emu_first_lane(~(followers >> first >> 1));
        const emu_run next = {event->offsets[first], event->offsets[first + more] + event->bytes,
                              UINT64_MAX >> (63 - more) << first};
        if (count && (stores ? next.start == open.end : next.start - open.start <= open.end - open.start)) {
            open.end = WC_MAX(open.end, next.end);
            open.lanes |= next.lanes;
        } else if (!count || !stores || more || !stores_alike(event, first, previous)) {
            open = next;
            count++;
        }
        runs[count - 1] = open;
        previous = (unsigned)first + more;
    }
    return count;
}
