/* Joins the generator to the harness. What these return belongs to the running case. */
#ifndef UNIT_GENERATED_H
#define UNIT_GENERATED_H

#include <wavecheck/emitter.h>
#include <wavecheck/wavecheck.h>

static inline void free_generated(void *kernel) {
    wc_generated_free(kernel);
}

/* Not REQUIRE_OK, here or below: a kernel that builds must not count as a check that passed. */
static inline wc_generated *finish_generated(wc_emitter *e) {
    wc_error error;
    wc_generated *kernel = wc_emitter_finish(e, &error);
    if (!kernel)
        FAIL("%s", error.message);
    wc_defer(free_generated, kernel);
    return kernel;
}

/* Assembles and loads it. --save-kernels keeps it under the kernel's name. */
static inline wc_kernel *load_generated(wc_generated *kernel) {
    wc_error error;
    if (!kernel->code && !wc_generated_assemble(kernel, &error))
        FAIL("%s", error.message);
    wc_module *module = wc_module_from_memory(kernel->name, kernel->code, kernel->code_size, kernel->listing);
    return wc_module_kernel(module, kernel->name);
}

#endif
