#include "checks/global/values.h"

#include "machine/vgpr.h"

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

unsigned emu_lane_at(const emu_global_access *a, const emu_piece *p, uint64_t address) {
    const uint64_t lanes = p->run->lanes;
    const unsigned in_line =
        emu_first_lane(lanes) + (uint32_t)(address - a->event->base - p->run->start) / a->event->bytes;
    const bool is_in_line =
        in_line < EMU_MAX_LANES && lanes >> in_line & 1 && lane_covers(a, in_line, address);
    return is_in_line ? in_line : lane_among(a, lanes, address);
}

uint32_t emu_bytes_changed(const emu_global_access *a, emu_piece *p) {
    if (p->knows_changed)
        return p->changed;
    p->knows_changed = true;
    const unsigned first = emu_first_byte(p->bytes), end = EMU_LINE_BYTES - (unsigned)__builtin_clz(p->bytes);
    uint8_t before[EMU_LINE_BYTES];
    emu_read_before(a, p->line_address + first, end - first, before + first);
    for (unsigned byte = first; byte < end;) {
        const unsigned lane = emu_lane_at(a, p, p->line_address + byte);
        do
            p->changed |= (uint32_t)(byte_stored(a, lane, p->line_address + byte) != before[byte]) << byte;
        while (++byte < end && lane_covers(a, lane, p->line_address + byte));
    }
    return p->changed;
}

void emu_compare_lanes(const emu_global_access *a, const emu_piece *p, const emu_touch *earlier) {
    for (uint32_t bytes = earlier->bytes & p->bytes; bytes; bytes &= bytes - 1) {
        const uint64_t address = p->line_address + emu_first_byte(bytes);
        const unsigned other = lane_among(a, a->event->lanes, address);
        if (byte_stored(a, other, address) != byte_stored(a, emu_lane_at(a, p, address), address)) {
            emu_suspicion suspicion = emu_suspicion_of(a, earlier);
            suspicion.earlier_lane = (int)other;
            emu_suspect_bytes(a, p, &suspicion, bytes);
            return;
        }
    }
}
