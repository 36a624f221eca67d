#include "checks/global/shadow.h"

#include <stdlib.h>
#include <string.h>

#include "support/memory.h"

typedef emu_shadow_page page;

/* The number is here, so that a search touches no page. */
typedef struct emu_page_entry {
    uint64_t number;
    page *page; /* null in a free entry */
} page_entry;

emu_shadow *emu_shadow_create(uint64_t effort) {
    emu_shadow *shadow = wc_calloc(1, sizeof *shadow);
    shadow->effort = effort;
    for (unsigned i = 0; i < EMU_STRIPES; i++) {
        shadow->stripes[i].lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        shadow->stripes[i].cells.slabs = &shadow->slabs;
    }
    shadow->slabs.lock = shadow->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return shadow;
}

void emu_shadow_free(emu_shadow *shadow) {
    if (!shadow)
        return;
    for (emu_stripe *stripe = shadow->stripes; stripe < shadow->stripes + EMU_STRIPES; stripe++) {
        free(stripe->pages);
        for (unsigned i = 0; i < EMU_RINGS; i++)
            free(stripe->rings[i].links);
    }
    emu_slabs_free(&shadow->slabs);
    free(shadow);
}

size_t emu_shadow_size(const emu_shadow *shadow) {
    return sizeof *shadow + emu_shadow_size_without_rings(shadow) +
           shadow->bytes_of_rings[EMU_RING_OF_UNORDERED] + shadow->bytes_of_rings[EMU_RING_OF_REPLACED];
}

void emu_shadow_lock(emu_shadow *shadow, uint32_t stripes) {
    for (; stripes; stripes &= stripes - 1)
        pthread_mutex_lock(&shadow->stripes[__builtin_ctz(stripes)].lock);
}

void emu_shadow_unlock(emu_shadow *shadow, uint32_t stripes) {
    for (; stripes; stripes &= stripes - 1)
        pthread_mutex_unlock(&shadow->stripes[__builtin_ctz(stripes)].lock);
}

/* The page's place in the table, or the free one that it would take. */
static page_entry *place_of(const emu_stripe *stripe, uint64_t number) {
    size_t at = number * 0xd6e8feb86659fd93U >> 32;
    while (stripe->pages[at &= stripe->capacity - 1].page && stripe->pages[at].number != number)
        at++;
    return &stripe->pages[at];
}

static void make_room(emu_stripe *stripe) {
    page_entry *old = stripe->pages;
    const size_t old_capacity = stripe->capacity;
    stripe->capacity = WC_MAX(2 * old_capacity, 4U);
    stripe->pages = wc_calloc(stripe->capacity, sizeof *stripe->pages);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].page)
            *place_of(stripe, old[i].number) = old[i];
    free(old);
}

emu_line *emu_shadow_find(const emu_shadow *shadow, uint64_t address) {
    const emu_stripe *stripe = &shadow->stripes[emu_stripe_of(address)];
    page *found = stripe->count ? place_of(stripe, address / EMU_SHADOW_PAGE)->page : NULL;
    return found ? &found->lines[address % EMU_SHADOW_PAGE / EMU_LINE_BYTES] : NULL;
}

emu_line *emu_shadow_line(emu_shadow *shadow, uint64_t address) {
    emu_line *line = emu_shadow_find(shadow, address);
    if (line)
        return line;
    emu_stripe *stripe = &shadow->stripes[emu_stripe_of(address)];
    if (2 * ++stripe->count > stripe->capacity)
        make_room(stripe);
    page *made = emu_slabs_take(&shadow->slabs, sizeof *made);
    *made = (page){.address = address & -(uint64_t)EMU_SHADOW_PAGE};
    pthread_mutex_lock(&shadow->lock);
    *(shadow->last_page ? &shadow->last_page->next : &shadow->first_page) = made;
    shadow->last_page = made;
    pthread_mutex_unlock(&shadow->lock);
    *place_of(stripe, address / EMU_SHADOW_PAGE) = (page_entry){address / EMU_SHADOW_PAGE, made};
    return &made->lines[address % EMU_SHADOW_PAGE / EMU_LINE_BYTES];
}

void emu_page_add_originals(emu_shadow *shadow, emu_shadow_page *owner) {
    owner->originals = emu_slabs_take(&shadow->slabs, sizeof *owner->originals);
    memset(owner->originals->kept, 0, sizeof owner->originals->kept);
}

void emu_page_add_chains(emu_shadow *shadow, emu_shadow_page *owner, emu_shelf shelf) {
    const size_t bytes = EMU_LINES_PER_PAGE * sizeof(emu_chain);
    owner->chains[shelf] = emu_slabs_take(&shadow->slabs, bytes);
    memset(owner->chains[shelf], 0, bytes);
    owner->shelves |= 1U << shelf;
}

static void each_signal_of(const page *searched, void (*visit)(struct emu_signal *signal)) {
    emu_entries entries;
    for (unsigned i = 0; i < EMU_LINES_PER_PAGE; i++) {
        emu_line_read(&searched->lines[i], &entries);
        EMU_FOR_ENTRIES(entry, &entries)
            if (entry->site == EMU_SIGNAL_SITE)
                visit(entry->signal);
    }
}

void emu_shadow_drop_signals(emu_shadow *shadow, void (*drop)(struct emu_signal *signal)) {
    for (page *each = shadow->first_page; each && !shadow->has_dropped_signals; each = each->next)
        each_signal_of(each, drop);
    shadow->has_dropped_signals = true;
}

void emu_shadow_each_page(emu_shadow *shadow, void (*visit)(void *context, uint64_t address, emu_line *lines),
                          void *context) {
    for (page *each = shadow->first_page; each; each = each->next)
        visit(context, each->address, each->lines);
}
