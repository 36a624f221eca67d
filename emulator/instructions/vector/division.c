/* The manuals' pseudocode for these does not make LLVM's division come out right. The thresholds here are the
 * ones that the authors of AMD's rocjitsu report from gfx1100 and gfx1201 cards. */
#include "instructions/vector/division.h"

#include <float.h>
#include <math.h>

#include "arch/formats.h"
#include "support/memory.h"

#if defined(__SIZEOF_FLOAT128__)
typedef __float128 quad;
#else
typedef long double quad;
#endif

typedef struct format {
    int bias, fraction_bits;
    int far_apart;      /* a difference of exponents */
    int tiny_numerator; /* an exponent */
    double scale;
} format;

static const format *format_of(wc_type type) {
    static const format f32 = {127, 23, 96, 24, 0x1p64}, f64 = {1023, 52, 768, 53, 0x1p128};
    return type == WC_TYPE_f64 ? &f64 : &f32;
}

/* As the format stores it: 0 for a denormal. */
static int biased_exponent(double value, const format *of) {
    const int biased = (int)(wc_f64_bits(value) >> 52 & 0x7ff) - 1023 + of->bias;
    return WC_MIN(WC_MAX(biased, 0), 2 * of->bias + 1);
}

typedef struct scaling {
    double denominator, numerator;
} scaling;

static scaling scaling_for(double denominator, double numerator, const format *of) {
    const int below = biased_exponent(denominator, of), above = biased_exponent(numerator, of);
    const bool quotient_is_tiny = below - above >= of->far_apart;
    if (above - below >= of->far_apart)
        return (scaling){of->scale, 1};
    if (below >= 2 * of->bias - 1) /* its reciprocal would be a denormal */
        return (scaling){1 / of->scale, quotient_is_tiny ? 1 : 1 / of->scale};
    if (quotient_is_tiny)
        return (scaling){1, of->scale};
    return below == 0 || above <= of->tiny_numerator ? (scaling){of->scale, of->scale} : (scaling){1, 1};
}

double emu_divide_scale(double value, double denominator, double numerator, wc_type type) {
    if (denominator == 0 || numerator == 0)
        return -NAN;
    const scaling by = scaling_for(denominator, numerator, format_of(type));
    return value * (value == denominator ? by.denominator : by.numerator);
}

bool emu_divide_needs_rescaling(double denominator, double numerator, wc_type type) {
    const scaling by = scaling_for(denominator, numerator, format_of(type));
    return by.denominator != by.numerator;
}

/* The scale must apply before the one rounding, or a denormal quotient is rounded twice. For that,
 * twice the precision holds enough of the sum. It does not for a normal one, which scales exactly instead. */
double emu_divide_rescale(double a, double b, double quotient, wc_type type) {
    const double scale = fabs(quotient) >= 2 ? format_of(type)->scale : 1 / format_of(type)->scale;
    const bool is_f64 = type == WC_TYPE_f64;
    const double scaled = scale * (is_f64 ? fma(a, b, quotient) : fmaf((float)a, (float)b, (float)quotient));
    return fabs(scaled) > (is_f64 ? DBL_MIN : FLT_MIN) ? scaled : (double)(((quad)a * b + quotient) * scale);
}

double emu_divide_fixup(double quotient, double denominator, double numerator, wc_type type) {
    const format *of = format_of(type);
    const double sign = copysign(1, numerator) * copysign(1, denominator);
    if (!isfinite(numerator) || !isfinite(denominator) || numerator == 0 || denominator == 0)
        return numerator / denominator;
    /* An underflow and an overflow, whose results depend on the rounding mode. */
    if (biased_exponent(denominator, of) - biased_exponent(numerator, of) > of->bias + of->fraction_bits)
        return sign * DBL_MIN * DBL_MIN;
    return isnan(quotient) ? sign * DBL_MAX * DBL_MAX : copysign(quotient, sign);
}
