/* Transposing loads, and tensor loads and stores. */
#include "numbers.h"
#include "trial.h"

enum { RESULT = 4, VGPRS = 10, PITCH = 16 };

typedef struct transposition {
    const char *row;
    space space;
    unsigned dwords, bits;
} transposition;

/* clang-format off */
static const transposition transpositions[] = {
    {"ds_read_b64_tr_b4", LDS, 2, 4},      {"ds_read_b96_tr_b6", LDS, 3, 6},
    {"ds_read_b64_tr_b8", LDS, 2, 8},      {"ds_read_b64_tr_b16", LDS, 2, 16},
    {"ds_load_tr4_b64", LDS, 2, 4},        {"ds_load_tr6_b96", LDS, 3, 6},
    {"ds_load_tr8_b64", LDS, 2, 8},        {"ds_load_tr16_b128", LDS, 4, 16},
    {"global_load_tr4_b64", GLOBAL, 2, 4}, {"global_load_tr6_b96", GLOBAL, 3, 6},
    {"global_load_tr_b64", GLOBAL, 2, 8},  {"global_load_tr_b128", GLOBAL, 4, 16},
};
/* clang-format on */

static void arrange_rows(const void *data, machine *state) {
    (void)data;
    set_sgpr_pair(state, 2, state->memory_address);
    for (unsigned lane = 0; lane < state->lanes; lane++)
        state->v[0][lane] = lane * PITCH;
}

/* Whether element `index` of `columns` lanes from `first` on is what the lane `reader` addressed. */
static bool holds_row(const transposition *load, const machine *state, unsigned first, unsigned index,
                      unsigned reader) {
    const unsigned columns = 32 * load->dwords / load->bits, bit = index * load->bits;
    for (unsigned column = 0; column < columns; column++) {
        uint64_t stored;
        memcpy(&stored, &state->memory[load->space][reader * PITCH + column * load->bits / 8], sizeof stored);
        const uint64_t loaded = vgpr_pair(state, RESULT + bit / 32, first + column) >> bit % 32;
        if ((loaded ^ stored >> column * load->bits % 8) & low_bits(load->bits))
            return false;
    }
    return true;
}

/* Each lane's row must come out once, as one element of successive lanes. This does not say which row goes
 * where: that takes a kernel that someone else wrote. */
PREDICTOR(predict_transposed) {
    const transposition *load = data;
    const unsigned columns = 32 * load->dwords / load->bits;
    for (unsigned reader = 0; reader < before->lanes; reader++) {
        unsigned places = 0;
        for (unsigned place = 0; place < before->lanes; place++)
            places += holds_row(load, actual, place - place % columns, place % columns, reader);
        if (places != 1) {
            after->v[RESULT][reader] = ~actual->v[RESULT][reader];
            return;
        }
    }
    memcpy(after->v[RESULT], actual->v[RESULT], load->dwords * sizeof after->v[0]);
}

FAMILY(transposing_loads) {
    for (const transposition *load = transpositions; load < transpositions + WC_COUNT(transpositions); load++)
        if (load->space == LDS || list->lanes == 32)
            add_trial(list, (trial){load->row,
                                    wc_sprintf("@ %s, v0%s", registers('v', RESULT, load->dwords),
                                               load->space == LDS ? "" : ", s[2:3]"),
                                    arrange_rows, predict_transposed, load, .vgprs = VGPRS,
                                    .uses_memory = true, .needs_all_lanes = true});
}

/* A tile of dwords within a larger matrix, packed in LDS. The descriptor is in s[0:3] and s[4:11]. */
enum { WIDTH = 6, HEIGHT = 5, EXTENT = 9, STRIDE = 11, IN_LDS = 64 };

static void arrange_tensor(const void *data, machine *state) {
    const uint32_t shape[8] = {2 << 16, EXTENT << 16, EXTENT << 16, WIDTH << 16, HEIGHT, STRIDE};
    (void)data;
    state->s[0] = 1;
    state->s[1] = IN_LDS;
    set_sgpr_pair(state, 2, state->memory_address | 2ULL << 62);
    memcpy(&state->s[4], shape, sizeof shape);
}

PREDICTOR(predict_tensor_load) {
    for (unsigned row = 0; row < HEIGHT; row++)
        memcpy(&after->memory[LDS][IN_LDS + 4 * WIDTH * row], &before->memory[GLOBAL][4 * STRIDE * row],
               4 * WIDTH);
}

PREDICTOR(predict_tensor_store) {
    for (unsigned row = 0; row < HEIGHT; row++)
        memcpy(&after->memory[GLOBAL][4 * STRIDE * row], &before->memory[LDS][IN_LDS + 4 * WIDTH * row],
               4 * WIDTH);
}

FAMILY(tensors) {
    add_trial(list, (trial){"tensor_load_to_lds", "@ s[0:3], s[4:11]", arrange_tensor, predict_tensor_load,
                            .uses_memory = true});
    add_trial(list, (trial){"tensor_store_from_lds", "@ s[0:3], s[4:11]", arrange_tensor,
                            predict_tensor_store, .uses_memory = true});
}
