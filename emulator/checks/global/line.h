/* How a line keeps its entries. Two fit as they are, and that is what most lines have. More are packed, and
 * what the line has no room for goes on in a chain of cells. Those are all of one size, so what one line
 * gives up any other can use. */
#ifndef EMULATOR_CHECKS_GLOBAL_LINE_H
#define EMULATOR_CHECKS_GLOBAL_LINE_H

#include <string.h>

#include "checks/global/packing.h"
#include "checks/global/slabs.h"

enum { EMU_FEW = 2, EMU_CELL_WORDS = 4 };

typedef union emu_cell {
    emu_touch few[EMU_FEW];
    uint64_t words[EMU_CELL_WORDS]; /* the last of a chain */
    struct {
        uint64_t first_words[EMU_CELL_WORDS - 1];
        union emu_cell *next;
    };
} emu_cell;

/* Zero-initialise it. */
typedef struct emu_line {
    emu_packing packing; /* of a few, only the count */
    emu_cell cell;
} emu_line;

/* For one thread at a time. */
typedef struct emu_cell_pool {
    emu_slabs *slabs;
    emu_cell *spare;
} emu_cell_pool;

/* Brings the chains of a wave's lines into the host's cache side by side, so that their misses overlap. */
void emu_send_for_chains(emu_line *const *lines, unsigned count);

void emu_line_unpack(const emu_line *line, emu_entries *entries);
void emu_line_pack(emu_line *line, const emu_entries *entries, emu_cell_pool *pool);

/* A null line has none. */
static inline void emu_line_read(const emu_line *line, emu_entries *entries) {
    entries->count = line ? line->packing.count : 0;
    if (entries->count > EMU_FEW)
        emu_line_unpack(line, entries);
    else if (entries->count)
        memcpy(entries->items, line->cell.few, sizeof line->cell.few);
}

static inline void emu_line_write(emu_line *line, const emu_entries *entries, emu_cell_pool *pool) {
    if (line->packing.count > EMU_FEW || entries->count > EMU_FEW) {
        emu_line_pack(line, entries, pool);
    } else {
        line->packing.count = (uint16_t)entries->count;
        memcpy(line->cell.few, entries->items, sizeof line->cell.few);
    }
}

#endif
