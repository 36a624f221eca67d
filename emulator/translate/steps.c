#include "translate/steps.h"

#include "checks/checks.h"
#include "checks/passage.h"
#include "checks/unset/unset.h"
#include "trace/observers.h"

static bool enter(emu_wave *wave, const emu_step *step) {
    /* A single step has only its own test to be spared. */
    if (wave->unset && step->op_count < step->stretch_op_count)
        emu_unset_enter(wave, step->first->block);
    return !wave->check || emu_passage_enter(wave, step->first, step->stretch_op_count);
}

void emu_slice_begin(emu_slice *slice, const emu_wave *wave, unsigned branches) {
    slice->instructions = 0;
    slice->branches = branches;
    slice->is_watched = wave->listeners;
    slice->enter = enter;
}

/* The checks have taken the whole stretch at once. */
void emu_issue_to_others(emu_wave *wave, const emu_op *op) {
    for (const emu_listener *each = wave->listeners; each && each->observer; each++)
        if (each->observer != &emu_checks && each->observer->issue)
            each->observer->issue(each->context, wave, op);
}

bool emu_watch_alu_step(emu_wave *wave, const emu_step *step) {
    if (step->follows_lds_change)
        emu_check_finish_access(wave, step->first - 1);
    if (wave->nans)
        emu_nans_catch_up(wave);
    return !step->unset || emu_unset_follow_summary(wave, step->unset);
}

/* The listeners hear of its one instruction as if it were interpreted, whether it then is or not. */
bool emu_watch_lone_step(emu_wave *wave, const emu_step *step) {
    emu_watch_alu_step(wave, step);
    emu_issue_to_others(wave, step->first);
    return true;
}

bool emu_watch_call(emu_wave *wave, const emu_step *step) {
    emu_reach_step(wave, step);
    emu_issue_to_others(wave, step->first);
    return true;
}

void emu_interpret_step(emu_wave *wave, const emu_step *step, emu_slice *slice) {
    slice->lds.active = 0; /* under s_set_gpr_idx_on, a VALU may write any VGPR */
    for (const emu_op *op = step->first; op < step->first + step->op_count; op++) {
        emu_issue_to_others(wave, op);
        op->run(wave, op);
    }
}

void emu_interpret_lone_step(emu_wave *wave, const emu_step *step, emu_slice *slice) {
    slice->lds.active = 0;
    step->first->run(wave, step->first);
}
