/* Who has touched each byte of global memory in one launch.
 *
 * Memory is cut into lines, and a line lists the accesses that still matter, each with a mask of its bytes. A
 * wave nearly always touches whole lines, so that is one entry where a cell for each word would be eight. */
#ifndef EMULATOR_CHECKS_GLOBAL_SHADOW_H
#define EMULATOR_CHECKS_GLOBAL_SHADOW_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "checks/global/slabs.h"

enum { EMU_LINE_BYTES = 32, EMU_SHADOW_PAGE = 4096, EMU_STRIPES = 32 };

/* An entry with one of these sites is no access, but a note on the last change of its bytes: what a wave
 * acquires by reading them, or which lanes made it. */
enum { EMU_FIRST_NOTE = UINT16_MAX - 1, EMU_SIGNAL_SITE = EMU_FIRST_NOTE, EMU_LANES_SITE };

typedef struct emu_touch {
    uint32_t bytes; /* a bit for each of the line's */
    uint16_t site;
    uint16_t changes : 1, is_atomic : 1;
    uint16_t was_seen : 1; /* a change that an atomic has read, and so has arrived */
    /* A store of a value that another has stored too; or a load that comes after a store. */
    uint16_t is_of_common_value : 1;
    /* A store with which even one of the value that is there races: it stands for an earlier access of its
     * wave's, or it is atomic and another has changed that value. */
    uint16_t hides_access : 1;
    uint16_t is_of_one_lane : 1, lane : 10; /* see emu_touch_lane() */
    union {
        struct {
            uint32_t wave; /* its workgroup's number times EMU_MAX_WAVES, and its own */
            uint32_t tick;
        };
        struct emu_signal *signal;
        uint64_t lanes;
    };
} emu_touch;

/* Of a change whose lanes have `size` bytes each. Where a note gives the lanes, it counts among those. */
static inline unsigned emu_touch_lane(const emu_touch *touch, unsigned byte, unsigned size) {
    return touch->is_of_one_lane ? touch->lane : (byte + touch->lane - EMU_LINE_BYTES) / size % 64;
}

/* Oldest first. */
typedef struct emu_line {
    uint32_t count, capacity; /* the second is 0 while they fit here */
    union {
        emu_touch few[2];
        emu_touch *many;
    };
} emu_line;

static inline emu_touch *emu_touches_of(emu_line *line) {
    return line->capacity ? line->many : line->few;
}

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
    emu_ring rings[EMU_RINGS];
} emu_stripe;

typedef struct emu_shadow {
    emu_stripe stripes[EMU_STRIPES];
    _Atomic size_t bytes; /* of host memory, but for the rings */
    _Atomic size_t bytes_of_rings[EMU_RINGS];
    uint64_t effort;      /* the factor on the archive's limits */
    pthread_mutex_t lock; /* over what follows */
    emu_slabs slabs;
    struct emu_shadow_page *first_page, *last_page; /* in the order of their memory, which is the fastest */
    void *outgrown[32]; /* lists of room for touches, by the logarithm of how many */
} emu_shadow;

static inline unsigned emu_stripe_of(uint64_t address) {
    return (unsigned)(address / EMU_SHADOW_PAGE * 0x9e3779b97f4a7c15U >> 59);
}

emu_shadow *emu_shadow_create(uint64_t effort);
void emu_shadow_free(emu_shadow *shadow); /* or null */
size_t emu_shadow_size(const emu_shadow *shadow);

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
void emu_line_grow(emu_shadow *shadow, emu_line *line);

static inline void emu_line_add(emu_shadow *shadow, emu_line *line, emu_touch touch) {
    if (line->count == (line->capacity ? line->capacity : 2))
        emu_line_grow(shadow, line);
    emu_touches_of(line)[line->count++] = touch;
}

/* Calls `visit` for every entry that is a signal. */
void emu_shadow_each_signal(emu_shadow *shadow, void (*visit)(struct emu_signal *signal));

/* Calls `visit` with the address and the lines of every page. */
void emu_shadow_each_page(emu_shadow *shadow, void (*visit)(void *context, uint64_t address, emu_line *lines),
                          void *context);

#endif
