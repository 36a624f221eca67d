/* From a runtime's request to a launch of the engine: limits, the argument segment, the dispatch packet, and
 * the host's side of printf. One dispatch runs at a time. */
#ifndef EMULATOR_DISPATCH_H
#define EMULATOR_DISPATCH_H

#include "emulator/launch.h"

/* The same nominal device stands behind every target, since nothing here models time. */
enum {
    EMU_MULTIPROCESSORS = 64,
    EMU_WORK_ITEMS_PER_MULTIPROCESSOR = 2048,
    EMU_REGISTERS_PER_MULTIPROCESSOR = 131072,
    EMU_WORK_ITEMS_PER_WORKGROUP = 1024,
    EMU_SCRATCH_LIMIT = 256 << 10, /* bytes for each work-item */
};

typedef struct emu_dispatch {
    const emu_kernel *kernel;
    uint64_t grid[3]; /* in work-items */
    uint32_t block[3];
    size_t dynamic_lds_bytes;
    size_t stack_bytes; /* added to the scratch of a kernel whose stack the compiler could not bound */
    bool cooperative;
    /* The explicit arguments: a pointer to each, or else all of them as the kernel lays them out. */
    void *const *arguments;
    const void *packed_arguments;
    size_t packed_size;

    /* As in emu_launch. */
    wc_check_set checks;
    unsigned threads;
    uint64_t seed, instruction_limit;
    struct emu_mutation *mutation;
    void (*on_finding)(void *context, const emu_finding *finding);
    void *context;
} emu_dispatch;

/* EMU_OK means that the kernel was started; its findings say how it went. */
emu_status emu_dispatch_run(const emu_dispatch *dispatch, wc_error *error);

/* How many such workgroups one multiprocessor holds at once. */
unsigned emu_resident_workgroups(const emu_kernel *kernel, unsigned work_items, size_t dynamic_lds_bytes);

/* Whether the running or latest dispatch has written to stderr, which only a failed assertion does. */
bool emu_assertion_failed(void);

#endif
