#include "arch/formats.h"

#include <float.h>
#include <math.h>

#include "support/text.h"

typedef enum encoding { ENCODING_FLOAT, ENCODING_SCALE, ENCODING_SIGNED, ENCODING_UNSIGNED } encoding;

static const struct {
    const char *name;
    encoding encoding;
    wc_number_format format;
} types[WC_NUMBER_TYPE_COUNT] = {
    [WC_NUMBER_F32] = {"f32", ENCODING_FLOAT, {32, 23, 127, .largest = 0x7f7fffff}},
    [WC_NUMBER_F64] = {"f64", ENCODING_FLOAT, {64, 52, 1023, .largest = 0x7fefffff}},
    [WC_NUMBER_F16] = {"f16", ENCODING_FLOAT, {16, 10, 15, 0x7bff, 0x8000, 0x7c00, 0x7fff}},
    [WC_NUMBER_BF16] = {"bf16", ENCODING_FLOAT, {16, 7, 127, 0x7f7f, 0x8000, 0x7f80, 0x7fff}},
    [WC_NUMBER_E4M3] = {"e4m3", ENCODING_FLOAT, {8, 3, 7, 0x7e, 0x80, 0x7f, 0x7f}},
    [WC_NUMBER_E5M2] = {"e5m2", ENCODING_FLOAT, {8, 2, 15, 0x7b, 0x80, 0x7c, 0x7f}},
    [WC_NUMBER_E4M3_FNUZ] = {"e4m3_fnuz", ENCODING_FLOAT, {8, 3, 8, 0x7f, 0x80, 0x80, 0x80}},
    [WC_NUMBER_E5M2_FNUZ] = {"e5m2_fnuz", ENCODING_FLOAT, {8, 2, 16, 0x7f, 0x80, 0x80, 0x80}},
    [WC_NUMBER_E5M3] = {"e5m3", ENCODING_FLOAT, {8, 3, 15, 0xfe, 0, 0xff, 0xff}},
    [WC_NUMBER_E2M1] = {"e2m1", ENCODING_FLOAT, {4, 1, 1, 0x7, 0x8, 0x7, 0x7}},
    [WC_NUMBER_E2M3] = {"e2m3", ENCODING_FLOAT, {6, 3, 1, 0x1f, 0x20, 0x1f, 0x1f}},
    [WC_NUMBER_E3M2] = {"e3m2", ENCODING_FLOAT, {6, 2, 3, 0x1f, 0x20, 0x1f, 0x1f}},
    [WC_NUMBER_E8M0] = {"e8m0", ENCODING_SCALE, {8, 0, 127, .largest = 0xfe}},
    [WC_NUMBER_I32] = {"i32", ENCODING_SIGNED, {32, .largest = 0x7fffffff}},
    [WC_NUMBER_U32] = {"u32", ENCODING_UNSIGNED, {32, .largest = 0xffffffff}},
    [WC_NUMBER_I8] = {"i8", ENCODING_SIGNED, {8, .largest = 0x7f}},
    [WC_NUMBER_U8] = {"u8", ENCODING_UNSIGNED, {8, .largest = 0xff}},
    [WC_NUMBER_I4] = {"i4", ENCODING_SIGNED, {4, .largest = 0x7}},
    [WC_NUMBER_U4] = {"u4", ENCODING_UNSIGNED, {4, .largest = 0xf}},
};

static size_t row_of(wc_number_type type) {
    if ((unsigned)type >= WC_NUMBER_TYPE_COUNT)
        wc_panic("%d is not a wc_number_type", (int)type);
    return type;
}

static encoding encoding_of(wc_number_type type) {
    return types[row_of(type)].encoding;
}

const wc_number_format *wc_number_format_of(wc_number_type type) {
    return &types[row_of(type)].format;
}

const char *wc_number_name(wc_number_type type) {
    return types[row_of(type)].name;
}

bool wc_number_find(const char *name, wc_number_type *type, wc_error *error) {
    for (unsigned i = 0; i < WC_NUMBER_TYPE_COUNT; i++) {
        if (strcmp(types[i].name, name) == 0) {
            *type = (wc_number_type)i;
            return true;
        }
    }
    wc_text names = {0};
    for (unsigned i = 0; i < WC_NUMBER_TYPE_COUNT; i++)
        wc_text_printf(&names, " %s", types[i].name);
    wc_error_set(error, "'%s' is not a number type; the types are%s", name, wc_text_string(&names));
    wc_text_free(&names);
    return false;
}

unsigned wc_number_bits(wc_number_type type) {
    return wc_number_format_of(type)->bits;
}

bool wc_number_is_integer(wc_number_type type) {
    return encoding_of(type) == ENCODING_SIGNED || encoding_of(type) == ENCODING_UNSIGNED;
}

double wc_number_max(wc_number_type type) {
    return type == WC_NUMBER_F64 ? DBL_MAX : wc_number_decode(type, wc_number_format_of(type)->largest);
}

double wc_number_epsilon(wc_number_type type) {
    return wc_number_is_integer(type) ? 0 : ldexp(1, -wc_number_format_of(type)->fraction_bits);
}

/* Subnormals share the exponent of the smallest normal value. */
static int exponent_of(wc_number_type type, double magnitude) {
    int lowest = (encoding_of(type) != ENCODING_SCALE) - wc_number_format_of(type)->bias;
    return magnitude < ldexp(1, lowest) ? lowest : ilogb(magnitude);
}

double wc_number_ulp(wc_number_type type, double value) {
    if (wc_number_is_integer(type))
        return 1;
    return ldexp(wc_number_epsilon(type), exponent_of(type, fmin(fabs(value), wc_number_max(type))));
}

double wc_number_decode(wc_number_type type, uint64_t bits) {
    switch (type) {
    case WC_NUMBER_F64: return wc_f64_from_bits(bits);
    case WC_NUMBER_F32: return wc_f32_from_bits((uint32_t)bits);
    case WC_NUMBER_F16: return wc_f16_to_f32((uint16_t)bits);
    case WC_NUMBER_BF16: return wc_bf16_to_f32((uint16_t)bits);
    default: break;
    }
    const wc_number_format *self = wc_number_format_of(type);
    uint64_t range = (uint64_t)1 << self->bits;
    bits &= range - 1;
    switch (encoding_of(type)) {
    case ENCODING_SIGNED: return bits > self->largest ? (double)bits - (double)range : (double)bits;
    case ENCODING_UNSIGNED: return (double)bits;
    case ENCODING_SCALE: return bits > self->largest ? NAN : ldexp(1, (int)bits - self->bias);
    default: return wc_widen(*self, (uint32_t)bits);
    }
}

static uint64_t encode_scale(double value) {
    const wc_number_format *self = wc_number_format_of(WC_NUMBER_E8M0);
    if (!isfinite(value) || value < 0)
        return 0xff;
    int exponent = exponent_of(WC_NUMBER_E8M0, value);
    int code = exponent + self->bias;
    double significand = ldexp(value, -exponent);
    code += significand > 1.5 || (significand == 1.5 && code % 2);
    return (uint64_t)code > self->largest ? 0xff : (uint64_t)code;
}

static uint64_t encode_integer(wc_number_type type, double value) {
    const wc_number_format *self = wc_number_format_of(type);
    double highest = (double)self->largest;
    double lowest = encoding_of(type) == ENCODING_SIGNED ? -highest - 1 : 0;
    int64_t integer = isnan(value) ? 0 : (int64_t)nearbyint(fmin(fmax(value, lowest), highest));
    return (uint64_t)integer & (((uint64_t)1 << self->bits) - 1);
}

uint64_t wc_number_encode(wc_number_type type, double value) {
    switch (type) {
    case WC_NUMBER_F64: return wc_f64_bits(value);
    case WC_NUMBER_F32: return wc_f32_bits((float)value);
    case WC_NUMBER_F16: return wc_f64_to_f16(value);
    case WC_NUMBER_BF16: return wc_f64_to_bf16(value);
    case WC_NUMBER_E8M0: return encode_scale(value);
    default: break;
    }
    return wc_number_is_integer(type)
               ? encode_integer(type, value)
               : wc_narrow(*wc_number_format_of(type), wc_f64_to_odd_f32(value), false, 0);
}

wc_number_type wc_number_flavour(const wc_arch *arch, wc_number_type type) {
    if (type != WC_NUMBER_E4M3 && type != WC_NUMBER_E5M2)
        return type;
    if (!wc_arch_has(arch, "HasNaNoo"))
        return type;
    return type == WC_NUMBER_E4M3 ? WC_NUMBER_E4M3_FNUZ : WC_NUMBER_E5M2_FNUZ;
}
