#include "translate/plan.h"

#include <stdlib.h>

#include "checks/checks.h"
#include "checks/unset/unset.h"
#include "instructions/control/control.h"
#include "instructions/memory/ds.h"
#include "instructions/vector/valu.h"
#include "translate/matrix_step.h"
#include "translate/steps.h"

/* The compiler's time grows faster than the length of a loop's body. */
enum { MOST_OPS_PER_STEP = 64 };

static bool is_compiled(const emu_valu_plan *plan) {
    for (const emu_source *source = plan->sources; source < plan->sources + 3; source++)
        if (source->kind == EMU_SOURCE_SCALAR && source->scalar.first == WC_SGPR_SCC)
            return false;
    return !plan->calls_out && !plan->dpp && !plan->relative && !plan->is_scalar;
}

bool emu_is_direct_branch(const emu_op *op) {
    return op->kind == EMU_OP_control && op->instruction->opcode->form == WC_FORM_BRANCH &&
           op->plan.control->target;
}

emu_step_kind emu_step_kind_of(const emu_op *op) {
    const emu_valu_plan *plans[2];
    const unsigned count = emu_valu_plans_of(op, plans);
    if (count)
        return is_compiled(plans[0]) && is_compiled(plans[count - 1]) ? EMU_STEP_ALU : EMU_STEP_CALL;
    const wc_instruction *instruction = op->instruction;
    const bool does_nothing = op->run == emu_run_nothing && instruction->opcode->form != WC_FORM_PERMLANE64;
    if (op->kind == EMU_OP_salu || does_nothing || emu_is_direct_branch(op))
        return EMU_STEP_ALU;
    if (emu_is_matrix_step(op))
        return EMU_STEP_MATRIX;
    return op->kind == EMU_OP_ds && op->plan.ds->is_plain ? EMU_STEP_LDS : EMU_STEP_CALL;
}

static bool writes_exec(const emu_op *op) {
    const wc_instruction *instruction = op->instruction;
    for (const wc_operand *it = instruction->operands;
         it < instruction->operands + instruction->operand_count; it++)
        if (it->written && it->kind == WC_OPERAND_SGPR && it->first < WC_SGPR_EXEC + 2 &&
            it->first + it->count > WC_SGPR_EXEC)
            return true;
    return false;
}

static bool ends_stretch(const emu_op *op) {
    return op->transfers_control || op[1].block != op->block ||
           op->instruction->opcode->form == WC_FORM_SETREG;
}

/* All its VALU instructions see one EXEC. One that is likely to read an unset bit stands alone, or all the
 * others would be interpreted. */
static size_t length_of_alu_step(const emu_op *first, const emu_op *end) {
    bool has_new_exec = false;
    const emu_op *op = first;
    for (; op < end && op < first + MOST_OPS_PER_STEP && emu_step_kind_of(op) == EMU_STEP_ALU; op++) {
        if (emu_unset_is_expected_at(op))
            return op == first ? 1 : (size_t)(op - first);
        if (has_new_exec && (op->kind == EMU_OP_valu || op->kind == EMU_OP_valu_pair))
            break;
        has_new_exec |= writes_exec(op);
    }
    return (size_t)(op - first);
}

/* Whether the last access before it had the same addresses. A called operation may give the race check
 * others. */
static bool has_last_addresses(const emu_op *access, const emu_op *start) {
    const unsigned address = access->plan.ds->address;
    for (const emu_op *op = access; op-- > start;) {
        if (writes_exec(op) || emu_op_writes_vgprs(op, address, 1) || emu_step_kind_of(op) == EMU_STEP_CALL)
            return false;
        if (op->kind == EMU_OP_ds)
            return op->plan.ds->address == address;
    }
    return false;
}

static void plan_stretch(emu_chunk_plan *plan, const emu_op *start, const emu_op *end) {
    emu_factor_slots slots = {0};
    for (const emu_op *op = start; op < end;) {
        const emu_step_kind kind = emu_step_kind_of(op);
        emu_step step = {.first = op,
                         .op_count = kind == EMU_STEP_ALU ? (uint16_t)length_of_alu_step(op, end) : 1,
                         .stretch_op_count = op == start ? (uint16_t)(end - start) : 0,
                         .follows_lds_change = emu_check_follows_change(op)};
        if (kind == EMU_STEP_ALU && emu_unset_is_expected_at(op)) {
            step.watch = emu_watch_lone_step;
            step.run = emu_interpret_lone_step;
        } else if (kind == EMU_STEP_ALU) {
            step.watch = emu_watch_alu_step;
            step.run = emu_interpret_step;
            step.unset = emu_unset_summarise(op, step.op_count);
        } else if (kind == EMU_STEP_LDS) {
            step.run = emu_lds_step_for(op);
            step.has_last_addresses = has_last_addresses(op, start);
        } else if (kind == EMU_STEP_MATRIX) {
            emu_plan_matrix_step(&slots, &step);
        } else {
            step.watch = emu_watch_call;
        }
        WC_PUSH(&plan->steps, step);
        while (op < step.first + step.op_count)
            emu_forget_factors(&slots, op++);
    }
}

emu_chunk_plan emu_plan_chunk(const emu_routine *routine, size_t chunk, emu_mode mode) {
    /* These need the host's help, or change what a register is. */
    mode.bits &= ~(EMU_MODE_ROUNDING | EMU_MODE_FP16_OVFL | EMU_MODE_GPR_INDEXING | EMU_MODE_SETTING |
                   EMU_MODE_REPLAYS_GROUPS);
    emu_chunk_plan plan = {.routine = routine,
                           .first = routine->ops + chunk * EMU_CHUNK_OPS,
                           .end = routine->ops + WC_MIN((chunk + 1) * EMU_CHUNK_OPS, routine->op_count),
                           .mode = mode};
    for (const emu_op *start = plan.first, *op = start; op < plan.end; op++) {
        if (ends_stretch(op) || op + 1 == plan.end) {
            plan_stretch(&plan, start, op + 1);
            start = op + 1;
        }
    }
    return plan;
}

void emu_chunk_plan_free(emu_chunk_plan *plan) {
    for (size_t i = 0; i < plan->steps.count; i++)
        free(plan->steps.items[i].unset);
    free(plan->steps.items);
}
