#include "decode/disassembler.h"

#include <gelf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "decode/unused_fields.h"
#include "support/llvm.h"
#include "support/memory.h"

/* Data among the code is rejected too, and each opcode costs two runs of LLVM. */
enum { MOST_ROUNDS = 12, MOST_OPCODES = 24 };
/* A scaled matrix instruction is two in one line: the load of its scales, and the product. */
enum { PAIR_BYTES = 16 };

typedef struct line {
    uint64_t address;
    const char *text;
} line;

typedef struct decoding {
    const emu_module *module;
    uint64_t start, end;
    char features[64];
    wc_text listing;
    WC_LIST(line) lines;
    /* Once an instruction has been rejected: a copy of the file to mend, and where `start` is in it. */
    uint8_t *copy;
    size_t offset;
    WC_LIST(emu_unused_fields) opcodes;
} decoding;

/* LLVM follows a VGPR with its whole number, in a comment, as if control only ever fell through. */
static void drop_remarks(char *text) {
    for (char *start = text, *end; (start = strstr(start, " /*")) && (end = strstr(start, "*/"));)
        memmove(start, end + 2, strlen(end + 2) + 1);
}

/* A line is "\tv_mov_b32_e32 v0, 0    // 000000001600: 7E000280". */
static void split_listing(decoding *d) {
    char *rest = d->listing.data;
    d->lines.count = 0;
    for (char *text = strsep(&rest, "\n"); text; text = strsep(&rest, "\n")) {
        char *comment = text[0] == '\t' ? strstr(text, "// ") : NULL;
        if (!comment)
            continue;
        WC_PUSH(&d->lines, (line){strtoull(comment + 2, NULL, 16), text + 1});
        while (comment[-1] == ' ')
            comment--;
        *comment = '\0';
        drop_remarks(text);
    }
}

static bool disassemble(decoding *d, const uint8_t *elf, wc_error *error) {
    char from[48], to[48];
    snprintf(from, sizeof from, "--start-address=%" PRIu64, d->start);
    snprintf(to, sizeof to, "--stop-address=%" PRIu64, d->end);
    const char *const argv[] = {
        "llvm-objdump", "--disassemble", "--disassemble-zeroes", d->features, from, to, wc_llvm_input, NULL};
    wc_text_free(&d->listing);
    if (!wc_llvm_run(argv, elf, d->module->elf_size, &d->listing, error))
        return false;
    split_listing(d);
    return true;
}

/* False unless one segment of the file holds all the code. */
static bool copy_file(decoding *d) {
    const size_t size = d->module->elf_size;
    d->copy = memcpy(wc_calloc(size, 1), d->module->elf, size);
    Elf *elf = elf_memory((char *)d->copy, size);
    GElf_Phdr segment;
    bool is_found = false;
    for (int i = 0; !is_found && gelf_getphdr(elf, i, &segment); i++) {
        d->offset = segment.p_offset + (d->start - segment.p_vaddr);
        is_found = segment.p_type == PT_LOAD && d->start >= segment.p_vaddr &&
                   d->end - segment.p_vaddr <= segment.p_filesz && d->offset <= size &&
                   d->end - d->start <= size - d->offset;
    }
    elf_end(elf);
    return is_found;
}

static emu_unused_fields unused_fields_of(decoding *d, emu_encoding rejected) {
    for (size_t i = 0; i < d->opcodes.count; i++)
        if (((uint32_t)rejected & d->opcodes.items[i].opcode_bits) == d->opcodes.items[i].opcode)
            return d->opcodes.items[i];
    if (d->opcodes.count == MOST_OPCODES)
        return (emu_unused_fields){0};
    const emu_unused_fields found = emu_find_unused_fields(d->module->arch, d->features, rejected);
    if (found.opcode_bits)
        WC_PUSH(&d->opcodes, found);
    return found;
}

static bool is_rejected(const line *at) {
    return wc_starts_with(at->text, ".long");
}

/* Writes the instruction at that offset of the code to `next`, mended if it can be. Returns where it then
 * ends. */
static size_t mend_one(decoding *d, size_t at, uint8_t *next) {
    const size_t left = d->end - d->start - at;
    emu_encoding encoding = 0;
    memcpy(&encoding, (const uint8_t *)d->module->elf + d->offset + at, WC_MIN(sizeof encoding, left));
    const emu_unused_fields unused = unused_fields_of(d, encoding);
    const size_t size = WC_MIN(unused.size >= PAIR_BYTES ? (size_t)PAIR_BYTES / 2 : unused.size, left);
    encoding = (encoding & ~unused.bits) | unused.values;
    memcpy(next + at, &encoding, size);
    return at + size;
}

/* Gives the unused fields of rejected instructions the values that LLVM wants, and returns whether the copy
 * changed. After a rejection LLVM may be out of step, and take an operand for an instruction. So each round
 * starts from the file's own bytes, and keeps a mend only while an instruction starts there. */
static bool mend(decoding *d) {
    const size_t size = d->end - d->start;
    const uint8_t *original = (const uint8_t *)d->module->elf + d->offset;
    uint8_t *current = d->copy + d->offset, *next = memcpy(wc_calloc(size, 1), original, size);
    for (size_t i = 0, mended_to = 0; i < d->lines.count; i++) {
        const size_t first = d->lines.items[i].address - d->start;
        const size_t end =
            i + 1 < d->lines.count ? WC_MIN(d->lines.items[i + 1].address - d->start, size) : size;
        const size_t step = end - first == PAIR_BYTES ? PAIR_BYTES / 2 : end - first;
        for (size_t at = first; at < end; at += step)
            if (at >= mended_to &&
                (is_rejected(&d->lines.items[i]) || memcmp(current + at, original + at, step) != 0))
                mended_to = mend_one(d, at, next);
    }
    const bool changed = memcmp(current, next, size) != 0;
    memcpy(current, next, size);
    free(next);
    return changed;
}

static bool decode(decoding *d, wc_error *error) {
    if (!disassemble(d, d->module->elf, error))
        return false;
    bool any_rejected = false;
    for (size_t i = 0; i < d->lines.count; i++)
        any_rejected |= is_rejected(&d->lines.items[i]);
    if (!any_rejected || !copy_file(d))
        return true;
    for (unsigned round = 0; mend(d); round++)
        if (round == MOST_ROUNDS || !disassemble(d, d->copy, error))
            return disassemble(d, d->module->elf, error);
    return true;
}

bool emu_disassemble(const emu_module *module, unsigned wave_size, uint64_t start, uint64_t end,
                     emu_line_visitor *visit, void *context, wc_error *error) {
    decoding d = {.module = module, .start = start, .end = end};
    /* The same bytes print differently under these features: s4 or s[4:5], v128 or v0.h. */
    snprintf(d.features, sizeof d.features, "--mattr=+wavefrontsize%u%s", wave_size,
             wc_arch_has(module->arch, "HasTrue16") ? ",+real-true16" : "");
    const bool decoded = decode(&d, error);
    for (size_t i = 0; decoded && i < d.lines.count; i++)
        visit(context, d.lines.items[i].address, d.lines.items[i].text);
    wc_text_free(&d.listing);
    free(d.lines.items);
    free(d.opcodes.items);
    free(d.copy);
    return decoded;
}
