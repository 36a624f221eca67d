/* The one way to watch a launch. The checks, mutation and the trace are all observers, and the engine knows
 * none of them. With nobody listening it runs an inner loop that has no hook, and each other event costs one
 * test. */
#ifndef EMULATOR_MACHINE_OBSERVER_H
#define EMULATOR_MACHINE_OBSERVER_H

#include "machine/wave.h"

typedef enum emu_space { EMU_SPACE_GLOBAL, EMU_SPACE_LDS, EMU_SPACE_SCRATCH } emu_space;

/* Each of `lanes` is about to touch `bytes` bytes at base + offsets[lane], which are known to exist. An
 * instruction makes several of these if it has two addresses, spans allocations or spaces, or copies to LDS.
 */
typedef struct emu_memory_event {
    emu_space space;
    wc_access access; /* a load to LDS is a load in global memory, and then itself in LDS */
    wc_cache_policy policy;
    unsigned bytes;
    bool is_scalar; /* the wave as a whole, as lane 0 */
    uint64_t lanes;
    uint64_t base; /* 0 outside global memory */
    const uint32_t *offsets;
    const emu_vgpr *data; /* what a store or an atomic carries, in the instruction's own `half`; else null */
    /* Where a load puts its value: VGPRs of the wave, or a copy on its way to LDS or to other lanes. Null for
     * a scalar load. */
    const emu_vgpr *result;
    uint32_t *scalar_result;
    const emu_vgpr *second; /* what a compare-and-swap expects, or a masked OR sets */
    uint64_t ahead;         /* in global memory, a guess at how much further on the wave will load soon */
} emu_memory_event;

/* Whether it only reads: a store from LDS is a read there. */
static inline bool emu_event_reads(const emu_memory_event *event) {
    return event->access == WC_ACCESS_LOAD || event->access == WC_ACCESS_STORE_FROM_LDS;
}

/* Sends for those bytes, or for their image in a map with a byte for each byte. There are too many waves,
 * each with too many rows, for the host's processor to guess them. */
static inline void emu_prefetch_ahead(const emu_memory_event *event, uintptr_t base, unsigned lanes) {
    enum { CACHE_LINE = 64 };
    if (event->is_scalar) /* it has one offset */
        return;
    /* An inactive lane's offset is garbage, and would cost a walk of the page tables. */
    for (unsigned lane = 0, step = WC_MAX(CACHE_LINE / event->bytes, 1U); lane < lanes; lane += step) {
        const uint64_t later = event->lanes >> lane;
        const unsigned active = (unsigned)__builtin_ctzll(later ? later << lane : event->lanes);
        __builtin_prefetch(emu_host_pointer(base + event->ahead + event->offsets[active]));
    }
}

typedef enum emu_barrier_step {
    EMU_BARRIER_SIGNALLED, /* just before the wave is counted; s_barrier both signals and waits */
    EMU_BARRIER_PASSED,    /* the wave goes on, now that the barrier that it waited for is complete */
    EMU_BARRIER_LEFT,      /* the wave ends, and takes part in no later barrier */
} emu_barrier_step;

typedef enum emu_named_step {
    EMU_NAMED_SIGNALLED,
    EMU_NAMED_COMPLETED, /* by the signal just before, or because a member has left */
    EMU_NAMED_PASSED,    /* the wave goes on, after all the signals that made the latest completion */
} emu_named_step;

/* Any hook may be null. Workgroups run on several threads at once, and each workgroup on one. */
typedef struct emu_observer {
    /* Translated code tells of no result, and of no ALU instruction, wait, branch or access to LDS that it
     * carries out itself. It runs only if every listener can do without; translate/steps.c makes up for it.
     */
    bool allows_translation;

    /* Once for each routine, before it first runs; it may edit the code. A module keeps a copy of its code
     * for each set of listeners that have this hook, and tells them by their contexts, which must outlive it.
     */
    void (*prepare)(void *context, emu_routine *routine);

    /* Before a launch's first workgroup and after its last; neither, if it is refused. */
    void (*launch_started)(void *context, emu_grid *grid);
    void (*launch_ended)(void *context, emu_grid *grid);

    /* A group's storage serves one workgroup after another within a launch. */
    void (*group_created)(void *context, emu_group *group);
    void (*group_started)(void *context, emu_group *group);
    void (*group_freed)(void *context, emu_group *group);

    /* Before and after each operation. One that ends the launch has no result. */
    void (*issue)(void *context, emu_wave *wave, const emu_op *op);
    void (*result)(void *context, emu_wave *wave, const emu_op *op);

    /* These come between the two, except for the passing of a barrier. */
    void (*access)(void *context, emu_wave *wave, const emu_op *op, const emu_memory_event *event);
    void (*accessed)(void *context, emu_wave *wave); /* the bytes of an access to global memory have moved */
    void (*fence)(void *context, emu_wave *wave, const emu_op *op, wc_cache_action action,
                  wc_cache_policy policy);
    void (*barrier)(void *context, emu_wave *wave, const emu_op *op, emu_barrier_step step);
    void (*named_barrier)(void *context, emu_wave *wave, const emu_op *op, unsigned barrier,
                          emu_named_step step);
    void (*grid_barrier)(void *context, emu_wave *wave, emu_barrier_step step);
} emu_observer;

/* A list of these ends with a null `observer`, and an empty list is a null pointer. */
typedef struct emu_listener {
    const emu_observer *observer;
    void *context;
} emu_listener;

enum { EMU_MAX_LISTENERS = 8 }; /* the end of the list included */

#define EMU_NOTIFY(listeners, hook, ...)                                                             \
    do {                                                                                             \
        for (const emu_listener *notified = (listeners); notified && notified->observer; notified++) \
            if (notified->observer->hook)                                                            \
                notified->observer->hook(notified->context, __VA_ARGS__);                            \
    } while (0)

#endif
