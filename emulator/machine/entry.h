/* The state in which a workgroup starts: AMDGPUUsage, "Initial Kernel Execution State". */
#ifndef EMULATOR_EXEC_ENTRY_H
#define EMULATOR_EXEC_ENTRY_H

#include "machine/grid.h"

/* What all of a launch's workgroups have in common. The caller frees it. */
struct emu_entry *emu_entry_create(const emu_launch *launch, wc_error *error);

/* Where execution begins. */
uint64_t emu_entry_address(const emu_kernel *kernel);

/* Makes the group's storage into workgroup number `index`. All that hardware would not set holds garbage. */
void emu_group_enter(emu_group *group, uint64_t index);

#endif
