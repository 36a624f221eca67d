/* Device memory. A device address is a host address that lies inside a registered region.
 * Every function here is safe on any thread. */
#ifndef EMULATOR_MEMORY_H
#define EMULATOR_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <wavecheck/error.h>

typedef struct emu_region {
    uint64_t start, size;
    bool writable;
} emu_region;

/* What a kernel may touch around `address`. The engine keeps the answer until the launch ends. */
bool emu_memory_find(uint64_t address, emu_region *region);

/* Places an address that no region holds: "12 bytes past the end of a 256-byte allocation". */
void emu_memory_describe(uint64_t address, char *text, size_t capacity);

typedef enum emu_memory_kind {
    /* Allocated here. */
    EMU_MEMORY_DEVICE,
    EMU_MEMORY_PINNED,
    EMU_MEMORY_MANAGED,
    EMU_MEMORY_RUNTIME, /* the runtime's own, and the one kind that starts as zeros */
    /* Another's memory, registered. */
    EMU_MEMORY_REGISTERED,
    EMU_MEMORY_VARIABLES,
    EMU_MEMORY_CONSTANTS, /* read-only, like the two below */
    EMU_MEMORY_ARGUMENTS,
    EMU_MEMORY_PACKET,
    EMU_MEMORY_KINDS,
} emu_memory_kind;

typedef struct emu_block {
    void *start;
    size_t size;
    emu_memory_kind kind;
    unsigned flags; /* the caller's own */
} emu_block;

/* Restarts the sequence of garbage that new allocations hold. */
void emu_memory_seed(uint64_t seed);

/* Aligned to a page, and to 2 MiB from that size up. Nothing else is placed within 64 KiB of it, nor within
 * its own size, up to 1 GiB. */
void *emu_memory_allocate(size_t size, emu_memory_kind kind, unsigned flags, wc_error *error);
bool emu_memory_register(emu_block block, wc_error *error);
/* Undoes either. `kinds` has a bit for each kind that the caller may release. The addresses of the last 1,024
 * allocations freed are not used again, so that a late access is known for what it is. */
bool emu_memory_release(const void *start, unsigned kinds, wc_error *error);
void emu_memory_release_all(unsigned kinds);

/* The live block that holds `address`. */
bool emu_memory_block(const void *address, emu_block *block);
/* For copies: false if the range starts in or beside device memory and is not all within one live block. */
bool emu_memory_check_range(const void *start, size_t length, wc_error *error);
/* Narrows what kernels may touch of a block to this part of it. */
bool emu_memory_limit_access(void *start, size_t length);

/* The device has three quarters of the host's memory. */
size_t emu_memory_capacity(void);
size_t emu_memory_available(void);

#endif
