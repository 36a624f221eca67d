/* What a kernel needs, and how many of its blocks fit on a multiprocessor: clr, hip_module.cpp and
 * hip_platform.cpp. */
#include "code/module.h"
#include "device/device.h"
#include "emulator/occupancy.h"

typedef struct function_attributes {
    int binary_version, cache_mode;
    size_t constant_bytes, scratch_bytes;
    int most_dynamic_lds_bytes, most_threads, registers, carveout, ptx_version;
    size_t static_lds_bytes;
} function_attributes;

enum { MOST_DYNAMIC_LDS = 8, CARVEOUT = 9, LAST_ATTRIBUTE = 10 };

static int spare_lds(const emu_kernel *kernel) {
    const int64_t lds_limit = wc_arch_value(kernel->module->arch, "MaxLdsSize");
    return (int)WC_MAX(lds_limit - kernel->descriptor.group_segment_fixed_size, 0);
}

static int *dynamic_lds_limit(const emu_kernel *kernel) {
    return &((hip_module *)kernel->module->owner)->dynamic_lds_limits[kernel - kernel->module->kernels.items];
}

static function_attributes attributes_of(const emu_kernel *kernel) {
    const int version = hip_binary_version(kernel->module->arch);
    return (function_attributes){
        .binary_version = version,
        .ptx_version = version,
        .scratch_bytes = kernel->descriptor.private_segment_fixed_size,
        .most_dynamic_lds_bytes = spare_lds(kernel),
        .most_threads = (int)WC_MIN(kernel->most_work_items, (uint32_t)EMU_WORK_ITEMS_PER_WORKGROUP),
        .registers = (int)kernel->usage.vgprs,
        .static_lds_bytes = kernel->descriptor.group_segment_fixed_size,
    };
}

static hip_status find_kernel(const void *host_function, const emu_kernel **kernel) {
    return hip_registered_kernel(host_function, hip_current_device(), kernel);
}

hip_status hipFuncGetAttributes(function_attributes *attributes, const void *host_function) {
    HIP_CALL();
    HIP_NEED(attributes != NULL);
    const emu_kernel *kernel = NULL;
    HIP_TRY(find_kernel(host_function, &kernel));
    *attributes = attributes_of(kernel);
    if (*dynamic_lds_limit(kernel) >= 0)
        attributes->most_dynamic_lds_bytes = *dynamic_lds_limit(kernel);
    return hipSuccess;
}

hip_status hipFuncGetAttribute(int *value, unsigned attribute, const emu_kernel *kernel) {
    HIP_CALL();
    HIP_NEED(value != NULL);
    HIP_TRY(hip_check_handle(HIP_FUNCTION, kernel, HIP_NULL_HANDLE));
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
    HIP_NEED(attribute < WC_COUNT(values));
    *value = values[attribute];
    return hipSuccess;
}

/* On AMD's devices a kernel may use all of LDS without asking, and there is no cache to trade it against. */
hip_status hipFuncSetAttribute(const void *host_function, unsigned attribute, int value) {
    HIP_CALL();
    const emu_kernel *kernel = NULL;
    if (hip_status_of(HIP_BAD_FUNCTION_ATTRIBUTE) == hipSuccess)
        return hipSuccess;
    HIP_TRY(find_kernel(host_function, &kernel));
    HIP_NEED_OR(HIP_BAD_FUNCTION_ATTRIBUTE, attribute <= LAST_ATTRIBUTE);
    HIP_NEED_OR(HIP_BAD_FUNCTION_ATTRIBUTE, attribute != CARVEOUT || (value >= -1 && value <= 100));
    if (attribute == MOST_DYNAMIC_LDS) {
        HIP_NEED_OR(HIP_BAD_FUNCTION_ATTRIBUTE, value >= 0 && value <= spare_lds(kernel));
        *dynamic_lds_limit(kernel) = value;
    }
    return hipSuccess;
}

hip_status hipFuncSetCacheConfig(const void *host_function, unsigned preference) {
    HIP_CALL();
    HIP_NEED_OR(HIP_NOT_A_KERNEL, host_function != NULL);
    return hip_check_cache_preference(preference);
}

hip_status hipFuncSetSharedMemConfig(const void *host_function, unsigned bank_size) {
    HIP_CALL();
    HIP_NEED_OR(HIP_NOT_A_KERNEL, host_function != NULL);
    return hip_check_bank_size(bank_size);
}

/* The one flag is about NVIDIA's caches. */
static hip_status check_occupancy_query(const emu_kernel *kernel, unsigned flags) {
    HIP_TRY(hip_check_handle(HIP_FUNCTION, kernel, HIP_BAD_ARGUMENT));
    HIP_NEED_OR(HIP_BAD_OCCUPANCY_FLAGS, flags <= 1);
    return hipSuccess;
}

hip_status hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const emu_kernel *kernel,
                                                                       int block_size, size_t lds_bytes,
                                                                       unsigned flags) {
    HIP_CALL();
    HIP_NEED(block_size > 0);
    HIP_TRY(check_occupancy_query(kernel, flags));
    HIP_ANSWER(blocks, (int)emu_resident_workgroups(kernel, (unsigned)block_size, lds_bytes));
}

hip_status hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const emu_kernel *kernel,
                                                              int block_size, size_t lds_bytes) {
    HIP_CALL();
    return hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, block_size, lds_bytes,
                                                                       0);
}

hip_status hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *host_function,
                                                                 int block_size, size_t lds_bytes,
                                                                 unsigned flags) {
    HIP_CALL();
    const emu_kernel *kernel = NULL;
    HIP_NEED(blocks != NULL);
    HIP_TRY(find_kernel(host_function, &kernel));
    return hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, block_size, lds_bytes,
                                                                       flags);
}

hip_status hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *host_function,
                                                        int block_size, size_t lds_bytes) {
    HIP_CALL();
    return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, host_function, block_size, lds_bytes,
                                                                 0);
}

/* The largest block of whole waves that has registers, and the grid that fills the device. As in AMD's
 * runtime, the kernel's launch bound does not come into it. */
hip_status hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int *grid_size, int *block_size,
                                                            const emu_kernel *kernel, size_t lds_bytes,
                                                            int block_limit, unsigned flags) {
    HIP_CALL();
    HIP_NEED(grid_size != NULL && block_size != NULL);
    HIP_TRY(check_occupancy_query(kernel, flags));
    const unsigned wave = kernel->wave_size;
    const unsigned limit = block_limit > 0
                               ? WC_MIN((unsigned)block_limit, (unsigned)EMU_WORK_ITEMS_PER_WORKGROUP)
                               : EMU_WORK_ITEMS_PER_WORKGROUP;
    const unsigned size = WC_MIN((limit + wave - 1) / wave * wave, emu_resident_work_items(kernel));
    *block_size = (int)size;
    *grid_size = (int)(emu_resident_workgroups(kernel, size, lds_bytes) *
                       emu_capacity_of(kernel->module->arch).multiprocessors);
    return hipSuccess;
}

hip_status hipModuleOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, const emu_kernel *kernel,
                                                   size_t lds_bytes, int block_limit) {
    HIP_CALL();
    return hipModuleOccupancyMaxPotentialBlockSizeWithFlags(grid_size, block_size, kernel, lds_bytes,
                                                            block_limit, 0);
}

hip_status hipOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, const void *host_function,
                                             size_t lds_bytes, int block_limit) {
    HIP_CALL();
    const emu_kernel *kernel = NULL;
    HIP_NEED(grid_size != NULL && block_size != NULL);
    HIP_TRY(find_kernel(host_function, &kernel));
    return hipModuleOccupancyMaxPotentialBlockSize(grid_size, block_size, kernel, lds_bytes, block_limit);
}
