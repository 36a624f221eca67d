/* Garbage for memory that this process has mapped, privately and anonymously. `start` begins a page. */
#ifndef EMULATOR_MEMORY_GARBAGE_H
#define EMULATOR_MEMORY_GARBAGE_H

#include <stddef.h>

enum { EMU_PAGE = 4096 };

/* Returns how many mappings it has spent. */
size_t emu_garbage_spread(void *start, size_t size);
/* Gives the memory and those mappings back. It then reads as zeros. */
void emu_garbage_clear(void *start, size_t size, size_t mappings);

#endif
