#include "checks/taint.h"

#include "arch/conversion.h"

emu_data_flow emu_data_flow_of(const wc_instruction *instruction) {
    const wc_opcode *opcode = instruction->opcode;
    const wc_operation *operation = opcode->operation;
    switch (opcode->form) {
    case WC_FORM_SALU: return operation->flags == WC_FLAG_IN ? EMU_SELECTS_BY_SCC : EMU_ACROSS_LANES;
    case WC_FORM_READLANE: return EMU_FROM_ONE_LANE;
    case WC_FORM_WRITELANE: return EMU_TO_ONE_LANE;
    case WC_FORM_VALU:
        if (operation->result == WC_TYPE_none)
            return EMU_COMPARES_LANES;
        return instruction->is_dpp ? EMU_ACROSS_LANES : EMU_WITHIN_LANES;
    case WC_FORM_SCALED_CONVERSION:
        return opcode->conversion->has_block_scale ? EMU_ACROSS_LANES : EMU_WITHIN_LANES;
    case WC_FORM_LOOKUP:
    case WC_FORM_READFIRSTLANE:
    case WC_FORM_PACKED_MOVE:
    case WC_FORM_SWAP: return EMU_WITHIN_LANES;
    default: return EMU_ACROSS_LANES;
    }
}

static emu_taint *taint_of(emu_register_taint *registers, const wc_operand *operand) {
    return operand->kind == WC_OPERAND_SGPR ? &registers->s[operand->first]
                                            : &registers->v[emu_vgpr_index(operand)];
}

static emu_taint of_sources(emu_register_taint *registers, const wc_operand *first, const wc_operand *end) {
    emu_taint all = {0};
    for (const wc_operand *operand = first; operand < end; operand++)
        for (unsigned i = 0; operand->read && wc_operand_is_register(operand) && i < operand->count; i++)
            for (unsigned origin = 0; origin < EMU_ORIGINS; origin++)
                all.lanes[origin] |= taint_of(registers, operand)[i].lanes[origin];
    return all;
}

emu_taint emu_taint_of_sources(emu_register_taint *registers, const wc_instruction *instruction) {
    return of_sources(registers, instruction->operands, instruction->operands + instruction->operand_count);
}

/* Every lane gets what any of `lanes` has. */
static emu_taint broadcast(emu_taint taint, uint64_t lanes) {
    for (unsigned origin = 0; origin < EMU_ORIGINS; origin++)
        taint.lanes[origin] = taint.lanes[origin] & lanes ? UINT64_MAX : 0;
    return taint;
}

/* `lanes` are those that the instruction works on. */
static void set_results(emu_register_taint *registers, const wc_operand *first, const wc_operand *end,
                        emu_taint taint, uint64_t lanes) {
    for (const wc_operand *operand = first; operand < end; operand++) {
        /* EXEC would spread it to all that follows; what is compared on the way there is forced instead. */
        if (!operand->written || !wc_operand_is_register(operand) ||
            (operand->kind == WC_OPERAND_SGPR && operand->first / 2 == WC_SGPR_EXEC / 2))
            continue;
        for (unsigned i = 0; i < operand->count; i++) {
            emu_taint *result = &taint_of(registers, operand)[i];
            if (operand->kind == WC_OPERAND_SGPR)
                *result = broadcast(taint, lanes);
            else if (operand->half) /* the other half keeps its own */
                for (unsigned origin = 0; origin < EMU_ORIGINS; origin++)
                    result->lanes[origin] |= taint.lanes[origin] & lanes;
            else
                emu_taint_assign(result, taint, lanes);
        }
    }
}

static uint64_t selected_lane(const emu_wave *wave, const wc_operand *operand) {
    const uint32_t lane =
        operand->kind == WC_OPERAND_SGPR ? wave->s[operand->first] : (uint32_t)operand->integer;
    return UINT64_C(1) << lane % wave->lanes;
}

void emu_taint_follow(emu_register_taint *registers, const emu_wave *wave,
                      const wc_instruction *instruction) {
    const wc_operand *first = instruction->operands, *end = first + instruction->operand_count;
    const uint64_t lanes = wc_unit_is_scalar(instruction->unit) ? UINT64_MAX : emu_exec(wave);
    if (instruction->access != WC_ACCESS_NONE) {
        set_results(registers, first, end, (emu_taint){0}, lanes);
        return;
    }
    if (instruction->dual_operand) {
        const wc_operand *second = first + instruction->dual_operand;
        const emu_taint x = of_sources(registers, first, second), y = of_sources(registers, second, end);
        set_results(registers, first, second, x, lanes);
        set_results(registers, second, end, y, lanes);
        return;
    }
    const emu_taint sources = of_sources(registers, first, end);
    switch (emu_data_flow_of(instruction)) {
    case EMU_FROM_ONE_LANE:
        set_results(registers, first, end, sources, selected_lane(wave, first + 2));
        break;
    case EMU_TO_ONE_LANE:
        set_results(registers, first, end, of_sources(registers, first + 1, end),
                    selected_lane(wave, first + 2));
        break;
    case EMU_ACROSS_LANES: set_results(registers, first, end, broadcast(sources, lanes), lanes); break;
    default: set_results(registers, first, end, sources, lanes);
    }
}
