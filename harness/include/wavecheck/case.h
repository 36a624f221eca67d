/* What a running case can ask for. <wavecheck/wavecheck.h> includes this. */
#ifndef WAVECHECK_CASE_H
#define WAVECHECK_CASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <wavecheck/arch.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The row chosen by --arch, after --cap and --no-cap. Without --arch, the device's. */
const wc_arch *wc_target(void);

/* Skips the case unless the target meets every term of `needs`. Blanks separate the terms:
 *     "HasPermLanes32 HasMFMA|HasWMMA !HasXnack MaxLdsSize>=65536 DefaultWavefrontSize==64" */
void wc_require_caps(const char *needs);

/* True under --tier nightly, which asks for large sizes and sweeps. */
bool wc_nightly(void);

const char *wc_case_name(void);

/* The value of --rng-seed. */
uint32_t wc_seed(void);
/* These depend on the seed and the case's name alone, and start again each time the case's body does. */
uint64_t wc_random(void);
/* From `lowest` to `highest`, both included. */
int64_t wc_random_int(int64_t lowest, int64_t highest);
double wc_random_real(double lowest, double highest);
void wc_random_bytes(void *bytes, size_t size);

/* Zeroed memory that is freed when the case's body ends, however it ends. Never null. */
__attribute__((returns_nonnull)) void *wc_alloc(size_t count, size_t size);
#define WC_NEW(type, count) ((type *)wc_alloc(count, sizeof(type)))
/* A string that is freed likewise. */
__attribute__((returns_nonnull, format(printf, 1, 2))) char *wc_sprintf(const char *format, ...);
/* Calls clean_up(data) when the body ends, the latest first. The body's local variables are gone by then.
 * A clean-up may itself check and fail. */
void wc_defer(void (*clean_up)(void *data), void *data);

typedef struct wc_case_definition {
    const char *name;
    const char *tags;  /* may be null */
    const char *needs; /* may be null; as for wc_require_caps */
    void (*body)(const void *row);
    const void *row;
    size_t row_size; /* if not 0, the row is copied, so it may be a local variable */
} wc_case_definition;

/* wc_add_case((wc_case_definition){.name = name, .body = body}), inside WC_ADD_CASES. The strings are
 * copied. wc_sprintf, wc_alloc, wc_seed and wc_nightly work there too. */
#define wc_add_case(...) wc_register_case(__FILE__, __LINE__, "", WC_LANGUAGE, __VA_ARGS__)

/* What main does, for a program that has a main of its own. Returns the exit status. */
int wc_main(int argc, char **argv);

#ifdef __cplusplus
}
#endif

#endif
