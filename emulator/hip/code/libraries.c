/* HIP 7's libraries: clr, hip_library.cpp. A hipLibrary_t is a module, and a hipKernel_t one of its
 * functions. */
#include <unistd.h>

#include "code/module.h"

/* The options that follow these are hints about caching the image. */
hip_status hipLibraryLoadData(emu_module **library, const void *image, const void *jit_options,
                              const void *jit_values, unsigned jit_option_count) {
    (void)jit_options, (void)jit_values;
    HIP_CALL();
    HIP_NEED(jit_option_count == 0);
    return hip_load_module(library, image, emu_readable_length(image), NULL);
}

hip_status hipLibraryLoadFromFile(emu_module **library, const char *path, const void *jit_options,
                                  const void *jit_values, unsigned jit_option_count) {
    (void)jit_options, (void)jit_values;
    HIP_CALL();
    HIP_NEED(jit_option_count == 0 && path != NULL && access(path, F_OK) == 0);
    return hip_load_file(library, path, NULL);
}

hip_status hipLibraryUnload(emu_module *library) {
    HIP_CALL();
    HIP_TRY(hip_check_handle(HIP_MODULE, library, HIP_NULL_HANDLE));
    hip_unload_module(library);
    return hipSuccess;
}

static hip_status check_library(const emu_module *library) {
    return hip_check_handle(HIP_MODULE, library, HIP_BAD_ARGUMENT);
}

static hip_status check_kernel(const emu_kernel *kernel) {
    return hip_check_handle(HIP_FUNCTION, kernel, HIP_BAD_ARGUMENT);
}

hip_status hipLibraryGetKernelCount(unsigned *count, const emu_module *library) {
    HIP_CALL();
    HIP_TRY(check_library(library));
    HIP_ANSWER(count, (unsigned)library->kernels.count);
}

hip_status hipLibraryGetKernel(const emu_kernel **kernel, const emu_module *library, const char *name) {
    HIP_CALL();
    HIP_TRY(check_library(library));
    return hipModuleGetFunction(kernel, library, name);
}

hip_status hipLibraryEnumerateKernels(const emu_kernel **kernels, unsigned capacity,
                                      const emu_module *library) {
    HIP_CALL();
    HIP_NEED(kernels != NULL);
    HIP_TRY(check_library(library));
    for (size_t i = 0; i < capacity && i < library->kernels.count; i++)
        kernels[i] = &library->kernels.items[i];
    return hipSuccess;
}

hip_status hipKernelGetLibrary(emu_module **library, const emu_kernel *kernel) {
    HIP_CALL();
    HIP_TRY(check_kernel(kernel));
    HIP_ANSWER(library, kernel->module);
}

hip_status hipKernelGetName(const char **name, const emu_kernel *kernel) {
    HIP_CALL();
    HIP_TRY(check_kernel(kernel));
    HIP_ANSWER(name, kernel->name);
}

hip_status hipKernelGetParamInfo(const emu_kernel *kernel, size_t index, size_t *offset, size_t *size) {
    HIP_CALL();
    HIP_TRY(check_kernel(kernel));
    HIP_NEED(index < kernel->arguments.count);
    if (size)
        *size = kernel->arguments.items[index].size;
    HIP_ANSWER(offset, kernel->arguments.items[index].offset);
}
