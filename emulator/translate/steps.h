/* What translated code calls in the emulator. */
#ifndef EMULATOR_TRANSLATE_STEPS_H
#define EMULATOR_TRANSLATE_STEPS_H

#include "checks/passage.h"
#include "translate/interface.h"

void emu_slice_begin(emu_slice *slice, const emu_wave *wave, unsigned branches);

/* Between them, these stand for `issue` before a step of one operation. */
static inline void emu_reach_step(emu_wave *wave, const emu_step *step) {
    if (step->follows_lds_change)
        emu_check_finish_access(wave, step->first - 1);
    if (wave->check)
        emu_passage_reach(wave, step->first);
}
void emu_issue_to_others(emu_wave *wave, const emu_op *op);

/* The members of emu_step. */
bool emu_watch_alu_step(emu_wave *wave, const emu_step *step);
bool emu_watch_lone_step(emu_wave *wave, const emu_step *step);
bool emu_watch_call(emu_wave *wave, const emu_step *step);
emu_step_runner emu_interpret_step, emu_interpret_lone_step;
emu_step_runner *emu_lds_step_for(const emu_op *op);

#endif
