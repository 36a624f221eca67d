#include "numbers.h"

#include "support/random.h"
#include "trial.h"

static const struct format {
    unsigned bits;
    bool is_signed;
    unsigned fraction; /* its bits; 0 for an integer */
    int bias;
    enum { IEEE, ONLY_NAN, UNSIGNED_ZERO, ALL_FINITE } specials;
    type element;
} formats[TYPES] = {
    [u4] = {4},
    [i4] = {4, true},
    [u8] = {8},
    [i8] = {8, true},
    [u16] = {16},
    [i16] = {16, true},
    [u32] = {32},
    [i32] = {32, true},
    [u64] = {64},
    [i64] = {64, true},
    [f16] = {16, .fraction = 10, .bias = 15},
    [bf16] = {16, .fraction = 7, .bias = 127},
    [f32] = {32, .fraction = 23, .bias = 127},
    [f64] = {64, .fraction = 52, .bias = 1023},
    [e4m3] = {8, .fraction = 3, .bias = 7, .specials = ONLY_NAN},
    [e5m2] = {8, .fraction = 2, .bias = 15},
    [e4m3_fnuz] = {8, .fraction = 3, .bias = 8, .specials = UNSIGNED_ZERO},
    [e5m2_fnuz] = {8, .fraction = 2, .bias = 16, .specials = UNSIGNED_ZERO},
    [e2m1] = {4, .fraction = 1, .bias = 1, .specials = ALL_FINITE},
    [e2m3] = {6, .fraction = 3, .bias = 1, .specials = ALL_FINITE},
    [e3m2] = {6, .fraction = 2, .bias = 3, .specials = ALL_FINITE},
    [u16x2] = {32, .element = u16},
    [i16x2] = {32, .element = i16},
    [u32x2] = {64, .element = u32},
    [f16x2] = {32, .element = f16},
    [bf16x2] = {32, .element = bf16},
    [f32x2] = {64, .element = f32},
    [e4m3x2] = {16, .element = e4m3},
    [e5m2x2] = {16, .element = e5m2},
};

unsigned bits_of(type of) {
    return formats[of].bits;
}

type element_of(type of) {
    return formats[of].element ? formats[of].element : of;
}

bool is_float(type of) {
    return formats[of].fraction;
}

static uint64_t sign_bit(type of) {
    return 1ULL << (bits_of(of) - 1);
}

/* The bits of infinity, where there is one. */
static uint64_t top_exponent(type of) {
    return (sign_bit(of) - 1) & ~low_bits(formats[of].fraction);
}

wide integer_of(type of, uint64_t bits) {
    const wide value = bits & low_bits(bits_of(of));
    return formats[of].is_signed && bits & sign_bit(of) ? value - 2 * (wide)sign_bit(of) : value;
}

wide saturate(type of, wide value) {
    const wide least = formats[of].is_signed ? -(wide)sign_bit(of) : 0, most = least + low_bits(bits_of(of));
    return WC_MIN(WC_MAX(value, least), most);
}

double decode(type of, uint64_t bits) {
    const struct format *format = &formats[of];
    const uint64_t magnitude = bits & (sign_bit(of) - 1), fraction = bits & low_bits(format->fraction);
    const double sign = bits & sign_bit(of) ? -1 : 1;
    if (format->specials == IEEE && magnitude >= top_exponent(of)) {
        const bool is_quiet = fraction >> (format->fraction - 1);
        return copysign(!fraction ? (double)INFINITY : is_quiet ? (double)NAN : __builtin_nans(""), sign);
    }
    if ((format->specials == ONLY_NAN && magnitude == sign_bit(of) - 1) ||
        (format->specials == UNSIGNED_ZERO && sign < 0 && !magnitude))
        return NAN;
    /* NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): a fraction has at most 52 bits */
    const int exponent = (int)(magnitude >> format->fraction);
    return sign * ldexp((double)(fraction | (uint64_t)(exponent > 0) << format->fraction),
                        WC_MAX(exponent, 1) - format->bias - (int)format->fraction);
}

/* That of the smallest normal number, for anything below it. */
static int exponent_in(type of, double value) {
    const int least = 1 - formats[of].bias, own = value != 0 && isfinite(value) ? ilogb(value) : least;
    return WC_MAX(own, least);
}

uint64_t encode(type of, double value) {
    const struct format *format = &formats[of];
    const uint64_t sign = signbit(value) ? sign_bit(of) : 0, all_ones = sign_bit(of) - 1;
    const uint64_t nan = format->specials == UNSIGNED_ZERO ? sign_bit(of) : sign | all_ones;
    const uint64_t too_large = format->specials == IEEE       ? top_exponent(of)
                               : format->specials == ONLY_NAN ? all_ones
                                                              : sign_bit(of);
    if (isnan(value))
        return nan;
    uint64_t magnitude = too_large;
    if (isfinite(value)) {
        const int exponent = exponent_in(of, value);
        /* NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): a fraction has at most 52 bits */
        magnitude = ((uint64_t)(exponent + format->bias - 1) << format->fraction) +
                    (uint64_t)rint(ldexp(fabs(value), (int)format->fraction - exponent));
    }
    if (magnitude >= too_large)
        return format->specials == IEEE ? sign | too_large : nan;
    return magnitude || format->specials != UNSIGNED_ZERO ? sign | magnitude : 0;
}

double round_to(type of, double value) {
    return decode(of, encode(of, value));
}

double ulp(type of, double value) {
    return ldexp(1, exponent_in(of, value) - (int)formats[of].fraction);
}

double flush(type of, double value) {
    return fabs(value) < ldexp(1, 1 - formats[of].bias) ? copysign(0, value) : value;
}

/* The product of two narrower numbers is exact in a double. The sum is then rounded to odd, which a second
 * rounding cannot get wrong. */
double fused(type of, double x, double y, double z) {
    const double sum = fma(x, y, z);
    if (of == f64 || !isfinite(sum))
        return sum;
    const double product = x * y, part = sum - product, lost = (product - (sum - part)) + (z - part);
    return lost == 0 || encode(f64, sum) & 1 ? sum : nextafter(sum, copysign(INFINITY, lost));
}

bool is_same(type of, uint64_t a, uint64_t b) {
    const type element = formats[of].element;
    if (element)
        return is_same(element, a, b) && is_same(element, a >> bits_of(element), b >> bits_of(element));
    return !((a ^ b) & low_bits(bits_of(of))) ||
           (is_float(of) && isnan(decode(of, a)) && isnan(decode(of, b)));
}

uint64_t random_bits(void) {
    static uint64_t state;
    if (!state)
        state = wc_random();
    return wc_next_random(&state);
}

static uint64_t integer_input(type of, uint64_t choice, uint64_t bits) {
    const uint64_t edges[] = {
        0, 1, UINT64_MAX, sign_bit(of), sign_bit(of) - 1, sign_bit(of) + 1, UINT64_MAX - 1, 2};
    const unsigned place = (unsigned)(choice / 8 % bits_of(of));
    switch (choice % 8) {
    case 0:
    case 1: return edges[bits % WC_COUNT(edges)];
    case 2: return bits % 200 - 66; /* shifts and exponents, to beyond any width */
    case 3: return (1ULL << place) + bits % 3 - 1;
    case 4: return bits << place;
    case 5: return bits & 0x0f0f0f0f0f0f0f0f; /* selectors of bytes */
    default: return bits;
    }
}

static uint64_t float_input(type of, uint64_t choice, uint64_t bits) {
    const uint64_t normal = 1ULL << formats[of].fraction, top = top_exponent(of);
    const uint64_t one = (uint64_t)formats[of].bias * normal;
    const uint64_t edges[] = {0,       0,       1,   normal - 1, normal,          one,
                              one - 1, top - 1, top, top + 1,    top + normal / 2};
    const uint64_t either_sign = choice >> 63 ? sign_bit(of) : 0;
    switch (choice % 8) {
    case 0:
    case 1: return either_sign | edges[bits % WC_COUNT(edges)];
    case 2: return encode(of, (double)(bits % 65) / 4 - 8); /* whole numbers, and ties between them */
    case 3: return either_sign | (encode(of, ldexp(1, (int)(bits % 66) - 30)) + bits / 66 % 3 - 1);
    case 4: return either_sign | (one - 4 * normal + bits % (8 * normal));
    case 5: /* few bits of fraction, which makes ties in narrower formats */
        return either_sign |
               ((one - 16 * normal + bits % (34 * normal)) & ~low_bits(choice / 8 % formats[of].fraction));
    default: return bits;
    }
}

static uint64_t pair_of(type of, uint64_t (*input)(type of)) {
    const uint64_t low = input(element_of(of));
    return low | input(element_of(of)) << bits_of(of) / 2;
}

uint64_t random_input(type of) {
    if (formats[of].element)
        return pair_of(of, random_input);
    const uint64_t choice = random_bits();
    return (is_float(of) ? float_input : integer_input)(of, choice, random_bits()) & low_bits(bits_of(of));
}

uint64_t small_input(type of) {
    if (formats[of].element)
        return pair_of(of, small_input);
    return is_float(of) ? encode(of, (double)(random_bits() % 9) - 4) : random_bits() & low_bits(bits_of(of));
}
