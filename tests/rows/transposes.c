/* Transposing loads. gfx950's layouts are FlyDSL's, and the others rocjitsu's. Triton's tables agree with
 * those that it has: all the LDS loads but the two of 6 bits. */
#include "numbers.h"
#include "trial.h"

enum { ADDRESS, RESULT = 2, VGPRS = 6, BASE = 2, OFFSET = 32, WIDEST = 16 };

typedef struct transposing {
    const char *row;
    unsigned bytes, bits;
    /* The lanes that read the rows of lane 0's column, and what each later block of columns adds to them.
     * With no blocks, each 16 lanes read a matrix of 16 columns, row after row. */
    uint8_t rows[16], blocks[4];
    bool is_global;
} transposing;

/* clang-format off */
#define IN_ORDER {0, 1, 2, 3, 4, 5, 6, 7}, {0, 8, 16, 24}
#define OF_4_BITS {0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23}, {0, 8}
#define OF_6_BITS {0, 1, 2, 3, 8, 9, 10, 11, 16, 17, 18, 19, 24, 25, 26, 27}, {0, 4}
static const transposing loads[] = {
    {"ds_read_b64_tr_b4", 8, 4}, {"ds_read_b96_tr_b6", 12, 6}, {"ds_read_b64_tr_b8", 8, 8}, {"ds_read_b64_tr_b16", 8, 16},
    {"ds_load_tr4_b64", 8, 4, OF_4_BITS},     {"global_load_tr4_b64", 8, 4, OF_4_BITS, true},
    {"ds_load_tr6_b96", 12, 6, OF_6_BITS},    {"global_load_tr6_b96", 12, 6, OF_6_BITS, true},
    {"ds_load_tr16_b128", 16, 16, IN_ORDER},  {"global_load_tr_b128", 16, 16, IN_ORDER, true},
    {"ds_load_tr8_b64", 8, 8, {0, 1, 2, 3, 8, 9, 10, 11}, {0, 4, 16, 20}},
    {"global_load_tr_b64", 8, 8, IN_ORDER, true},
};
/* clang-format on */

/* In wave64 a global load ignores the upper lanes' addresses, which here lead nowhere. */
static void arrange(const void *data, machine *state) {
    const transposing *load = data;
    set_sgpr_pair(state, BASE, state->memory_address);
    for (unsigned lane = 0; lane < state->lanes; lane++)
        state->v[ADDRESS][lane] = load->is_global && lane >= 32 ? 1U << 30 : (37 * lane + 5) % 128 * WIDEST;
}

static void arrange_one_lane(const void *data, machine *state) {
    arrange(data, state);
    set_sgpr_pair(state, WC_SGPR_EXEC, 1);
}

/* Counts through the elements of all the lanes, in the order that they were read. */
static unsigned source_of(const transposing *load, unsigned lane, unsigned row) {
    const unsigned columns = 8 * load->bytes / load->bits;
    if (!load->blocks[1])
        return lane / 16 * 16 * columns + 16 * row + lane % 16;
    return (load->rows[row] + load->blocks[lane / columns]) * columns + lane % columns;
}

static unsigned result_bytes(const transposing *load, unsigned lanes) {
    return load->is_global ? load->bytes * 32 / lanes : load->bytes;
}

PREDICTOR(predict) {
    const transposing *load = data;
    const unsigned columns = 8 * load->bytes / load->bits, bits = 8 * result_bytes(load, before->lanes);
    for (unsigned lane = 0; lane < before->lanes; lane++) {
        for (unsigned bit = 0; bit < bits; bit++) {
            const unsigned source = load->is_global
                                        ? source_of(load, lane % 32, (lane / 32 * bits + bit) / load->bits)
                                        : source_of(load, lane, bit / load->bits);
            const unsigned at = 8 * (before->v[ADDRESS][source / columns] + OFFSET) +
                                source % columns * load->bits + bit % load->bits;
            uint32_t *vgpr = &after->v[RESULT + bit / 32][lane];
            *vgpr = (*vgpr & ~(1U << bit % 32)) |
                    (before->memory[load->is_global ? GLOBAL : LDS][at / 8] >> at % 8 & 1U) << bit % 32;
        }
    }
}

FAMILY(transposing_loads) {
    for (const transposing *load = loads; load < loads + WC_COUNT(loads); load++) {
        const char *text =
            wc_sprintf("@ %s, v0%s offset:%d", registers('v', RESULT, result_bytes(load, list->lanes) / 4),
                       load->is_global ? ", s[2:3]" : "", OFFSET);
        add_trial(list, (trial){load->row, text, arrange, predict, load, .rounds = 4, .vgprs = VGPRS,
                                .uses_memory = true, .needs_all_lanes = true});
        add_trial(list, (trial){load->row, text, arrange_one_lane, NULL, load, .vgprs = VGPRS,
                                .finding = "not-modelled"});
    }
}
