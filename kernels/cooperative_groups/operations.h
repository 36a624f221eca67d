/* Each kernel that these make joins one way of forming a group to one family of operations. */
#ifndef COOPERATIVE_GROUPS_OPERATIONS_H
#define COOPERATIVE_GROUPS_OPERATIONS_H

#include "groups.h"
#include "request.h"

/* From the built-in indices, so that where a result goes does not depend on the header under test. */
__device__ inline uint32_t thread_in_block() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ inline uint32_t thread_in_grid() {
    const uint32_t block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    return block * (blockDim.x * blockDim.y * blockDim.z) + thread_in_block();
}

/* Not inlined, so that the group's kind is found at run time. */
static __device__ __attribute__((noinline)) uint32_t generic_size(const cg::thread_group &group) {
    return group.size();
}

static __device__ __attribute__((noinline)) uint32_t generic_rank(const cg::thread_group &group) {
    return group.thread_rank();
}

struct identify {
    template <class Group> __device__ static uint32_t apply(const Group &group, uint32_t operation) {
        return operation == CG_SIZE ? group.size() : group.thread_rank();
    }
};

struct identify_generic {
    template <class Group> __device__ static uint32_t apply(const Group &group, uint32_t operation) {
        return operation == CG_GENERIC_SIZE ? generic_size(group) : generic_rank(group);
    }
};

#if CG_HAS_META_GROUPS
struct identify_meta {
    template <class Group> __device__ static uint32_t apply(const Group &group, uint32_t operation) {
        return operation == CG_META_SIZE ? group.meta_group_size() : group.meta_group_rank();
    }
};
#endif

/* Only for groups of neighbouring threads, whose slices of the workspace then do not overlap. */
struct sum {
    template <class Group>
    __device__ static uint32_t apply(const Group &group, uint32_t operation, uint32_t value) {
        extern __shared__ uint32_t workspace[];
        uint32_t *slice = workspace + (thread_in_block() - group.thread_rank());
        return operation == CG_SUM ? tree_sum(group, slice, value)
                                   : tree_sum<cg::thread_group>(group, slice, value);
    }
};

struct shuffle {
    template <class Group, class T>
    __device__ static T apply(const Group &group, uint32_t operation, T value, uint32_t operand) {
        switch (operation) {
        case CG_SHFL: return group.shfl(value, operand);
        case CG_SHFL_UP: return group.shfl_up(value, operand);
        default: return group.shfl_down(value, operand);
        }
    }
};

struct vote {
    template <class Group>
    __device__ static uint64_t apply(const Group &group, uint32_t operation, uint64_t value) {
        const int predicate = static_cast<int>(value);
        switch (operation) {
        case CG_BALLOT: return group.ballot(predicate);
        case CG_ANY: return group.any(predicate) != 0;
        default: return group.all(predicate) != 0;
        }
    }
};

struct match {
    template <class Group>
    __device__ static uint64_t apply(const Group &group, uint32_t operation, unsigned long long value) {
        if (operation == CG_MATCH_ANY)
            return group.match_any(value);
        int all_equal = 0;
        const uint64_t members = group.match_all(value, all_equal);
        return operation == CG_MATCH_ALL ? members : all_equal != 0;
    }
};

#if CG_HAS_BINARY_PARTITION
struct split {
    template <class Group>
    __device__ static uint32_t apply(const Group &group, uint32_t operation, uint32_t value) {
        const cg::coalesced_group side = cg::binary_partition(group, value != 0);
        return operation == CG_BINARY_PARTITION_SIZE ? side.size() : side.thread_rank();
    }
};
#endif

#if CG_HAS_REDUCE
struct reduce {
    template <class Group>
    __device__ static uint32_t apply(const Group &group, uint32_t operation, uint32_t value) {
        return operation == CG_REDUCE_PLUS ? cg::reduce(group, value, cg::plus<uint32_t>())
                                           : cg::reduce(group, value, cg::greater<uint32_t>());
    }
};
#endif

/* A grouping has `form`, which calls its last argument with the group, and `flat_launch`, true if its grids
 * have one dimension. The last arguments are those that the family takes of `values[thread]` and
 * `operands[thread]`. */
#define CG_KERNEL(name, Grouping, Family, T, ...)                                               \
    KERNEL name(cg_request request, const uint32_t *active, [[maybe_unused]] const T *values,   \
                [[maybe_unused]] const uint32_t *operands, T *results) {                        \
        const uint32_t thread =                                                                 \
            Grouping::flat_launch ? blockIdx.x * blockDim.x + threadIdx.x : thread_in_grid();   \
        if (active[thread])                                                                     \
            results[thread] = Grouping::template form<T>(request, [&](const auto &group) -> T { \
                return Family::apply(group, request.operation, ##__VA_ARGS__);                  \
            });                                                                                 \
    }

#define CG_QUERY(Family, Grouping) CG_KERNEL(Family##_##Grouping##_uint32_t, Grouping, Family, uint32_t)
#define CG_COLLECTIVE(Family, Grouping, T) \
    CG_KERNEL(Family##_##Grouping##_##T, Grouping, Family, T, values[thread])
#define CG_SHUFFLE(Family, Grouping, T) \
    CG_KERNEL(Family##_##Grouping##_##T, Grouping, Family, T, values[thread], operands[thread])
#define CG_SHUFFLES(Family, Grouping)      \
    CG_SHUFFLE(Family, Grouping, int32_t)  \
    CG_SHUFFLE(Family, Grouping, float)    \
    CG_SHUFFLE(Family, Grouping, uint64_t) \
    CG_SHUFFLE(Family, Grouping, double)

#endif
