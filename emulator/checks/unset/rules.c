/* The rules for instructions that stay in the registers. Each settles the common cases by lane masks, and
 * leaves the rest to a trial. */
#include "checks/unset/state.h"
#include "checks/unset/unset.h"

void emu_unset_set_results(emu_wave *wave, const emu_op *op) {
    const emu_row_list writes = op->unset->writes;
    for (unsigned i = 0; i < writes.count; i++)
        emu_row_set_lanes(wave->unset, writes.rows[i], emu_active_in(wave, writes.rows[i]));
}

static bool sources_are_set(const emu_wave *wave, const emu_op *op) {
    const emu_row_list reads = op->unset->reads;
    uint64_t unset = 0;
    for (unsigned i = 0; i < reads.count; i++)
        unset |= wave->unset->rows[reads.rows[i]].lanes & emu_active_in(wave, reads.rows[i]);
    return !unset;
}

void emu_unset_follow_any(emu_wave *wave, const emu_op *op) {
    if (op->unset->overwrites && sources_are_set(wave, op))
        emu_unset_set_results(wave, op);
    else
        emu_unset_follow_by_trial(wave, op);
}

void emu_unset_judge_address(emu_wave *wave, const emu_op *op, emu_row_list rows) {
    for (unsigned i = 0; i < rows.count; i++) {
        const unsigned row = rows.rows[i];
        const uint64_t unset = wave->unset->rows[row].lanes & emu_active_in(wave, row);
        if (unset) {
            emu_unset_report(wave, op, EMU_USED_AS_ADDRESS, row,
                             emu_row_is_scalar(row) ? EMU_NO_LANE : (int)emu_first_lane(unset),
                             emu_row_origin(wave->unset, row));
            return;
        }
    }
}

void emu_unset_judge_jump(emu_wave *wave, const emu_op *op) {
    emu_unset_judge_address(wave, op, op->unset->reads);
    emu_unset_set_results(wave, op);
}

/* It tests for zero, which one set bit that is 1 decides. */
void emu_unset_judge_branch(emu_wave *wave, const emu_op *op) {
    const emu_row_list reads = op->unset->reads;
    const uint16_t *doubtful = NULL;
    for (const uint16_t *row = reads.rows; row < reads.rows + reads.count; row++) {
        const uint32_t unset = emu_row_peek(wave->unset, *row, 0).unset;
        if (wave->s[*row] & ~unset)
            return;
        doubtful = unset && !doubtful ? row : doubtful;
    }
    if (doubtful)
        emu_unset_report(wave, op, EMU_USED_BY_BRANCH, *doubtful, EMU_NO_LANE,
                         emu_row_origin(wave->unset, *doubtful));
}

/* Compilers spill SGPRs into the lanes of a VGPR, whose other lanes stay unset for good. */
static bool find_lane(const emu_wave *wave, const emu_op *op, unsigned *lane) {
    const wc_operand *selector = &op->instruction->operands[2];
    if (op->instruction->opcode->form == WC_FORM_READFIRSTLANE)
        *lane = emu_exec(wave) ? emu_first_lane(emu_exec(wave)) : 0;
    else if (selector->kind == WC_OPERAND_INTEGER)
        *lane = (unsigned)selector->integer % wave->lanes;
    else if (selector->kind == WC_OPERAND_SGPR && !wave->unset->rows[selector->first].lanes)
        *lane = wave->s[selector->first] % wave->lanes;
    else
        return false;
    return !emu_is_indexed(wave, op) && !op->unset->writes_exec && op->unset->writes.count;
}

void emu_unset_follow_lane_read(emu_wave *wave, const emu_op *op) {
    const unsigned from = emu_row_of(&op->instruction->operands[1]);
    unsigned lane = 0;
    if (!find_lane(wave, op, &lane))
        emu_unset_follow_by_trial(wave, op);
    else if (wave->unset->rows[from].lanes >> lane & 1)
        emu_row_poke(wave->unset, op->unset->writes.rows[0], 0, UINT32_MAX,
                     emu_row_peek(wave->unset, from, lane), emu_row_origin(wave->unset, from));
    else
        emu_unset_set_results(wave, op);
}

void emu_unset_follow_lane_write(emu_wave *wave, const emu_op *op) {
    const wc_operand *value = &op->instruction->operands[1];
    unsigned lane = 0;
    if (!find_lane(wave, op, &lane))
        emu_unset_follow_by_trial(wave, op);
    else if (value->kind == WC_OPERAND_SGPR && wave->unset->rows[value->first].lanes)
        emu_row_poke(wave->unset, op->unset->writes.rows[0], lane, UINT32_MAX,
                     emu_row_peek(wave->unset, value->first, 0), emu_row_origin(wave->unset, value->first));
    else
        emu_row_set_lanes(wave->unset, op->unset->writes.rows[0], UINT64_C(1) << lane);
}

/* One operation of a VALU instruction, which has two if it is packed or dual. */
typedef struct part {
    const emu_valu_plan *plan;
    uint64_t written, unset; /* lanes; the second are those that read an unset bit */
    unsigned row;            /* where the first of those is */
    emu_unset_origin origin;
} part;

static void note_source(const emu_wave *wave, part *of, unsigned row, uint64_t lanes) {
    if (!(lanes & of->written))
        return;
    const emu_unset_origin origin = emu_row_origin(wave->unset, row);
    if (!of->unset || emu_origin_outranks(origin, of->origin)) {
        of->row = row;
        of->origin = origin;
    }
    of->unset |= lanes & of->written;
}

/* Where DPP takes the lanes of a mask. It also settles which are written. */
static uint64_t shuffle(const emu_wave *wave, part *of, uint64_t lanes) {
    emu_vgpr from, to;
    emu_vgpr_from_mask(from, lanes, wave->lanes);
    of->written = emu_lanes_gather(wave, of->plan->dpp, from, to);
    of->unset &= of->written;
    return lanes ? emu_vgpr_to_mask(to, wave->lanes) : 0;
}

static void read_source(const emu_wave *wave, part *of, unsigned index) {
    const emu_source *source = &of->plan->sources[index];
    if (source->kind == EMU_SOURCE_CONSTANT)
        return;
    const bool is_vector = source->kind == EMU_SOURCE_VECTOR;
    const unsigned first = is_vector ? EMU_ROW_VGPR + (unsigned)source->vgpr : source->scalar.first;
    for (unsigned row = first; row < first + wc_type_registers(source->type); row++) {
        uint64_t lanes = wave->unset->rows[row].lanes;
        if (wave->unset->rows[row].mixed)
            lanes = emu_row_unset_in(wave->unset, row, emu_bits_read(source));
        if (of->plan->dpp && index == of->plan->dpp_source)
            lanes = shuffle(wave, of, lanes);
        note_source(wave, of, row, is_vector || !lanes ? lanes : UINT64_MAX);
    }
}

static part read_part(const emu_wave *wave, const emu_valu_plan *plan) {
    part read = {.plan = plan, .written = plan->is_scalar ? 1 : emu_exec(wave)};
    for (unsigned i = 0; i < 3 && plan->sources[i].type != WC_TYPE_none; i++)
        read_source(wave, &read, i);
    for (unsigned half = 0; plan->flags & WC_FLAG_IN && plan->flag_in.mask && 32 * half < wave->lanes;
         half++) {
        const unsigned row = plan->flag_in.first + half;
        note_source(wave, &read, row, (uint64_t)emu_row_peek(wave->unset, row, 0).unset << 32 * half);
    }
    return read;
}

/* Any unset bit may make a NaN of its number, and so of the result, whatever the other sources are. */
static bool spreads_to_whole_result(const emu_valu_plan *plan) {
    const bool compares = plan->result.type == WC_TYPE_none;
    return wc_type_is_real(plan->sources[0].type) && (compares || wc_type_is_real(plan->result.type));
}

static bool is_plain_move(const emu_op *op, const emu_valu_plan *plan) {
    static const wc_operation *_Atomic move;
    if (!move)
        move = wc_opcode_find("v_mov_b32")->operation;
    return op->kind == EMU_OP_valu && op->instruction->opcode->operation == move && !plan->dpp &&
           plan->sources[0].kind == EMU_SOURCE_VECTOR && !plan->sources[0].is_modified &&
           plan->result.field.bits == 32;
}

static void write_flags(emu_wave *wave, const emu_op *op, const part *of) {
    const emu_valu_plan *plan = of->plan;
    const unsigned first = plan->is_scalar ? WC_SGPR_SCC : plan->flag_out;
    if (of->unset && op->unset->writes_exec)
        emu_unset_report(wave, op, EMU_USED_FOR_EXEC, of->row, (int)emu_first_lane(of->unset), of->origin);
    for (unsigned half = 0; half < (plan->is_scalar ? 1 : wave->lanes / 32); half++) {
        const uint32_t unset = op->unset->writes_exec ? 0 : (uint32_t)(of->unset >> 32 * half);
        if (unset)
            emu_row_poke(wave->unset, first + half, 0, UINT32_MAX, (emu_unset_word){unset, unset},
                         of->origin);
        else
            emu_row_set_lanes(wave->unset, first + half, 1);
    }
}

static void write_part(emu_wave *wave, const emu_op *op, const part *of) {
    const emu_result *result = &of->plan->result;
    const unsigned first = (of->plan->is_scalar ? 0U : EMU_ROW_VGPR) + result->vgpr;
    for (unsigned row = first; row < first + wc_type_registers(result->type); row++) {
        emu_row_set_field(wave->unset, row, of->written, emu_replaced_bits(result));
        if (of->unset)
            emu_row_spoil(wave->unset, row, of->unset,
                          emu_bits_of(result->field, wc_type_is_narrow(result->type)), of->origin);
    }
    if (of->plan->flags & WC_FLAG_OUT)
        write_flags(wave, op, of);
}

static bool is_wide_multiply_add(const emu_valu_plan *plan) {
    static const wc_operation *_Atomic multiply_add;
    if (!multiply_add)
        multiply_add = wc_opcode_find("v_mad_u64_u32")->operation;
    return plan->operation == multiply_add && plan->sources[2].kind == EMU_SOURCE_VECTOR;
}

bool emu_unset_is_expected_at(const emu_op *op) {
    enum { REACH = 64 }; /* from the start of the kernel, in instructions */
    const emu_op *first = op->block->routine->ops;
    if (op->kind != EMU_OP_valu || op - first > REACH || !is_wide_multiply_add(op->plan.valu))
        return false;
    while (first < op && !emu_op_writes_vgprs(first, op->plan.valu->sources[2].vgpr + 1U, 1))
        first++;
    return first == op;
}

/* No lane has more than `bound` in the source's first dword. False if that has an unset bit. */
static bool find_bound(const emu_wave *wave, const emu_source *source, uint64_t lanes, uint32_t *bound) {
    if (source->kind != EMU_SOURCE_VECTOR) {
        *bound = emu_scalar32(wave, &source->scalar);
        return source->kind == EMU_SOURCE_CONSTANT || !wave->unset->rows[source->scalar.first].lanes;
    }
    uint32_t any = 0;
    EMU_FOR_ACTIVE(lane, lanes)
        any |= wave->v[source->vgpr][lane];
    *bound = any;
    return !(wave->unset->rows[EMU_ROW_VGPR + source->vgpr].lanes & lanes);
}

/* Whether only the upper half of the addend is unset, and nothing is carried into it. */
static bool copies_upper_half(const emu_wave *wave, const part *of) {
    uint32_t bounds[3];
    bool is_so = is_wide_multiply_add(of->plan);
    for (unsigned i = 0; i < 3 && is_so; i++)
        is_so = find_bound(wave, &of->plan->sources[i], of->written, &bounds[i]);
    return is_so && (uint64_t)bounds[0] * bounds[1] + bounds[2] <= UINT32_MAX;
}

static void copy_upper_half(emu_wave *wave, const emu_op *op, const part *of) {
    const unsigned low = EMU_ROW_VGPR + of->plan->result.vgpr;
    emu_row_copy(wave->unset, low + 1, of->written, of->row, of->origin);
    emu_row_set_lanes(wave->unset, low, of->written);
    write_flags(wave, op, &(part){.plan = of->plan});
}

void emu_unset_follow_valu(emu_wave *wave, const emu_op *op) {
    const emu_valu_plan *plans[2];
    const unsigned count = emu_valu_plans_of(op, plans);
    part parts[2];
    bool needs_trial = emu_is_indexed(wave, op);
    for (unsigned i = 0; i < count && !needs_trial; i++) {
        parts[i] = read_part(wave, plans[i]);
        const emu_valu_plan *plan = plans[i];
        if (parts[i].unset && is_plain_move(op, plan)) {
            emu_row_copy(wave->unset, EMU_ROW_VGPR + plan->result.vgpr, parts[i].written,
                         EMU_ROW_VGPR + plan->sources[0].vgpr, parts[i].origin);
            return;
        }
        if (parts[i].unset && copies_upper_half(wave, &parts[i])) {
            copy_upper_half(wave, op, &parts[i]);
            return;
        }
        needs_trial = parts[i].unset && !spreads_to_whole_result(plan);
    }
    if (needs_trial)
        emu_unset_follow_by_trial(wave, op);
    for (unsigned i = 0; i < count && !needs_trial; i++)
        write_part(wave, op, &parts[i]);
}
