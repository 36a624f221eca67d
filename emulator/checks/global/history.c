#include "checks/global/history.h"

#include <stdlib.h>
#include <string.h>

#include "emulator/writer.h"

enum { MOST_RECORDS = 1024, MOST_BYTES = 64 << 20 };

/* An instruction that changes memory. The module may be gone before the question comes, so this is a copy. */
typedef struct place {
    char *instruction;
    uint64_t address;
    emu_callers callers;
    unsigned bytes;
} place;

typedef struct record {
    const char *other; /* with the range; or a launch, with the rest */
    uint64_t start, size;
    emu_shadow *shadow;
    char *kernel;
    const emu_module *module;
    uint32_t groups[3];
    place **places; /* by the site's number; null for a load */
    unsigned place_count;
} record;

static struct {
    pthread_mutex_t lock;
    record records[MOST_RECORDS]; /* a ring */
    size_t first, end, bytes;
} history = {.lock = PTHREAD_MUTEX_INITIALIZER};

static record *record_at(size_t index) {
    return &history.records[index % MOST_RECORDS];
}

static size_t bytes_of(const record *kept) {
    return kept->shadow ? emu_shadow_size(kept->shadow) + kept->place_count * sizeof(place) : 0;
}

static void forget_oldest(void) {
    record *oldest = record_at(history.first++);
    history.bytes -= bytes_of(oldest);
    for (unsigned i = 0; i < oldest->place_count; i++) {
        if (oldest->places[i])
            free(oldest->places[i]->instruction);
        free(oldest->places[i]);
    }
    free((void *)oldest->places);
    free(oldest->kernel);
    emu_shadow_free(oldest->shadow);
}

static void add(record added) {
    pthread_mutex_lock(&history.lock);
    while (history.end - history.first == MOST_RECORDS ||
           (added.shadow && history.first < history.end && history.bytes + bytes_of(&added) > MOST_BYTES))
        forget_oldest();
    *record_at(history.end++) = added;
    history.bytes += bytes_of(&added);
    pthread_mutex_unlock(&history.lock);
}

static place *place_of(const emu_site *site) {
    if (site->use != EMU_SITE_STORES && site->use != EMU_SITE_UPDATES)
        return NULL;
    place *made = wc_calloc(1, sizeof *made);
    *made = (place){wc_strdup(site->op->instruction->text), site->op->address, site->callers, site->bytes};
    return made;
}

void emu_history_add(const emu_launch_global *launch) {
    const emu_launch *request = launch->grid->launch;
    if (!request->settings.remembers_writers || launch->has_stopped) {
        emu_shadow_free(launch->shadow);
        /* What it wrote is not known, so nothing earlier can be trusted. */
        if (request->settings.remembers_writers)
            emu_writers_note(0, UINT64_MAX, NULL);
        return;
    }
    record added = {.shadow = launch->shadow,
                    .kernel = wc_strdup(request->kernel->name),
                    .module = request->kernel->module,
                    .places = (place **)wc_calloc(launch->sites->count, sizeof(place *)),
                    .place_count = launch->sites->count};
    memcpy(added.groups, launch->grid->groups, sizeof added.groups);
    for (unsigned i = 0; i < added.place_count; i++)
        added.places[i] = place_of(emu_site_numbered(launch->sites, i));
    add(added);
}

void emu_writers_note(uint64_t start, uint64_t size, const char *what) {
    add((record){.other = what, .start = start, .size = size});
}

void emu_writers_forget_module(const emu_module *module) {
    pthread_mutex_lock(&history.lock);
    for (size_t i = history.first; i < history.end; i++)
        if (record_at(i)->module == module)
            record_at(i)->module = NULL;
    pthread_mutex_unlock(&history.lock);
}

static bool find_in_launch(const record *launch, uint64_t address, emu_writer *writer) {
    emu_entries entries;
    emu_line_read(emu_shadow_find(launch->shadow, address), &entries);
    const unsigned byte = address % EMU_LINE_BYTES;
    uint64_t lanes = UINT64_MAX;
    EMU_FOR_ENTRIES(entry, &entries)
        if (entry->site == EMU_LANES_SITE && entry->bytes >> byte & 1)
            lanes = entry->lanes;
    for (unsigned i = entries.count; i-- > 0;) {
        const emu_touch *touch = &entries.items[i];
        if (!touch->changes || !(touch->bytes >> byte & 1))
            continue;
        const place *site = launch->places[touch->site];
        for (unsigned rank = emu_touch_lane(touch, byte, site->bytes); rank && lanes & (lanes - 1); rank--)
            lanes &= lanes - 1;
        *writer = (emu_writer){.place = {.kernel = launch->kernel,
                                         .address = site->address,
                                         .instruction = site->instruction,
                                         .callers = site->callers,
                                         .wave = touch->wave % EMU_MAX_WAVES,
                                         .lane = __builtin_ctzll(lanes)},
                               .module = launch->module};
        emu_place_workgroup(launch->groups, touch->wave, writer->place.workgroup);
        return true;
    }
    return false;
}

bool emu_last_writer(uint64_t address, void (*receive)(const emu_writer *writer, void *context),
                     void *context) {
    emu_writer writer = {0};
    bool found = false;
    pthread_mutex_lock(&history.lock);
    for (size_t i = history.end; !found && i-- > history.first;) {
        const record *kept = record_at(i);
        found = kept->shadow ? find_in_launch(kept, address, &writer) : address - kept->start < kept->size;
        writer.other = found ? kept->other : NULL;
    }
    const bool is_known = writer.other || writer.place.kernel;
    if (is_known)
        receive(&writer, context);
    pthread_mutex_unlock(&history.lock);
    return is_known;
}
