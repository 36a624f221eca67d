#include "schedule/rehearsal.h"

#include "checks/checks.h"

enum { BRANCHES_PER_STEP = 256 };

bool emu_waves_meet_in_lds(const emu_grid *grid) {
    return emu_check_sharing(grid->first_op) == EMU_SHARES_BY_WORDS;
}

void emu_rehearsal_set(emu_rehearsal *rehearsal, const emu_grid *grid, emu_listener watcher) {
    *rehearsal = (emu_rehearsal){
        .listeners = {{&emu_checks, NULL}, {&emu_stage_observer, &rehearsal->stage}, watcher}};
    emu_stage_set(&rehearsal->stage, grid);
    rehearsal->stage.grid.listeners = rehearsal->listeners;
}

emu_resident *emu_rehearsal_create_resident(emu_rehearsal *rehearsal) {
    emu_resident *resident = emu_resident_create(&rehearsal->stage.worker);
    const emu_group *group = resident ? emu_resident_group(resident) : NULL;
    for (unsigned i = 0; group && i < group->wave_count; i++)
        emu_stage_admit(&rehearsal->stage, group->waves[i]);
    return resident;
}

void emu_rehearsal_restart(emu_rehearsal *rehearsal, uint64_t most) {
    emu_overlay_clear(&rehearsal->stage.overlay);
    rehearsal->stage.grid.grid_barriers_completed = rehearsal->stage.grid.grid_barrier_arrivals = 0;
    rehearsal->limit = rehearsal->instructions + most;
}

static void run_step(emu_rehearsal *rehearsal, emu_wave *wave) {
    const emu_op *op = wave->next;
    for (unsigned branches = BRANCHES_PER_STEP; branches && rehearsal->instructions < rehearsal->limit;) {
        rehearsal->instructions++;
        EMU_NOTIFY(wave->listeners, issue, wave, op);
        op->run(wave, op);
        if (rehearsal->step_is_over) {
            emu_check_finish_access(wave, op++);
            break;
        }
        if (op->transfers_control)
            branches = wave->state == EMU_WAVE_READY ? branches - 1 : 0;
        op = op->transfers_control ? wave->next : op + 1;
    }
    wave->next = op;
}

bool emu_rehearsal_step(emu_rehearsal *rehearsal, emu_wave *wave) {
    rehearsal->step_is_over = false;
    if (setjmp(rehearsal->stage.worker.escape))
        return false;
    run_step(rehearsal, wave);
    return true;
}
