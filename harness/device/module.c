#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "arch/bundle.h"
#include "choice.h"
#include "internal.h"
#include "support/file.h"
#include "support/json.h"

enum { LARGEST_CODE_OBJECT = 1 << 30 };

struct wc_module {
    char *name;
    bool from_file;
    wc_text code;         /* AMD's runtime may go on reading the image after it has loaded it */
    wc_metadata metadata; /* empty if it cannot be read, as NVIDIA's cannot */
    void *handle;
    wc_kernel *kernels;
    wc_module *next;
};

static wc_module *modules; /* the running case's, the latest first */

static void release(void *data) {
    wc_module *module = data;
    modules = module->next;
    for (wc_kernel *kernel = module->kernels; kernel; kernel = module->kernels) {
        module->kernels = kernel->next;
        free(kernel->signature.parameters.items);
        free(kernel->name);
        free(kernel);
    }
    const int status = module->handle ? wc_case_driver()->calls.unload_module(module->handle) : 0;
    wc_metadata_free(&module->metadata);
    wc_text_free(&module->code);
    wc_check_clean_up(status, "unloading a module");
}

static wc_module *new_module(const char *name) {
    wc_case_driver();
    wc_module *module = WC_NEW(wc_module, 1);
    module->name = wc_sprintf("%s", name);
    module->next = modules;
    modules = module;
    wc_defer(release, module);
    return module;
}

static bool table_fits(size_t length, uint64_t offset, size_t entries, size_t entry_size) {
    return wc_fits(offset, entries * entry_size, length);
}

/* The runtimes take an image without its length, and would read past the end of one that was cut short. */
static bool is_cut_short(const wc_text *code) {
    Elf64_Ehdr header;
    if (code->length < sizeof header)
        return true;
    memcpy(&header, code->data, sizeof header);
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
           !(table_fits(code->length, header.e_shoff, header.e_shnum, header.e_shentsize) &&
             table_fits(code->length, header.e_phoff, header.e_phnum, header.e_phentsize));
}

static void load(wc_module *module) {
    const wc_driver *driver = wc_case_driver();
    const wc_text *code = &module->code;
    if (is_cut_short(code))
        wc_fail_case(NULL, 0, WC_FAILURE_RUNTIME_ERROR, "module '%s' is cut short: it has only %zu bytes",
                     module->name, code->length);
    void *handle = NULL;
    const int status = driver->emulator ? driver->emulator->load_module(&handle, code->data, code->length)
                                        : driver->calls.load_module(&handle, code->data);
    wc_require_status(status, "loading module '%s'", module->name);
    module->handle = handle;
    if (!wc_metadata_of_image(code->data, code->length, wc_arch_processor(wc_target()), &module->metadata,
                              NULL))
        wc_metadata_free(&module->metadata);
}

static const char *kernel_folder(void) {
    char *folder = wc_kernel_folder(wc_target());
    if (!folder)
        wc_fail_case(NULL, 0, WC_FAILURE_RUNTIME_ERROR, "without /proc, set WAVECHECK_KERNEL_PATH");
    wc_defer(free, folder);
    return folder;
}

static const char *version_in(const json_t *toolchain, const char *key) {
    const char *version = json_string_value(json_object_get(toolchain, key));
    return version && *version ? version : NULL;
}

/* Kernels that another build system made have no such file, and then no known failure that names a version
 * applies to them. */
static void note_toolchain(const char *folder) {
    json_t *toolchain = json_load_file(wc_sprintf("%s/toolchain.json", folder), 0, NULL);
    wc_note_platform(&(wc_platform){
        .emulated = wc_device_is_emulated(),
        .hip_version = version_in(toolchain, "hip"),
        .compiler_version = version_in(toolchain, "compiler"),
    });
    json_decref(toolchain);
}

wc_module *wc_module_open(const char *name) {
    for (wc_module *module = modules; module; module = module->next)
        if (module->from_file && strcmp(module->name, name) == 0)
            return module;

    wc_module *module = new_module(name);
    const char *folder = kernel_folder();
    wc_error error;
    if (!wc_file_read(wc_sprintf("%s/%s.co", folder, name), LARGEST_CODE_OBJECT, &module->code, &error))
        wc_fail_case(NULL, 0, WC_FAILURE_RUNTIME_ERROR,
                     "module '%s' has not been built for %s; is that among the build's targets?\n%s", name,
                     wc_arch_processor(wc_target()), error.message);
    note_toolchain(folder);
    load(module);
    module->from_file = true;
    return module;
}

static void save(const char *folder, const char *name, const char *extension, const void *bytes,
                 size_t length) {
    char *file = wc_sprintf("%s.%s", name, extension);
    for (char *slash = strchr(file, '/'); slash; slash = strchr(slash, '/'))
        *slash = '_';
    wc_error error;
    if (!wc_make_directories(folder, &error) ||
        !wc_file_write(wc_sprintf("%s/%s", folder, file), bytes, length, &error))
        wc_fail_case(NULL, 0, WC_FAILURE_RUNTIME_ERROR, "--save-kernels: %s", error.message);
}

wc_module *wc_module_from_memory(const char *name, const void *code, size_t length, const char *assembly) {
    if (!code || length > LARGEST_CODE_OBJECT)
        wc_fail_case(NULL, 0, WC_FAILURE_MISUSE, "module '%s' is a null pointer, or larger than 1 GiB", name);
    const char *folder = wc_get_options()->save_kernels;
    if (folder)
        save(folder, name, "co", code, length);
    if (folder && assembly)
        save(folder, name, "s", assembly, strlen(assembly));

    wc_module *module = new_module(name);
    wc_text_append(&module->code, code, length);
    load(module);
    return module;
}

wc_kernel *wc_module_kernel(wc_module *module, const char *name) {
    for (wc_kernel *kernel = module->kernels; kernel; kernel = kernel->next)
        if (strcmp(kernel->name, name) == 0)
            return kernel;

    const wc_driver *driver = wc_case_driver();
    void *function;
    wc_require_status(driver->calls.find_kernel(&function, module->handle, name),
                      "finding kernel '%s' in module '%s'", name, module->name);
    wc_kernel *kernel = wc_calloc(1, sizeof *kernel);
    *kernel = (wc_kernel){.name = wc_strdup(name),
                          .function = function,
                          .stated = wc_metadata_find(&module->metadata, name),
                          .next = module->kernels};
    module->kernels = kernel;
    driver->platform->describe_kernel(driver, function, kernel->stated, &kernel->signature);
    return kernel;
}

wc_kernel *wc_kernel_open(const char *module, const char *name) {
    return wc_module_kernel(wc_module_open(module), name);
}
