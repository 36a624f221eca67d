/* The engine's own structure: its layers, the rows, basic blocks, and what an observer hears. */
#include <ftw.h>
#include <stdlib.h>
#include <string.h>

#include "machine/observer.h"
#include "scenario.h"
#include "support/file.h"

/* The first word of a path within emulator/, as its place among the layers; -1 for any other. */
static int layer_of(const char *path) {
    const char *layers = " " LAYERS " ";
    const char *found = strstr(layers, wc_sprintf(" %.*s ", (int)strcspn(path, "/"), path));
    return found ? (int)(found - layers) : -1;
}

static int check_includes(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)place;
    const int own = type == FTW_F ? layer_of(path + strlen(WC_SOURCE_DIR "/emulator/")) : -1;
    wc_text text = {0};
    if (own < 0 || !wc_file_read(path, 1 << 20, &text, NULL))
        return 0;
    for (const char *at = wc_text_string(&text); (at = strstr(at, "#include \"")); at++) {
        const char *included = at + strlen("#include \"");
        INFO("%s includes %.*s", path, (int)strcspn(included, "\""), included);
        CHECK(layer_of(included) <= own);
    }
    wc_text_free(&text);
    return 0;
}

TEST_CASE("structure.includes_run_one_way") {
    REQUIRE_EQ(nftw(WC_SOURCE_DIR "/emulator", check_includes, 8, FTW_PHYS), 0);
}

TEST_CASE("structure.an_unknown_name_has_no_roles") {
    wc_instruction instruction;
    wc_error error;
    REQUIRE_FALSE(wc_instruction_parse("v_frobnicate_b32_e32 v0, v1", 64, &instruction, &error));
    CHECK_CONTAINS(error.message, "v_frobnicate_b32 is not modelled");
    CHECK_EQ(instruction.operand_count, 0);
    CHECK_FALSE(wc_instruction_parse("v_dual_mov_b32 v0, v1 :: v_dual_frobnicate_b32 v1, v2", 32,
                                     &instruction, &error));
}

TEST_CASE("structure.spellings_share_a_row") {
    const wc_opcode *row = wc_opcode_find("global_atomic_umax_x2");
    REQUIRE(row);
    CHECK(wc_opcode_find("global_atomic_max_u64") == row);
    CHECK_STR_EQ(wc_opcode_respell(wc_arch_find("gfx942", NULL), "global_atomic_max_u64"),
                 "global_atomic_umax_x2");
    CHECK_STR_EQ(wc_opcode_respell(wc_arch_find("gfx1100", NULL), "s_addc_u32"), "s_addc_u32");
    CHECK_STR_EQ(wc_opcode_respell(wc_arch_find("gfx1201", NULL), "s_addc_u32"), "s_add_co_ci_u32");
}

static void free_text(void *text) {
    wc_text_free(text);
}

static const char *heard_by(const emu_observer *observer, const char *arch, const char *body) {
    static wc_text heard;
    wc_defer(free_text, &heard);
    const emu_listener listener = {observer, &heard};
    CHECK_STR_EQ(
        run_scenario(&(scenario){"observed", .arch = arch, body, .listener = &listener}, &(uint32_t){0}), "");
    return wc_text_string(&heard);
}

static void describe_blocks(void *heard, emu_routine *routine) {
    for (const emu_basic_block *block = routine->blocks; block < routine->blocks + routine->block_count;
         block++)
        wc_text_printf(heard, "%s>%td,%td ", block->first[block->op_count - 1].instruction->opcode->name,
                       block->next ? block->next - routine->blocks : -1,
                       block->taken ? block->taken - routine->blocks : -1);
}

TEST_CASE("structure.basic_blocks") {
    CHECK_STR_EQ(heard_by(&(emu_observer){.prepare = describe_blocks}, "gfx942",
                          "s_mov_b32 s6, 2;1: s_sub_u32 s6, s6, 1;s_cmp_eq_u32 s6, 0;s_cbranch_scc0 "
                          "1b;s_branch 2f;v_nop;2:"),
                 "s_mov_b32>1,-1 s_cbranch_scc0>2,1 s_branch>-1,4 v_nop>4,-1 s_endpgm>-1,-1 ");
}

static void hear_register(void *heard, emu_wave *wave, const emu_op *op) {
    if (op->instruction->opcode == wc_opcode_find("s_not_b32"))
        wc_text_printf(heard, "%x ", wave->s[6]);
}

static void hear_access(void *heard, emu_wave *wave, const emu_op *op, const emu_memory_event *event) {
    static const char *const spaces[] = {"global", "lds", "scratch"};
    (void)wave;
    wc_text_printf(heard, "%s:%s:%u*%d:scope%d ", op->instruction->mnemonic, spaces[event->space],
                   event->bytes, __builtin_popcountll(event->lanes), event->policy.scope);
}

static void hear_fence(void *heard, emu_wave *wave, const emu_op *op, wc_cache_action action,
                       wc_cache_policy policy) {
    (void)wave, (void)op;
    wc_text_printf(heard, "%s:scope%d ", action == WC_CACHE_INVALIDATE ? "invalidate" : "write-back",
                   policy.scope);
}

static void hear_barrier(void *heard, emu_wave *wave, const emu_op *op, emu_barrier_step step) {
    static const char *const steps[] = {"signalled", "passed", "left"};
    (void)wave, (void)op;
    wc_text_printf(heard, "%s ", steps[step]);
}

TEST_CASE("structure.an_observer_hears_every_event") {
    const emu_observer observer = {.issue = hear_register,
                                   .result = hear_register,
                                   .access = hear_access,
                                   .fence = hear_fence,
                                   .barrier = hear_barrier};
    CHECK_CONTAINS(heard_by(&observer, "gfx1201",
                            "s_mov_b32 s6, 15;s_not_b32 s6, s6;s_mov_b32 exec_lo, 7;"
                            "global_store_b16 v1, v0, s[2:3] scope:SCOPE_DEV;ds_store_b32 v1, v0;"
                            "global_inv scope:SCOPE_SYS;s_barrier_signal -1;s_barrier_wait -1"),
                   "s_load_b64:global:8*1:scope0 f fffffff0 global_store_b16:global:2*3:scope2 "
                   "ds_store_b32:lds:4*3:scope0 "
                   "invalidate:scope3 signalled passed left ");
}
