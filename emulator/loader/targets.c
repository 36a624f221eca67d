/* The processor that a code object was built for. */
#include "arch/table.h"
#include "loader/loader.h"

const char *emu_processor_of_flags(uint32_t flags) {
    for (size_t i = 0; wc_processor_at(i); i++)
        if (wc_processor_at(i)->machine == (flags & 0xff))
            return wc_processor_at(i)->name;
    return NULL;
}
