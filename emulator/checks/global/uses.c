#include "checks/global/uses.h"

#include <stdlib.h>

#include "arch/registers.h"
#include "checks/state.h"
#include "support/memory.h"

enum { DEEPEST = 3, MOST_VALUES = 128 };

static bool names(const wc_instruction *instruction, unsigned number, bool as_written) {
    for (const wc_operand *it = instruction->operands;
         it < instruction->operands + instruction->operand_count; it++) {
        const wc_register_range range = wc_register_range_of(it);
        if (number - range.first < range.count && (as_written ? it->written && !it->half : it->read))
            return true;
    }
    return false;
}

/* One way through the code. A write of a VGPR under a narrower EXEC hides the old value only until that
 * widens. */
typedef struct path {
    const emu_op *op;
    unsigned depth; /* of the narrowings since the start, or more */
    bool is_hidden;
} path;

typedef WC_LIST(const emu_op *) op_list;

static bool is_opaque(const emu_op *op) {
    const wc_opcode *opcode = op->instruction->opcode;
    if (opcode->form == WC_FORM_BRANCH)
        return !op->block->taken;
    return opcode->indexed || opcode->form == WC_FORM_INDEX_ON || opcode->form == WC_FORM_SCALAR_MOVREL ||
           op->kind == EMU_OP_refusal || (wc_opcode_ends_block(opcode) && opcode->form != WC_FORM_END);
}

static bool restores_exec(const wc_instruction *instruction) {
    return names(instruction, WC_SGPR_EXEC, true) && (instruction->opcode == wc_opcode_find("s_or_b32") ||
                                                      instruction->opcode == wc_opcode_find("s_or_b64"));
}

/* Returns whether the value is still there after the instruction. */
static bool step(path *at, unsigned number, op_list *readers) {
    const wc_instruction *instruction = at->op->instruction;
    if (is_opaque(at->op) || (names(instruction, number, false) && !at->is_hidden))
        WC_PUSH(readers, at->op);
    if (names(instruction, number, true)) {
        if (number < WC_REGISTER_VGPR || !at->depth)
            return false;
        at->is_hidden = true;
    }
    if (names(instruction, WC_SGPR_EXEC, true)) {
        if (at->depth < DEEPEST)
            at->depth = restores_exec(instruction) ? WC_MAX(at->depth, 1U) - 1 : at->depth + 1;
        at->is_hidden = false;
    }
    return !is_opaque(at->op);
}

/* Stops once it has `enough`. The caller frees the items. */
static op_list readers_of(const emu_op *start, unsigned number, size_t enough) {
    const emu_routine *routine = start->block->routine;
    uint8_t *seen = wc_calloc(routine->block_count + 1, 1); /* a bit for each state of a path */
    op_list readers = {0};
    WC_LIST(path) paths = {0};
    WC_PUSH(&paths, (path){.op = start});
    while (paths.count && readers.count < enough) {
        path at = paths.items[--paths.count];
        const emu_basic_block *block = at.op->block, *sequels[] = {block->next, block->taken};
        bool is_there = true;
        for (; is_there && readers.count < enough && at.op < block->first + block->op_count; at.op++)
            is_there = step(&at, number, &readers);
        const uint8_t state = (uint8_t)(1U << (2 * at.depth + at.is_hidden));
        for (size_t i = 0; is_there && i < WC_COUNT(sequels); i++) {
            if (sequels[i] && !(seen[sequels[i] - routine->blocks] & state)) {
                seen[sequels[i] - routine->blocks] |= state;
                WC_PUSH(&paths, (path){sequels[i]->first, at.depth, at.is_hidden});
            }
        }
    }
    free(paths.items);
    free(seen);
    return readers;
}

bool emu_is_live_at(const emu_op *op, unsigned number) {
    const op_list readers = readers_of(op, number, 1);
    free((void *)readers.items);
    return readers.count;
}

/* A store to LDS or to the stack may be read back; so may a flat one, for all that is known here. */
static bool may_steer(const emu_op *reader, unsigned number) {
    const wc_instruction *instruction = reader->instruction;
    if (is_opaque(reader) || reader->transfers_control || names(instruction, WC_SGPR_EXEC, true))
        return true;
    if (instruction->access == WC_ACCESS_STORE && instruction->unit == WC_UNIT_FLAT)
        return wc_register_shared(wc_register_range_of(&instruction->operands[1]),
                                  (wc_register_range){(uint16_t)number, 1}) >= 0;
    return instruction->access &&
           (instruction->access != WC_ACCESS_STORE || instruction->unit != WC_UNIT_GLOBAL);
}

/* An instruction, or one half of a dual one. */
typedef struct operation {
    const emu_op *op;
    const wc_operand *first, *end;
} operation;

static operation whole_of(const emu_op *op) {
    return (operation){op, op->instruction->operands,
                       op->instruction->operands + op->instruction->operand_count};
}

static operation operation_that_reads(const emu_op *op, unsigned number) {
    const operation whole = whole_of(op);
    const wc_operand *second = whole.first + op->instruction->dual_operand;
    bool halves_read[2] = {false, false};
    for (const wc_operand *it = whole.first; op->instruction->dual_opcode && it < whole.end; it++)
        halves_read[it >= second] |=
            it->read && number - wc_register_range_of(it).first < wc_register_range_of(it).count;
    if (halves_read[0] == halves_read[1])
        return whole;
    return halves_read[0] ? (operation){op, whole.first, second} : (operation){op, second, whole.end};
}

/* Adds it unless it is there. False if there is no room. */
static bool add_maker(operation *makers, size_t *count, operation maker) {
    for (size_t i = 0; i < *count; i++)
        if (makers[i].op == maker.op && makers[i].first == maker.first && makers[i].end == maker.end)
            return true;
    if (*count == MOST_VALUES)
        return false;
    makers[(*count)++] = maker;
    return true;
}

static bool is_stored_by(const emu_op *store, unsigned number) {
    const wc_instruction *instruction = store->instruction;
    const wc_register_range data =
        wc_register_range_of(&instruction->operands[instruction->unit != WC_UNIT_BUFFER]);
    return instruction->access == WC_ACCESS_STORE && number - data.first < data.count;
}

/* Whether no reader of the result, or of a value that comes from it, `matters` or is `goal` and stores it. */
static bool is_harmless_result(const emu_op *op, bool (*matters)(const emu_op *reader, unsigned number),
                               const emu_op *goal) {
    bool is_harmless = true;
    operation makers[MOST_VALUES] = {whole_of(op)};
    for (size_t next = 0, count = 1; is_harmless && next < count; next++) {
        for (const wc_operand *it = makers[next].first; it < makers[next].end; it++) {
            const wc_register_range range = it->written ? wc_register_range_of(it) : (wc_register_range){0};
            /* What sets EXEC and does not matter is a swap's retry, or the end of that. */
            const unsigned end = range.first == WC_SGPR_EXEC ? 0 : range.first + range.count;
            for (unsigned number = range.first; is_harmless && number < end; number++) {
                const op_list readers = readers_of(makers[next].op + 1, number, MOST_VALUES);
                is_harmless = readers.count < MOST_VALUES;
                for (size_t i = 0; is_harmless && i < readers.count; i++)
                    is_harmless = !(goal && readers.items[i] == goal && is_stored_by(goal, number)) &&
                                  !matters(readers.items[i], number) &&
                                  add_maker(makers, &count, operation_that_reads(readers.items[i], number));
                free((void *)readers.items);
            }
        }
    }
    return is_harmless;
}

bool emu_only_draws_slots(const emu_op *op) {
    const wc_atomic_operation operation = op->instruction->opcode->atomic.operation;
    return op->instruction->access == WC_ACCESS_ATOMIC_RETURN &&
           (operation == WC_ATOMIC_ADD || operation == WC_ATOMIC_INCREMENT) &&
           is_harmless_result(op, may_steer, NULL);
}

static bool is_swap_loop(const emu_basic_block *block) {
    unsigned swaps = 0, accesses = 0;
    for (const emu_op *op = block->first; op < block->first + block->op_count; op++) {
        swaps += op->instruction->opcode->atomic.operation == WC_ATOMIC_COMPARE_SWAP;
        accesses += op->instruction->access != WC_ACCESS_NONE;
    }
    return block->taken == block && swaps == 1 && accesses == 1;
}

static bool may_choose_accesses(const emu_op *reader, unsigned number) {
    const wc_instruction *instruction = reader->instruction;
    const wc_operand *address = &instruction->operands[instruction->access == WC_ACCESS_ATOMIC_RETURN];
    const wc_register_range in_address = wc_register_range_of(address);
    if (instruction->access && (number < WC_REGISTER_VGPR || number - in_address.first < in_address.count))
        return true;
    return !is_swap_loop(reader->block) && !restores_exec(instruction) && may_steer(reader, number);
}

bool emu_is_only_data(const emu_op *op) {
    if (!op->check->knows_use) {
        op->check->is_only_data = is_harmless_result(op, may_choose_accesses, NULL);
        op->check->knows_use = true;
    }
    return op->check->is_only_data;
}

static bool ends_poll(const emu_op *op, const emu_op *load) {
    const wc_instruction *instruction = op->instruction, *of_load = load->instruction;
    bool ends =
        instruction->access && instruction->access != WC_ACCESS_LOAD && instruction->unit == of_load->unit;
    for (const wc_operand *it = of_load->operands; it < of_load->operands + of_load->operand_count; it++) {
        const wc_register_range range = it->read ? wc_register_range_of(it) : (wc_register_range){0};
        for (unsigned i = 0; i < range.count && range.first != WC_SGPR_EXEC; i++)
            ends |= names(instruction, range.first + i, true);
    }
    return ends;
}

static bool leads_back(const emu_op *load) {
    enum { MOST_BLOCKS = 16, MOST_OPS = 256 };
    const emu_op *starts[MOST_BLOCKS] = {load + 1};
    for (size_t next = 0, count = 1, ops = 0; next < count; next++) {
        const emu_basic_block *block = next ? starts[next]->block : load->block;
        const emu_op *op = starts[next], *end = block->first + block->op_count;
        while (op < end && op != load && ++ops < MOST_OPS && !ends_poll(op, load))
            op++;
        if (op == load && op < end)
            return true;
        const emu_basic_block *sequels[] = {block->next, block->taken};
        for (size_t i = 0; op == end && i < WC_COUNT(sequels); i++) {
            bool is_new = sequels[i] && count < MOST_BLOCKS;
            for (size_t j = 1; is_new && j < count; j++)
                is_new = starts[j] != sequels[i]->first;
            if (is_new)
                starts[count++] = sequels[i]->first;
        }
    }
    return false;
}

bool emu_may_poll(const emu_op *load) {
    return leads_back(load) && !emu_is_only_data(load);
}

static bool may_go_to_stack(const emu_op *reader, unsigned number) {
    const wc_unit unit = reader->instruction->unit;
    return (unit == WC_UNIT_SCRATCH || unit == WC_UNIT_FLAT || unit == WC_UNIT_BUFFER) &&
           is_stored_by(reader, number);
}

static bool may_mix(const emu_op *reader, unsigned number) {
    const wc_instruction *instruction = reader->instruction;
    const operation part = operation_that_reads(reader, number);
    unsigned registers = 0;
    for (const wc_operand *it = part.first; it < part.end; it++)
        registers += it->read && wc_operand_is_register(it) && wc_register_range_of(it).first != WC_SGPR_EXEC;
    return instruction->access ? may_go_to_stack(reader, number) : registers > 1;
}

emu_write_back emu_write_back_of(const emu_op *load, const emu_op *store) {
    if (is_harmless_result(load, may_go_to_stack, store))
        return EMU_NO_WRITE_BACK;
    return is_harmless_result(load, may_mix, NULL) ? EMU_COUNTS : EMU_MIXES;
}

static bool selects(const wc_opcode *opcode) {
    return opcode && (opcode == wc_opcode_find("v_cndmask_b32") ||
                      opcode == wc_opcode_find("s_cselect_b32") || opcode == wc_opcode_find("s_cselect_b64"));
}

bool emu_is_speculative(const emu_op *load) {
    bool is_only_selected = false;
    for (const emu_op *op = load->block->first; op < load; op++)
        is_only_selected |= op->check->may_acquire;
    const wc_register_range result = load->check->registers.result;
    for (unsigned i = 0; is_only_selected && i < result.count; i++) {
        const op_list readers = readers_of(load + 1, result.first + i, MOST_VALUES);
        for (size_t j = 0; j < readers.count; j++) {
            const wc_instruction *reader = readers.items[j]->instruction;
            is_only_selected &= selects(reader->opcode) || selects(reader->dual_opcode);
        }
        free((void *)readers.items);
    }
    return is_only_selected && result.count;
}
