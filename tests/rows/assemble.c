#include "assemble.h"

#include <stdlib.h>

#include "arch/matrix.h"
#include "common/scratch.h"
#include "support/llvm.h"
#include "support/process.h"

static const struct {
    const char *row, *name;
} renamings[] = {
#define RENAMED(since, row, name) {#row, #name},
#include "arch/opcodes/spellings.def"
};

typedef struct assembler {
    const char *processor, *features;
} assembler;

static assembler assembler_for(const wc_arch *arch, unsigned lanes) {
    return (assembler){wc_sprintf("-mcpu=%s", wc_arch_processor(arch)),
                       wc_sprintf("-mattr=+wavefrontsize%u%s", lanes,
                                  wc_arch_has(arch, "HasTrue16") ? ",+real-true16" : "")};
}

/* For each of the source's lines, counted from 0, LLVM's complaint or null. */
static const char **complaints(assembler options, const wc_text *source, size_t lines) {
    wc_error error;
    write_file("probe.s", wc_text_string(source));
    const char *const argv[] = {require_llvm_tool("llvm-mc"),
                                "-triple=amdgcn-amd-amdhsa",
                                options.processor,
                                options.features,
                                "-filetype=null",
                                "probe.s",
                                NULL};
    wc_process_result result;
    REQUIRE_OK(wc_process_run(argv, 300, &result, &error), error);
    const char **found = WC_NEW(const char *, lines);
    char *rest = wc_sprintf("%s", wc_text_string(&result.errors));
    const int signal = result.signal;
    wc_process_result_free(&result);
    REQUIRE_EQ(signal, 0);
    while (rest) {
        const char *line = strsep(&rest, "\n");
        if (wc_starts_with(line, "probe.s:") && strstr(line, "error:"))
            found[strtoul(line + strlen("probe.s:"), NULL, 10) - 1] = line;
    }
    return found;
}

static int by_row(const void *a, const void *b) {
    const spelling *first = a, *second = b;
    return first->row != second->row ? (first->row > second->row) - (first->row < second->row)
                                     : strcmp(first->name, second->name);
}

/* A name with no operands draws another complaint if it is known than if it is not. Two are only ever half of
 * a v_dual. */
static const char *probe_for(const char *name) {
    if (strcmp(name, "v_bitop2_b32") == 0)
        return "v_dual_mov_b32 v0, v1 :: v_dual_bitop2_b32 v3, v2, v4";
    return strcmp(name, "v_dot2acc_f32_bf16") == 0 ? "v_dual_dot2acc_f32_bf16" : name;
}

name_set names_known_to(const wc_arch *arch) {
    name_set names = {.spellings = WC_NEW(spelling, 2 * wc_opcode_count + WC_COUNT(renamings))};
    for (const wc_opcode *row = wc_opcodes; row < wc_opcodes + wc_opcode_count; row++) {
        names.spellings[names.count++] = (spelling){row->name, row};
        if (row->matrix && row->matrix->old_name)
            names.spellings[names.count++] = (spelling){row->matrix->old_name, row};
    }
    for (size_t i = 0; i < WC_COUNT(renamings); i++)
        names.spellings[names.count++] = (spelling){renamings[i].name, wc_opcode_find(renamings[i].row)};
    qsort(names.spellings, names.count, sizeof(spelling), by_row);

    wc_text source = {0};
    for (size_t i = 0; i < names.count; i++) {
        wc_text_printf(&source, "%s\n", probe_for(names.spellings[i].name));
    }
    const unsigned lanes = (unsigned)wc_arch_value(arch, "DefaultWavefrontSize");
    const char **said = complaints(assembler_for(arch, lanes), &source, names.count);
    wc_text_free(&source);
    names.is_known = WC_NEW(bool, names.count);
    for (size_t i = 0; i < names.count; i++)
        names.is_known[i] =
            !said[i] || !(strstr(said[i], "invalid instruction") || strstr(said[i], "not supported on"));
    return names;
}

/* Where a target takes several spellings, trials use them in turn. Null if it has none. */
static const char *choose_spelling(const trial_list *list, const wc_opcode *row) {
    const name_set *names = list->names;
    const char *known[8];
    size_t count = 0;
    for (size_t i = (size_t)(row - wc_opcodes); i < names->count && names->spellings[i].row <= row; i++)
        if (names->spellings[i].row == row && names->is_known[i] && count < WC_COUNT(known))
            known[count++] = names->spellings[i].name;
    return count ? known[list->trials.count % count] : NULL;
}

void add_trial(trial_list *list, trial added) {
    const wc_opcode *row = wc_opcode_find(added.row);
    if (!row)
        FAIL("%s has a reference and no row", added.row);
    const char *name = choose_spelling(list, row);
    if (!name)
        return;
    for (const char *mark; (mark = strpbrk(added.text, "@&"));)
        added.text = wc_sprintf("%.*s%s%s", (int)(mark - added.text), added.text,
                                name + (*mark == '&' ? 2 : 0), mark + 1);
    WC_PUSH(&list->trials, added);
}

/* Returns how many lines it took. */
static size_t write_trial(wc_text *source, const trial *written) {
    const size_t start = source->length;
    size_t lines = 1;
    wc_text_printf(source, "%s\n", written->text);
    for (char *end = source->data + start; (end = strchr(end, ';')); lines++)
        *end = '\n';
    return lines;
}

static void drop_rejected(trial_list *list, assembler options) {
    wc_text source = {0};
    size_t *ends = WC_NEW(size_t, list->trials.count), lines = 0, kept = 0;
    for (size_t i = 0; i < list->trials.count; i++)
        ends[i] = lines += write_trial(&source, &list->trials.items[i]);
    const char **said = complaints(options, &source, lines);
    wc_text_free(&source);
    for (size_t i = 0, line = 0; i < list->trials.count; i++) {
        bool is_rejected = false;
        for (; line < ends[i]; line++)
            is_rejected |= said[line] != NULL;
        if (!is_rejected)
            list->trials.items[kept++] = list->trials.items[i];
    }
    list->trials.count = kept;
}

/* Denormals are kept, and MODE.IEEE is clear, which is all that gfx12 has. */
static void write_descriptor(wc_text *source, const trial_list *list) {
    const bool shares_file = wc_arch_has(list->arch, "HasAccumOffset");
    wc_text_printf(
        source,
        ".rodata\n.p2align 6\n.amdhsa_kernel trials\n.amdhsa_group_segment_fixed_size %d\n"
        ".amdhsa_private_segment_fixed_size %d\n.amdhsa_next_free_vgpr %d\n.amdhsa_next_free_sgpr %d\n"
        ".amdhsa_float_denorm_mode_32 3\n%s%s",
        SPACE_BYTES, SCRATCH_BYTES, shares_file ? 256 : 128, FREE_SGPRS + 2,
        shares_file ? ".amdhsa_accum_offset 128\n" : "",
        list->generation < 12 ? ".amdhsa_ieee_mode 0\n" : "");
    wc_text_printf(source, ".amdhsa_%s 1\n",
                   wc_arch_has(list->arch, "HasArchitectedFlatScratch")
                       ? "enable_private_segment"
                       : "system_sgpr_private_segment_wavefront_offset");
    if (wc_arch_has(list->arch, "HasWave32") && wc_arch_has(list->arch, "HasWave64"))
        wc_text_printf(source, ".amdhsa_wavefront_size32 %d\n", list->lanes == 32);
    wc_text_printf(
        source,
        ".end_amdhsa_kernel\n.amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n"
        "  - {.name: trials, .symbol: trials.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 8,\n"
        "     .group_segment_fixed_size: %d, .private_segment_fixed_size: %d, .wavefront_size: %u,\n"
        "     .sgpr_count: %d, .vgpr_count: 128, .max_flat_workgroup_size: 1024}\n"
        "...\n.end_amdgpu_metadata\n",
        SPACE_BYTES, SCRATCH_BYTES, list->lanes, FREE_SGPRS + 2);
}

const emu_kernel *assemble_trials(trial_list *list) {
    const assembler options = assembler_for(list->arch, list->lanes);
    drop_rejected(list, options);

    const char *jump = wc_sprintf("s_setpc_b64 %s\n", registers('s', FREE_SGPRS, 2));
    wc_text source = {0}, object = {0}, file = {0};
    wc_text_printf(&source, ".text\n.globl trials\n.p2align 8\n.type trials,@function\ntrials:\n%s", jump);
    for (size_t i = 0; i < list->trials.count; i++) {
        write_trial(&source, &list->trials.items[i]);
        wc_text_printf(&source, "%s", jump);
    }
    wc_text_printf(&source, "s_endpgm\n.size trials, .-trials\n");
    write_descriptor(&source, list);

    const char *const assemble[] = {
        "llvm-mc",       "-triple=amdgcn-amd-amdhsa",      options.processor, options.features,
        "-filetype=obj", "--amdhsa-code-object-version=5", wc_llvm_input,     NULL};
    const char *const link[] = {"ld.lld", "-shared", "--threads=1", "-o", "-", wc_llvm_input, NULL};
    wc_error error;
    emu_module *module = NULL;
    const bool is_loaded = wc_llvm_run(assemble, source.data, source.length, &object, &error) &&
                           wc_llvm_run(link, object.data, object.length, &file, &error) &&
                           emu_module_load(file.data, file.length, list->arch, &module, &error) == EMU_OK;
    wc_text_free(&source);
    wc_text_free(&object);
    wc_text_free(&file);
    REQUIRE_OK(is_loaded, error);
    return emu_module_kernel(module, "trials", NULL);
}
