/* SplitMix64: the same numbers from a seed on every platform. */
#ifndef SUPPORT_RANDOM_H
#define SUPPORT_RANDOM_H

#include <stdint.h>

static inline uint64_t wc_mix64(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

static inline uint64_t wc_next_random(uint64_t *state) {
    return wc_mix64(*state += 0x9e3779b97f4a7c15U);
}

static inline uint64_t wc_hash_string(uint64_t seed, const char *text) {
    for (; *text; text++)
        seed = wc_mix64(seed + 0x9e3779b97f4a7c15U + (unsigned char)*text);
    return seed;
}

#endif
