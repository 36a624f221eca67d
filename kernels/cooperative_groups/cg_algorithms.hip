/* Coalesced groups as programs use them. */
#include "groups.h"

/* Keeps the positive values, with one atomic add for each wave. */
KERNEL filter(const int32_t *values, uint32_t count, uint32_t *kept_count, int32_t *kept, uint32_t *sources) {
    for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        const int32_t value = element(values, i);
        if (value <= 0)
            continue;
        const cg::coalesced_group group = cg::coalesced_threads();
        uint32_t first = 0;
        if (group.thread_rank() == 0)
            first = atomicAdd(kept_count, static_cast<uint32_t>(group.size()));
        const uint32_t slot = group.shfl(first, 0) + group.thread_rank();
        element(kept, slot) = value;
        element(sources, slot) = i;
    }
}

/* The workspace has a word for each thread of the block. It is `global`, or dynamic LDS if that is null. */
static __device__ __forceinline__ uint32_t sum_in(uint32_t *global, uint32_t first,
                                                  const cg::coalesced_group &group, uint32_t value) {
    extern __shared__ uint32_t shared[];
    return global ? ring_sum(group, global, first, value) : ring_sum(group, shared, first, value);
}

/* The group adds up its members' ranks and weights. A thread with no weight stays out. */
KERNEL group_sum(const uint32_t *weights, uint32_t *workspace, uint32_t *sums) {
    const uint32_t weight = element(weights, threadIdx.x);
    if (!weight)
        return;
    const cg::coalesced_group group = cg::coalesced_threads();
    const uint32_t sum = sum_in(workspace, 0, group, group.thread_rank() + weight);
    element(sums, threadIdx.x) = sum;
}

/* The same in each tile, with the members' ranks in the parent. A tile of the wrong lanes can have the right
 * size and ranks, so each member also fetches the values of those that are its distance below and above. */
KERNEL partition(uint32_t block, uint32_t tile_bits, const uint32_t *weights, const uint32_t *distances,
                 uint32_t *workspace, uint32_t *sizes, uint32_t *ranks, uint32_t *sums, uint32_t *from_below,
                 uint32_t *from_above) {
    const uint32_t start = blockIdx.x * block, thread = start + threadIdx.x;
    const uint32_t weight = element(weights, thread);
    if (!weight)
        return;
    const uint32_t tile_size = 1U << tile_bits;
    const cg::coalesced_group parent = cg::coalesced_threads();
    const cg::coalesced_group tile = cg::tiled_partition(parent, tile_size);
    element(sizes, thread) = tile.size();
    element(ranks, thread) = tile.thread_rank();

    /* A wrong tile shows in the stores above. It should not go on to stray outside its slice as well. */
    const uint32_t first = parent.thread_rank() & -tile_size;
    if (tile.size() > tile_size || first + tile.size() > parent.size() || tile.thread_rank() >= tile.size())
        return;
    const uint32_t value = parent.thread_rank() + weight, distance = element(distances, thread);
    element(sums, thread) = sum_in(workspace ? workspace + start : nullptr, first, tile, value);
    element(from_below, thread) = tile.shfl_up(value, distance);
    element(from_above, thread) = tile.shfl_down(value, distance);
}

/* The side's members are listed by rank, from `first` on. */
static __device__ void describe_side(uint32_t thread, uint32_t first, uint32_t *sizes, uint32_t *ranks,
                                     uint32_t *members) {
    const cg::coalesced_group group = cg::coalesced_threads();
    element(sizes, thread) = group.size();
    element(ranks, thread) = group.thread_rank();
    element(members, first + group.thread_rank()) = thread;
}

/* The two sides run the same code, so a compiler that merged them would make one group of both. */
KERNEL odd_even(uint32_t first_odd, uint32_t *sizes, uint32_t *ranks, uint32_t *members) {
    cg::this_thread_block().sync();
    const uint32_t thread = threadIdx.x;
    if (thread % 2)
        describe_side(thread, first_odd, sizes, ranks, members);
    else
        describe_side(thread, 0, sizes, ranks, members);
}

/* As in CUDA's programming guide, only the leader sets `first`. A shuffle whose parameter does not allow for
 * that lets the compiler conclude that every thread is the leader. It would then simplify threadIdx.x / 16
 * into a misaligned address, so `tile_of` holds that number. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wsometimes-uninitialized"
#endif

/* NOLINTBEGIN(clang-analyzer-core.CallAndMessage): passing the unset value is what is tested */
KERNEL leader_broadcast_tile(const uint32_t *tile_of, uint32_t *counters, uint32_t *firsts) {
    const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    uint32_t first;
    if (tile.thread_rank() == 0)
        first = atomicAdd(&counters[tile_of[threadIdx.x]], 1U);
    firsts[threadIdx.x] = tile.shfl(first, 0);
}

KERNEL leader_broadcast_plain(const uint32_t *tile_of, uint32_t *counters, uint32_t *firsts) {
    uint32_t first;
    if (threadIdx.x % 16 == 0)
        first = atomicAdd(&counters[tile_of[threadIdx.x]], 1U);
    firsts[threadIdx.x] = __shfl(first, 0, 16);
}
/* NOLINTEND(clang-analyzer-core.CallAndMessage) */

KERNEL wave_sizes(uint32_t *by_language, uint32_t *by_group_header, uint32_t *by_count) {
    by_language[threadIdx.x] = warpSize;
    by_count[threadIdx.x] = cg::coalesced_threads().size();
#ifdef WAVEFRONT_SIZE
    by_group_header[threadIdx.x] = WAVEFRONT_SIZE;
#else
    by_group_header[threadIdx.x] = warpSize; /* this header keeps no size of its own */
#endif
}
