/* Rows that move values between lanes or registers. v0 is the source, v1 a selector and v2 the result. */
#include "numbers.h"
#include "trial.h"

enum { SOURCE, SELECTOR, RESULT, VGPRS = 8 };

typedef struct exchange {
    const char *row, *text;
    unsigned (*source)(const struct exchange *e, const machine *state, unsigned lane);
    unsigned parameter;
    enum { KEEPS_RESULT, GIVES_ZERO, IS_READ } inactive_source;
    unsigned reach; /* of a bpermute, in lanes */
} exchange;

static unsigned by_nibble(const exchange *e, const machine *state, unsigned lane) {
    return ((lane & ~15U) ^ e->parameter) + (sgpr_pair(state, 0) >> 4 * (lane % 16) & 15);
}

static unsigned by_own_selector(const exchange *e, const machine *state, unsigned lane) {
    return ((lane & ~15U) ^ e->parameter) + state->v[SELECTOR][lane] % 16;
}

static unsigned other_half(const exchange *e, const machine *state, unsigned lane) {
    (void)e, (void)state;
    return lane ^ 32;
}

static unsigned by_address(const exchange *e, const machine *state, unsigned lane) {
    return lane - lane % e->reach + (state->v[SELECTOR][lane] + e->parameter) / 4 % e->reach;
}

static unsigned swizzled(const exchange *e, const machine *state, unsigned lane) {
    const unsigned pattern = e->parameter;
    (void)state;
    if (pattern & 0x8000)
        return (lane & ~3U) + (pattern >> 2 * (lane % 4) & 3);
    return (lane & 32) + ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
}

/* clang-format off */
#define PERMLANES(row, operands, source, flip) \
    {row, "@ v2, v0, " operands, source, flip, KEEPS_RESULT}, \
    {row, "@ v2, v0, " operands " op_sel:[0,1]", source, flip, GIVES_ZERO}, \
    {row, "@ v2, v0, " operands " op_sel:[1,0]", source, flip, IS_READ}
static const exchange exchanges[] = {
    PERMLANES("v_permlane16_b32", "s0, s1", by_nibble, 0),
    PERMLANES("v_permlanex16_b32", "s0, s1", by_nibble, 16),
    PERMLANES("v_permlane16_var_b32", "v1", by_own_selector, 0),
    PERMLANES("v_permlanex16_var_b32", "v1", by_own_selector, 16),
    {"v_permlane64_b32", "@ v2, v0", other_half, 0, IS_READ},
    {"ds_bpermute_b32", "@ v2, v1, v0 offset:12", by_address, 12, GIVES_ZERO},
    {"ds_bpermute_fi_b32", "@ v2, v1, v0 offset:12", by_address, 12, IS_READ},
    {"ds_swizzle_b32", "@ v2, v0 offset:0x2c5d", swizzled, 0x2c5d, GIVES_ZERO},
    {"ds_swizzle_b32", "@ v2, v0 offset:0x80c9", swizzled, 0x80c9, GIVES_ZERO},
};
/* clang-format on */

PREDICTOR(predict_exchange) {
    const exchange *e = data;
    EACH_ACTIVE_LANE(lane, before) {
        const unsigned from = e->source(e, before, lane);
        if (from < before->lanes && (is_active(before, from) || e->inactive_source == IS_READ))
            after->v[RESULT][lane] = before->v[SOURCE][from];
        else if (e->inactive_source == GIVES_ZERO)
            after->v[RESULT][lane] = 0;
    }
}

/* Each lane sends, and the highest sender wins. */
PREDICTOR(predict_permute) {
    uint32_t received[MAX_LANES] = {0};
    EACH_ACTIVE_LANE(lane, before)
    received[by_address(data, before, lane)] = before->v[SOURCE][lane];
    EACH_ACTIVE_LANE(lane, before)
    after->v[RESULT][lane] = received[lane];
}

PREDICTOR(predict_readlane) {
    after->s[2] = before->v[SOURCE][before->s[1] % before->lanes];
}

PREDICTOR(predict_readfirstlane) {
    after->s[2] = before->v[SOURCE][active_lanes(before) ? __builtin_ctzll(active_lanes(before)) : 0];
}

PREDICTOR(predict_writelane) {
    after->v[RESULT][before->s[WC_SGPR_M0] % before->lanes] = before->s[0];
}

PREDICTOR(predict_swap) {
    EACH_ACTIVE_LANE(lane, before) {
        after->v[RESULT][lane] = before->v[SOURCE][lane];
        after->v[SOURCE][lane] = before->v[RESULT][lane];
    }
}

PREDICTOR(predict_swap_of_halves) {
    EACH_ACTIVE_LANE(lane, before) {
        after->v[RESULT][lane] = (before->v[RESULT][lane] & 0xffff) | before->v[SOURCE][lane] << 16;
        after->v[SOURCE][lane] = (before->v[SOURCE][lane] & 0xffff0000) | before->v[RESULT][lane] >> 16;
    }
}

/* The first operand's odd groups of lanes trade places with the second's even ones. */
PREDICTOR(predict_swap_of_groups) {
    const unsigned group = *(const unsigned *)data;
    for (unsigned lane = group; lane < before->lanes; lane = (lane + 1) | group) {
        after->v[RESULT][lane] = before->v[SOURCE][lane - group];
        after->v[SOURCE][lane - group] = before->v[RESULT][lane];
    }
}

FAMILY(lanes) {
    const unsigned reach = wc_arch_has(list->arch, "HasFullWaveBpermute") ? list->lanes : 32;
    for (size_t i = 0; i < WC_COUNT(exchanges); i++) {
        exchange e = exchanges[i];
        e.reach = reach;
        add_trial(list, (trial){e.row, e.text, NULL, predict_exchange, KEEP(e), .vgprs = VGPRS,
                                .merges_result = e.source == other_half && list->lanes == 32});
    }
    const exchange sent = {.parameter = 12, .reach = reach};
    static const unsigned sixteen = 16, thirty_two = 32;
    const trial others[] = {
        {"ds_permute_b32", "@ v2, v1, v0 offset:12", NULL, predict_permute, KEEP(sent), .vgprs = VGPRS},
        {"v_readlane_b32", "@ s2, v0, s1", NULL, predict_readlane, .vgprs = VGPRS},
        {"v_readfirstlane_b32", "@ s2, v0", NULL, predict_readfirstlane, .vgprs = VGPRS},
        {"v_writelane_b32", "@ v2, s0, m0", NULL, predict_writelane, .vgprs = VGPRS},
        {"v_swap_b32", "@ v2, v0", NULL, predict_swap, .vgprs = VGPRS},
        {"v_swap_b16", "@ v2.h, v0.l", NULL, predict_swap_of_halves, .vgprs = VGPRS},
        {"v_permlane16_swap_b32", "@ v2, v0", NULL, predict_swap_of_groups, &sixteen, .vgprs = VGPRS,
         .needs_all_lanes = true},
        {"v_permlane32_swap_b32", "@ v2, v0", NULL, predict_swap_of_groups, &thirty_two, .vgprs = VGPRS,
         .needs_all_lanes = true},
    };
    for (size_t i = 0; i < WC_COUNT(others); i++)
        add_trial(list, others[i]);
}

/* gfx1250's shuffles, as HIP's __shfl and its kin define them: s0 selects, within groups of s1 lanes. */

typedef enum shuffle { BROADCAST, UP, DOWN, XOR, INDEX_ONLY, SHUFFLES } shuffle;

static void arrange_groups(const void *data, machine *state) {
    (void)data;
    state->s[1] = 2U << random_bits() % 5;
    state->s[0] = (uint32_t)random_bits() % state->s[1];
    for (unsigned lane = 0; lane < state->lanes; lane++)
        state->v[SELECTOR][lane] %= state->s[1];
}

/* What an inactive source gives is not documented. */
PREDICTOR(predict_shuffle) {
    const shuffle kind = *(const shuffle *)data;
    const unsigned by = before->s[0], width = before->s[1];
    EACH_ACTIVE_LANE(lane, before) {
        const unsigned own = lane % width, first = lane - own;
        const unsigned wanted[SHUFFLES] = {by, own - by, own + by, own ^ by};
        const unsigned from = wanted[kind] < width ? first + wanted[kind] : lane;
        after->v[RESULT][lane] = kind == INDEX_ONLY        ? 4 * (first + before->v[SELECTOR][lane])
                                 : is_active(before, from) ? before->v[SOURCE][from]
                                                           : actual->v[RESULT][lane];
    }
}

FAMILY(shuffles) {
    static const char *const names[SHUFFLES] = {"bcast", "up", "down", "xor", "idx_gen"};
    for (shuffle kind = BROADCAST; kind < SHUFFLES; kind++)
        add_trial(list, (trial){wc_sprintf("v_permlane_%s_b32", names[kind]),
                                kind == INDEX_ONLY ? "@ v2, v1, s1" : "@ v2, v0, s0, s1", arrange_groups,
                                predict_shuffle, KEEP(kind), .rounds = 32, .vgprs = VGPRS});
}

/* Moves whose register numbers have an index added. */

typedef struct indexed_move {
    const char *row, *text;
    bool indexes_source, indexes_result;
    unsigned sgprs;  /* how many it moves; 0 for a VGPR */
    bool sets_index; /* from s20, with M0's bit for the first source or the result */
} indexed_move;

enum { MOVED_TO = 4, INDEX = 20 };

/* clang-format off */
static const indexed_move indexed_moves[] = {
    {"s_movrels_b32", "@ s4, s0", true, false, 1},  {"s_movrels_b64", "@ s[4:5], s[0:1]", true, false, 2},
    {"s_movreld_b32", "@ s4, s0", false, true, 1},  {"s_movreld_b64", "@ s[4:5], s[0:1]", false, true, 2},
    {"v_movrels_b32", "@ v4, v0", true, false},     {"v_movreld_b32", "@ v4, v0", false, true},
    {"v_movrelsd_b32", "@ v4, v0", true, true},
    {"s_set_gpr_idx_on", "@ s20, gpr_idx(SRC0); v_mov_b32 v4, v0; s_set_gpr_idx_off", true, false, 0, true},
    {"s_set_gpr_idx_idx", "s_set_gpr_idx_on 1, gpr_idx(DST); @ s20; v_mov_b32 v4, v0; s_set_gpr_idx_off", false, true, 0, true},
    {"s_set_gpr_idx_mode", "s_set_gpr_idx_on s20, gpr_idx(DST); @ gpr_idx(SRC0); v_mov_b32 v4, v0; s_set_gpr_idx_off", true, false, 0, true},
    {"s_set_gpr_idx_off", "s_set_gpr_idx_on s20, gpr_idx(DST); v_mov_b32 v4, v0; @; v_mov_b32 v1, v1", false, true, 0, true},
};
/* clang-format on */

static void arrange_index(const void *data, machine *state) {
    const indexed_move *move = data;
    state->s[move->sets_index ? INDEX : WC_SGPR_M0] = (uint32_t)random_bits() & (move->sgprs == 2 ? 2 : 3);
}

PREDICTOR(predict_indexed_move) {
    const indexed_move *move = data;
    const uint32_t index = before->s[move->sets_index ? INDEX : WC_SGPR_M0];
    const unsigned from = move->indexes_source ? index : 0,
                   to = MOVED_TO + (move->indexes_result ? index : 0);
    if (move->sets_index)
        after->s[WC_SGPR_M0] =
            (before->s[WC_SGPR_M0] & ~0xf0ffU) | (move->indexes_source ? 0x1000 : 0x8000) | index;
    memcpy(&after->s[to], &before->s[from], move->sgprs * sizeof(uint32_t));
    EACH_ACTIVE_LANE(lane, before)
    if (!move->sgprs)
        after->v[to][lane] = before->v[from][lane];
}

FAMILY(indexing) {
    for (const indexed_move *move = indexed_moves; move < indexed_moves + WC_COUNT(indexed_moves); move++)
        add_trial(list, (trial){move->row, move->text, arrange_index, predict_indexed_move, move,
                                .vgprs = VGPRS, .is_indexed = !move->sets_index});
}
