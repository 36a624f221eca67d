/* A program with <<<>>> in it binds to a HIP library, and hands it its kernels, before main. By the time the
 * options are read, the only way onto the emulator is to start again. That is done before the program's own
 * code runs where possible, as that code may call HIP. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arch/table.h"
#include "choice.h"
#include "harness/needs.h"
#include "harness/running.h"
#include "support/text.h"

static const char restart_variable[] = "WAVECHECK_RESTARTED";

static bool restart_with_libraries_of(const char *folder, char **argv, wc_error *error) {
    if (access(folder, F_OK) != 0)
        return wc_error_set(error, "the emulator is not available: %s: %s", folder, strerror(errno));
    if (strpbrk(folder, ":;"))
        return wc_error_set(error, "LD_LIBRARY_PATH cannot name %s, which has a separator in it", folder);
    const char *earlier = getenv("LD_LIBRARY_PATH");
    if (earlier && wc_starts_with(earlier, folder))
        return wc_error_set(
            error,
            "this program keeps loading %s in place of the emulator in %s. If it has an RPATH, "
            "link it with -Wl,--enable-new-dtags",
            wc_linked_hip_library(), folder);

    char *path = earlier && *earlier ? wc_format("%s:%s", folder, earlier) : wc_strdup(folder);
    char *program = realpath("/proc/self/exe", NULL);
    if (program && setenv("LD_LIBRARY_PATH", path, 1) == 0 && setenv(restart_variable, "1", 1) == 0)
        execv(program, argv);
    wc_error_set(error, "cannot start again on the emulator: %s", strerror(errno));
    free(program);
    free(path);
    return false;
}

static bool restart_on_emulator(char **argv, wc_error *error) {
    char *folder = wc_emulator_folder();
    const bool restarted = restart_with_libraries_of(folder, argv, error);
    free(folder);
    return restarted;
}

static void configure_early(const wc_emulator_extension *emulator) {
    const wc_options *options = wc_get_options();
    if (emulator->version < WC_EMULATOR_VERSION || !wc_load_arch_tables(NULL))
        return;
    const char *name = options->arch ? options->arch : emulator->arch_name();
    const wc_arch *row = name ? wc_find_target(name, NULL) : wc_default_emulated_target();
    wc_arch *target = row ? wc_target_edit(row, NULL) : NULL;
    if (target)
        wc_configure_emulator(emulator, target, NULL);
    wc_arch_free(target);
}

void wc_device_prepare_early(char **argv) {
    const wc_emulator_extension *emulator = dlsym(RTLD_DEFAULT, WC_EMULATOR_SYMBOL);
    const wc_device_request request = {.choice = wc_get_options()->device, .node_folder = "/dev"};
    if (emulator) {
        if (!wc_get_options()->child && !wc_only_lists())
            wc_debugging_begin(&wc_get_options()->debugging, NULL);
        configure_early(emulator);
        wc_arch_table_reset(); /* the tables are read again with the options */
    } else if (wc_device_needs_no_gpu(&request)) {
        restart_on_emulator(argv, NULL);
    }
}

bool wc_device_prepare_process(char **argv, wc_error *error) {
    const wc_options *options = wc_get_options();
    if (!wc_linked_hip_library())
        return true;
    if (dlsym(RTLD_DEFAULT, WC_EMULATOR_SYMBOL))
        return options->device != WC_DEVICE_HARDWARE || !getenv(restart_variable) ||
               wc_error_set(error,
                            "the suite has started on the emulator already: --device hardware must be on "
                            "its command line, and cannot be added by main");
    const wc_device_request request = {
        .choice = options->device,
        .target = options->arch ? wc_find_target(options->arch, NULL) : NULL,
        .node_folder = "/dev",
    };
    wc_device device;
    bool found;
    /* A GPU that does not answer is each case's failure, so that reports have it. */
    return !wc_device_find_gpu(&request, &device, &found, NULL) || found || restart_on_emulator(argv, error);
}
