/* A kernel that reports its entry state, written once in HIP and once with the emitter. */
#ifndef TESTS_GENERATOR_TWIN_H
#define TESTS_GENERATOR_TWIN_H

#include <stdint.h>

enum {
    TWIN_X = 8,
    TWIN_Y = 4,
    TWIN_Z = 4,
    TWIN_THREADS = TWIN_X * TWIN_Y * TWIN_Z,
    TWIN_GROUPS_X = 2,
    TWIN_GROUPS_Y = 3,
    TWIN_GROUPS_Z = 4,
    TWIN_OFFSET = 4100, /* too large for an offset field */
};

typedef struct twin_record {
    uint32_t workitem[3], workgroup[3], wide[2], descriptor[4];
    uint32_t loaded; /* by the thread at the other end of the workgroup */
} twin_record;

#endif
