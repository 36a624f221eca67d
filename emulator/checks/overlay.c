#include "checks/overlay.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "machine/vgpr.h"

enum { LINE_BYTES = 64, BLOCK_LINES = 16, BLOCK_BYTES = BLOCK_LINES * LINE_BYTES, WIDEST_TRANSFER = 16 };

typedef struct line {
    uint64_t stored; /* a bit for each byte */
    uint8_t bytes[LINE_BYTES];
} line;

typedef struct emu_overlay_block {
    uint64_t number;
    line lines[BLOCK_LINES];
} block;

static int compare_blocks(const void *a, const void *b) {
    const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

/* Null if its block has not been stored to. */
EMU_INLINE line *find_line(emu_overlay *overlay, uint64_t address) {
    const uint64_t number = address / BLOCK_BYTES;
    if (number != overlay->last_number) {
        block *const *found = (block *const *)tfind(&number, &overlay->blocks, compare_blocks);
        overlay->last_number = number;
        overlay->last = found ? *found : NULL;
    }
    return overlay->last ? &overlay->last->lines[address % BLOCK_BYTES / LINE_BYTES] : NULL;
}

EMU_INLINE line *make_line(emu_overlay *overlay, uint64_t address) {
    if (!find_line(overlay, address)) {
        overlay->last = wc_calloc(1, sizeof *overlay->last);
        overlay->last->number = address / BLOCK_BYTES;
        tsearch(overlay->last, &overlay->blocks, compare_blocks);
    }
    return find_line(overlay, address);
}

/* How many of the bytes are in the first one's line. */
static unsigned bytes_in_line(uint64_t address, unsigned bytes) {
    return WC_MIN(bytes, LINE_BYTES - (unsigned)(address % LINE_BYTES));
}

EMU_INLINE bool patch(emu_overlay *overlay, uint64_t address, unsigned bytes, uint8_t *copy) {
    bool has_any = false;
    for (unsigned done = 0, size = 0; done < bytes; done += size) {
        const line *holder = find_line(overlay, address + done);
        const unsigned place = (address + done) % LINE_BYTES;
        size = bytes_in_line(address + done, bytes - done);
        const uint64_t stored = holder ? holder->stored >> place & UINT64_MAX >> (LINE_BYTES - size) : 0;
        has_any |= stored != 0;
        EMU_FOR_ACTIVE(byte, copy ? stored : 0)
            copy[done + byte] = holder->bytes[place + byte];
    }
    return has_any;
}

bool emu_overlay_patch(emu_overlay *overlay, uint64_t address, unsigned bytes, uint8_t *copy) {
    return patch(overlay, address, bytes, copy);
}

void emu_overlay_store(emu_overlay *overlay, uint64_t address, unsigned bytes, const uint8_t *copy) {
    for (unsigned done = 0, size = 0; done < bytes; done += size) {
        line *holder = make_line(overlay, address + done);
        const unsigned place = (address + done) % LINE_BYTES;
        size = bytes_in_line(address + done, bytes - done);
        holder->stored |= UINT64_MAX >> (LINE_BYTES - size) << place;
        memcpy(holder->bytes + place, copy + done, size);
    }
}

/* Each lane works on a copy of its bytes. */
static void transfer_copies(emu_overlay *overlay, const emu_transfer *transfer, emu_transfer_vgprs vgprs,
                            const uint8_t *base, const uint32_t *offsets, uint64_t active, unsigned lanes) {
    uint8_t copies[EMU_MAX_LANES][WIDEST_TRANSFER] __attribute__((aligned(WIDEST_TRANSFER)));
    uint8_t before[EMU_MAX_LANES][WIDEST_TRANSFER];
    emu_vgpr places = {0};
    EMU_FOR_ACTIVE(lane, active) {
        places[lane] = (uint32_t)lane * WIDEST_TRANSFER;
        memset(copies[lane], 0, WIDEST_TRANSFER);
        memcpy(copies[lane], base + offsets[lane], transfer->bytes);
        patch(overlay, (uintptr_t)base + offsets[lane], transfer->bytes, copies[lane]);
        memcpy(before[lane], copies[lane], WIDEST_TRANSFER);
    }
    emu_transfer_pick()(transfer, vgprs, copies[0], places, active, lanes);
    EMU_FOR_ACTIVE(lane, transfer->access == WC_ACCESS_LOAD ? 0 : active) {
        overlay->changes += memcmp(before[lane], copies[lane], WIDEST_TRANSFER) != 0;
        emu_overlay_store(overlay, (uintptr_t)base + offsets[lane], transfer->bytes, copies[lane]);
    }
}

void emu_overlay_transfer(emu_overlay *overlay, const emu_transfer *transfer, emu_transfer_vgprs vgprs,
                          uint8_t *base, const uint32_t *offsets, uint64_t active, unsigned lanes) {
    if (transfer->atomic.operation) {
        /* Each lane builds on those before it. */
        EMU_FOR_ACTIVE(lane, active)
            transfer_copies(overlay, transfer, vgprs, base, offsets, UINT64_C(1) << lane, lanes);
        return;
    }
    bool is_touched = transfer->access != WC_ACCESS_LOAD;
    EMU_FOR_ACTIVE(lane, active)
        is_touched = is_touched || patch(overlay, (uintptr_t)base + offsets[lane], transfer->bytes, NULL);
    if (is_touched)
        transfer_copies(overlay, transfer, vgprs, base, offsets, active, lanes);
    else
        emu_transfer_pick()(transfer, vgprs, base, offsets, active, lanes);
}

uint32_t emu_overlay_stored(emu_overlay *overlay, uint64_t address) {
    const line *holder = find_line(overlay, address);
    return holder ? (uint32_t)(holder->stored >> address % LINE_BYTES) : 0;
}

void emu_overlay_clear(emu_overlay *overlay) {
    tdestroy(overlay->blocks, free);
    *overlay = (emu_overlay){0};
}
