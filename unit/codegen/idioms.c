/* Faults of LLVM that docs/findings.md describes. Each has a twin that is built another way, and must pass.
 */
#include <float.h>
#include <math.h>
#include <string.h>

#include "probed.h"

#define TAGS "[gpu][codegen]"

enum { THREADS = 256, WAVE = 64, LAUNCHES = 16 };

typedef struct build {
    const char *name, *needs, *module;
} build;

static void run(const build *row, const char *idiom, wc_buffer *sources, wc_buffer *results) {
    WC_LAUNCH(wc_kernel_open(row->module, idiom), wc_grid_1d(1, THREADS), sources, results);
}

static const build levels[] = {{"O0", "SupportedISA", "codegen_O0"}, {"O3", "SupportedISA", "codegen_usual"}};

TEST_CASE_TABLE("codegen.byte_swap", TAGS, levels) {
    uint64_t sources[THREADS], expected[THREADS] = {0};
    wc_random_bytes(sources, sizeof sources);
    sources[0] = 0xfeedface0badc0d0;
    for (size_t i = 0; i < THREADS; i++)
        for (unsigned byte = 0; byte < 8; byte++)
            expected[i] = expected[i] << 8 | (sources[i] >> 8 * byte & 0xff);
    wc_buffer *results = WC_OUTPUT_UNLIKE("results", expected, THREADS);
    run(row, "byte_swap", WC_INPUT("sources", sources, THREADS), results);
    CHECK_BUFFER(results, expected);
}

/* All threads have the same operands, and an OR hides half the bits of each, so it takes many launches. */
TEST_CASE_TABLE("codegen.or_not", TAGS, levels) {
    for (int launch = 0; launch < LAUNCHES; launch++) {
        uint64_t sources[THREADS], expected[THREADS];
        wc_random_bytes(sources, sizeof sources);
        sources[0] &= ~(UINT64_C(1) << 63); /* or it could be right by chance */
        const double real = wc_random_real(0, UINT32_MAX);
        memcpy(&sources[1], &real, sizeof real);
        for (size_t i = 0; i < THREADS; i++)
            expected[i] = sources[0] | ~(uint64_t)real;
        wc_buffer *results = WC_OUTPUT_UNLIKE("results", expected, THREADS);
        run(row, "or_not", WC_INPUT("sources", sources, THREADS), results);
        REQUIRE_BUFFER(results, expected);
    }
}

static const build peepholes[] = {{"O3", "SupportedISA", "codegen_usual"},
                                  {"without_sdwa", "SupportedISA", "codegen_without_sdwa"}};

/* As the bits of an f32, a negative 16-bit number is a NaN. Any other is a denormal or 0, and those add as
 * integers do. A NaN hides the other half, so it takes many launches. */
TEST_CASE_TABLE("codegen.sign_extension", TAGS, peepholes) {
    for (int launch = 0; launch < LAUNCHES; launch++) {
        uint32_t sources[THREADS];
        float expected[THREADS];
        wc_random_bytes(sources, sizeof sources);
        for (size_t i = 0; i < THREADS; i++) {
            const uint32_t sum = (sources[i] & 0xffff) + (sources[i] >> 16);
            expected[i] = sources[i] & 0x80008000 ? NAN : (float)sum * FLT_TRUE_MIN;
        }
        wc_buffer *results = WC_OUTPUT("results", float, THREADS);
        run(row, "sign_extension", WC_INPUT("sources", sources, THREADS), results);
        REQUIRE_BUFFER_NEAR(results, expected, 0, 0);
    }
}

static const build selectors[] = {{"selection_dag", "HasPermLane64", "codegen_wave64.wave64"},
                                  {"global_isel", "HasPermLane64", "codegen_global_isel.wave64"}};

/* A word's low bits say which lane to read: at first lane 8 in one wave and lane 32 in the next, and then
 * any. A word shows only if some lane reads it, so it takes many launches. */
TEST_CASE_TABLE("codegen.wave_shuffle", TAGS, selectors) {
    require_probed(CODEGEN_HAS_WAVE_SHUFFLE, "LLVM has no llvm.amdgcn.wave.shuffle before version 22");
    for (int launch = 0; launch < LAUNCHES; launch++) {
        uint32_t sources[THREADS], expected[THREADS];
        wc_random_bytes(sources, sizeof sources);
        for (size_t i = 0; launch == 0 && i < (size_t)2 * WAVE; i++)
            sources[i] = sources[i] * WAVE + (i < WAVE ? 8 : 32);
        for (size_t i = 0; i < THREADS; i++)
            expected[i] = sources[i - i % WAVE + sources[i] % WAVE];
        wc_buffer *results = WC_OUTPUT_UNLIKE("results", expected, THREADS);
        run(row, "wave_shuffle", WC_INPUT("sources", sources, THREADS), results);
        REQUIRE_BUFFER(results, expected);
    }
}
