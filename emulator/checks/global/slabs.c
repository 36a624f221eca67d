#include "checks/global/slabs.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "support/error.h"
#include "support/memory.h"

enum { HUGE_PAGE = 2 << 20, SMALL_SHADOW = 8 * HUGE_PAGE, MOST_SPARE = 128 };

typedef struct emu_slab {
    struct emu_slab *next;
    size_t size;
} slab;

static _Atomic(slab *) spare_slabs;

static slab *take_huge_slab(emu_slabs *slabs) {
    if (!slabs->spare)
        slabs->spare = atomic_exchange(&spare_slabs, NULL);
    slab *taken = slabs->spare;
    if (taken) {
        slabs->spare = taken->next;
        return taken;
    }
    if (!(taken = aligned_alloc(HUGE_PAGE, HUGE_PAGE)))
        wc_panic("out of memory");
    /* A huge page is all there at its first use, which would be a large share of a small shadow. */
    madvise(taken, HUGE_PAGE, slabs->total < (size_t)SMALL_SHADOW ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
    return taken;
}

static void add_slab(emu_slabs *slabs, size_t bytes) {
    const size_t total = slabs->total;
    const size_t step = total < HUGE_PAGE ? WC_MIN(total, (size_t)HUGE_PAGE / 32) : HUGE_PAGE;
    const size_t size = WC_MAX(sizeof(slab) + bytes, step);
    slab *added = size == HUGE_PAGE ? take_huge_slab(slabs) : wc_realloc(NULL, size, 1);
    *added = (slab){slabs->used, size};
    slabs->used = added;
    slabs->next = (uint8_t *)(added + 1);
    slabs->room = size - sizeof *added;
    slabs->total = total + size;
}

void *emu_slabs_take(emu_slabs *slabs, size_t bytes) {
    pthread_mutex_lock(&slabs->lock);
    if (bytes > slabs->room)
        add_slab(slabs, bytes);
    void *taken = slabs->next;
    slabs->next += bytes;
    slabs->room -= bytes;
    pthread_mutex_unlock(&slabs->lock);
    return taken;
}

/* Moves huge slabs to `kept` while there is room, and frees the rest. */
static void sort_out(slab *list, slab **kept, unsigned *count) {
    for (slab *next = NULL; list; list = next) {
        next = list->next;
        if (list->size != HUGE_PAGE || *count == MOST_SPARE) {
            free(list);
            continue;
        }
        list->next = *kept;
        *kept = list;
        ++*count;
    }
}

void emu_slabs_free(emu_slabs *slabs) {
    slab *kept = NULL;
    unsigned count = 0;
    sort_out(slabs->used, &kept, &count);
    sort_out(slabs->spare, &kept, &count);
    if (kept)
        sort_out(atomic_exchange(&spare_slabs, kept), NULL, &(unsigned){MOST_SPARE});
}
