/* Generated kernels under each assembler that a user may have. */
#include <elf.h>
#include <stdlib.h>
#include <unistd.h>
#include <wavecheck/gemm_generator.h>

#include "common/scratch.h"
#include "generated.h"
#include "generator/conformance/counters.h"
#include "support/file.h"

/* Debian 12's hipcc brings this one. */
#define OLD_LLVM "/usr/lib/llvm-15/bin"

enum { ABI_OF_VERSION_5 = 3 }; /* ELFABIVERSION_AMDGPU_HSA_V5 */

static void assemble_into(const char *path, wc_generated *kernel) {
    wc_error error;
    REQUIRE_OK(wc_generated_assemble(kernel, &error), error);
    CHECK_EQ(((const unsigned char *)kernel->code)[EI_ABIVERSION], ABI_OF_VERSION_5);
    REQUIRE_OK(wc_file_write(path, kernel->code, kernel->code_size, &error), error);
}

/* Leaves only clang and lld of the chosen LLVM, as in an installation that has no llvm-mc. */
static void hide_llvm_mc(const char *folder) {
    static const char *const tools[] = {"clang", "ld.lld"};
    for (size_t i = 0; i < sizeof tools / sizeof *tools; i++) {
        write_file(tools[i], wc_sprintf("#!/bin/sh\nexec '%s' \"$@\"\n", require_llvm_tool(tools[i])));
        RUN_EXPECTING(0, "chmod", "+x", tools[i]);
    }
    set_variable("WAVECHECK_LLVM_BIN", folder);
}

/* A GEMM, or where there are no matrix instructions a kernel that uses LDS and flat addresses. */
static wc_generated *generate(const wc_arch *arch, unsigned wave_size) {
    if (!wc_arch_has(arch, "HasMFMA") && !wc_arch_has(arch, "HasWMMA"))
        return finish_generated(wc_emit_counter_kernel(arch, "k", WC_PATH_FLAT, 4));
    wc_gemm_problem problem = wc_gemm_defaults(WC_NUMBER_F16);
    problem.form.wave_size = wave_size;
    wc_error error;
    wc_generated *kernel = wc_gemm_generate(arch, &problem, &error);
    REQUIRE_OK(kernel, error);
    wc_defer(free_generated, kernel);
    return kernel;
}

static const struct {
    const char *name, *needs, *target;
    unsigned wave_size;
    const char *llvm; /* null for the usual one */
} assemblers[] = {
    {"llvm_15.gfx908", NULL, "gfx908", 64, OLD_LLVM},
    {"llvm_15.gfx90a", NULL, "gfx90a", 64, OLD_LLVM},
    {"llvm_15.gfx1030", NULL, "gfx1030", 32, OLD_LLVM},
    {"llvm_15.gfx1100", NULL, "gfx1100", 32, OLD_LLVM},
    {"llvm_15.gfx1100_wave64", NULL, "gfx1100", 64, OLD_LLVM},
    {"gfx950", NULL, "gfx950", 64, NULL},
    {"gfx1201_wave64", NULL, "gfx1201", 64, NULL},
    {"gfx1250", NULL, "gfx1250", 32, NULL},
};

TEST_CASE_TABLE("assembler.gives_the_same_code", "", assemblers) {
    if (row->llvm && access(wc_sprintf("%s/clang", row->llvm), X_OK) != 0)
        SKIP("there is no clang in %s", row->llvm);
    const char *folder = enter_scratch_folder(), *objcopy = require_llvm_tool("llvm-objcopy");
    wc_generated *kernel = generate(wc_arch_find(row->target, NULL), row->wave_size);
    assemble_into("usual.co", kernel);
    if (row->llvm)
        set_variable("WAVECHECK_LLVM_BIN", row->llvm);
    assemble_into("chosen.co", kernel);
    hide_llvm_mc(folder);
    assemble_into("clang.co", kernel);
    RUN_EXPECTING(0, "cmp", "chosen.co", "clang.co");

    RUN_EXPECTING(0, objcopy, "-Obinary", "-j.text", "usual.co", "usual.text");
    RUN_EXPECTING(0, objcopy, "-Obinary", "-j.text", "chosen.co", "chosen.text");
    RUN_EXPECTING(0, "cmp", "usual.text", "chosen.text");
}

TEST_CASE("assembler.sees_a_change_in_an_included_file") {
    enter_scratch_folder();
    set_variable("WAVECHECK_CACHE", "cache");
    wc_emitter *e = wc_emitter_create(wc_arch_find("gfx942", NULL), &(wc_kernel_options){.name = "k"});
    wc_generated *kernel = finish_generated(e);
    wc_generated edited = {.arch = kernel->arch,
                           .name = kernel->name,
                           .wave_size = kernel->wave_size,
                           .listing = wc_sprintf("%s.text\n.include \"more.s\"\n", kernel->listing)};
    write_file("more.s", "s_nop 0\n");
    assemble_into("first.co", &edited);
    write_file("more.s", "s_nop 1\n");
    assemble_into("second.co", &edited);
    free(edited.code);
    RUN_EXPECTING(1, "cmp", "first.co", "second.co");
}
