/* A mutant flips one bit of what its instruction writes, and none that the instruction leaves alone. */
#include <string.h>

#include "common/scratch.h"
#include "emulator/mutation.h"
#include "machine/observer.h"
#include "scenario.h"

enum { SEEDS = 8, FIRST_WATCHED = 10, WATCHED = 2 };
#define EVERY_LANE UINT64_MAX

typedef struct flip {
    const char *name, *needs, *arch;
    const char *setup, *instruction;
    uint64_t lanes;
    uint32_t bits[WATCHED]; /* of v10 and v11 */
} flip;

static const flip flips[] = {
    {"one_lane", NULL, "gfx942", "", "v_writelane_b32 v10, s4, 37", UINT64_C(1) << 37, {UINT32_MAX}},
    {"inactive_lane", NULL, "gfx1201", "s_mov_b32 exec_lo, 0", "v_writelane_b32 v10, s4, 3", 8, {UINT32_MAX}},
    {"masked_lanes", NULL, "gfx942", "", "v_mov_b32_dpp v10, v1 row_shr:12 row_mask:0x2", 0xf0000000, {0xff}},
    {"byte", NULL, "gfx942", "", "v_mov_b32_sdwa v10, v0 dst_sel:BYTE_2", EVERY_LANE, {0x3f0000}},
    {"high_half", NULL, "gfx942", "", "v_mad_u16 v10, v0, 1, 0 op_sel:[0,0,0,1]", EVERY_LANE, {0x3f0000}},
    {"low_half", NULL, "gfx1201", "", "v_add_nc_u16 v10, 3, 0", EVERY_LANE, {3}},
    {"scaled", NULL, "gfx950", "", "v_cvt_scalef32_pk_fp4_f32 v10, v0, v0, 1.0", EVERY_LANE, {0xff}},
    {"indexed", NULL, "gfx1201", "s_mov_b32 m0, 1", "v_movreld_b32_e32 v10, v0", EVERY_LANE, {0, 0x1f}},
};

typedef struct registers {
    uint32_t v[WATCHED][EMU_MAX_LANES];
} registers;

static void watch(void *context, emu_wave *wave, const emu_op *op) {
    (void)op;
    registers *seen = context;
    for (unsigned i = 0; i < WATCHED; i++)
        memcpy(seen->v[i], wave->v[FIRST_WATCHED + i], wave->lanes * sizeof(uint32_t));
}

static void free_mutation(void *mutation) {
    emu_mutation_free(mutation);
}

static registers run_with(const flip *row, const char *spec, uint64_t seed) {
    static const emu_observer watcher = {.issue = watch};
    registers seen = {0};
    wc_error error;
    struct emu_mutation *mutation = NULL;
    REQUIRE_OK(mutation = emu_mutation_open(spec, &error), error);
    wc_defer(free_mutation, mutation);
    const scenario kernel = {
        .name = row->name,
        .arch = row->arch,
        .body = wc_sprintf("v_not_b32 v10, 0; v_not_b32 v11, 0; %s; %s", row->setup, row->instruction),
        .workgroups = 1,
        .listener = &(emu_listener){&watcher, &seen}};
    launch_scenario(&kernel, scenario_kernel(&kernel), 1,
                    (emu_launch_settings){.seed = seed, .mutation = mutation});
    return seen;
}

/* The name of the last flip in a listing. */
static const char *last_flip(const char *listing) {
    const char *name = NULL;
    for (const char *line = listing; *line; line = strchr(line, '\n') + 1)
        if (wc_starts_with(strchr(line, '\t'), "\tbit-flipped\tlive\t"))
            name = wc_sprintf("%.*s", (int)strcspn(line, "\t"), line);
    REQUIRE(name != NULL);
    return name;
}

TEST_CASE_TABLE("mutate.flips_only", "[mutate]", flips) {
    enter_scratch_folder();
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const registers right = run_with(row, "list:mutants", seed);
        const registers wrong = run_with(row, last_flip(read_file("mutants")), seed);
        int flipped = 0;
        for (unsigned i = 0; i < WATCHED; i++) {
            for (unsigned lane = 0; lane < EMU_MAX_LANES; lane++) {
                const uint32_t changed = right.v[i][lane] ^ wrong.v[i][lane];
                flipped += __builtin_popcount(changed);
                if (changed)
                    CHECK_EQ(changed & ~(row->lanes >> lane & 1 ? row->bits[i] : 0), 0);
            }
        }
        CHECK_EQ(flipped, 1);
    }
}
