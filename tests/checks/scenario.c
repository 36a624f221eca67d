#include "scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wavecheck/emitter.h>

#include "arch/waits.h"
#include "emulator/dispatch.h"
#include "emulator/memory.h"
#include "emulator/unset.h"
#include "support/text.h"

enum { SEEDS = 8, MEMORY_BYTES = 4096 };
/* A scenario runs twice over the same memory, as two workgroups that know nothing of each other. */
enum { WITHIN_A_WORKGROUP = WC_CHECK_SET_DEFAULT & ~(WC_CHECK_GLOBAL_RACE | WC_CHECK_MISSING_FENCE) };

typedef struct outcome {
    unsigned count;
    emu_finding_kind kind;
    wc_text messages;
    char advice[512]; /* of the last */
    uint32_t first_word;
} outcome;

static void append_body(wc_text *listing, const char *body, const char *at_mark) {
    const size_t start = listing->length, mark = strcspn(body, "@");
    wc_text_printf(listing, "%.*s%s%s", (int)mark, body, body[mark] ? at_mark : "",
                   body + mark + !!body[mark]);
    for (char *end = strchr(listing->data + start, ';'); end; end = strchr(end, ';'))
        *end = '\n';
}

static void append_kernel(wc_text *listing, const scenario *row, const wc_generated *kernel, const char *name,
                          const char *at_mark) {
    const wc_wait_model waits = wc_wait_model_of(kernel->arch);
    const bool is_wave64 = kernel->wave_size == 64;
    wc_text_printf(listing,
                   ".text\n.globl %s\n.p2align 8\n.type %s,@function\n%s:\n"
                   "s_load_dwordx2 s[2:3], s[0:1], 0\n"
                   "v_lshrrev_b32 v1, %d, v0\nv_and_b32 v2, %u, v0\nv_lshlrev_b32 v2, 2, v2\n"
                   "v_readfirstlane_b32 s4, v1\nv_lshlrev_b32 v1, 2, v0\n%s\ns_nop 7\n",
                   name, name, name, is_wave64 ? 6 : 5, kernel->wave_size - 1,
                   wc_wait_spell(&waits, waits.counter[WC_CLASS_SCALAR], 0).text);
    append_body(listing, row->body, at_mark);
    wc_text_printf(listing,
                   "\ns_endpgm\n.size %s, .-%s\n.rodata\n.p2align 6\n.amdhsa_kernel %s\n"
                   ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_kernarg_size 8\n"
                   ".amdhsa_group_segment_fixed_size %d\n",
                   name, name, name, MEMORY_BYTES);
    const char *directives = row->descriptor ? row->descriptor : "";
    append_body(listing, wc_sprintf("%s;", directives), "");
    if (!strstr(directives, "next_free_vgpr"))
        wc_text_printf(listing, ".amdhsa_next_free_vgpr 64\n");
    if (!strstr(directives, "next_free_sgpr"))
        wc_text_printf(listing, ".amdhsa_next_free_sgpr 32\n");
    if (wc_arch_has(kernel->arch, "HasAccumOffset") && !strstr(directives, "accum_offset"))
        wc_text_printf(listing, ".amdhsa_accum_offset 64\n");
    if (wc_arch_has(kernel->arch, "HasWave32"))
        wc_text_printf(listing, ".amdhsa_wavefront_size32 %d\n", !is_wave64);
    wc_text_printf(listing, ".end_amdhsa_kernel\n");
}

static void append_metadata(wc_text *listing, const scenario *row, const wc_generated *kernel,
                            const char *name) {
    wc_text_printf(
        listing,
        "  - {.name: %s, .symbol: %s.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8,\n"
        "     .group_segment_fixed_size: %d, .private_segment_fixed_size: 0, .wavefront_size: %u,\n"
        "     .sgpr_count: 32, .vgpr_count: 64, .max_flat_workgroup_size: 1024,\n"
        "     %s .args: [{.size: 8, .offset: 0, .value_kind: global_buffer}]}\n",
        name, name, MEMORY_BYTES, kernel->wave_size, row->metadata ? row->metadata : "");
}

static void unload(void *module) {
    emu_module_unload(module);
}

static emu_module *build(const scenario *row) {
    wc_error error;
    wc_generated kernel = {.name = wc_sprintf("%s", row->name)};
    REQUIRE_OK(kernel.arch = wc_arch_find(row->arch, &error), error);
    kernel.wave_size = row->wave_size ? row->wave_size : wc_arch_has(kernel.arch, "HasWave32") ? 32 : 64;
    wc_text listing = {0};
    append_kernel(&listing, row, &kernel, "wrong", row->weak ? row->weak : "");
    append_kernel(&listing, row, &kernel, "right", row->mend ? row->mend : row->remedy ? row->remedy : "");
    wc_text_printf(&listing, ".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n");
    append_metadata(&listing, row, &kernel, "wrong");
    append_metadata(&listing, row, &kernel, "right");
    wc_text_printf(&listing, "...\n.end_amdgpu_metadata\n");
    kernel.listing = wc_text_take(&listing);
    wc_defer(free, kernel.listing);
    REQUIRE_OK(wc_generated_assemble(&kernel, &error), error);
    wc_defer(free, kernel.code);

    emu_module *module = NULL;
    REQUIRE_OK(emu_module_load(kernel.code, kernel.code_size, kernel.arch, &module, &error) == EMU_OK, error);
    wc_defer(unload, module);
    module->xnack_on = row->xnack;
    return module;
}

static void receive(void *context, const emu_finding *finding) {
    outcome *seen = context;
    seen->kind = finding->kind;
    seen->count++;
    wc_text_printf(&seen->messages, "%s: %s\n", finding->instruction, finding->message);
    snprintf(seen->advice, sizeof seen->advice, "%s", finding->advice ? finding->advice : "");
}

/* Two workgroups on one thread, so that the second meets whatever the first left behind. */
static const char *launch_with(const scenario *row, const emu_kernel *kernel, unsigned waves,
                               emu_launch_settings settings, outcome *seen) {
    wc_error error;
    settings.threads = WC_MAX(settings.threads, 1U);
    settings.shadow_limit = row->shadow_limit;
    settings.extra_listener = row->listener;
    void *memory = NULL;
    REQUIRE_OK(memory = emu_memory_allocate(MEMORY_BYTES, EMU_MEMORY_DEVICE, 0, &error), error);
    if (row->contents)
        memcpy(memory, row->contents, MEMORY_BYTES);
    else
        emu_unset_note_fresh(memory);
    const unsigned work_items = waves * kernel->wave_size;
    const emu_dispatch dispatch = {
        .kernel = kernel,
        .grid = {(row->workgroups ? row->workgroups : 2) * (uint64_t)work_items, 1, 1},
        .block = {work_items, 1, 1},
        .arguments = (void *[]){(void *)&memory},
        .settings = settings,
        .on_finding = receive,
        .context = seen};
    *seen = (outcome){0};
    const emu_status status = emu_dispatch_run(&dispatch, &error);
    memcpy(&seen->first_word, memory, sizeof seen->first_word);
    emu_memory_release(memory, 1U << EMU_MEMORY_DEVICE, NULL);
    const char *messages = wc_sprintf("%s", wc_text_string(&seen->messages));
    wc_text_free(&seen->messages);
    REQUIRE_OK(status == EMU_OK, error);
    return messages;
}

const char *launch_scenario(const scenario *row, const emu_kernel *kernel, unsigned waves,
                            emu_launch_settings settings) {
    return launch_with(row, kernel, waves, settings, &(outcome){0});
}

emu_jit chosen_jit(void) {
    wc_error error;
    emu_jit jit = EMU_JIT_OFF;
    REQUIRE_OK(emu_jit_from_environment(&jit, &error), error);
    return jit;
}

static const char *launch(const scenario *row, emu_module *module, const char *name, unsigned waves,
                          uint64_t seed, outcome *seen) {
    wc_error error;
    const emu_kernel *kernel = NULL;
    REQUIRE_OK(kernel = emu_module_kernel(module, name, &error), error);
    const wc_check_set checks = (WITHIN_A_WORKGROUP & ~WC_CHECK_UNSET_VALUE) | row->more_checks;
    return launch_with(row, kernel, waves,
                       (emu_launch_settings){.checks = checks, .jit = chosen_jit(), .seed = seed}, seen);
}

void check_scenario(const scenario *row, emu_finding_kind kind, unsigned waves) {
    emu_module *module = build(row);
    for (uint64_t seed = 0; seed < (waves > 1 ? SEEDS : 2); seed++) {
        CAPTURE(seed);
        /* A large grid uses up its kernel's rehearsals, and another seed is another run. */
        module = seed && row->workgroups ? build(row) : module;
        outcome seen;
        REQUIRE_STR_EQ(launch(row, module, "right", waves, seed, &seen), "");
        if (!row->remedy)
            continue;
        const char *messages = launch(row, module, "wrong", waves, seed, &seen);
        REQUIRE_CONTAINS(messages, row->remedy);
        CHECK_STR_EQ(emu_finding_kind_name(seen.kind), emu_finding_kind_name(kind));
        for (size_t i = 0; i < WC_COUNT(row->mentions) && row->mentions[i]; i++)
            CHECK_CONTAINS(messages, row->mentions[i]);
        if (row->advice)
            CHECK_CONTAINS(seen.advice, row->advice);
        INFO("%s", messages);
        if (waves == 1)
            CHECK_EQ(seen.count, 1);
    }
}

const char *run_scenario(const scenario *row, uint32_t *word) {
    outcome seen;
    const char *messages = launch(row, build(row), "right", 1, 0, &seen);
    *word = seen.first_word;
    return messages;
}

const emu_kernel *scenario_kernel(const scenario *row) {
    return emu_module_kernel(build(row), "right", NULL);
}
