/* The instructions at which a wave may be waiting for the host: messages, sleeps and traps. */
#include <string.h>

#include "instructions/control/control.h"
#include "machine/grid.h"

static void run_sleep(emu_wave *wave, const emu_op *op) {
    emu_ask_host(wave);
    wave->group->slept = true;
    wave->state = EMU_WAVE_YIELDED;
    wave->next = op + 1;
}

bool emu_lower_sleep(emu_lowering *lowering) {
    return emu_transfers_control(lowering, run_sleep);
}

static void run_trap(emu_wave *wave, const emu_op *op) {
    emu_ask_host(wave);
    const uint64_t exec = emu_exec(wave);
    emu_fault(wave, op, EMU_TRAP, exec ? __builtin_ctzll(exec) : EMU_NO_LANE,
              "the kernel trapped: a failed assert, abort() or __builtin_trap()");
}

bool emu_lower_trap(emu_lowering *lowering) {
    lowering->op->run = run_trap;
    return true;
}

static void run_interrupt(emu_wave *wave, const emu_op *op) {
    (void)op;
    emu_ask_host(wave);
}

static bool sends(const emu_lowering *lowering, const char *message) {
    return strstr(lowering->instruction->text, message);
}

bool emu_lower_message(emu_lowering *lowering) {
    if (sends(lowering, "MSG_RTN_GET_REALTIME"))
        return emu_lower_clock(lowering);
    lowering->op->run = sends(lowering, "MSG_INTERRUPT") ? run_interrupt : emu_run_nothing;
    return sends(lowering, "MSG_INTERRUPT") || sends(lowering, "MSG_DEALLOC_VGPRS") ||
           emu_refuse(lowering, "this message is not modelled");
}
