#include "emulator/memory.h"

#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/error.h"
#include "support/memory.h"
#include "support/random.h"

enum {
    PAGE = 4096,
    HUGE_PAGE = 2 << 20,
    LEAST_GAP = 64 << 10,
    WIDEST_GAP = 1 << 30,
    REMEMBERED_FREES = 1024,
};

static const struct {
    const char *noun;
    bool read_only;
} kinds_of_memory[EMU_MEMORY_KINDS] = {
    [EMU_MEMORY_DEVICE] = {"allocation", false},
    [EMU_MEMORY_PINNED] = {"host allocation", false},
    [EMU_MEMORY_MANAGED] = {"managed allocation", false},
    [EMU_MEMORY_RUNTIME] = {"buffer of the runtime's", false},
    [EMU_MEMORY_REGISTERED] = {"registered host range", false},
    [EMU_MEMORY_VARIABLES] = {"segment of device variables", false},
    [EMU_MEMORY_CONSTANTS] = {"read-only segment of a code object", true},
    [EMU_MEMORY_ARGUMENTS] = {"kernel argument segment", true},
    [EMU_MEMORY_PACKET] = {"dispatch packet", true},
};

typedef struct span {
    uint64_t start, size;
} span;

typedef struct table_entry {
    span footprint; /* the tree's key: the block, and the gaps around it if it was allocated here */
    span window;    /* what kernels may touch */
    emu_block block;
    bool allocated, freed;
} entry;

static struct {
    pthread_rwlock_t lock;
    void *tree;
    entry *freed[REMEMBERED_FREES];
    size_t free_count, bytes_in_use;
    uint64_t garbage;
} table = {.lock = PTHREAD_RWLOCK_INITIALIZER};

static span span_of(const void *start, size_t size) {
    return (span){(uintptr_t)start, size};
}

static bool holds(span outer, span inner) {
    const uint64_t offset = inner.start - outer.start;
    return offset < outer.size && inner.size <= outer.size - offset;
}

static bool is_live(const entry *found, span range) {
    return found && !found->freed && holds(span_of(found->block.start, found->block.size), range);
}

/* Spans that overlap are equal. */
static int compare_spans(const void *left, const void *right) {
    const span *a = left, *b = right;
    if (a->start < b->start)
        return b->start - a->start < a->size ? 0 : -1;
    return a->start - b->start < b->size ? 0 : 1;
}

static entry *entry_overlapping(span range) {
    entry *const *node = (entry *const *)tfind(&range, &table.tree, compare_spans);
    return node ? *node : NULL;
}

static bool look_up(span range, entry *copy) {
    pthread_rwlock_rdlock(&table.lock);
    const entry *found = entry_overlapping(range);
    if (found)
        *copy = *found;
    pthread_rwlock_unlock(&table.lock);
    return found != NULL;
}

static bool insert(entry fresh) {
    entry *stored = wc_calloc(1, sizeof *stored);
    *stored = fresh;
    stored->window = span_of(fresh.block.start, fresh.block.size);
    pthread_rwlock_wrlock(&table.lock);
    entry *const *node = (entry *const *)tsearch(stored, &table.tree, compare_spans);
    const bool inserted = node && *node == stored;
    if (inserted && fresh.allocated)
        table.bytes_in_use += fresh.block.size;
    pthread_rwlock_unlock(&table.lock);
    if (!inserted)
        free(stored);
    return inserted;
}

bool emu_memory_find(uint64_t address, emu_region *region) {
    entry found;
    if (!look_up((span){address, 1}, &found) || found.freed || !holds(found.window, (span){address, 1}))
        return false;
    *region =
        (emu_region){found.window.start, found.window.size, !kinds_of_memory[found.block.kind].read_only};
    return true;
}

void emu_memory_describe(uint64_t address, char *text, size_t capacity) {
    entry near;
    if (address < LEAST_GAP) {
        snprintf(text, capacity, "%" PRIu64 " bytes from a null pointer", address);
        return;
    }
    /* Registered memory has no gaps of its own, so look a little way back. */
    if (!look_up((span){address, 1}, &near) && !look_up((span){address - 64, 64}, &near)) {
        snprintf(text, capacity, "in no device allocation (a pointer to ordinary host memory?)");
        return;
    }
    const uint64_t start = near.window.start, end = start + near.window.size;
    const char *relation = "into";
    uint64_t distance = address - start;
    if (address < start) {
        relation = "before the start of";
        distance = start - address;
    } else if (address >= end) {
        relation = "past the end of";
        distance = address - end;
    }
    snprintf(text, capacity, "%" PRIu64 " bytes %s a %" PRIu64 "-byte %s%s", distance, relation,
             near.window.size, kinds_of_memory[near.block.kind].noun, near.freed ? " that was freed" : "");
}

static bool refuse_address(const void *address, const char *problem, wc_error *error) {
    char place[160];
    emu_memory_describe((uintptr_t)address, place, sizeof place);
    return wc_error_set(error, "%s: %p is %s", problem, address, place);
}

size_t emu_memory_capacity(void) {
    return (size_t)sysconf(_SC_PHYS_PAGES) / 4 * 3 * (size_t)sysconf(_SC_PAGESIZE);
}

size_t emu_memory_available(void) {
    const size_t capacity = emu_memory_capacity();
    pthread_rwlock_rdlock(&table.lock);
    const size_t used = WC_MIN(table.bytes_in_use, capacity);
    pthread_rwlock_unlock(&table.lock);
    return capacity - used;
}

void emu_memory_seed(uint64_t seed) {
    __atomic_store_n(&table.garbage, wc_mix64(seed), __ATOMIC_RELAXED);
}

static void fill_with_garbage(uint64_t *words, size_t size) {
    uint64_t state = wc_mix64(__atomic_add_fetch(&table.garbage, 1, __ATOMIC_RELAXED));
    for (size_t i = 0; i < (size + 7) / 8; i++)
        words[i] = wc_next_random(&state);
}

static size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

/* The gaps are mapped like the block and never touched. They cost no memory, and neighbouring allocations
 * merge into one mapping, of which Linux allows only 65,530. */
void *emu_memory_allocate(size_t size, emu_memory_kind kind, unsigned flags, wc_error *error) {
    const size_t available = emu_memory_available();
    if (size > available) {
        wc_error_set(error, "cannot allocate %zu bytes: the device has %zu free", size, available);
        return NULL;
    }
    const size_t alignment = size >= HUGE_PAGE ? HUGE_PAGE : PAGE;
    const size_t gap = round_up(WC_MAX(WC_MIN(size, (size_t)WIDEST_GAP), (size_t)LEAST_GAP), LEAST_GAP);
    const size_t length = round_up(gap + size + alignment + gap, LEAST_GAP);
    uint8_t *mapping =
        mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) {
        wc_error_set(error, "cannot allocate %zu bytes: the host refused to map them", size);
        return NULL;
    }
    void *start = mapping + (round_up((uintptr_t)mapping + gap, alignment) - (uintptr_t)mapping);
    madvise(mapping, length, MADV_NOHUGEPAGE);
    if (kind != EMU_MEMORY_RUNTIME) {
        madvise(start, size / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
        fill_with_garbage(start, size);
    }
    if (insert((entry){
            .footprint = span_of(mapping, length), .block = {start, size, kind, flags}, .allocated = true}))
        return start;
    munmap(mapping, length);
    wc_error_set(error, "cannot allocate: the program has unmapped host memory that is still registered");
    return NULL;
}

bool emu_memory_register(emu_block block, wc_error *error) {
    return insert((entry){.footprint = span_of(block.start, block.size), .block = block}) ||
           wc_error_set(error, "the %zu bytes at %p overlap memory that the device already has", block.size,
                        block.start);
}

static void *mapping_of(const entry *allocation) {
    return (uint8_t *)allocation->block.start -
           ((uintptr_t)allocation->block.start - allocation->footprint.start);
}

static void forget(entry *old) {
    tdelete(old, &table.tree, compare_spans);
    if (old->allocated)
        munmap(mapping_of(old), old->footprint.size);
    free(old);
}

static void retire(entry *old) {
    if (!old->allocated) {
        forget(old);
        return;
    }
    old->freed = true;
    table.bytes_in_use -= old->block.size;
    madvise(mapping_of(old), old->footprint.size, MADV_DONTNEED);
    entry **slot = &table.freed[table.free_count++ % REMEMBERED_FREES];
    if (*slot)
        forget(*slot);
    *slot = old;
}

static bool is_releasable(const entry *found, unsigned kinds) {
    return found && !found->freed && (kinds >> found->block.kind & 1);
}

bool emu_memory_release(const void *start, unsigned kinds, wc_error *error) {
    pthread_rwlock_wrlock(&table.lock);
    entry *found = entry_overlapping(span_of(start, 1));
    const bool is_start = found && found->block.start == start;
    const bool twice = is_start && found->freed, released = is_start && is_releasable(found, kinds);
    if (released)
        retire(found);
    pthread_rwlock_unlock(&table.lock);
    return released ||
           refuse_address(start, twice ? "freed twice" : "not a pointer that this call frees", error);
}

typedef WC_LIST(entry *) entry_list;

static void list_live_entry(const void *node, VISIT visit, void *list) {
    entry *visited = *(entry *const *)node;
    if ((visit == postorder || visit == leaf) && !visited->freed)
        WC_PUSH((entry_list *)list, visited);
}

void emu_memory_release_all(unsigned kinds) {
    entry_list live = {0};
    pthread_rwlock_wrlock(&table.lock);
    twalk_r(table.tree, list_live_entry, &live);
    for (size_t i = 0; i < live.count; i++)
        if (is_releasable(live.items[i], kinds))
            retire(live.items[i]);
    pthread_rwlock_unlock(&table.lock);
    free((void *)live.items);
}

bool emu_memory_block(const void *address, emu_block *block) {
    entry found;
    if (!look_up(span_of(address, 1), &found) || !is_live(&found, span_of(address, 1)))
        return false;
    *block = found.block;
    return true;
}

bool emu_memory_check_range(const void *start, size_t length, wc_error *error) {
    entry found;
    if ((uintptr_t)start >= LEAST_GAP && length <= PTRDIFF_MAX &&
        (!look_up(span_of(start, 1), &found) || is_live(&found, span_of(start, length))))
        return true;
    char problem[64];
    snprintf(problem, sizeof problem, "%zu bytes do not fit", length);
    return refuse_address(start, problem, error);
}

bool emu_memory_limit_access(void *start, size_t length) {
    pthread_rwlock_wrlock(&table.lock);
    entry *found = entry_overlapping(span_of(start, 1));
    const bool fits = is_live(found, span_of(start, length));
    if (fits)
        found->window = span_of(start, length);
    pthread_rwlock_unlock(&table.lock);
    return fits;
}
