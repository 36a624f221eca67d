#include "mutation/results.h"

#include "instructions/lanes/lanes.h"
#include "instructions/vector/scaled.h"
#include "instructions/vector/valu.h"

bool emu_has_vector_result(const emu_op *op) {
    const wc_operand *result = &op->instruction->operands[0];
    return op->instruction->explicit_count && result->written &&
           (result->kind == WC_OPERAND_VGPR || result->kind == WC_OPERAND_AGPR);
}

uint32_t emu_result_bits(const emu_op *op) {
    const emu_valu_plan *plans[2];
    if (emu_valu_plans_of(op, plans) && !op->instruction->opcode->is_packed)
        return emu_bits_of(plans[0]->result.field, wc_type_is_narrow(plans[0]->result.type));
    if (op->kind == EMU_OP_scaled)
        return emu_scaled_result_bits(op);
    const wc_half half = op->instruction->operands[0].half;
    return half == WC_HALF_LOW ? 0xffff : half == WC_HALF_HIGH ? 0xffff0000 : UINT32_MAX;
}

emu_destination emu_destination_of(const emu_wave *wave, const emu_op *op) {
    emu_destination to = {.lanes = emu_exec(wave)};
    if (emu_has_vector_result(op))
        to.vgpr = emu_vgpr_index(&op->instruction->operands[0]);
    if (op->kind == EMU_OP_lanes && op->instruction->opcode->form == WC_FORM_WRITELANE)
        to.lanes = UINT64_C(1) << emu_written_lane(wave, op);
    const emu_valu_plan *plans[2];
    if (!emu_valu_plans_of(op, plans))
        return to;
    emu_vgpr unused;
    if (plans[0]->dpp)
        to.lanes = emu_lanes_gather(wave, plans[0]->dpp, wave->v[0], unused);
    if (emu_has_vector_result(op))
        to.vgpr = emu_indexed_vgpr(wave, op, to.vgpr, WC_INDEXED_RESULT, plans[0]->relative);
    return to;
}
