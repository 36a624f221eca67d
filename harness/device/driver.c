#include "driver.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

bool wc_driver_find(const wc_driver *driver, const char *name, void *function_pointer) {
    void *address = dlsym(driver->library, name);
    memcpy(function_pointer, (const void *)&address, sizeof address);
    return address != NULL;
}

bool wc_driver_resolve(const wc_driver *driver, const wc_symbol *symbols, size_t count, wc_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!wc_driver_find(driver, symbols[i].name, symbols[i].function_pointer))
            return wc_error_set(error, "the library that should be %s's runtime has no %s",
                                driver->platform->vendor, symbols[i].name);
    return true;
}

static void *open_library(const wc_platform_driver *platform, const char *path, wc_error *error) {
    if (!path)
        path = getenv(platform->variable);
    if (!path || !*path)
        return platform->find_library(error);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        wc_error_set(error, "cannot load %s", dlerror());
    return library;
}

bool wc_driver_open(wc_driver *driver, const wc_platform_driver *platform, const char *path,
                    wc_error *error) {
    *driver = (wc_driver){.platform = platform, .library = open_library(platform, path, error)};
    if (!driver->library)
        return false;
    driver->emulator = dlsym(driver->library, WC_EMULATOR_SYMBOL);
    if (driver->emulator && driver->emulator->version < WC_EMULATOR_VERSION)
        return wc_error_set(error, "the emulator has version %u of its interface, and this suite needs %d",
                            driver->emulator->version, WC_EMULATOR_VERSION);
    return platform->start(driver, error);
}

bool wc_driver_check(const wc_driver *driver, int status, const char *action, wc_error *error) {
    if (status == 0)
        return true;
    const char *cause = driver->emulator ? driver->emulator->last_error() : "";
    return wc_error_set(error, "%s failed with %s (%d)%s%s", action,
                        driver->platform->status_name(driver, status), status, *cause ? ": " : "", cause);
}

bool wc_driver_list(const wc_driver *driver, wc_gpu_list *gpus, wc_error *error) {
    int count = 0;
    if (!wc_driver_check(driver, driver->calls.count_devices(&count), "counting the devices", error))
        return wc_error_prefix(error, "no %s GPU answers", driver->platform->vendor);
    if (count <= 0)
        return wc_error_set(error, "no %s GPU answers: the runtime counts no devices",
                            driver->platform->vendor);
    for (int ordinal = 0; ordinal < count; ordinal++) {
        wc_gpu gpu = {.ordinal = ordinal};
        if (!driver->platform->describe_gpu(driver, &gpu, error))
            return false;
        WC_PUSH(gpus, gpu);
    }
    return true;
}
