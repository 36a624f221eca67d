/* What a target can do: one row of the capability tables. */
#ifndef WAVECHECK_ARCH_H
#define WAVECHECK_ARCH_H

#include <stdbool.h>
#include <stdint.h>
#include <wavecheck/error.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct wc_arch wc_arch;

/* A built-in row, by any spelling of its name. It lives as long as the process. */
const wc_arch *wc_arch_find(const char *name, wc_error *error);

const char *wc_arch_name(const wc_arch *arch);
/* What the compiler calls the chip. A derived row has its base's. */
const char *wc_arch_processor(const wc_arch *arch);

/* A capability can be present with the value 0. A name that no table declares is a bug, and aborts. */
bool wc_arch_has(const wc_arch *arch, const char *capability);
/* 1 for a flag that is present; 0 for anything absent. */
int64_t wc_arch_value(const wc_arch *arch, const char *capability);

/* Synthetic rows: a name with no capabilities, or a copy to edit. */
wc_arch *wc_arch_create(const char *name);
wc_arch *wc_arch_copy(const wc_arch *arch);
bool wc_arch_add(wc_arch *arch, const char *capability, int64_t value, wc_error *error);
bool wc_arch_remove(wc_arch *arch, const char *capability, wc_error *error);
void wc_arch_free(wc_arch *arch);

#ifdef __cplusplus
}
#endif

#endif
