/* What a wave does with a value that it reads from memory which others may change.
 *
 * Machine code does not tell an atomic load from a plain one, nor a lock from any other compare-and-swap.
 * What tells them apart is what the value decides. lookahead.h finds that out; nothing here knows about
 * races. */
#ifndef EMULATOR_CHECKS_PURPOSE_H
#define EMULATOR_CHECKS_PURPOSE_H

#include <stdatomic.h>

#include "machine/wave.h"

typedef enum emu_purpose {
    /* The value decides whether the wave reads that address again: it waits for another to change it. */
    EMU_POLLS = 1,
    /* A load whose value a compare-and-swap of that address expects, or which decides whether there is one.
     * Or one that only saves an atomic maximum or the like, where that would change nothing.
     */
    EMU_FEEDS_SWAP = 2,
    /* An atomic that takes a lock: the wave retries it until it succeeds, or stores there only if it did. */
    EMU_LOCKS_WORD = 4,
    /* The value decides what the wave does next, or where it reads. A swap's own retry does not count. */
    EMU_STEERS = 8,
    /* The value is compared, or is made into an address: a wrong one can cause other faults. */
    EMU_DIRECTS = 16,
    /* The answer holds for this wave of this launch alone. */
    EMU_VARIES = 32,
    /* It polls, and changes nothing meanwhile. A loop that does may only be reading data, up to a sentinel.
     */
    EMU_WAITS_IDLY = 64,
} emu_purpose;

typedef struct emu_purposes {
    uint8_t set; /* of emu_purpose */
    /* For an atomic that steers: the emu_short_site() of the access from which on the wave does the same
     * whatever the value was, and so cannot rely on it. 0 if there is none. */
    uint32_t rejoins_at;
} emu_purposes;

static inline uint32_t emu_short_site(uint64_t site) {
    return (uint32_t)(site >> 40) | 1;
}

/* The answers so far, which all threads share. From the top, an entry has half of its site's hash,
 * `rejoins_at` and `set`. */
typedef _Atomic uint64_t emu_purpose_entry;
enum { EMU_PURPOSE_ENTRIES = 512 };

/* Of the load or returning atomic that is about to run, whose `active` lanes read at
 * `memory` + `offsets`. They are worked out once for each chain of calls, by the first wave to get there;
 * those of an atomic, or of a load that decides on one, for each wave of a launch. */
emu_purposes emu_purposes_of(const emu_wave *wave, const emu_op *op, const uint8_t *memory,
                             const uint32_t *offsets, uint64_t active);

#endif
