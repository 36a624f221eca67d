#include "emulator/session.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arch/test_log.h"
#include "emulator/memory.h"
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

#define COUNT(field)             \
    count(&session.counts.field, \
          session.settings.shared_counts ? &session.settings.shared_counts->field : NULL)

static void count(uint64_t *own, uint64_t *shared) {
    ++*own;
    if (shared)
        __atomic_add_fetch(shared, 1, __ATOMIC_RELAXED);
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
        emu_memory_seed(session.settings.seed);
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
    emu_memory_seed(chosen.seed);
    return true;
}

void emu_session_note(const char *format, ...) {
    if (session.configured || session.notes > NOTE_LIMIT)
        return;
    wc_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    wc_text_vprintf(&text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "wavecheck: %s\n",
            session.notes++ < NOTE_LIMIT ? text.data : "further notes are left out");
    wc_text_free(&text);
}

void emu_session_counts(wc_emulator_counts *counts) {
    memcpy(counts, &session.counts,
           session.caller_version >= 2 ? sizeof *counts : offsetof(wc_emulator_counts, failed_calls));
}

void emu_session_count_refusal(void) {
    COUNT(refused_launches);
}

void emu_session_withdraw_refusal(void) {
    session.counts.refused_launches--;
    if (session.settings.shared_counts)
        __atomic_sub_fetch(&session.settings.shared_counts->refused_launches, 1, __ATOMIC_RELAXED);
}

size_t emu_session_take_findings(void (*receive)(const wc_emulator_finding *finding, void *context),
                                 void *context) {
    return emu_findings_take(receive, context);
}

static void add_finding(const emu_finding *finding, const emu_module *module) {
    const emu_finding_fate fate =
        emu_findings_add(finding, module, &session.settings.suppressions, session.configured);
    if (fate == EMU_FINDING_REPORTED)
        COUNT(findings);
    else if (fate == EMU_FINDING_SUPPRESSED)
        COUNT(suppressed);
}

void emu_session_call_failed(const char *call, unsigned code, const char *status_name, const char *reason) {
    COUNT(failed_calls);
    if (session.settings.checks & WC_CHECK_API)
        add_finding(&(emu_finding){.kind = EMU_FAILED_CALL,
                                   .kernel = call,
                                   .address = code, /* so that another status is no repeat */
                                   .instruction = status_name,
                                   .lane = EMU_NO_LANE,
                                   .message = reason},
                    NULL);
    else
        emu_session_note("%s returns %s: %s", call, status_name, reason);
}

typedef struct watched_launch {
    const emu_kernel *kernel;
    emu_finding_kind *ending;
    wc_error *error;
} watched_launch;

static void receive_finding(void *context, const emu_finding *finding) {
    watched_launch *launch = context;
    if (emu_finding_ends_launch(finding->kind) && *launch->ending == EMU_FINDING_KINDS) {
        *launch->ending = finding->kind;
        wc_error_set(launch->error, "kernel %.400s ended early (%s): %s", finding->kernel,
                     emu_finding_kind_name(finding->kind), finding->message);
    }
    add_finding(finding, launch->kernel->module);
}

emu_status emu_session_dispatch(emu_dispatch dispatch, emu_finding_kind *ending, wc_error *error) {
    watched_launch launch = {.kernel = dispatch.kernel, .ending = ending, .error = error};
    *ending = EMU_FINDING_KINDS;
    dispatch.checks = session.settings.checks;
    dispatch.threads = (unsigned)session.settings.threads;
    dispatch.seed = wc_mix64(session.settings.seed) + session.launches_since_seed++;
    dispatch.instruction_limit = session.settings.instruction_limit;
    dispatch.mutation = session.settings.mutation;
    dispatch.on_finding = receive_finding;
    dispatch.context = &launch;
    const emu_status status = emu_dispatch_run(&dispatch, error);
    if (status == EMU_OK)
        COUNT(launches);
    return status;
}
