/* Findings of one kernel that one change would mend. A missing barrier makes a race of every pair of accesses
 * around it, and a missing wait leaves every load before it unfinished. */
#ifndef EMULATOR_RUNTIME_CAUSES_H
#define EMULATOR_RUNTIME_CAUSES_H

#include "emulator/finding.h"
#include "emulator/module.h"

/* Zero-initialise it. */
typedef struct emu_causes {
    WC_LIST(uint64_t) keys; /* hashes of what is enough to know a cause by */
    WC_LIST(struct emu_gap) gaps;
} emu_causes;

/* False if the finding has a cause that is already listed. `module` may be null. */
bool emu_causes_add(emu_causes *causes, const emu_finding *finding, const emu_module *module);
void emu_causes_free(emu_causes *causes);

#endif
