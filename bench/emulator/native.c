#include "native.h"

#include <string.h>

#define FUNCTION static inline
#include "work.inc"

enum { LANES = 64 };

/* 64 values at a time, like a wave: enough independent work to hide the multiplier's latency. */
__attribute__((target("avx2"))) void scramble_natively(unsigned *values, size_t count, unsigned rounds) {
    for (unsigned *wave = values; wave < values + count; wave += LANES)
        for (unsigned round = 0; round < rounds; round++)
            for (size_t lane = 0; lane < LANES; lane++)
                wave[lane] = scramble(wave[lane], round);
}

/* The barrier sends the row through memory, as a register file does. */
#define STEP(to, value)                         \
    for (size_t lane = 0; lane < LANES; lane++) \
        (to)[lane] = (value);                   \
    __asm__ volatile("" : : "r"(to) : "memory")

__attribute__((target("avx2"))) void scramble_by_rows(unsigned *values, size_t count, unsigned rounds) {
    unsigned x[LANES] __attribute__((aligned(32))), shifted[LANES] __attribute__((aligned(32)));
    for (unsigned *wave = values; wave < values + count; wave += LANES) {
        memcpy(x, wave, sizeof x);
        for (unsigned round = 0; round < rounds; round++) {
            STEP(shifted, x[lane] >> 16);
            STEP(x, x[lane] ^ shifted[lane]);
            STEP(x, x[lane] * 0x7feb352dU);
            STEP(shifted, x[lane] >> 15);
            STEP(x, x[lane] ^ shifted[lane]);
            STEP(x, x[lane] * 0x846ca68bU);
            STEP(x, x[lane] + round);
        }
        memcpy(wave, x, sizeof x);
    }
}
