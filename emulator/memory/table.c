#include "emulator/memory.h"

#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "memory/garbage.h"
#include "memory/unset_map.h"
#include "support/error.h"
#include "support/memory.h"

enum {
    HUGE_PAGE = 2 << 20,
    LEAST_GAP = 64 << 10,
    WIDEST_GAP = 1 << 30,
    REMEMBERED_FREES = 1024,
    HOST_ACCOUNT = EMU_DEVICE_LIMIT,
};

static const struct {
    const char *noun;
    bool read_only, is_shared_with_host;
} kinds_of_memory[EMU_MEMORY_KINDS] = {
    [EMU_MEMORY_DEVICE] = {"allocation", false, false},
    [EMU_MEMORY_PINNED] = {"host allocation", false, true},
    [EMU_MEMORY_MANAGED] = {"managed allocation", false, true},
    [EMU_MEMORY_RUNTIME] = {"buffer of the runtime's", false, true},
    [EMU_MEMORY_REGISTERED] = {"registered host range", false, true},
    [EMU_MEMORY_MAPPED] = {"mapping", false, false},
    [EMU_MEMORY_VARIABLES] = {"segment of device variables", false, false},
    [EMU_MEMORY_CONSTANTS] = {"read-only segment of a code object", true, false},
    [EMU_MEMORY_ARGUMENTS] = {"kernel argument segment", true, false},
    [EMU_MEMORY_PACKET] = {"dispatch packet", true, false},
};

typedef struct span {
    uint64_t start, size;
} span;

typedef struct table_entry {
    span footprint; /* the tree's key: the block, and the gaps around it if it was allocated here */
    span window;    /* what kernels may touch */
    emu_block block;
    size_t garbage_mappings;
    bool allocated, freed, out_of_use, closed, hidden;
} entry;

static struct {
    pthread_rwlock_t lock;
    void *tree;
    entry *freed[REMEMBERED_FREES];
    size_t free_count;
    size_t bytes_in_use[EMU_DEVICE_LIMIT + 1]; /* by device, and then the host's */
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

static unsigned account_of(emu_memory_kind kind, unsigned device) {
    return kind == EMU_MEMORY_DEVICE ? device : HOST_ACCOUNT;
}

static size_t *bytes_in_use_by(const entry *allocation) {
    return &table.bytes_in_use[account_of(allocation->block.kind, allocation->block.device)];
}

static bool insert(entry fresh) {
    entry *stored = wc_calloc(1, sizeof *stored);
    *stored = fresh;
    stored->window = span_of(fresh.block.start, fresh.block.size);
    pthread_rwlock_wrlock(&table.lock);
    entry *const *node = (entry *const *)tsearch(stored, &table.tree, compare_spans);
    const bool inserted = node && *node == stored;
    if (inserted && fresh.allocated)
        *bytes_in_use_by(stored) += fresh.block.size;
    pthread_rwlock_unlock(&table.lock);
    if (!inserted)
        free(stored);
    return inserted;
}

static bool may_access(emu_accessor accessor, const emu_block *block, emu_device_set granted) {
    if (granted >> accessor.device & 1)
        return true;
    if (block->kind == EMU_MEMORY_DEVICE)
        return block->device == accessor.device || (accessor.peers >> block->device & 1);
    return block->kind != EMU_MEMORY_MAPPED;
}

static void set_hidden(entry *allocation, bool hidden) {
    if (allocation->hidden != hidden && mprotect(allocation->block.start, allocation->block.size,
                                                 hidden ? PROT_NONE : PROT_READ | PROT_WRITE) == 0)
        allocation->hidden = hidden;
}

static void lock_and_set_hidden(uint64_t address, bool hidden) {
    pthread_rwlock_wrlock(&table.lock);
    entry *found = entry_overlapping((span){address, 1});
    if (found && found->allocated)
        set_hidden(found, hidden);
    pthread_rwlock_unlock(&table.lock);
}

void emu_memory_hide(const void *start) {
    lock_and_set_hidden((uintptr_t)start, true);
}

void emu_memory_show(const void *address) {
    lock_and_set_hidden((uintptr_t)address, false);
}

bool emu_memory_find(emu_accessor accessor, uint64_t address, emu_region *region) {
    entry found;
    if (!look_up((span){address, 1}, &found) || found.freed || found.out_of_use || found.closed ||
        !holds(found.window, (span){address, 1}) || !may_access(accessor, &found.block, found.block.readers))
        return false;
    if (found.hidden)
        lock_and_set_hidden(address, false);
    const emu_memory_kind kind = found.block.kind;
    const bool is_runtimes = kind == EMU_MEMORY_ARGUMENTS || kind == EMU_MEMORY_PACKET ||
                             (kind == EMU_MEMORY_RUNTIME && found.allocated);
    *region = (emu_region){found.window.start,
                           found.window.size,
                           !kinds_of_memory[kind].read_only &&
                               may_access(accessor, &found.block, found.block.writers),
                           is_runtimes,
                           kinds_of_memory[kind].is_shared_with_host,
                           found.block.unset};
    return true;
}

static void describe_state(emu_accessor accessor, const entry *near, char *text, size_t capacity) {
    if (near->freed || near->closed || near->out_of_use)
        snprintf(text, capacity, " that was freed%s",
                 near->freed || near->closed ? "" : " in stream order, or is yet to be made");
    else if (may_access(accessor, &near->block, near->block.readers))
        *text = '\0';
    else if (near->block.kind == EMU_MEMORY_MAPPED)
        snprintf(text, capacity, " to which device %u has no access; grant it with hipMemSetAccess",
                 accessor.device);
    else
        snprintf(
            text, capacity,
            " of device %u, to which device %u has no peer access; call hipDeviceEnablePeerAccess(%u, 0) "
            "there, or copy the data",
            near->block.device, accessor.device, near->block.device);
}

void emu_memory_describe(emu_accessor accessor, uint64_t address, char *text, size_t capacity) {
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
    char state[160];
    describe_state(accessor, &near, state, sizeof state);
    snprintf(text, capacity, "%" PRIu64 " bytes %s a %" PRIu64 "-byte %s%s", distance, relation,
             near.window.size, kinds_of_memory[near.block.kind].noun, state);
}

static bool refuse_address(const void *address, const char *problem, wc_error *error) {
    char place[256];
    emu_memory_describe((emu_accessor){.peers = UINT32_MAX}, (uintptr_t)address, place, sizeof place);
    return wc_error_set(error, "%s: %p is %s", problem, address, place);
}

static size_t quarters_of_host(size_t quarters) {
    static _Atomic size_t pages; /* each launch asks, and the answer takes a system call */
    if (!pages)
        pages = (size_t)sysconf(_SC_PHYS_PAGES);
    return pages / 4 * quarters * (size_t)sysconf(_SC_PAGESIZE);
}

size_t emu_memory_capacity(void) {
    return quarters_of_host(3);
}

size_t emu_memory_available(unsigned device) {
    const size_t capacity = device == HOST_ACCOUNT ? quarters_of_host(4) : emu_memory_capacity();
    pthread_rwlock_rdlock(&table.lock);
    const size_t used = WC_MIN(table.bytes_in_use[device], capacity);
    pthread_rwlock_unlock(&table.lock);
    return capacity - used;
}

/* The gaps are mapped like the block and never touched. They cost no memory, and neighbouring allocations
 * merge into one mapping, of which Linux allows only 65,530. */
void *emu_memory_allocate(size_t size, emu_memory_kind kind, unsigned device, wc_error *error) {
    const size_t available = emu_memory_available(account_of(kind, device));
    if (size > available) {
        wc_error_set(error, "cannot allocate %zu bytes: %zu are free", size, available);
        return NULL;
    }
    const size_t alignment = size >= HUGE_PAGE ? HUGE_PAGE : EMU_PAGE;
    const size_t gap = wc_round_up(WC_MAX(WC_MIN(size, (size_t)WIDEST_GAP), (size_t)LEAST_GAP), LEAST_GAP);
    const size_t length = wc_round_up(gap + size + alignment + gap, LEAST_GAP);
    uint8_t *mapping =
        mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) {
        wc_error_set(error, "cannot allocate %zu bytes: the host refused to map them", size);
        return NULL;
    }
    void *start = mapping + (wc_round_up((uintptr_t)mapping + gap, alignment) - (uintptr_t)mapping);
    madvise(mapping, length, MADV_NOHUGEPAGE);
    const size_t garbage_mappings = kind == EMU_MEMORY_RUNTIME ? 0 : emu_garbage_spread(start, size);
    emu_unset_map *unset = kind == EMU_MEMORY_DEVICE ? emu_unset_map_create(start, size) : NULL;
    if (insert(
            (entry){.footprint = span_of(mapping, length),
                    .block = {.start = start, .size = size, .kind = kind, .device = device, .unset = unset},
                    .garbage_mappings = garbage_mappings,
                    .allocated = true}))
        return start;
    emu_unset_map_free(unset);
    emu_garbage_clear(start, size, garbage_mappings);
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
    emu_unset_map_free(old->block.unset);
    free(old);
}

static void set_in_use(entry *allocation, bool in_use) {
    const emu_block *block = &allocation->block;
    if (allocation->out_of_use != in_use)
        return;
    allocation->out_of_use = !in_use;
    set_hidden(allocation, false);
    emu_unset_map_reset(block->unset);
    if (in_use) {
        *bytes_in_use_by(allocation) += block->size;
        allocation->garbage_mappings = emu_garbage_spread(block->start, block->size);
    } else {
        *bytes_in_use_by(allocation) -= block->size;
        emu_garbage_clear(block->start, block->size, allocation->garbage_mappings);
    }
}

void emu_memory_set_in_use(const void *start, bool in_use) {
    pthread_rwlock_wrlock(&table.lock);
    entry *found = entry_overlapping(span_of(start, 1));
    if (is_live(found, span_of(start, 1)))
        set_in_use(found, in_use);
    pthread_rwlock_unlock(&table.lock);
}

void emu_memory_close(const void *start) {
    pthread_rwlock_wrlock(&table.lock);
    entry *found = entry_overlapping(span_of(start, 1));
    if (found)
        found->closed = true;
    pthread_rwlock_unlock(&table.lock);
}

void emu_memory_grant(const void *start, emu_device_set readers, emu_device_set writers) {
    pthread_rwlock_wrlock(&table.lock);
    entry *found = entry_overlapping(span_of(start, 1));
    if (found) {
        found->block.readers = readers;
        found->block.writers = writers;
    }
    pthread_rwlock_unlock(&table.lock);
}

static void retire(entry *old) {
    if (!old->allocated) {
        forget(old);
        return;
    }
    old->freed = true;
    set_in_use(old, false);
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
        (!look_up(span_of(start, 1), &found) || is_live(&found, span_of(start, length)) ||
         found.block.kind == EMU_MEMORY_MAPPED))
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
