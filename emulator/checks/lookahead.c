#include "checks/lookahead.h"

#include <stdlib.h>
#include <string.h>

#include "checks/stage.h"
#include "checks/taint.h"
#include "instructions/memory/transfer.h"
#include "machine/calls.h"
#include "machine/vgpr.h"
#include "support/random.h"
#include "support/text.h"

enum { MOST_READERS = 32, MOST_CHOICES_ELSEWHERE = 2 };

/* Sums of hashes, so that those of one time round a loop are a difference. */
typedef struct progress {
    uint64_t tests; /* what the watched address was compared with */
    uint64_t rest;  /* all other comparisons, and addresses */
} progress;

/* An instruction that has read the watched address. */
typedef struct reader {
    uint64_t site;
    unsigned reads;
    bool reads_elsewhere;
    progress at_last_read, last_round;
} reader;

typedef struct scratch_change {
    size_t offset, length;
} scratch_change;

/* What starts afresh for each future. */
typedef struct run_state {
    emu_future *future, afterwards;
    unsigned outcomes, choices_elsewhere;
    bool is_at_read, has_loaded_again, is_over, last_choice_inverts;
    const emu_op *op;
    uint64_t site;
    emu_taint sources;     /* of the running instruction */
    uint64_t scc_operands; /* a hash of what SCC was last made from */
    progress progress;
    reader readers[MOST_READERS];
    unsigned reader_count;
    emu_register_taint registers;
} run_state;

struct emu_lookahead {
    emu_wave wave;
    emu_group group;
    emu_stage stage;
    emu_watched_read read;
    emu_taint *scratch_taint; /* for each dword of a lane's scratch */
    WC_LIST(scratch_change) changes;
    wc_text old_scratch; /* what they replaced */
    run_state run;
};

static _Thread_local emu_lookahead *running;

static void set_result_taint(emu_lookahead *ahead, const emu_transfer *transfer, emu_transfer_vgprs vgprs,
                             emu_taint taint, uint64_t lanes) {
    /* A load to LDS passes through no register. */
    const uintptr_t first = ((uintptr_t)vgprs.result - (uintptr_t)ahead->wave.v) / sizeof(emu_vgpr);
    for (unsigned i = 0; first < EMU_VECTOR_REGISTERS && i < emu_transfer_registers(transfer); i++)
        emu_taint_assign(&ahead->run.registers.v[first + i], taint, lanes);
}

/* Of a store's or an atomic's data. */
static emu_taint data_taint(const emu_lookahead *ahead, const emu_vgpr *data) {
    const uintptr_t index = ((uintptr_t)data - (uintptr_t)ahead->wave.v) / sizeof(emu_vgpr);
    return index < EMU_VECTOR_REGISTERS ? ahead->run.registers.v[index] : (emu_taint){0};
}

/* Scratch comes a dword at a time. */
static void access_scratch(emu_lookahead *ahead, const emu_transfer *transfer, emu_transfer_vgprs vgprs,
                           size_t base, const uint32_t *offsets, uint64_t active) {
    const size_t dword_bytes = 4 * (size_t)ahead->wave.lanes; /* one dword of every lane */
    const bool loads = transfer->access == WC_ACCESS_LOAD;
    while (active) {
        const size_t dword = (base + offsets[emu_first_lane(active)]) / dword_bytes;
        uint64_t lanes = 0;
        EMU_FOR_ACTIVE(lane, active)
            lanes |= (uint64_t)(base + offsets[lane] - dword * dword_bytes < dword_bytes) << lane;
        active &= ~lanes;
        emu_taint *slot = &ahead->scratch_taint[dword];
        if (loads) {
            set_result_taint(ahead, transfer, vgprs, *slot, lanes);
            continue;
        }
        emu_taint stored = data_taint(ahead, vgprs.data);
        for (unsigned origin = 0; transfer->bytes < 4 && origin < EMU_ORIGINS; origin++)
            stored.lanes[origin] |= slot->lanes[origin];
        emu_taint_assign(slot, stored, lanes);
        WC_PUSH(&ahead->changes, (scratch_change){dword * dword_bytes, dword_bytes});
        wc_text_append(&ahead->old_scratch, ahead->wave.scratch + dword * dword_bytes, dword_bytes);
    }
}

static void undo_scratch(emu_lookahead *ahead) {
    while (ahead->changes.count) {
        const scratch_change change = ahead->changes.items[--ahead->changes.count];
        ahead->old_scratch.length -= change.length;
        memcpy(ahead->wave.scratch + change.offset, ahead->old_scratch.data + ahead->old_scratch.length,
               change.length);
        ahead->scratch_taint[change.offset / change.length] = (emu_taint){0};
    }
}

static reader *reader_here(run_state *run) {
    for (unsigned i = 0; i < run->reader_count; i++)
        if (run->readers[i].site == run->site)
            return &run->readers[i];
    return NULL;
}

/* Three reads by one instruction make two rounds of a loop, which can be compared. */
static void note_read(run_state *run) {
    reader *here = reader_here(run);
    if (!here && run->reader_count == MOST_READERS)
        return;
    if (!here) {
        here = &run->readers[run->reader_count++];
        here->site = run->site;
    }
    const progress round = {run->progress.tests - here->at_last_read.tests,
                            run->progress.rest - here->at_last_read.rest};
    /* A wave may poll several flags in turn; atomics that go round a table are no wait. */
    const bool goes_round = here->reads_elsewhere && run->future->may_change;
    if (++here->reads >= 3 && round.tests == here->last_round.tests && !goes_round) {
        if (round.rest == here->last_round.rest)
            run->future->repetition = EMU_SPIN;
        else if (!here->reads_elsewhere)
            run->future->repetition = EMU_COUNTING_LOOP;
    }
    /* The first round may differ from the rest, so it gets one more. */
    run->future->was_cut_short |= here->reads == 4 && !run->future->repetition;
    run->is_over |= run->future->repetition == EMU_SPIN || here->reads == 4;
    here->at_last_read = run->progress;
    here->last_round = round;
}

/* Programs spell an atomic load as an addition of 0, or a swap of a value for itself. */
static bool may_change(const emu_transfer *transfer, emu_transfer_vgprs vgprs, unsigned lane) {
    switch (transfer->atomic.operation) {
    case WC_NOT_ATOMIC: return false;
    case WC_ATOMIC_COMPARE_SWAP: return vgprs.data[0][lane] != vgprs.second[0][lane];
    case WC_ATOMIC_ADD:
    case WC_ATOMIC_SUBTRACT:
    case WC_ATOMIC_OR:
    case WC_ATOMIC_XOR:
    case WC_ATOMIC_MAX: return vgprs.data[0][lane] != 0;
    default: return true;
    }
}

static void access_watched(emu_lookahead *ahead, const emu_transfer *transfer, emu_transfer_vgprs vgprs,
                           uint64_t lanes) {
    run_state *run = &ahead->run;
    emu_future *future = run->future;
    const wc_atomic_operation operation = transfer->atomic.operation;
    if (run->is_at_read) {
        future->may_change = may_change(transfer, vgprs, emu_first_lane(lanes));
        future->may_lock =
            future->may_change && (operation == WC_ATOMIC_COMPARE_SWAP || operation == WC_ATOMIC_SWAP ||
                                   operation == WC_ATOMIC_OR || operation == WC_ATOMIC_AND);
    } else if (transfer->access == WC_ACCESS_STORE) {
        future->stores = run->is_over = true;
        const bool heeds_value = data_taint(ahead, vgprs.data).lanes[EMU_FROM_READ] & lanes ||
                                 (future->choice_count && future->choices[0].is_of_read);
        future->write_back = heeds_value && lanes == ahead->read.active ? run->op : NULL;
    } else if (operation == WC_ATOMIC_MIN || operation == WC_ATOMIC_MAX || operation == WC_ATOMIC_OR ||
               operation == WC_ATOMIC_AND) {
        future->bounds = true;
    } else if (operation == WC_ATOMIC_COMPARE_SWAP) {
        future->swaps = true;
        future->swaps_by_value |= (run->sources.lanes[EMU_FROM_ADDRESS] & lanes) != 0;
        future->sequel = 0;
    }
    if (transfer->access == WC_ACCESS_LOAD || transfer->access == WC_ACCESS_ATOMIC_RETURN) {
        future->comes_back |= !run->is_at_read;
        note_read(run);
    }
}

static void note_access(const run_state *run) {
    emu_future *future = run->future;
    if (emu_future_find_access(future, run->site) == future->access_count &&
        future->access_count < EMU_MOST_ACCESSES)
        future->accesses[future->access_count++] = run->site;
}

/* A store's address comes before its data. */
static bool is_addressed_by_value(const run_state *run, uint64_t lanes) {
    const wc_operand *first = &run->op->instruction->operands[0];
    const bool has_data = run->op->instruction->access == WC_ACCESS_STORE && first->kind == WC_OPERAND_VGPR;
    const emu_taint address = has_data ? run->registers.v[first->first] : run->sources;
    return address.lanes[EMU_FROM_READ] & lanes;
}

static void note_dependent(run_state *run, uint64_t lanes) {
    emu_future *future = run->future;
    if (!is_addressed_by_value(run, lanes))
        return;
    for (unsigned i = 0; i < future->dependent_count; i++)
        if (future->dependents[i] == run->op)
            return;
    if (future->dependent_count < EMU_MOST_DEPENDENTS)
        future->dependents[future->dependent_count++] = run->op;
}

/* Returns the taint of what it reads. */
static emu_taint access_shared(emu_lookahead *ahead, const emu_transfer *transfer, emu_transfer_vgprs vgprs,
                               const uint8_t *base, const uint32_t *offsets, uint64_t active) {
    run_state *run = &ahead->run;
    const emu_watched_read *read = &ahead->read;
    const bool loads = transfer->access == WC_ACCESS_LOAD;
    uint64_t watched = 0, addresses = 0;
    EMU_FOR_ACTIVE(lane, active) {
        addresses = 31 * addresses + offsets[lane];
        if (read->active >> lane & 1 && base + offsets[lane] == read->memory + read->offsets[lane])
            watched |= UINT64_C(1) << lane;
    }
    /* A walk along a list may come back to one place, but does not wait there. */
    if (loads && !run->is_at_read)
        watched &= ~run->sources.lanes[EMU_FROM_ADDRESS];
    if (base == read->memory) {
        const emu_taint passed = loads ? run->sources : data_taint(ahead, vgprs.data);
        run->future->passes_value_on |= !watched && passed.lanes[EMU_FROM_READ] & active;
        run->future->sequel += run->site;
        note_dependent(run, active);
        note_access(run);
    }
    run->has_loaded_again |= loads && !run->is_at_read && (watched || reader_here(run));
    if (watched) {
        access_watched(ahead, transfer, vgprs, watched);
        return (emu_taint){{[EMU_FROM_READ] = run->is_at_read ? active : 0, [EMU_FROM_ADDRESS] = active}};
    }
    run->progress.rest += wc_mix64(run->site + addresses);
    run->future->goes_elsewhere = true;
    run->future->is_stored |= !loads && run->sources.lanes[EMU_FROM_READ] & active;
    if (!loads && !run->has_loaded_again) {
        const uint32_t data = vgprs.data ? vgprs.data[0][emu_first_lane(active)] : 0;
        run->future->effects |= UINT64_C(1) << wc_mix64(run->site + addresses + data) % 64;
    }
    reader *here = reader_here(run);
    if (here)
        here->reads_elsewhere = run->future->comes_back = run->future->searches = true;
    return (emu_taint){{[EMU_FROM_ELSEWHERE] = base == read->memory ? active : 0}};
}

/* Stands in for every transfer of the copy's. */
static void transfer_on_trial(const emu_transfer *transfer, emu_transfer_vgprs vgprs, uint8_t *base,
                              const uint32_t *offsets, uint64_t active, unsigned lanes) {
    emu_lookahead *ahead = running;
    if (!active)
        return;
    const uintptr_t in_scratch = (uintptr_t)base - (uintptr_t)ahead->wave.scratch;
    if (in_scratch < (size_t)ahead->wave.scratch_bytes * lanes) {
        access_scratch(ahead, transfer, vgprs, in_scratch, offsets, active);
        emu_transfer_pick()(transfer, vgprs, base, offsets, active, lanes);
        return;
    }
    const emu_taint taint = access_shared(ahead, transfer, vgprs, base, offsets, active);
    if (transfer->access != WC_ACCESS_LOAD && transfer->access != WC_ACCESS_ATOMIC_RETURN)
        return;
    emu_transfer load = *transfer;
    load.access = WC_ACCESS_LOAD;
    load.atomic = (wc_atomic){0};
    set_result_taint(ahead, transfer, vgprs, taint, active);
    emu_transfer_pick()(&load, vgprs, base, offsets, active, lanes);
}

static uint64_t hash_operands(const emu_wave *wave, const wc_instruction *instruction) {
    uint64_t hash = 0;
    for (unsigned i = 0; i < instruction->explicit_count; i++) {
        const wc_operand *operand = &instruction->operands[i];
        for (unsigned r = 0; operand->read && wc_operand_is_register(operand) && r < operand->count; r++) {
            if (operand->kind == WC_OPERAND_SGPR)
                hash = 31 * hash + wave->s[operand->first + r];
            else
                EMU_FOR_ACTIVE(lane, emu_exec(wave))
                    hash = 31 * hash + wave->v[emu_vgpr_index(operand) + r][lane];
        }
    }
    return hash;
}

/* Notes a comparison, which has that `outcome` by itself. Returns whether it is forced, and to what. */
static bool compare(run_state *run, emu_taint taint, uint64_t lanes, uint64_t operands, bool *outcome) {
    emu_future *future = run->future;
    const bool tests_address = taint.lanes[EMU_FROM_ADDRESS] & lanes;
    *(tests_address ? &run->progress.tests : &run->progress.rest) += wc_mix64(run->site + operands);
    if (!tests_address && future->comparison_count < EMU_MOST_COMPARISONS)
        future->comparisons[future->comparison_count++] = (emu_comparison){run->site, operands};
    if (!tests_address && !(taint.lanes[EMU_FROM_ELSEWHERE] & lanes))
        return false;
    for (unsigned i = 0; i < future->choice_count; i++) {
        if (future->choices[i].site == run->site) {
            *outcome = future->choices[i].outcome;
            return true;
        }
    }
    if (!tests_address && run->choices_elsewhere++ >= MOST_CHOICES_ELSEWHERE)
        return false;
    /* So many come from an unrolled loop, whose copies can all go one way. Some may test for the opposite. */
    if (future->choice_count == EMU_MOST_CHOICES) {
        *outcome ^= run->last_choice_inverts;
        return tests_address;
    }
    emu_choice *choice = &future->choices[future->choice_count];
    *choice = (emu_choice){run->site, run->outcomes >> future->choice_count++ & 1,
                           (taint.lanes[EMU_FROM_READ] & lanes) != 0};
    run->last_choice_inverts = choice->outcome != *outcome;
    *outcome = choice->outcome;
    return true;
}

static bool uses_scc(const wc_instruction *instruction, bool writes) {
    for (unsigned i = instruction->explicit_count; i < instruction->operand_count; i++)
        if (instruction->operands[i].first == WC_SGPR_SCC)
            return writes ? instruction->operands[i].written : instruction->operands[i].read;
    return false;
}

/* Arithmetic sets SCC too, so a scalar comparison counts where SCC is used. */
static void force_scc(emu_lookahead *ahead) {
    run_state *run = &ahead->run;
    emu_taint *taint = &run->registers.s[WC_SGPR_SCC];
    bool outcome = ahead->wave.s[WC_SGPR_SCC];
    if (compare(run, *taint, UINT64_MAX, run->scc_operands, &outcome))
        ahead->wave.s[WC_SGPR_SCC] = outcome;
    *taint = (emu_taint){0};
}

static bool holds_in_any_lane(const emu_wave *wave, const wc_instruction *comparison) {
    bool holds = false;
    for (const wc_operand *mask = comparison->operands;
         mask < comparison->operands + comparison->operand_count; mask++)
        for (unsigned r = 0; mask->written && mask->kind == WC_OPERAND_SGPR && r < mask->count; r++)
            holds |= wave->s[mask->first + r] != 0;
    return holds;
}

static void run_lane_comparison(emu_lookahead *ahead, const emu_op *op) {
    emu_wave *wave = &ahead->wave;
    const wc_instruction *instruction = op->instruction;
    const uint64_t exec = emu_exec(wave), operands = hash_operands(wave, instruction);
    op->run(wave, op);
    bool outcome = holds_in_any_lane(wave, instruction);
    const bool is_forced = exec && compare(&ahead->run, ahead->run.sources, exec, operands, &outcome);
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        const wc_operand *mask = &instruction->operands[i];
        for (unsigned r = 0; mask->written && mask->kind == WC_OPERAND_SGPR && r < mask->count; r++) {
            ahead->run.registers.s[mask->first + r] = (emu_taint){0};
            if (is_forced)
                wave->s[mask->first + r] = outcome ? (uint32_t)(exec >> 32 * r) : 0;
        }
    }
}

static void step(emu_lookahead *ahead, const emu_op *op) {
    emu_wave *wave = &ahead->wave;
    run_state *run = &ahead->run;
    const wc_instruction *instruction = op->instruction;
    const emu_data_flow flow = emu_data_flow_of(instruction);
    run->op = op;
    run->site = emu_site_hash(wave, op);
    if ((flow == EMU_SELECTS_BY_SCC || op->transfers_control) && uses_scc(instruction, false))
        force_scc(ahead);
    if (uses_scc(instruction, true))
        run->scc_operands = hash_operands(wave, instruction);
    if (flow == EMU_COMPARES_LANES || instruction->access != WC_ACCESS_NONE)
        run->sources = emu_taint_of_sources(&run->registers, instruction);
    /* Here, since an address made from garbage may be too wild to get as far as a transfer. */
    if (instruction->access == WC_ACCESS_LOAD || instruction->access == WC_ACCESS_STORE)
        run->future->is_address |= is_addressed_by_value(run, emu_exec(wave));
    if (flow == EMU_COMPARES_LANES) {
        run_lane_comparison(ahead, op);
        return;
    }
    emu_taint_follow(&run->registers, wave, instruction);
    /* Matrix instructions are slow, and nobody synchronises by their results. */
    if (instruction->unit != WC_UNIT_MATRIX)
        op->run(wave, op);
}

static void run_until_over(emu_lookahead *ahead, const emu_op *op, unsigned budget) {
    emu_wave *wave = &ahead->wave;
    run_state *run = &ahead->run;
    for (; !run->is_over; op = op->transfers_control ? wave->next : op + 1) {
        if (!budget--) {
            run->future->was_cut_short = true;
            return;
        }
        step(ahead, op);
        run->is_at_read = false;
        run->is_over |= wave->state == EMU_WAVE_AT_BARRIER || wave->state == EMU_WAVE_ENDED;
    }
}

/* A future ends at its store to the address, but a count that has been written back may be tested later. */
static void run_future(emu_lookahead *ahead, unsigned budget) {
    run_state *run = &ahead->run;
    run_until_over(ahead, ahead->read.op, budget);
    if (!run->future->write_back || run->future->choice_count)
        return;
    run->future = &run->afterwards;
    run->is_over = false;
    run_until_over(ahead, run->op + 1, budget);
}

void emu_lookahead_run(emu_lookahead *ahead, unsigned outcomes, unsigned budget, emu_future *future) {
    *future = (emu_future){0};
    memset(&ahead->run, 0, sizeof ahead->run);
    ahead->run.future = future;
    ahead->run.outcomes = outcomes;
    ahead->run.is_at_read = true;
    ahead->group = *ahead->read.wave->group;
    ahead->group.launch = &ahead->stage.launch;
    ahead->group.worker = &ahead->stage.worker;
    ahead->group.check = NULL;
    emu_wave_copy(&ahead->wave, ahead->read.wave);
    ahead->wave.group = &ahead->group;
    ahead->wave.check = NULL;
    ahead->wave.listeners = NULL;
    ahead->wave.transfer_instead = transfer_on_trial;
    running = ahead;
    if (!setjmp(ahead->stage.worker.escape))
        run_future(ahead, budget);
    const emu_future *later = &ahead->run.afterwards;
    future->matters_later = later->is_address;
    for (unsigned i = 0; i < later->choice_count; i++)
        future->matters_later |= later->choices[i].is_of_read;
    undo_scratch(ahead);
}

emu_lookahead *emu_lookahead_create(const emu_watched_read *read) {
    emu_lookahead *ahead = aligned_alloc(_Alignof(emu_lookahead), sizeof *ahead);
    if (!ahead)
        wc_panic("out of memory");
    ahead->read = *read;
    emu_stage_set(&ahead->stage, read->wave->group->worker->grid);
    ahead->scratch_taint = wc_calloc(read->wave->scratch_bytes / 4, sizeof *ahead->scratch_taint);
    memset(&ahead->changes, 0, sizeof ahead->changes);
    ahead->old_scratch = (wc_text){0};
    return ahead;
}

void emu_lookahead_free(emu_lookahead *ahead) {
    free(ahead->scratch_taint);
    free(ahead->changes.items);
    wc_text_free(&ahead->old_scratch);
    free(ahead);
}
