/* What kernels use, read from their code objects, so that every device gives the same answer. */
#include <dlfcn.h>
#include <link.h>

#include "arch/bundle.h"
#include "internal.h"

static void require_amd(void) {
    if (wc_arch_has(wc_target(), "PlatformNvidia"))
        wc_skip_case("NVIDIA's code objects do not state a kernel's resources as AMD's do");
}

wc_resources wc_kernel_resources(const wc_kernel *kernel) {
    require_amd();
    if (!kernel->stated)
        wc_fail_case(NULL, 0, WC_FAILURE_RUNTIME_ERROR, "the metadata of kernel '%s' cannot be read",
                     kernel->name);
    return kernel->stated->usage;
}

bool wc_find_linked_resources(const void *kernel, const wc_arch *target, wc_resources *resources,
                              wc_error *error) {
    const char *(*name_of)(const void *kernel, void *stream) =
        (const char *(*)(const void *, void *))dlsym(RTLD_DEFAULT, "hipKernelNameRefByPtr");
    Dl_info symbol;
    struct link_map *object = NULL;
    const char *name =
        name_of && dladdr1(kernel, &symbol, (void **)&object, RTLD_DL_LINKMAP) ? name_of(kernel, NULL) : NULL;
    if (!name)
        return wc_error_set(error, "HIP knows no kernel at %p", kernel);
    /* The loader's name for the program itself is empty. */
    return wc_linked_kernel_usage(object->l_name[0] ? object->l_name : "/proc/self/exe",
                                  wc_arch_processor(target), name, resources, error);
}

wc_resources wc_linked_kernel_resources(const void *kernel) {
    require_amd();
    wc_resources resources;
    wc_error error;
    if (!wc_find_linked_resources(kernel, wc_target(), &resources, &error))
        wc_fail_case(NULL, 0, WC_FAILURE_RUNTIME_ERROR, "%s", error.message);
    return resources;
}
