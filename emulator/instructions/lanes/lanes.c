#include "instructions/lanes/lanes.h"

#include <stdlib.h>
#include <string.h>

#include "instructions/arithmetic.h"
#include "instructions/scalar_operand.h"
#include "machine/vgpr.h"
#include "support/text.h"

typedef struct lanes_plan {
    uint16_t result, data, selector; /* VGPRs; `result` is an SGPR for the reads */
    emu_scalar scalars[2];
    emu_lane_map map;
    uint32_t offset;
    unsigned span; /* lanes that one exchange reaches, or the lane bit that it flips */
    uint8_t shifts[2];
} lanes_plan;

uint64_t emu_lanes_gather(const emu_wave *wave, const emu_lane_map *map, const uint32_t *from, uint32_t *to) {
    const uint64_t readable = map->fetches_inactive ? wave->all_lanes : emu_exec(wave);
    uint64_t found = 0;
    for (unsigned lane = 0; lane < wave->lanes; lane++) {
        const unsigned source = map->source[lane] % EMU_MAX_LANES;
        const uint64_t is_found = (map->source[lane] != EMU_NO_SOURCE) & readable >> source;
        to[lane] = from[source] & -(uint32_t)is_found;
        found |= is_found << lane;
    }
    return emu_exec(wave) & map->enabled & (map->missing_gives_zero ? UINT64_MAX : found);
}

static void exchange(emu_wave *wave, const lanes_plan *plan, const emu_lane_map *map) {
    emu_vgpr gathered;
    const uint64_t written = emu_lanes_gather(wave, map, wave->v[plan->data], gathered);
    emu_vgpr_merge(wave->v[plan->result], gathered, written, UINT32_MAX, wave->lanes);
}

static void run_fixed(emu_wave *wave, const emu_op *op) {
    const lanes_plan *plan = op->plan;
    exchange(wave, plan, &plan->map);
}

static void run_readlane(emu_wave *wave, const emu_op *op) {
    const lanes_plan *plan = op->plan;
    wave->s[plan->result] = wave->v[plan->data][emu_scalar32(wave, &plan->scalars[0]) & (wave->lanes - 1)];
}

static void run_readfirstlane(emu_wave *wave, const emu_op *op) {
    const lanes_plan *plan = op->plan;
    const uint64_t exec = emu_exec(wave);
    wave->s[plan->result] = wave->v[plan->data][exec ? emu_first_lane(exec) : 0];
}

static bool lower_read(emu_lowering *lowering, lanes_plan *plan) {
    return emu_lower_sgprs(lowering, 0, 1, &plan->result) && emu_lower_vgprs(lowering, 1, 1, &plan->data) &&
           (emu_is(lowering, "*first*") || emu_lower_scalar(lowering, 2, EMU_u32, &plan->scalars[0]));
}

static void run_writelane(emu_wave *wave, const emu_op *op) {
    const lanes_plan *plan = op->plan;
    wave->v[plan->result][emu_scalar32(wave, &plan->scalars[1]) & (wave->lanes - 1)] =
        emu_scalar32(wave, &plan->scalars[0]);
}

static bool lower_two_scalars(emu_lowering *lowering, unsigned first, lanes_plan *plan) {
    return emu_lower_scalar(lowering, first, EMU_u32, &plan->scalars[0]) &&
           emu_lower_scalar(lowering, first + 1, EMU_u32, &plan->scalars[1]);
}

static bool lower_write(emu_lowering *lowering, lanes_plan *plan) {
    return emu_lower_vgprs(lowering, 0, 1, &plan->result) && lower_two_scalars(lowering, 1, plan);
}

static bool lower_two_vgprs(emu_lowering *lowering, lanes_plan *plan) {
    return emu_lower_vgprs(lowering, 0, 1, &plan->result) && emu_lower_vgprs(lowering, 1, 1, &plan->data);
}

static void run_permlane16(emu_wave *wave, const emu_op *op) {
    const lanes_plan *plan = op->plan;
    const uint64_t nibbles =
        emu_scalar32(wave, &plan->scalars[0]) | (uint64_t)emu_scalar32(wave, &plan->scalars[1]) << 32;
    emu_lane_map map = plan->map;
    for (unsigned lane = 0; lane < wave->lanes; lane++)
        map.source[lane] = (uint8_t)(((lane & ~15U) ^ plan->span) + (nibbles >> lane % 16 * 4 & 15));
    exchange(wave, plan, &map);
}

static void run_permlane16_var(emu_wave *wave, const emu_op *op) {
    const lanes_plan *plan = op->plan;
    emu_lane_map map = plan->map;
    for (unsigned lane = 0; lane < wave->lanes; lane++)
        map.source[lane] = (uint8_t)(((lane & ~15U) ^ plan->span) + wave->v[plan->selector][lane] % 16);
    exchange(wave, plan, &map);
}

/* These borrow op_sel for fetch-inactive and bound control. */
static bool lower_permlane16(emu_lowering *lowering, lanes_plan *plan) {
    const uint32_t bits = emu_take_list(lowering, "op_sel", 1, 0);
    plan->map.fetches_inactive = bits & 1;
    plan->map.missing_gives_zero = bits & 2;
    plan->span = emu_is(lowering, "v_permlanex*") ? 16 : 0;
    return lower_two_vgprs(lowering, plan) &&
           (emu_is(lowering, "*_var_*") ? emu_lower_vgprs(lowering, 2, 1, &plan->selector)
                                        : lower_two_scalars(lowering, 2, plan));
}

static bool lower_permlane64(emu_lowering *lowering, lanes_plan *plan) {
    plan->map.fetches_inactive = true;
    for (unsigned lane = 0; lane < EMU_MAX_LANES; lane++)
        plan->map.source[lane] = (uint8_t)(lane ^ 32);
    if (lowering->routine->wave_size == 32)
        lowering->op->run = emu_run_nothing;
    return lower_two_vgprs(lowering, plan);
}

/* The upper lanes of each 2 * span in the first register trade places with the lower ones of the second.
 * Sources disagree about a partial EXEC, so that is refused. */
static void run_permlane_swap(emu_wave *wave, const emu_op *op) {
    const lanes_plan *plan = op->plan;
    if (emu_exec(wave) != wave->all_lanes)
        emu_fault(wave, op, EMU_NOT_MODELLED, EMU_NO_LANE,
                  "a permlane swap under a partial EXEC is not modelled: AMD's documents disagree on it");
    for (unsigned lower = 0; lower < wave->lanes; lower++) {
        if (lower & plan->span)
            continue;
        const uint32_t upper_value = wave->v[plan->result][lower + plan->span];
        wave->v[plan->result][lower + plan->span] = wave->v[plan->data][lower];
        wave->v[plan->data][lower] = upper_value;
    }
}

static bool lower_permlane_swap(emu_lowering *lowering, lanes_plan *plan) {
    plan->span = emu_is(lowering, "v_permlane16*") ? 16 : 32;
    emu_take(lowering, "fi");
    emu_take(lowering, "bound_ctrl");
    return lower_two_vgprs(lowering, plan);
}

static void run_swap(emu_wave *wave, const emu_op *op) {
    const lanes_plan *plan = op->plan;
    const uint32_t field = UINT32_MAX >> (32 - plan->span);
    EMU_FOR_ACTIVE(lane, emu_exec(wave)) {
        uint32_t *a = &wave->v[plan->result][lane], *b = &wave->v[plan->data][lane];
        const uint32_t difference = (*a >> plan->shifts[0] ^ *b >> plan->shifts[1]) & field;
        *a ^= difference << plan->shifts[0];
        *b ^= difference << plan->shifts[1];
    }
}

static bool lower_swap(emu_lowering *lowering, lanes_plan *plan) {
    plan->span = emu_is(lowering, "*_b16") ? 16 : 32;
    for (unsigned i = 0; i < 2; i++)
        plan->shifts[i] = lowering->instruction->operands[i].half == WC_HALF_HIGH ? 16 : 0;
    return lower_two_vgprs(lowering, plan);
}

EMU_INLINE unsigned addressed_lane(const emu_wave *wave, const lanes_plan *plan, unsigned lane) {
    const unsigned within = plan->span - 1;
    return (lane & ~within) | ((wave->v[plan->selector][lane] + plan->offset) / 4 & within);
}

EMU_INLINE void run_bpermute(emu_wave *wave, const emu_op *op) {
    const lanes_plan *plan = op->plan;
    const unsigned lanes = wave->lanes;
    const uint64_t exec = emu_exec(wave);
    emu_vgpr readable, sources, gathered;
    emu_vgpr_fill(readable, 0, lanes);
    emu_vgpr_merge(readable, wave->v[plan->data], plan->map.fetches_inactive ? UINT64_MAX : exec, UINT32_MAX,
                   lanes);
    EMU_FOR_LANES(lane, lanes)
        sources[lane] = addressed_lane(wave, plan, (unsigned)lane);
    EMU_FOR_LANES(lane, lanes)
        gathered[lane] = readable[sources[lane]];
    emu_vgpr_merge(wave->v[plan->result], gathered, exec, UINT32_MAX, lanes);
}
EMU_HANDLER_VARIANTS(run_bpermute)

static void run_permute(emu_wave *wave, const emu_op *op) {
    const lanes_plan *plan = op->plan;
    emu_vgpr received = {0};
    EMU_FOR_ACTIVE(lane, emu_exec(wave))
        received[addressed_lane(wave, plan, (unsigned)lane)] = wave->v[plan->data][lane];
    emu_vgpr_merge(wave->v[plan->result], received, emu_exec(wave), UINT32_MAX, wave->lanes);
}

static bool lower_permute(emu_lowering *lowering, lanes_plan *plan) {
    plan->offset = (uint32_t)emu_take_number(lowering, "offset", 0);
    plan->span = wc_arch_has(lowering->arch, "HasFullWaveBpermute") ? lowering->routine->wave_size : 32;
    plan->map.fetches_inactive = emu_is(lowering, "*_fi_*");
    if (emu_is(lowering, "ds_bpermute*"))
        lowering->op->run = EMU_PICK(run_bpermute);
    return emu_lower_vgprs(lowering, 0, 1, &plan->result) &&
           emu_lower_vgprs(lowering, 1, 1, &plan->selector) && emu_lower_vgprs(lowering, 2, 1, &plan->data);
}

/* Within 32 lanes. */
static unsigned swizzled(uint32_t pattern, unsigned lane) {
    const unsigned low = pattern & 31, middle = pattern >> 5 & 31;
    if (pattern >= 0xe000) /* FFT */
        return reverse32(lane) >> 27 >> __builtin_popcount(low) | (lane & low);
    if (pattern >= 0xc000) /* rotation */
        return (lane & low) | ((pattern & 0x400 ? lane - middle : lane + middle) & ~low & 31);
    if (pattern >= 0x8000) /* within each four */
        return (lane & ~3U) + (pattern >> lane % 4 * 2 & 3);
    return ((lane & low) | middle) ^ (pattern >> 10 & 31);
}

/* The pattern prints as a number or as one of several macros, and is the low half of the instruction. */
static bool lower_swizzle(emu_lowering *lowering, lanes_plan *plan) {
    uint16_t pattern = 0;
    memcpy(&pattern, emu_op_bytes(lowering), sizeof pattern);
    const wc_modifier *offset = emu_take(lowering, "offset");
    int64_t number = 0;
    if (offset && wc_span_integer(offset->value, &number))
        pattern = (uint16_t)number;
    plan->map.missing_gives_zero = true;
    for (unsigned lane = 0; lane < EMU_MAX_LANES; lane++)
        plan->map.source[lane] = (uint8_t)((lane & 32) | swizzled(pattern, lane % 32));
    return lower_two_vgprs(lowering, plan);
}

static const struct lane_form {
    const char *patterns;
    emu_handler *run;
    bool (*lower)(emu_lowering *lowering, lanes_plan *plan);
} forms[] = {
    {"v_nop ds_nop", emu_run_nothing, NULL},
    {"v_readlane_b32", run_readlane, lower_read},
    {"v_readfirstlane_b32", run_readfirstlane, lower_read},
    {"v_writelane_b32", run_writelane, lower_write},
    {"v_swap_b32 v_swap_b16", run_swap, lower_swap},
    {"v_permlane16_b32 v_permlanex16_b32", run_permlane16, lower_permlane16},
    {"v_permlane16_var_b32 v_permlanex16_var_b32", run_permlane16_var, lower_permlane16},
    {"v_permlane64_b32", run_fixed, lower_permlane64},
    {"v_permlane16_swap_b32 v_permlane32_swap_b32", run_permlane_swap, lower_permlane_swap},
    {"ds_permute_b32 ds_bpermute_b32 ds_bpermute_fi_b32", run_permute, lower_permute},
    {"ds_swizzle_b32", run_fixed, lower_swizzle},
};

static const struct lane_form *form_of(const emu_lowering *lowering) {
    for (size_t i = 0; i < WC_COUNT(forms); i++)
        if (emu_is(lowering, forms[i].patterns))
            return &forms[i];
    return NULL;
}

bool emu_is_lane_instruction(const emu_lowering *lowering) {
    return form_of(lowering);
}

bool emu_lower_lanes(emu_lowering *lowering) {
    const struct lane_form *form = form_of(lowering);
    lanes_plan *plan = EMU_NEW_PLAN(lowering, lanes_plan);
    plan->map.enabled = UINT64_MAX;
    lowering->op->run = form->run;
    return !form->lower || form->lower(lowering, plan);
}
