/* What the shadow says of one line of memory: a list of the accesses that still matter, each with a mask of
 * its bytes. A wave nearly always touches whole lines, so that is one entry where a cell for each word would
 * be eight. */
#ifndef EMULATOR_CHECKS_GLOBAL_TOUCH_H
#define EMULATOR_CHECKS_GLOBAL_TOUCH_H

#include <stdint.h>

#include "support/error.h"

enum { EMU_LINE_BYTES = 32 };

/* An entry with one of these sites is no access, but a note on the last change of its bytes: what a wave
 * acquires by reading them, or which lanes made it. */
enum { EMU_FIRST_NOTE = UINT16_MAX - 1, EMU_SIGNAL_SITE = EMU_FIRST_NOTE, EMU_LANES_SITE };

typedef struct emu_touch {
    uint32_t bytes; /* a bit for each of the line's */
    uint16_t site;
    union {
        struct {
            uint16_t changes : 1, is_atomic : 1;
            /* A store of a value that another has stored too; or a load that comes after a store. */
            uint16_t is_of_common_value : 1;
            /* A store with which even one of the value that is there races: it stands for an earlier access
             * of its wave's, or it is atomic and another has changed that value. */
            uint16_t hides_access : 1;
            uint16_t was_seen : 1;                  /* a change that an atomic has read, and so has arrived */
            uint16_t is_of_one_lane : 1, lane : 10; /* see emu_touch_lane() */
        };
        uint16_t traits; /* none in a note */
    };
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

/* retention.c leaves a byte at most six loads and three changes, plain and atomic each, and it has two notes.
 */
enum { EMU_MOST_ENTRIES = 32 * EMU_LINE_BYTES };

/* Oldest first. */
typedef struct emu_entries {
    unsigned count;
    emu_touch items[EMU_MOST_ENTRIES];
} emu_entries;

#define EMU_FOR_ENTRIES(entry, entries) \
    for (emu_touch *entry = (entries)->items; entry < (entries)->items + (entries)->count; entry++)

static inline void emu_entries_add(emu_entries *entries, emu_touch entry) {
    if (entries->count == EMU_MOST_ENTRIES)
        wc_panic("a line of the shadow is full");
    entries->items[entries->count++] = entry;
}

#endif
