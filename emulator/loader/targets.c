/* The names of processors in code objects, from AMDGPUUsage: "EF_AMDGPU_MACH" and "Generic Processor". */
#include <string.h>

#include "loader/loader.h"

typedef struct processor_row {
    uint8_t machine;
    const char *name;
    const char *generic; /* code built for this runs here too */
} processor_row;

static const processor_row processors[] = {
    {0x2c, "gfx900", "gfx9-generic"},
    {0x2d, "gfx902", "gfx9-generic"},
    {0x2e, "gfx904", "gfx9-generic"},
    {0x2f, "gfx906", "gfx9-generic"},
    {0x30, "gfx908", NULL},
    {0x31, "gfx909", "gfx9-generic"},
    {0x3f, "gfx90a", NULL},
    {0x32, "gfx90c", "gfx9-generic"},
    {0x4c, "gfx942", "gfx9-4-generic"},
    {0x4f, "gfx950", "gfx9-4-generic"},
    {0x33, "gfx1010", "gfx10-1-generic"},
    {0x34, "gfx1011", "gfx10-1-generic"},
    {0x35, "gfx1012", "gfx10-1-generic"},
    {0x42, "gfx1013", "gfx10-1-generic"},
    {0x36, "gfx1030", "gfx10-3-generic"},
    {0x37, "gfx1031", "gfx10-3-generic"},
    {0x38, "gfx1032", "gfx10-3-generic"},
    {0x39, "gfx1033", "gfx10-3-generic"},
    {0x3e, "gfx1034", "gfx10-3-generic"},
    {0x3d, "gfx1035", "gfx10-3-generic"},
    {0x45, "gfx1036", "gfx10-3-generic"},
    {0x41, "gfx1100", "gfx11-generic"},
    {0x46, "gfx1101", "gfx11-generic"},
    {0x47, "gfx1102", "gfx11-generic"},
    {0x44, "gfx1103", "gfx11-generic"},
    {0x43, "gfx1150", "gfx11-generic"},
    {0x4a, "gfx1151", "gfx11-generic"},
    {0x55, "gfx1152", "gfx11-generic"},
    {0x58, "gfx1153", "gfx11-generic"},
    {0x48, "gfx1200", "gfx12-generic"},
    {0x4e, "gfx1201", "gfx12-generic"},
    {0x49, "gfx1250", NULL},
    {0x5a, "gfx1251", NULL},
    {0x51, "gfx9-generic", NULL},
    {0x5f, "gfx9-4-generic", NULL},
    {0x52, "gfx10-1-generic", NULL},
    {0x53, "gfx10-3-generic", NULL},
    {0x54, "gfx11-generic", NULL},
    {0x59, "gfx12-generic", NULL},
};

const char *emu_processor_of_flags(uint32_t flags) {
    for (size_t i = 0; i < WC_COUNT(processors); i++)
        if (processors[i].machine == (flags & 0xff))
            return processors[i].name;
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
    for (size_t i = 0; i < WC_COUNT(processors); i++)
        if (strcmp(processors[i].name, processor) == 0 && names(target, processors[i].generic))
            return 1 + without_xnack;
    return 0;
}
