#include "masks.h"

enum { RANDOM_MASKS = 24, WAVES_IN_BLOCK = 2 };

const char *const cg_mask_family_names[CG_MASK_FAMILIES] = {
    [CG_HALVES] = "halves",         [CG_SINGLE_LANES] = "single lanes", [CG_LOW_LANES] = "low lanes",
    [CG_HIGH_LANES] = "high lanes", [CG_RANDOM_LANES] = "random lanes",
};

uint64_t cg_first_lanes(uint64_t mask, uint32_t count) {
    uint64_t rest = mask;
    for (; count > 0 && rest; count--)
        rest &= rest - 1;
    return mask ^ rest;
}

/* The first has every allowed lane, so that the largest tile fits somewhere. */
static cg_masks random_masks(uint64_t allowed) {
    cg_masks masks = {.lanes = {allowed}, .count = RANDOM_MASKS};
    for (uint32_t i = 1; i < RANDOM_MASKS; i++) {
        const int64_t eighths = 1 + i % 7;
        for (uint32_t lane = 0; lane < 64; lane++)
            masks.lanes[i] |= (uint64_t)(wc_random_int(0, 7) < eighths) << lane;
        masks.lanes[i] &= allowed;
    }
    return masks;
}

cg_masks cg_make_masks(cg_mask_family family) {
    const uint32_t wave_size = cg_wave_size();
    const uint64_t whole = cg_first_lanes(UINT64_MAX, wave_size), low = cg_first_lanes(whole, wave_size / 2);
    cg_masks masks = {0};
    switch (family) {
    case CG_HALVES: return (cg_masks){{whole, 0, low, whole ^ low, whole ^ 1, whole >> 1}, 6};
    case CG_LOW_LANES: return random_masks(cg_first_lanes(whole, 31));
    case CG_HIGH_LANES: return random_masks(whole ^ low);
    case CG_RANDOM_LANES: return random_masks(whole);
    default:
        for (; masks.count < wave_size; masks.count++)
            masks.lanes[masks.count] = UINT64_C(1) << masks.count;
        return masks;
    }
}

void cg_apply_masks(cg_trial *trial, const cg_masks *masks) {
    const uint32_t wave_size = cg_wave_size(), threads = masks->count * wave_size;
    uint32_t *active = WC_NEW(uint32_t, threads);
    for (uint32_t thread = 0; thread < threads; thread++)
        active[thread] = masks->lanes[thread / wave_size] >> thread % wave_size & 1;
    trial->grid = wc_grid_1d(masks->count / WAVES_IN_BLOCK, WAVES_IN_BLOCK * wave_size);
    trial->active = active;
}

void cg_run_under_every_mask(cg_trial trial, const cg_operation operations[CG_MOST_OPERATIONS]) {
    for (cg_mask_family family = 0; family < CG_MASK_FAMILIES; family++) {
        INFO("active: %s", cg_mask_family_names[family]);
        const cg_masks masks = cg_make_masks(family);
        cg_apply_masks(&trial, &masks);
        cg_run_all(&trial, operations);
    }
}
