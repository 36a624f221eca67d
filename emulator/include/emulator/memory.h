/* Device memory. A device address is a host address that lies inside a registered region. */
#ifndef EMULATOR_MEMORY_H
#define EMULATOR_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct emu_region {
    uint64_t start, size;
    bool writable;
} emu_region;

/* Safe on any thread. The engine keeps the answer until the launch ends. */
bool emu_memory_find(uint64_t address, emu_region *region);

/* Places an address that no region holds: "12 bytes past the end of a 256-byte allocation". */
void emu_memory_describe(uint64_t address, char *text, size_t capacity);

#endif
