/* Races in LDS.
 *
 * Every access is stamped with its wave's ticket in a wait queue. At a barrier a wave publishes the tickets
 * that it has waited for, and two accesses by different waves are ordered only if one was published at a
 * barrier that the other had passed. Each byte keeps every wave's latest stamp for each use, so the verdict
 * does not depend on which wave ran first. lds_handover.c adds the order that flags and atomics give. */
#ifndef EMULATOR_CHECKS_LDS_H
#define EMULATOR_CHECKS_LDS_H

#include "arch/waits.h"
#include "machine/lds_lanes.h"
#include "machine/observer.h"
#include "support/memory.h"

typedef enum emu_lds_use {
    EMU_LDS_READ,
    EMU_LDS_WRITE,
    EMU_LDS_ATOMIC,
    EMU_LDS_READ_FOR_SWAP, /* the swap that follows notices what an atomic has changed meanwhile */
    EMU_LDS_USES,
    EMU_LDS_POLL = EMU_LDS_USES, /* it expects to meet changes, so it leaves no stamp */
} emu_lds_use;

static inline bool emu_lds_use_changes(emu_lds_use use) {
    return use == EMU_LDS_WRITE || use == EMU_LDS_ATOMIC;
}

typedef struct emu_lds_access {
    uint64_t stamp, active, blocks;
    const uint32_t *addresses;
    uint32_t offset; /* to be added to each of them; 0 wherever the access is looked at byte by byte */
    emu_stride stride;
    uint32_t bytes;
    uint32_t low, high; /* every byte touched is at or above the one and below the other */
    unsigned wave;
    emu_lds_use use;
    bool acquires; /* its wave comes after the stores and atomics that it sees */
    bool is_marked, has_happened;
} emu_lds_access;

/* A write over another's, to be judged by its value once it has happened. */
typedef struct emu_lds_overwrite {
    uint64_t earlier;
    uint32_t address;
    uint8_t old_value, earlier_wave, lane;
} emu_lds_overwrite;

/* In blocks, to tell that an access is far from every other. */
typedef struct emu_lds_footprint {
    uint64_t read, changed;
} emu_lds_footprint;

typedef struct emu_lds_list {
    WC_LIST(emu_lds_access) accesses;
    uint64_t blocks;
    uint64_t unmarked_blocks; /* at least those of the accesses that have left no marks */
} emu_lds_list;

/* With split barriers a wave can be two signals ahead of the barrier that another last passed. */
enum { EMU_BARRIERS_KEPT = 4 };
enum { EMU_PATTERNS_KEPT = 128, EMU_LDS_CLOCK_NEWS = WC_CLASS_BIT(WC_CLASS_COUNT) };

typedef struct emu_lds_signal {
    uint64_t done[WC_CLASS_COUNT], issued[WC_CLASS_COUNT];
    const emu_op *op;
} emu_lds_signal;

/* A wave's use of slots that a counter deals out. The stamps are 0 until there is one. */
typedef struct emu_lds_slots {
    uint32_t counter; /* the address of its last returning atomic */
    uint64_t store;   /* its last to an address made from such a value */
    uint64_t read;    /* its last of another lane's slot, at an address that was not */
    uint32_t read_address;
    uint32_t low, high; /* bound those stores since a barrier */
} emu_lds_slots;

typedef struct emu_wave_lds {
    emu_lds_signal signals[EMU_BARRIERS_KEPT]; /* by barrier number, from 1 */
    uint64_t signalled, passed, awaited;
    bool ended, has_acquired, holds_locks, has_released;
    bool has_used_atomics; /* that return a value: without one there are no locks, loans or slots */
    /* What its next store hands over beyond the last: a bit for each queue in use, and EMU_LDS_CLOCK_NEWS. */
    unsigned news;
    uint32_t loan_ends_at; /* the site at which it forgets what an atomic has handed over, or 0 */
    uint32_t attempts;     /* polls, and tries at a lock */
    emu_lds_footprint recorded;
    uint64_t last_recorded[WC_CLASS_COUNT];
    uint64_t (*acquired)[WC_CLASS_COUNT]; /* each wave's tickets that it has learnt without a barrier */
    uint64_t *stamps[EMU_LDS_USES];       /* one for each byte; allocated on first use */
    WC_LIST(emu_lds_overwrite) overwrites;
    emu_lds_slots slots;
    struct emu_handover *handover; /* allocated on first use */
} emu_wave_lds;

/* Which waves have a stamp on any byte of a dword. */
typedef struct emu_lds_cell {
    uint32_t waves[EMU_LDS_USES];
} emu_lds_cell;

/* What gave a dword its first value. */
typedef struct emu_lds_first_write {
    uint64_t stamp;
    uint8_t wave;
} emu_lds_first_write;

typedef struct emu_group_lds {
    emu_lds_cell *cells;
    uint32_t low, high; /* bound the cells in use, in bytes */
    uint64_t settled;   /* the last barrier that every wave has passed */
    unsigned queues;    /* WC_CLASS_BITs of all that this storage has seen reach LDS */
    bool has_copies;    /* between memory and LDS, which even their own wave must wait for */
    WC_LIST(const emu_routine *) routines;
    const struct emu_routine_check *last_routine;
    uint8_t *last_writer;  /* of each byte with a write's stamp */
    uint16_t *slot_owners; /* for each dword, the last work-item to store there by an atomic's choice */
    uint32_t *writers;     /* for each dword, all the waves that have changed it */
    emu_lds_first_write *first_writes; /* of those that have any. Both are null if the kernel cannot poll */
    /* Those of which every wave knows each dword to be written; and those that may have become so. */
    uint64_t initialised_blocks, written_blocks;

    /* What the waves that signalled a barrier knew, by its number. */
    uint64_t (*relayed)[EMU_MAX_WAVES][WC_CLASS_COUNT];
    bool has_relayed;
    struct emu_named_handover *named; /* one for each named barrier; null until the workgroup uses one */

    /* Hashes of how stores have spread their lanes, where no two lanes met. */
    uint64_t disjoint_patterns[EMU_PATTERNS_KEPT];
    uint8_t *lane_at;

    /* Most accesses come near no conflicting one before the next barrier, so they wait here and never reach
     * the cells.
     */
    emu_lds_list reads, changes;
    uint32_t *addresses; /* theirs */
    size_t address_count;
    emu_lds_footprint recorded; /* in the cells, and not yet settled */
    unsigned block_shift;
    uint8_t *marks; /* of some that wait; see lds_marks.c. Null until it is needed */
    uint64_t marked_blocks;
    bool has_rewrites;      /* two writes that wait share a byte */
    bool has_other_changes; /* than writes of whole pairs of bytes, among those that are marked */
    void (*describe_lanes)(const uint32_t *addresses, uint64_t active, unsigned count, emu_lds_lanes *lanes);
    void (*hash_addresses)(const uint32_t *addresses, uint64_t active, unsigned lanes, uint32_t low,
                           uint32_t *hash);
} emu_group_lds;

/* A stamp is, from the top: the ticket, its queue, the instruction's place, and one flag. The place is its
 * address in dwords, or within a call, EMU_STAMP_FRAME and the number of its frame. */
enum {
    EMU_STAMP_QUEUE_SHIFT = 27,
    EMU_STAMP_TICKET_SHIFT = 31,
    EMU_STAMP_FRAME = 1 << 25,
    EMU_STAMP_VARIED = 1,
};

static inline uint64_t emu_stamp(uint32_t place, wc_wait_class queue, uint64_t ticket) {
    return ticket << EMU_STAMP_TICKET_SHIFT | (uint64_t)queue << EMU_STAMP_QUEUE_SHIFT | place << 1;
}

static inline uint64_t emu_stamp_ticket(uint64_t stamp) {
    return stamp >> EMU_STAMP_TICKET_SHIFT;
}

static inline wc_wait_class emu_stamp_queue(uint64_t stamp) {
    return (wc_wait_class)(stamp >> EMU_STAMP_QUEUE_SHIFT & 15);
}

static inline uint32_t emu_stamp_place(uint64_t stamp) {
    return (stamp & ((1U << EMU_STAMP_QUEUE_SHIFT) - 1)) >> 1;
}

/* The queue whose wait proves that an instruction is done with LDS, of those that it `joins`. */
static inline wc_wait_class emu_lds_queue(unsigned joins) {
    const unsigned direct = joins & (WC_CLASS_BIT(WC_CLASS_DS) | WC_CLASS_BIT(WC_CLASS_FLAT_DS));
    return (wc_wait_class)__builtin_ctz(direct ? direct : joins);
}

/* A copy between memory and LDS runs beside its wave's other accesses, which stay in order. */
static inline bool emu_lds_is_copy_queue(wc_wait_class queue) {
    return queue != WC_CLASS_DS && queue != WC_CLASS_FLAT_DS;
}

static inline bool emu_lds_is_published(const emu_wave_lds *owner, uint64_t stamp, uint64_t barrier) {
    return emu_stamp_ticket(stamp) <=
           owner->signals[barrier % EMU_BARRIERS_KEPT].done[emu_stamp_queue(stamp)];
}

#define EMU_LDS_ONE_PLACE_ADVICE                                                                            \
    "Several threads store different values to one place in shared memory here, and any of them may stay. " \
    "Let one thread store, give each a place of its own, or use an atomic."

/* What a store puts in LDS. */
typedef struct emu_lds_data {
    const emu_vgpr *vgprs;
    wc_half half;
} emu_lds_data;

/* lds.c */
void emu_check_barrier_signal(emu_wave *wave, const emu_op *op);
void emu_check_barrier_pass(emu_wave *wave);
void emu_check_wave_end(emu_wave *wave);
bool emu_may_change_lds(const wc_instruction *instruction);
void emu_lds_create(emu_group *group);
void emu_lds_restart(emu_group *group);
void emu_lds_free(emu_group *group);

/* lds_cells.c: compares an access with the stamps on its bytes; leaves its own there; judges `overwrites`. */
void emu_lds_compare(emu_wave *wave, const emu_op *op, const emu_lds_access *access);
void emu_lds_record(emu_group *group, const emu_lds_access *access);
void emu_lds_judge_overwrites(emu_wave *wave, const emu_op *op);

/* Whether the access with this stamp, of wave `other`'s, is known to `wave` to be over. */
bool emu_lds_is_ordered(const emu_wave *wave, unsigned other, uint64_t stamp);

/* The running access, at one byte, and an earlier one there. */
typedef struct emu_lds_meeting {
    emu_wave *wave;
    const emu_op *op;
    emu_lds_use use, earlier_use;
    unsigned lane, earlier_wave;
    uint32_t address;
    uint64_t earlier;
    bool is_one_word; /* all the lanes of the running access have one address */
    bool reported, needs_another_order;
    bool acquires; /* on the second visit, when the access has been judged */
} emu_lds_meeting;

/* lds_marks.c */
/* Whether the access is sure to meet none that waits, but for its own wave's in an order that is kept. */
bool emu_lds_is_apart(emu_wave *wave, emu_lds_access *access, const emu_lds_data *data);
/* A shorter way for some stores, which also shows that no two of their lanes meet. */
bool emu_lds_scatters_apart(const emu_wave *wave, emu_lds_access *access);
/* Whether writes that wait have put different values in the byte. They are then all one wave's. */
bool emu_lds_was_varied(const emu_group_lds *lds, uint32_t address);
void emu_lds_clear_marks(emu_group_lds *lds);

/* lds_report.c */
void emu_lds_report(emu_lds_meeting *met);
/* Whether the earlier access was issued before the barrier that the running wave passed last. */
bool emu_lds_precedes_barrier(const emu_lds_meeting *met);

/* lds_sharing.c */
/* The kernel has polled, or used an atomic that returns a value. */
void emu_lds_note_meeting(const emu_group *group);
void emu_lds_forget_first_writes(emu_group *group);
void emu_lds_note_first_writes(emu_group *group, const emu_lds_access *access);
/* Due when a barrier has ordered every change so far. */
void emu_lds_settle_first_writes(emu_group *group);
/* Whether the wave knows every word that it reads to have been written. */
bool emu_lds_is_initialised(const emu_wave *wave, const emu_lds_access *access);

/* lds_slots.c */
void emu_lds_store_in_slots(emu_wave *wave, const emu_op *op, const emu_lds_access *access);
void emu_lds_read_near_slots(emu_wave *wave, const emu_op *op, const emu_lds_access *access);

/* lds_lanes.c: compares the lanes of a store with one another. Returns whether no two of them meet. */
bool emu_lds_compare_lanes(emu_wave *wave, const emu_op *op, const emu_lds_access *access,
                           const emu_lds_data *data);

/* lds_handover.c */
void emu_handover_restart(emu_wave_lds *wave, const emu_group *group);
void emu_handover_free(emu_wave_lds *wave);
/* The store or atomic with this stamp, and those after it, hand over what the wave knows now. */
void emu_handover_offer(emu_wave *wave, uint64_t stamp);
/* The wave has seen that store or atomic. */
void emu_handover_accept(emu_wave *wave, unsigned giver, uint64_t stamp);
/* A barrier passes on what its waves have accepted. */
void emu_handover_signal_barrier(emu_wave *wave);
void emu_handover_pass_barrier(emu_wave *wave);
/* A named barrier hands over what each wave that signalled it had waited for. */
void emu_handover_at_named_barrier(emu_wave *wave, unsigned barrier, emu_named_step step);
void emu_handover_try_locks(emu_wave *wave, const emu_lds_access *access);
/* What the wave acquires next lasts until it gets to the access at `ends_at`; for good, if that is 0. */
void emu_handover_lend(emu_wave *wave, uint32_t ends_at);
void emu_handover_end_loan(emu_wave *wave);
/* What the wave's locks have handed over outlasts them. */
void emu_handover_keep(emu_wave *wave);
/* False unless the wave holds a lock at each address. The second follows once the access has happened. */
bool emu_handover_release_locks(emu_wave *wave, const emu_lds_access *access);
void emu_handover_finish_release(emu_wave *wave);

#endif
