/* What the compiler says that a kernel uses, in its code object's metadata. */
#ifndef WAVECHECK_RESOURCES_H
#define WAVECHECK_RESOURCES_H

#include <stdint.h>

/* A count that hand-written assembly leaves out is 0. */
typedef struct wc_resources {
    uint32_t vgprs; /* where both kinds share one file (HasAccumOffset), this includes the AGPRs */
    uint32_t agprs, sgprs;
    uint32_t spilled_vgprs, spilled_sgprs;
    uint32_t scratch_bytes; /* for each work-item, without the stack of recursive or indirect calls */
    uint32_t lds_bytes;     /* for each workgroup, without dynamic LDS */
} wc_resources;

#endif
