/* The cases of generated programs, and of the maths library. */
#include <string.h>
#include <unistd.h>

#include "maths.h"
#include "programs.h"

#define TAGS "[gpu][codegen]"

typedef struct compiler {
    const char *processor, *clang;
    int version;
} compiler;

/* The one that built the target's kernels. An installed suite may find itself without that. */
static compiler compiler_of_target(void) {
    static const compiler compilers[] = {CODEGEN_COMPILERS{NULL, "clang", 0}};
    const compiler *row = compilers;
    while (row->processor &&
           (strcmp(row->processor, wc_arch_processor(wc_target())) != 0 || access(row->clang, X_OK) != 0))
        row++;
    return *row;
}

typedef struct level {
    const char *name, *flag;
    bool is_wave64;
    bool is_nightly; /* the quick tier has time only for the two ends */
} level;

static void check_level(const void *data) {
    const level *row = data;
    const compiler chosen = compiler_of_target();
    /* With 8 results, a thread's inputs and outputs would share one offset, in which a wrong bit only makes
     * two threads trade places. */
    check_programs((program_trial){.clang = chosen.clang,
                                   .clang_version = chosen.version,
                                   .level = row->flag,
                                   .is_wave64 = row->is_wave64,
                                   .programs = wc_nightly() ? 100 : 1,
                                   .results = wc_nightly() ? 24 : 9});
}

WC_ADD_CASES {
    static const level levels[] = {
        {.name = "O0", .flag = "-O0"},
        {.name = "O1", .flag = "-O1", .is_nightly = true},
        {.name = "O2", .flag = "-O2", .is_nightly = true},
        {.name = "O3", .flag = "-O3"},
        {.name = "O3.wave64", .flag = "-O3", .is_wave64 = true},
    };
    for (const level *row = levels; row < levels + sizeof levels / sizeof *levels; row++)
        if (!row->is_nightly || wc_nightly())
            wc_add_case((wc_case_definition){
                .name = wc_sprintf("codegen.programs.%s", row->name),
                .tags = TAGS,
                .needs = row->is_wave64 ? "SupportedISA HasWave32 HasWave64" : "SupportedISA",
                .body = check_level,
                .row = row,
            });
}

static const struct {
    const char *name, *needs;
    maths_family family;
} families[] = {
    {"trigonometric", NULL, TRIGONOMETRIC},
    {"hyperbolic", NULL, HYPERBOLIC},
    {"powers", NULL, POWERS},
    {"logarithms", NULL, LOGARITHMS},
    {"special", NULL, SPECIAL},
    {"exact", NULL, EXACT},
    {"f16", NULL, OF_F16},
    {"f16.sine", NULL, SINE_OF_F16},
};

TEST_CASE_TABLE("codegen.maths", TAGS, families) {
    check_maths(row->family);
}

TEST_CASE("codegen.maths.nearest_right_angle", TAGS) {
    check_nearest_right_angle();
}
