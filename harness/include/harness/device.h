/* What the rest of the harness and the wavecheck command ask of the device layer outside a case. */
#ifndef HARNESS_DEVICE_H
#define HARNESS_DEVICE_H

#include "support/error.h"
#include "support/memory.h"

/* Call it after the options and tables are read. A program that links HIP itself, and is to run on the
 * emulator, starts again here with the emulator as its HIP library. */
bool wc_device_prepare_process(char **argv, wc_error *error);

/* The body of a case that passes if the device can still fill a buffer and return it. A sick device can hang
 * it, so run it in a process of its own, with a timeout. */
void wc_device_probe(void);

typedef struct wc_gpu {
    int ordinal;        /* as HIP_VISIBLE_DEVICES or CUDA_VISIBLE_DEVICES counts */
    char name[256];     /* "AMD Instinct MI300X" */
    char processor[64]; /* "gfx942", "sm_90" */
} wc_gpu;

typedef WC_LIST(wc_gpu) wc_gpu_list;

/* The GPUs that the system's runtime sees: AMD's, or else NVIDIA's. Finding none is an error. */
bool wc_device_list(wc_gpu_list *gpus, wc_error *error);

#endif
