/* Runs a VALU plan: fetches and modifies the sources, calls the lane loop, and writes the active lanes. */
#include "exec/valu.h"

#include "exec/arithmetic.h"
#include "exec/rows.h"
#include "exec/special_registers.h"

typedef struct outcome {
    emu_row rows[2], flags;
    uint64_t written; /* lanes */
    unsigned row;
} outcome;

EMU_INLINE const uint32_t *fetch(const emu_wave *wave, const emu_source *source, emu_row spare[2],
                                 unsigned lanes) {
    if (__builtin_expect(source->kind == EMU_SOURCE_VECTOR, 1))
        return wave->v[source->row];
    if (source->kind == EMU_SOURCE_CONSTANT)
        return source->constant;
    emu_row_fill(spare[0], emu_scalar32(wave, &source->scalar), lanes);
    if (emu_type_registers(source->type) == 2)
        emu_row_fill(spare[1], wave->s[source->scalar.first + 1], lanes);
    return spare[0];
}

static bool is_real(emu_type type) {
    return type == EMU_f16 || type == EMU_f32 || type == EMU_f64;
}

/* `keep_f32` is the MODE bit for f32; that for f16 and f64 is two places higher. */
static bool flushes(const emu_wave *wave, emu_type type, uint32_t keep_f32) {
    return is_real(type) && !(wave->mode & (type == EMU_f32 ? keep_f32 : keep_f32 << 2));
}

static void flush_denormals(emu_row rows[2], emu_type type, unsigned lanes) {
    const uint32_t exponent = type == EMU_f16 ? 0x7c00 : type == EMU_f32 ? 0x7f800000 : 0x7ff00000;
    uint32_t *top = rows[emu_type_registers(type) - 1];
    for (unsigned lane = 0; lane < lanes; lane++) {
        if (top[lane] & exponent)
            continue;
        const uint32_t sign = top[lane] & (type == EMU_f16 ? 0x8000 : 0x80000000);
        rows[0][lane] = 0;
        top[lane] = sign;
    }
}

EMU_INLINE void modify(const emu_source *source, const uint32_t *from, emu_row to[2], unsigned lanes) {
    const bool is_pair = emu_type_registers(source->type) == 2;
    const unsigned unused = 32U - source->field.bits, left = unused - source->field.shift;
    uint32_t *top = to[is_pair];
    if (is_pair)
        EMU_FOR_LANES(lane, lanes) {
            to[0][lane] = from[lane];
            to[1][lane] = from[EMU_MAX_LANES + lane];
        }
    else if (source->field.sign_extends)
        EMU_FOR_LANES(lane, lanes)
            top[lane] = (uint32_t)((int32_t)(from[lane] << left) >> unused);
    else
        EMU_FOR_LANES(lane, lanes)
            top[lane] = from[lane] << left >> unused;

    if (source->widened_from == EMU_f16)
        EMU_FOR_LANES(lane, lanes)
            top[lane] = wc_f32_bits(emu_from_f16(top[lane]));
    else if (source->widened_from == EMU_bf16)
        EMU_FOR_LANES(lane, lanes)
            top[lane] <<= 16;
    const uint32_t kept = ~source->cleared, flipped = source->flipped;
    if (source->cleared | flipped)
        EMU_FOR_LANES(lane, lanes)
            top[lane] = (top[lane] & kept) ^ flipped;
}

static unsigned indexed_row(const emu_wave *wave, const emu_op *op, unsigned row, unsigned operand) {
    const emu_valu_plan *plan = op->plan;
    const uint32_t m0 = wave->s[WC_SGPR_M0];
    uint64_t indexed = row;
    if (plan->relative & operand)
        indexed += m0;
    else if (wave->mode & EMU_MODE_GPR_INDEXING && m0 >> 12 & operand)
        indexed += m0 & 0xff;
    if (indexed != row && indexed >= EMU_FIRST_AGPR)
        emu_fault(wave, op, EMU_STRAY_ACCESS, EMU_NO_LANE, "M0 = %u indexes past the last VGPR", m0);
    return (unsigned)indexed;
}

EMU_INLINE const uint32_t *prepare_source(const emu_wave *wave, const emu_op *op, unsigned index,
                                          emu_row spare[2], uint64_t *written) {
    const emu_valu_plan *plan = op->plan;
    const emu_source *source = &plan->sources[index];
    if (source->type == EMU_none)
        return NULL;
    const uint32_t *rows = fetch(wave, source, spare, wave->lanes);
    if (source->kind == EMU_SOURCE_VECTOR && (plan->relative || wave->mode & EMU_MODE_GPR_INDEXING))
        rows = wave->v[indexed_row(wave, op, source->row, EMU_RELATIVE_SOURCE0 << index)];
    if (plan->dpp && index == plan->dpp_source) {
        for (unsigned row = 0; row < emu_type_registers(source->type); row++)
            *written = emu_lanes_gather(wave, plan->dpp, rows + (size_t)row * EMU_MAX_LANES, spare[row]);
        rows = spare[0];
    }
    const bool flush = flushes(wave, source->type, EMU_MODE_KEEP_F32_INPUTS);
    if (!source->is_modified && !flush)
        return rows;
    modify(source, rows, spare, wave->lanes);
    if (flush)
        flush_denormals(spare, source->type, wave->lanes);
    return spare[0];
}

/* clamp makes 0 of a NaN. */
static double scale_and_clamp(const emu_result *result, double value) {
    value *= result->multiplier != 0 ? result->multiplier : 1;
    return result->clamps ? (value > 0 ? WC_MIN(value, 1) : 0) : value;
}

static void apply_output_modifiers(const emu_result *result, emu_row rows[2], unsigned lanes) {
    for (unsigned lane = 0; lane < lanes; lane++) {
        uint32_t *low = &rows[0][lane], *high = &rows[1][lane];
        if (result->type == EMU_f64) {
            const uint64_t bits =
                wc_f64_bits(scale_and_clamp(result, emu_from_f64(*low | (uint64_t)*high << 32)));
            *low = (uint32_t)bits;
            *high = (uint32_t)(bits >> 32);
        } else if (result->type == EMU_f32) {
            *low = emu_to_f32((float)scale_and_clamp(result, emu_from_f32(*low)));
        } else if (result->type == EMU_f16) {
            *low = emu_to_f16((float)scale_and_clamp(result, emu_from_f16(*low)));
        } else {
            *low = emu_to_bf16((float)scale_and_clamp(result, emu_from_bf16(*low)));
        }
    }
}

EMU_INLINE void load_flags(const emu_wave *wave, const emu_valu_plan *plan, uint32_t *flags, unsigned lanes) {
    if (plan->flags & EMU_FLAG_IN)
        emu_row_from_mask(flags, emu_scalar64(wave, &plan->flag_in), lanes);
    else if (plan->flags & EMU_FLAG_IMMEDIATE)
        emu_row_fill(flags, (uint32_t)plan->flag_in.constant, lanes);
}

/* An inactive lane's bit becomes 0. */
EMU_INLINE void store_flags(emu_wave *wave, const emu_valu_plan *plan, const uint32_t *flags,
                            uint64_t written, unsigned lanes) {
    if (!(plan->flags & EMU_FLAG_OUT))
        return;
    const uint64_t mask = (emu_row_to_mask(flags, lanes) ^ (plan->inverts_flag ? UINT64_MAX : 0)) & written;
    if (lanes == 64)
        emu_set_scalar_pair(wave, plan->flag_out, mask);
    else
        wave->s[plan->flag_out] = (uint32_t)mask;
    if (plan->writes_exec)
        emu_set_scalar_pair(wave, WC_SGPR_EXEC, mask);
}

EMU_INLINE void evaluate(const emu_wave *wave, const emu_op *op, outcome *out) {
    const emu_valu_plan *plan = op->plan;
    const emu_result *result = &plan->result;
    emu_row spare[3][2];
    const uint32_t *sources[3];
    out->written = emu_exec(wave);
    out->row = indexed_row(wave, op, result->row, result->type == EMU_none ? 0 : EMU_RELATIVE_RESULT);
    for (unsigned i = 0; i < 3; i++)
        sources[i] = prepare_source(wave, op, i, spare[i], &out->written);
    load_flags(wave, plan, out->flags, wave->lanes);
    plan->loop((uint32_t *)out->rows, sources[0], sources[1], sources[2], out->flags, wave->lanes);
    if (result->multiplier != 0 || result->clamps)
        apply_output_modifiers(result, out->rows, wave->lanes);
    if (flushes(wave, result->type, EMU_MODE_KEEP_F32_RESULTS))
        flush_denormals(out->rows, result->type, wave->lanes);
}

EMU_INLINE void commit(emu_wave *wave, const emu_valu_plan *plan, outcome *out) {
    const emu_field field = plan->result.field;
    const unsigned lanes = wave->lanes, unused = 32U - field.bits, right = unused - field.shift;
    uint32_t *row = out->rows[0];
    if (unused && field.sign_extends)
        EMU_FOR_LANES(lane, lanes)
            row[lane] = (uint32_t)((int32_t)(row[lane] << unused) >> right);
    else if (unused)
        EMU_FOR_LANES(lane, lanes)
            row[lane] = row[lane] << unused >> right;
    const uint32_t bits = plan->result.keeps_rest ? UINT32_MAX << unused >> right : UINT32_MAX;
    for (unsigned i = 0; i < emu_type_registers(plan->result.type); i++)
        emu_row_merge(wave->v[out->row + i], out->rows[i], out->written, bits, lanes);
    store_flags(wave, plan, out->flags, out->written, lanes);
}

EMU_INLINE void run_general(emu_wave *wave, const emu_op *op) {
    outcome out;
    evaluate(wave, op, &out);
    commit(wave, op->plan, &out);
}
EMU_HANDLER_VARIANTS(run_general)

/* No modifier and no unusual mode: nearly every instruction. Under a full EXEC the lane loop writes straight
 * into the registers. */
EMU_INLINE void run_plain(emu_wave *wave, const emu_op *op, bool has_flags) {
    const emu_valu_plan *plan = op->plan;
    if (__builtin_expect((wave->mode ^ EMU_MODE_KEEP_DENORMALS) & plan->watched_modes, 0)) {
        EMU_PICK(run_general)(wave, op);
        return;
    }
    const unsigned lanes = wave->lanes;
    const uint64_t exec = emu_exec(wave);
    emu_row spare[3][2], result[2], flags;
    const uint32_t *a = fetch(wave, &plan->sources[0], spare[0], lanes);
    const uint32_t *b = fetch(wave, &plan->sources[1], spare[1], lanes);
    const uint32_t *c = fetch(wave, &plan->sources[2], spare[2], lanes);
    if (has_flags)
        load_flags(wave, plan, flags, lanes);
    if (__builtin_expect(exec == wave->all_lanes, 1)) {
        plan->loop(wave->v[plan->result.row], a, b, c, flags, lanes);
    } else {
        plan->loop((uint32_t *)result, a, b, c, flags, lanes);
        for (unsigned i = 0; i < emu_type_registers(plan->result.type); i++)
            emu_row_merge(wave->v[plan->result.row + i], result[i], exec, UINT32_MAX, lanes);
    }
    if (has_flags)
        store_flags(wave, plan, flags, exec, lanes);
}

EMU_INLINE void run_without_flags(emu_wave *wave, const emu_op *op) {
    run_plain(wave, op, false);
}
EMU_HANDLER_VARIANTS(run_without_flags)

EMU_INLINE void run_with_flags(emu_wave *wave, const emu_op *op) {
    run_plain(wave, op, true);
}
EMU_HANDLER_VARIANTS(run_with_flags)

emu_handler *emu_valu_handler(const emu_valu_plan *plan) {
    const emu_result *result = &plan->result;
    bool is_plain = !plan->dpp && !plan->relative && result->multiplier == 0 && !result->clamps &&
                    result->field.bits == 32;
    for (unsigned i = 0; i < 3; i++)
        is_plain &= !plan->sources[i].is_modified;
    if (!is_plain)
        return EMU_PICK(run_general);
    return plan->flags ? EMU_PICK(run_with_flags) : EMU_PICK(run_without_flags);
}

EMU_INLINE void run_together(emu_wave *wave, const emu_op *op) {
    const emu_valu_pair *pair = op->plan;
    outcome outs[2];
#pragma GCC unroll 1
    for (unsigned i = 0; i < 2; i++)
        evaluate(wave, &pair->halves[i], &outs[i]);
#pragma GCC unroll 1
    for (unsigned i = 0; i < 2; i++)
        commit(wave, pair->halves[i].plan, &outs[i]);
}
EMU_HANDLER_VARIANTS(run_together)

static void run_in_turn(emu_wave *wave, const emu_op *op) {
    const emu_valu_pair *pair = op->plan;
    pair->halves[0].run(wave, &pair->halves[0]);
    pair->halves[1].run(wave, &pair->halves[1]);
}

emu_handler *emu_valu_pair_handler(const emu_valu_pair *pair) {
    const emu_valu_plan *first = pair->halves[0].plan, *second = pair->halves[1].plan;
    const unsigned start = first->result.row, end = start + emu_type_registers(first->result.type);
    for (unsigned i = 0; i < 3; i++) {
        const emu_source *source = &second->sources[i];
        if (source->kind == EMU_SOURCE_VECTOR && source->row < end &&
            start < source->row + emu_type_registers(source->type) && source->type != EMU_none)
            return EMU_PICK(run_together);
    }
    return run_in_turn;
}

EMU_INLINE void run_scalar(emu_wave *wave, const emu_op *op) {
    const emu_valu_plan *plan = op->plan;
    outcome out;
    evaluate(wave, op, &out);
    if (plan->flags & EMU_FLAG_OUT)
        wave->s[WC_SGPR_SCC] = (out.flags[0] != 0) != plan->inverts_flag;
    else
        wave->s[plan->result.row] = out.rows[0][0];
}
EMU_HANDLER_VARIANTS(run_scalar)

emu_handler *emu_valu_scalar_handler(void) {
    return EMU_PICK(run_scalar);
}
