/* What the checks of global memory keep for a launch, a workgroup and a wave. */
#ifndef EMULATOR_CHECKS_GLOBAL_STATE_H
#define EMULATOR_CHECKS_GLOBAL_STATE_H

#include "checks/global/global.h"
#include "checks/global/rehearsals.h"
#include "checks/global/shadow.h"
#include "checks/global/sites.h"
#include "support/text.h"

/* What a wave knows has several views: for each cache, what it knew when that was last invalidated; and all.
 */
enum { EMU_VIEW_KNOWN = WC_CACHE_OF_DEVICE, EMU_VIEWS };

typedef struct emu_view {
    emu_vector_clock *far; /* of other workgroups */
    emu_reach *near;       /* of each wave of its own, which barriers change too often for a tree */
} emu_view;

typedef struct emu_knowledge {
    emu_view views[EMU_VIEWS];
} emu_knowledge;

/* What waves bring to a barrier, and what they take away from the last that completed. */
typedef struct emu_meeting {
    emu_knowledge brought, shared;
} emu_meeting;

/* Something that takes effect when the wave has waited for an operation. */
typedef struct emu_awaited {
    uint64_t ticket;
    wc_wait_class queue;
    emu_track track;
    uint32_t tick;
    emu_vector_clock *clock;
} emu_awaited;

typedef WC_LIST(emu_awaited) emu_awaited_list;

typedef struct emu_recent_load {
    emu_site *site;
    uint64_t start, end;
    uint64_t barriers_passed;
} emu_recent_load;

/* Of a wave's views, those of the caches, as far as they serve the waves that share them. */
typedef struct emu_invalidations {
    emu_vector_clock *far[EMU_VIEW_KNOWN];
} emu_invalidations;

/* What a wave's stores hand over, from a ticket of one queue on; for global memory that is a tick. See
 * offers.h. */
typedef struct emu_offer {
    uint64_t ticket;
    wc_wait_class queue;
    emu_reach own;
    emu_vector_clock *clock; /* null if barriers have told it all that it knows */
    emu_invalidations invalidations;
} emu_offer;

typedef struct emu_wave_global {
    emu_knowledge knowledge;
    emu_awaited_list unfinished, acquisitions, write_backs;
    WC_LIST(emu_offer) offers; /* a ring, once it is full */

    /* From here on, all starts as zero for each workgroup. */
    uint32_t id; /* as in emu_touch */
    uint32_t tick, written_back;
    uint32_t offered_tick;                          /* the last that another wave may have been told of */
    bool has_learnt;                                /* anything at all */
    bool has_own_news;                              /* beyond what barriers have told it */
    bool has_heard_through_lds, has_heard_too_much; /* since its last barrier; see offers.c */
    bool told_is_current;
    emu_vector_clock *told;        /* `knowledge` as one clock */
    struct emu_snapshot *snapshot; /* its latest */
    uint64_t last_signal;          /* the serial of the last that it acquired */
    size_t offer_count;
    emu_recent_load recent_loads[8];
    unsigned recent_load_count;
    emu_site *last_site; /* see routes.h */
    uint32_t locked_stripes;
    unsigned
        emptied_caches; /* in a cooperative launch: those it has invalidated, and not loaded through since */
} emu_wave_global;

/* What a workgroup would have touched had it run first, as early_read.c has found. Until it changes memory,
 * nothing that the others go on to do can depend on it, so they may race with that too. */
typedef struct emu_foresight {
    unsigned count;
    uint64_t accesses[16]; /* hashes */
} emu_foresight;

typedef struct emu_group_global {
    struct emu_launch_global *launch;
    emu_site_cache *site_cache;
    uint32_t number;
    uint32_t furthest_tick; /* of its waves' accesses that were one run; see fetch.c */
    unsigned wave_capacity, last_to_take_snapshot;
    uint64_t barriers_shared;
    emu_foresight foresight;
    const emu_site *untried_read; /* see early_read.h */
    bool has_listened;            /* see `before_listening` */
    bool has_met_others; /* if not, all that it has done could have come before the other workgroups */
    emu_meeting *meetings[1 + EMU_NAMED_BARRIERS]; /* the workgroup's barrier first; null until it is used */
    uint64_t stored_at;                            /* a bit for each site's number, round and round */
    emu_wave_global waves[];
} emu_group_global;

/* The latest accesses, which are all polls of the same bytes by one wave. See streak.h. */
typedef struct emu_streak {
    uint64_t sites; /* a bit for each number, round and round; none if there is no streak */
    uint32_t wave, first_tick;
    uint64_t start, end;
} emu_streak;

typedef WC_LIST(struct emu_suspicion *) emu_suspicions;

typedef struct emu_launch_global {
    const emu_grid *grid;
    wc_memory_model model;
    emu_clock_shape shape;
    /* If not, no workgroup can come after another, and no store need say what it would hand over. */
    bool may_synchronise;
    bool may_depend_on_order; /* by that, or since its waves may meet at words of LDS */
    size_t memory_limit;
    atomic_bool has_stopped;
    _Atomic uint8_t *finished; /* a bit for each workgroup */
    /* For each wave, its last tick that an atomic of its workgroup has handed over. Null without signals. */
    _Atomic uint32_t *announced;
    emu_site_cache **site_caches; /* one for each worker */
    emu_shadow *shadow;
    emu_sites *sites; /* which its rehearsals share */
    /* How far each workgroup had got before it first read an atomic. It changes under `lock` and a stripe's.
     */
    emu_vector_clock *before_listening;
    atomic_bool keeps_originals; /* and notes encounters */
    uint64_t last_turn;          /* see emu_global_note_turn() */
    bool has_taken_turns;
    atomic_bool has_met_other_grids; /* at their barrier */
    atomic_bool has_heard_from_host; /* see host_flags.h */
    bool has_rehearsed_last_groups;
    atomic_uint variety_of_routes;               /* how many sequels its sites have had */
    _Atomic(const emu_site *) unfinished_trial;  /* see early_read.h */
    _Atomic(const emu_site *) unfinished_search; /* of the archive */
    /* Null, but in a rehearsal; the second is the launch's own, if that has run. */
    emu_overlay *overlay;
    const emu_shadow *rewound;
    emu_overlay past; /* what the workgroups before the rehearsed ones have made of that */
    emu_seen_access latest_access;
    emu_streak streak;
    /* Whether two waves have conflicted: with an atomic read; with one that is more than data; with a plain
     * access. */
    atomic_bool meet_at_atomics, steer_each_other, share_plainly;
    atomic_bool has_protocol;                    /* see emu_global_has_protocol() */
    atomic_uint_least64_t unawaited_write_backs; /* of the stores at these sites, as in `stored_at` */

    pthread_mutex_t lock;   /* over what follows */
    emu_vector_clock *pool; /* see emu_signal */
    emu_vector_clock *grid_barriers[2];
    wc_text why_stopped;
    void *suspected; /* a tree of <search.h> */
    emu_suspicions suspicions, of_rehearsals;
} emu_launch_global;

/* Of a launch or of its rehearsals. The second leaves the sites and the shadow to the caller. */
emu_launch_global *emu_launch_global_create(emu_grid *grid, emu_sites *sites);
void emu_launch_global_free(emu_launch_global *launch);

static inline emu_wave_global *emu_global_of(const emu_wave *wave) {
    return &wave->group->global_check->waves[wave->index];
}

static inline uint32_t emu_group_of_wave(uint32_t id) {
    return id / EMU_MAX_WAVES;
}

static inline bool emu_group_has_finished(const emu_launch_global *launch, uint32_t group) {
    return atomic_load_explicit(&launch->finished[group / 8], memory_order_relaxed) >> group % 8 & 1;
}

/* `wave` is as in emu_touch. */
static inline _Atomic uint32_t *emu_announced_of(const emu_launch_global *launch, uint32_t wave) {
    return &launch->announced[(size_t)emu_group_of_wave(wave) * launch->grid->waves_per_group +
                              wave % EMU_MAX_WAVES];
}

static inline void emu_place_workgroup(const uint32_t groups[3], uint32_t wave, uint32_t workgroup[3]) {
    uint32_t number = emu_group_of_wave(wave);
    for (unsigned axis = 0; axis < 3; axis++) {
        workgroup[axis] = number % groups[axis];
        number /= groups[axis];
    }
}

#endif
