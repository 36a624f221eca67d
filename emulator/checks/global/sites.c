#include "checks/global/sites.h"

#include <search.h>
#include <stdlib.h>

#include "checks/global/uses.h"
#include "checks/state.h"
#include "machine/calls.h"

emu_sites *emu_sites_create(void) {
    emu_sites *sites = wc_calloc(1, sizeof *sites);
    pthread_mutex_init(&sites->lock, NULL);
    return sites;
}

static void free_site(void *site) {
    free(((emu_site *)site)->poll);
    free(((emu_site *)site)->encounters.items);
    free(site);
}

void emu_sites_free(emu_sites *sites) {
    tdestroy(sites->by_hash, free_site);
    for (unsigned first = 0; first < sites->count; first += EMU_SITES_PER_CHUNK)
        free((void *)sites->chunks[first / EMU_SITES_PER_CHUNK]);
    free(sites);
}

static emu_site_use use_of(wc_access access) {
    switch (access) {
    case WC_ACCESS_NONE: return EMU_SITE_FENCES;
    case WC_ACCESS_LOAD:
    case WC_ACCESS_LOAD_TO_LDS: return EMU_SITE_LOADS;
    case WC_ACCESS_STORE:
    case WC_ACCESS_STORE_FROM_LDS: return EMU_SITE_STORES;
    default: return EMU_SITE_UPDATES;
    }
}

static void find_queue(emu_site *site) {
    static const struct {
        wc_wait_class queue;
        emu_track track;
    } queues[] = {{WC_CLASS_LOAD, EMU_TRACK_LOADS},        {WC_CLASS_FLAT_MEMORY, EMU_TRACK_LOADS},
                  {WC_CLASS_STORE, EMU_TRACK_STORES},      {WC_CLASS_SCALAR, EMU_TRACK_SCALAR},
                  {WC_CLASS_ASYNC_LOAD, EMU_TRACK_COPIES}, {WC_CLASS_TENSOR, EMU_TRACK_COPIES},
                  {WC_CLASS_ASYNC_STORE, EMU_TRACK_COPIES}};
    for (size_t i = 0; i < WC_COUNT(queues); i++) {
        if (site->op->check->traits.joins & WC_CLASS_BIT(queues[i].queue)) {
            site->queue = queues[i].queue;
            site->track = queues[i].track;
        }
    }
}

static bool can_take_lock(wc_atomic_operation operation) {
    return operation == WC_ATOMIC_COMPARE_SWAP || operation == WC_ATOMIC_SWAP || operation == WC_ATOMIC_OR ||
           operation == WC_ATOMIC_AND;
}

static emu_site *add(emu_sites *sites, const wc_memory_model *model, const emu_wave *wave, emu_site key) {
    const wc_instruction *instruction = key.op->instruction;
    emu_site *site = wc_calloc(1, sizeof *site);
    *site = key;
    site->callers = emu_callers_of(wave->call);
    site->number = (uint16_t)sites->count++;
    site->use = use_of(instruction->access);
    site->coherence = wc_coherence_of(model, instruction);
    find_queue(site);
    const bool returns = instruction->access == WC_ACCESS_ATOMIC_RETURN;
    const bool is_atomic_load = instruction->access == WC_ACCESS_LOAD && site->coherence.atomic_scopes;
    site->acquires = (returns && key.op->check->may_acquire) || is_atomic_load;
    site->is_only_data = site->acquires && emu_is_only_data(key.op);
    site->watches = is_atomic_load || (returns && can_take_lock(instruction->opcode->atomic.operation));
    /* Any in such a kernel, since the first may be peeled off its loop; or in one that may be unoptimised. */
    site->may_poll_plainly = instruction->access == WC_ACCESS_LOAD && !is_atomic_load &&
                             key.bytes <= sizeof(uint64_t) && site->coherence.ambiguous_scopes &&
                             (key.op->check->routine->may_poll_plainly || wave->scratch_bytes);
    if ((is_atomic_load || site->may_poll_plainly) && (key.bytes == 4 || key.bytes == 8) &&
        key.bytes == instruction->opcode->bytes && instruction->opcode->form == WC_FORM_MEMORY &&
        !instruction->opcode->element_bits && !instruction->opcode->is_block)
        site->poll = emu_poll_of(key.op);
    emu_site ***chunk = &sites->chunks[site->number / EMU_SITES_PER_CHUNK];
    if (!*chunk)
        *chunk = (emu_site **)wc_realloc(NULL, EMU_SITES_PER_CHUNK, sizeof(emu_site *));
    return (*chunk)[site->number % EMU_SITES_PER_CHUNK] = site;
}

static int compare_hashes(const void *left, const void *right) {
    const emu_site *a = left, *b = right;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

emu_site *emu_site_of(emu_sites *sites, emu_site_cache *cache, const wc_memory_model *model,
                      const emu_wave *wave, const emu_op *op, unsigned bytes) {
    const uint64_t hash = emu_site_hash(wave, op);
    emu_site **cached = &cache->sites[hash % WC_COUNT(cache->sites)];
    if (*cached && (*cached)->hash == hash)
        return *cached;
    const emu_site key = {.hash = hash, .op = op, .bytes = (uint16_t)bytes};
    pthread_mutex_lock(&sites->lock);
    emu_site *const *found = (emu_site *const *)tfind(&key, &sites->by_hash, compare_hashes);
    *cached = found ? *found : sites->count < EMU_MOST_SITES ? add(sites, model, wave, key) : NULL;
    if (!found && *cached)
        tsearch(*cached, &sites->by_hash, compare_hashes);
    pthread_mutex_unlock(&sites->lock);
    return *cached;
}

static bool is_atomic(const emu_site *site, wc_memory_scope scope) {
    if (site->coherence.atomic_scopes >> scope & 1)
        return true;
    return site->coherence.ambiguous_scopes >> scope & 1 && (site->watches || site->was_watched);
}

bool emu_site_acts_atomically(const emu_site *site) {
    return is_atomic(site, WC_MEMORY_WORKGROUP) || site->feeds_atomic;
}

static void note_watcher(emu_site *store, const emu_site *other, wc_memory_scope scope) {
    if (store->use == EMU_SITE_STORES && other->watches && is_atomic(other, scope))
        emu_site_mark(&store->was_watched);
}

bool emu_sites_are_atomic(emu_site *a, emu_site *b, wc_memory_scope scope) {
    if (emu_site_fills(a, b) || emu_site_fills(b, a))
        return false;
    note_watcher(a, b, scope);
    note_watcher(b, a, scope);
    return is_atomic(a, scope) && is_atomic(b, scope);
}

bool emu_site_may_collect_total(const emu_site *read) {
    const bool swaps = read->op->instruction->opcode->atomic.operation == WC_ATOMIC_COMPARE_SWAP;
    return read->is_only_data && read->watches && !swaps && !read->op->check->reads_at_any_time;
}

bool emu_site_collects_total(const emu_site *read, const emu_site *change) {
    return change->use == EMU_SITE_UPDATES && !change->watches && emu_site_may_collect_total(read);
}

bool emu_op_may_acquire(const wc_arch *arch, const emu_op *op) {
    const wc_instruction *instruction = op->instruction;
    const wc_form form = instruction->opcode->form;
    /* What a function does is not known until it is called. */
    if (form == WC_FORM_GRID_BARRIER || form == WC_FORM_CALL || form == WC_FORM_JUMP)
        return true;
    if (instruction->unit == WC_UNIT_DS || instruction->unit == WC_UNIT_SCRATCH)
        return false;
    if (instruction->access != WC_ACCESS_LOAD)
        return instruction->access == WC_ACCESS_ATOMIC_RETURN && !emu_only_draws_slots(op);
    const wc_memory_model model = wc_memory_model_of(arch, true);
    const wc_coherence coherence = wc_coherence_of(&model, instruction);
    return coherence.atomic_scopes || coherence.ambiguous_scopes >> WC_MEMORY_DEVICE & 1;
}

bool emu_op_may_poll_plainly(const wc_arch *arch, const emu_op *op) {
    const wc_instruction *instruction = op->instruction;
    if (instruction->access != WC_ACCESS_LOAD || instruction->opcode->bytes > sizeof(uint64_t) ||
        (instruction->unit != WC_UNIT_GLOBAL && instruction->unit != WC_UNIT_FLAT &&
         instruction->unit != WC_UNIT_BUFFER))
        return false;
    const wc_memory_model model = wc_memory_model_of(arch, false);
    return wc_coherence_of(&model, instruction).ambiguous_scopes && emu_may_poll(op);
}
