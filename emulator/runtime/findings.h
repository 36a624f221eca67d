/* What becomes of a finding: it is a repeat, is suppressed, or is written up for the user. Any thread may
 * call these. */
#ifndef EMULATOR_RUNTIME_FINDINGS_H
#define EMULATOR_RUNTIME_FINDINGS_H

#include "emulator/module.h"
#include "emulator/suppressions.h"

typedef enum emu_finding_fate {
    EMU_FINDING_REPORTED,
    EMU_FINDING_SUPPRESSED,
    EMU_FINDING_REPEATED, /* its cause has been reported or suppressed already, so it is not counted */
} emu_finding_fate;

/* `module` holds the finding's addresses; it is null if there are none. A report goes to stderr and to any
 * test log, unless it `waits` for emu_findings_take(). */
emu_finding_fate emu_findings_add(const emu_finding *finding, const emu_module *module,
                                  const emu_suppressions *suppressions, bool waits);

/* As the extension table's `take_findings`. */
size_t emu_findings_take(void (*receive)(const wc_emulator_finding *finding, void *context), void *context);

#endif
