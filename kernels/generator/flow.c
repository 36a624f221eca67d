#include "flow.h"

#include <stdlib.h>
#include <string.h>

/* A stronger wait early in a loop can make a later one needless, so states do not only grow. Each round
 * recomputes them, which leaves no line that only an earlier round called for. That could go on for ever, so
 * after this many rounds states accumulate instead. */
enum { EXACT_ROUNDS = 16 };

typedef struct placement {
    size_t before;
    line placed;
} placement;

struct flow_block {
    size_t first, end, current;
    WC_LIST(size_t) predecessors;
    void *entry, *exit; /* null until the block is reached */
    WC_LIST(placement) placements;
};

typedef WC_LIST(flow_block) block_list;

/* Labels and comments have none. */
static const wc_opcode *opcode_of(const line *candidate) {
    return candidate->instruction ? candidate->instruction->opcode : &wc_no_opcode;
}

static block_list split_into_blocks(const line_list *lines) {
    block_list blocks = {0};
    for (size_t i = 0; i < lines->count; i++) {
        if (i == 0 || lines->items[i].kind == LINE_LABEL ||
            wc_opcode_ends_block(opcode_of(&lines->items[i - 1])))
            WC_PUSH(&blocks, (flow_block){.first = i});
        blocks.items[blocks.count - 1].end = i + 1;
    }
    return blocks;
}

static void link_branch(wc_emitter *e, block_list *blocks, size_t from, const wc_instruction *branch) {
    unsigned matches = 0;
    for (size_t i = 0; i < blocks->count && branch->explicit_count == 1; i++) {
        const line *first = &e->lines.items[blocks->items[i].first];
        if (first->kind == LINE_LABEL && wc_span_equals(branch->operands[0].text, first->text)) {
            WC_PUSH(&blocks->items[i].predecessors, from);
            matches++;
        }
    }
    if (matches != 1)
        wc_emitter_fail(e, "`%s` needs a label that is emitted once, and this one is emitted %u times",
                        branch->text, matches);
}

static void link_blocks(wc_emitter *e, block_list *blocks) {
    for (size_t i = 0; i < blocks->count; i++) {
        const line *last = &e->lines.items[blocks->items[i].end - 1];
        if (opcode_of(last)->form == WC_FORM_BRANCH)
            link_branch(e, blocks, i, last->instruction);
        if (wc_opcode_falls_through(opcode_of(last)) && i + 1 < blocks->count)
            WC_PUSH(&blocks->items[i + 1].predecessors, i);
    }
}

static void *copy_state(const flow_pass *pass, const void *state) {
    void *copy = wc_calloc(1, pass->state_size);
    pass->merge(copy, state);
    return copy;
}

static void free_state(const flow_pass *pass, void *state) {
    if (state)
        pass->clear(state);
    free(state);
}

static bool covers(const flow_pass *pass, const void *state, const void *other) {
    void *joined = copy_state(pass, state);
    bool grew = pass->merge(joined, other);
    free_state(pass, joined);
    return !grew;
}

/* Null while no path reaches the block. */
static void *entry_state(const flow_pass *pass, const block_list *blocks, const flow_block *block) {
    void *state = block->first == 0 ? wc_calloc(1, pass->state_size) : NULL;
    for (size_t i = 0; i < block->predecessors.count; i++) {
        const void *exit = blocks->items[block->predecessors.items[i]].exit;
        if (exit && state)
            pass->merge(state, exit);
        else if (exit)
            state = copy_state(pass, exit);
    }
    return state;
}

const wc_instruction *wc_flow_place(wc_emitter *e, flow_block *block, const char *text, char *reason) {
    line placed;
    if (!wc_line_parse(e, wc_strdup(text), &placed)) {
        free(reason);
        return NULL;
    }
    placed.reason = reason;
    WC_PUSH(&block->placements, (placement){block->current, placed});
    return placed.instruction;
}

static void visit(const flow_pass *pass, flow_block *block) {
    for (size_t i = 0; i < block->placements.count; i++)
        wc_line_free(&block->placements.items[i].placed);
    block->placements.count = 0;
    free_state(pass, block->exit);
    block->exit = copy_state(pass, block->entry);
    for (block->current = block->first; block->current < block->end; block->current++)
        pass->step(pass->context, block->exit, block->current, block);
}

/* Says whether the block's state changed. */
static bool update(const flow_pass *pass, const block_list *blocks, flow_block *block, bool accumulate) {
    void *entry = entry_state(pass, blocks, block);
    if (!entry)
        return false;
    if (accumulate && block->entry)
        pass->merge(entry, block->entry);
    bool same = block->entry && covers(pass, block->entry, entry) && covers(pass, entry, block->entry);
    free_state(pass, block->entry);
    block->entry = entry;
    if (!same)
        visit(pass, block);
    return !same;
}

static void insert_placements(wc_emitter *e, const block_list *blocks) {
    line_list lines = {0};
    for (const flow_block *block = blocks->items; block < blocks->items + blocks->count; block++) {
        size_t next = 0;
        for (size_t i = block->first; i < block->end; i++) {
            for (; next < block->placements.count && block->placements.items[next].before == i; next++)
                WC_PUSH(&lines, block->placements.items[next].placed);
            WC_PUSH(&lines, e->lines.items[i]);
        }
    }
    free(e->lines.items);
    e->lines = lines;
}

void wc_flow_run(wc_emitter *e, const flow_pass *pass) {
    block_list blocks = split_into_blocks(&e->lines);
    link_blocks(e, &blocks);
    bool changed = true;
    for (unsigned round = 0; changed && !e->failed; round++) {
        changed = false;
        for (size_t i = 0; i < blocks.count; i++)
            changed |= update(pass, &blocks, &blocks.items[i], round >= EXACT_ROUNDS);
    }
    insert_placements(e, &blocks);
    for (size_t i = 0; i < blocks.count; i++) {
        free_state(pass, blocks.items[i].entry);
        free_state(pass, blocks.items[i].exit);
        free(blocks.items[i].predecessors.items);
        free(blocks.items[i].placements.items);
    }
    free(blocks.items);
}
