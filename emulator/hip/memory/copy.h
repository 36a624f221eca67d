/* From the many ways to describe a copy or a fill, to checked work. Calls and graph nodes share these. */
#ifndef EMULATOR_HIP_MEMORY_COPY_H
#define EMULATOR_HIP_MEMORY_COPY_H

#include "queue/work.h"

enum {
    HIP_HOST_TO_HOST,
    HIP_HOST_TO_DEVICE,
    HIP_DEVICE_TO_HOST,
    HIP_DEVICE_TO_DEVICE,
    HIP_ANY_DIRECTION,
    HIP_DEVICE_TO_DEVICE_BY_DMA = 1024
};

typedef struct hip_pitched_pointer {
    void *pointer;
    size_t pitch, width, height;
} hip_pitched_pointer;

/* hipMemcpy3DParms. */
typedef struct hip_copy_parameters {
    struct hip_copy_end {
        const void *array;
        size_t x, y, z;
        hip_pitched_pointer memory;
    } from, to;
    hip_extent extent;
    int direction;
} hip_copy_parameters;

/* HIP_MEMCPY3D, since HIP 6. */
typedef struct hip_driver_copy {
    struct hip_driver_copy_end {
        size_t x, y, z, level;
        int memory_type;
        void *host, *device;
        const void *array;
        size_t pitch, height;
    } from, to;
    hip_extent extent;
} hip_driver_copy;

hip_status hip_describe_copy(void *to, const void *from, size_t size, int direction, hip_copy *copy);
/* The slice pitches are not read. */
hip_status hip_describe_copy_2d(hip_volume to, hip_volume from, hip_extent extent, int direction,
                                hip_copy *copy);
hip_status hip_describe_copy_3d(const hip_copy_parameters *parameters, hip_copy *copy);
hip_status hip_describe_driver_copy(const hip_driver_copy *parameters, hip_copy *copy);
/* The same, for a structure that comes from the program. */
hip_status hip_describe_driver_copy_3d(const hip_driver_copy *parameters, hip_copy *copy);
int hip_memory_type(bool on_device);
/* The address of part of a device variable. */
hip_status hip_part_of_variable(const void *symbol, size_t offset, size_t size, void **part);

hip_status hip_check_fill(const hip_fill *fill);

#endif
