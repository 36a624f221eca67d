/* A large block is tiled with copy-on-write views of one file of garbage, so that it reads as garbage to
 * everyone, and only the pages that are written take memory. */
#include "memory/garbage.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emulator/memory.h"
#include "support/memory.h"
#include "support/random.h"

enum {
    LEAST_TILED = 64 << 10,
    LEAST_TILE = 2 << 20,
    MOST_TILES = 1024,      /* for one block: the tile grows instead */
    MAPPING_BUDGET = 32768, /* half of what Linux allows a process; past it, blocks are filled at once */
};

static struct {
    pthread_mutex_t lock;
    uint64_t seed, blocks;
    int file;
    size_t file_size, mappings;
} garbage = {.lock = PTHREAD_MUTEX_INITIALIZER, .file = -1};

static void fill(uint64_t *words, size_t size, uint64_t state) {
    for (size_t i = 0; i < (size + 7) / 8; i++)
        words[i] = wc_next_random(&state);
}

static void close_file(void) {
    if (garbage.file >= 0)
        close(garbage.file);
    garbage.file = -1;
    garbage.file_size = 0;
}

void emu_memory_seed(uint64_t seed) {
    pthread_mutex_lock(&garbage.lock);
    if (garbage.seed != wc_mix64(seed))
        close_file();
    garbage.seed = wc_mix64(seed);
    garbage.blocks = 0;
    pthread_mutex_unlock(&garbage.lock);
}

void emu_memory_scramble(void *start, size_t size) {
    pthread_mutex_lock(&garbage.lock);
    const uint64_t state = wc_mix64(garbage.seed + ++garbage.blocks);
    pthread_mutex_unlock(&garbage.lock);
    fill(start, size, state);
}

/* What a page holds depends on its place alone, so a forked child that shares the file writes the same. */
static bool grow_file(size_t size) {
    if (garbage.file < 0)
        garbage.file = memfd_create("wavecheck-garbage", MFD_CLOEXEC);
    for (uint64_t page[EMU_PAGE / 8]; garbage.file_size < size; garbage.file_size += EMU_PAGE) {
        fill(page, sizeof page, wc_mix64(~garbage.seed + garbage.file_size));
        if (pwrite(garbage.file, page, sizeof page, (off_t)garbage.file_size) != EMU_PAGE)
            return false;
    }
    return true;
}

/* Each block starts at another page of the tile, so that two unwritten buffers do not compare equal. Returns
 * how many bytes it has covered. */
static size_t lay_tiles(char *start, size_t size) {
    const size_t tile = (size / MOST_TILES / LEAST_TILE + 1) * LEAST_TILE;
    size_t covered = 0, offset = ++garbage.blocks % (tile / EMU_PAGE) * EMU_PAGE;
    while (covered < size && garbage.mappings < MAPPING_BUDGET) {
        const size_t length = WC_MIN(size - covered, tile - offset);
        if (!grow_file(offset + length) ||
            mmap(start + covered, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE,
                 garbage.file, (off_t)offset) == MAP_FAILED)
            break;
        garbage.mappings += covered ? 1 : 2; /* the first also splits the mapping around it */
        covered += length;
        offset = 0;
    }
    return covered;
}

size_t emu_garbage_spread(void *start, size_t size) {
    pthread_mutex_lock(&garbage.lock);
    const size_t before = garbage.mappings;
    const size_t covered = size >= LEAST_TILED ? lay_tiles(start, size) : 0;
    const size_t spent = garbage.mappings - before;
    pthread_mutex_unlock(&garbage.lock);
    if (covered < size)
        emu_memory_scramble((char *)start + covered, size - covered);
    return spent;
}

void emu_garbage_clear(void *start, size_t size, size_t mappings) {
    if (mappings && mmap(start, size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) != MAP_FAILED) {
        madvise(start, size, MADV_NOHUGEPAGE); /* as its neighbours are, so that it merges with them */
        pthread_mutex_lock(&garbage.lock);
        garbage.mappings -= mappings;
        pthread_mutex_unlock(&garbage.lock);
    } else {
        madvise(start, size, MADV_DONTNEED);
    }
}
