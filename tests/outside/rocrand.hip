/* The prebuilt rocRAND library, value by value, against the engines and distributions of its headers run on
 * the host. This file has no device code: every kernel that runs is the library's own. */
#include <functional>

#include "program.h"

/* The headers leave it to their user to ask for host versions. */
#define FQUALIFIERS inline __host__ __device__
#include <rocrand/rocrand.h>
#include <rocrand/rocrand_kernel.h>
#include <rocrand/rocrand_mtgp32_11213.h>
#include <rocrand/rocrand_sobol32_precomputed.h>
#include <rocrand/rocrand_sobol64_precomputed.h>

namespace {

namespace formulas = rocrand_device::detail;

constexpr unsigned long long seed = 0x123456789ab;
constexpr size_t draws = 3072, calls = 5, dimensions = 3;

/* A draw makes one or two outputs from a few words. This gives the next word for a draw of the running call.
 */
using word_source = std::function<unsigned long long(size_t call, size_t draw)>;

class checked_generator {
  public:
    checked_generator(rocrand_rng_type type, word_source source) : source(std::move(source)) {
        MUST(rocrand_create_generator(&generator, type));
        if (type >= ROCRAND_RNG_QUASI_DEFAULT)
            MUST(rocrand_set_quasi_random_generator_dimensions(generator, dimensions));
        else
            MUST(rocrand_set_seed(generator, seed));
    }
    checked_generator(const checked_generator &) = delete;
    checked_generator &operator=(const checked_generator &) = delete;
    ~checked_generator() {
        MUST(rocrand_destroy_generator(generator));
    }

    template <class Formula> void bits(Formula formula) {
        check<unsigned>("bits", 1, formula, 0, rocrand_generate);
    }
    /* The card may fuse a multiplication and an addition that the host rounds apart. */
    template <class Single, class Double> void uniform(Single single, size_t double_words, Double twice) {
        check<float>("uniform floats", 1, single, 0x1p-23, rocrand_generate_uniform);
        check<double>("uniform doubles", double_words, twice, 0x1p-52, rocrand_generate_uniform_double);
    }
    template <class Formula> void normal_floats(size_t words, Formula formula, double tolerance) {
        check<float>("normal floats", words, formula, tolerance, rocrand_generate_normal, 0.0F, 1.0F);
    }
    template <class Formula> void normal_doubles(size_t words, Formula formula, double tolerance) {
        check<double>("normal doubles", words, formula, tolerance, rocrand_generate_normal_double, 0.0, 1.0);
    }

  private:
    template <class T> static void append(std::vector<T> &values, T value) {
        values.push_back(value);
    }
    template <class T> static void append(std::vector<T> &values, HIP_vector_type<T, 2> pair) {
        values.insert(values.end(), {pair.x, pair.y});
    }

    template <class T, class Formula, class Generate, class... Parameters>
    void check(const char *what, size_t width, Formula formula, double tolerance, Generate generate,
               Parameters... parameters) {
        std::vector<T> expected;
        for (size_t draw = 0; draw < draws; draw++) {
            unsigned long long words[4] = {};
            for (size_t i = 0; i < width; i++)
                words[i] = source(call, draw);
            append<T>(expected, formula(words));
        }
        device_array<T> output(expected.size());
        MUST(generate(generator, output.data, output.count, parameters...));
        expect(what, output.read(), expected, tolerance);
        call++;
    }

    rocrand_generator generator = nullptr;
    word_source source;
    size_t call = 0;
};

using words = const unsigned long long *;

/* Box and Muller's radius is up to 6.7, times a sine that is good to about 2^-21. */
constexpr double float_tolerance = 1e-5, double_tolerance = 1e-13;

void check_whole_words(rocrand_rng_type type, word_source source) {
    checked_generator generator(type, std::move(source));
    generator.bits([](words w) { return unsigned(w[0]); });
    generator.uniform([](words w) { return formulas::uniform_distribution(unsigned(w[0])); }, 2,
                      [](words w) { return formulas::uniform_distribution_double(w[0], w[1]); });
    generator.normal_floats(
        2, [](words w) { return formulas::normal_distribution2(w[0], w[1]); }, float_tolerance);
    generator.normal_doubles(
        4, [](words w) { return formulas::normal_distribution_double2(make_uint4(w[0], w[1], w[2], w[3])); },
        double_tolerance);
}

/* The library has 131,072 engines, a subsequence each, and takes them in turn from one call to the next. */
template <class Engine> word_source engine_for_each_draw() {
    std::vector<Engine> engines = {Engine(seed, 0, 0)};
    while (engines.size() < calls * draws) {
        engines.push_back(engines.back());
        engines.back().discard_subsequence(1);
    }
    return [engines](size_t call, size_t draw) mutable { return engines[call * draws + draw](); };
}

void xorwow() {
    check_whole_words(ROCRAND_RNG_PSEUDO_XORWOW, engine_for_each_draw<rocrand_state_xorwow>());
}

void philox() {
    check_whole_words(ROCRAND_RNG_PSEUDO_PHILOX4_32_10, [engine = rocrand_state_philox4x32_10(seed, 0, 0)](
                                                            size_t, size_t) mutable { return engine(); });
}

void mrg32k3a() {
    checked_generator generator(ROCRAND_RNG_PSEUDO_MRG32K3A, engine_for_each_draw<rocrand_state_mrg32k3a>());
    generator.bits([](words w) { return formulas::mrg_uniform_distribution_uint(w[0]); });
    generator.uniform([](words w) { return formulas::mrg_uniform_distribution(w[0]); }, 1,
                      [](words w) { return formulas::mrg_uniform_distribution_double(w[0]); });
    generator.normal_floats(
        2, [](words w) { return formulas::mrg_normal_distribution2(w[0], w[1]); }, float_tolerance);
    generator.normal_doubles(
        2, [](words w) { return formulas::mrg_normal_distribution_double2(w[0], w[1]); }, double_tolerance);
}

/* The header's engine runs on the device alone, so this is Saito and Matsumoto's recurrence, a word at a
 * time. */
std::vector<unsigned> mtgp_sequence(unsigned block, size_t length) {
    const mtgp32_fast_params &table = mtgp32dc_params_fast_11213[block];
    std::vector<unsigned> state(MTGP_N + length), outputs(length);
    rocrand_device::rocrand_mtgp32_init_state(state.data(), &table, unsigned(seed ^ seed >> 32) + block + 1);
    for (size_t i = 0; i < length; i++) {
        const unsigned joined = (state[i] & table.mask) ^ state[i + 1];
        const unsigned mixed = joined ^ joined << table.sh1 ^ state[i + table.pos] >> table.sh2;
        const unsigned helper = state[i + table.pos - 1];
        state[i + MTGP_N] = mixed ^ table.tbl[mixed % 16];
        outputs[i] =
            state[i + MTGP_N] ^ table.tmp_tbl[(helper ^ helper >> 8 ^ helper >> 16 ^ helper >> 24) % 16];
    }
    return outputs;
}

/* The 256 threads of a block share an engine, and take 256 words at each step. */
void mtgp32() {
    constexpr size_t threads = 256, most_steps = 10;
    std::vector<std::vector<unsigned>> sequences;
    for (unsigned block = 0; block < draws / threads; block++)
        sequences.push_back(mtgp_sequence(block, threads * most_steps));
    std::vector<size_t> steps(draws);
    check_whole_words(ROCRAND_RNG_PSEUDO_MTGP32, [&](size_t, size_t draw) {
        return sequences[draw / threads].at(steps[draw]++ * threads + draw % threads);
    });
}

/* In rocRAND 5.3 the float formulas take the low half of a 64-bit word, which is 0 for the first 2^32 points,
 * so Sobol64's floats are all the same, on the host too.
 *
 * The inverse error function ends with the root of a difference that vanishes at the median, so the error
 * there is the root of a rounding error. */
template <class Engine, class Word> void check_sobol(rocrand_rng_type type, const Word *vectors) {
    constexpr size_t bits = 8 * sizeof(Word);
    std::vector<Engine> engines;
    for (size_t dimension = 0; dimension < dimensions; dimension++)
        engines.emplace_back(vectors + dimension * bits, 0);
    checked_generator generator(type,
                                [&](size_t, size_t draw) { return engines[draw / (draws / dimensions)](); });
    generator.bits([](words w) { return unsigned(w[0] >> (bits - 32)); });
    generator.uniform([](words w) { return formulas::uniform_distribution(Word(w[0])); }, 1,
                      [](words w) { return formulas::uniform_distribution_double(Word(w[0])); });
    generator.normal_floats(1, [](words w) { return formulas::normal_distribution(Word(w[0])); }, 2e-3);
    generator.normal_doubles(
        1, [](words w) { return formulas::normal_distribution_double(Word(w[0])); }, 1e-7);
}

void sobol32() {
    check_sobol<rocrand_state_sobol32>(ROCRAND_RNG_QUASI_SOBOL32, h_sobol32_direction_vectors);
}

void sobol64() {
    check_sobol<rocrand_state_sobol64>(ROCRAND_RNG_QUASI_SOBOL64, h_sobol64_direction_vectors);
}

} // namespace

int main(int argc, char **argv) {
    return run_named_part(argc, argv,
                          {{"xorwow", xorwow},
                           {"mrg32k3a", mrg32k3a},
                           {"mtgp32", mtgp32},
                           {"philox", philox},
                           {"sobol32", sobol32},
                           {"sobol64", sobol64}});
}
