/* The whole grid as a group. These are for cooperative launches. */
#include "operations.h"

struct grid {
    template <class T, class Body> __device__ static T form(cg_request, Body body) {
        return body(cg::this_grid());
    }
};

CG_QUERY(identify, grid)
CG_QUERY(identify_generic, grid)

KERNEL validity(uint32_t *valid) {
    element(valid, threadIdx.x) = cg::this_grid().is_valid();
}

/* In each round a thread posts its value, and adds in that of the thread `distance` further on. The first
 * barrier keeps a read from being too early, and the second from being too late. */
template <class Barrier>
static __device__ void relay(uint32_t thread, cg_relay request, uint32_t *values, uint32_t *posts,
                             Barrier barrier) {
    const uint32_t further = thread + request.distance;
    const uint32_t partner = further < request.threads ? further : further - request.threads;
    uint32_t value = element(values, thread);
#pragma unroll 1
    for (uint32_t round = 0; round < request.rounds; round++) {
        element(posts, thread) = value;
        barrier();
        value = (value << 1 | value >> 31) + element(posts, partner);
        barrier();
    }
    element(values, thread) = value;
}

#if CG_HAS_GRID_SYNC
KERNEL relay_by_sync(cg_request shape, cg_relay request, uint32_t *values, uint32_t *posts, uint32_t *,
                     uint32_t *) {
    const cg::grid_group all = cg::this_grid();
    relay(first_of_block(shape) + thread_in_block(shape), request, values, posts, [&] { all.sync(); });
}
#endif

/* A barrier of our own, which is right only if all blocks are resident. If they are not, it gives up. The
 * blocks are in one row, and each notes its ticket at every barrier. */
KERNEL relay_by_counter(cg_request shape, cg_relay request, uint32_t *values, uint32_t *posts,
                        uint32_t *arrivals, uint32_t *tickets) {
    uint32_t passed = 0, patience = 1 << 20;
    relay(first_of_block(shape) + thread_in_block(shape), request, values, posts, [&] {
        const uint32_t awaited = passed + request.blocks;
        __syncthreads();
        if (thread_in_block(shape) == 0) {
            __threadfence();
            const uint32_t ticket = atomicAdd(arrivals, 1U);
            element(tickets, passed + blockIdx.x) = ticket;
            for (; atomicAdd(arrivals, 0U) < awaited && patience; patience--)
                REST();
            __threadfence();
        }
        __syncthreads();
        passed = awaited;
    });
}
