/* The bytes of the commands that have run, by page. A command takes its bytes from the earlier ones that it
 * comes after, so a page has at most a few entries for each byte and chain, however long the program runs. */
#include <search.h>
#include <stdlib.h>

#include "races/state.h"

enum { LEAST_PRUNED = 256, RIVALS_REPORTED = 8 };

typedef struct table_entry {
    hip_party *party;
    emu_patch *patch; /* null for a block */
} entry;

/* A page, or a stream-ordered block with the command that last made or freed it. */
typedef struct area {
    hip_range range;
    WC_LIST(entry) entries;
} area;

typedef struct area_set {
    void *tree; /* of <search.h> */
    WC_LIST(area *) all;
} area_set;

static struct {
    area_set pages, blocks;
    size_t entries, prune_at;
} table;

/* Those that one command has been found to race with. */
typedef struct rivals {
    const hip_party *items[RIVALS_REPORTED];
    unsigned count;
} rivals;

/* Ranges that overlap are equal. */
static int compare_ranges(const void *left, const void *right) {
    const hip_range *a = left, *b = right;
    return (a->start >= b->end) - (a->end <= b->start);
}

static area *find(const area_set *set, hip_range range) {
    area *const *node = (area *const *)tfind(&range, &set->tree, compare_ranges);
    return node ? *node : NULL;
}

static area *find_or_add(area_set *set, hip_range range) {
    area *found = find(set, range);
    if (found)
        return found;
    found = wc_calloc(1, sizeof *found);
    found->range = range;
    found->entries.items = wc_calloc(found->entries.capacity = 2, sizeof(entry));
    tsearch(found, &set->tree, compare_ranges);
    WC_PUSH(&set->all, found);
    return found;
}

static hip_range page_at(uint64_t address) {
    const uint64_t start = address & -(uint64_t)EMU_PATCH_BYTES;
    return (hip_range){start, start + EMU_PATCH_BYTES};
}

static void add_entry(area *to, hip_party *party, emu_patch *patch) {
    WC_PUSH(&to->entries, (entry){hip_retain(party), patch});
    table.entries++;
}

static void remove_entry(area *from, size_t index) {
    hip_release(from->entries.items[index].party);
    free(from->entries.items[index].patch);
    from->entries.items[index] = from->entries.items[--from->entries.count];
    table.entries--;
}

static void empty(area *old, void *unused) {
    (void)unused;
    while (old->entries.count)
        remove_entry(old, 0);
}

/* It costs the smaller of the range and the table. */
static void visit_pages(hip_range range, void (*visit)(area *page, void *context), void *context) {
    if ((range.end - range.start) / EMU_PATCH_BYTES > table.pages.all.count) {
        for (size_t i = 0; i < table.pages.all.count; i++)
            if (!compare_ranges(&table.pages.all.items[i]->range, &range))
                visit(table.pages.all.items[i], context);
        return;
    }
    for (hip_range page = page_at(range.start); page.start < range.end; page = page_at(page.end)) {
        area *found = find(&table.pages, page);
        if (found)
            visit(found, context);
    }
}

static bool changes(emu_use use) {
    return use == EMU_USE_STORE || use == EMU_USE_ATOMIC_CHANGE;
}

static bool is_atomic(emu_use use) {
    return use == EMU_USE_ATOMIC_LOAD || use == EMU_USE_ATOMIC_CHANGE;
}

/* Whether `reader` may be waiting for what `writer` puts in a byte that both touch. */
static bool is_signal(hip_side writer, hip_side reader) {
    if (reader.party->is_poll && reader.use == EMU_USE_LOAD)
        return writer.use == EMU_USE_ATOMIC_CHANGE ||
               (writer.use == EMU_USE_STORE && writer.party->footprint.hides_atomic_stores);
    const emu_footprint *read = &reader.party->footprint;
    if (!is_atomic(reader.use))
        return false;
    if (writer.use == EMU_USE_ATOMIC_CHANGE)
        return read->acquires;
    if (writer.use != EMU_USE_STORE || !read->polls)
        return false;
    return reader.party->kind == HIP_WORK_VALUE_WAIT || writer.party->footprint.hides_atomic_stores ||
           (writer.party->is_one_word && reader.use == EMU_USE_ATOMIC_LOAD && read->loads_flag);
}

static bool conflict(hip_side one, hip_side other) {
    return (changes(one.use) || changes(other.use)) && !(is_atomic(one.use) && is_atomic(other.use)) &&
           !is_signal(one, other) && !is_signal(other, one);
}

/* Two that ran at the same time can each have learnt of the other. */
static bool are_ordered(const hip_party *one, const hip_party *other) {
    return hip_knows(one->clock, other) || hip_knows(other->clock, one);
}

/* The first strip in which both have a byte, or EMU_PATCH_STRIPS. */
static unsigned first_shared(const emu_patch *one, const emu_patch *other) {
    for (unsigned strip = WC_MAX(one->first, other->first); strip < WC_MIN(one->end, other->end); strip++)
        if (emu_strip_of(one, strip).bytes & emu_strip_of(other, strip).bytes)
            return strip;
    return EMU_PATCH_STRIPS;
}

static hip_side side_of(const hip_party *party, const emu_patch *patch, unsigned strip) {
    return (hip_side){party, patch->use, emu_strip_of(patch, strip).place};
}

static hip_side first_side_of(const hip_party *party, const emu_patch *patch) {
    return side_of(party, patch, patch->first);
}

static void report(rivals *known, hip_side own, hip_side other, uint64_t address) {
    for (unsigned i = 0; i < known->count; i++)
        if (known->items[i] == other.party)
            return;
    if (known->count == RIVALS_REPORTED)
        return;
    known->items[known->count++] = other.party;
    hip_report_race(own, other, address);
}

void hip_table_follow_signals(hip_party *party) {
    for (size_t i = 0; i < party->footprint.patches.count; i++) {
        const emu_patch *patch = party->footprint.patches.items[i];
        const area *page = find(&table.pages, page_at(patch->page));
        for (size_t j = 0; page && j < page->entries.count; j++) {
            const entry *earlier = &page->entries.items[j];
            if (!hip_knows(party->clock, earlier->party) &&
                is_signal(first_side_of(earlier->party, earlier->patch), first_side_of(party, patch)) &&
                first_shared(patch, earlier->patch) < EMU_PATCH_STRIPS)
                hip_learn(&party->clock, earlier->party->clock);
        }
    }
}

/* Returns whether nothing is left. A whole page goes only at once. */
static bool subtract(emu_patch *from, const emu_patch *patch) {
    if (patch->first >= from->end || from->first >= patch->end)
        return false;
    if (patch->is_whole)
        return true;
    const unsigned first = WC_MAX(from->first, patch->first), end = WC_MIN(from->end, patch->end);
    const emu_strip *taken = &patch->strips[first - patch->first];
    if (from->is_whole) {
        uint32_t common = end - first == EMU_PATCH_STRIPS ? UINT32_MAX : 0;
        for (unsigned i = 0; common && i < EMU_PATCH_STRIPS; i++)
            common &= taken[i].bytes;
        return common == UINT32_MAX;
    }
    for (unsigned strip = first; strip < end; strip++)
        from->strips[strip - from->first].bytes &= ~taken[strip - first].bytes;
    for (unsigned strip = from->first; strip < from->end; strip++)
        if (from->strips[strip - from->first].bytes)
            return false;
    return true;
}

/* Returns whether the earlier entry is of no more use. */
static bool meet(const hip_party *party, const emu_patch *patch, const entry *earlier, rivals *known) {
    if (earlier->party == party)
        return false;
    /* Whatever would race with the earlier one then races with this. */
    if (hip_knows(party->clock, earlier->party))
        return (patch->use == earlier->patch->use ||
                (patch->use == EMU_USE_STORE && earlier->patch->use == EMU_USE_LOAD)) &&
               subtract(earlier->patch, patch);
    if (are_ordered(party, earlier->party) ||
        !conflict(first_side_of(party, patch), first_side_of(earlier->party, earlier->patch)))
        return false;
    const unsigned strip = first_shared(patch, earlier->patch);
    if (strip < EMU_PATCH_STRIPS)
        report(known, side_of(party, patch, strip), side_of(earlier->party, earlier->patch, strip),
               emu_address_in(patch, strip,
                              emu_strip_of(patch, strip).bytes & emu_strip_of(earlier->patch, strip).bytes));
    return false;
}

static void meet_block(hip_side own, uint64_t address, rivals *known) {
    const area *block = find(&table.blocks, (hip_range){address, address + 1});
    if (block && block->entries.count && !are_ordered(own.party, block->entries.items[0].party))
        report(known, own, (hip_side){block->entries.items[0].party, EMU_USE_STORE, 0}, address);
}

void hip_table_check_block(const hip_party *party, uint64_t address) {
    meet_block((hip_side){party, EMU_USES, 0}, address, &(rivals){0});
}

void hip_table_add(hip_party *party) {
    rivals known = {0};
    for (size_t i = 0; i < party->footprint.patches.count; i++) {
        emu_patch *patch = party->footprint.patches.items[i];
        meet_block(first_side_of(party, patch), emu_address_in(patch, patch->first, patch->strips[0].bytes),
                   &known);
        area *page = find_or_add(&table.pages, page_at(patch->page));
        for (size_t j = page->entries.count; j-- > 0;)
            if (meet(party, patch, &page->entries.items[j], &known))
                remove_entry(page, j);
        add_entry(page, party, patch);
    }
    free((void *)party->footprint.patches.items);
    party->footprint.patches = (__typeof__(party->footprint.patches)){0};
}

typedef struct block_search {
    const hip_party *party;
    rivals known;
} block_search;

static void meet_page(area *page, void *context) {
    block_search *search = context;
    for (const entry *earlier = page->entries.items; earlier < page->entries.items + page->entries.count;
         earlier++) {
        const unsigned strip = first_shared(earlier->patch, earlier->patch);
        if (!are_ordered(search->party, earlier->party))
            report(&search->known, (hip_side){search->party, EMU_USE_STORE, 0},
                   side_of(earlier->party, earlier->patch, strip),
                   emu_address_in(earlier->patch, strip, emu_strip_of(earlier->patch, strip).bytes));
    }
    empty(page, NULL);
}

void hip_table_add_block(hip_party *party, hip_range range) {
    visit_pages(range, meet_page, &(block_search){.party = party});
    area *block = find_or_add(&table.blocks, range);
    empty(block, NULL);
    add_entry(block, party, NULL);
}

static uint32_t bytes_within(hip_range range, uint64_t strip_address) {
    const uint64_t first = WC_MAX(range.start, strip_address) - strip_address;
    const uint64_t end = WC_MIN(range.end - strip_address, (uint64_t)EMU_STRIP_BYTES);
    return (uint32_t)((UINT64_C(1) << end) - (UINT64_C(1) << first));
}

static bool races_with_host(const entry *earlier, const hip_host_access *access) {
    const hip_party *party = earlier->party;
    const emu_use use = earlier->patch->use;
    const bool conflicts = (use == EMU_USE_STORE && !party->may_be_polled) ||
                           (use == EMU_USE_ATOMIC_CHANGE && party->keeps_atomics_from_host) ||
                           (use == EMU_USE_LOAD && access->is_change);
    return conflicts && party->host_era <= access->era && !hip_knows(access->known, party);
}

/* A change races if any of its bytes does. Of another access we do not know the byte, so all must. */
bool hip_table_check_host(const hip_host_access *access) {
    hip_side rival = {0};
    uint64_t address = 0;
    const area *page = NULL;
    for (uint64_t at = access->range.start & -(uint64_t)EMU_STRIP_BYTES;
         at < access->range.end && !(access->is_change && rival.party); at += EMU_STRIP_BYTES) {
        const unsigned strip = at % EMU_PATCH_BYTES / EMU_STRIP_BYTES;
        uint32_t left = bytes_within(access->range, at);
        page = page && strip ? page : find(&table.pages, page_at(at));
        for (size_t i = 0; page && i < page->entries.count; i++) {
            const entry *earlier = &page->entries.items[i];
            const emu_patch *patch = earlier->patch;
            if (strip < patch->first || strip >= patch->end || !(emu_strip_of(patch, strip).bytes & left) ||
                !races_with_host(earlier, access))
                continue;
            if (!rival.party) {
                rival = side_of(earlier->party, patch, strip);
                address = emu_address_in(patch, strip, emu_strip_of(patch, strip).bytes & left);
            }
            left &= ~emu_strip_of(patch, strip).bytes;
        }
        if (left && !access->is_change)
            return false;
    }
    if (rival.party)
        hip_report_host_race(rival, access, address);
    return rival.party != NULL;
}

static void sweep(area_set *set, const hip_clock *floor, const emu_module *module) {
    for (size_t i = set->all.count; i-- > 0;) {
        area *swept = set->all.items[i];
        for (size_t j = swept->entries.count; j-- > 0;) {
            const hip_party *party = swept->entries.items[j].party;
            if (hip_knows(floor, party) || (party->kernel && party->kernel->module == module))
                remove_entry(swept, j);
        }
        if (swept->entries.count)
            continue;
        if (swept->range.end)
            tdelete(swept, &set->tree, compare_ranges);
        set->all.items[i] = set->all.items[--set->all.count];
        free(swept->entries.items);
        free(swept);
    }
}

void hip_table_prune(const hip_clock *floor) {
    if (table.entries + table.pages.all.count + table.blocks.all.count < table.prune_at)
        return;
    sweep(&table.pages, floor, NULL);
    sweep(&table.blocks, floor, NULL);
    table.prune_at = LEAST_PRUNED + 2 * (table.entries + table.pages.all.count + table.blocks.all.count);
}

void hip_races_forget_module(const emu_module *module) {
    sweep(&table.pages, NULL, module);
}

/* A block leaves the tree at once, since one of another size may take its place. */
void hip_table_forget(hip_range range) {
    visit_pages(range, empty, NULL);
    for (area *block; (block = find(&table.blocks, range));) {
        tdelete(block, &table.blocks.tree, compare_ranges);
        empty(block, NULL);
        block->range = (hip_range){0};
    }
}
