#include "trace/op_text.h"

#include <inttypes.h>
#include <string.h>

#include "emulator/source.h"
#include "machine/calls.h"
#include "machine/vgpr.h"
#include "trace/readings.h"

#define INDENT "      "

enum { PLACE_WIDTH = 20 };

/* The innermost line that is the user's, inlined or calling; in a library's kernel, the innermost. */
static const emu_source_line *own_line(const emu_wave *wave, const emu_op *op) {
    const emu_module *module = op->block->routine->module;
    const emu_source_line *innermost = emu_source_line_at(module, op->address), *line = innermost;
    for (const emu_frame *call = wave->call;; call = call->caller) {
        for (; line; line = line->inlined_at)
            if (line->line && !emu_is_system_source(line->file))
                return line;
        if (!call)
            return innermost && innermost->line ? innermost : NULL;
        line = emu_source_line_at(module, call->op->address);
    }
}

void emu_append_issue(wc_text *text, const emu_wave *wave, const emu_op *op) {
    const size_t start = text->length;
    const emu_source_line *line = own_line(wave, op);
    if (line)
        wc_text_printf(text, "%s:%u", basename(line->file), line->line);
    else
        wc_text_printf(text, "-");
    const size_t width = text->length - start;
    if (op->block->routine->module->has_line_table && width < PLACE_WIDTH)
        wc_text_printf(text, "%*s", (int)(PLACE_WIDTH - width), "");
    wc_text_printf(text, "  0x%" PRIx64 "  exec=%0*" PRIx64 "  %s\n", op->address, (int)wave->lanes / 4,
                   emu_exec(wave), op->instruction->text);
}

static void append_register(wc_text *text, wc_operand_kind kind, unsigned first, unsigned count) {
    static const struct {
        unsigned first, count;
        const char *name;
    } special[] = {{WC_SGPR_VCC, 2, "vcc"},
                   {WC_SGPR_VCC, 1, "vcc_lo"},
                   {WC_SGPR_VCC + 1, 1, "vcc_hi"},
                   {WC_SGPR_EXEC, 2, "exec"},
                   {WC_SGPR_EXEC, 1, "exec_lo"},
                   {WC_SGPR_EXEC + 1, 1, "exec_hi"},
                   {WC_SGPR_M0, 1, "m0"},
                   {WC_SGPR_SCC, 1, "scc"},
                   {WC_SGPR_FLAT_SCRATCH, 2, "flat_scratch"},
                   {WC_SGPR_FLAT_SCRATCH, 1, "flat_scratch_lo"},
                   {WC_SGPR_FLAT_SCRATCH + 1, 1, "flat_scratch_hi"}};
    for (size_t i = 0; kind == WC_OPERAND_SGPR && i < WC_COUNT(special); i++) {
        if (special[i].first == first && special[i].count == count) {
            wc_text_printf(text, "%s", special[i].name);
            return;
        }
    }
    const bool is_ttmp = kind == WC_OPERAND_SGPR && first >= WC_SGPR_TTMP && first < WC_SGPR_M0;
    const char *file = is_ttmp ? "ttmp" : kind == WC_OPERAND_SGPR ? "s" : kind == WC_OPERAND_AGPR ? "a" : "v";
    first -= is_ttmp ? WC_SGPR_TTMP : 0;
    if (count == 1)
        wc_text_printf(text, "%s%u", file, first);
    else
        wc_text_printf(text, "%s[%u:%u]", file, first, first + count - 1);
}

/* Reads one or two registers. An SGPR is lane 0. */
static emu_lane_values values_of(const emu_wave *wave, const wc_operand *held, uint64_t lanes) {
    emu_lane_values values = {.lanes = held->kind == WC_OPERAND_SGPR ? 1 : lanes};
    EMU_FOR_ACTIVE(lane, values.lanes) {
        for (unsigned i = 0; i < held->count; i++) {
            const uint32_t word = held->kind == WC_OPERAND_SGPR ? wave->s[held->first + i]
                                                                : wave->v[emu_vgpr_index(held) + i][lane];
            values.bits[lane] |= (uint64_t)word << 32 * i;
        }
    }
    return values;
}

static void keep_bytes(emu_lane_values *values, wc_half half, unsigned bytes) {
    EMU_FOR_ACTIVE(lane, values->lanes)
        values->bits[lane] = values->bits[lane] >> (half == WC_HALF_HIGH ? 16 : 0) & ((1U << 8 * bytes) - 1);
}

/* `narrow_bytes` is 1 or 2 if only so much of the register matters, and otherwise 0. */
typedef struct shown_registers {
    wc_operand operand;
    emu_reading reading;
    unsigned narrow_bytes;
    emu_reading (*guess)(const emu_op *op, const wc_operand *held);
    uint64_t lanes;
} shown_registers;

static bool is_pointer(const emu_wave *wave, const wc_operand *held) {
    return held->kind == WC_OPERAND_SGPR &&
           emu_memory_find(wave->group->launch->accessor, emu_scalar_pair(wave, held->first),
                           &(emu_region){0});
}

/* Shows the value that starts at `held`, and returns how many registers it takes. */
static unsigned append_register_value(wc_text *text, const emu_wave *wave, const emu_op *op,
                                      const shown_registers *shown, wc_operand held) {
    const unsigned left = shown->operand.first + shown->operand.count - held.first;
    emu_reading reading = shown->reading.type ? shown->reading : shown->guess(op, &held);
    if (wc_type_registers(reading.type) > left ||
        (shown->narrow_bytes && reading.is_guess && (shown->narrow_bytes == 1 || !reading.is_pair)))
        reading = (emu_reading){0};
    if (!reading.type && left >= 2 && is_pointer(wave, &held))
        reading.type = WC_TYPE_u64;
    held.count = (uint16_t)WC_MAX(wc_type_registers(reading.type), 1U);
    emu_lane_values values = values_of(wave, &held, shown->lanes);
    if (shown->narrow_bytes) {
        keep_bytes(&values, held.half, shown->narrow_bytes);
        reading.is_pair = false;
    }
    if (!reading.type)
        reading = held.kind != WC_OPERAND_SGPR && emu_look_like_floats(&values)
                      ? (emu_reading){.type = WC_TYPE_f32, .is_guess = true}
                      : (emu_reading){.type = WC_TYPE_u32};
    values.reading = reading;
    append_register(text, held.kind, held.first, held.count);
    wc_text_printf(text, "%s = ", held.half == WC_HALF_HIGH ? ".h" : held.half == WC_HALF_LOW ? ".l" : "");
    if (held.kind == WC_OPERAND_SGPR)
        emu_append_value(text, values.bits[0], reading);
    else
        emu_append_lanes(text, &values);
    return held.count;
}

/* Each VGPR has a line to itself, and SGPRs share one. */
static void append_registers(wc_text *text, const emu_wave *wave, const emu_op *op, const char *label,
                             const shown_registers *shown) {
    const bool is_scalar = shown->operand.kind == WC_OPERAND_SGPR;
    wc_operand held = shown->operand;
    held.count = 1;
    while (held.first < shown->operand.first + shown->operand.count) {
        wc_text_printf(text, "%s%s", is_scalar && held.first > shown->operand.first ? "  " : INDENT, label);
        held.first += (uint16_t)append_register_value(text, wave, op, shown, held);
    }
    wc_text_printf(text, "%s", is_scalar ? "\n" : "");
}

static void append_stored_data(wc_text *text, const emu_wave *wave, const emu_op *op,
                               const emu_memory_event *event) {
    const uintptr_t vgpr = ((uintptr_t)event->data - (uintptr_t)wave->v) / sizeof(emu_vgpr);
    /* A load to LDS carries its data in no register. */
    if (vgpr >= EMU_VECTOR_REGISTERS) {
        for (unsigned word = 0; word < (event->bytes + 3) / 4; word++) {
            emu_lane_values values = {.lanes = event->lanes, .reading.type = WC_TYPE_u32};
            EMU_FOR_ACTIVE(lane, event->lanes)
                values.bits[lane] = event->data[word][lane];
            wc_text_printf(text, INDENT "data = ");
            emu_append_lanes(text, &values);
        }
        return;
    }
    const wc_instruction *instruction = op->instruction;
    shown_registers shown = {.operand = {.kind = vgpr < EMU_FIRST_AGPR ? WC_OPERAND_VGPR : WC_OPERAND_AGPR,
                                         .first = vgpr % EMU_FIRST_AGPR,
                                         .count = (uint16_t)((event->bytes + 3) / 4),
                                         .half = instruction->opcode->half},
                             .reading = emu_reading_of_result(instruction, 0),
                             .narrow_bytes = event->bytes < 4 ? event->bytes : 0,
                             .guess = emu_reading_by_last_write,
                             .lanes = event->lanes};
    for (unsigned i = 0; i < instruction->explicit_count; i++)
        if (instruction->operands[i].half && wc_operands_overlap(&instruction->operands[i], &shown.operand))
            shown.operand.half = instruction->operands[i].half;
    append_registers(text, wave, op, "data ", &shown);
}

void emu_append_access(wc_text *text, const emu_wave *wave, const emu_op *op, const emu_memory_event *event) {
    static const char *const spaces[] = {
        [EMU_SPACE_GLOBAL] = "global", [EMU_SPACE_LDS] = "LDS", [EMU_SPACE_SCRATCH] = "scratch"};
    const bool is_atomic = event->access == WC_ACCESS_ATOMIC || event->access == WC_ACCESS_ATOMIC_RETURN;
    wc_text_printf(text, INDENT "%s %s",
                   is_atomic     ? "atomic"
                   : event->data ? "store"
                                 : "load",
                   spaces[event->space]);
    /* Counted from the start of the allocation, an address shows its index, and is the same in every run. */
    emu_region region = {0};
    if (event->space == EMU_SPACE_GLOBAL &&
        emu_memory_find(wave->group->launch->accessor,
                        event->base + event->offsets[emu_first_lane(event->lanes)], &region))
        wc_text_printf(text, " 0x%" PRIx64, region.start);
    wc_text_printf(text, " + ");
    emu_lane_values offsets = {.lanes = event->lanes, .reading = {.type = WC_TYPE_u64, .is_offset = true}};
    EMU_FOR_ACTIVE(lane, event->lanes)
        offsets.bits[lane] = event->base + event->offsets[lane] - region.start;
    if (event->is_scalar)
        wc_text_printf(text, "%" PRIu64 "\n", offsets.bits[0]);
    else
        emu_append_lanes(text, &offsets);
    if (event->data)
        append_stored_data(text, wave, op, event);
}

static bool is_lane_mask(const wc_instruction *instruction, const wc_operand *result) {
    const wc_opcode *opcode = instruction->opcode;
    return result->kind == WC_OPERAND_SGPR &&
           ((result->first == WC_SGPR_EXEC || result->first == WC_SGPR_VCC) ? result->count <= 2
                                                                            : opcode->form == WC_FORM_VALU);
}

static void append_result(wc_text *text, const emu_wave *wave, const emu_op *op, unsigned index,
                          uint64_t lanes) {
    const wc_instruction *instruction = op->instruction;
    shown_registers shown = {
        .operand = instruction->operands[index], .guess = emu_reading_by_next_use, .lanes = lanes};
    wc_operand *result = &shown.operand;
    if (is_lane_mask(instruction, result)) {
        wc_text_printf(text, INDENT);
        append_register(text, result->kind, result->first, result->count);
        wc_text_printf(text, " = 0x%0*" PRIx64 "\n", 8 * result->count, values_of(wave, result, 1).bits[0]);
        return;
    }
    if (!result->implicit) {
        shown.reading = emu_reading_of_result(instruction, index);
        const wc_indexed always = instruction->opcode->indexed;
        if (always || (result->kind != WC_OPERAND_SGPR && instruction->unit == WC_UNIT_VALU))
            result->first += (uint16_t)emu_operand_index(wave, WC_INDEXED_RESULT, always);
    }
    if (result->half || (wc_type_is_narrow(shown.reading.type) && !shown.reading.is_pair))
        shown.narrow_bytes = 2;
    if (result->kind == WC_OPERAND_SGPR || lanes)
        append_registers(text, wave, op, "", &shown);
}

void emu_append_results(wc_text *text, const emu_wave *wave, const emu_op *op, uint64_t active) {
    const wc_instruction *instruction = op->instruction;
    const wc_opcode *opcode = instruction->opcode;
    const uint64_t lanes = opcode->ignores_exec || opcode->matrix ? wave->all_lanes : active;
    for (unsigned i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i].written && wc_operand_is_register(&instruction->operands[i]))
            append_result(text, wave, op, i, lanes);
    if (op->transfers_control && wc_opcode_ends_block(opcode) && wave->state != EMU_WAVE_ENDED &&
        wave->next != op + 1)
        wc_text_printf(text, INDENT "jumps to 0x%" PRIx64 "\n", wave->next->address);
}
