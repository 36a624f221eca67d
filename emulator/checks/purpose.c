/* Lists the ways that a wave could go from a read, and compares those that differ only by the value read. */
#include "checks/purpose.h"

#include <stdlib.h>

#include "checks/lookahead.h"
#include "checks/state.h"
#include "machine/calls.h"

enum {
    /* Instructions to look ahead: a few rounds of a loop that waits. */
    BUDGET = 400,
    /* A kernel with a stack may be unoptimised, and need many times as many. */
    BUDGET_WITH_STACK = 6000,
    SECOND_LOOK = 16, /* times the budget */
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

typedef struct evidence {
    bool waits, may_wait; /* the second, if the other future was too long to tell */
    bool is_compared, decides_store, decides_swap, decides_sequel;
    bool swaps_by_value, passes_value_on, was_cut_short;
} evidence;

static evidence weigh(const futures *all) {
    evidence found = {0};
    for (const emu_future *a = all->items; a < all->items + all->count; a++) {
        found.swaps_by_value |= a->swaps_by_value;
        found.passes_value_on |= a->passes_value_on;
        found.was_cut_short |= a->was_cut_short;
        for (const emu_future *b = all->items; b < all->items + all->count; b++) {
            if (!part_by_value(a, b))
                continue;
            const bool is_unsure = a->repetition == EMU_COUNTING_LOOP && b->was_cut_short && !b->comes_back;
            *(is_unsure ? &found.may_wait : &found.waits) |= waits(a, b);
            found.is_compared = true;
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

static unsigned find_purposes(const emu_watched_read *read) {
    const unsigned budget = read->wave->scratch_bytes ? BUDGET_WITH_STACK : BUDGET;
    emu_lookahead *lookahead = emu_lookahead_create(read);
    futures *all = wc_realloc(NULL, 1, sizeof *all);
    explore(lookahead, budget, all);
    evidence found = weigh(all);
    if (found.may_wait && !found.waits) {
        explore(lookahead, SECOND_LOOK * budget, all);
        found = weigh(all);
        found.waits |= found.may_wait;
    }
    const bool may_lock = all->items[0].may_lock, may_change = all->items[0].may_change;
    const bool is_atomic = read->op->instruction->access != WC_ACCESS_LOAD;
    if (is_atomic)
        mark_dependents(all);
    free(all);
    emu_lookahead_free(lookahead);

    const bool is_update_loop = is_atomic && found.swaps_by_value;
    unsigned purposes = 0;
    if (found.waits && !may_change)
        purposes |= EMU_POLLS;
    else if (!is_atomic && (found.swaps_by_value || found.decides_swap))
        purposes |= EMU_FEEDS_SWAP;
    else if (may_lock && (found.waits || (found.decides_store && !is_update_loop)))
        purposes |= EMU_LOCKS_WORD;
    /* An atomic's value may be used beyond the budget. */
    if (found.passes_value_on || (is_update_loop ? found.decides_sequel : found.is_compared) ||
        (is_atomic && !is_update_loop && found.was_cut_short))
        purposes |= EMU_STEERS;
    return purposes;
}

unsigned emu_purposes_of(const emu_wave *wave, const emu_op *op, const uint8_t *memory,
                         const uint32_t *offsets, uint64_t active) {
    const uint64_t site = wave->call ? emu_site_hash(wave, op) << 8 : 0;
    emu_purpose_entry *entry =
        wave->call ? &op->check->routine->purposes[(site >> 8) % EMU_PURPOSE_ENTRIES] : &op->check->purposes;
    uint64_t known = atomic_load_explicit(entry, memory_order_relaxed);
    if ((known & ~(uint64_t)(IS_KNOWN - 1)) != (site | IS_KNOWN)) {
        known = site | IS_KNOWN | find_purposes(&(emu_watched_read){wave, op, memory, offsets, active});
        atomic_store_explicit(entry, known, memory_order_relaxed);
    }
    return known & (IS_KNOWN - 1);
}
