#include "checks/global/originals.h"

#include "machine/vgpr.h"

static void keep_piece(const emu_global_access *a, const emu_piece *p) {
    emu_shadow_page *page = emu_page_of(emu_line_at(a, p->line_address), p->line_address);
    if (!page->originals)
        emu_page_add_originals(a->launch->shadow, page);
    const size_t place = p->line_address % EMU_SHADOW_PAGE;
    const uint8_t *memory = emu_host_pointer(p->line_address);
    uint32_t *kept = &page->originals->kept[place / EMU_LINE_BYTES];
    const uint32_t fresh = p->bytes & ~*kept;
    *kept |= fresh;
    if (fresh == UINT32_MAX)
        memcpy(page->originals->bytes + place, memory, EMU_LINE_BYTES);
    else
        EMU_FOR_ACTIVE(byte, fresh)
            page->originals->bytes[place + byte] = memory[byte];
}

/* A flag may be set by another launch, and the host may change its memory as soon as it sees a flag. So what
 * is only read there is kept too. */
void emu_keep_originals(const emu_global_access *a, const emu_run *runs, unsigned count) {
    emu_launch_global *launch = a->launch;
    if (!a->touch.changes && !a->acquires && !a->region->is_shared_with_host)
        return;
    /* The launch's own records come first. */
    if (emu_shadow_size_without_rings(launch->shadow) > launch->memory_limit / 2) {
        launch->keeps_originals = false;
        return;
    }
    for (const emu_run *run = runs; run < runs + count; run++)
        EMU_FOR_PIECES(piece, a->event, run)
            keep_piece(a, &piece);
}

static void restore_piece(emu_launch_global *rehearsal, const emu_piece *p) {
    emu_line *line = emu_shadow_find(rehearsal->rewound, p->line_address);
    const emu_originals *originals = line ? emu_page_of(line, p->line_address)->originals : NULL;
    const size_t place = p->line_address % EMU_SHADOW_PAGE;
    const uint32_t of_past = emu_overlay_stored(&rehearsal->past, p->line_address);
    const uint32_t known = of_past | (originals ? originals->kept[place / EMU_LINE_BYTES] : 0);
    const uint32_t missing = known ? known & ~emu_overlay_stored(rehearsal->overlay, p->line_address) : 0;
    if (!missing)
        return;
    uint8_t bytes[EMU_LINE_BYTES] = {0};
    if (originals)
        memcpy(bytes, originals->bytes + place, sizeof bytes);
    if (of_past)
        emu_overlay_patch(&rehearsal->past, p->line_address, sizeof bytes, bytes);
    if (missing == UINT32_MAX)
        emu_overlay_store(rehearsal->overlay, p->line_address, sizeof bytes, bytes);
    else
        EMU_FOR_ACTIVE(byte, missing)
            emu_overlay_store(rehearsal->overlay, p->line_address + byte, 1, bytes + byte);
}

void emu_restore_originals(const emu_global_access *a, const emu_run *runs, unsigned count) {
    for (const emu_run *run = runs; run < runs + count; run++)
        EMU_FOR_PIECES(piece, a->event, run)
            restore_piece(a->launch, &piece);
}
