/* Lists the mutants of the instructions that run, and tells which of them could change anything. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "checks/checks.h"
#include "decode/routine.h"
#include "mutation/state.h"
#include "support/file.h"
#include "support/memory.h"
#include "support/random.h"

/* A fault in an instruction that does nothing is no fault: a wait with nothing to wait for, the barrier of a
 * lone wave, s_nop as mere padding, a vector instruction with no active lane. For a wait, the counters that
 * it needs. */
static unsigned effects_of(const emu_wave *wave, const interposer *between) {
    const wc_instruction *instruction = &between->instruction;
    if (instruction->unit == WC_UNIT_CONTROL && wc_starts_with(instruction->mnemonic, "s_wait"))
        return EMU_HAS_EFFECT | (wave->check ? emu_check_stalled_on(wave) : EMU_HAS_EFFECT - 1);
    if (instruction->unit == WC_UNIT_CONTROL && wc_starts_with(instruction->mnemonic, "s_barrier"))
        return wave->group->wave_count > 1 ? EMU_HAS_EFFECT : 0;
    if (instruction->unit == WC_UNIT_CONTROL && strcmp(instruction->mnemonic, "s_nop") == 0)
        return between->counts_wait_states ? EMU_HAS_EFFECT : 0;
    const bool is_scalar = instruction->unit == WC_UNIT_CONTROL || instruction->unit == WC_UNIT_SALU ||
                           instruction->unit == WC_UNIT_SMEM;
    return is_scalar || emu_exec(wave) ? EMU_HAS_EFFECT : 0;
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
    const wc_operand *result = &op->instruction->operands[0];
    uint32_t used = 0;
    const bool is_vector =
        result->written && (result->kind == WC_OPERAND_VGPR || result->kind == WC_OPERAND_AGPR);
    for (uint64_t left = is_vector ? emu_exec(wave) : 0; left; left &= left - 1)
        for (unsigned i = 0; i < result->count; i++)
            used |= wave->v[emu_vgpr_index(result) + i][__builtin_ctzll(left)];
    return used ? 32 - (unsigned)__builtin_clz(used) : 32;
}

static void list_mutants(const emu_wave *wave, const emu_op *op, unsigned effects) {
    const interposer *between = interposer_of(op);
    const uint64_t random =
        (uint32_t)wc_mix64(wave->group->launch->seed + between->routine_hash + op->address);
    emu_mutant_list mutants;
    const unsigned used_bits = used_bits_of(wave, op);
    emu_mutants_of(between->routine, op, random, used_bits, &mutants);
    wc_text lines = {0};
    for (unsigned i = 0; i < mutants.count; i++) {
        const emu_mutant *mutant = &mutants.items[i];
        wc_text_printf(&lines, "%" PRIx64 ".%tx.%x.%" PRIx64 ".%x\t%s\t%s\t%s+0x%" PRIx64 "\t%s\t%s\n",
                       between->routine_hash, op - between->routine->ops, i, random, used_bits, mutant->kind,
                       effects & (mutant->effects ? mutant->effects : EMU_HAS_EFFECT) ? "live" : "idle",
                       between->routine->function->name, op->address - between->routine->function->address,
                       op->instruction->text, mutant->change);
    }
    write_lines(between->mutation, &lines);
}

/* What an ALU instruction can write: two vector operands, and the scalar registers. */
typedef struct results {
    emu_vgpr vgprs[2][32];
    uint32_t scalars[WC_SGPR_FILE_SIZE];
} results;

/* Saves them, and then puts back those of `earlier`, if any. */
static void exchange_results(emu_wave *wave, const wc_instruction *instruction, results *saved,
                             const results *earlier) {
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

/* Runs the instruction, after a trial of it with its operands swapped. Returns whether the two differ. */
static bool run_both_ways(emu_wave *wave, const emu_op *op) {
    const interposer *between = interposer_of(op);
    results before, swapped, after;
    exchange_results(wave, op->instruction, &before, NULL);
    between->swapped.run(wave, &between->swapped);
    exchange_results(wave, op->instruction, &swapped, &before);
    between->run(wave, op);
    exchange_results(wave, op->instruction, &after, NULL);
    return memcmp(after.vgprs, swapped.vgprs, sizeof after.vgprs) != 0 ||
           memcmp(after.scalars, swapped.scalars, sizeof after.scalars) != 0;
}

static void prepare_swap(emu_routine *routine, const emu_op *op, emu_op *swapped) {
    emu_mutant_list mutants;
    emu_mutants_of(routine, op, 0, 0, &mutants);
    for (unsigned i = 0; i < mutants.count; i++) {
        if (mutants.items[i].effects != EMU_ORDER_MATTERS)
            continue;
        *swapped = *op;
        emu_lower_text(routine, swapped, mutants.items[i].change);
        swapped->run = emu_op_refusal(swapped) ? NULL : swapped->run;
    }
}

static void run_listing(emu_wave *wave, const emu_op *op) {
    interposer *between = interposer_of(op);
    const unsigned listed = atomic_load_explicit(&between->effects_listed, memory_order_relaxed);
    unsigned effects = EMU_HAS_RUN | effects_of(wave, between);
    if (between->swapped.run && !(listed & EMU_ORDER_MATTERS))
        effects |= run_both_ways(wave, op) ? EMU_ORDER_MATTERS : 0;
    else
        between->run(wave, op);
    if (effects & ~listed && effects & ~atomic_fetch_or(&between->effects_listed, effects))
        list_mutants(wave, op, effects);
    /* Tells how long a mutant may run before it counts as endless. */
    const uint64_t count =
        atomic_fetch_add_explicit(&between->mutation->instructions, 1, memory_order_relaxed) + 1;
    if ((count & (count - 1)) == 0) {
        wc_text line = {0};
        wc_text_printf(&line, "instructions\t%" PRIu64 "\n", count);
        write_lines(between->mutation, &line);
    }
}

void emu_listing_attach(struct emu_mutation *mutation, emu_routine *routine, uint64_t routine_hash) {
    const bool counts_wait_states = wc_arch_has(routine->module->arch, "HazardWaitStates");
    for (size_t i = 0; i < routine->op_count; i++) {
        interposer *between = interpose(routine, &routine->ops[i], run_listing);
        prepare_swap(routine, &routine->ops[i], &between->swapped);
        between->mutation = mutation;
        between->routine = routine;
        between->routine_hash = routine_hash;
        between->counts_wait_states = counts_wait_states;
    }
}
