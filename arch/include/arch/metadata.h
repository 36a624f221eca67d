/* What a code object says of its kernels: AMDGPUUsage, "Code Object V3 and Above Metadata". */
#ifndef ARCH_METADATA_H
#define ARCH_METADATA_H

#include <wavecheck/resources.h>

#include "arch/emulator_extension.h"
#include "support/memory.h"

/* A number that the metadata leaves out, where 0 would mean something. Larger numbers are clamped to it. */
#define WC_UNSTATED UINT32_MAX

/* One that the runtime supplies. */
typedef struct wc_hidden_argument {
    char *kind; /* as the metadata has it: "hidden_block_count_x" */
    uint32_t offset, size;
} wc_hidden_argument;

typedef WC_LIST(wc_emulator_argument) wc_explicit_arguments;
typedef WC_LIST(wc_hidden_argument) wc_hidden_arguments;
typedef WC_LIST(char *) wc_printf_formats;

typedef struct wc_kernel_metadata {
    char *name;
    char *symbol; /* its descriptor's */
    /* Nothing here says that they lie within `kernarg_size`. */
    wc_explicit_arguments arguments;
    wc_hidden_arguments hidden_arguments;
    uint32_t kernarg_size; /* or WC_UNSTATED */
    uint32_t kernarg_alignment;
    uint32_t wave_size; /* or 0 */
    uint32_t most_work_items;
    uint32_t required_block[3];       /* zeros if any shape will do */
    bool needs_uniform_workgroups;    /* the grid must be a whole number of them */
    bool needs_clusters;              /* of more than one workgroup */
    wc_resources usage;               /* hardware goes by the descriptor */
    wc_printf_formats printf_formats; /* amdhsa.printf, for a kernel that has a printf buffer */
} wc_kernel_metadata;

typedef WC_LIST(wc_kernel_metadata) wc_metadata;

/* `elf` is a bare code object, and may be damaged. Zero-initialise `metadata`, and free it either way. */
bool wc_metadata_read(const void *elf, size_t size, wc_metadata *metadata, wc_error *error);
/* Null if there is none. */
const wc_kernel_metadata *wc_metadata_find(const wc_metadata *metadata, const char *name);
void wc_metadata_free(wc_metadata *metadata);

#endif
