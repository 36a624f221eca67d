/* gfx1250's named barriers, as rocjitsu has them. One completes when it has as many signals as members,
 * whichever waves gave them, and that is told to the waves which have joined it. No launch here has clusters,
 * and outside one the cluster's barrier does nothing. */
#include "instructions/control/control.h"

enum { M0_BARRIER = 0x1f, M0_MEMBERS_SHIFT = 16, COUNT_BITS = 0x7f };

static unsigned allocated_blocks(const emu_wave *wave) {
    return wave->group->launch->kernel->descriptor.named_barrier_blocks;
}

/* 0 for none. Hardware ignores one that the workgroup was not given, so the launch can go on. */
static unsigned barrier_named_by(const emu_wave *wave, const emu_op *op) {
    const int operand = wc_instruction_barrier(op->instruction);
    const unsigned number =
        operand == WC_BARRIER_IN_M0 ? wave->s[WC_SGPR_M0] & M0_BARRIER : (unsigned)WC_MAX(operand, 0);
    const unsigned allocated = WC_MIN(4 * allocated_blocks(wave), (unsigned)EMU_NAMED_BARRIERS);
    if (number <= allocated)
        return number;
    emu_report(wave, op, NULL, EMU_BEYOND_DESCRIPTOR, EMU_NO_LANE,
               "barrier %u is beyond the %u named barriers that the kernel descriptor allocates; raise "
               ".amdhsa_named_barrier_count",
               number, allocated);
    return 0;
}

static void take_members_from_m0(const emu_wave *wave, emu_named_barrier *barrier) {
    const uint8_t members = wave->s[WC_SGPR_M0] >> M0_MEMBERS_SHIFT & COUNT_BITS;
    barrier->members = members ? members : barrier->members;
}

static void complete_if_due(emu_wave *wave, const emu_op *op, unsigned number) {
    emu_named_barrier *barrier = &wave->group->named_barriers[number];
    if (barrier->signals < barrier->members)
        return;
    barrier->signals = 0;
    barrier->completions++;
    EMU_NOTIFY(wave->listeners, named_barrier, wave, op, number, EMU_NAMED_COMPLETED);
}

static void run_init(emu_wave *wave, const emu_op *op) {
    const unsigned number = barrier_named_by(wave, op);
    if (!number)
        return;
    take_members_from_m0(wave, &wave->group->named_barriers[number]);
    wave->group->named_barriers[number].signals = 0;
}

static void run_join(emu_wave *wave, const emu_op *op) {
    if (wc_instruction_barrier(op->instruction) < 0)
        return;
    const unsigned number = barrier_named_by(wave, op);
    wave->joined = (emu_membership){.barrier = number,
                                    .completions_seen = wave->group->named_barriers[number].completions};
}

static void run_signal(emu_wave *wave, const emu_op *op) {
    const unsigned number = barrier_named_by(wave, op);
    emu_named_barrier *barrier = &wave->group->named_barriers[number];
    if (number && wc_instruction_barrier(op->instruction) == WC_BARRIER_IN_M0)
        take_members_from_m0(wave, barrier);
    if (op->instruction->opcode->implicit_writes & WC_IMPLICIT_SCC)
        wave->s[WC_SGPR_SCC] = barrier->members && !barrier->signals;
    if (!barrier->members)
        return;
    EMU_NOTIFY(wave->listeners, named_barrier, wave, op, number, EMU_NAMED_SIGNALLED);
    barrier->signals++;
    complete_if_due(wave, op, number);
}

/* Any number from 0 up means the barrier that the wave has joined. */
static void run_wait(emu_wave *wave, const emu_op *op) {
    wave->next = op + 1;
    wave->joined.is_waiting = wave->joined.barrier && wc_instruction_barrier(op->instruction) >= 0;
    if (wave->joined.is_waiting)
        wave->state = EMU_WAVE_AT_BARRIER;
}

/* SCC tells whether it was the last member. */
static void run_leave(emu_wave *wave, const emu_op *op) {
    const unsigned number = wave->joined.barrier;
    emu_named_barrier *barrier = &wave->group->named_barriers[number];
    wave->joined = (emu_membership){0};
    barrier->members -= barrier->members > 0;
    wave->s[WC_SGPR_SCC] = !barrier->members;
    if (number)
        complete_if_due(wave, op, number);
}

static void run_state(emu_wave *wave, const emu_op *op) {
    const emu_group *group = wave->group;
    const bool is_workgroups = wc_instruction_barrier(op->instruction) == WC_BARRIER_WORKGROUP;
    const unsigned number = barrier_named_by(wave, op);
    const uint32_t members = is_workgroups ? group->live_waves : group->named_barriers[number].members;
    const uint32_t signals = is_workgroups ? group->barrier_arrivals : group->named_barriers[number].signals;
    wave->s[op->plan.control->result] =
        is_workgroups || number ? 1 | members << 4 | signals << 16 | allocated_blocks(wave) << 24 : 0;
}

bool emu_lower_named_barrier(emu_lowering *lowering) {
    static emu_handler *const handlers[WC_FORM_COUNT] = {
        [WC_FORM_BARRIER_INIT] = run_init,     [WC_FORM_BARRIER_JOIN] = run_join,
        [WC_FORM_BARRIER_SIGNAL] = run_signal, [WC_FORM_BARRIER_WAIT] = run_wait,
        [WC_FORM_BARRIER_LEAVE] = run_leave,   [WC_FORM_BARRIER_STATE] = run_state};
    const wc_form form = lowering->opcode->form;
    const int barrier = wc_instruction_barrier(lowering->instruction);
    if (barrier < WC_BARRIER_WORKGROUP && barrier != WC_BARRIER_CLUSTER)
        return emu_refuse(lowering, "the trap handler's barriers are not modelled");
    lowering->op->run = handlers[form];
    lowering->op->transfers_control = form == WC_FORM_BARRIER_WAIT;
    return form != WC_FORM_BARRIER_STATE ||
           emu_lower_sgprs(lowering, 0, 1, &EMU_NEW_PLAN(lowering, control)->result);
}
