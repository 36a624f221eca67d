#include "checks/global/values.h"

#include "machine/vgpr.h"

/* That byte, and the rest of its register. */
static uint32_t stored_from(const emu_global_access *a, size_t lane, uint64_t address) {
    const uint64_t byte = address - a->event->base - a->event->offsets[lane];
    const unsigned shift = 8 * (byte % 4) + (a->site->op->instruction->opcode->half == WC_HALF_HIGH ? 16 : 0);
    return a->event->data[byte / 4][lane] >> shift;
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

static bool is_lane_at(const emu_global_access *a, const emu_piece *p, unsigned lane, uint64_t address) {
    return lane < EMU_MAX_LANES && p->run->lanes >> lane & 1 && lane_covers(a, lane, address);
}

unsigned emu_lane_at(const emu_global_access *a, const emu_piece *p, uint64_t address) {
    const unsigned likely = emu_first_lane(p->run->lanes) +
                            (uint32_t)(address - a->event->base - p->run->start) / a->event->bytes;
    return is_lane_at(a, p, likely, address) ? likely : lane_among(a, p->run->lanes, address);
}

/* The `count` bytes from there on are of one lane, and of one register. */
static uint32_t bytes_that_differ(const emu_global_access *a, unsigned lane, uint64_t address, unsigned count,
                                  const uint8_t *before) {
    uint32_t old = 0;
    memcpy(&old, before, sizeof old);
    const uint32_t flipped = stored_from(a, lane, address) ^ old;
    uint32_t differ = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < sizeof flipped; i++)
        differ |= (uint32_t)((flipped >> 8 * i & 0xff) != 0) << i;
    return differ & ((1U << count) - 1);
}

uint32_t emu_bytes_changed(const emu_global_access *a, emu_piece *p) {
    if (p->knows_changed)
        return p->changed;
    p->knows_changed = true;
    const unsigned first = emu_first_byte(p->bytes), end = EMU_LINE_BYTES - (unsigned)__builtin_clz(p->bytes);
    uint8_t before[EMU_LINE_BYTES + sizeof(uint32_t)] = {0};
    emu_read_before(a, p->line_address + first, end - first, before + first);
    unsigned lane = emu_lane_at(a, p, p->line_address + first);
    for (unsigned byte = first, count = 0; byte < end; byte += count) {
        const uint64_t address = p->line_address + byte;
        if (!lane_covers(a, lane, address))
            lane = is_lane_at(a, p, lane + 1, address) ? lane + 1 : emu_lane_at(a, p, address);
        const unsigned within = (unsigned)(address - a->event->base - a->event->offsets[lane]);
        count = WC_MIN(WC_MIN(4 - within % 4, a->event->bytes - within), end - byte);
        p->changed |= bytes_that_differ(a, lane, address, count, before + byte) << byte;
    }
    return p->changed;
}

void emu_compare_lanes(const emu_global_access *a, const emu_piece *p, const emu_touch *earlier) {
    for (uint32_t bytes = earlier->bytes & p->bytes; bytes; bytes &= bytes - 1) {
        const uint64_t address = p->line_address + emu_first_byte(bytes);
        const unsigned other = lane_among(a, a->event->lanes, address);
        if ((stored_from(a, other, address) ^ stored_from(a, emu_lane_at(a, p, address), address)) & 0xff) {
            emu_suspicion suspicion = emu_suspicion_of(a, earlier);
            suspicion.earlier_lane = (int)other;
            emu_suspect_bytes(a, p, &suspicion, bytes);
            return;
        }
    }
}
