/* Runs a VALU plan: fetches and modifies the sources, calls the lane loop, and writes the active lanes. */
#include "exec/valu.h"

#include <string.h>

#include "exec/arithmetic.h"
#include "exec/rows.h"
#include "exec/special_registers.h"

typedef struct outcome {
    emu_row rows[2], flags;
    uint64_t written; /* lanes */
    unsigned row;
} outcome;

/* Most SGPRs that a VALU reads have not changed since the last time. */
EMU_INLINE void spread(emu_wave *wave, size_t sgpr) {
    if (wave->spread[sgpr][0] != wave->s[sgpr])
        emu_row_fill(wave->spread[sgpr], wave->s[sgpr], wave->lanes);
}

EMU_INLINE const uint32_t *fetch(emu_wave *wave, const emu_source *source) {
    if (source->kind == EMU_SOURCE_SCALAR) {
        spread(wave, source->scalar.first);
        if (source->scalar.mask >> 32)
            spread(wave, source->scalar.first + 1);
    }
    return emu_place_rows(wave, source->unmodified);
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

EMU_INLINE const uint32_t *prepare_source(emu_wave *wave, const emu_op *op, unsigned index, emu_row spare[2],
                                          uint64_t *written) {
    const emu_valu_plan *plan = op->plan;
    const emu_source *source = &plan->sources[index];
    if (source->type == EMU_none)
        return NULL;
    const uint32_t *rows = fetch(wave, source);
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

/* Runs the lane loop on all lanes, whatever EXEC and MODE are. `call` comes with its sources. */
EMU_INLINE void call_loop(emu_wave *wave, const emu_valu_plan *plan, emu_lane_call *call, emu_place result,
                          const uint32_t *flags) {
    emu_op op;
    op.plan = call;
    call->watched_lanes = call->watched_modes = 0;
    call->result = result;
    call->flags = emu_place_at(flags);
    plan->loop(wave, &op);
}

EMU_INLINE void evaluate(emu_wave *wave, const emu_op *op, outcome *out) {
    const emu_valu_plan *plan = op->plan;
    const emu_result *result = &plan->result;
    emu_lane_call call;
    out->written = emu_exec(wave);
    out->row = indexed_row(wave, op, result->row, result->type == EMU_none ? 0 : EMU_RELATIVE_RESULT);
    for (unsigned i = 0; i < 3; i++)
        call.sources[i] = emu_place_at(prepare_source(wave, op, i, wave->modified[i], &out->written));
    load_flags(wave, plan, out->flags, wave->lanes);
    call_loop(wave, plan, &call, emu_place_at((uint32_t *)out->rows), out->flags);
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

/* For a plan whose sources are in their places: flags, a partial EXEC, or a result that is part of a
 * register. */
EMU_INLINE void run_buffered(emu_wave *wave, const emu_op *op) {
    const emu_valu_plan *plan = op->plan;
    if (!emu_modes_are_usual(wave, plan->direct.watched_modes)) {
        EMU_PICK(run_general)(wave, op);
        return;
    }
    outcome out;
    out.written = emu_exec(wave);
    out.row = plan->result.row;
    const bool is_whole = out.written == wave->all_lanes && plan->result.field.bits == 32;
    emu_lane_call call;
    memcpy(call.sources, plan->direct.sources, sizeof call.sources);
    load_flags(wave, plan, out.flags, wave->lanes);
    call_loop(wave, plan, &call, is_whole ? plan->direct.result : emu_place_at((uint32_t *)out.rows),
              out.flags);
    if (is_whole)
        store_flags(wave, plan, out.flags, out.written, wave->lanes);
    else
        commit(wave, plan, &out);
}
EMU_HANDLER_VARIANTS(run_buffered)

EMU_INLINE void run_preparing(emu_wave *wave, const emu_op *op) {
    const emu_valu_plan *plan = op->plan;
    for (uint32_t left = plan->prepared; left; left &= left - 1) {
        const int i = __builtin_ctz(left);
        const uint32_t *rows = fetch(wave, &plan->sources[i]);
        if (plan->sources[i].is_modified)
            modify(&plan->sources[i], rows, wave->modified[i], wave->lanes);
    }
    plan->finish(wave, op);
}
EMU_HANDLER_VARIANTS(run_preparing)

/* The commonest preparation by far: one SGPR. */
EMU_INLINE void run_spreading(emu_wave *wave, const emu_op *op) {
    const emu_valu_plan *plan = op->plan;
    spread(wave, plan->only_sgpr);
    plan->finish(wave, op);
}
EMU_HANDLER_VARIANTS(run_spreading)

emu_handler *emu_valu_handler(emu_valu_plan *plan, unsigned wave_size) {
    const emu_result *result = &plan->result;
    if (plan->dpp || plan->relative || result->multiplier != 0 || result->clamps)
        return EMU_PICK(run_general);
    for (unsigned i = 0; i < 3; i++) {
        const emu_source *source = &plan->sources[i];
        plan->prepared |= (uint32_t)(source->is_modified || source->kind == EMU_SOURCE_SCALAR) << i;
        plan->direct.sources[i] =
            source->is_modified ? emu_place_in_wave(offsetof(emu_wave, modified) + 2 * sizeof(emu_row) * i)
                                : source->unmodified;
    }
    plan->direct.result = emu_place_in_wave(offsetof(emu_wave, v) + result->row * sizeof(emu_row));
    plan->direct.watched_lanes = UINT64_MAX >> (64 - wave_size);
    plan->direct.otherwise = EMU_PICK(run_buffered);
    plan->finish = plan->flags || result->field.bits < 32 ? plan->direct.otherwise : plan->loop;
    if (!plan->prepared)
        return plan->finish;
    const emu_source *first = &plan->sources[__builtin_ctz(plan->prepared)];
    plan->only_sgpr = first->scalar.first;
    return __builtin_popcount(plan->prepared) == 1 && !first->is_modified && !(first->scalar.mask >> 32)
               ? EMU_PICK(run_spreading)
               : EMU_PICK(run_preparing);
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
