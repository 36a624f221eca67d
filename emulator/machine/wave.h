/* The state of a running workgroup and its waves. Every instruction takes effect at once and in order;
 * whether hardware would have needed a wait is the business of the checks. */
#ifndef EMULATOR_MACHINE_WAVE_H
#define EMULATOR_MACHINE_WAVE_H

#include "emulator/launch.h"
#include "emulator/memory.h"
#include "machine/finding.h"
#include "machine/mode.h"
#include "machine/op.h"

enum {
    EMU_MAX_LANES = 64,
    EMU_MAX_WAVES = 32,
    EMU_NAMED_BARRIERS = 16,
    EMU_FIRST_AGPR = 256, /* a0 is VGPR 256: no target has both AGPRs and banks of VGPRs */
    EMU_VECTOR_REGISTERS = WC_VGPR_COUNT,
    EMU_SGPR_SINK = WC_SGPR_FILE_SIZE, /* a pair that takes what is written to `null` */
};

/* One vector register. A wave32 uses the first half. */
typedef uint32_t emu_vgpr[EMU_MAX_LANES] __attribute__((aligned(64)));

/* Where some VGPRs are: in the wave, or at a fixed address. A 64-bit value takes two consecutive VGPRs. */
typedef struct emu_place {
    uintptr_t wave_mask, offset;
} emu_place;

/* What a lane loop works on. The result may be one of the sources. */
typedef struct emu_lane_places {
    emu_place result, sources[3], flags;
} emu_lane_places;

/* A VALU result on its way to the registers. */
typedef struct emu_outcome {
    emu_vgpr vgprs[2], flags;
    emu_lane_places places;
    uint64_t written; /* lanes */
    unsigned vgpr;
    bool is_in_place;
} emu_outcome;

enum { EMU_SCHEDULING_EXPERT = 2 };

typedef enum emu_wave_state {
    EMU_WAVE_READY,
    EMU_WAVE_YIELDED, /* ready again after the other waves' turns */
    EMU_WAVE_AT_BARRIER,
    EMU_WAVE_ENDED,
} emu_wave_state;

typedef struct emu_named_barrier {
    uint32_t completions;
    uint8_t members, signals;
} emu_named_barrier;

/* A wave has joined one named barrier at most. */
typedef struct emu_membership {
    unsigned barrier; /* or 0 */
    uint32_t completions_seen;
    bool is_waiting; /* for this one, and not for the workgroup's */
} emu_membership;

typedef struct emu_group {
    const emu_launch *launch;
    struct emu_worker *worker;
    uint32_t id[3];
    emu_wave *waves[EMU_MAX_WAVES];
    unsigned wave_count, live_waves;
    uint8_t *lds;
    uint32_t lds_bytes;
    unsigned barrier_arrivals;
    uint64_t barriers_completed;
    emu_named_barrier
        named_barriers[1 + EMU_NAMED_BARRIERS];   /* the first stands for none, and has no members */
    bool slept, rereads, wrote_memory, gives_way; /* since the scheduler last looked */
    struct emu_call_tree *calls;
    /* What observers keep, if they listen. */
    struct emu_group_check *check;
    struct emu_group_global *global_check;
    struct emu_group_unset *unset;
    struct emu_group_mutation *mutation;
    struct emu_group_trace *trace;
    struct emu_group_coverage *coverage;
} emu_group;

typedef struct emu_trail {
    uint64_t address, distance; /* from the one before */
    const struct emu_op *load;  /* each function numbers its own, so they share trails */
} emu_trail;

/* A wave's reads of global memory with atomics. See instructions/memory/turns.h. */
typedef struct emu_looks {
    uint64_t latest[4]; /* hashes of an address and its value, round and round */
    uint64_t different; /* how many have been put there */
    uint64_t in_vain;   /* in a row, with nothing new loaded between */
} emu_looks;

enum { EMU_LOOKS_OF_A_WAIT = 16 };

struct emu_transfer;
struct emu_transfer_vgprs;
/* Each active lane works on the bytes at base + offsets[lane], which the caller has checked. `offsets` is
 * none of the registers. */
typedef void emu_transfer_function(const struct emu_transfer *transfer, struct emu_transfer_vgprs vgprs,
                                   uint8_t *base, const uint32_t *offsets, uint64_t active, unsigned lanes);

struct emu_wave {
    emu_vgpr v[EMU_VECTOR_REGISTERS];
    emu_vgpr broadcast[WC_SGPR_FILE_SIZE]; /* each SGPR in every lane, as it was when a VALU last read it */
    emu_vgpr modified[3][2];               /* the running instruction's sources, after their modifiers */
    emu_outcome outcomes[2];               /* the second is for the other half of a pair */
    uint32_t s[EMU_SGPR_SINK + 2];         /* VCC, EXEC, M0 and SCC too */
    unsigned lanes;                        /* 32 or 64 */
    uint64_t all_lanes;
    emu_mode mode;
    uint32_t scheduling_mode; /* gfx12's SCHED_MODE, which changes only the waits that software owes */
    unsigned index;
    emu_wave_state state;
    const emu_op *next;
    uint64_t barriers_signalled, barriers_passed;
    emu_membership joined;
    uint64_t awaited_grid_barrier; /* its number, from 1; or 0 */
    uint64_t last_synchronised_at; /* the address of its last returning atomic or fence, in global memory */
    uint8_t *scratch;              /* interleaved by dword, as on the hardware */
    uint32_t scratch_bytes;        /* per lane */
    emu_region recent[4];          /* the regions that this wave touched last */
    uint64_t last_loaded;          /* by the first lane, from global memory */
    emu_trail trails[64];          /* likewise for each load, round and round */
    emu_looks looks;
    struct emu_frame *call; /* the innermost that the wave is in, or null */
    unsigned unnoted_calls; /* those within it that have no frame */
    /* Null, but in a wave on a stage: see checks/stage.h. */
    emu_transfer_function *transfer_instead;
    emu_group *group;
    const struct emu_listener *listeners;
    struct emu_wave_check *check; /* if the checks listen */
    struct emu_wave_nans *nans;   /* if writers are remembered */
    struct emu_wave_unset *unset; /* if that check does */
};

static inline uint64_t emu_scalar_pair(const emu_wave *wave, unsigned first) {
    return wave->s[first] | (uint64_t)wave->s[first + 1] << 32;
}

static inline void emu_set_scalar_pair(emu_wave *wave, unsigned first, uint64_t value) {
    wave->s[first] = (uint32_t)value;
    wave->s[first + 1] = (uint32_t)(value >> 32);
}

static inline uint64_t emu_exec(const emu_wave *wave) {
    return emu_scalar_pair(wave, WC_SGPR_EXEC) & wave->all_lanes;
}

/* The VGPR of a VGPR or AGPR operand. Lowering has checked that all of the operand is inside the file. */
static inline unsigned emu_vgpr_index(const wc_operand *operand) {
    return operand->first + (operand->kind == WC_OPERAND_AGPR ? EMU_FIRST_AGPR : 0U);
}

/* Makes the wave ready, if it has yielded or its barrier is complete. */
void emu_wake(emu_wave *wave);

/* Of the VGPRs, only those that the wave was given. The two share their scratch. */
void emu_wave_copy(emu_wave *to, const emu_wave *from);

/* Of everything that decides what it does next, but the memory that it shares. */
uint64_t emu_wave_fingerprint(const emu_wave *wave, uint64_t hash);
uint64_t emu_group_fingerprint(const emu_group *group);

/* Every clock that a kernel can read: it ticks at 100 MHz of the host's time. */
uint64_t emu_clock(void);
/* What a wave gets, which is ahead of that if its grid has a `clock_lead`. */
uint64_t emu_read_clock(const emu_wave *wave);
/* Back to a reading since which no wave of the program's has run. */
void emu_clock_set_back(uint64_t reading);
/* Forward to the host's time again. */
void emu_clock_catch_up(void);

#endif
