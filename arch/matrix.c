/* Layouts are those of AMD's Matrix Instruction Calculator where it knows the target. For gfx950 and gfx1250
 * they are those of Composable Kernel and of AMD's rocjitsu emulator; docs/gemm.md says where these two
 * differ. */
#include "arch/matrix.h"

#include "arch/formats.h"
#include "support/memory.h"
#include "support/text.h"

typedef enum family { MFMA, WMMA_REPLICATED, WMMA } family;

typedef struct row {
    family family;
    unsigned wave_size;
    const char *mnemonic, *old_mnemonic, *capability;
    wc_number_type a, b, d;
    const char *input_layout, *output_layout;
} row;

/* clang-format off */
#define MFMA_ROW(name, old_name, capability, a, b, d, input, output) \
    {MFMA, 64, "v_mfma_" name, "v_mfma_" old_name, capability, WC_NUMBER_##a, WC_NUMBER_##b, WC_NUMBER_##d, input, output}
#define WMMA_ROW(family, wave_size, name, capability, a, b, d, input, output) \
    {family, wave_size, "v_wmma_" name, "v_wmma_" name, capability, WC_NUMBER_##a, WC_NUMBER_##b, WC_NUMBER_##d, input, output}

#define MFMA_OLD(name, old_name, capability, type, d, ...) MFMA_ROW(name, old_name, capability, type, type, d, __VA_ARGS__)
#define MFMA_NEW(name, capability, a, b, d, ...) MFMA_ROW(name, name, capability, a, b, d, __VA_ARGS__)
#define WMMA_COPIED(name, capability, a, b, d) \
    WMMA_ROW(WMMA_REPLICATED, 32, name, capability, a, b, d, "eeee", "4eee"), \
    WMMA_ROW(WMMA_REPLICATED, 64, name, capability, a, b, d, "eeee", "45ee")
#define WMMA_32(name, capability, a, b, d, input) WMMA_ROW(WMMA, 32, name, capability, a, b, d, input, "eee4")
#define WMMA_BOTH(name, capability, a, b, d, input32, input64) \
    WMMA_32(name, capability, a, b, d, input32), \
    WMMA_ROW(WMMA, 64, name, capability, a, b, d, input64, "ee54")
#define EACH_FP8(ROW, name, capability, ...) \
    ROW(name "_fp8_fp8", capability, E4M3, E4M3, __VA_ARGS__), ROW(name "_fp8_bf8", capability, E4M3, E5M2, __VA_ARGS__), \
    ROW(name "_bf8_fp8", capability, E5M2, E4M3, __VA_ARGS__), ROW(name "_bf8_bf8", capability, E5M2, E5M2, __VA_ARGS__)

static const row rows[] = {
    MFMA_OLD("f32_32x32x8_f16",     "f32_32x32x8f16",      "HasMFMA",                  F16,  F32, "ee5",     "ee5ee"),
    MFMA_OLD("f32_16x16x16_f16",    "f32_16x16x16f16",     "HasMFMA",                  F16,  F32, "ee45",    "ee45"),
    MFMA_OLD("f32_32x32x4_2b_f16",  "f32_32x32x4f16",      "HasMFMA",                  F16,  F32, "ee/5",    "ee5ee/e"),
    MFMA_OLD("f32_16x16x4_4b_f16",  "f32_16x16x4f16",      "HasMFMA",                  F16,  F32, "ee/45",   "ee45/ee"),
    MFMA_OLD("f32_4x4x4_16b_f16",   "f32_4x4x4f16",        "HasMFMA",                  F16,  F32, "ee/2345", "ee/2345"),
    MFMA_OLD("f32_32x32x2_f32",     "f32_32x32x2f32",      "HasMFMA",                  F32,  F32, "5",       "ee5ee"),
    MFMA_OLD("f32_16x16x4_f32",     "f32_16x16x4f32",      "HasMFMA",                  F32,  F32, "45",      "ee45"),
    MFMA_OLD("f32_32x32x1_2b_f32",  "f32_32x32x1f32",      "HasMFMA",                  F32,  F32, "/5",      "ee5ee/e"),
    MFMA_OLD("f32_16x16x1_4b_f32",  "f32_16x16x1f32",      "HasMFMA",                  F32,  F32, "/45",     "ee45/ee"),
    MFMA_OLD("f32_4x4x1_16b_f32",   "f32_4x4x1f32",        "HasMFMA",                  F32,  F32, "/2345",   "ee/2345"),
    MFMA_OLD("i32_32x32x4_2b_i8",   "i32_32x32x4i8",       "HasMFMA",                  I8,   I32, "ee/5",    "ee5ee/e"),
    MFMA_OLD("i32_16x16x4_4b_i8",   "i32_16x16x4i8",       "HasMFMA",                  I8,   I32, "ee/45",   "ee45/ee"),
    MFMA_OLD("i32_4x4x4_16b_i8",    "i32_4x4x4i8",         "HasMFMA",                  I8,   I32, "ee/2345", "ee/2345"),
    MFMA_OLD("f32_32x32x8_bf16",    "f32_32x32x8bf16_1k",  "HasMFMA_bf16_32x32x8_1k",  BF16, F32, "ee5",     "ee5ee"),
    MFMA_OLD("f32_16x16x16_bf16",   "f32_16x16x16bf16_1k", "HasMFMA_bf16_16x16x16_1k", BF16, F32, "ee45",    "ee45"),
    MFMA_OLD("f32_32x32x4_2b_bf16", "f32_32x32x4bf16_1k",  "HasMFMA_bf16_32x32x8_1k",  BF16, F32, "ee/5",    "ee5ee/e"),
    MFMA_OLD("f32_16x16x4_4b_bf16", "f32_16x16x4bf16_1k",  "HasMFMA_bf16_16x16x16_1k", BF16, F32, "ee/45",   "ee45/ee"),
    MFMA_OLD("f32_4x4x4_16b_bf16",  "f32_4x4x4bf16_1k",    "HasMFMA_bf16_16x16x16_1k", BF16, F32, "ee/2345", "ee/2345"),
    MFMA_OLD("f64_16x16x4_f64",     "f64_16x16x4f64",      "HasMFMA_f64",              F64,  F64, "45",      "45ee"),
    MFMA_OLD("f64_4x4x4_4b_f64",    "f64_4x4x4f64",        "HasMFMA_f64",              F64,  F64, "45/23",   "45/23"),

    MFMA_NEW("f32_32x32x4bf16",      "HasMFMA_bf16_32x32x4",  BF16, BF16, F32, "e5",      "ee5ee"),
    MFMA_NEW("f32_16x16x8bf16",      "HasMFMA_bf16_16x16x8",  BF16, BF16, F32, "e45",     "ee45"),
    MFMA_NEW("f32_32x32x2bf16",      "HasMFMA_bf16_32x32x4",  BF16, BF16, F32, "e/5",     "ee5ee/e"),
    MFMA_NEW("f32_16x16x2bf16",      "HasMFMA_bf16_16x16x8",  BF16, BF16, F32, "e/45",    "ee45/ee"),
    MFMA_NEW("f32_4x4x2bf16",        "HasMFMA_bf16_16x16x8",  BF16, BF16, F32, "e/2345",  "ee/2345"),
    MFMA_NEW("i32_32x32x8i8",        "HasMFMA_i8_16x16x16",   I8,   I8,   I32, "ee5",     "ee5ee"),
    MFMA_NEW("i32_16x16x16i8",       "HasMFMA_i8_16x16x16",   I8,   I8,   I32, "ee45",    "ee45"),
    MFMA_NEW("i32_32x32x16_i8",      "HasMFMA_i8_16x16x32",   I8,   I8,   I32, "eee5",    "ee5ee"),
    MFMA_NEW("i32_16x16x32_i8",      "HasMFMA_i8_16x16x32",   I8,   I8,   I32, "eee45",   "ee45"),
    MFMA_NEW("i32_32x32x32_i8",      "HasMFMA_i8_16x16x64",   I8,   I8,   I32, "eeee5",   "ee5ee"),
    MFMA_NEW("i32_16x16x64_i8",      "HasMFMA_i8_16x16x64",   I8,   I8,   I32, "eeee45",  "ee45"),
    MFMA_NEW("f32_32x32x4_xf32",     "HasMFMA_xf32",          F32,  F32,  F32, "e5",      "ee5ee"),
    MFMA_NEW("f32_16x16x8_xf32",     "HasMFMA_xf32",          F32,  F32,  F32, "e45",     "ee45"),
    MFMA_NEW("f32_32x32x16_f16",     "HasMFMA_32x32x16_f16",  F16,  F16,  F32, "eee5",    "ee5ee"),
    MFMA_NEW("f32_16x16x32_f16",     "HasMFMA_16x16x32_f16",  F16,  F16,  F32, "eee45",   "ee45"),
    MFMA_NEW("f32_32x32x16_bf16",    "HasMFMA_32x32x16_bf16", BF16, BF16, F32, "eee5",    "ee5ee"),
    MFMA_NEW("f32_16x16x32_bf16",    "HasMFMA_16x16x32_bf16", BF16, BF16, F32, "eee45",   "ee45"),
    EACH_FP8(MFMA_NEW, "f32_32x32x16", "HasMFMA_fp8",                     F32, "eee5",    "ee5ee"),
    EACH_FP8(MFMA_NEW, "f32_16x16x32", "HasMFMA_fp8",                     F32, "eee45",   "ee45"),
    MFMA_NEW("f32_32x32x64_f8f6f4",  "HasMFMA_f8f6f4",        E4M3, E4M3, F32, "eeee5e",  "ee5ee"),
    MFMA_NEW("f32_16x16x128_f8f6f4", "HasMFMA_f8f6f4",        E4M3, E4M3, F32, "eeee45e", "ee45"),

    WMMA_COPIED("f32_16x16x16_f16",   "HasWMMA_f32_16x16x16_f16",   F16,  F16,  F32),
    WMMA_COPIED("f32_16x16x16_bf16",  "HasWMMA_f32_16x16x16_f16",   BF16, BF16, F32),
    WMMA_COPIED("f16_16x16x16_f16",   "HasWMMA_f16_16x16x16_f16",   F16,  F16,  F16),
    WMMA_COPIED("bf16_16x16x16_bf16", "HasWMMA_bf16_16x16x16_bf16", BF16, BF16, BF16),
    WMMA_COPIED("i32_16x16x16_iu8",   "HasWMMA_i32_16x16x16_iu8",   I8,   I8,   I32),
    WMMA_COPIED("i32_16x16x16_iu4",   "HasWMMA_i32_16x16x16_iu8",   I4,   I4,   I32),

    WMMA_BOTH("f32_16x16x16_f16",   "HasWMMA_f32_16x16x16_f16",   F16,  F16,  F32,  "ee4e",  "ee45"),
    WMMA_BOTH("f32_16x16x16_bf16",  "HasWMMA_f32_16x16x16_f16",   BF16, BF16, F32,  "ee4e",  "ee45"),
    WMMA_BOTH("f16_16x16x16_f16",   "HasWMMA_f16_16x16x16_f16",   F16,  F16,  F16,  "ee4e",  "ee45"),
    WMMA_BOTH("bf16_16x16x16_bf16", "HasWMMA_bf16_16x16x16_bf16", BF16, BF16, BF16, "ee4e",  "ee45"),
    WMMA_BOTH("i32_16x16x16_iu8",   "HasWMMA_i32_16x16x16_iu8",   I8,   I8,   I32,  "eee4",  "ee54"),
    WMMA_BOTH("i32_16x16x16_iu4",   "HasWMMA_i32_16x16x16_iu8",   I4,   I4,   I32,  "eee4",  "eee4"),
    WMMA_BOTH("i32_16x16x32_iu4",   "HasWMMA_i32_16x16x16_iu8",   I4,   I4,   I32,  "eeee4", "eee54"),
    EACH_FP8(WMMA_BOTH, "f32_16x16x16", "HasWMMA_f32_16x16x16_f8",            F32,  "eee4",  "ee54"),

    WMMA_32("f32_16x16x4_f32",      "HasWMMA_f32_16x16x4_f32",    F32,  F32,  F32,  "e4"),
    WMMA_32("f32_16x16x32_f16",     "HasWMMA_f32_16x16x32_f16",   F16,  F16,  F32,  "eee4e"),
    WMMA_32("f32_16x16x32_bf16",    "HasWMMA_f32_16x16x32_f16",   BF16, BF16, F32,  "eee4e"),
    WMMA_32("f16_16x16x32_f16",     "HasWMMA_f16_16x16x32_f16",   F16,  F16,  F16,  "eee4e"),
    WMMA_32("bf16_16x16x32_bf16",   "HasWMMA_bf16_16x16x32_bf16", BF16, BF16, BF16, "eee4e"),
    WMMA_32("i32_16x16x64_iu8",     "HasWMMA_i32_16x16x64_iu8",   I8,   I8,   I32,  "eeee4e"),
    EACH_FP8(WMMA_32, "f32_16x16x64",  "HasWMMA_f32_16x16x64_f8",             F32,  "eeee4e"),
    EACH_FP8(WMMA_32, "f16_16x16x64",  "HasWMMA_f32_16x16x64_f8",             F16,  "eeee4e"),
    EACH_FP8(WMMA_32, "f32_16x16x128", "HasWMMA_f32_16x16x128_f8",            F32,  "eeee4ee"),
    EACH_FP8(WMMA_32, "f16_16x16x128", "HasWMMA_f32_16x16x128_f8",            F16,  "eeee4ee"),
    WMMA_32("f32_16x16x128_f8f6f4", "HasWMMA_f8f6f4",             E4M3, E4M3, F32,  "eeee4ee"),
};
/* clang-format on */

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
    operand.registers = operand.elements * operand.pitch_bits / 32;
    return operand;
}

static wc_matrix_instruction describe(const wc_arch *arch, const row *entry) {
    bool replicated = entry->family == WMMA_REPLICATED;
    unsigned size = along_size(entry->output_layout);
    unsigned copies = replicated ? entry->wave_size / size : 1;
    wc_matrix_instruction instruction = {
        .mnemonic = entry->mnemonic,
        .old_mnemonic = entry->old_mnemonic,
        .capability = entry->capability,
        .wave_size = entry->wave_size,
        .size = size,
        .k = along_size(entry->input_layout),
        .a = describe_operand(wc_number_flavour(arch, entry->a), entry->input_layout, size, 0, copies),
        .b = describe_operand(wc_number_flavour(arch, entry->b), entry->input_layout, size, 0, copies),
        /* The replicated family gives even a 16-bit result a register of its own. */
        .d = describe_operand(entry->d, entry->output_layout, size, replicated ? 32 : 0, 1),
        .is_mfma = entry->family == MFMA,
        .takes_signs = strstr(entry->mnemonic, "_iu") != NULL,
        .takes_formats = wc_ends_with(entry->mnemonic, "_f8f6f4"),
        .is_xf32 = wc_ends_with(entry->mnemonic, "_xf32"),
    };
    instruction.blocks = instruction.d.blocks;
    return instruction;
}

static bool target_has(const wc_arch *arch, unsigned wave_size, const row *entry) {
    return entry->wave_size == wave_size && wc_arch_has(arch, entry->capability) &&
           wc_arch_has(arch, entry->family == MFMA ? "HasMFMA" : "HasWMMA") &&
           wc_arch_has(arch, "HasWMMAReplicatedOperands") == (entry->family == WMMA_REPLICATED);
}

bool wc_matrix_next(const wc_arch *arch, unsigned wave_size, size_t *cursor,
                    wc_matrix_instruction *instruction) {
    while (*cursor < WC_COUNT(rows)) {
        const row *entry = &rows[(*cursor)++];
        if (target_has(arch, wave_size, entry)) {
            *instruction = describe(arch, entry);
            return true;
        }
    }
    return false;
}

bool wc_matrix_find(const wc_arch *arch, unsigned wave_size, const char *mnemonic,
                    wc_matrix_instruction *instruction) {
    for (const row *entry = rows; entry < rows + WC_COUNT(rows); entry++) {
        bool named = strcmp(entry->mnemonic, mnemonic) == 0 || strcmp(entry->old_mnemonic, mnemonic) == 0;
        if (named && target_has(arch, wave_size, entry)) {
            *instruction = describe(arch, entry);
            return true;
        }
    }
    return false;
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
