/* The installed cooperative groups, on either platform. */
#ifndef COOPERATIVE_GROUPS_GROUPS_H
#define COOPERATIVE_GROUPS_GROUPS_H

/* HIP 6 keeps the groups' votes and matches behind this. */
#define HIP_ENABLE_WARP_SYNC_BUILTINS

#ifdef __NVCC__
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#endif

#include "element.h"
#include "portable.h"

#ifndef __NVCC__
#include <hip/hip_cooperative_groups.h>
#if CG_HAS_REDUCE
#include <hip/cooperative_groups/hip_reduce.h>
#endif
#if CG_HAS_SCANS
#include <hip/cooperative_groups/hip_scan.h>
#endif
#endif

namespace cg = cooperative_groups;

/* For a `rank` below twice the size. */
__device__ inline uint32_t around(uint32_t rank, uint32_t size) {
    return min(rank, rank - size);
}

/* Every member works out the sum for itself, so that each one's reads and writes bear on a result. In each
 * round `run` is the sum of `length` members from the caller on, round the group, and the binary digits of
 * the size say which runs make up the whole. The workspace has a word for each member, from `first` on. */
template <class Group>
__device__ uint32_t ring_sum(const Group &group, uint32_t *workspace, uint32_t first, uint32_t value) {
    const uint32_t size = group.size(), rank = group.thread_rank();
    uint32_t sum = 0, run = value;
    for (uint32_t length = 1; length <= size; length *= 2) {
        element(workspace, first + rank) = run;
        group.sync();
        if (size & length)
            sum += element(workspace, first + around(rank + (size & (length - 1)), size));
        run += element(workspace, first + around(rank + length, size));
        group.sync();
    }
    return sum;
}

#endif
