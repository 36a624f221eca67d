#include <stdio.h>
#include <stdlib.h>

#include "emulator/module.h"

size_t emu_readable_length(const void *start) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return EMU_IMAGE_LIMIT;
    uintptr_t reach = (uintptr_t)start;
    char *line = NULL;
    size_t capacity = 0;
    /* The lines are in order of address, and begin "low-high r". */
    while (getline(&line, &capacity, maps) > 0) {
        char *rest = NULL;
        const uintptr_t low = strtoull(line, &rest, 16), high = strtoull(rest + 1, &rest, 16);
        if (low > reach)
            break;
        if (high > reach && rest[1] == 'r')
            reach = high;
    }
    free(line);
    fclose(maps);
    return reach - (uintptr_t)start;
}
