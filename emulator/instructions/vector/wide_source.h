/* A source of any number of registers, for the instructions of arch/opcodes/vector_wide.def. */
#ifndef EMULATOR_INSTRUCTIONS_VECTOR_WIDE_SOURCE_H
#define EMULATOR_INSTRUCTIONS_VECTOR_WIDE_SOURCE_H

#include "instructions/scalar_operand.h"
#include "machine/vgpr.h"

typedef struct emu_wide_source {
    bool is_vector;
    unsigned vgpr;
    emu_scalar scalar;
} emu_wide_source;

/* `type` is that of an SGPR or a constant in its place. neg and abs are left to the caller. */
static inline bool emu_lower_wide_source(emu_lowering *lowering, unsigned index, unsigned registers,
                                         wc_type type, emu_wide_source *source) {
    if (index >= lowering->instruction->explicit_count)
        return emu_refuse_operands(lowering);
    const wc_operand *operand = &lowering->instruction->operands[index];
    source->is_vector = operand->kind == WC_OPERAND_VGPR;
    if (operand->sign_extend || registers != (source->is_vector ? operand->count : wc_type_registers(type)))
        return emu_refuse_operands(lowering);
    if (!source->is_vector)
        return emu_lower_scalar_operand(lowering, operand, type, &source->scalar);
    source->vgpr = emu_vgpr_index(operand);
    return true;
}

/* One of its registers: the VGPR itself, or `spare`. */
EMU_INLINE const uint32_t *emu_wide_register(const emu_wave *wave, const emu_wide_source *source,
                                             unsigned index, emu_vgpr spare) {
    if (source->is_vector)
        return wave->v[source->vgpr + index];
    emu_vgpr_fill(spare, (uint32_t)(emu_scalar64(wave, &source->scalar) >> 32 * index), wave->lanes);
    return spare;
}

#endif
