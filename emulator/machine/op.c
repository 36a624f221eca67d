#include "machine/op.h"

#include <stdlib.h>
#include <string.h>

#include "machine/wave.h"

enum { ALIGNMENT = 64, ARENA_BLOCK = 64 * 1024 };

struct emu_arena {
    struct emu_arena *previous;
    size_t used, capacity;
    uint8_t bytes[];
};

void *emu_routine_alloc(emu_routine *routine, size_t size) {
    struct emu_arena *block = routine->arena;
    if (!block || block->capacity - block->used < size + ALIGNMENT) {
        const size_t capacity = WC_MAX((size_t)ARENA_BLOCK, size + ALIGNMENT);
        block = wc_calloc(1, sizeof *block + capacity);
        block->previous = routine->arena;
        block->capacity = capacity;
        routine->arena = block;
    }
    const size_t start = block->used + (-(uintptr_t)(block->bytes + block->used) & (ALIGNMENT - 1));
    block->used = start + size;
    return block->bytes + start;
}

const char *emu_routine_keep(emu_routine *routine, const char *text) {
    const size_t size = strlen(text) + 1;
    return memcpy(emu_routine_alloc(routine, size), text, size);
}

void emu_routine_free(emu_routine *routine) {
    if (routine && routine->translation)
        routine->translation->release(routine->translation);
    while (routine && routine->arena) {
        struct emu_arena *block = routine->arena;
        routine->arena = block->previous;
        free(block);
    }
    free(routine);
}

static int compare_address(const void *key, const void *element) {
    const uint64_t address = *(const uint64_t *)key, other = ((const emu_op *)element)->address;
    return (address > other) - (address < other);
}

const emu_op *emu_routine_op_at(const emu_routine *routine, uint64_t address) {
    return bsearch(&address, routine->ops, routine->op_count, sizeof *routine->ops, compare_address);
}

uint16_t emu_op_low_bits(const emu_routine *routine, const emu_op *op) {
    uint16_t bits = 0;
    memcpy(&bits, emu_host_pointer(routine->module->base + op->address), sizeof bits);
    return bits;
}

/* The distance is in words. The disassembler prints a label in its place if the target has one. */
uint64_t emu_branch_target(const emu_routine *routine, const emu_op *op) {
    return op->address + op->size + (uint64_t)(4 * (int64_t)(int16_t)emu_op_low_bits(routine, op));
}

const emu_op *emu_branch_target_op(const emu_routine *routine, const emu_op *op) {
    const emu_op *target = emu_routine_op_at(routine, emu_branch_target(routine, op));
    return target && emu_op_suits(routine, target, routine->settings[op - routine->ops].assumed) ? target
                                                                                                 : NULL;
}

void emu_run_nothing(emu_wave *wave, const emu_op *op) {
    (void)wave, (void)op;
}

bool emu_op_writes_vgprs(const emu_op *op, unsigned first, unsigned count) {
    const wc_instruction *instruction = op->instruction;
    for (const wc_operand *it = instruction->operands;
         it < instruction->operands + instruction->operand_count; it++)
        if (it->written && (it->kind == WC_OPERAND_VGPR || it->kind == WC_OPERAND_AGPR) &&
            emu_vgpr_index(it) < first + count && first < emu_vgpr_index(it) + it->count)
            return true;
    return false;
}
