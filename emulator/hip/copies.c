/* Copies and fills. As in AMD's runtime, the pointers decide the direction, whatever the program says it is.
 */
#include <string.h>

#include "emulator/memory.h"
#include "hip.h"

enum { ANY_DIRECTION = 4, DEVICE_TO_DEVICE_BY_DMA = 1024 };

static hip_status check_range(const void *start, size_t size) {
    wc_error error;
    return emu_memory_check_range(start, size, &error) ? hipSuccess
                                                       : hip_translate(EMU_INVALID_VALUE, &error);
}

static hip_status check_direction(int direction) {
    if ((direction < 0 || direction > ANY_DIRECTION) && direction != DEVICE_TO_DEVICE_BY_DMA)
        return HIP_FAIL(hipErrorInvalidMemcpyDirection, "%d is not a direction", direction);
    return hipSuccess;
}

/* Rows of `width` bytes, `pitch` apart; `height` is not 0. */
static hip_status check_rows(const void *start, size_t pitch, size_t width, size_t height) {
    size_t size = 0;
    if (width > pitch)
        return HIP_FAIL(hipErrorInvalidPitchValue, "rows of %zu bytes are wider than their pitch, %zu", width,
                        pitch);
    if (__builtin_mul_overflow(pitch, height - 1, &size) || __builtin_add_overflow(size, width, &size))
        size = SIZE_MAX;
    return check_range(start, size);
}

hip_status hipMemcpy2DAsync(void *destination, size_t destination_pitch, const void *source,
                            size_t source_pitch, size_t width, size_t height, int direction,
                            const hip_stream *stream) {
    HIP_CALL();
    HIP_TRY(hip_check_stream(stream));
    HIP_TRY(check_direction(direction));
    if (width == 0 || height == 0)
        return hipSuccess;
    HIP_TRY(check_rows(destination, destination_pitch, width, height));
    HIP_TRY(check_rows(source, source_pitch, width, height));
    for (size_t row = 0; row < height; row++)
        memmove((char *)destination + row * destination_pitch, (const char *)source + row * source_pitch,
                width);
    return hipSuccess;
}
HIP_PER_THREAD_TWIN(hipMemcpy2DAsync);

hip_status hipMemcpy2D(void *destination, size_t destination_pitch, const void *source, size_t source_pitch,
                       size_t width, size_t height, int direction) {
    HIP_CALL();
    HIP_TRY(hip_synchronize());
    return hipMemcpy2DAsync(destination, destination_pitch, source, source_pitch, width, height, direction,
                            NULL);
}
HIP_PER_THREAD_TWIN(hipMemcpy2D);

hip_status hipMemcpyAsync(void *destination, const void *source, size_t size, int direction,
                          const hip_stream *stream) {
    HIP_CALL();
    return hipMemcpy2DAsync(destination, size, source, size, size, 1, direction, stream);
}
HIP_PER_THREAD_TWIN(hipMemcpyAsync);

hip_status hipMemcpyWithStream(void *destination, const void *source, size_t size, int direction,
                               const hip_stream *stream) {
    HIP_CALL();
    HIP_TRY(hip_synchronize());
    return hipMemcpyAsync(destination, source, size, direction, stream);
}

hip_status hipMemcpy(void *destination, const void *source, size_t size, int direction) {
    HIP_CALL();
    return hipMemcpyWithStream(destination, source, size, direction, NULL);
}
HIP_PER_THREAD_TWIN(hipMemcpy);

#define DIRECTED_COPIES(name)                                                                              \
    hip_status name(void *destination, const void *source, size_t size) {                                  \
        HIP_CALL();                                                                                        \
        return hipMemcpy(destination, source, size, ANY_DIRECTION);                                        \
    }                                                                                                      \
    hip_status name##Async(void *destination, const void *source, size_t size, const hip_stream *stream) { \
        HIP_CALL();                                                                                        \
        return hipMemcpyAsync(destination, source, size, ANY_DIRECTION, stream);                           \
    }
DIRECTED_COPIES(hipMemcpyHtoD)
DIRECTED_COPIES(hipMemcpyDtoH)
DIRECTED_COPIES(hipMemcpyDtoD)

hip_status hipMemcpyPeerAsync(void *destination, int destination_device, const void *source,
                              int source_device, size_t size, const hip_stream *stream) {
    HIP_CALL();
    HIP_TRY(hip_check_device(destination_device));
    HIP_TRY(hip_check_device(source_device));
    return hipMemcpyAsync(destination, source, size, ANY_DIRECTION, stream);
}

hip_status hipMemcpyPeer(void *destination, int destination_device, const void *source, int source_device,
                         size_t size) {
    HIP_CALL();
    return hipMemcpyPeerAsync(destination, destination_device, source, source_device, size, NULL);
}

typedef struct volume_end {
    const void *array;
    size_t x, y, z;
    hip_pitched_pointer memory;
} volume_end;

typedef struct volume_copy {
    volume_end source, destination;
    hip_extent extent;
    int direction;
} volume_copy;

static void *slice_of(const volume_end *end, size_t slice) {
    return (char *)end->memory.pointer +
           ((end->z + slice) * end->memory.height + end->y) * end->memory.pitch + end->x;
}

hip_status hipMemcpy3DAsync(const volume_copy *copy, const hip_stream *stream) {
    HIP_CALL();
    HIP_NEED(copy != NULL && copy->source.memory.pointer != NULL && copy->destination.memory.pointer != NULL);
    for (size_t slice = 0; slice < copy->extent.depth; slice++)
        HIP_TRY(hipMemcpy2DAsync(slice_of(&copy->destination, slice), copy->destination.memory.pitch,
                                 slice_of(&copy->source, slice), copy->source.memory.pitch,
                                 copy->extent.width, copy->extent.height, copy->direction, stream));
    return hipSuccess;
}
HIP_PER_THREAD_TWIN(hipMemcpy3DAsync);

hip_status hipMemcpy3D(const volume_copy *copy) {
    HIP_CALL();
    HIP_TRY(hip_synchronize());
    return hipMemcpy3DAsync(copy, NULL);
}
HIP_PER_THREAD_TWIN(hipMemcpy3D);

static hip_status part_of_variable(const void *symbol, size_t offset, size_t size, void **part) {
    emu_variable variable;
    HIP_TRY(hip_registered_variable(symbol, &variable));
    if (offset > variable.size || size > variable.size - offset)
        return HIP_FAIL(hipErrorInvalidValue, "%zu bytes at offset %zu do not fit in the %zu bytes of %s",
                        size, offset, variable.size, variable.name);
    *part = (char *)variable.address + offset;
    return hipSuccess;
}

hip_status hipMemcpyToSymbolAsync(const void *symbol, const void *source, size_t size, size_t offset,
                                  int direction, const hip_stream *stream) {
    HIP_CALL();
    void *destination = NULL;
    HIP_TRY(part_of_variable(symbol, offset, size, &destination));
    return hipMemcpyAsync(destination, source, size, direction, stream);
}
HIP_PER_THREAD_TWIN(hipMemcpyToSymbolAsync);

hip_status hipMemcpyToSymbol(const void *symbol, const void *source, size_t size, size_t offset,
                             int direction) {
    HIP_CALL();
    HIP_TRY(hip_synchronize());
    return hipMemcpyToSymbolAsync(symbol, source, size, offset, direction, NULL);
}
HIP_PER_THREAD_TWIN(hipMemcpyToSymbol);

hip_status hipMemcpyFromSymbolAsync(void *destination, const void *symbol, size_t size, size_t offset,
                                    int direction, const hip_stream *stream) {
    HIP_CALL();
    void *source = NULL;
    HIP_TRY(part_of_variable(symbol, offset, size, &source));
    return hipMemcpyAsync(destination, source, size, direction, stream);
}
HIP_PER_THREAD_TWIN(hipMemcpyFromSymbolAsync);

hip_status hipMemcpyFromSymbol(void *destination, const void *symbol, size_t size, size_t offset,
                               int direction) {
    HIP_CALL();
    HIP_TRY(hip_synchronize());
    return hipMemcpyFromSymbolAsync(destination, symbol, size, offset, direction, NULL);
}
HIP_PER_THREAD_TWIN(hipMemcpyFromSymbol);

static hip_status fill(void *destination, uint32_t value, size_t element_size, size_t count,
                       const hip_stream *stream) {
    HIP_TRY(hip_check_stream(stream));
    if (count == 0)
        return hipSuccess;
    HIP_TRY(check_rows(destination, element_size, element_size, count));
    if (!emu_memory_block(destination, &(emu_block){0}))
        return HIP_FAIL(hipErrorInvalidValue, "the device has no memory at %p", destination);
    if (element_size == 1) {
        memset(destination, (int)value, count);
        return hipSuccess;
    }
    /* Each step doubles the part that is filled. */
    const size_t size = element_size * count;
    memcpy(destination, &value, element_size);
    for (size_t filled = element_size; filled < size; filled *= 2)
        memcpy((char *)destination + filled, destination, WC_MIN(filled, size - filled));
    return hipSuccess;
}

#define FILLS(name, value_type, element_size)                                                             \
    hip_status name##Async(void *destination, value_type value, size_t count, const hip_stream *stream) { \
        HIP_CALL();                                                                                       \
        return fill(destination, (uint32_t)value, element_size, count, stream);                           \
    }                                                                                                     \
    hip_status name(void *destination, value_type value, size_t count) {                                  \
        HIP_CALL();                                                                                       \
        return name##Async(destination, value, count, NULL);                                              \
    }
FILLS(hipMemset, int, 1)
FILLS(hipMemsetD8, uint8_t, 1)
FILLS(hipMemsetD16, uint16_t, 2)
FILLS(hipMemsetD32, int, 4)
HIP_PER_THREAD_TWIN(hipMemset);
HIP_PER_THREAD_TWIN(hipMemsetAsync);

hip_status hipMemset2DAsync(void *destination, size_t pitch, int value, size_t width, size_t height,
                            const hip_stream *stream) {
    HIP_CALL();
    if (width == 0 || height == 0)
        return hipSuccess;
    HIP_TRY(check_rows(destination, pitch, width, height));
    for (size_t row = 0; row < height; row++)
        HIP_TRY(hipMemsetAsync((char *)destination + row * pitch, value, width, stream));
    return hipSuccess;
}
HIP_PER_THREAD_TWIN(hipMemset2DAsync);

hip_status hipMemset2D(void *destination, size_t pitch, int value, size_t width, size_t height) {
    HIP_CALL();
    return hipMemset2DAsync(destination, pitch, value, width, height, NULL);
}
HIP_PER_THREAD_TWIN(hipMemset2D);

hip_status hipMemset3DAsync(hip_pitched_pointer volume, int value, hip_extent extent,
                            const hip_stream *stream) {
    HIP_CALL();
    HIP_NEED(volume.pointer != NULL);
    const volume_end end = {.memory = volume};
    for (size_t slice = 0; slice < extent.depth; slice++)
        HIP_TRY(hipMemset2DAsync(slice_of(&end, slice), volume.pitch, value, extent.width, extent.height,
                                 stream));
    return hipSuccess;
}
HIP_PER_THREAD_TWIN(hipMemset3DAsync);

hip_status hipMemset3D(hip_pitched_pointer volume, int value, hip_extent extent) {
    HIP_CALL();
    return hipMemset3DAsync(volume, value, extent, NULL);
}
HIP_PER_THREAD_TWIN(hipMemset3D);
