#include "decode/setting.h"

#include <stdlib.h>
#include <string.h>

#include "instructions/families.h"
#include "support/text.h"

/* MODE's fields of two bits, in their order. Which operand follows which is in LLVM's
 * getVGPRLoweringOperandTables(). */
enum { RESULT_BANK, FIRST_SOURCE_BANK, BANK_FIELDS = 4, FIRST_BANK_BIT = 12 };

/* The bits of MODE that hold the bank of an explicit operand, if it has one. */
static uint32_t bank_bits(const wc_instruction *instruction, unsigned index) {
    const wc_operand *operands = instruction->operands;
    const unsigned first =
        instruction->dual_opcode && index >= instruction->dual_operand ? instruction->dual_operand : 0;
    /* A buffer's data and a load's address in LDS are encoded where a result would be. */
    const bool opens_with_result = operands[first].written || instruction->unit == WC_UNIT_BUFFER ||
                                   instruction->access == WC_ACCESS_LOAD_TO_LDS;
    unsigned field = opens_with_result ? RESULT_BANK : FIRST_SOURCE_BANK + instruction->opcode->adds_lane;
    for (unsigned i = first + 1; i <= index; i++)
        field += !operands[i].written || operands[i].kind == WC_OPERAND_VGPR; /* a carry is no source */
    return operands[index].kind == WC_OPERAND_VGPR && field < BANK_FIELDS ? 3U << (FIRST_BANK_BIT + 2 * field)
                                                                          : 0;
}

/* The instruction's text, with each VGPR under its whole number. */
static void spell_with_banks(const wc_instruction *instruction, uint32_t setting, wc_text *text) {
    const char *rest = instruction->text;
    for (unsigned i = 0; i < instruction->explicit_count; i++) {
        const wc_operand *operand = &instruction->operands[i];
        const uint32_t bits = bank_bits(instruction, i);
        if (!(setting & bits))
            continue;
        const unsigned first = operand->first + ((setting & bits) >> __builtin_ctz(bits)) * WC_BANK_VGPRS;
        const char *number = strchr(operand->text.start, 'v') + 1;
        wc_text_append(text, rest, (size_t)(number - rest));
        if (operand->count == 1)
            wc_text_printf(text, "%u", first);
        else
            wc_text_printf(text, "[%u:%u]", first, first + operand->count - 1);
        rest = number + strspn(number, "[0123456789:]");
    }
    wc_text_printf(text, "%s", rest);
}

/* It takes its turn to issue, but touches no register and joins no queue. */
static void skip(emu_routine *routine, emu_op *op, const char *text) {
    /* NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the sets of flags are empty */
    static const wc_opcode skipped = {.name = "", .unit = WC_UNIT_CONTROL, .form = WC_FORM_HINT};
    wc_instruction *instruction = emu_routine_alloc(routine, sizeof *instruction);
    *instruction =
        (wc_instruction){.text = emu_routine_keep(routine, text), .opcode = &skipped, .unit = skipped.unit};
    op->instruction = instruction;
    op->run = emu_run_nothing;
}

/* Returns the bits of the setting on which the operation depends. */
static uint32_t lower_under(emu_routine *routine, emu_op *op, const char *text, uint32_t setting) {
    wc_instruction encoded;
    if (!setting || !wc_instruction_parse(text, routine->wave_size, &encoded, NULL) ||
        wc_unit_is_scalar(encoded.unit)) {
        emu_lower_text(routine, op, text);
    } else if (setting & EMU_MODE_SKIPS_VECTORS) {
        skip(routine, op, text);
        return EMU_MODE_SKIPS_VECTORS;
    } else {
        wc_text whole = {0};
        spell_with_banks(&encoded, setting, &whole);
        emu_lower_text(routine, op, wc_text_string(&whole));
        wc_text_free(&whole);
    }
    if (op->kind == EMU_OP_refusal)
        return EMU_MODE_SETTING;
    uint32_t used = wc_unit_is_scalar(op->instruction->unit) ? 0 : EMU_MODE_SKIPS_VECTORS;
    for (unsigned i = 0; i < op->instruction->explicit_count; i++)
        used |= bank_bits(op->instruction, i);
    return used;
}

/* Null unless `op` branches to an operation of its routine. */
static const emu_op *label_of(const emu_routine *routine, const emu_op *op) {
    return op->instruction->opcode->form == WC_FORM_BRANCH
               ? emu_routine_op_at(routine, emu_branch_target(routine, op))
               : NULL;
}

/* Narrows each operation's `ignored` to the bits that all which may follow it ignore too. Jumps and calls
 * look their targets up, so they depend on nothing. */
static void find_ignored_bits(emu_routine *routine) {
    emu_op_setting *settings = routine->settings;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = routine->op_count; i-- > 0;) {
            const emu_op *op = &routine->ops[i], *label = label_of(routine, op);
            const wc_opcode *opcode = op->instruction->opcode;
            uint32_t ignored = settings[i].ignored;
            if (label)
                ignored &= settings[label - routine->ops].ignored;
            if (wc_opcode_falls_through(opcode) && emu_setting_change_of(op).kind == EMU_KEEPS_SETTING)
                ignored &= settings[i + 1].ignored;
            changed |= ignored != settings[i].ignored;
            settings[i].ignored = ignored;
        }
    }
}

void emu_lower_lines(emu_routine *routine, const emu_line *lines, uint32_t setting) {
    emu_op_setting *settings = routine->settings;
    bool *is_branched_to = wc_calloc(routine->op_count + 1, sizeof *is_branched_to);
    bool falls_through = true;
    for (size_t i = 0; i < routine->op_count; i++) {
        emu_op *op = &routine->ops[i];
        /* A wave that falls through is never checked, so only where none can is there a choice. */
        if (!falls_through && is_branched_to[i])
            setting = settings[i].assumed;
        settings[i].assumed = setting;
        settings[i].ignored = ~lower_under(routine, op, lines[i].text, setting);
        const emu_op *label = label_of(routine, op);
        if (label && label > op) {
            is_branched_to[label - routine->ops] = true;
            settings[label - routine->ops].assumed = setting;
        }
        const emu_setting_change change = emu_setting_change_of(op);
        setting = change.kind == EMU_SETS_SETTING ? change.setting : setting;
        falls_through = wc_opcode_falls_through(op->instruction->opcode);
    }
    free(is_branched_to);
    find_ignored_bits(routine);
    /* Only now is it known whether a branch's target suits it. */
    for (size_t i = 0; i < routine->op_count; i++)
        if (label_of(routine, &routine->ops[i]))
            emu_lower_text(routine, &routine->ops[i], lines[i].text);
}
