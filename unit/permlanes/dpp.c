/* Data-parallel primitives. Each reference names the lane that `lane` receives from. */
#include "exchange.h"

static int row_start(unsigned lane) {
    return (int)(lane - lane % ROW);
}

static int within_row(unsigned lane, int step) {
    int column = (int)(lane % ROW) + step;
    return column >= 0 && column < ROW ? row_start(lane) + column : FROM_OUTSIDE;
}

static int quad_perm(const trial *run, unsigned lane) {
    return (int)(lane - lane % 4 + (run->n >> 2 * (lane % 4)) % 4);
}

static int row_shl(const trial *run, unsigned lane) {
    return within_row(lane, (int)run->n);
}

static int row_shr(const trial *run, unsigned lane) {
    return within_row(lane, -(int)run->n);
}

static int row_ror(const trial *run, unsigned lane) {
    return row_start(lane) + (int)((lane + ROW - run->n) % ROW);
}

/* Variant n is the width of the run that is reversed. */
static int mirror(const trial *run, unsigned lane) {
    return (int)(lane - lane % run->n + (run->n - 1 - lane % run->n));
}

static int row_mask(const trial *run, unsigned lane) {
    return run->n >> (lane / ROW) & 1 ? within_row(lane, -1) : FROM_UNWRITTEN;
}

static int bank_mask(const trial *run, unsigned lane) {
    return run->n >> (lane % ROW / 4) & 1 ? within_row(lane, -1) : FROM_UNWRITTEN;
}

static int wave_shl(const trial *run, unsigned lane) {
    return lane + run->n < run->lanes ? (int)(lane + run->n) : FROM_OUTSIDE;
}

static int wave_shr(const trial *run, unsigned lane) {
    return lane >= run->n ? (int)(lane - run->n) : FROM_OUTSIDE;
}

static int wave_rol(const trial *run, unsigned lane) {
    return (int)((lane + run->n) % run->lanes);
}

static int wave_ror(const trial *run, unsigned lane) {
    return (int)((lane + run->lanes - run->n) % run->lanes);
}

/* Variant n is 15 or 31. The kernel masks off the rows that have no run of n + 1 lanes before them. */
static int row_bcast(const trial *run, unsigned lane) {
    return lane > run->n ? (int)(lane - lane % (run->n + 1) - 1) : FROM_UNWRITTEN;
}

static int row_share(const trial *run, unsigned lane) {
    return row_start(lane) + (int)run->n;
}

static int row_xmask(const trial *run, unsigned lane) {
    return (int)(lane ^ run->n);
}

static int dpp8(const trial *run, unsigned lane) {
    return (int)(lane - lane % 8 + (DPP8_SELECTORS(run->n) >> 3 * (lane % 8)) % 8);
}

static const exchange controls[] = {
    {"quad_perm", "HasDpp16", quad_perm, INACTIVE_BY_DPP_MODE, 0, 256, 0},
    {"row_shl", "HasDpp16", row_shl, INACTIVE_BY_DPP_MODE, 1, 15, 0},
    {"row_shr", "HasDpp16", row_shr, INACTIVE_BY_DPP_MODE, 1, 15, 0},
    {"row_ror", "HasDpp16", row_ror, INACTIVE_BY_DPP_MODE, 1, 15, 0},
    {"row_mirror", "HasDpp16", mirror, INACTIVE_BY_DPP_MODE, 16, 1, 0},
    {"row_half_mirror", "HasDpp16", mirror, INACTIVE_BY_DPP_MODE, 8, 1, 0},
    {"row_mask", "HasDpp16", row_mask, INACTIVE_BY_DPP_MODE, 0, 16, 0},
    {"bank_mask", "HasDpp16", bank_mask, INACTIVE_BY_DPP_MODE, 0, 16, 0},
    {"wave_shl", "HasDppWaveShifts", wave_shl, INACTIVE_BY_DPP_MODE, 1, 1, 0},
    {"wave_shr", "HasDppWaveShifts", wave_shr, INACTIVE_BY_DPP_MODE, 1, 1, 0},
    {"wave_rol", "HasDppWaveShifts", wave_rol, INACTIVE_BY_DPP_MODE, 1, 1, 0},
    {"wave_ror", "HasDppWaveShifts", wave_ror, INACTIVE_BY_DPP_MODE, 1, 1, 0},
    {"row_bcast15", "HasDppRowBcast", row_bcast, INACTIVE_BY_DPP_MODE, 15, 1, 0},
    {"row_bcast31", "HasDppRowBcast", row_bcast, INACTIVE_BY_DPP_MODE, 31, 1, 0},
    {"row_newbcast", "HasDppRowNewBcast", row_share, INACTIVE_BY_DPP_MODE, 0, 16, 0},
    {"row_share", "HasDppRowShare", row_share, INACTIVE_BY_DPP_MODE, 0, 16, 0},
    {"row_xmask", "HasDppRowShare", row_xmask, INACTIVE_BY_DPP_MODE, 0, 16, 0},
    {"dpp8", "HasDpp8", dpp8, INACTIVE_GIVES_ZERO, 0, SAMPLED_VARIANTS, 0},
    {"dpp8_fi", "HasDpp8", dpp8, INACTIVE_IS_READ, 0, SAMPLED_VARIANTS, 0},
};

TEST_CASE_TABLE("permlanes.dpp", "[gpu][permlanes][dpp]", controls) {
    check_exchange("permlanes_dpp", row);
}
