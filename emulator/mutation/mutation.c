/* Puts one mutant into the code. */
#include "emulator/mutation.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "instructions/families.h"
#include "mutation/observers.h"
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

struct emu_routine_mutation *emu_mutation_attach(emu_routine *routine) {
    struct emu_routine_mutation *state = routine->mutation = emu_routine_alloc(routine, sizeof *state);
    state->hash = wc_hash_string(routine->wave_size, routine->function->name);
    for (size_t i = 0; i < routine->op_count; i++)
        state->hash = wc_hash_string(state->hash, routine->ops[i].instruction->text);
    return state;
}

void emu_mutation_create_group(void *context, emu_group *group) {
    (void)context;
    if (!(group->mutation = aligned_alloc(_Alignof(struct emu_group_mutation), sizeof *group->mutation)))
        wc_panic("out of memory");
}

void emu_mutation_free_group(void *context, emu_group *group) {
    (void)context;
    free(group->mutation);
}

static void flip_lowest_bit(emu_wave *wave, const wc_operand *operand) {
    if (operand->kind == WC_OPERAND_SGPR)
        wave->s[operand->first] ^= 1;
    for (unsigned lane = 0; operand->kind != WC_OPERAND_SGPR && lane < wave->lanes; lane++)
        wave->v[emu_vgpr_index(operand)][lane] ^= 1;
}

static void flip_result(emu_wave *wave, const emu_op *op, const emu_mutant *mutant) {
    const emu_destination *to = &wave->group->mutation->destination;
    uint64_t lanes = to->lanes;
    if (!lanes)
        return;
    for (unsigned skip = mutant->lane % (unsigned)__builtin_popcountll(lanes); skip; skip--)
        lanes &= lanes - 1;
    const unsigned lane = (unsigned)__builtin_ctzll(lanes), bit = mutant->bit;
    const wc_operand *result = &op->instruction->operands[0];
    if (result->kind == WC_OPERAND_SGPR)
        wave->s[result->first + lane / 32] ^= 1U << lane % 32;
    else
        wave->v[to->vgpr + bit / 32][lane] ^= 1U << bit % 32;
}

static void before_op(void *context, emu_wave *wave, const emu_op *op) {
    (void)context;
    const struct emu_routine_mutation *state = op->block->routine->mutation;
    if (op != state->flipped)
        return;
    wave->group->mutation->destination = emu_destination_of(wave, op);
    if (state->mutant.action == EMU_MUTANT_FLIP_SOURCE)
        flip_lowest_bit(wave, &op->instruction->operands[state->mutant.operand]);
}

static void after_op(void *context, emu_wave *wave, const emu_op *op) {
    (void)context;
    const struct emu_routine_mutation *state = op->block->routine->mutation;
    if (op != state->flipped)
        return;
    const wc_operand *source = &op->instruction->operands[state->mutant.operand];
    if (state->mutant.action == EMU_MUTANT_FLIP_RESULT)
        flip_result(wave, op, &state->mutant);
    else if (!wc_operands_overlap(source, &op->instruction->operands[0]))
        flip_lowest_bit(wave, source);
}

static void silence(emu_op *op) {
    op->run = emu_run_nothing;
    op->kind = EMU_OP_without_plan;
    op->transfers_control = false;
}

/* With no opcode, it is not even a wait state. */
static void remove_op(emu_op *op) {
    static const wc_instruction nothing = {
        .text = "(dropped)", .opcode = &wc_no_opcode, .unit = WC_UNIT_OTHER};
    op->instruction = &nothing;
    silence(op);
}

/* Half a barrier would only hang. */
static void remove_barrier_wait(const emu_routine *routine, emu_op *signal) {
    for (emu_op *op = signal; op < routine->ops + routine->op_count; op++) {
        if (op->instruction->opcode->form == WC_FORM_BARRIER_WAIT) {
            remove_op(op);
            return;
        }
    }
}

static void inject(emu_routine *routine, emu_op *op, const emu_mutant *mutant) {
    switch (mutant->action) {
    case EMU_MUTANT_REWRITE: emu_lower_text(routine, op, mutant->change); break;
    case EMU_MUTANT_SILENCE: silence(op); break;
    case EMU_MUTANT_FLIP_SOURCE:
    case EMU_MUTANT_FLIP_RESULT:
        routine->mutation->flipped = op;
        routine->mutation->mutant = *mutant;
        break;
    case EMU_MUTANT_REMOVE:
        if (op->instruction->opcode->form == WC_FORM_BARRIER_SIGNAL)
            remove_barrier_wait(routine, op);
        remove_op(op);
        break;
    }
}

static void prepare(void *context, emu_routine *routine) {
    const mutant_id *id = &((const struct emu_mutation *)context)->id;
    if (id->routine != emu_mutation_attach(routine)->hash || id->op >= routine->op_count)
        return;
    emu_mutant_list mutants;
    emu_mutants_of(routine, &routine->ops[id->op], id->random, (unsigned)id->used_bits, &mutants);
    if (id->index < mutants.count)
        inject(routine, &routine->ops[id->op], &mutants.items[id->index]);
}

emu_listener emu_mutation_listener(struct emu_mutation *mutation) {
    static const emu_observer injector = {.prepare = prepare,
                                          .group_created = emu_mutation_create_group,
                                          .group_freed = emu_mutation_free_group,
                                          .issue = before_op,
                                          .result = after_op};
    return (emu_listener){mutation->list >= 0 ? &emu_mutant_lister : &injector, mutation};
}
