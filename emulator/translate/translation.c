#include "translate/translation.h"

#include <pthread.h>
#include <stdlib.h>

#include "arch/emulator_extension.h"
#include "translate/job.h"
#include "translate/source.h"

/* In instructions, of which the interpreter runs some tens of millions in a second. A look in the cache takes
 * a few milliseconds, and compiling takes up to a second. */
enum { WARM_ROUTINE = 1 << 20, WARM_CHUNK = 1 << 17, HOT_ROUTINE = 1 << 24, HOT_CHUNK = 1 << 19 };

typedef enum chunk_state { COLD, BEING_LOOKED_UP, NOT_CACHED, BEING_COMPILED, LOADED, FAILED } chunk_state;

typedef struct chunk {
    chunk_state state;
    uint64_t heat;
    emu_chunk_plan plan;
    wc_text source;
    emu_job *job;
    emu_library library;
    emu_stretch *stretches;
} chunk;

typedef struct translation {
    struct emu_translation head;
    pthread_mutex_t lock;
    size_t chunk_count;
    chunk chunks[];
} translation;

bool emu_can_translate_for(const emu_listener *listeners) {
    for (; listeners && listeners->observer; listeners++)
        if (!listeners->observer->allows_translation)
            return false;
    return emu_host_has_avx2();
}

static void release(struct emu_translation *head) {
    translation *all = (translation *)head;
    for (chunk *part = all->chunks; part < all->chunks + all->chunk_count; part++) {
        emu_job_free(part->job);
        emu_library_free(&part->library);
        emu_chunk_plan_free(&part->plan);
        wc_text_free(&part->source);
        free(part->stretches);
    }
    free(all);
}

static translation *translation_of(emu_routine *routine) {
    struct emu_translation *known = routine->translation;
    if (known)
        return (translation *)known;
    const size_t count = (routine->op_count + EMU_CHUNK_OPS - 1) / EMU_CHUNK_OPS;
    translation *made = wc_calloc(1, sizeof *made + count * sizeof *made->chunks);
    *made = (translation){.head = {release}, .lock = PTHREAD_MUTEX_INITIALIZER, .chunk_count = count};
    if (atomic_compare_exchange_strong(&routine->translation, &known, &made->head))
        return made;
    free(made);
    return (translation *)known;
}

static void write_source(translation *all, size_t index, const emu_routine *routine, const emu_wave *wave) {
    chunk *part = &all->chunks[index];
    if (part->source.length)
        return;
    part->plan = emu_plan_chunk(routine, index, wave->mode);
    emu_write_chunk(&part->plan, &part->source);
}

static void publish(chunk *part, emu_routine *routine) {
    const emu_step *steps = part->plan.steps.items;
    emu_stretch *next = part->stretches = wc_calloc(part->plan.steps.count, sizeof *part->stretches);
    for (const emu_step *step = steps; step < steps + part->plan.steps.count; step++) {
        if (step->stretch_op_count) {
            *next = (emu_stretch){part->library.stretches[next - part->stretches], steps};
            routine->ops[step->first - routine->ops].translated = next++;
        }
    }
    part->state = LOADED;
    wc_text_free(&part->source);
}

static void collect_job(chunk *part, emu_routine *routine) {
    if (!part->job || !emu_job_is_done(part->job, &part->library))
        return;
    emu_job_free(part->job);
    part->job = NULL;
    if (part->library.handle)
        publish(part, routine);
    else
        part->state = part->state == BEING_LOOKED_UP ? NOT_CACHED : FAILED;
}

static void advance(translation *all, size_t index, emu_routine *routine, const emu_wave *wave) {
    chunk *part = &all->chunks[index];
    collect_job(part, routine);
    if (part->state == COLD && part->heat >= WARM_CHUNK) {
        write_source(all, index, routine, wave);
        part->job = emu_job_start(part->source.data, routine->wave_size, false);
        part->state = BEING_LOOKED_UP;
    } else if (part->state == NOT_CACHED && part->heat >= HOT_CHUNK && routine->heat >= HOT_ROUTINE) {
        part->job = emu_job_start(part->source.data, routine->wave_size, true);
        part->state = part->job ? BEING_COMPILED : NOT_CACHED;
    }
}

void emu_heat_up(const emu_wave *wave, const emu_op *first, uint64_t count, unsigned weight) {
    emu_routine *routine = first->block->routine;
    if (atomic_fetch_add_explicit(&routine->heat, count * weight, memory_order_relaxed) < WARM_ROUTINE)
        return;
    translation *all = translation_of(routine);
    /* It is only a sample, which no thread need wait to give. */
    if (pthread_mutex_trylock(&all->lock) != 0)
        return;
    const size_t start = (size_t)(first - routine->ops), end = start + count;
    for (size_t index = start / EMU_CHUNK_OPS; index * EMU_CHUNK_OPS < end; index++) {
        all->chunks[index].heat +=
            (WC_MIN(end, (index + 1) * EMU_CHUNK_OPS) - WC_MAX(start, index * EMU_CHUNK_OPS)) * weight;
        advance(all, index, routine, wave);
    }
    pthread_mutex_unlock(&all->lock);
}

const emu_stretch *emu_translate_now(const emu_wave *wave, const emu_op *op) {
    emu_routine *routine = op->block->routine;
    const size_t place = (size_t)(op - routine->ops), index = place / EMU_CHUNK_OPS;
    if (place == routine->op_count)
        return NULL;
    translation *all = translation_of(routine);
    chunk *part = &all->chunks[index];
    wc_error error;
    pthread_mutex_lock(&all->lock);
    if (part->state != LOADED) {
        emu_job_free(part->job);
        part->job = NULL;
        part->state = COLD;
        write_source(all, index, routine, wave);
        emu_toolchain toolchain;
        emu_toolchain_find(&toolchain);
        if (emu_library_make(&toolchain, part->source.data, routine->wave_size, true, &part->library, &error))
            publish(part, routine);
        emu_toolchain_free(&toolchain);
    }
    const bool is_loaded = part->state == LOADED;
    pthread_mutex_unlock(&all->lock);
    if (!is_loaded)
        emu_fault(wave, op, EMU_NOT_MODELLED, EMU_NO_LANE,
                  WC_ENVIRONMENT_JIT " is `always`, and this cannot be compiled: %s", error.message);
    return op->translated;
}
