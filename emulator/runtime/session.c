#include "emulator/session.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arch/test_log.h"
#include "emulator/memory.h"
#include "emulator/nans.h"
#include "runtime/findings.h"
#include "runtime/settings.h"
#include "support/random.h"

enum { NOTE_LIMIT = 20 };

static struct {
    enum { UNREAD, READ, UNREADABLE } state;
    wc_error environment_error;
    emu_settings environment, settings;
    bool configured;
    uint32_t caller_version;
    wc_emulator_counts counts;
    uint64_t launches_since_seed;
    unsigned notes;
} session;

enum { COUNTS = sizeof(wc_emulator_counts) / sizeof(uint64_t) };

static void add_counts(wc_emulator_counts *to, const wc_emulator_counts *change) {
    for (size_t i = 0; to && i < COUNTS; i++)
        if (((const uint64_t *)change)[i])
            __atomic_add_fetch((uint64_t *)to + i, ((const uint64_t *)change)[i], __ATOMIC_RELAXED);
}

void emu_session_count(wc_emulator_counts change) {
    add_counts(&session.counts, &change);
    add_counts(session.environment.shared_counts, &change);
}

/* With no harness, adapter or `wavecheck exec` to pass the verdict, a finding must still fail the program. */
static void fail_after_findings(int status, void *unused) {
    (void)unused;
    if (status != 0 || session.configured || session.settings.shared_counts || wc_test_log_is_named() ||
        !(session.counts.findings || session.counts.refused_launches))
        return;
    emu_session_note("the exit status is 1 because of the %s above",
                     session.counts.findings ? "findings" : "failed launches");
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

static bool read_environment(wc_error *error) {
    if (session.state == UNREAD) {
        session.state = emu_settings_from_environment(&session.environment, &session.environment_error)
                            ? READ
                            : UNREADABLE;
        session.settings = session.environment;
        emu_memory_seed(session.settings.launch.seed);
        on_exit(fail_after_findings, NULL);
    }
    return session.state == READ || wc_error_set(error, "%s", session.environment_error.message);
}

const wc_arch *emu_session_arch(wc_error *error) {
    if (!read_environment(error) ||
        (!session.settings.arch && !emu_settings_default_arch(&session.settings, error)))
        return NULL;
    return session.settings.arch;
}

bool emu_session_configure(const wc_emulator_settings *settings, wc_error *error) {
    if (!read_environment(error))
        return false;
    emu_settings chosen = session.environment;
    chosen.arch = session.settings.arch;
    if (!emu_settings_override(&chosen, settings, error))
        return false;
    session.settings = chosen;
    session.configured = true;
    session.caller_version = settings->version;
    session.launches_since_seed = 0;
    emu_memory_seed(chosen.launch.seed);
    emu_nans_forget(NULL);
    return true;
}

static void print_note(const char *text) {
    if (session.notes <= NOTE_LIMIT)
        fprintf(stderr, "wavecheck: %s\n",
                session.notes++ < NOTE_LIMIT ? text : "further notes are left out");
}

void emu_session_note(const char *format, ...) {
    if (session.configured || session.notes > NOTE_LIMIT)
        return;
    wc_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    wc_text_vprintf(&text, format, arguments);
    va_end(arguments);
    print_note(text.data);
    wc_text_free(&text);
}

void emu_session_warn(const char *kernel, const char *message) {
    char *text = wc_format("kernel %s: %s", kernel, message);
    print_note(text);
    free(text);
}

void emu_session_end_program(const char *reason) {
    if (session.configured)
        return;
    fflush(stdout); /* not every stream, since a thread that waits for input holds one's lock */
    fprintf(stderr, "wavecheck: %s\n", reason);
    _exit(EXIT_FAILURE);
}

void emu_session_counts(wc_emulator_counts *counts) {
    const size_t known =
        session.caller_version >= 2 ? COUNTS : offsetof(wc_emulator_counts, failed_calls) / sizeof(uint64_t);
    for (size_t i = 0; i < known; i++)
        ((uint64_t *)counts)[i] = __atomic_load_n((const uint64_t *)&session.counts + i, __ATOMIC_RELAXED);
}

size_t emu_session_take_findings(void (*receive)(const wc_emulator_finding *finding, void *context),
                                 void *context) {
    return emu_findings_take(receive, context);
}

void emu_session_report(const emu_finding *finding, const emu_module *module) {
    const emu_finding_fate fate =
        emu_findings_add(finding, module, &session.settings.suppressions, session.configured);
    emu_session_count((wc_emulator_counts){.findings = fate == EMU_FINDING_REPORTED,
                                           .suppressed = fate == EMU_FINDING_SUPPRESSED});
}

unsigned emu_session_devices(void) {
    return (unsigned)session.settings.devices;
}

double emu_session_deadlock_seconds(void) {
    return (double)session.settings.deadlock_seconds;
}

emu_launch_settings emu_session_settings(void) {
    return session.settings.launch;
}

emu_launch_settings emu_session_next_launch(void) {
    emu_launch_settings settings = session.settings.launch;
    settings.seed = wc_mix64(settings.seed) + session.launches_since_seed++;
    return settings;
}
