#include "instructions/lowering.h"

#include <stdarg.h>
#include <stdio.h>

bool emu_refuse(emu_lowering *lowering, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(lowering->refusal.message, sizeof lowering->refusal.message, format, arguments);
    va_end(arguments);
    return false;
}

bool emu_refuse_mnemonic(emu_lowering *lowering) {
    return emu_refuse(lowering, "%s is not modelled", lowering->instruction->mnemonic);
}

bool emu_refuse_operands(emu_lowering *lowering) {
    return emu_refuse(lowering, "%s is not modelled with these operands", lowering->instruction->mnemonic);
}

const wc_modifier *emu_take(emu_lowering *lowering, const char *name) {
    const wc_modifier *modifier = wc_instruction_modifier(lowering->instruction, name);
    if (modifier)
        lowering->taken_modifiers |= 1U << (modifier - lowering->instruction->modifiers);
    return modifier;
}

int64_t emu_take_number(emu_lowering *lowering, const char *name, int64_t absent) {
    return emu_take(lowering, name) ? wc_instruction_number(lowering->instruction, name, absent) : absent;
}

uint32_t emu_take_list(emu_lowering *lowering, const char *name, unsigned width, uint32_t absent) {
    const wc_modifier *modifier = emu_take(lowering, name);
    if (!modifier)
        return absent;
    uint32_t bits = 0;
    unsigned shift = 0;
    for (unsigned i = 0; i < modifier->value.length && shift < 32; i++) {
        const unsigned digit = (unsigned)(modifier->value.start[i] - '0');
        if (digit <= 9) {
            bits |= (digit & ((1U << width) - 1)) << shift;
            shift += width;
        }
    }
    return bits;
}

void emu_take_cache_policy(emu_lowering *lowering) {
    static const char *const hints[] = {"glc", "slc", "dlc", "scc", "sc0", "sc1", "nt", "nv", "th", "scope"};
    for (size_t i = 0; i < WC_COUNT(hints); i++)
        emu_take(lowering, hints[i]);
}

bool emu_lower_vgprs(emu_lowering *lowering, unsigned operand, unsigned vgprs, uint16_t *vgpr) {
    if (operand >= lowering->instruction->explicit_count)
        return emu_refuse_operands(lowering);
    const wc_operand *registers = &lowering->instruction->operands[operand];
    if ((registers->kind != WC_OPERAND_VGPR && registers->kind != WC_OPERAND_AGPR) ||
        registers->count != vgprs || registers->negate || registers->absolute || registers->sign_extend)
        return emu_refuse_operands(lowering);
    *vgpr = (uint16_t)emu_vgpr_index(registers);
    return true;
}
