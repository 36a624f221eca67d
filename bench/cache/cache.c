/* bench-cache OTHER_BUILD TARGET...: the [gpu] cases of another build's suite, there and here. This build
 * runs them with an empty cache, and again with what that run left. Cases that only this build has are left
 * out. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "support/file.h"
#include "support/process.h"

#define CACHE BUILD_DIR "/bench/cache/entries"
#define CASES BUILD_DIR "/bench/cache/cases.txt"

enum { TIMEOUT_SECONDS = 3600 };
enum { OTHER, EMPTY, WARM, RUNS };

typedef struct cost {
    double cpu, wall;
} cost;

/* The CPU time is that of all the processes that have ended, with their own children. */
static cost now(void) {
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (cost){(double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                      (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6,
                  (double)time.tv_sec + (double)time.tv_nsec / 1e9};
}

/* Writes what the program printed to `path`, unless that is null. A failure ends the benchmark. */
static void run(const char *const argv[], const char *path) {
    wc_process_result result;
    wc_error error;
    if (!wc_process_run(argv, TIMEOUT_SECONDS, &result, &error) ||
        (path && !wc_file_write(path, result.output.data, result.output.length, &error))) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
    if (result.exit_code != 0) {
        fprintf(stderr, "%s failed:\n%s%s", argv[0], wc_text_string(&result.output),
                wc_text_string(&result.errors));
        exit(1);
    }
    wc_process_result_free(&result);
}

static cost run_cases(const char *suite, const char *target, const char *cache) {
    setenv("WAVECHECK_CACHE", cache, 1);
    const cost before = now();
    run((const char *const[]){suite, "--device", "emulator", "--arch", target, "-f", CASES, NULL}, NULL);
    const cost after = now();
    return (cost){after.cpu - before.cpu, after.wall - before.wall};
}

static void print_row(const char *name, const cost costs[RUNS]) {
    const cost other = costs[OTHER];
    printf("%-8s %6.1f", name, other.cpu);
    for (int i = EMPTY; i <= WARM; i++)
        printf(" %7.1f %5.2f (%4.2f)", costs[i].cpu, costs[i].cpu / other.cpu, costs[i].wall / other.wall);
    putchar('\n');
    fflush(stdout);
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("usage: bench-cache OTHER_BUILD TARGET...\n", stderr);
        return 2;
    }
    char *other = wc_format("%s/bin/wavecheck-unit", argv[1]);
    const char *const ours = BUILD_DIR "/bin/wavecheck-unit";
    run((const char *const[]){other, "[gpu]", "--list-tests", "--verbosity", "quiet", NULL}, CASES);

    puts("Seconds of CPU, and the ratio to the other build, with that of wall time in brackets.");
    printf("%-8s %6s %20s %20s\n", "target", "other", "empty cache", "warm cache");
    cost total[RUNS] = {0};
    for (int target = 2; target < argc; target++) {
        run((const char *const[]){"rm", "-rf", CACHE, NULL}, NULL);
        cost costs[RUNS];
        for (int i = 0; i < RUNS; i++) {
            costs[i] = run_cases(i == OTHER ? other : ours, argv[target], i == OTHER ? "off" : CACHE);
            total[i].cpu += costs[i].cpu;
            total[i].wall += costs[i].wall;
        }
        print_row(argv[target], costs);
    }
    print_row("all", total);
    free(other);
    return 0;
}
