/* What the parts of the check share. */
#ifndef EMULATOR_HIP_RACES_STATE_H
#define EMULATOR_HIP_RACES_STATE_H

#include "emulator/footprint.h"
#include "races/races.h"

/* Commands are dealt out to chains, in which each comes after the one before. A clock has the latest known
 * position in each chain. It never changes, so it can be shared; null knows nothing. */
typedef struct hip_clock {
    hip_object object;
    unsigned count;
    uint64_t positions[];
} hip_clock;

/* A command as one side of a race. It lasts while its bytes are remembered. */
typedef struct hip_party {
    hip_object object;
    hip_clock *clock;         /* what it comes after, and itself */
    hip_clock *host_at_issue; /* what the host knew then */
    unsigned chain;
    uint64_t position; /* 0 for a marker, and until it starts */
    /* It comes after all that the host did in earlier eras. One ends with each command that is issued, and
     * with each that may have waited for the host. */
    uint64_t host_era, era_at_issue;
    uint64_t sequence, stream_id;
    unsigned device;
    hip_work_kind kind;
    hip_call call;
    const emu_kernel *kernel; /* or null */
    emu_footprint footprint;  /* whose patches go to the table */
    bool is_node, is_done;
    bool is_one_word; /* a copy or a fill of so little that it may set a flag */
    bool is_poll;     /* a copy that may be reading a flag */
    bool began_unawaited;
    bool may_be_polled;           /* so the host may read what it writes at any time */
    bool keeps_atomics_from_host; /* their scope leaves the host out, which is not polling */
} hip_party;

typedef struct hip_range {
    uint64_t start, end;
} hip_range;

static inline hip_range hip_range_of(const hip_allocation *allocation) {
    return (hip_range){(uintptr_t)allocation->start, (uintptr_t)allocation->start + allocation->size};
}

static inline bool hip_races_are_checked(void) {
    return emu_session_settings().checks & WC_CHECK_STREAM_RACE;
}

/* order.c */
static inline bool hip_knows(const hip_clock *clock, const hip_party *party) {
    return clock && party->chain < clock->count && clock->positions[party->chain] >= party->position;
}
bool hip_includes(const hip_clock *clock, const hip_clock *other);
void hip_learn(hip_clock **clock, hip_clock *other);
/* The next position of a chain that it can go on. */
void hip_take_position(hip_party *party);
/* Its caller gives it back. */
hip_clock *hip_clock_of_all(void);

/* races.c */
/* All that any thread of the host's may know to be done, since they may tell one another unseen. */
hip_clock *hip_host_clock(void);
uint64_t hip_host_era(void);

/* One side's part in a race. */
typedef struct hip_side {
    const hip_party *party;
    emu_use use;
    unsigned place;
} hip_side;

/* What the host has done to some memory. */
typedef struct hip_host_access {
    hip_range range;
    bool is_change; /* of every byte; or else it has read or written one of them at least */
    uint64_t era;
    hip_clock *known;
} hip_host_access;

/* table.c */
/* The party comes after those whose flags it may have read. */
void hip_table_follow_signals(hip_party *party);
/* Reports the races of its patches, and takes them. */
void hip_table_add(hip_party *party);
/* The same for a stream-ordered allocation or free, which is a write of the whole block. */
void hip_table_add_block(hip_party *party, hip_range range);
/* Reports a race with such a command, for a party that was cut short before it could touch `address`. */
void hip_table_check_block(const hip_party *party, uint64_t address);
/* Returns whether it is a race, and has been reported. */
bool hip_table_check_host(const hip_host_access *access);
/* Now and then, drops the parties that `floor` knows. Every command to come must know them too. */
void hip_table_prune(const hip_clock *floor);
void hip_table_forget(hip_range range);

/* loans.c */
/* Reports its uses of blocks that their streams may not yet have allocated. */
void hip_check_loans(const hip_party *party);

/* host_memory.c */
/* Watches the memory that the command may share with the host, until the host has waited for it. */
void hip_watch_command(const hip_command *command);
/* All that happens between these two is the host's doing. */
void hip_resume_watching(void);
void hip_stop_watching(void);
/* Compares what was seen in that range with the table. */
void hip_judge_host(hip_range range);
void hip_forget_watch(hip_allocation *allocation);

/* pages.c */
/* Gives an allocation pages whose use can be seen, if it is within the limits; and takes them back. */
void hip_track_pages(hip_allocation *allocation);
void hip_untrack_pages(hip_allocation *allocation);
/* Whether it could make them all unused. */
bool hip_clear_page_marks(const hip_allocation *allocation);
/* Calls `visit` for ranges in each of which a byte has been touched since. */
void hip_visit_used_pages(const hip_allocation *allocation, void (*visit)(hip_range range, void *context),
                          void *context);

/* device_memory.c */
void hip_guard(hip_allocation *allocation);
void hip_unguard(hip_allocation *allocation);
/* It is new, or a command has touched it. */
void hip_hide_later(hip_allocation *allocation);
/* No command may be under way. */
void hip_hide_device_memory(void);
void hip_report_any_trespass(void);

/* allowance.c */
void hip_earn(size_t pages_touched);
bool hip_has_allowance(void);
typedef enum hip_expense { HIP_SYSTEM_CALL, HIP_PAGE_ENTRY, HIP_PAGE_FAULT, HIP_PAGE_COMPARED } hip_expense;
void hip_spend(hip_expense expense, size_t count);

/* report.c */
void hip_report_race(hip_side one, hip_side other, uint64_t address);
void hip_report_host_race(hip_side side, const hip_host_access *access, uint64_t address);
void hip_report_use_after_free(const hip_party *user, const hip_allocation *allocation, const void *address);
void hip_report_trespass(hip_call made_by, const void *address, const void *instruction);
/* Says once that the check has met a limit. */
void hip_report_limit(bool *has_said, const char *format, ...) WC_PRINTF(2);

#endif
