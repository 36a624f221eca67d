/* Matrix instructions that add plain products to their sums. A tile's instructions share their operands, so
 * each is widened once, and kept for as long as nothing in the stretch writes its registers. */
#include "translate/matrix_step.h"

#include "translate/steps.h"

static void run(emu_wave *wave, const emu_step *step, emu_slice *slice) {
    const emu_op *op = step->first;
    const emu_matrix_plan *plan = op->plan.matrix;
    if (slice->is_watched)
        emu_watch_call(wave, step);
    if (emu_exec(wave) != wave->all_lanes || wave->mode.bits & EMU_MODE_GPR_INDEXING) {
        op->run(wave, op); /* which refuses */
        return;
    }
    float *a = slice->factors[step->factors[0].slot], *b = slice->factors[step->factors[1].slot];
    if (!step->factors[0].is_kept)
        emu_matrix_widen(wave, plan, &plan->a, a);
    if (!step->factors[1].is_kept)
        emu_matrix_widen(wave, plan, &plan->b, b);
    plan->loops->multiply(plan, (emu_matrix_slice){0, plan->a.layout.along}, a, b,
                          (const float *)wave->v[plan->c.vgpr], (float *)wave->v[plan->d.vgpr]);
}

bool emu_is_matrix_step(const emu_op *op) {
    const emu_matrix_plan *plan = op->plan.matrix;
    return op->kind == EMU_OP_matrix && emu_matrix_is_plain(plan) &&
           WC_MAX(plan->a.layout.elements, plan->b.layout.elements) <= EMU_FACTOR_ELEMENTS;
}

static bool holds(const emu_factor_slot *slot, const emu_matrix_plan *plan,
                  const emu_matrix_operand *wanted) {
    const emu_matrix_operand *held = slot->operand;
    return held && held->vgpr == wanted->vgpr && held->layout.type == wanted->layout.type &&
           held->layout.elements == wanted->layout.elements && slot->kept_bits == plan->kept_bits;
}

/* The slot that has it; or else the first that is free, so that few are touched; or the one longest unused.
 */
static emu_factor place(emu_factor_slots *slots, const emu_matrix_plan *plan,
                        const emu_matrix_operand *operand) {
    emu_factor_slot *chosen = slots->items;
    for (emu_factor_slot *each = chosen; each < slots->items + EMU_FACTOR_SLOTS; each++)
        if (holds(each, plan, operand) ||
            (!holds(chosen, plan, operand) && each->last_use < chosen->last_use))
            chosen = each;
    const emu_factor placed = {(uint8_t)(chosen - slots->items), holds(chosen, plan, operand)};
    *chosen = (emu_factor_slot){operand, plan->kept_bits, ++slots->uses};
    return placed;
}

void emu_plan_matrix_step(emu_factor_slots *slots, emu_step *step) {
    const emu_matrix_plan *plan = step->first->plan.matrix;
    step->run = run;
    step->factors[0] = place(slots, plan, &plan->a);
    step->factors[1] = place(slots, plan, &plan->b);
}

void emu_forget_factors(emu_factor_slots *slots, const emu_op *op) {
    const wc_opcode *opcode = op->instruction->opcode;
    const bool may_write_any =
        op->kind == EMU_OP_refusal || opcode->indexed || opcode->form == WC_FORM_INDEX_ON;
    for (emu_factor_slot *each = slots->items; each < slots->items + EMU_FACTOR_SLOTS; each++)
        if (each->operand &&
            (may_write_any || emu_op_writes_vgprs(op, each->operand->vgpr, each->operand->layout.registers)))
            *each = (emu_factor_slot){0};
}
