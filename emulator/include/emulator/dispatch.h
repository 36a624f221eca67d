/* From a runtime's request to a launch of the engine: limits, the argument segment, the dispatch packet, and
 * the host's side of printf. Several dispatches may be under way, but one thread at a time runs them. */
#ifndef EMULATOR_DISPATCH_H
#define EMULATOR_DISPATCH_H

#include "emulator/launch.h"

enum {
    EMU_WORK_ITEMS_PER_WORKGROUP = 1024,
    EMU_SCRATCH_LIMIT = 256 << 10, /* bytes for each work-item */
};

/* A cooperative grid's place among those that one call launches on several devices. */
typedef struct emu_multi_grid {
    uint32_t index, count; /* a count of 0 means that it is alone */
    uint64_t work_items_before, work_items_in_all;
} emu_multi_grid;

typedef struct emu_dispatch {
    const emu_kernel *kernel;
    uint64_t grid[3]; /* in work-items */
    uint32_t block[3];
    size_t dynamic_lds_bytes;
    uint32_t stack_bytes; /* all the scratch of a kernel whose stack the compiler could not bound, or 0 */
    bool cooperative;
    emu_multi_grid multi_grid;
    /* The explicit arguments: a pointer to each, or else all of them as the kernel lays them out. */
    void *const *arguments;
    const void *packed_arguments;
    size_t packed_size;

    /* As in emu_launch. */
    emu_accessor accessor;
    emu_launch_settings settings;
    void (*on_finding)(void *context, const emu_finding *finding);
    void *context;
} emu_dispatch;

/* Whether the target can run it. A block that is larger than the grid is shrunk to it, as AMD's runtime does.
 */
emu_status emu_dispatch_check(emu_dispatch *dispatch, wc_error *error);
/* Lays the explicit arguments out in `segment`, which has the kernel's `kernarg_size`. */
void emu_dispatch_pack(const emu_dispatch *dispatch, uint8_t *segment);

/* A dispatch under way. It has been checked, and its arguments need not outlive the start. */
typedef struct emu_running emu_running;
emu_running *emu_dispatch_start(const emu_dispatch *dispatch);
/* These two are emu_grid_run() and emu_grid_give_up(). */
emu_progress emu_dispatch_resume(emu_running *running);
void emu_dispatch_give_up(emu_running *running, const char *evidence);
#define EMU_NOTHING_WRITES "its state repeats, and nothing that is running writes what it waits for"
/* Whether it has written to stderr, which only a failed assertion does. */
bool emu_dispatch_asserted(const emu_running *running);
void emu_dispatch_end(emu_running *running);

/* All of those, for a kernel that runs alone. EMU_OK means that it started; its findings say how it went. */
emu_status emu_dispatch_run(const emu_dispatch *dispatch, wc_error *error);

#endif
