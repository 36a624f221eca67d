#include "programs.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arch/emulator_extension.h"
#include "generator/conformance/program.h"
#include "support/file.h"
#include "support/llvm.h"
#include "support/process.h"

WC_SUITE_OPTION(program_count, "--programs", "N", "how many programs each case of generated programs runs");
WC_SUITE_OPTION(keep_folder, "--keep", "DIR", "keep the source of a generated program that fails in DIR");
WC_SUITE_OPTION(chosen_compiler, "--compiler", "PATH", "the clang that compiles generated programs");

enum {
    THREADS = WC_PROGRAM_THREADS * WC_PROGRAM_BLOCKS,
    BLOCK_INPUTS = (1 + WC_PROGRAM_THREADS) * WC_PROGRAM_INPUTS,
    INPUT_WORDS = WC_PROGRAM_BLOCKS * BLOCK_INPUTS,
    CELLS = 2 * WC_PROGRAM_CELLS, /* the global ones, and those of LDS */
    OLDEST_CLANG = 20,
    MOST_PROGRAMS = 100000,
    REDUCTION_ATTEMPTS = 200,
};

/* A smaller program counts only if it fails as the whole one did. */
typedef enum outcome { AGREES, DIFFERS, LAUNCH_FAILS, DOES_NOT_COMPILE } outcome;

typedef struct workbench {
    program_trial trial;
    const char *host_clang, *device_clang;
    wc_program program;
    const char *name; /* of the program */
    outcome outcome;  /* of the whole program */
    uint64_t *inputs, *expected;
} workbench;

/* Its pieces are the edges of every type: zeros, denormals, infinities, extremes, and numbers near 1. */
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
    return wc_program_quiet_input(word);
}

static bool compile(const char *clang, const wc_program *program, const char *const flags[], wc_text *code,
                    wc_error *error) {
    const char *argv[32] = {clang,
                            "-w",
                            "-fwrapv",
                            "-fno-strict-aliasing",
                            "-fno-exceptions",
                            "-ffp-contract=off",
                            "-std=c++17",
                            "-fno-crash-diagnostics",
                            "-o",
                            "-"};
    size_t count = 0;
    while (argv[count])
        count++;
    while (*flags)
        argv[count++] = *flags++;
    argv[count] = wc_llvm_input;
    char *source = wc_program_source(program);
    /* The cache cannot see what a user's script runs, and would answer for yesterday's compiler. */
    const bool compiled = (clang == chosen_compiler ? wc_llvm_run_uncached
                                                    : wc_llvm_run)(argv, source, strlen(source), code, error);
    free(source);
    return compiled;
}

/* Unoptimised, so that a fault of the optimiser does not show on both sides. */
static void run_on_host(const workbench *bench, const wc_program *program) {
    /* Without the first flag, clang keeps f16 intermediates as f32. */
    const char *const flags[] = {"-fexcess-precision=16", "-O0", "-shared", "-fPIC",
                                 "-fuse-ld=lld",          "-lm", "-xc++",   NULL};
    wc_text code = {0};
    wc_error error;
    wc_memory_file file;
    const bool is_ready = compile(bench->host_clang, program, flags, &code, &error) &&
                          wc_memory_file_open(&file, code.data, code.length, &error);
    wc_text_free(&code);
    if (!is_ready)
        FAIL("%s has no reference: %s", bench->name, error.message);
    void *library = dlopen(file.path, RTLD_NOW);
    wc_memory_file_close(&file);
    void *run = library ? dlsym(library, "run") : NULL;
    if (!run)
        FAIL("%s has no reference: %s", bench->name, dlerror());
    ((void (*)(const uint64_t *, uint64_t *))run)(bench->inputs, bench->expected);
    dlclose(library);
}

static wc_kernel *compile_for_device(const workbench *bench, const wc_program *program, wc_error *error) {
    const char *const flags[] = {"-xhip",
                                 bench->trial.level,
                                 "-nogpuinc",
                                 "-nogpulib",
                                 "--cuda-device-only",
                                 "--no-gpu-bundle-output",
                                 "-fuse-cuid=none",
                                 wc_sprintf("--offload-arch=%s", wc_arch_processor(wc_target())),
                                 bench->trial.is_wave64 ? "-mwavefrontsize64" : NULL,
                                 NULL};
    wc_text code = {0};
    const bool compiled = compile(bench->device_clang, program, flags, &code, error);
    wc_defer(free, code.data);
    return compiled
               ? wc_module_kernel(wc_module_from_memory(bench->name, code.data, code.length, NULL), "run")
               : NULL;
}

/* Those that the program names. The cells start as the thread's first words. */
static const char *inputs_of(const workbench *bench, const char *body, size_t thread) {
    const uint64_t *shared = bench->inputs + thread / WC_PROGRAM_THREADS * BLOCK_INPUTS;
    const uint64_t *own = shared + (1 + thread % WC_PROGRAM_THREADS) * WC_PROGRAM_INPUTS;
    const char *list = "";
    for (unsigned i = 0; i < 2 * WC_PROGRAM_INPUTS; i++) {
        const unsigned word = i / 2;
        const char *name = wc_sprintf("%s(%u)", i % 2 ? "SHARED" : "OWN", word);
        if (strstr(body, name) || (i % 2 == 0 && word < CELLS && strstr(body, "CELL(")))
            list = wc_sprintf("%s\n    %s = 0x%016" PRIx64, list, name, (i % 2 ? shared : own)[word]);
    }
    return list;
}

static char *body_of(const wc_program *program) {
    char *body = wc_program_body(program);
    wc_defer(free, body);
    return body;
}

/* One of a thread's outputs, in every thread. `statement` is the one that made it, and null for a cell. */
static bool output_agrees(const workbench *bench, const wc_program *program, const uint64_t *outputs,
                          size_t output, const wc_statement *statement, bool reports) {
    const size_t results = wc_program_results(program);
    uint64_t actual[THREADS], expected[THREADS];
    size_t first = THREADS;
    for (size_t thread = THREADS; thread--;) {
        const size_t word = thread * (results + CELLS) + output;
        actual[thread] = statement ? wc_program_tidy_result(statement, outputs[word]) : outputs[word];
        expected[thread] =
            statement ? wc_program_tidy_result(statement, bench->expected[word]) : bench->expected[word];
        first = actual[thread] == expected[thread] ? first : thread;
    }
    if (first < THREADS && reports) {
        INFO("%s %zu of thread %zu is 0x%" PRIx64 ", not 0x%" PRIx64 ", with%s",
             statement ? "result" : "cell", statement ? output : output - results, first, actual[first],
             expected[first], inputs_of(bench, body_of(program), first));
        CHECK_ARRAY(actual, expected, THREADS);
    }
    return first == THREADS;
}

/* Stops at the first output that differs, since later ones may inherit the difference. */
static outcome compare(const workbench *bench, const wc_program *program, const uint64_t *outputs,
                       bool reports) {
    size_t output = 0;
    for (size_t i = 0; i < program->statements.count; i++) {
        const wc_statement *statement = &program->statements.items[i];
        if (statement->is_reported && !output_agrees(bench, program, outputs, output++, statement, reports))
            return DIFFERS;
    }
    for (size_t cell = 0; cell < CELLS; cell++)
        if (!output_agrees(bench, program, outputs, output + cell, NULL, reports))
            return DIFFERS;
    return AGREES;
}

/* Unless it `reports`, nothing that the program does fails the case. */
static outcome attempt(const workbench *bench, const wc_program *program, bool reports) {
    run_on_host(bench, program);
    wc_error error;
    wc_kernel *kernel = compile_for_device(bench, program, &error);
    if (!kernel) {
        if (reports)
            FAIL_CHECK("%s", error.message);
        return DOES_NOT_COMPILE;
    }

    const size_t count = (wc_program_results(program) + CELLS) * THREADS;
    wc_buffer *inputs = WC_INPUT("inputs", bench->inputs, INPUT_WORDS);
    wc_buffer *outputs = WC_OUTPUT_UNLIKE("outputs", bench->expected, count);
    const wc_argument arguments[] = {WC_ARGUMENT(inputs), WC_ARGUMENT(outputs)};
    const wc_grid grid = wc_grid_1d(WC_PROGRAM_BLOCKS, WC_PROGRAM_THREADS);
    if (reports)
        wc_launch(__FILE__, __LINE__, kernel, grid, arguments, WC_COUNT(arguments));
    const bool has_run =
        reports || wc_try_launch(kernel, grid, arguments, WC_COUNT(arguments), &error) == WC_LAUNCH_DONE;
    const outcome result = has_run ? compare(bench, program, wc_buffer_read(outputs), reports) : LAUNCH_FAILS;
    wc_buffer_free(inputs);
    wc_buffer_free(outputs);
    return result;
}

static bool fails_likewise(const wc_program *program, void *context) {
    const workbench *bench = context;
    return attempt(bench, program, false) == bench->outcome;
}

static const char *keep(const workbench *bench, const char *suffix) {
    if (!keep_folder)
        return NULL;
    const char *path = wc_sprintf("%s/%s%s.cc", keep_folder, bench->name, suffix);
    char *source = wc_program_source(&bench->program);
    wc_error error;
    const bool kept =
        wc_make_directories(keep_folder, &error) && wc_file_write(path, source, strlen(source), &error);
    free(source);
    if (!kept)
        FAIL("--keep: %s", error.message);
    return path;
}

static void check_program(workbench *bench) {
    const char *kept = keep(bench, ""); /* first, as a card that faults takes the process with it */
    /* A mutant belongs to one code object, so no smaller program would have it. */
    const bool is_mutated = getenv(WC_ENVIRONMENT_MUTATION) != NULL;
    bench->outcome = attempt(bench, &bench->program, is_mutated);
    if (bench->outcome == AGREES) {
        SUCCEED("%s agrees with the host", bench->name);
        if (kept)
            remove(kept);
    } else if (!is_mutated) {
        wc_reduce_program(&bench->program, fails_likewise, bench, REDUCTION_ATTEMPTS);
        keep(bench, ".reduced");
        INFO("%s, cut down:\n%s", bench->name, body_of(&bench->program));
        if (attempt(bench, &bench->program, true) == AGREES)
            FAIL_CHECK("%s", bench->outcome == LAUNCH_FAILS
                                 ? "its results are right, but a launch of it went wrong"
                                 : "it failed, and then passed");
    }
}

static void free_program(void *program) {
    wc_program_free(program);
}

/* A compiler that is not there would seem to reject every program. */
static bool is_program(const char *clang) {
    wc_error error;
    char *path = strchr(clang, '/') ? wc_strdup(clang) : wc_find_llvm_tool(clang, &error);
    struct stat status;
    const bool found = path && stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
    free(path);
    return found;
}

void check_programs(program_trial trial) {
    /* Some programs have no input that a block shares, some have only those, and some have both. */
    static const unsigned shares[] = {2, 0, 4};
    uint64_t programs = trial.programs;
    if (program_count && (!wc_parse_unsigned(program_count, MOST_PROGRAMS, &programs) || !programs))
        FAIL("--programs takes a number from 1 to %d, not '%s'", MOST_PROGRAMS, program_count);
    if (keep_folder && !*keep_folder)
        FAIL("--keep takes a folder, not ''");
    if (chosen_compiler && !is_program(chosen_compiler))
        FAIL("--compiler takes a clang that can be run, not '%s'", chosen_compiler);
    if (!chosen_compiler && trial.clang_version && trial.clang_version < OLDEST_CLANG)
        SKIP("the programs use builtins of clang %d, and %s is clang %d", OLDEST_CLANG, trial.clang,
             trial.clang_version);

    /* With the build's clang on the host, a fault of the chosen one cannot show on both sides. */
    const char *device_clang = chosen_compiler ? chosen_compiler : trial.clang;
    const bool can_build_reference =
        trial.clang_version ? trial.clang_version >= OLDEST_CLANG : is_program(trial.clang);
    workbench *bench = WC_NEW(workbench, 1);
    *bench = (workbench){.trial = trial,
                         .host_clang = can_build_reference ? trial.clang : device_clang,
                         .device_clang = device_clang,
                         .inputs = WC_NEW(uint64_t, INPUT_WORDS),
                         .expected = WC_NEW(uint64_t, ((size_t)trial.results + CELLS) * THREADS)};
    wc_defer(free_program, &bench->program);
    for (uint64_t i = 0; i < programs; i++) {
        bench->name =
            wc_sprintf("%s-%s-%u-%" PRIu64, wc_case_name(), wc_arch_name(wc_target()), wc_seed(), i);
        wc_program_free(&bench->program);
        bench->program = wc_generate_program(wc_random(), trial.results, shares[i % WC_COUNT(shares)]);
        for (size_t word = 0; word < INPUT_WORDS; word++)
            bench->inputs[word] = edgy_word();
        check_program(bench);
    }
}
