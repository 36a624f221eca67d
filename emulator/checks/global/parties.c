#include "checks/global/parties.h"

#include <stdlib.h>
#include <string.h>

#include "support/random.h"

enum {
    MOST_ENCOUNTERS = 1 << 13, /* of one site */
    MOST_LINKED = 16,          /* workgroups, in a party of several words */
};

static bool is_sampled(const emu_site *site, uint32_t hash) {
    return hash >= atomic_load_explicit(&site->least_sampled_hash, memory_order_relaxed);
}

/* Half of the words go, and those that stay keep all their encounters. */
static void thin_out(emu_site *site) {
    site->least_sampled_hash += ((UINT64_C(1) << 32) - site->least_sampled_hash + 1) / 2;
    size_t kept = 0;
    for (size_t i = 0; i < site->encounters.count; i++)
        if (is_sampled(site, site->encounters.items[i].hash))
            site->encounters.items[kept++] = site->encounters.items[i];
    site->encounters.count = kept;
}

/* A wave that waits meets the same workgroup again and again. */
static bool is_recent(const emu_site *site, const emu_encounter *encounter) {
    enum { RECENT = 8 };
    const size_t count = site->encounters.count;
    for (size_t i = count - WC_MIN(count, (size_t)RECENT); i < count; i++) {
        const emu_encounter *other = &site->encounters.items[i];
        if (other->word == encounter->word && !memcmp(other->groups, encounter->groups, sizeof other->groups))
            return true;
    }
    return false;
}

void emu_note_encounter(emu_launch_global *launch, emu_site *site, emu_encounter encounter) {
    if (!is_sampled(site, encounter.hash))
        return;
    pthread_mutex_lock(&launch->lock);
    if (!is_recent(site, &encounter))
        WC_PUSH(&site->encounters, encounter);
    while (site->encounters.count > MOST_ENCOUNTERS)
        thin_out(site);
    pthread_mutex_unlock(&launch->lock);
}

typedef struct guest {
    uint64_t party; /* a word's address, or the number of a workgroup that leads linked ones */
    uint32_t group;
    uint64_t readers; /* a bit for each site that reads there, by its hash */
} guest;

typedef WC_LIST(guest) guest_list;

static int compare(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int compare_guests(const void *left, const void *right) {
    const guest *a = left, *b = right;
    return a->party != b->party ? compare(a->party, b->party) : compare(a->group, b->group);
}

/* By party, and with each workgroup once in each. */
static void sort_guests(guest_list *guests) {
    if (!guests->count)
        return;
    qsort(guests->items, guests->count, sizeof(guest), compare_guests);
    guest *last = guests->items;
    for (const guest *it = last + 1; it < guests->items + guests->count; it++) {
        if (compare_guests(it, last))
            *++last = *it;
        last->readers |= it->readers;
    }
    guests->count = (size_t)(last + 1 - guests->items);
}

static guest_list list_guests(const emu_sites *sites) {
    guest_list guests = {0};
    for (unsigned number = 0; number < sites->count; number++) {
        const emu_site *site = emu_site_numbered(sites, number);
        const uint64_t reader = (uint64_t)site->met_in_launch << wc_mix64(site->op->address) % 64;
        for (size_t i = 0; i < site->encounters.count; i++) {
            const emu_encounter *it = &site->encounters.items[i];
            WC_PUSH(&guests, ((guest){it->word, it->groups[0], reader}));
            WC_PUSH(&guests, ((guest){it->word, it->groups[1], reader}));
        }
    }
    sort_guests(&guests);
    return guests;
}

/* Of the party whose first guest that is. */
static size_t party_size(const guest_list *guests, size_t first) {
    size_t end = first;
    while (end < guests->count && guests->items[end].party == guests->items[first].party)
        end++;
    return end - first;
}

/* A union-find forest, in which all start as zero. */
typedef struct link {
    uint32_t leader_plus_one, followers;
} link;

static uint32_t leader_of(const link *links, uint32_t group) {
    while (links[group].leader_plus_one)
        group = links[group].leader_plus_one - 1;
    return group;
}

static void unite(link *links, uint32_t one, uint32_t other) {
    const uint32_t a = leader_of(links, one), b = leader_of(links, other);
    const uint32_t leader = links[a].followers >= links[b].followers ? a : b, follower = a + b - leader;
    if (a == b)
        return;
    links[leader].followers += 1 + links[follower].followers;
    links[follower].leader_plus_one = leader + 1;
}

/* A workgroup may wait for the flags of several others. A word that many share links nobody. */
static void merge_linked(guest_list *guests, uint64_t group_count) {
    link *links = wc_calloc(group_count, sizeof *links);
    for (size_t first = 0, size = 0; first < guests->count; first += size) {
        size = party_size(guests, first);
        for (size_t i = 1; i < size && size <= MOST_LINKED; i++)
            unite(links, guests->items[first].group, guests->items[first + i].group);
    }
    for (size_t first = 0, size = 0; first < guests->count; first += size) {
        size = party_size(guests, first);
        const uint32_t leader = leader_of(links, guests->items[first].group);
        for (size_t i = 0; i < size && size <= MOST_LINKED && links[leader].followers < MOST_LINKED; i++)
            guests->items[first + i].party = leader;
    }
    free(links);
    sort_guests(guests);
}

/* Parties of one kind have one size, and meet at the same instructions. */
typedef struct candidate {
    const guest *guests;
    unsigned count;
    uint64_t kind, identity;
    size_t rank, peers; /* within its kind */
} candidate;

typedef WC_LIST(candidate) candidate_list;

static candidate_list list_candidates(const guest_list *guests) {
    candidate_list candidates = {0};
    for (size_t first = 0, size = 0; first < guests->count; first += size) {
        size = party_size(guests, first);
        candidate found = {&guests->items[first], .count = (unsigned)WC_MIN(size, (size_t)EMU_MOST_IN_PARTY)};
        uint64_t readers = 0;
        for (size_t i = 0; i < size; i++) {
            readers |= found.guests[i].readers;
            found.identity = wc_mix64(found.identity + found.guests[i].group + 1);
        }
        found.kind = wc_mix64(readers) + found.count;
        if (readers)
            WC_PUSH(&candidates, found);
    }
    return candidates;
}

static int compare_kinds(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    return a->kind != b->kind ? compare(a->kind, b->kind) : compare(a->identity, b->identity);
}

static int compare_claims(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    if (a->rank != b->rank)
        return compare(a->rank, b->rank);
    return a->peers != b->peers ? compare(a->peers, b->peers) : compare_kinds(a, b);
}

/* One of each kind, the rarest first; then a second of each, and so on. */
static void rank_candidates(candidate_list *candidates) {
    if (!candidates->count)
        return;
    candidate *all = candidates->items, *last = all;
    qsort(all, candidates->count, sizeof *all, compare_kinds);
    for (candidate *it = all + 1; it < all + candidates->count; it++) {
        it->rank = it->kind == last->kind ? last->rank + 1 : 0;
        if (compare_kinds(it, last))
            *++last = *it;
    }
    candidates->count = (size_t)(last + 1 - all);
    for (candidate *it = last + 1; it-- > all;)
        it->peers = it < last && it[1].kind == it->kind ? it[1].peers : it->rank;
    qsort(all, candidates->count, sizeof *all, compare_claims);
}

emu_parties emu_global_find_parties(const emu_grid *grid) {
    guest_list guests = list_guests(grid->global_check->sites);
    merge_linked(&guests, grid->group_count);
    candidate_list candidates = list_candidates(&guests);
    rank_candidates(&candidates);
    emu_parties parties = {0};
    for (size_t i = 0; i < candidates.count; i++) {
        const candidate *chosen = &candidates.items[i];
        emu_party party = {.count = chosen->count, .is_first_of_kind = !chosen->rank};
        for (unsigned j = 0; j < chosen->count; j++)
            party.groups[j] = chosen->guests[j].group;
        WC_PUSH(&parties, party);
    }
    free(candidates.items);
    free(guests.items);
    return parties;
}
