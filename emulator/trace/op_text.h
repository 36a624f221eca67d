/* The lines that a trace has for one operation. docs/debugging.md shows them. */
#ifndef EMULATOR_TRACE_OP_TEXT_H
#define EMULATOR_TRACE_OP_TEXT_H

#include "machine/observer.h"
#include "support/text.h"

void emu_append_issue(wc_text *text, const emu_wave *wave, const emu_op *op);
void emu_append_access(wc_text *text, const emu_wave *wave, const emu_op *op, const emu_memory_event *event);
/* `active` is EXEC as it was at the issue. */
void emu_append_results(wc_text *text, const emu_wave *wave, const emu_op *op, uint64_t active);

#endif
