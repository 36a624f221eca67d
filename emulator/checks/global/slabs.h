/* Memory for one launch's shadow, which all goes at once. A large shadow is touched all over, so it gets huge
 * pages, and those serve the next launch too. */
#ifndef EMULATOR_CHECKS_GLOBAL_SLABS_H
#define EMULATOR_CHECKS_GLOBAL_SLABS_H

#include <stddef.h>
#include <stdint.h>

/* Zero-initialise it. It is for one thread at a time. */
typedef struct emu_slabs {
    struct emu_slab *used, *spare;
    uint8_t *next;
    size_t room, total;
} emu_slabs;

/* Not cleared. */
void *emu_slabs_take(emu_slabs *slabs, size_t bytes);
void emu_slabs_free(emu_slabs *slabs);

#endif
