/* Findings that are known, in code that the user cannot change. docs/exec.md describes the file. */
#ifndef EMULATOR_SUPPRESSIONS_H
#define EMULATOR_SUPPRESSIONS_H

#include "emulator/finding.h"
#include "support/json.h"
#include "support/memory.h"

typedef struct emu_suppression {
    emu_finding_kind kind;
    char *kernel, *instruction; /* patterns, in which * stands for any text */
} emu_suppression;

typedef WC_LIST(emu_suppression) emu_suppressions;

/* Adds a file's entries; none if it is refused. */
bool emu_suppressions_add(emu_suppressions *list, const wc_json *file);
void emu_suppressions_free(emu_suppressions *list);

/* A kernel's pattern may match its symbol or its `readable_name`. */
bool emu_suppressions_match(const emu_suppressions *list, const emu_finding *finding,
                            const char *readable_name);

/* Outputs cannot be trusted after such a finding, so it is never suppressed. */
static inline bool emu_finding_ends_launch(emu_finding_kind kind) {
    return kind >= EMU_STRAY_ACCESS;
}

#endif
