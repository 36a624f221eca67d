/* The checks, as one observer. They watch; they never change what a kernel computes. */
#ifndef EMULATOR_CHECKS_CHECKS_H
#define EMULATOR_CHECKS_CHECKS_H

#include "machine/lds_lanes.h"
#include "machine/observer.h"

/* It takes no context. */
extern const emu_observer emu_checks;

/* For the wait instruction that has just issued: a bit for each wc_cnt on which it had something to wait for.
 */
unsigned emu_check_stalled_on(const emu_wave *wave);

/* How the waves of a kernel are known to order their accesses to LDS. */
typedef enum emu_sharing {
    EMU_SHARES_UNTRIED,
    EMU_SHARES_UNPROVEN,    /* by barriers so far, but some reads have not been seen */
    EMU_SHARES_BY_BARRIERS, /* alone, so their order cannot bear on a race */
    EMU_SHARES_BY_WORDS,    /* they poll, or use what an atomic returns */
} emu_sharing;

/* Of the kernel that starts at `entry`. The second comes before each launch, and leaves nothing untried. */
emu_sharing emu_check_sharing(const emu_op *entry);
emu_sharing emu_check_settle_sharing(const emu_op *entry);

/* As the checks' `access`, for one in LDS at `offset` from the lanes' addresses. `data` is null for a load.
 */
void emu_check_lds_access(emu_wave *wave, const emu_op *op, emu_lds_lanes *lanes, uint32_t offset,
                          unsigned bytes, const emu_vgpr *data);
/* Takes the place of that for both halves of a load with two offsets, unless it returns false. */
bool emu_check_lds_loads_at_once(emu_wave *wave, const emu_op *op, emu_lds_lanes *lanes,
                                 const uint32_t offsets[2], unsigned bytes);

/* How often the wave has polled LDS or tried a lock there. It wraps round. */
uint32_t emu_check_attempts(const emu_wave *wave);
/* Due after a change of LDS, unless the checks hear of the wave's next operation before any other wave runs.
 */
void emu_check_finish_access(emu_wave *wave, const emu_op *op);
bool emu_check_follows_change(const emu_op *op);

#endif
