/* Which code objects a processor can run. */
#include <string.h>

#include "arch/table.h"
#include "loader/loader.h"

const char *emu_processor_of_flags(uint32_t flags) {
    for (size_t i = 0; wc_processor_at(i); i++)
        if (wc_processor_at(i)->machine == (flags & 0xff))
            return wc_processor_at(i)->name;
    return NULL;
}

static bool names(const char *target, const char *processor) {
    return processor && strcspn(target, ":") == strlen(processor) && wc_starts_with(target, processor);
}

/* The emulated device takes code for any setting of a feature. Given the choice it has XNACK off, as cards
 * do. */
int emu_target_affinity(const char *target, const char *processor) {
    const int without_xnack = !strstr(target, ":xnack+");
    if (names(target, processor))
        return 3 + without_xnack;
    for (size_t i = 0; wc_processor_at(i); i++)
        if (strcmp(wc_processor_at(i)->name, processor) == 0 && names(target, wc_processor_at(i)->generic))
            return 1 + without_xnack;
    return 0;
}
