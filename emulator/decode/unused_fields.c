/* Nothing here knows an opcode. The fields that one may leave unused are tried with their idle values until
 * LLVM decodes the instruction. A field then counts as unused only if LLVM decodes no neighbouring value of
 * it as anything else, so an operand is never changed. */
#include "decode/unused_fields.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/descriptor.h"
#include "support/llvm.h"
#include "support/memory.h"

enum { MOST_FIELDS = 6, NULL_REGISTER = 0x7c, INLINE_ZERO = 0x80, FIRST_VGPR = 0x100 };

typedef struct field {
    unsigned first, bits;
    unsigned idle; /* what LLVM may want there instead of 0 */
} field;

typedef struct format {
    emu_generations generations;
    uint32_t prefix, prefix_bits, opcode_bits;
    field fields[MOST_FIELDS];
} format;

/* clang-format off */
#define VOP3_FIELDS {{0, 8, 0}, {8, 3, 0}, {32, 9, INLINE_ZERO}, {41, 9, INLINE_ZERO}, {50, 9, INLINE_ZERO}, {61, 3, 0}}
#define VOP3P_FIELDS {{0, 8, 0}, {14, 1, 1}, {50, 9, FIRST_VGPR}, {59, 2, 3}}
#define DS_FIELDS {{32, 8, 0}, {40, 8, 0}, {48, 8, 0}, {56, 8, 0}}
#define FLAT_FIELDS {{32, 8, 0}, {40, 8, 0}, {56, 8, 0}}
static const format formats[] = {
    /* SOPP, SOP1, VOP1 */
    {EMU_ANY_GFX,            0xbf800000, 0xff800000, 0xffff0000, {{0, 16, 0}}},
    {EMU_ANY_GFX,            0xbe800000, 0xff800000, 0xff80ff00, {{0, 8, INLINE_ZERO}, {16, 7, NULL_REGISTER}}},
    {EMU_ANY_GFX,            0x7e000000, 0xfe000000, 0xfe01fe00, {{0, 9, 0}, {17, 8, 0}}},
    {EMU_GFX9,               0xd0000000, 0xfc000000, 0xffff0000, VOP3_FIELDS},
    {EMU_FROM_GFX10,         0xd4000000, 0xfc000000, 0xffff0000, VOP3_FIELDS},
    {EMU_FROM_GFX10,         0xcc000000, 0xff000000, 0xffff0000, VOP3P_FIELDS},
    {EMU_ANY_GFX,            0xd8000000, 0xfc000000, 0xffff0000, DS_FIELDS},
    {EMU_BEFORE_GFX12,       0xdc000000, 0xfc000000, 0xfffff000, FLAT_FIELDS},
    /* gfx12's flat, global and scratch instructions; its images, among which are the tensors */
    {EMU_GFX12,              0xec000000, 0xfc000000, 0xffffc07f, {{32, 8, 0}, {55, 8, 0}, {64, 8, 0}}},
    {EMU_GFX12,              0xd0000000, 0xfc000000, 0xfc3fc000, {{0, 3, 1}, {22, 4, 1}, {32, 8, 0}, {41, 9, 0}, {56, 8, NULL_REGISTER}}},
};
/* clang-format on */

typedef struct trial {
    emu_encoding encoding;
    const char *text; /* what LLVM makes of it; null if it is rejected */
    unsigned size;
} trial;

typedef struct search {
    const wc_arch *arch;
    const char *features;
    const format *format;
    WC_LIST(trial) trials;
    wc_text listing;
} search;

static emu_encoding bits_of(const field *of) {
    return (((emu_encoding)1 << of->bits) - 1) << of->first;
}

static void append_word(wc_text *text, uint32_t word) {
    wc_text_printf(text, "%u %u %u %u\n", word & 0xff, word >> 8 & 0xff, word >> 16 & 0xff, word >> 24);
}

/* A line is "\tv_nop   ; encoding: [0x00,0x00,0x00,0x7e]". After a word that it rejects, LLVM decodes the
 * next. */
static void read_verdict(const search *s, char *line, trial *tried) {
    char *bytes = strstr(line, "; encoding: [");
    if (!bytes)
        return;
    *bytes = '\0';
    bytes += strlen("; encoding: ");
    uint32_t word = 0;
    unsigned size = 0;
    for (; *bytes == '[' || *bytes == ','; size++) {
        const uint32_t byte = (uint32_t)strtoul(bytes + 1, &bytes, 16);
        word |= size < sizeof word ? byte << 8 * size : 0;
    }
    if (!((word ^ (uint32_t)tried->encoding) & s->format->opcode_bits))
        *tried = (trial){tried->encoding, line, size};
}

/* Each trial stands between a marker with its number, and enough nops for the decoder to regain its step.
 * These two instructions have one encoding on every target. If LLVM fails, all count as rejected. */
static void decode_trials(search *s) {
    static const char marker[] = "\ts_movk_i32 s77, ";
    const uint32_t marker_word = 0xb04d0000, nop_word = 0xbf800000;
    wc_text input = {0};
    for (size_t i = 0; i < s->trials.count; i++) {
        append_word(&input, marker_word | (uint32_t)i);
        for (unsigned word = 0; word < 8; word++)
            append_word(&input, word < 4 ? (uint32_t)(s->trials.items[i].encoding >> 32 * word) : nop_word);
    }
    char processor[48];
    snprintf(processor, sizeof processor, "-mcpu=%s", wc_arch_processor(s->arch));
    const char *const argv[] = {"llvm-mc", "--disassemble", "--show-encoding", "-triple=amdgcn-amd-amdhsa",
                                processor, s->features,     wc_llvm_input,     NULL};
    wc_error error;
    wc_text_free(&s->listing);
    char *rest = wc_llvm_run(argv, input.data, input.length, &s->listing, &error) ? s->listing.data : NULL;
    wc_text_free(&input);
    for (size_t next = 0; rest && next < s->trials.count;) {
        const char *line = strsep(&rest, "\n");
        if (rest && wc_starts_with(line, marker) && strtoul(line + strlen(marker), NULL, 0) == next)
            read_verdict(s, strsep(&rest, "\n"), &s->trials.items[next++]);
    }
}

static void add_idle_values(search *s, emu_encoding encoding, const field *from) {
    if (from == s->format->fields + MOST_FIELDS || !from->bits) {
        WC_PUSH(&s->trials, (trial){.encoding = encoding});
        return;
    }
    const emu_encoding cleared = encoding & ~bits_of(from),
                       idle = cleared | (emu_encoding)from->idle << from->first;
    add_idle_values(s, encoding, from + 1);
    if (cleared != encoding)
        add_idle_values(s, cleared, from + 1);
    if (idle != encoding && idle != cleared)
        add_idle_values(s, idle, from + 1);
}

static unsigned fields_changed(const format *of, emu_encoding difference) {
    unsigned count = 0;
    for (const field *each = of->fields; each < of->fields + MOST_FIELDS; each++)
        count += (difference & bits_of(each)) != 0;
    return count;
}

static const trial *find_nearest(search *s, emu_encoding rejected) {
    add_idle_values(s, rejected, s->format->fields);
    decode_trials(s);
    const trial *nearest = NULL;
    for (const trial *tried = s->trials.items; tried < s->trials.items + s->trials.count; tried++)
        if (tried->text && (!nearest || fields_changed(s->format, tried->encoding ^ rejected) <
                                            fields_changed(s->format, nearest->encoding ^ rejected)))
            nearest = tried;
    return nearest;
}

static emu_encoding find_unused_bits(search *s, emu_encoding accepted) {
    const field *fields = s->format->fields;
    s->trials.count = 0;
    WC_PUSH(&s->trials, (trial){.encoding = accepted});
    for (const field *each = fields; each < fields + MOST_FIELDS; each++)
        for (unsigned bit = each->first; bit < each->first + each->bits; bit++)
            WC_PUSH(&s->trials, (trial){.encoding = accepted ^ (emu_encoding)1 << bit});
    decode_trials(s);
    const trial *first = s->trials.items, *tried = first + 1;
    emu_encoding unused = 0;
    for (const field *each = fields; first->text && each < fields + MOST_FIELDS; each++) {
        bool is_used = false;
        for (unsigned bit = 0; bit < each->bits; bit++, tried++)
            is_used |= tried->text && strcmp(tried->text, first->text) != 0;
        unused |= is_used ? 0 : bits_of(each);
    }
    return unused;
}

emu_unused_fields emu_find_unused_fields(const wc_arch *arch, const char *features, emu_encoding rejected) {
    const uint32_t word = (uint32_t)rejected;
    search s = {.arch = arch, .features = features, .format = formats};
    while (!(s.format->generations & emu_generation_of(arch)) ||
           (word & s.format->prefix_bits) != s.format->prefix)
        if (++s.format == formats + WC_COUNT(formats))
            return (emu_unused_fields){0};
    emu_unused_fields found = {.opcode = word & s.format->opcode_bits, .opcode_bits = s.format->opcode_bits};
    const trial *nearest = find_nearest(&s, rejected);
    if (nearest) {
        const trial accepted = *nearest;
        const emu_encoding unused = find_unused_bits(&s, accepted.encoding);
        if (!((accepted.encoding ^ rejected) & ~unused))
            found = (emu_unused_fields){found.opcode, found.opcode_bits, unused, accepted.encoding & unused,
                                        accepted.size};
    }
    free(s.trials.items);
    wc_text_free(&s.listing);
    return found;
}
