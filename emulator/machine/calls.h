/* Which calls a wave is inside. One function may wait for a flag for one caller and read data for another,
 * and a finding in a library's function is best told by the line that called it. */
#ifndef EMULATOR_MACHINE_CALLS_H
#define EMULATOR_MACHINE_CALLS_H

#include "machine/wave.h"
#include "support/memory.h"

/* An operation, with the chain of calls that led to it. Equal chains are one node. */
typedef struct emu_frame {
    const emu_op *op;
    struct emu_frame *caller; /* null in the kernel's own code */
    struct emu_frame *first_callee, *sibling;
    uint64_t hash;          /* of the whole chain; the same in every tree */
    uint32_t number, depth; /* its place in `frames`, and the length of the chain */
} emu_frame;

typedef struct emu_call_tree {
    emu_frame *outermost;
    WC_LIST(emu_frame *) frames;
} emu_call_tree;

/* The frame of `op` under the wave's present calls. Null if the chain is too long, or the tree too large, as
 * recursion makes them. */
emu_frame *emu_frame_of(const emu_wave *wave, const emu_op *op);
/* Tells one execution of `op` from another under different calls. */
uint64_t emu_site_hash(const emu_wave *wave, const emu_op *op);

void emu_note_call(emu_wave *wave, const emu_op *op);
/* After a jump through a register, which may be a return. */
void emu_note_jump(emu_wave *wave);

void emu_call_tree_free(emu_call_tree *tree);

#endif
