/* Global memory as one thread would have left it, while the memory itself stays as it is. */
#ifndef EMULATOR_CHECKS_OVERLAY_H
#define EMULATOR_CHECKS_OVERLAY_H

#include "instructions/memory/transfer.h"

/* Zero-initialise it. */
typedef struct emu_overlay {
    void *blocks;                   /* a tree of <search.h> */
    uint64_t last_number;           /* that was looked up */
    struct emu_overlay_block *last; /* or null */
    uint64_t changes;               /* by a lane, to another value than it found */
} emu_overlay;

/* As an emu_transfer_function. */
void emu_overlay_transfer(emu_overlay *overlay, const emu_transfer *transfer, emu_transfer_vgprs vgprs,
                          uint8_t *base, const uint32_t *offsets, uint64_t active, unsigned lanes);
/* Replaces in `copy`, unless it is null, the bytes that have been stored to. Returns whether there are any.
 */
bool emu_overlay_patch(emu_overlay *overlay, uint64_t address, unsigned bytes, uint8_t *copy);
/* Those of the 32 from an address that is a multiple of that, with a bit for each. */
uint32_t emu_overlay_stored(emu_overlay *overlay, uint64_t address);
void emu_overlay_store(emu_overlay *overlay, uint64_t address, unsigned bytes, const uint8_t *copy);
/* Makes the stores of `later` too. */
void emu_overlay_add(emu_overlay *overlay, const emu_overlay *later);
/* Forgets the stores, and frees what held them. */
void emu_overlay_clear(emu_overlay *overlay);

#endif
