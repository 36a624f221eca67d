/* Which device runs a target: a GPU of this machine, or the emulator. */
#ifndef DEVICE_CHOICE_H
#define DEVICE_CHOICE_H

#include <wavecheck/arch.h>

#include "driver.h"
#include "harness/options.h"

typedef struct wc_device_request {
    wc_device_choice choice;
    const wc_arch *target;   /* null for the first GPU, or the emulator's default */
    const char *node_folder; /* "/dev" */
} wc_device_request;

typedef struct wc_device {
    wc_driver driver;
    wc_gpu gpu;
} wc_device;

/* Finds the GPU that answers the request. `*found` is false if the request is for the emulator. */
bool wc_device_find_gpu(const wc_device_request *request, wc_device *device, bool *found, wc_error *error);
bool wc_device_open(const wc_device_request *request, wc_device *device, wc_error *error);
/* The row of the device that wc_device_open would open. */
const wc_arch *wc_device_target(const wc_device_request *request, wc_error *error);

/* The caller frees it. */
char *wc_emulator_folder(void);

#endif
