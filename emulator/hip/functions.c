/* What a kernel needs, and how many of its blocks fit on a multiprocessor. */
#include "hip.h"

typedef struct function_attributes {
    int binary_version, cache_mode;
    size_t constant_bytes, scratch_bytes;
    int most_dynamic_lds_bytes, most_threads, registers, carveout, ptx_version;
    size_t static_lds_bytes;
} function_attributes;

enum { MOST_DYNAMIC_LDS = 8, CARVEOUT = 9 };

static function_attributes attributes_of(const emu_kernel *kernel) {
    const int64_t lds_limit = wc_arch_value(kernel->module->arch, "MaxLdsSize");
    return (function_attributes){
        .scratch_bytes = kernel->descriptor.private_segment_fixed_size,
        .most_dynamic_lds_bytes = (int)WC_MAX(lds_limit - kernel->descriptor.group_segment_fixed_size, 0),
        .most_threads = (int)WC_MIN(kernel->most_work_items, (uint32_t)EMU_WORK_ITEMS_PER_WORKGROUP),
        .registers = (int)kernel->usage.vgprs,
        .static_lds_bytes = kernel->descriptor.group_segment_fixed_size,
    };
}

hip_status hipFuncGetAttributes(function_attributes *attributes, const void *host_function) {
    HIP_CALL();
    HIP_NEED(attributes != NULL);
    const emu_kernel *kernel = NULL;
    HIP_TRY(hip_registered_kernel(host_function, &kernel));
    *attributes = attributes_of(kernel);
    return hipSuccess;
}

hip_status hipFuncGetAttribute(int *value, unsigned attribute, const emu_kernel *kernel) {
    HIP_CALL();
    HIP_TRY(hip_check_handle(HIP_FUNCTION, kernel));
    const function_attributes known = attributes_of(kernel);
    const int values[] = {known.most_threads,
                          (int)known.static_lds_bytes,
                          (int)known.constant_bytes,
                          (int)known.scratch_bytes,
                          known.registers,
                          known.ptx_version,
                          known.binary_version,
                          known.cache_mode,
                          known.most_dynamic_lds_bytes,
                          known.carveout};
    HIP_NEED(value != NULL && attribute < WC_COUNT(values));
    *value = values[attribute];
    return hipSuccess;
}

/* On AMD's devices a kernel may use all of LDS without asking, and there is no cache to trade it against. */
hip_status hipFuncSetAttribute(const void *host_function, int attribute, int value) {
    HIP_CALL();
    function_attributes known;
    HIP_TRY(hipFuncGetAttributes(&known, host_function));
    HIP_NEED(attribute == MOST_DYNAMIC_LDS || attribute == CARVEOUT);
    HIP_NEED(value <= (attribute == CARVEOUT ? 100 : known.most_dynamic_lds_bytes));
    return hipSuccess;
}

hip_status hipFuncSetCacheConfig(const void *host_function, int preference) {
    HIP_CALL();
    HIP_NEED(preference >= 0 && preference <= 3);
    return hipFuncGetAttributes(&(function_attributes){0}, host_function);
}
HIP_ALIAS(hipFuncSetSharedMemConfig, hipFuncSetCacheConfig);

hip_status hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const emu_kernel *kernel,
                                                              int block_size, size_t lds_bytes) {
    HIP_CALL();
    HIP_NEED(blocks != NULL && block_size > 0);
    HIP_TRY(hip_check_handle(HIP_FUNCTION, kernel));
    *blocks = (int)emu_resident_workgroups(kernel, (unsigned)block_size, lds_bytes);
    return hipSuccess;
}

hip_status hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *host_function,
                                                        int block_size, size_t lds_bytes) {
    HIP_CALL();
    const emu_kernel *kernel = NULL;
    HIP_TRY(hip_registered_kernel(host_function, &kernel));
    return hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, block_size, lds_bytes);
}

/* The largest block among those that keep the most threads resident, and the grid that fills the device. */
hip_status hipModuleOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, const emu_kernel *kernel,
                                                   size_t lds_bytes, int block_limit) {
    HIP_CALL();
    HIP_NEED(grid_size != NULL && block_size != NULL && block_limit >= 0);
    HIP_TRY(hip_check_handle(HIP_FUNCTION, kernel));
    const int most = attributes_of(kernel).most_threads, wave = (int)kernel->wave_size;
    int best_blocks = 0;
    *block_size = 0;
    for (int size = block_limit ? WC_MIN(block_limit, most) : most; size > 0;
         size = (size - 1) / wave * wave) {
        const int blocks = (int)emu_resident_workgroups(kernel, (unsigned)size, lds_bytes);
        if (blocks * size > best_blocks * *block_size) {
            best_blocks = blocks;
            *block_size = size;
        }
    }
    *grid_size = best_blocks * EMU_MULTIPROCESSORS;
    return hipSuccess;
}

hip_status hipOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, const void *host_function,
                                             size_t lds_bytes, int block_limit) {
    HIP_CALL();
    const emu_kernel *kernel = NULL;
    HIP_TRY(hip_registered_kernel(host_function, &kernel));
    return hipModuleOccupancyMaxPotentialBlockSize(grid_size, block_size, kernel, lds_bytes, block_limit);
}

/* These add a last argument, whose one flag is about NVIDIA's caches. */
HIP_ALIAS(hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
          hipModuleOccupancyMaxActiveBlocksPerMultiprocessor);
HIP_ALIAS(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
          hipOccupancyMaxActiveBlocksPerMultiprocessor);
HIP_ALIAS(hipModuleOccupancyMaxPotentialBlockSizeWithFlags, hipModuleOccupancyMaxPotentialBlockSize);
