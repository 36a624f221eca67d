/* Asking about a pointer: clr, hip_memory.cpp. Host and device know memory by the same address. */
#include "device/device.h"
#include "memory/allocation.h"
#include "memory/copy.h"

typedef enum pointer_attribute {
    CONTEXT = 1,
    MEMORY_TYPE,
    DEVICE_POINTER,
    HOST_POINTER,
    P2P_TOKENS,
    SYNC_MEMOPS,
    BUFFER_ID,
    IS_MANAGED,
    DEVICE_ORDINAL,
    IS_LEGACY_IPC_CAPABLE,
    RANGE_START,
    RANGE_SIZE,
    MAPPED,
    ALLOWED_HANDLE_TYPES,
    IS_RDMA_CAPABLE,
    ACCESS_FLAGS,
    MEMPOOL_HANDLE,
} pointer_attribute;

typedef struct pointer_attributes {
    int type, device;
    void *device_pointer, *host_pointer;
    int is_managed;
    unsigned flags;
} pointer_attributes;

/* A device variable, or virtual memory, is described as an allocation would be. */
static bool describe(const void *pointer, hip_allocation *description) {
    const hip_allocation *allocation = hip_allocation_at(pointer);
    emu_block block = {0};
    const bool known = emu_memory_block(pointer, &block);
    *description =
        allocation
            ? *allocation
            : (hip_allocation){
                  .start = block.start, .size = block.size, .kind = block.kind, .device = block.device};
    return known;
}

static hip_status find(const void *pointer, hip_allocation *description, hip_condition otherwise) {
    return describe(pointer, description) ? hipSuccess
                                          : HIP_FAIL(otherwise, "the device has no memory at %p", pointer);
}

static int memory_type(emu_memory_kind kind) {
    return hip_memory_type(!hip_is_on_host(kind));
}

hip_status hipHostGetFlags(unsigned *flags, const void *pointer) {
    HIP_CALL();
    hip_allocation memory;
    HIP_TRY(find(pointer, &memory, HIP_BAD_ARGUMENT));
    HIP_NEED(memory.kind == EMU_MEMORY_PINNED || memory.kind == EMU_MEMORY_MANAGED);
    HIP_ANSWER(flags, memory.flags);
}

hip_status hipHostGetDevicePointer(void **device_pointer, void *pointer, unsigned flags) {
    HIP_CALL();
    HIP_NEED(flags == 0);
    HIP_TRY(find(pointer, &(hip_allocation){0}, HIP_BAD_ARGUMENT));
    HIP_ANSWER(device_pointer, pointer);
}

hip_status hipMemGetAddressRange(void **start, size_t *size, const void *pointer) {
    HIP_CALL();
    hip_allocation memory;
    HIP_TRY(find(pointer, &memory, HIP_RANGE_NOT_FOUND));
    if (start)
        *start = memory.start;
    if (size)
        *size = memory.size;
    return hipSuccess;
}

hip_status hipMemPtrGetInfo(const void *pointer, size_t *size) {
    HIP_CALL();
    hip_allocation memory;
    HIP_TRY(find(pointer, &memory, HIP_BAD_ARGUMENT));
    HIP_ANSWER(size, memory.size);
}

hip_status hipPointerGetAttributes(pointer_attributes *attributes, void *pointer) {
    enum { MANAGED_TYPE = 3 };
    HIP_CALL();
    HIP_REFUSE_IF(!attributes || !pointer, HIP_ATTRIBUTES_OF_NULL, "a pointer is null");
    hip_allocation memory;
    const bool known = describe(pointer, &memory), managed = memory.kind == EMU_MEMORY_MANAGED;
    HIP_REFUSE_IF(!known, HIP_ATTRIBUTES_OF_HOST_MEMORY, "the device has no memory at %p", pointer);
    if (attributes && !known)
        *attributes = (pointer_attributes){.device = HIP_NO_SUCH_DEVICE};
    else if (attributes)
        *attributes = (pointer_attributes){
            .type = managed && hip_major_version >= 6 ? MANAGED_TYPE : memory_type(memory.kind),
            .device = (int)memory.device,
            .device_pointer = pointer,
            .host_pointer = hip_is_on_host(memory.kind) ? pointer : NULL,
            .is_managed = managed,
            .flags = memory.flags};
    return hipSuccess;
}

/* Each answer has the width that AMD's runtime writes. Returns false where it has none for such memory. */
static bool read_attribute(void *answer, pointer_attribute attribute, void *pointer) {
    hip_allocation memory;
    const bool known = describe(pointer, &memory), on_host = known && hip_is_on_host(memory.kind);
    switch (attribute) {
    case MEMORY_TYPE: *(uint32_t *)answer = known ? (uint32_t)memory_type(memory.kind) : 0; return known;
    case DEVICE_POINTER: *(void **)answer = known ? pointer : NULL; return known;
    case HOST_POINTER: *(void **)answer = on_host ? pointer : NULL; return on_host;
    case SYNC_MEMOPS: *(bool *)answer = memory.syncs_operations; return known;
    case BUFFER_ID: *(uint32_t *)answer = (uint32_t)memory.id; return known;
    case IS_MANAGED: *(bool *)answer = memory.kind == EMU_MEMORY_MANAGED; return known;
    case DEVICE_ORDINAL: *(int *)answer = known ? (int)memory.device : HIP_NO_SUCH_DEVICE; return known;
    case RANGE_START: *(void **)answer = memory.start; return known;
    case RANGE_SIZE: *(uint32_t *)answer = (uint32_t)memory.size; return known;
    case MAPPED: *(bool *)answer = known; return known;
    case ACCESS_FLAGS: *(uint32_t *)answer = memory.flags; return true;
    default: return false;
    }
}

hip_status hipPointerGetAttribute(void *answer, pointer_attribute attribute, void *pointer) {
    HIP_CALL();
    HIP_NEED(answer != NULL && pointer != NULL);
    if (attribute == CONTEXT || attribute == P2P_TOKENS || attribute == IS_LEGACY_IPC_CAPABLE ||
        attribute == ALLOWED_HANDLE_TYPES || attribute == IS_RDMA_CAPABLE || attribute == MEMPOOL_HANDLE)
        return HIP_FAIL(HIP_UNSUPPORTED, "AMD's runtime does not support attribute %u", attribute);
    return read_attribute(answer, attribute, pointer)
               ? hipSuccess
               : HIP_FAIL(HIP_BAD_ARGUMENT, "the memory at %p has no attribute %u", pointer, attribute);
}

hip_status hipDrvPointerGetAttributes(unsigned count, const pointer_attribute *attributes, void **answers,
                                      void *pointer) {
    HIP_CALL();
    HIP_NEED(count > 0 && attributes != NULL && answers != NULL && pointer != NULL);
    for (unsigned i = 0; i < count; i++)
        read_attribute(answers[i], attributes[i], pointer);
    return hipSuccess;
}

hip_status hipPointerSetAttribute(const unsigned *value, pointer_attribute attribute, const void *pointer) {
    HIP_CALL();
    HIP_NEED(value != NULL && pointer != NULL && attribute == SYNC_MEMOPS && *value <= 1);
    hip_allocation *allocation = hip_allocation_at(pointer);
    if (!allocation)
        return HIP_FAIL(HIP_BAD_DEVICE_POINTER, "the device has no allocation at %p", pointer);
    allocation->syncs_operations = *value;
    return hipSuccess;
}
