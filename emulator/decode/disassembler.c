#include "decode/disassembler.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine/grid.h"
#include "support/llvm.h"

/* A line is "\tv_mov_b32_e32 v0, 0    // 000000001600: 7E000280". */
static void visit_lines(char *listing, emu_line_visitor *visit, void *context) {
    for (char *line = strsep(&listing, "\n"); line; line = strsep(&listing, "\n")) {
        char *comment = line[0] == '\t' ? strstr(line, "//") : NULL;
        if (!comment)
            continue;
        const uint64_t address = strtoull(comment + 2, NULL, 16);
        while (comment[-1] == ' ')
            comment--;
        *comment = '\0';
        visit(context, address, line + 1);
    }
}

static bool disassemble(const emu_module *module, const uint8_t *elf, unsigned wave_size, uint64_t start,
                        uint64_t end, wc_text *listing, wc_error *error) {
    /* The same bytes print differently under these features: s4 or s[4:5], v128 or v0.h. */
    char features[64], from[48], to[48];
    snprintf(features, sizeof features, "--mattr=+wavefrontsize%u%s", wave_size,
             wc_arch_has(module->arch, "HasTrue16") ? ",+real-true16" : "");
    snprintf(from, sizeof from, "--start-address=%" PRIu64, start);
    snprintf(to, sizeof to, "--stop-address=%" PRIu64, end);
    const char *const argv[] = {
        "llvm-objdump", "--disassemble", "--disassemble-zeroes", features, from, to, wc_llvm_input, NULL};
    return wc_llvm_run(argv, elf, module->elf_size, listing, error);
}

/* By the upper half of its first word, on gfx10 and from gfx11 on. */
static bool is_permlane16(unsigned long word) {
    return word >> 16 == 0xd777 || word >> 16 == 0xd778 || word >> 16 == 0xd65b || word >> 16 == 0xd65c;
}

/* LLVM 15 sets the abs and neg bits of a v_permlane16 or v_permlanex16 that has bound control. They mean
 * nothing there, but later disassemblers reject them. Clears them in a copy of the file, wherever the listing
 * shows one rejected, and returns whether there was any. */
static bool clear_stray_bits(const emu_module *module, const char *listing, uint64_t end, uint8_t **copy) {
    const uint64_t stray_bits = 7ULL << 61 | 7U << 8;
    bool found = false;
    for (const char *line = listing; (line = strstr(line, "\t.long 0xd")); line++) {
        const char *comment = strstr(line, "//");
        const uint64_t address = comment ? strtoull(comment + 2, NULL, 16) : end;
        uint64_t bits = 0;
        if (address + sizeof bits > end || !is_permlane16(strtoul(line + strlen("\t.long "), NULL, 16)))
            continue;
        memcpy(&bits, emu_host_pointer(module->base + address), sizeof bits);
        const uint64_t cleared = bits & ~stray_bits;
        if (!*copy)
            *copy = memcpy(wc_calloc(module->elf_size, 1), module->elf, module->elf_size);
        const uint8_t *past = *copy + module->elf_size;
        for (uint8_t *at = *copy;
             cleared != bits && (at = memmem(at, (size_t)(past - at), &bits, sizeof bits));) {
            at = mempcpy(at, &cleared, sizeof cleared);
            found = true;
        }
    }
    return found;
}

bool emu_disassemble(const emu_module *module, unsigned wave_size, uint64_t start, uint64_t end,
                     emu_line_visitor *visit, void *context, wc_error *error) {
    wc_text listing = {0};
    uint8_t *copy = NULL;
    bool decoded = false;
    do {
        wc_text_free(&listing);
        decoded = disassemble(module, copy ? copy : module->elf, wave_size, start, end, &listing, error);
    } while (decoded && clear_stray_bits(module, wc_text_string(&listing), end, &copy));
    if (decoded)
        visit_lines(listing.data, visit, context);
    wc_text_free(&listing);
    free(copy);
    return decoded;
}
