/* What a process has asked of the emulator, and what has come of it: settings, findings and counts.
 * Any thread may count and report; for the rest, the caller lets one in at a time. */
#ifndef EMULATOR_SESSION_H
#define EMULATOR_SESSION_H

#include "arch/emulator_extension.h"
#include "emulator/dispatch.h"

/* The row in use, from the environment unless configured. Null if there is none, or a setting is wrong. */
const wc_arch *emu_session_arch(wc_error *error);

/* These are as the extension table describes them. */
bool emu_session_configure(const wc_emulator_settings *settings, wc_error *error);
size_t emu_session_take_findings(void (*receive)(const wc_emulator_finding *finding, void *context),
                                 void *context);
void emu_session_counts(wc_emulator_counts *counts);
char *emu_session_describe_writer(const void *address, bool is_nan);

/* These hold once emu_session_arch() has answered. */
unsigned emu_session_devices(void);
double emu_session_deadlock_seconds(void);
emu_launch_settings emu_session_settings(void);
/* The same, with the seed of the next launch. */
emu_launch_settings emu_session_next_launch(void);

/* Adds to each count; (uint64_t)-1 takes one away. */
void emu_session_count(wc_emulator_counts change);
/* Shows a finding, or keeps it for a harness, and counts it. `module` holds its addresses, or is null. */
void emu_session_report(const emu_finding *finding, const emu_module *module);

/* Tells the user on stderr, unless a harness has configured the session and reports for itself. */
void emu_session_note(const char *format, ...) WC_PRINTF(1);
/* A note about a launch, which is printed under a harness too. */
void emu_session_warn(const char *kernel, const char *message);
/* Ends the process with status 1 and this reason, unless such a harness is there, with a timeout of its own.
 */
void emu_session_end_program(const char *reason);

#endif
