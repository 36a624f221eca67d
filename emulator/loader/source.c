/* Names and places as the programmer wrote them. Both are courtesies, so a missing tool is no error. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/module.h"
#include "support/file.h"
#include "support/process.h"

enum { TOOL_TIMEOUT_SECONDS = 30 };

/* Replaces argv[0], an LLVM program's name, with its path. Null unless it ran and succeeded. */
static char *output_of(const char *argv[]) {
    char *path = wc_find_llvm_tool(argv[0], NULL);
    if (!path)
        return NULL;
    argv[0] = path;
    wc_process_result result;
    const bool ran = wc_process_run(argv, TOOL_TIMEOUT_SECONDS, &result, NULL) && result.exit_code == 0;
    char *output = ran && result.output.length ? wc_text_take(&result.output) : NULL;
    wc_process_result_free(&result);
    free(path);
    return output;
}

char *emu_module_source_line(const emu_module *module, uint64_t address) {
    wc_memory_file file;
    if (!module->has_line_table || !wc_memory_file_open(&file, module->elf, module->elf_size, NULL))
        return NULL;
    char number[24];
    snprintf(number, sizeof number, "0x%" PRIx64, address);
    char *frames =
        output_of((const char *[]){"llvm-symbolizer", "--functions=none", "--inlines", "--no-debuginfod",
                                   "--output-style=GNU", "--obj", file.path, number, NULL});
    wc_memory_file_close(&file);
    if (!frames)
        return NULL;

    wc_text lines = {0};
    char *rest = NULL;
    for (char *frame = strtok_r(frames, "\n", &rest); frame; frame = strtok_r(NULL, "\n", &rest))
        if (!wc_starts_with(frame, "??"))
            wc_text_printf(&lines, "%s%s", lines.length ? "\n    inlined at " : "", frame);
    free(frames);
    return lines.length ? wc_text_take(&lines) : NULL;
}

char *emu_demangle(const char *symbol) {
    char *name =
        wc_starts_with(symbol, "_Z") ? output_of((const char *[]){"llvm-cxxfilt", symbol, NULL}) : NULL;
    if (!name)
        return wc_strdup(symbol);
    name[strcspn(name, "\n")] = '\0';
    return name;
}
