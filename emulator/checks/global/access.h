/* One access, on its way through the shadow. */
#ifndef EMULATOR_CHECKS_GLOBAL_ACCESS_H
#define EMULATOR_CHECKS_GLOBAL_ACCESS_H

#include <string.h>

#include "checks/global/order.h"
#include "checks/global/runs.h"
#include "checks/global/verdict.h"

typedef struct emu_global_access {
    emu_wave *wave;
    emu_wave_global *own;
    emu_group_global *group;
    emu_launch_global *launch;
    const emu_memory_event *event;
    const emu_region *region;
    emu_site *site;
    emu_touch touch;       /* what it leaves in each line, but for the bytes and lanes */
    emu_signal *signal;    /* or null */
    uint32_t offered_tick; /* of its wave, before it */
    bool is_pooled;
    bool is_of_one_word; /* of 4 or 8 bytes, and aligned */
    bool acquires;
    bool overwrites_own_read, has_lanes_that_meet; /* a plain store, as far as its lines have shown */
} emu_global_access;

/* The part of it that is in one line. */
typedef struct emu_piece {
    const emu_run *run;
    uint64_t line_address;
    uint32_t bytes;
    emu_line *line; /* null in a trial, as are its entries */
    emu_entries *entries;
    /* Of the earlier accesses of its own kind that it does not come after, each byte keeps one of another
     * workgroup's and one of its own. Whoever comes next differs from one of the three. */
    uint32_t kept[2];
    unsigned unannounced; /* loads that are kept beyond those */
    uint32_t needless;    /* the bytes of a load that another stands for */
    uint32_t common;      /* those for which it `is_of_common_value` */
    uint32_t hidden;      /* those of a store for which it `hides_access` */
    uint32_t excused;     /* those of a store that would race, but for its value */
    uint32_t changed;     /* see emu_bytes_changed() */
    bool knows_changed, knows_read_back;
    bool meets_overwritten; /* its last meetings, in which its value is no excuse */
} emu_piece;

static inline unsigned emu_first_byte(uint32_t bytes) {
    return (unsigned)__builtin_ctz(bytes);
}

/* The one from `address` on; it has no bytes if the run ends there. */
static inline emu_piece emu_piece_from(const emu_memory_event *event, const emu_run *run, uint64_t address) {
    const uint64_t line_address = address & -(uint64_t)EMU_LINE_BYTES;
    const uint64_t end = WC_MAX(address, WC_MIN(line_address + EMU_LINE_BYTES, event->base + run->end));
    return (emu_piece){run, line_address,
                       .bytes = (uint32_t)((UINT64_C(1) << (end - address)) - 1) << (address - line_address)};
}

#define EMU_FOR_PIECES(piece, event, run)                                                           \
    for (emu_piece piece = emu_piece_from(event, run, (event)->base + (run)->start); (piece).bytes; \
         (piece) = emu_piece_from(event, run, (piece).line_address + EMU_LINE_BYTES))

static inline emu_line *emu_line_at(const emu_global_access *access, uint64_t address) {
    emu_page_cache *cache = &access->group->site_cache->pages;
    emu_line *line = emu_cached_line(cache, address);
    if (line)
        return line;
    line = emu_shadow_line(access->launch->shadow, address);
    *emu_cached_page_for(cache, address) = (struct emu_cached_page){
        address / EMU_SHADOW_PAGE, line - address % EMU_SHADOW_PAGE / EMU_LINE_BYTES};
    return line;
}

/* Memory as it is before the access. */
static inline void emu_read_before(const emu_global_access *access, uint64_t address, unsigned bytes,
                                   uint8_t *to) {
    memcpy(to, emu_host_pointer(address), bytes);
    if (access->launch->overlay)
        emu_overlay_patch(access->launch->overlay, address, bytes, to);
}

/* At most 8 bytes of it. */
static inline uint64_t emu_value_before(const emu_global_access *access, uint64_t address, unsigned bytes) {
    uint64_t value = 0;
    emu_read_before(access, address, bytes, (uint8_t *)&value);
    return value;
}

/* Whether emu_signal_settled_for() can be asked, if the signal is of the bytes that it reads. */
static inline bool emu_reads_whole_flag(const emu_global_access *a, const emu_signal *signal) {
    return a->site->poll && a->is_of_one_word && signal->flag_bytes == a->event->bytes &&
           a->event->lanes == (a->event->is_scalar ? 1 : emu_exec(a->wave));
}

/* Without signals, every later change races with a plain load by a workgroup that has finished. So no other
 * load of those bytes need be kept. */
static inline bool emu_stands_for_all_loads(const emu_launch_global *launch, const emu_touch *touch) {
    return !launch->may_synchronise && touch->site < EMU_FIRST_NOTE && !touch->changes &&
           !touch->is_of_common_value && emu_group_has_finished(launch, emu_group_of_wave(touch->wave));
}

/* conflicts.c: of two accesses by different waves, at least one a change. Returns whether they are in order.
 */
bool emu_judge(emu_global_access *access, emu_piece *piece, emu_touch *earlier);
/* Whether another wave's access has finished before this one; and whether a change is in no cache's way too.
 */
bool emu_is_sure_to_be_over(const emu_global_access *access, const emu_touch *earlier);
bool emu_is_sure_to_see(const emu_global_access *access, const emu_touch *change);
/* A set of emu_purpose, which is empty for anything but a vector load. */
unsigned emu_purposes_of_load(const emu_global_access *access);
/* Before the access, since a wait that counts its tries may be over before it meets a store. */
void emu_look_for_plain_poll(const emu_global_access *access);
/* A race with the earlier access, until more is said. */
emu_suspicion emu_suspicion_of(const emu_global_access *access, const emu_touch *earlier);
void emu_suspect_bytes(const emu_global_access *access, const emu_piece *piece, emu_suspicion *suspicion,
                       uint32_t bytes);
/* Notes what the access says of its own instruction and of those before it. It lies between the addresses. */
void emu_follow_idioms(const emu_global_access *access, uint64_t start, uint64_t end);

#endif
