/* Puts the weakest sufficient wait before each line that depends on an unfinished memory operation.
 *
 * The state is the set of operations that may be unfinished, each with the fewest younger ones that follow it
 * in its queue on any path. A full counter is said to stall issue, which would finish old operations without
 * a wait; sources disagree on that, so, like LLVM, this pass does not count on it. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "arch/hazards.h"
#include "arch/waits.h"
#include "flow.h"

enum {
    SET_WORDS = (WC_REGISTERS + 63) / 64,
    MOST_YOUNGER = WC_NO_WAIT, /* more than any counter holds, so counting further would change nothing */
};

typedef struct register_set {
    uint64_t bits[SET_WORDS];
    uint32_t used_words; /* a bit for each word that is not 0, so that most sets are told apart at once */
} register_set;

/* What a line does, as far as waits care. */
typedef struct effects {
    wc_wait_traits traits;
    register_set reads, writes;
    bool touches_lds;
    bool copies; /* between memory and LDS, and so out of order with DS instructions */
} effects;

typedef struct operation {
    size_t index; /* of its line; in a loop, the latest execution stands for the earlier ones */
    wc_wait_class queue;
    unsigned younger;
} operation;

typedef WC_LIST(operation) pending_list;

typedef struct placer {
    wc_emitter *e;
    wc_wait_model model;
    effects *effects; /* one for each line */
} placer;

static bool intersect(const register_set *a, const register_set *b) {
    for (uint32_t words = a->used_words & b->used_words; words; words &= words - 1)
        if (a->bits[__builtin_ctz(words)] & b->bits[__builtin_ctz(words)])
            return true;
    return false;
}

static void add_range(register_set *set, wc_register_range range) {
    for (unsigned number = range.first; number < range.first + range.count; number++) {
        set->bits[number / 64] |= UINT64_C(1) << (number % 64);
        set->used_words |= 1U << (number / 64);
    }
}

static effects effects_of(const wc_wait_model *model, const wc_instruction *instruction) {
    effects found = {.traits = wc_wait_traits_of(model, instruction)};
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        const wc_operand *operand = &instruction->operands[i];
        if (operand->read)
            add_range(&found.reads, wc_register_range_of(operand));
        if (operand->written)
            add_range(&found.writes, wc_register_range_of(operand));
    }
    wc_access access = instruction->access;
    bool may_address_lds = instruction->unit == WC_UNIT_DS || instruction->unit == WC_UNIT_FLAT;
    found.copies = access == WC_ACCESS_LOAD_TO_LDS || access == WC_ACCESS_STORE_FROM_LDS;
    found.touches_lds = found.copies || (may_address_lds && access != WC_ACCESS_NONE);
    return found;
}

static bool is_translation(wc_wait_class queue) {
    return WC_CLASS_BIT(queue) & WC_TRANSLATION_CLASSES;
}

static bool may_overlap(wc_lds a, wc_lds b) {
    return !a.bytes || !b.bytes || (a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes);
}

/* The wc_sync_queue bits that name the operation's queue. */
static unsigned sync_queues_of(const placer *p, const operation *pending) {
    wc_access access = p->e->lines.items[pending->index].instruction->access;
    bool stores =
        access == WC_ACCESS_STORE || access == WC_ACCESS_ATOMIC || access == WC_ACCESS_STORE_FROM_LDS;
    switch (pending->queue) {
    case WC_CLASS_DS:
    case WC_CLASS_FLAT_DS: return WC_SYNC_DS;
    case WC_CLASS_SCALAR: return WC_SYNC_SMEM;
    case WC_CLASS_MESSAGE: return WC_SYNC_SEND_MSG;
    case WC_CLASS_EXPORT: return WC_SYNC_EXP;
    case WC_CLASS_TENSOR: return WC_SYNC_TENSOR;
    case WC_CLASS_VECTOR_TRANSLATION:
    case WC_CLASS_SCALAR_TRANSLATION: return WC_SYNC_NONE;
    default: return stores ? WC_SYNC_STORE | WC_SYNC_VS : WC_SYNC_LOAD;
    }
}

/* Whether the line at `index` must not start until `pending` has left its queue. */
static bool depends_on(const placer *p, size_t index, const operation *pending) {
    const effects *earlier = &p->effects[pending->index], *later = &p->effects[index];
    const line *lines = p->e->lines.items;
    if (later->traits.needs_empty & WC_CLASS_BIT(pending->queue))
        return true;
    if (is_translation(pending->queue))
        return intersect(&earlier->reads, &later->writes);
    if (intersect(&earlier->writes, &later->reads))
        return true;
    if (intersect(&earlier->writes, &later->writes) &&
        !wc_wait_may_refill(&p->model, &earlier->traits, &later->traits))
        return true;
    /* A flat access is done with LDS when its DS half is. */
    bool is_ds = pending->queue == WC_CLASS_DS || pending->queue == WC_CLASS_FLAT_DS;
    if (!earlier->copies && !(earlier->touches_lds && is_ds))
        return false;
    if (lines[index].drain.lds)
        return true;
    bool in_order = earlier->copies == later->copies &&
                    (!later->copies || wc_wait_may_refill(&p->model, &earlier->traits, &later->traits));
    return later->touches_lds && !in_order && may_overlap(lines[pending->index].within, lines[index].within);
}

static operation *find(const pending_list *state, size_t index, unsigned queues) {
    for (size_t i = 0; i < state->count; i++)
        if (state->items[i].index == index && (WC_CLASS_BIT(state->items[i].queue) & queues))
            return &state->items[i];
    return NULL;
}

/* Whether a wait for `count` on the counter of `queues` sees the operation out. */
static bool is_proven(const placer *p, const operation *pending, unsigned queues, unsigned count) {
    return (WC_CLASS_BIT(pending->queue) & queues) &&
           (count == 0 || (p->model.in_order[pending->queue] && pending->younger >= count));
}

static void retire(const placer *p, pending_list *state, unsigned queues, unsigned count) {
    size_t kept = 0;
    for (size_t i = 0; i < state->count; i++)
        if (!is_proven(p, &state->items[i], queues, count))
            state->items[kept++] = state->items[i];
    state->count = kept;
}

/* An operation that has finished has been translated, and so has every one before it. Branches drain
 * translations, so those in a state all lie on one path, and their counts give their order. */
static void apply_wait(const placer *p, pending_list *state, unsigned queues, unsigned count) {
    unsigned translated = UINT_MAX;
    for (size_t i = 0; i < state->count && p->model.capacity[WC_CNT_TRANSLATION]; i++) {
        if (!is_proven(p, &state->items[i], queues & ~WC_TRANSLATION_CLASSES, count))
            continue;
        const operation *translation = find(state, state->items[i].index, WC_TRANSLATION_CLASSES);
        if (translation)
            translated = WC_MIN(translated, translation->younger);
    }
    retire(p, state, WC_TRANSLATION_CLASSES, translated);
    retire(p, state, queues, count);
}

static unsigned queues_counted_by(const placer *p, wc_cnt counter) {
    unsigned queues = 0;
    for (wc_wait_class queue = 0; queue < WC_CLASS_COUNT; queue++)
        queues |= p->model.counter[queue] == counter ? WC_CLASS_BIT(queue) : 0;
    return queues;
}

/* The strictest need of one line on one counter. */
typedef struct need {
    bool exists;
    operation cause;
    unsigned count;
} need;

static void find_needs(const placer *p, const pending_list *state, size_t index, need needs[WC_CNT_COUNT]) {
    unsigned sync_queues = p->e->lines.items[index].drain.queues;
    memset(needs, 0, WC_CNT_COUNT * sizeof *needs);
    for (size_t i = 0; i < state->count; i++) {
        const operation *pending = &state->items[i];
        bool synced = sync_queues && (sync_queues & sync_queues_of(p, pending));
        if (!synced && !depends_on(p, index, pending))
            continue;
        unsigned count = synced ? 0 : wc_wait_weakest(&p->model, pending->queue, pending->younger);
        need *strictest = &needs[p->model.counter[pending->queue]];
        if (!strictest->exists || count <= strictest->count)
            *strictest = (need){true, *pending, count};
    }
}

static void satisfy(const placer *p, pending_list *state, size_t index, flow_block *block) {
    need needs[WC_CNT_COUNT];
    find_needs(p, state, index, needs);
    /* Translation comes last, as any other wait may settle it. */
    for (wc_cnt counter = 0; counter < WC_CNT_COUNT; counter++) {
        need wait = needs[counter];
        if (!wait.exists)
            continue;
        if (is_translation(wait.cause.queue) &&
            wc_wait_may_replace_source(wait.cause.queue, &p->effects[index].traits) &&
            !(p->effects[index].traits.needs_empty & WC_CLASS_BIT(wait.cause.queue))) {
            retire(p, state, WC_CLASS_BIT(wait.cause.queue), wait.cause.younger);
            continue;
        }
        wc_flow_place(p->e, block, wc_wait_spell(&p->model, counter, wait.count).text,
                      wc_format("for %s", p->e->lines.items[wait.cause.index].text));
        apply_wait(p, state, queues_counted_by(p, counter), wait.count);
        find_needs(p, state, index, needs);
    }
}

static void join(const placer *p, pending_list *state, size_t index, wc_wait_class queue) {
    for (size_t i = 0; i < state->count; i++)
        if (state->items[i].queue == queue && p->model.in_order[queue] &&
            state->items[i].younger < MOST_YOUNGER)
            state->items[i].younger++;
    operation *earlier_execution = find(state, index, WC_CLASS_BIT(queue));
    if (earlier_execution)
        earlier_execution->younger = 0;
    else
        WC_PUSH(state, (operation){index, queue, 0});
}

static void step(void *context, void *state, size_t index, flow_block *block) {
    const placer *p = context;
    const wc_wait_traits *traits = &p->effects[index].traits;
    if (traits->drains)
        retire(p, state, traits->drains, 0);
    satisfy(p, state, index, block);
    for (wc_wait_class queue = 0; queue < WC_CLASS_COUNT; queue++)
        if (traits->joins & WC_CLASS_BIT(queue))
            join(p, state, index, queue);
}

static bool merge(void *into, const void *from) {
    pending_list *state = into;
    const pending_list *other = from;
    bool changed = false;
    for (size_t i = 0; i < other->count; i++) {
        operation pending = other->items[i];
        operation *known = find(state, pending.index, WC_CLASS_BIT(pending.queue));
        changed |= !known || pending.younger < known->younger;
        if (known)
            known->younger = WC_MIN(known->younger, pending.younger);
        else
            WC_PUSH(state, pending);
    }
    return changed;
}

static void clear(void *state) {
    free(((pending_list *)state)->items);
}

void wc_place_waits(wc_emitter *e) {
    placer p = {e, wc_wait_model_of(e->kernel.arch), wc_calloc(e->lines.count, sizeof(effects))};
    for (size_t i = 0; i < e->lines.count; i++)
        if (e->lines.items[i].instruction)
            p.effects[i] = effects_of(&p.model, e->lines.items[i].instruction);
    wc_flow_run(e, &(flow_pass){&p, sizeof(pending_list), merge, clear, step});
    free(p.effects);
}
