/* A generated program must give the same bits on the emulator as on the host's own processor. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/scratch.h"
#include "program.h"
#include "support/file.h"
#include "support/process.h"

WC_SUITE_OPTION(program_count, "--programs", "N", "how many programs each case generates (default 1)");
WC_SUITE_OPTION(keep_folder, "--keep", "DIR", "keep the source of a program that disagrees in DIR");

enum { FUNCTIONS = 3, ITEMS = THREADS * BLOCKS };

/* Words whose pieces are the edges of every type: zeros, denormals, infinities, extremes, and numbers near 1.
 */
static uint64_t edgy_word(void) {
    static const uint16_t halves[] = {0,      0,      1,      0xffff, 0x8000, 0x7fff, 0x3c00, 0x3f80, 0x3ff0,
                                      0xbf80, 0x7c00, 0x7f80, 0x7ff0, 0x7f7f, 0x7fef, 0x0080, 0x0010, 0x0400};
    const int64_t style = wc_random_int(0, 3);
    uint64_t word = 0;
    for (unsigned shift = 0; shift < 64; shift += 16) {
        uint64_t half = wc_random() & 0xffff;
        if (style == 1)
            half = (half & 0x83ff) + 0x3c00 + (wc_random() & 0x400);
        else if (style == 2 || (style == 3 && wc_random() % 2))
            half = halves[wc_random() % WC_COUNT(halves)];
        word |= half << shift;
    }
    return word;
}

static void compile(const char *level, const char *const target[4], const char *output) {
    wc_error error;
    char *clang = NULL;
    REQUIRE_OK(clang = wc_find_llvm_tool("clang", &error), error);
    wc_defer(free, clang);
    RUN_EXPECTING(0, clang, level, "-w", "-fwrapv", "-fno-strict-aliasing", "-fno-exceptions",
                  "-ffp-contract=off", "-I", SOURCE_FILE("tests/differential"), "-nogpuinc", "-nogpulib",
                  "--no-gpu-bundle-output", target[0], target[1], target[2], target[3], "program.cc", "-o",
                  output);
}

static void run_on_host(const char *level, const uint64_t *inputs, uint64_t *results, uint64_t *cells) {
    /* Without the last flag, clang keeps f16 intermediates as f32. */
    compile(level, (const char *const[]){"-shared", "-fPIC", "-lm", "-fexcess-precision=16"}, "host.so");
    void *library = dlopen("./host.so", RTLD_NOW);
    if (!library)
        FAIL("%s", dlerror());
    ((void (*)(const uint64_t *, uint64_t *, uint64_t *))dlsym(library, "run"))(inputs, results, cells);
    dlclose(library);
}

static wc_kernel *compile_for_device(const char *level, bool other_wave_size) {
    const char *wave = other_wave_size ? "-mwavefrontsize64" : "-w";
    compile(level,
            (const char *const[]){"-xhip", wc_sprintf("--offload-arch=%s", wc_arch_processor(wc_target())),
                                  wave, "--cuda-device-only"},
            "device.co");
    wc_text code = {0};
    wc_error error;
    REQUIRE_OK(wc_file_read("device.co", SIZE_MAX - 1, &code, &error), error);
    wc_defer(free, code.data);
    return wc_module_kernel(wc_module_from_memory("differential", code.data, code.length, NULL), "run");
}

static void free_generated(void *generated) {
    free_program(generated);
}

static void check_program(const char *level, bool other_wave_size, uint64_t index) {
    program *generated = WC_NEW(program, 1);
    *generated = generate_program(wc_random(), FUNCTIONS);
    wc_defer(free_generated, generated);
    write_file("program.cc", wc_text_string(&generated->source));
    const size_t input_count = (size_t)(BLOCKS + ITEMS) * INPUTS, steps = generated->steps.count;
    uint64_t *inputs = WC_NEW(uint64_t, input_count), *expected = WC_NEW(uint64_t, steps *ITEMS);
    uint64_t *expected_cells = WC_NEW(uint64_t, (size_t)ITEMS *CELLS);
    for (size_t i = 0; i < input_count; i++)
        inputs[i] = edgy_word();
    INFO("program %llu", (unsigned long long)index);
    const char *kept = keep_folder ? wc_sprintf("%s/%s%s-%llu.cc", keep_folder, wc_arch_name(wc_target()),
                                                level, (unsigned long long)index)
                                   : "kept.cc";
    write_file(kept, wc_text_string(&generated->source));
    run_on_host(level, inputs, expected, expected_cells);

    wc_buffer *results = WC_OUTPUT_UNLIKE("results", expected, steps * ITEMS);
    wc_buffer *cells = WC_OUTPUT_UNLIKE("cells", expected_cells, (size_t)ITEMS * CELLS);
    WC_LAUNCH(compile_for_device(level, other_wave_size), wc_grid_1d(BLOCKS, THREADS),
              WC_INPUT("inputs", inputs, input_count), results, cells);
    const uint64_t *actual = wc_buffer_read(results);
    for (size_t step = 0; step < steps; step++) {
        INFO("step %zu: %s", step, generated->steps.items[step]);
        if (!CHECK_ARRAY(actual + step * ITEMS, expected + step * ITEMS, ITEMS))
            return; /* later steps only inherit the difference */
    }
    if (CHECK_BUFFER(cells, expected_cells))
        remove(kept);
}

static const struct {
    const char *name, *needs, *level;
    bool other_wave_size, without_avx2;
} levels[] = {
    {.name = "O0", .level = "-O0"},
    {.name = "O1", .level = "-O1"},
    {.name = "O3", .level = "-O3"},
    {.name = "O3_wave64", .level = "-O3", .needs = "HasWave32 HasWave64", .other_wave_size = true},
    {.name = "O3_without_avx2", .level = "-O3", .without_avx2 = true},
};

TEST_CASE_TABLE("differential.generated", "[gpu]", levels) {
    uint64_t programs = 1;
    REQUIRE(!program_count || wc_parse_unsigned(program_count, 100000, &programs));
    enter_scratch_folder();
    if (row->without_avx2)
        setenv("WAVECHECK_EMULATOR_BASELINE", "1", true);
    for (uint64_t i = 0; i < programs; i++)
        check_program(row->level, row->other_wave_size, i);
}
