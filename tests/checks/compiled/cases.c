/* Compiled code must raise no finding, at any level of optimisation. A finding fails its case. */
#include <wavecheck/wavecheck.h>

enum { THREADS = 256 };

static const struct {
    const char *name, *needs;
} levels[] = {{"O0", NULL}, {"O1", NULL}, {"O2", NULL}, {"O3", NULL}};

static uint32_t *random_words(size_t count) {
    uint32_t *words = WC_NEW(uint32_t, count);
    wc_random_bytes(words, count * sizeof *words);
    return words;
}

static wc_buffer *run(const char *level, const char *kernel, const uint32_t *in, size_t count,
                      uint32_t value) {
    wc_buffer *out = WC_OUTPUT("out", uint32_t, count);
    WC_LAUNCH(wc_kernel_open(wc_sprintf("checks_idioms_%s", level), kernel), wc_grid_1d(1, THREADS),
              WC_INPUT("in", in, count), out, value);
    return out;
}

TEST_CASE_TABLE("transpose", "[gpu]", levels) {
    enum { TILES = 3, WORDS = TILES * THREADS * 4 };
    const uint32_t *in = random_words(WORDS);
    uint32_t expected[WORDS];
    for (unsigned i = 0; i < WORDS; i++) {
        const unsigned id = i / 4 % THREADS;
        expected[i] = in[i - 4 * id + 4 * (id % 16 * 16 + id / 16)] + 1;
    }
    CHECK_BUFFER(run(row->name, "transpose_tiles", in, WORDS, TILES), expected);
}

TEST_CASE_TABLE("tally", "[gpu]", levels) {
    const uint32_t *in = random_words(THREADS), shared_value = (uint32_t)wc_random();
    uint32_t counts[16] = {0}, largest = 0, expected[THREADS];
    for (unsigned id = 0; id < THREADS; id++) {
        counts[in[id] % 16]++;
        largest = in[id] > largest ? in[id] : largest;
    }
    for (unsigned id = 0; id < THREADS; id++)
        expected[id] = counts[id % 16] + largest + shared_value + (in[id % 4 * 64 + id / 4] & 255);
    CHECK_BUFFER(run(row->name, "tally", in, THREADS, shared_value), expected);
}

TEST_CASE_TABLE("arithmetic", "[gpu]", levels) {
    const uint32_t *in = random_words(THREADS), divisor = 7;
    uint32_t picked[THREADS], expected[THREADS];
    for (unsigned id = 0; id < THREADS; id++)
        picked[id] = in[(id + in[id] % 40) % THREADS] / divisor + in[id] % 1000;
    for (unsigned id = 0; id < THREADS; id++)
        expected[id] = (picked[id ^ 1] > picked[id] ? picked[id ^ 1] - picked[id] : picked[id]) + id / 64;
    CHECK_BUFFER(run(row->name, "arithmetic", in, THREADS, divisor), expected);
}

/* For the tests of `wavecheck mutate`. */

TEST_CASE("blind, [odd] \"name\"*", "[.][blind]") {
    CHECK(wc_buffer_read(run("O3", "arithmetic", random_words(THREADS), THREADS, 7)) != NULL);
}

/* As in a program with <<<>>>, the status is checked before the launch's findings are recorded. */
TEST_CASE("checks_only_the_status", "[.]") {
    wc_kernel *kernel = wc_kernel_open("checks_idioms_O3", "arithmetic");
    wc_buffer *in = WC_INPUT("in", random_words(THREADS), THREADS),
              *out = WC_OUTPUT("out", uint32_t, THREADS);
    const wc_argument arguments[] = {WC_ARGUMENT(in), WC_ARGUMENT(out), WC_ARGUMENT(7U)};
    wc_error error;
    CHECK(wc_try_launch(kernel, wc_grid_1d(1, THREADS), arguments, 3, &error) == WC_LAUNCH_DONE);
    WC_LAUNCH(kernel, wc_grid_1d(1, THREADS), in, out, 7U);
}

TEST_CASE("fails", "[.]") {
    FAIL("as it is meant to");
}

TEST_CASE("skips", "[.]") {
    SKIP("as it is meant to");
}
