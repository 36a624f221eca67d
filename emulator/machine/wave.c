#include "machine/wave.h"

#include <string.h>

#include "machine/grid.h"
#include "support/clock.h"
#include "support/random.h"

static _Atomic uint64_t ticks_left_out;

uint64_t emu_clock(void) {
    return wc_now_nanoseconds() / 10 - ticks_left_out;
}

uint64_t emu_read_clock(const emu_wave *wave) {
    const uint64_t minute = 6000000000;
    uint64_t *lead = &wave->group->worker->grid->clock_lead;
    if (*lead)
        *lead += WC_MIN(*lead, minute);
    return emu_clock() + *lead;
}

void emu_clock_set_back(uint64_t reading) {
    ticks_left_out += emu_clock() - reading;
}

void emu_clock_catch_up(void) {
    ticks_left_out = 0;
}

static void wake_from_named_barrier(emu_wave *wave) {
    const uint32_t completions = wave->group->named_barriers[wave->joined.barrier].completions;
    if (completions == wave->joined.completions_seen)
        return;
    wave->joined = (emu_membership){.barrier = wave->joined.barrier, .completions_seen = completions};
    wave->state = EMU_WAVE_READY;
    EMU_NOTIFY(wave->listeners, named_barrier, wave, wave->next - 1, wave->joined.barrier, EMU_NAMED_PASSED);
}

void emu_wake(emu_wave *wave) {
    if (wave->joined.is_waiting) {
        wake_from_named_barrier(wave);
    } else if (wave->state == EMU_WAVE_AT_BARRIER &&
               wave->group->barriers_completed > wave->barriers_passed) {
        wave->barriers_passed++;
        wave->state = EMU_WAVE_READY;
        EMU_NOTIFY(wave->listeners, barrier, wave, wave->next - 1, EMU_BARRIER_PASSED);
    } else if (wave->state == EMU_WAVE_YIELDED) {
        wave->state = EMU_WAVE_READY;
    }
}

void emu_wave_copy(emu_wave *to, const emu_wave *from) {
    const emu_allocation *allocation = &from->group->worker->grid->allocation;
    memcpy(to->v, from->v, allocation->vgprs * sizeof(emu_vgpr));
    memcpy(to->v + EMU_FIRST_AGPR, from->v + EMU_FIRST_AGPR, allocation->agprs * sizeof(emu_vgpr));
    _Static_assert(offsetof(emu_wave, v) == 0, "all else follows the VGPRs");
    memcpy((char *)to + sizeof to->v, (const char *)from + sizeof from->v, sizeof *from - sizeof from->v);
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    uint64_t sum = 0, word = 0;
    for (size_t at = 0; at < size; at += sizeof word) {
        memcpy(&word, (const uint8_t *)bytes + at, size - at < sizeof word ? sizeof(uint32_t) : sizeof word);
        const unsigned __int128 product =
            (unsigned __int128)(word ^ at * 0xd6e8feb86659fd93U) * 0x9e3779b97f4a7c15U;
        sum += (uint64_t)product ^ (uint64_t)(product >> 64);
    }
    return wc_mix64(hash + sum);
}

uint64_t emu_wave_fingerprint(const emu_wave *wave, uint64_t hash) {
    const emu_allocation *allocation = &wave->group->worker->grid->allocation;
    hash = hash_bytes(hash + (uintptr_t)wave->next + wave->state, wave->s, sizeof wave->s);
    hash = hash_bytes(hash, wave->v, allocation->vgprs * sizeof(emu_vgpr));
    hash = hash_bytes(hash, &wave->v[EMU_FIRST_AGPR], allocation->agprs * sizeof(emu_vgpr));
    return hash_bytes(hash, wave->scratch, (size_t)wave->scratch_bytes * wave->lanes);
}

uint64_t emu_group_fingerprint(const emu_group *group) {
    uint64_t hash = hash_bytes(group->barrier_arrivals, group->lds, group->lds_bytes);
    for (unsigned i = 0; i < group->wave_count; i++)
        hash = emu_wave_fingerprint(group->waves[i], hash);
    return hash;
}
