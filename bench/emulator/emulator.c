/* bench-emulator [PART]: the emulator beside native code, PoCL and itself. Each time is the best of several,
 * in processor time if it is on one thread. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "../output.h"
#include "common.h"
#include "emulator/dispatch.h"
#include "emulator/memory.h"
#include "emulator/unset.h"
#include "native.h"
#include "support/file.h"

enum { ROUNDS = 7, INTEGERS = 1 << 16, STEPS = 2000, GEMM_SIZE = 512, TILE = 16 };

static wc_text code;

static void *allocate(size_t bytes) {
    wc_error error;
    void *memory = emu_memory_allocate(bytes, EMU_MEMORY_DEVICE, 0, &error);
    if (!memory)
        wc_panic("%s", error.message);
    return memory;
}

static void release(void *memory) {
    emu_memory_release(memory, 1U << EMU_MEMORY_DEVICE, NULL);
}

static void stop_at_finding(void *context, const emu_finding *finding) {
    (void)context;
    wc_panic("%s at `%s`: %s", emu_finding_kind_name(finding->kind), finding->instruction, finding->message);
}

/* The best of some launches, in a module that is new. */
static double time_launches(const char *kernel, emu_dispatch dispatch, emu_jit jit, unsigned rounds,
                            double (*now)(void)) {
    wc_error error;
    emu_module *module = NULL;
    if (emu_module_load(code.data, code.length, wc_arch_find("gfx942", NULL), &module, &error) != EMU_OK ||
        !(dispatch.kernel = emu_module_kernel(module, kernel, &error)))
        wc_panic("%s", error.message);
    dispatch.on_finding = stop_at_finding;
    dispatch.settings.jit = jit;
    double best = INFINITY;
    for (unsigned round = 0; round < rounds; round++) {
        const double start = now();
        if (emu_dispatch_run(&dispatch, &error) != EMU_OK)
            wc_panic("%s", error.message);
        best = fmin(best, now() - start);
    }
    emu_module_unload(module);
    return best;
}

typedef struct times {
    double warm, interpreted;
    double cold; /* of a launch that waits for the disassembler and the compiler */
} times;

enum { LAUNCHES = 2 + 2 * ROUNDS };

static times time_engines(const char *kernel, emu_dispatch dispatch) {
    double (*const now)(void) = dispatch.settings.threads == 1 ? wc_processor_seconds : wc_now;
    char *cache = wc_strdup(getenv("WAVECHECK_CACHE") ? getenv("WAVECHECK_CACHE") : "");
    setenv("WAVECHECK_CACHE", "off", true);
    times found = {.cold = time_launches(kernel, dispatch, EMU_JIT_ALWAYS, 1, wc_now)};
    setenv("WAVECHECK_CACHE", cache, true);
    free(cache);
    time_launches(kernel, dispatch, EMU_JIT_ALWAYS, 1, now);
    found.warm = time_launches(kernel, dispatch, EMU_JIT_WHEN_HOT, ROUNDS, now);
    found.interpreted = time_launches(kernel, dispatch, EMU_JIT_OFF, ROUNDS, now);
    return found;
}

static emu_launch_settings settings_for(unsigned threads, bool checks) {
    return (emu_launch_settings){.checks = checks ? WC_CHECK_SET_DEFAULT : WC_CHECK_SET_NONE,
                                 .threads = threads};
}

static void print_ratio(const char *work, times of_work, const char *beside, double other_seconds) {
    printf("%-36s %7.4f s   %-16s %7.4f s   ratio %-5.3g  interpreted %-5.3g  cold %.2f s\n", work,
           of_work.warm, beside, other_seconds, of_work.warm / other_seconds,
           of_work.interpreted / other_seconds, of_work.cold);
    fflush(stdout);
}

static emu_dispatch integer_dispatch(size_t count, void *const *arguments, bool checks) {
    return (emu_dispatch){.grid = {count, 1, 1},
                          .block = {256, 1, 1},
                          .arguments = arguments,
                          .settings = settings_for(1, checks)};
}

static void compare_integers(void) {
    const size_t bytes = INTEGERS * sizeof(unsigned);
    unsigned *values = allocate(bytes), *copy = memcpy(wc_calloc(1, bytes), values, bytes), steps = STEPS;
    void *const arguments[] = {(void *)&values, &steps};
    for (int checks = 0; checks < 2; checks++) {
        const times emulated = time_engines("integers", integer_dispatch(INTEGERS, arguments, checks));
        double native = INFINITY;
        for (unsigned round = 0; round < LAUNCHES; round++) {
            const double start = wc_processor_seconds();
            scramble_natively(copy, INTEGERS, STEPS);
            native = fmin(native, wc_processor_seconds() - start);
        }
        if (memcmp(values, copy, bytes) != 0)
            wc_panic("the integer loop gives other values than the host's");
        print_ratio(checks ? "integer loop, default checks" : "integer loop, checks off", emulated,
                    "native AVX2", native);
    }
    free(copy);
    release(values);
}

static times time_gemm(unsigned size, unsigned threads, bool checks) {
    float *matrices[3];
    for (unsigned i = 0; i < 3; i++) {
        matrices[i] = allocate((size_t)size * size * sizeof(float));
        fill_matrix(matrices[i], size, i);
    }
    emu_unset_note_fresh(matrices[2]);
    void *const arguments[] = {(void *)&matrices[0], (void *)&matrices[1], (void *)&matrices[2], &size};
    const times found = time_engines("gemm", (emu_dispatch){.grid = {size, size, 1},
                                                            .block = {TILE, TILE, 1},
                                                            .arguments = arguments,
                                                            .settings = settings_for(threads, checks)});
    verify_product(matrices[0], matrices[1], matrices[2], size);
    for (unsigned i = 0; i < 3; i++)
        release(matrices[i]);
    return found;
}

static double time_opencl(unsigned size) {
    char size_text[16];
    snprintf(size_text, sizeof size_text, "%u", size);
    setenv("POCL_MAX_PTHREAD_COUNT", "1", true);
    const char *const argv[] = {OPENCL_PROGRAM, size_text, "7", NULL};
    char *output = output_of(argv);
    const double seconds = strtod(output, NULL);
    free(output);
    return seconds;
}

static void keep_best(times *best, times found) {
    *best = (times){fmin(best->warm, found.warm), fmin(best->interpreted, found.interpreted),
                    fmin(best->cold, found.cold)};
}

/* In turns, so that a slow spell of the host's falls on all of them. */
static void compare_gemms(void) {
    enum { TURNS = 5 };
    times unchecked = {INFINITY, INFINITY, INFINITY}, checked = unchecked, threaded = unchecked;
    double pocl = INFINITY;
    for (unsigned turn = 0; turn < TURNS; turn++) {
        keep_best(&unchecked, time_gemm(GEMM_SIZE, 1, false));
        pocl = fmin(pocl, time_opencl(GEMM_SIZE));
        keep_best(&checked, time_gemm(GEMM_SIZE, 1, true));
        keep_best(&threaded, time_gemm(GEMM_SIZE, 2, false));
    }
    print_ratio("f32 GEMM 512, checks off", unchecked, "PoCL", pocl);
    print_ratio("f32 GEMM 512, default checks", checked, "PoCL", pocl);
    print_ratio("f32 GEMM 512, checks off, 2 threads", threaded, "1 thread", unchecked.warm);
}

/* Last, as it sets the peak of the process's memory. */
static void compare_sizes(void) {
    const size_t usual = 10240000, bytes = 10 * usual * sizeof(unsigned);
    unsigned *values = allocate(bytes), steps = 1;
    void *const arguments[] = {(void *)&values, &steps};
    double seconds[2];
    for (size_t i = 0; i < 2; i++)
        seconds[i] = time_launches("integers", integer_dispatch(i ? 10 * usual : usual, arguments, true),
                                   EMU_JIT_OFF, 3, wc_processor_seconds);
    printf("102 million work-items, interpreted with the default checks: %.3f s, or %.3g times a tenth as "
           "many\n",
           seconds[1], seconds[1] / seconds[0]);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("peak memory %.0f MB, with %.0f MB allocated\n", (double)usage.ru_maxrss * 1024e-6,
           (double)bytes * 1e-6);
    release(values);
}

/* With no argument, every part. */
int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {{"integers", compare_integers}, {"gemms", compare_gemms}, {"sizes", compare_sizes}};
    wc_error error;
    if (!wc_file_read(WORK_CODE, EMU_IMAGE_LIMIT, &code, &error))
        wc_panic("%s", error.message);
    for (size_t i = 0; i < WC_COUNT(parts); i++)
        if (argc < 2 || strcmp(argv[1], parts[i].name) == 0)
            parts[i].run();
    wc_text_free(&code);
    return EXIT_SUCCESS;
}
