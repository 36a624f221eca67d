/* What a target holds at once, worked out as AMD's runtime does. */
#ifndef EMULATOR_OCCUPANCY_H
#define EMULATOR_OCCUPANCY_H

#include "emulator/module.h"

/* A multiprocessor is a compute unit, or on RDNA a workgroup processor. */
enum { EMU_SIMDS_PER_MULTIPROCESSOR = 4 };

typedef struct emu_capacity {
    unsigned multiprocessors;
    unsigned work_items, registers; /* of each */
} emu_capacity;

emu_capacity emu_capacity_of(const wc_arch *arch);

/* How many of the kernel's work-items one multiprocessor has registers for. */
unsigned emu_resident_work_items(const emu_kernel *kernel);
/* How many such workgroups one multiprocessor holds at once. */
unsigned emu_resident_workgroups(const emu_kernel *kernel, unsigned work_items, size_t dynamic_lds_bytes);

#endif
