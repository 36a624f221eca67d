/* What the rest of the harness and the wavecheck command ask of the device layer outside a case. */
#ifndef HARNESS_DEVICE_H
#define HARNESS_DEVICE_H

#include <wavecheck/arch.h>
#include <wavecheck/resources.h>

#include "harness/result.h"

/* The path of the HIP library that this program was linked with, or null. */
const char *wc_linked_hip_library(void);

/* The value of LD_AUDIT that makes the emulator any program's HIP library. The caller frees it. */
char *wc_emulator_audit_list(wc_error *error);

/* wc_linked_kernel_resources, for use outside a case. */
bool wc_find_linked_resources(const void *kernel, const wc_arch *target, wc_resources *resources,
                              wc_error *error);

/* What a suite's source files knew when they were compiled. Any member may be null. */
typedef struct wc_build {
    const char *targets;                        /* between commas */
    const char *hip_version, *compiler_version; /* of those that are HIP */
} wc_build;

void wc_note_build(wc_build more);

/* For a program that links HIP itself, before its static initialisers and with a first reading of the
 * options. Does what can be done without opening a GPU, and leaves errors for wc_device_prepare_process to
 * report. */
void wc_device_prepare_early(char **argv);
/* Call it after the options and tables are read. A program that links HIP itself, and is to run on the
 * emulator, starts again here with the emulator as its HIP library. */
bool wc_device_prepare_process(char **argv, wc_error *error);

/* The body of a case that passes if the device can still fill a buffer and return it. A sick device can hang
 * it, so run it in a process of its own, with a timeout. */
void wc_device_probe(void);

/* Around a case. The second gives a result that failed on hardware the lines that the kernel logged
 * meanwhile, if its log can be read. */
void wc_kernel_log_begin(void);
void wc_kernel_log_end(wc_result *result);

typedef struct wc_gpu {
    int ordinal;        /* as HIP_VISIBLE_DEVICES or CUDA_VISIBLE_DEVICES counts */
    char name[256];     /* "AMD Instinct MI300X" */
    char processor[64]; /* "gfx942", "sm_90" */
} wc_gpu;

typedef WC_LIST(wc_gpu) wc_gpu_list;

/* The GPUs that the system's runtime sees: AMD's, or else NVIDIA's. Finding none is an error. */
bool wc_device_list(wc_gpu_list *gpus, wc_error *error);

#endif
