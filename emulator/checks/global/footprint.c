#include "checks/global/footprint.h"

#include <stdlib.h>
#include <string.h>

_Static_assert((int)EMU_STRIP_BYTES == EMU_LINE_BYTES && (int)EMU_PATCH_BYTES == EMU_SHADOW_PAGE,
               "a line of the shadow becomes a strip");

/* A strip names one instruction, so several that share its bytes out take a patch each. Past this many, the
 * last is blamed for the rest. */
enum { LAYERS = 4 };

typedef struct survey {
    emu_footprint *footprint;
    const emu_sites *sites;
    emu_use *uses;             /* of each site */
    unsigned depths[EMU_USES]; /* the layers that this page has needed */
    emu_strip layers[EMU_USES][LAYERS][EMU_PATCH_STRIPS];
} survey;

static void add_patch(emu_footprint *footprint, const emu_patch *head, const emu_strip *strips) {
    const size_t size = (head->is_whole ? 1U : (size_t)(head->end - head->first)) * sizeof *strips;
    emu_patch *patch = wc_realloc(NULL, 1, sizeof *patch + size);
    *patch = *head;
    memcpy(patch->strips, strips, size);
    WC_PUSH(&footprint->patches, patch);
}

void emu_footprint_add(emu_footprint *footprint, uint64_t page, emu_use use,
                       const emu_strip strips[EMU_PATCH_STRIPS]) {
    unsigned first = 0, end = EMU_PATCH_STRIPS, alike = 0;
    while (first < end && !strips[first].bytes)
        first++;
    if (first == end)
        return;
    while (!strips[end - 1].bytes)
        end--;
    while (alike < end && strips[alike].bytes == UINT32_MAX && strips[alike].place == strips[0].place)
        alike++;
    add_patch(footprint, &(emu_patch){page, use, (uint8_t)first, (uint8_t)end, alike == EMU_PATCH_STRIPS},
              strips + first);
}

void emu_footprint_add_whole(emu_footprint *footprint, uint64_t page, emu_use use) {
    add_patch(footprint, &(emu_patch){page, use, 0, EMU_PATCH_STRIPS, true}, &(emu_strip){UINT32_MAX, 0});
}

void emu_footprint_free(emu_footprint *footprint) {
    for (size_t i = 0; i < footprint->patches.count; i++)
        free(footprint->patches.items[i]);
    free((void *)footprint->patches.items);
    free(footprint->places.items);
    *footprint = (emu_footprint){0};
}

static emu_use use_of(const emu_site *site) {
    const bool is_atomic = site->coherence.atomic_scopes >> WC_MEMORY_DEVICE & 1;
    if (site->use == EMU_SITE_LOADS)
        return is_atomic || site->watches || site->feeds_atomic ? EMU_USE_ATOMIC_LOAD : EMU_USE_LOAD;
    return is_atomic || site->was_watched || site->use == EMU_SITE_UPDATES ? EMU_USE_ATOMIC_CHANGE
                                                                           : EMU_USE_STORE;
}

static void add_touch(survey *page, unsigned line, const emu_touch *touch, emu_use use) {
    uint32_t bytes = touch->bytes;
    for (unsigned layer = 0; bytes; layer++) {
        if (layer == page->depths[use])
            memset(page->layers[use][page->depths[use]++], 0, sizeof page->layers[use][layer]);
        emu_strip *strip = &page->layers[use][layer][line];
        if (!strip->bytes)
            strip->place = touch->site;
        if (strip->place == touch->site || layer == LAYERS - 1)
            strip->bytes |= bytes;
        bytes &= ~strip->bytes;
    }
}

static void add_page(void *context, uint64_t address, emu_line *lines) {
    survey *page = context;
    memset(page->depths, 0, sizeof page->depths);
    for (unsigned line = 0; line < EMU_PATCH_STRIPS; line++) {
        emu_entries entries;
        emu_line_read(&lines[line], &entries);
        __builtin_prefetch(emu_host_pointer((uintptr_t)&lines[line] + EMU_PATCH_STRIPS * sizeof *lines), 0,
                           2);
        EMU_FOR_ENTRIES(touch, &entries) {
            if (touch->site >= EMU_FIRST_NOTE)
                continue;
            add_touch(page, line, touch, page->uses[touch->site]);
            if (touch->changes && emu_site_numbered(page->sites, touch->site)->resets_flag)
                add_touch(page, line, touch, EMU_USE_ATOMIC_LOAD);
        }
    }
    for (emu_use use = 0; use < EMU_USES; use++)
        for (unsigned layer = 0; layer < page->depths[use]; layer++)
            emu_footprint_add(page->footprint, address, use, page->layers[use][layer]);
}

static int compare_patches(const void *left, const void *right) {
    const emu_patch *a = *(emu_patch *const *)left, *b = *(emu_patch *const *)right;
    return a->page != b->page ? (a->page > b->page) - (a->page < b->page) : a->first - b->first;
}

/* The runtime's own memory has no shadow, but this word orders the grids as any counter would. */
static void add_multi_grid_barrier(emu_footprint *footprint, uint64_t word) {
    emu_strip strips[EMU_PATCH_STRIPS] = {0};
    strips[word % EMU_PATCH_BYTES / EMU_STRIP_BYTES].bytes = 1U << word % EMU_STRIP_BYTES;
    emu_footprint_add(footprint, word - word % EMU_PATCH_BYTES, EMU_USE_ATOMIC_CHANGE, strips);
    footprint->acquires = true;
}

void emu_take_footprint(const emu_launch_global *launch, emu_footprint *footprint) {
    footprint->is_partial = launch->has_stopped;
    if (!launch->sites->count)
        return;
    survey pages; /* its layers are cleared as they are needed */
    pages.footprint = footprint;
    pages.sites = launch->sites;
    pages.uses = wc_calloc(launch->sites->count, sizeof *pages.uses);
    for (unsigned i = 0; i < launch->sites->count; i++) {
        const emu_site *site = emu_site_numbered(launch->sites, i);
        pages.uses[i] = use_of(site);
        WC_PUSH(&footprint->places,
                (emu_code_place){site->op->instruction->text, site->op->address, site->callers});
        footprint->acquires |= site->acquires || site->watches;
        footprint->polls |= site->watches;
        footprint->loads_flag |= site->watches && site->use == EMU_SITE_LOADS;
        footprint->has_system_atomics |=
            pages.uses[i] == EMU_USE_ATOMIC_CHANGE &&
            (site->coherence.atomic_scopes | site->coherence.ambiguous_scopes) >> WC_MEMORY_SYSTEM & 1;
        footprint->hides_atomic_stores |=
            site->use == EMU_SITE_STORES && site->coherence.ambiguous_scopes >> WC_MEMORY_DEVICE & 1;
    }
    emu_shadow_each_page(launch->shadow, add_page, &pages);
    free(pages.uses);
    if (launch->has_met_other_grids)
        add_multi_grid_barrier(footprint, launch->grid->launch->multi_grid_barrier);
    /* So that a finding names the first byte of a race, wherever the allocation lies. */
    if (footprint->patches.count)
        qsort((void *)footprint->patches.items, footprint->patches.count, sizeof(emu_patch *),
              compare_patches);
}
