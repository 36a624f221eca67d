/* The number formats of matrix instructions, and conversions to and from them.
 *
 *     uint64_t bits = wc_number_encode(WC_NUMBER_F16, 1000.0); // 0x63d0
 *     double value = wc_number_decode(WC_NUMBER_E4M3, 0x38);   // 1.0, where WC_NUMBER_E4M3_FNUZ gives 0.5
 */
#ifndef WAVECHECK_NUMBER_H
#define WAVECHECK_NUMBER_H

#include <stdbool.h>
#include <stdint.h>
#include <wavecheck/error.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum wc_number_type {
    WC_NUMBER_F32,
    WC_NUMBER_F64,
    WC_NUMBER_F16,
    WC_NUMBER_BF16,
    WC_NUMBER_E4M3,      /* OCP fp8: largest 448, no infinity */
    WC_NUMBER_E5M2,      /* OCP bf8: largest 57344, with infinities */
    WC_NUMBER_E4M3_FNUZ, /* largest 240; 0x80 is the only NaN; no infinity and no -0 */
    WC_NUMBER_E5M2_FNUZ, /* largest 57344; otherwise as above */
    WC_NUMBER_E8M0,      /* a scale, 2^(bits - 127); 0xff is NaN */
    WC_NUMBER_I32,
    WC_NUMBER_U32,
    WC_NUMBER_I8,
    WC_NUMBER_U8,
    WC_NUMBER_I4,
    WC_NUMBER_U4,
    WC_NUMBER_E2M1, /* OCP MX fp4: largest 6; no infinity and no NaN */
    WC_NUMBER_E2M3, /* OCP MX fp6: largest 7.5; likewise */
    WC_NUMBER_E3M2, /* OCP MX bf6: largest 28; likewise */
    WC_NUMBER_E5M3, /* a scale of gfx1250: no sign, largest 114688; 0xff is NaN */
    WC_NUMBER_TYPE_COUNT,
} wc_number_type;

/* "f16", "e4m3_fnuz", "i8". */
const char *wc_number_name(wc_number_type type);
bool wc_number_find(const char *name, wc_number_type *type, wc_error *error);

unsigned wc_number_bits(wc_number_type type);
bool wc_number_is_integer(wc_number_type type);
/* The largest finite value. */
double wc_number_max(wc_number_type type);
/* The distance from 1 to the next larger value; 0 for an integer type. */
double wc_number_epsilon(wc_number_type type);
/* The distance between neighbouring values at the magnitude of `value`; 1 for an integer type. */
double wc_number_ulp(wc_number_type type, double value);

/* Exact. Bits beyond the type's width are ignored. */
double wc_number_decode(wc_number_type type, uint64_t bits);

/* Rounds once, to nearest, ties to even. What is too large becomes infinity, or NaN in a format that has
 * none. The formats that have neither saturate, and make their largest value of a NaN. Integers saturate, and
 * NaN becomes 0. E5M3 drops the sign. E8M0 takes NaN for a negative value and its smallest scale for 0. */
uint64_t wc_number_encode(wc_number_type type, double value);

#ifdef __cplusplus
}
#endif

#endif
