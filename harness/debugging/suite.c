/* What a suite adds to the debugging options: it may have a GPU, and kernels that no case has opened. */
#include <dirent.h>
#include <stdlib.h>

#include "device/choice.h"
#include "harness/debugging.h"
#include "harness/needs.h"
#include "harness/options.h"
#include "support/file.h"

/* A GPU that does not answer is each case's failure. */
static bool would_use_hardware(void) {
    const wc_device_request request = {
        .choice = wc_get_options()->device, .target = wc_target_if_known(), .node_folder = "/dev"};
    wc_device device;
    bool found = false;
    return request.choice == WC_DEVICE_HARDWARE ||
           (wc_device_find_gpu(&request, &device, &found, NULL) && found && !device.driver.emulator);
}

static void cover_file(const wc_driver *driver, const char *folder, const char *name) {
    char *path = wc_format("%s/%s", folder, name);
    wc_text code = {0};
    if (wc_ends_with(name, ".co") && wc_file_read(path, INT32_MAX, &code, NULL))
        driver->emulator->cover_image(wc_text_string(&code), code.length);
    wc_text_free(&code);
    free(path);
}

static bool cover_built_kernels(wc_error *error) {
    const wc_arch *known = wc_target_if_known(), *target = known ? known : wc_default_emulated_target();
    char *path = wc_kernel_folder(target);
    DIR *folder = path ? opendir(path) : NULL;
    const wc_device_request request = {.choice = WC_DEVICE_EMULATOR, .target = target, .node_folder = "/dev"};
    wc_device device;
    const bool opened = folder && wc_device_open(&request, &device, error);
    for (const struct dirent *entry = NULL; opened && (entry = readdir(folder));)
        cover_file(&device.driver, path, entry->d_name);
    if (folder)
        closedir(folder);
    free(path);
    return opened || !folder;
}

bool wc_debugging_prepare_suite(wc_error *error) {
    const wc_options *options = wc_get_options();
    const char *option = wc_debugging_option(&options->debugging);
    if (options->child)
        return true;
    if (option && would_use_hardware())
        return wc_error_set(
            error, "%s works only on the emulator, and this run would use a GPU: give --device emulator",
            option);
    /* Under `wavecheck suite`, the kernels beside this program are not the tests'. */
    const bool has_kernels = options->launcher.count == 0;
    return wc_debugging_begin(&options->debugging, error) &&
           (!options->debugging.lcov || !has_kernels || cover_built_kernels(error));
}
