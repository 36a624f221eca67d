/* Each kernel that these make joins one way of forming a group to one family of operations. */
#ifndef COOPERATIVE_GROUPS_OPERATIONS_H
#define COOPERATIVE_GROUPS_OPERATIONS_H

#include "groups.h"
#include "request.h"

/* From the built-in indices, so that where a result goes does not depend on the header under test. */
__device__ inline uint32_t thread_in_block(const cg_request &request) {
    uint32_t thread = threadIdx.x;
    if (request.thread_strides[0]) {
        asm volatile(""); /* keeps this a branch, which a block of one dimension passes by */
        thread += __umul24(threadIdx.y, request.thread_strides[0]) +
                  __umul24(threadIdx.z, request.thread_strides[1]);
    }
    return thread;
}

__device__ inline uint32_t first_of_block(const cg_request &request) {
    return blockIdx.x * request.block_strides[0] + blockIdx.y * request.block_strides[1] +
           blockIdx.z * request.block_strides[2];
}

/* Not inlined, so that the group's kind is found at run time. */
static __device__ __attribute__((noinline)) uint32_t generic_size(const cg::thread_group &group) {
    return group.size();
}

static __device__ __attribute__((noinline)) uint32_t generic_rank(const cg::thread_group &group) {
    return group.thread_rank();
}

struct identify {
    template <class Group> __device__ static uint32_t apply(const Group &group, cg_request request) {
        return request.operation == CG_SIZE ? group.size() : group.thread_rank();
    }
};

struct identify_generic {
    template <class Group> __device__ static uint32_t apply(const Group &group, cg_request request) {
        return request.operation == CG_GENERIC_SIZE ? generic_size(group) : generic_rank(group);
    }
};

#if CG_HAS_META_GROUPS
struct identify_meta {
    template <class Group> __device__ static uint32_t apply(const Group &group, cg_request request) {
        return request.operation == CG_META_SIZE ? group.meta_group_size() : group.meta_group_rank();
    }
};
#endif

/* Only for groups of neighbouring threads, whose slices of the workspace then do not overlap. */
struct sum {
    template <class Group>
    __device__ static uint32_t apply(const Group &group, cg_request request, uint32_t value) {
        extern __shared__ uint32_t workspace[];
        const uint32_t first = thread_in_block(request) - group.thread_rank();
        return request.operation == CG_SUM ? ring_sum(group, workspace, first, value)
                                           : ring_sum<cg::thread_group>(group, workspace, first, value);
    }
};

struct shuffle {
    template <class Group, class T>
    __device__ static T apply(const Group &group, cg_request request, T value, uint32_t operand) {
        switch (request.operation) {
        case CG_SHFL: return group.shfl(value, operand);
        case CG_SHFL_UP: return group.shfl_up(value, operand);
        default: return group.shfl_down(value, operand);
        }
    }
};

struct vote {
    template <class Group>
    __device__ static uint64_t apply(const Group &group, cg_request request, uint64_t value) {
        const int predicate = static_cast<int>(value);
        switch (request.operation) {
        case CG_BALLOT: return group.ballot(predicate);
        case CG_ANY: return group.any(predicate) != 0;
        default: return group.all(predicate) != 0;
        }
    }
};

struct match {
    template <class Group>
    __device__ static uint64_t apply(const Group &group, cg_request request, unsigned long long value) {
        if (request.operation == CG_MATCH_ANY)
            return group.match_any(value);
        int all_equal = 0;
        const uint64_t members = group.match_all(value, all_equal);
        return request.operation == CG_MATCH_ALL ? members : all_equal != 0;
    }
};

#if CG_HAS_BINARY_PARTITION
struct split {
    template <class Group>
    __device__ static uint32_t apply(const Group &group, cg_request request, uint32_t value) {
        const cg::coalesced_group side = cg::binary_partition(group, value != 0);
        return request.operation == CG_BINARY_PARTITION_SIZE ? side.size() : side.thread_rank();
    }
};
#endif

#if CG_HAS_REDUCE
/* Calls `body` with the operator, and with whether its identity is 0. */
template <class T, class Body> __device__ T with_combiner(uint32_t combiner, Body body) {
    if constexpr (static_cast<T>(0.5) == 0) {
        switch (combiner) {
        case CG_BIT_AND: return body(cg::bit_and<T>(), false);
        case CG_BIT_OR: return body(cg::bit_or<T>(), true);
        case CG_BIT_XOR: return body(cg::bit_xor<T>(), true);
        default: break;
        }
    }
    switch (combiner) {
    case CG_PLUS: return body(cg::plus<T>(), true);
    case CG_LESS: return body(cg::less<T>(), false);
    case CG_GREATER: return body(cg::greater<T>(), false);
    default: return body([](T a, T b) -> T { return a + b + 1; }, false);
    }
}

struct reduce {
    template <class Group, class T>
    __device__ static T apply(const Group &group, cg_request request, T value) {
        return with_combiner<T>(request.combiner,
                                [&](auto combine, bool) -> T { return cg::reduce(group, value, combine); });
    }
};
#endif

#if CG_HAS_SCANS
struct scan {
    template <class Group, class T>
    __device__ static T apply(const Group &group, cg_request request, T value) {
        return with_combiner<T>(request.combiner, [&](auto combine, bool starts_from_0) -> T {
            if (request.operation == CG_INCLUSIVE_SCAN)
                return cg::inclusive_scan(group, value, combine);
            const T before = cg::exclusive_scan(group, value, combine);
            return starts_from_0 || group.thread_rank() != 0 ? before : 0;
        });
    }
};
#endif

/* A thread takes part if `active` has its number, from 1. A grouping has `form`, which calls its last
 * argument with the group. The last arguments are those that the family takes of `values[thread]` and
 * `operands[thread]`. */
#define CG_KERNEL(name, Grouping, Family, T, ...)                                                        \
    KERNEL name(cg_request request, const uint32_t *active, [[maybe_unused]] const T *values,            \
                [[maybe_unused]] const uint32_t *operands, T *results) {                                 \
        const uint32_t thread = first_of_block(request) + thread_in_block(request);                      \
        if (element(active, thread) == thread + 1)                                                       \
            element(results, thread) = Grouping::template form<T>(request, [&](const auto &group) -> T { \
                return Family::apply(group, request, ##__VA_ARGS__);                                     \
            });                                                                                          \
    }

#define CG_QUERY(Family, Grouping) CG_KERNEL(Family##_##Grouping##_uint32_t, Grouping, Family, uint32_t)
#define CG_COLLECTIVE(Family, Grouping, T) \
    CG_KERNEL(Family##_##Grouping##_##T, Grouping, Family, T, element(values, thread))
#define CG_SHUFFLE(Family, Grouping, T)                                                \
    CG_KERNEL(Family##_##Grouping##_##T, Grouping, Family, T, element(values, thread), \
              element(operands, thread))
#define CG_COMBINATIONS(Family, Grouping)    \
    CG_COLLECTIVE(Family, Grouping, int32_t) \
    CG_COLLECTIVE(Family, Grouping, float)   \
    CG_COLLECTIVE(Family, Grouping, uint64_t)
#define CG_SHUFFLES(Family, Grouping)      \
    CG_SHUFFLE(Family, Grouping, int32_t)  \
    CG_SHUFFLE(Family, Grouping, float)    \
    CG_SHUFFLE(Family, Grouping, uint64_t) \
    CG_SHUFFLE(Family, Grouping, double)

#endif
