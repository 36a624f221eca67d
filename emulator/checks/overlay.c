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

/* One lane's bytes, on which a transfer works in place of the memory. */
typedef struct lane_copy {
    uint8_t bytes[WIDEST_TRANSFER] __attribute__((aligned(WIDEST_TRANSFER)));
    uint8_t before[WIDEST_TRANSFER];
} lane_copy;

EMU_INLINE void take_copy(emu_overlay *overlay, const uint8_t *memory, unsigned bytes, lane_copy *taken) {
    *taken = (lane_copy){0};
    if (bytes == sizeof(uint32_t)) /* the usual size, without a call */
        memcpy(taken->bytes, memory, sizeof(uint32_t));
    else
        memcpy(taken->bytes, memory, bytes);
    patch(overlay, (uintptr_t)memory, bytes, taken->bytes);
    memcpy(taken->before, taken->bytes, WIDEST_TRANSFER);
}

EMU_INLINE void keep_copy(emu_overlay *overlay, const uint8_t *memory, unsigned bytes,
                          const lane_copy *changed) {
    overlay->changes += memcmp(changed->before, changed->bytes, WIDEST_TRANSFER) != 0;
    emu_overlay_store(overlay, (uintptr_t)memory, bytes, changed->bytes);
}

/* Each lane builds on those before it. */
static void update_copies(emu_overlay *overlay, const emu_transfer *transfer, emu_transfer_vgprs vgprs,
                          const uint8_t *base, const uint32_t *offsets, uint64_t active, unsigned lanes) {
    static const emu_vgpr no_offsets;
    emu_transfer_function *move = emu_transfer_pick();
    EMU_FOR_ACTIVE(lane, active) {
        lane_copy own;
        take_copy(overlay, base + offsets[lane], transfer->bytes, &own);
        move(transfer, vgprs, own.bytes, no_offsets, UINT64_C(1) << lane, lanes);
        keep_copy(overlay, base + offsets[lane], transfer->bytes, &own);
    }
}

static void transfer_copies(emu_overlay *overlay, const emu_transfer *transfer, emu_transfer_vgprs vgprs,
                            const uint8_t *base, const uint32_t *offsets, uint64_t active, unsigned lanes) {
    lane_copy copies[EMU_MAX_LANES];
    emu_vgpr places = {0};
    EMU_FOR_ACTIVE(lane, active) {
        places[lane] = (uint32_t)(lane * sizeof *copies);
        take_copy(overlay, base + offsets[lane], transfer->bytes, &copies[lane]);
    }
    emu_transfer_pick()(transfer, vgprs, (uint8_t *)copies, places, active, lanes);
    EMU_FOR_ACTIVE(lane, transfer->access == WC_ACCESS_LOAD ? 0 : active)
        keep_copy(overlay, base + offsets[lane], transfer->bytes, &copies[lane]);
}

void emu_overlay_transfer(emu_overlay *overlay, const emu_transfer *transfer, emu_transfer_vgprs vgprs,
                          uint8_t *base, const uint32_t *offsets, uint64_t active, unsigned lanes) {
    if (transfer->atomic.operation) {
        update_copies(overlay, transfer, vgprs, base, offsets, active, lanes);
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

static void add_block(const void *node, VISIT visit, void *overlay) {
    const block *added = *(block *const *)node;
    for (size_t i = 0; (visit == postorder || visit == leaf) && i < BLOCK_LINES; i++) {
        line *holder = make_line(overlay, added->number * BLOCK_BYTES + i * LINE_BYTES);
        holder->stored |= added->lines[i].stored;
        EMU_FOR_ACTIVE(byte, added->lines[i].stored)
            holder->bytes[byte] = added->lines[i].bytes[byte];
    }
}

void emu_overlay_add(emu_overlay *overlay, const emu_overlay *later) {
    twalk_r(later->blocks, add_block, overlay);
}

void emu_overlay_clear(emu_overlay *overlay) {
    tdestroy(overlay->blocks, free);
    *overlay = (emu_overlay){0};
}
