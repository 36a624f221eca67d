#include "decode/disassembler.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/file.h"
#include "support/process.h"

enum { TIMEOUT_SECONDS = 120 };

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

static bool run_objdump(const char *const argv[], wc_process_result *result, wc_error *error) {
    if (!wc_process_run(argv, TIMEOUT_SECONDS, result, error))
        return false;
    if (result->signal)
        return wc_error_set(error, "%s crashed on this code (%s)", argv[0], strsignal(result->signal));
    const char *complaint = wc_text_string(&result->errors);
    complaint += strspn(complaint, "\n");
    return result->exit_code == 0 ||
           wc_error_set(error, "%s failed: %.*s", argv[0], (int)strcspn(complaint, "\n"), complaint);
}

bool emu_disassemble(const emu_module *module, unsigned wave_size, uint64_t start, uint64_t end,
                     emu_line_visitor *visit, void *context, wc_error *error) {
    char *objdump = wc_find_llvm_tool("llvm-objdump", error);
    wc_memory_file file;
    if (!objdump || !wc_memory_file_open(&file, module->elf, module->elf_size, error)) {
        free(objdump);
        return false;
    }
    /* The same bytes print differently under these features: s4 or s[4:5], v128 or v0.h. */
    char features[64], from[48], to[48];
    snprintf(features, sizeof features, "--mattr=+wavefrontsize%u%s", wave_size,
             wc_arch_has(module->arch, "HasTrue16") ? ",+real-true16" : "");
    snprintf(from, sizeof from, "--start-address=%" PRIu64, start);
    snprintf(to, sizeof to, "--stop-address=%" PRIu64, end);
    const char *const argv[] = {
        objdump, "--disassemble", "--disassemble-zeroes", features, from, to, file.path, NULL};

    wc_process_result result;
    const bool decoded = run_objdump(argv, &result, error);
    if (decoded)
        visit_lines(result.output.data, visit, context);
    wc_process_result_free(&result);
    wc_memory_file_close(&file);
    free(objdump);
    return decoded;
}
