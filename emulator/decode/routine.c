#include "decode/routine.h"

#include <stdlib.h>
#include <string.h>

#include "decode/spelling.h"
#include "instructions/lowering.h"
#include "support/memory.h"

enum { ALIGNMENT = 32, ARENA_BLOCK = 64 * 1024 };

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

static const char *keep(emu_routine *routine, const char *text) {
    const size_t size = strlen(text) + 1;
    return memcpy(emu_routine_alloc(routine, size), text, size);
}

static void run_refusal(emu_wave *wave, const emu_op *op) {
    emu_fault(wave, op, EMU_NOT_MODELLED, EMU_NO_LANE, "%s", (const char *)op->plan);
}

const char *emu_op_refusal(const emu_op *op) {
    return op->run == run_refusal ? op->plan : NULL;
}

static void run_off_the_end(emu_wave *wave, const emu_op *op) {
    emu_fault(wave, op, EMU_STRAY_ACCESS, EMU_NO_LANE,
              "execution runs off the end of %s; is s_endpgm missing?", (const char *)op->plan);
}

static bool lower(emu_lowering *lowering) {
    static emu_family *const families[] = {
        [WC_UNIT_SALU] = emu_lower_salu,       [WC_UNIT_CONTROL] = emu_lower_control,
        [WC_UNIT_SMEM] = emu_lower_smem,       [WC_UNIT_VALU] = emu_lower_valu,
        [WC_UNIT_MATRIX] = emu_lower_matrix,   [WC_UNIT_DS] = emu_lower_ds,
        [WC_UNIT_BUFFER] = emu_lower_buffer,   [WC_UNIT_GLOBAL] = emu_lower_vmem,
        [WC_UNIT_SCRATCH] = emu_lower_vmem,    [WC_UNIT_FLAT] = emu_lower_vmem,
        [WC_UNIT_OTHER] = emu_refuse_mnemonic,
    };
    const wc_instruction *instruction = lowering->instruction;
    if (instruction->mnemonic[0] == '.' || instruction->mnemonic[0] == '<')
        return emu_refuse(lowering, "these bytes are not an instruction of %s",
                          wc_arch_processor(lowering->arch));
    emu_common_spelling(instruction->mnemonic, lowering->name);
    if (!families[instruction->unit](lowering))
        return false;
    for (unsigned i = 0; i < instruction->modifier_count; i++) {
        const wc_span name = instruction->modifiers[i].name;
        if (!(lowering->taken_modifiers >> i & 1))
            return emu_refuse(lowering, "the modifier %.*s of %s is not modelled", (int)name.length,
                              name.start, instruction->mnemonic);
    }
    return true;
}

void emu_lower_text(emu_routine *routine, emu_op *op, const char *text) {
    wc_instruction *instruction = emu_routine_alloc(routine, sizeof *instruction);
    emu_lowering lowering = {
        .routine = routine, .arch = routine->module->arch, .instruction = instruction, .op = op};
    text = keep(routine, text);
    op->instruction = instruction;
    op->transfers_control = false;
    if (!wc_instruction_parse(text, routine->wave_size, instruction, &lowering.refusal))
        *instruction = (wc_instruction){.text = text, .unit = WC_UNIT_OTHER};
    else if (lower(&lowering))
        return;
    op->run = run_refusal;
    op->plan = keep(routine, lowering.refusal.message);
}

emu_routine *emu_routine_create(const emu_module *module, const emu_function *function, unsigned wave_size,
                                const emu_line *lines, size_t line_count) {
    static const wc_instruction nothing = {.text = "", .unit = WC_UNIT_OTHER};
    emu_routine *routine = wc_calloc(1, sizeof *routine);
    *routine =
        (emu_routine){.module = module, .function = function, .wave_size = wave_size, .op_count = line_count};
    emu_op *ops = routine->ops = emu_routine_alloc(routine, (line_count + 1) * sizeof *ops);
    ops[line_count] = (emu_op){.run = run_off_the_end,
                               .plan = function->name,
                               .instruction = &nothing,
                               .address = function->address + function->size};
    /* Branches look their targets up, so every address comes first. */
    for (size_t i = line_count; i-- > 0;) {
        ops[i].site = (uint8_t)i;
        ops[i].address = lines[i].address;
        ops[i].size = (uint32_t)(ops[i + 1].address - ops[i].address);
    }
    for (size_t i = 0; i < line_count; i++)
        emu_lower_text(routine, &ops[i], lines[i].text);
    return routine;
}

void emu_routine_free(emu_routine *routine) {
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
