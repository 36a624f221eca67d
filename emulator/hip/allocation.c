/* Allocating, registering and asking about memory. */
#include "emulator/memory.h"
#include "hip.h"

enum { PITCH_ALIGNMENT = 256, CPU_DEVICE = -1 };

static hip_status allocate(void **pointer, size_t size, emu_memory_kind kind, unsigned flags) {
    HIP_NEED(pointer != NULL);
    wc_error error;
    *pointer = size ? emu_memory_allocate(size, kind, flags, &error) : NULL;
    return *pointer || !size ? hipSuccess : hip_translate(EMU_OUT_OF_MEMORY, &error);
}

static hip_status release(void *pointer, unsigned kinds) {
    wc_error error;
    if (pointer && !emu_memory_release(pointer, kinds, &error))
        return hip_translate(EMU_INVALID_VALUE, &error);
    return hipSuccess;
}

hip_status hipMalloc(void **pointer, size_t size) {
    HIP_CALL();
    return allocate(pointer, size, EMU_MEMORY_DEVICE, 0);
}

hip_status hipExtMallocWithFlags(void **pointer, size_t size, unsigned flags) {
    HIP_CALL();
    return allocate(pointer, size, EMU_MEMORY_DEVICE, flags);
}

hip_status hipMallocAsync(void **pointer, size_t size, const hip_stream *stream) {
    HIP_CALL();
    HIP_TRY(hip_check_stream(stream));
    return hipMalloc(pointer, size);
}

hip_status hipMallocManaged(void **pointer, size_t size, unsigned flags) {
    HIP_CALL();
    HIP_NEED(size > 0);
    return allocate(pointer, size, EMU_MEMORY_MANAGED, flags);
}

hip_status hipHostMalloc(void **pointer, size_t size, unsigned flags) {
    HIP_CALL();
    return allocate(pointer, size, EMU_MEMORY_PINNED, flags);
}
HIP_ALIAS(hipHostAlloc, hipHostMalloc);

hip_status hipMallocHost(void **pointer, size_t size) {
    HIP_CALL();
    return hipHostMalloc(pointer, size, 0);
}
HIP_ALIAS(hipMemAllocHost, hipMallocHost);

hip_status hipMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    HIP_CALL();
    HIP_NEED(pitch != NULL);
    size_t size = 0;
    *pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
    if (*pitch < width || __builtin_mul_overflow(*pitch, height, &size))
        return HIP_FAIL(hipErrorOutOfMemory, "cannot allocate %zu rows of %zu bytes", height, width);
    return hipMalloc(pointer, size);
}

hip_status hipMalloc3D(hip_pitched_pointer *volume, hip_extent extent) {
    HIP_CALL();
    HIP_NEED(volume != NULL);
    size_t rows = 0;
    if (__builtin_mul_overflow(extent.height, extent.depth, &rows))
        rows = SIZE_MAX;
    *volume = (hip_pitched_pointer){.width = extent.width, .height = extent.height};
    return hipMallocPitch(&volume->pointer, &volume->pitch, extent.width, rows);
}

/* AMD's runtime lets either call free any of these. */
hip_status hipFree(void *pointer) {
    HIP_CALL();
    return release(pointer, 1U << EMU_MEMORY_DEVICE | 1U << EMU_MEMORY_MANAGED | 1U << EMU_MEMORY_PINNED);
}
HIP_ALIAS(hipHostFree, hipFree);
HIP_ALIAS(hipFreeHost, hipFree);

hip_status hipFreeAsync(void *pointer, const hip_stream *stream) {
    HIP_CALL();
    HIP_TRY(hip_check_stream(stream));
    return hipFree(pointer);
}

hip_status hipHostRegister(void *pointer, size_t size, unsigned flags) {
    HIP_CALL();
    HIP_NEED(pointer != NULL && size > 0 && size <= emu_readable_length(pointer));
    wc_error error;
    if (!emu_memory_register((emu_block){pointer, size, EMU_MEMORY_REGISTERED, flags}, &error))
        return HIP_FAIL(hipErrorHostMemoryAlreadyRegistered, "%s", error.message);
    return hipSuccess;
}

hip_status hipHostUnregister(void *pointer) {
    HIP_CALL();
    HIP_NEED(pointer != NULL);
    if (!emu_memory_release(pointer, 1U << EMU_MEMORY_REGISTERED, NULL))
        return HIP_FAIL(hipErrorHostMemoryNotRegistered, "%p is not the start of a registered range",
                        pointer);
    return hipSuccess;
}

static hip_status find_block(const void *pointer, emu_block *block) {
    return emu_memory_block(pointer, block)
               ? hipSuccess
               : HIP_FAIL(hipErrorInvalidValue, "the device has no memory at %p", pointer);
}

static bool is_on_host(emu_memory_kind kind) {
    return kind == EMU_MEMORY_PINNED || kind == EMU_MEMORY_REGISTERED;
}

hip_status hipHostGetFlags(unsigned *flags, const void *pointer) {
    HIP_CALL();
    emu_block block;
    HIP_TRY(find_block(pointer, &block));
    HIP_NEED(flags != NULL && is_on_host(block.kind));
    *flags = block.flags;
    return hipSuccess;
}

hip_status hipHostGetDevicePointer(void **device_pointer, void *pointer, unsigned flags) {
    HIP_CALL();
    HIP_NEED(device_pointer != NULL && flags == 0);
    HIP_TRY(find_block(pointer, &(emu_block){0}));
    *device_pointer = pointer;
    return hipSuccess;
}

hip_status hipMemGetAddressRange(void **start, size_t *size, const void *pointer) {
    HIP_CALL();
    emu_block block;
    if (!emu_memory_block(pointer, &block))
        return HIP_FAIL(hipErrorNotFound, "the device has no memory at %p", pointer);
    if (start)
        *start = block.start;
    if (size)
        *size = block.size;
    return hipSuccess;
}

hip_status hipMemPtrGetInfo(const void *pointer, size_t *size) {
    HIP_CALL();
    return hipMemGetAddressRange(NULL, size, pointer);
}

hip_status hipMemGetInfo(size_t *available, size_t *total) {
    HIP_CALL();
    if (available)
        *available = emu_memory_available();
    if (total)
        *total = emu_memory_capacity();
    return hipSuccess;
}

typedef struct pointer_attributes {
    int type, device;
    void *device_pointer, *host_pointer;
    int is_managed;
    unsigned flags;
} pointer_attributes;

/* HIP 6 renumbered hipMemoryType, to give ordinary host memory a type and not an error. */
static int memory_type(emu_memory_kind kind) {
    if (hip_major_version < 6)
        return is_on_host(kind) || kind == EMU_MEMORY_MANAGED ? 0 : 1;
    if (kind == EMU_MEMORY_MANAGED)
        return 3;
    return is_on_host(kind) ? 1 : 2;
}

hip_status hipPointerGetAttributes(pointer_attributes *attributes, void *pointer) {
    enum { INVALID_DEVICE = -2 };
    HIP_CALL();
    HIP_NEED(attributes != NULL && pointer != NULL);
    emu_block block;
    if (hip_major_version >= 6 && !emu_memory_block(pointer, &block)) {
        *attributes = (pointer_attributes){.device = INVALID_DEVICE};
        return hipSuccess;
    }
    HIP_TRY(find_block(pointer, &block));
    const bool managed = block.kind == EMU_MEMORY_MANAGED;
    *attributes = (pointer_attributes){.type = memory_type(block.kind),
                                       .device_pointer = pointer,
                                       .host_pointer = managed || is_on_host(block.kind) ? pointer : NULL,
                                       .is_managed = managed,
                                       .flags = block.flags};
    return hipSuccess;
}

hip_status hipPointerGetAttribute(void *answer, int attribute, void *pointer) {
    enum { TYPE = 2, DEVICE_POINTER, HOST_POINTER, IS_MANAGED = 8, DEVICE, RANGE_START = 11, RANGE_SIZE };
    HIP_CALL();
    HIP_NEED(answer != NULL);
    emu_block block;
    pointer_attributes known;
    HIP_TRY(find_block(pointer, &block));
    HIP_TRY(hipPointerGetAttributes(&known, pointer));
    switch (attribute) {
    case TYPE: *(int *)answer = known.type; break;
    case DEVICE_POINTER: *(void **)answer = known.device_pointer; break;
    case HOST_POINTER: *(void **)answer = known.host_pointer; break;
    case IS_MANAGED: *(int *)answer = known.is_managed; break;
    case DEVICE: *(int *)answer = known.device; break;
    case RANGE_START: *(void **)answer = block.start; break;
    case RANGE_SIZE: *(uint32_t *)answer = (uint32_t)block.size; break;
    default:
        return HIP_FAIL(hipErrorNotSupported, "attribute %d is not supported by the emulator", attribute);
    }
    return hipSuccess;
}

/* Hints about where memory should live; here it has one place. */
static hip_status check_hint(const void *pointer, size_t size, int device) {
    wc_error error;
    if (!emu_memory_check_range(pointer, size, &error))
        return hip_translate(EMU_INVALID_VALUE, &error);
    return device == CPU_DEVICE ? hipSuccess : hip_check_device(device);
}

hip_status hipMemPrefetchAsync(const void *pointer, size_t size, int device, const hip_stream *stream) {
    HIP_CALL();
    HIP_TRY(hip_check_stream(stream));
    return check_hint(pointer, size, device);
}

hip_status hipMemAdvise(const void *pointer, size_t size, int advice, int device) {
    HIP_CALL();
    HIP_NEED(advice > 0);
    return check_hint(pointer, size, device);
}
