/* The table of device memory. */
#include <string.h>
#include <sys/resource.h>
#include <wavecheck/wavecheck.h>

#include "emulator/memory.h"

enum { DEVICE = 1U << EMU_MEMORY_DEVICE };

static const emu_accessor first_device = {0};

static void release_everything(void *unused) {
    (void)unused;
    emu_memory_release_all(DEVICE);
}

static uint8_t *allocate(size_t size) {
    wc_error error;
    uint8_t *memory = emu_memory_allocate(size, EMU_MEMORY_DEVICE, 0, &error);
    REQUIRE_OK(memory, error);
    wc_defer(release_everything, NULL);
    return memory;
}

static void check_stray(uintptr_t address, const char *place) {
    char text[160];
    emu_memory_describe(first_device, address, text, sizeof text);
    CHECK_FALSE(emu_memory_find(first_device, address, &(emu_region){0}));
    CHECK_STR_EQ(text, place);
}

TEST_CASE("memory.bounds are exact") {
    allocate(4096);
    uint8_t *memory = allocate(101);
    allocate(4096);
    const uintptr_t start = (uintptr_t)memory;
    emu_region region;
    REQUIRE(emu_memory_find(first_device, start + 100, &region));
    CHECK(region.start == start && region.size == 101 && region.writable);
    check_stray(start + 101, "0 bytes past the end of a 101-byte allocation");
    check_stray(start + 101 + 65535, "65535 bytes past the end of a 101-byte allocation");
    check_stray(start - 65536, "65536 bytes before the start of a 101-byte allocation");
    check_stray(16, "16 bytes from a null pointer");

    CHECK(emu_memory_check_range(memory + 1, 100, NULL));
    CHECK_FALSE(emu_memory_check_range(memory + 1, 101, NULL));
    CHECK_FALSE(emu_memory_check_range(memory + 1, SIZE_MAX, NULL));
    CHECK(emu_memory_check_range(&region, sizeof region, NULL));
}

TEST_CASE("memory.a window binds kernels and not copies") {
    uint8_t *memory = allocate(1024);
    CHECK_FALSE(emu_memory_limit_access(memory + 256, 1024));
    REQUIRE(emu_memory_limit_access(memory + 256, 10));
    check_stray((uintptr_t)memory + 255, "1 bytes before the start of a 10-byte allocation");
    check_stray((uintptr_t)memory + 270, "4 bytes past the end of a 10-byte allocation");
    CHECK(emu_memory_check_range(memory, 1024, NULL));
}

TEST_CASE("memory.freed blocks are remembered") {
    uint8_t *memory = allocate(64);
    wc_error error;
    CHECK_FALSE(emu_memory_release(memory + 8, DEVICE, &error));
    CHECK_CONTAINS(error.message, "8 bytes into a 64-byte allocation");
    CHECK_FALSE(emu_memory_release(memory, 1U << EMU_MEMORY_REGISTERED, NULL));
    REQUIRE(emu_memory_release(memory, DEVICE, NULL));
    for (int i = 0; i < 1023; i++)
        emu_memory_release(allocate(64), DEVICE, NULL);
    check_stray((uintptr_t)memory + 4, "4 bytes into a 64-byte allocation that was freed");
    CHECK_FALSE(emu_memory_release(memory, DEVICE, &error));
    CHECK_CONTAINS(error.message, "freed twice");
}

TEST_CASE("memory.garbage follows the seed") {
    const size_t size = GENERATE((size_t)256, 3 << 20);
    emu_memory_seed(1);
    const uint8_t *first = allocate(size), *second = allocate(size);
    emu_memory_seed(1);
    CHECK_MEM_EQ(allocate(size), first, size);
    emu_memory_seed(2);
    CHECK_NE(memcmp(allocate(size), first, size), 0);
    CHECK_NE(memcmp(second, first, size), 0);
}

TEST_CASE("memory.takes memory only where it is touched, and is garbage everywhere") {
    const size_t size = ((size_t)1 << 30) + 100;
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    uint8_t *memory = allocate(size);
    for (size_t end = size; end > 9999999; end -= 9999999)
        CHECK_NE(memcmp(memory + end - 8, &(uint64_t){0}, 8), 0);
    getrusage(RUSAGE_SELF, &after);
    CHECK_LT(after.ru_maxrss - before.ru_maxrss, 100 << 10); /* KiB */
    const uint8_t a_tile_on = memory[2 << 20];
    memory[0] = (uint8_t)~a_tile_on;
    CHECK_EQ(memory[2 << 20], a_tile_on);
}

TEST_CASE("memory.belongs to one device, and to those that it lets in") {
    uint8_t *memory = allocate(64);
    emu_region region;
    CHECK_FALSE(emu_memory_find((emu_accessor){.device = 1, .peers = 1 << 2}, (uintptr_t)memory, &region));
    CHECK(emu_memory_find((emu_accessor){.device = 1, .peers = 1}, (uintptr_t)memory, &region) &&
          region.writable);
    emu_memory_grant(memory, 1 << 1, 0);
    CHECK(emu_memory_find((emu_accessor){.device = 1}, (uintptr_t)memory, &region) && !region.writable);
    emu_memory_set_in_use(memory, false);
    check_stray((uintptr_t)memory,
                "0 bytes into a 64-byte allocation that was freed in stream order, or is yet to be made");
}

TEST_CASE("memory.absurd sizes are refused, and the rest is accounted for") {
    wc_error error;
    const size_t before = emu_memory_available(0);
    CHECK(emu_memory_allocate(GENERATE(SIZE_MAX, SIZE_MAX / 2, before + 1), EMU_MEMORY_DEVICE, 0, &error) ==
          NULL);
    CHECK_CONTAINS(error.message, "cannot allocate");
    uint8_t *memory = allocate(3 << 20);
    CHECK_EQ((uintptr_t)memory % (2 << 20), 0);
    CHECK_EQ(emu_memory_available(0), before - (3 << 20));
    emu_memory_release(memory, DEVICE, NULL);
    CHECK_EQ(emu_memory_available(0), before);
}

/* More than Linux allows a process to have mappings. These stay untouched, and so cost no memory. */
TEST_CASE("memory.holds 70,000 allocations") {
    size_t made = 0;
    for (int i = 0; i < 70000; i++)
        made += emu_memory_allocate(1, EMU_MEMORY_RUNTIME, 0, NULL) != NULL;
    emu_memory_release_all(1U << EMU_MEMORY_RUNTIME);
    CHECK_EQ(made, 70000);
}
