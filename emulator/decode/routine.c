#include "decode/routine.h"

#include <stdlib.h>

#include "decode/setting.h"

static void run_off_the_end(emu_wave *wave, const emu_op *op) {
    emu_fault(wave, op, EMU_STRAY_ACCESS, EMU_NO_LANE,
              "execution runs off the end of %s; is s_endpgm missing?", op->block->routine->function->name);
}

static const emu_op *branch_target_of(const emu_routine *routine, const emu_op *op) {
    return op->instruction->opcode->form == WC_FORM_BRANCH ? emu_branch_target_op(routine, op) : NULL;
}

static void split_into_blocks(emu_routine *routine) {
    emu_op *ops = routine->ops;
    bool *starts = wc_calloc(routine->op_count + 1, sizeof *starts);
    starts[0] = starts[routine->op_count] = true;
    for (size_t i = 0; i < routine->op_count; i++) {
        const emu_op *target = branch_target_of(routine, &ops[i]);
        starts[i + 1] |= wc_opcode_ends_block(ops[i].instruction->opcode);
        if (target)
            starts[target - ops] = true;
    }
    for (size_t i = 0; i < routine->op_count; i++)
        routine->block_count += starts[i];
    routine->blocks = emu_routine_alloc(routine, (routine->block_count + 1) * sizeof *routine->blocks);
    for (size_t i = 0, started = 0; i <= routine->op_count; i++) {
        if (starts[i])
            routine->blocks[started++] = (emu_basic_block){.routine = routine, .first = &ops[i]};
        routine->blocks[started - 1].op_count++;
        ops[i].block = &routine->blocks[started - 1];
    }
    free(starts);
}

static void link_blocks(emu_routine *routine) {
    for (emu_basic_block *block = routine->blocks; block < routine->blocks + routine->block_count; block++) {
        const emu_op *last = block->first + block->op_count - 1, *target = branch_target_of(routine, last);
        block->next = wc_opcode_falls_through(last->instruction->opcode) ? block + 1 : NULL;
        block->taken = target ? target->block : NULL;
    }
}

emu_routine *emu_routine_create(const emu_module *module, const emu_function *function, unsigned wave_size,
                                const emu_line *lines, size_t line_count, const uint32_t *copy_for) {
    static const wc_instruction nothing = {.text = "", .opcode = &wc_no_opcode, .unit = WC_UNIT_OTHER};
    emu_routine *routine = wc_calloc(1, sizeof *routine);
    *routine = (emu_routine){.module = module,
                             .function = function,
                             .wave_size = wave_size,
                             .op_count = line_count,
                             .is_copy = copy_for};
    routine->settings = emu_routine_alloc(routine, (line_count + 1) * sizeof *routine->settings);
    emu_op *ops = routine->ops = emu_routine_alloc(routine, (line_count + 1) * sizeof *ops);
    ops[line_count] = (emu_op){.run = run_off_the_end,
                               .instruction = &nothing,
                               .address = function->address + function->size,
                               .site = (uint8_t)line_count};
    /* Branches look their targets up, so every address comes first. */
    for (size_t i = line_count; i-- > 0;) {
        ops[i].site = (uint8_t)i;
        ops[i].address = lines[i].address;
        ops[i].size = (uint32_t)(ops[i + 1].address - ops[i].address);
    }
    emu_lower_lines(routine, lines, copy_for ? *copy_for : 0);
    for (size_t i = 0, loads = 0; i < line_count; i++) {
        const wc_access access = ops[i].instruction->access;
        ops[i].load_number = (uint8_t)loads;
        loads += (ops[i].kind == EMU_OP_vmem || ops[i].kind == EMU_OP_buffer) &&
                 (access == WC_ACCESS_LOAD || access == WC_ACCESS_LOAD_TO_LDS);
    }
    split_into_blocks(routine);
    link_blocks(routine);
    return routine;
}
