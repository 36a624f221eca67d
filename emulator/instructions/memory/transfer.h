/* What a memory instruction does once its addresses are known; the same for LDS, scratch and global memory.
 */
#ifndef EMULATOR_INSTRUCTIONS_MEMORY_TRANSFER_H
#define EMULATOR_INSTRUCTIONS_MEMORY_TRANSFER_H

#include "instructions/lowering.h"
#include "instructions/memory/atomic.h"

typedef struct emu_transfer {
    wc_access access; /* a copy to or from LDS counts as what it does to global memory */
    unsigned bytes;   /* in memory, for each lane */
    bool sign_extends;
    bool reads_atomically; /* into a register, as far as the instruction shows */
    wc_half half;          /* d16: the half of the register that is loaded or stored */
    bool clears_other_half;
    wc_atomic atomic;
    uint32_t flushed; /* as emu_atomic_apply() takes it */
} emu_transfer;

/* The registers of one execution. `second` is the other operand of a compare-and-swap or a masked OR. */
typedef struct emu_transfer_vgprs {
    emu_vgpr *result;
    const emu_vgpr *data, *second;
} emu_transfer_vgprs;

/* What the instruction's row says. */
emu_transfer emu_lower_transfer(emu_lowering *lowering);

static inline unsigned emu_transfer_registers(const emu_transfer *transfer) {
    return (transfer->bytes + 3) / 4;
}

emu_transfer_function *emu_transfer_pick(void);

/* Gives the lanes what hardware returns for an access that is out of range: zero. */
void emu_transfer_zero(const emu_transfer *transfer, emu_transfer_vgprs vgprs, uint64_t lanes);

/* "load", "store" or "atomic". */
const char *emu_transfer_noun(const emu_transfer *transfer);

#endif
