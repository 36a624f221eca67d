#include "runtime/findings.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/random.h"
#include "support/text.h"

/* Looking up a source line takes a process, and a flood of findings helps nobody. All are counted. */
enum { FULL_REPORT_LIMIT = 50 };

typedef WC_LIST(wc_emulator_finding) report_list;

static struct {
    pthread_mutex_t lock;
    report_list waiting;
    WC_LIST(uint64_t) seen;
    uint64_t printed;
} findings = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void append_source(wc_text *report, const char *label, const emu_module *module, uint64_t address) {
    char *line = module && address ? emu_module_source_line(module, address) : NULL;
    if (line)
        wc_text_printf(report, "\n  %s: %s", label, line);
    free(line);
}

static char *full_report(emu_finding finding, const char *readable_name, const emu_module *module) {
    finding.kernel = readable_name;
    char *description = emu_finding_describe(&finding);
    wc_text report = {0};
    wc_text_printf(&report, "%s", description);
    free(description);
    append_source(&report, "source", module, finding.address);
    append_source(&report, "source of the other instruction", module, finding.producer_address);
    return wc_text_take(&report);
}

/* A program may launch one faulty kernel a thousand times. */
static bool is_repeat(const emu_finding *finding) {
    const uint64_t key = wc_hash_string(wc_mix64(finding->address) + finding->kind, finding->kernel);
    for (size_t i = 0; i < findings.seen.count; i++)
        if (findings.seen.items[i] == key)
            return true;
    WC_PUSH(&findings.seen, key);
    return false;
}

static void deliver(const emu_finding *finding, const char *readable_name, const emu_module *module,
                    bool waits) {
    if (waits) {
        char *report =
            full_report(*finding, readable_name, findings.waiting.count < FULL_REPORT_LIMIT ? module : NULL);
        WC_PUSH(&findings.waiting,
                (wc_emulator_finding){emu_finding_kind_name(finding->kind), wc_strdup(finding->kernel),
                                      report, emu_finding_ends_launch(finding->kind)});
    } else if (++findings.printed <= FULL_REPORT_LIMIT || emu_finding_ends_launch(finding->kind)) {
        char *report = full_report(*finding, readable_name, module);
        fprintf(stderr, "wavecheck: %s\n", report);
        free(report);
    } else if (findings.printed == FULL_REPORT_LIMIT + 1) {
        fprintf(stderr, "wavecheck: further findings are counted, and not shown\n");
    }
}

emu_finding_fate emu_findings_add(const emu_finding *finding, const emu_module *module,
                                  const emu_suppressions *suppressions, bool waits) {
    emu_finding_fate fate = EMU_FINDING_REPEATED;
    pthread_mutex_lock(&findings.lock);
    if (waits || !is_repeat(finding)) {
        char *readable_name = emu_demangle(finding->kernel);
        fate = emu_suppressions_match(suppressions, finding, readable_name) ? EMU_FINDING_SUPPRESSED
                                                                            : EMU_FINDING_REPORTED;
        if (fate == EMU_FINDING_REPORTED)
            deliver(finding, readable_name, module, waits);
        free(readable_name);
    }
    pthread_mutex_unlock(&findings.lock);
    return fate;
}

size_t emu_findings_take(void (*receive)(const wc_emulator_finding *finding, void *context), void *context) {
    pthread_mutex_lock(&findings.lock);
    const report_list taken = findings.waiting;
    findings.waiting = (report_list){0};
    pthread_mutex_unlock(&findings.lock);
    for (size_t i = 0; i < taken.count; i++) {
        receive(&taken.items[i], context);
        free((void *)taken.items[i].kernel);
        free((void *)taken.items[i].message);
    }
    free(taken.items);
    return taken.count;
}
