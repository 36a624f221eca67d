/* The faults that can be injected into one instruction. */
#ifndef EMULATOR_MUTATION_MUTANTS_H
#define EMULATOR_MUTATION_MUTANTS_H

#include "arch/mutant_kind.h"
#include "machine/wave.h"

typedef enum emu_mutant_action {
    EMU_MUTANT_REWRITE, /* `change` is the new instruction */
    EMU_MUTANT_REMOVE,
    EMU_MUTANT_SILENCE,     /* it keeps its place in the wait queues, and does nothing */
    EMU_MUTANT_FLIP_SOURCE, /* it sees the lowest bit of `operand` inverted */
    EMU_MUTANT_FLIP_RESULT,
} emu_mutant_action;

/* Below these is a bit for each wc_cnt on which a wait has had something to wait for. */
enum { EMU_ORDER_MATTERS = 1 << 28, EMU_HAS_EFFECT = 1 << 29, EMU_HAS_RUN = 1 << 30 };

typedef struct emu_mutant {
    wc_mutant_kind kind;
    emu_mutant_action action;
    char change[256];
    /* It is a fault only if the instruction shows one of these; 0 stands for any effect at all. */
    unsigned effects;
    unsigned operand, bit, lane; /* `lane` counts among those written, round and round */
} emu_mutant;

enum { EMU_MOST_MUTANTS = 12 };

typedef struct emu_mutant_list {
    unsigned count;
    emu_mutant items[EMU_MOST_MUTANTS];
} emu_mutant_list;

/* The same arguments always give the same list. A flip keeps to the lowest `used_bits` of the result, in each
 * register. */
void emu_mutants_of(const emu_routine *routine, const emu_op *op, uint64_t random, unsigned used_bits,
                    emu_mutant_list *list);

#endif
