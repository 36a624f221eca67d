/* From a listing to a code object, by spawning LLVM's assembler and lld. */
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "emitter_state.h"
#include "support/llvm.h"
#include "support/process.h"

const char *wc_wave_size_option(const wc_generated *kernel) {
    return kernel->wave_size == 64 ? "-mwavefrontsize64" : "-mno-wavefrontsize64";
}

/* The cache cannot see into the files that a listing includes. */
static bool includes_files(const char *listing) {
    return strcasestr(listing, ".include") || strcasestr(listing, ".incbin");
}

/* llvm-mc starts in two thirds of clang's time, but not every installation has it, and one from another
 * folder may be of another version. The caller frees the result. */
static char *find_llvm_mc_beside_clang(void) {
    char *clang = wc_find_llvm_tool("clang", NULL);
    char *real = clang ? realpath(clang, NULL) : NULL;
    char *path = real ? wc_format("%s/llvm-mc", dirname(real)) : NULL;
    free(real);
    free(clang);
    if (path && access(path, X_OK) == 0)
        return path;
    free(path);
    return NULL;
}

/* The code object's version is an option, since the directive for it came only with LLVM 18. */
static bool assemble(const wc_generated *kernel, wc_text *object, wc_error *error) {
    char *processor = wc_format("-mcpu=%s", wc_arch_processor(kernel->arch));
    char *llvm_mc = find_llvm_mc_beside_clang();
    const char *features =
        kernel->wave_size == 64 ? "-mattr=-wavefrontsize32,+wavefrontsize64" : "-mattr=+wavefrontsize32";
    const char *const with_llvm_mc[] = {llvm_mc,
                                        "-triple=amdgcn-amd-amdhsa",
                                        processor,
                                        features,
                                        "--amdhsa-code-object-version=5",
                                        "-filetype=obj",
                                        wc_llvm_input,
                                        NULL};
    const char *const with_clang[] = {"clang",
                                      "--target=amdgcn-amd-amdhsa",
                                      processor,
                                      wc_wave_size_option(kernel),
                                      "-mcode-object-version=5",
                                      "-c",
                                      "-o-",
                                      "-xassembler",
                                      wc_llvm_input,
                                      NULL};
    const bool done = (includes_files(kernel->listing) ? wc_llvm_run_uncached : wc_llvm_run)(
        llvm_mc ? with_llvm_mc : with_clang, kernel->listing, strlen(kernel->listing), object, error);
    free(llvm_mc);
    free(processor);
    return done;
}

bool wc_generated_assemble(wc_generated *kernel, wc_error *error) {
    const char *const link[] = {"ld.lld", "-shared", "--no-undefined", "--threads=1",
                                "-o",     "-",       wc_llvm_input,    NULL};
    wc_text object = {0}, file = {0};
    const bool done =
        assemble(kernel, &object, error) && wc_llvm_run(link, object.data, object.length, &file, error);
    wc_text_free(&object);
    free(kernel->code);
    kernel->code_size = done ? file.length : 0;
    kernel->code = done ? wc_text_take(&file) : NULL;
    wc_text_free(&file);
    return done ||
           wc_error_prefix(error, "cannot assemble %s for %s", kernel->name, wc_arch_name(kernel->arch));
}
