/* Opens the runtime of one version of HIP, beside the others. */
#ifndef TESTS_RUNTIME_LIBRARY_H
#define TESTS_RUNTIME_LIBRARY_H

#include <common/scratch.h>
#include <dlfcn.h>

#include "arch/emulator_extension.h"

static inline const char *library_path(int major) {
    return wc_sprintf(WC_BINARY_DIR "/lib/wavecheck/libamdhip64.so.%d", major);
}

static inline void *open_emulator(int major, const char *arch) {
    void *library = dlopen(library_path(major), RTLD_NOW | RTLD_LOCAL);
    if (!library)
        FAIL("%s", dlerror());
    const wc_emulator_extension *emulator = dlsym(library, WC_EMULATOR_SYMBOL);
    wc_error error;
    REQUIRE_OK(
        emulator->configure(&(wc_emulator_settings){.version = WC_EMULATOR_VERSION, .arch = arch}, &error),
        error);
    return library;
}

#endif
