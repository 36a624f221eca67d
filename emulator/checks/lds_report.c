/* Says what two accesses to LDS that race are, and what would mend them. */
#include "checks/state.h"
#include "machine/calls.h"
#include "support/text.h"

static const struct {
    const char *verb, *noun;
} uses[EMU_LDS_POLL + 1] = {
    [EMU_LDS_READ] = {"read", "read"},        [EMU_LDS_WRITE] = {"written", "write"},
    [EMU_LDS_ATOMIC] = {"updated", "atomic"}, [EMU_LDS_READ_FOR_SWAP] = {"read", "read"},
    [EMU_LDS_POLL] = {"polled", "poll"},
};

/* Only `op` and `caller` are filled in. */
static emu_frame frame_of(const emu_group *group, uint64_t stamp) {
    const uint32_t place = emu_stamp_place(stamp);
    if (place & EMU_STAMP_FRAME)
        return *group->calls->frames.items[place - EMU_STAMP_FRAME];
    emu_frame frame = {0};
    for (size_t i = 0; !frame.op && i < group->check->lds.routines.count; i++)
        frame.op = emu_routine_op_at(group->check->lds.routines.items[i], 4 * (uint64_t)place);
    return frame;
}

/* The earlier wave's signal of the barrier that the running one passed last. */
static const emu_lds_signal *last_signal(const emu_lds_meeting *met) {
    return &met->wave->group->check->waves[met->earlier_wave]
                .lds.signals[met->wave->check->lds.passed % EMU_BARRIERS_KEPT];
}

bool emu_lds_precedes_barrier(const emu_lds_meeting *met) {
    return emu_stamp_ticket(met->earlier) <= last_signal(met)->issued[emu_stamp_queue(met->earlier)];
}

static bool updates(const emu_op *op, emu_lds_use use) {
    return use == EMU_LDS_ATOMIC || op->check->written_back_by;
}

static bool is_in_loop(const emu_op *op) {
    const emu_routine *routine = op->check->routine->routine;
    for (const emu_op *later = op; later < routine->ops + routine->op_count; later++)
        if (later->instruction->opcode->form == WC_FORM_BRANCH &&
            emu_branch_target(routine, later) <= op->address)
            return true;
    return false;
}

/* No barrier can come between two waves' turns at one instruction, unless it is in a loop. */
static void describe_missing_order(const emu_lds_meeting *met, const emu_op *other, wc_text *text,
                                   wc_text *advice) {
    const emu_op *op = met->op, *store = op->check->written_back_by;
    const bool runs_once = !met->wave->call && !is_in_loop(op);
    if (store && other && store == other->check->written_back_by && (runs_once || met->is_one_word)) {
        wc_text_printf(text, ", and each wave reads it and writes it back, so an update can be lost; use one "
                             "atomic instruction, or hold a lock from the read to the write");
        wc_text_printf(
            advice, "Several threads read one place in shared memory and write it back, so an update can be "
                    "lost. Use an atomic, such as `atomicAdd()`, or hold a lock from the read to the write.");
        return;
    }
    if (op == other && runs_once) {
        wc_text_printf(text, "; let one wave store, or give each its own address");
        wc_text_printf(advice, EMU_LDS_ONE_PLACE_ADVICE);
        return;
    }
    const wc_wait_model *model = &met->wave->check->scoreboard.model;
    wc_text_printf(text, ", and no barrier orders the two; put one between them, with `%s` before it",
                   wc_wait_spell(model, model->counter[emu_stamp_queue(met->earlier)], 0).text);
    const wc_wait_class own_queue = emu_lds_queue(op->check->traits.joins);
    if (model->counter[own_queue] != model->counter[emu_stamp_queue(met->earlier)])
        wc_text_printf(text, ", or `%s` if this access is to come first",
                       wc_wait_spell(model, model->counter[own_queue], 0).text);
    wc_text_printf(
        advice,
        "This %s of shared memory races with another thread's %s. Put `__syncthreads()` between the two",
        uses[met->use].noun, uses[met->earlier_use].noun);
    if (other && updates(op, met->use) && updates(other, met->earlier_use))
        wc_text_printf(advice,
                       " if they are separate steps. If threads update one place at the same time, make "
                       "each update an atomic, or hold one lock round each");
    else if (op == other)
        wc_text_printf(advice,
                       " if they are separate steps. Otherwise let one thread store, or use an atomic");
    else if (met->wave->check->lds.has_acquired ||
             met->wave->group->check->waves[met->earlier_wave].lds.has_acquired)
        wc_text_printf(advice,
                       ". If a flag, a counter or a lock is meant to order them, one must come before it is "
                       "set or released, and the other after a wait that sees that");
    wc_text_printf(advice, ".");
}

static bool was_in_flight(const emu_lds_meeting *met) {
    return met->earlier_wave != met->wave->index && last_signal(met)->op && emu_lds_precedes_barrier(met);
}

/* Appends the remedy in the machine's terms to `text`, and puts that in the source's in `advice`. */
static void describe_remedy(const emu_lds_meeting *met, const emu_op *other, wc_text *text, wc_text *advice) {
    const emu_scoreboard *board = &met->wave->group->check->waves[met->earlier_wave].scoreboard;
    const wc_wait_class queue = emu_stamp_queue(met->earlier);
    const uint64_t ticket = emu_stamp_ticket(met->earlier);
    const char *noun = uses[met->use].noun, *earlier_noun = uses[met->earlier_use].noun;
    if (met->earlier_wave == met->wave->index) {
        wc_text_printf(text, ", which may not have finished; put `%s` before this instruction",
                       emu_scoreboard_remedy(board, queue, ticket).text);
        wc_text_printf(advice,
                       "This %s of shared memory can overtake an asynchronous copy. Wait for the copy first.",
                       noun);
        return;
    }
    if (!was_in_flight(met)) {
        describe_missing_order(met, other, text, advice);
        return;
    }
    const emu_lds_signal *signal = last_signal(met);
    const unsigned count = wc_wait_weakest(&board->model, queue, (unsigned)(signal->issued[queue] - ticket));
    wc_text_printf(text, ", which was still in flight at `%s` at 0x%llx; put `%s` before that barrier",
                   signal->op->instruction->text, (unsigned long long)signal->op->address,
                   wc_wait_spell(&board->model, board->model.counter[queue], count).text);
    wc_text_printf(advice,
                   "This %s of shared memory races with another thread's %s, which the barrier between them "
                   "does not wait for. %s",
                   noun, earlier_noun,
                   emu_lds_is_copy_queue(queue)
                       ? "Wait for that asynchronous copy before the barrier."
                       : "Use `__syncthreads()`, which has a fence, in place of a bare barrier.");
}

void emu_lds_report(emu_lds_meeting *met) {
    const emu_frame producer = frame_of(met->wave->group, met->earlier);
    const bool is_own = met->earlier_wave == met->wave->index;
    const bool both_write = met->use == EMU_LDS_WRITE && met->earlier_use == EMU_LDS_WRITE;
    emu_finding finding =
        emu_finding_at(met->wave, met->op, is_own ? EMU_MISSING_WAIT : EMU_LDS_RACE, (int)met->lane);
    finding.producer_address = producer.op ? producer.op->address : 0;
    finding.producer_callers = emu_callers_of(producer.caller);
    const emu_op *barrier = last_signal(met)->op;
    finding.barrier = barrier ? barrier->address : 0;
    finding.was_in_flight = was_in_flight(met);
    const emu_op *update = met->op->check->written_back_by;
    const emu_op *producer_update = producer.op ? producer.op->check->written_back_by : NULL;
    if (update && producer_update && !is_own) {
        finding.update = update->address;
        finding.producer_update = producer_update->address;
    }
    finding.misleads = !is_own && (met->op->check->directs || (producer.op && producer.op->check->directs));
    finding.may_follow_race = !is_own && both_write;

    wc_text text = {0}, advice = {0};
    if (met->needs_another_order)
        wc_text_printf(&text, "when the waves reach an atomic in another order, ");
    wc_text_printf(&text, "LDS byte 0x%x is %s here, and %s%s by ", met->address, uses[met->use].verb,
                   uses[met->earlier_use].verb, both_write && !is_own ? " with another value" : "");
    wc_text_printf(&text, is_own ? "this wave's " : "wave %u's ", met->earlier_wave);
    wc_text_printf(&text, "`%s` at 0x%llx", producer.op ? producer.op->instruction->text : "instruction",
                   (unsigned long long)finding.producer_address);
    describe_remedy(met, producer.op, &text, &advice);
    finding.advice = wc_text_string(&advice);
    emu_report_finding(met->wave, finding, "%s", wc_text_string(&text));
    wc_text_free(&text);
    wc_text_free(&advice);
    met->reported = true;
}
