/* Virtual memory: clr, hip_vm.cpp. Physical memory is a shared mapping of the host's, and mapping it makes
 * another view of the same pages. What is reserved and not mapped is in no table, so a kernel's access there
 * strays. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "device/device.h"
#include "memory/allocation.h"

enum { GRANULE = 4096, POSIX_DESCRIPTOR = 1 };

/* hipMemAllocationProp. */
typedef struct physical_properties {
    int allocation_type, handle_type;
    hip_location location;
    void *windows_metadata;
    uint32_t flags;
} physical_properties;

/* The same in HIP 5.2. Its type lies where the later layout has a pointer that is null on Linux. */
typedef struct early_properties {
    unsigned char compression;
    hip_location location;
    int handle_type, allocation_type;
} early_properties;

static physical_properties in_later_layout(const physical_properties *given) {
    early_properties early;
    memcpy(&early, given, sizeof early);
    if (hip_major_version > 5 || early.allocation_type != HIP_ALLOCATION_PINNED)
        return *given;
    return (physical_properties){early.allocation_type, early.handle_type, early.location, NULL, 0};
}

typedef struct physical {
    hip_object object;
    void *pages;
    size_t size, handles;
    physical_properties properties;
} physical;

typedef struct mapping {
    char *start;
    physical *memory;
} mapping;

typedef struct reservation {
    char *start;
    size_t size;
    WC_LIST(mapping) mappings;
} reservation;

static WC_LIST(reservation) reservations;

static reservation *reservation_at(const void *address) {
    for (size_t i = 0; i < reservations.count; i++)
        if ((uintptr_t)address - (uintptr_t)reservations.items[i].start < reservations.items[i].size)
            return &reservations.items[i];
    return NULL;
}

static mapping *mapping_at(const void *address) {
    const reservation *range = reservation_at(address);
    emu_block block;
    for (size_t i = 0; range && i < range->mappings.count && emu_memory_block(address, &block); i++)
        if (range->mappings.items[i].start == block.start)
            return &range->mappings.items[i];
    return NULL;
}

bool hip_is_reserved(const void *address) {
    return reservation_at(address) != NULL;
}

static hip_status find_mapped(const char *address, emu_block *block) {
    return emu_memory_block(address, block) && block->kind == EMU_MEMORY_MAPPED
               ? hipSuccess
               : HIP_FAIL(HIP_BAD_RANGE, "nothing is mapped at %p", (const void *)address);
}

/* A range may run on through neighbouring mappings. */
hip_status hip_check_mapped_range(const void *start, size_t size, bool writes) {
    const unsigned device = hip_current_device()->ordinal;
    emu_block block;
    for (const char *next = start; (size_t)(next - (const char *)start) < size;
         next = (char *)block.start + block.size) {
        HIP_TRY(find_mapped(next, &block));
        if (!((writes ? block.writers : block.readers) >> device & 1))
            return HIP_FAIL(HIP_MAPPING_CLOSED, "device %u may not %s %p: see hipMemSetAccess", device,
                            writes ? "write" : "read", (const void *)next);
    }
    return hipSuccess;
}

static void *map_nothing(void *address, size_t size, int flags) {
    return mmap(address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags,
                -1, 0);
}

hip_status hipMemAddressReserve(void **pointer, size_t size, size_t alignment, void *wish,
                                unsigned long long flags) {
    HIP_CALL();
    HIP_NEED(pointer != NULL && flags == 0);
    HIP_NEED_OR(HIP_BAD_RESERVATION, size > 0 && size % GRANULE == 0 && (alignment & (alignment - 1)) == 0);
    alignment = WC_MAX(alignment, (size_t)GRANULE);
    const size_t length = size + alignment - GRANULE;
    char *mapped = length >= size ? map_nothing(wish, length, 0) : MAP_FAILED;
    if (mapped == MAP_FAILED)
        return HIP_FAIL(HIP_OUT_OF_MEMORY, "the host has no range of %zu addresses", size);
    const size_t before = -(uintptr_t)mapped & (alignment - 1);
    munmap(mapped, before);
    munmap(mapped + before + size, length - before - size);
    WC_PUSH(&reservations, (reservation){.start = mapped + before, .size = size});
    *pointer = mapped + before;
    return hipSuccess;
}

static void unmap(reservation *range, mapping *mapped) {
    emu_block block;
    emu_memory_block(mapped->start, &block);
    emu_memory_release(block.start, 1U << EMU_MEMORY_MAPPED, NULL);
    map_nothing(block.start, block.size, MAP_FIXED);
    hip_release(mapped->memory);
    *mapped = range->mappings.items[--range->mappings.count];
}

hip_status hipMemAddressFree(const void *pointer, size_t size) {
    HIP_CALL();
    hip_run_what_can(); /* a copy that is pending must not outlive the addresses */
    reservation *range = reservation_at(pointer);
    HIP_NEED(range != NULL && range->start == pointer && size > 0);
    while (range->mappings.count)
        unmap(range, range->mappings.items);
    munmap(range->start, range->size);
    free(range->mappings.items);
    *range = reservations.items[--reservations.count];
    return hipSuccess;
}

static hip_status check_properties(const physical_properties *given) {
    HIP_NEED(given != NULL);
    const physical_properties properties = in_later_layout(given);
    HIP_NEED(properties.allocation_type == HIP_ALLOCATION_PINNED);
    HIP_NEED(hip_is_device_location(properties.location));
    return hipSuccess;
}

hip_status hipMemGetAllocationGranularity(size_t *granularity, const physical_properties *properties,
                                          unsigned is_recommended) {
    HIP_CALL();
    HIP_TRY(check_properties(properties));
    HIP_NEED(is_recommended <= 1);
    HIP_ANSWER(granularity, GRANULE);
}

static void finish_physical(void *object) {
    const physical *memory = object;
    munmap(memory->pages, memory->size);
}

hip_status hipMemCreate(physical **handle, size_t size, const physical_properties *properties,
                        unsigned long long flags) {
    HIP_CALL();
    HIP_NEED(handle != NULL && size > 0 && flags == 0);
    HIP_TRY(check_properties(properties));
    const physical_properties wanted = in_later_layout(properties);
    HIP_NEED_OR(HIP_UNSUPPORTED, wanted.handle_type == 0 || wanted.handle_type == POSIX_DESCRIPTOR);
    HIP_NEED_OR(HIP_OUT_OF_MEMORY, size <= emu_memory_available((unsigned)wanted.location.id));
    HIP_NEED(size % GRANULE == 0);
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    HIP_NEED_OR(HIP_OUT_OF_MEMORY, pages != MAP_FAILED);
    emu_memory_scramble(pages, size);
    *handle = hip_object_create(sizeof **handle, finish_physical);
    **handle = (physical){(*handle)->object, pages, size, 1, *properties};
    hip_handle_add(HIP_PHYSICAL_MEMORY, *handle);
    return hipSuccess;
}

static hip_status check_physical(const physical *memory) {
    return hip_check_handle(HIP_PHYSICAL_MEMORY, memory, HIP_BAD_ARGUMENT);
}

hip_status hipMemRelease(physical *memory) {
    HIP_CALL();
    HIP_TRY(check_physical(memory));
    if (--memory->handles == 0)
        hip_handle_remove(HIP_PHYSICAL_MEMORY, memory);
    hip_release(memory);
    return hipSuccess;
}

hip_status hipMemRetainAllocationHandle(physical **handle, const void *address) {
    HIP_CALL();
    const mapping *mapped = mapping_at(address);
    HIP_NEED(handle != NULL && mapped != NULL);
    *handle = hip_retain(mapped->memory);
    (*handle)->handles++;
    hip_handle_add(HIP_PHYSICAL_MEMORY, *handle);
    return hipSuccess;
}

hip_status hipMemGetAllocationPropertiesFromHandle(physical_properties *properties, const physical *memory) {
    HIP_CALL();
    HIP_TRY(check_physical(memory));
    HIP_ANSWER(properties, memory->properties);
}

hip_status hipMemMap(char *start, size_t size, size_t offset, physical *memory, unsigned long long flags) {
    HIP_CALL();
    HIP_TRY(check_physical(memory));
    HIP_NEED(size > 0 && size <= memory->size && offset == 0 && flags == 0 &&
             ((uintptr_t)start | size) % GRANULE == 0);
    reservation *range = reservation_at(start);
    HIP_NEED(range != NULL && size <= range->size - (size_t)(start - range->start));
    wc_error error;
    const emu_block block = {.start = start,
                             .size = size,
                             .kind = EMU_MEMORY_MAPPED,
                             .device = (unsigned)in_later_layout(&memory->properties).location.id};
    if (!emu_memory_register(block, &error))
        return HIP_FAIL(HIP_BAD_RANGE, "%s", error.message);
    if (mremap(memory->pages, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) == MAP_FAILED) {
        emu_memory_release(start, 1U << EMU_MEMORY_MAPPED, NULL);
        return HIP_FAIL(HIP_OUT_OF_MEMORY, "the host refused to map %zu bytes", size);
    }
    WC_PUSH(&range->mappings, (mapping){start, hip_retain(memory)});
    return hipSuccess;
}

/* These calls take whole mappings. */
static hip_status check_whole_mappings(const char *start, size_t size) {
    emu_block block;
    HIP_NEED(start != NULL && size > 0);
    for (size_t offset = 0; offset < size; offset += block.size) {
        HIP_TRY(find_mapped(start + offset, &block));
        HIP_NEED(block.start == start + offset && block.size <= size - offset);
    }
    return hipSuccess;
}

/* AMD's runtime unmaps in the null stream of the memory's device, and waits for that. */
hip_status hipMemUnmap(const char *start, size_t size) {
    HIP_CALL();
    emu_block block;
    HIP_TRY(find_mapped(start, &block));
    const hip_status waited = hip_await_stream(&hip_device_at(block.device)->null_stream);
    HIP_TRY(check_whole_mappings(start, size));
    for (size_t offset = 0; offset < size && emu_memory_block(start + offset, &block); offset += block.size)
        unmap(reservation_at(block.start), mapping_at(block.start));
    return waited;
}

hip_status hipMemSetAccess(const char *start, size_t size, const hip_access *accesses, size_t count) {
    HIP_CALL();
    emu_block block;
    HIP_NEED(accesses != NULL && count > 0);
    HIP_TRY(check_whole_mappings(start, size));
    for (const hip_access *access = accesses; access < accesses + count; access++)
        HIP_NEED(hip_is_device_location(access->location) && access->flags != HIP_MAY_WRITE &&
                 access->flags <= (HIP_MAY_READ | HIP_MAY_WRITE));
    for (size_t offset = 0; offset < size && emu_memory_block(start + offset, &block); offset += block.size) {
        for (size_t i = 0; i < count; i++)
            hip_grant(&accesses[i], &block.readers, &block.writers);
        emu_memory_grant(block.start, block.readers, block.writers);
    }
    return hipSuccess;
}

hip_status hipMemGetAccess(unsigned long long *flags, const hip_location *location, const char *address) {
    HIP_CALL();
    emu_block block;
    HIP_NEED(location != NULL && hip_is_device_location(*location));
    HIP_TRY(find_mapped(address, &block));
    HIP_ANSWER(flags, hip_granted(location->id, block.readers, block.writers));
}
