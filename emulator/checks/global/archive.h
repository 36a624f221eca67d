/* The accesses that a line has no room for, or that a store has replaced, but that a later one may race with.
 *
 * Each line has a chain of them for each shelf, newest first. Their links lie in a ring of the line's stripe,
 * under that lock. A full ring grows while there is room, and then loses its oldest; a search that comes to
 * such a loss says so. */
#ifndef EMULATOR_CHECKS_GLOBAL_ARCHIVE_H
#define EMULATOR_CHECKS_GLOBAL_ARCHIVE_H

#include "checks/global/shadow.h"

/* One line's part of the archive. */
typedef struct emu_dossier {
    emu_shadow *shadow;
    emu_line *line;
    uint64_t address;
} emu_dossier;

/* A bit for each that holds anything of the line's page. */
static inline unsigned emu_shelves_in_use(emu_dossier of) {
    return emu_page_of(of.line, of.address)->shelves;
}

/* Null if its page has none on that shelf. */
static inline emu_chain *emu_chain_of(emu_dossier of, emu_shelf shelf) {
    emu_chain *chains = emu_page_of(of.line, of.address)->chains[shelf];
    return chains ? &chains[of.address % EMU_SHADOW_PAGE / EMU_LINE_BYTES] : NULL;
}

static inline bool emu_archive_has(emu_dossier of, emu_shelf shelf, uint32_t bytes) {
    const emu_chain *chain = emu_chain_of(of, shelf);
    return chain && chain->bytes & bytes;
}

void emu_archive_add(emu_dossier of, emu_shelf shelf, emu_touch touch);
void emu_archive_forget(emu_dossier of, emu_shelf shelf, uint32_t bytes);

/* Gets the part of an access that has the bytes in question, and returns those for which it is of no more
 * use. It may add to other shelves, and take from the bytes that are `wanted`. */
typedef uint32_t emu_archive_visitor(void *context, emu_touch *touch, uint32_t *wanted);

/* False if some that are wanted have been lost, or if the stripe's searches have been too long already. */
bool emu_archive_search(emu_dossier of, emu_shelf shelf, uint32_t wanted, emu_archive_visitor *visit,
                        void *context);

#endif
