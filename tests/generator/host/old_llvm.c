/* Generated kernels under LLVM 15, which Debian 12's hipcc and ROCm 5 bring. */
#include <elf.h>
#include <unistd.h>
#include <wavecheck/gemm_generator.h>

#include "common/scratch.h"
#include "generated.h"
#include "generator/conformance/counters.h"
#include "support/file.h"

#define OLD_LLVM "/usr/lib/llvm-15/bin"

enum { ABI_OF_VERSION_5 = 3 }; /* ELFABIVERSION_AMDGPU_HSA_V5 */

/* Leaves the kernel's instructions in the file `name`. */
static void assemble_with(const char *folder, wc_generated *kernel, const char *name) {
    const char *objcopy = require_llvm_tool("llvm-objcopy");
    if (folder)
        set_variable("WAVECHECK_LLVM_BIN", folder);
    wc_error error;
    REQUIRE_OK(wc_generated_assemble(kernel, &error), error);
    CHECK_EQ(((const unsigned char *)kernel->code)[EI_ABIVERSION], ABI_OF_VERSION_5);
    REQUIRE_OK(wc_file_write("kernel.co", kernel->code, kernel->code_size, &error), error);
    RUN_EXPECTING(0, objcopy, "-Obinary", "-j.text", "kernel.co", name);
}

static const struct {
    const char *name, *needs;
} targets[] = {{"gfx908", NULL}, {"gfx90a", NULL}, {"gfx1030", NULL}, {"gfx1100", NULL}};

TEST_CASE_TABLE("assembler.llvm_15_gives_the_same_code", "", targets) {
    if (access(OLD_LLVM "/clang", X_OK) != 0)
        SKIP("there is no " OLD_LLVM "/clang");
    enter_scratch_folder();
    wc_error error;
    const wc_arch *arch = wc_arch_find(row->name, &error);
    wc_gemm_problem problem = wc_gemm_defaults(WC_NUMBER_F16);
    const bool gemm = GENERATE(false, true);
    if (gemm && !wc_arch_has(arch, "HasMFMA") && !wc_arch_has(arch, "HasWMMA"))
        return;
    wc_generated *kernel =
        gemm ? wc_gemm_generate(arch, &problem, &error)
             : wc_emitter_finish(wc_emit_counter_kernel(arch, "k", WC_PATH_FLAT, 4), &error);
    REQUIRE_OK(kernel, error);
    wc_defer(free_generated, kernel);

    assemble_with(NULL, kernel, "new");
    assemble_with(OLD_LLVM, kernel, "old");
    RUN_EXPECTING(0, "cmp", "new", "old");
}
