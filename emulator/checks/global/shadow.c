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
    for (unsigned i = 0; i < EMU_STRIPES; i++)
        shadow->stripes[i].lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    shadow->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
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
    return sizeof *shadow + shadow->bytes + shadow->bytes_of_rings[EMU_RING_OF_UNORDERED] +
           shadow->bytes_of_rings[EMU_RING_OF_REPLACED];
}

/* The caller has the shadow's lock. */
static void *take(emu_shadow *shadow, size_t bytes) {
    void *taken = emu_slabs_take(&shadow->slabs, bytes);
    atomic_store_explicit(&shadow->bytes, shadow->slabs.total, memory_order_relaxed);
    return taken;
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
    pthread_mutex_lock(&shadow->lock);
    page *made = take(shadow, sizeof *made);
    *made = (page){.address = address & -(uint64_t)EMU_SHADOW_PAGE};
    *(shadow->last_page ? &shadow->last_page->next : &shadow->first_page) = made;
    shadow->last_page = made;
    pthread_mutex_unlock(&shadow->lock);
    *place_of(stripe, address / EMU_SHADOW_PAGE) = (page_entry){address / EMU_SHADOW_PAGE, made};
    return &made->lines[address % EMU_SHADOW_PAGE / EMU_LINE_BYTES];
}

void emu_page_add_originals(emu_shadow *shadow, emu_shadow_page *owner) {
    pthread_mutex_lock(&shadow->lock);
    owner->originals = take(shadow, sizeof *owner->originals);
    pthread_mutex_unlock(&shadow->lock);
    memset(owner->originals->kept, 0, sizeof owner->originals->kept);
}

void emu_page_add_chains(emu_shadow *shadow, emu_shadow_page *owner, emu_shelf shelf) {
    const size_t bytes = EMU_LINES_PER_PAGE * sizeof(emu_chain);
    pthread_mutex_lock(&shadow->lock);
    owner->chains[shelf] = take(shadow, bytes);
    pthread_mutex_unlock(&shadow->lock);
    memset(owner->chains[shelf], 0, bytes);
    owner->shelves |= 1U << shelf;
}

void emu_line_grow(emu_shadow *shadow, emu_line *line) {
    const uint32_t capacity = 2 * line->count;
    void **fitting = &shadow->outgrown[__builtin_ctz(capacity)], **smaller = fitting - 1;
    pthread_mutex_lock(&shadow->lock);
    void *many = *fitting;
    if (many)
        *fitting = *(void **)many;
    else
        many = take(shadow, capacity * sizeof(emu_touch));
    memcpy(many, emu_touches_of(line), line->count * sizeof(emu_touch));
    if (line->capacity) {
        *(void **)line->many = *smaller;
        *smaller = line->many;
    }
    pthread_mutex_unlock(&shadow->lock);
    line->many = many;
    line->capacity = capacity;
}

static void each_signal_of(page *searched, void (*visit)(struct emu_signal *signal)) {
    for (unsigned i = 0; i < EMU_LINES_PER_PAGE; i++) {
        const emu_touch *touches = emu_touches_of(&searched->lines[i]);
        for (uint32_t j = 0; j < searched->lines[i].count; j++)
            if (touches[j].site == EMU_SIGNAL_SITE)
                visit(touches[j].signal);
    }
}

void emu_shadow_each_signal(emu_shadow *shadow, void (*visit)(struct emu_signal *signal)) {
    for (page *each = shadow->first_page; each; each = each->next)
        each_signal_of(each, visit);
}

void emu_shadow_each_page(emu_shadow *shadow, void (*visit)(void *context, uint64_t address, emu_line *lines),
                          void *context) {
    for (page *each = shadow->first_page; each; each = each->next)
        visit(context, each->address, each->lines);
}
