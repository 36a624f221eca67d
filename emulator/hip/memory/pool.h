/* Pools of stream-ordered memory. Each allocation is still a block of its own, with exact bounds. */
#ifndef EMULATOR_HIP_MEMORY_POOL_H
#define EMULATOR_HIP_MEMORY_POOL_H

#include "memory/allocation.h"

/* hipMemPoolProps. */
typedef struct hip_pool_properties {
    int allocation_type, handle_types;
    hip_location location;
    void *windows_security;
    size_t most_bytes; /* or 0 */
    unsigned char reserved[56];
} hip_pool_properties;

typedef struct hip_pool {
    hip_object object;
    hip_device *device;
    size_t most_bytes;
    bool is_for_graphs;
    int reuse_policies[3];
    emu_device_set readers, writers;
    uint64_t release_threshold, used, most_used, reserved, most_reserved;
    WC_LIST(hip_allocation *) spare; /* freed, and still reserved; it has a reference to each */
} hip_pool;

void hip_create_pools(hip_device *device);
void hip_destroy_pools(hip_device *device);
/* After the host has waited: releases what is spare beyond each pool's threshold. */
void hip_trim_pools(hip_device *device);
/* If the device is too full for `size` more bytes, lets the frees that its streams have yet to reach happen.
 */
void hip_make_room(const hip_device *device, size_t size);

/* An allocation that is not yet in use. The caller has its one reference. */
hip_status hip_pool_reserve(hip_pool *pool, size_t size, hip_allocation **allocation);
/* These two keep the books, when a call is made. `freed_by` is the command that frees it, or null for now. */
void hip_pool_lend(hip_allocation *allocation);
void hip_pool_take_back(hip_allocation *allocation, hip_command *freed_by);

#endif
