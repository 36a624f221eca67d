/* The instructions of one launch that touch global memory, each under each chain of calls, and what the
 * launch has shown of them. Machine code often does not tell an atomic access from a plain one; its use does.
 */
#ifndef EMULATOR_CHECKS_GLOBAL_SITES_H
#define EMULATOR_CHECKS_GLOBAL_SITES_H

#include <pthread.h>
#include <stdatomic.h>

#include "arch/memory_model.h"
#include "arch/waits.h"
#include "checks/global/poll.h"
#include "checks/global/shadow.h"
#include "checks/global/uses.h"
#include "checks/global/vector_clock.h"
#include "machine/wave.h"
#include "support/memory.h"

typedef enum emu_site_use { EMU_SITE_LOADS, EMU_SITE_STORES, EMU_SITE_UPDATES, EMU_SITE_FENCES } emu_site_use;

/* Two workgroups have conflicted at a word, with atomic accesses. See parties.h. */
typedef struct emu_encounter {
    uint64_t word;
    uint32_t hash, groups[2];
} emu_encounter;

typedef enum emu_run_kind {
    EMU_RUN_LAUNCH,
    EMU_RUN_BEFORE_LAST_GROUPS, /* the launch, up to there */
    EMU_RUN_THIS_ORDER,
    EMU_RUN_FROM_LAUNCH, /* all the rehearsals with that starting point */
    EMU_RUN_FROM_NOW,
    EMU_RUN_KINDS
} emu_run_kind;

typedef struct emu_site {
    uint64_t hash;
    const emu_op *op;
    emu_callers callers;
    uint16_t number;
    uint16_t bytes; /* for each lane */
    emu_site_use use;
    wc_coherence coherence;
    wc_wait_class queue;
    emu_track track;
    bool acquires;     /* its wave comes after the stores that it reads */
    bool is_only_data; /* see uses.h */
    bool may_poll_plainly;
    emu_poll *poll; /* or null */

    atomic_bool watches; /* it reads a flag or takes a lock, and so expects stores that nothing orders */
    atomic_bool polls_plainly; /* a load that looks plain, but waits */
    atomic_bool was_watched;   /* it stores what such an instruction reads */
    atomic_bool feeds_atomic;  /* a plain load, whose wave then swaps that word or raises it */
    atomic_bool resets_flag;   /* a plain store, whose record has taken the place of an atomic access's */
    _Atomic emu_write_back write_back; /* a store's, once its lanes have shared a word that they had read */
    atomic_uint fresh_words;           /* that it was the first to update */
    atomic_uint separate_flags;        /* of those that it has set many of at a time */
    _Atomic uint64_t spent_on_trials, news_read, next_trial; /* see early_read.h */
    atomic_bool relies_untried, relies_tried;                /* likewise */
    _Atomic uint32_t last_suspicion; /* spares a racy kernel the search at each of its accesses */

    atomic_bool met_in_launch, met_in_rehearsal; /* it has acquired what another wave changes */
    _Atomic uint64_t sequels[EMU_RUN_KINDS];     /* see routes.h */
    _Atomic uint32_t users, last_user;           /* workgroups of the launch, up to a few */
    _Atomic uint64_t least_sampled_hash;
    WC_LIST(emu_encounter) encounters; /* under the launch's lock */
} emu_site;

enum { EMU_SITES_PER_CHUNK = 256, EMU_MOST_SITES = UINT16_MAX - 1 };

typedef struct emu_sites {
    pthread_mutex_t lock;
    void *by_hash; /* a tree of <search.h> */
    unsigned count;
    emu_site **chunks[EMU_MOST_SITES / EMU_SITES_PER_CHUNK + 1]; /* they never move, so need no lock */
} emu_sites;

/* One thread's latest look-ups. */
typedef struct emu_site_cache {
    emu_site *sites[512];
    emu_page_cache pages;
} emu_site_cache;

emu_sites *emu_sites_create(void);
void emu_sites_free(emu_sites *sites);

/* Null if there are too many. */
emu_site *emu_site_of(emu_sites *sites, emu_site_cache *cache, const wc_memory_model *model,
                      const emu_wave *wave, const emu_op *op, unsigned bytes);

static inline emu_site *emu_site_numbered(const emu_sites *sites, unsigned number) {
    return sites->chunks[number / EMU_SITES_PER_CHUNK][number % EMU_SITES_PER_CHUNK];
}

/* For a set of sites in one word, round and round. */
static inline uint64_t emu_site_bit(const emu_site *site) {
    return UINT64_C(1) << site->number % 64;
}

/* Sets one of a site's flags, without taking its cache line from other threads each time. */
static inline void emu_site_mark(atomic_bool *flag) {
    if (!atomic_load_explicit(flag, memory_order_relaxed))
        atomic_store_explicit(flag, true, memory_order_relaxed);
}

/* Whether its wave comes after the stores that it reads, as far as is known yet. */
static inline bool emu_site_listens(const emu_site *site) {
    return site->acquires || atomic_load_explicit(&site->polls_plainly, memory_order_relaxed);
}

/* A store that is wider than the update is no atomic of that word: it fills a buffer, past the caches. */
static inline bool emu_site_fills(const emu_site *store, const emu_site *update) {
    return store->use == EMU_SITE_STORES && update->use == EMU_SITE_UPDATES && store->bytes > update->bytes;
}

/* Whether it is an atomic access in some scope, or the read before one, as far as is known yet. */
bool emu_site_acts_atomically(const emu_site *site);
/* Whether both are atomic accesses in that scope, as far as is known yet. */
bool emu_sites_are_atomic(emu_site *a, emu_site *b, wc_memory_scope scope);

/* Whether `read` takes a total that `change` adds to: only as data, and so far only after the changes that it
 * meets, as the last block of a reduction does. Those must then have finished, although both are atomic. An
 * atomic store makes no total, and a litmus test leaves it unfenced on purpose. */
bool emu_site_collects_total(const emu_site *read, const emu_site *change);
bool emu_site_may_collect_total(const emu_site *read);

/* Whether a wave could learn of another workgroup's accesses through this instruction. */
bool emu_op_may_acquire(const wc_arch *arch, const emu_op *op);
/* Whether it may wait for its own workgroup, with an atomic load that looks like a plain one. */
bool emu_op_may_poll_plainly(const wc_arch *arch, const emu_op *op);

#endif
