/* Prepares each operation for the checks, and hands it to them as it issues. */
#include "checks/checks.h"

#include <stdlib.h>

#include "checks/global/global.h"
#include "checks/global/sites.h"
#include "checks/passage.h"
#include "instructions/families.h"
#include "machine/grid.h"

static bool may_exchange_lanes(const wc_instruction *instruction) {
    const wc_form form = instruction->opcode->form;
    return instruction->is_dpp || instruction->unit == WC_UNIT_DS ||
           (form >= WC_FORM_PERMLANE16 && form <= WC_FORM_MATRIX);
}

static void prepare_op(emu_routine_check *shared, emu_op *op) {
    struct emu_op_check *check = op->check;
    check->routine = shared;
    check->may_acquire = emu_op_may_acquire(shared->routine->module->arch, op);
    shared->may_poll_plainly |= emu_op_may_poll_plainly(shared->routine->module->arch, op);
    shared->may_acquire |= check->may_acquire || shared->may_poll_plainly;
    shared->exchanges_lanes |= may_exchange_lanes(op->instruction);
    check->traits = wc_wait_traits_of(&shared->waits, op->instruction);
    check->registers = emu_op_registers_of(shared->routine, op->instruction, &check->traits);
    const wc_form form = op->instruction->opcode->form;
    check->waits_at_barrier = (form == WC_FORM_BARRIER || form == WC_FORM_BARRIER_WAIT) &&
                              wc_instruction_barrier(op->instruction) == WC_BARRIER_WORKGROUP;
    check->follows_lds_write = op > shared->routine->ops && emu_may_change_lds(op[-1].instruction);
    check->needs_slow_path = check->traits.joins || check->traits.drains || check->traits.is_wait ||
                             check->waits_at_barrier || check->follows_lds_write ||
                             shared->sets_scheduling_mode;
}

static void prepare(void *context, emu_routine *routine) {
    (void)context;
    const emu_module *module = routine->module;
    emu_routine_check *shared = emu_routine_alloc(routine, sizeof *shared);
    shared->routine = routine;
    shared->named = emu_named_registers_of(routine);
    shared->waits = wc_wait_model_of(module->arch);
    shared->hazards = wc_hazard_model_of(module->arch, routine->wave_size,
                                         module->xnack_on ? WC_HAZARDS_OF_REPLAYS : WC_HAZARDS_REQUIRED);
    for (size_t i = 0; i < routine->op_count; i++)
        shared->sets_scheduling_mode |= emu_writes_scheduling_mode(&routine->ops[i]);
    /* One more, for the operation that reports running off the end. */
    struct emu_op_check *checks = emu_routine_alloc(routine, (routine->op_count + 1) * sizeof *checks);
    for (size_t i = 0; i <= routine->op_count; i++) {
        routine->ops[i].check = &checks[i];
        prepare_op(shared, &routine->ops[i]);
    }
}

static void start_launch(void *context, emu_grid *grid) {
    (void)context;
    emu_global_start_launch(grid);
}

static void end_launch(void *context, emu_grid *grid) {
    (void)context;
    if (grid->global_check)
        emu_global_end_launch(grid);
}

static void create_group(void *context, emu_group *group) {
    (void)context;
    const emu_launch *launch = group->launch;
    const unsigned waves = group->wave_count;
    group->check = wc_calloc(1, sizeof *group->check + waves * sizeof *group->check->waves);
    group->check->wave_capacity = waves;
    for (unsigned i = 0; i < waves; i++)
        emu_scoreboard_create(&group->check->waves[i].scoreboard, launch->kernel,
                              &group->worker->grid->first_op->check->routine->named);
    emu_lds_create(group);
    if (group->worker->grid->global_check)
        emu_global_create_group(group);
}

static void start_group(void *context, emu_group *group) {
    (void)context;
    for (unsigned i = 0; i < group->wave_count; i++) {
        emu_wave *wave = group->waves[i];
        wave->check = &group->check->waves[i];
        emu_passage_leave(wave);
        wave->check->cursor.at = &wave->next->check->routine->start;
        emu_scoreboard_restart(&wave->check->scoreboard);
    }
    emu_lds_restart(group);
    if (group->global_check)
        emu_global_start_group(group);
}

static void free_group(void *context, emu_group *group) {
    (void)context;
    emu_lds_free(group);
    if (group->global_check)
        emu_global_free_group(group);
    for (unsigned i = 0; i < group->check->wave_capacity; i++) {
        emu_scoreboard_free(&group->check->waves[i].scoreboard);
        wc_hazard_state_free(&group->check->waves[i].cursor.own.state);
    }
    free(group->check);
}

void emu_check_finish_access(emu_wave *wave, const emu_op *op) {
    if (wave->check->lds.overwrites.count)
        emu_lds_judge_overwrites(wave, op);
    if (wave->check->lds.has_released)
        emu_handover_finish_release(wave);
}

/* All that an operation can need, in order. */
__attribute__((noinline)) static void issue_in_full(emu_wave *wave, const emu_op *op, bool is_blocked) {
    if (is_blocked)
        emu_scoreboard_investigate(wave, op);
    emu_path_follow(wave, &wave->check->cursor, op);
    if (!op->check->needs_slow_path)
        return;
    emu_wave_lds *lds = &wave->check->lds;
    /* A write cannot branch, so its wave comes straight here. */
    if (op->check->follows_lds_write)
        emu_check_finish_access(wave, op - 1);
    if (op->check->waits_at_barrier)
        lds->awaited = lds->passed + 1;
    emu_scoreboard_count(wave, op);
    if (op->check->routine->sets_scheduling_mode)
        emu_check_expert_mode(wave, op);
}

static void issue(void *context, emu_wave *wave, const emu_op *op) {
    (void)context;
    const bool is_blocked = emu_scoreboard_blocks(&wave->check->scoreboard, &op->check->registers);
    if (is_blocked || op->check->needs_slow_path)
        issue_in_full(wave, op, is_blocked);
    else
        emu_path_follow(wave, &wave->check->cursor, op);
}

static void watch_access(void *context, emu_wave *wave, const emu_op *op, const emu_memory_event *event) {
    (void)context;
    if (event->space == EMU_SPACE_LDS) {
        emu_lds_lanes lanes;
        wave->group->check->lds.describe_lanes(event->offsets, event->lanes, wave->lanes, &lanes);
        emu_check_lds_access(wave, op, &lanes, 0, event->bytes, event->data);
    } else if (event->space == EMU_SPACE_GLOBAL && wave->group->global_check) {
        emu_global_begin_access(wave, op, event);
    }
}

static void finish_access(void *context, emu_wave *wave) {
    (void)context;
    if (wave->group->global_check)
        emu_global_end_access(wave);
}

static void watch_fence(void *context, emu_wave *wave, const emu_op *op, wc_cache_action action,
                        wc_cache_policy policy) {
    (void)context, (void)action, (void)policy;
    if (wave->group->global_check)
        emu_global_fence(wave, op);
}

static void watch_barrier(void *context, emu_wave *wave, const emu_op *op, emu_barrier_step step) {
    (void)context;
    switch (step) {
    case EMU_BARRIER_SIGNALLED: emu_check_barrier_signal(wave, op); break;
    case EMU_BARRIER_PASSED: emu_check_barrier_pass(wave); break;
    case EMU_BARRIER_LEFT: emu_check_wave_end(wave); break;
    }
    if (wave->group->global_check)
        emu_global_barrier(wave, step);
}

static void watch_named_barrier(void *context, emu_wave *wave, const emu_op *op, unsigned barrier,
                                emu_named_step step) {
    (void)context, (void)op;
    if (wave->group->lds_bytes)
        emu_handover_at_named_barrier(wave, barrier, step);
    if (wave->group->global_check)
        emu_global_named_barrier(wave, barrier, step);
}

static void watch_grid_barrier(void *context, emu_wave *wave, emu_barrier_step step) {
    (void)context;
    if (wave->group->global_check)
        emu_global_grid_barrier(wave, step);
}

const emu_observer emu_checks = {
    .allows_translation = true,
    .prepare = prepare,
    .launch_started = start_launch,
    .launch_ended = end_launch,
    .group_created = create_group,
    .group_started = start_group,
    .group_freed = free_group,
    .issue = issue,
    .access = watch_access,
    .accessed = finish_access,
    .fence = watch_fence,
    .barrier = watch_barrier,
    .named_barrier = watch_named_barrier,
    .grid_barrier = watch_grid_barrier,
};

bool emu_check_follows_change(const emu_op *op) {
    return op->check && op->check->follows_lds_write;
}

uint32_t emu_check_attempts(const emu_wave *wave) {
    return wave->check->lds.attempts;
}

unsigned emu_check_stalled_on(const emu_wave *wave) {
    return wave->check->scoreboard.stalled_on;
}
