/* Memory for one launch's shadow, which all goes at once. A large shadow is touched all over, so it gets huge
 * pages. New memory is slow to get, so the slabs serve the next launch too. */
#ifndef EMULATOR_CHECKS_GLOBAL_SLABS_H
#define EMULATOR_CHECKS_GLOBAL_SLABS_H

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

/* Initialise its lock, and zero the rest. */
typedef struct emu_slabs {
    pthread_mutex_t lock;
    struct emu_slab *used, *spare;
    uint8_t *next;
    size_t room;
    _Atomic size_t total;
} emu_slabs;

/* Not cleared. */
void *emu_slabs_take(emu_slabs *slabs, size_t bytes);
void emu_slabs_free(emu_slabs *slabs);

#endif
