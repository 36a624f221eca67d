/* The scaled conversions, v_cvt_scalef32_* and v_cvt_scale_*: one element of every lane at a time, by way of
 * f32. Only FP16_OVFL and the flushing of sources apply to them, of all that MODE says. */
#include "instructions/vector/scaled.h"

#include <string.h>

#include "arch/conversion.h"
#include "instructions/vector/narrowing.h"
#include "instructions/vector/wide_source.h"

enum { MOST_REGISTERS = 32, SCALE_LANES = 16 };

typedef struct data_source {
    emu_wide_source registers;
    uint32_t cleared, flipped; /* abs and neg, on the f32 */
} data_source;

/* Lane n takes its block scale from lane `first_lane` + n % 16. */
typedef struct scale_place {
    uint8_t first_lane, bytes[2]; /* for each half of the wave */
} scale_place;

typedef struct emu_scaled_plan {
    wc_conversion conversion;
    wc_number_format to, from;
    data_source data[2];
    unsigned data_count;
    emu_wide_source random, scale;
    scale_place scale_place;
    unsigned source_shift, result_shift; /* of what is less than a register */
    unsigned result_registers;
    uint32_t result_bits; /* those that it writes, of each */
    uint16_t result;
} emu_scaled_plan;

uint32_t emu_scaled_result_bits(const emu_op *op) {
    return op->plan.scaled->result_bits;
}

/* An exponent of 0 is 2^-127, as in E8M0, and one of 255 is a NaN. */
EMU_INLINE void load_factors(const emu_wave *wave, const emu_scaled_plan *plan, uint32_t *factors) {
    emu_vgpr spare;
    const uint32_t *scales = emu_wide_register(wave, &plan->scale, 0, spare);
    const scale_place place = plan->scale_place;
    const unsigned lanes = wave->lanes;
    if (plan->conversion.has_block_scale)
        for (unsigned lane = 0; lane < lanes; lane++)
            factors[lane] =
                scales[place.first_lane + lane % SCALE_LANES] >> 8 * place.bytes[lane / SCALE_LANES];
    else
        EMU_FOR_LANES(lane, lanes)
            factors[lane] = scales[lane] >> 23;
    const bool divides = plan->to.bits < plan->from.bits;
    EMU_FOR_LANES(lane, lanes) {
        const uint32_t scale = factors[lane] & 0xff, exponent = wc_select_bits(divides, 254 - scale, scale);
        factors[lane] =
            wc_select_bits(scale == 255, 0x7fc00000, wc_select_bits(exponent, exponent << 23, 1 << 22));
    }
}

/* Leaves the element in the low bits, with whatever follows it above. */
EMU_INLINE void extract(const emu_wave *wave, const emu_wide_source *source, unsigned first, unsigned bits,
                        uint32_t *codes) {
    emu_vgpr spare;
    const unsigned shift = first % 32, lanes = wave->lanes;
    const uint32_t *word = emu_wide_register(wave, source, first / 32, spare);
    EMU_FOR_LANES(lane, lanes)
        codes[lane] = word[lane] >> shift;
    if (shift + bits <= 32)
        return;
    word = emu_wide_register(wave, source, first / 32 + 1, spare);
    EMU_FOR_LANES(lane, lanes)
        codes[lane] |= word[lane] << (32 - shift);
}

EMU_INLINE void insert(emu_vgpr *words, unsigned first, unsigned bits, const uint32_t *codes,
                       unsigned lanes) {
    const unsigned shift = first % 32;
    uint32_t *word = words[first / 32];
    EMU_FOR_LANES(lane, lanes)
        word[lane] |= codes[lane] << shift;
    if (shift + bits > 32)
        EMU_FOR_LANES(lane, lanes)
            word[EMU_MAX_LANES + lane] |= codes[lane] >> (32 - shift);
}

EMU_INLINE void decode(const emu_wave *wave, const emu_scaled_plan *plan, const data_source *source,
                       uint32_t *values) {
    const wc_number_type type = plan->conversion.from;
    const wc_number_format from = plan->from;
    const unsigned lanes = wave->lanes;
    if (type == WC_NUMBER_F16)
        EMU_FOR_LANES(lane, lanes)
            values[lane] = emu_to_f32(emu_from_f16(values[lane]));
    else if (type == WC_NUMBER_BF16)
        EMU_FOR_LANES(lane, lanes)
            values[lane] <<= 16;
    else if (type != WC_NUMBER_F32)
        EMU_FOR_LANES(lane, lanes)
            values[lane] = emu_to_f32(wc_widen(from, values[lane]));

    const bool flushes = (type == WC_NUMBER_F32 && !(wave->mode.bits & EMU_MODE_KEEP_F32_INPUTS)) ||
                         (type == WC_NUMBER_F16 && !(wave->mode.bits & EMU_MODE_KEEP_OTHER_INPUTS));
    const float least = !flushes ? 0 : type == WC_NUMBER_F16 ? 0x1p-14F : FLT_MIN;
    const uint32_t kept = ~source->cleared, flipped = source->flipped;
    if (flushes || source->cleared || flipped)
        EMU_FOR_LANES(lane, lanes) {
            const uint32_t bits = (values[lane] & kept) ^ flipped;
            values[lane] = wc_select_bits(fabsf(emu_from_f32(bits)) < least, bits & 0x80000000, bits);
        }
}

/* The sign is the element's even if the scale is a NaN, since fp4 and fp6 make their largest value of that.
 */
EMU_INLINE float scaled(float value, uint32_t factor) {
    return copysignf(value * emu_from_f32(factor), value);
}

EMU_INLINE void encode(const emu_wave *wave, const emu_scaled_plan *plan, const uint32_t *factors,
                       uint32_t *random, uint32_t *values) {
    const wc_number_format to = plan->to;
    const emu_mode mode = wave->mode;
    const bool is_stochastic = plan->conversion.is_stochastic;
    const unsigned lanes = wave->lanes;
    if (to.bits == 32)
        EMU_FOR_LANES(lane, lanes)
            values[lane] = emu_to_f32(scaled(emu_from_f32(values[lane]), factors[lane]));
    else
        EMU_FOR_LANES(lane, lanes) {
            const float value = emu_from_f32(values[lane]);
            values[lane] = wc_narrow(emu_overflowing(to, value, mode), scaled(value, factors[lane]),
                                     is_stochastic, random[lane]);
            random[lane] = emu_next_random(random[lane]);
        }
}

EMU_INLINE void run_scaled(emu_wave *wave, const emu_op *op) {
    const emu_scaled_plan *plan = op->plan.scaled;
    emu_vgpr factors, random, values, results[MOST_REGISTERS];
    emu_refuse_indexing(wave, op);
    load_factors(wave, plan, factors);
    extract(wave, &plan->random, 0, 32, random);
    memset(results, 0, plan->result_registers * sizeof *results);
    for (unsigned i = 0; i < plan->conversion.count; i++) {
        const data_source *source = &plan->data[i % plan->data_count];
        extract(wave, &source->registers, plan->source_shift + i / plan->data_count * plan->from.bits,
                plan->from.bits, values);
        decode(wave, plan, source, values);
        encode(wave, plan, factors, random, values);
        insert(results, plan->result_shift + i * plan->to.bits, plan->to.bits, values, wave->lanes);
    }
    for (unsigned i = 0; i < plan->result_registers; i++)
        emu_vgpr_merge(wave->v[plan->result + i], results[i], emu_exec(wave), plan->result_bits, wave->lanes);
}
EMU_HANDLER_VARIANTS(run_scaled)

/* The tables of scale_sel in gfx1250's manual, for 4- and 6-bit data and for 8-bit data. */
static bool lower_scale_place(emu_lowering *lowering, emu_scaled_plan *plan) {
    static const scale_place f4_f6[] = {{0, {0, 1}}, {16, {0, 1}}, {0, {2, 3}}, {16, {2, 3}},
                                        {0, {0, 2}}, {16, {0, 2}}, {0, {1, 3}}, {16, {1, 3}}};
    static const scale_place f8[] = {{0, {0, 0}}, {16, {0, 0}}, {0, {2, 2}},  {16, {2, 2}},
                                     {0, {1, 1}}, {16, {1, 1}}, {0, {3, 3}},  {16, {3, 3}},
                                     {0, {0, 1}}, {0, {0, 1}},  {16, {2, 3}}, {16, {2, 3}}};
    const uint64_t selection = (uint64_t)emu_take_number(lowering, "scale_sel", 0);
    const bool is_f8 = plan->from.bits == 8;
    if (lowering->routine->wave_size != 2 * SCALE_LANES)
        return emu_refuse_mnemonic(lowering);
    if (selection >= (is_f8 ? WC_COUNT(f8) : WC_COUNT(f4_f6)))
        return emu_refuse(lowering, "scale_sel:%u of %s is reserved", (unsigned)selection,
                          lowering->instruction->mnemonic);
    plan->scale_place = (is_f8 ? f8 : f4_f6)[selection];
    return true;
}

static bool lower_data(emu_lowering *lowering, emu_scaled_plan *plan, unsigned index, unsigned bits) {
    const wc_number_type from = plan->conversion.from;
    const wc_type type = from == WC_NUMBER_F16    ? WC_TYPE_f16x2
                         : from == WC_NUMBER_BF16 ? WC_TYPE_bf16x2
                                                  : WC_TYPE_f32;
    const wc_operand *operand = &lowering->instruction->operands[1 + index];
    plan->data[index].cleared = operand->absolute ? 0x80000000 : 0;
    plan->data[index].flipped = operand->negate ? 0x80000000 : 0;
    return emu_lower_wide_source(lowering, 1 + index, (bits + 31) / 32, type, &plan->data[index].registers);
}

bool emu_lower_scaled_conversion(emu_lowering *lowering) {
    const wc_conversion *conversion = lowering->opcode->conversion;
    emu_scaled_plan *plan = EMU_NEW_PLAN(lowering, scaled);
    plan->conversion = *conversion;
    plan->to = *wc_number_format_of(conversion->to);
    plan->from = *wc_number_format_of(conversion->from);
    plan->data_count = conversion->interleaves ? 2 : 1;
    const unsigned sources = plan->data_count + conversion->is_stochastic + 1;
    const unsigned source_bits = conversion->count / plan->data_count * plan->from.bits;
    const unsigned result_bits = conversion->count * plan->to.bits;
    if (lowering->instruction->explicit_count != 1 + sources)
        return emu_refuse_operands(lowering);

    /* A byte takes two bits of op_sel, and a half one: the first for the source, and the last for the result.
     */
    const uint32_t op_sel = emu_take_list(lowering, "op_sel", 1, 0);
    plan->source_shift = source_bits < 32 ? op_sel * source_bits % 32 : 0;
    plan->result_shift =
        result_bits < 32 ? (op_sel >> (result_bits == 8 ? 2 : sources)) * result_bits % 32 : 0;
    plan->result_bits = UINT32_MAX >> (32 - WC_MIN(result_bits, 32U)) << plan->result_shift;
    plan->result_registers = (result_bits + 31) / 32;

    for (unsigned i = 0; i < plan->data_count; i++)
        if (!lower_data(lowering, plan, i, source_bits))
            return false;
    lowering->op->run = EMU_PICK(run_scaled);
    return (!conversion->is_stochastic ||
            emu_lower_wide_source(lowering, 2, 1, WC_TYPE_u32, &plan->random)) &&
           emu_lower_wide_source(lowering, sources, 1, WC_TYPE_f32, &plan->scale) &&
           (!conversion->has_block_scale || lower_scale_place(lowering, plan)) &&
           emu_lower_vgprs(lowering, 0, plan->result_registers, &plan->result);
}
