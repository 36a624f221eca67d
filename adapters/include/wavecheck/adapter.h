/* wavecheck for a program that has a test framework of its own: the target's row, and the emulator's
 * findings. <wavecheck/gtest.h> and <wavecheck/catch2.h> stand on this. For another framework, after each
 * test:
 *
 *     static void fail(const wc_finding *finding, void *test) { my_fail(test, finding->message); }
 *
 *     wc_adapter_settle();
 *     wc_adapter_take_findings(fail, test);
 *
 * Link with wavecheck::adapter, or `pkg-config --libs wavecheck-adapter`; it supplies no main. Run the
 * program under `wavecheck exec`. On a GPU there are no findings, and only the target and the gates call HIP.
 *
 * A finding that is never taken is printed when the program ends, and turns an exit status of 0 into 1. */
#ifndef WAVECHECK_ADAPTER_H
#define WAVECHECK_ADAPTER_H

#include <stddef.h>
#include <wavecheck/arch.h>
#include <wavecheck/resources.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The row that is emulated, or else that of the current GPU. Null if there is no GPU, or no row for it.
 * WAVECHECK_ARCH_TABLE names tables of your own. */
const wc_arch *wc_adapter_target(wc_error *error);
bool wc_adapter_is_emulated(void);

typedef enum wc_gate_verdict {
    WC_GATE_OPEN,
    WC_GATE_SHUT,  /* skip the test */
    WC_GATE_BROKEN /* fail it: there is no target, or no such capability */
} wc_gate_verdict;

/* Whether the target meets every term of `needs`: "HasMFMA|HasWMMA !HasXnack MaxLdsSize>=65536". `why`
 * explains any verdict but the first. */
wc_gate_verdict wc_adapter_require(const char *needs, wc_error *why);

/* What a __global__ function of this program uses on the target. */
bool wc_adapter_resources(const void *kernel, wc_resources *resources, wc_error *error);

typedef struct wc_finding {
    const char *kind;    /* as suppression files spell it, or "refused-launch" for a kernel that never ran */
    const char *kernel;  /* the symbol; empty if unknown */
    const char *message; /* the whole report, of one or more lines */
} wc_finding;

/* For the end of a test: has the emulator finish its work, so that the findings are complete, and keeps a
 * fault from failing the next test's calls. */
void wc_adapter_settle(void);
/* Hands over the findings since the last call, oldest first, and returns how many there were. Those of child
 * processes are among them. A cause counts once in a call, and again in the next. The strings last until
 * `receive` returns, which it must do. It may be null. */
size_t wc_adapter_take_findings(void (*receive)(const wc_finding *finding, void *context), void *context);

#ifdef __cplusplus
}
#endif

#endif
