/* The monotonic clock. Only the difference of two readings means anything. */
#ifndef SUPPORT_CLOCK_H
#define SUPPORT_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t wc_now_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* In seconds. */
static inline double wc_now(void) {
    return (double)wc_now_nanoseconds() / 1e9;
}

#endif
