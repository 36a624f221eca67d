#include "checks/global/line.h"

#include "machine/wave.h"

enum { CELLS_AT_A_TIME = 32, WORDS_BEFORE_LINK = EMU_CELL_WORDS - 1 };

/* Beyond the line's own. */
static unsigned cells_for(unsigned words) {
    return words > EMU_CELL_WORDS ? (words - 2) / WORDS_BEFORE_LINK : 0;
}

static void give_back(emu_cell_pool *pool, emu_cell *cell) {
    cell->next = pool->spare;
    pool->spare = cell;
}

static emu_cell *take_cell(emu_cell_pool *pool) {
    if (!pool->spare) {
        emu_cell *fresh = emu_slabs_take(pool->slabs, CELLS_AT_A_TIME * sizeof *fresh);
        for (unsigned i = CELLS_AT_A_TIME; i-- > 0;)
            give_back(pool, &fresh[i]);
    }
    emu_cell *taken = pool->spare;
    pool->spare = taken->next;
    return taken;
}

void emu_send_for_chains(emu_line *const *lines, unsigned count) {
    struct walk {
        const emu_cell *cell;
        unsigned more;
    } walks[EMU_MAX_LANES];
    for (unsigned i = 0; i < count; i++)
        walks[i] = (struct walk){&lines[i]->cell, cells_for(lines[i]->packing.words)};
    while (count) {
        unsigned unfinished = 0;
        for (const struct walk *walk = walks; walk < walks + count; walk++) {
            if (walk->more) {
                __builtin_prefetch(walk->cell->next);
                walks[unfinished++] = (struct walk){walk->cell->next, walk->more - 1};
            }
        }
        count = unfinished;
    }
}

void emu_line_unpack(const emu_line *line, emu_entries *entries) {
    uint64_t words[EMU_MOST_PACKED_WORDS], *to = words;
    const emu_cell *cell = &line->cell;
    for (unsigned more = cells_for(line->packing.words); more; more--, cell = cell->next) {
        memcpy(to, cell->first_words, sizeof cell->first_words);
        to += WORDS_BEFORE_LINK;
    }
    memcpy(to, cell->words, sizeof cell->words);
    emu_unpack(line->packing, words, entries);
}

/* Gives the line as many cells as `words` need, and fills them. */
static void store(emu_line *line, emu_packing packing, const uint64_t *words, emu_cell_pool *pool) {
    unsigned old = cells_for(line->packing.words);
    emu_cell *cell = &line->cell;
    for (unsigned more = cells_for(packing.words); more; more--, cell = cell->next) {
        memcpy(cell->first_words, words, sizeof cell->first_words);
        words += WORDS_BEFORE_LINK;
        if (old)
            old--;
        else
            cell->next = take_cell(pool);
    }
    for (emu_cell *surplus = cell->next, *next = NULL; old; old--, surplus = next) {
        next = surplus->next;
        give_back(pool, surplus);
    }
    memcpy(cell->words, words, sizeof cell->words);
    line->packing = packing;
}

void emu_line_pack(emu_line *line, const emu_entries *entries, emu_cell_pool *pool) {
    uint64_t words[EMU_MOST_PACKED_WORDS];
    emu_packing packing = {.count = (uint16_t)entries->count};
    if (entries->count > EMU_FEW)
        packing = emu_pack(entries, words);
    else
        memcpy(words, entries->items, sizeof line->cell.few);
    store(line, packing, words, pool);
}
