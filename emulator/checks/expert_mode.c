/* The rules are those of LLVM's SIInsertWaitcnts. */
#include "checks/expert_mode.h"

#include <string.h>

#include "checks/state.h"

/* The fields of s_wait_alu. A counter holds no more than its field can say. */
static const struct {
    const char *name;
    unsigned shift, capacity;
} counters[EMU_DEPENDENCY_COUNTERS] = {
    [EMU_VA_VDST] = {"depctr_va_vdst", 12, EMU_MOST_DEPENDENCIES},
    [EMU_VM_VSRC] = {"depctr_vm_vsrc", 2, 7},
};

static bool is_valu(const emu_op *op) {
    return op->instruction->unit == WC_UNIT_VALU || op->instruction->unit == WC_UNIT_MATRIX;
}

/* Operations stay in order only within one pipeline. */
static bool share_pipeline(const emu_op *a, const emu_op *b) {
    static const wc_unit merged[WC_UNIT_OTHER + 1] = {[WC_UNIT_GLOBAL] = WC_UNIT_FLAT,
                                                      [WC_UNIT_SCRATCH] = WC_UNIT_FLAT};
    const wc_opcode *x = a->instruction->opcode, *y = b->instruction->opcode;
    return (merged[x->unit] ? merged[x->unit] : x->unit) == (merged[y->unit] ? merged[y->unit] : y->unit) &&
           (x->kind == WC_VALU_TRANSCENDENTAL) == (y->kind == WC_VALU_TRANSCENDENTAL);
}

/* The weakest wait that proves the operation at `index` done. */
static unsigned younger_than(const emu_dependencies *list, unsigned index) {
    unsigned younger = 0;
    for (unsigned i = index + 1; i < list->count; i++)
        younger += share_pipeline(list->items[i].op, list->items[index].op);
    return younger;
}

static void apply_wait(emu_dependencies *list, unsigned count) {
    unsigned kept = 0;
    for (unsigned i = 0; i < list->count; i++)
        if (younger_than(list, i) < count)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static void apply_waits(emu_dependencies *lists, const emu_op *op) {
    const wc_instruction *instruction = op->instruction;
    const wc_form form = instruction->opcode->form;
    for (unsigned i = 0; i < EMU_DEPENDENCY_COUNTERS; i++) {
        if (form == WC_FORM_IDLE_WAIT)
            lists[i].count = 0;
        else if (form == WC_FORM_DEPENDENCY_WAIT && instruction->explicit_count)
            apply_wait(&lists[i], (unsigned)(instruction->operands[0].integer >> counters[i].shift) &
                                      counters[i].capacity);
        else if (form == WC_FORM_DEPENDENCY_WAIT)
            apply_wait(&lists[i],
                       (unsigned)wc_instruction_number(instruction, counters[i].name, counters[i].capacity));
    }
    /* LLVM takes a wait on any of these counters for one on vm_vsrc too. */
    const uint8_t *waits = op->check->traits.waits;
    if (op->check->traits.is_wait)
        apply_wait(&lists[EMU_VM_VSRC],
                   WC_MIN(waits[WC_CNT_LOAD], WC_MIN(waits[WC_CNT_STORE], waits[WC_CNT_DS])));
}

/* AITER's kernels for gfx1250 set the mode, and wait only before a memory instruction reads a WMMA's result.
 */
static bool is_tolerated(const emu_wave *wave, const emu_op *producer, const wc_operand *earlier,
                         const wc_operand *later) {
    const emu_launch *launch = wave->group->launch;
    const bool reads_matrix =
        producer->instruction->unit == WC_UNIT_MATRIX && earlier->written && later->read;
    return !reads_matrix && !(launch->settings.checks & WC_CHECK_EXPERT_MODE) &&
           emu_generation_of(launch->kernel->module->arch) == EMU_GFX125;
}

static bool report_conflict(emu_wave *wave, const emu_op *op, unsigned counter, unsigned index) {
    const emu_dependencies *list = &wave->check->dependencies[counter];
    const emu_op *producer = list->items[index].op;
    for (unsigned i = 0; i < op->instruction->explicit_count; i++) {
        for (unsigned j = 0; j < producer->instruction->explicit_count; j++) {
            const wc_operand *later = &op->instruction->operands[i],
                             *earlier = &producer->instruction->operands[j];
            const bool conflicts =
                counter == EMU_VA_VDST ? earlier->written || later->written : earlier->read && later->written;
            if (!conflicts || later->kind != WC_OPERAND_VGPR || !wc_operands_overlap(earlier, later) ||
                is_tolerated(wave, producer, earlier, later))
                continue;
            emu_report(wave, op, producer, EMU_MISSING_WAIT, EMU_NO_LANE,
                       "v%u is %s while `%s` at 0x%llx may not yet have %s it, and in scheduling mode 2 "
                       "hardware does not "
                       "wait; put `s_wait_alu %s(%u)` before this instruction",
                       WC_MAX(earlier->first, later->first), later->written ? "overwritten" : "read",
                       producer->instruction->text, (unsigned long long)producer->address,
                       counter == EMU_VA_VDST && earlier->written ? "written" : "read",
                       counters[counter].name, younger_than(list, index));
            return true;
        }
    }
    return false;
}

/* Goes on as if the wait had been there, so that one mistake makes one finding. */
static void check_against(emu_wave *wave, const emu_op *op, unsigned counter) {
    emu_dependencies *list = &wave->check->dependencies[counter];
    for (unsigned i = list->count; i-- > 0;) {
        const struct emu_dependency *pending = &list->items[i];
        const bool is_over = counter == EMU_VM_VSRC &&
                             (share_pipeline(pending->op, op) ||
                              wave->check->scoreboard.queues[pending->queue].done >= pending->ticket);
        if (!is_over && report_conflict(wave, op, counter, i)) {
            apply_wait(list, younger_than(list, i));
            return;
        }
    }
}

void emu_check_expert_mode(emu_wave *wave, const emu_op *op) {
    emu_dependencies *lists = wave->check->dependencies;
    if (!(wave->scheduling_mode & EMU_SCHEDULING_EXPERT)) {
        lists[EMU_VA_VDST].count = lists[EMU_VM_VSRC].count = 0;
        return;
    }
    if (wc_unit_is_scalar(op->instruction->unit) || op->instruction->unit == WC_UNIT_OTHER) {
        apply_waits(lists, op);
        return;
    }
    if (!is_valu(op))
        check_against(wave, op, EMU_VA_VDST);
    check_against(wave, op, EMU_VM_VSRC);

    const unsigned counter = is_valu(op) ? EMU_VA_VDST : EMU_VM_VSRC, joins = op->check->traits.joins;
    const wc_wait_class queue = joins ? (wc_wait_class)__builtin_ctz(joins) : WC_CLASS_LOAD;
    emu_dependencies *list = &lists[counter];
    if (list->count == counters[counter].capacity)
        memmove(list->items, list->items + 1, --list->count * sizeof *list->items);
    list->items[list->count++] =
        (struct emu_dependency){op, queue, joins ? wave->check->scoreboard.queues[queue].issued : UINT64_MAX};
}
