#include "checks/global/archive.h"

#include <stdlib.h>

#include "support/memory.h"

enum {
    LEAST_LINKS = 64,          /* in a ring */
    ROOM = 2 << 20,            /* in bytes, for the rings of one kind */
    SHARE_OF_SHADOW = 4,       /* or, for unordered accesses, this part of the other records */
    STEPS = 1 << 19,           /* of all the searches in a stripe */
    MORE_STEPS_FOR_A_LINK = 64 /* so that their cost grows no faster than the launch */
};

typedef struct emu_link {
    emu_touch touch;
    emu_chain older;
} link;

static unsigned kind_of_ring(emu_shelf shelf) {
    return shelf < EMU_OVERWRITTEN ? EMU_RING_OF_UNORDERED : EMU_RING_OF_REPLACED;
}

static emu_ring *ring_of(emu_dossier of, emu_shelf shelf) {
    return &of.shadow->stripes[emu_stripe_of(of.address)].rings[kind_of_ring(shelf)];
}

/* Null if it has been lost. */
static link *link_numbered(const emu_ring *ring, uint32_t serial) {
    return serial > ring->lost ? &ring->links[serial & (ring->capacity - 1)] : NULL;
}

static bool grow(emu_shadow *shadow, emu_ring *ring, unsigned kind) {
    const uint32_t capacity = WC_MAX(2 * ring->capacity, (uint32_t)LEAST_LINKS);
    const size_t more = (capacity - ring->capacity) * sizeof(link);
    const size_t share =
        kind == EMU_RING_OF_UNORDERED ? emu_shadow_size_without_rings(shadow) / SHARE_OF_SHADOW : 0;
    const size_t room = WC_MAX(share, (size_t)ROOM) * shadow->effort;
    if (ring->capacity && shadow->bytes_of_rings[kind] + more > room)
        return false;
    shadow->bytes_of_rings[kind] += more;
    link *links = wc_realloc(NULL, capacity, sizeof *links);
    for (uint32_t serial = ring->newest; serial > ring->lost; serial--)
        links[serial & (capacity - 1)] = *link_numbered(ring, serial);
    free(ring->links);
    ring->links = links;
    ring->capacity = capacity;
    return true;
}

void emu_archive_add(emu_dossier of, emu_shelf shelf, emu_touch touch) {
    emu_ring *ring = ring_of(of, shelf);
    if (!emu_chain_of(of, shelf))
        emu_page_add_chains(of.shadow, emu_page_of(of.line, of.address), shelf);
    emu_chain *chain = emu_chain_of(of, shelf);
    if (ring->newest == UINT32_MAX) {
        ring->lost = ring->newest; /* it has no more numbers */
    } else {
        if (ring->newest - ring->lost == ring->capacity && !grow(of.shadow, ring, kind_of_ring(shelf)))
            ring->lost++;
        ring->links[++ring->newest & (ring->capacity - 1)] = (link){touch, *chain};
    }
    *chain = (emu_chain){ring->newest, chain->bytes | touch.bytes};
}

void emu_archive_forget(emu_dossier of, emu_shelf shelf, uint32_t bytes) {
    emu_chain *chain = emu_chain_of(of, shelf);
    if (chain)
        chain->bytes &= ~bytes;
}

static bool take_step(const emu_shadow *shadow, emu_ring *ring) {
    const uint64_t most = (STEPS + (uint64_t)MORE_STEPS_FOR_A_LINK * ring->newest) * shadow->effort;
    ring->steps += ring->steps < most;
    return ring->steps < most;
}

/* A visit can move the links or lose some, so they are known by their numbers. */
bool emu_archive_search(emu_dossier of, emu_shelf shelf, uint32_t wanted, emu_archive_visitor *visit,
                        void *context) {
    emu_ring *ring = ring_of(of, shelf);
    emu_chain *const whole = emu_chain_of(of, shelf);
    emu_chain rest = whole ? *whole : (emu_chain){0};
    for (uint32_t newer = 0; (wanted &= rest.bytes);) {
        const uint32_t serial = rest.newest;
        if (!link_numbered(ring, serial) || !take_step(of.shadow, ring))
            return false;
        link it = *link_numbered(ring, serial);
        emu_touch part = it.touch;
        if (part.bytes &= wanted)
            it.touch.bytes &= ~visit(context, &part, &wanted);
        it.touch.bytes &= rest.bytes;
        rest = (emu_chain){it.older.newest, it.older.bytes & rest.bytes};
        if (!link_numbered(ring, serial))
            continue;
        *link_numbered(ring, serial) = it;
        if (it.touch.bytes)
            newer = serial;
        else
            *(newer ? &link_numbered(ring, newer)->older : whole) = rest;
    }
    return true;
}
