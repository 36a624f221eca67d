/* The processor that a code object was built for, and what a device calls itself. */
#include <stdio.h>

#include "arch/table.h"
#include "loader/loader.h"

const char *emu_processor_of_flags(uint32_t flags) {
    for (size_t i = 0; wc_processor_at(i); i++)
        if (wc_processor_at(i)->machine == (flags & 0xff))
            return wc_processor_at(i)->name;
    return NULL;
}

void emu_target_id(const wc_arch *arch, char *text, size_t capacity) {
    const char *features = wc_arch_has(arch, "HasSramEcc") ? ":sramecc+:xnack-" : ":sramecc-:xnack-";
    snprintf(text, capacity, "%s%s", wc_arch_processor(arch),
             wc_arch_has(arch, "HasTargetFeatures") ? features : "");
}
