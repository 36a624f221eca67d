/* What a process has asked of the emulator, and what has come of it: settings, findings and counts.
 * The caller lets one thread in at a time. */
#ifndef EMULATOR_SESSION_H
#define EMULATOR_SESSION_H

#include "arch/emulator_extension.h"
#include "emulator/dispatch.h"

/* The row in use, from the environment unless configured. Null if there is none, or a setting is wrong. */
const wc_arch *emu_session_arch(wc_error *error);

/* These three are as the extension table describes them. */
bool emu_session_configure(const wc_emulator_settings *settings, wc_error *error);
size_t emu_session_take_findings(void (*receive)(const wc_emulator_finding *finding, void *context),
                                 void *context);
void emu_session_counts(wc_emulator_counts *counts);

/* Runs a dispatch under the session's settings. `ending` becomes the kind of finding that cut it short, which
 * `error` then describes, or else EMU_FINDING_KINDS. */
emu_status emu_session_dispatch(emu_dispatch dispatch, emu_finding_kind *ending, wc_error *error);
void emu_session_count_refusal(void);
void emu_session_withdraw_refusal(void);
/* Counts a call that returns the status `code`, and explains it: as a finding if the `api` check is on. */
void emu_session_call_failed(const char *call, unsigned code, const char *status_name, const char *reason);

/* Tells the user on stderr, unless a harness has configured the session and reports for itself. */
void emu_session_note(const char *format, ...) WC_PRINTF(1);

#endif
