/* The byte-by-byte record of LDS accesses, and the verdict on two that meet. */
#include <string.h>

#include "checks/state.h"
#include "support/text.h"

#define USE_BIT(use) (1U << (use))

/* For each use, the uses that it races with, and those whose waves it learns from if it returns a value. */
static const struct {
    const char *verb;
    unsigned races_with, learns_from;
} uses[EMU_LDS_USES] = {
    [EMU_LDS_READ] = {"read", USE_BIT(EMU_LDS_WRITE) | USE_BIT(EMU_LDS_ATOMIC), 0},
    [EMU_LDS_WRITE] = {"written", USE_BIT(EMU_LDS_READ) | USE_BIT(EMU_LDS_WRITE) | USE_BIT(EMU_LDS_ATOMIC),
                       0},
    [EMU_LDS_ATOMIC] = {"updated", USE_BIT(EMU_LDS_READ) | USE_BIT(EMU_LDS_WRITE),
                        USE_BIT(EMU_LDS_ATOMIC) | USE_BIT(EMU_LDS_SYNCHRONISE)},
    [EMU_LDS_SYNCHRONISE] = {"used", 0,
                             USE_BIT(EMU_LDS_WRITE) | USE_BIT(EMU_LDS_ATOMIC) | USE_BIT(EMU_LDS_SYNCHRONISE)},
};

/* The running access, at one byte, and an earlier one there. */
typedef struct meeting {
    emu_wave *wave;
    const emu_op *op;
    emu_lds_use use, earlier_use;
    unsigned lane, earlier_wave;
    uint32_t address;
    uint64_t earlier;
    bool reported;
} meeting;

static emu_wave_lds *wave_lds(const emu_group *group, unsigned wave) {
    return &group->check->waves[wave].lds;
}

/* 0 if there is none. */
static uint64_t stamp_at(const emu_group *group, unsigned wave, emu_lds_use use, uint32_t address) {
    const bool has_any = group->check->lds.cells[address / 4].waves[use] >> wave & 1;
    return has_any ? wave_lds(group, wave)->stamps[use][address] : 0;
}

static const emu_op *op_of(const emu_group *group, uint64_t stamp) {
    const emu_op *op = NULL;
    for (size_t i = 0; !op && i < group->check->lds.routines.count; i++)
        op = emu_routine_op_at(group->check->lds.routines.items[i], emu_stamp_address(stamp));
    return op;
}

/* The earlier wave's signal of the barrier that the running one passed last. */
static const emu_lds_signal *last_signal(const meeting *met) {
    return &wave_lds(met->wave->group, met->earlier_wave)
                ->signals[met->wave->check->lds.passed % EMU_BARRIERS_KEPT];
}

static bool precedes_barrier(const meeting *met) {
    return emu_stamp_ticket(met->earlier) <= last_signal(met)->issued[emu_stamp_queue(met->earlier)];
}

static void describe_remedy(const meeting *met, wc_text *text) {
    const emu_scoreboard *board = &met->wave->group->check->waves[met->earlier_wave].scoreboard;
    const wc_wait_class queue = emu_stamp_queue(met->earlier);
    const uint64_t ticket = emu_stamp_ticket(met->earlier);
    if (met->earlier_wave == met->wave->index) {
        wc_text_printf(text, ", which may not have finished; put `%s` before this instruction",
                       emu_scoreboard_remedy(board, queue, ticket).text);
        return;
    }
    const emu_lds_signal *signal = last_signal(met);
    if (!precedes_barrier(met)) {
        wc_text_printf(text, ", and no barrier orders the two; put one between them, with `%s` before it",
                       wc_wait_spell(&board->model, board->model.counter[queue], 0).text);
        return;
    }
    const unsigned count = wc_wait_weakest(&board->model, queue, (unsigned)(signal->issued[queue] - ticket));
    wc_text_printf(text, ", which was still in flight at `%s` at 0x%llx; put `%s` before that barrier",
                   signal->op->instruction->text, (unsigned long long)signal->op->address,
                   wc_wait_spell(&board->model, board->model.counter[queue], count).text);
}

static void report(meeting *met) {
    const emu_op *producer = op_of(met->wave->group, met->earlier);
    const bool is_own = met->earlier_wave == met->wave->index;
    const bool both_write = met->use == EMU_LDS_WRITE && met->earlier_use == EMU_LDS_WRITE;
    wc_text text = {0};
    wc_text_printf(&text, "LDS byte 0x%x is %s here, and %s%s by ", met->address, uses[met->use].verb,
                   uses[met->earlier_use].verb, both_write && !is_own ? " with another value" : "");
    wc_text_printf(&text, is_own ? "this wave's " : "wave %u's ", met->earlier_wave);
    wc_text_printf(&text, "`%s` at 0x%llx", producer ? producer->instruction->text : "instruction",
                   (unsigned long long)emu_stamp_address(met->earlier));
    describe_remedy(met, &text);
    emu_report(met->wave, met->op, producer, is_own ? EMU_MISSING_WAIT : EMU_LDS_RACE, (int)met->lane, "%s",
               wc_text_string(&text));
    wc_text_free(&text);
    met->reported = true;
}

static bool is_copy(uint64_t stamp) {
    return emu_stamp_queue(stamp) != WC_CLASS_DS && emu_stamp_queue(stamp) != WC_CLASS_FLAT_DS;
}

static void note_overwrite(const meeting *met) {
    WC_PUSH(&met->wave->check->lds.overwrites,
            (emu_lds_overwrite){met->earlier, met->address, met->wave->group->lds[met->address],
                                (uint8_t)met->earlier_wave, (uint8_t)met->lane});
}

/* A wave's own LDS instructions stay in order; only a copy runs beside them. */
static void meet_own(meeting *met, uint64_t stamp) {
    const wc_wait_class queue = emu_stamp_queue(met->earlier);
    if (is_copy(met->earlier) && queue != emu_stamp_queue(stamp) &&
        emu_stamp_ticket(met->earlier) > met->wave->check->scoreboard.queues[queue].done &&
        (uses[met->use].races_with & USE_BIT(met->earlier_use) || met->use == EMU_LDS_SYNCHRONISE))
        report(met);
}

/* Waves may all write one value and read it back: the writes are compared with one another instead. */
static bool reads_own_write(const meeting *met) {
    const emu_group *group = met->wave->group;
    const bool reads_now = met->use == EMU_LDS_READ;
    if ((reads_now ? met->earlier_use : met->use) != EMU_LDS_WRITE)
        return false;
    const unsigned reader = reads_now ? met->wave->index : met->earlier_wave;
    const uint64_t write = stamp_at(group, reader, EMU_LDS_WRITE, met->address);
    return !emu_lds_is_published(wave_lds(group, reader), write, met->wave->check->lds.passed) &&
           !is_copy(write) &&
           (reads_now || emu_stamp_queue(write) != emu_stamp_queue(met->earlier) || write < met->earlier);
}

static void meet_other(meeting *met) {
    emu_wave_lds *own = &met->wave->check->lds;
    uint64_t *acquired = &own->acquired[met->earlier_wave][emu_stamp_queue(met->earlier)];
    if (emu_lds_is_published(wave_lds(met->wave->group, met->earlier_wave), met->earlier, own->passed) ||
        emu_stamp_ticket(met->earlier) <= *acquired)
        return;
    /* A write before a barrier sets a lock up; it does not hand one over. */
    const bool is_late_setup = met->earlier_use == EMU_LDS_WRITE && precedes_barrier(met);
    if (!(uses[met->use].races_with & USE_BIT(met->earlier_use)) && !is_late_setup) {
        /* LDS serves each wave in order, so all that the other did before this is over. */
        *acquired = emu_stamp_ticket(met->earlier);
        own->has_acquired = true;
    } else if (met->use == EMU_LDS_WRITE && met->earlier_use == EMU_LDS_WRITE) {
        note_overwrite(met);
    } else if ((met->use != EMU_LDS_READ && met->earlier_use != EMU_LDS_READ) || !reads_own_write(met)) {
        report(met);
    }
}

/* Meets one wave's stamps for one use in one dword, and drops them if every wave knows that they are over. */
static void meet_stamps(meeting *met, const emu_lds_access *access, uint32_t dword) {
    emu_group_lds *lds = &met->wave->group->check->lds;
    const emu_wave_lds *owner = wave_lds(met->wave->group, met->earlier_wave);
    bool any_live = false;
    for (met->address = 4 * dword; met->address < 4 * dword + 4 && !met->reported; met->address++) {
        met->earlier = owner->stamps[met->earlier_use][met->address];
        if (emu_lds_is_published(owner, met->earlier, lds->settled))
            continue;
        any_live = true;
        if (met->address - access->addresses[met->lane] >= access->bytes)
            continue;
        if (met->earlier_wave == access->wave)
            meet_own(met, access->stamp);
        else
            meet_other(met);
    }
    if (!any_live)
        lds->cells[dword].waves[met->earlier_use] &= ~(1U << met->earlier_wave);
}

static void meet_cell(meeting *met, const emu_lds_access *access, uint32_t dword,
                      const emu_lds_cell *relevant) {
    const emu_lds_cell *cell = &met->wave->group->check->lds.cells[dword];
    for (met->earlier_use = 0; met->earlier_use < EMU_LDS_USES; met->earlier_use++) {
        uint32_t waves = cell->waves[met->earlier_use] & relevant->waves[met->earlier_use];
        for (; waves && !met->reported; waves &= waves - 1) {
            met->earlier_wave = (unsigned)__builtin_ctz(waves);
            meet_stamps(met, access, dword);
        }
    }
}

static bool intersect(const emu_lds_cell *a, const emu_lds_cell *b) {
    uint64_t x[2], y[2];
    memcpy(x, a, sizeof x);
    memcpy(y, b, sizeof y);
    return (x[0] & y[0]) | (x[1] & y[1]);
}

void emu_lds_compare(emu_wave *wave, const emu_op *op, const emu_lds_access *access) {
    const emu_group_lds *lds = &wave->group->check->lds;
    const unsigned met_uses = uses[access->use].races_with |
                              (op->check->registers.result.count ? uses[access->use].learns_from : 0);
    emu_lds_cell relevant;
    for (unsigned use = 0; use < EMU_LDS_USES; use++)
        relevant.waves[use] = !(met_uses & USE_BIT(use)) ? 0
                              : lds->has_copies          ? UINT32_MAX
                                                         : ~(1U << wave->index);

    meeting met = {.wave = wave, .op = op, .use = access->use};
    uint32_t previous = UINT32_MAX;
    for (uint64_t left = access->active; left; left &= left - 1) {
        const unsigned lane = (unsigned)__builtin_ctzll(left);
        const uint32_t address = access->addresses[lane];
        if (address == previous)
            continue;
        previous = address;
        for (uint32_t dword = address / 4; dword <= (address + access->bytes - 1) / 4; dword++) {
            if (!intersect(&lds->cells[dword], &relevant))
                continue;
            met.lane = lane;
            meet_cell(&met, access, dword, &relevant);
            if (met.reported)
                return;
        }
    }
}

/* A wave that writes a byte twice between barriers cannot be said to write "the same value" as another,
 * unless both of its own agree. */
static uint64_t stamp_rewrite(emu_group *group, const emu_lds_access *access, uint32_t address,
                              uint64_t earlier) {
    emu_wave_lds *own = wave_lds(group, access->wave);
    if (emu_lds_is_published(own, earlier, own->passed))
        return access->stamp;
    /* Of lanes that write one byte together, only the winner counts. */
    if (!(earlier & EMU_STAMP_VARIED) && earlier != access->stamp)
        WC_PUSH(&own->overwrites,
                (emu_lds_overwrite){earlier, address, group->lds[address], (uint8_t)access->wave, 0});
    return access->stamp | (earlier & EMU_STAMP_VARIED);
}

static void record_bytes(emu_group *group, const emu_lds_access *access, uint32_t start, uint32_t end) {
    uint64_t *stamps = wave_lds(group, access->wave)->stamps[access->use];
    for (uint32_t address = start; address < end; address++) {
        if (access->use == EMU_LDS_WRITE)
            stamps[address] = stamp_rewrite(group, access, address, stamps[address]);
        else if (stamps[address] < access->stamp ||
                 emu_stamp_queue(stamps[address]) != emu_stamp_queue(access->stamp))
            stamps[address] = access->stamp; /* reads can arrive here out of order */
    }
}

void emu_lds_record(emu_group *group, const emu_lds_access *access) {
    emu_group_lds *lds = &group->check->lds;
    emu_wave_lds *own = wave_lds(group, access->wave);
    const emu_lds_use use = access->use;
    if (!own->stamps[use])
        own->stamps[use] = wc_realloc(NULL, group->launch->lds_bytes + 4, sizeof(uint64_t));
    lds->low = WC_MIN(lds->low, access->low);
    lds->high = WC_MAX(lds->high, access->high);

    const uint32_t bit = 1U << access->wave;
    const uint64_t stamp = access->stamp;
    for (uint64_t left = access->active; left; left &= left - 1) {
        const uint32_t start = access->addresses[__builtin_ctzll(left)], end = start + access->bytes;
        for (uint32_t first = start & ~3U; first < end; first += 4) {
            uint64_t *stamps = own->stamps[use] + first;
            uint32_t *waves = &lds->cells[first / 4].waves[use];
            const bool is_whole = first >= start && first + 4 <= end;
            /* The usual case: one earlier access, which this one simply replaces, wrote all four stamps. */
            const bool is_plain =
                !(*waves & bit) ||
                (is_whole && stamps[0] == stamps[1] && stamps[0] == stamps[2] && stamps[0] == stamps[3] &&
                 (use == EMU_LDS_WRITE ? emu_lds_is_published(own, stamps[0], own->passed)
                                       : stamps[0] <= stamp));
            if (is_plain)
                stamps[0] = stamps[1] = stamps[2] = stamps[3] = is_whole ? stamp : 0;
            if (!is_plain || !is_whole)
                record_bytes(group, access, WC_MAX(first, start), WC_MIN(first + 4, end));
            *waves |= bit;
        }
    }
}

void emu_lds_judge_overwrites(emu_wave *wave, const emu_op *op) {
    emu_wave_lds *own = &wave->check->lds;
    meeting met = {.wave = wave, .op = op, .use = EMU_LDS_WRITE, .earlier_use = EMU_LDS_WRITE};
    for (size_t i = 0; i < own->overwrites.count; i++) {
        const emu_lds_overwrite *overwrite = &own->overwrites.items[i];
        if (wave->group->lds[overwrite->address] == overwrite->old_value &&
            !(overwrite->earlier & EMU_STAMP_VARIED))
            continue;
        if (overwrite->earlier_wave == wave->index) {
            own->stamps[EMU_LDS_WRITE][overwrite->address] |= EMU_STAMP_VARIED;
        } else if (!met.reported) {
            met.lane = overwrite->lane;
            met.earlier_wave = overwrite->earlier_wave;
            met.address = overwrite->address;
            met.earlier = overwrite->earlier;
            report(&met);
        }
    }
    own->overwrites.count = 0;
}
