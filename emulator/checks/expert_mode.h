/* In gfx12's scheduling mode 2, hardware no longer keeps a wave's VALU and memory instructions apart.
 * Software waits with va_vdst before a memory instruction touches a VGPR that a VALU has yet to write, or
 * fills one that it has yet to read; and with vm_vsrc before anything overwrites one that a memory
 * instruction has yet to read. */
#ifndef EMULATOR_CHECKS_EXPERT_MODE_H
#define EMULATOR_CHECKS_EXPERT_MODE_H

#include "arch/waits.h"
#include "machine/wave.h"

enum { EMU_VA_VDST, EMU_VM_VSRC, EMU_DEPENDENCY_COUNTERS };
enum { EMU_MOST_DEPENDENCIES = 15 };

/* What a counter still counts, oldest first. */
typedef struct emu_dependencies {
    struct emu_dependency {
        const emu_op *op;
        wc_wait_class queue; /* of a memory operation, whose sources have been read once it is done */
        uint64_t ticket;
    } items[EMU_MOST_DEPENDENCIES];
    unsigned count;
} emu_dependencies;

/* For each operation of a routine that sets the mode, after the scoreboard has counted it. */
void emu_check_expert_mode(emu_wave *wave, const emu_op *op);

#endif
