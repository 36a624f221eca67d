/* From the C of a chunk to code in this process, by way of clang and the cache. Any thread may call these. */
#ifndef EMULATOR_TRANSLATE_COMPILER_H
#define EMULATOR_TRANSLATE_COMPILER_H

#include "support/cache.h"
#include "support/text.h"
#include "translate/interface.h"

typedef struct emu_library {
    void *handle;
    emu_stretch_code *const *stretches;
} emu_library;

/* All that compiling takes from the environment, which the program may change at any time. */
typedef struct emu_toolchain {
    char *clang, *linker; /* null if it is missing, and `complaint` says so */
    char *cache_folder;
    char **environment;
    wc_cache_key key;
    wc_error complaint;
} emu_toolchain;

/* It may also start a child that the program could notice, so it is not for the background. */
void emu_toolchain_find(emu_toolchain *toolchain);
void emu_toolchain_free(emu_toolchain *toolchain);

/* Unless it `may_compile`, it looks only in the cache. */
bool emu_library_make(const emu_toolchain *toolchain, const char *source, unsigned lanes, bool may_compile,
                      emu_library *library, wc_error *error);
void emu_library_free(emu_library *library);

#endif
