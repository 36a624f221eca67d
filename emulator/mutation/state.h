/* What the listing and the injection of mutants share. */
#ifndef EMULATOR_MUTATION_STATE_H
#define EMULATOR_MUTATION_STATE_H

#include <stdatomic.h>

#include "mutation/mutants.h"

/* A routine is known by its text, since a generated one has no lasting name or address. */
typedef struct mutant_id {
    uint64_t routine, op, index, random, used_bits;
} mutant_id;

struct emu_mutation {
    int list; /* -1 when injecting */
    atomic_uint_fast64_t instructions;
    mutant_id id;
};

/* Stands between the engine and an operation's own handler. Control handlers need the operation's true
 * address and plan, so this hangs from its instruction instead. */
typedef struct interposer {
    wc_instruction instruction;
    emu_handler *run;
    emu_mutant mutant;
    struct emu_mutation *mutation;
    const emu_routine *routine;
    uint64_t routine_hash;
    bool counts_wait_states;
    emu_op swapped; /* with its operands the other way round; `run` is null if there is no such mutant */
    atomic_uint effects_listed;
} interposer;

static inline interposer *interposer_of(const emu_op *op) {
    return (interposer *)op->instruction;
}

static inline interposer *interpose(emu_routine *routine, emu_op *op, emu_handler *run) {
    interposer *between = emu_routine_alloc(routine, sizeof *between);
    between->instruction = *op->instruction;
    between->run = op->run;
    op->instruction = &between->instruction;
    op->run = run;
    return between;
}

/* Makes each operation of the routine list its mutants when it runs. */
void emu_listing_attach(struct emu_mutation *mutation, emu_routine *routine, uint64_t routine_hash);

#endif
