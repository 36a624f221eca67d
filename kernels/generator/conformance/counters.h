/* Kernels that are right only if the wait counters behave as documented.
 *
 * Each takes (input, output). A thread owns `words` consecutive words of both. It fetches that many by some
 * path, all in flight at once, complements each as soon as its wait allows, and stores them. A word that
 * arrived after its wait would be stored as it was. A thread's partner is 64 away, in another wave. */
#ifndef GENERATOR_CONFORMANCE_COUNTERS_H
#define GENERATOR_CONFORMANCE_COUNTERS_H

#include <wavecheck/emitter.h>

enum { WC_COUNTER_WORKGROUP = 128, WC_COUNTER_WORKGROUPS = 2, WC_COUNTER_PARTNER = 64 };

typedef enum wc_counter_path {
    WC_PATH_GLOBAL,           /* its own words */
    WC_PATH_BUFFER,           /* its own */
    WC_PATH_AMONG_STORES,     /* its own, with a store after each load of the second half */
    WC_PATH_LOOP,             /* its own, two loads ahead of their use, in a loop */
    WC_PATH_REFILL,           /* its partner's; then odd lanes load their own into the same registers */
    WC_PATH_STORES,           /* its partner's, through the output */
    WC_PATH_LDS,              /* its partner's, through LDS */
    WC_PATH_FLAT,             /* half its partner's from LDS, then half its own from memory */
    WC_PATH_SCALAR,           /* thread 0's */
    WC_PATH_SCALAR_AMONG_LDS, /* half its partner's from LDS, then half thread 0's */
    WC_PATH_LOAD_TO_LDS,      /* those of the thread whose index differs in bit 0; an LDS array for each */
} wc_counter_path;

/* `words` is even, and at least 4. The kernel is ready for wc_emitter_finish. */
wc_emitter *wc_emit_counter_kernel(const wc_arch *arch, const char *name, wc_counter_path path,
                                   unsigned words);

#endif
