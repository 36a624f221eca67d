/* Tensor loads and stores, element by element. The descriptor is packed as LLVM's AMDGPUToROCDL.cpp packs it.
 */
#include "trial.h"

enum { AXES = 5, GROUP1 = 4, GROUP2 = 12, GROUP3 = 16, IN_MEMORY = 24, IN_LDS = 48 };

typedef struct copy {
    unsigned size_log2;
    uint32_t extents[AXES], tile[AXES], strides[AXES]; /* the first stride is 1 */
    unsigned pad_every_log2, pad;                      /* dwords */
    unsigned index_bits, indices[8];
    unsigned iterations, rows_apart, lds_step;
    bool is_null, stores;
} copy;

/* clang-format off */
static const copy copies[] = {
    {0, {100}, {77}},
    {1, {64, 20}, {32, 16}, {1, 72}},
    {1, {21, 5}, {32, 8}, {1, 50}},
    {2, {16, 9}, {16, 12}, {1, 20}, .pad_every_log2 = 4, .pad = 3},
    {0, {24, 9}, {24, 9}, {1, 40}, .pad_every_log2 = 1, .pad = 1},
    {3, {3, 2, 4}, {4, 3, 2}, {1, 5, 17}},
    {2, {4, 2, 2, 1, 2}, {2, 2, 3, 2, 3}, {1, 5, 11, 23, 101}},
    {1, {0, 4}, {8, 4}, {1, 8}},
    {1, {12, 10}, {16, 7}, {1, 20}, .index_bits = 16, .indices = {9, 0, 10, 3, 500, 7, 1}},
    {2, {8, 10}, {8, 6}, {1, 12}, .index_bits = 32, .indices = {2, 70000, 8, 1, 0, 5}},
    {2, {8, 9}, {8, 2}, {1, 8}, .iterations = 3, .rows_apart = 4, .lds_step = 20},
    {2, {8, 8}, {8, 8}, {1, 8}, .is_null = true},
};
/* clang-format on */

static void arrange(const void *data, machine *state) {
    const copy *it = data;
    uint32_t *s = state->s, *g1 = s + GROUP1, *g2 = s + GROUP2, *g3 = s + GROUP3;
    memset(s, 0, (GROUP3 + 4) * sizeof *s);
    s[0] = (it->is_null ? 0 : 1) | (it->index_bits == 32) << 30 | (uint32_t)(it->index_bits != 0) << 31;
    s[1] = IN_LDS;
    set_sgpr_pair(state, 2, (state->memory_address + IN_MEMORY) | 2ULL << 62);
    g1[0] = it->size_log2 << 16 | (it->iterations != 0) << 19;
    if (it->pad)
        g1[0] |= 1 << 20 | (it->pad_every_log2 - 1) << 22 | (it->pad - 1) << 25;
    g1[1] = it->extents[0] << 16;
    g1[2] = it->extents[1] << 16;
    g1[3] = it->tile[0] << 16;
    g1[4] = it->tile[1] | it->tile[2] << 16;
    g1[5] = it->strides[1];
    g1[6] = it->strides[2] << 16;
    g2[0] = it->extents[2];
    g2[1] = it->iterations ? it->lds_step : it->extents[3];
    g2[2] = it->iterations ? it->rows_apart * it->strides[1] : it->strides[3];
    g2[3] = (it->iterations ? it->iterations - 1 : it->tile[3]) << 16;
    g3[0] = it->strides[4];
    g3[1] = it->extents[4] << 16;
    g3[2] = it->tile[4] << 16;
    for (unsigned i = 0; it->index_bits && i < it->tile[1]; i++)
        g2[i * it->index_bits / 32] |= it->indices[i] << i * it->index_bits % 32;
}

static void predict_element(const copy *it, unsigned iteration, unsigned index, const machine *before,
                            machine *after) {
    unsigned element = 0;
    bool exists = true;
    for (unsigned axis = 0, rest = index; axis < AXES && it->tile[axis]; rest /= it->tile[axis++]) {
        unsigned place = rest % it->tile[axis];
        if (axis == 1)
            place = it->index_bits ? it->indices[place] : place + iteration * it->rows_apart;
        exists &= place < it->extents[axis];
        element += place * (axis ? it->strides[axis] : 1);
    }
    for (unsigned byte = 0; byte < 1U << it->size_log2; byte++) {
        const unsigned in_memory = IN_MEMORY + (element << it->size_log2) + byte;
        const unsigned dense = ((iteration * it->lds_step + index) << it->size_log2) + byte;
        if (!it->stores)
            after->memory[LDS][IN_LDS + dense + 4 * it->pad * (dense / 4 >> it->pad_every_log2)] =
                exists ? before->memory[GLOBAL][in_memory] : 0;
        else if (exists)
            after->memory[GLOBAL][in_memory] = before->memory[LDS][IN_LDS + dense];
    }
}

PREDICTOR(predict) {
    const copy *it = data;
    unsigned elements = !it->is_null;
    for (unsigned axis = 0; axis < AXES && it->tile[axis]; axis++)
        elements *= it->tile[axis];
    for (unsigned iteration = 0; iteration < WC_MAX(it->iterations, 1U); iteration++)
        for (unsigned index = 0; index < elements; index++)
            predict_element(it, iteration, index, before, after);
}

static void arrange_arrival(const void *data, machine *state) {
    arrange(data, state);
    state->s[GROUP1] |= 1 << 18;
}

FAMILY(tensors) {
    for (size_t i = 0; i < 2 * WC_COUNT(copies); i++) {
        copy it = copies[i / 2];
        it.stores = i % 2;
        const bool is_short = !it.tile[2] && !it.index_bits && !it.iterations;
        add_trial(list, (trial){it.stores ? "tensor_store_from_lds" : "tensor_load_to_lds",
                                is_short ? "@ s[0:3], s[4:11]" : "@ s[0:3], s[4:11], s[12:15], s[16:19]",
                                arrange, predict, KEEP(it), .uses_memory = true});
    }
    add_trial(list, (trial){"tensor_load_to_lds", "@ s[0:3], s[4:11]", arrange_arrival, NULL, copies,
                            .finding = "not-modelled"});
}
