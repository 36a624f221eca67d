/* Device memory. A device address is a host address that lies inside a registered region.
 * Every function here is safe on any thread. */
#ifndef EMULATOR_MEMORY_H
#define EMULATOR_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <wavecheck/error.h>

#include "arch/emulator_extension.h"

typedef struct emu_region {
    uint64_t start, size;
    bool writable;
    bool is_runtimes;            /* not the program's: a launch's arguments, or a buffer such as printf's */
    bool is_shared_with_host;    /* which may change it while a kernel runs */
    struct emu_unset_map *unset; /* its block's */
} emu_region;

enum { EMU_DEVICE_LIMIT = WC_EMULATOR_DEVICE_LIMIT };
/* A bit for each device. */
typedef uint32_t emu_device_set;

/* The device that a kernel runs on, and those to which it has peer access. */
typedef struct emu_accessor {
    unsigned device;
    emu_device_set peers;
} emu_accessor;

/* What a kernel may touch around `address`. The engine keeps the answer until the launch ends. */
bool emu_memory_find(emu_accessor accessor, uint64_t address, emu_region *region);

/* Places an address that no region holds: "12 bytes past the end of a 256-byte allocation". */
void emu_memory_describe(emu_accessor accessor, uint64_t address, char *text, size_t capacity);

typedef enum emu_memory_kind {
    /* Allocated here. */
    EMU_MEMORY_DEVICE,
    EMU_MEMORY_PINNED,
    EMU_MEMORY_MANAGED,
    EMU_MEMORY_RUNTIME, /* the runtime's own, and the one kind that starts as zeros */
    /* Another's memory, registered. */
    EMU_MEMORY_REGISTERED,
    EMU_MEMORY_MAPPED, /* virtual memory, which even its own device must be granted */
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
    unsigned device;                 /* only device memory and mapped memory are closed to the others */
    emu_device_set readers, writers; /* granted, whatever their peer access */
    struct emu_unset_map *unset;     /* see emulator/unset.h; or null */
} emu_block;

/* Restarts the sequence of garbage that new allocations hold. */
void emu_memory_seed(uint64_t seed);
/* Writes the next of it, rounding `size` up to whole words. */
void emu_memory_scramble(void *start, size_t size);

/* Aligned to a page, and to 2 MiB from that size up. Nothing else is placed within 64 KiB of it, nor within
 * its own size, up to 1 GiB. A large one takes memory only where it is touched. */
void *emu_memory_allocate(size_t size, emu_memory_kind kind, unsigned device, wc_error *error);
bool emu_memory_register(emu_block block, wc_error *error);
/* Undoes either. `kinds` has a bit for each kind that the caller may release. The addresses of the last 1,024
 * allocations freed are not used again, so that a late access is known for what it is. */
bool emu_memory_release(const void *start, unsigned kinds, wc_error *error);
void emu_memory_release_all(unsigned kinds);

/* The live block that holds `address`. */
bool emu_memory_block(const void *address, emu_block *block);
/* For copies: false if the range starts in or beside device memory and is not all within one live block. A
 * range of virtual memory may span several, and is for its owner to check. */
bool emu_memory_check_range(const void *start, size_t length, wc_error *error);
/* Narrows what kernels may touch of a block to this part of it. */
bool emu_memory_limit_access(void *start, size_t length);

/* These two take the start of a live block. */
void emu_memory_grant(const void *start, emu_device_set readers, emu_device_set writers);
/* A stream-ordered allocation keeps its address while it is not in use. It then holds no memory and is closed
 * to kernels; it comes back full of garbage. */
void emu_memory_set_in_use(const void *start, bool in_use);
/* To kernels the block is freed from now on. It keeps its contents for copies until it is released. */
void emu_memory_close(const void *start);
/* The host's processor faults on a hidden block, so no launch may be under way. It is shown again when a
 * kernel finds it, or when it goes into or out of use. */
void emu_memory_hide(const void *start);
/* For whoever else would touch a block that may be hidden. It takes any address. */
void emu_memory_show(const void *address);

/* Each device has three quarters of the host's memory, and as much again can be pinned. */
size_t emu_memory_capacity(void);
size_t emu_memory_available(unsigned device);

#endif
