/* Who has touched each byte of global memory in one launch. Memory is cut into lines, each with its entries.
 */
#ifndef EMULATOR_CHECKS_GLOBAL_SHADOW_H
#define EMULATOR_CHECKS_GLOBAL_SHADOW_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "checks/global/line.h"

enum { EMU_SHADOW_PAGE = 4096, EMU_STRIPES = 32 };
enum { EMU_LINES_PER_PAGE = EMU_SHADOW_PAGE / EMU_LINE_BYTES };

/* See originals.h. */
typedef struct emu_originals {
    uint32_t kept[EMU_LINES_PER_PAGE]; /* a bit for each byte */
    uint8_t bytes[EMU_SHADOW_PAGE];
} emu_originals;

/* See archive.h. An access searches only the shelves that it could race with. */
typedef enum emu_shelf {
    EMU_PLAIN_LOADS,
    EMU_LOADS_AFTER_STORES, /* those that are `is_of_common_value` */
    EMU_ATOMIC_LOADS,
    EMU_ATOMIC_CHANGES,
    EMU_PLAIN_STORES, /* of the value that is there */
    /* The rest come before a store that is there: those at odds with its value, and stores of that value. */
    EMU_OVERWRITTEN,
    EMU_REPEATED,
    EMU_SHELVES
} emu_shelf;

typedef struct emu_chain {
    uint32_t newest; /* a link's serial number, from 1 */
    uint32_t bytes;  /* its links count for no others */
} emu_chain;

/* The shelves from EMU_OVERWRITTEN on have a ring of their own, since they fill fast and are seldom searched.
 */
enum { EMU_RING_OF_UNORDERED, EMU_RING_OF_REPLACED, EMU_RINGS };

typedef struct emu_ring {
    struct emu_link *links;
    uint32_t capacity, lost, newest; /* the last two are serial numbers */
    uint64_t steps;
} emu_ring;

typedef struct emu_shadow_page {
    struct emu_shadow_page *next; /* that was made */
    uint64_t address;
    emu_line lines[EMU_LINES_PER_PAGE];
    emu_originals *originals; /* or null */
    unsigned shelves;         /* a bit for each that has chains */
    emu_chain *chains[EMU_SHELVES];
} emu_shadow_page;

static inline emu_shadow_page *emu_page_of(emu_line *line, uint64_t address) {
    char *lines = (char *)(line - address % EMU_SHADOW_PAGE / EMU_LINE_BYTES);
    return (emu_shadow_page *)(lines - offsetof(emu_shadow_page, lines));
}

/* Pages are dealt out to stripes, and a stripe's lock guards its pages. */
typedef struct emu_stripe {
    pthread_mutex_t lock;
    struct emu_page_entry *pages; /* an open hash table */
    size_t count, capacity;
    emu_cell_pool cells;
    emu_ring rings[EMU_RINGS];
} emu_stripe;

typedef struct emu_shadow {
    emu_stripe stripes[EMU_STRIPES];
    emu_slabs slabs; /* all of its memory, but for the rings */
    _Atomic size_t bytes_of_rings[EMU_RINGS];
    uint64_t effort;                                /* the factor on the archive's limits */
    pthread_mutex_t lock;                           /* over the list of pages */
    struct emu_shadow_page *first_page, *last_page; /* in the order of their memory, which is the fastest */
    bool has_dropped_signals;
} emu_shadow;

static inline unsigned emu_stripe_of(uint64_t address) {
    return (unsigned)(address / EMU_SHADOW_PAGE * 0x9e3779b97f4a7c15U >> 59);
}

emu_shadow *emu_shadow_create(uint64_t effort);
void emu_shadow_free(emu_shadow *shadow); /* or null */
size_t emu_shadow_size(const emu_shadow *shadow);

static inline size_t emu_shadow_size_without_rings(const emu_shadow *shadow) {
    return atomic_load_explicit(&shadow->slabs.total, memory_order_relaxed);
}

/* `stripes` has a bit for each. */
void emu_shadow_lock(emu_shadow *shadow, uint32_t stripes);
void emu_shadow_unlock(emu_shadow *shadow, uint32_t stripes);

/* The line that holds `address`; the rest of its page follow it. The second gives null if it has none. */
emu_line *emu_shadow_line(emu_shadow *shadow, uint64_t address);
emu_line *emu_shadow_find(const emu_shadow *shadow, uint64_t address);

enum { EMU_PAGE_CACHE_BITS = 11 };

/* One thread's latest pages. They never move, so this needs no lock. */
typedef struct emu_page_cache {
    struct emu_cached_page {
        uint64_t number;
        emu_line *lines;
    } pages[1 << EMU_PAGE_CACHE_BITS];
} emu_page_cache;

static inline struct emu_cached_page *emu_cached_page_for(emu_page_cache *cache, uint64_t address) {
    return &cache->pages[address / EMU_SHADOW_PAGE * 0x9e3779b97f4a7c15U >> (64 - EMU_PAGE_CACHE_BITS)];
}

/* Or null. */
static inline emu_line *emu_cached_line(emu_page_cache *cache, uint64_t address) {
    const struct emu_cached_page *page = emu_cached_page_for(cache, address);
    const bool is_there = page->number == address / EMU_SHADOW_PAGE && page->lines;
    return is_there ? page->lines + address % EMU_SHADOW_PAGE / EMU_LINE_BYTES : NULL;
}

void emu_page_add_originals(emu_shadow *shadow, emu_shadow_page *owner);
void emu_page_add_chains(emu_shadow *shadow, emu_shadow_page *owner, emu_shelf shelf);

/* Calls `drop` for every entry that is a signal, unless it has done so before. The entries stay, but their
 * signals must not be used. */
void emu_shadow_drop_signals(emu_shadow *shadow, void (*drop)(struct emu_signal *signal));

/* Calls `visit` with the address and the lines of every page. */
void emu_shadow_each_page(emu_shadow *shadow, void (*visit)(void *context, uint64_t address, emu_line *lines),
                          void *context);

#endif
