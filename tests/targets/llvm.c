/* Each built-in AMD row against what LLVM assembles and compiles for its processor. */
#include <elf.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <wavecheck/wavecheck.h>

#include "arch/table.h"
#include "common/scratch.h"
#include "probes.h"
#include "support/memory.h"
#include "support/text.h"

/* The assembler */

enum { SPELLINGS = WC_COUNT(assembler_probes[0].spellings), LINES_PER_PROBE = SPELLINGS + 1 };

static void append_line(wc_text *source, const char *spelling, int64_t number) {
    const char *text = spelling ? spelling : ".error", *mark = strchr(text, '#');
    if (mark)
        wc_text_printf(source, "%.*s%" PRId64 "%s\n", (int)(mark - text), text, number, mark + 1);
    else
        wc_text_printf(source, "%s\n", text);
}

static bool has_range(const assembler_probe *probe) {
    return strchr(probe->spellings[0], '#') != NULL;
}

/* One process judges every probe: each has its spellings, then a line with the next number. */
static const char *assembler_errors(const wc_arch *arch) {
    wc_text source = {0};
    for (const assembler_probe *probe = assembler_probes; probe->capability; probe++) {
        const int64_t number = has_range(probe) ? wc_arch_value(arch, probe->capability) : 0;
        for (size_t i = 0; i < SPELLINGS; i++)
            append_line(&source, probe->spellings[i], number);
        append_line(&source, has_range(probe) ? probe->spellings[0] : NULL, number + 1);
    }
    write_file("probes.s", source.data);
    wc_text_free(&source);
    const char *processor = wc_sprintf("-mcpu=%s", wc_arch_processor(arch));
    return RUN_PROGRAM(require_llvm_tool("llvm-mc"), "-triple=amdgcn-amd-amdhsa", processor,
                       "-mattr=+real-true16", "probes.s")
        .errors;
}

static bool line_assembles(const char *errors, size_t line) {
    return strstr(errors, wc_sprintf("probes.s:%zu:", line + 1)) == NULL;
}

static bool row_claims(const wc_arch *arch, const char *capability) {
    if (capability[0] == '!')
        return !wc_arch_has(arch, capability + 1);
    const char *bar = strchrnul(capability, '|');
    return wc_arch_has(arch, wc_sprintf("%.*s", (int)(bar - capability), capability)) ||
           (*bar && wc_arch_has(arch, bar + 1));
}

static void check_assembler(const wc_arch *arch) {
    const char *errors = assembler_errors(arch);
    for (size_t p = 0; assembler_probes[p].capability; p++) {
        const assembler_probe *probe = &assembler_probes[p];
        if (probe->unless && wc_arch_has(arch, probe->unless))
            continue;
        INFO("%s: %s", probe->capability, probe->spellings[0]);
        bool assembles = false;
        for (size_t i = 0; i < SPELLINGS; i++)
            assembles |= line_assembles(errors, p * LINES_PER_PROBE + i);
        if (probe->accepted_by && strcmp(probe->accepted_by, wc_arch_processor(arch)) == 0)
            CHECK_FALSE(row_claims(arch, probe->capability));
        else
            CHECK_EQ(row_claims(arch, probe->capability), assembles);
        CHECK_FALSE(line_assembles(errors, p * LINES_PER_PROBE + SPELLINGS));
    }
}

/* The compiler */

/* 192 registers is a whole number of every granule. On gfx908 the 64 AccVGPRs are a file apart. */
enum { VGPRS = 192 };
static const char kernels[] =
    "kernel void registers(void) { __asm volatile(\"\" ::: \"v191\"); }\n"
    "kernel void ids(global int *out) {\n"
    "    __asm volatile(\"; y is in %0\" :: \"v\"(__builtin_amdgcn_workitem_id_y()));\n"
    "    *out = __builtin_amdgcn_workgroup_id_x();\n"
    "}\n"
    "typedef short pair __attribute__((ext_vector_type(2)));\n"
    "pair high_half(pair both, local short *half_word) { both.y = *half_word; return both; }\n"
    "#ifdef ACCUMULATORS\n"
    "kernel void accumulators(void) { __asm volatile(\"\" ::: \"v191\", \"a63\"); }\n"
    "#endif\n";

/* With no `feature`, the null ends the arguments early. */
static program_result compile(const wc_arch *arch, const char *feature, const char *source) {
    write_file("kernels.cl", source);
    return RUN_PROGRAM(require_llvm_tool("clang"), "-cl-no-stdinc", "--target=amdgcn-amd-amdhsa", "-nogpulib",
                       "-O1", "-S", "-o-", "kernels.cl", wc_sprintf("-mcpu=%s", wc_arch_processor(arch)),
                       wc_arch_has(arch, "HasAccVGPRs") ? "-DACCUMULATORS" : "-UACCUMULATORS",
                       feature ? "-Xclang" : NULL, "-target-feature", "-Xclang", feature);
}

/* The first that follows `label`. */
static int64_t number_after(const char *text, const char *label) {
    REQUIRE_CONTAINS(text, label);
    return strtoll(strstr(text, label) + strlen(label), NULL, 10);
}

static void check_wave_size(const wc_arch *arch, int lanes) {
    INFO("wave%d", lanes);
    const program_result clang = compile(arch, wc_sprintf("+wavefrontsize%d", lanes), kernels);
    const bool compiles = clang.status == 0 && number_after(clang.output, ".wavefront_size:") == lanes &&
                          !strstr(clang.errors, "invalid");
    CHECK_EQ(wc_arch_has(arch, wc_sprintf("HasWave%d", lanes)), compiles);
    const int64_t granule = compiles ? VGPRS / (number_after(clang.output, "; VGPRBlocks:") + 1) : 0;
    CHECK_EQ(wc_arch_value(arch, wc_sprintf("VgprGranuleWave%d", lanes)), granule);
}

static void check_listing(const wc_arch *arch) {
    const program_result clang = compile(arch, NULL, kernels);
    INFO("%s", clang.errors);
    REQUIRE_EQ(clang.status, 0);
    for (const listing_probe *probe = listing_probes; probe->capability; probe++) {
        INFO("%s: %s", probe->capability, probe->text);
        CHECK_EQ(row_claims(arch, probe->capability), strstr(clang.output, probe->text) != NULL);
    }
    const int64_t lanes = number_after(clang.output, ".wavefront_size:");
    CHECK_EQ(wc_arch_value(arch, "DefaultWavefrontSize"), lanes);
    CHECK_EQ(wc_arch_value(arch, "VgprFileSize") / (lanes * VGPRS),
             number_after(clang.output, "; Occupancy:"));

    /* A kernel that needs few is padded to the minimum, with its workgroup id as the last. */
    const int64_t initial = number_after(strstr(clang.output, "\nids:"), ".amdhsa_user_sgpr_count") + 1;
    CHECK_EQ(wc_arch_value(arch, "MinInitialSgprs"), initial >= 16 ? initial : 0);
}

static void check_lds(const wc_arch *arch) {
    const program_result clang =
        compile(arch, NULL, "kernel void k(int i) { local volatile char tile[1 << 20]; tile[i] = 1; }\n");
    CHECK_EQ(wc_arch_value(arch, "MaxLdsSize"), number_after(clang.errors, "exceeds limit ("));
}

static void check_row(const void *arch) {
    enter_scratch_folder();
    check_assembler(arch);
    check_listing(arch);
    check_wave_size(arch, 32);
    check_wave_size(arch, 64);
    check_lds(arch);
}

WC_ADD_CASES {
    for (size_t i = 0; i < wc_arch_count(); i++) {
        const wc_arch *arch = wc_arch_at(i);
        if (wc_starts_with(wc_arch_processor(arch), "gfx"))
            wc_add_case((wc_case_definition){.name = wc_sprintf("llvm.agrees_with.%s", wc_arch_name(arch)),
                                             .body = check_row,
                                             .row = arch});
    }
}

static const wc_processor *processor_named(const char *name) {
    size_t i = 0;
    while (wc_processor_at(i) && strcmp(wc_processor_at(i)->name, name) != 0)
        i++;
    return wc_processor_at(i);
}

TEST_CASE("llvm.agrees_on_machine_numbers") {
    enter_scratch_folder();
    for (size_t i = 0; wc_processor_at(i); i++) {
        const wc_processor *processor = wc_processor_at(i);
        INFO("%s", processor->name);
        const program_result object =
            RUN_EXPECTING(0, require_llvm_tool("llvm-mc"), "-triple=amdgcn-amd-amdhsa", "-filetype=obj",
                          "--amdhsa-code-object-version=6", wc_sprintf("-mcpu=%s", processor->name));
        Elf64_Ehdr header;
        memcpy(&header, object.output, sizeof header);
        CHECK_EQ(header.e_flags & 0xff, processor->machine);
        CHECK(!processor->generic || processor_named(processor->generic));
    }
    for (size_t i = 0; i < wc_arch_count(); i++) {
        INFO("%s", wc_arch_name(wc_arch_at(i)));
        CHECK_EQ(processor_named(wc_arch_processor(wc_arch_at(i))) != NULL,
                 wc_arch_has(wc_arch_at(i), "SupportedISA"));
    }
}

static bool is_listed(const char *const *patterns, const char *name) {
    while (*patterns && fnmatch(*patterns, name, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

static bool mentions(const char *claim, const char *name) {
    return strstr(wc_sprintf("|%s|", claim + (claim[0] == '!')), wc_sprintf("|%s|", name)) != NULL;
}

static bool is_probed(const char *name) {
    bool probed = is_listed(measured_capabilities, name);
    for (const listing_probe *probe = listing_probes; probe->capability; probe++)
        probed |= mentions(probe->capability, name);
    for (const assembler_probe *probe = assembler_probes; probe->capability; probe++)
        probed |= mentions(probe->capability, name);
    return probed;
}

TEST_CASE("llvm.every_capability_is_accounted_for") {
    for (size_t i = 0; i < wc_capability_count(); i++) {
        const char *name = wc_capability_at(i)->name;
        INFO("%s belongs in exactly one list of probes.c", name);
        CHECK_NE(is_probed(name), is_listed(unprobed_capabilities, name));
    }
}
