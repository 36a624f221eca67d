/* The references' own number formats, which share no code with the emulator's, and inputs for them. */
#ifndef TESTS_ROWS_NUMBERS_H
#define TESTS_ROWS_NUMBERS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* Holds the exact result of any integer instruction. */
__extension__ typedef __int128 wide;

/* clang-format off */
typedef enum type {
    none,
    u4, i4, u8, i8, u16, i16, u32, i32, u64, i64,
    f16, bf16, f32, f64, e4m3, e5m2, e4m3_fnuz, e5m2_fnuz, e2m1, e2m3, e3m2,
    u16x2, i16x2, u32x2, f16x2, bf16x2, f32x2, e4m3x2, e5m2x2,
    TYPES,
} type;
/* clang-format on */

unsigned bits_of(type of);
/* Of a pair; else the type itself. */
type element_of(type of);
bool is_float(type of);

/* The low bits of `bits`, extended as the type says. */
wide integer_of(type of, uint64_t bits);
wide saturate(type of, wide value);

/* Exact. A signalling NaN stays one. */
double decode(type of, uint64_t bits);
/* To the nearest, ties to even. What is too large becomes infinity, or else NaN. */
uint64_t encode(type of, double value);
double round_to(type of, double value);
/* The distance between neighbours at the magnitude of `value`. */
double ulp(type of, double value);
/* A zero in place of a denormal. */
double flush(type of, double value);
/* x y + z, such that encoding it in `of` is the only rounding that shows. */
double fused(type of, double x, double y, double z);

/* Whether two results are the same, with all NaNs counting as one. */
bool is_same(type of, uint64_t a, uint64_t b);

uint64_t random_bits(void);
/* An edge of the type, a value of moderate size, or any bits. */
uint64_t random_input(type of);
/* A small whole number, so that sums of products are exact in any order. */
uint64_t small_input(type of);

#endif
