/* These kernels use the compiler's builtins and nothing of HIP's, whose 5.2 headers refuse wave64 on RDNA. */
#ifndef KERNELS_PERMLANES_BUILTINS_H
#define KERNELS_PERMLANES_BUILTINS_H

#include <stdint.h>

/* Without no_cluster, reading the block's index takes code for clustered launches that never matters here. */
#if WC_CAP_HasWorkgroupClusters && __has_attribute(no_cluster)
#define KERNEL extern "C" __attribute__((global, no_cluster)) void
#else
#define KERNEL extern "C" __attribute__((global)) void
#endif
#define INLINE __attribute__((device, always_inline)) inline

/* A block is one wave. */
#define LANE __builtin_amdgcn_workitem_id_x()
#define BLOCK __builtin_amdgcn_workgroup_id_x()

#endif
