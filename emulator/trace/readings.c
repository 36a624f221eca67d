#include "trace/readings.h"

#include <math.h>

#include "arch/formats.h"
#include "arch/matrix.h"
#include "machine/vgpr.h"

enum { SEARCHED_OPS = 200 };

static const wc_opcode *opcode_of(const wc_instruction *instruction, unsigned operand) {
    return instruction->dual_opcode && operand >= instruction->dual_operand ? instruction->dual_opcode
                                                                            : instruction->opcode;
}

static emu_reading reading_as(wc_type type, bool is_packed) {
    if (wc_type_is_pair(type))
        return (emu_reading){.type = type == WC_TYPE_f16x2 ? WC_TYPE_f16 : WC_TYPE_bf16, .is_pair = true};
    return (emu_reading){.type = type == WC_TYPE_h16 ? WC_TYPE_f16 : type,
                         .is_pair = is_packed && wc_type_is_narrow(type)};
}

static wc_type type_of_matrix(wc_number_type format) {
    return format == WC_NUMBER_F32    ? WC_TYPE_f32
           : format == WC_NUMBER_F64  ? WC_TYPE_f64
           : format == WC_NUMBER_F16  ? WC_TYPE_f16x2
           : format == WC_NUMBER_BF16 ? WC_TYPE_bf16x2
           : format == WC_NUMBER_I32  ? WC_TYPE_i32
                                      : WC_TYPE_none;
}

/* Where a modifier chooses the half, both are shown. */
static bool may_use_either_half(const wc_instruction *instruction, unsigned operand) {
    const wc_opcode *opcode = opcode_of(instruction, operand);
    return opcode->is_packed ||
           (!instruction->operands[operand].half &&
            (opcode->half || instruction->is_sdwa || wc_instruction_modifier(instruction, "op_sel")));
}

emu_reading emu_reading_of_result(const wc_instruction *instruction, unsigned operand) {
    const wc_opcode *opcode = opcode_of(instruction, operand);
    const wc_type type = opcode->matrix      ? type_of_matrix(opcode->matrix->d)
                         : opcode->operation ? opcode->operation->result
                                             : opcode->atomic.type;
    /* Moves, selections and logic have this type too, whatever they carry. */
    return reading_as(type == WC_TYPE_u32 ? WC_TYPE_none : type, may_use_either_half(instruction, operand));
}

static emu_reading reading_of_source(const wc_instruction *instruction, unsigned operand) {
    const wc_opcode *opcode = opcode_of(instruction, operand);
    if (instruction->operands[operand].written)
        return emu_reading_of_result(instruction, operand);
    unsigned place = 0;
    while (place < operand && !instruction->operands[operand - place - 1].written)
        place++;
    if (opcode->matrix)
        return reading_as(type_of_matrix(place < 2 ? opcode->matrix->a : opcode->matrix->d), false);
    const bool is_typed = opcode->operation && !opcode->mixed_with && place < 3;
    return reading_as(is_typed ? opcode->operation->sources[place] : WC_TYPE_none, true);
}

/* A double starts at an even distance from its operand's first register. */
static emu_reading as_guess(emu_reading reading, const wc_operand *operand, const wc_operand *held) {
    const bool fits = wc_type_registers(reading.type) < 2 || (held->first - operand->first) % 2 == 0;
    reading.is_guess = true;
    reading.is_pair = wc_type_is_narrow(reading.type);
    return emu_type_is_float(reading.type) && fits ? reading : (emu_reading){0};
}

emu_reading emu_reading_by_next_use(const emu_op *op, const wc_operand *held) {
    const emu_routine *routine = op->block->routine;
    for (const emu_op *user = op + 1; user < routine->ops + routine->op_count && user - op <= SEARCHED_OPS;
         user++) {
        const wc_instruction *instruction = user->instruction;
        bool is_overwritten = false;
        for (unsigned i = 0; i < instruction->explicit_count; i++) {
            const wc_operand *operand = &instruction->operands[i];
            if (!wc_operands_overlap(operand, held))
                continue;
            if (operand->read)
                return as_guess(reading_of_source(instruction, i), operand, held);
            is_overwritten = true;
        }
        if (is_overwritten)
            break;
    }
    return (emu_reading){0};
}

emu_reading emu_reading_by_last_write(const emu_op *op, const wc_operand *held) {
    for (const emu_op *writer = op; writer > op->block->routine->ops && op - writer < SEARCHED_OPS;) {
        const wc_instruction *instruction = (--writer)->instruction;
        for (unsigned i = 0; i < instruction->explicit_count; i++)
            if (instruction->operands[i].written && wc_operands_overlap(&instruction->operands[i], held))
                return as_guess(emu_reading_of_result(instruction, i), &instruction->operands[i], held);
    }
    return (emu_reading){0};
}

bool emu_look_like_floats(const emu_lane_values *values) {
    bool any = false;
    EMU_FOR_ACTIVE(lane, values->lanes) {
        const float magnitude = fabsf(wc_f32_from_bits((uint32_t)values->bits[lane]));
        if (values->bits[lane] && !(magnitude >= 0x1p-20F && magnitude <= 0x1p24F))
            return false;
        any |= values->bits[lane] != 0;
    }
    return any;
}
