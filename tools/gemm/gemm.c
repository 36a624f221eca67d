/* wavecheck gemm: from flags to a problem, and from the problem to a listing or a verdict. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wavecheck/gemm_generator.h>

#include "arch/emulator_extension.h"
#include "arch/table.h"
#include "command.h"
#include "gemm/verify.h"

static struct {
    const char *arch, *type, *type_b, *type_d, *transposes, *macro_tile, *wave_tile, *waves;
    unsigned load_a, load_b, store, scales;
    const char *device, *checks, *threads, *seed, *save_kernels;
    uint64_t wave_size, unroll_k, in_flight, lds_factor, m, n, k, lda, ldb, ldc, ldd, batch, stream_k;
    bool unfused, beta_outside_fma, edges, prefetch, mix, run, exact;
    double alpha, beta;
} given = {.type = "f16", .transposes = "NN", .in_flight = 1, .k = UINT64_MAX, .alpha = 2, .beta = NAN};

#define INPUT_TYPES "f16, bf16, f32, f64, i8, fp8, bf8, fp6, bf6 or fp4"
#define NUMBER(member) .number = &given.member, .most = INT32_MAX

enum { NO_SCALES, BLOCK_SCALES, SWIZZLED_SCALES };

/* The words for a path are in the order of wc_gemm_path. */
static const wc_flag flags[] = {
    {"arch", "TARGET", "the target (default $" WC_ENVIRONMENT_ARCH ")", .text = &given.arch},
    {"arch-table", "FILE", "add the rows of FILE", .apply = wc_arch_table_load},
    {"type", "TYPE", "of A and B: " INPUT_TYPES " (default f16)", .text = &given.type},
    {"type-b", "TYPE", "of B, if it differs", .text = &given.type_b},
    {"type-d", "TYPE", "of C and D (default: the inputs' if it has 16 bits, else the sums')",
     .text = &given.type_d},
    {"scales", "none|block|swizzled", "an E8M0 scale for each 32 of K; swizzled loads them wide",
     .choice = &given.scales},
    {"transposes", "NN|NT|TN|TT", "of A and B; N is column-major (default NN)", .text = &given.transposes},
    {"macro-tile", "MxN[xK]", "what a workgroup computes (default 64x64)", .text = &given.macro_tile},
    {"wave-tile", "MxM[xK]", "the matrix instruction's shape (default: the largest)",
     .text = &given.wave_tile},
    {"waves", "XxY", "the workgroup's waves along M and N (default 2x2)", .text = &given.waves},
    {"wave-size", "32|64", "lanes in a wave (default: the target's)", NUMBER(wave_size)},
    {"unroll-k", "N", "K steps in a trip of the main loop (default 0: not unrolled)", NUMBER(unroll_k)},
    {"load-a", "lds|direct|dma|tensor", "how A reaches the waves (default lds)", .choice = &given.load_a},
    {"load-b", "lds|direct|dma|tensor", "how B does (default lds)", .choice = &given.load_b},
    {"store", "lds|direct", "how D leaves them (default lds)", .choice = &given.store},
    {"no-fuse-loops", NULL, "a K loop for each of a wave's tiles", .on = &given.unfused},
    {"no-beta-in-fma", NULL, "fma(alpha, sum, beta C) for fma(beta, C, alpha sum)",
     .on = &given.beta_outside_fma},
    {"edges", NULL, "handle sizes that the macro tile does not divide", .on = &given.edges},
    {"prefetch", NULL, "fetch ahead; needs an even --unroll-k", .on = &given.prefetch},
    {"prefetch-in-flight", "N", "K steps of loads issued ahead (default 1)", NUMBER(in_flight)},
    {"prefetch-lds-factor", "F", "read 1/F of a step's operands in the step before", NUMBER(lds_factor)},
    {"prefetch-mix", NULL, "spread memory operations between matrix instructions", .on = &given.mix},
    {"batch", "N", "solve N problems in one launch", .number = &given.batch, .least = 1, .most = UINT16_MAX},
    {"stream-k", "WORKGROUPS", "share out all the tiles' K steps among so many", NUMBER(stream_k),
     .least = 1},
    {"run", NULL, "run and verify the kernel, and print its resources, not its assembly", .on = &given.run},
    {"m", "N", "rows of D (default: two macro tiles)", NUMBER(m), .least = 1},
    {"n", "N", "columns of D (default: two macro tiles)", NUMBER(n), .least = 1},
    {"k", "N", "the inner size (default: two trips of the main loop, and one step)", NUMBER(k)},
    {"lda", "N", "A's leading dimension (default: dense)", NUMBER(lda), .least = 1},
    {"ldb", "N", "B's", NUMBER(ldb), .least = 1},
    {"ldc", "N", "C's", NUMBER(ldc), .least = 1},
    {"ldd", "N", "D's", NUMBER(ldd), .least = 1},
    {"alpha", "X", "(default 2)", .real = &given.alpha},
    {"beta", "X", "(default 0.5, or 1 for integers); with 0, C is full of NaNs", .real = &given.beta},
    {"exact", NULL, "use small integers, whose sums must be exact", .on = &given.exact},
    {"device", "auto|hardware|emulator", "where to run it (default auto)", .text = &given.device},
    {"checks", "NAME,...", "the emulator's checks: all (default), none, or names", .text = &given.checks},
    {"threads", "N", "the emulator's host threads", .text = &given.threads},
    {"rng-seed", "N", "varies the data and the order of waves", .text = &given.seed},
    {"save-kernels", "DIR", "with --run, keep the kernel's .s and .co", .text = &given.save_kernels},
    {0},
};

static bool read_type(const char *name, wc_number_type *type, wc_error *error) {
    static const struct {
        const char *name;
        wc_number_type type;
    } aliases[] = {{"fp8", WC_NUMBER_E4M3},
                   {"bf8", WC_NUMBER_E5M2},
                   {"fp6", WC_NUMBER_E2M3},
                   {"bf6", WC_NUMBER_E3M2},
                   {"fp4", WC_NUMBER_E2M1}};
    if (!name)
        return true;
    for (size_t i = 0; i < WC_COUNT(aliases); i++) {
        if (strcmp(name, aliases[i].name) == 0)
            name = wc_number_name(aliases[i].type);
    }
    return wc_number_find(name, type, NULL) ||
           wc_error_set(error, "'%s' is not a number type; a GEMM takes " INPUT_TYPES, name);
}

/* Two numbers joined by an x, or three if `third` is not null. */
static bool read_shape(const char *flag, const char *text, unsigned *first, unsigned *second, unsigned *third,
                       wc_error *error) {
    enum { MOST_DIGITS = 6 };
    unsigned *const numbers[] = {first, second, third, NULL};
    const char *rest = text;
    for (size_t i = 0; text && numbers[i]; i++) {
        size_t digits = strspn(rest, "0123456789");
        *numbers[i] = digits > 0 && digits <= MOST_DIGITS ? (unsigned)strtoul(rest, NULL, 10) : 0;
        if (*numbers[i] && rest[digits] == '\0' && i > 0)
            return true;
        if (*numbers[i] == 0 || rest[digits] != 'x')
            break;
        rest += digits + 1;
    }
    return !text || wc_error_set(error, "--%s takes two %spositive numbers joined by x, not \"%s\"", flag,
                                 third ? "or three " : "", text);
}

static bool read_tiles(wc_gemm_problem *problem, wc_error *error) {
    wc_tiling *tiling = &problem->form.tiling;
    unsigned wave_columns = 0;
    if (!read_shape("macro-tile", given.macro_tile, &tiling->macro_m, &tiling->macro_n,
                    &problem->form.macro_k, error) ||
        !read_shape("wave-tile", given.wave_tile, &tiling->wave_tile, &wave_columns, &problem->wave_k,
                    error) ||
        !read_shape("waves", given.waves, &tiling->waves_m, &tiling->waves_n, NULL, error))
        return false;
    return wave_columns == tiling->wave_tile ||
           wc_error_set(error, "a wave tile is square, and %ux%u is not", tiling->wave_tile, wave_columns);
}

static bool read_problem(wc_gemm_problem *problem, wc_error *error) {
    wc_number_type type = WC_NUMBER_F16;
    if (!read_type(given.type, &type, error))
        return false;
    if (strlen(given.transposes) != 2 || strspn(given.transposes, "NTnt") != 2)
        return wc_error_set(error, "--transposes is NN, NT, TN or TT, not \"%s\"", given.transposes);
    *problem = wc_gemm_defaults(type);
    problem->form.transpose_a = strchr("Tt", given.transposes[0]) != NULL;
    problem->form.transpose_b = strchr("Tt", given.transposes[1]) != NULL;
    problem->form.wave_size = (unsigned)given.wave_size;
    problem->form.edges = given.edges;
    problem->form.batched = given.batch > 0;
    problem->form.stream_k = given.stream_k > 0;
    problem->unroll_k = (unsigned)given.unroll_k;
    problem->load_a = (wc_gemm_path)given.load_a;
    problem->load_b = (wc_gemm_path)given.load_b;
    problem->store = (wc_gemm_path)given.store;
    problem->form.block_scaled = given.scales != NO_SCALES;
    problem->swizzle_scales = given.scales == SWIZZLED_SCALES;
    problem->fuse_loops = !given.unfused;
    problem->beta_in_fma = !given.beta_outside_fma;
    problem->prefetch = given.prefetch;
    problem->prefetch_in_flight = (unsigned)given.in_flight;
    problem->prefetch_lds_factor = (unsigned)given.lds_factor;
    problem->prefetch_mix = given.mix;
    return read_type(given.type_b, &problem->form.b, error) &&
           read_type(given.type_d, &problem->form.d, error) && read_tiles(problem, error);
}

static bool read_trial(const wc_gemm_problem *problem, wc_gemm_trial *trial, wc_error *error) {
    const wc_gemm_form *form = &problem->form;
    unsigned steps = (2 * WC_MAX(problem->unroll_k, 1U)) + 1;
    double default_beta = wc_number_is_integer(form->d) ? 1 : 0.5;
    *trial = (wc_gemm_trial){
        .sizes = {.m = given.m ? (uint32_t)given.m : 2 * form->tiling.macro_m,
                  .n = given.n ? (uint32_t)given.n : 2 * form->tiling.macro_n,
                  .k = given.k == UINT64_MAX ? steps * form->macro_k : (uint32_t)given.k,
                  .lda = (uint32_t)given.lda,
                  .ldb = (uint32_t)given.ldb,
                  .ldc = (uint32_t)given.ldc,
                  .ldd = (uint32_t)given.ldd},
        .extras = {.batch = (uint32_t)given.batch, .workgroups = (uint32_t)given.stream_k},
        .alpha = given.alpha,
        .beta = isnan(given.beta) ? default_beta : given.beta,
        .exact = given.exact,
    };
    return wc_gemm_complete_extras(form, &trial->sizes, &trial->extras, error);
}

static int run_and_verify(const gemm_run *run) {
    const char *const options[][2] = {{"--arch", given.arch},     {"--device", given.device},
                                      {"--checks", given.checks}, {"--threads", given.threads},
                                      {"--rng-seed", given.seed}, {"--save-kernels", given.save_kernels}};
    static const char *arguments[(2 * WC_COUNT(options)) + 2] = {"wavecheck gemm"};
    size_t count = 1;
    for (size_t i = 0; i < WC_COUNT(options); i++) {
        if (options[i][1]) {
            arguments[count++] = options[i][0];
            arguments[count++] = options[i][1];
        }
    }
    print_resources(run->kernel);
    return verify_gemm(run, (char **)arguments);
}

static int run(int operand_count, char **operands) {
    (void)operand_count;
    (void)operands;
    given.arch = given.arch ? given.arch : getenv(WC_ENVIRONMENT_ARCH);
    if (!given.arch)
        return wc_command_fail("name a target with --arch; `wavecheck archs` lists them");
    if (given.save_kernels && !given.run)
        return wc_command_fail(
            "--save-kernels needs --run; without it, the assembly goes to standard output");
    wc_error error;
    wc_gemm_problem problem;
    gemm_run job = {.form = &problem.form};
    const wc_arch *arch = wc_arch_find(given.arch, &error);
    if (arch && read_problem(&problem, &error))
        job.kernel = wc_gemm_generate(arch, &problem, &error);
    int status = EXIT_SUCCESS;
    if (!job.kernel || !read_trial(&problem, &job.trial, &error))
        status = wc_command_fail("%s", error.message);
    else if (given.run)
        status = run_and_verify(&job);
    else
        fputs(job.kernel->listing, stdout);
    if (job.kernel)
        wc_generated_free(job.kernel);
    return status;
}

WC_COMMAND(
        .name = "gemm", .summary = "generates an MFMA or WMMA GEMM kernel, and prints it or verifies it",
        .details =
            "The kernel computes D = alpha op(A) op(B) + beta C. The exit status is 1 for a mismatch or a\n"
            "finding, and 2 for a problem that is refused or cannot be run.",
        .flags = flags, .run = run)
