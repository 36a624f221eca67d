/* What a code object says of its kernels: AMDGPUUsage, "Code Object V3 and Above Metadata". */
#ifndef ARCH_METADATA_H
#define ARCH_METADATA_H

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

/* What the compiler says that a kernel uses; 0 where it does not say. Hardware goes by the descriptor. */
typedef struct wc_kernel_usage {
    uint32_t vgprs, agprs, sgprs; /* where a chip has one file for both, `vgprs` includes the AGPRs */
    uint32_t spilled_vgprs, spilled_sgprs;
    uint32_t scratch_bytes; /* for each work-item, without a dynamic stack */
    uint32_t lds_bytes;     /* for each workgroup, without dynamic LDS */
} wc_kernel_usage;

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
    uint32_t required_block[3];    /* zeros if any shape will do */
    bool needs_uniform_workgroups; /* the grid must be a whole number of them */
    wc_kernel_usage usage;
} wc_kernel_metadata;

typedef WC_LIST(wc_kernel_metadata) wc_metadata;

/* `elf` is a bare code object, and may be damaged. Zero-initialise `metadata`, and free it either way. */
bool wc_metadata_read(const void *elf, size_t size, wc_metadata *metadata, wc_error *error);
void wc_metadata_free(wc_metadata *metadata);

#endif
