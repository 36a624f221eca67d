/* Races in LDS.
 *
 * Every access is stamped with its wave's ticket in a wait queue. At a barrier a wave publishes the tickets
 * that it has waited for, and two accesses by different waves are ordered only if one was published at a
 * barrier that the other had passed. Each byte keeps every wave's latest stamp for each use, so the verdict
 * does not depend on which wave ran first. */
#ifndef EMULATOR_CHECKS_LDS_H
#define EMULATOR_CHECKS_LDS_H

#include "arch/waits.h"
#include "machine/wave.h"
#include "support/memory.h"

typedef enum emu_lds_use {
    EMU_LDS_READ,
    EMU_LDS_WRITE,
    EMU_LDS_ATOMIC,
    /* Compare-and-swap, exchange, or the read of a polling loop: how locks and flags are built. It races with
     * nothing, and orders its wave after the writers that it finds. */
    EMU_LDS_SYNCHRONISE,
    EMU_LDS_USES,
} emu_lds_use;

typedef struct emu_lds_access {
    uint64_t stamp, active, blocks;
    const uint32_t *addresses;
    uint32_t bytes;
    uint32_t low, high; /* every byte touched is at or above the one and below the other */
    unsigned wave;
    emu_lds_use use;
} emu_lds_access;

/* A write over another's, to be judged by its value once it has happened. */
typedef struct emu_lds_overwrite {
    uint64_t earlier;
    uint32_t address;
    uint8_t old_value, earlier_wave, lane;
} emu_lds_overwrite;

/* LDS is cut into 64 blocks, to tell at a glance that an access is far from every other. */
typedef struct emu_lds_footprint {
    uint64_t read, changed;
} emu_lds_footprint;

typedef struct emu_lds_list {
    WC_LIST(emu_lds_access) accesses;
    uint64_t blocks;
} emu_lds_list;

/* With split barriers a wave can be two signals ahead of the barrier that another last passed. */
enum { EMU_BARRIERS_KEPT = 4 };

typedef struct emu_lds_signal {
    uint64_t done[WC_CLASS_COUNT], issued[WC_CLASS_COUNT];
    const emu_op *op;
} emu_lds_signal;

typedef struct emu_wave_lds {
    emu_lds_signal signals[EMU_BARRIERS_KEPT]; /* by barrier number, from 1 */
    uint64_t signalled, passed, awaited;
    bool ended, has_acquired;
    emu_lds_footprint recorded;
    uint64_t last_recorded[WC_CLASS_COUNT];
    uint64_t acquired[EMU_MAX_WAVES][WC_CLASS_COUNT]; /* other waves' tickets, learnt without a barrier */
    uint64_t *stamps[EMU_LDS_USES];                   /* one for each byte; allocated on first use */
    WC_LIST(emu_lds_overwrite) overwrites;
} emu_wave_lds;

/* Which waves have a stamp on any byte of a dword. */
typedef struct emu_lds_cell {
    uint32_t waves[EMU_LDS_USES];
} emu_lds_cell;

typedef struct emu_group_lds {
    emu_lds_cell *cells;
    uint32_t low, high; /* bound the cells in use, in bytes */
    uint64_t settled;   /* the last barrier that every wave has passed */
    bool has_copies;    /* between memory and LDS, which even their own wave must wait for */
    WC_LIST(const emu_routine *) routines;

    /* Most accesses come near no rival before the next barrier, so they wait here and never reach the cells.
     */
    emu_lds_list reads, changes;
    uint32_t *addresses; /* theirs */
    size_t address_count;
    emu_lds_footprint recorded; /* in the cells, and not yet settled */
    unsigned block_shift;
    void (*copy_addresses)(const uint32_t *addresses, uint64_t active, unsigned lanes, uint32_t *copy,
                           uint32_t *extremes);
} emu_group_lds;

/* A stamp is, from the top: the ticket, its queue, the instruction's address in dwords, and one flag. */
enum { EMU_STAMP_QUEUE_SHIFT = 27, EMU_STAMP_TICKET_SHIFT = 31, EMU_STAMP_VARIED = 1 };

static inline uint64_t emu_stamp(const emu_op *op, wc_wait_class queue, uint64_t ticket) {
    return ticket << EMU_STAMP_TICKET_SHIFT | (uint64_t)queue << EMU_STAMP_QUEUE_SHIFT |
           (op->address / 4 << 1 & ((1U << EMU_STAMP_QUEUE_SHIFT) - 1));
}

static inline uint64_t emu_stamp_ticket(uint64_t stamp) {
    return stamp >> EMU_STAMP_TICKET_SHIFT;
}

static inline wc_wait_class emu_stamp_queue(uint64_t stamp) {
    return (wc_wait_class)(stamp >> EMU_STAMP_QUEUE_SHIFT & 15);
}

static inline uint64_t emu_stamp_address(uint64_t stamp) {
    return (stamp & ((1U << EMU_STAMP_QUEUE_SHIFT) - 1)) >> 1 << 2;
}

static inline bool emu_lds_is_published(const emu_wave_lds *owner, uint64_t stamp, uint64_t barrier) {
    return emu_stamp_ticket(stamp) <=
           owner->signals[barrier % EMU_BARRIERS_KEPT].done[emu_stamp_queue(stamp)];
}

/* lds_use.c */
emu_lds_use emu_lds_use_of(const emu_routine *routine, const emu_op *op);

/* lds.c */
void emu_lds_create(emu_group *group);
void emu_lds_restart(emu_group *group);
void emu_lds_free(emu_group *group);

/* lds_cells.c: compares an access with the stamps on its bytes; leaves its own there; judges `overwrites`. */
void emu_lds_compare(emu_wave *wave, const emu_op *op, const emu_lds_access *access);
void emu_lds_record(emu_group *group, const emu_lds_access *access);
void emu_lds_judge_overwrites(emu_wave *wave, const emu_op *op);

#endif
