/* Generators write one spelling of each instruction, gfx11's. The listing has the target's own, so that it
 * reads like the target's disassembly and the hazard tables know it. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "emitter_state.h"

typedef struct renaming {
    const char *from, *to;
} renaming;

static const renaming unsized_prefixes[] = {
    {"ds_load_2addr_stride64_", "ds_read2st64_"},
    {"ds_store_2addr_stride64_", "ds_write2st64_"},
    {"ds_load_2addr_", "ds_read2_"},
    {"ds_store_2addr_", "ds_write2_"},
    {"ds_load_", "ds_read_"},
    {"ds_store_", "ds_write_"},
    {"s_and_not1_", "s_andn2_"},
    {"s_or_not1_", "s_orn2_"},
    {"global_atomic_add_u32", "global_atomic_add"},
    {0},
};

/* What follows load_ or store_ in scalar and vector memory instructions. */
static const renaming unsized_widths[] = {
    {"b8", "byte"},
    {"u8", "ubyte"},
    {"i8", "sbyte"},
    {"b16", "short"},
    {"u16", "ushort"},
    {"i16", "sshort"},
    {"b32", "dword"},
    {"b64", "dwordx2"},
    {"b96", "dwordx3"},
    {"b128", "dwordx4"},
    {"b256", "dwordx8"},
    {"b512", "dwordx16"},
    {"d16_b16", "short_d16"},
    {"d16_hi_b16", "short_d16_hi"},
    {0},
};

static const renaming implicit_no_carry[] = {
    {"v_add_nc_u32", "v_add_u32"},        {"v_sub_nc_u32", "v_sub_u32"},
    {"v_subrev_nc_u32", "v_subrev_u32"},  {"v_add_co_ci_u32", "v_addc_co_u32"},
    {"v_sub_co_ci_u32", "v_subb_co_u32"}, {0},
};

static const renaming explicit_scalar_carry[] = {
    {"s_add_u32", "s_add_co_u32"},
    {"s_sub_u32", "s_sub_co_u32"},
    {"s_add_i32", "s_add_co_i32"},
    {"s_sub_i32", "s_sub_co_i32"},
    {"s_addc_u32", "s_add_co_ci_u32"},
    {"s_subb_u32", "s_sub_co_ci_u32"},
    {0},
};

/* Replaces `length` bytes at `at`, which points into `*text`. */
static void splice(char **text, const char *at, size_t length, const char *replacement) {
    char *spliced = wc_format("%.*s%s%s", (int)(at - *text), *text, replacement, at + length);
    free(*text);
    *text = spliced;
}

static void rename_prefix(char **mnemonic, const renaming *table) {
    for (; table->from; table++) {
        if (wc_starts_with(*mnemonic, table->from)) {
            splice(mnemonic, *mnemonic, strlen(table->from), table->to);
            return;
        }
    }
}

static void rename_width(char **mnemonic, const char *verb) {
    const char *found = strstr(*mnemonic, verb);
    if (!found)
        return;
    const char *width = found + strlen(verb);
    for (const renaming *row = unsized_widths; row->from; row++) {
        if (strcmp(width, row->from) == 0) {
            splice(mnemonic, width, strlen(width), row->to);
            return;
        }
    }
}

static void respell_mnemonic(const wc_emitter *e, char **mnemonic) {
    if (wc_ends_with(*mnemonic, "_lanes"))
        splice(mnemonic, strrchr(*mnemonic, '_'), strlen("_lanes"),
               e->kernel.wave_size == 64 ? "_b64" : "_b32");
    if (!target_has(e, "HasSizedMnemonics")) {
        rename_prefix(mnemonic, unsized_prefixes);
        rename_width(mnemonic, "_load_");
        rename_width(mnemonic, "_store_");
    }
    if (!target_has(e, "HasExplicitNC"))
        rename_prefix(mnemonic, implicit_no_carry);
    if (target_has(e, "HasExplicitScalarCO"))
        rename_prefix(mnemonic, explicit_scalar_carry);
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '.')
        length++;
    return length;
}

static void append_operands(const wc_emitter *e, wc_text *text, const char *operands) {
    while (*operands) {
        wc_span word = {operands, (unsigned)WC_MAX(word_length(operands), 1)};
        wc_text_append(text, word.start, word.length);
        if (e->kernel.wave_size == 32 && (wc_span_equals(word, "vcc") || wc_span_equals(word, "exec")))
            wc_text_printf(text, "_lo");
        operands += word.length;
    }
}

char *wc_respell(const wc_emitter *e, const char *instruction) {
    instruction += strspn(instruction, " \t");
    size_t length = word_length(instruction);
    char *mnemonic = wc_strndup(instruction, length);
    respell_mnemonic(e, &mnemonic);
    wc_text text = {0};
    wc_text_printf(&text, "%s", mnemonic);
    append_operands(e, &text, instruction + length);
    free(mnemonic);
    return wc_text_take(&text);
}
