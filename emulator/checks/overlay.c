#include "checks/overlay.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "machine/vgpr.h"

enum { LINE_BYTES = 64, WIDEST_TRANSFER = 16 };

typedef struct line {
    uint64_t number;
    uint64_t stored; /* a bit for each byte */
    uint8_t bytes[LINE_BYTES];
} line;

static int compare_lines(const void *a, const void *b) {
    const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static line *find_line(const emu_overlay *overlay, uint64_t address) {
    const uint64_t number = address / LINE_BYTES;
    line *const *found = (line *const *)tfind(&number, &overlay->lines, compare_lines);
    return found ? *found : NULL;
}

bool emu_overlay_patch(const emu_overlay *overlay, uint64_t address, unsigned bytes, uint8_t *copy) {
    bool has_any = false;
    line *holder = NULL;
    for (unsigned i = 0; i < bytes && address < overlay->high && address + bytes > overlay->low; i++) {
        const unsigned place = (address + i) % LINE_BYTES;
        if (!i || !place)
            holder = find_line(overlay, address + i);
        if (!holder || !(holder->stored >> place & 1))
            continue;
        has_any = true;
        if (copy)
            copy[i] = holder->bytes[place];
    }
    return has_any;
}

void emu_overlay_store(emu_overlay *overlay, uint64_t address, unsigned bytes, const uint8_t *copy) {
    overlay->low = overlay->lines ? WC_MIN(overlay->low, address) : address;
    overlay->high = WC_MAX(overlay->high, address + bytes);
    line *holder = NULL;
    for (unsigned i = 0; i < bytes; i++) {
        const unsigned place = (address + i) % LINE_BYTES;
        if (!i || !place)
            holder = find_line(overlay, address + i);
        if (!holder) {
            holder = wc_calloc(1, sizeof *holder);
            holder->number = (address + i) / LINE_BYTES;
            tsearch(holder, &overlay->lines, compare_lines);
        }
        holder->stored |= UINT64_C(1) << place;
        holder->bytes[place] = copy[i];
    }
}

void emu_overlay_transfer(emu_overlay *overlay, const emu_transfer *transfer, emu_transfer_vgprs vgprs,
                          uint8_t *base, const uint32_t *offsets, uint64_t active, unsigned lanes) {
    static const emu_vgpr no_offsets;
    emu_transfer_function *move = emu_transfer_pick();
    const bool loads = transfer->access == WC_ACCESS_LOAD;
    uint64_t untouched = 0;
    EMU_FOR_ACTIVE(lane, active) {
        const uint64_t address = (uintptr_t)base + offsets[lane];
        if (loads && !emu_overlay_patch(overlay, address, transfer->bytes, NULL)) {
            untouched |= UINT64_C(1) << lane;
            continue;
        }
        uint8_t copy[WIDEST_TRANSFER] __attribute__((aligned(16)));
        if (transfer->access != WC_ACCESS_STORE) {
            memcpy(copy, base + offsets[lane], transfer->bytes);
            emu_overlay_patch(overlay, address, transfer->bytes, copy);
        }
        move(transfer, vgprs, copy, no_offsets, UINT64_C(1) << lane, lanes);
        if (!loads)
            emu_overlay_store(overlay, address, transfer->bytes, copy);
    }
    if (untouched)
        move(transfer, vgprs, base, offsets, untouched, lanes);
}

uint32_t emu_overlay_stored(const emu_overlay *overlay, uint64_t address) {
    const line *holder = find_line(overlay, address);
    return holder ? (uint32_t)(holder->stored >> address % LINE_BYTES) : 0;
}

void emu_overlay_clear(emu_overlay *overlay) {
    tdestroy(overlay->lines, free);
    *overlay = (emu_overlay){0};
}
