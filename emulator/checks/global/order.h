/* How waves come to know of one another's accesses. */
#ifndef EMULATOR_CHECKS_GLOBAL_ORDER_H
#define EMULATOR_CHECKS_GLOBAL_ORDER_H

#include "checks/global/snapshot.h"

/* What a store or an atomic hands to whoever reads it: all that its wave knew, and had done. An atomic passes
 * on what the word held, too.
 *
 * A clock for each word of a histogram would take many times the histogram's memory. So atomics that one
 * instruction spreads over many words, at once or in time, all go into one pool, for which a null signal
 * stands. */
typedef struct emu_signal {
    atomic_uint references;
    uint32_t wave;
    uint64_t serial;
    emu_reach own;
    emu_snapshot *knew;          /* or null */
    emu_vector_clock *inherited; /* from the signals that it has replaced */
    bool passes_on_others;       /* there were any */
    /* For a store or an atomic on one flag: what that held before, and the signal of that value, if it was
     * not there from the start. Only the last few are kept. The flag's lock guards these. */
    uint8_t flag_bytes; /* else 0 */
    bool knows_past, knows_first;
    uint32_t first_wave;                /* that changed it */
    uint64_t value_before, first_value; /* the second is from the start of the launch */
    struct emu_signal *before;
} emu_signal;

void emu_order_apply_waits(emu_wave *wave);

/* Applies what the wave has waited for since it was last here. */
static inline void emu_order_settle(emu_wave *wave) {
    if (emu_global_of(wave)->write_backs.count || emu_global_of(wave)->acquisitions.count)
        emu_order_apply_waits(wave);
}

/* Gives the access that is about to run its tick. */
uint32_t emu_order_tick(emu_wave *wave, const emu_site *site);
/* How far the wave has got. The second is for another to be told. */
void emu_order_reach(emu_wave *wave, emu_reach *reach);
void emu_order_offer(emu_wave *wave, emu_reach *reach);

/* Of that access, with one reference. */
emu_signal *emu_signal_make(emu_wave *wave);
void emu_signal_drop(emu_signal *signal);
/* Drops those in the shadow, and the launch's own clocks. */
void emu_forget_signals(emu_launch_global *launch);
/* An atomic update takes the place of `old`, which may be null. */
void emu_signal_inherit(emu_wave *wave, emu_signal *signal, const emu_signal *old);
/* `before` may be null. */
void emu_signal_follow(emu_signal *signal, emu_signal *before, uint64_t value_before);
void emu_signal_pool(emu_wave *wave, const emu_signal *signal);
/* Adds what a signal that the wave reads, or the pool, can tell it. */
void emu_signal_add_to(const emu_wave *wave, emu_vector_clock **clock, const emu_signal *signal);
bool emu_signal_is_news(const emu_wave *wave, const emu_signal *signal);
/* Adds all that the wave knows, or will once it has waited. */
void emu_order_add_known(const emu_wave *wave, emu_vector_clock **clock);
/* The wave's latest access sets a flag, or updates a word: see `announced`. */
void emu_order_announce(const emu_wave *wave);
/* The wave's latest access is its workgroup's first read of an atomic. */
void emu_order_note_listening(const emu_wave *wave);
/* The access reads a signal, which may be null. Its wave knows of it once it has waited for the access. */
void emu_order_acquire(emu_wave *wave, const emu_site *site, const emu_signal *signal);
/* Of a flag that holds `value`, the oldest signal that would have done as well for the load; null if none is
 * needed. */
const emu_signal *emu_signal_settled_for(emu_wave *wave, const emu_site *site, const emu_signal *signal,
                                         uint64_t value);

#endif
