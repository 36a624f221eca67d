#include "choice.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arch/table.h"
#include "harness/running.h"
#include "support/file.h"

static const char default_emulated_target[] = "gfx942";

static bool has_node(const wc_device_request *request, const wc_platform_driver *platform) {
    char *path = wc_format("%s/%s", request->node_folder, platform->node);
    const bool present = access(path, F_OK) == 0;
    free(path);
    return present;
}

static const wc_platform_driver *platform_for(const wc_device_request *request) {
    const bool nvidia = request->target
                            ? wc_arch_has(request->target, "PlatformNvidia")
                            : !has_node(request, &wc_hip_platform) && has_node(request, &wc_cuda_platform);
    return nvidia ? &wc_cuda_platform : &wc_hip_platform;
}

static bool can_emulate(const wc_arch *target) {
    return !target || !wc_arch_has(target, "PlatformNvidia");
}

/* An emulator that has been told nothing has no device, so it is told to be `target`. */
static bool wake_emulator(const wc_driver *driver, const wc_arch *target, bool keep_row, wc_error *error) {
    if (!driver->emulator || (keep_row && driver->emulator->arch_name()))
        return true;
    /* The whole row, since the emulator's table lacks the user's own. */
    char *row = target ? wc_arch_to_text(target) : NULL;
    const wc_emulator_settings settings = {
        .version = WC_EMULATOR_VERSION,
        .arch = default_emulated_target,
        .arch_row = row,
    };
    const bool configured = driver->emulator->configure(&settings, error);
    free(row);
    return configured;
}

static bool list_gpus(const wc_device_request *request, wc_driver *driver, wc_gpu_list *gpus,
                      wc_error *error) {
    const wc_platform_driver *platform = platform_for(request);
    const char *path = platform == &wc_hip_platform ? wc_linked_hip_library() : NULL;
    return wc_driver_open(driver, platform, path, error) &&
           wake_emulator(driver, request->target, true, error) && wc_driver_list(driver, gpus, error);
}

bool wc_device_list(wc_gpu_list *gpus, wc_error *error) {
    wc_driver driver;
    return list_gpus(&(wc_device_request){.node_folder = "/dev"}, &driver, gpus, error);
}

/* CTest lends a test one of the GPUs of a processor: CTEST_RESOURCE_GROUP_0_GFX942 is "id:2,slots:1". */
static size_t lent_by_ctest(const char *processor) {
    char *variable = wc_format("CTEST_RESOURCE_GROUP_0_%s", processor);
    for (char *letter = variable; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    const char *loan = getenv(variable);
    free(variable);
    return loan && wc_starts_with(loan, "id:") ? strtoul(loan + strlen("id:"), NULL, 10) : 0;
}

static const wc_gpu *matching_gpu(const wc_gpu_list *gpus, const wc_arch *target) {
    const char *processor = target ? wc_arch_processor(target) : gpus->items[0].processor;
    WC_LIST(const wc_gpu *) matching = {0};
    for (size_t i = 0; i < gpus->count; i++)
        if (strcmp(gpus->items[i].processor, processor) == 0)
            WC_PUSH(&matching, &gpus->items[i]);
    /* HIP_VISIBLE_DEVICES may hide some of those that CTest counted. */
    const wc_gpu *gpu = matching.count ? matching.items[lent_by_ctest(processor) % matching.count] : NULL;
    free((void *)matching.items);
    return gpu;
}

static bool refuse_absent_gpu(const wc_gpu_list *gpus, const wc_arch *target, wc_error *error) {
    wc_text present = {0};
    for (size_t i = 0; i < gpus->count; i++)
        wc_text_printf(&present, "%s%s (%s)", i ? ", " : "", gpus->items[i].processor, gpus->items[i].name);
    wc_error_set(error, "no GPU of this machine is a %s; it has %s", wc_arch_processor(target),
                 wc_text_string(&present));
    wc_text_free(&present);
    return false;
}

bool wc_device_find_gpu(const wc_device_request *request, wc_device *device, bool *found, wc_error *error) {
    const wc_platform_driver *platform = platform_for(request);
    const bool may_emulate = request->choice != WC_DEVICE_HARDWARE && can_emulate(request->target);
    *found = false;
    if (request->choice == WC_DEVICE_EMULATOR)
        return may_emulate || wc_error_set(error, "the emulator runs only AMD targets, and %s is not one",
                                           wc_arch_name(request->target));
    if (may_emulate && !has_node(request, platform))
        return true;

    wc_gpu_list gpus = {0};
    bool answered = list_gpus(request, &device->driver, &gpus, error);
    const wc_gpu *gpu = answered ? matching_gpu(&gpus, request->target) : NULL;
    if (gpu) {
        device->gpu = *gpu;
        *found = true;
    } else if (answered && !may_emulate) {
        answered = refuse_absent_gpu(&gpus, request->target, error);
    } else if (!answered && may_emulate) {
        wc_error_prefix(error,
                        "%s/%s exists, so this machine should have a GPU (--device emulator ignores it)",
                        request->node_folder, platform->node);
    }
    free(gpus.items);
    return answered;
}

char *wc_emulator_folder(void) {
    char *code = wc_directory_of_code((const void *)wc_emulator_folder);
    char *folder = wc_format("%s/../lib/wavecheck", code);
    free(code);
    return folder;
}

static bool open_emulator(const wc_arch *target, wc_device *device, wc_error *error) {
    const char *linked = wc_linked_hip_library();
    char *folder = wc_emulator_folder();
    char *path = linked ? wc_strdup(linked) : wc_format("%s/libamdhip64.so.6", folder);
    bool opened = wc_driver_open(&device->driver, &wc_hip_platform, path, error) ||
                  wc_error_prefix(error, "the emulator is not available");
    if (opened && !device->driver.emulator)
        opened = wc_error_set(error, "%s is not the emulator", path);
    free(path);
    free(folder);
    device->gpu = (wc_gpu){0};
    return opened && wake_emulator(&device->driver, target, false, error) &&
           wc_hip_platform.describe_gpu(&device->driver, &device->gpu, error);
}

bool wc_device_open(const wc_device_request *request, wc_device *device, wc_error *error) {
    bool found;
    if (!wc_device_find_gpu(request, device, &found, error))
        return false;
    if (!found && !open_emulator(request->target, device, error))
        return false;
    return device->driver.platform->select_gpu(&device->driver, device->gpu.ordinal, error);
}

const wc_arch *wc_device_target(const wc_device_request *request, wc_error *error) {
    wc_device device;
    bool found;
    if (!wc_device_find_gpu(request, &device, &found, error))
        return NULL;
    if (!found)
        return wc_find_target(default_emulated_target, error);
    const wc_arch *target = wc_find_target(device.gpu.processor, NULL);
    if (!target)
        wc_error_set(
            error,
            "this machine's GPU, %s, is a %s, which has no row in the tables. Write a file such as\n"
            "  {\"version\": 1, \"targets\": {\"%s\": {\"base\": \"NEAREST\", \"processor\": \"%s\"}}}\n"
            "where NEAREST is the most similar row that `wavecheck archs` prints, and name the file in "
            "--arch-table",
            device.gpu.name, device.gpu.processor, device.gpu.processor, device.gpu.processor);
    return target;
}
