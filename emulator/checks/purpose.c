/* Lists the ways that a wave could go from a read, and compares those that differ only by the value read. */
#include "checks/purpose.h"

#include <stdlib.h>
#include <string.h>

#include "checks/lookahead.h"
#include "checks/state.h"
#include "machine/calls.h"
#include "support/random.h"

enum {
    /* Instructions to look ahead: a few rounds of a loop that waits. */
    BUDGET = 400,
    /* A kernel with a stack may be unoptimised, and need many times as many. */
    BUDGET_WITH_STACK = 6000,
    SECOND_LOOK = 16, /* times the budget */
    PROBES = 16,
    IS_KNOWN = 0x80,
};

typedef struct futures {
    emu_future items[1U << EMU_MOST_CHOICES];
    unsigned count;
} futures;

/* Depth first: the last choice that was false becomes true, and those after it are met anew. */
static void explore(emu_lookahead *lookahead, unsigned budget, futures *all) {
    all->count = 0;
    for (unsigned outcomes = 0;;) {
        emu_future *future = &all->items[all->count++];
        emu_lookahead_run(lookahead, outcomes, budget, future);
        unsigned last = future->choice_count;
        while (last && outcomes >> (last - 1) & 1)
            last--;
        if (!last || all->count == WC_COUNT(all->items))
            return;
        const unsigned bit = 1U << (last - 1);
        outcomes = (outcomes & (bit - 1)) | bit;
    }
}

/* Whether they part at a comparison of the value read, and agree on every other that both meet. */
static bool part_by_value(const emu_future *a, const emu_future *b) {
    unsigned differences = 0;
    bool is_of_read = false;
    for (unsigned i = 0; i < a->choice_count; i++) {
        for (unsigned j = 0; j < b->choice_count; j++) {
            if (a->choices[i].site == b->choices[j].site && a->choices[i].outcome != b->choices[j].outcome) {
                differences++;
                is_of_read = a->choices[i].is_of_read;
            }
        }
    }
    return differences == 1 && is_of_read;
}

static bool has_comparison(const emu_future *future, emu_comparison wanted, bool same_operands) {
    for (unsigned i = 0; i < future->comparison_count; i++)
        if (future->comparisons[i].site == wanted.site &&
            (future->comparisons[i].operands == wanted.operands) == same_operands)
            return true;
    return false;
}

/* Whether a count moves on in `loop`, and takes the same values in `other`: the read does not hold it up. */
static bool count_alike(const emu_future *loop, const emu_future *other) {
    for (unsigned i = 0; i < loop->comparison_count; i++)
        if (has_comparison(loop, loop->comparisons[i], false) &&
            has_comparison(other, loop->comparisons[i], true))
            return true;
    return false;
}

/* Whether the wave waits in `loop`, and the other value lets it go. A loop that counts is a wait with a time
 * limit or a back-off, or a search that stops when another wave has found something. */
static bool waits(const emu_future *loop, const emu_future *other) {
    if (loop->repetition == EMU_NO_LOOP || loop->swaps_by_value || other->repetition == EMU_SPIN)
        return false;
    return loop->repetition == EMU_SPIN || !other->comes_back ||
           (!loop->goes_elsewhere && !count_alike(loop, other));
}

/* Whether `bounding` has an atomic that `other` saves, and does nothing else that `other` does not. */
static bool saves_bound(const emu_future *bounding, const emu_future *other) {
    return bounding->bounds && !other->bounds && !(bounding->effects & ~other->effects) &&
           (bounding->effects == other->effects || bounding->was_cut_short);
}

typedef struct evidence {
    bool waits, may_wait; /* the second, if the other future was too long to tell */
    bool waits_idly;
    bool is_compared, decides_store, decides_swap, decides_sequel;
    bool swaps_by_value, passes_value_on, was_cut_short;
    bool is_address, is_stored, saves_bound, decides_more, searches, matters_later;
} evidence;

static evidence weigh(const futures *all) {
    evidence found = {0};
    for (const emu_future *a = all->items; a < all->items + all->count; a++) {
        found.swaps_by_value |= a->swaps_by_value;
        found.passes_value_on |= a->passes_value_on;
        found.was_cut_short |= a->was_cut_short;
        found.is_address |= a->is_address;
        found.matters_later |= a->matters_later;
        found.searches |= a->searches;
        found.is_stored |= a->is_stored;
        for (const emu_future *b = all->items; b < all->items + all->count; b++) {
            if (!part_by_value(a, b))
                continue;
            const bool is_unsure = a->repetition == EMU_COUNTING_LOOP && b->was_cut_short && !b->comes_back;
            *(is_unsure ? &found.may_wait : &found.waits) |= waits(a, b);
            found.waits_idly |= waits(a, b) && !a->effects;
            found.is_compared = true;
            found.saves_bound |= saves_bound(a, b);
            found.decides_more |= a->bounds && !b->bounds && !saves_bound(a, b);
            found.decides_store |= a->stores && !b->stores;
            found.decides_swap |= a->swaps && !b->swaps;
            found.decides_sequel |= !a->repetition && !b->repetition && a->sequel != b->sequel;
        }
    }
    return found;
}

/* Only if all of them have been seen. */
static void mark_dependents(const futures *all) {
    for (unsigned i = 0; i < all->count; i++)
        if (all->items[i].was_cut_short || all->items[i].dependent_count == EMU_MOST_DEPENDENTS)
            return;
    for (unsigned i = 0; i < all->count; i++)
        for (unsigned j = 0; j < all->items[i].dependent_count; j++)
            all->items[i].dependents[j]->check->is_addressed_by_atomic = true;
}

static void mark_write_back(const emu_op *load, const futures *all) {
    for (unsigned i = 0; i < all->count; i++) {
        const emu_op *store = all->items[i].write_back;
        if (store) {
            load->check->written_back_by = store;
            store->check->written_back_by = store;
        }
    }
}

/* A loop over the lanes, which LLVM puts before an atomic, is longer than the budget; so is a wait that does
 * other work meanwhile. Long ways on from a comparison are common in global memory, and such waits are not.
 */
static bool may_hide_purpose(const emu_watched_read *read) {
    const emu_op *op = read->op;
    const emu_routine *routine = op->check->routine->routine;
    for (const emu_op *later = op; later < routine->ops + routine->op_count; later++) {
        const wc_instruction *instruction = later->instruction;
        if (instruction->access == WC_ACCESS_ATOMIC && instruction->unit == op->instruction->unit)
            return true;
        if (read->memory == read->wave->group->lds && instruction->opcode->form == WC_FORM_BRANCH &&
            emu_branch_target(routine, later) < later->address)
            return true;
    }
    return false;
}

static bool needs_second_look(const emu_watched_read *read, const evidence *found) {
    if (found->waits || found->may_wait)
        return !found->waits;
    return found->is_compared && found->was_cut_short && !found->searches &&
           read->op->instruction->access == WC_ACCESS_LOAD && may_hide_purpose(read);
}

static bool is_finished(const emu_future *future) {
    return !future->was_cut_short && future->repetition == EMU_NO_LOOP;
}

/* Whether every future that finishes does so with the accesses of `model` from `first` on, and with no
 * others; and no future that goes on has come to them. */
static bool all_end_with(const futures *all, const emu_future *model, unsigned first) {
    const unsigned length = model->access_count - first;
    for (const emu_future *future = all->items; future < all->items + all->count; future++) {
        const unsigned index = emu_future_find_access(future, model->accesses[first]);
        if (future->access_count == EMU_MOST_ACCESSES ||
            future->access_count - index != (is_finished(future) ? length : 0) ||
            memcmp(future->accesses + index, model->accesses + first,
                   (future->access_count - index) * sizeof *future->accesses) != 0)
            return false;
    }
    return true;
}

static uint32_t find_rejoining(const futures *all) {
    for (const emu_future *model = all->items; model < all->items + all->count; model++)
        for (unsigned first = 1; is_finished(model) && first < model->access_count; first++)
            if (all_end_with(all, model, first))
                return emu_short_site(model->accesses[first]);
    return 0;
}

static emu_purposes find_purposes(const emu_watched_read *read) {
    const unsigned budget = read->wave->scratch_bytes ? BUDGET_WITH_STACK : BUDGET;
    emu_lookahead *lookahead = emu_lookahead_create(read);
    futures *all = wc_realloc(NULL, 1, sizeof *all);
    explore(lookahead, budget, all);
    evidence found = weigh(all);
    if (needs_second_look(read, &found)) {
        explore(lookahead, SECOND_LOOK * budget, all);
        found = weigh(all);
        found.waits |= found.may_wait;
    }
    const bool may_lock = all->items[0].may_lock, may_change = all->items[0].may_change;
    const bool is_atomic = read->op->instruction->access != WC_ACCESS_LOAD;
    if (is_atomic)
        mark_dependents(all);
    else if (!found.waits)
        mark_write_back(read->op, all);
    const bool may_rejoin = is_atomic && found.is_compared && !found.passes_value_on && !found.waits;
    const uint32_t rejoins_at = may_rejoin ? find_rejoining(all) : 0;
    free(all);
    emu_lookahead_free(lookahead);

    const bool is_update_loop = is_atomic && found.swaps_by_value;
    const bool only_saves_bound = found.saves_bound && !found.decides_more && !found.decides_store &&
                                  !found.is_address && !found.is_stored;
    unsigned purposes = found.is_compared || found.is_address ? EMU_DIRECTS : 0;
    if (found.saves_bound || found.decides_more)
        purposes |= EMU_VARIES;
    if (found.waits && !may_change)
        purposes |= EMU_POLLS | (found.waits_idly ? EMU_WAITS_IDLY : 0);
    else if (!is_atomic && (found.swaps_by_value || found.decides_swap || only_saves_bound))
        purposes |= EMU_FEEDS_SWAP;
    else if (may_lock && (found.waits || (found.decides_store && !is_update_loop)))
        purposes |= EMU_LOCKS_WORD;
    /* An atomic's value may be used beyond the budget. */
    if (found.passes_value_on || found.matters_later ||
        (is_update_loop ? found.decides_sequel : found.is_compared) ||
        (is_atomic && !is_update_loop && found.was_cut_short))
        purposes |= EMU_STEERS;
    return (emu_purposes){(uint8_t)purposes, rejoins_at};
}

/* The entry with this key, or else a free one, or else one to replace. */
static emu_purpose_entry *find_entry(emu_purpose_entry *table, uint64_t site) {
    for (uint64_t probe = 0; probe < PROBES; probe++) {
        emu_purpose_entry *entry = &table[(site + probe) % EMU_PURPOSE_ENTRIES];
        const uint64_t known = atomic_load_explicit(entry, memory_order_relaxed);
        if (!known || known >> 32 == site >> 32)
            return entry;
    }
    return &table[site % EMU_PURPOSE_ENTRIES];
}

/* `who` is 0 for an answer that all waves share. */
static emu_purposes look_up(const emu_watched_read *read, uint64_t who) {
    struct emu_op_check *check = read->op->check;
    const uint64_t site = read->wave->call || who ? wc_mix64(emu_site_hash(read->wave, read->op) + who) : 0;
    const uint64_t key = site >> 32 << 32 | IS_KNOWN;
    emu_purpose_entry *entry = site ? find_entry(check->routine->purposes, site) : &check->purposes;
    uint64_t known = atomic_load_explicit(entry, memory_order_relaxed);
    if ((known & ~(uint64_t)(UINT32_MAX ^ IS_KNOWN)) != key) {
        const emu_purposes found = find_purposes(read);
        known = key | found.rejoins_at << 8 | found.set;
        atomic_store_explicit(entry, known, memory_order_relaxed);
    }
    return (emu_purposes){known & (IS_KNOWN - 1), (uint32_t)known >> 8};
}

emu_purposes emu_purposes_of(const emu_wave *wave, const emu_op *op, const uint8_t *memory,
                             const uint32_t *offsets, uint64_t active) {
    const emu_watched_read read = {wave, op, memory, offsets, active};
    if (op->instruction->access == WC_ACCESS_LOAD) {
        const emu_purposes shared = look_up(&read, 0);
        if (!(shared.set & EMU_VARIES))
            return shared;
    }
    /* What follows an atomic often differs between waves and launches, and atomics are few. */
    emu_purposes own = look_up(&read, wc_mix64(wave->group->launch->settings.seed) + wave->index + 1);
    own.set |= EMU_VARIES;
    return own;
}
