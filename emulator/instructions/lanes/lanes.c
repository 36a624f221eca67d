#include "instructions/lanes/lanes.h"

#include <stdlib.h>
#include <string.h>

#include "instructions/arithmetic.h"
#include "instructions/scalar_operand.h"
#include "machine/vgpr.h"
#include "support/text.h"

typedef struct emu_lanes_plan {
    uint16_t result, data, selector; /* VGPRs; `result` is an SGPR for the reads */
    emu_scalar scalars[2];
    emu_lane_map map;
    uint32_t offset;
    unsigned span; /* lanes that one exchange reaches, or the lane bit that it flips */
    uint8_t shifts[2];
} emu_lanes_plan;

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

static void exchange(emu_wave *wave, const emu_lanes_plan *plan, const emu_lane_map *map) {
    emu_vgpr gathered;
    const uint64_t written = emu_lanes_gather(wave, map, wave->v[plan->data], gathered);
    emu_vgpr_merge(wave->v[plan->result], gathered, written, UINT32_MAX, wave->lanes);
}

static void run_fixed(emu_wave *wave, const emu_op *op) {
    const emu_lanes_plan *plan = op->plan.lanes;
    exchange(wave, plan, &plan->map);
}

/* The VALU's lane instructions take s_set_gpr_idx_on as any other does. */
static uint32_t *indexed_data(emu_wave *wave, const emu_op *op) {
    return wave->v[emu_indexed_vgpr(wave, op, op->plan.lanes->data, WC_INDEXED_SOURCE0, 0)];
}

static uint32_t *indexed_result(emu_wave *wave, const emu_op *op) {
    return wave->v[emu_indexed_vgpr(wave, op, op->plan.lanes->result, WC_INDEXED_RESULT, 0)];
}

static void run_readlane(emu_wave *wave, const emu_op *op) {
    const emu_lanes_plan *plan = op->plan.lanes;
    wave->s[plan->result] = indexed_data(wave, op)[emu_scalar32(wave, &plan->scalars[0]) & (wave->lanes - 1)];
}

static void run_readfirstlane(emu_wave *wave, const emu_op *op) {
    const emu_lanes_plan *plan = op->plan.lanes;
    const uint64_t exec = emu_exec(wave);
    wave->s[plan->result] = indexed_data(wave, op)[exec ? emu_first_lane(exec) : 0];
}

static bool lower_read(emu_lowering *lowering, emu_lanes_plan *plan) {
    return emu_lower_sgprs(lowering, 0, 1, &plan->result) && emu_lower_vgprs(lowering, 1, 1, &plan->data) &&
           (lowering->opcode->form == WC_FORM_READFIRSTLANE ||
            emu_lower_scalar(lowering, 2, WC_TYPE_u32, &plan->scalars[0]));
}

unsigned emu_written_lane(const emu_wave *wave, const emu_op *op) {
    return emu_scalar32(wave, &op->plan.lanes->scalars[1]) & (wave->lanes - 1);
}

static void run_writelane(emu_wave *wave, const emu_op *op) {
    indexed_result(wave, op)[emu_written_lane(wave, op)] = emu_scalar32(wave, &op->plan.lanes->scalars[0]);
}

static bool lower_two_scalars(emu_lowering *lowering, unsigned first, emu_lanes_plan *plan) {
    return emu_lower_scalar(lowering, first, WC_TYPE_u32, &plan->scalars[0]) &&
           emu_lower_scalar(lowering, first + 1, WC_TYPE_u32, &plan->scalars[1]);
}

static bool lower_write(emu_lowering *lowering, emu_lanes_plan *plan) {
    return emu_lower_vgprs(lowering, 0, 1, &plan->result) && lower_two_scalars(lowering, 1, plan);
}

static bool lower_two_vgprs(emu_lowering *lowering, emu_lanes_plan *plan) {
    return emu_lower_vgprs(lowering, 0, 1, &plan->result) && emu_lower_vgprs(lowering, 1, 1, &plan->data);
}

static void run_permlane16(emu_wave *wave, const emu_op *op) {
    const emu_lanes_plan *plan = op->plan.lanes;
    const uint64_t nibbles =
        emu_scalar32(wave, &plan->scalars[0]) | (uint64_t)emu_scalar32(wave, &plan->scalars[1]) << 32;
    emu_lane_map map = plan->map;
    for (unsigned lane = 0; lane < wave->lanes; lane++)
        map.source[lane] = (uint8_t)(((lane & ~15U) ^ plan->span) + (nibbles >> lane % 16 * 4 & 15));
    exchange(wave, plan, &map);
}

static void run_permlane16_var(emu_wave *wave, const emu_op *op) {
    const emu_lanes_plan *plan = op->plan.lanes;
    emu_lane_map map = plan->map;
    for (unsigned lane = 0; lane < wave->lanes; lane++)
        map.source[lane] = (uint8_t)(((lane & ~15U) ^ plan->span) + wave->v[plan->selector][lane] % 16);
    exchange(wave, plan, &map);
}

/* These borrow op_sel for fetch-inactive and bound control. */
static bool lower_permlane16(emu_lowering *lowering, emu_lanes_plan *plan) {
    const uint32_t bits = emu_take_list(lowering, "op_sel", 1, 0);
    plan->map.fetches_inactive = bits & 1;
    plan->map.missing_gives_zero = bits & 2;
    plan->span = lowering->opcode->lane_bit;
    return lower_two_vgprs(lowering, plan) && (lowering->opcode->form == WC_FORM_PERMLANE16_VAR
                                                   ? emu_lower_vgprs(lowering, 2, 1, &plan->selector)
                                                   : lower_two_scalars(lowering, 2, plan));
}

static bool lower_permlane64(emu_lowering *lowering, emu_lanes_plan *plan) {
    plan->map.fetches_inactive = true;
    for (unsigned lane = 0; lane < EMU_MAX_LANES; lane++)
        plan->map.source[lane] = (uint8_t)(lane ^ lowering->opcode->lane_bit);
    if (lowering->routine->wave_size == 32)
        lowering->op->run = emu_run_nothing;
    return lower_two_vgprs(lowering, plan);
}

/* A lane whose source would lie beyond its group keeps its own value. Only XOR can reach an earlier group. */
static unsigned shuffled(wc_shuffle shuffle, unsigned lane, uint32_t selector, unsigned width) {
    const unsigned place = lane % width, first = lane - place;
    switch (shuffle) {
    case WC_SHUFFLE_UP: return selector <= place ? lane - selector : lane;
    case WC_SHUFFLE_DOWN: return selector < width - place ? lane + selector : lane;
    case WC_SHUFFLE_XOR: return (lane ^ selector) < first + width ? lane ^ selector : lane;
    default: return first + selector % width;
    }
}

static void run_permlane_groups(emu_wave *wave, const emu_op *op) {
    const emu_lanes_plan *plan = op->plan.lanes;
    const wc_shuffle shuffle = op->instruction->opcode->shuffle;
    const uint32_t selector = emu_scalar32(wave, &plan->scalars[0]),
                   asked = emu_scalar32(wave, &plan->scalars[1]);
    if (__builtin_popcount(asked) != 1 && emu_exec(wave))
        emu_fault(wave, op, EMU_NOT_MODELLED, EMU_NO_LANE,
                  "groups of %u lanes are undefined: their width must be a power of two", asked);
    const unsigned width = WC_MIN(asked, wave->lanes);
    const uint32_t *data = wave->v[plan->data];
    emu_vgpr results = {0};
    EMU_FOR_ACTIVE(lane, emu_exec(wave))
        results[lane] = shuffle == WC_SHUFFLE_INDEX
                            ? 4 * shuffled(shuffle, (unsigned)lane, data[lane], width)
                            : data[shuffled(shuffle, (unsigned)lane, selector, width)];
    emu_vgpr_merge(wave->v[plan->result], results, emu_exec(wave), UINT32_MAX, wave->lanes);
}

/* result, data, [selector,] width */
static bool lower_permlane_groups(emu_lowering *lowering, emu_lanes_plan *plan) {
    return lower_two_vgprs(lowering, plan) &&
           (lowering->opcode->shuffle == WC_SHUFFLE_INDEX
                ? emu_lower_scalar(lowering, 2, WC_TYPE_u32, &plan->scalars[1])
                : lower_two_scalars(lowering, 2, plan));
}

/* The upper lanes of each 2 * span in the first register trade places with the lower ones of the second.
 * Sources disagree about a partial EXEC, so that is refused. */
static void run_permlane_swap(emu_wave *wave, const emu_op *op) {
    const emu_lanes_plan *plan = op->plan.lanes;
    emu_refuse_indexing(wave, op);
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

static bool lower_permlane_swap(emu_lowering *lowering, emu_lanes_plan *plan) {
    plan->span = lowering->opcode->lane_bit;
    emu_take(lowering, "fi");
    emu_take(lowering, "bound_ctrl");
    return lower_two_vgprs(lowering, plan);
}

static void run_swap(emu_wave *wave, const emu_op *op) {
    const emu_lanes_plan *plan = op->plan.lanes;
    const uint32_t field = UINT32_MAX >> (32 - plan->span);
    emu_refuse_indexing(wave, op);
    EMU_FOR_ACTIVE(lane, emu_exec(wave)) {
        uint32_t *a = &wave->v[plan->result][lane], *b = &wave->v[plan->data][lane];
        const uint32_t difference = (*a >> plan->shifts[0] ^ *b >> plan->shifts[1]) & field;
        *a ^= difference << plan->shifts[0];
        *b ^= difference << plan->shifts[1];
    }
}

static bool lower_swap(emu_lowering *lowering, emu_lanes_plan *plan) {
    plan->span = 8U * lowering->opcode->bytes;
    for (unsigned i = 0; i < 2; i++)
        plan->shifts[i] = lowering->instruction->operands[i].half == WC_HALF_HIGH ? 16 : 0;
    return lower_two_vgprs(lowering, plan);
}

EMU_INLINE unsigned addressed_lane(const emu_wave *wave, const emu_lanes_plan *plan, unsigned lane) {
    const unsigned within = plan->span - 1;
    return (lane & ~within) | ((wave->v[plan->selector][lane] + plan->offset) / 4 & within);
}

EMU_INLINE void run_bpermute(emu_wave *wave, const emu_op *op) {
    const emu_lanes_plan *plan = op->plan.lanes;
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
    const emu_lanes_plan *plan = op->plan.lanes;
    emu_vgpr received = {0};
    EMU_FOR_ACTIVE(lane, emu_exec(wave))
        received[addressed_lane(wave, plan, (unsigned)lane)] = wave->v[plan->data][lane];
    emu_vgpr_merge(wave->v[plan->result], received, emu_exec(wave), UINT32_MAX, wave->lanes);
}

static bool lower_permute(emu_lowering *lowering, emu_lanes_plan *plan) {
    plan->offset = (uint32_t)emu_take_number(lowering, "offset", 0);
    plan->span = wc_arch_has(lowering->arch, "HasFullWaveBpermute") ? lowering->routine->wave_size : 32;
    plan->map.fetches_inactive = lowering->opcode->fetches_inactive;
    if (lowering->opcode->form == WC_FORM_BPERMUTE)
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
static bool lower_swizzle(emu_lowering *lowering, emu_lanes_plan *plan) {
    uint16_t pattern = emu_op_low_bits(lowering->routine, lowering->op);
    const wc_modifier *offset = emu_take(lowering, "offset");
    int64_t number = 0;
    if (offset && wc_span_integer(offset->value, &number))
        pattern = (uint16_t)number;
    plan->map.missing_gives_zero = true;
    for (unsigned lane = 0; lane < EMU_MAX_LANES; lane++)
        plan->map.source[lane] = (uint8_t)((lane & 32) | swizzled(pattern, lane % 32));
    return lower_two_vgprs(lowering, plan);
}

bool emu_lower_lanes(emu_lowering *lowering) {
    static const struct {
        emu_handler *run;
        bool (*lower)(emu_lowering *lowering, emu_lanes_plan *plan);
    } forms[WC_FORM_COUNT] = {
        [WC_FORM_READLANE] = {run_readlane, lower_read},
        [WC_FORM_READFIRSTLANE] = {run_readfirstlane, lower_read},
        [WC_FORM_WRITELANE] = {run_writelane, lower_write},
        [WC_FORM_SWAP] = {run_swap, lower_swap},
        [WC_FORM_PERMLANE16] = {run_permlane16, lower_permlane16},
        [WC_FORM_PERMLANE16_VAR] = {run_permlane16_var, lower_permlane16},
        [WC_FORM_PERMLANE64] = {run_fixed, lower_permlane64},
        [WC_FORM_PERMLANE_SWAP] = {run_permlane_swap, lower_permlane_swap},
        [WC_FORM_PERMLANE_GROUPS] = {run_permlane_groups, lower_permlane_groups},
        [WC_FORM_PERMUTE] = {run_permute, lower_permute},
        [WC_FORM_BPERMUTE] = {run_permute, lower_permute},
        [WC_FORM_SWIZZLE] = {run_fixed, lower_swizzle},
    };
    const wc_form form = lowering->opcode->form;
    if (!forms[form].lower)
        return emu_refuse_mnemonic(lowering);
    emu_lanes_plan *plan = EMU_NEW_PLAN(lowering, lanes);
    plan->map.enabled = UINT64_MAX;
    lowering->op->run = forms[form].run;
    return forms[form].lower(lowering, plan);
}
