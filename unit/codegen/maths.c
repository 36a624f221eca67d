#include "maths.h"

#include <math.h>
#include <string.h>
#include <wavecheck/wavecheck.h>

#include "maths_inputs.h"
#include "support/memory.h"

enum { WAVE = 64, MISSES_SHOWN = 8 };
enum { ARGUMENTS_ONE = 1, ARGUMENTS_TWO };

#define FUNCTION(family, name, arguments, ...)                          \
    static long double reference_##name(long double x, long double y) { \
        (void)y;                                                        \
        return name##l arguments(x, y);                                 \
    }
#define F16_FUNCTION(family, name, ...)                                     \
    static long double reference_f16_##name(long double x, long double y) { \
        (void)y;                                                            \
        return name##l(x);                                                  \
    }
#include "codegen/maths.def"
#undef FUNCTION
#undef F16_FUNCTION

static const maths_function functions[] = {
#define FUNCTION(family, name, arguments, f32_error, f64_error, ...)                                 \
    {family, WC_NUMBER_F32, #name, ARGUMENTS_##arguments, reference_##name, f32_error, __VA_ARGS__}, \
        {family, WC_NUMBER_F64, #name, ARGUMENTS_##arguments, reference_##name, f64_error, __VA_ARGS__},
#define F16_FUNCTION(family, name, ...) {family, WC_NUMBER_F16, #name, 1, reference_f16_##name, __VA_ARGS__},
#include "codegen/maths.def"
};

/* Which input a thread takes. */
typedef size_t deal(size_t thread, size_t inputs);

static size_t in_order(size_t thread, size_t inputs) {
    return thread % inputs;
}

/* Of a power of two, an odd stride takes each input once. */
static size_t in_other_lanes(size_t thread, size_t inputs) {
    return thread * (MATHS_BLOCK + 3) % inputs;
}

/* Each wave starts one input further on than the last. */
static size_t in_every_lane(size_t thread, size_t inputs) {
    return (thread / WAVE + thread % WAVE) % inputs;
}

/* Gives each thread's result, with all NaNs made one. More threads may run, to fill the last of several
 * blocks. */
static const uint64_t *run(const maths_function *row, maths_inputs inputs, size_t threads, deal *input_of) {
    const size_t block = WC_MIN(threads, (size_t)MATHS_BLOCK), blocks = (threads + block - 1) / block;
    const size_t size = wc_number_bits(row->type) / 8, bytes = blocks * block * size;
    uint8_t *xs = WC_NEW(uint8_t, bytes), *ys = row->arguments == 2 ? WC_NEW(uint8_t, bytes) : NULL;
    for (size_t i = 0; i < blocks * block; i++) {
        const maths_input *input = &inputs.items[input_of(i, inputs.count)];
        memcpy(xs + i * size, &input->x, size);
        if (ys)
            memcpy(ys + i * size, &input->y, size);
    }
    wc_buffer *x = WC_INPUT("x", xs, bytes), *y = ys ? WC_INPUT("y", ys, bytes) : x;
    wc_buffer *results = WC_OUTPUT("results", uint8_t, bytes);
    WC_LAUNCH(wc_kernel_open("codegen_maths", wc_sprintf("%s_%s", row->name, wc_number_name(row->type))),
              wc_grid_1d((uint32_t)blocks, (uint32_t)block), x, y, results);
    const uint8_t *written = wc_buffer_read(results);
    const uint64_t infinity = wc_number_encode(row->type, INFINITY), nan = wc_number_encode(row->type, NAN);
    uint64_t *numbers = WC_NEW(uint64_t, threads);
    for (size_t i = 0; i < threads; i++) {
        memcpy(&numbers[i], written + i * size, size);
        numbers[i] = (numbers[i] & (infinity | (infinity - 1))) > infinity ? nan : numbers[i];
    }
    wc_buffer_free(x);
    if (ys)
        wc_buffer_free(y);
    wc_buffer_free(results);
    return numbers;
}

static const uint64_t *run_once(const maths_function *row, maths_inputs inputs) {
    return run(row, inputs, inputs.count, in_order);
}

static double error_in_last_places(wc_number_type type, double actual, long double exact) {
    const double rounded = wc_number_decode(type, wc_number_encode(type, (double)exact));
    if (actual == rounded || (isnan(actual) && isnan(rounded)))
        return 0;
    if (isnan(actual) || isnan(rounded))
        return INFINITY;
    /* A permitted error can cross the threshold of overflow. So infinity counts as the place after the
     * largest number, as it does for a float in OpenCL's conformance tests. */
    const double largest = wc_number_max(type);
    const long double after_largest = (long double)largest + wc_number_ulp(type, largest);
    const long double value = isinf(actual) ? copysignl(after_largest, actual) : actual;
    return (double)(fabsl(value - exact) / wc_number_ulp(type, fmin(fabs(rounded), largest)));
}

static void check_errors(const maths_function *row, maths_inputs inputs, const uint64_t *results) {
    /* A correctly rounded result is half a place off at most, and so is the reference, rounded twice. */
    const double allowed = fmax(row->error, 0.5);
    size_t misses[2] = {
        0}; /* by the sign of x, so that a known failure on one side hides none on the other */
    for (size_t i = 0; i < inputs.count; i++) {
        const double x = wc_number_decode(row->type, inputs.items[i].x),
                     y = wc_number_decode(row->type, inputs.items[i].y);
        const double actual = wc_number_decode(row->type, results[i]);
        const long double exact = row->reference(x, y);
        const double error = error_in_last_places(row->type, actual, exact);
        if (error > allowed && misses[x < 0]++ < MISSES_SHOWN)
            FAIL_CHECK("%s of %s (%a, %a) is %a, not %La: %.2f places off, where %g are allowed", row->name,
                       wc_number_name(row->type), x, y, actual, exact, error, allowed);
    }
    if (!misses[0] && !misses[1])
        SUCCEED("%s", row->name);
}

/* The error leaves room for a wrong last bit, but a result may not depend on its lane or its neighbours. */
static void check_inputs(const maths_function *row, maths_inputs inputs, size_t threads, deal *again) {
    const uint64_t *results = run_once(row, inputs);
    check_errors(row, inputs, results);

    uint64_t *as_before = WC_NEW(uint64_t, threads);
    for (size_t i = 0; i < threads; i++)
        as_before[i] = results[again(i, inputs.count)];
    INFO("%s of %s, in other lanes", row->name, wc_number_name(row->type));
    const uint64_t *in_new_lanes = run(row, inputs, threads, again);
    CHECK_ARRAY(in_new_lanes, as_before, threads);
}

static void check_function(const maths_function *row) {
    const maths_inputs plain = draw_plain_inputs(row, wc_nightly() ? 262144 : 4096);
    check_inputs(row, plain, plain.count, in_other_lanes);
    const maths_inputs delicate = draw_delicate_inputs(row, wc_nightly() ? 1024 : 240, run_once);
    check_inputs(row, delicate, delicate.count * WAVE, in_every_lane);
}

void check_maths(maths_family family) {
    for (size_t i = 0; i < WC_COUNT(functions); i++)
        if (functions[i].family == family)
            check_function(&functions[i]);
}

/* Of all the numbers of its type, each is the nearest to a multiple of a right angle. Twice it is as near to
 * one of π. */
void check_nearest_right_angle(void) {
    for (const maths_function *row = functions; row < functions + WC_COUNT(functions); row++) {
        if (row->family != TRIGONOMETRIC)
            continue;
        const double x = row->type == WC_NUMBER_F32 ? 0x1.f37c8ap95 : 0x1.6ac5b262ca1ffp849;
        maths_input both[] = {{.x = wc_number_encode(row->type, x)},
                              {.x = wc_number_encode(row->type, 2 * x)}};
        const maths_inputs inputs = {both, WC_COUNT(both)};
        check_errors(row, inputs, run_once(row, inputs));
    }
}
