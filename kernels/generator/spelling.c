/* Generators write one spelling of each instruction, gfx11's. The listing has the target's own, so that it
 * reads like the target's disassembly. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "emitter_state.h"

static void append_mnemonic(const wc_emitter *e, wc_text *text, const char *mnemonic, size_t length) {
    const size_t stem_length = wc_mnemonic_stem(mnemonic, length);
    char *stem = wc_strndup(mnemonic, stem_length);
    if (wc_ends_with(stem, "_lanes"))
        strcpy(strrchr(stem, '_'), e->kernel.wave_size == 64 ? "_b64" : "_b32"); /* NOLINT: it is shorter */
    wc_text_printf(text, "%s%.*s", wc_opcode_respell(e->kernel.arch, stem), (int)(length - stem_length),
                   mnemonic + stem_length);
    free(stem);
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
    wc_text text = {0};
    append_mnemonic(e, &text, instruction, length);
    append_operands(e, &text, instruction + length);
    return wc_text_take(&text);
}
