#include "arch/formats.h"

#include <math.h>

#include "support/text.h"

typedef enum encoding {
    ENCODING_IEEE,   /* the top exponent holds infinities and NaNs */
    ENCODING_FINITE, /* only the all-ones magnitude is NaN */
    ENCODING_FNUZ,   /* what would be -0 is NaN */
    ENCODING_SCALE,
    ENCODING_SIGNED,
    ENCODING_UNSIGNED,
} encoding;

typedef struct format {
    const char *name;
    encoding encoding;
    unsigned bits;
    int fraction_bits, bias;
    uint64_t largest; /* the code of the largest finite value */
} format;

static const format formats[WC_NUMBER_TYPE_COUNT] = {
    [WC_NUMBER_F32] = {"f32", ENCODING_IEEE, 32, 23, 127, 0x7f7fffff},
    [WC_NUMBER_F64] = {"f64", ENCODING_IEEE, 64, 52, 1023, 0x7fefffffffffffff},
    [WC_NUMBER_F16] = {"f16", ENCODING_IEEE, 16, 10, 15, 0x7bff},
    [WC_NUMBER_BF16] = {"bf16", ENCODING_IEEE, 16, 7, 127, 0x7f7f},
    [WC_NUMBER_E4M3] = {"e4m3", ENCODING_FINITE, 8, 3, 7, 0x7e},
    [WC_NUMBER_E5M2] = {"e5m2", ENCODING_IEEE, 8, 2, 15, 0x7b},
    [WC_NUMBER_E4M3_FNUZ] = {"e4m3_fnuz", ENCODING_FNUZ, 8, 3, 8, 0x7f},
    [WC_NUMBER_E5M2_FNUZ] = {"e5m2_fnuz", ENCODING_FNUZ, 8, 2, 16, 0x7f},
    [WC_NUMBER_E8M0] = {"e8m0", ENCODING_SCALE, 8, 0, 127, 0xfe},
    [WC_NUMBER_I32] = {"i32", ENCODING_SIGNED, 32, 0, 0, 0x7fffffff},
    [WC_NUMBER_U32] = {"u32", ENCODING_UNSIGNED, 32, 0, 0, 0xffffffff},
    [WC_NUMBER_I8] = {"i8", ENCODING_SIGNED, 8, 0, 0, 0x7f},
    [WC_NUMBER_U8] = {"u8", ENCODING_UNSIGNED, 8, 0, 0, 0xff},
    [WC_NUMBER_I4] = {"i4", ENCODING_SIGNED, 4, 0, 0, 0x7},
    [WC_NUMBER_U4] = {"u4", ENCODING_UNSIGNED, 4, 0, 0, 0xf},
};

static const format *format_of(wc_number_type type) {
    if ((unsigned)type >= WC_NUMBER_TYPE_COUNT)
        wc_panic("%d is not a wc_number_type", (int)type);
    return &formats[type];
}

const char *wc_number_name(wc_number_type type) {
    return format_of(type)->name;
}

bool wc_number_find(const char *name, wc_number_type *type, wc_error *error) {
    for (unsigned i = 0; i < WC_NUMBER_TYPE_COUNT; i++) {
        if (strcmp(formats[i].name, name) == 0) {
            *type = (wc_number_type)i;
            return true;
        }
    }
    wc_text names = {0};
    for (unsigned i = 0; i < WC_NUMBER_TYPE_COUNT; i++)
        wc_text_printf(&names, " %s", formats[i].name);
    wc_error_set(error, "'%s' is not a number type; the types are%s", name, wc_text_string(&names));
    wc_text_free(&names);
    return false;
}

unsigned wc_number_bits(wc_number_type type) {
    return format_of(type)->bits;
}

bool wc_number_is_integer(wc_number_type type) {
    return format_of(type)->encoding == ENCODING_SIGNED || format_of(type)->encoding == ENCODING_UNSIGNED;
}

double wc_number_max(wc_number_type type) {
    return wc_number_decode(type, format_of(type)->largest);
}

double wc_number_epsilon(wc_number_type type) {
    return wc_number_is_integer(type) ? 0 : ldexp(1, -format_of(type)->fraction_bits);
}

/* Subnormals share the exponent of the smallest normal value. */
static int exponent_of(const format *self, double magnitude) {
    int lowest = self->encoding == ENCODING_SCALE ? -self->bias : 1 - self->bias;
    return magnitude < ldexp(1, lowest) ? lowest : ilogb(magnitude);
}

double wc_number_ulp(wc_number_type type, double value) {
    if (wc_number_is_integer(type))
        return 1;
    const format *self = format_of(type);
    return ldexp(1, exponent_of(self, fmin(fabs(value), wc_number_max(type))) - self->fraction_bits);
}

static double decode_byte(const format *self, unsigned bits) {
    unsigned code = bits & 0x7f;
    if (self->encoding == ENCODING_FNUZ && bits == 0x80)
        return NAN;
    double sign = bits & 0x80 ? -1 : 1;
    if (code > self->largest)
        return self->encoding == ENCODING_IEEE && code == self->largest + 1 ? sign * INFINITY : NAN;
    unsigned one = 1U << self->fraction_bits;
    int exponent = (int)(code / one);
    unsigned significand = exponent ? one + (code % one) : code;
    return sign * ldexp(significand, (exponent ? exponent : 1) - self->bias - self->fraction_bits);
}

double wc_number_decode(wc_number_type type, uint64_t bits) {
    switch (type) {
    case WC_NUMBER_F64: return wc_f64_from_bits(bits);
    case WC_NUMBER_F32: return wc_f32_from_bits((uint32_t)bits);
    case WC_NUMBER_F16: return wc_f16_to_f32((uint16_t)bits);
    case WC_NUMBER_BF16: return wc_bf16_to_f32((uint16_t)bits);
    default: break;
    }
    const format *self = format_of(type);
    uint64_t range = (uint64_t)1 << self->bits;
    bits &= range - 1;
    switch (self->encoding) {
    case ENCODING_SIGNED: return bits > self->largest ? (double)bits - (double)range : (double)bits;
    case ENCODING_UNSIGNED: return (double)bits;
    case ENCODING_SCALE: return bits > self->largest ? NAN : ldexp(1, (int)bits - self->bias);
    default: return decode_byte(self, (unsigned)bits);
    }
}

static uint64_t encode_byte(const format *self, double value) {
    uint64_t sign = signbit(value) ? 0x80 : 0;
    uint64_t nan = self->encoding == ENCODING_FNUZ ? 0x80 : sign | 0x7f;
    if (isnan(value))
        return nan;
    double magnitude = fmin(fabs(value), 0x1p100);
    int exponent = exponent_of(self, magnitude);
    /* A significand that rounds up to 2 carries into the exponent field by itself. */
    uint64_t code = ((uint64_t)(exponent + self->bias - 1) << self->fraction_bits) +
                    (uint64_t)nearbyint(ldexp(magnitude, self->fraction_bits - exponent));
    if (code > self->largest)
        return self->encoding == ENCODING_IEEE ? sign | (self->largest + 1) : nan;
    return code == 0 && self->encoding == ENCODING_FNUZ ? 0 : sign | code;
}

static uint64_t encode_scale(const format *self, double value) {
    if (!isfinite(value) || value < 0)
        return 0xff;
    int exponent = exponent_of(self, value);
    int code = exponent + self->bias;
    double significand = ldexp(value, -exponent);
    code += significand > 1.5 || (significand == 1.5 && code % 2);
    return (uint64_t)code > self->largest ? 0xff : (uint64_t)code;
}

static uint64_t encode_integer(const format *self, double value) {
    double highest = (double)self->largest;
    double lowest = self->encoding == ENCODING_SIGNED ? -highest - 1 : 0;
    int64_t integer = isnan(value) ? 0 : (int64_t)nearbyint(fmin(fmax(value, lowest), highest));
    return (uint64_t)integer & (((uint64_t)1 << self->bits) - 1);
}

uint64_t wc_number_encode(wc_number_type type, double value) {
    switch (type) {
    case WC_NUMBER_F64: return wc_f64_bits(value);
    case WC_NUMBER_F32: return wc_f32_bits((float)value);
    case WC_NUMBER_F16: return wc_f64_to_f16(value);
    case WC_NUMBER_BF16: return wc_f64_to_bf16(value);
    case WC_NUMBER_E8M0: return encode_scale(format_of(type), value);
    default: break;
    }
    return wc_number_is_integer(type) ? encode_integer(format_of(type), value)
                                      : encode_byte(format_of(type), value);
}

wc_number_type wc_number_flavour(const wc_arch *arch, wc_number_type type) {
    if (type != WC_NUMBER_E4M3 && type != WC_NUMBER_E5M2)
        return type;
    if (!wc_arch_has(arch, "HasNaNoo"))
        return type;
    return type == WC_NUMBER_E4M3 ? WC_NUMBER_E4M3_FNUZ : WC_NUMBER_E5M2_FNUZ;
}
