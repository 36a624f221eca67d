#include "runtime/causes.h"

#include <stdlib.h>
#include <string.h>

#include "emulator/suppressions.h"
#include "runtime/report.h"
#include "support/random.h"

/* A place in the kernel as if every call were inlined: addresses from the outermost call in, then zeros. */
typedef struct position {
    uint64_t addresses[EMU_DEEPEST_CALL + 1];
} position;

/* Where one barrier, wait or nop would mend all of a cause's findings. */
typedef struct emu_gap {
    emu_finding_kind kind;
    uint64_t barrier;
    bool was_in_flight; /* a wait is the remedy for such a race, and does nothing for a missing barrier */
    position start, end;
} emu_gap;

static position position_of(uint64_t address, const emu_callers *callers) {
    position place = {0};
    for (unsigned i = 0; i < callers->count; i++)
        place.addresses[i] = callers->addresses[callers->count - 1 - i];
    place.addresses[callers->count] = address;
    return place;
}

static int compare(const position *a, const position *b) {
    for (size_t i = 0; i < WC_COUNT(a->addresses); i++)
        if (a->addresses[i] != b->addresses[i])
            return a->addresses[i] < b->addresses[i] ? -1 : 1;
    return 0;
}

/* Either of two racing instructions may have run first. */
static emu_gap gap_of(const emu_finding *finding) {
    const position here = position_of(finding->address, &finding->callers);
    const position other =
        position_of(finding->producer_address,
                    finding->kind == EMU_MISSING_WAIT || finding->kind == EMU_MISSING_WAIT_STATES
                        ? &finding->callers
                        : &finding->producer_callers);
    const bool is_forward = compare(&other, &here) < 0;
    return (emu_gap){finding->kind, finding->barrier, finding->was_in_flight, is_forward ? other : here,
                     is_forward ? here : other};
}

/* Narrows `known` to what it shares with `gap`, if anything. */
static bool share(emu_gap *known, const emu_gap *gap) {
    const bool share_an_end = !compare(&known->start, &gap->start) || !compare(&known->end, &gap->end);
    const bool overlap = compare(&known->start, &gap->end) < 0 && compare(&gap->start, &known->end) < 0;
    if (known->kind != gap->kind || known->was_in_flight != gap->was_in_flight ||
        !(share_an_end || (overlap && known->barrier == gap->barrier)))
        return false;
    if (overlap && compare(&known->start, &gap->start) < 0)
        known->start = gap->start;
    if (overlap && compare(&gap->end, &known->end) < 0)
        known->end = gap->end;
    return true;
}

static bool add_gap(emu_causes *causes, emu_gap gap) {
    for (size_t i = 0; i < causes->gaps.count; i++)
        if (share(&causes->gaps.items[i], &gap))
            return false;
    WC_PUSH(&causes->gaps, gap);
    return true;
}

static bool add_key(emu_causes *causes, emu_finding_kind kind, uint64_t hash) {
    const uint64_t key = wc_mix64(hash) + kind;
    for (size_t i = 0; i < causes->keys.count; i++)
        if (causes->keys.items[i] == key)
            return false;
    WC_PUSH(&causes->keys, key);
    return true;
}

static uint64_t hash_place(uint64_t address, const emu_callers *callers) {
    uint64_t hash = wc_mix64(address);
    for (unsigned i = 0; i < callers->count; i++)
        hash = wc_mix64(hash + callers->addresses[i]);
    return hash;
}

/* An update that lacks its lock races with every update of the word, itself included. */
static bool add_updates(emu_causes *causes, const emu_finding *finding) {
    const uint64_t own = hash_place(finding->update, &finding->callers);
    const uint64_t other = hash_place(finding->producer_update, &finding->producer_callers);
    const bool is_own_new = add_key(causes, finding->kind, own);
    return (own == other || add_key(causes, finding->kind, other)) && is_own_new;
}

bool emu_causes_add(emu_causes *causes, const emu_finding *finding, const emu_module *module) {
    const emu_finding_kind kind = finding->kind;
    if (kind == EMU_STREAM_RACE)
        return add_key(
            causes, kind,
            wc_hash_string(wc_mix64(finding->address) + finding->producer_address, finding->other_kernel));
    if (causes->is_misled && (kind == EMU_LDS_RACE || kind == EMU_GLOBAL_RACE || finding->may_follow_race) &&
        !emu_finding_ends_launch(kind))
        return false;
    causes->has_race |= kind == EMU_LDS_RACE && !finding->may_follow_race;
    causes->is_misled |= finding->misleads;
    const uint64_t places = hash_place(finding->address, &finding->callers) +
                            hash_place(finding->producer_address, &finding->producer_callers);
    if (!add_key(causes, kind, wc_hash_string(places, finding->instruction)))
        return false;
    /* One number in the descriptor is too small for all that have the same remedy. */
    const char *remedy = strrchr(finding->message, ';');
    if (kind == EMU_BEYOND_DESCRIPTOR && remedy)
        return add_key(causes, kind, wc_hash_string(0, remedy));

    const bool has_new_updates = !finding->update || add_updates(causes, finding);
    /* An unrolled loop has one pair of lines in many places. */
    const uint64_t here = emu_hash_own_lines(module, finding->address, &finding->callers);
    const uint64_t other = emu_hash_own_lines(module, finding->producer_address, &finding->producer_callers);
    /* One load of unset memory has many uses, and so has one variable. */
    if (kind == EMU_UNSET_VALUE && finding->producer_address)
        return add_key(causes, kind,
                       other ? ~other : hash_place(finding->producer_address, &finding->producer_callers));
    if (kind == EMU_UNSET_VALUE && remedy && !add_key(causes, kind, wc_hash_string(0, remedy)))
        return false;
    const bool has_new_lines = !here || add_key(causes, kind, here + other);
    const bool has_new_gap = !finding->producer_address || add_gap(causes, gap_of(finding));
    return has_new_updates && has_new_lines && has_new_gap;
}

bool emu_causes_may_explain(const emu_causes *causes, const emu_finding *finding) {
    const bool is_fault = emu_finding_ends_launch(finding->kind) && finding->kind != EMU_NOT_MODELLED;
    return causes->has_race && (finding->may_follow_race || is_fault);
}

void emu_causes_free(emu_causes *causes) {
    free(causes->keys.items);
    free(causes->gaps.items);
    *causes = (emu_causes){0};
}
