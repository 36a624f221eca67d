/* What a case asks of the kernels that apply one operation to one kind of group. */
#ifndef COOPERATIVE_GROUPS_REQUEST_H
#define COOPERATIVE_GROUPS_REQUEST_H

#include <stdint.h>

/* A thread has a value and an operand. The generic operations go through the base class, thread_group. */
typedef enum cg_operation {
    CG_NO_OPERATION,

    CG_SIZE,
    CG_RANK,
    CG_GENERIC_SIZE,
    CG_GENERIC_RANK,
    CG_META_SIZE,
    CG_META_RANK,
    CG_THREAD_INDEX, /* x, y and z, CG_INDEX_BITS each */
    CG_GROUP_INDEX,
    CG_SUM, /* of the values, through LDS and the group's sync */
    CG_GENERIC_SUM,

    CG_SHFL, /* the value, from the rank, by the distance or across the mask that the operand gives */
    CG_SHFL_UP,
    CG_SHFL_DOWN,
    CG_SHFL_XOR,

    CG_BALLOT, /* the value's low half is the predicate */
    CG_ANY,
    CG_ALL,
    CG_MATCH_ANY,
    CG_MATCH_ALL,
    CG_MATCH_ALL_PREDICATE,
    CG_BINARY_PARTITION_SIZE,
    CG_BINARY_PARTITION_RANK,
    CG_REDUCE_PLUS,
    CG_REDUCE_GREATER,

    CG_OPERATION_COUNT
} cg_operation;

enum { CG_INDEX_BITS = 10 };

typedef struct cg_request {
    uint32_t operation;
    uint32_t tile_size;    /* or a plain shuffle's width */
    uint32_t subtile_size; /* 0 unless the tiles are partitioned again */
} cg_request;

#endif
