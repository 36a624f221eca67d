#include "arch/matrix.h"

#include "arch/formats.h"
#include "support/memory.h"
#include "support/text.h"

static unsigned along_size(const char *layout) {
    return 1U << strcspn(layout, "/");
}

static wc_matrix_operand describe_operand(wc_number_type type, const char *layout, unsigned across,
                                          unsigned least_pitch_bits, unsigned copies) {
    wc_matrix_operand operand = {.type = type, .layout = layout, .across = across, .copies = copies};
    const char *slash = strchr(layout, '/');
    operand.along = along_size(layout);
    operand.blocks = slash ? along_size(slash + 1) : 1;
    operand.elements = 1;
    for (const char *bit = layout; *bit; bit++)
        operand.elements *= *bit == 'e' ? 2 : 1;
    operand.pitch_bits = WC_MAX(wc_number_bits(type), least_pitch_bits);
    operand.registers = ((operand.elements * operand.pitch_bits) + 31) / 32;
    return operand;
}

unsigned wc_matrix_size(const wc_matrix_row *row) {
    return row->is_mfma ? along_size(row->wave64.output) : 16;
}

/* Its input is null if the target lacks the instruction. */
static wc_matrix_layouts layouts_on(const wc_arch *arch, unsigned wave_size, const wc_matrix_row *row) {
    if (!wc_arch_has(arch, row->capability) || !wc_arch_has(arch, row->is_mfma ? "HasMFMA" : "HasWMMA"))
        return (wc_matrix_layouts){0};
    if (wc_arch_has(arch, "HasWMMAReplicatedOperands"))
        return (wc_matrix_layouts){.input = row->may_be_replicated ? "eeee" : NULL,
                                   .output = wave_size == 32 ? "4eee" : "45ee"};
    return wave_size == 32 ? row->wave32 : row->wave64;
}

bool wc_matrix_describe(const wc_arch *arch, unsigned wave_size, const wc_opcode *opcode,
                        wc_matrix_instruction *instruction) {
    const wc_matrix_row *row = opcode->matrix;
    const wc_matrix_layouts layouts = row ? layouts_on(arch, wave_size, row) : (wc_matrix_layouts){0};
    if (!layouts.input)
        return false;
    const bool replicated = wc_arch_has(arch, "HasWMMAReplicatedOperands");
    const unsigned size = wc_matrix_size(row), copies = replicated ? wave_size / size : 1;
    const char *a_layout = layouts.a ? layouts.a : layouts.input;
    *instruction = (wc_matrix_instruction){
        .mnemonic = opcode->name,
        .old_mnemonic = row->old_name ? row->old_name : opcode->name,
        .capability = row->capability,
        .wave_size = wave_size,
        .size = size,
        .k = along_size(layouts.input),
        .a = describe_operand(wc_number_flavour(arch, row->a), a_layout, size, 0, copies),
        .b = describe_operand(wc_number_flavour(arch, row->b), layouts.input, size, 0, copies),
        /* The replicated family gives even a 16-bit result a register of its own. */
        .d = describe_operand(row->d, layouts.output, size, replicated ? 32 : 0, 1),
        .narrow_input = row->narrow_input,
        .is_mfma = row->is_mfma,
        .is_sparse = row->is_sparse,
        .is_scaled = row->a_scale,
        .takes_signs = row->takes_signs,
        .takes_formats = row->takes_formats,
        .is_xf32 = row->is_xf32,
    };
    instruction->blocks = instruction->d.blocks;
    instruction->c =
        row->narrows_result ? describe_operand(WC_NUMBER_F32, layouts.output, size, 0, 1) : instruction->d;
    if (row->is_sparse)
        instruction->index =
            describe_operand(WC_NUMBER_U4, layouts.index ? layouts.index : a_layout + 1, size, 0, 1);
    if (row->a_scale) {
        instruction->a_scale = describe_operand(WC_NUMBER_E8M0, row->a_scale, size, 0, 1);
        instruction->b_scale = describe_operand(WC_NUMBER_E8M0, row->b_scale, size, 0, 1);
    }
    return true;
}

void wc_matrix_retype(const wc_matrix_instruction *instruction, wc_matrix_operand *input,
                      wc_number_type type) {
    const bool is_narrow = instruction->takes_formats && wc_number_bits(type) < 8;
    *input = describe_operand(type, is_narrow ? instruction->narrow_input : input->layout, input->across, 0,
                              input->copies);
}

static bool is_plain(const wc_matrix_instruction *instruction) {
    return !instruction->is_sparse && !instruction->is_scaled &&
           instruction->b.blocks == instruction->blocks && instruction->c.type == instruction->d.type;
}

bool wc_matrix_next(const wc_arch *arch, unsigned wave_size, size_t *cursor,
                    wc_matrix_instruction *instruction) {
    while (*cursor < wc_opcode_count)
        if (wc_matrix_describe(arch, wave_size, &wc_opcodes[(*cursor)++], instruction) &&
            is_plain(instruction))
            return true;
    return false;
}

bool wc_matrix_find(const wc_arch *arch, unsigned wave_size, const char *mnemonic,
                    wc_matrix_instruction *instruction) {
    const wc_opcode *opcode = wc_opcode_find(mnemonic);
    return opcode && wc_matrix_describe(arch, wave_size, opcode, instruction);
}

wc_matrix_place wc_matrix_locate(const wc_matrix_operand *operand, unsigned block, unsigned across,
                                 unsigned along) {
    wc_matrix_place place = {.lane = across};
    unsigned index = (block * operand->along) + along;
    unsigned element_bit = 0;
    for (const char *bit = operand->layout; *bit; bit++) {
        if (*bit == '/')
            continue;
        if (*bit == 'e')
            place.element |= (index & 1) << element_bit++;
        else
            place.lane |= (index & 1) << (*bit - '0');
        index >>= 1;
    }
    return place;
}

unsigned wc_matrix_along(const wc_matrix_operand *operand, wc_matrix_place place) {
    unsigned along = 0;
    for (unsigned bit = 1; bit < operand->along; bit *= 2) {
        wc_matrix_place of_bit = wc_matrix_locate(operand, 0, 0, bit);
        if ((of_bit.lane & place.lane) || (of_bit.element & place.element))
            along |= bit;
    }
    return along;
}
