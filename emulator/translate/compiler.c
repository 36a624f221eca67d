#include "translate/compiler.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/embed.h"
#include "support/file.h"
#include "support/process.h"
#include "translate/tool.h"

WC_EMBED_TEXT(emu_prelude, EMU_PRELUDE);

/* A module is unloaded under the runtime's lock, which a constructor may be waiting for with the loader's. So
 * its libraries are closed by whoever loads the next. */
typedef struct retired {
    void *handle;
    struct retired *next;
} retired;

static _Atomic(retired *) retirees;

static void close_retirees(void) {
    for (retired *old = atomic_exchange(&retirees, NULL), *next = NULL; old; old = next) {
        next = old->next;
        dlclose(old->handle);
        free(old);
    }
}

/* By the name of the last file, which another may get once it is closed, dlopen would find the last library.
 * So each path spells a number of its own, in slashes and dots. */
static char *unique_path(int descriptor) {
    static _Atomic uint64_t libraries;
    wc_text path = {0};
    wc_text_printf(&path, "/proc/self/fd/");
    for (uint64_t number = ++libraries; number; number /= 2)
        wc_text_printf(&path, "%s", number % 2 ? "./" : "/");
    wc_text_printf(&path, "%d", descriptor);
    return wc_text_take(&path);
}

/* From a copy of the bytes that the cache has vouched for, so that nobody can change them in between. */
static bool load(const wc_text *image, emu_library *library, wc_error *error) {
    wc_memory_file file;
    if (!wc_memory_file_open(&file, image->data, image->length, error))
        return false;
    close_retirees();
    char *path = unique_path(file.descriptor);
    library->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    free(path);
    wc_memory_file_close(&file);
    if (!library->handle)
        return wc_error_set(error, "%s", dlerror());
    library->stretches = (emu_stretch_code *const *)dlsym(library->handle, "emu_stretches");
    return true;
}

static bool compile(const emu_toolchain *toolchain, const char *const argv[], const wc_text *unit,
                    wc_text *image, wc_error *error) {
    if (!toolchain->linker)
        return wc_error_set(error, "%s", toolchain->complaint.message);
    const char *const link[] = {toolchain->linker, "-shared", "--threads=1", "-o", "-", EMU_TOOL_INPUT, NULL};
    wc_text object = {0};
    const bool done = emu_run_tool(argv, toolchain->environment, unit, &object, error) &&
                      emu_run_tool(link, toolchain->environment, &object, image, error);
    wc_text_free(&object);
    return done;
}

void emu_toolchain_find(emu_toolchain *toolchain) {
    *toolchain =
        (emu_toolchain){.cache_folder = wc_cache_folder(), .key = wc_cache_key_for("translated code 1")};
    toolchain->linker = wc_find_llvm_tool("ld.lld", &toolchain->complaint);
    toolchain->clang = wc_find_llvm_tool("clang", &toolchain->complaint);
    if (toolchain->clang && toolchain->cache_folder)
        wc_cache_key_add_tool(&toolchain->key, toolchain->clang);
    WC_LIST(char *) variables = {0};
    for (char **variable = environ; variable && *variable; variable++)
        WC_PUSH(&variables, wc_strdup(*variable));
    WC_PUSH(&variables, NULL);
    toolchain->environment = variables.items;
}

void emu_toolchain_free(emu_toolchain *toolchain) {
    for (char **variable = toolchain->environment; *variable; variable++)
        free(*variable);
    free((void *)toolchain->environment);
    free(toolchain->cache_folder);
    free(toolchain->linker);
    free(toolchain->clang);
}

bool emu_library_make(const emu_toolchain *toolchain, const char *source, unsigned lanes, bool may_compile,
                      emu_library *library, wc_error *error) {
    if (!toolchain->clang)
        return wc_error_set(error, "%s", toolchain->complaint.message);
    /* The level is what this process sees, which under valgrind is less than clang would. The options on
     * floating point are the emulator's own. */
    const char *const argv[] = {toolchain->clang,
                                "-x",
                                "c",
                                "-std=gnu17",
                                "-D_GNU_SOURCE",
                                "-O2",
                                "-w",
                                "-fPIC",
                                emu_host_has_avx512() ? "-march=x86-64-v4" : "-march=x86-64-v3",
                                "-mprefer-vector-width=512",
                                "-fno-slp-vectorize",
                                "-ffp-contract=off",
                                "-fno-math-errno",
                                "-fno-strict-aliasing",
                                "-fno-stack-protector",
                                "-c",
                                "-o",
                                "-",
                                EMU_TOOL_INPUT,
                                NULL};
    wc_cache_key key = toolchain->key;
    wc_text unit = {0}, image = {0};
    wc_text_printf(&unit, "#define LANES %u\n%s\n%s", lanes, emu_prelude, source);
    for (const char *const *word = argv + 1; *word; word++)
        wc_cache_key_add_text(&key, *word);
    wc_cache_key_add(&key, unit.data, unit.length);

    const bool was_cached = wc_cache_get_in(toolchain->cache_folder, &key, &image);
    const bool is_loaded = (was_cached || (may_compile && compile(toolchain, argv, &unit, &image, error))) &&
                           load(&image, library, error);
    if (is_loaded && !was_cached)
        wc_cache_put_in(toolchain->cache_folder, &key, image.data, image.length);
    wc_text_free(&image);
    wc_text_free(&unit);
    return is_loaded;
}

void emu_library_free(emu_library *library) {
    if (!library->handle)
        return;
    retired *added = wc_calloc(1, sizeof *added);
    *added = (retired){library->handle, retirees};
    while (!atomic_compare_exchange_weak(&retirees, &added->next, added)) {
    }
}
