/* Finding a call by its name, as Triton's driver finds all of them. */
#include <dlfcn.h>
#include <string.h>

#include "hip.h"

enum { SYMBOL_FOUND, SYMBOL_NOT_FOUND, FIRST_VERSION_OF_R0600 = 600 };

static void *own_symbol(const char *name) {
    Dl_info self;
    void *library =
        dladdr(&hip_major_version, &self) ? dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *symbol = library ? dlsym(library, name) : NULL;
    if (library)
        dlclose(library);
    return symbol;
}

hip_status hipGetProcAddress(const char *name, void **function, int version, uint64_t flags, int *result) {
    (void)flags;
    HIP_CALL();
    HIP_NEED(name != NULL && *name && function != NULL);
    if (version >= FIRST_VERSION_OF_R0600 && strcmp(name, "hipGetDeviceProperties") == 0)
        name = "hipGetDevicePropertiesR0600";
    else if (version >= FIRST_VERSION_OF_R0600 && strcmp(name, "hipChooseDevice") == 0)
        name = "hipChooseDeviceR0600";
    *function = own_symbol(name);
    if (result)
        *result = *function ? SYMBOL_FOUND : SYMBOL_NOT_FOUND;
    return *function ? hipSuccess : HIP_FAIL(HIP_BAD_ARGUMENT, "HIP has no call named %.200s", name);
}
