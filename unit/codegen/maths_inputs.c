#include "maths_inputs.h"

#include <math.h>

#include "support/memory.h"

enum { CANDIDATES = 16, EDGES = 16 };

/* Draws a number from one part of the line. */
typedef double region(const maths_function *function);

static double either_sign(double value) {
    return wc_random() % 2 ? value : -value;
}

static int fraction_bits(const maths_function *function) {
    return -ilogb(wc_number_epsilon(function->type));
}

static double in_range(const maths_function *function) {
    return wc_random_real(function->lowest, function->highest);
}

static double anywhere(const maths_function *function) {
    const wc_number_type type = function->type;
    const double any = wc_number_decode(type, wc_random() >> (64 - wc_number_bits(type)));
    return isnan(any) ? in_range(function) : any;
}

/* Each binade is as likely as another, down to where a sum with 1 loses all of it. */
static double near_zero(const maths_function *function) {
    return either_sign(ldexp(wc_random_real(1, 2), -(int)wc_random_int(1, fraction_bits(function) + 2)));
}

/* Its square still shows in a sum with 1, so a library does not yet take a short cut. */
static double small(const maths_function *function) {
    const int half = fraction_bits(function) / 2;
    return either_sign(ldexp(wc_random_real(1, 2), -(int)wc_random_int(half / 2, half + 1)));
}

static double near_one(const maths_function *function) {
    return (function->lowest < 0 ? either_sign(1) : 1) * (1 + near_zero(function));
}

static double near_right_angle(const maths_function *function) {
    return round(in_range(function) / M_PI_2) * M_PI_2 * (1 + near_zero(function));
}

static double large(const maths_function *function) {
    return either_sign(1 / near_zero(function));
}

static double near_denormal(const maths_function *function) {
    return wc_number_ulp(function->type, 0) * large(function);
}

/* Up to where e to its power overflows. */
static double any_exponent(const maths_function *function) {
    return wc_random_real(-1.1, 1.1) * log(wc_number_max(function->type));
}

static double nth_edge(const maths_function *function, size_t index) {
    const double least = wc_number_ulp(function->type, 0);
    const double least_normal = least / wc_number_epsilon(function->type);
    const double edges[EDGES / 2] = {0,       least, least_normal, 0.5, 1, 2, wc_number_max(function->type),
                                     INFINITY};
    return (index % 2 ? -1 : 1) * edges[index % EDGES / 2];
}

static double edge(const maths_function *function) {
    return nth_edge(function, wc_random());
}

static maths_input input_of(const maths_function *function, double x, double y) {
    return (maths_input){wc_number_encode(function->type, x), wc_number_encode(function->type, y)};
}

static uint64_t plain_number(const maths_function *function) {
    return wc_number_encode(function->type, (wc_random() % 4 ? in_range : anywhere)(function));
}

maths_inputs draw_plain_inputs(const maths_function *function, size_t count) {
    maths_input *inputs = WC_NEW(maths_input, count);
    for (size_t i = 0; i < count; i++) {
        inputs[i].x = plain_number(function);
        inputs[i].y = function->arguments == 2 ? plain_number(function) : 0;
    }
    return (maths_inputs){inputs, count};
}

/* Where terms cancel, which brings the corrections into sight, and where a library takes another path. */
static region *const regions[] = {in_range,         anywhere, near_zero,     small,       near_one,
                                  near_right_angle, large,    near_denormal, any_exponent};

static maths_input draw_from(const maths_function *function, region *of_x) {
    const uint64_t x = wc_number_encode(function->type, of_x(function));
    if (function->arguments == 1)
        return (maths_input){.x = x};
    /* A power magnifies the error of its logarithm most when it is far from 1. */
    const double far_power = any_exponent(function) / log(fabs(wc_number_decode(function->type, x)));
    region *of_y = wc_random() % 2 ? of_x : wc_random() % 8 ? regions[wc_random() % WC_COUNT(regions)] : edge;
    return (maths_input){x, wc_number_encode(function->type, wc_random() % 2 ? far_power : of_y(function))};
}

/* In last places. A result that is exact, infinite or a NaN is as far as can be. */
static double distance_from_tie(const maths_function *function, maths_input input) {
    const wc_number_type type = function->type;
    const long double exact =
        function->reference(wc_number_decode(type, input.x), wc_number_decode(type, input.y));
    const double rounded = wc_number_decode(type, wc_number_encode(type, (double)exact));
    return 0.5 - (isfinite(rounded) ? (double)(fabsl(exact - rounded) / wc_number_ulp(type, rounded)) : 0);
}

/* Near a tie, a change far below the last place makes the result round the other way. */
static maths_input draw_hard_to_round(const maths_function *function, region *of_x) {
    maths_input best = draw_from(function, of_x);
    double nearest = distance_from_tie(function, best);
    /* One that needs no rounding stays, or no input would overflow or be outside the domain. */
    for (int tried = 1; tried < CANDIDATES && nearest < 0.5; tried++) {
        const maths_input candidate = draw_from(function, of_x);
        const double distance = distance_from_tie(function, candidate);
        if (distance < nearest) {
            nearest = distance;
            best = candidate;
        }
    }
    return best;
}

/* Twice the distance of q 2^e from the nearest multiple of a right angle. */
static long double left_over(long double q, int e) {
    return fabsl(atanl(tanl(ldexpl(q, e + 1))));
}

/* Some q 2^e that is all but a multiple of a right angle, so that most of its bits cancel when it is reduced.
 * The q are the denominators of a continued fraction. What is nearer than 2^-50 is for
 * codegen.maths.nearest_right_angle, so that its known failure hides no other. */
static maths_input at_right_angle(const maths_function *function) {
    const int bits = (int)wc_random_int(fraction_bits(function) / 2, fraction_bits(function) + 1);
    const int highest = wc_random() % 2 ? ilogb(wc_number_max(function->type)) : 40;
    const int e = (int)wc_random_int(2, highest) - bits;
    long double q = 1, q_before = 0, left = left_over(q, e), left_before = M_PIl;
    for (;;) {
        const long double next = q_before + floorl(left_before / left) * q, left_next = left_over(next, e);
        if (next <= q || next >= ldexp(1, bits) || left_next < 0x1p-49)
            return input_of(function, either_sign(ldexp((double)q, e)), in_range(function));
        q_before = q;
        q = next;
        left_before = left;
        left = left_next;
    }
}

/* An exponential near overflow or underflow, or such a power of a base whose logarithm is all polynomial. */
static maths_input near_overflow(const maths_function *function) {
    const double exponent = either_sign(wc_random_real(0.75, 1.05)) * log(wc_number_max(function->type));
    const double base = wc_random_real(0.6, 1.5);
    return input_of(function, function->arguments == 1 ? exponent : base, exponent / log(base));
}

/* A quotient that is whole or halfway, or one place beyond. Both factors are short, so their product is
 * exact. */
static maths_input at_tied_quotient(const maths_function *function) {
    const int64_t largest = INT64_C(1) << wc_random_int(1, fraction_bits(function) / 2);
    const double y = function->arguments == 1 ? 1 : either_sign((double)wc_random_int(1, largest)) / 16;
    maths_input input = input_of(function, (double)wc_random_int(-largest, largest) / 2 * y, y);
    input.x += wc_random() % 4 == 0;
    return input;
}

/* Over the inputs from `first` to `last`, taken as integers, the result's bits rise by about `slope` for
 * each. What is left of them without that rise is their level. */
typedef struct stretch {
    uint64_t first, last, slope, first_level;
} stretch;

/* Where a function is nearly constant, or nearly x itself, millions of neighbouring inputs share a level. At
 * the step from one level to the next, the value inside the library is then within a millionth of a place of
 * a tie. Only the device knows where that is, so bisection asks it. Gives the inputs on both sides of each
 * step. */
static void find_steps(const maths_function *function, maths_inputs found, maths_results *on_device) {
    static region *const flat_regions[] = {small, near_zero, anywhere};
    const uint64_t width = (UINT64_C(1) << (fraction_bits(function) - 3)) - 1;
    const size_t count = found.count / 2;
    for (size_t i = 0; i < count; i++) {
        const double x = flat_regions[i % WC_COUNT(flat_regions)](function);
        const double largest = wc_number_max(function->type);
        found.items[i].x = wc_number_encode(function->type, fabs(x) <= largest ? x : largest) & ~width;
        found.items[count + i].x = found.items[i].x + width;
    }
    const uint64_t *ends = on_device(function, found);
    stretch *stretches = WC_NEW(stretch, count);
    for (size_t i = 0; i < count; i++) {
        const uint64_t first = found.items[i].x;
        const uint64_t slope =
            (uint64_t)llround((double)(int64_t)(ends[count + i] - ends[i]) / (double)width);
        stretches[i] = (stretch){first, first + width, slope, ends[i] - slope * first};
    }
    for (uint64_t left = width; left > 1; left -= left / 2) {
        for (size_t i = 0; i < count; i++)
            found.items[i].x = stretches[i].first + (stretches[i].last - stretches[i].first) / 2;
        const uint64_t *results = on_device(function, (maths_inputs){found.items, count});
        for (size_t i = 0; i < count; i++) {
            stretch *it = &stretches[i];
            const uint64_t middle = found.items[i].x;
            *(results[i] - it->slope * middle == it->first_level ? &it->first : &it->last) = middle;
        }
    }
    for (size_t i = 0; i < count; i++) {
        found.items[i].x = stretches[i].first;
        found.items[count + i].x = stretches[i].last;
    }
}

/* Returns how many it has drawn: all, or none. */
static size_t draw_for_family(const maths_function *function, maths_inputs inputs, maths_results *on_device) {
    maths_input (*draw)(const maths_function *function) = NULL;
    switch (function->family) {
    case TRIGONOMETRIC: draw = at_right_angle; break;
    case POWERS: draw = near_overflow; break;
    case EXACT: draw = at_tied_quotient; break;
    case HYPERBOLIC:
    case LOGARITHMS: find_steps(function, inputs, on_device); return inputs.count;
    default: return 0;
    }
    for (size_t i = 0; i < inputs.count; i++)
        inputs.items[i] = draw(function);
    return inputs.count;
}

maths_inputs draw_delicate_inputs(const maths_function *function, size_t count, maths_results *on_device) {
    const size_t edges = function->arguments == 1 ? EDGES : EDGES * EDGES;
    maths_inputs inputs = {WC_NEW(maths_input, edges + count + count / 4), 0};
    for (size_t i = 0; i < edges; i++)
        inputs.items[inputs.count++] =
            input_of(function, nth_edge(function, i), nth_edge(function, i / EDGES));
    for (size_t i = 0; i < count; i++)
        inputs.items[inputs.count++] = draw_hard_to_round(function, regions[i % WC_COUNT(regions)]);
    inputs.count +=
        draw_for_family(function, (maths_inputs){inputs.items + inputs.count, count / 4}, on_device);
    return inputs;
}
