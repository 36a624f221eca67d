/* The table of device memory. */
#include <string.h>
#include <wavecheck/wavecheck.h>

#include "emulator/memory.h"

enum { DEVICE = 1U << EMU_MEMORY_DEVICE };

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
    emu_memory_describe(address, text, sizeof text);
    CHECK_FALSE(emu_memory_find(address, &(emu_region){0}));
    CHECK_STR_EQ(text, place);
}

TEST_CASE("memory.bounds are exact") {
    allocate(4096);
    uint8_t *memory = allocate(101);
    allocate(4096);
    const uintptr_t start = (uintptr_t)memory;
    emu_region region;
    REQUIRE(emu_memory_find(start + 100, &region));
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
    enum { SIZE = 256 };
    emu_memory_seed(1);
    const uint8_t *first = allocate(SIZE), *second = allocate(SIZE);
    emu_memory_seed(1);
    CHECK_MEM_EQ(allocate(SIZE), first, SIZE);
    emu_memory_seed(2);
    CHECK_NE(memcmp(allocate(SIZE), first, SIZE), 0);
    CHECK_NE(memcmp(second, first, SIZE), 0);
}

TEST_CASE("memory.absurd sizes are refused, and the rest is accounted for") {
    wc_error error;
    const size_t before = emu_memory_available();
    CHECK(emu_memory_allocate(GENERATE(SIZE_MAX, SIZE_MAX / 2, before + 1), EMU_MEMORY_DEVICE, 0, &error) ==
          NULL);
    CHECK_CONTAINS(error.message, "cannot allocate");
    uint8_t *memory = allocate(3 << 20);
    CHECK_EQ((uintptr_t)memory % (2 << 20), 0);
    CHECK_EQ(emu_memory_available(), before - (3 << 20));
    emu_memory_release(memory, DEVICE, NULL);
    CHECK_EQ(emu_memory_available(), before);
}

/* More than Linux allows a process to have mappings. These stay untouched, and so cost no memory. */
TEST_CASE("memory.holds 70,000 allocations") {
    size_t made = 0;
    for (int i = 0; i < 70000; i++)
        made += emu_memory_allocate(1, EMU_MEMORY_RUNTIME, 0, NULL) != NULL;
    emu_memory_release_all(1U << EMU_MEMORY_RUNTIME);
    CHECK_EQ(made, 70000);
}
