/* From a listing to a code object, by spawning clang and lld. */
#include <stdlib.h>
#include <string.h>

#include "emitter_state.h"
#include "support/file.h"
#include "support/process.h"

enum { TIMEOUT_SECONDS = 120 };

const char *wc_wave_size_option(const wc_generated *kernel) {
    return kernel->wave_size == 64 ? "-mwavefrontsize64" : "-mno-wavefrontsize64";
}

/* Replaces `file` with what the tool prints. `argv` names the tool first, and has `input` as its last word.
 */
static bool run_tool(const char *argv[], size_t last, wc_text *file, wc_error *error) {
    const char *tool = argv[0];
    char *path = wc_find_llvm_tool(tool, error);
    wc_memory_file input;
    if (!path || !wc_memory_file_open(&input, file->data, file->length, error)) {
        free(path);
        return false;
    }
    argv[0] = path;
    argv[last] = input.path;
    wc_process_result result = {0};
    bool done = wc_process_run(argv, TIMEOUT_SECONDS, &result, error);
    if (done && (result.exit_code != 0 || result.output.length == 0))
        done = wc_error_set(error, "%s failed:\n%s", path, wc_text_string(&result.errors));
    wc_text_free(file);
    wc_text_append(file, wc_text_string(&result.output), result.output.length);
    wc_process_result_free(&result);
    wc_memory_file_close(&input);
    free(path);
    return done;
}

/* Left to link by itself, clang would start three processes where these two do. */
bool wc_generated_assemble(wc_generated *kernel, wc_error *error) {
    char *processor = wc_format("-mcpu=%s", wc_arch_processor(kernel->arch));
    const char *assemble[] = {"clang",
                              "-target",
                              "amdgcn-amd-amdhsa",
                              processor,
                              wc_wave_size_option(kernel),

                              "-c",
                              "-o",
                              "-",
                              "-x",
                              "assembler",
                              "INPUT",
                              NULL};
    const char *link[] = {"ld.lld", "-shared", "--no-undefined", "--threads=1", "-o", "-", "INPUT", NULL};

    wc_text file = {0};
    wc_text_append(&file, kernel->listing, strlen(kernel->listing));
    bool done = run_tool(assemble, WC_COUNT(assemble) - 2, &file, error) &&
                run_tool(link, WC_COUNT(link) - 2, &file, error);
    free(processor);
    free(kernel->code);
    kernel->code_size = done ? file.length : 0;
    kernel->code = done ? wc_text_take(&file) : NULL;
    wc_text_free(&file);
    return done ||
           wc_error_prefix(error, "cannot assemble %s for %s", kernel->name, wc_arch_name(kernel->arch));
}
