/* bench-checks [NAMES [ARCH]]: what the checks cost a whole HIP program, in time and in memory, on one
 * thread. NAMES is as for --checks, and ARCH is gfx942 or gfx1100. */
#include <stdio.h>
#include <stdlib.h>

#include "../output.h"
#include "support/memory.h"

enum { LEAST_TOUCHED = 1 << 20 }; /* below it, a ratio of memory is noise */

typedef struct row {
    const char *arch, *work, *scale;
} row;

typedef struct cost {
    double seconds, touched, peak;
} cost;

static cost measure(row of, const char *checks) {
    const char *const argv[] = {
        BUILD_DIR "/bin/wavecheck",         "exec",  "--arch", of.arch, "--threads", "1", "--checks", checks,
        BUILD_DIR "/bin/bench-checks-work", of.work, of.scale, NULL};
    char *output = output_of(argv), *rest = output;
    cost found;
    found.seconds = strtod(rest, &rest);
    found.touched = strtod(rest, &rest);
    found.peak = strtod(rest, &rest);
    free(output);
    return found;
}

/* In turns, so that a slow spell of the host's falls on both. */
static void measure_both(row of, const char *checks, cost *off, cost *on) {
    enum { ROUNDS = 5 };
    for (unsigned round = 0; round < ROUNDS; round++) {
        const cost unchecked = measure(of, "none"), checked = measure(of, checks);
        *off = round && off->seconds < unchecked.seconds ? *off : unchecked;
        *on = round && on->seconds < checked.seconds ? *on : checked;
    }
}

int main(int argc, char **argv) {
    static const char *const works[] = {"gemm",  "filter", "transpose", "scatter", "histogram", "sum",
                                        "chain", "rotate", "stencil",   "waits",   "pinned",    "streams"},
                             *const scales[] = {"1", "10"};
    const char *checks = argc > 1 ? argv[1] : "all", *arch = argc > 2 ? argv[2] : "gfx942";
    printf("%-10s %5s %10s %10s %6s %12s %12s %6s\n", "work", "scale", "unchecked", "checked", "ratio",
           "touched", "more memory", "ratio");
    for (size_t i = 0; i < WC_COUNT(works); i++) {
        for (size_t j = 0; j < WC_COUNT(scales); j++) {
            cost off, on;
            measure_both((row){arch, works[i], scales[j]}, checks, &off, &on);
            printf("%-10s %5s %8.3f s %8.3f s %6.2f", works[i], scales[j], off.seconds, on.seconds,
                   on.seconds / off.seconds);
            if (on.touched >= LEAST_TOUCHED)
                printf(" %9.1f MB %9.1f MB %6.2f", on.touched * 1e-6, (on.peak - off.peak) * 1e-6,
                       (on.peak - off.peak) / on.touched);
            printf("\n");
            fflush(stdout);
        }
    }
    return EXIT_SUCCESS;
}
