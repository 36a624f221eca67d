/* bench-translator: other people's kernels, translated beside interpreted, on one thread with the default
 * checks. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "../output.h"
#include "support/memory.h"

static const struct work {
    const char *name, *arch, *program, *argument;
} works[] = {
    {"Triton's flash attention", "gfx942", TRITON_PYTHON, SOURCE_DIR "/bench/translator/attention.py"},
    {"rocPRIM's radix sort", "gfx90a", BUILD_DIR "/bin/bench-radix-sort", NULL},
};

enum { TURNS = 3 }; /* so that a slow spell of the host's falls on both engines */

/* Each program prints the processor time of each of its rounds. */
typedef struct times {
    double first, best;
} times;

static times measure(const struct work *work, const char *jit, const char *cache) {
    const char *const argv[] = {BUILD_DIR "/bin/wavecheck",
                                "exec",
                                "--arch",
                                work->arch,
                                "--threads",
                                "1",
                                "--",
                                work->program,
                                work->argument,
                                NULL};
    setenv("WAVECHECK_EMULATOR_JIT", jit, true);
    setenv("WAVECHECK_CACHE", cache, true);
    char *output = output_of(argv), *rest = output;
    double seconds = strtod(rest, &rest);
    times found = {seconds, seconds};
    while ((seconds = strtod(rest, &rest)) > 0)
        found.best = fmin(found.best, seconds);
    free(output);
    return found;
}

int main(void) {
    setenv("PYTHONPATH", SOURCE_DIR "/examples/triton:" SOURCE_DIR "/tests/outside/triton", true);
    setenv("PYTHONDONTWRITEBYTECODE", "1", true);
    setenv("TRITON_HOME", BUILD_DIR "/bench/translator", true);
    const char *cache = BUILD_DIR "/bench/translator/cache";
    for (const struct work *work = works; work < works + WC_COUNT(works); work++) {
        measure(work, "always", cache);
        times warm = {.best = INFINITY}, interpreted = warm;
        for (unsigned turn = 0; turn < TURNS; turn++) {
            warm.best = fmin(warm.best, measure(work, "on", cache).best);
            interpreted.best = fmin(interpreted.best, measure(work, "off", cache).best);
        }
        const times cold = measure(work, "on", "off");
        printf("%-26s %.2f s   interpreted %.2f s   ratio %.2f   with no cache, at first %.2f s, at best "
               "%.2f s\n",
               work->name, warm.best, interpreted.best, warm.best / interpreted.best, cold.first, cold.best);
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}
