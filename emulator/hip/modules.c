/* Code that a program loads for itself. A hipModule_t is an emu_module, and a hipFunction_t an emu_kernel. */
#include "hip.h"
#include "support/file.h"

hip_status hip_load_module(emu_module **module, const void *image, size_t length) {
    HIP_NEED(module != NULL && image != NULL);
    wc_error error;
    HIP_TRY(hip_translate(emu_module_load(image, length, emu_session_arch(NULL), module, &error), &error));
    hip_handle_add(HIP_MODULE, *module);
    for (size_t i = 0; i < (*module)->kernels.count; i++)
        hip_handle_add(HIP_FUNCTION, &(*module)->kernels.items[i]);
    return hipSuccess;
}

void hip_unload_module(emu_module *module) {
    hip_handle_remove(HIP_MODULE, module);
    for (size_t i = 0; i < module->kernels.count; i++)
        hip_handle_remove(HIP_FUNCTION, &module->kernels.items[i]);
    emu_module_unload(module);
}

hip_status hipModuleLoadData(emu_module **module, const void *image) {
    HIP_CALL();
    return hip_load_module(module, image, emu_readable_length(image));
}
HIP_ALIAS(hipModuleLoadFatBinary, hipModuleLoadData);

/* The options are for NVIDIA's compiler, and AMD's runtime ignores them too. */
hip_status hipModuleLoadDataEx(emu_module **module, const void *image, unsigned option_count,
                               const void *options, const void *values) {
    HIP_CALL();
    HIP_NEED(option_count == 0 || (options != NULL && values != NULL));
    return hipModuleLoadData(module, image);
}

hip_status hipModuleLoad(emu_module **module, const char *path) {
    HIP_CALL();
    HIP_NEED(path != NULL);
    wc_text file = {0};
    wc_error error;
    const hip_status status = wc_file_read(path, EMU_IMAGE_LIMIT, &file, &error)
                                  ? hip_load_module(module, wc_text_string(&file), file.length)
                                  : HIP_FAIL(hipErrorFileNotFound, "%s", error.message);
    wc_text_free(&file);
    return status;
}

hip_status hipModuleUnload(emu_module *module) {
    HIP_CALL();
    HIP_TRY(hip_check_handle(HIP_MODULE, module));
    hip_unload_module(module);
    return hipSuccess;
}

hip_status hipModuleGetFunction(const emu_kernel **kernel, const emu_module *module, const char *name) {
    HIP_CALL();
    HIP_NEED(kernel != NULL && name != NULL);
    HIP_TRY(hip_check_handle(HIP_MODULE, module));
    wc_error error;
    *kernel = emu_module_kernel(module, name, &error);
    return *kernel ? hipSuccess : HIP_FAIL(hipErrorNotFound, "%s", error.message);
}

hip_status hipModuleGetFunctionCount(unsigned *count, const emu_module *module) {
    HIP_CALL();
    HIP_NEED(count != NULL);
    HIP_TRY(hip_check_handle(HIP_MODULE, module));
    *count = (unsigned)module->kernels.count;
    return hipSuccess;
}

hip_status hipModuleGetGlobal(void **address, size_t *size, const emu_module *module, const char *name) {
    HIP_CALL();
    HIP_NEED(name != NULL);
    HIP_TRY(hip_check_handle(HIP_MODULE, module));
    wc_error error;
    const emu_variable *variable = emu_module_variable(module, name, &error);
    if (!variable)
        return HIP_FAIL(hipErrorNotFound, "%s", error.message);
    if (address)
        *address = variable->address;
    if (size)
        *size = variable->size;
    return hipSuccess;
}

const char *hipKernelNameRef(const emu_kernel *kernel) {
    HIP_LOCK();
    return hip_check_handle(HIP_FUNCTION, kernel) == hipSuccess ? kernel->name : NULL;
}
