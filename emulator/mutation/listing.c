/* Lists the mutants of the instructions that run, and tells which of them could change anything. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "checks/checks.h"
#include "instructions/families.h"
#include "mutation/observers.h"
#include "support/file.h"
#include "support/memory.h"
#include "support/random.h"

/* A fault in an instruction that does nothing is no fault: a wait with nothing to wait for, the barrier of a
 * lone wave, s_nop as mere padding, a vector instruction with no active lane. For a wait, the counters that
 * it needs. */
static unsigned effects_of(const emu_wave *wave, const emu_op *op) {
    const wc_opcode *opcode = op->instruction->opcode;
    if (wc_opcode_is_wait(opcode))
        return EMU_HAS_EFFECT | (wave->check ? emu_check_stalled_on(wave) : EMU_ORDER_MATTERS - 1);
    if (opcode->form == WC_FORM_BARRIER || opcode->form == WC_FORM_BARRIER_SIGNAL)
        return wave->group->wave_count > 1 ? EMU_HAS_EFFECT : 0;
    if (opcode->form == WC_FORM_S_NOP)
        return op->block->routine->mutation->counts_wait_states ? EMU_HAS_EFFECT : 0;
    const bool has_lanes = wave->group->mutation->destination.lanes != 0;
    return wc_unit_is_scalar(opcode->unit) || opcode->cache || has_lanes ? EMU_HAS_EFFECT : 0;
}

/* One write, so that the lines of threads and processes do not mix. */
static void write_lines(const struct emu_mutation *mutation, wc_text *lines) {
    if (!wc_write_all(mutation->list, wc_text_string(lines), lines->length))
        wc_panic("cannot write the list of mutants: %s", strerror(errno));
    wc_text_free(lines);
}

/* How wide the result that `op` has just written is. The bits above a lane number or a truth value are mostly
 * masked off or ignored, so flipping one would show nothing. */
static unsigned used_bits_of(const emu_wave *wave, const emu_op *op) {
    const emu_destination *to = &wave->group->mutation->destination;
    const uint32_t bits = emu_result_bits(op);
    uint32_t used = 0;
    for (uint64_t left = emu_has_vector_result(op) ? to->lanes : 0; left; left &= left - 1)
        for (unsigned i = 0; i < op->instruction->operands[0].count; i++)
            used |= (wave->v[to->vgpr + i][__builtin_ctzll(left)] & bits) >> __builtin_ctz(bits);
    return used ? 32 - (unsigned)__builtin_clz(used) : 32;
}

static void list_mutants(const struct emu_mutation *mutation, const emu_wave *wave, const emu_op *op,
                         unsigned effects) {
    const emu_routine *routine = op->block->routine;
    const uint64_t random =
        (uint32_t)wc_mix64(wave->group->launch->settings.seed + routine->mutation->hash + op->address);
    emu_mutant_list mutants;
    const unsigned used_bits = used_bits_of(wave, op);
    emu_mutants_of(routine, op, random, used_bits, &mutants);
    wc_text lines = {0};
    for (unsigned i = 0; i < mutants.count; i++) {
        const emu_mutant *mutant = &mutants.items[i];
        wc_text_printf(&lines, "%" PRIx64 ".%tx.%x.%" PRIx64 ".%x\t%s\t%s\t%s+0x%" PRIx64 "\t%s\t%s\n",
                       routine->mutation->hash, op - routine->ops, i, random, used_bits,
                       wc_mutant_kinds[mutant->kind].name,
                       effects & (mutant->effects ? mutant->effects : EMU_HAS_EFFECT) ? "live" : "idle",
                       routine->function->name, op->address - routine->function->address,
                       op->instruction->text, mutant->change);
    }
    write_lines(mutation, &lines);
}

/* Saves the results, and then puts back those of `earlier`, if any. */
static void exchange_results(emu_wave *wave, const wc_instruction *instruction, emu_results *saved,
                             const emu_results *earlier) {
    memset(saved, 0, sizeof *saved);
    memcpy(saved->scalars, wave->s, sizeof saved->scalars);
    if (earlier)
        memcpy(wave->s, earlier->scalars, sizeof earlier->scalars);
    for (unsigned i = 0; i < WC_COUNT(saved->vgprs); i++) {
        const wc_operand *operand =
            &instruction->operands[i && instruction->dual_operand ? instruction->dual_operand : i];
        if (!operand->written || (operand->kind != WC_OPERAND_VGPR && operand->kind != WC_OPERAND_AGPR))
            continue;
        const size_t size = WC_MIN((size_t)operand->count, WC_COUNT(saved->vgprs[i])) * sizeof(emu_vgpr);
        memcpy(saved->vgprs[i], wave->v[emu_vgpr_index(operand)], size);
        if (earlier)
            memcpy(wave->v[emu_vgpr_index(operand)], earlier->vgprs[i], size);
    }
}

static void prepare_swap(emu_routine *routine, const emu_op *op, emu_op *swapped) {
    emu_mutant_list mutants;
    emu_mutants_of(routine, op, 0, 0, &mutants);
    for (unsigned i = 0; i < mutants.count; i++) {
        if (mutants.items[i].effects != EMU_ORDER_MATTERS)
            continue;
        *swapped = *op;
        emu_lower_text(routine, swapped, mutants.items[i].change);
        swapped->run = swapped->kind == EMU_OP_refusal ? NULL : swapped->run;
    }
}

static emu_listed_op *listed_op_of(const emu_op *op) {
    const emu_routine *routine = op->block->routine;
    return &routine->mutation->ops[op - routine->ops];
}

/* Until it is known that their order matters, an instruction is first tried with its operands swapped. */
static void before_op(void *context, emu_wave *wave, const emu_op *op) {
    (void)context;
    const emu_listed_op *listed = listed_op_of(op);
    struct emu_group_mutation *trial = wave->group->mutation;
    trial->destination = emu_destination_of(wave, op);
    trial->tried_swap = listed->swapped.run && !(listed->effects_listed & EMU_ORDER_MATTERS);
    if (!trial->tried_swap)
        return;
    emu_results before;
    exchange_results(wave, op->instruction, &before, NULL);
    listed->swapped.run(wave, &listed->swapped);
    exchange_results(wave, op->instruction, &trial->swapped, &before);
}

static bool differs_from_swapped(emu_wave *wave, const emu_op *op) {
    const emu_results *swapped = &wave->group->mutation->swapped;
    emu_results after;
    exchange_results(wave, op->instruction, &after, NULL);
    return memcmp(after.vgprs, swapped->vgprs, sizeof after.vgprs) != 0 ||
           memcmp(after.scalars, swapped->scalars, sizeof after.scalars) != 0;
}

static void after_op(void *context, emu_wave *wave, const emu_op *op) {
    struct emu_mutation *mutation = context;
    atomic_uint *listed = &listed_op_of(op)->effects_listed;
    unsigned effects = EMU_HAS_RUN | effects_of(wave, op);
    if (wave->group->mutation->tried_swap && differs_from_swapped(wave, op))
        effects |= EMU_ORDER_MATTERS;
    if (effects & ~*listed && effects & ~atomic_fetch_or(listed, effects))
        list_mutants(mutation, wave, op, effects);
    /* Tells how long a mutant may run before it counts as endless. */
    const uint64_t count = atomic_fetch_add_explicit(&mutation->instructions, 1, memory_order_relaxed) + 1;
    if ((count & (count - 1)) == 0) {
        wc_text line = {0};
        wc_text_printf(&line, "instructions\t%" PRIu64 "\n", count);
        write_lines(mutation, &line);
    }
}

static void prepare(void *context, emu_routine *routine) {
    (void)context;
    struct emu_routine_mutation *state = emu_mutation_attach(routine);
    state->counts_wait_states = wc_arch_has(routine->module->arch, "HazardWaitStates");
    state->ops = emu_routine_alloc(routine, (routine->op_count + 1) * sizeof *state->ops);
    for (size_t i = 0; i < routine->op_count; i++)
        prepare_swap(routine, &routine->ops[i], &state->ops[i].swapped);
}

const emu_observer emu_mutant_lister = {.prepare = prepare,
                                        .group_created = emu_mutation_create_group,
                                        .group_freed = emu_mutation_free_group,
                                        .issue = before_op,
                                        .result = after_op};
