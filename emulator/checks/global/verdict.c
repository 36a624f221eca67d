#include "checks/global/verdict.h"

#include <inttypes.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>

#include "checks/global/uses.h"
#include "checks/state.h"
#include "support/text.h"

static uint32_t key_of(const emu_suspicion *suspicion) {
    const bool lacks_release = suspicion->was_unfinished || suspicion->held_in;
    return (uint32_t)(suspicion->earlier->number + 1) << 4 | suspicion->scope << 3 | lacks_release << 2 |
           (suspicion->stale_in != 0) << 1 | (suspicion->earlier_wave == suspicion->later_wave);
}

static int compare_suspicions(const void *left, const void *right) {
    const emu_suspicion *a = left, *b = right;
    const int64_t difference =
        a->later == b->later ? (int64_t)key_of(a) - key_of(b) : a->later->number - b->later->number;
    return (difference > 0) - (difference < 0);
}

/* A race is the same whichever ran first; and a store whose lanes race will race with itself in other waves.
 */
static bool is_suspected(emu_launch_global *launch, emu_suspicion it) {
    emu_suspicion mirrored = it, of_lanes = it;
    mirrored.earlier = it.later;
    mirrored.later = it.earlier;
    of_lanes.earlier_wave = it.later_wave;
    of_lanes.scope = WC_MEMORY_WORKGROUP;
    const bool is_plain = !it.later->coherence.atomic_scopes;
    return tfind(&it, &launch->suspected, compare_suspicions) ||
           (!emu_lacks_fence(&it) &&
            (tfind(&mirrored, &launch->suspected, compare_suspicions) ||
             (is_plain && tfind(&of_lanes, &launch->suspected, compare_suspicions))));
}

void emu_suspect(emu_launch_global *launch, const emu_suspicion *suspicion) {
    const uint32_t key = key_of(suspicion);
    if (atomic_load_explicit(&suspicion->later->last_suspicion, memory_order_relaxed) == key)
        return;
    atomic_store_explicit(&suspicion->later->last_suspicion, key, memory_order_relaxed);
    pthread_mutex_lock(&launch->lock);
    if (!is_suspected(launch, *suspicion)) {
        emu_suspicion *kept = wc_calloc(1, sizeof *kept);
        *kept = *suspicion;
        tsearch(kept, &launch->suspected, compare_suspicions);
        WC_PUSH(&launch->suspicions, kept);
    }
    pthread_mutex_unlock(&launch->lock);
}

static void drop_suspicions(emu_launch_global *launch, void (*drop)(void *suspicion)) {
    wc_text_free(&launch->why_stopped);
    tdestroy(launch->suspected, drop);
    free((void *)launch->suspicions.items);
}

static void mark_as_of_rehearsal(void *suspicion) {
    emu_suspicion *it = suspicion;
    it->is_of_rehearsal = true;
}

void emu_pass_on_suspicions(emu_launch_global *rehearsals, emu_launch_global *launch) {
    for (size_t i = 0; i < rehearsals->suspicions.count; i++)
        WC_PUSH(&launch->of_rehearsals, rehearsals->suspicions.items[i]);
    launch->unawaited_write_backs |= rehearsals->unawaited_write_backs;
    drop_suspicions(rehearsals, mark_as_of_rehearsal);
}

/* The atomic that follows the read notices whatever other atomics have changed meanwhile. */
static bool is_read_for_atomic(const emu_site *read, const emu_site *other, wc_memory_scope scope) {
    return read->feeds_atomic && other->coherence.atomic_scopes >> scope & 1;
}

static bool may_be_dropped(const emu_site *site) {
    return site->use == EMU_SITE_LOADS && emu_is_speculative(site->op);
}

static bool is_explained(const emu_suspicion *it) {
    const bool lacks_total = it->was_unfinished && emu_site_collects_total(it->later, it->earlier);
    return (emu_sites_are_atomic(it->earlier, it->later, it->scope) && !lacks_total) ||
           (!emu_lacks_fence(it) && (may_be_dropped(it->earlier) || may_be_dropped(it->later))) ||
           is_read_for_atomic(it->earlier, it->later, it->scope) ||
           is_read_for_atomic(it->later, it->earlier, it->scope);
}

static const char *verb_of(const emu_site *site) {
    static const char *const verbs[] = {
        [EMU_SITE_LOADS] = "read", [EMU_SITE_STORES] = "written", [EMU_SITE_UPDATES] = "updated"};
    return verbs[site->use];
}

static void describe_pair(wc_text *text, const emu_grid *grid, const emu_suspicion *it) {
    char place[256];
    emu_memory_describe(grid->launch->accessor, it->address, place, sizeof place);
    if (it->is_of_rehearsal)
        wc_text_printf(text, "if the waves run in another order than they did, ");
    wc_text_printf(text, "memory %s is %s here, and ", place, verb_of(it->later));
    if (it->earlier_wave == it->later_wave) {
        wc_text_printf(text, "%s by lane %d of the same instruction",
                       it->is_lost_update ? "read and written back" : "with another value", it->earlier_lane);
        return;
    }
    wc_text_printf(text, "%s by `%s` at 0x%" PRIx64 " in wave %u", verb_of(it->earlier),
                   it->earlier->op->instruction->text, it->earlier->op->address,
                   it->earlier_wave % EMU_MAX_WAVES);
    uint32_t workgroup[3];
    emu_place_workgroup(grid->groups, it->earlier_wave, workgroup);
    if (it->scope == WC_MEMORY_DEVICE)
        wc_text_printf(text, " of workgroup (%u, %u, %u)", workgroup[0], workgroup[1], workgroup[2]);
    if (it->is_with_hidden_access)
        wc_text_printf(text, " with the same value, but after reading or changing it");
}

static wc_atomic_access as_atomic(const emu_site *site) {
    return site->use == EMU_SITE_LOADS    ? WC_ATOMICALLY_LOAD
           : site->use == EMU_SITE_STORES ? WC_ATOMICALLY_STORE
                                          : WC_ATOMICALLY_UPDATE;
}

/* One of the two is an atomic access, so the other was probably meant to be; or both are, for too few waves.
 */
static const char *advise_on_atomics(wc_text *text, const wc_memory_model *model, const emu_suspicion *it) {
    const emu_site *weak = it->later->coherence.atomic_scopes >> it->scope & 1 ? it->earlier : it->later;
    const wc_cache_text modifiers = wc_atomic_modifiers(model, as_atomic(weak), it->scope);
    wc_text_printf(text, "; order them");
    if (modifiers.text[0])
        wc_text_printf(text, ", or give the access at 0x%" PRIx64 " `%s`", weak->op->address,
                       modifiers.text + 1);
    if (weak->coherence.atomic_scopes)
        return "These accesses race, since an atomic's scope leaves the other thread out. Use the device's "
               "scope (`atomicAdd`, not `atomicAdd_block`).";
    return "A plain access of global memory races with an atomic one. Make both atomic. If the plain one "
           "clears "
           "or collects a total, do that in another launch, or order it by a flag and `__threadfence()`.";
}

static const char *advise_on_early_read(wc_text *text, const emu_suspicion *it) {
    wc_text_printf(text,
                   ", and nothing orders the two if `%s` at 0x%" PRIx64 " comes earlier and reads 0x%" PRIx64,
                   it->early_read->op->instruction->text, it->early_read->op->address, it->early_value);
    if (it->early_read->use == EMU_SITE_LOADS)
        wc_text_printf(text, "; that value must not let the wave get here");
    return "This access of global memory races with that of another thread. A flag, counter or lock ordered "
           "them in this run, but this thread also gets here if it comes too early. Wait in a loop and for "
           "the "
           "right value, leave out the access if the wait gives up, take a lock with one atomic, and hold it "
           "until "
           "after the access.";
}

static bool may_be_atomic_store(const emu_site *site) {
    return site->use == EMU_SITE_STORES && site->coherence.ambiguous_scopes >> WC_MEMORY_DEVICE & 1;
}

/* Each of these ends the message, and returns the advice. */
static const char *advise_on_race(wc_text *text, const wc_memory_model *model, const emu_suspicion *it) {
    if (it->is_lost_update) {
        wc_text_printf(text, ", so an update is lost; use an atomic, or leave one of them in EXEC");
        return "Several threads read one place in global memory and write it back, and only one of their "
               "updates "
               "stays. Use an atomic, such as `atomicAdd()`; or if one update is meant, let one thread make "
               "it.";
    }
    if (it->earlier_wave == it->later_wave) {
        wc_text_printf(text, "; leave one of them in EXEC, or give each its own address");
        return "Several threads store different values to one place in global memory here, and any of them "
               "may "
               "stay. Let one thread store, give each a place of its own, or use an atomic.";
    }
    if (it->early_read)
        return advise_on_early_read(text, it);
    wc_text_printf(text, ", and nothing orders the two");
    const unsigned first = it->earlier->coherence.atomic_scopes, second = it->later->coherence.atomic_scopes;
    if ((first || second) && !((first & second) >> it->scope & 1))
        return advise_on_atomics(text, model, it);
    if (it->scope == WC_MEMORY_WORKGROUP) {
        wc_text_printf(text, "; put a barrier between them, or use atomics");
        return "This access of global memory races with that of another thread of the block. Put "
               "`__syncthreads()` between the two; if both update one value, use an atomic.";
    }
    wc_text_printf(text, "; order them by a flag with a release and an acquire, or use atomics");
    if (may_be_atomic_store(it->earlier) && may_be_atomic_store(it->later))
        wc_text_printf(text, " (this target's atomic stores look like these, and then need a suppression)");
    return "This access of global memory races with that of another block, and blocks run in any order. Give "
           "each "
           "a place of its own, use an atomic, or order them by a second launch, or by a flag and "
           "`__threadfence()`.";
}

static void list_operations(wc_text *text, const wc_memory_model *model, wc_cache_action action,
                            unsigned caches) {
    const wc_cache_operations operations = wc_cache_operations_for(model, action, caches);
    for (unsigned i = 0; i < operations.count; i++)
        wc_text_printf(text, "%s`%s`", i ? " and " : "", operations.items[i].text);
}

static void advise_release(wc_text *text, const wc_memory_model *model, const emu_suspicion *it) {
    const wc_wait_model *waits = &it->earlier->op->check->routine->waits;
    wc_text_printf(text, " put ");
    list_operations(text, model, WC_CACHE_WRITE_BACK, it->held_in);
    wc_text_printf(text, "%s`%s` between that access and the signal", it->held_in ? " and " : "",
                   wc_wait_spell(waits, waits->counter[it->earlier->queue], 0).text);
}

#define IF_THE_FENCE_IS_THERE \
    "If there is a fence, the compiler has left out its wait: add the one below with `asm volatile`."

static const char *advise_on_fence(wc_text *text, const emu_launch_global *launch, const emu_suspicion *it) {
    const wc_memory_model *model = &launch->model;
    /* By scope, and by what is missing: the release, the acquire or both. */
    static const char *const advice[][3] = {
        [WC_MEMORY_WORKGROUP] =
            {"The release is missing: the other thread's access may not be over when it signals. Use "
             "`__syncthreads()` in place of a bare barrier, or put `__threadfence_block()` before its "
             "flag. " IF_THE_FENCE_IS_THERE,
             "The acquire is missing: this thread may read an old value from a cache. Use `__syncthreads()` "
             "in "
             "place of a bare barrier, or put `__threadfence_block()` after it has seen the flag.",
             "The release and the acquire are missing. Use `__syncthreads()` in place of a bare barrier, or "
             "put "
             "`__threadfence_block()` before the flag is set and after it is seen."},
        [WC_MEMORY_DEVICE] = {
            "The release is missing: the other block's signal can overtake its access. Put `__threadfence()` "
            "between that access and its flag, counter or unlock. " IF_THE_FENCE_IS_THERE,
            "The acquire is missing: this thread may read an old value from a cache. Put `__threadfence()` "
            "between seeing the flag, counter or lock and this read.",
            "The release and the acquire are missing. Put `__threadfence()` between the other block's access "
            "and "
            "its flag, counter or unlock; and between seeing that and this read."}};
    const bool lacks_release = it->was_unfinished || it->held_in, lacks_acquire = it->stale_in != 0;
    wc_text_printf(text, ", which a signal puts first, but with no %s%s%s;", lacks_release ? "release" : "",
                   lacks_release && lacks_acquire ? " and no " : "", lacks_acquire ? "acquire" : "");
    if (lacks_release)
        advise_release(text, model, it);
    if (lacks_acquire) {
        wc_text_printf(text, "%s ", lacks_release ? ", and" : " put");
        list_operations(text, model, WC_CACHE_INVALIDATE, it->stale_in);
        wc_text_printf(text, " between the wait for the signal and this instruction");
    }
    if (it->held_in && !lacks_acquire && launch->unawaited_write_backs & emu_site_bit(it->earlier)) {
        wc_text_printf(text, ", or only the wait where the write-back is there");
        return "The release is incomplete: the other block signals without waiting for its write-back. LLVM "
               "22 can leave that wait out of a fence. "
               "Put `asm volatile(\"s_waitcnt vmcnt(0)\" ::: \"memory\");` after its `__threadfence()`.";
    }
    if (it->stale_in & WC_CACHE_BIT(WC_CACHE_SCALAR) && !lacks_release)
        return "The acquire is missing: the compiler takes this memory to be constant, and reads it through "
               "a cache that no fence empties. Make the read volatile or atomic; or if its pointer is `const "
               "__restrict__`, take that off.";
    if (it->was_unfinished && it->earlier->track == EMU_TRACK_SCALAR)
        return "The release is missing for a scalar load, which a fence may not wait for: the other thread's "
               "signal "
               "can overtake its read. Make that read volatile or atomic, and put `__threadfence()` between "
               "it and "
               "the signal.";
    return advice[it->scope][lacks_acquire ? 1 + lacks_release : 0];
}

static void report(const emu_launch_global *launch, const emu_suspicion *it) {
    const emu_grid *grid = launch->grid;
    emu_finding finding = {.kind = emu_lacks_fence(it) ? EMU_MISSING_FENCE : EMU_GLOBAL_RACE,
                           .kernel = grid->launch->kernel->name,
                           .address = it->later->op->address,
                           .instruction = it->later->op->instruction->text,
                           .callers = it->later->callers,
                           .wave = it->later_wave % EMU_MAX_WAVES,
                           .lane = it->later_lane};
    if (it->earlier_wave != it->later_wave) {
        finding.producer_address = it->earlier->op->address;
        finding.producer_callers = it->earlier->callers;
    }
    emu_place_workgroup(grid->groups, it->later_wave, finding.workgroup);
    wc_text message = {0};
    describe_pair(&message, grid, it);
    finding.advice = !emu_lacks_fence(it) ? advise_on_race(&message, &launch->model, it)
                                          : advise_on_fence(&message, launch, it);
    finding.message = wc_text_string(&message);
    emu_report_for_launch(grid->launch, &finding);
    wc_text_free(&message);
}

/* Two instructions that lack a fence where a signal happens to order them, and race where none does. */
static bool races_elsewhere(emu_launch_global *launch, emu_suspicion it) {
    const emu_suspicion as_race = {it.earlier, it.later, it.earlier_wave, it.later_wave, .scope = it.scope};
    return emu_lacks_fence(&it) && launch->grid->launch->settings.checks & WC_CHECK_GLOBAL_RACE &&
           is_suspected(launch, as_race) && !is_explained(&as_race);
}

static bool is_of_one_value(const emu_suspicion *it) {
    return it->is_with_hidden_access || it->is_lost_update;
}

/* Where several waves read and then store, the read of one and the store of another have shown the race. */
static bool is_shown_by_another(const emu_launch_global *launch, const emu_suspicion *it) {
    for (size_t i = 0; is_of_one_value(it) && i < launch->suspicions.count; i++) {
        const emu_suspicion *other = launch->suspicions.items[i];
        if (other->earlier == it->earlier && !is_of_one_value(other) && !emu_lacks_fence(other) &&
            !is_explained(other))
            return true;
    }
    return false;
}

static void report_stop(const emu_launch_global *launch) {
    const emu_launch *request = launch->grid->launch;
    char *message = wc_format("global-race and missing-fence stopped checking this launch, since %s; make it "
                              "smaller, or leave both out of --checks",
                              launch->why_stopped.data);
    const bool finds_races = request->settings.checks & WC_CHECK_GLOBAL_RACE;
    emu_report_for_launch(request, &(emu_finding){.kind = finds_races ? EMU_GLOBAL_RACE : EMU_MISSING_FENCE,
                                                  .kernel = request->kernel->name,
                                                  .instruction = "",
                                                  .lane = EMU_NO_LANE,
                                                  .message = message});
    free(message);
}

void emu_give_verdicts(emu_launch_global *launch) {
    for (size_t i = 0; i < launch->of_rehearsals.count; i++) {
        emu_suspect(launch, launch->of_rehearsals.items[i]);
        free(launch->of_rehearsals.items[i]);
    }
    free((void *)launch->of_rehearsals.items);
    /* One pair can show a store to be an atomic one, which explains another. */
    for (size_t i = 0; i < launch->suspicions.count; i++)
        is_explained(launch->suspicions.items[i]);
    for (size_t i = 0; i < launch->suspicions.count; i++) {
        const emu_suspicion *it = launch->suspicions.items[i];
        if (!is_explained(it) && !races_elsewhere(launch, *it) && !is_shown_by_another(launch, it))
            report(launch, it);
    }
    if (launch->has_stopped)
        report_stop(launch);
    drop_suspicions(launch, free);
}

void emu_global_stop(emu_launch_global *launch, const char *format, ...) {
    pthread_mutex_lock(&launch->lock);
    if (!atomic_exchange(&launch->has_stopped, true)) {
        va_list arguments;
        va_start(arguments, format);
        wc_text_vprintf(&launch->why_stopped, format, arguments);
        va_end(arguments);
    }
    pthread_mutex_unlock(&launch->lock);
}
