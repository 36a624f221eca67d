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
    /* Of the earlier accesses of its own kind that it does not come after, each byte keeps one of another
     * workgroup's and one of its own. Whoever comes next differs from one of the three. */
    uint32_t kept[2];
    unsigned unannounced; /* loads that are kept beyond those */
    uint32_t needless;    /* the bytes of a load that another stands for */
    uint32_t after_store; /* those of a load that comes after a store */
    uint32_t hidden;      /* those of a store for which it `hides_access` */
    bool is_of_common_value;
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

/* At most 8 bytes of memory, as they are before the access. */
static inline uint64_t emu_value_before(const emu_global_access *access, uint64_t address, unsigned bytes) {
    uint64_t value = 0;
    memcpy(&value, emu_host_pointer(address), bytes);
    if (access->launch->overlay)
        emu_overlay_patch(access->launch->overlay, address, bytes, (uint8_t *)&value);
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
    const uint32_t group = emu_group_of_wave(touch->wave);
    return !launch->may_synchronise && touch->site < EMU_FIRST_NOTE && !touch->changes &&
           !touch->is_of_common_value &&
           atomic_load_explicit(&launch->finished[group / 8], memory_order_relaxed) >> group % 8 & 1;
}

/* conflicts.c: returns the bytes for which the earlier access is of no more use. */
uint32_t emu_meet(emu_global_access *access, emu_piece *piece, emu_touch *earlier);
/* Those of `bytes` where a store puts another value than is there. */
uint32_t emu_bytes_changed(const emu_global_access *access, const emu_piece *piece, uint32_t bytes);
/* A set of emu_purpose, which is empty for anything but a vector load. */
unsigned emu_purposes_of_load(const emu_global_access *access);
/* A race with the earlier access, until more is said. */
emu_suspicion emu_suspicion_of(const emu_global_access *access, const emu_touch *earlier);
void emu_suspect_bytes(const emu_global_access *access, const emu_piece *piece, emu_suspicion *suspicion,
                       uint32_t bytes);
/* Notes what the access says of its own instruction and of those before it. It lies between the addresses. */
void emu_follow_idioms(const emu_global_access *access, uint64_t start, uint64_t end);

#endif
