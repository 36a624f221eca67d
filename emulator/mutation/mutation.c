/* Puts one mutant into the code. */
#include "emulator/mutation.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "checks/checks.h"
#include "mutation/state.h"
#include "support/memory.h"
#include "support/random.h"
#include "support/text.h"

static bool parse_id(const char *spec, mutant_id *id) {
    uint64_t *fields[] = {&id->routine, &id->op, &id->index, &id->random, &id->used_bits};
    for (size_t i = 0; i < WC_COUNT(fields); i++) {
        char *end = NULL;
        *fields[i] = strtoull(spec, &end, 16);
        if (end == spec || *end != (i + 1 < WC_COUNT(fields) ? '.' : '\0'))
            return false;
        spec = end + 1;
    }
    return true;
}

struct emu_mutation *emu_mutation_open(const char *spec, wc_error *error) {
    struct emu_mutation *mutation = wc_calloc(1, sizeof *mutation);
    mutation->list = -1;
    if (wc_starts_with(spec, "list:")) {
        const char *path = spec + strlen("list:");
        mutation->list = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
        if (mutation->list >= 0)
            return mutation;
        wc_error_set(error, "cannot write the list of mutants to %s: %s", path, strerror(errno));
    } else if (parse_id(spec, &mutation->id)) {
        return mutation;
    } else {
        wc_error_set(error, "\"%s\" is not a mutant; `wavecheck mutate` prints their names", spec);
    }
    free(mutation);
    return NULL;
}

void emu_mutation_free(struct emu_mutation *mutation) {
    if (mutation && mutation->list >= 0)
        close(mutation->list);
    free(mutation);
}

static void run_nothing(emu_wave *wave, const emu_op *op) {
    (void)wave, (void)op;
}

static void flip_lowest_bit(emu_wave *wave, const wc_operand *operand) {
    if (operand->kind == WC_OPERAND_SGPR)
        wave->s[operand->first] ^= 1;
    for (unsigned lane = 0; operand->kind != WC_OPERAND_SGPR && lane < wave->lanes; lane++)
        wave->v[emu_vgpr_index(operand)][lane] ^= 1;
}

static void run_flipping_source(emu_wave *wave, const emu_op *op) {
    const interposer *between = interposer_of(op);
    const wc_operand *source = &op->instruction->operands[between->mutant.operand];
    flip_lowest_bit(wave, source);
    between->run(wave, op);
    if (!wc_operands_overlap(source, &op->instruction->operands[0]))
        flip_lowest_bit(wave, source);
}

static void run_flipping_result(emu_wave *wave, const emu_op *op) {
    const interposer *between = interposer_of(op);
    uint64_t active = emu_exec(wave);
    between->run(wave, op);
    if (!active)
        return;
    for (unsigned skip = between->mutant.lane % (unsigned)__builtin_popcountll(active); skip; skip--)
        active &= active - 1;
    const unsigned lane = (unsigned)__builtin_ctzll(active), bit = between->mutant.bit;
    const wc_operand *result = &op->instruction->operands[0];
    if (result->kind == WC_OPERAND_SGPR)
        wave->s[result->first + lane / 32] ^= 1U << lane % 32;
    else
        wave->v[emu_vgpr_index(result) + bit / 32][lane] ^= 1U << bit % 32;
}

/* With no mnemonic, it is not even a wait state. */
static void remove_op(emu_op *op) {
    static const wc_instruction nothing = {.text = "(dropped)", .unit = WC_UNIT_OTHER};
    op->instruction = &nothing;
    op->run = run_nothing;
    op->transfers_control = false;
}

/* Half a barrier would only hang. */
static void remove_barrier_wait(const emu_routine *routine, emu_op *signal) {
    for (emu_op *op = signal; op < routine->ops + routine->op_count; op++) {
        if (strcmp(op->instruction->mnemonic, "s_barrier_wait") == 0) {
            remove_op(op);
            return;
        }
    }
}

static void inject(emu_routine *routine, emu_op *op, const emu_mutant *mutant) {
    switch (mutant->action) {
    case EMU_MUTANT_REWRITE: emu_lower_text(routine, op, mutant->change); break;
    case EMU_MUTANT_SILENCE: op->run = run_nothing; break;
    case EMU_MUTANT_FLIP_SOURCE: interpose(routine, op, run_flipping_source)->mutant = *mutant; break;
    case EMU_MUTANT_FLIP_RESULT: interpose(routine, op, run_flipping_result)->mutant = *mutant; break;
    case EMU_MUTANT_REMOVE:
        if (strcmp(op->instruction->mnemonic, "s_barrier_signal") == 0)
            remove_barrier_wait(routine, op);
        remove_op(op);
        break;
    }
}

void emu_mutation_visit(struct emu_mutation *mutation, emu_routine *routine) {
    uint64_t hash = wc_hash_string(routine->wave_size, routine->function->name);
    for (size_t i = 0; i < routine->op_count; i++)
        hash = wc_hash_string(hash, routine->ops[i].instruction->text);

    if (mutation->list >= 0) {
        emu_listing_attach(mutation, routine, hash);
        return;
    }
    const mutant_id *id = &mutation->id;
    if (id->routine != hash || id->op >= routine->op_count)
        return;
    emu_mutant_list mutants;
    emu_mutants_of(routine, &routine->ops[id->op], id->random, (unsigned)id->used_bits, &mutants);
    if (id->index < mutants.count)
        inject(routine, &routine->ops[id->op], &mutants.items[id->index]);
}
