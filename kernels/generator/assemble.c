/* From a listing to a code object, by spawning clang and lld. */
#include <stdlib.h>
#include <string.h>

#include "emitter_state.h"
#include "support/llvm.h"

const char *wc_wave_size_option(const wc_generated *kernel) {
    return kernel->wave_size == 64 ? "-mwavefrontsize64" : "-mno-wavefrontsize64";
}

/* The cache cannot see into the files that a listing includes. */
static bool includes_files(const char *listing) {
    return strcasestr(listing, ".include") || strcasestr(listing, ".incbin");
}

/* Left to link by itself, clang would start three processes where these two do. The code object's version is
 * an option, since the directive for it came only with LLVM 18. */
bool wc_generated_assemble(wc_generated *kernel, wc_error *error) {
    char *processor = wc_format("-mcpu=%s", wc_arch_processor(kernel->arch));
    const char *const assemble[] = {"clang",
                                    "--target=amdgcn-amd-amdhsa",
                                    processor,
                                    wc_wave_size_option(kernel),
                                    "-mcode-object-version=5",
                                    "-c",
                                    "-o-",
                                    "-xassembler",
                                    wc_llvm_input,
                                    NULL};
    const char *const link[] = {"ld.lld", "-shared", "--no-undefined", "--threads=1",
                                "-o",     "-",       wc_llvm_input,    NULL};

    wc_text object = {0}, file = {0};
    const bool done = (includes_files(kernel->listing) ? wc_llvm_run_uncached : wc_llvm_run)(
                          assemble, kernel->listing, strlen(kernel->listing), &object, error) &&
                      wc_llvm_run(link, object.data, object.length, &file, error);
    wc_text_free(&object);
    free(processor);
    free(kernel->code);
    kernel->code_size = done ? file.length : 0;
    kernel->code = done ? wc_text_take(&file) : NULL;
    wc_text_free(&file);
    return done ||
           wc_error_prefix(error, "cannot assemble %s for %s", kernel->name, wc_arch_name(kernel->arch));
}
