/* The emulator's settings: the environment's, under whatever a harness configures. */
#ifndef EMULATOR_RUNTIME_SETTINGS_H
#define EMULATOR_RUNTIME_SETTINGS_H

#include "arch/emulator_extension.h"
#include "emulator/launch.h"
#include "emulator/suppressions.h"
#include <wavecheck/arch.h>

typedef struct emu_settings {
    const wc_arch *arch;
    emu_launch_settings launch;
    uint64_t devices, deadlock_seconds;
    emu_suppressions suppressions;
    wc_emulator_counts *shared_counts; /* with `wavecheck exec` and the program's other processes, or null */
} emu_settings;

bool emu_settings_from_environment(emu_settings *settings, wc_error *error);
/* For want of a configured row. */
bool emu_settings_default_arch(emu_settings *settings, wc_error *error);
bool emu_settings_override(emu_settings *settings, const wc_emulator_settings *wanted, wc_error *error);

#endif
