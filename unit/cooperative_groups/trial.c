#include "trial.h"

#include <string.h>

#include "probed.h"
#include "values.h"

typedef enum input_kind {
    NO_INPUT,
    ANY_VALUES,
    FEW_VALUES,
    COMBINABLE_VALUES,
    VALUES_AND_OPERANDS
} input_kind;

/* The operations that one kernel holds. */
typedef struct family {
    const char *kernel;
    input_kind input;
    cg_type type; /* shuffles, reductions and scans take the trial's */
    /* For what only some versions of HIP have: the processors for which the build's probe compiled. */
    const char *probed, *feature;
} family;

static const family identify = {"identify", NO_INPUT, CG_UINT32, NULL, NULL};
static const family generic = {"identify_generic", NO_INPUT, CG_UINT32, NULL, NULL};
static const family meta = {"identify_meta", NO_INPUT, CG_UINT32, CG_HAS_META_GROUPS, "meta-group queries"};
static const family locate = {"locate", NO_INPUT, CG_UINT32, NULL, NULL};
static const family sum = {"sum", ANY_VALUES, CG_UINT32, NULL, NULL};
static const family shuffle = {"shuffle", VALUES_AND_OPERANDS, CG_UINT64, NULL, NULL};
static const family butterfly = {"butterfly", VALUES_AND_OPERANDS, CG_UINT64, NULL, NULL};
static const family vote = {"vote", FEW_VALUES, CG_UINT64, CG_HAS_VOTES, "ballot, any or all"};
static const family match = {"match", FEW_VALUES, CG_UINT64, CG_HAS_MATCH, "match_any or match_all"};
static const family split = {"split", FEW_VALUES, CG_UINT32, CG_HAS_BINARY_PARTITION, "binary_partition"};
static const family reduce = {"reduce", COMBINABLE_VALUES, CG_UINT64, CG_HAS_REDUCE, "reduce"};
static const family scan = {"scan", COMBINABLE_VALUES, CG_UINT64, CG_HAS_SCANS, "scans"};

static const struct {
    const char *name;
    const family *family;
} operations[CG_OPERATION_COUNT] = {
    [CG_SIZE] = {"size", &identify},
    [CG_RANK] = {"thread_rank", &identify},
    [CG_GENERIC_SIZE] = {"thread_group::size", &generic},
    [CG_GENERIC_RANK] = {"thread_group::thread_rank", &generic},
    [CG_META_SIZE] = {"meta_group_size", &meta},
    [CG_META_RANK] = {"meta_group_rank", &meta},
    [CG_THREAD_INDEX] = {"thread_index", &locate},
    [CG_GROUP_INDEX] = {"group_index", &locate},
    [CG_SUM] = {"sum", &sum},
    [CG_GENERIC_SUM] = {"sum through thread_group", &sum},
    [CG_SHFL] = {"shfl", &shuffle},
    [CG_SHFL_UP] = {"shfl_up", &shuffle},
    [CG_SHFL_DOWN] = {"shfl_down", &shuffle},
    [CG_SHFL_XOR] = {"shfl_xor", &butterfly},
    [CG_BALLOT] = {"ballot", &vote},
    [CG_ANY] = {"any", &vote},
    [CG_ALL] = {"all", &vote},
    [CG_MATCH_ANY] = {"match_any", &match},
    [CG_MATCH_ALL] = {"match_all", &match},
    [CG_MATCH_ALL_PREDICATE] = {"match_all's predicate", &match},
    [CG_BINARY_PARTITION_SIZE] = {"binary_partition's size", &split},
    [CG_BINARY_PARTITION_RANK] = {"binary_partition's rank", &split},
    [CG_REDUCE] = {"reduce", &reduce},
    [CG_INCLUSIVE_SCAN] = {"inclusive_scan", &scan},
    [CG_EXCLUSIVE_SCAN] = {"exclusive_scan", &scan},
};

static const char *const combiner_names[CG_COMBINER_COUNT] = {
    [CG_PLUS] = "plus",       [CG_LESS] = "less",
    [CG_GREATER] = "greater", [CG_PLUS_AND_ONE] = "a lambda",
    [CG_BIT_AND] = "bit_and", [CG_BIT_OR] = "bit_or",
    [CG_BIT_XOR] = "bit_xor",
};

static const struct {
    const char *name, *module;
} groupings[] = {
    [CG_BLOCK] = {"block", "cg_tiles"},
    [CG_STATIC_TILE] = {"static_tile", "cg_tiles"},
    [CG_RUNTIME_TILE] = {"runtime_tile", "cg_tiles"},
    [CG_WAVE] = {"wave", "cg_tiles"},
    [CG_COALESCED] = {"coalesced", "cg_coalesced"},
    [CG_COALESCED_TILE] = {"coalesced_tile", "cg_coalesced"},
    [CG_GRID] = {"grid", "cg_grid"},
};

static const struct {
    const char *name;
    bool wide;
} types[] = {
    [CG_UINT64] = {"uint64_t", true}, [CG_DOUBLE] = {"double", true},    [CG_INT32] = {"int32_t", false},
    [CG_FLOAT] = {"float", false},    [CG_UINT32] = {"uint32_t", false},
};

const char *cg_operation_name(cg_operation operation) {
    return operations[operation].name;
}

cg_request cg_request_for(const wc_grid *grid) {
    const wc_dimensions threads = grid->threads, blocks = grid->blocks;
    const uint32_t block = threads.x * threads.y * threads.z;
    return (cg_request){.thread_strides = {block == threads.x ? 0 : threads.x, threads.x * threads.y},
                        .block_strides = {block, block * blocks.x, block * blocks.x * blocks.y}};
}

uint32_t *cg_unwritten(size_t count) {
    return memset(WC_NEW(uint32_t, count), WC_SENTINEL_BYTE, count * sizeof(uint32_t));
}

uint32_t cg_room_for(uint32_t count) {
    return 2U << (31 - __builtin_clz((count - 1) | 1));
}

uint32_t *cg_strided(uint32_t threads, uint32_t stride) {
    uint32_t *active = WC_NEW(uint32_t, threads);
    for (uint32_t thread = 0; thread < threads; thread += stride)
        active[thread] = 1;
    return active;
}

/* Leaves out every third block's odd tiles, or that whole block if it is the group. */
static const uint32_t *most_groups(const cg_trial *trial, const cg_member *members, uint32_t count) {
    const wc_dimensions size = trial->grid.threads;
    uint32_t *active = WC_NEW(uint32_t, count);
    for (uint32_t thread = 0; thread < count; thread++) {
        const bool thinned = thread / (size.x * size.y * size.z) % 3 == 2 && !trial->reach_outside;
        active[thread] = !thinned || (trial->grouping != CG_BLOCK && members[thread].meta_rank % 2 == 0);
    }
    return active;
}

uint32_t cg_wrapping_rank(uint32_t size) {
    return (uint32_t)wc_random_int(0, wc_random_int(0, 1) ? INT32_MAX : 2 * size);
}

/* It goes one past the group's size, but stays below the wave's, beyond which CUDA drops its high bits. */
uint32_t cg_any_distance(uint32_t size) {
    const uint32_t last_lane = cg_wave_size() - 1;
    return (uint32_t)wc_random_int(0, size < last_lane ? size + 1 : last_lane);
}

static uint32_t any_operand(const cg_trial *trial, cg_operation operation, uint32_t size) {
    if (operation == CG_SHFL_UP || operation == CG_SHFL_DOWN)
        return cg_any_distance(size);
    if (operation == CG_SHFL && trial->reach_outside)
        return cg_wrapping_rank(size);
    return (uint32_t)wc_random_int(0, (trial->reach_outside ? cg_wave_size() : size) - 1);
}

static const uint32_t *any_operands(const cg_trial *trial, cg_operation operation, const cg_member *members,
                                    uint32_t count) {
    uint32_t *operands = WC_NEW(uint32_t, count);
    for (uint32_t thread = 0; thread < count; thread++)
        if (members[thread].size)
            operands[thread] = any_operand(trial, operation, members[thread].size);
    return operands;
}

/* A copy of `count` elements, cut to `size` bytes each, with `filler` bytes after them up to `room`. */
static const void *padded(const void *elements, size_t given_size, size_t size, uint32_t count, uint32_t room,
                          int filler) {
    unsigned char *copy = memset(wc_alloc(room, size), filler, room * size);
    for (size_t i = 0; i < count; i++)
        memcpy(copy + i * size, (const unsigned char *)elements + i * given_size, size);
    return copy;
}

#define PADDED(type, elements, filler) \
    ((const type *)padded(elements, sizeof *(elements), sizeof(type), count, room, filler))

static void launch_and_compare(const cg_trial *trial, cg_operation operation, const uint64_t *expected) {
    const uint32_t count = cg_thread_count(&trial->grid), room = cg_room_for(count);
    const char *name = operations[operation].name;
    const bool wide = types[trial->type].wide;
    wc_kernel *kernel = wc_kernel_open(groupings[trial->grouping].module,
                                       wc_sprintf("%s_%s_%s", operations[operation].family->kernel,
                                                  groupings[trial->grouping].name, types[trial->type].name));
    uint32_t *numbers = WC_NEW(uint32_t, room);
    for (uint32_t thread = 0; thread < count; thread++)
        numbers[thread] = trial->active[thread] ? thread + 1 : 0;
    wc_buffer *active = WC_INPUT("active", numbers, room);
    wc_buffer *operands = WC_INPUT("operands", PADDED(uint32_t, trial->operands, 0), room);
    wc_buffer *values = wide ? WC_INPUT("values", PADDED(uint64_t, trial->values, 0), room)
                             : WC_INPUT("values", PADDED(uint32_t, trial->values, 0), room);
    wc_buffer *results = wide ? WC_OUTPUT(name, uint64_t, room) : WC_OUTPUT(name, uint32_t, room);
    wc_buffer_per_thread(results, 1);

    cg_request request = cg_request_for(&trial->grid);
    request.operation = operation;
    request.tile_size = trial->tile_size;
    request.subtile_size = trial->subtile_size;
    request.combiner = trial->combiner;
    WC_LAUNCH(trial->grouping == CG_GRID ? wc_kernel_cooperative(kernel) : kernel, trial->grid, request,
              active, values, operands, results);
    if (wide)
        REQUIRE_BUFFER(results, PADDED(uint64_t, expected, WC_SENTINEL_BYTE));
    else
        REQUIRE_BUFFER(results, PADDED(uint32_t, expected, WC_SENTINEL_BYTE));

    wc_buffer_free(results);
    wc_buffer_free(values);
    wc_buffer_free(operands);
    wc_buffer_free(active);
}

static void require_in_hip(const family *family, cg_grouping grouping) {
    /* Every HIP has a wave's plain votes. */
    if (family->probed && grouping != CG_WAVE)
        require_probed(family->probed,
                       wc_sprintf("the installed HIP's cooperative groups have no %s", family->feature));
}

const uint64_t *cg_run(const cg_trial *given, cg_operation operation) {
    const family *family = operations[operation].family;
    require_in_hip(family, given->grouping);

    cg_trial trial = *given;
    const wc_dimensions block = trial.grid.threads;
    const uint32_t count = cg_thread_count(&trial.grid);
    const cg_member *members = cg_form_groups(&trial);
    if (family->input < COMBINABLE_VALUES)
        trial.type = family->type;
    if (family == &sum)
        trial.grid.shared_bytes = sizeof(uint32_t) * cg_room_for(block.x * block.y * block.z);
    if (!trial.active)
        trial.active = most_groups(&trial, members, count);
    if (!trial.values && family->input == COMBINABLE_VALUES)
        trial.values = cg_combinable_values(&trial, count);
    if (!trial.values)
        trial.values = family->input == FEW_VALUES ? cg_few_values(members, count) : cg_any_values(count);
    if (!trial.operands)
        trial.operands = any_operands(&trial, operation, members, count);

    uint64_t *expected = memset(WC_NEW(uint64_t, count), WC_SENTINEL_BYTE, count * sizeof *expected);
    uint32_t taking_part = 0;
    for (uint32_t thread = 0; thread < count; thread++) {
        if (trial.active[thread]) {
            expected[thread] = cg_expected(&trial, operation, &members[thread]);
            taking_part++;
        }
    }
    INFO("%s of a %s, on %s; blocks of %u x %u x %u, tile size %u, subtile size %u",
         operations[operation].name, groupings[trial.grouping].name, types[trial.type].name, block.x, block.y,
         block.z, trial.tile_size, trial.subtile_size);
    if (taking_part == 0)
        FAIL("no thread takes part, so the trial would prove nothing");
    launch_and_compare(&trial, operation, expected);
    return expected;
}

static void run_every_combination(cg_trial trial, cg_operation operation) {
    static const cg_type combined[] = {CG_INT32, CG_UINT64, CG_FLOAT};
    for (size_t i = 0; i < sizeof combined / sizeof *combined; i++) {
        trial.type = combined[i];
        const cg_combiner end = trial.type == CG_FLOAT ? CG_BIT_AND : CG_COMBINER_COUNT;
        for (trial.combiner = 0; trial.combiner < end; trial.combiner++) {
            INFO("with %s", combiner_names[trial.combiner]);
            cg_run(&trial, operation);
        }
    }
}

void cg_run_all(const cg_trial *trial, const cg_operation listed[CG_MOST_OPERATIONS]) {
    for (size_t i = 0; i < CG_MOST_OPERATIONS && listed[i] != CG_NO_OPERATION; i++) {
        if (operations[listed[i]].family->input == COMBINABLE_VALUES)
            run_every_combination(*trial, listed[i]);
        else
            cg_run(trial, listed[i]);
    }
}
