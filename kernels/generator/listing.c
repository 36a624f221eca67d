/* The assembly file: code, kernel descriptor and metadata, for code object version 5. Instructions, and
 * nothing else, start with a tab. */
#include <string.h>

#include "emitter_state.h"

#define TARGET_PREFIX "amdgcn-amd-amdhsa--"

static void write_line(wc_text *out, const line *written) {
    if (written->kind == LINE_LABEL)
        wc_text_printf(out, "%s:\n", written->text);
    else if (written->kind == LINE_COMMENT)
        wc_text_printf(out, "// %s\n", written->text);
    else if (written->kind == LINE_INSTRUCTION && written->reason)
        wc_text_printf(out, "\t%-40s // %s\n", written->text, written->reason);
    else if (written->kind == LINE_INSTRUCTION)
        wc_text_printf(out, "\t%s\n", written->text);
}

static void write_code(wc_text *out, const wc_emitter *e) {
    const char *name = e->kernel.name;
    wc_text_printf(out, ".text\n.protected %s\n.globl %s\n.p2align 8\n.type %s,@function\n%s:\n", name, name,
                   name, name);
    for (size_t i = 0; i < e->lines.count; i++)
        write_line(out, &e->lines.items[i]);
    wc_text_printf(out, ".Lend:\n.size %s, .Lend - %s\n", name, name);
    wc_text_printf(
        out, "// Instruction prefetch reads past the end: give it s_nop.\n.fill 256, 4, 0xbf800000\n\n");
}

static void write_descriptor(wc_text *out, const wc_emitter *e) {
    const wc_generated *kernel = &e->kernel;
    bool scratch_by_descriptor = !target_has(e, "HasArchitectedFlatScratch");
    const struct {
        const char *name;
        unsigned value;
        bool exists;
    } fields[] = {
        {"group_segment_fixed_size", kernel->lds_bytes, true},
        {"kernarg_size", kernel->argument_bytes, true},
        {"user_sgpr_count", e->user_sgprs, true},
        {"user_sgpr_private_segment_buffer", 1, scratch_by_descriptor},
        {"user_sgpr_kernarg_segment_ptr", 1, true},
        {"wavefront_size32", kernel->wave_size == 32, target_has(e, "HasWave32")},
        {"system_sgpr_workgroup_id_x", 1, true},
        {"system_sgpr_workgroup_id_y", 1, true},
        {"system_sgpr_workgroup_id_z", 1, true},
        {"system_vgpr_workitem_id", wc_workitem_dimensions(e) - 1, true},
        {"next_free_vgpr", wc_vector_register_total(e), true},
        {"next_free_sgpr", kernel->sgprs, true},
        {"accum_offset", wc_accum_offset(e), target_has(e, "HasAccumOffset")},
        {"reserve_flat_scratch", 0, scratch_by_descriptor},
        {"float_denorm_mode_32", 3, true},
        {"float_denorm_mode_16_64", 3, true},
    };
    wc_text_printf(out, ".rodata\n.p2align 6\n.amdhsa_kernel %s\n", kernel->name);
    for (size_t i = 0; i < WC_COUNT(fields); i++)
        if (fields[i].exists)
            wc_text_printf(out, "  .amdhsa_%s %u\n", fields[i].name, fields[i].value);
    wc_text_printf(out, ".end_amdhsa_kernel\n\n");
}

/* Names are tagged !str, or YAML would read an argument called `n` as a boolean. */
static void write_arguments(wc_text *out, const wc_emitter *e) {
    wc_text_printf(out, "    .args:%s\n", e->arguments.count ? "" : " []");
    for (size_t i = 0; i < e->arguments.count; i++) {
        const kernel_argument *argument = &e->arguments.items[i];
        wc_text_printf(out, "      - {.name: !str %s, .offset: %u, .size: %u, .value_kind: %s}\n",
                       argument->name, argument->offset, argument->bytes,
                       argument->is_pointer ? "global_buffer, .address_space: global" : "by_value");
    }
}

static void write_metadata(wc_text *out, const wc_emitter *e) {
    const wc_generated *kernel = &e->kernel;
    const struct {
        const char *name;
        unsigned value;
        bool exists;
    } fields[] = {
        {"group_segment_fixed_size", kernel->lds_bytes, true},
        {"private_segment_fixed_size", 0, true},
        {"kernarg_segment_align", 8, true},
        {"kernarg_segment_size", kernel->argument_bytes, true},
        {"max_flat_workgroup_size", workgroup_threads(e), true},
        {"uniform_work_group_size", 1, true},
        {"wavefront_size", kernel->wave_size, true},
        {"workgroup_processor_mode", 1, target_has(e, "HasWorkgroupProcessors")},
        {"sgpr_count", kernel->sgprs + (unsigned)wc_arch_value(kernel->arch, "ReservedSgprs"), true},
        {"vgpr_count", wc_vector_register_total(e), true},
        {"agpr_count", kernel->agprs, target_has(e, "HasAccVGPRs")},
        {"sgpr_spill_count", 0, true},
        {"vgpr_spill_count", 0, true},
    };
    wc_text_printf(out, ".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.target: " TARGET_PREFIX "%s\n",
                   wc_arch_processor(kernel->arch));
    wc_text_printf(out, "amdhsa.kernels:\n  - .name: !str %s\n    .symbol: %s.kd\n", kernel->name,
                   kernel->name);
    wc_text_printf(out, "    .reqd_workgroup_size: [%u, %u, %u]\n    .uses_dynamic_stack: false\n",
                   kernel->workgroup_size[0], kernel->workgroup_size[1], kernel->workgroup_size[2]);
    for (size_t i = 0; i < WC_COUNT(fields); i++)
        if (fields[i].exists)
            wc_text_printf(out, "    .%s: %u\n", fields[i].name, fields[i].value);
    write_arguments(out, e);
    wc_text_printf(out, "...\n.end_amdgpu_metadata\n");
}

char *wc_write_listing(const wc_emitter *e) {
    const char *processor = wc_arch_processor(e->kernel.arch);
    wc_text out = {0};
    wc_text_printf(&out,
                   "// Assemble with: clang -target amdgcn-amd-amdhsa -mcpu=%s %s -mcode-object-version=5\n",
                   processor, wc_wave_size_option(&e->kernel));
    wc_text_printf(&out, ".amdgcn_target \"" TARGET_PREFIX "%s\"\n", processor);
    write_code(&out, e);
    write_descriptor(&out, e);
    write_metadata(&out, e);
    return wc_text_take(&out);
}

size_t wc_generated_count(const wc_generated *kernel, const char *mnemonic) {
    bool any_ending = wc_ends_with(mnemonic, "*");
    size_t length = strlen(mnemonic) - any_ending, count = 0;
    for (const char *tab = strstr(kernel->listing, "\n\t"); tab; tab = strstr(tab + 1, "\n\t")) {
        const char *instruction = tab + 2;
        count += strncmp(instruction, mnemonic, length) == 0 &&
                 (any_ending || strcspn(instruction, " \t\n") == length);
    }
    return count;
}
