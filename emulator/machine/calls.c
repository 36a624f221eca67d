#include "machine/calls.h"

#include <stdlib.h>

#include "support/random.h"

enum { MOST_FRAMES = 1 << 16 };

uint64_t emu_site_hash(const emu_wave *wave, const emu_op *op) {
    return wc_mix64((wave->call ? wave->call->hash : 0) + op->address);
}

emu_frame *emu_frame_of(const emu_wave *wave, const emu_op *op) {
    emu_call_tree *tree = wave->group->calls;
    emu_frame *caller = wave->call, **first = caller ? &caller->first_callee : &tree->outermost;
    const uint32_t depth = caller ? caller->depth + 1 : 1;
    if (wave->unnoted_calls || depth > EMU_DEEPEST_CALL)
        return NULL;
    for (emu_frame *frame = *first; frame; frame = frame->sibling)
        if (frame->op == op)
            return frame;
    if (tree->frames.count == MOST_FRAMES)
        return NULL;
    emu_frame *frame = wc_calloc(1, sizeof *frame);
    *frame = (emu_frame){.op = op,
                         .caller = caller,
                         .sibling = *first,
                         .hash = emu_site_hash(wave, op),
                         .number = (uint32_t)tree->frames.count,
                         .depth = depth};
    WC_PUSH(&tree->frames, frame);
    return *first = frame;
}

void emu_note_call(emu_wave *wave, const emu_op *op) {
    emu_frame *frame = emu_frame_of(wave, op);
    if (frame)
        wave->call = frame;
    else
        wave->unnoted_calls++;
}

void emu_note_jump(emu_wave *wave) {
    if (wave->unnoted_calls)
        wave->unnoted_calls--;
    else if (wave->call && wave->next->address == wave->call->op[1].address)
        wave->call = wave->call->caller;
}

void emu_call_tree_free(emu_call_tree *tree) {
    for (size_t i = 0; i < tree->frames.count; i++)
        free(tree->frames.items[i]);
    free((void *)tree->frames.items);
}
