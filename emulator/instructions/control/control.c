/* Branches, calls, barriers, messages, and the instructions that only tell hardware when to issue. */
#include <string.h>

#include "checks/checks.h"
#include "instructions/scalar/special_registers.h"
#include "instructions/scalar_operand.h"
#include "machine/calls.h"
#include "machine/grid.h"
#include "support/memory.h"

typedef struct control_plan {
    const emu_op *target; /* null if it lies outside the routine */
    uint64_t target_address;
    emu_scalar condition; /* or the destination of a jump, or an immediate */
    bool taken_if_zero;
    uint16_t link;
} control_plan;

static void run_branch(emu_wave *wave, const emu_op *op) {
    const control_plan *plan = op->plan;
    /* No wider than the write just before it, or the host's processor stalls. */
    const bool is_pair = plan->condition.mask >> 32;
    if ((is_pair ? !emu_scalar64(wave, &plan->condition) : !emu_scalar32(wave, &plan->condition)) !=
        plan->taken_if_zero)
        wave->next = op + 1;
    else
        wave->next = plan->target ? plan->target : emu_jump(wave, op, plan->target_address);
}

static uint64_t module_base(const emu_wave *wave) {
    return wave->group->launch->kernel->module->base;
}

static void run_call(emu_wave *wave, const emu_op *op) {
    const control_plan *plan = op->plan;
    emu_set_scalar_pair(wave, plan->link, module_base(wave) + op->address + op->size);
    wave->next = emu_jump(wave, op, plan->target_address);
    emu_note_call(wave, op);
}

static void run_jump(emu_wave *wave, const emu_op *op) {
    const control_plan *plan = op->plan;
    const uint64_t destination = emu_scalar64(wave, &plan->condition);
    emu_set_scalar_pair(wave, plan->link, module_base(wave) + op->address + op->size);
    wave->next = emu_jump(wave, op, destination - module_base(wave));
    if (plan->link == EMU_SGPR_SINK)
        emu_note_jump(wave);
    else
        emu_note_call(wave, op);
}

static void run_relative_jump(emu_wave *wave, const emu_op *op) {
    const control_plan *plan = op->plan;
    wave->next = emu_jump(wave, op, op->address + op->size + emu_scalar64(wave, &plan->condition));
}

/* The disassembler prints the distance in words, or a label if the target has one; then the distance is in
 * the low half of the instruction. */
static bool lower_target(emu_lowering *lowering, unsigned operand, control_plan *plan) {
    const emu_op *op = lowering->op;
    const wc_operand *target = &lowering->instruction->operands[operand];
    if (lowering->instruction->explicit_count != operand + 1)
        return emu_refuse_operands(lowering);
    int16_t words = (int16_t)target->integer;
    if (target->kind != WC_OPERAND_INTEGER)
        memcpy(&words, emu_op_bytes(lowering), sizeof words);
    plan->target_address = op->address + op->size + (uint64_t)(4 * (int64_t)words);
    plan->target = emu_routine_op_at(lowering->routine, plan->target_address);
    return true;
}

static bool lower_branch(emu_lowering *lowering, control_plan *plan) {
    const uint64_t lanes = UINT64_MAX >> (64 - lowering->routine->wave_size);
    if (emu_is(lowering, "*_scc?"))
        plan->condition = (emu_scalar){.first = WC_SGPR_SCC, .mask = 1};
    else if (emu_is(lowering, "s_cbranch*"))
        plan->condition =
            (emu_scalar){.first = emu_is(lowering, "*_vcc*") ? WC_SGPR_VCC : WC_SGPR_EXEC, .mask = lanes};
    plan->taken_if_zero = emu_is(lowering, "s_branch *_scc0 *_vccz *_execz");
    return lower_target(lowering, 0, plan);
}

static bool lower_call(emu_lowering *lowering, control_plan *plan) {
    return emu_lower_sgprs(lowering, 0, 2, &plan->link) && lower_target(lowering, 1, plan);
}

static bool lower_jump(emu_lowering *lowering, control_plan *plan) {
    const bool links = emu_is(lowering, "s_swappc_b64");
    plan->link = EMU_SGPR_SINK;
    return (!links || emu_lower_sgprs(lowering, 0, 2, &plan->link)) &&
           emu_lower_scalar(lowering, links, EMU_i64, &plan->condition);
}

static void complete_barrier_if_due(emu_group *group) {
    if (group->barrier_arrivals && group->barrier_arrivals >= group->live_waves) {
        group->barrier_arrivals = 0;
        group->barriers_completed++;
    }
}

static void run_barrier_signal(emu_wave *wave, const emu_op *op) {
    if (wave->check)
        emu_check_barrier_signal(wave, op);
    wave->barriers_signalled++;
    wave->group->barrier_arrivals++;
    complete_barrier_if_due(wave->group);
}

static void run_barrier_signal_first(emu_wave *wave, const emu_op *op) {
    wave->s[WC_SGPR_SCC] = wave->group->barrier_arrivals == 0;
    run_barrier_signal(wave, op);
}

static void run_barrier_wait(emu_wave *wave, const emu_op *op) {
    wave->state = EMU_WAVE_AT_BARRIER;
    wave->next = op + 1;
}

static void run_barrier(emu_wave *wave, const emu_op *op) {
    run_barrier_signal(wave, op);
    run_barrier_wait(wave, op);
}

static bool lower_barrier_id(emu_lowering *lowering, control_plan *plan) {
    return emu_lower_scalar(lowering, 0, EMU_u32, &plan->condition) &&
           ((uint16_t)plan->condition.constant == UINT16_MAX ||
            emu_refuse(lowering, "barriers other than the workgroup's (-1) are not modelled"));
}

/* A wave that has ended no longer holds a barrier up. */
static void run_end(emu_wave *wave, const emu_op *op) {
    emu_group *group = wave->group;
    if (wave->check)
        emu_check_wave_end(wave);
    wave->state = EMU_WAVE_ENDED;
    wave->next = op;
    group->live_waves--;
    if (wave->barriers_signalled > group->barriers_completed && group->barrier_arrivals)
        group->barrier_arrivals--;
    complete_barrier_if_due(group);
}

static void run_sleep(emu_wave *wave, const emu_op *op) {
    emu_ask_host(wave);
    wave->group->slept = true;
    wave->state = EMU_WAVE_YIELDED;
    wave->next = op + 1;
}

static void run_message(emu_wave *wave, const emu_op *op) {
    (void)op;
    emu_ask_host(wave);
}

static void run_trap(emu_wave *wave, const emu_op *op) {
    emu_ask_host(wave);
    const uint64_t exec = emu_exec(wave);
    emu_fault(wave, op, EMU_TRAP, exec ? __builtin_ctzll(exec) : EMU_NO_LANE,
              "the kernel trapped: a failed assert, abort() or __builtin_trap()");
}

static bool names(const emu_lowering *lowering, const char *message) {
    return strstr(lowering->instruction->text, message);
}

static bool lower_message(emu_lowering *lowering, control_plan *plan) {
    (void)plan;
    if (names(lowering, "MSG_DEALLOC_VGPRS"))
        lowering->op->run = emu_run_nothing;
    else if (names(lowering, "MSG_RTN_GET_REALTIME"))
        return emu_lower_clock(lowering);
    else if (!names(lowering, "MSG_INTERRUPT"))
        return emu_refuse(lowering, "this message is not modelled");
    return true;
}

static void run_rounding_mode(emu_wave *wave, const emu_op *op) {
    const control_plan *plan = op->plan;
    emu_set_mode(wave, op,
                 (wave->mode & ~(uint32_t)EMU_MODE_ROUNDING) | (emu_scalar32(wave, &plan->condition) & 15));
}

static void run_denormal_mode(emu_wave *wave, const emu_op *op) {
    const control_plan *plan = op->plan;
    wave->mode =
        (wave->mode & ~(uint32_t)EMU_MODE_KEEP_DENORMALS) | (emu_scalar32(wave, &plan->condition) & 15) << 4;
}

static bool lower_immediate(emu_lowering *lowering, control_plan *plan) {
    return emu_lower_scalar(lowering, 0, EMU_u32, &plan->condition);
}

/* The high byte only records the previous setting. */
static bool lower_vgpr_banks(emu_lowering *lowering, control_plan *plan) {
    return lower_immediate(lowering, plan) &&
           (!(plan->condition.constant & 0xff) || emu_refuse(lowering, "VGPRs beyond v255 are not modelled"));
}

/* What these wait for is read by the checks. */
static bool lower_timing(emu_lowering *lowering, control_plan *plan) {
    (void)plan;
    lowering->taken_modifiers = UINT32_MAX;
    return true;
}

bool emu_lower_control(emu_lowering *lowering) {
    static const struct {
        const char *patterns;
        emu_handler *run;
        bool (*lower)(emu_lowering *lowering, control_plan *plan);
        bool transfers_control;
    } forms[] = {
        {"s_wait* s_delay_alu s_nop s_clause s_setprio* s_wakeup s_inst_prefetch "
         "s_set_inst_prefetch_distance "
         "s_icache_inv s_incperflevel s_decperflevel s_ttracedata* s_version",
         emu_run_nothing, lower_timing, false},
        {"s_branch s_cbranch_scc? s_cbranch_vccz s_cbranch_vccnz s_cbranch_execz s_cbranch_execnz",
         run_branch, lower_branch, true},
        {"s_call_b64", run_call, lower_call, true},
        {"s_setpc_b64 s_swappc_b64", run_jump, lower_jump, true},
        {"s_add_pc_i64", run_relative_jump, lower_jump, true},
        {"s_endpgm", run_end, NULL, true},
        {"s_barrier", run_barrier, NULL, true},
        {"s_barrier_signal", run_barrier_signal, lower_barrier_id, false},
        {"s_barrier_signal_isfirst", run_barrier_signal_first, lower_barrier_id, false},
        {"s_barrier_wait", run_barrier_wait, lower_barrier_id, true},
        {"s_sleep s_sleep_var", run_sleep, NULL, true},
        {"s_sendmsg s_sendmsg_rtn_b64", run_message, lower_message, false},
        {"s_trap s_sethalt s_code_end", run_trap, NULL, false},
        {"s_round_mode", run_rounding_mode, lower_immediate, false},
        {"s_denorm_mode", run_denormal_mode, lower_immediate, false},
        {"s_set_vgpr_msb", emu_run_nothing, lower_vgpr_banks, false},
    };
    for (size_t i = 0; i < WC_COUNT(forms); i++) {
        if (emu_is(lowering, forms[i].patterns)) {
            lowering->op->run = forms[i].run;
            lowering->op->transfers_control = forms[i].transfers_control;
            return !forms[i].lower || forms[i].lower(lowering, EMU_NEW_PLAN(lowering, control_plan));
        }
    }
    return emu_refuse_mnemonic(lowering);
}
