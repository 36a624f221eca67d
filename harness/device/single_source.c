/* A program with <<<>>> in it binds to a HIP library, and hands it its kernels, before main. By the time the
 * options are read, the only way onto the emulator is to start again. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "choice.h"
#include "harness/running.h"
#include "support/text.h"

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
    if (program && setenv("LD_LIBRARY_PATH", path, 1) == 0)
        execv(program, argv);
    wc_error_set(error, "cannot start again on the emulator: %s", strerror(errno));
    free(program);
    free(path);
    return false;
}

bool wc_device_prepare_process(char **argv, wc_error *error) {
    if (!wc_linked_hip_library() || dlsym(RTLD_DEFAULT, WC_EMULATOR_SYMBOL))
        return true;
    const wc_options *options = wc_get_options();
    const wc_device_request request = {
        .choice = options->device,
        .target = options->arch ? wc_find_target(options->arch, NULL) : NULL,
        .node_folder = "/dev",
    };
    wc_device device;
    bool found;
    /* A GPU that does not answer is each case's failure, so that reports have it. */
    if (!wc_device_find_gpu(&request, &device, &found, NULL) || found)
        return true;

    char *folder = wc_emulator_folder();
    const bool restarted = restart_with_libraries_of(folder, argv, error);
    free(folder);
    return restarted;
}
