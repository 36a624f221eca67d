/* Mutation as an observer: one that lists the mutants of what runs, and one that injects a mutant. */
#ifndef EMULATOR_MUTATION_OBSERVERS_H
#define EMULATOR_MUTATION_OBSERVERS_H

#include <stdatomic.h>

#include "machine/observer.h"
#include "mutation/mutants.h"
#include "mutation/results.h"

/* A routine is known by its text, since a generated one has no lasting name or address. */
typedef struct mutant_id {
    uint64_t routine, op, index, random, used_bits;
} mutant_id;

struct emu_mutation {
    int list; /* -1 when injecting */
    atomic_uint_fast64_t instructions;
    mutant_id id;
};

typedef struct emu_listed_op {
    emu_op swapped; /* with its operands the other way round; `run` is null if there is no such mutant */
    atomic_uint effects_listed;
} emu_listed_op;

struct emu_routine_mutation {
    uint64_t hash;
    /* When listing. */
    bool counts_wait_states;
    emu_listed_op *ops;
    /* When injecting a flip. */
    const emu_op *flipped;
    emu_mutant mutant;
};

/* What an ALU instruction can write: two vector operands, and the scalar registers. */
typedef struct emu_results {
    emu_vgpr vgprs[2][32];
    uint32_t scalars[WC_SGPR_FILE_SIZE];
} emu_results;

/* Kept from an operation's issue to its result. */
struct emu_group_mutation {
    emu_destination destination;
    bool tried_swap;
    emu_results swapped;
};

emu_listener emu_mutation_listener(struct emu_mutation *mutation);

/* What the two observers share. */
extern const emu_observer emu_mutant_lister;
struct emu_routine_mutation *emu_mutation_attach(emu_routine *routine);
void emu_mutation_create_group(void *context, emu_group *group);
void emu_mutation_free_group(void *context, emu_group *group);

#endif
