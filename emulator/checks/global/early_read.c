#include "checks/global/early_read.h"

#include "checks/fork.h"
#include "checks/global/host_flags.h"
#include "checks/global/values.h"
#include "checks/global/verdict.h"
#include "checks/purpose.h"
#include "checks/state.h"
#include "instructions/memory/spaces.h"
#include "machine/vgpr.h"
#include "support/random.h"

/* In instructions. A kernel with a stack may be unoptimised, and has `STACK_FACTOR` times as many. */
enum {
    ALLOWANCE = 1 << 16, /* of one site, in one launch */
    LEAST_CHARGE = ALLOWANCE / 16,
    ONWARD = 1 << 12, /* after the last read of the word, or of another's store */
    SHORT_TRIAL = 1 << 8,
    SPACING = 32,
    STACK_FACTOR = 8,
    /* For a wait that may give up, and for what follows that: of one instruction, in all launches. */
    OVERTIME = 1 << 21,
    READS_OF_A_WAIT = 3,
};

typedef struct flag_word {
    uint64_t address;
    const emu_signal *signal;
} flag_word;

/* A trial must be a run that a card could make. The last two kinds are for a workgroup that has met no other,
 * and so could have run before them all. */
typedef enum trial_kind {
    /* Takes back a change of the word, and all that came after it. Only the accesses which that change hands
     * over are sure to be in such a run. */
    BEFORE_CHANGE,
    /* The load gets the word's first value, and the rest happens now: it may race with any access. */
    FIRST_LOAD,
    /* An update would have sent the others another way, so only what they did before any atomic is sure. */
    FIRST_UPDATE,
} trial_kind;

typedef struct trial {
    emu_fork fork;
    const emu_global_access *read;
    flag_word word;
    uint64_t value;
    trial_kind kind;
    const emu_signal *undone;
    emu_vector_clock *sure;  /* the accesses that are in the run */
    emu_vector_clock *known; /* by any wave of the fork */
    bool is_repeat;          /* of a FIRST_LOAD: see emu_foresight */
    bool is_alone;           /* the word was changed by its own workgroup, which must stand still */
    bool has_met_others, has_caught_up, waits, is_in_overtime;
    uint64_t allowance;
    uint64_t reads, anchor; /* for Brent's search for a cycle */
} trial;

static unsigned stack_factor(const emu_wave *wave) {
    return wave->scratch_bytes ? STACK_FACTOR : 1;
}

static bool covers(const emu_vector_clock *clock, uint32_t wave, uint32_t tick) {
    const emu_reach *reaches = emu_clock_at(clock, emu_group_of_wave(wave));
    return reaches && reaches[wave % EMU_MAX_WAVES].issued >= tick;
}

static bool is_own(const trial *t, uint32_t wave) {
    return t->is_alone ? wave == t->read->own->id : emu_group_of_wave(wave) == t->read->group->number;
}

static bool knows(const trial *t, uint32_t wave, uint32_t tick) {
    return is_own(t, wave) || covers(t->known, wave, tick);
}

static void stop(trial *t) {
    t->fork.limit = 0;
}

static void go_onward(trial *t) {
    const uint64_t onward =
        ONWARD * emu_rehearsal_effort(t->read->launch->grid) * stack_factor(t->read->wave);
    if (!t->is_in_overtime)
        t->fork.limit = WC_MIN(t->fork.instructions + onward, t->allowance);
}

static void meet_signal(trial *t, const emu_global_access *a, const emu_signal *signal) {
    emu_signal_add_to(a->wave, &t->known, signal);
    if (t->kind == FIRST_UPDATE ||
        (t->kind == BEFORE_CHANGE && covers(t->known, t->undone->wave, t->undone->own.issued)))
        stop(t);
}

static uint64_t hash_of(const emu_global_access *a, const emu_piece *p) {
    return wc_mix64(a->site->hash + p->line_address);
}

static bool was_foreseen(const emu_global_access *a, const emu_piece *p) {
    const emu_foresight *foresight = &a->group->foresight;
    for (unsigned i = 0; i < foresight->count; i++)
        if (foresight->accesses[i] == hash_of(a, p))
            return true;
    return false;
}

static void meet_touch(trial *t, const emu_global_access *a, emu_piece *p, const emu_touch *earlier) {
    const bool loads = a->site->use == EMU_SITE_LOADS;
    if (loads && !earlier->changes)
        return;
    t->has_met_others |= !is_own(t, earlier->wave);
    emu_suspicion suspicion = emu_suspicion_of(a, earlier);
    /* It may be gathering from many, of whom only the last is missing. */
    if (earlier->changes && !a->site->coherence.atomic_scopes && !is_own(t, earlier->wave))
        go_onward(t);
    if (knows(t, earlier->wave, earlier->tick) || (loads && earlier->is_of_common_value) ||
        emu_sites_are_atomic(suspicion.earlier, a->site, suspicion.scope))
        return;
    const uint32_t shared = earlier->bytes & p->bytes;
    const bool is_in_run = t->kind == FIRST_LOAD ? !t->is_repeat || was_foreseen(a, p)
                                                 : covers(t->sure, earlier->wave, earlier->tick);
    if (a->site->use == EMU_SITE_STORES) {
        const bool may_agree = suspicion.earlier->use == EMU_SITE_STORES || earlier->is_of_common_value;
        if (!is_in_run || (may_agree && !(emu_bytes_changed(a, p) & shared)))
            return;
    } else if (!is_in_run || emu_purposes_of_load(a) & (EMU_POLLS | EMU_FEEDS_SWAP)) {
        if (earlier->changes)
            stop(t);
        return;
    }
    suspicion.early_read = t->read->site;
    suspicion.early_value = t->value;
    emu_suspect_bytes(a, p, &suspicion, shared);
    stop(t);
}

/* A fork that comes back to the word in the state that it was in before will wait there. */
static void note_read(trial *t, const emu_wave *wave) {
    enum { LONGEST_CYCLE = 64 };
    /* Only the reads soon after the anchor's are compared with it, as a wait may count very many. */
    const uint64_t since_anchor = t->reads ? t->reads - (UINT64_C(1) << (63 - __builtin_clzll(t->reads))) : 0;
    if (since_anchor <= LONGEST_CYCLE) {
        const uint64_t state = emu_wave_fingerprint(wave, t->fork.stage.grid.clock_lead);
        t->waits = state == t->anchor;
        t->anchor = since_anchor ? t->anchor : state;
    }
    t->reads++;
    if (t->waits)
        stop(t);
    else
        go_onward(t);
}

/* The load that came first is over, so the word gets its present value. */
static void catch_up(trial *t) {
    t->has_caught_up = t->has_met_others = true;
    emu_overlay_store(&t->fork.stage.overlay, t->word.address, t->word.signal->flag_bytes,
                      emu_host_pointer(t->word.address));
}

/* Returns the bytes of the piece that are not the word's. */
static uint32_t meet_word(trial *t, const emu_global_access *a, const emu_piece *p) {
    const uint64_t offset = t->word.address - p->line_address;
    const uint32_t of_word = offset < EMU_LINE_BYTES ? ((1U << t->word.signal->flag_bytes) - 1) << offset : 0;
    if (!(p->bytes & of_word))
        return p->bytes;
    if (t->kind == FIRST_LOAD && t->reads && !t->has_caught_up &&
        (t->has_met_others || a->site->use != EMU_SITE_LOADS))
        catch_up(t);
    if (t->has_caught_up && emu_site_listens(a->site))
        meet_signal(t, a, t->word.signal);
    if (a->site->use != EMU_SITE_STORES && a->wave->index == t->read->wave->index)
        note_read(t, a->wave);
    return p->bytes & ~of_word;
}

static void meet_line(trial *t, const emu_global_access *a, emu_piece p) {
    p.bytes = meet_word(t, a, &p);
    emu_foresight *foresight = &a->group->foresight;
    if (t->kind == FIRST_LOAD && !t->is_repeat && !t->known &&
        foresight->count < WC_COUNT(foresight->accesses))
        foresight->accesses[foresight->count++] = hash_of(a, &p);
    if (a->site->use == EMU_SITE_LOADS)
        p.bytes &= ~emu_overlay_stored(&t->fork.stage.overlay, p.line_address);
    /* Even an update with no result builds on the word, which the fork may read later. */
    const bool reads_signals = emu_site_listens(a->site) || a->site->use == EMU_SITE_UPDATES;
    emu_entries entries;
    emu_line_read(emu_shadow_find(a->launch->shadow, p.line_address), &entries);
    for (unsigned i = 0; i < entries.count && t->fork.limit; i++) {
        const emu_touch *entry = &entries.items[i];
        if (entry->bytes & p.bytes && entry->site < EMU_FIRST_NOTE)
            meet_touch(t, a, &p, entry);
        else if (entry->bytes & p.bytes && entry->site == EMU_SIGNAL_SITE && reads_signals)
            meet_signal(t, a, entry->signal);
    }
}

static void watch_access(void *context, emu_wave *wave, const emu_op *op, const emu_memory_event *event) {
    trial *t = context;
    /* What the other waves have said through LDS is not known here. */
    if (event->space == EMU_SPACE_LDS && t->is_alone)
        stop(t);
    if (event->space != EMU_SPACE_GLOBAL)
        return;
    emu_global_access a = *t->read;
    a.wave = wave;
    a.own = emu_global_of(wave);
    a.event = event;
    a.site = emu_site_of(a.launch->sites, a.group->site_cache, &a.launch->model, wave, op, event->bytes);
    if (!a.site)
        return;
    emu_look_for_plain_poll(&a);
    const uint64_t address = event->base + event->offsets[emu_first_lane(event->lanes)];
    a.region = emu_region_of(wave, address, 1);
    if (a.region->is_runtimes) {
        /* A wave that gives up may say so, at length. */
        if (t->fork.stage.has_replied && t->fork.limit)
            go_onward(t);
        return;
    }
    if (emu_hears_from_host(&a))
        meet_signal(t, &a, NULL);
    emu_run runs[EMU_MAX_LANES];
    const unsigned count = emu_find_runs(event, wave->lanes, runs);
    const uint64_t reads_before = t->reads;
    for (const emu_run *run = runs; run < runs + count; run++)
        EMU_FOR_PIECES(p, event, run)
            if (t->fork.limit)
                meet_line(t, &a, p);
    /* It may go on to wait for another word. */
    if (t->is_in_overtime && emu_site_listens(a.site) && t->reads == reads_before && t->fork.limit)
        note_read(t, wave);
}

static void watch_barrier(void *context, emu_wave *wave, const emu_op *op, emu_barrier_step step) {
    (void)wave, (void)op, (void)step;
    trial *t = context;
    if (t->is_alone)
        stop(t);
}

static void watch_named_barrier(void *context, emu_wave *wave, const emu_op *op, unsigned barrier,
                                emu_named_step step) {
    (void)barrier, (void)step;
    watch_barrier(context, wave, op, EMU_BARRIER_SIGNALLED);
}

static void watch_grid_barrier(void *context, emu_wave *wave, emu_barrier_step step) {
    (void)wave, (void)step;
    stop(context);
}

static uint64_t allowance_left(const emu_global_access *a) {
    const uint64_t allowance = ALLOWANCE * emu_rehearsal_effort(a->launch->grid);
    const uint64_t spent = atomic_load_explicit(&a->site->spent_on_trials, memory_order_relaxed);
    return (allowance - WC_MIN(spent, allowance)) * stack_factor(a->wave);
}

/* Most trials of a good wait end at once. They must not use up the allowance before the word gets to the
 * value that is one too few, so they are free, and come ever further apart. */
static void charge(emu_site *site, uint64_t instructions, bool waits) {
    if (waits && instructions < SHORT_TRIAL)
        site->next_trial = site->news_read + site->news_read / SPACING;
    else
        site->spent_on_trials += WC_MAX(instructions, (uint64_t)LEAST_CHARGE);
}

static bool has_run_out(const trial *t) {
    return t->fork.limit && t->fork.instructions >= t->fork.limit;
}

static void run_overtime(trial *t) {
    const emu_global_access *a = t->read;
    _Atomic uint64_t *had = &a->site->op->check->overtime;
    const uint64_t most = OVERTIME * emu_rehearsal_effort(a->launch->grid), start = t->fork.instructions;
    const uint64_t left = most - WC_MIN((uint64_t)*had, most);
    t->is_in_overtime = true;
    t->fork.limit = start + left;
    emu_fork_run(&t->fork, t->is_alone);
    *had += t->fork.instructions - start;
    if (left == most && has_run_out(t))
        a->launch->unfinished_trial = a->site;
}

/* Returns whether the wave would wait. */
static bool run_trial(trial t, trial_kind kind, const emu_signal *undone) {
    static const emu_observer watcher = {.access = watch_access,
                                         .barrier = watch_barrier,
                                         .named_barrier = watch_named_barrier,
                                         .grid_barrier = watch_grid_barrier};
    const emu_global_access *a = t.read;
    t.kind = kind;
    t.undone = undone;
    t.value = undone ? undone->value_before : t.word.signal->first_value;
    emu_clock_keep(t.known);
    if (undone)
        emu_signal_add_to(a->wave, &t.sure, undone);
    if (kind == FIRST_UPDATE)
        t.sure = emu_clock_keep(a->launch->before_listening);
    if (undone && undone->before)
        emu_signal_add_to(a->wave, &t.known, undone->before);
    emu_fork_create(&t.fork, a->wave, a->site->op, (emu_listener){&watcher, &t});
    emu_overlay_store(&t.fork.stage.overlay, t.word.address, t.word.signal->flag_bytes, (uint8_t *)&t.value);
    t.fork.stage.grid.clock_lead = 1;
    t.fork.limit = t.allowance = allowance_left(a);
    emu_fork_run(&t.fork, t.is_alone);
    charge(a->site, t.fork.instructions / stack_factor(a->wave), t.waits);
    const bool waits = t.waits; /* in overtime it may be for another word */
    if (t.reads >= READS_OF_A_WAIT && has_run_out(&t))
        run_overtime(&t);
    if (has_run_out(&t))
        a->group->untried_read = a->site;
    emu_fork_free(&t.fork);
    emu_clock_drop(t.sure);
    emu_clock_drop(t.known);
    return waits;
}

static bool is_near(const emu_global_access *a, const emu_signal *signal) {
    return emu_group_of_wave(signal->wave) == a->group->number;
}

static bool can_undo(const trial *t, const emu_signal *signal) {
    return signal && signal->knows_past && is_near(t->read, signal) == t->is_alone &&
           !knows(t, signal->wave, signal->own.issued) && allowance_left(t->read);
}

static void try_word(const emu_global_access *a, flag_word word) {
    trial t = {.read = a, .word = word, .is_alone = is_near(a, word.signal)};
    const emu_group *group = a->wave->group;
    for (unsigned i = 0; i < group->wave_count; i++)
        if (!t.is_alone || i == a->wave->index)
            emu_order_add_known(group->waves[i], &t.known);
    const bool may_run_first = can_undo(&t, word.signal) && word.signal->knows_first && !t.is_alone &&
                               !a->group->has_met_others && !is_own(&t, word.signal->first_wave);
    if (may_run_first)
        run_trial(t, a->site->use == EMU_SITE_LOADS ? FIRST_LOAD : FIRST_UPDATE, NULL);
    else if (a->group->foresight.count && a->site->use == EMU_SITE_LOADS && word.signal->knows_first &&
             allowance_left(a))
        run_trial((trial){.read = a, .word = word, .is_repeat = true}, FIRST_LOAD, NULL);
    const emu_signal *signal = word.signal;
    while (can_undo(&t, signal) && !run_trial(t, BEFORE_CHANGE, signal))
        signal = signal->before;
    emu_clock_drop(t.known);
}

/* As `if (v > load(best))` does in nearly every workgroup. Those must not use up the trials. */
static bool would_do_the_same(const emu_global_access *a, const emu_signal *signal, uint64_t address) {
    return emu_reads_whole_flag(a, signal) &&
           !emu_signal_settled_for(a->wave, a->site, signal, emu_value_before(a, address, a->event->bytes));
}

/* Of those that the access reads, the ones whose last change would be news to its wave. */
static unsigned find_words(const emu_global_access *a, const emu_run *runs, unsigned count,
                           flag_word words[EMU_MAX_LANES]) {
    unsigned found = 0;
    for (const emu_run *run = runs; run < runs + count; run++) {
        EMU_FOR_PIECES(p, a->event, run) {
            emu_entries entries;
            emu_line_read(emu_shadow_find(a->launch->shadow, p.line_address), &entries);
            for (unsigned i = 0; i < entries.count && found < EMU_MAX_LANES; i++) {
                const emu_touch *entry = &entries.items[i];
                const emu_signal *signal = entry->site == EMU_SIGNAL_SITE ? entry->signal : NULL;
                const uint64_t address = p.line_address + emu_first_byte(entry->bytes);
                if (signal && signal->knows_past && entry->bytes & p.bytes &&
                    __builtin_popcount(entry->bytes) == signal->flag_bytes &&
                    emu_signal_is_news(a->wave, signal) &&
                    !(entry->bytes == p.bytes && would_do_the_same(a, signal, address)))
                    words[found++] = (flag_word){address, signal};
            }
        }
    }
    return found;
}

void emu_try_early_reads(const emu_global_access *a, const emu_run *runs, unsigned count) {
    const emu_launch_settings *settings = &a->launch->grid->launch->settings;
    flag_word words[EMU_MAX_LANES];
    const bool has_allowance = allowance_left(a);
    /* A mutant's code cannot run without its listener. */
    if (!(settings->checks & WC_CHECK_GLOBAL_RACE) || settings->mutation ||
        (!has_allowance && a->group->untried_read) || !find_words(a, runs, count, words))
        return;
    if (!has_allowance || ++a->site->news_read <= a->site->next_trial) {
        a->group->untried_read = a->site;
        return;
    }
    if (a->group->untried_read == a->site)
        a->group->untried_read = NULL;
    if (a->own->locked_stripes) {
        emu_shadow_unlock(a->launch->shadow, a->own->locked_stripes);
        emu_shadow_lock(a->launch->shadow, a->own->locked_stripes = UINT32_MAX);
    }
    const unsigned found = find_words(a, runs, count, words);
    for (unsigned i = 0; i < found && allowance_left(a); i++)
        try_word(a, words[i]);
    if (!allowance_left(a))
        a->group->untried_read = a->site;
}
