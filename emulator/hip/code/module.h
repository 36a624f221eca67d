/* Loaded code. A hipModule_t is an emu_module, and a hipFunction_t an emu_kernel. */
#ifndef EMULATOR_HIP_CODE_MODULE_H
#define EMULATOR_HIP_CODE_MODULE_H

#include "hip.h"

/* An emu_module's `owner`. Launches have references, so the code outlasts its handles while they are pending.
 */
typedef struct hip_module {
    hip_object object;
    emu_module *code;
    const hip_device *device; /* null for a library, which every device may run */
    int dynamic_lds_limits[]; /* what hipFuncSetAttribute has set for each kernel, or -1 */
} hip_module;

hip_status hip_load_module(emu_module **code, const void *image, size_t length, const hip_device *device);
hip_status hip_load_file(emu_module **code, const char *path, const hip_device *device);
void hip_unload_module(emu_module *code);
hip_status hipModuleGetFunction(const emu_kernel **kernel, const emu_module *code, const char *name);

/* What the compiler's start-up code registered, by the address that host code knows it under. Each device has
 * a copy of its own. */
bool hip_is_registered(const void *host_address);
hip_status hip_registered_kernel(const void *host_function, const hip_device *device,
                                 const emu_kernel **kernel);
hip_status hip_registered_variable(const void *host_variable, emu_variable *variable);
/* Under --lcov, lists the lines of every fat binary, used or not. */
void hip_cover_fat_binaries(void);

#endif
